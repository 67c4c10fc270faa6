// Inlining a function.
//
// Functions have no branches, so they compute their rare cases and then select the usual one. Here
// the ops that only one side of a SELECT uses are gathered into an arm, which is skipped when no
// lane takes that side.
#include "node.h"

enum {
    WEIGHT_WORTH_SKIPPING = 5,
    FLOAT_WEIGHT = 4, // it may well be a function itself
    NO_ARM = UINT32_MAX,
};

// The arms of the SELECT with index i are 2 * i and 2 * i + 1. The outermost comes after them all,
// so an arm's number is below that of any arm around it.
typedef struct {
    Builder *builder;
    const UopList *function;
    Term *terms;
    uint32_t *arm_of;  // by op
    uint32_t *weights; // by arm: roughly its nodes
} Inlining;

static uint32_t arm_for_argument(const Inlining *in, size_t op, unsigned n)
{
    return in->function->ops.items[op].kind == UOP_SELECT && n ? 2 * op + n - 1 : in->arm_of[op];
}

static uint32_t arm_around(const Inlining *in, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a < b)
            a = in->arm_of[a / 2];
        else
            b = in->arm_of[b / 2];
    }
    return a;
}

static void find_arms(const Inlining *in, uint32_t outermost)
{
    const UopList *function = in->function;
    for (size_t i = 0; i < function->ops.count; i++) {
        bool shared = i == function->result || !function->ops.items[i].arg_count;
        in->arm_of[i] = shared ? outermost : NO_ARM;
    }
    for (size_t i = function->ops.count; i--;) {
        const Uop *op = &function->ops.items[i];
        for (unsigned n = 0; n < op->arg_count; n++) {
            uint32_t *arm = &in->arm_of[uop_arg(function, op, n)],
                     user = arm_for_argument(in, i, n);
            *arm = *arm == NO_ARM ? user : arm_around(in, *arm, user);
        }
    }
    for (size_t i = 0; i < function->ops.count; i++) {
        const Uop *op = &function->ops.items[i];
        uint32_t own = op->kind == UOP_CALL                 ? op->function->ops.count
                       : uop_class(op->kind) == CLASS_FLOAT ? FLOAT_WEIGHT
                                                            : 1;
        in->weights[in->arm_of[i]] += own + in->weights[2 * i] + in->weights[2 * i + 1];
    }
}

static void translate_arm(const Inlining *in, uint32_t arm);

static NodeOperand lanes_taking(Builder *builder, Term condition, bool is_yes)
{
    Term taking = is_yes ? condition : not_term(builder, condition);
    if (taking.per_lane && builder->in_exec)
        taking = binary_term(builder, UOP_AND, bools_term(exec_lanes(builder)), taking);
    return taking.low;
}

// Retreats unless the condition is true, which leaves no need of the other arm or of selecting.
static Term bet_on(Builder *builder, Term condition)
{
    if (!builder->may_bet || builder->committed || !condition.per_lane)
        return condition;
    NodeOperand losing = lanes_taking(builder, condition, false);
    const Node *maker = producer(builder, losing);
    Exit retreat = builder->retreat;
    retreat.lost_bet = true;
    if (!maker || !same_place(losing, builder->last_bet))
        add_exit(builder, K_EXIT_IF, losing, retreat);
    builder->last_bet = losing;
    return uniform_term(TYPE_BOOL, scalar_constant(1, 1));
}

static void translate_side(const Inlining *in, uint32_t arm, Term condition)
{
    Builder *builder = in->builder;
    bool is_yes = arm % 2 == 0, known = !condition.per_lane && condition.low.kind == PLACE_CONSTANT;
    if (!in->weights[arm] || (known && condition.low.id != is_yes))
        return;
    if (known || in->weights[arm] < WEIGHT_WORTH_SKIPPING) {
        translate_arm(in, arm);
        return;
    }
    bool may_bet = builder->may_bet;
    size_t skip = begin_skip(builder, lanes_taking(builder, condition, is_yes));
    builder->may_bet = false;
    translate_arm(in, arm);
    builder->may_bet = may_bet;
    end_skip(builder, skip);
}

static void translate_arm(const Inlining *in, uint32_t arm)
{
    const UopList *function = in->function;
    for (size_t i = function->param_count; i < arm / 2; i++) {
        const Uop *op = &function->ops.items[i];
        if (in->arm_of[i] != arm)
            continue;
        Term args[UOP_MAX_PARAMS];
        for (unsigned n = 0; n < op->arg_count; n++) {
            if (op->kind == UOP_SELECT && n)
                translate_side(in, arm_for_argument(in, i, n), args[0]);
            args[n] = in->terms[uop_arg(function, op, n)];
            if (op->kind == UOP_SELECT && op->imm && !n)
                args[0] = bet_on(in->builder, args[0]);
        }
        in->terms[i] = translate_value(in->builder, function, op, args);
    }
}

Term translate_call(Builder *builder, const UopList *function, const Term *args)
{
    size_t count = function->ops.count;
    Inlining in = {builder, function, alloc_zeroed(count, sizeof(Term)),
                   alloc_zeroed(count, sizeof(uint32_t)),
                   alloc_zeroed(2 * count + 1, sizeof(uint32_t))};
    memcpy(in.terms, args, function->param_count * sizeof(Term));
    find_arms(&in, 2 * count);
    translate_arm(&in, 2 * count);
    Term result = in.terms[function->result];
    free(in.terms);
    free(in.arm_of);
    free(in.weights);
    return result;
}
