// What is known of a dword without running: a sum of the input's bit fields, and little else.
#pragma once

#include "flow/usage.h"

typedef enum {
    TERM_ADDED,  // the bit field times `scale` is part of the sum
    TERM_CHOSEN, // it is, or another of this kind
    TERM_FACTOR, // it was multiplied by a thread's id
    TERM_MIXED,  // it has a say, no more
} TermKind;

typedef struct {
    InputField *field;
    uint32_t bits, scale;
    uint8_t kind; // TermKind
    uint8_t axes; // of a factor's thread id
} KnownTerm;

enum { KNOWN_TERMS_MAX = 4 };

// The sum of the terms, `number`, and some multiple of `step`. A zeroed one is the constant 0.
typedef struct {
    KnownTerm terms[KNOWN_TERMS_MAX];
    uint32_t number, step;
    uint32_t thread_scale; // if not 0, that multiple is a thread's id times this
    uint8_t count;
    uint8_t axes; // of the ids that it depends on
} KnownValue;

static inline KnownValue known_constant(uint32_t number)
{
    return (KnownValue){.number = number};
}

static inline KnownValue known_nothing(void)
{
    return (KnownValue){.step = 1};
}

static inline bool known_is_constant(const KnownValue *value)
{
    return !value->count && !value->step;
}

static inline bool term_is_exact(const KnownTerm *term)
{
    return term->kind <= TERM_CHOSEN;
}

// Whether its bits are still where they were in the field.
static inline bool term_is_in_place(const KnownTerm *term)
{
    return term_is_exact(term) && term->scale == (term->bits & -term->bits);
}

#define EACH_TERM(term, value)                                                                     \
    for (const KnownTerm *term = (value)->terms; term < (value)->terms + (value)->count; term++)

uint32_t common_step(uint32_t a, uint32_t b); // of two distances, in either direction

KnownValue known_field(InputField *field, uint32_t bits); // shifted down; `field` may be NULL
KnownValue known_sum(KnownValue a, const KnownValue *b);
KnownValue known_scaled(KnownValue a, uint32_t factor);
KnownValue known_product(const KnownValue *a, const KnownValue *b);
KnownValue known_masked(KnownValue a, uint32_t mask);
KnownValue known_shifted_down(KnownValue a, unsigned count);
KnownValue known_either(const KnownValue *a, const KnownValue *b);
KnownValue known_mixed(KnownValue a, const KnownValue *b);
