// Taking floats apart and classifying them, in integer arithmetic, which every device gets right.
#include "float_parts.h"

#define LAYOUT(name, width, fraction)                                                              \
    {                                                                                              \
        name, width, fraction, (1 << (width - fraction - 2)) - 1, UINT64_C(1) << (width - 1),      \
            (UINT64_C(1) << (width - 1)) - (UINT64_C(1) << fraction),                              \
            UINT64_C(1) << (fraction - 1),                                                         \
            (UINT64_C(1) << (width - 2)) - (UINT64_C(1) << fraction), UINT64_C(1) << fraction      \
    }

const FloatLayout float_layouts[] = {
    [FLOAT_F16] = LAYOUT("f16", 16, 10),
    [FLOAT_F32] = LAYOUT("f32", 32, 23),
    [FLOAT_F64] = LAYOUT("f64", 64, 52),
};

uint64_t float_bits(FloatFormat format, double value)
{
    switch (format) {
    case FLOAT_F16: return f16_bits(value);
    case FLOAT_F32: return f32_bits((float)value);
    default: return f64_bits(value);
    }
}

uint64_t float_sign_bit(FloatFormat format)
{
    return float_layouts[format].sign;
}

Value bits_like(Value like, uint64_t bits)
{
    return constant(like.list, value_type(like), bits);
}

Value sign_of(FloatFormat format, Value x)
{
    return band(x, float_layouts[format].sign);
}

Value magnitude_of(FloatFormat format, Value x)
{
    return band(x, float_layouts[format].sign - 1);
}

Value exponent_field(FloatFormat format, Value x)
{
    const FloatLayout *layout = &float_layouts[format];
    Value top = format == FLOAT_F64 ? high32(x) : x;
    return ubits(top, layout->fraction % 32, layout->width - 1 - layout->fraction);
}

Value negated(FloatFormat format, Value x)
{
    return bxor(x, float_layouts[format].sign);
}

Value has_sign(FloatFormat format, Value x)
{
    return format == FLOAT_F16 ? bit_set(x, 15) : slt(x, 0);
}

Value is_zero(FloatFormat format, Value x)
{
    return eq(magnitude_of(format, x), 0);
}

Value is_infinite(FloatFormat format, Value x)
{
    return eq(magnitude_of(format, x), float_layouts[format].infinity);
}

Value is_finite(FloatFormat format, Value x)
{
    return ult(magnitude_of(format, x), float_layouts[format].infinity);
}

Value is_ordinary(FloatFormat format, Value x)
{
    return ult(sub(magnitude_of(format, x), 1), float_layouts[format].infinity - 1);
}

Value is_nan(FloatFormat format, Value x)
{
    return ugt(magnitude_of(format, x), float_layouts[format].infinity);
}

Value default_nan(FloatFormat format, Value like)
{
    const FloatLayout *layout = &float_layouts[format];
    return bits_like(like, layout->sign | layout->infinity | layout->quiet);
}

static Value is_nan_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "is_nan");
    return is_nan(mode.format, float_param(function, mode.format, "x"));
}

Value float_is_nan(FloatFormat format, Value x)
{
    return call(is_nan_body, format_variant(format), x);
}

static Value flush_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "flush");
    Value x = float_param(function, mode.format, "x");
    Value tiny = ult(magnitude_of(mode.format, x), float_layouts[mode.format].min_normal);
    return pick(tiny, sign_of(mode.format, x), significant_bits(mode.format, x));
}

Value float_flush(FloatFormat format, Value x)
{
    return call(flush_body, format_variant(format), x);
}

Value passed_on(FloatMode mode, Value nan)
{
    return mode.ieee ? bor(nan, float_layouts[mode.format].quiet) : nan;
}

Value float_quieted(FloatFormat format, Value x)
{
    return pick(float_is_nan(format, x), bor(x, float_layouts[format].quiet), x);
}

static Value is_invalid_product(FloatFormat format, Value a, Value b)
{
    Value x = magnitude_of(format, a), y = magnitude_of(format, b);
    return band(eq(umin(x, y), 0), eq(umax(x, y), float_layouts[format].infinity));
}

// The variant's imm is the number of sources.
static Value guest_nan_body(UopList *function, uint32_t bits)
{
    static const char *const names[] = {"a", "b", "c"};
    Variant variant = {.bits = bits};
    FloatFormat format = variant.mode.format;
    function_name(function, "%s_guest_nan%u%s", float_layouts[format].name, variant.imm,
                  variant.mode.ieee ? "_ieee" : "");
    Value result = float_param(function, format, "result");
    Value sources[3];
    for (unsigned i = 0; i < variant.imm; i++)
        sources[i] = float_param(function, format, names[i]);

    Value first = default_nan(format, result);
    for (unsigned i = variant.imm; i-- > 0;) {
        Value counts = is_nan(format, sources[i]);
        if (i == 2)
            counts = band(counts, bnot(is_invalid_product(format, sources[0], sources[1])));
        first = pick(counts, sources[i], first);
    }
    return pick(is_nan(format, result), passed_on(variant.mode, significant_bits(format, first)),
                result);
}

Value with_guest_nan(FloatMode mode, Value result, unsigned count, const Value *sources)
{
    Value args[4] = {result};
    memcpy(args + 1, sources, count * sizeof *sources);
    Variant variant = {.mode = {.format = mode.format, .ieee = mode.ieee}, .imm = count};
    return uop_call(uop_function(guest_nan_body, variant.bits), count + 1, args);
}

// How far a denormal's leading one lies below the place of a normal number's.
static Value denormal_shift(FloatFormat format, Value x)
{
    Value magnitude = magnitude_of(format, x);
    Value leading = format == FLOAT_F64 ? find_msb64(magnitude) : find_msb(magnitude);
    return smax(sub(float_layouts[format].fraction, leading), 0);
}

static Value exponent_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "exponent");
    Value x = float_param(function, mode.format, "x");
    return sub(umax(exponent_field(mode.format, x), 1), denormal_shift(mode.format, x));
}

Value normal_exponent(FloatFormat format, Value x)
{
    return call(exponent_body, format_variant(format), x);
}

static Value significand_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    uint64_t hidden = float_layouts[mode.format].min_normal;
    name_function(function, mode, "significand");
    Value x = float_param(function, mode.format, "x");
    Value magnitude = magnitude_of(mode.format, x);
    return pick(ult(magnitude, hidden), shl(magnitude, denormal_shift(mode.format, x)),
                bor(band(x, hidden - 1), hidden));
}

Value normal_significand(FloatFormat format, Value x)
{
    return call(significand_body, format_variant(format), x);
}

Value rounds_away(Rounding round, Value negative)
{
    if (round == ROUND_UP || round == ROUND_DOWN)
        return round == ROUND_UP ? bnot(negative) : negative;
    return bits_like(negative, false);
}

Value shift_rounding(Rounding round, Value negative, Value bits, Value count)
{
    Value dropped = sub(shl(bits_like(bits, 1), count), 1);
    Value increment = round == ROUND_EVEN ? add(shr(dropped, 1), band(shr(bits, count), 1))
                                          : pick(rounds_away(round, negative), dropped, 0);
    return shr(add(bits, increment), count);
}

Value overflow_limit(FloatMode mode, Value negative, Value like)
{
    Value infinity = bits_like(like, float_layouts[mode.format].infinity);
    if (mode.round == ROUND_EVEN)
        return infinity;
    return pick(rounds_away(mode.round, negative), infinity, sub(infinity, 1));
}
