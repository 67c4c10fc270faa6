// What a guest's instruction produces, and whether a module has the same.
#pragma once

#include "base/bits.h"
#include "cpu/machine.h"
#include "module_values.h"

typedef enum {
    PRESENCE_NONE,
    PRESENCE_COMMON, // the module has it, but so might any: 0, say, or a mask of all lanes
    PRESENCE_CLEAR,
} Presence;

typedef struct {
    Location at; // a register, or a pair that holds a mask; in memory, `count` numbers the dword
    uint64_t lanes;
    uint32_t dwords[MAX_LANES]; // of a vector
    uint64_t bits;              // of a scalar
    bool is_float, is_mask;
    bool is_side_effect; // a carry or SCC beside the result proper
    bool is_output;      // stored or exported
    bool is_comparison;
    uint32_t compared[2]; // in the first of `lanes`

    // From guest_result_find.
    Presence presence;
    bool as_bools;
    bool is_repeat;   // of an operand or an earlier result, so it may only be passed on
    uint32_t row;     // NO_ROW if it's only among the module's constants, or not there
    uint64_t lacking; // lanes that were seen to have no such value
} GuestResult;

typedef VEC(GuestResult) GuestResults;

static inline bool same_in_lanes(const uint32_t *a, const uint32_t *b, uint64_t lanes)
{
    EACH_BIT (lane, lanes)
        if (a[lane] != b[lane])
            return false;
    return true;
}

// Where a wave is among a module's invocations and steps.
typedef struct {
    uint32_t first_invocation;
    uint64_t threads; // the lanes that have one
    unsigned wave_size;
    unsigned lane;   // the one to look at first
    uint32_t cursor; // about the row that the module has come to
    bool holds_mask[SGPR_COUNT];
} WaveView;

WaveView wave_view(const Machine *machine, const Wave *wave, unsigned subgroup_size);

// Appends what a step writes and stores. A preview's are in its micro-ops, and a real step's in
// the wave, where an earlier observer may have changed them.
void guest_results_add(const Step *step, bool is_preview, GuestResults *values);

// The value in each lane: a scalar's dword `n` in all of them, or with `as_bools` each lane's bit.
const uint32_t *guest_result_lanes(const GuestResult *value, unsigned n, bool as_bools,
                                   uint32_t spare[MAX_LANES]);
bool guest_result_may_be_mask(const GuestResult *value, unsigned wave_size);

// A preview's floats haven't been brought to the module's last bits, so those are `rough`.
void guest_result_find(GuestResult *value, ModuleValues *module, const WaveView *view, bool rough);

// What a micro-op reads or writes. The count is 0 for an index out of range.
Location register_of(const Step *step, const Uop *op);
