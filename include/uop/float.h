// The guest's floating point, bit for bit, as functions made of simpler micro-ops.
#pragma once

#include "uop/build.h"

// What a processor's own operations can be trusted with, beyond rounding normal numbers to nearest.
// All false is right for any device.
typedef struct {
    bool fma32_fused, fma64_fused;
    bool denormals32_kept, denormals64_kept;
} FloatFacts;

// The function that gives FLOAT op `op`'s exact result from the same arguments. It and the
// functions that it calls have no FLOAT op that isn't `native`.
const UopList *float_exact_function(const Uop *op, FloatFacts facts);

static inline UopType float_type(FloatFormat format)
{
    return format == FLOAT_F64 ? TYPE_B64 : TYPE_B32;
}

uint64_t float_bits(FloatFormat format, double value);
uint64_t float_sign_bit(FloatFormat format);

// AMD's operations that are no micro-op. Each is a call to a named function.
Value float_is_nan(FloatFormat format, Value x);
Value float_flush(FloatFormat format, Value x);                // a denormal becomes a signed zero
Value float_class(FloatFormat format, Value x, Value classes); // v_cmp_class
Value float_clamp(FloatFormat format, bool nan_to_zero, Value x); // to [0, 1]
Value float_fract(FloatMode mode, Value x);
Value float_frexp_mantissa(FloatMode mode, Value x);
Value float_frexp_exponent(FloatMode mode, Value x); // a signed B32
Value float_trig_preop(FloatMode mode, Value x, Value segment);
Value float_quieted(FloatFormat format, Value x); // any other number stays
Value float_dot2(Rounding round, const Value a[2], const Value b[2], Value c); // v_dot2_f32_f16

// Where hardware's steps of division differ from the manuals'. See isa/measured/alu.def.
enum { DIVIDE_BY_EXPONENTS = 1, DIVIDE_KEEPS_DENORMALS = 2, DIVIDE_F16_OVERFLOWS = 4 };

Value float_div_scale(FloatMode mode, unsigned rules, Value x, Value denominator, Value numerator);
Value float_div_scale_flag(FloatMode mode, unsigned rules, Value denominator,
                           Value numerator); // a BOOL
Value float_div_fmas(FloatMode mode, Value a, Value b, Value c, Value scaled);
Value float_div_fixup(FloatMode mode, unsigned rules, Value quotient, Value denominator,
                      Value numerator);
