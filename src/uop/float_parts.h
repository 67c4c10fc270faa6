// What the files behind uop/float.h share: the formats' constants, variants, and small expressions.
#pragma once

#include "base/bits.h"
#include "uop/float.h"

typedef struct {
    const char *name;
    unsigned width, fraction; // in bits
    int bias;
    uint64_t sign, infinity, quiet, one, min_normal;
} FloatLayout;

extern const FloatLayout float_layouts[FLOAT_F64 + 1];

// Everything that a function is specialised on. Callers leave out what makes no difference to it,
// so that one name stands for one function.
typedef union {
    struct {
        FloatMode mode;
        uint8_t kind; // UopKind
        uint8_t imm : 4;
        uint8_t fused : 1, kept32 : 1, kept64 : 1; // the FloatFacts
        uint8_t unused : 1;
    };
    uint32_t bits;
} Variant;

static inline uint32_t format_variant(FloatFormat format)
{
    return (Variant){.mode.format = format}.bits;
}

static inline uint32_t rounding_variant(FloatMode mode)
{
    return (Variant){.mode = {.format = mode.format, .round = mode.round}}.bits;
}

static inline bool flushes_tiny(FloatMode mode)
{
    return mode.flush_out && mode.flush_tiny;
}

// For a function that rounds a result, and flushes it only as flush_tiny asks.
static inline uint32_t packing_variant(FloatMode mode)
{
    Variant variant = {.bits = rounding_variant(mode)};
    variant.mode.flush_out = variant.mode.flush_tiny = flushes_tiny(mode);
    return variant.bits;
}

static inline uint32_t mode_variant(FloatMode mode)
{
    return (Variant){.mode = mode}.bits;
}

// For a function that never quiets a NaN.
static inline uint32_t unquieting_variant(FloatMode mode)
{
    mode.ieee = false;
    return mode_variant(mode);
}

// Whether the device's own operations on the variant's format keep denormals.
static inline bool denormals_kept(Variant variant)
{
    return variant.mode.format == FLOAT_F32 ? variant.kept32
                                            : variant.mode.format == FLOAT_F64 && variant.kept64;
}

static inline FloatMode native(FloatFormat format)
{
    return (FloatMode){.format = format, .native = true};
}

// It holds any product of two numbers of `format` exactly, and as a normal number.
static inline FloatFormat wider(FloatFormat format)
{
    return format == FLOAT_F16 ? FLOAT_F32 : FLOAT_F64;
}

// float.c
void name_function(UopList *function, FloatMode mode, const char *name); // like f32_add_rup_ftz
Value float_param(UopList *function, FloatFormat format, const char *name);
Value significant_bits(FloatFormat format, Value x); // drops what lies above an f16
Value float_source(FloatMode mode, Value x);         // that, and flushed if the mode says so
Value float_result(FloatMode mode, Value x);

// float_bits.c
Value bits_like(Value like, uint64_t bits);
Value sign_of(FloatFormat format, Value x); // the sign bit, in place
Value magnitude_of(FloatFormat format, Value x);
Value exponent_field(FloatFormat format, Value x); // a B32
Value negated(FloatFormat format, Value x);
Value has_sign(FloatFormat format, Value x);
Value is_zero(FloatFormat format, Value x);
Value is_infinite(FloatFormat format, Value x);
Value is_finite(FloatFormat format, Value x);
Value is_ordinary(FloatFormat format, Value x); // finite, and not zero
Value is_nan(FloatFormat format, Value x);
Value default_nan(FloatFormat format, Value like);
Value passed_on(FloatMode mode, Value nan); // a source's NaN as a result
// `result`, or if that is any NaN, the one that the guest makes from these flushed sources. Three
// are those of a * b + c.
Value with_guest_nan(FloatMode mode, Value result, unsigned count, const Value *sources);
// A finite x other than 0 is normal_significand * 2^(normal_exponent - bias - fraction bits).
Value normal_exponent(FloatFormat format, Value x);
Value normal_significand(FloatFormat format, Value x);
// Whether a directed rounding takes a number of this sign away from zero.
Value rounds_away(Rounding round, Value negative);
// `bits` >> `count`, rounded as the magnitude of a number of this sign is.
Value shift_rounding(Rounding round, Value negative, Value bits, Value count);
// The magnitude that an overflow gives.
Value overflow_limit(FloatMode mode, Value negative, Value like);

// The rest compute an op from sources that are already flushed. Where its result is a NaN they give
// any NaN, and they leave a denormal result to be flushed, unless flush_tiny is set.
typedef Value FloatCompute(Variant variant, const Value *sources);

// float_convert.c
Value widen(Variant variant, Value x);                    // exactly, to the wider format
Value narrow(Variant variant, FloatFormat from, Value x); // to the variant's format
Value native_round(FloatFormat format, Rounding round, Value x);
FloatCompute compute_convert, compute_from_int, compute_to_int, compute_round;

// float_arithmetic.c
Value native_product(FloatFormat format, Value a, Value b);
Value native_sum(FloatFormat format, Value a, Value b);
Value sum_error(FloatFormat format, Value a, Value b, Value sum); // what rounding a + b lost
// a + b, with an inexact sum made odd, so that rounding it to a narrower format rounds only once.
Value odd_sum(FloatMode mode, Value a, Value b);
FloatCompute compute_add, compute_mul, compute_fma, compute_mad, compute_ldexp;

// float_soft.c: f64 in integer arithmetic.
enum { SOFT_POINT = 62 }; // soft_pack rounds significand * 2^(exponent - bias - SOFT_POINT)
Value soft_pack(FloatMode mode, Value sign, Value exponent, Value significand);
Value soft_add(FloatMode mode, Value a, Value b);
Value soft_mul(FloatMode mode, Value a, Value b);
Value soft_fma(FloatMode mode, Value a, Value b, Value c, Value scale); // times 2^scale
Value soft_ldexp(FloatMode mode, Value x, Value scale);

// float_compare.c
FloatCompute compute_compare, compute_min_max;

// float_transcendental.c
FloatCompute compute_transcendental;
