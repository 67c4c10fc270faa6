// Traces: a run as JSON Lines, in the format of wavestep-trace(5).
#pragma once

#include "debug/session.h"

enum { TRACE_VERSION = 1 };

bool path_is_trace(const char *path);

Program *trace_program(const char *path, Error *error); // from its header alone

// Writes a trace up to `step`. If the guest faults or the step limit is reached, `fault` says so.
bool trace_record(Session *session, const char *path, bool on_device, uint64_t step,
                  uint64_t *steps, Error *fault, Error *error);

// What a trace's header and entry states make.
typedef struct {
    Launch *launch; // the caller's, and fresh; the rest starts zeroed
    Program *program;
    Machine *machine; // where the replay stopped, with the trace's edits
    uint64_t checked; // step lines
    TraceMarks marks; // if it's kept
    bool differs;
    Divergence first; // difference, if there is one
} Replay;

// Re-executes a trace, checking each recorded value, and stops at the first that differs. Its
// memory doesn't grow with the trace unless `keep` is set: then it reads on to the end, and the
// machine can go back. Free `replay` in either case.
bool trace_replay(const char *path, bool keep, uint64_t step_limit, Replay *replay, Error *error);
void replay_free(Replay *replay);

// Writes what the trace says of the step that `machine` has just taken over it, and
// appends that as text. False if reading failed; `found` says whether the step has a line.
bool trace_overlay(const char *path, const TraceMarks *marks, Machine *machine, Text *text,
                   bool *found, Error *error);

// Compares what two traces of one program both record. Appends the first difference, or how much
// agreed.
bool trace_diff(const char *a, const char *b, bool *differ, Text *text, json_t **json,
                Error *error);
