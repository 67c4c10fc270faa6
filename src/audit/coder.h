// Writing trials' code as a compiler would: loads, the work, and a store of each result.
#pragma once

#include "trial.h"

struct Coder {
    Target target;
    const Setup *setup;
    Words code;
    Opcode lengthened; // is spelled as VOP3 in an idiom
    bool failed;       // the target can't spell something

    uint32_t inputs;  // a bit for each that is read from a VGPR
    unsigned needs;   // a bit for each Service that is used
    unsigned outputs; // the dwords that a lane has stored
    unsigned slices;  // of the data, that trials have taken to write to
    bool exports;     // a trial makes its own
    size_t shown[2];  // the words of the last trial that are the point of it

    // For a generated program.
    uint64_t seed, dropped; // a bit for each statement to leave out
    uint32_t spared;        // and for each construct
    uint32_t constructs;    // those that it has
    unsigned statements;
};

static const Operand no_operand;

void put(Coder *coder, Inst inst); // in its shortest encoding, unless it has one
void put_op(Coder *coder, Opcode opcode, Operand result, Operand a, Operand b);
void put_subject(Coder *coder, Inst inst);
void put_wait(Coder *coder);

Opcode mask_opcode(Target target, Opcode wide); // its _b32 twin in wave32
void move_mask(Coder *coder, unsigned to, unsigned from);
void make_mask(Coder *coder, unsigned reg, unsigned input); // of the lanes where that is negative
void make_scc(Coder *coder);

size_t put_branch(Coder *coder, Opcode opcode); // gives its place
void land_branch(Coder *coder, size_t branch, size_t target);

// Round the work of a masked trial. They do nothing for another.
void open_mask(Coder *coder, const AuditTrial *trial);
void close_mask(Coder *coder, const AuditTrial *trial);

void copy_registers(Coder *coder, Operand to, Operand from, unsigned count);

// These make something an output.
void keep_registers(Coder *coder, Operand first, unsigned count);
void keep_mask(Coder *coder, unsigned reg);
void keep_scc(Coder *coder);
void keep_witnesses(Coder *coder); // the registers that no trial should have changed

// Where a compute program's lanes find their records and leave their outputs.
typedef struct {
    unsigned groups, lanes; // `lanes` is a power of two
    unsigned output_bytes;  // of a lane; set by coder_finish
} Shape;

// Gives the whole program, and the word at which the trials' code starts in it.
Words coder_finish(Coder *coder, Shape *shape, size_t *start);

unsigned log2_up(unsigned value);
