// Operand values that instructions tend to get wrong, for sweeps and audits.
#pragma once

#include "base/hash.h"

typedef enum {
    OF_INTEGERS,
    OF_SINGLES,
    OF_HALVES,
    OF_DOUBLES, // either dword of one
    OF_NEAR_SINGLES,
    OF_ANY,
    FLAVOURS,
} Flavour;

// An edge value of that flavour, or one time in four any bits at all.
uint32_t edge_bits(Random *random, Flavour flavour);
