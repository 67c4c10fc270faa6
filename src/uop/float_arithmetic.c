// Adding, multiplying and scaling. Each takes the cheapest way that is exact: the device's own
// operation, or that of the wider format rounded once, or for f64 integer arithmetic.
#include "float_parts.h"

// Some drivers fold x * +0.0 to +0.0 whatever x is, but leave a product with -0.0 alone.
Value native_product(FloatFormat format, Value a, Value b)
{
    uint64_t sign = float_sign_bit(format);
    Value magnitude = f_mul(native(format), bor(a, sign), bor(b, sign));
    return bor(magnitude, sign_of(format, bxor(a, b)));
}

// The same drivers fold x + +0.0 to x, which is wrong for -0.0.
Value native_sum(FloatFormat format, Value a, Value b)
{
    Value sum = f_add(native(format), a, b);
    return pick(eq(bor(a, b), float_sign_bit(format)), band(a, b), sum);
}

static Value difference(FloatFormat format, Value a, Value b)
{
    return f_add(native(format), a, negated(format, b));
}

// Knuth's two-sum.
Value sum_error(FloatFormat format, Value a, Value b, Value sum)
{
    Value from_b = difference(format, sum, a);
    return f_add(native(format), difference(format, a, difference(format, sum, from_b)),
                 difference(format, b, from_b));
}

static Value odd_sum_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    FloatFormat format = mode.format;
    name_function(function, mode, "odd_sum");
    Value a = float_param(function, format, "a");
    Value b = float_param(function, format, "b");

    Value sum = native_sum(format, a, b), lost = sum_error(format, a, b, sum);
    Value truncated = add(sum, sar(bxor(sum, lost), float_layouts[format].width - 1));
    sum = pick(is_ordinary(format, lost), bor(truncated, 1), sum);
    if (mode.round == ROUND_DOWN)
        sum = pick(eq(sum, 0), sign_of(format, bor(a, b)), sum);
    return sum;
}

Value odd_sum(FloatMode mode, Value a, Value b)
{
    if (mode.round != ROUND_DOWN) // which alone gives x - x a sign
        mode.round = ROUND_EVEN;
    return call(odd_sum_body, rounding_variant(mode), a, b);
}

static FloatMode wider_mode(FloatMode mode)
{
    mode.format = wider(mode.format);
    return mode;
}

static bool native_is_exact(Variant variant)
{
    return variant.mode.round == ROUND_EVEN && denormals_kept(variant);
}

Value compute_add(Variant variant, const Value *sources)
{
    FloatMode mode = variant.mode;
    // A denormal sum is exact, so every device that flushes it agrees on whether it is one.
    bool flushes = mode.flush_in && mode.flush_out && mode.format != FLOAT_F16;
    if (native_is_exact(variant) || (flushes && mode.round == ROUND_EVEN))
        return native_sum(mode.format, sources[0], sources[1]);
    if (mode.format == FLOAT_F64)
        return soft_add(mode, sources[0], sources[1]);

    // With over twice the precision, rounding a sum to nearest twice is as good as once.
    FloatFormat wide = wider(mode.format);
    Value a = widen(variant, sources[0]);
    Value b = widen(variant, sources[1]);
    return narrow(variant, wide,
                  mode.round == ROUND_EVEN ? native_sum(wide, a, b)
                                           : odd_sum(wider_mode(mode), a, b));
}

static Value wide_product(Variant variant, const Value *sources)
{
    return native_product(wider(variant.mode.format), widen(variant, sources[0]),
                          widen(variant, sources[1]));
}

// Twice a result near the least normal number is normal, and so is rounded to full precision.
static Value native_flushing_tiny(FloatMode mode, Value result, Value a, Value b, Value c)
{
    if (!flushes_tiny(mode))
        return result;
    FloatMode own = native(mode.format);
    Value twice = c.list ? f_fma(own, a, f_add(own, b, b), f_add(own, c, c))
                         : f_mul(own, a, f_add(own, b, b));
    uint64_t least = float_layouts[mode.format].min_normal;
    Value kept_from =
        pick(ult(magnitude_of(mode.format, twice), 2 * least), bits_like(twice, least + 1), least);
    return pick(ult(magnitude_of(mode.format, result), kept_from), sign_of(mode.format, result),
                result);
}

// A device that flushes may do so to a product that would have rounded up to a normal number.
Value compute_mul(Variant variant, const Value *sources)
{
    FloatMode mode = variant.mode;
    if (native_is_exact(variant))
        return native_flushing_tiny(mode, native_product(mode.format, sources[0], sources[1]),
                                    sources[0], sources[1], (Value){0});
    if (mode.format == FLOAT_F64)
        return soft_mul(mode, sources[0], sources[1]);
    return narrow(variant, wider(mode.format), wide_product(variant, sources));
}

Value compute_fma(Variant variant, const Value *sources)
{
    FloatMode mode = variant.mode;
    if (native_is_exact(variant) && variant.fused && !mode.to_odd)
        return native_flushing_tiny(mode,
                                    f_fma(native(mode.format), sources[0], sources[1], sources[2]),
                                    sources[0], sources[1], sources[2]);
    if (mode.format == FLOAT_F64)
        return soft_fma(mode, sources[0], sources[1], sources[2],
                        constant(sources[0].list, TYPE_B32, 0));
    Value sum =
        odd_sum(wider_mode(mode), wide_product(variant, sources), widen(variant, sources[2]));
    if (!mode.to_odd)
        return narrow(variant, wider(mode.format), sum);
    variant.mode.round = ROUND_ZERO;
    variant.mode.flush_in = false;
    Value truncated = narrow(variant, FLOAT_F64, sum);
    return pick(eq(widen(variant, truncated), sum), truncated, bor(truncated, 1));
}

Value compute_mad(Variant variant, const Value *sources)
{
    Value product = compute_mul(variant, sources);
    bool is_flushed = flushes_tiny(variant.mode);
    if ((variant.mode.flush_in || variant.mode.flush_out) && !is_flushed)
        product = float_flush(variant.mode.format, product);
    variant.mode.flush_tiny = false;
    Value sum = compute_add(variant, (Value[]){product, sources[2]});
    return is_flushed ? float_flush(variant.mode.format, sum) : sum;
}

Value compute_ldexp(Variant variant, const Value *sources)
{
    FloatFormat format = variant.mode.format;
    int reach = 3 * float_layouts[format].bias; // takes any number out of range
    Value scale = smin(smax(sources[1], -reach), reach);
    if (format == FLOAT_F64)
        return soft_ldexp(variant.mode, sources[0], scale);

    FloatFormat wide = wider(format);
    Value exponent = add(scale, float_layouts[wide].bias);
    Value power =
        shl(wide == FLOAT_F64 ? zext64(exponent) : exponent, float_layouts[wide].fraction);
    return narrow(variant, wide, f_mul(native(wide), widen(variant, sources[0]), power));
}
