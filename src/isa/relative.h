// Addresses that code makes from its own: s_getpc_b64, then a 64-bit sum with constants.
#pragma once

#include "isa/listing.h"

typedef struct {
    size_t index;    // of the entry
    unsigned source; // which one is the constant
    uint32_t value;
} AddedConstant;

typedef struct {
    size_t origin; // the s_getpc_b64
    AddedConstant low, high;
    bool subtracts, carries; // `high` is there only if it carries
    uint64_t pc;             // the sum
} RelativeAddress;

// False unless the entry is the addition, or subtraction, of such an address's low half.
bool find_relative_address(const Listing *listing, size_t index, RelativeAddress *address);
