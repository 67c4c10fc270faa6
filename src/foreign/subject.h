// The program that a translator is checked on, and what a run on the interpreter shows of it.
#pragma once

#include "cpu/machine.h"
#include "isa/listing.h"

// A dword of each lane that probes set, hash or dump.
typedef struct {
    enum {
        ITEM_VECTOR, // an export too
        ITEM_SCALAR, // SCC too
        ITEM_BIT,    // the lane's own bit of a mask, which is all that some translators keep
    } kind;
    unsigned reg;
} Item;

typedef struct {
    Item item;
    bool named;  // by the program
    bool varies; // at entry, from thread to thread; if not, it's `value`
    bool is_thread_index;
    uint32_t value;
} Register;

// What is known of an instruction.
typedef struct {
    bool executed;
    uint64_t first_step;
    bool supplied; // the protocol can't carry it, so its results are loaded
    bool logged;   // its results are stored for a look, and replaced with the interpreter's
    bool reads_scc, writes_scc, changes_flow;
    bool loose_scc; // it comes of a mask and nothing reads it, so it may differ from lane to lane
    VEC(Item) results;
} SubjectFacts;

typedef struct {
    const Launch *launch;
    Target target;
    unsigned threads, waves; // of a group
    Bytes code;              // the program's, between a first and a last instruction of ours
    Listing listing;         // of `code`, by guest address
    SubjectFacts *facts;     // for each entry
    VEC(Register) registers;
    unsigned spare_sgpr, spare_vgpr; // the first of those that are free for probes
    uint32_t mode, lds_bytes, lds_words;
    bool uses_gds, writes_exec, names_vcc;
    bool barriers_match;      // all the waves of a group pass as many
    VEC(uint64_t) group_ends; // the step after each group's last, or where the run stopped
    bool finished;
    Error fault;
} Subject;

enum { SPARE_SGPRS = 16, SPARE_VGPRS = 10, USER_SGPRS = 16 };

// Runs the launch up to `until_step`. Free the subject whether or not this fails.
bool subject_make(Subject *subject, const Launch *launch, uint64_t until_step, Error *error);
void subject_free(Subject *subject);

uint32_t item_value(Item item, const Wave *wave, unsigned lane);
uint64_t subject_lanes(const Subject *subject, unsigned wave); // those that have a thread

static inline bool item_is_vgpr(Item item)
{
    return item.kind == ITEM_VECTOR && item.reg < VGPR_COUNT;
}

// What a wave's scalar registers hold, which decides how they may be compared.
typedef struct {
    enum { HOLDS_NUMBER, HOLDS_MASK, HOLDS_CODE_ADDRESS } holds[REG_SCC + 1];
    uint64_t idle[REG_SCC + 1]; // the lanes that may have skipped the last write
    size_t scc_writer;          // an entry of the listing
} Shadow;

void shadow_step(Shadow *shadow, const Step *step, size_t index);
unsigned scalar_dwords(const UopList *uops, const Uop *op); // that a GET_ or SET_SCALAR spans
