// Moving through a run, in either direction.
//
// A stride follows the selected wave, while the others take their turns as the schedule says. It
// ends where that wave is about to execute an instruction, or has just ended.
#pragma once

#include "debug/session.h"

typedef enum {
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

typedef struct {
    enum { ARRIVED, ARRIVED_AT_BREAKPOINT, ARRIVED_AT_END, ARRIVED_AT_START } where;
    unsigned breakpoint; // its number
    uint64_t address;    // of the instruction that set off a watchpoint or catchpoint
} Arrival;

// Each starts the session if need be. A fault, an interrupt or the step limit is an error, which
// leaves the session where it happened.
bool session_move(Session *session, const Move *move, Arrival *arrival, Error *error);

// These two pass breakpoints by, and select the wave whose turn it is.
bool session_goto(Session *session, uint64_t step, Error *error); // or the end, if that's sooner
bool session_goto_group(Session *session, uint64_t index, Error *error);
