// Comparing, choosing and classifying floats.
#include "float_parts.h"

// A signed integer that orders as the number does, with both zeros as 0.
static Value order_key(FloatFormat format, Value x)
{
    Value magnitude = magnitude_of(format, x);
    return pick(has_sign(format, x), sub(0, magnitude), magnitude);
}

static Value keys_related(unsigned relations, Value a, Value b)
{
    switch (relations) {
    case 0: return constant(a.list, TYPE_BOOL, false);
    case REL_LESS: return slt(a, b);
    case REL_EQUAL: return eq(a, b);
    case REL_GREATER: return sgt(a, b);
    case REL_LESS | REL_EQUAL: return sle(a, b);
    case REL_LESS | REL_GREATER: return ne(a, b);
    case REL_GREATER | REL_EQUAL: return sge(a, b);
    default: return constant(a.list, TYPE_BOOL, true);
    }
}

Value compute_compare(Variant variant, const Value *sources)
{
    FloatFormat format = variant.mode.format;
    Value a = sources[0];
    Value b = sources[1];
    if (denormals_kept(variant) || (variant.mode.flush_in && format != FLOAT_F16))
        return f_cmp(native(format), variant.imm, a, b);

    Value unordered = bor(is_nan(format, a), is_nan(format, b));
    Value related =
        keys_related(variant.imm & ~REL_UNORDERED, order_key(format, a), order_key(format, b));
    return variant.imm & REL_UNORDERED ? bor(unordered, related) : band(bnot(unordered), related);
}

static Value is_signalling(FloatFormat format, Value x)
{
    return band(is_nan(format, x), eq(band(x, float_layouts[format].quiet), 0));
}

Value compute_min_max(Variant variant, const Value *sources)
{
    FloatFormat format = variant.mode.format;
    Value a = sources[0];
    Value b = sources[1];
    // As unsigned integers, negative numbers come last and in reverse.
    Value reversed = has_sign(format, bor(a, b));
    Value take_a = bxor(variant.kind == UOP_FMIN ? ult(a, b) : ugt(a, b), reversed);

    Value chosen = pick(bor(is_nan(format, b), band(take_a, bnot(is_nan(format, a)))), a, b);
    if (!variant.mode.ieee)
        return chosen;
    Value signalling = pick(is_signalling(format, a), a, b);
    return pick(is_signalling(format, signalling), passed_on(variant.mode, signalling), chosen);
}

// From bit 0: signalling NaN, quiet NaN, -inf, -normal, -denormal, -0, and on up to +inf.
static Value class_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    const FloatLayout *layout = &float_layouts[mode.format];
    name_function(function, mode, "class");
    Value x = float_param(function, mode.format, "x");
    Value classes = function_param(function, TYPE_B32, "classes");

    Value size = pick(ult(magnitude_of(mode.format, x), layout->min_normal),
                      pick(is_zero(mode.format, x), 0, 1), pick(is_finite(mode.format, x), 2, 3));
    Value bit = pick(is_nan(mode.format, x), pick(eq(band(x, layout->quiet), 0), 0, 1),
                     pick(has_sign(mode.format, x), sub(5, size), add(size, 6)));
    return bit_set(shr(classes, bit), 0);
}

Value float_class(FloatFormat format, Value x, Value classes)
{
    return call(class_body, format_variant(format), x, classes);
}

// The variant's imm says whether a NaN becomes 0.
static Value clamp_body(UopList *function, uint32_t bits)
{
    Variant variant = {.bits = bits};
    FloatFormat format = variant.mode.format;
    const FloatLayout *layout = &float_layouts[format];
    name_function(function, variant.mode, variant.imm ? "saturate" : "saturate_keeping_nan");
    Value x = significant_bits(format, float_param(function, format, "x"));
    Value clamped = pick(ule(x, layout->infinity), umin(x, layout->one), 0);
    return variant.imm ? clamped : pick(is_nan(format, x), x, clamped);
}

Value float_clamp(FloatFormat format, bool nan_to_zero, Value x)
{
    return call(clamp_body, ((Variant){.mode.format = format, .imm = nan_to_zero}.bits), x);
}
