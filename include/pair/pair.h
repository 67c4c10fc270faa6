// A guest program and someone else's module of it, run on the same states, and whether their
// outputs agree.
//
// The module runs first. Where Vulkan leaves a float result open, the guest then takes the module's
// value, if that is one of those allowed, and goes on. So values match by their bits.
#pragma once

#include "compare/side.h"
#include "module/layout.h"
#include "spirv_run/run.h"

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
    ValueStyle show;
    bool is_placed;      // the guest wrote it last at `step` and `pc`
    uint32_t invocation; // that did so; of a stray write, the module's
    uint64_t step;
    int64_t pc;
    uint32_t instruction;   // the module's that wrote it last, by its index; 0 if none did
    uint32_t module_step;   // likewise, among the steps of the module's result
    RemarkNumber undefined; // in the module's result: what made it so, or 0
} WrongOutput;

typedef VEC(WrongOutput) WrongOutputs;

uint64_t output_key(const WrongOutput *output);   // the same for the same output of another run
uint64_t wrong_weight(const WrongOutputs *wrong); // in which a float that is nearly right is 1
enum { GROSS_WEIGHT = 16 };

typedef struct PairRuns PairRuns; // what each side did on one state

typedef struct PairState {
    uint64_t seed; // that `invent` takes to reopen it; 0 if it was given
    bool is_edge;  // it has NaNs, infinities, or indices out of range
    const Launch *launch;
    PairRuns *runs;
    WrongOutputs wrong; // empty if the sides agree
} PairState;

typedef struct Pair {
    const Module *module;
    SpirvProgram *program;
    Origins *origins;
    uint64_t step_limit; // of the guest; 0 for none

    ModuleLayout *layout;  // with the guesses that fit best
    Invention *invention;  // NULL if the state is given. Whoever wants it may take it
    VEC(PairState) states; // ordinary ones first
    unsigned other_states; // that agreed too, and weren't kept
    Error failure;         // why it couldn't be checked, for one who keeps it until it's asked for
} Pair;

// The module and the program outlive the pair. Free it in either case.
bool pair_open(Pair *pair, const Module *module, const Program *program, Stage stage, Error *error);
void pair_free(Pair *pair);

// Each runs both sides, and tries the layout's other guesses if they differ. The first takes the
// one state of a machine at step 0, whose launch outlives the pair. The second invents what the
// launch lacks. What can't be compared is ERROR_UNCHECKED.
bool pair_check_given(Pair *pair, const Machine *start, Error *error);
bool pair_check_invented(Pair *pair, const Launch *launch, Error *error);

bool pair_differs(const Pair *pair);

// ---- One state.

// The module's run, with every value kept. NULL if that fails.
const SpirvResult *pair_module_result(PairState *state, Error *error);
const Machine *pair_start(const PairState *state); // the guest at step 0

// The module's invocation for a lane of the guest's. `group` counts as a machine's does.
uint32_t pair_invocation(const PairState *state, uint64_t group, unsigned wave, unsigned lane);

// Runs the guest again, and replaces `wrong` with what differs from the module's run. The observer
// may be NULL. It sees each step after the module's floats are adopted, so results are to be read
// from `step->wave`, and it may change registers or replace instructions. The state's machine is
// used again, so this is cheap. False if the guest faults, is stopped, or runs far longer than it
// did.
bool pair_try(PairState *state, const Observer *observer, WrongOutputs *wrong, Error *error);

bool pair_guest_was_idle(const PairState *state); // its last run stored and exported nothing

// Where the module has a multiply-add's result both fused and not, takes the other from now on. A
// fault can hide which was right.
void pair_switch_fusing(PairState *state);

// Takes the memory that the module left on a device in place of what it left on the interpreter,
// and replaces `wrong` likewise.
bool pair_try_memory(PairState *state, const Machine *actual, WrongOutputs *wrong, Error *error);

// A finished machine that has the module's memory. A module shows nothing else, so the rest is the
// guest's.
Machine *pair_module_machine(PairState *state, Error *error);

// ---- Reporting.

// The state's steps and notes, and a divergence at each store or export among `wrong`.
bool pair_report(const Pair *pair, PairState *state, const WrongOutputs *wrong,
                 Comparison *comparison, Error *error);

void pair_list_assumptions(const Pair *pair, Strings *phrases); // appends them
