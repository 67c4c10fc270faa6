// The vector handlers for AVX2.
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma,f16c,bmi,bmi2")))
#define HANDLERS avx2_handlers
#define LINK_TABLE avx2_links
#include "simd.h"

#define X86(name) _mm256_##name
#define ROUND_PS _mm256_round_ps
#define ROUND_PD _mm256_round_pd
#define FLOAT_HALF _mm256_extractf128_ps
#define FLOAT_HALVES _mm256_setr_m128
#define LOW_HALVES(a)                                                                              \
    _mm_packus_epi32(_mm256_castsi256_si128((Integers)((a)&0xFFFF)),                               \
                     _mm256_extracti128_si256((Integers)((a)&0xFFFF), 1))
typedef __m256i Integers;
#include "simd_x86.h"

INLINE uint32_t true_lanes(Vec condition)
{
    return _mm256_movemask_ps((FloatVec)condition);
}

// Packing works within each 128 bits, so the quads have to be put back in order.
INLINE uint32_t true_lanes_of_half(const Vec conditions[CHUNKS])
{
    Integers bytes =
        _mm256_packs_epi16(_mm256_packs_epi32((Integers)conditions[0], (Integers)conditions[1]),
                           _mm256_packs_epi32((Integers)conditions[2], (Integers)conditions[3]));
    return _mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

INLINE Vec choose_by_bits(uint32_t bits, unsigned chunk, Vec yes, Vec no)
{
    // All chunks share the first shift, and so its constant.
    Vec signs = splat(bits) << (WIDTH - 1 - lane_numbers()) << (32 - WIDTH * (chunk + 1));
    return (Vec)_mm256_blendv_ps((FloatVec)no, (FloatVec)yes, (FloatVec)signs);
}

INLINE Vec either_is_nan(Vec a, Vec b)
{
    return (Vec)_mm256_cmp_ps((FloatVec)a, (FloatVec)b, _CMP_UNORD_Q);
}

// A load that fills a vector, and a blend, take less than putting one lane in its place.
INLINE Vec from_lanes(const uint32_t lanes[WIDTH])
{
#define BLEND(a, b, bits) _mm256_blend_epi32((Integers)(a), (Integers)(b), bits)
#define PAIR(lane) BLEND(splat(lanes[lane]), splat(lanes[(lane) + 1]), 0xAA)
    return (Vec)BLEND(BLEND(PAIR(0), PAIR(2), 0xCC), BLEND(PAIR(4), PAIR(6), 0xCC), 0xF0);
#undef PAIR
#undef BLEND
}

// Quicker than the gather instruction, on most processors that lack AVX-512.
INLINE Vec gather(const uint8_t *bytes, Vec offsets)
{
    volatile union {
        Vec vector;
        uint32_t lanes[WIDTH];
    } at = {offsets};
    uint32_t values[WIDTH];
    UNROLLED
    for (unsigned lane = 0; lane < WIDTH; lane++)
        values[lane] = get32(bytes + at.lanes[lane]);
    return from_lanes(values);
}

INLINE Vec permuted(Vec values, Vec lanes)
{
    return (Vec)_mm256_permutevar8x32_epi32((Integers)values, (Integers)lanes);
}

INLINE Vec from_quads(const Quad quads[WIDTH / 4])
{
    return (Vec)_mm256_setr_m128i((__m128i)quads[0], (__m128i)quads[1]);
}

INLINE uint32_t least_lane(Vec a)
{
    __m128i least = _mm_min_epu32(_mm256_castsi256_si128((Integers)a),
                                  _mm256_extracti128_si256((Integers)a, 1));
    least = _mm_min_epu32(least, _mm_shuffle_epi32(least, _MM_SHUFFLE(1, 0, 3, 2)));
    least = _mm_min_epu32(least, _mm_shuffle_epi32(least, _MM_SHUFFLE(2, 3, 0, 1)));
    return _mm_cvtsi128_si32(least);
}

#include "handlers_link.h"
#include "handlers_vector.h"
#endif
