// Bit fields, alignment and the bit patterns of floats.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Visits the index of each set bit, lowest first.
#define EACH_BIT(index, mask)                                                                      \
    for (uint64_t index##_left = (mask), index;                                                    \
         index##_left && (index = __builtin_ctzll(index##_left), true);                            \
         index##_left &= index##_left - 1)

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// Bits high:low, both included, as AMD's manuals write a field.
static inline uint64_t bit_field(uint64_t word, unsigned high, unsigned low)
{
    return word >> low & low_bits(high - low + 1);
}

static inline int64_t sign_extend(uint64_t value, unsigned width)
{
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline float f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double f16_from_bits(uint16_t bits);
uint16_t f16_bits(double value); // rounds to nearest even
