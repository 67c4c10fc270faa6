// Micro-ops: the one meaning of each instruction, which the interpreter runs and SPIR-V is made
// from.
//
// A list is straight-line SSA for one lane, and an op's index names its value. An instruction's
// list reads every register before it writes any, and is ordered: pure ops, reads and memory
// accesses, then register writes, then events, then at most one op that changes the flow.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "base/vec.h"

// Floats are bit patterns. An f16 is the low half of a B32: ops ignore the high half and zero it.
typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_B32,
    TYPE_B64,
    TYPE_MASK, // a bit for each lane; always uniform; 32 or 64 bits wide, as the wave is
} UopType;

// X(KIND, name, class)
#define UOP_KINDS(X)                                                                               \
    X(CONST, "const", PURE) /* imm */                                                              \
    X(PARAM, "param", PURE) /* a function's parameter number imm */                                \
    X(CALL, "call", PURE)   /* `function` of the arguments */                                      \
    X(PART, "part", PURE)   /* (access): dword imm, from 1, of a wide LOAD or of an IMAGE */       \
    /* B32 or B64, wrapping. The logic ops, EQ, NE and SELECT take BOOL and MASK too */            \
    X(ADD, "+", PURE)                                                                              \
    X(SUB, "-", PURE)                                                                              \
    X(MUL, "*", PURE)                                                                              \
    X(UMULHI, "umulhi", PURE) /* B32 only, like SMULHI */                                          \
    X(SMULHI, "smulhi", PURE)                                                                      \
    X(AND, "&", PURE)                                                                              \
    X(OR, "|", PURE)                                                                               \
    X(XOR, "^", PURE)                                                                              \
    X(NOT, "~", PURE)                                                                              \
    X(SHL, "<<", PURE) /* the count is a B32, taken modulo the width */                            \
    X(SHR, ">>", PURE)                                                                             \
    X(SAR, "sar", PURE)                                                                            \
    X(UMIN, "umin", PURE)                                                                          \
    X(UMAX, "umax", PURE)                                                                          \
    X(SMIN, "smin", PURE)                                                                          \
    X(SMAX, "smax", PURE)                                                                          \
    X(POPCOUNT, "popcount", PURE) /* these four are B32 only */                                    \
    X(BITREV, "bitrev", PURE)                                                                      \
    X(FIND_LSB, "find_lsb", PURE) /* a bit's index, or -1 for 0 */                                 \
    X(FIND_MSB, "find_msb", PURE)                                                                  \
    X(EQ, "==", PURE)                                                                              \
    X(NE, "!=", PURE)                                                                              \
    X(ULT, "<", PURE)                                                                              \
    X(ULE, "<=", PURE)                                                                             \
    X(SLT, "slt", PURE)                                                                            \
    X(SLE, "sle", PURE)                                                                            \
    X(SELECT, "select", PURE) /* (BOOL, if true, if false); imm is 1 if it's nearly always true */ \
    X(PAIR, "pair", PURE)     /* (low, high) -> B64 */                                             \
    X(LOW, "low", PURE)                                                                            \
    X(HIGH, "high", PURE)                                                                          \
    X(TO_MASK, "mask", PURE)     /* a uniform number as wide as the wave -> MASK */                \
    X(FROM_MASK, "number", PURE) /* and back */                                                    \
    /* Floats, under `mode`. A NaN result is the first NaN source, quieted under mode.ieee or by   \
       FCONVERT. With none, or after 0 * inf, it's the negative default NaN. Flushing a result     \
       means rounding it as IEEE does, then zeroing a denormal */                                  \
    X(FADD, "fadd", FLOAT)                                                                         \
    X(FMUL, "fmul", FLOAT)                                                                         \
    X(FMA, "fma", FLOAT)   /* rounds once */                                                       \
    X(FMAD, "fmad", FLOAT) /* FMUL, then FADD */                                                   \
    X(FMIN, "fmin", FLOAT) /* -0 < +0; a NaN loses, unless it signals and mode.ieee is set */      \
    X(FMAX, "fmax", FLOAT)                                                                         \
    X(FCMP, "fcmp", FLOAT)         /* BOOL: whether the sources' Relation is among those in imm */ \
    X(FROUND, "fround", FLOAT)     /* to a whole number, in the direction of mode.round */         \
    X(FLDEXP, "ldexp", FLOAT)      /* (float, signed B32) */                                       \
    X(FCONVERT, "convert", FLOAT)  /* from FloatFormat imm to mode.format */                       \
    X(FROM_INT, "from_int", FLOAT) /* from a B32, signed if imm is 1 */                            \
    X(TO_INT, "to_int", FLOAT)     /* to such a B32: truncates, saturates, and makes a NaN 0 */    \
    X(FRCP, "rcp", FLOAT)                                                                          \
    X(FRSQ, "rsq", FLOAT)                                                                          \
    X(FSQRT, "sqrt", FLOAT)                                                                        \
    X(FEXP2, "exp2", FLOAT)                                                                        \
    X(FLOG2, "log2", FLOAT)                                                                        \
    X(FSIN, "sin_turns", FLOAT) /* the angle is in whole turns */                                  \
    X(FCOS, "cos_turns", FLOAT)                                                                    \
    /* Lanes. Every lane of the wave takes part, whatever EXEC says */                             \
    X(LANE, "lane", LANES)                                                                         \
    X(ACTIVE, "exec_bit", LANES)   /* this lane's bit of EXEC */                                   \
    X(LANE_BIT, "lane_bit", LANES) /* (MASK) -> this lane's bit */                                 \
    X(BALLOT, "ballot", LANES)     /* (BOOL) -> MASK */                                            \
    X(SHUFFLE, "shuffle", LANES)   /* (B32, lane below the wave size): uniform if the lane is */   \
    X(SCATTER, "scatter", LANES) /* (B32, lane, BOOL): what the highest sender sent here, or 0 */  \
    /* Register imm of a file. A scalar is B32, a MASK (one or two dwords), or REG_SCC as BOOL. */ \
    /* The indexed forms add a uniform B32. Out of range, they read 0 and drop the write. */       \
    X(GET_SCALAR, "get_scalar", READ)                                                              \
    X(GET_VECTOR, "get_vector", READ)                                                              \
    X(GET_SCALAR_AT, "get_scalar_at", READ)  /* (index) */                                         \
    X(GET_VECTOR_AT, "get_vector_at", READ)  /* (index) */                                         \
    X(SET_SCALAR, "set_scalar", WRITE)       /* (uniform value) */                                 \
    X(SET_VECTOR, "set_vector", WRITE)       /* (value, BOOL enable) */                            \
    X(SET_SCALAR_AT, "set_scalar_at", WRITE) /* (uniform value, index) */                          \
    X(SET_VECTOR_AT, "set_vector_at", WRITE) /* (value, BOOL enable, index) */                     \
    /* Memory, as `access` says: (address, BOOL active, BOOL in range, data...). A lane acts if    \
       both hold, and otherwise gets 0. Lanes act in ascending order; a uniform op acts once */    \
    X(LOAD, "load", MEMORY)     /* the first dword, zero-extended */                               \
    X(STORE, "store", MEMORY)   /* one B32 of data for each dword */                               \
    X(ATOMIC, "atomic", MEMORY) /* stores function(old, data...) and gives old; imm: AtomicKind */ \
    X(IMAGE, "image", MEMORY)   /* see image/op.h */                                               \
    X(EVENT, "event", EVENT)    /* (uniform B32): records EventKind imm */                         \
    X(BRANCH, "branch", FLOW)   /* (uniform BOOL): to address imm */                               \
    X(JUMP, "jump", FLOW)       /* (uniform B64 address) */                                        \
    X(BARRIER, "barrier", FLOW)                                                                    \
    X(YIELD, "yield", FLOW) /* ends the wave's turn */                                             \
    X(END, "end", FLOW)                                                                            \
    X(UNSUPPORTED, "unsupported", FLOW) /* a fault; the list's `name` says why */

typedef enum {
#define X(kind, name, class) UOP_##kind,
    UOP_KINDS(X)
#undef X
        UOP_KIND_COUNT
} UopKind;

typedef enum {
    CLASS_PURE,
    CLASS_FLOAT,
    CLASS_LANES,
    CLASS_READ,
    CLASS_MEMORY,
    CLASS_WRITE,
    CLASS_EVENT,
    CLASS_FLOW,
} UopClass;

typedef enum { FLOAT_F16, FLOAT_F32, FLOAT_F64 } FloatFormat;
typedef enum { ROUND_EVEN, ROUND_UP, ROUND_DOWN, ROUND_ZERO } Rounding; // the hardware's numbers
typedef enum { REL_LESS = 1, REL_EQUAL = 2, REL_GREATER = 4, REL_UNORDERED = 8 } Relation;

typedef union {
    struct {
        uint16_t format : 2; // FloatFormat
        uint16_t round : 2;  // Rounding
        uint16_t flush_in : 1, flush_out : 1, ieee : 1;
        // The processor's own operation, rounding to nearest, with whatever it makes of denormals
        // and NaNs. Only the exact functions of uop/float.h use this, where that can't show.
        uint16_t native : 1;
        // With flush_out, FMUL, FMA, FMAD, FLDEXP and FCONVERT round as if the exponent had no
        // lower limit. So a result just below the least normal number is flushed, and doesn't reach
        // it.
        uint16_t flush_tiny : 1;
        uint16_t keeps_signal : 1; // FCONVERT doesn't quiet a NaN
        // An inexact f32 FMA is made odd, so that it narrows to the f16 that the exact sum would.
        // `round` then only gives a zero its sign.
        uint16_t to_odd : 1;
        uint16_t unused : 5;
    };
    uint16_t bits;
} FloatMode;

typedef enum {
    SPACE_GLOBAL, // a B64 address, of which the low 48 bits count
    SPACE_LDS,    // a B32 address, like GDS
    SPACE_GDS,
} Space;

// Any alignment is allowed, but an atomic's address is a multiple of its size. Bytes outside the
// buffer where the access begins, or outside LDS or GDS, read 0 and aren't written.
typedef struct {
    uint8_t space; // Space
    uint8_t bytes; // 1, 2, or whole dwords up to 64
    bool faults;   // beginning outside every buffer is a fault
} Access;

// What an ATOMIC's function does, where a back end may have something quicker than calling it.
typedef enum {
    ATOMIC_OTHER,
    ATOMIC_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_UMIN,
    ATOMIC_UMAX,
    ATOMIC_SMIN,
    ATOMIC_SMAX,
} AtomicKind;

typedef enum {
    EVENT_MESSAGE,      // s_sendmsg's operand
    EVENT_MESSAGE_DATA, // the M0 that went with it
    EVENT_TRAP,
    EVENT_HALT,
    EVENT_TRACE_DATA,
    EVENT_GWS, // a global wave sync operation's resource
} EventKind;

typedef struct UopList UopList;

enum { ACCESS_ADDRESS, ACCESS_ACTIVE, ACCESS_IN_RANGE, ACCESS_DATA }; // a memory op's arguments

typedef struct {
    uint8_t kind; // UopKind
    uint8_t type; // UopType
    bool uniform; // the same in every lane of the guest's wave
    FloatMode mode;
    Access access;
    uint8_t arg_count;
    uint32_t first_arg; // in the list's `args`
    uint64_t imm;
    const UopList *function;
} Uop;

enum { UOP_MAX_PARAMS = 12 };

// An instruction's meaning, or a function. A function has only PURE and FLOAT ops and no masks; its
// parameters are its first ops, and it lasts as long as the process.
struct UopList {
    VEC(Uop) ops;
    VEC(uint16_t) args;
    unsigned wave_size; // 0 in a function

    char *name; // a function's name in GLSL, or why an instruction is unsupported
    const char *param_names[UOP_MAX_PARAMS];
    unsigned param_count;
    uint16_t result;
};

static inline UopClass uop_class(UopKind kind)
{
#define X(kind, name, class) CLASS_##class,
    static const uint8_t classes[] = {UOP_KINDS(X)};
#undef X
    return classes[kind];
}

const char *uop_name(UopKind kind);
unsigned uop_width(const UopList *list, UopType type); // in bits
void uop_list_free(UopList *list);

// The index of the op that gives argument `n`.
static inline unsigned uop_arg(const UopList *list, const Uop *op, unsigned n)
{
    return list->args.items[op->first_arg + n];
}

// The op that changes the flow, or NULL.
const Uop *uop_flow(const UopList *list);

// What a PURE or FLOAT op, other than PARAM and PART, gives in one lane. This is the reference that
// faster paths must match. Values are zero-extended to 64 bits, and a BOOL is 0 or 1.
uint64_t uop_evaluate(const UopList *list, const Uop *op, const uint64_t *args);
uint64_t uop_evaluate_quickly(const UopList *list, const Uop *op, const uint64_t *args); // the same
uint64_t uop_evaluate_function(const UopList *function, const uint64_t *args);
