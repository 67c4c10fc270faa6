// Moving through a run, in either direction.
//
// A stride follows the selected wave, while the others take their turns as the schedule says. It
// ends where that wave is about to execute an instruction, or has just ended.
#pragma once

#include "debug/session.h"

typedef enum {
    MOVE_RUN, // as MOVE_CONTINUE, but the very first instruction may be a breakpoint
    MOVE_CONTINUE,
    MOVE_STEP,
    MOVE_NEXT,   // over calls
    MOVE_FINISH, // out of the current call
    MOVE_UNTIL,  // to one of `addresses`; with none, past this instruction and so out of a loop
    MOVE_STEP_LINE,
    MOVE_NEXT_LINE,
} MoveKind;

typedef struct {
    MoveKind kind;
    bool reverse;
    uint64_t count;
    Addresses addresses;
} Move;

enum { MAX_HITS = 8 };

typedef struct {
    unsigned numbers[MAX_HITS], count; // of the breakpoints that stopped a move
    uint64_t step;                     // that set off the watchpoints and catchpoints among them
} Hits;

// Each starts the session if need be. A fault, an interrupt or the step limit is an error, which
// leaves the session where it happened.
bool session_move(Session *session, const Move *move, Hits *hits, Error *error);

// These two pass breakpoints by, and select the wave whose turn it is.
bool session_goto(Session *session, uint64_t step, Error *error); // or the end, if that's sooner
bool session_goto_group(Session *session, uint64_t index, Error *error);

// Appends the addresses of the calls that the selected wave is in, innermost first.
bool session_call_stack(Session *session, Addresses *calls, Error *error);

static inline bool stop_is_error(Stop stop)
{
    return stop.reason == STOP_FAULT || stop.reason == STOP_INTERRUPTED;
}
