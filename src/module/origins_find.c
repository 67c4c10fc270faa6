// Builds the origins of a program's registers, in the order of its code.
#include "base/bits.h"
#include "finder.h"

typedef struct {
    uint32_t pc;
    Inst inst;
    OriginRegisters *arriving; // by forward branches
    OriginRegisters *header;   // as the loop that starts here has them
    size_t loop_end;           // past its last instruction; 0 if no loop starts here
} Line;

typedef VEC(Line) Lines;

static Line *line_at(const Lines *lines, uint64_t pc)
{
    size_t low = 0, high = lines->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lines->items[middle].pc < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low < lines->count && lines->items[low].pc == pc ? &lines->items[low] : NULL;
}

static bool falls_through(const Inst *inst)
{
    return !opcode_has(inst->opcode, OPF_END | OPF_BRANCH | OPF_JUMP) ||
           opcode_has(inst->opcode, OPF_CONDITIONAL | OPF_CALL);
}

// Up to where no branch leads further. A jump may lead anywhere, but a fetch shader's returns.
static Lines decode_from(const OriginFinder *finder, uint32_t pc)
{
    const Program *program = finder->origins->program;
    const uint8_t *code = program->image.items + program->code_start;
    uint64_t end = program->fetch_pc > pc ? program->fetch_pc : program->code_size, furthest = pc;
    Lines lines = {0};
    for (Line line = {.pc = pc}; line.pc <= furthest && line.pc < end; line.pc += line.inst.size) {
        if (!isa_decode(program->target, code + line.pc, end - line.pc, &line.inst))
            break;
        VEC_PUSH(&lines, line);
        uint64_t target;
        Line *header = NULL;
        if (isa_branch_target(&line.inst, line.pc, &target) && target < end) {
            furthest = MAX(furthest, target);
            header = line_at(&lines, target);
        }
        if (header)
            header->loop_end = lines.count;
        if (falls_through(&line.inst))
            furthest = MAX(furthest, line.pc + line.inst.size);
        else if (opcode_has(line.inst.opcode, OPF_JUMP) && !finder->in_fetch_shader)
            furthest = end;
    }
    return lines;
}

static void join(OriginFinder *finder, OriginRegisters *latest, const OriginRegisters *other)
{
    for (unsigned reg = 0; reg < REGISTERS; reg++)
        if (latest->of[reg] != other->of[reg])
            latest->of[reg] = finder_merge(finder, latest->of[reg], other->of[reg]);
}

static void mark_written(bool written[REGISTERS], const Operand *operand)
{
    for (unsigned i = 0; i < operand->dwords; i++)
        if (operand->kind == OPERAND_SGPR || operand->kind == OPERAND_VGPR)
            written[(operand->kind == OPERAND_VGPR ? SCALARS : 0) + operand->reg + i] = true;
}

// What the loop may write gets a merge, whose second argument its back edges fill in.
static void enter_loop(OriginFinder *finder, Line *line, const Line *end)
{
    bool written[REGISTERS] = {[REG_SCC] = true};
    for (const Line *inside = line; inside < end; inside++) {
        mark_written(written, &inside->inst.dst);
        mark_written(written, &inside->inst.sdst);
        if (opcode_has(inside->inst.opcode, OPF_WRITES_EXEC))
            written[REG_EXEC] = written[REG_EXEC + 1] = true;
    }
    line->header = NEW(OriginRegisters);
    for (unsigned reg = 0; reg < REGISTERS; reg++)
        if (written[reg])
            line->header->of[reg] = finder->now.of[reg] =
                finder_merge(finder, finder->now.of[reg], ORIGIN_ZERO);
}

static void close_loop(OriginFinder *finder, const OriginRegisters *header)
{
    Origins *origins = finder->origins;
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        if (!header->of[reg])
            continue;
        OriginId again =
            finder_merge(finder, finder->now.of[reg], origin_arg(origins, header->of[reg], 1));
        origins->args.items[origin_node(origins, header->of[reg])->first_arg + 1] = again;
    }
}

static void take_branch(OriginFinder *finder, Line *target)
{
    if (target->header) {
        close_loop(finder, target->header);
        return;
    }
    OriginRegisters *arriving = alloc_copy(&finder->now, sizeof *arriving);
    if (target->arriving)
        join(finder, arriving, target->arriving);
    free(target->arriving);
    target->arriving = arriving;
}

// Gives whether the jump has a table, and so leads only to that one's arms.
static bool take_switch(OriginFinder *finder, const Lines *lines, const Line *jump)
{
    const JumpTable *table = jump_table_of(&finder->tables, jump->pc);
    if (!table)
        return false;
    VEC_EACH (arm, &table->arms)
        if (*arm > jump->pc && line_at(lines, *arm))
            take_branch(finder, line_at(lines, *arm));
    for (size_t i = finder->origins->accesses.count; i--;) {
        GuestAccess *access = &finder->origins->accesses.items[i];
        if (access->path == THROUGH_POINTER &&
            origin_node(finder->origins, access->base[0])->kind == FROM_CONSTANT) {
            access->reads_jump_table = true;
            break;
        }
    }
    return true;
}

static void walk_from(OriginFinder *finder, uint32_t pc);

// Translators make a fetch shader's loads into inputs, and see none of its scalar work.
static void call_fetch_shader(OriginFinder *finder)
{
    OriginRegisters caller = finder->now;
    finder->in_fetch_shader = true;
    walk_from(finder, finder->origins->program->fetch_pc);
    finder->in_fetch_shader = false;
    memcpy(finder->now.of, caller.of, SCALARS * sizeof *caller.of);
}

static void walk_from(OriginFinder *finder, uint32_t pc)
{
    Lines lines = decode_from(finder, pc);
    bool is_reached = true;
    VEC_EACH (line, &lines) {
        if (line->arriving && is_reached)
            join(finder, &finder->now, line->arriving);
        else if (line->arriving)
            finder->now = *line->arriving;
        if (line->loop_end)
            enter_loop(finder, line, lines.items + line->loop_end);
        if (!is_reached && !line->arriving && !line->loop_end)
            continue;
        if (line->inst.opcode == OP_s_swappc_b64 && finder->origins->program->fetch_pc > pc)
            call_fetch_shader(finder);
        else
            finder_follow(finder, line->pc, &line->inst);
        uint64_t target;
        if (isa_branch_target(&line->inst, line->pc, &target) && line_at(&lines, target))
            take_branch(finder, line_at(&lines, target));
        is_reached = falls_through(&line->inst) || (opcode_has(line->inst.opcode, OPF_JUMP) &&
                                                    !take_switch(finder, &lines, line));
    }
    VEC_EACH (line, &lines) {
        free(line->arriving);
        free(line->header);
    }
    VEC_FREE(&lines);
}

void origins_find(Origins *origins, const Program *program)
{
    *origins = (Origins){.program = program};
    OriginFinder finder;
    finder_open(&finder, origins);
    walk_from(&finder, program->entry);
    finder_close(&finder);
    origins_find_live(origins, NULL);
}
