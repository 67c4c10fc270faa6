// Each check is a listener to the steps of one run.
#pragma once

#include "base/bits.h"
#include "base/limits.h"
#include "base/map.h"
#include "check/check.h"
#include "guesses.h"

enum { MAX_WAVES = LIMIT_THREADS / 32 };

typedef struct {
    uint8_t count, numbers[19];
} RegisterList;

typedef struct {
    const Lifted *lifted; // this and the next three say what it was made for
    uint64_t address;
    uint32_t mode, words[INST_MAX_WORDS];

    RegisterList scalars_read, scalars_written, vectors_read, vectors_written;
    bool is_plain; // those are all its registers, each lane reads its own, and EXEC guards the
                   // writes
    bool accesses_memory;
    bool meets;             // it's a barrier or an end
    bool may_not_port;      // it has floats, a shuffle or a shift whose count may be too large
    bool treats_bits_apart; // it would mean the same if each lane had only its own bit of a mask
} Summary;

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

    const Summary *summary; // of the step in hand
    Summary summaries[512];
} Checker;

const Summary *summarize(Checker *checker, const Lifted *lifted);

// A load, store or atomic that a step has made. Lane 0 stands for a uniform one.
typedef struct {
    const Step *step;
    const Uop *op;
    uint64_t asking, acting; // the lanes that wanted to, and those of them that were in range
    uint64_t addresses[MAX_LANES];
} Accessed;

// Any of the functions may be NULL.
typedef struct {
    size_t state_size; // zeroed at first
    void (*start_wave)(void *state, Checker *checker, const Wave *wave);
    void (*after)(void *state, Checker *checker, const Step *step);
    void (*access)(void *state, Checker *checker, const Accessed *access);
    void (*meet)(void *state, Checker *checker, const Step *step); // at a barrier or an end
    void (*finish)(void *state);                                   // frees what it holds
} Listener;

extern const Listener unwritten_listener, wait_listener, race_listener, barrier_listener,
    range_listener, portability_listener;

bool is_reported(const Checker *checker, const Step *step, FindingKind kind);

enum { ANY_CAUSE };

// NULL if this instruction, or this cause, has been reported for this before.
Finding *report(Checker *checker, const Step *step, FindingKind kind, uint64_t cause,
                const char *format, ...) __attribute__((format(printf, 5, 6)));
void blame(Finding *finding, uint64_t address, const char *format, ...) // `finding` may be NULL
    __attribute__((format(printf, 3, 4)));

void drop_consequences(Checker *checker, size_t first); // among the findings from that one on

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

// The lanes of a memory op that want to act; lane 0 stands for a uniform one.
static inline uint64_t asking_lanes(const Step *step, const Uop *op)
{
    return step_lanes(step, arg_of(step, op, ACCESS_ACTIVE)) & (op->uniform ? 1 : all_lanes(step));
}

static inline uint64_t acting_lanes(const Step *step, const Uop *op)
{
    return asking_lanes(step, op) & step_lanes(step, arg_of(step, op, ACCESS_IN_RANGE));
}

void access_addresses(const Step *step, const Uop *op, uint64_t addresses[restrict MAX_LANES]);
