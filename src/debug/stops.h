// A session's breakpoints as a plan for the machine, and which of them a stop was for.
#pragma once

#include "debug/move.h"

typedef struct {
    Session *session;
    bool counting; // hits count, and ignore counts apply
    RunPlan plan;  // the caller sets `until_step`

    VEC(StopPoint) points;
    VEC(Watch) watches;
    UopList *filters; // one for each breakpoint
    Observer observers[2];
    uint64_t had_nan, had_infinity; // lanes whose operands did, in the instruction under way
    uint64_t lanes_off;
    unsigned caught; // a bit for each BreakKind
} Stops;

// `observer` may be NULL. The breakpoints must not change until stops_free.
void stops_prepare(Stops *stops, Session *session, bool counting, const Observer *observer);
void stops_free(Stops *stops);

// Each adds to `hits`, and is false if a condition can't be evaluated. The first is for the
// instruction that has just been executed, the second for the one that's about to be.
bool stops_check_last(Stops *stops, Stop stop, Hits *hits, Error *error);
bool stops_check_next(Stops *stops, Hits *hits, Error *error);
