// The steps of AMD's division. div_scale moves both operands to where Newton's iteration neither
// overflows nor loses bits, div_fmas takes the last step and undoes that, and div_fixup sees to
// zeros, infinities and NaNs.
#include "float_parts.h"

// The power of two by which operands are scaled.
static int scale_step(FloatFormat format)
{
    return format == FLOAT_F64 ? 128 : 64;
}

static Value exponent_gap(FloatFormat format, Value from, Value to)
{
    return sub(exponent_field(format, to), exponent_field(format, from));
}

// Whether these numbers are so far from the ends of the range that a division has no special case.
// Asking this first lets the interpreter skip the rest.
static Value are_moderate(FloatFormat format, unsigned count, const Value *numbers)
{
    int reach = MIN(float_layouts[format].bias - 1, 40), least = float_layouts[format].bias - reach;
    Value most = sub(exponent_field(format, numbers[0]), least);
    for (unsigned i = 1; i < count; i++)
        most = umax(most, sub(exponent_field(format, numbers[i]), least));
    return ule(most, 2 * reach);
}

typedef struct {
    Value any_zero;
    Value huge_quotient, tiny_quotient;
    Value huge_denominator, tiny_denominator;
    Value tiny_numerator;
} Hazards;

static uint32_t with_rules(uint32_t bits, unsigned rules)
{
    Variant variant = {.bits = bits};
    variant.imm = rules;
    return variant.bits;
}

// The manuals ask about the true quotient and reciprocal.
static void judge_by_values(FloatFormat format, Value denominator, Value numerator, Hazards *has)
{
    const FloatLayout *layout = &float_layouts[format];
    Value borrow =
        ult(normal_significand(format, numerator), normal_significand(format, denominator));
    Value exponent =
        sub(sub(normal_exponent(format, numerator), normal_exponent(format, denominator)),
            pick(borrow, 1, 0));
    has->tiny_quotient = slt(exponent, 1 - layout->bias);
    has->huge_denominator =
        ugt(magnitude_of(format, denominator), layout->infinity - 2 * layout->min_normal);
    has->tiny_numerator = ule(exponent_field(format, numerator), format == FLOAT_F64 ? 53 : 23);
}

static Hazards hazards(Variant variant, Value denominator, Value numerator)
{
    FloatFormat format = variant.mode.format;
    const FloatLayout *layout = &float_layouts[format];
    denominator = float_source(variant.mode, denominator);
    numerator = float_source(variant.mode, numerator);
    int far = (layout->bias + 1) * 3 / 4;
    Hazards has = {
        .any_zero = bor(is_zero(format, denominator), is_zero(format, numerator)),
        .huge_quotient = sge(exponent_gap(format, denominator, numerator), far),
        .tiny_quotient = sge(exponent_gap(format, numerator, denominator), far),
        .huge_denominator = uge(exponent_field(format, denominator), 2 * layout->bias - 1),
        .tiny_denominator = ult(magnitude_of(format, denominator), layout->min_normal),
        .tiny_numerator = ule(exponent_field(format, numerator), format == FLOAT_F64 ? 53 : 24),
    };
    if (!(variant.imm & DIVIDE_BY_EXPONENTS))
        judge_by_values(format, denominator, numerator, &has);
    return has;
}

static Value scale_body(UopList *function, uint32_t bits)
{
    Variant variant = {.bits = bits};
    FloatMode mode = variant.mode;
    FloatFormat format = mode.format;
    name_function(function, mode, "div_scale");
    Value x = float_param(function, format, "x");
    Value denominator = float_param(function, format, "denominator");
    Value numerator = float_param(function, format, "numerator");
    Hazards has = hazards(variant, denominator, numerator);

    // From the last of AMD's tests to the first. Its manual has the one for a huge denominator and
    // a tiny quotient scale up, which would overflow.
    int step = scale_step(format);
    Value is_denominator = eq(x, denominator);
    Value scale = pick(has.tiny_numerator, step, 0);
    Value is_numerator =
        variant.imm & DIVIDE_BY_EXPONENTS ? bnot(is_denominator) : eq(x, numerator);
    scale = pick(has.tiny_quotient, pick(is_numerator, step, 0), scale);
    scale = pick(has.huge_denominator, pick(bor(bnot(has.tiny_quotient), is_denominator), -step, 0),
                 scale);
    scale = pick(has.tiny_denominator, step, scale);
    scale = pick(has.huge_quotient, pick(is_denominator, step, 0), scale);
    return pick_usually(
        are_moderate(format, VALUES(denominator, numerator, x)), x,
        pick(has.any_zero, default_nan(format, x), float_op(UOP_FLDEXP, mode, x, scale)));
}

Value float_div_scale(FloatMode mode, unsigned rules, Value x, Value denominator, Value numerator)
{
    return call(scale_body, with_rules(unquieting_variant(mode), rules), x, denominator, numerator);
}

static Value scale_flag_body(UopList *function, uint32_t bits)
{
    Variant variant = {.bits = bits};
    FloatMode mode = variant.mode;
    name_function(function, mode, "div_scale_flag");
    Value denominator = float_param(function, mode.format, "denominator");
    Value numerator = float_param(function, mode.format, "numerator");
    Hazards has = hazards(variant, denominator, numerator);
    Value scaled = bor(has.huge_quotient, has.tiny_quotient);
    return pick_usually(are_moderate(mode.format, VALUES(denominator, numerator)),
                        constant(function, TYPE_BOOL, false),
                        variant.imm & DIVIDE_BY_EXPONENTS ? scaled
                                                          : band(bnot(has.any_zero), scaled));
}

Value float_div_scale_flag(FloatMode mode, unsigned rules, Value denominator, Value numerator)
{
    return call(scale_flag_body, with_rules(unquieting_variant(mode), rules), denominator,
                numerator);
}

// (a * b + c) * 2^scale, rounded once.
static Value scaled_fma32(FloatMode mode, const Value *sources, Value scale)
{
    FloatMode wide = {.format = FLOAT_F64, .round = mode.round};
    Value terms[3];
    for (unsigned i = 0; i < 3; i++)
        terms[i] = f_convert((FloatMode){.format = FLOAT_F64}, FLOAT_F32, sources[i]);
    Value sum = odd_sum(wide, native_product(FLOAT_F64, terms[0], terms[1]), terms[2]);
    Value power = add(shl(zext64(scale), float_layouts[FLOAT_F64].fraction), f64_bits(1));
    return f_convert(mode, FLOAT_F64, f_mul(native(FLOAT_F64), sum, power));
}

// Its sources keep their denormals in every mode, and the addend says which way to scale.
static Value fmas_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    FloatFormat format = mode.format;
    name_function(function, mode, "div_fmas");
    Value sources[3];
    sources[0] = float_param(function, format, "a");
    sources[1] = float_param(function, format, "b");
    sources[2] = float_param(function, format, "c");
    Value scaled = function_param(function, TYPE_BOOL, "scaled");

    Value up = ugt(exponent_field(format, sources[2]), float_layouts[format].bias);
    Value scale = pick(scaled, pick(up, scale_step(format), -scale_step(format)), 0);
    Value result =
        format == FLOAT_F64
            ? float_result(mode, soft_fma(mode, sources[0], sources[1], sources[2], scale))
            : scaled_fma32(mode, sources, scale);
    mode.flush_in = false;
    // Dividing 0 sets the flag and leaves NaNs, which is common enough to be spared the scaling.
    Value scales = band(scaled, bnot(is_nan(format, sources[2])));
    Value plain = f_fma(mode, sources[0], sources[1], sources[2]);
    return pick(scaled, pick(scales, with_guest_nan(mode, result, 3, sources), plain), plain);
}

Value float_div_fmas(FloatMode mode, Value a, Value b, Value c, Value scaled)
{
    return call(fmas_body, mode_variant(mode), a, b, c, scaled);
}

static Value fixup_body(UopList *function, uint32_t bits)
{
    Variant variant = {.bits = bits};
    FloatMode mode = variant.mode;
    FloatFormat format = mode.format;
    const FloatLayout *layout = &float_layouts[format];
    name_function(function, mode, "div_fixup");
    Value quotient = float_param(function, format, "quotient");
    Value denominator = float_param(function, format, "denominator");
    Value numerator = float_param(function, format, "numerator");
    Value usual = are_moderate(format, VALUES(denominator, numerator, quotient));
    Value signed_quotient =
        bor(magnitude_of(format, quotient), sign_of(format, bxor(denominator, numerator)));
    denominator = float_source(mode, denominator);
    numerator = float_source(mode, numerator);

    Value signs = bxor(denominator, numerator);
    Value negative = has_sign(format, signs), size = magnitude_of(format, quotient);
    if (!(variant.imm & DIVIDE_KEEPS_DENORMALS))
        size = float_result(mode, float_source(mode, size));
    // An iteration that overflowed leaves an infinity or a NaN.
    if (format != FLOAT_F16 || variant.imm & DIVIDE_F16_OVERFLOWS)
        size = pick(is_finite(format, quotient), size, overflow_limit(mode, negative, size));
    if (format != FLOAT_F16) {
        Value vanishes = slt(exponent_gap(format, denominator, numerator),
                             -layout->bias - (int)layout->fraction);
        size = pick(vanishes,
                    pick(rounds_away(mode.round, negative), bits_like(size, !mode.flush_out), 0),
                    size);
    }
    Value zero = bor(is_infinite(format, denominator), is_zero(format, numerator));
    Value infinite = bor(is_zero(format, denominator), is_infinite(format, numerator));
    size = pick(infinite, layout->infinity, pick(zero, 0, size));
    Value result = bor(size, sign_of(format, signs));

    Value invalid =
        bor(band(zero, infinite), bor(is_nan(format, numerator), is_nan(format, denominator)));
    Value nan = with_guest_nan(mode, default_nan(format, size), VALUES(numerator, denominator));
    return pick_usually(usual, signed_quotient, pick(invalid, nan, result));
}

Value float_div_fixup(FloatMode mode, unsigned rules, Value quotient, Value denominator,
                      Value numerator)
{
    return call(fixup_body, with_rules(mode_variant(mode), rules), quotient, denominator,
                numerator);
}
