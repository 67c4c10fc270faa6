// Each check is a listener to the steps of one run.
#pragma once

#include "base/bits.h"
#include "base/limits.h"
#include "base/map.h"
#include "check/check.h"
#include "guesses.h"
#include "summary.h"

enum { MAX_WAVES = LIMIT_THREADS / 32 };

typedef struct {
    const uint32_t *low, *high; // a dword for each lane
} AddressRows;

static inline uint64_t address_in(AddressRows rows, unsigned lane)
{
    return ((uint64_t)rows.high[lane] << 32 | rows.low[lane]) & ADDRESS_MASK;
}

// A load, store or atomic that a step has made. Lane 0 stands for a uniform one.
typedef struct {
    const Step *step;
    const Uop *op;
    uint64_t asking, acting; // the lanes that wanted to, and those of them that were in range
    AddressRows rows;
    const Buffer *buffer; // where the first acting lane went, or NULL
    bool is_inside;       // all acting lanes are sure to lie in that, or in LDS or GDS
    uint32_t spare[2][MAX_LANES];
} Accessed;

typedef struct {
    const Machine *machine;
    Findings *findings;
    Guesses *guesses;
    bool is_repeat; // an earlier run has left findings
    Map reported;   // by kind and address
    Map racing;     // the instructions that read LDS in a race

    // Accesses by a group's waves are in order if they have passed different numbers of barriers.
    uint32_t barriers_passed[MAX_WAVES];
    uint64_t last_barrier[MAX_WAVES]; // its address, or 0

    // The search for races forgets the reads of a buffer that seems only to be read. If it's
    // written after all, the run has to be made again with every read kept.
    bool keeps_all_reads, needs_all_reads;

    // Of the step in hand.
    const Summary *summary;
    VEC(Accessed) accesses;
} Checker;

// accesses.c
void find_accesses(Checker *checker, const Step *step);
const Accessed *access_by(const Checker *checker, const Uop *op);

// Any of the functions may be NULL.
typedef struct {
    size_t state_size; // zeroed at first
    void (*start_wave)(void *state, Checker *checker, const Wave *wave);
    void (*after)(void *state, Checker *checker, const Step *step);
    void (*access)(void *state, Checker *checker, const Accessed *access);
    void (*meet)(void *state, Checker *checker, const Step *step); // at a barrier or an end
    void (*finish)(void *state);                                   // frees what it holds

    bool (*study)(Summary *summary, Arch arch); // fills in its part; false if `after` can be spared

    // In place of `after`, as a Skimmer has them. What might be reported isn't admitted.
    void (*add_alarms)(const Checker *checker, Stretch *stretch, Alarms *alarms); // of the last
    unsigned (*admit)(void *state, Checker *checker, Stretch *stretch, const Step *first);
    void (*pass)(void *state, const Stretch *stretch, const Step *first, unsigned steps);
} Listener;

extern const Listener unwritten_listener, wait_listener, race_listener, barrier_listener,
    range_listener, mask_listener, portability_listener;

bool is_reported(const Checker *checker, const Lifted *lifted, FindingKind kind);

enum { ANY_CAUSE };

// NULL if this instruction, or this cause, has been reported for this before.
Finding *report(Checker *checker, const Step *step, FindingKind kind, uint64_t cause,
                const char *format, ...) __attribute__((format(printf, 5, 6)));
void blame(Finding *finding, uint64_t address, const char *format, ...) // `finding` may be NULL
    __attribute__((format(printf, 3, 4)));

// Among the findings from that one on.
void drop_consequences(Checker *checker, size_t first);
void drop_findings(Findings *findings, size_t first);

// The most that the hardware loads when it starts a wave of this stage.
unsigned most_entry_vgprs(const Launch *launch);

// Appends "lds.u32[3]", "out.u8[17]" or an address.
void name_memory(const Checker *checker, Space space, uint64_t address, Text *name);

static inline const Uop *op_of(const Step *step, unsigned id)
{
    return &step->lifted->uops.ops.items[id];
}

static inline unsigned id_of(const Step *step, const Uop *op)
{
    return op - step->lifted->uops.ops.items;
}

static inline unsigned arg_of(const Step *step, const Uop *op, unsigned n)
{
    return uop_arg(&step->lifted->uops, op, n);
}

static inline uint64_t all_lanes(const Step *step)
{
    return low_bits(step->lifted->uops.wave_size);
}

static inline uint64_t active_lanes(const Step *step)
{
    return step->exec & all_lanes(step);
}

static inline bool is_access(const Uop *op)
{
    return op->kind == UOP_LOAD || op->kind == UOP_STORE || op->kind == UOP_ATOMIC;
}

// Keeps a long path out of its caller, whose short one then saves no registers for it.
#define OUT_OF_LINE __attribute__((noinline))

// Four lanes of a row, which any processor's vectors hold.
typedef uint32_t Four __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t SignedFour __attribute__((vector_size(16)));

static inline bool any_of_four(SignedFour conditions)
{
    uint64_t halves[2];
    memcpy(halves, &conditions, sizeof halves);
    return halves[0] | halves[1];
}
