// What opcode definitions are written with.
//
// A definition says what one lane computes. Its family's frame fetches the operands, applies the
// modifiers and writes the result, so none of that is repeated for each opcode.
#pragma once

#include "base/bits.h"
#include "isa/measured.h"
#include "isa/target_rules.h"
#include "lift/lift.h"
#include "uop/float.h"

// Rows of definitions leave out the param and traits that they don't need.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

typedef struct Lift Lift;

// Gives the result for the frame to write, or NO_VALUE if there's none or it has written it itself.
typedef Value Define(Lift *l, Value a, Value b, Value c);

#define DEFINE(name)                                                                               \
    static Value name(__attribute__((unused)) Lift *l, __attribute__((unused)) Value a,            \
                      __attribute__((unused)) Value b, __attribute__((unused)) Value c)

#define NO_VALUE ((Value){0})

// Traits, which steer the frame.
enum {
    SIGNED = 1 << 0,      // integers are signed
    REVERSED = 1 << 1,    // the first two sources trade places
    SETS_SCC = 1 << 2,    // SCC says whether the result is nonzero
    ON_MASKS = 1 << 3,    // the operands are lane masks if they're as wide as the wave
    FLUSHES = 1 << 4,     // denormals are flushed, whatever MODE says
    OWN_SOURCES = 1 << 5, // the definition fetches its sources itself
    INVERT_A = 1 << 6,    // for bitwise logic
    INVERT_B = 1 << 7,
    INVERT_RESULT = 1 << 8,
    LOW_HALF = 1 << 9, // the data is 16 bits of a register, whose other half is kept
    HIGH_HALF = 1 << 10,
    PACKED = 1 << 11,    // the definition runs on each half of the operands
    DOUBLE = 1 << 12,    // an atomic is 64 bits wide
    PER_LANE = 1 << 13,  // the address counts up by a dword for each lane
    PER_WAVE = 1 << 14,  // a scalar access to scratch
    TWICE = 1 << 15,     // a DS access has two elements
    STRIDE_64 = 1 << 16, // the same, with offsets in units of 64 elements
    FIXED = 1 << 17,     // SUPPORT_FIXED_VALUE
    RECORDED = 1 << 18,  // SUPPORT_EVENT
};

typedef struct {
    Define *define;
    const char *words; // what it does, to follow the mnemonic
    uint32_t param;    // lets opcodes share a definition, which says what it means
    uint32_t traits;
} Definition;

struct Lift {
    const LiftContext *context;
    const TargetRules *rules;
    const Inst *inst;
    UopList *uops;
    uint64_t address;
    uint32_t mode;
    unsigned param, traits; // the definition's

    // Set by the ALU frames.
    unsigned width;    // of the first source, in bits
    FloatMode in, out; // of the first source and of the result
    Value enable;      // the lanes that a vector result is written to

    // A vector definition may set these, where its opcode departs from the frame.
    Value true_infinity; // a BOOL: FP16_OVFL leaves an infinite result alone
    bool omod_in_any_denormal_mode, ignores_clamp, clears_high_half;
};

// Tables of definitions by opcode, and their frames.
extern const Definition scalar_definitions[OP_COUNT], control_definitions[OP_COUNT];
void frame_scalar(Lift *l, Define *define);

extern const Definition integer_definitions[OP_COUNT], float_definitions[OP_COUNT],
    conversion_definitions[OP_COUNT], lane_definitions[OP_COUNT], graphics_definitions[OP_COUNT];
const Definition *compare_definition(Opcode opcode);
void frame_vector(Lift *l, Define *define);

extern const Definition lds_definitions[OP_COUNT], memory_definitions[OP_COUNT];
const Definition *image_definition(Opcode opcode);

Value define_nothing(Lift *l, Value a, Value b, Value c); // SUPPORT_NO_OP
Value define_move(Lift *l, Value a, Value b, Value c);
Value define_logic(Lift *l, Value a, Value b, Value c); // param: the UopKind
Value define_shift(Lift *l, Value a, Value b, Value c); // param: the UopKind

// Bit counting on a B32 or a B64. A search gives -1 if it finds nothing.
Value count_ones(Value x);
Value lowest_one(Value x);
Value leading_zeros(Value x);
Value leading_sign_bits(Value x);

Value saturate(Value x, unsigned width, bool is_signed); // an integer, to fewer bits

// Whether `a` and `b` stand in one of `relations`.
Value compare_integers(unsigned relations, bool is_signed, Value a, Value b);

static inline bool has(const Lift *l, unsigned trait)
{
    return l->traits & trait;
}

static inline bool holds(const Lift *l, MeasuredRule rule)
{
    return rule_holds_unless(l->context->target.arch, rule, l->context->waived);
}

static inline uint64_t next_address(const Lift *l)
{
    return l->address + l->inst->size;
}

// ---- Registers and operands. Every read sees the state from before the instruction.

Value number(Lift *l, uint32_t bits);
Value truth(Lift *l, bool value);
Value emit(Lift *l, UopKind kind, UopType type, uint64_t imm, unsigned arg_count,
           const Value *args);
void unsupported(Lift *l, const char *why);

Value lane_id(Lift *l);
Value lane_active(Lift *l);
Value lane_bit(Lift *l, Value mask);
Value ballot(Lift *l, Value condition);
Value shuffle(Lift *l, Value value, Value lane);
Value first_active_lane(Lift *l); // 0 if there's none

Value get_scalar(Lift *l, unsigned reg, UopType type);
void set_scalar(Lift *l, unsigned reg, Value value);
Value get_vector(Lift *l, unsigned reg);
void set_vector(Lift *l, unsigned reg, Value value, Value enable);

unsigned type_width(OperandType type); // of one element, in bits
Value read_dword(Lift *l, const Operand *operand, unsigned n);
Value read_as(Lift *l, const Operand *operand, UopType type);
void write_dword(Lift *l, const Operand *operand, unsigned n, Value value); // in enabled lanes
void write_operand(Lift *l, const Operand *operand, Value value);

Value replace_half(Value old, bool high, Value half);
Value pack_halves(Value low, Value high);
Value extract(Value x, unsigned low, unsigned width, bool is_signed);
FloatMode float_mode(const Lift *l, FloatFormat format);
Value widen_half(Lift *l, Value half); // to f32, with its denormals as MODE has them for f16
Value fma_to_half(Lift *l, Value a, Value b, Value c); // of f32s, rounding once
FloatMode widening(const Lift *l, FloatMode to);       // for a conversion to a wider format
Value is_infinity(FloatFormat format, Value x);
Value change_sign(Value x, unsigned width, bool abs, bool neg);

// The first source through DPP's crossbar. Narrows `enable` to the lanes that may write.
Value fetch_through_dpp(Lift *l, Value value);

// The vector frame's own steps, for definitions whose registers it can't name.
Value modify_source(Lift *l, unsigned n, Value value);
Value packed_half(Lift *l, unsigned n, Value packed, bool high); // source n's for that half
Value place_result(Lift *l, Value value, Value old);
