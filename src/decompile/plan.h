// Where each term is worked out: a tree of ifs and loops that holds only what the results need.
#pragma once

#include "terms.h"

typedef enum { WANT_ANY, WANT_FLOAT, WANT_INTEGER, WANT_NEGATED, WANT_COUNT } Want;

typedef enum {
    STEP_TERM,
    STEP_IF,
    STEP_BREAK,   // unless the condition holds. The first arm is the rest of the scope
    STEP_DISCARD, // likewise
    STEP_LOOP,    // the first arm is its body
} PlanStepKind;

typedef struct {
    PlanStepKind kind;
    uint32_t position; // in the order of the terms
    Ref term;
    Logic condition;
    uint32_t arms[2]; // scopes
    Words choices;    // the SELECTs whose variables it sets
} PlanStep;

typedef struct {
    uint32_t parent, depth, position; // the last is that of its step, in the parent
    uint32_t loop;
    Logic known;
    bool is_converged;     // every invocation in the loop, or in the program, comes here together
    uint32_t first_access; // the position of the earliest step so far that touches memory
    VEC(PlanStep) steps;   // last first
    uint32_t ends_trip;    // the loop whose carried values it ends by setting, or 0
} PlanScope;

typedef struct {
    uint32_t uses, votes[WANT_COUNT];
    uint32_t scope, first_use, last_use; // the innermost that holds all its uses
    uint32_t home;                       // where it's worked out
    Ref alias;                           // the arm that a SELECT always takes there
    Logic condition;                     // a SELECT's, there
    bool is_float, is_variable;
    bool may_be_skipped;          // it may be printed where ?:, && or || doesn't always get to
    int early_arm;                // of a SELECT in an `if`: the one that is set before that, or -1
    Ref offered, shares;          // a SELECT whose variable it might use, and the one that it does
    uint32_t run, step, moved_to; // see vectors.c
    uint32_t vector, dot;
    bool is_absorbed; // into a dot product
    bool is_visited;
} Placement;

typedef enum { VECTOR_OPERATION, VECTOR_GATHERED, VECTOR_VARIABLE, VECTOR_DOT } VectorKind;

// Channels that go together.
typedef struct {
    VectorKind kind;
    unsigned count;
    Ref members[4];
    Ref operands[3][4];
    Ref last; // the member at whose step they are all written
} TermVector;

typedef struct {
    unsigned target, count;
    Ref channels[4];
    bool is_raw; // two dwords of 16-bit numbers, which only the export's format can tell
} PlanOutput;

typedef struct {
    Decompiler *d;
    Placement *places; // by term
    size_t term_count;
    VEC(PlanScope) scopes; // the first is main's
    uint32_t *bodies;      // by loop; 0 if it isn't needed
    uint32_t last_scope;   // where the outputs are set
    VEC(PlanOutput) outputs;
    VEC(TermVector) vectors; // the first stands for none
    unsigned depth;          // of the search for those
    Ref zero;
    uint32_t next_effect[2]; // its scope and position
    bool uses_may_be_skipped;
    bool needs_more; // a carried value turned out to be needed
    Ref lacks;       // a term that is needed, and that GLSL has no way to say
} Placing;

void place_terms(Placing *plan, Decompiler *d);
void placing_free(Placing *plan);

Ref trip_end(const Placing *plan, const Carried *carried); // the value that it is given

// vectors.c
void find_vectors(Placing *plan);
Ref resolved(const Placing *plan, Ref ref); // past any alias

// outputs.c
void find_outputs(Placing *plan);

// uses.c
bool is_restated(const Decompiler *d, Ref ref); // at each use, like a name
bool is_sign_change(const Decompiler *d, const LaneTerm *term);
void plan_use(Placing *plan, Ref ref, uint32_t scope, uint32_t position, Want want);
void plan_use_logic(Placing *plan, Logic f, uint32_t scope, uint32_t position);
void plan_use_arguments(Placing *plan, Ref ref, uint32_t scope, uint32_t position);
void plan_widen(Placing *plan, Placement *place, uint32_t scope, uint32_t position);

// A shuffle whose lane is (lane & kept) ^ flipped.
bool shuffle_pattern(const Decompiler *d, const LaneTerm *term, uint32_t *kept, uint32_t *flipped);
