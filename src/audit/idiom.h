// Idioms: a few lines of guest code, spelled as rows of a table.
#pragma once

#include "coder.h"

// An opcode that ends in _b64 is as wide as the wave. Where the operands aren't plain:
//     a branch        {opcode, instructions to skip, [its register]}
//     SOPP and SOPK   {opcode, [result], [source], .c = the immediate}
//     an access       {opcode, result or data, address, [data of an atomic]}
//     interpolation   {opcode, result, source or parameter, ATTRIBUTE(), [what it adds]}
//     an export       {opcode, target and flags, first VGPR, channels}
typedef struct {
    Opcode opcode;
    int64_t result, a, b, c;
} IdiomLine;

#define SPELL(kind, value) ((int64_t)(kind) << 32 | (uint32_t)(value))
#define S(reg) SPELL(OPERAND_SGPR, reg)
#define V(reg) SPELL(OPERAND_VGPR, reg)
#define N(value) SPELL(OPERAND_CONSTANT, value)
#define SPECIAL(which) SPELL(OPERAND_SPECIAL, SPECIAL_##which)
#define ATTRIBUTE(number, channel) (4 * (number) + (channel))

#define VCC S(REG_VCC)
#define EXEC S(REG_EXEC)
#define M0 S(REG_M0)
#define MASK S(S_MASK)
#define SAVED S(S_SAVED)
#define A V(V_A)
#define B V(V_B)
#define C V(V_C)
#define PICK V(V_INPUTS + INPUT_PICK)
#define ON V(V_INPUTS + INPUT_ON)
// What is left in the Rs and SRs is kept.
#define R V(V_RESULT)
#define SR S(S_RESULT)
#define T V(V_TEMPORARY)
#define ST S(S_TEMPORARY)

enum { COMPRESSED = 1 << 8, DONE = 1 << 9, VALID = 1 << 10, LAST = DONE | VALID };

struct IdiomRow {
    const char *name; // after "idiom.", unless it's that of an opcode or a self-test
    float share;      // of shaders that have it
    IdiomLine lines[20];
    Setup setup; // its threads and rounds may be left out
};

void put_lines(Coder *coder, const IdiomLine *lines); // up to one with no opcode
#define PUT_LINES(coder, ...) put_lines(coder, (const IdiomLine[]){__VA_ARGS__, {0}})

// Those that the target can't spell are left out.
void plan_add_table(Plan *plan, const IdiomRow *idioms, size_t count);
