// Gives each instruction its meaning as micro-ops.
#pragma once

#include "isa/inst.h"
#include "uop/uop.h"

// What a meaning depends on besides the instruction and MODE. It's fixed for a dispatch.
typedef struct {
    Target target;
    bool has_lds, has_scratch;  // whether a flat address can mean these
    unsigned first_shared_vgpr; // wave64: the halves share VGPRs from here up; 0 for none
    unsigned waived; // a MeasuredRule to do without, to see what a translator that lacks it gives
} LiftContext;

// The bits of MODE that a meaning can depend on. VSKIP skips vector instructions.
enum { LIFT_MODE_VSKIP = 1 << 28, LIFT_MODE_BITS = 0x3FF | MODE_FP16_OVERFLOW | LIFT_MODE_VSKIP };

// Fills `uops`, reusing its memory. It never fails: what can't be run gets UOP_UNSUPPORTED.
void lift(const LiftContext *context, const Inst *inst, uint64_t address, uint32_t mode,
          UopList *uops);

// MODE after a lifted instruction, within LIFT_MODE_BITS; false if that depends on a register.
bool lift_mode_after(const UopList *uops, uint32_t mode, uint32_t *after);

typedef enum {
    SUPPORT_RUNS,
    SUPPORT_NO_OP,       // has no meaning off the hardware
    SUPPORT_FIXED_VALUE, // gives a stated value in place of the hardware's
    SUPPORT_EVENT,       // is recorded
    SUPPORT_NONE,        // stops the run when reached
} Support;

Support lift_support(Opcode opcode);

// Appends what the instruction does, in a line of words.
void lift_describe(const Inst *inst, Text *text);

// Appends micro-ops as pseudocode, a statement a line. A branch's target counts from `origin`.
void lift_pseudocode(Target target, const UopList *uops, uint64_t origin, Text *text);
