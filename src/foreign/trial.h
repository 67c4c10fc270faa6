// One translation of a launch, as it is or in a harness, held against the guest.
//
// A harness is a prologue that sets the entry state which the protocol can't carry, and an epilogue
// that stores what stays in registers. Where they need memory, that is a table with a row for each
// thread. The guest's side runs the same code as the translator gets.
#pragma once

#include "foreign/translator.h"
#include "pair/pair.h"
#include "spelling.h"

// A zeroed one asks for as little of a harness as will do.
typedef struct {
    Dialect dialect;
    bool watches;     // registers and LDS are stored at the end
    bool watches_scc; // even if it comes of a mask, and so may differ from lane to lane
    bool watches_vcc; // even if it's a number that a program with outputs leaves there
    bool carries_gds; // the reply doesn't bind that, so the harness fills and stores it
    bool stands_in;   // all is compute: exports are stored, and images and attributes loaded
    bool is_alone;    // the harness has none of the program
} TrialPlan;

// A register that the prologue sets, or the epilogue stores.
typedef struct {
    Item item;
    bool varies; // from thread to thread, and so has a slot in the table
    uint32_t value;
    unsigned slot;
} Passenger;

typedef VEC(Passenger) Passengers;

// A VGPR that an instruction which is stood in for writes, or exports.
typedef struct {
    uint64_t address;
    unsigned reg, slot;
    bool is_export;
} StandIn;

typedef struct {
    const Footprint *footprint;
    TrialPlan plan;
    ForeignJob job;

    bool has_harness, has_table;
    Passengers set, watched;
    VEC(StandIn) stand_ins;
    unsigned shared_slots[SPACE_GDS + 1], shared_dwords[SPACE_GDS + 1]; // of each thread
    unsigned thread_slot, row_dwords, table_sgpr;
    uint64_t table_address;
    Program *program;     // the harness's
    Map old_pcs, new_pcs; // one more than each, by the other

    Launch launch;
    Machine *start;
    ForeignModule translated;
    Module *module;
    Pair pair;
} Trial;

// ---- In entry.c.

// Fills in the job, but for its code and memory, and lists what the harness has to carry.
bool trial_plan_entry(Trial *trial, Error *error);

// ---- In table.c.

bool trial_plan_table(Trial *trial, Error *error);
bool trial_fill_table(Trial *trial, Error *error); // and adds it to the launch

// Gives a finished machine of the original launch each result that the module has wrong.
void trial_apply(const Trial *trial, Machine *machine);

// The step that wrote what a wrong word of the table stands for.
uint64_t trial_last_write(const Trial *trial, const WrongOutput *output);

// ---- In harness.c.

bool trial_write_harness(Trial *trial, Error *error); // makes its program

// ---- In trial.c.

// Has the launch translated. What goes wrong with that is `translated.outcome`. Free the trial in
// either case.
bool trial_translate(Trial *trial, const Translator *translator, const Footprint *footprint,
                     TrialPlan plan, Error *error);
bool trial_compare(Trial *trial, Error *error); // of one that translated
void trial_free(Trial *trial);

// Has a job translated, and reads its module, which is NULL unless the outcome is
// FOREIGN_TRANSLATED.
bool translate_job(const Translator *translator, const ForeignJob *job, ForeignModule *translated,
                   Module **module, Error *error);

int64_t trial_old_pc(const Trial *trial,
                     int64_t pc); // of the guest that it runs; -1 in the harness

static inline bool trial_translated(const Trial *trial)
{
    return trial->translated.outcome == FOREIGN_TRANSLATED;
}

static inline bool trial_agrees(const Trial *trial)
{
    return trial_translated(trial) && !pair_differs(&trial->pair);
}

static inline bool trial_in_table(const Trial *trial, uint64_t address)
{
    return trial->has_table && launch_buffer_at(&trial->launch, address) ==
                                   launch_buffer_at(&trial->launch, trial->table_address);
}
