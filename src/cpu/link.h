// Chains: runs of lane-by-lane ops that pass their result on in the processor's own registers.
//
// An op's time goes on loading two rows and storing one. A chain *holds* one row: each link works
// on that and on its other operands, which may be scalars, and stores only what something else will
// read. Links take the usual case alone. When one meets a NaN, the ordinary ops, which
// lie behind the chain's own, redo its *statement*: the links since the last that wrote anything.
#pragma once

#include "op.h"

// Which of an op's sources can be the held row. A third source that's a BOOL doesn't count.
typedef enum { NOT_LINKED, UNARY, EITHER_WAY, ORDERED, PRODUCT_SUM } LinkShape;

enum {
    GIVES_BOOLS = 1,
    GIVES_FLOAT = 2, // so a NaN has to be noticed
    TAKES_FLOAT = 4, // and any NaN will do for another
    SEES_DENORMALS = 8,
    FLUSHES = 16,      // by the processor's mode
    BALKS_AT_NAN = 32, // it gives a NaN for a NaN, which is not its result

    REAL = GIVES_FLOAT | TAKES_FLOAT | SEES_DENORMALS,
    RELATION = GIVES_BOOLS | TAKES_FLOAT | SEES_DENORMALS,
};

// X(handler's name, body, LinkShape, traits)
// clang-format off
#define LINKS(X) \
    X(UOP_NOT,        not32,           UNARY,       0) \
    X(K_SHL_BY,       shl_by32,        UNARY,       0) \
    X(K_SHR_BY,       shr_by32,        UNARY,       0) \
    X(K_SAR_BY,       sar_by32,        UNARY,       0) \
    X(K_FLUSH,        flush32,         UNARY,       0) \
    X(K_SATURATE,     saturate32,      UNARY,       0) \
    X(UOP_FROM_INT,   from_signed32,   UNARY,       0) \
    X(K_FROM_UNSIGNED, from_unsigned32, UNARY,      0) \
    X(K_FROM_HALF,    from_half,       UNARY,       0) \
    X(K_TO_NEAREST_HALF, to_nearest_half, UNARY,    0) \
    X(K_TO_HALF_TOWARDS_ZERO, to_half_towards_zero, UNARY, 0) \
    X(UOP_TO_INT,     to_signed32,     UNARY,       TAKES_FLOAT) \
    X(K_TO_UNSIGNED,  to_unsigned32,   UNARY,       TAKES_FLOAT) \
    X(UOP_FRCP,       rcp32,           UNARY,       REAL) \
    X(UOP_FSQRT,      sqrt32,          UNARY,       REAL) \
    X(K_ROUND_EVEN,   round_even32,    UNARY,       REAL) \
    X(K_ROUND_DOWN,   round_down32,    UNARY,       REAL) \
    X(K_ROUND_ZERO,   round_zero32,    UNARY,       REAL) \
    X(UOP_ADD,        add32,           EITHER_WAY,  0) \
    X(UOP_MUL,        mul32,           EITHER_WAY,  0) \
    X(UOP_UMULHI,     umulhi32,        EITHER_WAY,  0) \
    X(UOP_AND,        and32,           EITHER_WAY,  0) \
    X(UOP_OR,         or32,            EITHER_WAY,  0) \
    X(UOP_XOR,        xor32,           EITHER_WAY,  0) \
    X(UOP_UMIN,       umin32,          EITHER_WAY,  0) \
    X(UOP_UMAX,       umax32,          EITHER_WAY,  0) \
    X(UOP_SMIN,       smin32,          EITHER_WAY,  0) \
    X(UOP_SMAX,       smax32,          EITHER_WAY,  0) \
    X(UOP_EQ,         eq32,            EITHER_WAY,  GIVES_BOOLS) \
    X(UOP_NE,         ne32,            EITHER_WAY,  GIVES_BOOLS) \
    X(UOP_FADD,       fadd32,          EITHER_WAY,  REAL) \
    X(UOP_FMUL,       fmul32,          EITHER_WAY,  REAL) \
    X(UOP_SUB,        sub32,           ORDERED,     0) \
    X(K_AND_NOT,      and_not32,       ORDERED,     0) \
    X(UOP_SHL,        shl32,           ORDERED,     0) \
    X(UOP_SHR,        shr32,           ORDERED,     0) \
    X(K_FUNNEL,       funnel32,        ORDERED,     0) \
    X(UOP_SELECT,     select32,        ORDERED,     0) \
    X(UOP_ULT,        ult32,           ORDERED,     GIVES_BOOLS) \
    X(UOP_ULE,        ule32,           ORDERED,     GIVES_BOOLS) \
    X(UOP_SLT,        slt32,           ORDERED,     GIVES_BOOLS) \
    X(UOP_SLE,        sle32,           ORDERED,     GIVES_BOOLS) \
    X(K_FLESS,        fless32,         ORDERED,     RELATION) \
    X(K_FLESS_EQUAL,  fless_equal32,   ORDERED,     RELATION) \
    X(K_FSUB,         fsub32,          ORDERED,     REAL) \
    X(UOP_FMA,        fma32,           PRODUCT_SUM, REAL) \
    X(UOP_FMAD,       fmad32,          PRODUCT_SUM, REAL)

// These have the links of the rows above, or links of their own.
#define OTHER_LINKS(X) \
    X(K_FADD_FTZ,     fadd32,          EITHER_WAY,  REAL | FLUSHES) \
    X(K_FMUL_FTZ,     fmul32,          EITHER_WAY,  REAL | FLUSHES) \
    X(K_FSUB_FTZ,     fsub32,          ORDERED,     REAL | FLUSHES) \
    X(K_FMA_FTZ,      fma32,           PRODUCT_SUM, REAL | FLUSHES) \
    X(K_FMAD_FTZ,     fmad32,          PRODUCT_SUM, REAL | FLUSHES) \
    X(UOP_FMIN,       least32,         EITHER_WAY,  BALKS_AT_NAN) \
    X(UOP_FMAX,       most32,          EITHER_WAY,  BALKS_AT_NAN) \
    X(K_ADD_CARRY,    carry32,         EITHER_WAY,  0) \
    X(K_ADD_CARRY_IN, carry_in32,      EITHER_WAY,  0)
// clang-format on

// What the processor does with f32 denormals while a chain runs.
typedef enum {
    DENORMALS_KEPT,
    DENORMAL_SOURCES_FLUSHED,
    TINY_RESULTS_FLUSHED, // as well
    ANY_DENORMALS,        // of a node that doesn't mind
} Denormals;

// Between two ops' links there may be a joint, which does one thing of each of these kinds, and may
// store the held row between the two.
typedef enum { LEAVE_AS_IS, CHECK_FOR_NAN, FLUSH_AND_CHECK, SETTLINGS } Settling;
typedef enum { KEEP_HELD, HOLD_ROW, HOLD_SCALAR, LEAVE_CHAIN, ONWARDS } Onward;

typedef void AnyFunction(void); // a link's parameters depend on the instruction set

// A chain begins with a joint, which the chain's own op carries out.
typedef struct ChainLink {
    AnyFunction *run[2];  // for 32 lanes, and for 64
    uint32_t operands[2]; // the sources other than the held one
    uint32_t result;      // that a joint stores, or where a link's BOOLs go
    uint32_t next_held;
    uint32_t imm;
    uint8_t onward;
    uint8_t denormals;
    bool ends_statement;
    const Op *op; // that does the same
} ChainLink;

// A form is 4 times which source is held, plus a bit for each operand that's a scalar.
enum { LINK_FORMS = 12 };

typedef struct {
    Handler *enter_with_row, *enter_with_scalar, *enter_flushing;
    bool (*can_flush)(void); // as Denormals says: an emulated processor may not
    AnyFunction *links[HANDLER_COUNT][LINK_FORMS][2];
    AnyFunction *joints[SETTLINGS][2][ONWARDS][2]; // the second index is whether it stores
} LinkTable;

extern const LinkTable avx2_links, avx512_links;

// Does a link's whole statement with the ordinary ops, and returns its last link.
const ChainLink *redo_statement(const ChainLink *link, uint8_t *wave);
