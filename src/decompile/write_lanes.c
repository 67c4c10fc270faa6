// What is left of the wave: subgroup operations, in which a subgroup is a wave.
#include "write.h"

static SpvId ballot(Writing *g, Logic f)
{
    spv_capability(g->w, SpvCapabilityGroupNonUniformBallot);
    return spv_op(g->w, SpvOpGroupNonUniformBallot, form_vector(g, FORM_UINT, 4),
                  spv_u32(g->w, SpvScopeSubgroup), write_logic(g, f));
}

static SpvId any(Writing *g, Logic f)
{
    spv_capability(g->w, SpvCapabilityGroupNonUniformVote);
    return spv_op(g->w, SpvOpGroupNonUniformAny, g->w->bool_type, spv_u32(g->w, SpvScopeSubgroup),
                  write_logic(g, f));
}

static SpvId from_lane(Writing *g, SpvOp op, Form form, SpvId value, SpvId lane)
{
    bool in_quad = op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap;
    spv_capability(g->w, in_quad ? SpvCapabilityGroupNonUniformQuad
                                 : SpvCapabilityGroupNonUniformShuffle);
    return spv_op(g->w, op, form_type(g, form), spv_u32(g->w, SpvScopeSubgroup), value, lane);
}

static WrittenValue write_mask_number(Writing *g, const LaneTerm *term)
{
    SpvWriter *w = g->w;
    SpvId bits = ballot(g, term->when);
    if (term->type == TYPE_B32)
        return (WrittenValue){spv_extract(w, w->u32, bits, 0), FORM_UINT};
    bits = spv_op(w, SpvOpVectorShuffle, form_vector(g, FORM_UINT, 2), bits, bits, 0, 1);
    return (WrittenValue){spv_op(w, SpvOpBitcast, form_type(g, FORM_UINT64), bits), FORM_UINT64};
}

static SpvId write_shuffle(Writing *g, const LaneTerm *term, Form form)
{
    SpvId value = write_as(g, term->args[0], form);
    uint32_t kept, flipped;
    if (!shuffle_pattern(g->d, term, &kept, &flipped))
        return from_lane(g, SpvOpGroupNonUniformShuffle, form, value,
                         write_as(g, term->args[1], FORM_UINT));
    return from_lane(g,
                     kept & 1 ? SpvOpGroupNonUniformShuffleXor : SpvOpGroupNonUniformQuadBroadcast,
                     form, value, spv_u32(g->w, flipped));
}

// With no lane on, the guest reads lane 0.
static SpvId write_first(Writing *g, const LaneTerm *term, Form form)
{
    Decompiler *d = g->d;
    SpvWriter *w = g->w;
    SpvId value = write_as(g, term->args[0], form), scope = spv_u32(w, SpvScopeSubgroup);
    spv_capability(w, SpvCapabilityGroupNonUniformBallot);
    if (IMPLIES(g->known, term->when))
        return spv_op(w, SpvOpGroupNonUniformBroadcastFirst, form_type(g, form), scope, value);
    SpvId first =
        spv_op(w, SpvOpGroupNonUniformBallotFindLSB, w->u32, scope, ballot(g, term->when));
    first = spv_select(w, w->u32, any(g, term->when), first, spv_u32(w, 0));
    return from_lane(g, SpvOpGroupNonUniformShuffle, form, value, first);
}

static SpvId write_quad_any(Writing *g, const LaneTerm *term)
{
    // As a number, since || would leave some lanes out of the swap.
    SpvWriter *w = g->w;
    SpvId some = spv_select(w, w->u32, write_logic(g, term->when), spv_u32(w, 1), spv_u32(w, 0));
    for (unsigned direction = 0; direction < 2; direction++)
        some = spv_math(
            w, SpvOpBitwiseOr, some,
            from_lane(g, SpvOpGroupNonUniformQuadSwap, FORM_UINT, some, spv_u32(w, direction)));
    return spv_test_by(w, SpvOpINotEqual, some, 0);
}

static void write_barrier(Writing *g, SpvScope scope)
{
    bool reaches_buffers = false;
    VEC_EACH (resource, &g->d->resources)
        reaches_buffers |= resource->is_written && resource->kind != BOUND_SHARED;
    uint32_t semantics =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (scope == SpvScopeWorkgroup && reaches_buffers)
        semantics |= SpvMemorySemanticsUniformMemoryMask;
    SpvId who = spv_u32(g->w, scope);
    spv_do(g->w, SpvOpControlBarrier, who, who, spv_u32(g->w, semantics));
}

WrittenValue write_across_lanes(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    Form form = form_of(g, ref);
    switch (term->kind) {
    case UOP_BALLOT: return write_mask_number(g, term);
    case UOP_SHUFFLE: return (WrittenValue){write_shuffle(g, term, form), form};
    case TERM_FIRST: return (WrittenValue){write_first(g, term, form), form};
    case TERM_ANY: return (WrittenValue){any(g, term->when), FORM_BOOL};
    case TERM_QUAD_ANY: return (WrittenValue){write_quad_any(g, term), FORM_BOOL};
    default: break;
    }
    write_barrier(g, term->kind == UOP_BARRIER ? SpvScopeWorkgroup : SpvScopeSubgroup);
    return (WrittenValue){0};
}
