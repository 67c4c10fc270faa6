// The edge values of each kind of number.
#include "isa/edges.h"

#include "base/bits.h"

static const uint32_t integers[] = {0,      1,      2,        7,        15,        16,
                                    31,     32,     33,       63,       64,        0xFF,
                                    0x7FFF, 0x8000, 0xFFFF,   0x800000, 0xFFFFFF,  0x7FFFFFFF,
                                    -1U,    -2U,    -0x8000U, 1U << 31, 0x80000001};
static const uint32_t singles[] = {
    0,          1,          0x007FFFFF, 0x00800000, 0x00800001, 0x33800000, 0x387FC000, 0x3E800000,
    0x3F000000, 0x3F7FFFFF, 0x3F800000, 0x3F800001, 0x3FC00000, 0x40200000, 0x477FF000, 0x4B000001,
    0x4F000000, 0x4F800000, 0x7E800001, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000};
static const uint32_t halves[] = {0,      1,      0x03FF, 0x0400, 0x1000, 0x3800, 0x3BFF, 0x3C00,
                                  0x3C01, 0x4100, 0x6401, 0x7BFF, 0x7C00, 0x7C01, 0x7E00};
// Either half of a double.
static const uint32_t doubles[] = {0,          0,          0,          1,          -1U,
                                   0x000FFFFF, 0x00100000, 0x38100000, 0x3CA00000, 0x3FE00000,
                                   0x3FF00000, 0x3FF80000, 0x41E00000, 0x43300000, 0x47EFFFFF,
                                   0x7FEFFFFF, 0x7FF00000, 0x7FF80000};

#define ONE_OF(table) (table)[random_below(random, COUNT_OF(table))]

uint32_t edge_bits(Random *random, Flavour flavour)
{
    uint32_t bits = random_next(random);
    if (!random_below(random, 4))
        return bits;
    switch (flavour == OF_ANY ? random_below(random, OF_ANY) : flavour) {
    case OF_INTEGERS: return ONE_OF(integers);
    case OF_SINGLES: return ONE_OF(singles) ^ (bits & 0x80000000);
    case OF_DOUBLES: return ONE_OF(doubles) ^ (bits & 0x80000000);
    case OF_NEAR_SINGLES: return (bits & 0x81FFFFFF) + 0x3F000000;
    default: bits = (bits & 0x80008000) ^ ONE_OF(halves); return bits ^ ONE_OF(halves) << 16;
    }
}
