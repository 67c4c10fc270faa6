// AMD's float operations that are no micro-op: division's steps, fract, frexp, class and the like.
#include <math.h>

#include "base/bits.h"
#include "support/float_device.h"
#include "support/unit.h"

enum { SAMPLES = 4000 };

// What LLVM emits for a division.
static Value divide_body(UopList *function, uint32_t format)
{
    FloatMode mode = {.format = format};
    unsigned rules = DIVIDE_BY_EXPONENTS | DIVIDE_KEEPS_DENORMALS;
    function_name(function, "divide%u", format);
    Value numerator = function_param(function, float_type(format), "numerator");
    Value denominator = function_param(function, float_type(format), "denominator");
    Value n = float_div_scale(mode, rules, numerator, denominator, numerator);
    Value d = float_div_scale(mode, rules, denominator, denominator, numerator);
    Value minus_d = bxor(d, float_sign_bit(format));
    Value y = float_op(UOP_FRCP, mode, d);
    for (unsigned i = 0; i < (format == FLOAT_F64 ? 2 : 1); i++)
        y = f_fma(mode, f_fma(mode, minus_d, y, float_bits(format, 1)), y, y);
    Value q = f_mul(mode, n, y);
    if (format == FLOAT_F32)
        q = f_fma(mode, f_fma(mode, minus_d, q, n), y, q);
    q = float_div_fmas(mode, f_fma(mode, minus_d, q, n), y, q,
                       float_div_scale_flag(mode, rules, denominator, numerator));
    return float_div_fixup(mode, rules, q, denominator, numerator);
}

static void a_compilers_division_gives_the_ieee_quotient(void **state)
{
    (void)state;
    Random random = {1};
    for (unsigned i = 0; i < 4 * SAMPLES; i++) {
        FloatFormat format = i / FLOAT_FACTS_COUNT % 2 ? FLOAT_F64 : FLOAT_F32;
        uint64_t args[] = {float_sample(format, &random), float_sample(format, &random)};
        double n = (double)float_value(format, args[0]), d = (double)float_value(format, args[1]);
        uint64_t got = float_run_on(float_facts_number(i), uop_function(divide_body, format), args);
        if (isnan(n / d) ? !isnan(float_value(format, got)) : got != float_bits(format, n / d))
            fail_msg("%a / %a gives %La", n, d, float_value(format, got));
    }
}

static void a_dot_product_rounds_once(void **state)
{
    (void)state;
    Random random = {1};
    UopList list = {0};
    for (unsigned i = 0; i < SAMPLES; i++) {
        uint64_t bits[] = {float_sample(FLOAT_F16, &random), float_sample(FLOAT_F16, &random),
                           float_sample(FLOAT_F16, &random), float_sample(FLOAT_F16, &random)};
        long double low = float_value(FLOAT_F16, bits[0]) * float_value(FLOAT_F16, bits[2]);
        long double high = float_value(FLOAT_F16, bits[1]) * float_value(FLOAT_F16, bits[3]);
        uint64_t c = float_flushed(FLOAT_F32, float_sample(FLOAT_F32, &random));
        if (i % 2 && !isnan(high))
            c = float_flushed(FLOAT_F32, float_bits(FLOAT_F32, (double)-high) ^ i / 2 % 2);
        // Adding the two largest first loses nothing that the smallest could bring back.
        long double terms[] = {low, high, float_value(FLOAT_F32, c)};
        unsigned least = fabsl(terms[1]) < fabsl(terms[0]);
        least = fabsl(terms[2]) < fabsl(terms[least]) ? 2 : least;
        Rounding round = i / 4 % 4;
        long double x = terms[(least + 1) % 3], y = terms[(least + 2) % 3];
        if (!isfinite(x + y + terms[least]) || (x + y) - x != y || (x + y) - y != x)
            continue;
        long double sum = float_exact_fma(round, float_exact_fma(round, x, 1, y), 1, terms[least]);
        Value halves[4];
        for (unsigned n = 0; n < 4; n++)
            halves[n] = constant(&list, TYPE_B32, bits[n]);
        uint64_t got = 0;
        assert_true(value_is_constant(
            float_dot2(round, halves, halves + 2, constant(&list, TYPE_B32, c)), &got));
        assert_int_equal(got, float_rounded(FLOAT_F32, round, sum));
        list.ops.count = list.args.count = 0;
    }
    uop_list_free(&list);
}

// Calls on constants are evaluated as they're built.
static uint64_t known(Value value)
{
    uint64_t bits;
    assert_true(value_is_constant(value, &bits));
    return bits;
}

static unsigned class_bit(FloatFormat format, uint64_t bits)
{
    long double x = float_value(format, bits);
    if (isnan(x))
        return bits >> (float_fraction_bits(format) - 1) & 1;
    unsigned size = x == 0 ? 0 : float_flushed(format, bits) != bits ? 1 : isinf(x) ? 3 : 2;
    return signbit(x) ? 5 - size : 6 + size;
}

static void check_taking_apart(FloatFormat format, uint64_t bits)
{
    UopList list = {0};
    FloatMode mode = {.format = format};
    Value x = constant(&list, float_type(format), bits);
    double value = (double)float_value(format, bits);

    uint32_t class = 1u << class_bit(format, bits);
    assert_true(known(float_class(format, x, VALUE(class))));
    assert_false(known(float_class(format, x, VALUE(~class))));
    assert_int_equal(known(float_is_nan(format, x)), isnan(value) != 0);
    uint64_t clamped = float_bits(format, value > 0 ? fmin(value, 1) : 0);
    assert_int_equal(known(float_clamp(format, true, x)), clamped);
    assert_int_equal(known(float_clamp(format, false, x)), isnan(value) ? bits : clamped);

    int exponent = 0;
    uint64_t mantissa = isfinite(value) ? float_bits(format, frexp(value, &exponent)) : bits;
    assert_int_equal(known(float_frexp_mantissa(mode, x)), mantissa);
    assert_int_equal((int32_t)known(float_frexp_exponent(mode, x)), exponent);

    uint64_t fract = known(float_fract(mode, x));
    if (isfinite(value))
        assert_int_equal(fract,
                         MIN(float_bits(format, value - floor(value)), float_bits(format, 1) - 1));
    else
        assert_true(isnan(float_value(format, fract)));
    uop_list_free(&list);
}

static void numbers_come_apart_as_in_libm(void **state)
{
    (void)state;
    Random random = {2};
    for (unsigned i = 0; i < SAMPLES; i++)
        check_taking_apart(i % 3, float_sample(i % 3, &random));
}

static long double preop(double x, unsigned segment)
{
    UopList list = {0};
    Value bits = constant(&list, TYPE_B64, f64_bits(x));
    uint64_t part = known(float_trig_preop((FloatMode){.format = FLOAT_F64}, bits, VALUE(segment)));
    uop_list_free(&list);
    return f64_from_bits(part);
}

static void trig_preop_reduces_any_angle_as_libm_does(void **state)
{
    (void)state;
    for (int exponent = 0; exponent < 1024; exponent++) {
        double x = ldexp(1, exponent);
        long double scaled = exponent >= 1968 - 1023 ? ldexpl(x, -128) : x, quarters = 0;
        for (unsigned segment = 0; segment < 3; segment++)
            quarters += fmodl(scaled * preop(x, segment), 4);
        assert_true(fabsl(sinl(quarters * M_PI_2l) - sin(x)) < 1e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compilers_division_gives_the_ieee_quotient),
        cmocka_unit_test(a_dot_product_rounds_once),
        cmocka_unit_test(numbers_come_apart_as_in_libm),
        cmocka_unit_test(trig_preop_reduces_any_angle_as_libm_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
