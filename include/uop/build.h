// Building micro-ops as expressions: `add(shl(x, 2), y)`.
//
// A plain C integer may stand for any operand as long as one is a Value, whose type it takes. Equal
// ops are shared, constants are folded, and what nothing uses is dropped.
#pragma once

#include "uop/uop.h"

typedef struct {
    UopList *list; // NULL for a plain integer
    uint64_t id;   // the op's index, or that integer
} Value;

static inline Value value_itself(Value value)
{
    return value;
}

static inline Value value_of_integer(uint64_t bits)
{
    return (Value){NULL, bits};
}

#define VALUE(x) _Generic((x), Value : value_itself, default : value_of_integer)(x)

static inline const Uop *value_op(Value value)
{
    return &value.list->ops.items[value.id];
}

static inline UopType value_type(Value value)
{
    return value_op(value)->type;
}

bool value_is_constant(Value value, uint64_t *bits);

// Appends any op, working out `uniform`. The arguments are Values proper; integers become B32.
Value uop_emit(UopList *list, Uop op, unsigned arg_count, const Value *args);

// Drops dead ops and puts the rest in the order that uop.h promises. Values are stale afterwards.
void uop_finish(UopList *list);

Value constant(UopList *list, UopType type, uint64_t bits);
Value uop_unary(UopKind kind, Value a);
Value uop_binary(UopKind kind, Value a, Value b);
Value uop_select(Value condition, Value a, Value b); // B32 if both are integers

#define add(a, b) uop_binary(UOP_ADD, VALUE(a), VALUE(b))
#define sub(a, b) uop_binary(UOP_SUB, VALUE(a), VALUE(b))
#define mul(a, b) uop_binary(UOP_MUL, VALUE(a), VALUE(b))
#define umulhi(a, b) uop_binary(UOP_UMULHI, VALUE(a), VALUE(b))
#define smulhi(a, b) uop_binary(UOP_SMULHI, VALUE(a), VALUE(b))
#define band(a, b) uop_binary(UOP_AND, VALUE(a), VALUE(b))
#define bor(a, b) uop_binary(UOP_OR, VALUE(a), VALUE(b))
#define bxor(a, b) uop_binary(UOP_XOR, VALUE(a), VALUE(b))
#define bnot(a) uop_unary(UOP_NOT, a)
#define shl(a, b) uop_binary(UOP_SHL, VALUE(a), VALUE(b)) // an integer shifted is a B32
#define shr(a, b) uop_binary(UOP_SHR, VALUE(a), VALUE(b))
#define sar(a, b) uop_binary(UOP_SAR, VALUE(a), VALUE(b))
#define umin(a, b) uop_binary(UOP_UMIN, VALUE(a), VALUE(b))
#define umax(a, b) uop_binary(UOP_UMAX, VALUE(a), VALUE(b))
#define smin(a, b) uop_binary(UOP_SMIN, VALUE(a), VALUE(b))
#define smax(a, b) uop_binary(UOP_SMAX, VALUE(a), VALUE(b))
#define eq(a, b) uop_binary(UOP_EQ, VALUE(a), VALUE(b))
#define ne(a, b) uop_binary(UOP_NE, VALUE(a), VALUE(b))
#define ult(a, b) uop_binary(UOP_ULT, VALUE(a), VALUE(b))
#define ule(a, b) uop_binary(UOP_ULE, VALUE(a), VALUE(b))
#define slt(a, b) uop_binary(UOP_SLT, VALUE(a), VALUE(b))
#define sle(a, b) uop_binary(UOP_SLE, VALUE(a), VALUE(b))
#define ugt(a, b) ult(b, a)
#define uge(a, b) ule(b, a)
#define sgt(a, b) slt(b, a)
#define sge(a, b) sle(b, a)
#define pick(condition, a, b) uop_select(condition, VALUE(a), VALUE(b))
Value pick_usually(Value condition, Value usual,
                   Value rare); // which lets the interpreter bet on it
#define pair(low, high) uop_binary(UOP_PAIR, VALUE(low), VALUE(high))
#define low32(a) uop_unary(UOP_LOW, a)
#define high32(a) uop_unary(UOP_HIGH, a)
#define popcount(a) uop_unary(UOP_POPCOUNT, a)
#define bitrev(a) uop_unary(UOP_BITREV, a)
#define find_lsb(a) uop_unary(UOP_FIND_LSB, a)
#define find_msb(a) uop_unary(UOP_FIND_MSB, a)

Value ubits(Value a, unsigned low, unsigned width); // a field, zero-extended
Value sbits(Value a, unsigned low, unsigned width); // sign-extended
Value bit_set(Value a, unsigned bit);               // as a BOOL
Value zext64(Value a);
Value sext64(Value a);
Value find_msb64(Value a); // a B32

// A FLOAT op. Integers among the arguments are bit patterns of the first argument's type.
Value uop_float(UopKind kind, FloatMode mode, uint64_t imm, unsigned arg_count, const Value *args);

#define VALUES(...) sizeof((Value[]){__VA_ARGS__}) / sizeof(Value), ((Value[]){__VA_ARGS__})

#define float_op(kind, mode, ...) uop_float(kind, mode, 0, VALUES(__VA_ARGS__))
#define f_add(mode, a, b) float_op(UOP_FADD, mode, a, VALUE(b))
#define f_mul(mode, a, b) float_op(UOP_FMUL, mode, a, VALUE(b))
#define f_fma(mode, a, b, c) float_op(UOP_FMA, mode, a, VALUE(b), VALUE(c))
#define f_min(mode, a, b) float_op(UOP_FMIN, mode, a, VALUE(b))
#define f_max(mode, a, b) float_op(UOP_FMAX, mode, a, VALUE(b))
#define f_cmp(mode, relations, a, b) uop_float(UOP_FCMP, mode, relations, VALUES(a, VALUE(b)))
#define f_convert(mode, from, a) uop_float(UOP_FCONVERT, mode, from, VALUES(a))
#define f_from_int(mode, is_signed, a) uop_float(UOP_FROM_INT, mode, is_signed, VALUES(a))
#define f_to_int(mode, is_signed, a) uop_float(UOP_TO_INT, mode, is_signed, VALUES(a))

// A function's body names it, declares its parameters before any other op, and returns its result.
// It's built once for each `variant`, whose meaning is the body's own; variants need distinct
// names.
typedef Value UopBody(UopList *function, uint32_t variant);

void function_name(UopList *function, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
Value function_param(UopList *function, UopType type, const char *name);
const UopList *uop_function(UopBody *body, uint32_t variant);
Value uop_call(const UopList *function, unsigned arg_count, const Value *args);

#define call(body, variant, ...) uop_call(uop_function(body, variant), VALUES(__VA_ARGS__))
