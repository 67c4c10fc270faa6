// Follows a run of the guest, register by register.
#include "footprint.h"

#include <inttypes.h>

#include "cpu/access.h"
#include "launch/prepare.h"

// What is known of one instruction, over all the times that it runs.
typedef struct {
    bool is_needed; // something reads a result of it, or it does more than give results
} InstUse;

typedef struct {
    uint64_t lanes[VGPR_COUNT]; // that have been written
    InstUse *vector_writers[VGPR_COUNT], *scalar_writers[REG_CLOCK];
    Holdings holdings;
} WaveUse;

typedef struct {
    Footprint *footprint;
    WaveUse *waves;
    Map insts;            // by address
    uint8_t *lds_written; // for each byte
    bool lds_is_unread;   // since it was last written
    // A wave has ended with a result here that nothing had read. Another wave may yet read its own.
    InstUse *left_vectors[VGPR_COUNT], *left_scalars[REG_CLOCK];
} Follower;

uint32_t item_value(Item item, const Wave *wave, unsigned lane)
{
    return item.kind == ITEM_VECTOR   ? wave->vector[item.reg][lane]
           : item.kind == ITEM_SCALAR ? wave->scalar[item.reg]
                                      : wave_pair(wave, item.reg) >> lane & 1;
}

void entry_wave(const Launch *launch, uint64_t number, Wave *wave)
{
    memset(wave, 0, sizeof *wave);
    wave->index = number % launch_waves_per_group(launch);
    number /= launch_waves_per_group(launch);
    for (unsigned axis = 0; axis < 3; number /= launch->groups[axis++])
        wave->group[axis] = number % launch->groups[axis];
    launch_start_wave(launch, wave);
}

Machine *machine_restarted(const Machine *start, Error *error)
{
    Machine *machine = machine_create(start->launch, error);
    if (!machine)
        return NULL;
    machine_copy(machine, start);
    if (machine_seek(machine, 0, error).reason != STOP_INTERRUPTED)
        return machine;
    machine_free(machine);
    return NULL;
}

static UopType moved_type(const UopList *uops, const Uop *op)
{
    return uop_class(op->kind) == CLASS_READ ? op->type
                                             : uops->ops.items[uop_arg(uops, op, 0)].type;
}

Location op_registers(const UopList *uops, const Uop *op, const Step *step)
{
    bool writes = uop_class(op->kind) == CLASS_WRITE;
    if (!writes && uop_class(op->kind) != CLASS_READ)
        return (Location){0};
    bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_GET_VECTOR_AT ||
                     op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT;
    Location at =
        register_location(is_vector, op->imm, uop_width(uops, moved_type(uops, op)) == 64 ? 2 : 1);
    bool is_indexed = op->arg_count > (writes ? 1 + is_vector : 0);
    if (is_indexed && step)
        at.first += step_value(step, uop_arg(uops, op, op->arg_count - 1), 0);
    uint64_t end = is_vector ? VGPR_COUNT : is_indexed ? SGPR_COUNT : REG_CLOCK;
    return at.first + at.count > end ? (Location){0} : at;
}

static bool is_logic(const UopList *uops)
{
    VEC_EACH (op, &uops->ops)
        if ((op->kind >= UOP_ADD && op->kind <= UOP_SMULHI) ||
            (op->kind >= UOP_SHL && op->kind <= UOP_FIND_MSB) || op->kind == UOP_SHUFFLE)
            return false;
    return true;
}

// A move or a logic operation makes a mask only of masks, and else a number.
static Holding what_it_makes(const Holdings *holdings, const Lifted *lifted)
{
    if (lifted->inst.opcode == OP_s_getpc_b64 || opcode_has(lifted->inst.opcode, OPF_CALL))
        return HOLDS_UNSHOWN;
    Holding makes = HOLDS_NUMBER;
    VEC_EACH (op, &lifted->uops.ops) {
        if (uop_class(op->kind) == CLASS_MEMORY)
            return HOLDS_NUMBER;
        if (op->kind == UOP_BALLOT || (op->kind == UOP_GET_SCALAR && op->imm == REG_EXEC))
            makes = MAX(makes, HOLDS_MASK);
        else if (op->kind == UOP_GET_SCALAR && op->imm < REG_SCC)
            makes = MAX(makes, (Holding)holdings->of[op->imm]);
    }
    return makes;
}

void holdings_step(Holdings *holdings, const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    Holding makes = what_it_makes(holdings, step->lifted);
    uint64_t all = low_bits(wave_threads(step->machine->launch, step->wave->index));
    bool skips = holdings->has_parted && (step->exec | wave_pair(step->wave, REG_EXEC)) != all;
    VEC_EACH (op, &uops->ops) {
        holdings->has_parted |= op->kind == UOP_BRANCH && makes == HOLDS_MASK;
        Location at = op_registers(uops, op, step);
        if (uop_class(op->kind) != CLASS_WRITE || at.in != IN_SCALAR || !at.count ||
            at.first > REG_SCC)
            continue;
        Holding holds = makes;
        memset(holdings->is_patchy + at.first, skips, at.count);
        bool is_whole = moved_type(uops, op) == TYPE_MASK ||
                        (uops->wave_size == 32 && at.first != REG_SCC && is_logic(uops));
        if (holds == HOLDS_MASK && !is_whole)
            holds = at.first == REG_SCC ? HOLDS_UNSHOWN : HOLDS_NUMBER;
        memset(holdings->of + at.first, holds == HOLDS_MASK ? HOLDS_UNSHOWN : holds, at.count);
        holdings->of[at.first] = holds;
    }
}

// ---- One step.

static uint64_t lanes_read(const Step *step)
{
    VEC_EACH (op, &step->lifted->uops.ops)
        if (op->kind == UOP_SHUFFLE)
            return low_bits(wave_threads(step->machine->launch, step->wave->index));
    return step->exec;
}

static void follow_read(Follower *f, const Step *step, const Uop *op, Location at)
{
    WaveUse *wave = &f->waves[step->wave->index];
    bool is_vector = at.in == IN_VECTOR;
    for (unsigned reg = at.first; reg < at.first + at.count; reg++) {
        RegisterUse *use = is_vector ? &f->footprint->vectors[reg] : &f->footprint->scalars[reg];
        InstUse *writer = is_vector ? wave->vector_writers[reg] : wave->scalar_writers[reg];
        if (writer)
            writer->is_needed = true;
        use->is_named = true;
        use->is_input |= is_vector ? (lanes_read(step) & ~wave->lanes[reg]) != 0 : !writer;
        use->is_mask_input |= !writer && op->type == TYPE_MASK && reg == at.first;
    }
}

static void follow_write(Follower *f, const Step *step, const Uop *op, Location at, InstUse *inst)
{
    WaveUse *wave = &f->waves[step->wave->index];
    bool is_vector = at.in == IN_VECTOR;
    uint64_t lanes = is_vector ? step_lanes(step, uop_arg(&step->lifted->uops, op, 1)) : 1;
    for (unsigned reg = at.first; lanes && reg < at.first + at.count; reg++) {
        RegisterUse *use = is_vector ? &f->footprint->vectors[reg] : &f->footprint->scalars[reg];
        use->is_named = use->is_written = true;
        use->last_write = step->machine->group_index ? use->last_write : step->step;
        (is_vector ? wave->vector_writers : wave->scalar_writers)[reg] = inst;
        wave->lanes[reg] |= is_vector ? lanes : 0;
        inst->is_needed |= !is_vector && reg >= REG_M0 && reg != REG_SCC;
    }
}

static void follow_shared(Follower *f, const Step *step, const Uop *op)
{
    bool is_lds = op->access.space == SPACE_LDS, writes = op->kind != UOP_LOAD;
    SharedUse *use = &f->footprint->shared[op->access.space];
    uint64_t size = is_lds ? f->footprint->launch->lds_bytes : GDS_BYTES;
    EACH_BIT (lane, step_acting_lanes(step, op)) {
        uint64_t at = step_value(step, uop_arg(&step->lifted->uops, op, ACCESS_ADDRESS), lane);
        for (uint64_t end = MIN(at + op->access.bytes, size); at < end; at++) {
            use->bytes = MAX(use->bytes, end);
            use->is_input |= op->kind != UOP_STORE && !(is_lds && f->lds_written[at]);
            if (is_lds)
                f->lds_written[at] |= writes;
        }
        use->is_written |= writes;
        use->last_write = writes && !step->machine->group_index ? step->step : use->last_write;
        f->lds_is_unread = is_lds ? op->kind == UOP_STORE : f->lds_is_unread;
    }
}

static void follow_access(Follower *f, const Step *step, const Uop *op, InstUse *inst)
{
    inst->is_needed |= op->kind != UOP_LOAD;
    f->footprint->has_outputs |=
        op->kind != UOP_LOAD && op->access.space != SPACE_LDS && step_acting_lanes(step, op);
    if (op->access.space != SPACE_GLOBAL)
        follow_shared(f, step, op);
}

static void finish_wave(Follower *f, const Step *step)
{
    Footprint *footprint = f->footprint;
    const WaveUse *wave = &f->waves[step->wave->index];
    uint64_t lanes = low_bits(wave_threads(footprint->launch, step->wave->index));
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++) {
        footprint->vectors[reg].may_stay |= (lanes & ~wave->lanes[reg]) != 0;
        if (wave->vector_writers[reg] && !wave->vector_writers[reg]->is_needed)
            f->left_vectors[reg] = wave->vector_writers[reg];
    }
    for (unsigned reg = 0; reg <= REG_SCC; reg++) {
        RegisterUse *use = &footprint->scalars[reg];
        Holding holds = wave->holdings.is_patchy[reg] ? HOLDS_UNSHOWN : wave->holdings.of[reg];
        use->may_stay |= !wave->scalar_writers[reg];
        use->holds = !use->holds || use->holds == holds ? holds : HOLDS_UNSHOWN;
        // Compilers put markers in VCC, which many a translator has only as a mask.
        if (wave->scalar_writers[reg] && !wave->scalar_writers[reg]->is_needed &&
            holds != HOLDS_UNSHOWN && ((reg | 1) != REG_VCC + 1 || holds == HOLDS_MASK))
            f->left_scalars[reg] = wave->scalar_writers[reg];
    }
}

static InstUse *meet_instruction(Follower *f, const Step *step)
{
    Footprint *footprint = f->footprint;
    const Program *program = footprint->launch->program;
    const Inst *inst = &step->lifted->inst;
    uint64_t address = step->lifted->address;
    InstUse *use = map_get(&f->insts, address);
    if (use)
        return use;
    map_put(&f->insts, address, use = NEW(InstUse));
    map_put(&footprint->first_steps, address, (void *)(uintptr_t)(step->step + 1)); // NOLINT
    footprint->exports |= inst->opcode == OP_exp;
    footprint->interpolates |= opcode_has(inst->opcode, OPF_INTERPOLATES);
    footprint->uses_images |= inst->encoding == ENC_MIMG;
    footprint->has_barrier |= inst->opcode == OP_s_barrier;
    footprint->goes_before_entry |= program_pc(program, address) < program->entry;
    return use;
}

static bool follow_step(void *context, const Step *step)
{
    Follower *f = context;
    const UopList *uops = &step->lifted->uops;
    InstUse *inst = meet_instruction(f, step);
    f->footprint->has_outputs |= step->lifted->inst.opcode == OP_exp;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) == CLASS_READ)
            follow_read(f, step, op, op_registers(uops, op, step));
        else if (uop_class(op->kind) == CLASS_WRITE)
            follow_write(f, step, op, op_registers(uops, op, step), inst);
        else if (uop_class(op->kind) == CLASS_MEMORY && op->kind != UOP_IMAGE)
            follow_access(f, step, op, inst);
    }
    holdings_step(&f->waves[step->wave->index].holdings, step);
    if (opcode_has(step->lifted->inst.opcode, OPF_END))
        finish_wave(f, step);
    return true;
}

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    Follower *f = context;
    const Holdings *first = f->footprint->first_holdings;
    memset(&f->waves[wave->index], 0, sizeof(WaveUse));
    if (first)
        f->waves[wave->index].holdings = *first;
    if (!wave->index && f->footprint->shared[SPACE_LDS].is_written)
        memset(f->lds_written, 0, machine->launch->lds_bytes);
}

// ---- The code that didn't run, which may be what a result is for.

static void survey_unrun(Follower *f, const Lifted *lifted)
{
    f->footprint->names_outputs |= lifted->inst.opcode == OP_exp;
    VEC_EACH (op, &lifted->uops.ops) {
        f->footprint->names_outputs |=
            (op->kind == UOP_STORE || op->kind == UOP_ATOMIC) && op->access.space != SPACE_LDS;
        Location at = op_registers(&lifted->uops, op, NULL);
        bool is_vector = at.in == IN_VECTOR;
        for (unsigned reg = at.first; reg < at.first + at.count; reg++) {
            (is_vector ? f->footprint->vectors : f->footprint->scalars)[reg].is_named = true;
            InstUse *left = (is_vector ? f->left_vectors : f->left_scalars)[reg];
            if (left && uop_class(op->kind) == CLASS_READ && !map_get(&f->insts, lifted->address))
                left->is_needed = true;
        }
        if (uop_class(op->kind) == CLASS_MEMORY && op->kind != UOP_IMAGE)
            f->footprint->shared[op->access.space].is_named = true;
    }
}

static void sum_up(Follower *f)
{
    Footprint *footprint = f->footprint;
    const Program *program = footprint->launch->program;
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        const Lifted *lifted = machine_lifted(footprint->end, program_address(program, pc),
                                              footprint->launch->entry.mode);
        if (lifted)
            survey_unrun(f, lifted);
    }
    footprint->leaves_results = f->lds_is_unread;
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        footprint->leaves_results |=
            (f->left_vectors[reg] && !f->left_vectors[reg]->is_needed) ||
            (reg < REG_CLOCK && f->left_scalars[reg] && !f->left_scalars[reg]->is_needed);
}

static bool run(Follower *f, uint64_t step_limit, Error *error)
{
    Machine *machine = f->footprint->end;
    Observer observer = {start_wave, .after = follow_step, .context = f};
    RunPlan plan = {step_limit ?: UINT64_MAX, .observers = &observer, .observer_count = 1};
    Stop stop = machine_run(machine, &plan, error);
    if (stop.reason == STOP_REACHED)
        return fail(error, ERROR_UNCHECKED,
                    "a translator's module runs whole, and the program still goes on at the limit "
                    "of %" PRIu64 " steps; it may never end, or --max-steps allows more",
                    machine->step);
    return stop.reason == STOP_FINISHED;
}

Footprint *footprint_find(const Machine *start, const Holdings *first_holdings, uint64_t step_limit,
                          Error *error)
{
    Footprint *footprint = NEW(Footprint);
    footprint->start = start;
    footprint->launch = start->launch;
    footprint->first_holdings = first_holdings;
    footprint->end = machine_restarted(start, error);
    Follower f = {footprint, alloc_zeroed(start->wave_count, sizeof(WaveUse)),
                  .lds_written = alloc_zeroed(start->launch->lds_bytes + 1, 1)};
    bool ok = footprint->end && run(&f, step_limit, error);
    if (ok)
        sum_up(&f);
    free(f.waves);
    free(f.lds_written);
    map_free(&f.insts, free);
    if (ok)
        return footprint;
    footprint_free(footprint);
    return NULL;
}

void footprint_free(Footprint *footprint)
{
    if (!footprint)
        return;
    machine_free(footprint->end);
    map_free(&footprint->first_steps, NULL);
    free(footprint);
}
