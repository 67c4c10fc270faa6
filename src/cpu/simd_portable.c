// The vector handlers for any processor.
#include <math.h>

#define VECTOR_BYTES 16
#define TARGET
#define HANDLERS portable_handlers
#include "simd.h"

#define EACH_LANE(Type, ...)                                                                       \
    Type result = {0};                                                                             \
    for (unsigned i = 0; i < sizeof result / sizeof result[0]; i++)                                \
        result[i] = __VA_ARGS__;                                                                   \
    return result

INLINE uint32_t true_lanes(Vec condition)
{
    LongVec bits = (LongVec)(condition & (Vec){1, 2, 4, 8});
    return (bits[0] | bits[1]) | (bits[0] | bits[1]) >> 32;
}

INLINE uint32_t true_lanes_of_half(const Vec conditions[CHUNKS])
{
    uint32_t lanes = 0;
    EACH_CHUNK (chunk)
        lanes |= true_lanes(conditions[chunk]) << WIDTH * chunk;
    return lanes;
}

INLINE Vec choose_by_bits(uint32_t bits, unsigned chunk, Vec yes, Vec no)
{
    return choose((bits & (Vec){1, 2, 4, 8} << WIDTH * chunk) == 0, no, yes);
}

INLINE Vec either_is_nan(Vec a, Vec b)
{
    return (Vec)(((SignedVec)(a & INT32_MAX) > 0x7F800000) |
                 ((SignedVec)(b & INT32_MAX) > 0x7F800000));
}

INLINE Vec min_unsigned(Vec a, Vec b)
{
    return choose(a < b, a, b);
}

INLINE Vec max_unsigned(Vec a, Vec b)
{
    return choose(a < b, b, a);
}

INLINE Vec permuted(Vec values, Vec lanes)
{
    EACH_LANE(Vec, values[lanes[i] % WIDTH]);
}

INLINE Vec from_quads(const Quad quads[WIDTH / 4])
{
    return quads[0];
}

INLINE Vec from_lanes(const uint32_t lanes[WIDTH])
{
    return (Vec){lanes[0], lanes[1], lanes[2], lanes[3]};
}

INLINE uint32_t least_lane(Vec a)
{
    return MIN(MIN(a[0], a[1]), MIN(a[2], a[3]));
}

INLINE Joined join(Wide wide)
{
    return (Joined){(LongVec)(Vec){wide.low[0], wide.high[0], wide.low[1], wide.high[1]},
                    (LongVec)(Vec){wide.low[2], wide.high[2], wide.low[3], wide.high[3]}};
}

INLINE Wide split(Joined joined)
{
    Vec a = (Vec)joined.first, b = (Vec)joined.second;
    return (Wide){{a[0], a[2], b[0], b[2]}, {a[1], a[3], b[1], b[3]}};
}

INLINE Doubles to_doubles(FloatVec a)
{
    return (Doubles){{a[0], a[1]}, {a[2], a[3]}};
}

INLINE FloatVec to_floats(Doubles a)
{
    return (FloatVec){(float)a.first[0], (float)a.first[1], (float)a.second[0], (float)a.second[1]};
}

INLINE Vec gather(const uint8_t *bytes, Vec offsets)
{
    EACH_LANE(Vec, get32(bytes + offsets[i]));
}

INLINE LongVec multiply_low_halves(LongVec a, LongVec b)
{
    return (a & UINT32_MAX) * (b & UINT32_MAX);
}

INLINE FloatVec fused32(FloatVec a, FloatVec b, FloatVec c)
{
    EACH_LANE(FloatVec, fmaf(a[i], b[i], c[i]));
}

INLINE DoubleVec fused64(DoubleVec a, DoubleVec b, DoubleVec c)
{
    EACH_LANE(DoubleVec, fma(a[i], b[i], c[i]));
}

INLINE FloatVec root32(FloatVec a)
{
    EACH_LANE(FloatVec, sqrtf(a[i]));
}

INLINE double whole(double x, Rounding direction)
{
    switch (direction) {
    case ROUND_EVEN: return rint(x);
    case ROUND_UP: return ceil(x);
    case ROUND_DOWN: return floor(x);
    default: return trunc(x);
    }
}

INLINE FloatVec whole32(FloatVec a, Rounding direction)
{
    EACH_LANE(FloatVec, (float)whole(a[i], direction));
}

INLINE DoubleVec whole64(DoubleVec a, Rounding direction)
{
    EACH_LANE(DoubleVec, whole(a[i], direction));
}

#include "handlers_vector.h"
