// What each side did on one state.
#pragma once

#include "base/bits.h"
#include "base/map.h"
#include "pair/pair.h"

// The ways in which a float may differ and be no fault.
typedef enum {
    LEEWAY_FUSING,
    LEEWAY_PRECISION,
    LEEWAY_FILTER,
    LEEWAY_DENORMAL,
    LEEWAY_NAN,
    LEEWAY_ZERO,
    LEEWAY_ORDER, // no float: another lane's store came last
    LEEWAY_COUNT,
} Leeway;

typedef struct {
    uint64_t count[LEEWAY_COUNT];
    int64_t first_pc[LEEWAY_COUNT];
} LeewayTally;

void leeway_count(LeewayTally *tally, Leeway leeway, int64_t pc);

// ---- The guest.

// At most a dword that one lane stored.
typedef struct {
    uint64_t address, step;
    uint32_t pc, invocation, value;
    uint8_t bytes, show; // a ValueStyle
    bool is_gds, is_atomic;
} GuestStore;

typedef struct {
    bool is_written;
    uint8_t show; // a ValueStyle
    uint32_t value, pc;
    uint64_t step;
} GuestValue;

typedef enum { ADOPTS_NOTHING, ADOPTS_IF_ABSENT, ADOPTS_FUSED_FIRST } Adoption;

typedef struct {
    Machine *machine; // as it ended
    VEC(GuestStore) stores;
    GuestValue *exports;  // [output rule][invocation]
    GuestValue *survival; // [invocation]; written by the last export that says which pixels live
    uint32_t *fetched;    // [input rule][invocation][4]
    LeewayTally leeway;
} GuestRun;

typedef struct {
    Adoption adoption;
    bool poisons;             // what the hardware leaves undefined starts as junk, and not as 0
    const Observer *observer; // or NULL
} GuestOptions;

// ---- The module.

typedef struct {
    uint64_t bits;
    uint32_t invocation;
} WideFloat;

// Each invocation's float results, in order of value.
typedef struct {
    Words keys;       // of them all, as f32s
    uint32_t *starts; // of each invocation's keys; NULL until it's built
    uint32_t *places; // where each invocation's next search begins
    VEC(WideFloat) wide;
    bool may_cap_fractions; // the module has the constant for that, the last f32 before 1
} FloatIndex;

// A part of a bound buffer that stands for the guest's memory or GDS.
typedef struct {
    uint32_t buffer; // among those bound
    Window window;
} BoundWindow;

typedef struct {
    SpirvResult result;
    bool has_values, never_ends;
    uint64_t undefined_bits;
    Memory *memory; // all that is bound counts as written
    VEC(BoundWindow) windows;
    VEC(uint64_t) image_addresses; // of what was bound, or NOT_GUEST
    Bytes gds;
    FloatIndex floats;
} ModuleRun;

#define NOT_GUEST UINT64_MAX

struct PairRuns {
    const ModuleLayout *layout;
    SpirvProgram *program;
    Launch *own_launch; // NULL if the launch is borrowed
    Machine *start;
    uint64_t step_limit;
    uint32_t group_invocations, invocations; // the module's, empty lanes included
    Bytes entry_states;                      // an InvocationState for each vertex or pixel

    GuestRun guest;
    ModuleRun module;
    Adoption adoption; // that leaves the fewest outputs wrong
    Map hints;         // by hint_key: the module's output where the guest had that, with bit 32 set
    Bytes tosses;      // for each invocation, or none: if not 0, it seeds its preferences instead
    Map undefined;     // the outputs that the guest leaves undefined, by output_key
    Bytes exported;    // [output rule][invocation]: whether the program itself writes it
    uint64_t steps, compared;
    LeewayTally leeway;
};

static inline uint64_t hint_key(uint32_t invocation, uint32_t bits)
{
    return (uint64_t)invocation << 32 | bits;
}

bool guest_run(PairRuns *runs, GuestOptions options, Error *error);
void guest_run_free(GuestRun *guest);

// A module that doesn't end is no error. A vertex module needs the guest to have run.
bool module_run(PairRuns *runs, bool keeps_values, Error *error);
// The same again, but `borrow` sees the launch first. It leaves the memory as it was.
typedef bool LaunchBorrower(void *context, const SpirvLaunch *launch, Error *error);
bool module_lend_launch(PairRuns *runs, LaunchBorrower *borrow, void *context, Error *error);
void module_run_free(ModuleRun *module);

// The stage's inputs for every invocation, and `entry_states`.
typedef VEC(SpirvInput) SpirvInputs;
bool feed_stage(PairRuns *runs, SpirvInputs *inputs, Error *error);
void spirv_inputs_free(SpirvInputs *inputs);
uint32_t pair_pixel_inputs(const PairRuns *runs); // SPI_PS_INPUT_ADDR, as given or as inferred

void float_index_build(FloatIndex *index, const SpirvResult *result, const SpirvModule *spirv,
                       uint32_t invocations);
void float_index_free(FloatIndex *index);
// Makes the next searches near these values quick, for a wave whose first invocation is `first`.
void float_index_aim(const FloatIndex *index, uint32_t first, uint64_t lanes, const uint32_t *bits);
bool float_index_has(const FloatIndex *index, uint32_t invocation, uint32_t bits);
// A NaN is nearest to any other. The second replaces an f64's bits. False if there's nothing.
bool float_index_nearest(const FloatIndex *index, uint32_t invocation, float value, uint32_t *bits);
bool float_index_nearest_wide(const FloatIndex *index, uint32_t invocation, uint64_t *bits);

// Gives the step's wave the module's value for each float result that Vulkan leaves open.
void adopt_floats(PairRuns *runs, const Step *step, uint32_t first_invocation, Adoption adoption);

// Replaces `wrong` with what the last runs of the two sides leave different.
void compare_outputs(PairRuns *runs, WrongOutputs *wrong);

// Takes `own_launch`, if that isn't NULL. Free the state in either case.
bool pair_state_open(PairState *state, const Pair *pair, const Machine *start, Launch *own_launch,
                     Error *error);
bool pair_state_check(PairState *state, Error *error);
void pair_state_free(PairState *state);

// Changes the guesses of formats to those that leave the state's fewest outputs wrong.
bool fit_formats(const Pair *pair, PairState *state, Guesses *guesses); // false if none has changed

static inline bool packs_normalized(Opcode opcode)
{
    return opcode == OP_v_cvt_pknorm_u16_f32 || opcode == OP_v_cvt_pknorm_i16_f32;
}
