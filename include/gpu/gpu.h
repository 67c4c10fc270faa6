// The GPU side: a second machine that a device advances, and finding where it parts from the
// interpreter.
#pragma once

#include "compare/side.h"
#include "gpu/device.h"

// Code that the GPU side runs in place of the instruction at `pc`. It may be of any size and hold
// several instructions, which count as one step; only the last may branch.
typedef struct {
    uint32_t pc;
    Bytes code;
} Override;

// Each call starts from step 0, and is quick when the device has compiled the code before.
typedef struct {
    Device *device;
    const Machine *machine; // gives the launch and the edits, and nothing else; it isn't changed
    Lowering lowering;
    const Override *overrides;
    size_t override_count;
    uint64_t until_step; // UINT64_MAX for the end
} GpuPlan;

// `gpu N`. Gives a machine, for the caller to free, whose every step the device took. If the guest
// faults there, the result is false but `*machine` is still given, stopped before that instruction;
// after any other failure it's NULL.
bool gpu_run(const GpuPlan *plan, Machine **machine, Error *error);

// `diverge`. After a difference the interpreter takes the device's value and goes on, so that each
// one reported is a cause. False only if the device failed or the user interrupted; `comparison`
// then has what was found so far, and no machine. Free it in either case.
bool gpu_diverge(const GpuPlan *plan, Comparison *comparison, Error *error);
