// The table of Vulkan's precision, against the figures in its specification.
#include "compare/precision.h"

#include "support/unit.h"

static void bounds_are_vulkans_plus_the_guests_unit(void **state)
{
    (void)state;
    static const struct {
        UopKind kind;
        FloatFormat format;
        double x[2], result, bound;
    } rows[] = {
        {UOP_FADD, FLOAT_F32, {1, 0.5}, 1.5, 0x1p-23},
        {UOP_FMUL, FLOAT_F64, {1, 3}, 3, 0x1p-51},
        {UOP_FMUL, FLOAT_F32, {0x1p-70, 0x1p-70}, 0x1p-140, 0x1p-149},
        {UOP_FMA, FLOAT_F32, {4, 4}, 0.5, 0x1p-19 + 0x1p-24}, // the product may be rounded
        {UOP_FRCP, FLOAT_F32, {0.6}, 1 / 0.6, 3.5 * 0x1p-23},
        {UOP_FRCP, FLOAT_F64, {0.6}, 1 / 0.6, 3.5 * 0x1p-23},
        {UOP_FRCP, FLOAT_F16, {1}, 1, 3.5 * 0x1p-10},
        {UOP_FRSQ, FLOAT_F32, {4}, 0.5, 3 * 0x1p-24},
        {UOP_FSQRT, FLOAT_F32, {4}, 2, 5.5 * 0x1p-22},
        {UOP_FEXP2, FLOAT_F32, {10}, 1024, 24 * 0x1p-13},
        {UOP_FLOG2, FLOAT_F32, {2}, 1, 0x1p-21 + 0x1p-23},
        {UOP_FLOG2, FLOAT_F32, {4}, 2, 4 * 0x1p-22},
        {UOP_FSIN, FLOAT_F32, {0.25}, 1, 0x1p-11 + 0x1p-23},
        {UOP_FCOS, FLOAT_F16, {0}, 1, 0x1p-7 + 0x1p-10},
        {UOP_FCOS, FLOAT_F32, {1024}, 1, 0x1p-11 + 0x1p-23 + 0x1p-9}, // past half a turn
        {UOP_FMIN, FLOAT_F32, {1, 2}, 1, 0},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        Uop op = {.kind = rows[i].kind, .mode.format = rows[i].format};
        double bound = vulkan_error_bound(&op, rows[i].x, rows[i].result);
        if (bound != rows[i].bound)
            fail_msg("row %zu: %a, not %a", i, bound, rows[i].bound);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bounds_are_vulkans_plus_the_guests_unit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
