// Sets of the registers that the listeners follow: the VGPRs, and after them the SGPRs and SCC.
#pragma once

#include "base/bits.h"
#include "isa/target.h"

enum {
    FIRST_SCALAR = VGPR_COUNT,
    FOLLOWED_REGISTERS = FIRST_SCALAR + REG_SCC + 1,
    SET_WORDS = (FOLLOWED_REGISTERS + 127) / 128 * 2,
};

typedef uint64_t WordPair __attribute__((vector_size(16)));

typedef union {
    uint64_t words[SET_WORDS];
    WordPair pairs[SET_WORDS / 2];
} RegisterSet;

static inline bool set_has(const RegisterSet *set, unsigned number)
{
    return set->words[number / 64] >> number % 64 & 1;
}

static inline void set_add(RegisterSet *set, unsigned number)
{
    set->words[number / 64] |= UINT64_C(1) << number % 64;
}

static inline void set_remove(RegisterSet *set, unsigned number)
{
    set->words[number / 64] &= ~(UINT64_C(1) << number % 64);
}

static inline void set_add_all(RegisterSet *set, const RegisterSet *more)
{
    for (unsigned i = 0; i < COUNT_OF(set->pairs); i++)
        set->pairs[i] |= more->pairs[i];
}

static inline void set_remove_all(RegisterSet *set, const RegisterSet *fewer)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < COUNT_OF(set->pairs); i++)
        set->pairs[i] &= ~fewer->pairs[i];
}

static inline bool sets_meet(const RegisterSet *a, const RegisterSet *b)
{
    WordPair any = {0};
#pragma GCC unroll 4
    for (unsigned i = 0; i < COUNT_OF(a->pairs); i++)
        any |= a->pairs[i] & b->pairs[i];
    return any[0] | any[1];
}

// Visits each register that's in both. The body may take it out of either, but can't `break`.
#define EACH_SHARED(number, a, b)                                                                  \
    for (unsigned word = sets_meet(a, b) ? 0 : SET_WORDS; word < SET_WORDS; word++)                \
        for (uint64_t left = (a)->words[word] & (b)->words[word], number;                          \
             left && (number = 64 * word + __builtin_ctzll(left), true); left &= left - 1)
