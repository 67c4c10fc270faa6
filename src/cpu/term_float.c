// Choosing handlers for float micro-ops. What has none is inlined from its exact function.
#include "node.h"
#include "uop/float.h"

typedef struct {
    unsigned flushing;   // the f32 handler that flushes sources and result itself, if there is one
    bool any_rounding;   // MODE's rounding has no say
    bool never_denormal; // its result
    bool f32_only;
    bool has_handler;
} Traits;

#define TRANSCENDENTAL .any_rounding = true, .f32_only = true, .has_handler = true

// Division and square root are correctly rounded, and so are the exact functions for them.
static const Traits traits[UOP_KIND_COUNT] = {
    [UOP_FADD] = {K_FADD_FTZ, .has_handler = true},
    [UOP_FMUL] = {K_FMUL_FTZ, .has_handler = true},
    [UOP_FMA] = {K_FMA_FTZ, .has_handler = true},
    [UOP_FMAD] = {K_FMAD_FTZ, .f32_only = true, .has_handler = true},
    [UOP_FMIN] = {.any_rounding = true, .f32_only = true, .has_handler = true},
    [UOP_FMAX] = {.any_rounding = true, .f32_only = true, .has_handler = true},
    [UOP_FRCP] = {TRANSCENDENTAL},
    [UOP_FSQRT] = {TRANSCENDENTAL, .never_denormal = true},
    [UOP_FRSQ] = {TRANSCENDENTAL, .never_denormal = true},
    [UOP_FEXP2] = {TRANSCENDENTAL},
    [UOP_FLOG2] = {TRANSCENDENTAL, .never_denormal = true},
    [UOP_FSIN] = {TRANSCENDENTAL},
    [UOP_FCOS] = {TRANSCENDENTAL, .never_denormal = true},
    [UOP_FCMP] = {.any_rounding = true, .never_denormal = true, .has_handler = true},
    [UOP_FROUND] = {.any_rounding = true, .never_denormal = true, .has_handler = true},
    [UOP_TO_INT] = {.any_rounding = true, .never_denormal = true, .has_handler = true},
    [UOP_FROM_INT] = {.never_denormal = true, .has_handler = true},
};

static bool has_handler(const Uop *op)
{
    FloatMode mode = op->mode;
    const Traits *own = &traits[op->kind];
    if (mode.native)
        return true;
    if (mode.to_odd ||
        (mode.flush_tiny && mode.flush_out && !mode.flush_in && op->kind == UOP_FMUL))
        return false;
    if (!own->has_handler || (mode.round != ROUND_EVEN && !own->any_rounding))
        return false;
    if (mode.format == FLOAT_F64)
        return !own->f32_only && !mode.flush_in && !mode.flush_out;
    return mode.format == FLOAT_F32 && (op->kind != UOP_FMAD || mode.flush_in == mode.flush_out);
}

static Term flushed(Builder *builder, Term x)
{
    if (x.low.kind == PLACE_CONSTANT)
        return dword_term(
            scalar_constant(x.low.id & 0x7F800000 ? x.low.id : x.low.id & 0x80000000, 1));
    if (is_flushed(builder, x.low))
        return x;
    return vector_op(builder, K_FLUSH, false, TYPE_B32, 0, 1, &x);
}

static Term comparison(Builder *builder, unsigned relations, uint32_t flags, const Term *args)
{
    static const struct {
        unsigned name;
        bool swapped;
    } handlers[] = {
        [REL_LESS] = {K_FLESS, false},
        [REL_GREATER] = {K_FLESS, true},
        [REL_EQUAL] = {K_FEQUAL, false},
        [REL_LESS | REL_EQUAL] = {K_FLESS_EQUAL, false},
        [REL_GREATER | REL_EQUAL] = {K_FLESS_EQUAL, true},
        [REL_LESS | REL_GREATER] = {K_FUNEQUAL, false},
        [REL_LESS | REL_EQUAL | REL_GREATER] = {K_FORDERED, false},
    };
    if (relations & REL_UNORDERED)
        return not_term(builder, comparison(builder, ~relations % REL_UNORDERED, flags, args));
    if (!relations)
        return uniform_term(TYPE_BOOL, scalar_constant(0, 1));
    bool swapped = handlers[relations].swapped;
    return vector_op(builder, handlers[relations].name, args[0].type == TYPE_B64, TYPE_BOOL, flags,
                     2, (Term[]){args[swapped], args[!swapped]});
}

// Takes away a flip of the sign, if that's how `x` was made.
static bool strip_negation(const Builder *builder, Term *x)
{
    const Node *source = producer(builder, x->low);
    if (x->type != TYPE_B32 || !source || source->name != UOP_XOR ||
        source->inputs[1].kind != PLACE_CONSTANT_ROW || source->inputs[1].id != 0x80000000)
        return false;
    x->low = source->inputs[0];
    return true;
}

static unsigned handler_name(const Builder *builder, const Uop *op, bool flushing, Term *args,
                             uint32_t *flags)
{
    if (op->kind == UOP_FADD && strip_negation(builder, &args[0])) {
        Term subtrahend = args[0];
        args[0] = args[1];
        args[1] = subtrahend;
        *flags |= FLOAT_SWAPPED;
        return flushing ? K_FSUB_FTZ : K_FSUB;
    }
    if (op->kind == UOP_FADD && strip_negation(builder, &args[1]))
        return flushing ? K_FSUB_FTZ : K_FSUB;
    switch (op->kind) {
    case UOP_FROUND: return K_ROUND_EVEN + op->mode.round;
    case UOP_FROM_INT: return op->imm ? UOP_FROM_INT : K_FROM_UNSIGNED;
    case UOP_TO_INT: return op->imm ? UOP_TO_INT : K_TO_UNSIGNED;
    default: return flushing ? traits[op->kind].flushing : op->kind;
    }
}

// The handler for a conversion between f16 and f32, or 0. No f32 denormal is near an f16.
static unsigned half_conversion(const Builder *builder, const Uop *op)
{
    FloatMode mode = op->mode;
    if (op->kind != UOP_FCONVERT || mode.keeps_signal || mode.native ||
        !(*builder->engine->handlers)[K_FROM_HALF][0])
        return 0;
    if (op->imm == FLOAT_F16 && mode.format == FLOAT_F32)
        return mode.flush_in ? 0 : K_FROM_HALF;
    if (op->imm != FLOAT_F32 || mode.format != FLOAT_F16 || mode.flush_out)
        return 0;
    return mode.round == ROUND_EVEN   ? K_TO_NEAREST_HALF
           : mode.round == ROUND_ZERO ? K_TO_HALF_TOWARDS_ZERO
                                      : 0;
}

Term translate_float(Builder *builder, const Uop *op, const Term *args)
{
    unsigned conversion = half_conversion(builder, op);
    if (conversion)
        return vector_op(builder, conversion, false, TYPE_B32, 0, 1, args);
    if (!has_handler(op)) {
        FloatFacts ieee = {.fma32_fused = true,
                           .fma64_fused = true,
                           .denormals32_kept = true,
                           .denormals64_kept = true};
        return translate_call(builder, float_exact_function(op, ieee), args);
    }
    FloatMode mode = op->mode;
    bool flush_in =
        mode.flush_in && !mode.native && op->kind != UOP_FROM_INT && op->kind != UOP_TO_INT;
    bool flush_out = mode.flush_out && !mode.native && !traits[op->kind].never_denormal;
    bool flushing = flush_in && flush_out && traits[op->kind].flushing;
    if (op->kind == UOP_FMIN || op->kind == UOP_FMAX) { // flushing keeps the order
        flush_out |= flush_in;
        flush_in = false;
    }

    Term sources[3];
    for (unsigned n = 0; n < op->arg_count; n++)
        sources[n] = flush_in && !flushing ? flushed(builder, args[n]) : args[n];
    uint32_t flags = (mode.ieee ? FLOAT_IEEE : 0) | (mode.flush_tiny ? FLOAT_TINY : 0);
    if (flush_in && (flush_out || traits[op->kind].never_denormal))
        flags |= FLOAT_FLUSHED;
    if (op->kind == UOP_FCMP)
        return comparison(builder, op->imm, flags, sources);
    if (op->kind == UOP_FMA && flush_out && !flush_in)
        return vector_op(builder, K_FMA_FTZ_OUT, false, op->type, flags, op->arg_count, sources);
    unsigned name = handler_name(builder, op, flushing, sources, &flags);
    Term result =
        vector_op(builder, name, mode.format == FLOAT_F64, op->type, flags, op->arg_count, sources);
    return flush_out && !flushing ? flushed(builder, result) : result;
}
