// The function behind each FLOAT micro-op: its name, and the flushing and NaN rules around its
// core.
#include "float_parts.h"

#include <stdio.h>

typedef struct {
    const char *name;
    FloatCompute *compute;
    unsigned sources; // that are floats
    enum {
        ROUNDS = 1,      // mode.round matters
        NO_FLOAT = 2,    // the result is no float
        OWN_NAN = 4,     // `compute` gives the guest's NaN, or none
        NO_DENORMAL = 8, // the result is never a denormal
        NO_FACTS = 16,   // it's the same on every device
        TINY = 32,       // mode.flush_tiny matters, and under it `compute` flushes
    } flags;
    const char *integer; // the name of a last, B32 parameter
} Operation;

static const Operation operations[] = {
    [UOP_FADD] = {"add", compute_add, 2, ROUNDS, NULL},
    [UOP_FMUL] = {"mul", compute_mul, 2, ROUNDS | TINY, NULL},
    [UOP_FMA] = {"fma", compute_fma, 3, ROUNDS | TINY, NULL},
    [UOP_FMAD] = {"mad", compute_mad, 3, ROUNDS | TINY, NULL},
    [UOP_FMIN] = {"min", compute_min_max, 2, OWN_NAN | NO_FACTS, NULL},
    [UOP_FMAX] = {"max", compute_min_max, 2, OWN_NAN | NO_FACTS, NULL},
    [UOP_FCMP] = {NULL, compute_compare, 2, NO_FLOAT, NULL},
    [UOP_FROUND] = {NULL, compute_round, 1, ROUNDS | NO_DENORMAL, NULL},
    [UOP_FLDEXP] = {"ldexp", compute_ldexp, 1, ROUNDS | TINY, "scale"},
    [UOP_FCONVERT] = {NULL, compute_convert, 1, ROUNDS | TINY | OWN_NAN, NULL},
    [UOP_FROM_INT] = {NULL, compute_from_int, 0, ROUNDS | OWN_NAN | NO_DENORMAL | NO_FACTS, "n"},
    [UOP_TO_INT] = {NULL, compute_to_int, 1, NO_FLOAT | NO_FACTS, NULL},
    [UOP_FRCP] = {"rcp", compute_transcendental, 1, 0, NULL},
    [UOP_FRSQ] = {"rsq", compute_transcendental, 1, NO_DENORMAL, NULL},
    [UOP_FSQRT] = {"sqrt", compute_transcendental, 1, NO_DENORMAL, NULL},
    [UOP_FEXP2] = {"exp2", compute_transcendental, 1, 0, NULL},
    [UOP_FLOG2] = {"log2", compute_transcendental, 1, NO_DENORMAL, NULL},
    [UOP_FSIN] = {"sin_turns", compute_transcendental, 1, 0, NULL},
    [UOP_FCOS] = {"cos_turns", compute_transcendental, 1, NO_DENORMAL, NULL},
};

void name_function(UopList *function, FloatMode mode, const char *name)
{
    static const char *const roundings[] = {"", "_rup", "_rdown", "_rzero"};
    static const char *const flushes[2][2] = {{"", "_ftz_out"}, {"_ftz_in", "_ftz"}};
    function_name(function, "%s_%s%s%s%s%s", float_layouts[mode.format].name, name,
                  mode.to_odd ? "_odd" : "", roundings[mode.round], mode.ieee ? "_ieee" : "",
                  flushes[mode.flush_in][mode.flush_out]);
}

Value float_param(UopList *function, FloatFormat format, const char *name)
{
    return function_param(function, float_type(format), name);
}

Value significant_bits(FloatFormat format, Value x)
{
    return format == FLOAT_F16 ? band(x, 0xFFFF) : x;
}

Value float_source(FloatMode mode, Value x)
{
    return mode.flush_in ? float_flush(mode.format, x) : significant_bits(mode.format, x);
}

Value float_result(FloatMode mode, Value x)
{
    return mode.flush_out ? float_flush(mode.format, x) : x;
}

static void name_operation(UopList *function, Variant variant)
{
    static const char *const relations[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                            "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
    static const char *const roundings[] = {"round_even", "ceil", "floor", "trunc"};
    char made[16];
    const char *name = made;
    switch (variant.kind) {
    case UOP_FCMP: snprintf(made, sizeof made, "cmp_%s", relations[variant.imm]); break;
    case UOP_FCONVERT:
        snprintf(made, sizeof made, "from_%s", float_layouts[variant.imm].name);
        break;
    case UOP_FROM_INT: name = variant.imm ? "from_i32" : "from_u32"; break;
    case UOP_TO_INT: name = variant.imm ? "to_i32" : "to_u32"; break;
    case UOP_FROUND:
        name = roundings[variant.mode.round];
        variant.mode.round = ROUND_EVEN;
        break;
    default: name = operations[variant.kind].name; break;
    }
    name_function(function, variant.mode, name);
}

static Value operation_body(UopList *function, uint32_t bits)
{
    static const char *const names[] = {"a", "b", "c"};
    Variant variant = {.bits = bits};
    const Operation *operation = &operations[variant.kind];
    FloatMode mode = variant.mode;
    FloatMode source_mode = mode;
    if (variant.kind == UOP_FCONVERT)
        source_mode.format = variant.imm;
    name_operation(function, variant);

    Value params[3];
    Value sources[3];
    for (unsigned i = 0; i < operation->sources; i++)
        params[i] = float_param(function, source_mode.format, names[i]);
    if (operation->integer)
        sources[operation->sources] = function_param(function, TYPE_B32, operation->integer);

    // Flushing keeps the order, so the least or greatest need only be flushed once it's chosen.
    if (operation->compute == compute_min_max) {
        mode.flush_out |= mode.flush_in;
        source_mode.flush_in = false;
    }
    for (unsigned i = 0; i < operation->sources; i++)
        sources[i] = float_source(source_mode, params[i]);

    Value result = operation->compute(variant, sources);
    if (operation->flags & NO_FLOAT)
        return result;
    if (!(operation->flags & NO_DENORMAL) && !flushes_tiny(mode))
        result = float_result(mode, result);
    if (operation->flags & OWN_NAN)
        return result;
    return with_guest_nan(mode, result, operation->sources, sources);
}

// Leaves out of the mode whatever can't change the op's result.
static FloatMode relevant_mode(const Uop *op)
{
    const Operation *operation = &operations[op->kind];
    FloatMode mode = op->mode;
    mode.native = false;
    if (operation->flags & (NO_FLOAT | OWN_NAN) && operation->compute != compute_min_max)
        mode.ieee = false;
    if (!(operation->flags & ROUNDS))
        mode.round = ROUND_EVEN;
    if (op->kind == UOP_FROM_INT || op->kind == UOP_TO_INT)
        mode.flush_in = false;
    if (operation->flags & (NO_FLOAT | NO_DENORMAL))
        mode.flush_out = mode.flush_in;
    bool widens = op->kind == UOP_FCONVERT && op->imm <= mode.format;
    mode.flush_tiny = flushes_tiny(mode) && operation->flags & TINY && !widens;
    mode.keeps_signal &= widens;
    mode.to_odd &= op->kind == UOP_FMA && mode.format == FLOAT_F32;
    if (widens) // which keeps the names of the two kinds apart
        mode.ieee = op->mode.ieee && !mode.keeps_signal;
    return mode;
}

const UopList *float_exact_function(const Uop *op, FloatFacts facts)
{
    Variant variant = {.mode = relevant_mode(op), .kind = op->kind, .imm = op->imm};
    if (!(operations[op->kind].flags & NO_FACTS)) {
        variant.kept32 = facts.denormals32_kept;
        variant.kept64 = facts.denormals64_kept;
    }
    if (op->kind == UOP_FMA)
        variant.fused = op->mode.format == FLOAT_F64 ? facts.fma64_fused : facts.fma32_fused;
    return uop_function(operation_body, variant.bits);
}
