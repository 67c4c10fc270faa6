// The vector handlers for AVX-512.
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512dq,bmi,bmi2")))
#define HANDLERS avx512_handlers
#define LINK_TABLE avx512_links
#include "simd.h"

#define X86(name) _mm512_##name
#define ROUND_PS _mm512_roundscale_ps
#define ROUND_PD _mm512_roundscale_pd
#define FLOAT_HALF _mm512_extractf32x8_ps
#define FLOAT_HALVES(low, high) _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1)
#define LOW_HALVES(a) _mm512_cvtepi32_epi16((Integers)(a))
typedef __m512i Integers;
#include "simd_x86.h"

INLINE uint32_t true_lanes(Vec condition)
{
    return _mm512_movepi32_mask((Integers)condition);
}

INLINE uint32_t true_lanes_of_half(const Vec conditions[CHUNKS])
{
    return true_lanes(conditions[0]) | true_lanes(conditions[1]) << WIDTH;
}

INLINE Vec choose_by_bits(uint32_t bits, unsigned chunk, Vec yes, Vec no)
{
    return (Vec)_mm512_mask_blend_epi32((__mmask16)(bits >> WIDTH * chunk), (Integers)no,
                                        (Integers)yes);
}

INLINE Vec either_is_nan(Vec a, Vec b)
{
    return (Vec)_mm512_movm_epi32(_mm512_cmp_ps_mask((FloatVec)a, (FloatVec)b, _CMP_UNORD_Q));
}

INLINE Vec gather(const uint8_t *bytes, Vec offsets)
{
    return (Vec)_mm512_i32gather_epi32((Integers)offsets, bytes, 1);
}

INLINE Vec permuted(Vec values, Vec lanes)
{
    return (Vec)_mm512_permutexvar_epi32((Integers)lanes, (Integers)values);
}

INLINE Vec from_quads(const Quad quads[WIDTH / 4])
{
    return (Vec)FLOAT_HALVES(_mm256_setr_m128((__m128)quads[0], (__m128)quads[1]),
                             _mm256_setr_m128((__m128)quads[2], (__m128)quads[3]));
}

INLINE Vec from_lanes(const uint32_t lanes[WIDTH])
{
    Quad quads[WIDTH / 4];
    UNROLLED
    for (unsigned n = 0; n < WIDTH / 4; n++, lanes += 4)
        quads[n] = (Quad){lanes[0], lanes[1], lanes[2], lanes[3]};
    return from_quads(quads);
}

INLINE uint32_t least_lane(Vec a)
{
    return _mm512_reduce_min_epu32((Integers)a);
}

#include "handlers_link.h"
#include "handlers_vector.h"
#endif
