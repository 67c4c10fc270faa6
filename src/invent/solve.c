// Looks for values of a slice's leaves that meet its conditions. Each move takes a value that some
// node ought to have down one path, working out what the next must be if all else stays, until it
// comes to a leaf. The path and any leeway are chosen at random, so moves that fail are retried.
#include <math.h>

#include "compare/precision.h"
#include "slice.h"
#include "uop/float.h"

enum {
    ROUNDS = 3,
    MOVES = 16,          // in a round
    STEERING_MOST = 300, // of an index or a bound, unless the slice is bold
    COUNT_MOST = 24,
};

// That a node should have these bits.
typedef struct {
    uint32_t node;
    uint64_t value, bits;
} Wish;

typedef struct {
    Slice *slice;
    Random *random;
    const Uop *op; // of the wish at hand
    SliceNode args[3];
} Solver;

static bool one_in(Solver *solver, unsigned count)
{
    return random_below(solver->random, count) == 0;
}

// One of the `usable` arguments that could change; -1 if there's none. What is a lane's own leaves
// the other lanes as they were, and what is shared takes them along.
static int choose_arg(Solver *solver, unsigned usable)
{
    int chosen = -1;
    unsigned total = 0;
    for (unsigned n = 0; n < MIN(solver->op->arg_count, 3U); n++) {
        unsigned weight = solver->args[n].varies != solver->slice->whole_wave ? 6 : 1;
        if (usable >> n & 1 && solver->args[n].free &&
            random_below(solver->random, total += weight) < weight)
            chosen = (int)n;
    }
    return chosen;
}

static bool pass(Solver *solver, Wish *wish, int n, uint64_t value, uint64_t bits)
{
    if (n < 0)
        return false;
    *wish = (Wish){uop_arg(&solver->slice->list, solver->op, n), value, bits};
    return true;
}

// ---- Integers.

static bool invert_logic(Solver *solver, Wish *wish, uint64_t wrong)
{
    const SliceNode *args = solver->args;
    uint64_t absorbing = solver->op->kind == UOP_AND ? 0 : UINT64_MAX;
    unsigned usable = 0;
    for (unsigned n = 0; n < 2; n++)
        usable |= ((args[n].value ^ wish->value) & wrong & args[n].free) ? 1U << n : 0;
    int n = choose_arg(solver, usable);
    if (n < 0)
        return false;
    uint64_t decided = ~(args[!n].value ^ absorbing) & ~(wish->value ^ absorbing);
    return pass(solver, wish, n, wish->value, wish->bits & ~decided);
}

static bool invert_shift(Solver *solver, Wish *wish, unsigned width)
{
    int n = choose_arg(solver, one_in(solver, 4) || !solver->args[0].free ? 3 : 1);
    unsigned count = solver->args[1].value & (width - 1);
    if (n == 1)
        return pass(solver, wish, n, random_below(solver->random, width), width - 1);
    if (solver->op->kind == UOP_SHL)
        return pass(solver, wish, n, wish->value >> count, wish->bits >> count);
    return pass(solver, wish, n, wish->value << count, wish->bits << count);
}

static bool invert_equality(Solver *solver, Wish *wish, bool equal)
{
    int n = choose_arg(solver, 3);
    if (n < 0)
        return false;
    const SliceNode *own = &solver->args[n];
    if (equal)
        return pass(solver, wish, n, solver->args[!n].value, UINT64_MAX);
    uint64_t bit = own->free;
    for (unsigned skipped = random_below(solver->random, 3); skipped-- && bit & (bit - 1);)
        bit &= bit - 1;
    bit &= -bit;
    return pass(solver, wish, n, own->value ^ bit, own->free == bit ? bit : UINT64_MAX);
}

static bool invert_order(Solver *solver, Wish *wish, unsigned width)
{
    UopKind kind = solver->op->kind;
    int n = choose_arg(solver, 3);
    if (n < 0)
        return false;
    bool holds = wish->value & 1, strict = (kind == UOP_ULT || kind == UOP_SLT) == holds;
    uint64_t bias = kind >= UOP_SLT ? UINT64_C(1) << (width - 1) : 0;
    uint64_t other = solver->args[!n].value ^ bias;
    bool below = holds == (n == 0);
    uint64_t room = below ? other : low_bits(width) - other;
    uint64_t margin = strict + random_below(solver->random, one_in(solver, 2) ? 3 : 40);
    if (below && solver->slice->whole_wave && !bias && one_in(solver, 2))
        margin = room;
    margin = MIN(margin, room);
    return pass(solver, wish, n, (below ? other - margin : other + margin) ^ bias, UINT64_MAX);
}

static bool invert_select(Solver *solver, Wish *wish)
{
    const SliceNode *args = solver->args;
    int taken = args[0].value ? 1 : 2;
    bool other_fits = !((args[3 - taken].value ^ wish->value) & wish->bits);
    bool may_fit = !((args[taken].value ^ wish->value) & wish->bits & ~args[taken].free);
    if (may_fit && (other_fits ? one_in(solver, 4) : !one_in(solver, 5)))
        return pass(solver, wish, taken, wish->value, wish->bits);
    return pass(solver, wish, 0, !args[0].value, 1);
}

// An argument that lies on the wrong side of the wish has to move. If none does, any may.
static bool invert_extreme(Solver *solver, Wish *wish)
{
    unsigned blocking = 0;
    for (unsigned n = 0; n < 2; n++) {
        const uint64_t args[] = {solver->args[n].value, wish->value};
        blocking |= (uop_evaluate(&solver->slice->list, solver->op, args) != wish->value) << n;
    }
    int n = choose_arg(solver, blocking);
    return pass(solver, wish, n < 0 ? choose_arg(solver, 3) : n, wish->value, UINT64_MAX);
}

static bool invert_arithmetic(Solver *solver, Wish *wish, unsigned width)
{
    int n = choose_arg(solver, 3);
    if (n < 0)
        return false;
    uint64_t other = solver->args[!n].value, value = wish->value;
    uint64_t bits = low_bits(64 - __builtin_clzll(wish->bits));
    switch (solver->op->kind) {
    case UOP_ADD: return pass(solver, wish, n, value - other, bits);
    case UOP_SUB: return pass(solver, wish, n, n ? other - value : value + other, bits);
    case UOP_MUL:
        if (!other)
            return solver->args[!n].free && pass(solver, wish, !n, 1, UINT64_MAX);
        value += one_in(solver, 2) ? other - 1 : 0;
        return pass(solver, wish, n,
                    width == 64 ? value / other
                                : (uint64_t)(sign_extend(value, 32) / sign_extend(other, 32)),
                    UINT64_MAX);
    default: return pass(solver, wish, n, random_next(solver->random), UINT64_MAX);
    }
}

static bool invert_integer(Solver *solver, Wish *wish, uint64_t wrong)
{
    const UopList *list = &solver->slice->list;
    const SliceNode *args = solver->args;
    unsigned width = uop_width(list, list->ops.items[uop_arg(list, solver->op, 0)].type);
    uint64_t value = wish->value, bits = wish->bits;
    int n;
    switch (solver->op->kind) {
    case UOP_AND:
    case UOP_OR: return invert_logic(solver, wish, wrong);
    case UOP_XOR:
        n = choose_arg(solver, 3);
        return pass(solver, wish, n, value ^ args[!n].value, bits);
    case UOP_NOT: return pass(solver, wish, 0, ~value, bits);
    case UOP_SHL ... UOP_SAR: return invert_shift(solver, wish, width);
    case UOP_UMIN ... UOP_SMAX: return invert_extreme(solver, wish);
    case UOP_POPCOUNT: return pass(solver, wish, 0, low_bits(MIN(value, 32U)), UINT64_MAX);
    case UOP_BITREV:
        return pass(solver, wish, 0, uop_evaluate(list, solver->op, &value),
                    uop_evaluate(list, solver->op, &bits));
    case UOP_FIND_LSB:
    case UOP_FIND_MSB: return pass(solver, wish, 0, value < 32 ? 1U << value : 0, UINT64_MAX);
    case UOP_EQ:
    case UOP_NE: return invert_equality(solver, wish, (solver->op->kind == UOP_EQ) == (value & 1));
    case UOP_ULT ... UOP_SLE: return invert_order(solver, wish, width);
    case UOP_SELECT: return invert_select(solver, wish);
    case UOP_PAIR:
        n = choose_arg(solver, ((uint32_t)wrong != 0) | (wrong >> 32 != 0) << 1);
        return pass(solver, wish, n, n == 1 ? value >> 32 : value, n == 1 ? bits >> 32 : bits);
    case UOP_HIGH: return pass(solver, wish, 0, value << 32, bits << 32);
    case UOP_LOW:
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return pass(solver, wish, 0, value, bits);
    case UOP_LOAD: // another entry of a given table
        value =
            args[0].value + 4 * (random_below(solver->random, 24) - 12) * (1 + one_in(solver, 3));
        return pass(solver, wish, 0, value, UINT64_MAX);
    default: return invert_arithmetic(solver, wish, width);
    }
}

// ---- Floats.

// It leaves a margin, so that a device which rounds otherwise still takes the same side.
static double in_relation(Solver *solver, unsigned relations, double other, bool is_first)
{
    unsigned order = relations & (REL_LESS | REL_GREATER);
    if (!order)
        return relations & REL_EQUAL ? other : NAN;
    bool less = order == REL_LESS || (order != REL_GREATER && one_in(solver, 2));
    double share = (double)(100 + random_below(solver->random, 800)) / 1000;
    double margin = other && isfinite(other) ? fabs(other) * share : share;
    if (one_in(solver, solver->slice->whole_wave ? 2 : 4))
        margin = fmax(margin, share) * (double)(1 << random_below(solver->random, 5));
    other = isfinite(other) ? other : 0;
    return less == is_first ? other - margin : other + margin;
}

static double factor_for(Solver *solver, double product, double own, double other)
{
    const UopList *list = &solver->slice->list;
    if (uop_arg(list, solver->op, 0) == uop_arg(list, solver->op, 1))
        return copysign(sqrt(fmax(product, 0)), own);
    return other ? product / other : own + 1;
}

static double float_inverse(Solver *solver, int n, const double x[3], double y)
{
    const double turn = 2 * M_PI;
    switch (solver->op->kind) {
    case UOP_FADD: return y - x[!n];
    case UOP_FMUL: return factor_for(solver, y, x[n], x[!n]);
    case UOP_FMA:
    case UOP_FMAD: return n == 2 ? y - x[0] * x[1] : factor_for(solver, y - x[2], x[n], x[!n]);
    case UOP_FROUND: return y + (solver->op->mode.round == ROUND_DOWN ? 0.25 : 0);
    case UOP_FLDEXP: return ldexp(y, -(int)(int16_t)solver->args[1].value);
    case UOP_FRCP: return y ? 1 / y : 1000;
    case UOP_FRSQ: return y > 0 ? 1 / (y * y) : 1000;
    case UOP_FSQRT: return y > 0 ? y * y : 0;
    case UOP_FEXP2: return y > 0 ? log2(y) : -20;
    case UOP_FLOG2: return exp2(y);
    case UOP_FSIN: return asin(fmax(fmin(y, 1), -1)) / turn;
    case UOP_FCOS: return acos(fmax(fmin(y, 1), -1)) / turn;
    default: return y;
    }
}

// A factor has no say while the other is 0.
static unsigned movable_floats(const Solver *solver)
{
    UopKind kind = solver->op->kind;
    bool zeros[2];
    for (unsigned n = 0; n < 2; n++)
        zeros[n] = float_number(solver->op->mode.format, solver->args[n].value) == 0;
    if (kind >= UOP_FMUL && kind <= UOP_FMAD && zeros[0] != zeros[1])
        return zeros[0] ? 5 : 6;
    return kind == UOP_FLDEXP ? 1 : 7;
}

static bool invert_float(Solver *solver, Wish *wish)
{
    const Uop *op = solver->op;
    FloatFormat format = op->mode.format, of_args = op->kind == UOP_FCONVERT ? op->imm : format;
    if (op->kind == UOP_FMIN || op->kind == UOP_FMAX)
        return invert_extreme(solver, wish);
    int n = choose_arg(solver, movable_floats(solver));
    if (n < 0)
        return false;
    double x[3], y = float_number(format, wish->value), result;
    for (unsigned i = 0; i < 3; i++)
        x[i] = float_number(of_args, solver->args[i].value);
    if (op->kind == UOP_FROM_INT)
        return fabs(y) <= UINT32_MAX &&
               pass(solver, wish, 0, (int64_t)(one_in(solver, 2) ? floor(y) : ceil(y)), UINT64_MAX);
    if (op->kind == UOP_TO_INT)
        y = op->imm ? (double)(int32_t)wish->value : (double)(uint32_t)wish->value;
    if (op->kind == UOP_FCMP)
        result = in_relation(solver, wish->value & 1 ? op->imm : ~op->imm, x[!n], n == 0);
    else
        result = op->kind == UOP_TO_INT ? y + copysign(0.4, y) : float_inverse(solver, n, x, y);
    return pass(solver, wish, n, float_bits(of_args, result), UINT64_MAX);
}

// ---- Leaves.

static bool is_tag(const FieldPart *part, uint32_t number)
{
    for (unsigned i = 0; i < part->tag_count; i++)
        if (part->tags[i] == number)
            return true;
    return false;
}

// A pointer may only become null, and no descriptor may point elsewhere.
static bool suits(const Slice *slice, const SliceLeaf *leaf, uint32_t value)
{
    const InputField *field = leaf->cell.field;
    if (field && field->target)
        return field->use == USE_POINTER
                   ? !value
                   : leaf->cell.dword > 1 || !((value ^ leaf->first_value) & 0xFF);
    if (slice->is_bold)
        return true;
    if (!field || field->use == USE_FLOAT || field->use <= USE_COPIED) {
        float size = fabsf(f32_from_bits(value));
        return !field || field->use != USE_FLOAT || size == 0 || (size > 1e-20F && size < 1e6F);
    }
    VEC_EACH (part, &field->parts) {
        uint32_t number = (value & part->bits) >> __builtin_ctz(part->bits);
        if ((value ^ leaf->first_value) & part->bits && part->use >= USE_INDEX &&
            number > (part->use == USE_COUNT ? COUNT_MOST : STEERING_MOST) && !is_tag(part, number))
            return false;
    }
    return true;
}

static void move(Solver *solver, Wish wish)
{
    Slice *slice = solver->slice;
    for (bool goes_on = true; goes_on;) {
        const SliceNode *node = &slice->nodes.items[wish.node];
        const Uop *op = solver->op = &slice->list.ops.items[wish.node];
        wish.bits &= low_bits(uop_width(&slice->list, op->type));
        wish.value = (wish.value & wish.bits) | (node->value & ~wish.bits);
        uint64_t wrong = (wish.value ^ node->value) & node->free;
        if (!wrong)
            return;
        if (op->kind == UOP_PARAM) {
            const SliceLeaf *leaf = &slice->leaves.items[op->imm];
            uint32_t value = node->value ^ wrong;
            // A float that is only tested for being 0 needs a real value.
            if (leaf->cell.field && leaf->cell.field->use == USE_FLOAT && value && value < 256)
                value = f32_bits(0.3F * (float)value);
            if (suits(slice, leaf, value))
                slice_set(slice, wish.node, value);
            return;
        }
        memset(solver->args, 0, sizeof solver->args);
        for (unsigned n = 0; n < MIN(op->arg_count, 3U); n++)
            solver->args[n] = slice->nodes.items[uop_arg(&slice->list, op, n)];
        slice->work++;
        goes_on = uop_class(op->kind) == CLASS_FLOAT ? invert_float(solver, &wish)
                                                     : invert_integer(solver, &wish, wrong);
    }
}

// NO_OP if all are met.
static uint32_t unmet_condition(Solver *solver)
{
    uint32_t chosen = NO_OP;
    unsigned count = 0;
    VEC_EACH (condition, &solver->slice->conditions)
        if (!solver->slice->nodes.items[*condition].value && one_in(solver, ++count))
            chosen = *condition;
    return chosen;
}

static void put_back(Slice *slice, const SliceLeaf *leaf)
{
    if (slice->nodes.items[leaf->node].value != leaf->first_value)
        slice_set(slice, leaf->node, leaf->first_value);
}

// Moves that came to nothing are undone, so that the state changes no more than it must.
static void keep_needed(Solver *solver)
{
    Slice *slice = solver->slice;
    VEC_EACH (leaf, &slice->leaves) {
        uint32_t value = slice->nodes.items[leaf->node].value;
        put_back(slice, leaf);
        bool is_pointer = leaf->cell.field && leaf->cell.field->target;
        if (value != leaf->first_value && (is_pointer || unmet_condition(solver) != NO_OP))
            slice_set(slice, leaf->node, value);
    }
}

bool slice_solve(Slice *slice, Random *random)
{
    Solver solver = {slice, .random = random};
    VEC_EACH (condition, &slice->conditions)
        if (!slice->nodes.items[*condition].value && !slice->nodes.items[*condition].free)
            return false;
    if (unmet_condition(&solver) == NO_OP)
        return false;
    for (unsigned round = 0; round < (slice->may_steer ? ROUNDS : ROUNDS - 1); round++) {
        for (unsigned i = 0; i <= MOVES; i++) {
            uint32_t condition = unmet_condition(&solver);
            if (condition == NO_OP) {
                keep_needed(&solver);
                return true;
            }
            move(&solver, (Wish){condition, 1, 1});
        }
        VEC_EACH (leaf, &slice->leaves)
            put_back(slice, leaf);
    }
    return false;
}
