// How a device's floats may differ from the guest's: Vulkan's error bounds, and devices' quirks.
#pragma once

#include "isa/target.h"
#include "uop/uop.h"

double float_number(FloatFormat format, uint64_t bits);
double float_least_normal(FloatFormat format);
bool float_is_denormal(FloatFormat format, double value);

// How far Vulkan lets a float op of arguments `x` be from the guest's `result`. It leaves out
// flushing, NaNs and infinities, on which each caller has its own policy.
double vulkan_error_bound(const Uop *op, const double *x, double result);

typedef enum {
    QUIRK_UNFUSES = 1,
    QUIRK_FUSES = 2,
    QUIRK_FLUSHES = 4,
    QUIRK_KEEPS = 8,
    QUIRK_ROUNDS_EVEN = 16,
    QUIRK_TRUNCATES = 32,
} FloatQuirk;

// Works out an executed instruction's ops again, as a processor with these quirks would. `values`
// has each op's; those read from registers, memory or other lanes stay.
void quirks_evaluate(const UopList *uops, unsigned quirks, uint64_t (*values)[MAX_LANES]);
