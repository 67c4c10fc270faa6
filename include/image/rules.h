// The measured rules whose waiving can change what an IMAGE op gives.
#pragma once

#include "isa/measured.h"

static inline bool texture_unit_follows(MeasuredRule rule)
{
    switch (rule) {
    case RULE_BC_BYTE_COLOURS:
    case RULE_COORDINATE_STEPS:
    case RULE_DEPTH_FORMATS:
    case RULE_HALF_NAN_BITS:
    case RULE_HALF_STORE_TRUNCATES:
    case RULE_INTEGER_DEGAMMA:
    case RULE_REPEATED_CHANNELS:
    case RULE_SRGB_PRECISION:
    case RULE_TWO_BIT_SNORM:
    case RULE_UNNORMALIZED_SAMPLER:
    case RULE_UNORDERED_DEPTH:
    case RULE_WEIGHT_STEPS:
    case RULE_Z_FILTER:
    case RULE_EVERY: return true;
    default: return false;
    }
}
