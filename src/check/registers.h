// Sets of the registers that the listeners follow: the VGPRs, and after them the SGPRs and SCC.
#pragma once

#include "base/bits.h"
#include "isa/target.h"

enum {
    FIRST_SCALAR = VGPR_COUNT,
    FOLLOWED_REGISTERS = FIRST_SCALAR + REG_SCC + 1,
    SET_WORDS = (FOLLOWED_REGISTERS + 63) / 64,
};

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

static inline void set_add_all(RegisterSet *set, const RegisterSet *more)
{
    for (unsigned i = 0; i < SET_WORDS; i++)
        set->words[i] |= more->words[i];
}

static inline void set_remove_all(RegisterSet *set, const RegisterSet *fewer)
{
    for (unsigned i = 0; i < SET_WORDS; i++)
        set->words[i] &= ~fewer->words[i];
}

// A bit for each word in which they have a register in common.
static inline unsigned shared_words(const RegisterSet *a, const RegisterSet *b)
{
    unsigned words = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < SET_WORDS; i++)
        words |= (unsigned)((a->words[i] & b->words[i]) != 0) << i;
    return words;
}

// Visits each register that's in both. The body may take it out of either, but can't `break`.
#define EACH_SHARED(number, a, b)                                                                  \
    EACH_BIT (word, shared_words(a, b))                                                            \
        for (uint64_t left = (a)->words[word] & (b)->words[word], number;                          \
             left && (number = 64 * word + __builtin_ctzll(left), true); left &= left - 1)
