// Which of a module's instructions belong to which of the guest's, as their values show. It takes
// any module, and any bindings that gave both sides the same state.
#pragma once

#include "cpu/machine.h"
#include "spirv_run/run.h"

enum { NO_PC = -1 };

// The module's id that holds one result of a guest's instruction. A move's is its source's.
typedef struct {
    int64_t pc;
    Location at;          // a register or the pc; for a store only the kind of memory
    uint32_t instruction; // its index in the module
    uint32_t word;        // which dword of that result
    bool is_clear;        // otherwise the value is commonplace, and only its place speaks for it
} ValueMatch;

// A zeroed one is empty.
typedef struct {
    VEC(ValueMatch) values; // in the order first run
    VEC(int64_t) pcs;       // for each of the module's instructions, or NO_PC
} Matching;

// Runs a machine at step 0 through its first group, and adds what that shows. `run` kept its steps.
// More states find more, since they take other branches.
bool matching_add_run(Matching *matching, const SpirvModule *module, const SpirvResult *run,
                      Machine *machine, Error *error);

void matching_free(Matching *matching);
