// Conversions between the float formats and integers, and rounding to whole numbers.
#include "float_parts.h"

#include <math.h>

// Moves a bit pattern between the integer types of two formats.
static Value retyped(FloatFormat to, Value x)
{
    if (float_type(to) == value_type(x))
        return x;
    return to == FLOAT_F64 ? zext64(x) : low32(x);
}

// Shifts bits up into a wider format, or down into a narrower one.
static Value moved(FloatFormat to, Value x, int distance)
{
    return distance >= 0 ? shl(retyped(to, x), distance) : retyped(to, shr(x, -distance));
}

static Value moved_sign(FloatFormat to, FloatFormat from, Value x)
{
    return moved(to, sign_of(from, x), (int)(float_layouts[to].width - float_layouts[from].width));
}

// What to add to a magnitude, once its fraction is in place, to give it the wide format's bias.
static uint64_t bias_difference(const FloatLayout *wide, const FloatLayout *slim)
{
    return (uint64_t)(wide->bias - slim->bias) << wide->fraction;
}

static int least_exponent(const FloatLayout *layout)
{
    return 1 - layout->bias - (int)layout->fraction;
}

static Value widen_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    FloatFormat from = mode.format;
    FloatFormat to = wider(from);
    const FloatLayout *slim = &float_layouts[from];
    const FloatLayout *wide = &float_layouts[to];
    name_function(function, mode, "widen");
    Value x = float_param(function, from, "x");

    Value magnitude = magnitude_of(from, x);
    Value denormal = f_mul(native(to), f_from_int(native(to), true, magnitude),
                           float_bits(to, ldexp(1, least_exponent(slim))));
    Value rebias = pick(is_finite(from, x), bits_like(denormal, bias_difference(wide, slim)),
                        2 * bias_difference(wide, slim));
    Value normal = add(moved(to, magnitude, wide->fraction - slim->fraction), rebias);
    return bor(pick(ult(magnitude, slim->min_normal), denormal, normal), moved_sign(to, from, x));
}

Value widen(Variant variant, Value x)
{
    if (variant.mode.format == FLOAT_F32 && (variant.kept32 || variant.mode.flush_in))
        return f_convert(native(FLOAT_F64), FLOAT_F32, x);
    return call(widen_body, format_variant(variant.mode.format), x);
}

Value native_round(FloatFormat format, Rounding round, Value x)
{
    FloatMode mode = native(format);
    mode.round = round;
    return float_op(UOP_FROUND, mode, x);
}

// A magnitude up to the least normal number of mode.format, as a count of its least denormal.
static Value narrow_tiny(FloatMode mode, FloatFormat from, Value negative, Value magnitude)
{
    const FloatLayout *wide = &float_layouts[from];
    uint64_t scale = float_bits(from, ldexp(1, -least_exponent(&float_layouts[mode.format])));
    Value units = f_mul(native(from), magnitude, scale);
    if (mode.round == ROUND_EVEN) {
        units = native_round(from, ROUND_EVEN, units);
    } else if (mode.round != ROUND_ZERO) {
        Value away = band(rounds_away(mode.round, negative), ne(magnitude, 0));
        units = pick(away, umax(native_round(from, ROUND_UP, units), wide->one), units);
    }
    return f_to_int(native(from), true, units);
}

// Any greater magnitude, infinite or NaN too.
static Value narrow_normal(FloatMode mode, FloatFormat from, Value negative, Value magnitude)
{
    const FloatLayout *wide = &float_layouts[from];
    const FloatLayout *slim = &float_layouts[mode.format];
    if (mode.format == FLOAT_F32 && mode.round == ROUND_EVEN)
        return f_convert(native(FLOAT_F32), from, magnitude);

    Value dropped = constant(magnitude.list, TYPE_B32, wide->fraction - slim->fraction);
    Value rounded =
        shift_rounding(mode.round, negative, sub(magnitude, bias_difference(wide, slim)), dropped);
    Value finite = retyped(mode.format, umin(rounded, overflow_limit(mode, negative, rounded)));
    return pick(ult(magnitude, wide->infinity), finite,
                pick(ugt(magnitude, wide->infinity), slim->infinity | slim->quiet, slim->infinity));
}

// Whether a magnitude, rounded to the full precision of mode.format, is below `min_normal`.
static Value is_tiny(FloatMode mode, FloatFormat from, Value negative, Value magnitude,
                     uint64_t min_normal)
{
    uint64_t unit =
        UINT64_C(1) << (float_layouts[from].fraction - float_layouts[mode.format].fraction);
    if (mode.round == ROUND_EVEN)
        return ult(magnitude, min_normal - unit / 2);
    return ult(magnitude, pick(rounds_away(mode.round, negative),
                               bits_like(magnitude, min_normal - unit + 1), min_normal));
}

// The variant's imm is the format to come from.
static Value narrow_body(UopList *function, uint32_t bits)
{
    Variant variant = {.bits = bits};
    FloatMode mode = variant.mode;
    FloatFormat from = variant.imm;
    name_function(function, mode, from == wider(mode.format) ? "narrow" : "narrow_f64");
    Value x = float_param(function, from, "x");

    Value negative = has_sign(from, x);
    Value magnitude = magnitude_of(from, x);
    uint64_t min_normal = float_bits(from, ldexp(1, 1 - float_layouts[mode.format].bias));
    Value result = flushes_tiny(mode)
                       ? pick(is_tiny(mode, from, negative, magnitude, min_normal), 0,
                              narrow_normal(mode, from, negative, umax(magnitude, min_normal)))
                       : pick(ult(magnitude, min_normal),
                              narrow_tiny(mode, from, negative, umin(magnitude, min_normal)),
                              narrow_normal(mode, from, negative, magnitude));
    return bor(result, moved_sign(mode.format, from, x));
}

Value narrow(Variant variant, FloatFormat from, Value x)
{
    if (denormals_kept(variant) && variant.mode.round == ROUND_EVEN && !flushes_tiny(variant.mode))
        return f_convert(native(FLOAT_F32), from, x);
    Variant rounding = {.bits = packing_variant(variant.mode)};
    rounding.imm = from;
    return call(narrow_body, rounding.bits, x);
}

Value compute_convert(Variant variant, const Value *sources)
{
    FloatFormat from = variant.imm;
    FloatFormat to = variant.mode.format;
    Value x = sources[0];
    Value result = to < from ? narrow(variant, from, x) : x;
    for (FloatFormat format = from; format < to; format = wider(format)) {
        variant.mode.format = format;
        result = widen(variant, result);
    }

    const FloatLayout *layout = &float_layouts[to];
    Value payload = moved(to, band(x, float_layouts[from].min_normal - 1),
                          (int)(layout->fraction - float_layouts[from].fraction));
    Value nan = bor(bor(payload, moved_sign(to, from, x)),
                    layout->infinity | (variant.mode.keeps_signal ? 0 : layout->quiet));
    return pick(is_nan(from, x), nan, result);
}

Value compute_from_int(Variant variant, const Value *sources)
{
    FloatMode mode = variant.mode;
    if (mode.format == FLOAT_F64 || (mode.format == FLOAT_F32 && mode.round == ROUND_EVEN))
        return f_from_int(native(mode.format), variant.imm, sources[0]);
    // An integer that f32 has to round overflows f16 either way.
    FloatFormat wide = wider(mode.format);
    return narrow(variant, wide, f_from_int(native(wide), variant.imm, sources[0]));
}

Value compute_to_int(Variant variant, const Value *sources)
{
    bool is_signed = variant.imm;
    bool half = variant.mode.format == FLOAT_F16;
    FloatFormat format = half ? FLOAT_F32 : variant.mode.format;
    Value x = half ? widen(variant, sources[0]) : sources[0];

    Value in_range, limit;
    if (is_signed) {
        in_range = ult(magnitude_of(format, x), float_bits(format, 0x1p31));
        limit = pick(is_nan(format, x), 0, pick(has_sign(format, x), 1u << 31, INT32_MAX));
    } else {
        in_range = ult(x, float_bits(format, 0x1p32));
        limit = pick(ule(x, float_layouts[format].infinity), UINT32_MAX, 0);
    }
    return pick(in_range, f_to_int(native(format), is_signed, pick(in_range, x, 0)), limit);
}

Value compute_round(Variant variant, const Value *sources)
{
    FloatMode mode = variant.mode;
    Value x = sources[0];
    if (mode.format == FLOAT_F16) {
        Value whole = native_round(FLOAT_F32, mode.round, widen(variant, x));
        variant.mode.round = ROUND_ZERO; // it's exact, and this is the cheapest
        return bor(narrow(variant, FLOAT_F32, whole), sign_of(FLOAT_F16, x));
    }

    // A denormal, which the device may take for 0, rounds as the least normal number does.
    bool directed = mode.round == ROUND_UP || mode.round == ROUND_DOWN;
    if (directed && !mode.flush_in && !denormals_kept(variant)) {
        uint64_t min_normal = float_layouts[mode.format].min_normal;
        x = pick(ult(sub(magnitude_of(mode.format, x), 1), min_normal), bor(x, min_normal), x);
    }
    return bor(native_round(mode.format, mode.round, x), sign_of(mode.format, x));
}
