// The vector handlers for AVX2.
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma,bmi,bmi2")))
#define HANDLERS avx2_handlers
#include "simd.h"

#define X86(name) _mm256_##name
#define ROUND_PS _mm256_round_ps
#define ROUND_PD _mm256_round_pd
#define FLOAT_HALF _mm256_extractf128_ps
#define FLOAT_HALVES _mm256_setr_m128
typedef __m256i Integers;
#include "simd_x86.h"

INLINE uint32_t true_lanes(Vec condition)
{
    return _mm256_movemask_ps((FloatVec)condition);
}

INLINE Vec choose_by_bits(uint32_t bits, unsigned chunk, Vec yes, Vec no)
{
    Vec signs = splat(bits) << (31 - WIDTH * chunk - lane_numbers());
    return (Vec)_mm256_blendv_ps((FloatVec)no, (FloatVec)yes, (FloatVec)signs);
}

INLINE Vec either_is_nan(Vec a, Vec b)
{
    return (Vec)_mm256_cmp_ps((FloatVec)a, (FloatVec)b, _CMP_UNORD_Q);
}

// Quicker than the gather instruction, on most processors that lack AVX-512.
INLINE Vec gather(const uint8_t *bytes, Vec offsets)
{
    volatile union {
        Vec vector;
        uint32_t lanes[WIDTH];
    } at = {offsets};
#define AT(lane) get32(bytes + at.lanes[lane])
    return (Vec){AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), AT(6), AT(7)};
#undef AT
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

#include "handlers_vector.h"
#endif
