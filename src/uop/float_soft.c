// f64 arithmetic on integers, for the roundings and denormals that a device's own doesn't give.
//
// A significand is "sticky": its lowest bit is set if anything below it was lost.
#include "float_parts.h"

#define F64 FLOAT_F64

enum {
    BIAS = 1023,
    FRACTION = 52,
    ZERO_EXPONENT = -8192, // below that of any product
};

typedef struct {
    Value low, high;
} Wide; // 128 bits

static Value one_if(Value condition)
{
    return zext64(pick(condition, 1, 0));
}

static Value sticky_shift_body(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "shift_right_sticky");
    Value bits = function_param(function, TYPE_B64, "bits");
    Value count = umin(function_param(function, TYPE_B32, "count"), 63);
    Value kept = shr(bits, count);
    return bor(kept, one_if(ne(shl(kept, count), bits)));
}

static Value sticky_shift(Value bits, Value count)
{
    return call(sticky_shift_body, 0, bits, count);
}

static Value pack_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "pack");
    Value sign = function_param(function, TYPE_B64, "sign_bit");
    Value exponent = function_param(function, TYPE_B32, "exponent");
    Value significand = function_param(function, TYPE_B64, "significand");

    Value lead = sub(SOFT_POINT, find_msb64(significand));
    exponent = sub(exponent, lead);
    Value aligned = shl(significand, lead);
    if (!flushes_tiny(mode))
        aligned = sticky_shift(aligned, smax(sub(1, exponent), 0));
    Value negative = ne(sign, 0);
    Value rounded =
        shift_rounding(mode.round, negative, aligned, bits_like(lead, SOFT_POINT - FRACTION));

    // The leading one, and any carry out of the rounding, count towards the exponent.
    Value field = zext64(smin(smax(sub(exponent, 1), 0), 2 * BIAS));
    Value magnitude =
        umin(add(shl(field, FRACTION), rounded), overflow_limit(mode, negative, sign));
    if (flushes_tiny(mode)) { // only a carry can lift the binade below the least normal number
        Value carry = low32(shr(rounded, FRACTION + 1));
        Value lifted =
            pick(eq(add(exponent, carry), 1), bits_like(sign, float_layouts[F64].min_normal), 0);
        magnitude = pick(slt(exponent, 1), lifted, magnitude);
    }
    return bor(sign, pick(eq(significand, 0), 0, magnitude));
}

Value soft_pack(FloatMode mode, Value sign, Value exponent, Value significand)
{
    return call(pack_body, packing_variant(mode), sign, exponent, significand);
}

static Value significand_at(Value x, unsigned point)
{
    return shl(normal_significand(F64, x), point - FRACTION);
}

// The sign of a sum that is exactly zero.
static Value zero_sign(FloatMode mode, Value a, Value b)
{
    return sign_of(F64, mode.round == ROUND_DOWN ? bor(a, b) : band(a, b));
}

static Value add_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "soft_add");
    Value a = float_param(function, F64, "a");
    Value b = float_param(function, F64, "b");

    Value swapped = ult(magnitude_of(F64, a), magnitude_of(F64, b));
    Value large = pick(swapped, b, a);
    Value small = pick(swapped, a, b);
    Value exponent = normal_exponent(F64, large);
    Value base = significand_at(large, SOFT_POINT - 1);
    Value term = sticky_shift(significand_at(small, SOFT_POINT - 1),
                              sub(exponent, normal_exponent(F64, small)));
    Value sum = pick(has_sign(F64, bxor(a, b)), sub(base, term), add(base, term));
    Value sign = pick(eq(sum, 0), zero_sign(mode, a, b), sign_of(F64, large));
    return pick(is_finite(F64, large), soft_pack(mode, sign, add(exponent, 1), sum),
                f_add(native(F64), a, b));
}

Value soft_add(FloatMode mode, Value a, Value b)
{
    return call(add_body, rounding_variant(mode), a, b);
}

// The product of two significands, with its point at bit 2 * SOFT_POINT.
static Wide significand_product(Value a, Value b)
{
    Value x = significand_at(a, SOFT_POINT);
    Value y = significand_at(b, SOFT_POINT);
    Value x_low = band(x, UINT32_MAX), x_high = shr(x, 32);
    Value y_low = band(y, UINT32_MAX), y_high = shr(y, 32);
    Value low = mul(x_low, y_low);
    Value middle = add(add(mul(x_low, y_high), mul(x_high, y_low)), shr(low, 32));
    return (Wide){pair(low32(low), low32(middle)), add(mul(x_high, y_high), shr(middle, 32))};
}

static Value product_exponent(Value a, Value b)
{
    return sub(add(normal_exponent(F64, a), normal_exponent(F64, b)), BIAS);
}

// Beside an infinity or a NaN, all that matters of a finite factor is its sign and whether it's 0.
static Value stand_in(Value x)
{
    return pick(is_ordinary(F64, x), bor(sign_of(F64, x), float_layouts[F64].one), x);
}

static Value special_product(Value a, Value b)
{
    return native_product(F64, stand_in(a), stand_in(b));
}

static Value mul_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "soft_mul");
    Value a = float_param(function, F64, "a");
    Value b = float_param(function, F64, "b");

    Wide product = significand_product(a, b);
    Value result =
        soft_pack(mode, sign_of(F64, bxor(a, b)), add(product_exponent(a, b), 64 - SOFT_POINT),
                  bor(product.high, one_if(ne(product.low, 0))));
    return pick(band(is_finite(F64, a), is_finite(F64, b)), result, special_product(a, b));
}

Value soft_mul(FloatMode mode, Value a, Value b)
{
    return call(mul_body, packing_variant(mode), a, b);
}

static Wide wide_pick(Value condition, Wide a, Wide b)
{
    return (Wide){pick(condition, a.low, b.low), pick(condition, a.high, b.high)};
}

static Wide wide_add(Wide a, Wide b)
{
    Value low = add(a.low, b.low);
    return (Wide){low, add(add(a.high, b.high), one_if(ult(low, a.low)))};
}

static Wide wide_negate_if(Value condition, Wide x)
{
    return wide_pick(condition, (Wide){sub(0, x.low), add(bnot(x.high), one_if(eq(x.low, 0)))}, x);
}

static Wide wide_sticky_shift(Wide x, Value count)
{
    Value far = uge(count, 64);
    x = wide_pick(far, (Wide){bor(x.high, one_if(ne(x.low, 0))), bits_like(x.high, 0)}, x);
    count = pick(far, sub(count, 64), count);
    Value carried = shl(shl(x.high, 1), sub(63, count));
    return (Wide){bor(sticky_shift(x.low, count), carried), shr(x.high, count)};
}

static Value fma_body(UopList *function, uint32_t variant)
{
    FloatMode mode = (Variant){.bits = variant}.mode;
    name_function(function, mode, "soft_fma");
    Value a = float_param(function, F64, "a");
    Value b = float_param(function, F64, "b");
    Value c = float_param(function, F64, "c");
    Value scale = function_param(function, TYPE_B32, "scale");

    Wide product = significand_product(a, b);
    Wide addend = {bits_like(c, 0), significand_at(c, 2 * SOFT_POINT - 64)};
    Value ab = bxor(a, b);
    Value ab_exponent = pick(eq(product.high, 0), ZERO_EXPONENT, product_exponent(a, b));
    Value c_exponent = pick(is_zero(F64, c), ZERO_EXPONENT, normal_exponent(F64, c));

    Value swapped = slt(ab_exponent, c_exponent);
    Value exponent = smax(ab_exponent, c_exponent);
    Wide term = wide_sticky_shift(wide_pick(swapped, product, addend),
                                  sub(exponent, smin(ab_exponent, c_exponent)));
    Wide sum = wide_add(wide_pick(swapped, addend, product),
                        wide_negate_if(has_sign(F64, bxor(ab, c)), term));
    Value sign = pick(eq(bor(sum.low, sum.high), 0), zero_sign(mode, ab, c),
                      sign_of(F64, bxor(pick(swapped, c, ab), sum.high)));
    sum = wide_negate_if(slt(sum.high, 0), sum);

    Value excess = add(find_msb64(sum.high), 64 - SOFT_POINT);
    Value result = soft_pack(mode, sign, add(add(exponent, scale), sub(excess, SOFT_POINT)),
                             wide_sticky_shift(sum, excess).low);
    Value finite = band(band(is_finite(F64, a), is_finite(F64, b)), is_finite(F64, c));
    return pick(finite, result, f_add(native(F64), special_product(a, b), c));
}

Value soft_fma(FloatMode mode, Value a, Value b, Value c, Value scale)
{
    return call(fma_body, packing_variant(mode), a, b, c, scale);
}

Value soft_ldexp(FloatMode mode, Value x, Value scale)
{
    Value result = soft_pack(mode, sign_of(F64, x), add(normal_exponent(F64, x), scale),
                             significand_at(x, SOFT_POINT));
    return pick(is_finite(F64, x), result, x);
}
