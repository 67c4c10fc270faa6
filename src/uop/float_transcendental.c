// Reciprocals, roots, exp2, log2, sine and cosine, from f64 additions and multiplications alone.
//
// Those are unfused and meet no denormal, so every processor gives the same bits. As on the
// hardware, the rounding mode has no say. f64 sources have only the reciprocal and the roots.
#include "float_parts.h"

#include "uop/series.h"

#define F64 FLOAT_F64

enum { BIAS = 1023, FRACTION = 52 };

static Value number(Value like, double value)
{
    return constant(like.list, TYPE_B64, f64_bits(value));
}

static Value plus(Value a, Value b)
{
    return f_add(native(F64), a, b);
}

static Value minus(Value a, Value b)
{
    return plus(a, negated(F64, b));
}

static Value times(Value a, Value b)
{
    return f_mul(native(F64), a, b);
}

static Value polynomial(Value x, unsigned count, const double *coefficients)
{
    Value sum = number(x, coefficients[count - 1]);
    for (unsigned i = count - 1; i-- > 0;)
        sum = plus(times(sum, x), number(x, coefficients[i]));
    return sum;
}

// Newton's iteration from a guess within 6%: about 34 bits after three steps, and 52 after four.
static Value reciprocal(Value x, unsigned steps)
{
    Value y = sub(RECIPROCAL_GUESS, x);
    Value minus_x = negated(F64, x);
    while (steps--)
        y = times(y, plus(times(minus_x, y), number(x, 2)));
    return y;
}

// Likewise.
static Value reciprocal_root(Value x, unsigned steps)
{
    Value y = sub(RECIPROCAL_ROOT_GUESS, shr(x, 1));
    Value minus_half_x = times(x, number(x, -0.5));
    while (steps--)
        y = times(y, plus(times(times(minus_half_x, y), y), number(x, 1.5)));
    return y;
}

// target - a * b where that is small, to about 25 bits more than f64 has.
static Value residual(Value target, Value a, Value b)
{
    Value a_high = band(a, ~low_bits(27)), a_low = minus(a, a_high);
    Value b_high = band(b, ~low_bits(27)), b_low = minus(b, b_high);
    Value rest = minus(minus(target, times(a_high, b_high)), times(a_high, b_low));
    return minus(rest, times(a_low, b));
}

static Value half(Value x)
{
    return times(x, number(x, 0.5));
}

// These take a positive normal number. `full` asks for f64's precision rather than f32's.
static Value positive_rcp(Value x, bool full)
{
    Value y = reciprocal(x, 4);
    if (!full)
        return y;
    y = plus(y, times(y, residual(number(x, 1), x, y)));
    // For a significand of all ones the truth is just above a tie, where a division's further
    // steps would stick.
    return pick(eq(band(bnot(x), low_bits(FRACTION)), 0), bor(y, 1), y);
}

static Value positive_rsq(Value x, bool full)
{
    Value y = reciprocal_root(x, 4);
    if (!full)
        return y;
    Value root = times(x, y);
    Value error = plus(residual(number(x, 1), root, y), times(residual(root, x, y), y));
    return plus(y, times(half(y), error));
}

static Value positive_sqrt(Value x, bool full)
{
    Value y = reciprocal_root(x, full ? 4 : 3);
    Value root = times(x, y);
    Value error = full ? residual(x, root, root) : minus(x, times(root, root));
    return plus(root, times(half(y), error));
}

// log2(m) = 2 atanh((m - 1) / (m + 1)) / ln 2, for m within a factor sqrt(2) of 1.
static Value positive_log2(Value x)
{
    Value exponent = sar(high32(sub(x, f64_bits(M_SQRT1_2))), FRACTION - 32);
    Value m = sub(x, shl(zext64(exponent), FRACTION));
    Value s = times(plus(m, number(x, -1)), reciprocal(plus(m, number(x, 1)), 3));
    return plus(f_from_int(native(F64), true, exponent),
                times(s, polynomial(times(s, s), COUNT_OF(log2_series), log2_series)));
}

static Value any_exp2(Value x)
{
    x = bor(sign_of(F64, x), umin(magnitude_of(F64, x), f64_bits(EXP2_LIMIT)));
    Value whole = native_round(F64, ROUND_EVEN, x);
    return add(polynomial(minus(x, whole), COUNT_OF(exp2_series), exp2_series),
               shl(zext64(f_to_int(native(F64), true, whole)), FRACTION));
}

// The sine of up to a quarter turn either way.
static Value quarter_sine(Value turns)
{
    return times(turns, polynomial(times(turns, turns), COUNT_OF(sine_series), sine_series));
}

static Value finite_sine(Value x, bool cosine)
{
    Value turns = minus(x, native_round(F64, ROUND_EVEN, x));
    Value size = magnitude_of(F64, turns);
    if (cosine)
        return quarter_sine(minus(number(x, 0.25), size));
    Value folded = umin(size, minus(number(x, 0.5), size));
    Value zero = pick(is_zero(F64, x), x, 0);
    return pick(eq(folded, 0), zero, bor(quarter_sine(folded), sign_of(F64, turns)));
}

static Value positive_power(UopKind kind, Value x, bool full)
{
    return kind == UOP_FRCP   ? positive_rcp(x, full)
           : kind == UOP_FRSQ ? positive_rsq(x, full)
                              : positive_sqrt(x, full);
}

// The same for any f64 magnitude, which is m * 4^k with m from 1 to 4.
static Value scaled_power(UopKind kind, Value x)
{
    Value exponent = sub(normal_exponent(F64, x), BIAS);
    Value k = sar(exponent, 1);
    Value field = zext64(add(band(exponent, 1), BIAS - 1));
    Value y = positive_power(kind, add(shl(field, FRACTION), normal_significand(F64, x)), true);
    if (kind == UOP_FRCP)
        return soft_ldexp((FloatMode){.format = F64}, y, mul(k, -2));
    Value step = shl(zext64(k), FRACTION);
    return kind == UOP_FRSQ ? sub(y, step) : add(y, step);
}

// The result's magnitude or value in f64, for a finite source other than 0.
static Value ordinary_result(Variant variant, Value x)
{
    FloatFormat format = variant.mode.format;
    if (format == F64)
        return scaled_power(variant.kind, x);

    Variant step = variant;
    for (; step.mode.format != F64; step.mode.format = wider(step.mode.format)) {
        x = widen(step, x);
        step.mode.flush_in = true; // it has no denormals now
    }
    switch (variant.kind) {
    case UOP_FEXP2: x = any_exp2(x); break;
    case UOP_FLOG2: x = positive_log2(x); break;
    case UOP_FSIN:
    case UOP_FCOS: x = finite_sine(x, variant.kind == UOP_FCOS); break;
    default: x = positive_power(variant.kind, magnitude_of(F64, x), false); break;
    }
    bool may_be_tiny =
        variant.kind == UOP_FRCP || variant.kind == UOP_FEXP2 || variant.kind == UOP_FSIN;
    variant.kept32 |= !may_be_tiny;
    return narrow(variant, F64, x);
}

Value compute_transcendental(Variant variant, const Value *sources)
{
    FloatFormat format = variant.mode.format;
    uint64_t infinity = float_layouts[format].infinity;
    Value x = sources[0];
    Value result = ordinary_result(variant, x);
    Value nan = default_nan(format, x);
    Value zero = is_zero(format, x);
    Value positive = ult(x, infinity);
    switch (variant.kind) {
    case UOP_FRCP:
        result = pick(is_ordinary(format, x), bor(result, sign_of(format, x)), bxor(x, infinity));
        return pick(is_nan(format, x), nan, result);
    case UOP_FRSQ:
        return pick(bor(zero, eq(x, infinity)), bxor(x, infinity), pick(positive, result, nan));
    case UOP_FSQRT: return pick(bor(zero, eq(x, infinity)), x, pick(positive, result, nan));
    case UOP_FLOG2:
        result = pick(positive, result, pick(eq(x, infinity), x, nan));
        return pick(zero, float_sign_bit(format) | infinity, result);
    case UOP_FEXP2: return pick(is_nan(format, x), nan, result);
    default: return pick(is_finite(format, x), result, nan);
    }
}
