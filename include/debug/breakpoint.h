// What stops a run: breakpoints on code, watchpoints on places, and catchpoints on happenings.
#pragma once

#include "debug/expr.h"

// Where a command came from.
typedef struct {
    const char *file; // NULL if the user typed it; lasts as long as the console
    unsigned line;
    bool trusted; // may write files and start programs
} Origin;

typedef struct {
    char *text;
    Origin origin;
} Statement;

typedef VEC(Statement) Statements;

void statements_free(Statements *statements);

typedef enum {
    BREAK_CODE,
    BREAK_WATCH,
    CATCH_NAN, // an instruction makes one from operands that had none
    CATCH_INFINITY,
    CATCH_EXEC_CHANGE,
    CATCH_EXEC_EMPTY,
    CATCH_LANE_OFF,
} BreakKind;

typedef struct {
    char *text;
    Expr *expr;                                            // NULL for no condition
    enum { IN_ANY_LANE, IN_ALL_LANES, IN_ONE_LANE } lanes; // the first two: of those in EXEC
    unsigned lane;
} Condition;

typedef VEC(uint64_t) Addresses;

enum { MAX_WATCHPOINTS = 64 }; // a Stop has a bit for each

typedef struct {
    unsigned number;
    BreakKind kind;
    char *text; // the location or place, as given
    bool enabled, temporary;
    bool typed;          // by the user, and not set by a script
    Addresses addresses; // BREAK_CODE
    Watch watch;         // BREAK_WATCH
    Place place;         // BREAK_WATCH: the first element
    uint64_t lanes;      // CATCH_LANE_OFF
    Condition condition;
    uint64_t hits, ignore; // `ignore` more hits pass before it stops
    Statements commands;
} Breakpoint;

void breakpoint_free(Breakpoint *breakpoint);

// "[any | all | lane N] EXPRESSION".
bool condition_parse(Condition *condition, const char *text, const Names *names, Error *error);
bool condition_holds(const Condition *condition, Scope scope, bool *holds, Error *error);
void condition_free(Condition *condition);

// Makes a StopPoint's list, which is true wherever the condition is, and may be elsewhere. False if
// micro-ops can say nothing of it.
bool condition_compile(const Condition *condition, const Launch *launch, UopList *filter);

// As the program was loaded. Returns the pc of the instruction after it.
uint32_t decode_at(const Program *program, uint32_t pc, Inst *inst);

// Appends the instructions that a location names: *PC, a label, [FILE:]LINE or an opcode pattern.
bool location_resolve(const char *location, const Names *names, const Scope *scope,
                      Addresses *addresses, Error *error);
