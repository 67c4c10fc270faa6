// The vector handlers for f32's rsq, exp2, log2, sine and cosine. They take the very steps of
// uop/float_transcendental.c, which says why those work, but keep the f64s in registers.
#pragma once

#include "handlers_float.h"
#include "uop/series.h"

#define F64_SIGN (UINT64_C(1) << 63)
enum { F32_INFINITY = 0x7F800000 };

INLINE DoubleVec polynomial(DoubleVec x, unsigned count, const double *coefficients)
{
    DoubleVec sum = (DoubleVec){0} + coefficients[count - 1];
    UNROLLED
    for (unsigned i = 2; i <= count; i++)
        sum = sum * x + coefficients[count - i];
    return sum;
}

INLINE DoubleVec positive_rsq(DoubleVec x)
{
    DoubleVec y = (DoubleVec)(RECIPROCAL_ROOT_GUESS - ((LongVec)x >> 1)), minus_half_x = x * -0.5;
    UNROLLED
    for (unsigned step = 0; step < 4; step++)
        y *= minus_half_x * y * y + 1.5;
    return y;
}

INLINE DoubleVec positive_log2(DoubleVec x)
{
    LongVec scale = ((LongVec)x - f64_bits(M_SQRT1_2)) & ~low_bits(52);
    DoubleVec m = (DoubleVec)((LongVec)x - scale), above = m + 1;
    DoubleVec y = (DoubleVec)(RECIPROCAL_GUESS - (LongVec)above);
    UNROLLED
    for (unsigned step = 0; step < 3; step++)
        y *= 2 - above * y;
    DoubleVec s = (m - 1) * y, exponent = from_low_dword((scale ^ F64_SIGN) >> 52) - 2048;
    return exponent + s * polynomial(s * s, COUNT_OF(log2_series), log2_series);
}

INLINE DoubleVec limited_exp2(DoubleVec x)
{
    DoubleVec biased = x + WHOLE_BIAS, rest = x - (biased - WHOLE_BIAS);
    return (DoubleVec)((LongVec)polynomial(rest, COUNT_OF(exp2_series), exp2_series) +
                       ((LongVec)biased << 52));
}

INLINE DoubleVec quarter_sine(DoubleVec turns)
{
    return turns * polynomial(turns * turns, COUNT_OF(sine_series), sine_series);
}

INLINE DoubleVec cosine_of_size(DoubleVec size)
{
    return quarter_sine(0.25 - size);
}

// Defines `name`, which is `function` on f32s. It is too long to be worth inlining.
#define THROUGH_F64(name, function)                                                                \
    UNCHECKED TARGET __attribute__((noinline)) static Vec name(Vec x)                              \
    {                                                                                              \
        Doubles wide = to_doubles((FloatVec)x);                                                    \
        return (Vec)to_floats((Doubles){function(wide.first), function(wide.second)});             \
    }

// clang-format off
THROUGH_F64(rsq_core, positive_rsq)
THROUGH_F64(log2_core, positive_log2)
THROUGH_F64(exp2_core, limited_exp2)
THROUGH_F64(sine_core, quarter_sine)
THROUGH_F64(cosine_core, cosine_of_size)
// clang-format on

// All ones is a NaN, which the frame makes the guest's.
INLINE Vec nan_unless_finite(Vec x, Vec result)
{
    return result | (Vec)((x & F32_INFINITY) == F32_INFINITY);
}

INLINE Vec rsq_of(Vec x)
{
    Vec is_extreme = (Vec)((x + x == 0) | (x == F32_INFINITY));
    return choose(is_extreme, x ^ F32_INFINITY, rsq_core(x & INT32_MAX) | (Vec)(x > F32_INFINITY));
}

INLINE Vec log2_of(Vec x)
{
    Vec result = choose(x == F32_INFINITY, x, log2_core(x) | (Vec)(x > F32_INFINITY));
    return choose(x + x == 0, splat(f32_bits(-INFINITY)), result);
}

INLINE Vec exp2_of(Vec x)
{
    Vec limited = (x & 0x80000000) | min_unsigned(x & INT32_MAX, splat(f32_bits(EXP2_LIMIT)));
    return exp2_core(limited) | either_is_nan(x, x);
}

// From the nearest whole turn, which is exact in f32.
INLINE Vec part_turn(Vec x)
{
    return (Vec)((FloatVec)x - whole32((FloatVec)x, ROUND_EVEN));
}

// Half a turn less the size is exact too, wherever it's the lesser.
INLINE Vec sine_of(Vec x)
{
    Vec turns = part_turn(x), size = turns & INT32_MAX;
    Vec folded = min_unsigned(size, (Vec)(0.5F - (FloatVec)size));
    Vec zero = x & (Vec)(x + x == 0);
    return nan_unless_finite(x, choose(folded == 0, zero, sine_core(folded) | (turns ^ size)));
}

// clang-format off
NARROW(rsq32,    ROW(1), Vec, rsq_of(a))
NARROW(log2_32,  ROW(1), Vec, log2_of(a))
NARROW(exp2_32,  ROW(1), Vec, exp2_of(a))
NARROW(sine32,   ROW(1), Vec, sine_of(a))
NARROW(cosine32, ROW(1), Vec, nan_unless_finite(a, cosine_core(part_turn(a) & INT32_MAX)))
// clang-format on
