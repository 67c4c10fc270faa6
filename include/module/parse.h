// Anyone's SPIR-V as typed instructions, with each id's definition, name and decorations.
#pragma once

#include <spirv/unified1/spirv.h>

#include "base/text.h"
#include "base/vec.h"

enum { SPIRV_MOST_IDS = 1 << 22 }; // the specification's own limit
#define SPIRV_NO_MEMBER UINT32_MAX

typedef struct {
    SpvOp op;
    uint32_t type, result;    // ids, or 0
    uint32_t function, block; // the ids of those that it lies in, or 0
    uint32_t count;           // of operands
    const uint32_t *operands; // the words after the type and result
    const bool *is_id;        // of each of those words
} SpirvInstruction;

typedef struct {
    uint32_t member; // or SPIRV_NO_MEMBER
    SpvDecoration kind;
    uint32_t value; // its first operand, or 0
    uint32_t next;  // the id's next, counting from 1; 0 at the end
} SpirvDecoration;

typedef struct {
    const SpirvInstruction *definition; // NULL if it has none
    const char *name;                   // NULL if it has none
    uint32_t decorations;               // its first, counting from 1
} SpirvId;

typedef struct {
    Words words;
    unsigned version; // 0x10300 is 1.3
    VEC(SpirvInstruction) instructions;
    uint32_t bound; // every id in an instruction is below this, and has a definition
    SpirvId *ids;
    VEC(SpirvDecoration) decorations;
    Words capabilities;
    VEC(const char *) extensions;

    bool *is_id;   // of each word
    Strings lines; // of each instruction, once one is asked for
} SpirvModule;

// Takes any words at all, and copies them. It checks the grammar and no more.
SpirvModule *spirv_parse(const uint32_t *words, size_t count, Error *error);
void spirv_module_free(SpirvModule *module); // takes NULL

// For an id out of range or without one, this gives an OpNop that has no operands.
const SpirvInstruction *spirv_definition(const SpirvModule *module, uint32_t id);
const char *spirv_name(const SpirvModule *module, uint32_t id); // may be empty
const char *spirv_member_name(const SpirvModule *module, uint32_t type, uint32_t member);

static inline uint32_t spirv_operand(const SpirvInstruction *instruction, uint32_t index)
{
    return index < instruction->count ? instruction->operands[index] : 0;
}

// Its place among the module's instructions, which is also its line in a listing.
static inline uint32_t spirv_index(const SpirvModule *module, const SpirvInstruction *instruction)
{
    return instruction - module->instructions.items;
}

// Whether the id, or a member of the struct type that it is, has the decoration. `value` may be
// NULL, and is left alone if it hasn't.
bool spirv_decorated(const SpirvModule *module, uint32_t id, uint32_t member, SpvDecoration kind,
                     uint32_t *value);
bool spirv_has_capability(const SpirvModule *module, SpvCapability capability);
bool spirv_has_extension(const SpirvModule *module, const char *name);

// The OpExecutionMode or OpExecutionModeId that gives an entry point's function this mode, after
// `after`, which is NULL to start. Its own operands start at 2.
const SpirvInstruction *spirv_execution_mode(const SpirvModule *module, uint32_t function,
                                             SpvExecutionMode mode, const SpirvInstruction *after);

typedef struct {
    uint32_t id;
    uint32_t size; // 1, 2, 4 or 8 bytes; a bool has 4
    uint64_t value;
} SpecConstant;

// The bits of a scalar constant, or of a specialisation constant's default.
bool spirv_constant(const SpirvModule *module, uint32_t id, uint64_t *bits);

// The name of the set that an OpExtInst is from, whose number in it is operand 1.
const char *spirv_extended_set(const SpirvModule *module, const SpirvInstruction *instruction);

// As spirv-dis writes it: "%12 = OpFAdd %float %10 %11". The first call disassembles the module.
const char *spirv_instruction_text(SpirvModule *module, uint32_t index);
void spirv_list_instructions(const SpirvModule *module, Strings *lines); // all such texts
const char *spirv_op_name(SpvOp op);                                     // without its "Op"
