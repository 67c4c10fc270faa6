// The operations with which library code takes an argument apart: fract, frexp and trig_preop.
#include "float_parts.h"

static uint32_t flush_variant(FloatMode mode)
{
    mode.flush_out = mode.flush_in;
    mode.round = ROUND_EVEN;
    return mode_variant(mode);
}

static Value fract_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    uint64_t one = float_layouts[mode.format].one;
    name_function(function, mode, "fract");
    Value x = float_param(function, mode.format, "x");
    FloatMode down = mode;
    down.round = ROUND_DOWN;
    Value rest = f_add(mode, x, negated(mode.format, float_op(UOP_FROUND, down, x)));
    return pick(eq(rest, one), one - 1, rest);
}

Value float_fract(FloatMode mode, Value x)
{
    return call(fract_body, mode_variant(mode), x);
}

static Value frexp_mantissa_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    const FloatLayout *layout = &float_layouts[mode.format];
    name_function(function, mode, "frexp_mantissa");
    Value x = float_source(mode, float_param(function, mode.format, "x"));
    Value half_to_one =
        add(normal_significand(mode.format, x), layout->one - 2 * layout->min_normal);
    return pick(is_ordinary(mode.format, x), bor(sign_of(mode.format, x), half_to_one),
                pick(is_nan(mode.format, x), passed_on(mode, x), x));
}

Value float_frexp_mantissa(FloatMode mode, Value x)
{
    return call(frexp_mantissa_body, flush_variant(mode), x);
}

static Value frexp_exponent_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "frexp_exponent");
    Value x = float_source(mode, float_param(function, mode.format, "x"));
    return pick(is_ordinary(mode.format, x),
                sub(normal_exponent(mode.format, x), float_layouts[mode.format].bias - 1), 0);
}

Value float_frexp_exponent(FloatMode mode, Value x)
{
    mode.ieee = false;
    return call(frexp_exponent_body, flush_variant(mode), x);
}

// Word `index` of the first 1,201 bits of 2/pi after the point.
static Value two_over_pi_body(UopList *function, uint32_t variant)
{
    static const uint64_t words[] = {
        0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
        0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484,
        0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F,
        0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B,
        0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B0000,
    };
    (void)variant;
    function_name(function, "two_over_pi");
    Value index = function_param(function, TYPE_B32, "index");
    Value word = constant(function, TYPE_B64, 0);
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        word = pick(eq(index, i), words[i], word);
    return word;
}

// 53 bits of 2/pi, from where they stop mattering to the whole turns in x.
static Value trig_preop_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "trig_preop");
    Value x = float_param(function, FLOAT_F64, "x");
    Value segment = function_param(function, TYPE_B32, "segment");

    Value exponent = exponent_field(FLOAT_F64, x);
    Value start = add(mul(band(segment, 31), 53), smax(sub(exponent, 1077), 0));
    Value first = call(two_over_pi_body, 0, shr(start, 6));
    Value second = call(two_over_pi_body, 0, add(shr(start, 6), 1));
    Value window = bor(shl(first, start), shr(shr(second, 1), bnot(start)));
    Value scale = sub(pick(uge(exponent, 1968), 128 - 53, -53), start);
    Value biased = add(scale, float_layouts[FLOAT_F64].bias + SOFT_POINT);
    return float_result(mode, soft_pack(mode, bits_like(x, 0), biased, shr(window, 64 - 53)));
}

Value float_trig_preop(FloatMode mode, Value x, Value segment)
{
    return call(trig_preop_body, unquieting_variant(mode), x, segment);
}
