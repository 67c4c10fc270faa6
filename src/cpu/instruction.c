// Choosing handlers for an instruction: its reads and cross-lane ops, its writes and its flow.
#include "image/op.h"
#include "node.h"

enum { MAX_INSTRUCTION_NODES = 2048 };

static Term argument(const Builder *builder, const UopList *list, const Uop *op, unsigned n)
{
    return builder->terms.items[uop_arg(list, op, n)];
}

// ---- Values.

static bool overwrites(const UopList *list, NodeOperand place)
{
    VEC_EACH (op, &list->ops) {
        bool scalar = op->kind == UOP_SET_SCALAR;
        NodeOperand to = {scalar ? PLACE_SCALAR : PLACE_VECTOR, .id = op->imm,
                          .dwords = scalar                       ? 2
                                    : op->kind == UOP_SET_VECTOR ? 1
                                                                 : VGPR_COUNT};
        if (uop_class(op->kind) == CLASS_WRITE && registers_overlap(to, place))
            return true;
    }
    return false;
}

// Registers are used in place, unless an observer will want to see what they were.
static NodeOperand read_register(Builder *builder, const UopList *list, NodeOperandKind kind,
                                 unsigned reg, unsigned dwords)
{
    NodeOperand place = {kind, .dwords = dwords, .id = reg};
    if (builder->pending)
        return after_writes(builder, builder->pending, place);
    if (builder->observed)
        return overwrites(list, place) ? copy_of(builder, place) : place;
    if (kind != PLACE_SCALAR || reg + dwords > SGPR_COUNT)
        return place;
    NodeOperand known = builder->known[reg];
    bool is_known = dwords == 1 ? known.kind : join_dwords(known, builder->known[reg + 1], &known);
    return is_known ? known : place;
}

static Term read_indexed(Builder *builder, const Uop *op, Term index)
{
    Node node = {(*builder->engine->handlers)[op->kind][0], op->kind, .sees_registers = true,
                 .imm = op->imm,
                 .inputs = {as_scalar(builder, index), [NODE_MASK] = every_lane(builder)}};
    return dword_term(new_result(builder, add_node(builder, node), 0, PLACE_TEMPORARY_ROW, 1));
}

static Term shuffle(Builder *builder, const Term *args)
{
    if (!args[0].per_lane)
        return args[0];
    if (args[1].per_lane)
        return vector_op(builder, UOP_SHUFFLE, false, TYPE_B32, 0, 2, args);
    return dword_term(scalar_op(builder, K_READ_LANE, 1, args[0].low, args[1].low));
}

static Term translate_op(Builder *builder, const UopList *list, const Uop *op)
{
    Term args[UOP_MAX_PARAMS];
    for (unsigned n = 0; n < op->arg_count; n++)
        args[n] = argument(builder, list, op, n);
    switch (op->kind) {
    case UOP_LANE: return vector_op(builder, UOP_LANE, false, TYPE_B32, 0, 0, args);
    case UOP_ACTIVE:
        return bools_term(
            read_register(builder, list, PLACE_SCALAR, REG_EXEC, builder->wave_size / 32));
    case UOP_LANE_BIT:
        return holds_constant(args[0].low, 0) ? uniform_term(TYPE_BOOL, scalar_constant(0, 1))
                                              : bools_term(args[0].low);
    case UOP_BALLOT: return uniform_term(TYPE_MASK, as_bools(builder, args[0]));
    case UOP_SHUFFLE: return shuffle(builder, args);
    case UOP_SCATTER: return vector_op(builder, UOP_SCATTER, false, TYPE_B32, 0, 3, args);
    case UOP_GET_SCALAR:
        return uniform_term(op->type, read_register(builder, list, PLACE_SCALAR, op->imm,
                                                    term_dwords(builder, op->type)));
    case UOP_GET_VECTOR: return dword_term(read_register(builder, list, PLACE_VECTOR, op->imm, 1));
    case UOP_GET_VECTOR_AT: return read_indexed(builder, op, args[0]);
    default: return translate_value(builder, list, op, args);
    }
}

static bool has_handlers(const Uop *op)
{
    return op->kind != UOP_GET_SCALAR_AT && op->kind != UOP_SET_SCALAR_AT &&
           op->kind != UOP_EVENT && op->kind != UOP_UNSUPPORTED;
}

// Gives an observer's value one place for each dword that it has.
static void settle(Builder *builder, Term *term)
{
    if (term->per_lane && term->type == TYPE_BOOL && term->low.kind == PLACE_CONSTANT)
        term->low = copy_of(builder, term->low);
    if (term->per_lane && term->type == TYPE_B64) {
        term->low = as_row(builder, term->low);
        term->high = as_row(builder, term->high);
    }
}

// Whether an op is the low bits of a buffer's base, which the lanes' offsets take on before they're
// aligned. Those bits are hardly ever set, and cost each access three handlers.
static bool is_misalignment(const UopList *list, const Uop *op)
{
    const Uop *ops = list->ops.items;
    const Uop *bits = op->kind == UOP_AND && op->uniform ? &ops[uop_arg(list, op, 1)] : NULL;
    if (!bits || bits->kind != UOP_CONST || bits->imm > 3)
        return false;
    for (const Uop *aligned = op; aligned < ops + list->ops.count; aligned++) {
        if (aligned->kind != UOP_AND || aligned->uniform)
            continue;
        const Uop *sum = &ops[uop_arg(list, aligned, 0)], *kept = &ops[uop_arg(list, aligned, 1)];
        if (sum->kind == UOP_ADD && &ops[uop_arg(list, sum, 1)] == op && kept->kind == UOP_CONST &&
            kept->imm == (uint32_t)~bits->imm)
            return true;
    }
    return false;
}

static void assume_aligned(Builder *builder, Term *misalignment)
{
    if (builder->observed || builder->committed || builder->pending ||
        !is_temporary(misalignment->low) || misalignment->per_lane)
        return;
    assume_equal(builder, misalignment->low, scalar_constant(0, 1));
    misalignment->low = scalar_constant(0, 1);
}

static bool implies_exec(const UopList *list, const Uop *bools)
{
    const Uop *ops = list->ops.items;
    return bools->kind == UOP_ACTIVE ||
           (bools->kind == UOP_AND && (implies_exec(list, &ops[uop_arg(list, bools, 0)]) ||
                                       implies_exec(list, &ops[uop_arg(list, bools, 1)])));
}

// The argument that says in which lanes an op counts, or -1 where that's only up to its users.
static int enabling_argument(const Uop *op)
{
    switch (op->kind) {
    case UOP_BALLOT: return 0;
    case UOP_SET_VECTOR:
    case UOP_SET_VECTOR_AT: return 1;
    case UOP_IMAGE: return IMAGE_ACTIVE;
    default: return uop_class(op->kind) == CLASS_MEMORY && !op->uniform ? ACCESS_ACTIVE : -1;
    }
}

// Whether what a list works out in a lane that's off has no effect.
static bool ignores_idle_lanes(const UopList *list)
{
    VEC_EACH (op, &list->ops) {
        int enabling = enabling_argument(op);
        if (op->kind == UOP_SHUFFLE || op->kind == UOP_SCATTER ||
            (enabling >= 0 && !implies_exec(list, &list->ops.items[uop_arg(list, op, enabling)])))
            return false;
    }
    return true;
}

static void translate_ops(Builder *builder, const UopList *list, bool in_exec)
{
    builder->first_node = builder->nodes.count;
    builder->terms.count = 0;
    VEC_EACH (op, &list->ops) {
        VEC_PUSH(&builder->terms, (Term){0});
        builder->failed |= !has_handlers(op);
    }
    for (size_t i = 0; i < list->ops.count && !builder->failed; i++) {
        const Uop *op = &list->ops.items[i];
        builder->in_exec = in_exec && !op->uniform;
        if (uop_class(op->kind) == CLASS_MEMORY)
            translate_access(builder, list, op);
        else if (uop_class(op->kind) < CLASS_MEMORY && op->kind != UOP_PART)
            builder->terms.items[i] = translate_op(builder, list, op);
        if (is_misalignment(list, op))
            assume_aligned(builder, &builder->terms.items[i]);
        if (builder->alarms && !builder->failed)
            guard_value(builder, list, i);
        if (builder->observed)
            settle(builder, &builder->terms.items[i]);
        builder->failed |= builder->nodes.count - builder->first_node > MAX_INSTRUCTION_NODES;
    }
    builder->in_exec = false;
}

void translate_condition(Builder *builder, const UopList *list)
{
    const Uop *result = &list->ops.items[list->result];
    bool in_exec = (result->uniform || implies_exec(list, result)) && ignores_idle_lanes(list);
    for (size_t i = 0; builder->pending && i < builder->pending->count; i++)
        in_exec &= !registers_overlap(builder->pending->items[i].to, exec_lanes(builder));
    translate_ops(builder, list, in_exec);
}

// ---- Writes.

static Write scalar_write(Builder *builder, const UopList *list, const Uop *op)
{
    NodeOperand value = as_scalar(builder, argument(builder, list, op, 0));
    return (Write){.to = {PLACE_SCALAR, .dwords = value.dwords, .id = op->imm}, .value = value};
}

static Write vector_write(Builder *builder, const UopList *list, const Uop *op)
{
    Write write = {.to = {PLACE_VECTOR, .dwords = 1, .id = op->imm}};
    write.value = as_row(builder, argument(builder, list, op, 0).low);
    write.mask = as_bools(builder, argument(builder, list, op, 1));
    if (op->kind == UOP_SET_VECTOR_AT) {
        write.index = as_scalar(builder, argument(builder, list, op, 2));
        write.to.dwords = VGPR_COUNT;
    }
    return write;
}

// The halves of a pair are written together, since they're likely to be read together.
static bool extends(Write *write, Write next)
{
    NodeOperand to, value;
    if (!join_dwords(write->to, next.to, &to) || !join_dwords(write->value, next.value, &value))
        return false;
    *write = (Write){.to = to, .value = value};
    return true;
}

// Copies a register that one of these writes would change before it's used.
static NodeOperand before_writes(Builder *builder, const Writes *writes, NodeOperand place)
{
    VEC_EACH (write, writes)
        if (registers_overlap(write->to, place))
            return copy_of(builder, place);
    return place;
}

static void gather_writes(Builder *builder, const UopList *list, Writes *writes)
{
    VEC_EACH (op, &list->ops) {
        if (uop_class(op->kind) != CLASS_WRITE)
            continue;
        Write write = op->kind == UOP_SET_SCALAR ? scalar_write(builder, list, op)
                                                 : vector_write(builder, list, op);
        write.value = before_writes(builder, writes, write.value);
        write.mask = before_writes(builder, writes, write.mask);
        write.index = before_writes(builder, writes, write.index);
        if (!writes->count || !extends(&VEC_LAST(writes), write))
            VEC_PUSH(writes, write);
    }
}

static void add_write(Builder *builder, const Write *write)
{
    HandlerTable *handlers = is_row(write->to) ? builder->engine->handlers : &scalar_handlers;
    if (write->index.kind)
        add_node(builder,
                 (Node){(*handlers)[UOP_SET_VECTOR_AT][0], UOP_SET_VECTOR_AT, .has_effect = true,
                        .sees_registers = true, .imm = write->to.id,
                        .inputs = {write->index, write->value, [NODE_MASK] = write->mask}});
    else
        add_node(builder,
                 (Node){(*handlers)[K_MOVE][write->to.dwords - 1], K_MOVE, .results = {write->to},
                        .inputs = {write->value, [NODE_MASK] = write->mask}});
    note_write(builder, write->to, write->value);
    note_flushed(builder, write);
}

// ---- Flow.

// The handler that leaves when a BOOL is true, which can compare with 0 by itself.
unsigned exit_test(const Builder *builder, NodeOperand *tested)
{
    unsigned name = K_EXIT_IF;
    for (const Node *source; (source = producer(builder, *tested));) {
        if ((source->name != UOP_EQ && source->name != UOP_NE) ||
            !holds_constant(source->inputs[1], 0))
            break;
        if (source->name == UOP_EQ)
            name = name == K_EXIT_IF ? K_EXIT_UNLESS : K_EXIT_IF;
        *tested = source->inputs[0];
    }
    return name;
}

static bool add_flow(Builder *builder, const Lifted *lifted, const Uop *flow, unsigned test,
                     NodeOperand operand, Exit *onward)
{
    Exit away = *onward;
    switch (flow->kind) {
    case UOP_BRANCH:
        away.address = flow->imm;
        if (operand.kind != PLACE_CONSTANT)
            add_exit(builder, test, operand, away);
        else if ((operand.id != 0) == (test == K_EXIT_IF))
            *onward = away;
        return true;
    case UOP_JUMP: away.jumped = away.varies = true; break;
    case UOP_BARRIER: away.end = TURN_AT_BARRIER; break;
    case UOP_YIELD: away.end = TURN_YIELDED; break;
    default:
        away.end = TURN_ENDED;
        away.address = lifted->address;
        break;
    }
    add_exit(builder, away.jumped ? UOP_JUMP : K_EXIT, operand, away);
    return false;
}

bool translate_instruction(Builder *builder, const Lifted *lifted, Exit *onward)
{
    const UopList *list = &lifted->uops;
    translate_ops(builder, list, !builder->observed && ignores_idle_lanes(list));
    if (builder->failed)
        return false;
    Writes writes = {0};
    gather_writes(builder, list, &writes);

    const Uop *flow = uop_flow(list);
    NodeOperand operand = flow && flow->arg_count
                              ? as_scalar(builder, argument(builder, list, flow, 0))
                              : (NodeOperand){0};
    unsigned test = exit_test(builder, &operand);
    operand = before_writes(builder, &writes, operand);

    guard_writes(builder, &lifted->inst, &writes);
    VEC_EACH (write, &writes)
        add_write(builder, write);
    VEC_FREE(&writes);
    return !flow || add_flow(builder, lifted, flow, test, operand, onward);
}
