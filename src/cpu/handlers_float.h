// The vector handlers for f32 and f64. They round to nearest, and keep denormals unless named _ftz.
// Their `imm` has the FLOAT_ flags.
//
// Flushing is done by hand here: processors differ in whether they judge a result before it's
// rounded.
#pragma once

#include "handlers_frame.h"

INLINE FloatVec flushed(FloatVec x)
{
    Vec bits = (Vec)x;
    return (FloatVec)(bits & ~((Vec)((bits & 0x7F800000) == 0) >> 1));
}

// `twice` is double the result, worked out apart, and so is rounded to full precision.
INLINE FloatVec flushed_result(Sources in, FloatVec result, FloatVec twice)
{
    if (!in.careful)
        return result;
    Vec tiny = (Vec)(((Vec)twice & 0x7F000000) == 0) & splat(in.imm & FLOAT_TINY ? INT32_MAX : 0);
    return flushed((FloatVec)((Vec)result & ~tiny));
}

INLINE FloatVec flushed_product(Sources in, FloatVec a, FloatVec b)
{
    return flushed_result(in, a * b, a * (b + b));
}

INLINE FloatVec flushed_fma(Sources in, FloatVec a, FloatVec b, FloatVec c)
{
    return flushed_result(in, fused32(a, b, c), fused32(a, b + b, c + c));
}

HANDLER(fmad_ftz32, PRODUCT(3, 2))
{
    FloatVec product =
        flushed_product(in, flushed((FloatVec)in.a.low), flushed((FloatVec)in.b.low));
    FloatVec sum = product + flushed((FloatVec)in.c.low);
    return (Wide){(Vec)(in.careful ? flushed(sum) : sum), (Vec)product};
}

// As signed integers, negative floats are in reverse.
INLINE Vec ordered_extreme(Sources in, bool least)
{
    Vec a = in.a.low, b = in.b.low;
    SignedVec a_is_less = ((SignedVec)a < (SignedVec)b) ^ ((SignedVec)(a & b) >> 31);
    return least ? choose(a_is_less, a, b) : choose(a_is_less, b, a);
}

// In IEEE mode a signalling NaN wins.
INLINE Vec extreme(Sources in, bool least)
{
    Vec a = in.a.low, b = in.b.low, quiet = splat((in.imm & FLOAT_IEEE) << 22);
    if (__builtin_expect(!true_lanes(either_is_nan(a, b)), true))
        return ordered_extreme(in, least);
    Vec a_is_nan = either_is_nan(a, a), b_is_nan = either_is_nan(b, b);
    Vec a_signals = (Vec)((a_is_nan & ~a & quiet) != 0);
    Vec b_signals = (Vec)((b_is_nan & ~b & quiet) != 0);
    Vec take_a = ((Vec)(ordered_extreme(in, least) == a) & ~a_is_nan) | b_is_nan;
    return choose(a_signals | (take_a & ~b_signals), a, b) | ((a_signals | b_signals) & quiet);
}

INLINE Vec truncated(FloatVec x, bool is_signed)
{
    if (is_signed) {
        SignedVec fits = (x > -0x1p31f) & (x < 0x1p31f);
        SignedVec limit = ((x > 0) & INT32_MAX) | ((x < 0) & INT32_MIN);
        return (Vec)choose(
            fits, __builtin_convertvector((FloatVec)((SignedVec)x & fits), SignedVec), limit);
    }
    SignedVec fits = (x > 0) & (x < 0x1p32f);
    return __builtin_convertvector((FloatVec)((SignedVec)x & fits), Vec) | (Vec)(x >= 0x1p32f);
}

// Adding this to a small whole double leaves its value in the low dword.
#define WHOLE_BIAS 0x1.8p52

INLINE DoubleVec truncated_within(DoubleVec x, double least, double most)
{
    LongVec bits = (LongVec)x & (LongVec)(x >= least) & (LongVec)(x <= most);
    bits |= ((LongVec)(x < least) & f64_bits(least)) | ((LongVec)(x > most) & f64_bits(most));
    return whole64((DoubleVec)bits, ROUND_ZERO) + WHOLE_BIAS;
}

INLINE DoubleVec from_low_dword(LongVec x)
{
    return (DoubleVec)((x & UINT32_MAX) | f64_bits(WHOLE_BIAS)) - WHOLE_BIAS;
}

// clang-format off
NARROW(fadd32,          SUM,    FloatVec,  a + b)
NARROW(fsub32,          MINUS,  FloatVec,  a - b)
NARROW(fmul32,          ROW(2), FloatVec,  a * b)
NARROW(fma32,           ROW(3), FloatVec,  fused32(a, b, c))
NARROW(fmad32,          ROW(3), FloatVec,  a * b + c)
NARROW(fadd_ftz32,      SUM,    FloatVec,  flushed(flushed(a) + flushed(b)))
NARROW(fsub_ftz32,      MINUS,  FloatVec,  flushed(flushed(a) - flushed(b)))
NARROW(fmul_ftz32,      PRODUCT(2, 1), FloatVec, flushed_product(in, flushed(a), flushed(b)))
NARROW(fma_ftz32,       PRODUCT(3, 1), FloatVec, flushed_fma(in, flushed(a), flushed(b), flushed(c)))
NARROW(fma_ftz_out32,   PRODUCT(3, 1), FloatVec, flushed_fma(in, a, b, c))
NARROW(flush32,         ROW(0), FloatVec,  flushed(a))
NARROW(saturate32,      ROW(0), Vec,       min_unsigned(a, splat(0x3F800000)) & (Vec)(a <= 0x7F800000))
NARROW(fmin32,          ROW(0), FloatVec,  extreme(in, true))
NARROW(fmax32,          ROW(0), FloatVec,  extreme(in, false))
NARROW(rcp32,           ROW(1), FloatVec,  1 / a)
NARROW(sqrt32,          ROW(1), FloatVec,  root32(a))
NARROW(round_even32,    ROW(1), FloatVec,  whole32(a, ROUND_EVEN))
NARROW(round_up32,      ROW(1), FloatVec,  whole32(a, ROUND_UP))
NARROW(round_down32,    ROW(1), FloatVec,  whole32(a, ROUND_DOWN))
NARROW(round_zero32,    ROW(1), FloatVec,  whole32(a, ROUND_ZERO))
NARROW(from_signed32,   ROW(0), SignedVec, __builtin_convertvector(a, FloatVec))
NARROW(from_unsigned32, ROW(0), Vec,       __builtin_convertvector(a, FloatVec))
NARROW(to_signed32,     ROW(0), FloatVec,  truncated(a, true))
NARROW(to_unsigned32,   ROW(0), FloatVec,  truncated(a, false))
NARROW(fless32,         BOOLS,  FloatVec,  a < b)
NARROW(fless_equal32,   BOOLS,  FloatVec,  a <= b)
NARROW(fequal32,        BOOLS,  FloatVec,  a == b)
NARROW(funequal32,      BOOLS,  FloatVec,  (a < b) | (a > b))
NARROW(fordered32,      BOOLS,  Vec,       ~either_is_nan(a, b))

#ifdef HAS_HALVES
NARROW(from_half,            ROW(0), Vec,      from_halves(a))
NARROW(to_nearest_half,      ROW(0), FloatVec, to_halves(a, ROUND_EVEN))
NARROW(to_half_towards_zero, ROW(0), FloatVec, to_halves(a, ROUND_ZERO))
#endif

WIDE(fadd64,          ROWS(2), DoubleVec, a + b)
WIDE(fmul64,          ROWS(2), DoubleVec, a * b)
WIDE(fma64,           ROWS(3), DoubleVec, fused64(a, b, c))
WIDE(round_even64,    ROWS(1), DoubleVec, whole64(a, ROUND_EVEN))
WIDE(round_up64,      ROWS(1), DoubleVec, whole64(a, ROUND_UP))
WIDE(round_down64,    ROWS(1), DoubleVec, whole64(a, ROUND_DOWN))
WIDE(round_zero64,    ROWS(1), DoubleVec, whole64(a, ROUND_ZERO))
WIDE(from_signed64,   ROWS(0), LongVec,   from_low_dword(a ^ 0x80000000) - 0x1p31)
WIDE(from_unsigned64, ROWS(0), LongVec,   from_low_dword(a))
WIDE(to_signed64,     ROW(0),  DoubleVec, truncated_within(a, INT32_MIN, INT32_MAX))
WIDE(to_unsigned64,   ROW(0),  DoubleVec, truncated_within(a, 0, UINT32_MAX))
WIDE(fless64,         BOOLS,   DoubleVec, a < b)
WIDE(fless_equal64,   BOOLS,   DoubleVec, a <= b)
WIDE(fequal64,        BOOLS,   DoubleVec, a == b)
WIDE(funequal64,      BOOLS,   DoubleVec, (a < b) | (a > b))
WIDE(fordered64,      BOOLS,   DoubleVec, (a < b) | (a >= b))
// clang-format on

// WIDTH values of 64 bits in lane order, which is what conversions need.
typedef uint64_t AllLongs __attribute__((vector_size(2 * VECTOR_BYTES)));
typedef double AllDoubles __attribute__((vector_size(2 * VECTOR_BYTES)));

HANDLER(widen, ROWS(0))
{
    AllLongs bits = (AllLongs) __builtin_convertvector((FloatVec)in.a.low, AllDoubles);
    return (Wide){__builtin_convertvector(bits, Vec), __builtin_convertvector(bits >> 32, Vec)};
}

HANDLER(narrow, ROW(0))
{
    AllLongs bits = __builtin_convertvector(in.a.low, AllLongs) |
                    __builtin_convertvector(in.a.high, AllLongs) << 32;
    return (Wide){.low = (Vec) __builtin_convertvector((AllDoubles)bits, FloatVec)};
}
