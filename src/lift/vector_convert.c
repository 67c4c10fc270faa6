// The vector ALU's conversions and packing.
#include "format.h"

static Value convert(Lift *l, FloatMode to, Value x)
{
    to.flush_in = l->in.flush_in;
    return f_convert(to.format > l->in.format ? widening(l, to) : to, l->in.format, x);
}

DEFINE(float_to_float)
{
    FloatMode to = l->out;
    if (!l->rules->converts_by_half_mode) {
        l->in.flush_in &= l->in.format != FLOAT_F16;
        to.flush_out &= to.format != FLOAT_F16;
        to.round = float_mode(l, FLOAT_F32).round;
        l->clears_high_half = !(l->inst->op_sel & 8);
    }
    return convert(l, to, a);
}

DEFINE(integer_to_float)
{
    return f_from_int(l->out, has(l, SIGNED), a);
}

DEFINE(float_to_integer)
{
    Value result = f_to_int(l->in, has(l, SIGNED), a);
    return l->width == 16 ? saturate(result, 16, has(l, SIGNED)) : result;
}

static Value round_down(FloatMode mode, Value x)
{
    mode.round = ROUND_DOWN;
    return float_op(UOP_FROUND, mode, x);
}

// Unlike the truncating conversions, this saturates a NaN by its sign.
DEFINE(floor_to_integer)
{
    return pick(float_is_nan(FLOAT_F32, a), bxor(sar(a, 31), INT32_MAX),
                f_to_int(l->in, true, round_down(l->in, a)));
}

// Rounding the sum down keeps it from reaching a whole number that the exact sum falls short of.
DEFINE(nearest_integer)
{
    FloatMode down = l->in;
    down.round = ROUND_DOWN;
    return floor_to_integer(l, f_add(down, a, f32_bits(0.5F)), b, c);
}

DEFINE(byte_to_float)
{
    return f_from_int(l->out, false, ubits(a, 8 * l->param, 8));
}

DEFINE(sixteenths)
{
    return f_mul(l->out, f_from_int(l->out, true, sbits(a, 0, 4)), f32_bits(0.0625F));
}

DEFINE(insert_byte)
{
    Value byte = umin(f_to_int(l->in, false, float_op(UOP_FROUND, l->in, a)), 255), at = shl(b, 3);
    return bor(band(c.list ? c : read_dword(l, &l->inst->dst, 0), bnot(shl(255, at))),
               shl(byte, at));
}

static Value normalized(Lift *l, Value x)
{
    if (l->width == 16)
        x = convert(l, float_mode(l, FLOAT_F32), x);
    return float_to_norm(x, number(l, has(l, SIGNED) ? INT16_MAX : UINT16_MAX),
                         truth(l, has(l, SIGNED)));
}

DEFINE(float_to_normalized)
{
    Value low = normalized(l, a);
    return b.list ? pack_halves(low, normalized(l, b)) : low;
}

DEFINE(pack_truncated)
{
    FloatMode half = float_mode(l, FLOAT_F16);
    half.round = ROUND_ZERO;
    half.flush_out &= l->rules->converts_by_half_mode;
    Value low = convert(l, half, a);
    return pack_halves(low, convert(l, half, b));
}

static Value copied_half(Lift *l, Value half)
{
    if (l->in.flush_in || (l->in.flush_out && !holds(l, RULE_PACK_FLUSHES_SOURCES)))
        half = float_flush(FLOAT_F16, band(half, 0xFFFF));
    return l->in.ieee && holds(l, RULE_COPIES_QUIET) ? float_quieted(FLOAT_F16, half) : half;
}

DEFINE(pack_floats)
{
    Value low = copied_half(l, a);
    return pack_halves(low, copied_half(l, b));
}

DEFINE(pack_saturated)
{
    return pack_halves(saturate(a, 16, has(l, SIGNED)), saturate(b, 16, has(l, SIGNED)));
}

DEFINE(pack_bytes)
{
    l->clears_high_half = holds(l, RULE_SAT_PK_CLEARS_HIGH);
    return bor(smin(smax(sbits(a, 0, 16), 0), 255), shl(smin(smax(sar(a, 16), 0), 255), 8));
}

// clang-format off
const Definition conversion_definitions[OP_COUNT] = {
    [OP_v_cvt_f16_f32] = {float_to_float, "converts an f32 to f16"},
    [OP_v_cvt_f32_f16] = {float_to_float, "converts an f16 to f32"},
    [OP_v_cvt_f32_f64] = {float_to_float, "converts an f64 to f32"},
    [OP_v_cvt_f64_f32] = {float_to_float, "converts an f32 to f64"},

    [OP_v_cvt_f16_i16] =    {integer_to_float, "converts a signed integer to f16", 0, SIGNED},
    [OP_v_cvt_f32_i32] =    {integer_to_float, "converts a signed integer to f32", 0, SIGNED},
    [OP_v_cvt_f64_i32] =    {integer_to_float, "converts a signed integer to f64", 0, SIGNED},
    [OP_v_cvt_f16_u16] =    {integer_to_float, "converts an unsigned integer to f16"},
    [OP_v_cvt_f32_u32] =    {integer_to_float, "converts an unsigned integer to f32"},
    [OP_v_cvt_f64_u32] =    {integer_to_float, "converts an unsigned integer to f64"},
    [OP_v_cvt_f32_ubyte0] = {byte_to_float,    "converts byte 0 to f32", 0},
    [OP_v_cvt_f32_ubyte1] = {byte_to_float,    "converts byte 1 to f32", 1},
    [OP_v_cvt_f32_ubyte2] = {byte_to_float,    "converts byte 2 to f32", 2},
    [OP_v_cvt_f32_ubyte3] = {byte_to_float,    "converts byte 3 to f32", 3},
    [OP_v_cvt_off_f32_i4] = {sixteenths,       "converts a signed nibble of sixteenths to f32"},

    [OP_v_cvt_i16_f16] =     {float_to_integer, "truncates to a signed integer, saturating", 0, SIGNED},
    [OP_v_cvt_i32_f32] =     {float_to_integer, "truncates to a signed integer, saturating", 0, SIGNED},
    [OP_v_cvt_i32_f64] =     {float_to_integer, "truncates to a signed integer, saturating", 0, SIGNED},
    [OP_v_cvt_u16_f16] =     {float_to_integer, "truncates to an unsigned integer, saturating"},
    [OP_v_cvt_u32_f32] =     {float_to_integer, "truncates to an unsigned integer, saturating"},
    [OP_v_cvt_u32_f64] =     {float_to_integer, "truncates to an unsigned integer, saturating"},
    [OP_v_cvt_flr_i32_f32] = {floor_to_integer, "rounds down to a signed integer, saturating"},
    [OP_v_cvt_rpi_i32_f32] = {nearest_integer,  "rounds to a signed integer, ties up, saturating"},

    [OP_v_cvt_norm_i16_f16] =   {float_to_normalized, "converts a float to snorm16", 0, SIGNED},
    [OP_v_cvt_norm_u16_f16] =   {float_to_normalized, "converts a float to unorm16"},
    [OP_v_cvt_pknorm_i16_f16] = {float_to_normalized, "packs two floats as snorm16", 0, SIGNED},
    [OP_v_cvt_pknorm_i16_f32] = {float_to_normalized, "packs two floats as snorm16", 0, SIGNED},
    [OP_v_cvt_pknorm_u16_f16] = {float_to_normalized, "packs two floats as unorm16"},
    [OP_v_cvt_pknorm_u16_f32] = {float_to_normalized, "packs two floats as unorm16"},
    [OP_v_cvt_pkrtz_f16_f32] =  {pack_truncated,      "packs two f32 as f16, rounding toward zero"},
    [OP_v_pack_b32_f16] =       {pack_floats,         "packs two f16"},
    [OP_v_cvt_pk_i16_i32] =     {pack_saturated,      "packs two signed integers, saturating", 0, SIGNED},
    [OP_v_cvt_pk_u16_u32] =     {pack_saturated,      "packs two unsigned integers, saturating"},
    [OP_v_sat_pk_u8_i16] =      {pack_bytes,          "packs two signed halves as unsigned bytes, saturating"},
    [OP_v_cvt_pk_u8_f32] =      {insert_byte,         "rounds a float into byte b of c"},
    [OP_v_cvt_pkaccum_u8_f32] = {insert_byte,         "rounds a float into byte b of the destination"},
};
// clang-format on
