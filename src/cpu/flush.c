// Knowing which f32s can't be denormals, so that handlers needn't flush them. Under the MODE that
// games use, most sources are the flushed results of the instructions before.
#include "node.h"

// Whether what the instruction works out in a lane that's off has no effect.
bool ignores_idle_lanes(const UopList *list)
{
    unsigned writes = 0;
    VEC_EACH (op, &list->ops) {
        UopClass class = uop_class(op->kind);
        if (op->kind == UOP_SET_VECTOR && list->ops.items[uop_arg(list, op, 1)].kind == UOP_ACTIVE)
            writes++;
        else if (class != CLASS_PURE && class != CLASS_FLOAT && class != CLASS_READ &&
                 op->kind != UOP_ACTIVE && op->kind != UOP_LANE_BIT)
            return false;
    }
    return writes == 1;
}

static bool changes_only_sign(const Node *node)
{
    NodeOperand bits = node->inputs[1];
    return bits.kind == PLACE_CONSTANT_ROW && ((node->name == UOP_XOR && bits.id == 0x80000000) ||
                                               (node->name == UOP_AND && bits.id == INT32_MAX));
}

bool is_flushed(const Builder *builder, NodeOperand place)
{
    if (place.kind == PLACE_CONSTANT || place.kind == PLACE_CONSTANT_ROW)
        return place.id & 0x7F800000 || !(place.id & INT32_MAX);
    if (place.kind == PLACE_VECTOR)
        return builder->ignores_idle_lanes && builder->flushed[place.id];
    const Node *node = is_row(place) ? producer(builder, place) : NULL;
    if (!node || node->results[1].kind)
        return false;
    if (node->name == UOP_FMIN || node->name == UOP_FMAX)
        return is_flushed(builder, node->inputs[0]) && is_flushed(builder, node->inputs[1]);
    if (changes_only_sign(node))
        return is_flushed(builder, node->inputs[0]);
    return node->name == K_FLUSH || (node->name >= K_FADD_FTZ && node->name <= K_FMA_FTZ_OUT) ||
           node->name == UOP_FROM_INT || node->name == K_FROM_UNSIGNED;
}

void note_flushed(Builder *builder, NodeOperand written, NodeOperand value)
{
    NodeOperand exec = {PLACE_SCALAR, .dwords = 2, .id = REG_EXEC};
    if (written.kind == PLACE_VECTOR && written.dwords == 1)
        builder->flushed[written.id] = builder->ignores_idle_lanes && is_flushed(builder, value);
    else if (written.kind == PLACE_VECTOR || registers_overlap(written, exec))
        memset(builder->flushed, false, sizeof builder->flushed);
}
