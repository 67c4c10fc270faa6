// A value as a formula of the inputs that it came from, in one lane of one run.
#pragma once

#include "debug/why.h"

enum { MOST_TERM_ARGUMENTS = 8 };

typedef enum {
    TERM_CONSTANT,
    TERM_NODE,   // a value of the tree; its one argument, if it has one, is how that was made
    TERM_INPUT,  // a value of the tree that goes by `name`
    TERM_PREFIX, // the next three are operations, by `name`
    TERM_INFIX,
    TERM_CALL,
} FormulaTermKind;

typedef enum { READ_AS_BITS, READ_AS_F16, READ_AS_F32, READ_AS_F64 } Reading;

typedef struct {
    FormulaTermKind kind;
    char *name, *suffix; // the second follows a call; either may be NULL
    unsigned binding;    // of an infix: the higher, the tighter
    Reading reading;     // of its arguments
    uint64_t bits;
    size_t node;
    unsigned count;
    uint32_t arguments[MOST_TERM_ARGUMENTS];
} FormulaTerm;

typedef VEC(FormulaTerm) Formula; // the tree's nodes come first, in its order; terms may be shared

// Runs each of the tree's steps again, and leaves the machine at one of them.
bool why_formula(Machine *machine, const WhyTree *tree, Formula *formula, Error *error);
void formula_free(Formula *formula);
