// Rewriting a program with probes, as a job for one group.
//
// Guest code at the entry gives every register and LDS its value, and at the one s_endpgm stores
// them all. Between the two there may be a hash of every result, and cuts that stop each wave
// where the interpreter's is at some step. It all goes through one buffer, which has a row for
// each thread, then LDS, then the tapes.
#pragma once

#include "foreign/protocol.h"
#include "spelling.h"
#include "walk.h"

// A row has these, and then a dword for each of the subject's registers.
enum {
    SLOT_SITE,   // the entry at which the lane stopped, SITE_END, or 0 if it stored nothing
    SLOT_VISITS, // in which it was active, to any cut
    SLOT_LEFT,   // how many results are to be hashed; afterwards, that less the number seen
    SLOT_HASH,
    SLOT_THREAD,
    SLOT_PASSES, // the cuts that the wave goes by
    SLOT_TAPE,   // where its tape starts, which has each result and room for the device's
    SLOT_REGISTERS,
};

enum { SITE_END = INT32_MAX, HASH_ALL = INT32_MAX };

typedef struct {
    Dialect dialect;
    bool discreet;   // names no mask that the program doesn't, since that can cure a fault
    bool keeps_ends; // leaves an early s_endpgm in place, where a wave then stores nothing
    bool alone;      // a self-test, with none of the program
    size_t hash_from, hash_to; // the entries whose results are hashed
    size_t other_site;         // 0, or one more entry at which to cut
    size_t dropped_from;       // 0, or the entry from which the program is left out
} ProbePlan;

typedef struct {
    ProbePlan plan;
    ForeignJob job;            // the probe's buffer is its last region
    Words pcs;                 // where each entry of the listing went
    size_t row_dwords, lds_at; // in dwords
    bool dumps_lds;
} Probe;

// Cuts the group where the walk is. Free the probe whether or not this fails.
bool probe_make(Probe *probe, const Walk *walk, ProbePlan plan, Error *error);
void probe_free(Probe *probe);

bool probe_hashes(const Probe *probe, const Subject *subject, size_t index);
bool probe_dumps(const Probe *probe, const Subject *subject, const Register *reg);

// Row 0 takes the stores of lanes that have no thread.
static inline size_t probe_row(const Probe *probe, unsigned thread)
{
    return (thread + 1) * probe->row_dwords;
}

static inline uint32_t *probe_words(const ForeignJob *job)
{
    return (uint32_t *)VEC_LAST(&job->memory).bytes.items;
}

// ---- In probe_code.c, for probe.c.

size_t probe_user_quad(const Subject *subject); // the user SGPRs that bring the buffer's V#
bool probe_is_site(const Probe *probe, const Walk *walk, size_t index);
bool probe_write_code(Probe *probe, const Walk *walk, Error *error);
