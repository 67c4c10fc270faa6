// Seeded random instructions, for sweeps and audits.
#pragma once

#include "base/hash.h"
#include "isa/inst.h"

// One way to encode an opcode.
typedef struct {
    Opcode opcode;
    Encoding encoding;
    Extension extension;
} InstForm;

enum { MAX_INST_FORMS = 5 };

// All that the opcode has on that generation, shortest first; none if it lacks the opcode.
unsigned isa_forms(Arch arch, Opcode opcode, InstForm forms[MAX_INST_FORMS]);

// What operands are drawn from. Sources may also be constants, and VCC is used where it's implied.
typedef struct {
    unsigned first_sgpr, sgprs;
    unsigned first_vgpr, vgprs;
    bool modifiers; // of every kind; without it, only those that the opcode can't do without
    bool specials;  // also VCC, M0, EXEC, null, SCC, VCCZ and EXECZ, written as well as read
} OperandPool;

// A well-formed instruction. Immediates, offsets and addresses are arbitrary: change them and call
// isa_encode. False if the pool is too small for the operands.
bool isa_generate(Target target, InstForm form, const OperandPool *pool, Random *random,
                  Inst *inst);
