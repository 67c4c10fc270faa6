// Knowing which f32s can't be denormals, so that handlers needn't flush them. Under the MODE that
// games use, most sources are the flushed results of the instructions before.
#include "node.h"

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
        return builder->in_exec && builder->flushed[place.id];
    const Node *node = is_row(place) ? producer(builder, place) : NULL;
    if (!node || node->results[1].kind)
        return false;
    if (node->name == UOP_FMIN || node->name == UOP_FMAX)
        return is_flushed(builder, node->inputs[0]) && is_flushed(builder, node->inputs[1]);
    if (changes_only_sign(node) || node->name == K_SATURATE)
        return is_flushed(builder, node->inputs[0]);
    return node->name == K_FLUSH || (node->name >= K_FADD_FTZ && node->name <= K_FMA_FTZ_OUT) ||
           node->name == UOP_FROM_INT || node->name == K_FROM_UNSIGNED;
}

void note_flushed(Builder *builder, const Write *write)
{
    NodeOperand to = write->to, exec = exec_lanes(builder);
    builder->in_exec = true;
    if (to.kind == PLACE_VECTOR && to.dwords == 1)
        builder->flushed[to.id] =
            same_place(write->mask, exec) && is_flushed(builder, write->value);
    else if (to.kind == PLACE_VECTOR || registers_overlap(to, exec))
        memset(builder->flushed, false, sizeof builder->flushed);
    builder->in_exec = false;
}
