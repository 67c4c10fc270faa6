// What simd.h asks for, where AVX2 and AVX-512 differ only in names: X86(name) is the intrinsic,
// Integers the type that it takes, ROUND_PS and ROUND_PD round to whole numbers, and
// FLOAT_HALF and FLOAT_HALVES take a FloatVec apart and put one together. LOW_HALVES packs the low
// 16 bits of each lane.
#pragma once

INLINE Vec min_unsigned(Vec a, Vec b)
{
    return (Vec)X86(min_epu32)((Integers)a, (Integers)b);
}

INLINE Vec max_unsigned(Vec a, Vec b)
{
    return (Vec)X86(max_epu32)((Integers)a, (Integers)b);
}

INLINE Joined join(Wide wide)
{
    return (Joined){(LongVec)X86(unpacklo_epi32)((Integers)wide.low, (Integers)wide.high),
                    (LongVec)X86(unpackhi_epi32)((Integers)wide.low, (Integers)wide.high)};
}

INLINE Wide split(Joined joined)
{
    FloatVec a = (FloatVec)joined.first, b = (FloatVec)joined.second;
    return (Wide){(Vec)X86(shuffle_ps)(a, b, _MM_SHUFFLE(2, 0, 2, 0)),
                  (Vec)X86(shuffle_ps)(a, b, _MM_SHUFFLE(3, 1, 3, 1))};
}

INLINE Doubles to_doubles(FloatVec a)
{
    return (Doubles){X86(cvtps_pd)(FLOAT_HALF(a, 0)), X86(cvtps_pd)(FLOAT_HALF(a, 1))};
}

INLINE FloatVec to_floats(Doubles a)
{
    return FLOAT_HALVES(X86(cvtpd_ps)(a.first), X86(cvtpd_ps)(a.second));
}

INLINE LongVec multiply_low_halves(LongVec a, LongVec b)
{
    return (LongVec)X86(mul_epu32)((Integers)a, (Integers)b);
}

INLINE FloatVec fused32(FloatVec a, FloatVec b, FloatVec c)
{
    return X86(fmadd_ps)(a, b, c);
}

INLINE DoubleVec fused64(DoubleVec a, DoubleVec b, DoubleVec c)
{
    return X86(fmadd_pd)(a, b, c);
}

INLINE FloatVec root32(FloatVec a)
{
    return X86(sqrt_ps)(a);
}

// The intrinsics take the direction only as a constant.
#define ROUNDED(round, a, direction)                                                               \
    ((direction) == ROUND_EVEN   ? round(a, _MM_FROUND_TO_NEAREST_INT)                             \
     : (direction) == ROUND_UP   ? round(a, _MM_FROUND_TO_POS_INF)                                 \
     : (direction) == ROUND_DOWN ? round(a, _MM_FROUND_TO_NEG_INF)                                 \
                                 : round(a, _MM_FROUND_TO_ZERO))

INLINE FloatVec whole32(FloatVec a, Rounding direction)
{
    return ROUNDED(ROUND_PS, a, direction);
}

INLINE DoubleVec whole64(DoubleVec a, Rounding direction)
{
    return ROUNDED(ROUND_PD, a, direction);
}

// An f16 is the low half of its lane.
#define HAS_HALVES

INLINE FloatVec from_halves(Vec a)
{
    return X86(cvtph_ps)(LOW_HALVES(a));
}

INLINE Vec to_halves(FloatVec a, Rounding direction)
{
    return (Vec)X86(cvtepu16_epi32)(direction == ROUND_ZERO
                                        ? X86(cvtps_ph)(a, _MM_FROUND_TO_ZERO)
                                        : X86(cvtps_ph)(a, _MM_FROUND_TO_NEAREST_INT));
}
