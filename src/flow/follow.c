// Walks through a program's code with what is known of each register: along every branch and twice
// round every loop, and then along the paths that runs take.
#include "follow.h"

#include "base/bits.h"

enum {
    PENDING_PATHS_MAX = 512,
    LAPS_MAX = 4,          // how many times over the code may be walked for its loops
    FOLLOWED_STEPS = 4096, // of a run, beyond those that its code accounts for
};

static CodeWord *word_at(const UsageWalk *walk, uint64_t address)
{
    uint64_t pc = program_pc(walk->program, address);
    return pc < walk->program->code_size ? &walk->words[pc / 4] : NULL;
}

static void defer(UsageWalk *walk, const CodePath *path, uint64_t address)
{
    const CodeWord *word = word_at(walk, address);
    if (word && !word->visited && walk->pending.count < PENDING_PATHS_MAX) {
        VEC_APPEND(&walk->pending, path, 1);
        VEC_LAST(&walk->pending).address = address;
    }
}

static bool is_access(const Inst *inst)
{
    return inst->encoding == ENC_MIMG ||
           opcode_has(inst->opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC);
}

static void follow_instruction(UsageWalk *walk, CodePath *path, const Lifted *lifted)
{
    walk->path = path;
    walk->inst = &lifted->inst;
    walk->pc = program_pc(walk->program, lifted->address);
    walk->loads_given = false;
    walk_word(walk)->seen = walk_word(walk)->visited = true;
    walk->usage->has_barrier |= lifted->inst.opcode == OP_s_barrier;
    if (opcode_has(lifted->inst.opcode, OPF_JUMP))
        follow_missing_code(walk);
    if (is_access(&lifted->inst))
        follow_access(walk);
    else
        follow_arithmetic(walk, &lifted->uops);
}

// A second lap shows which addresses move with the loop.
static bool start_lap(UsageWalk *walk, uint64_t target)
{
    CodeWord *first = word_at(walk, target), *last = walk_word(walk);
    if (!first || first > last || last->lapped || (size_t)(last - first) > walk->laps_left)
        return false;
    last->lapped = true;
    walk->laps_left -= last - first;
    for (CodeWord *word = first; word <= last; word++)
        word->visited = false;
    return true;
}

// False where the path ends. What follows a call is kept for later, in case no return is seen.
static bool move_on(UsageWalk *walk, CodePath *path, const Lifted *lifted)
{
    const Uop *flow = uop_flow(&lifted->uops);
    uint64_t flags = opcode_info(lifted->inst.opcode)->flags;
    path->address += lifted->inst.size;
    if (!flow || (flow->kind != UOP_BRANCH && flow->kind != UOP_JUMP))
        return !flow || flow->kind != UOP_END;
    bool laps = flow->kind == UOP_BRANCH && !(flags & OPF_CALL) && start_lap(walk, flow->imm);
    if (flags & OPF_CONDITIONAL && !laps) {
        defer(walk, path, flow->imm);
        return true;
    }
    if (flags & (OPF_CALL | OPF_CONDITIONAL))
        defer(walk, path, path->address);
    if (flow->kind == UOP_BRANCH) {
        path->address = flow->imm;
        return true;
    }
    const KnownPair *target = &walk->values.items[uop_arg(&lifted->uops, flow, 0)];
    path->address = target->low.number | (uint64_t)target->high.number << 32;
    return known_is_constant(&target->low) && known_is_constant(&target->high);
}

static bool visit(UsageWalk *walk, CodePath *path)
{
    const CodeWord *word = word_at(walk, path->address);
    if (!word || word->visited)
        return false;
    const Lifted *lifted = machine_lifted(walk->given->machine, path->address, MODE_DEFAULT);
    if (!lifted || lifted->inst.opcode == OP_INVALID)
        return false;
    follow_instruction(walk, path, lifted);
    return move_on(walk, path, lifted);
}

void usage_walk_on(UsageWalk *walk)
{
    CodePath *path = NEW(CodePath);
    while (walk->pending.count) {
        *path = walk->pending.items[--walk->pending.count];
        while (visit(walk, path))
            continue;
    }
    free(path);
}

// ---- Starting.

// A loop is taken to be all the code that a branch goes back over.
static void mark_loops(UsageWalk *walk)
{
    const Program *program = walk->program;
    size_t count = program->code_size / 4 + 1;
    int32_t *opened = alloc_zeroed(count + 1, sizeof *opened);
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        Inst inst;
        uint64_t target;
        if (program_decode(program, pc, &inst) && isa_branch_target(&inst, pc, &target) &&
            target <= pc) {
            opened[target / 4]++;
            opened[pc / 4 + 1]--;
        }
    }
    for (size_t i = 0; i < count; i++) {
        opened[i + 1] += opened[i];
        walk->words[i].in_loop = opened[i] > 0;
    }
    free(opened);
}

static KnownValue entry_field(Usage *usage, InputRegion *region, unsigned reg)
{
    return known_field(usage_field(usage, region, 4 * reg), UINT32_MAX);
}

static void start_path(UsageWalk *walk)
{
    const Given *given = walk->given;
    const Wave *wave = given->machine->waves;
    Usage *usage = walk->usage;
    CodePath *path = &walk->start;
    path->address = wave->address;
    for (unsigned reg = 0; reg < SGPR_COUNT; reg++)
        path->scalar[reg] = given->scalar[reg] ? known_constant(wave->scalar[reg])
                                               : entry_field(usage, usage->sgprs, reg);
    path->scalar[REG_EXEC] = path->scalar[REG_EXEC + 1] = known_nothing();
    for (unsigned i = 0; i < COUNT_OF(given->group_sgprs); i++) {
        if (given->group_sgprs[i] < 0)
            continue;
        KnownValue id = entry_field(usage, usage->sgprs, given->group_sgprs[i]);
        usage_note(usage, id.terms[0].field, UINT32_MAX, USE_GROUP);
        path->scalar[given->group_sgprs[i]] = id;
    }
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++) {
        uint8_t axes = given->thread_axes[reg];
        path->vector[reg] = given->vector[reg]
                                ? (KnownValue){.step = 1, .thread_scale = axes != 0, .axes = axes}
                                : entry_field(usage, usage->vgprs, reg);
    }
}

UsageWalk *usage_walk_start(Usage *usage, const Given *given)
{
    *usage = (Usage){.group_sgprs = {-1, -1, -1}};
    usage->sgprs = usage_add_region(usage, USE_NONE);
    usage->vgprs = usage_add_region(usage, USE_NONE);
    usage->attributes = usage_add_region(usage, USE_NONE);
    UsageWalk *walk = NEW(UsageWalk);
    walk->usage = usage;
    walk->given = given;
    walk->program = given->machine->launch->program;
    walk->words = alloc_zeroed(walk->program->code_size / 4 + 1, sizeof *walk->words);
    walk->laps_left = (size_t)LAPS_MAX * walk->program->code_size / 4;
    mark_loops(walk);
    start_path(walk);
    defer(walk, &walk->start, walk->start.address);
    usage_walk_on(walk);
    return walk;
}

void usage_walk_free(UsageWalk *walk)
{
    if (!walk)
        return;
    VEC_FREE(&walk->pending);
    VEC_FREE(&walk->waves);
    VEC_FREE(&walk->values);
    map_free(&walk->fixed_regions, NULL);
    free(walk->words);
    free(walk);
}

bool usage_walk_has_seen(const UsageWalk *walk, uint32_t pc)
{
    return pc >= walk->program->code_size || walk->words[pc / 4].seen;
}

InputRegion *usage_walk_region(const UsageWalk *walk, uint32_t pc)
{
    return pc < walk->program->code_size ? walk->words[pc / 4].region : NULL;
}

// ---- Following a run.

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    UsageWalk *walk = context;
    VEC_RESERVE(&walk->waves, machine->wave_count);
    walk->waves.items[wave->index] = walk->start;
}

// It comes before the step, so that one which faults is followed too.
static bool follow_step(void *context, const Machine *machine, const Wave *wave,
                        const Lifted *lifted)
{
    (void)machine;
    UsageWalk *walk = context;
    const CodeWord *word = word_at(walk, lifted->address);
    walk->loads_given = false;
    if (!word || !walk->steps_left)
        return true;
    walk->steps_left--;
    CodePath *path = &walk->waves.items[wave->index];
    follow_instruction(walk, path, lifted);
    const Uop *flow = uop_flow(&lifted->uops);
    if (flow && flow->kind == UOP_BRANCH && opcode_has(lifted->inst.opcode, OPF_CONDITIONAL)) {
        defer(walk, path, flow->imm);
        defer(walk, path, lifted->address + lifted->inst.size);
    }
    return true;
}

// The run shows which of a given table's entries was loaded.
static bool take_loaded(void *context, const Step *step)
{
    UsageWalk *walk = context;
    const Operand *dst = &step->lifted->inst.dst;
    for (unsigned i = 0; walk->loads_given && dst->kind == OPERAND_SGPR && i < dst->dwords; i++)
        walk->path->scalar[dst->reg + i] = known_constant(step->wave->scalar[dst->reg + i]);
    return true;
}

Observer usage_walk_observer(UsageWalk *walk)
{
    walk->steps_left = FOLLOWED_STEPS + 2 * (uint64_t)walk->program->code_size;
    return (Observer){start_wave, follow_step, take_loaded, .context = walk};
}
