// Shorthand for tables of fields.
#pragma once

#include "base/bits.h"
#include "isa/fields.h"

// FIELD(name, high, low, absent, any other members by name)
#define FIELD(name_, high_, low_, ...)                                                             \
    {                                                                                              \
        .name = name_, .high = high_, .low = low_, .absent = __VA_ARGS__                           \
    }
#define FLAG(name, bit, absent) FIELD(name, bit, bit, absent)
#define NAMED(list) .names = (list), .name_count = COUNT_OF(list)
#define HEX .style = FIELD_HEX
