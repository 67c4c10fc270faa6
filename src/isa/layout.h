// Where an instruction's parts lie in its bits. The decoder, the encoder and the generator all
// work from this one description. Bits are numbered across the first two words.
#pragma once

#include "isa/inst.h"

// A run of bits that is copied to or from a member of Inst.
typedef struct {
    uint16_t offset;    // of the member
    uint8_t size;       // of the member; 0 ends a list
    uint8_t low, width; // in the instruction
    uint8_t shift;      // in the member; a signed field fills the bits above it
    bool is_signed;
} Modifier;

// What tells an encoding from the others, and its opcode field.
typedef struct {
    uint32_t mask, match;
    uint8_t words;
    uint8_t opcode_low, opcode_width;
    int8_t opcode_top; // where one more bit of the opcode lies apart from the rest, or -1
} EncodingLayout;

// How an operand's bits are read.
typedef enum {
    CODING_VGPR,
    CODING_SGPR,    // a register number, less its `shift` low bits
    CODING_SCALAR,  // a source number below 256
    CODING_SOURCE,  // any source number
    CODING_SDWA,    // a VGPR, or a scalar source if bit `shift` is set
    CODING_SDWA_SD, // VCC, or an SGPR if bit `shift` is set
    CODING_VCC,     // implied
    CODING_LITERAL, // implied; the value is the literal times 1 << `shift`
} Coding;

typedef struct {
    uint16_t offset; // of the Operand in Inst
    uint8_t type, dwords;
    uint8_t coding, low, width, shift;
} OperandSlot;

enum { MAX_SLOTS = 6 };

typedef struct {
    OperandSlot slots[MAX_SLOTS];
    unsigned count;
    uint64_t fixed; // bits that say an operand is absent, or that an extension follows
} Layout;

enum { CODE_DPP8 = 233, CODE_DPP8_FI, CODE_SDWA = 249, CODE_DPP16 };
enum { SADDR_OFF = SPECIAL_NULL, SADDR_AND_VADDR_OFF = 127 };

const EncodingLayout *format_of(Arch arch, Encoding encoding);

// Both need the opcode, encoding and extension. The operands also depend on the modifiers, and on
// whether those that are optional (soffset, saddr, scratch's vaddr) have a kind.
const Modifier *modifiers_of(Arch arch, const Inst *inst);
Layout layout_of(Target target, const Inst *inst);

bool is_aligned(Arch arch, const Operand *operand); // and within one kind of SGPR
bool clobbers_source(const Inst *inst); // writes part of its result over one not yet read
bool takes_extension(Arch arch, Opcode opcode, Extension extension);

uint32_t modifier_get(const Modifier *modifier, const Inst *inst);
void modifier_set(const Modifier *modifier, Inst *inst, uint32_t bits);

static inline Operand *slot_operand(const OperandSlot *slot, const Inst *inst)
{
    return (Operand *)((const char *)inst + slot->offset);
}
