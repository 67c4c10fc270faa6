// Hashes and random numbers that are the same on every machine and in every release.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
    return x ^ x >> 31;
}

// To hash several pieces, pass each result as the next seed.
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_string(uint64_t seed, const char *string);

typedef struct {
    uint64_t state; // the seed, at first
} Random;

static inline uint64_t random_next(Random *random)
{
    return hash_mix(random->state += UINT64_C(0x9E3779B97F4A7C15));
}

static inline uint64_t random_below(Random *random, uint64_t bound)
{
    return random_next(random) % bound;
}
