// Between lane masks as numbers and as conditions, and the terms that reach other lanes.
#include "terms.h"

enum { MASK_DEPTH = 8 };

Ref term_lane(Decompiler *d)
{
    return term_add(d, (LaneTerm){UOP_LANE, TYPE_B32, .of_lane = true});
}

static bool lane_table(const Decompiler *d, Ref ref, uint64_t table[MAX_LANES])
{
    for (unsigned lane = 0; lane < lane_count(d); lane++)
        if (!term_at(d, ref)->of_lane || !term_evaluate(d, ref, 0, lane, &table[lane]))
            return false;
    return true;
}

Ref term_ballot(Decompiler *d, Logic f)
{
    if (f <= ALWAYS)
        return term_constant(d, mask_type(d), f ? UINT64_MAX : 0);
    uint64_t table[MAX_LANES], bits = 0;
    if (lane_table(d, term_of_logic(d, f), table)) {
        for (unsigned lane = 0; lane < lane_count(d); lane++)
            bits |= table[lane] << lane;
        return term_constant(d, mask_type(d), bits);
    }
    return term_add(d, (LaneTerm){UOP_BALLOT, mask_type(d), .when = f, .epoch = d->loop,
                                  .uniform = true, .is_mask = true});
}

static Logic bit_of_number(Decompiler *d, Ref number)
{
    uint64_t bits, all = low_bits(lane_count(d));
    bool is_constant = term_is_constant(d, number, &bits);
    if (is_constant && (!bits || bits == all))
        return bits ? ALWAYS : NEVER;
    Ref lane = term_lane(d);
    if (is_constant && !(bits & (bits + 1)))
        return term_logic(d, term_op_by(d, UOP_ULT, lane, __builtin_popcountll(bits)));
    if (is_constant && !(bits & (bits - 1)))
        return term_logic(d, term_op_by(d, UOP_EQ, lane, __builtin_ctzll(bits)));
    Ref shifted = term_op(d, UOP_SHR, number, lane);
    Ref low = mask_type(d) == TYPE_B64 ? term_op(d, UOP_LOW, shifted, 0) : shifted;
    return term_logic(d, term_op_by(d, UOP_NE, term_op_by(d, UOP_AND, low, 1), 0));
}

static Logic own_bit(Decompiler *d, Ref number, unsigned depth)
{
    LaneTerm term = *term_at(d, number);
    if (term.kind == UOP_BALLOT)
        return term.when;
    if (term.kind != UOP_SELECT || depth == MASK_DEPTH)
        return bit_of_number(d, number);
    Logic if_true = own_bit(d, term.args[0], depth + 1);
    return logic_choose(&d->logics, term.when, if_true, own_bit(d, term.args[1], depth + 1));
}

Logic mask_logic(Decompiler *d, Ref number)
{
    return GIVEN(own_bit(d, number, 0), ALWAYS);
}

// What is uniform comes out: any(u && x) is u && any(x).
static Logic some_lane(Decompiler *d, Logic f, unsigned depth)
{
    if (d->logics.nodes.items[f].uniform)
        return f;
    if (IMPLIES(BOTH(d->present, d->live), f))
        return ALWAYS;
    Words atoms = {0};
    logic_atoms(&d->logics, f, &atoms);
    Logic shared = NEVER;
    VEC_EACH (atom, &atoms)
        if (!shared && term_at(d, *atom / 2)->uniform && depth < MASK_DEPTH / 2)
            shared = term_logic(d, *atom / 2);
    VEC_FREE(&atoms);
    if (!shared)
        return term_logic(d, term_add(d, (LaneTerm){TERM_ANY, TYPE_BOOL, .when = f,
                                                    .epoch = d->loop, .uniform = true}));
    Logic if_true = some_lane(d, GIVEN(f, shared), depth + 1);
    return logic_choose(&d->logics, shared, if_true,
                        some_lane(d, GIVEN(f, NOT(shared)), depth + 1));
}

Logic any_lane(Decompiler *d, Logic f)
{
    return some_lane(d, GIVEN(f, wave_knows(d)), 0);
}

Logic whole_quads(Decompiler *d, Logic f)
{
    if (f <= ALWAYS)
        return f;
    if (d->launch->stage != STAGE_PIXEL || !IMPLIES(f, d->present))
        return term_logic(d, term_add(d, (LaneTerm){TERM_QUAD_ANY, TYPE_BOOL, .when = f}));
    if (IMPLIES(BOTH(d->present, d->live), f))
        return d->present;
    Ref any = term_add(d, (LaneTerm){TERM_QUAD_ANY, TYPE_BOOL, .when = f, .epoch = d->loop});
    return BOTH(d->present, term_logic(d, any));
}

// Whether each entry is (lane & kept) ^ table[0].
static bool follows_bits(const Decompiler *d, const uint64_t *table, unsigned *kept)
{
    *kept = 0;
    for (unsigned bit = 1; bit < lane_count(d); bit *= 2)
        *kept |= (table[bit] ^ table[0]) & bit;
    for (unsigned lane = 0; lane < lane_count(d); lane++)
        if (table[lane] != ((lane & *kept) ^ table[0]))
            return false;
    return true;
}

Ref simplest_of_lane(Decompiler *d, Ref ref)
{
    uint64_t table[MAX_LANES] = {0};
    unsigned kept;
    if (!lane_table(d, ref, table) || !follows_bits(d, table, &kept))
        return ref;
    if (!kept || term_at(d, ref)->type != TYPE_B32)
        return kept ? ref : term_constant(d, term_at(d, ref)->type, table[0]);
    Ref lane = term_lane(d);
    lane = kept == lane_count(d) - 1 ? lane : term_op_by(d, UOP_AND, lane, kept);
    return term_op_by(d, UOP_XOR, lane, table[0]);
}

bool stays_in_quad(const Decompiler *d, Ref lane)
{
    uint64_t table[MAX_LANES];
    if (!lane_table(d, lane, table))
        return false;
    for (unsigned own = 0; own < lane_count(d); own++)
        if (table[own] / 4 != own / 4)
            return false;
    return true;
}

Ref term_shuffle(Decompiler *d, Ref value, Ref lane)
{
    lane = simplest_of_lane(d, lane);
    if (term_at(d, value)->uniform || term_at(d, lane)->kind == UOP_LANE)
        return value;
    return term_add(d, (LaneTerm){UOP_SHUFFLE, TYPE_B32, .epoch = d->loop, .args = {value, lane}});
}
