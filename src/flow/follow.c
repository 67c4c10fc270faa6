// Follows the entry state through a program's micro-ops, visiting each instruction once.
#include "follow.h"

#include "base/bits.h"
#include "base/progress.h"

enum { PENDING_PATHS_MAX = 1024 };

typedef struct {
    KnownValue low, high;
} Wide;

typedef struct {
    Usage *usage;
    const Program *program;
    LiftContext context;
    uint8_t *visited; // for each word of the code
    VEC(Path) pending;
    UopList uops;
    VEC(Wide) values; // of `uops`
} Walk;

static KnownValue constant(uint32_t number)
{
    return (KnownValue){.constant = true, .number = number};
}

static Wide wide_constant(uint64_t number)
{
    return (Wide){constant((uint32_t)number), constant(number >> 32)};
}

static bool is_constant(Wide value, uint64_t *number)
{
    *number = value.low.number | (uint64_t)value.high.number << 32;
    return value.low.constant && value.high.constant;
}

KnownValue path_operand(const Path *path, const Operand *operand, unsigned dword)
{
    unsigned reg = operand->reg + dword;
    switch (operand->kind) {
    case OPERAND_SGPR: return reg < SGPR_COUNT ? path->scalar[reg] : (KnownValue){0};
    case OPERAND_VGPR: return reg < VGPR_COUNT ? path->vector[reg] : (KnownValue){0};
    case OPERAND_CONSTANT: return constant(dword ? operand->value >> 32 : (uint32_t)operand->value);
    case OPERAND_SPECIAL: return operand->reg == SPECIAL_NULL ? constant(0) : (KnownValue){0};
    default: return constant(0);
    }
}

// A pointer or a descriptor is still one after it has been added to or masked. Those are uniform,
// so of two sources the one that isn't a lane's own is kept.
static KnownValue combine(const Walk *walk, KnownValue a, KnownValue b, bool adds)
{
    bool a_is_weak = !a.area || a.per_lane || a.area == walk->usage->vgprs;
    KnownValue kept = a_is_weak && b.area ? b : a, other = a_is_weak && b.area ? a : b;
    if (!kept.area)
        return (KnownValue){0};
    kept.changed |= !other.constant || other.number;
    if (adds && other.constant)
        kept.number += other.number;
    kept.indexed |= adds && !other.constant;
    return kept;
}

static Wide evaluate(const Walk *walk, const Path *path, const Uop *op)
{
    Wide args[UOP_MAX_PARAMS] = {0};
    uint64_t numbers[UOP_MAX_PARAMS];
    bool known = uop_class(op->kind) == CLASS_PURE && op->kind != UOP_PART;
    for (unsigned i = 0; i < MIN(op->arg_count, UOP_MAX_PARAMS); i++) {
        args[i] = walk->values.items[uop_arg(&walk->uops, op, i)];
        known &= is_constant(args[i], &numbers[i]);
    }
    if (known)
        return wide_constant(uop_evaluate(&walk->uops, op, numbers));

    KnownValue zero = constant(0);
    bool adds = op->kind == UOP_ADD;
    switch (op->type == TYPE_B32 || op->type == TYPE_B64 ? op->kind : UOP_KIND_COUNT) {
    case UOP_GET_SCALAR:
        return (Wide){op->imm < SGPR_COUNT ? path->scalar[op->imm] : (KnownValue){0}, zero};
    case UOP_GET_VECTOR:
        return (Wide){op->imm < VGPR_COUNT ? path->vector[op->imm] : (KnownValue){0}, zero};
    case UOP_PAIR: return (Wide){args[0].low, args[1].low};
    case UOP_LOW:
    case UOP_SHUFFLE: return (Wide){args[0].low, zero};
    case UOP_HIGH: return (Wide){args[0].high, zero};
    case UOP_SELECT: return args[1].low.area ? args[1] : args[2].low.area ? args[2] : (Wide){0};
    case UOP_ADD:
    case UOP_AND:
    case UOP_OR:
        return (Wide){combine(walk, args[0].low, args[1].low, adds),
                      op->type == TYPE_B32 ? zero
                                           : combine(walk, args[0].high, args[1].high, adds)};
    default: return (Wide){0};
    }
}

static void run_uops(Walk *walk, Path *path)
{
    const UopList *uops = &walk->uops;
    walk->values.count = 0;
    VEC_EACH (op, &uops->ops) {
        VEC_PUSH(&walk->values, evaluate(walk, path, op));
        if (op->kind != UOP_SET_SCALAR && op->kind != UOP_SET_VECTOR)
            continue;
        unsigned source = uop_arg(uops, op, 0);
        Wide value = walk->values.items[source];
        if (op->kind == UOP_SET_VECTOR && op->imm < VGPR_COUNT)
            path->vector[op->imm] = value.low;
        if (op->kind == UOP_SET_SCALAR && op->imm < SGPR_COUNT)
            path->scalar[op->imm] = value.low;
        if (op->kind == UOP_SET_SCALAR && op->imm + 1 < SGPR_COUNT &&
            uop_width(uops, uops->ops.items[source].type) == 64)
            path->scalar[op->imm + 1] = value.high;
    }
}

static void take_loaded(Path *path, const Operand *dst, KnownValue first)
{
    bool scalar = dst->kind == OPERAND_SGPR;
    if (!first.area || (!scalar && dst->kind != OPERAND_VGPR))
        return;
    for (unsigned i = 0; i < dst->dwords; i++, first.offset += 4)
        (scalar ? path->scalar : path->vector)[dst->reg + i] = first;
}

static void defer(Walk *walk, const Path *path, uint64_t address)
{
    if (walk->pending.count < PENDING_PATHS_MAX) {
        VEC_PUSH(&walk->pending, *path);
        VEC_LAST(&walk->pending).address = address;
    }
}

// False where the path ends. What follows a call is kept for later, in case no return is seen.
static bool move_on(Walk *walk, Path *path, const Inst *inst)
{
    const Uop *flow = uop_flow(&walk->uops);
    uint64_t flags = opcode_info(inst->opcode)->flags, target;
    path->address += inst->size;
    if (!flow || (flow->kind != UOP_BRANCH && flow->kind != UOP_JUMP))
        return !flow || flow->kind != UOP_END;
    if (flow->kind == UOP_BRANCH && flags & OPF_CONDITIONAL) {
        defer(walk, path, flow->imm);
        return true;
    }
    if (flags & OPF_CALL)
        defer(walk, path, path->address);
    if (flow->kind == UOP_BRANCH) {
        path->address = flow->imm;
        return true;
    }
    bool known = is_constant(walk->values.items[uop_arg(&walk->uops, flow, 0)], &target);
    path->address = target;
    return known;
}

static bool visit(Walk *walk, Path *path)
{
    const Program *program = walk->program;
    uint64_t pc = program_pc(program, path->address);
    if (pc >= program->code_size || walk->visited[pc / 4])
        return false;
    walk->visited[pc / 4] = true;
    Inst inst;
    const uint8_t *code = program->image.items + program->code_start;
    if (!isa_decode(program->target, code + pc, program->code_size - pc, &inst))
        return false;

    KnownValue loaded = note_uses(walk->usage, path, &inst, program->target.arch);
    lift(&walk->context, &inst, path->address, MODE_DEFAULT, &walk->uops);
    run_uops(walk, path);
    take_loaded(path, &inst.dst, loaded);
    return move_on(walk, path, &inst);
}

static void start_path(const Usage *usage, const Given *given, Path *path)
{
    *path = (Path){.address = given->wave->address};
    for (unsigned reg = 0; reg < ENTRY_SGPRS; reg++)
        path->scalar[reg] = given->scalar[reg] ? constant(given->wave->scalar[reg])
                                               : (KnownValue){usage->sgprs, .offset = 4 * reg};
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        if (!given->vector[reg])
            path->vector[reg] = (KnownValue){usage->vgprs, .offset = 4 * reg};
}

bool usage_find(Usage *usage, const Launch *launch, const Given *given, Error *error)
{
    const Program *program = launch->program;
    *usage = (Usage){0};
    usage->sgprs = usage_add_area(usage);
    usage->vgprs = usage_add_area(usage);
    Walk walk = {usage,
                 program,
                 {.target = program->target},
                 .visited = alloc_zeroed(program->code_size / 4 + 1, 1)};
    Path path;
    start_path(usage, given, &path);

    bool ok = true;
    for (uint64_t count = 1; ok; count++) {
        if (!visit(&walk, &path)) {
            if (!walk.pending.count)
                break;
            path = walk.pending.items[--walk.pending.count];
        }
        if (count % 4096 == 0)
            ok = progress_tick("inventing state", count, program->code_size / 4, error);
    }
    VEC_FREE(&walk.pending);
    VEC_FREE(&walk.values);
    uop_list_free(&walk.uops);
    free(walk.visited);
    return ok;
}
