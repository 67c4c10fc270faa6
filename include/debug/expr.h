// Expressions: C's operators over numbers, names and places.
//
// The parsers read from `*text` and leave it at the first thing that they can't use.
#pragma once

#include "debug/place.h"

// X(OPERATOR, spelling, precedence); a spelling comes before those that it starts with
#define EXPR_BINARY_OPERATORS(X)                                                                   \
    X(EITHER, "||", 1)                                                                             \
    X(BOTH, "&&", 2)                                                                               \
    X(OR, "|", 3)                                                                                  \
    X(XOR, "^", 4)                                                                                 \
    X(AND, "&", 5)                                                                                 \
    X(EQ, "==", 6)                                                                                 \
    X(NE, "!=", 6)                                                                                 \
    X(SHL, "<<", 8)                                                                                \
    X(SHR, ">>", 8)                                                                                \
    X(LE, "<=", 7)                                                                                 \
    X(GE, ">=", 7)                                                                                 \
    X(LT, "<", 7)                                                                                  \
    X(GT, ">", 7)                                                                                  \
    X(ADD, "+", 9)                                                                                 \
    X(SUB, "-", 9)                                                                                 \
    X(MUL, "*", 10)                                                                                \
    X(DIV, "/", 10)                                                                                \
    X(MOD, "%", 10)

typedef enum {
#define X(name, ...) EXPR_##name,
    EXPR_BINARY_OPERATORS(X)
#undef X
        EXPR_NEGATE,
    EXPR_NOT,
    EXPR_COMPLEMENT,
    EXPR_CHOOSE, // ?:
    EXPR_CAST,   // to place.view
    EXPR_NUMBER,
    EXPR_PLACE, // operand 0, if there is one, is the lane or the element's index
    EXPR_LANE,
    EXPR_THREAD, // `part` is the axis, as for EXPR_GROUP
    EXPR_GROUP,
    EXPR_WAVE,
    EXPR_STEP,
    EXPR_VSHARP, // a dword of a descriptor of any kind
    EXPR_SKIP,   // `_`, in a list
} ExprKind;

static inline bool expr_is_comparison(ExprKind kind)
{
    return kind == EXPR_EQ || kind == EXPR_NE || (kind >= EXPR_LE && kind <= EXPR_GT);
}

typedef struct Expr {
    ExprKind kind;
    NumberKind type;
    bool per_lane; // needs a lane
    uint8_t part;
    uint16_t depth;
    union {
        Number number;
        Place place;
    };
    struct Expr *operands[3];
} Expr;

// What names mean: the launch's buffers, and the program's labels if there's a program yet.
typedef struct {
    Arch arch;
    const Launch *launch;
    const Program *program;
} Names;

Expr *expr_parse(const char **text, const Names *names, Error *error);
Expr *expr_parse_place(const char **text, const Names *names, Error *error); // an EXPR_PLACE
void expr_free(Expr *expr);

bool expr_evaluate(const Expr *expr, const Scope *scope, Number *number, Error *error);

// Works out an EXPR_PLACE's lane or element, and checks that it's there.
bool expr_locate(const Expr *expr, const Scope *scope, Place *place, Error *error);

// One expression, or a `{...}` list of them. vsharp(NAME) counts as a list of four.
typedef struct {
    VEC(Expr) items;
    bool is_list;
} ValueList;

bool values_parse(const char **text, const Names *names, ValueList *values, Error *error);
void values_free(ValueList *values);

// Pairs each value with the one number's worth of `place` that it's for: a lane, a dword of a range
// or an element. `cell` gets a float view where a float was given for bits, with `as_bits` set.
typedef struct {
    Place cell;
    uint64_t bits;
    bool as_bits;
} Pairing;

typedef bool PairingVisitor(void *context, const Pairing *pairing, Error *error);

bool values_spread(const ValueList *values, const Place *place, const Scope *scope,
                   PairingVisitor *visit, void *context, Error *error);
