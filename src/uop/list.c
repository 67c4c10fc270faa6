// Appending ops to a list, and putting a finished list in order.
#include <assert.h>

#include "base/bits.h"
#include "uop/build.h"

bool value_is_constant(Value value, uint64_t *bits)
{
    if (value.list && value_op(value)->kind != UOP_CONST)
        return false;
    *bits = value.list ? value_op(value)->imm : value.id;
    return true;
}

static bool is_uniform(const UopList *list, const Uop *op, const uint16_t *args)
{
    switch (op->kind) {
    case UOP_PARAM:
    case UOP_LANE:
    case UOP_ACTIVE:
    case UOP_LANE_BIT:
    case UOP_SCATTER:
    case UOP_GET_VECTOR:
    case UOP_GET_VECTOR_AT:
    case UOP_SET_VECTOR:
    case UOP_SET_VECTOR_AT:
    case UOP_IMAGE: return false;
    case UOP_BALLOT: return true;
    case UOP_SHUFFLE: return list->ops.items[args[1]].uniform;
    default: break;
    }
    for (unsigned i = 0; i < op->arg_count; i++)
        if (!list->ops.items[args[i]].uniform)
            return false;
    return true;
}

static bool same_op(const UopList *list, const Uop *old, const Uop *op, const uint16_t *args,
                    unsigned arg_count)
{
    if (old->kind != op->kind || old->imm != op->imm || old->type != op->type ||
        old->mode.bits != op->mode.bits || old->function != op->function)
        return false;
    for (unsigned i = 0; i < arg_count; i++)
        if (uop_arg(list, old, i) != args[i])
            return false;
    return true;
}

Value uop_emit(UopList *list, Uop op, unsigned arg_count, const Value *args)
{
    uint16_t ids[UINT8_MAX];
    for (unsigned i = 0; i < arg_count; i++) {
        assert(!args[i].list || args[i].list == list);
        ids[i] = args[i].list ? args[i].id : constant(list, TYPE_B32, args[i].id).id;
    }
    if (uop_class(op.kind) < CLASS_MEMORY) {
        // A twin can only come after the arguments.
        for (size_t i = arg_count ? MAX(ids[0], ids[arg_count - 1]) + 1U : 0; i < list->ops.count;
             i++)
            if (same_op(list, &list->ops.items[i], &op, ids, arg_count))
                return (Value){list, i};
    }
    assert(list->ops.count < UINT16_MAX);
    // A member at a time, since a processor stalls on copying a struct that was just written so.
    VEC_RESERVE(&list->ops, list->ops.count + 1);
    Uop *added = &list->ops.items[list->ops.count++];
    added->kind = op.kind;
    added->type = op.type;
    added->mode = op.mode;
    added->access = op.access;
    added->imm = op.imm;
    added->function = op.function;
    added->arg_count = arg_count;
    added->first_arg = list->args.count;
    added->uniform = is_uniform(list, added, ids);
    VEC_RESERVE(&list->args, list->args.count + arg_count);
    for (unsigned i = 0; i < arg_count; i++)
        list->args.items[list->args.count++] = ids[i];
    return (Value){list, list->ops.count - 1};
}

Value constant(UopList *list, UopType type, uint64_t bits)
{
    Uop op = {.kind = UOP_CONST, .type = type, .imm = bits & low_bits(uop_width(list, type))};
    return uop_emit(list, op, 0, NULL);
}

static void mark_live(const UopList *list, bool *live)
{
    for (size_t i = list->ops.count; i-- > 0;) {
        const Uop *op = &list->ops.items[i];
        live[i] |= op->kind == UOP_PARAM || uop_class(op->kind) >= CLASS_MEMORY;
        for (unsigned n = 0; live[i] && n < op->arg_count; n++)
            live[uop_arg(list, op, n)] = true;
    }
}

// Writes, events and flow have no value, so moving them to the end renumbers nothing.
void uop_finish(UopList *list)
{
    size_t count = list->ops.count;
    if (!count)
        return;
    bool live[count];
    memset(live, 0, sizeof live);
    // A list with effects has no result.
    bool has_result = true;
    VEC_EACH (op, &list->ops)
        has_result = has_result && uop_class(op->kind) <= CLASS_MEMORY && op->kind != UOP_STORE;
    live[list->result] = has_result;
    mark_live(list, live);

    uint16_t new_id[count];
    Uop effects[count];
    size_t kept = 0, effect_count = 0;
    for (size_t i = 0; i < count; i++) {
        Uop op = list->ops.items[i];
        if (!live[i])
            continue;
        for (uint16_t *arg = list->args.items, n = 0; n < op.arg_count; n++)
            arg[op.first_arg + n] = new_id[arg[op.first_arg + n]];
        new_id[i] = kept;
        if (uop_class(op.kind) > CLASS_MEMORY)
            effects[effect_count++] = op;
        else
            list->ops.items[kept++] = op;
    }
    for (UopClass class = CLASS_WRITE; class <= CLASS_FLOW; class ++)
        for (size_t i = 0; i < effect_count; i++)
            if (uop_class(effects[i].kind) == class)
                list->ops.items[kept++] = effects[i];
    list->ops.count = kept;
    list->result = has_result ? new_id[list->result] : 0;
}
