// Conditions as binary decision diagrams, so that equal ones are one number and implication is
// cheap. A lane mask is the condition that this lane's bit is set.
#pragma once

#include <stdbool.h>

#include "base/map.h"
#include "base/vec.h"

typedef uint32_t Logic;
enum { NEVER, ALWAYS };

typedef struct {
    uint32_t atom; // lower ones are tested first
    Logic low, high;
    bool uniform; // in all its atoms
    Logic cause;  // implies the atom, as a lane's bit implies that some lane's is set
    Logic axioms; // those implications, for all its atoms; NEVER until they're asked for
} LogicNode;

typedef struct {
    VEC(LogicNode) nodes;
    Map unique, choices, restrictions;
    bool overflowed; // then every result is meaningless
} Logics;

void logics_init(Logics *logics);
void logics_free(Logics *logics);

// `cause` has only lower atoms, and is NEVER for none.
Logic logic_atom(Logics *logics, uint32_t atom, bool uniform, Logic cause);
Logic logic_choose(Logics *logics, Logic condition, Logic if_true, Logic if_false);

// Something simple that equals `f` wherever `known` holds.
Logic logic_given(Logics *logics, Logic f, Logic known);

// The first atom or its negation, if `f` needs that; else `f`.
Logic logic_first_factor(Logics *logics, Logic f);
Logic logic_top(Logics *logics, Logic f); // its first atom

// Appends each of its atoms, twice over and plus 1 where it may be wanted true.
void logic_atoms(const Logics *logics, Logic f, Words *atoms);

static inline Logic logic_not(Logics *logics, Logic f)
{
    return logic_choose(logics, f, NEVER, ALWAYS);
}

static inline Logic logic_and(Logics *logics, Logic f, Logic g)
{
    return logic_choose(logics, f, g, NEVER);
}

static inline Logic logic_or(Logics *logics, Logic f, Logic g)
{
    return logic_choose(logics, f, ALWAYS, g);
}

static inline bool logic_implies(Logics *logics, Logic known, Logic f)
{
    return logic_given(logics, f, known) == ALWAYS;
}
