// Vector types and helpers. The including file first defines VECTOR_BYTES, and TARGET, the
// attribute that lets a function use its instruction set.
#pragma once

#include "op.h"

// Sanitizers would check each of the loads that inlining is meant to remove, which takes minutes to
// compile, and they see nothing inside the waves' mapping. What reaches guest memory is checked.
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define CHECKED_INLINE TARGET static inline __attribute__((always_inline))
#define INLINE UNCHECKED CHECKED_INLINE
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")

// Narrow vectors are too many to be worth unrolling.
#if VECTOR_BYTES > 16
#define EACH_CHUNK(chunk) UNROLLED for (unsigned chunk = 0; chunk < CHUNKS; chunk++)
#else
#define EACH_CHUNK(chunk) ROLLED for (unsigned chunk = 0; chunk < CHUNKS; chunk++)
#endif

enum {
    WIDTH = VECTOR_BYTES / 4, // lanes in a vector
    CHUNKS = 32 / WIDTH,      // vectors in 32 lanes
};

typedef uint32_t Quad __attribute__((vector_size(16)));
typedef uint32_t Vec __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t SignedVec __attribute__((vector_size(VECTOR_BYTES)));
typedef float FloatVec __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t LongVec __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t SignedLongVec __attribute__((vector_size(VECTOR_BYTES)));
typedef double DoubleVec __attribute__((vector_size(VECTOR_BYTES)));

// WIDTH values of 64 bits, as registers hold them.
typedef struct {
    Vec low, high;
} Wide;

// The same as whole numbers. Of every four lanes, `first` has the first two.
typedef struct {
    LongVec first, second;
} Joined;

// WIDTH f64s, in the order of their lanes.
typedef struct {
    DoubleVec first, second;
} Doubles;

INLINE Vec load(const uint8_t *bytes)
{
    Vec vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

INLINE void store(uint8_t *bytes, Vec vector)
{
    memcpy(bytes, &vector, sizeof vector);
}

INLINE Vec splat(uint32_t value)
{
    return (Vec){0} + value;
}

INLINE Vec lane_numbers(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load((const uint8_t *)numbers);
}

// Each lane of a condition is all ones or all zeros, as comparing vectors gives.
#define choose(condition, yes, no)                                                                 \
    (((__typeof__(yes))(condition) & (yes)) | (~(__typeof__(yes))(condition) & (no)))

// What each instruction set supplies.
INLINE uint32_t true_lanes(Vec condition);
INLINE uint32_t true_lanes_of_half(const Vec conditions[CHUNKS]);
INLINE Vec choose_by_bits(uint32_t bits, unsigned chunk, Vec yes, Vec no); // bits of 32 lanes
INLINE Vec either_is_nan(Vec a, Vec b);
INLINE Vec min_unsigned(Vec a, Vec b);
INLINE Vec max_unsigned(Vec a, Vec b);
INLINE uint32_t least_lane(Vec a);
INLINE Joined join(Wide wide);
INLINE Wide split(Joined joined);
INLINE Vec from_quads(const Quad quads[WIDTH / 4]);
INLINE Vec from_lanes(const uint32_t lanes[WIDTH]); // each of which has just been loaded
INLINE Vec permuted(Vec values, Vec lanes);         // only the low bits of each lane count
INLINE Doubles to_doubles(FloatVec a);
INLINE FloatVec to_floats(Doubles a);
INLINE Vec gather(const uint8_t *bytes, Vec offsets); // a dword from each, all below 2 GB
INLINE LongVec multiply_low_halves(LongVec a, LongVec b);
INLINE FloatVec fused32(FloatVec a, FloatVec b, FloatVec c);
INLINE DoubleVec fused64(DoubleVec a, DoubleVec b, DoubleVec c);
INLINE FloatVec root32(FloatVec a);
INLINE FloatVec whole32(FloatVec a, Rounding direction);
INLINE DoubleVec whole64(DoubleVec a, Rounding direction);
