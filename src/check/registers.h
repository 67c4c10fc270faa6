// Sets of the registers that the listeners follow: the VGPRs, and after them the SGPRs and SCC.
#pragma once

#include "base/bits.h"
#include "isa/target.h"

enum {
    FIRST_SCALAR = VGPR_COUNT,
    FOLLOWED_REGISTERS = FIRST_SCALAR + REG_SCC + 1,
    SET_WORDS = 8, // a whole number of vectors
};

_Static_assert(FOLLOWED_REGISTERS <= 64 * SET_WORDS, "a set has a bit for each register");

typedef struct {
    uint64_t words[SET_WORDS];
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

static inline void set_add_all(RegisterSet *restrict set, const RegisterSet *restrict more)
{
    for (unsigned i = 0; i < SET_WORDS; i++)
        set->words[i] |= more->words[i];
}

static inline void set_remove_all(RegisterSet *restrict set, const RegisterSet *restrict fewer)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < SET_WORDS; i++)
        set->words[i] &= ~fewer->words[i];
}

static inline bool sets_meet(const RegisterSet *a, const RegisterSet *b)
{
    uint64_t any = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < SET_WORDS; i++)
        any |= a->words[i] & b->words[i];
    return any;
}

// Visits each register that's in both. The body may take it out of either, but can't `break`.
#define EACH_SHARED(number, a, b)                                                                  \
    for (unsigned word = sets_meet(a, b) ? 0 : SET_WORDS; word < SET_WORDS; word++)                \
        for (uint64_t left = (a)->words[word] & (b)->words[word], number;                          \
             left && (number = 64 * word + __builtin_ctzll(left), true); left &= left - 1)
