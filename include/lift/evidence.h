// What each opcode's meaning has been checked against. The interpreter and the SPIR-V share the
// lifter, so only values from outside can show that a meaning is right. A case counts only if it
// fails when the opcode does nothing.
#pragma once

#include "isa/opcode.h"

typedef enum {
    EVIDENCE_HARDWARE = 1 << 0,   // results read from an AMD GPU
    EVIDENCE_PSEUDOCODE = 1 << 1, // another emulator, running AMD's published pseudocode
    EVIDENCE_PROGRAMS = 1 << 2,   // compiled programs with independently known results
    EVIDENCE_WORKED = 1 << 3,     // cases worked out from AMD's definitions
} Evidence;

unsigned lift_evidence(Opcode opcode);

// Appends "pseudocode, programs", or "none".
void evidence_print(unsigned evidence, Text *text);
