// Running float functions as a device would, and the host's own arithmetic to judge them by.
#include "support/float_device.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#include "base/bits.h"

unsigned float_fraction_bits(FloatFormat format)
{
    return (unsigned[]){10, 23, 52}[format];
}

static int bias_of(FloatFormat format)
{
    return (int[]){15, 127, 1023}[format];
}

long double float_value(FloatFormat format, uint64_t bits)
{
    return format == FLOAT_F16   ? f16_from_bits(bits)
           : format == FLOAT_F32 ? f32_from_bits(bits)
                                 : f64_from_bits(bits);
}

uint64_t float_flushed(FloatFormat format, uint64_t bits)
{
    uint64_t sign = float_sign_bit(format);
    return (bits & (sign - 1)) >> float_fraction_bits(format) ? bits : bits & sign;
}

uint64_t float_rounded(FloatFormat format, Rounding round, long double value)
{
    static long double (*const directions[])(long double) = {nearbyintl, ceill, floorl, truncl};
    if (value == 0 || isinf(value))
        return float_bits(format, (double)value);
    int unit = MAX(ilogbl(value), 1 - bias_of(format)) - (int)float_fraction_bits(format);
    long double rounded = ldexpl(directions[round](ldexpl(value, -unit)), unit);
    if (fabsl(rounded) < ldexpl(2, bias_of(format)))
        return float_bits(format, (double)rounded);
    bool infinite = round == ROUND_EVEN || round == (value > 0 ? ROUND_UP : ROUND_DOWN);
    return float_bits(format, value > 0 ? INFINITY : -INFINITY) - !infinite;
}

static long double fma_towards(int direction, long double a, long double b, long double c)
{
    volatile long double operands[] = {a, b, c};
    fesetround(direction);
    volatile long double result = fmal(operands[0], operands[1], operands[2]);
    fesetround(FE_TONEAREST);
    return result;
}

long double float_exact_fma(Rounding round, long double a, long double b, long double c)
{
    long double below = fma_towards(FE_DOWNWARD, a, b, c);
    long double above = fma_towards(FE_UPWARD, a, b, c);
    if (below == above || isnan(below))
        return round == ROUND_DOWN ? below : above;
    bool below_is_odd = fmodl(ldexpl(below, LDBL_MANT_DIG - 1 - ilogbl(below)), 2) != 0;
    return below_is_odd ? below : above;
}

void float_aim_at_least_normal(FloatFormat format, uint64_t args[3], Random *random)
{
    long double least = ldexpl(1, 1 - bias_of(format)), a = float_value(format, args[0]);
    if (!isfinite(a) || a == 0)
        return;
    args[2] = random_below(random, 3) | (random_below(random, 2) ? float_sign_bit(format) : 0);
    uint64_t b = float_rounded(format, ROUND_EVEN, least / a);
    args[1] = b - ((b & ~float_sign_bit(format)) && random_below(random, 2));
}

uint64_t float_sample(FloatFormat format, Random *random)
{
    unsigned bits = float_fraction_bits(format);
    uint64_t bias = bias_of(format), all = low_bits(bits),
             bit = UINT64_C(1) << random_below(random, bits);
    uint64_t fractions[] = {0,
                            0,
                            1,
                            all,
                            bit,
                            bit - 1,
                            all - bit + 1,
                            bit + 1,
                            random_next(random) & all,
                            random_next(random) & all,
                            random_next(random) & all & -bit};
    uint64_t any = random_next(random);
    uint64_t exponents[] = {0,
                            1,
                            any % bits,
                            bias - 1,
                            bias,
                            bias + any % 34 % bias,
                            bias - any % (bits + 4),
                            2 * bias - any % 3,
                            2 * bias + 1,
                            bias / 2 + any % 3,
                            any % (2 * bias),
                            any % (2 * bias)};
    uint64_t sign = random_next(random) & float_sign_bit(format);
    uint64_t exponent = exponents[random_next(random) % COUNT_OF(exponents)];
    return sign | exponent << bits | fractions[random_next(random) % COUNT_OF(fractions)];
}

FloatFacts float_facts_number(unsigned n)
{
    return (FloatFacts){n & 1, n & 2, n & 4, n & 8};
}

static uint64_t device_operand(FloatFacts facts, FloatFormat format, uint64_t bits)
{
    bool kept = format == FLOAT_F64 ? facts.denormals64_kept : facts.denormals32_kept;
    return kept ? bits : float_flushed(format, bits);
}

// A flushing processor looks at the result before rounding it as a denormal.
static bool flushes_early(FloatFacts facts, const Uop *op, const uint64_t *args)
{
    FloatFormat format = op->mode.format;
    if (device_operand(facts, format, 1) || (op->kind != UOP_FMUL && op->kind != UOP_FCONVERT))
        return false;
    long double exact = op->kind == UOP_FMUL
                            ? float_value(format, args[0]) * float_value(format, args[1])
                            : float_value(op->imm, args[0]);
    return fabsl(exact) < ldexpl(1, 1 - bias_of(format));
}

static uint64_t run_native(FloatFacts facts, const UopList *list, Uop op, uint64_t *args)
{
    FloatFormat format = op.mode.format;
    if (op.kind == UOP_FMA && !(format == FLOAT_F64 ? facts.fma64_fused : facts.fma32_fused)) {
        op.arg_count = 2;
        op.kind = UOP_FMUL;
        uint64_t sum[] = {run_native(facts, list, op, args), args[2]};
        op.kind = UOP_FADD;
        return run_native(facts, list, op, sum);
    }
    if ((op.kind == UOP_FADD || op.kind == UOP_FMUL) && (args[0] == 0 || args[1] == 0))
        return op.kind == UOP_FADD ? args[0] | args[1] : 0;

    for (unsigned i = 0; i < op.arg_count && op.kind != UOP_FROM_INT; i++)
        args[i] = device_operand(facts, op.kind == UOP_FCONVERT ? op.imm : format, args[i]);
    uint64_t result = uop_evaluate(list, &op, args);
    if (op.kind == UOP_TO_INT)
        return truncl(float_value(format, args[0])) == (op.imm ? (int32_t)result : (int64_t)result)
                   ? result
                   : 0xBAD;
    if (op.kind == UOP_FCMP)
        return result;
    if (isnan(float_value(format, result)))
        return float_sign_bit(format) - 1;
    return flushes_early(facts, &op, args) ? result & float_sign_bit(format)
                                           : device_operand(facts, format, result);
}

uint64_t float_run_on(FloatFacts facts, const UopList *function, const uint64_t *args)
{
    uint64_t values[function->ops.count];
    memcpy(values, args, function->param_count * sizeof *args);
    for (size_t i = function->param_count; i < function->ops.count; i++) {
        const Uop *op = &function->ops.items[i];
        uint64_t operands[UOP_MAX_PARAMS] = {0};
        for (unsigned n = 0; n < op->arg_count; n++)
            operands[n] = values[uop_arg(function, op, n)];
        if (op->kind == UOP_CALL)
            values[i] = float_run_on(facts, op->function, operands);
        else if (uop_class(op->kind) != CLASS_FLOAT)
            values[i] = uop_evaluate(function, op, operands);
        else if (op->mode.native)
            values[i] = run_native(facts, function, *op, operands);
        else
            values[i] = float_run_on(facts, float_exact_function(op, facts), operands);
    }
    return values[function->result];
}
