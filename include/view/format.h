// The ways to show a dword.
#pragma once

#include "isa/opcode.h"

typedef enum {
    FORMAT_AUTO,
    FORMAT_HEX,
    FORMAT_SIGNED,
    FORMAT_UNSIGNED,
    FORMAT_F16, // both halves, the low one first
    FORMAT_F32,
    FORMAT_F64, // with the next dword
    FORMAT_BITS,
    FORMAT_MASK, // a scalar register as lanes; bits anywhere else
    FORMAT_COUNT,
} DisplayFormat;

extern const char *const format_names[FORMAT_COUNT + 1]; // ended by NULL

// What suits these values best: small integers, everyday floats, or else hex.
DisplayFormat format_guess(const uint32_t *values, size_t count);
DisplayFormat format_of_type(OperandType type); // FORMAT_AUTO unless it's a float

typedef struct {
    char chars[40];
} Cell;

// An exact float has the fewest digits that read back the same; any other, five at most.
Cell format_cell(DisplayFormat format, uint64_t bits, bool exact);
