// Making machine code with no assembler.
//
//     Inst add = {OP_v_add_f32, .dst = vgpr(1), .src = {sgpr(4), vgpr(2)}};
//     if (!isa_emit(target, add, &code, error)) ...
#pragma once

#include "base/vec.h"
#include "isa/inst.h"

// Operands for isa_build. A range is given by its first register: the opcode knows its length.
static inline Operand vgpr(unsigned reg)
{
    return (Operand){.kind = OPERAND_VGPR, .select = SEL_DWORD, .reg = reg};
}

static inline Operand sgpr(unsigned reg) // also REG_VCC, REG_M0 and REG_EXEC
{
    return (Operand){.kind = OPERAND_SGPR, .select = SEL_DWORD, .reg = reg};
}

static inline Operand special(Special which)
{
    return (Operand){.kind = OPERAND_SPECIAL, .select = SEL_DWORD, .reg = which};
}

// The bits that the instruction is to see: an inline constant if there's one, else a literal.
static inline Operand immediate(uint64_t bits)
{
    return (Operand){.kind = OPERAND_CONSTANT, .select = SEL_DWORD, .value = bits};
}

// A literal whatever its value, so that the instruction keeps its size when that changes.
static inline Operand literal(uint64_t bits)
{
    return (Operand){
        .kind = OPERAND_CONSTANT, .select = SEL_DWORD, .code = CODE_LITERAL, .value = bits};
}

// The inverse of isa_decode: encodes `inst` in its own encoding and replaces it with what those
// words decode to. Implied operands may be left out. Fails, changing nothing, if the encoding can't
// hold an operand or a modifier. Limits on scalar sources are left to isa_is_well_formed.
bool isa_encode(Target target, Inst *inst, Error *error);

// The same, in the shortest encoding that holds it.
bool isa_build(Target target, Inst *inst, Error *error);

// Builds the instruction and appends its words.
bool isa_emit(Target target, Inst inst, Words *code, Error *error);

// Builds a vector ALU instruction from its text, whose operands are plain registers and numbers.
// Even on failure, `inst` has the opcode and extension that the text names.
bool isa_parse(Target target, const char *text, Inst *inst, Error *error);
