// The constants of the transcendental functions, whose micro-ops and vector handlers must agree to
// the bit.
#pragma once

#include <math.h>
#include <stdint.h>

// Less an f64's bits, or half of them, these are guesses within 6%.
#define RECIPROCAL_GUESS UINT64_C(0x7FDE623822FC16E6)
#define RECIPROCAL_ROOT_GUESS UINT64_C(0x5FE6EB50C7B537A9)

enum { EXP2_LIMIT = 200 }; // past this, either way, every result is the same

// 2 atanh(s) / (s ln 2), in s squared.
static const double log2_series[] = {2 * M_LOG2E,     2 * M_LOG2E / 3, 2 * M_LOG2E / 5,
                                     2 * M_LOG2E / 7, 2 * M_LOG2E / 9, 2 * M_LOG2E / 11};

// Each term is rounded from the one before.
#define TERM(n) *M_LN2 / (n)
// clang-format off
static const double exp2_series[] = {
    1,
    1 TERM(1),
    1 TERM(1) TERM(2),
    1 TERM(1) TERM(2) TERM(3),
    1 TERM(1) TERM(2) TERM(3) TERM(4),
    1 TERM(1) TERM(2) TERM(3) TERM(4) TERM(5),
    1 TERM(1) TERM(2) TERM(3) TERM(4) TERM(5) TERM(6),
    1 TERM(1) TERM(2) TERM(3) TERM(4) TERM(5) TERM(6) TERM(7),
    1 TERM(1) TERM(2) TERM(3) TERM(4) TERM(5) TERM(6) TERM(7) TERM(8),
};
#undef TERM

// sin(2 pi t) / t, in t squared.
#define TERM(n) * -(4 * M_PI * M_PI) / (2 * (n) * (2 * (n) + 1))
static const double sine_series[] = {
    2 * M_PI,
    2 * M_PI TERM(1),
    2 * M_PI TERM(1) TERM(2),
    2 * M_PI TERM(1) TERM(2) TERM(3),
    2 * M_PI TERM(1) TERM(2) TERM(3) TERM(4),
    2 * M_PI TERM(1) TERM(2) TERM(3) TERM(4) TERM(5),
    2 * M_PI TERM(1) TERM(2) TERM(3) TERM(4) TERM(5) TERM(6),
};
#undef TERM
// clang-format on
