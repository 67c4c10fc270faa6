// The dot product of two pairs of halves and an f32, rounded once.
#include "float_parts.h"

// Halves and their products are exact and normal in f64. Boldo and Melquiond's sum of three then
// leaves an odd f64, which rounds to the f32 that the exact sum would.
static Value sum_of_three(FloatMode wide, Value a, Value b, Value c)
{
    Value first = native_sum(FLOAT_F64, a, b), second = native_sum(FLOAT_F64, first, c);
    Value lost =
        odd_sum(wide, sum_error(FLOAT_F64, a, b, first), sum_error(FLOAT_F64, first, c, second));
    Value sum = pick(is_ordinary(FLOAT_F64, lost), odd_sum(wide, second, lost), second);
    if (wide.round == ROUND_DOWN) // which alone gives x - x a sign
        sum = pick(eq(sum, 0), sign_of(FLOAT_F64, bor(bor(a, b), c)), sum);
    return sum;
}

static Value dot_body(UopList *function, uint32_t variant)
{
    static const char *const names[] = {"a_low", "b_low", "a_high", "b_high"};
    FloatMode mode = (Variant){.bits = variant}.mode;
    const FloatMode f32 = {.format = FLOAT_F32};
    name_function(function, mode, "dot2");
    Value sources[5], terms[5];
    for (unsigned i = 0; i < 4; i++)
        sources[i] = float_param(function, FLOAT_F16, names[i]);
    sources[4] = float_param(function, FLOAT_F32, "c");

    Value nan = default_nan(FLOAT_F32, sources[4]);
    for (unsigned i = 5; i-- > 0;) {
        Value x =
            i < 4 ? f_convert(f32, FLOAT_F16, sources[i]) : float_flush(FLOAT_F32, sources[i]);
        nan = pick(is_nan(FLOAT_F32, x), bor(x, float_layouts[FLOAT_F32].quiet), nan);
        terms[i] = f_convert(native(FLOAT_F64), FLOAT_F32, x);
    }
    Value sum = sum_of_three((FloatMode){.format = FLOAT_F64, .round = mode.round},
                             native_product(FLOAT_F64, terms[0], terms[1]),
                             native_product(FLOAT_F64, terms[2], terms[3]), terms[4]);
    return pick(is_nan(FLOAT_F64, sum), nan, f_convert(mode, FLOAT_F64, sum));
}

Value float_dot2(Rounding round, const Value a[2], const Value b[2], Value c)
{
    return call(dot_body, rounding_variant((FloatMode){.format = FLOAT_F32, .round = round}), a[0],
                b[0], a[1], b[1], c);
}
