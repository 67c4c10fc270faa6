// Running float functions as a device would, and the host's own arithmetic to judge them by.
#pragma once

#include "base/hash.h"
#include "uop/float.h"

// Evaluates a function with native ops that take every liberty that `facts` allows: they flush
// denormals, don't fuse, make their own NaNs, and fold operations on +0.0 as some drivers do.
uint64_t float_run_on(FloatFacts facts, const UopList *function, const uint64_t *args);

enum { FLOAT_FACTS_COUNT = 16 };
FloatFacts float_facts_number(unsigned n);

unsigned float_fraction_bits(FloatFormat format);
long double float_value(FloatFormat format, uint64_t bits);
uint64_t float_rounded(FloatFormat format, Rounding round, long double value); // no NaN
uint64_t float_flushed(FloatFormat format, uint64_t bits);

// a * b + c, near enough to round as the exact value would in any format.
long double float_exact_fma(Rounding round, long double a, long double b, long double c);

// A bit pattern, very often at or near an edge of the format.
uint64_t float_sample(FloatFormat format, Random *random);

// Changes b and c so that a * b + c is within a unit or two of the least normal number.
void float_aim_at_least_normal(FloatFormat format, uint64_t args[3], Random *random);
