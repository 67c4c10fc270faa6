// The vector ALU's floating-point arithmetic.
#include <float.h>

#include "frame.h"

static Value negated(FloatMode mode, Value x)
{
    return bxor(x, float_sign_bit(mode.format));
}

static Value magnitude(FloatMode mode, Value x)
{
    return band(x, float_sign_bit(mode.format) - 1);
}

static Value is_zero(FloatMode mode, Value x)
{
    return f_cmp(mode, REL_EQUAL, x, 0);
}

// param: the UopKind.
DEFINE(operation)
{
    Value sources[] = {a, b, c};
    return uop_float(l->param, l->out, 0, 1 + !!b.list + !!c.list, sources);
}

DEFINE(difference)
{
    Value minus_b = negated(l->out, b);
    bool swaps = has(l, REVERSED) && holds(l, RULE_SUBREV_NAN_ORDER);
    return swaps ? f_add(l->out, minus_b, a) : f_add(l->out, a, minus_b);
}

// Direct3D 9's rule: 0 times anything, even infinity or NaN, is +0.
DEFINE(legacy_product)
{
    Value zero = bor(is_zero(l->in, a), is_zero(l->in, b));
    // Zeroing the sources would be shorter, but lavapipe 26 then keeps a constant one's sign.
    return pick(zero, c.list ? f_add(l->out, c, 0) : VALUE(0), operation(l, a, b, c));
}

DEFINE(lighting_product)
{
    uint32_t lowest = f32_bits(-FLT_MAX);
    Value usable = band(f_cmp(l->in, REL_GREATER, b, lowest), f_cmp(l->in, REL_GREATER, c, 0));
    return pick(usable, legacy_product(l, a, b, NO_VALUE), lowest);
}

static Value choose(Lift *l, UopKind kind, Value a, Value b)
{
    FloatMode mode = l->out;
    if (l->rules->min_max_keep_denormals && mode.format != FLOAT_F16)
        mode.flush_in = mode.flush_out = false;
    if (holds(l, RULE_MIN_MAX_FLUSH_SOURCES))
        mode.flush_out = mode.flush_in;
    return float_op(kind, mode, a, b);
}

DEFINE(extreme)
{
    Value result = choose(l, l->param, a, b);
    return c.list ? choose(l, l->param, result, c) : result;
}

// param: when a is chosen.
DEFINE(legacy_extreme)
{
    return pick(f_cmp(l->in, l->param, a, b), a, b);
}

DEFINE(median)
{
    Value least = choose(l, UOP_FMIN, a, b);
    Value middle = choose(l, UOP_FMAX, least, choose(l, UOP_FMIN, choose(l, UOP_FMAX, a, b), c));
    Value any_nan = bor(f_cmp(l->in, REL_UNORDERED, a, b), float_is_nan(l->in.format, c));
    return pick(any_nan, choose(l, UOP_FMIN, least, c), middle);
}

DEFINE(whole_number)
{
    FloatMode mode = l->out;
    mode.round = l->param;
    return float_op(UOP_FROUND, mode, a);
}

DEFINE(fraction)
{
    return float_fract(l->out, a);
}

DEFINE(mantissa)
{
    return float_frexp_mantissa(l->out, a);
}

DEFINE(exponent)
{
    return float_frexp_exponent(l->in, a);
}

DEFINE(scaling)
{
    const Operand *power = &l->inst->src[1];
    uint64_t bits;
    if (l->width == 16 && power->kind == OPERAND_CONSTANT && holds(l, RULE_LDEXP_F16_CONSTANT) &&
        constant_value(l->context->target.arch, power->code, power->value, T_F16, &bits))
        b = modify_source(l, 1, number(l, bits));
    return float_op(UOP_FLDEXP, l->out, a, l->width == 16 ? sbits(b, 0, 16) : b);
}

// The transcendental unit has no rounding modes.
DEFINE(function_of)
{
    FloatMode mode = l->out;
    mode.round = ROUND_EVEN;
    return float_op(l->param, mode, a);
}

// The largest finite number has the bits of infinity less one.
DEFINE(finite_function)
{
    Value result = function_of(l, a, b, c);
    return pick(is_infinity(l->out.format, result), sub(result, 1), result);
}

DEFINE(legacy_function)
{
    Value result = function_of(l, a, b, c);
    return pick(is_infinity(l->out.format, result), band(result, float_sign_bit(l->out.format)),
                result);
}

DEFINE(trigonometric)
{
    if (l->rules->limits_angles) {
        Value size = magnitude(l->in, a);
        a = pick(band(ugt(size, f32_bits(256)), ult(size, f32_bits(__builtin_inff()))), 0, a);
    }
    return function_of(l, a, b, c);
}

DEFINE(division_scale)
{
    unsigned rules = holds(l, RULE_DIV_SCALE_BY_EXPONENTS) ? DIVIDE_BY_EXPONENTS : 0;
    Value scaled = float_div_scale_flag(l->out, rules, b, c);
    write_operand(l, &l->inst->sdst, ballot(l, band(scaled, l->enable)));
    return float_div_scale(l->out, rules, a, b, c);
}

DEFINE(division_fma)
{
    return float_div_fmas(l->out, a, b, c, lane_bit(l, get_scalar(l, REG_VCC, TYPE_MASK)));
}

DEFINE(division_fixup)
{
    if (l->width == 16 && holds(l, RULE_DIV_FIXUP_F16_LIMITS))
        l->true_infinity = bor(is_zero(l->in, b), is_infinity(FLOAT_F16, c));
    unsigned rules =
        (holds(l, RULE_DIV_FIXUP_KEEPS_DENORMALS) ? DIVIDE_KEEPS_DENORMALS : 0) |
        (l->width == 16 && holds(l, RULE_DIV_FIXUP_F16_OVERFLOWS) ? DIVIDE_F16_OVERFLOWS : 0);
    return float_div_fixup(l->out, rules, a, b, c);
}

DEFINE(range_reduction)
{
    return float_trig_preop(l->out, a, b);
}

enum { CUBE_FACE, CUBE_S, CUBE_T, CUBE_MAJOR };

// A zero is +0, but for z's when rounding down.
static Value doubled_axis(FloatMode mode, Value major, Value along_z)
{
    mode.flush_out = true;
    Value zero = mode.round == ROUND_DOWN ? pick(along_z, band(major, 0x80000000), 0) : VALUE(0);
    return pick(is_zero(mode, major), zero, f_add(mode, major, major));
}

DEFINE(cube)
{
    FloatMode mode = l->in;
    bool own_mode = holds(l, RULE_CUBE_IGNORES_DENORMAL_MODE);
    mode.flush_in |= own_mode;
    l->omod_in_any_denormal_mode = own_mode;
    Value x = a, y = b, z = c, size_x = magnitude(mode, x), size_y = magnitude(mode, y);
    unsigned at_least = REL_GREATER | REL_EQUAL;
    Value along_z = band(f_cmp(mode, at_least, magnitude(mode, z), size_x),
                         f_cmp(mode, at_least, magnitude(mode, z), size_y));
    Value along_y = f_cmp(mode, at_least, size_y, size_x);
    Value major = pick(along_z, z, pick(along_y, y, x)), negative = f_cmp(mode, REL_LESS, major, 0);
    Value flip = pick(negative, 0x80000000, 0), result;
    switch (l->param) {
    case CUBE_FACE:
        return f_from_int(mode, false, add(pick(along_z, 4, pick(along_y, 2, 0)), shr(flip, 31)));
    case CUBE_MAJOR:
        return own_mode ? doubled_axis(mode, major, along_z) : f_add(mode, major, major);
    case CUBE_S:
        result = pick(along_z, bxor(x, flip), pick(along_y, x, bxor(negated(mode, z), flip)));
        break;
    default: result = pick(band(bnot(along_z), along_y), bxor(z, flip), negated(mode, y)); break;
    }
    if (mode.ieee && holds(l, RULE_COPIES_QUIET))
        result = float_quieted(FLOAT_F32, result);
    return mode.flush_out && !own_mode ? float_flush(FLOAT_F32, result) : result;
}

Value widen_half(Lift *l, Value half)
{
    FloatMode mode = float_mode(l, FLOAT_F32);
    mode.flush_in = float_mode(l, FLOAT_F16).flush_in;
    return f_convert(widening(l, mode), FLOAT_F16, half);
}

Value fma_to_half(Lift *l, Value a, Value b, Value c)
{
    FloatMode wide = float_mode(l, FLOAT_F32), half = float_mode(l, FLOAT_F16);
    wide.to_odd = true;
    wide.round = half.round == ROUND_DOWN ? ROUND_DOWN : ROUND_EVEN;
    wide.flush_out = wide.flush_tiny = half.flush_in = false;
    return f_convert(half, FLOAT_F32, f_fma(wide, a, b, c));
}

// op_sel_hi makes a source an f16 and op_sel says which half; neg_hi means the absolute value.
static Value mixed_source(Lift *l, unsigned n)
{
    const Operand *source = &l->inst->src[n];
    bool is_half = l->inst->op_sel_hi >> n & 1;
    Value value = read_dword(l, source, 0);
    if (is_half)
        value = widen_half(l, shr(value, l->inst->op_sel >> n & 1 ? 16 : 0));
    return change_sign(value, 32, source->abs, source->neg);
}

// param: FMA or FMAD.
DEFINE(mixed_fma)
{
    Value x = mixed_source(l, 0), y = mixed_source(l, 1), z = mixed_source(l, 2);
    if (l->out.format == FLOAT_F32)
        return float_op(l->param, l->out, x, y, z);
    l->true_infinity =
        bor(bor(is_infinity(FLOAT_F32, x), is_infinity(FLOAT_F32, y)), is_infinity(FLOAT_F32, z));
    if (l->param == UOP_FMA && holds(l, RULE_MIX_ROUNDS_ONCE))
        return fma_to_half(l, x, y, z);
    return f_convert(l->out, FLOAT_F32, float_op(l->param, float_mode(l, FLOAT_F32), x, y, z));
}

DEFINE(dot_product)
{
    const Inst *inst = l->inst;
    Value total = inst->encoding == ENC_VOP3P
                      ? change_sign(read_dword(l, &inst->src[2], 0), 32, false, inst->src[2].neg)
                      : c;
    Value x[2], y[2];
    for (unsigned high = 0; high < 2; high++) {
        x[high] = packed_half(l, 0, a, high);
        y[high] = packed_half(l, 1, b, high);
    }
    l->ignores_clamp = holds(l, RULE_DOT_ROUNDS_ONCE);
    if (holds(l, RULE_DOT_ROUNDS_ONCE))
        return float_dot2(l->out.round, x, y, total);
    for (unsigned high = 0; high < 2; high++)
        total = f_add(l->out, total, f_mul(l->out, widen_half(l, x[high]), widen_half(l, y[high])));
    return total;
}

// clang-format off
#define F16_F32(name, ...) [OP_##name##_f16] = {__VA_ARGS__}, [OP_##name##_f32] = {__VA_ARGS__}
#define F32_F64(name, ...) [OP_##name##_f32] = {__VA_ARGS__}, [OP_##name##_f64] = {__VA_ARGS__}
#define EVERY(name, ...)   F16_F32(name, __VA_ARGS__), [OP_##name##_f64] = {__VA_ARGS__}

// The f32 forms flush denormals; the others follow MODE.
#define FUNCTION(name, words, kind)                                                                \
    [OP_##name##_f16] = {function_of, words, kind},                                                \
    [OP_##name##_f32] = {function_of, words, kind, FLUSHES}

const Definition float_definitions[OP_COUNT] = {
    EVERY(v_add,      operation,  "adds", UOP_FADD),
    EVERY(v_mul,      operation,  "multiplies", UOP_FMUL),
    F16_F32(v_sub,    difference, "takes a - b"),
    F16_F32(v_subrev, difference, "takes b - a", 0, REVERSED),
    EVERY(v_fma,      operation,  "takes a * b + c, rounding once", UOP_FMA),
    F16_F32(v_fmac,   operation,  "accumulates a * b, rounding once", UOP_FMA),
    F16_F32(v_fmamk,  operation,  "takes a * constant + c, rounding once", UOP_FMA),
    F16_F32(v_fmaak,  operation,  "takes a * b + constant, rounding once", UOP_FMA),
    [OP_v_pk_add_f16] =  {operation, "adds", UOP_FADD, PACKED},
    [OP_v_pk_mul_f16] =  {operation, "multiplies", UOP_FMUL, PACKED},
    [OP_v_pk_fma_f16] =  {operation, "takes a * b + c, rounding once", UOP_FMA, PACKED},
    [OP_v_pk_fmac_f16] = {operation, "accumulates a * b, rounding once", UOP_FMA, PACKED},
    [OP_v_mad_f16] =     {operation, "takes a * b + c, rounding twice", UOP_FMAD},
    [OP_v_mad_f32] =     {operation, "takes a * b + c, rounding twice and flushing denormals", UOP_FMAD, FLUSHES},
    [OP_v_mac_f32] =     {operation, "accumulates a * b, rounding twice and flushing denormals", UOP_FMAD, FLUSHES},
    [OP_v_madmk_f32] =   {operation, "takes a * constant + c, rounding twice and flushing denormals", UOP_FMAD, FLUSHES},
    [OP_v_madak_f32] =   {operation, "takes a * b + constant, rounding twice and flushing denormals", UOP_FMAD, FLUSHES},

    [OP_v_mul_legacy_f32] =  {legacy_product,   "multiplies, with 0 times anything 0", UOP_FMUL},
    [OP_v_mad_legacy_f32] =  {legacy_product,   "takes a * b + c, rounding twice, with 0 times anything 0", UOP_FMAD, FLUSHES},
    [OP_v_mac_legacy_f32] =  {legacy_product,   "accumulates a * b, rounding twice, with 0 times anything 0", UOP_FMAD, FLUSHES},
    [OP_v_fma_legacy_f32] =  {legacy_product,   "takes a * b + c, rounding once, with 0 times anything 0", UOP_FMA},
    [OP_v_fmac_legacy_f32] = {legacy_product,   "accumulates a * b, rounding once, with 0 times anything 0", UOP_FMA},
    [OP_v_mullit_f32] =      {lighting_product, "multiplies for lighting: the lowest float unless c is positive", UOP_FMUL},

    [OP_v_fma_mix_f32] =   {mixed_fma,   "takes a * b + c of any mix of f16 and f32", UOP_FMA, OWN_SOURCES},
    [OP_v_fma_mixlo_f16] = {mixed_fma,   "takes a * b + c of any mix of f16 and f32, into the low half", UOP_FMA, OWN_SOURCES | LOW_HALF},
    [OP_v_fma_mixhi_f16] = {mixed_fma,   "takes a * b + c of any mix of f16 and f32, into the high half", UOP_FMA, OWN_SOURCES | HIGH_HALF},
    [OP_v_mad_mix_f32] =   {mixed_fma,   "takes a * b + c of any mix of f16 and f32, rounding twice", UOP_FMAD, OWN_SOURCES},
    [OP_v_mad_mixlo_f16] = {mixed_fma,   "takes a * b + c of any mix of f16 and f32, rounding twice, into the low half", UOP_FMAD, OWN_SOURCES | LOW_HALF},
    [OP_v_mad_mixhi_f16] = {mixed_fma,   "takes a * b + c of any mix of f16 and f32, rounding twice, into the high half", UOP_FMAD, OWN_SOURCES | HIGH_HALF},
    [OP_v_dot2_f32_f16] =  {dot_product, "adds the dot product of halves to c"},
    [OP_v_dot2c_f32_f16] = {dot_product, "accumulates the dot product of halves"},

    EVERY(v_min,    extreme, "takes the minimum, ignoring a NaN", UOP_FMIN),
    EVERY(v_max,    extreme, "takes the maximum, ignoring a NaN", UOP_FMAX),
    F16_F32(v_min3, extreme, "takes the minimum of three, ignoring NaNs", UOP_FMIN),
    F16_F32(v_max3, extreme, "takes the maximum of three, ignoring NaNs", UOP_FMAX),
    F16_F32(v_med3, median,  "takes the median of three, or the minimum if one is a NaN"),
    [OP_v_pk_min_f16] =     {extreme,        "takes the minimum, ignoring a NaN", UOP_FMIN, PACKED},
    [OP_v_pk_max_f16] =     {extreme,        "takes the maximum, ignoring a NaN", UOP_FMAX, PACKED},
    [OP_v_min_legacy_f32] = {legacy_extreme, "takes a if a < b, else b", REL_LESS},
    [OP_v_max_legacy_f32] = {legacy_extreme, "takes a if a >= b, else b", REL_GREATER | REL_EQUAL},

    EVERY(v_trunc,      whole_number, "rounds toward zero", ROUND_ZERO),
    EVERY(v_ceil,       whole_number, "rounds up", ROUND_UP),
    EVERY(v_floor,      whole_number, "rounds down", ROUND_DOWN),
    EVERY(v_rndne,      whole_number, "rounds to the nearest whole number, ties to even", ROUND_EVEN),
    EVERY(v_fract,      fraction,     "takes a - floor(a), always below 1"),
    EVERY(v_frexp_mant, mantissa,     "takes the mantissa, from 0.5 up to 1"),
    EVERY(v_ldexp,      scaling,      "multiplies by 2 to the power b"),
    F32_F64(v_frexp_exp_i32, exponent, "takes the exponent that goes with the mantissa"),
    [OP_v_frexp_exp_i16_f16] = {exponent, "takes the exponent that goes with the mantissa"},

    FUNCTION(v_rcp,  "takes 1 / a", UOP_FRCP),
    FUNCTION(v_rsq,  "takes 1 / sqrt(a)", UOP_FRSQ),
    FUNCTION(v_sqrt, "takes the square root", UOP_FSQRT),
    FUNCTION(v_exp,  "takes 2 to the power a", UOP_FEXP2),
    FUNCTION(v_log,  "takes the base-2 logarithm", UOP_FLOG2),
    F16_F32(v_sin, trigonometric, "takes sin(2 * pi * a)", UOP_FSIN),
    F16_F32(v_cos, trigonometric, "takes cos(2 * pi * a)", UOP_FCOS),
    [OP_v_rcp_f64] =        {function_of,     "takes 1 / a", UOP_FRCP},
    [OP_v_rsq_f64] =        {function_of,     "takes 1 / sqrt(a)", UOP_FRSQ},
    [OP_v_sqrt_f64] =       {function_of,     "takes the square root", UOP_FSQRT},
    [OP_v_rcp_iflag_f32] =  {function_of,     "takes 1 / a, for integer division", UOP_FRCP, FLUSHES},
    [OP_v_exp_legacy_f32] = {function_of,     "takes 2 to the power a", UOP_FEXP2, FLUSHES},
    [OP_v_log_legacy_f32] = {function_of,     "takes the base-2 logarithm", UOP_FLOG2, FLUSHES},
    [OP_v_rcp_clamp_f32] =  {finite_function, "takes 1 / a, with the largest float for infinity", UOP_FRCP, FLUSHES},
    [OP_v_rcp_clamp_f64] =  {finite_function, "takes 1 / a, with the largest float for infinity", UOP_FRCP},
    [OP_v_rsq_clamp_f32] =  {finite_function, "takes 1 / sqrt(a), with the largest float for infinity", UOP_FRSQ, FLUSHES},
    [OP_v_rsq_clamp_f64] =  {finite_function, "takes 1 / sqrt(a), with the largest float for infinity", UOP_FRSQ},
    [OP_v_log_clamp_f32] =  {finite_function, "takes the base-2 logarithm, with the largest float for infinity", UOP_FLOG2, FLUSHES},
    [OP_v_rcp_legacy_f32] = {legacy_function, "takes 1 / a, with 0 for infinity", UOP_FRCP, FLUSHES},
    [OP_v_rsq_legacy_f32] = {legacy_function, "takes 1 / sqrt(a), with 0 for infinity", UOP_FRSQ, FLUSHES},

    F32_F64(v_div_scale, division_scale, "scales a division's operand so that no step underflows"),
    F32_F64(v_div_fmas,  division_fma,   "takes a division's last a * b + c, scaled back where VCC is set"),
    EVERY(v_div_fixup,   division_fixup, "gives a quotient its sign and special cases"),
    [OP_v_trig_preop_f64] = {range_reduction, "takes 53 bits of 2 / pi, to reduce a large angle"},

    [OP_v_cubeid_f32] = {cube, "takes the cube face that a direction points at", CUBE_FACE},
    [OP_v_cubesc_f32] = {cube, "takes a direction's S on its cube face", CUBE_S},
    [OP_v_cubetc_f32] = {cube, "takes a direction's T on its cube face", CUBE_T},
    [OP_v_cubema_f32] = {cube, "takes twice a direction's major axis", CUBE_MAJOR},
};
// clang-format on
