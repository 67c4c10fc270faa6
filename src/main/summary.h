// The report of `wavestep diverge`: the verdicts on many shaders, with their faults grouped.
#pragma once

#include "base/map.h"
#include "batch.h"

// What an earlier report says of each shader.
typedef struct {
    json_t *shaders; // by name; NULL if there is no earlier report
} Baseline;

bool baseline_read(Baseline *baseline, const char *path, Error *error);
void baseline_free(Baseline *baseline);
const json_t *baseline_find(const Baseline *baseline, const Job *job); // NULL if it's a new shader

// Each takes what baseline_find gave.
bool baseline_has_culprit(const json_t *shader, const Culprit *culprit);
bool baseline_had_other_side(const json_t *shader); // than wavestep's own SPIR-V
bool baseline_has_status(const json_t *shader, VerdictStatus status);

// Shaders that have one thing in common: a fault, a note, or a reason for going unchecked.
typedef struct {
    char *title;
    Strings shaders; // their labels
    size_t fresh;    // of those, the ones that the baseline lacks it for
    char *example;   // whole lines, of shaders[exemplar]; may be NULL
    size_t exemplar;
    const Job *latest, *latest_fresh; // to have joined
    json_t *json;                     // its members but for the counts
} ShaderGroup;

typedef struct {
    VEC(ShaderGroup *) list; // once the summary is finished, the largest first
    Map by_title;
} ShaderGroups;

typedef struct {
    const Options *options;
    bool alone; // one program, which needs no summing up
    Baseline baseline;
    size_t counts[STATUS_COUNT], skipped;
    size_t failed_checks; // shaders whose set-up has a check that fails
    size_t fresh, mended; // shaders that fail anew, and that no longer differ
    size_t known;         // shaders of this run that the baseline has
    uint64_t instructions, executed;
    ShaderGroups sides, causes, notes, gaps;
    ErrorKind worst;
    json_t *shaders; // for JSON
    Report junit;
} Roundup;

// Free it in either case.
bool summary_begin(Roundup *summary, const Options *options, bool alone, Error *error);
void summary_add(Roundup *summary, const Job *job, CaseResult *result); // in order; frees `result`
ErrorKind summary_finish(Roundup *summary); // prints it, and gives the exit status
void summary_free(Roundup *summary);

// ---- summary_print.c

void summary_headline(const Roundup *summary, Text *text); // one line, with no newline
void summary_print(const Roundup *summary, Styled *out);
json_t *summary_json(const Roundup *summary);
