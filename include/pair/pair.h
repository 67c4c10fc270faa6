// A guest program and someone else's module of it, run on the same states, and whether their
// outputs agree.
//
// In every stage, invocation `group * threads + wave * wave_size + lane` of the module is that lane
// of the guest. The module runs first. Where Vulkan leaves a float result open, the guest then
// takes the module's value, if that is one of those allowed, and goes on. So values match by their
// bits.
#pragma once

#include "cpu/machine.h"

// One dword that the two sides leave different.
typedef struct {
    enum {
        OUTPUT_MEMORY, // `where` is an address, of a buffer's dword or an image's
        OUTPUT_GDS,
        OUTPUT_EXPORT,   // `where` is the guest's register, from REG_EXPORT
        OUTPUT_SURVIVAL, // whether a pixel lives: 0 or 1
        OUTPUT_END,      // the module never ends
    } kind;
    enum {
        OUTPUT_WRONG,
        OUTPUT_MISSING,   // only the guest writes it
        OUTPUT_STRAY,     // only the module does
        OUTPUT_UNDEFINED, // the module's value is one that SPIR-V leaves undefined
    } how;
    uint64_t where;
    uint8_t channel;           // of an export; a compressed one has two in each register
    uint32_t expected, actual; // the guest's and the module's; a compressed export is unpacked
    bool is_placed;            // the guest wrote it last at `step` and `pc`, as `invocation`
    uint32_t invocation;
    uint64_t step;
    int64_t pc;
    uint32_t undefined_id; // the module's result that made it undefined, or 0
} WrongOutput;

typedef VEC(WrongOutput) WrongOutputs;

typedef struct PairState {
    uint64_t seed; // that `invent` takes to reopen it; 0 if it was given
    bool is_edge;  // it has NaNs, infinities, or indices out of range
    const Launch *launch;
    struct ModuleRun *run; // the module's, with every value kept
    WrongOutputs wrong;    // empty if the sides agree
} PairState;

typedef struct {
    const struct Module *module;
    VEC(PairState) states; // ordinary ones first
} Pair;

// A guest to try in place of the program. All zero is the program itself.
typedef struct {
    const Edit *edits; // such as EDIT_CODE at step 0, by step; they're copied
    size_t edit_count;
    // Sees each step after the module's floats are adopted, so results are to be read from
    // `step->wave`. It may change that wave's registers. May be NULL.
    const Observer *observer;
} GuestTrial;

// Runs the trial on a state, and replaces `wrong` with what differs from the module's run. The
// state's machine is used again, so this is cheap. False if the guest faults or doesn't end.
bool pair_try(PairState *state, const GuestTrial *trial, WrongOutputs *wrong, Error *error);
