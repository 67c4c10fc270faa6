// The quick way with ordinary floats gives the reference's bits.
#include "base/bits.h"
#include "support/float_device.h"
#include "support/unit.h"

static void quick_floats_are_exact(void **state)
{
    (void)state;
    Random random = {1};
    for (unsigned n = 0; n < 200000; n++) {
        Uop op = {.kind = UOP_FADD + random_below(&random, UOP_FCMP - UOP_FADD + 1)};
        op.type = op.kind == UOP_FCMP ? TYPE_BOOL : TYPE_B32;
        op.arg_count = op.kind == UOP_FMA || op.kind == UOP_FMAD ? 3 : 2;
        op.imm = op.kind == UOP_FCMP ? random_below(&random, 16) : 0;
        op.mode.format = FLOAT_F32;
        op.mode.flush_in = op.mode.flush_out = n % 2;
        op.mode.ieee = n / 2 % 2;
        uint64_t args[UOP_MAX_PARAMS] = {0};
        for (unsigned i = 0; i < op.arg_count; i++)
            args[i] = i && !random_below(&random, 4) ? args[0] ^ random_below(&random, 2) << 31
                                                     : float_sample(FLOAT_F32, &random);
        assert_int_equal(uop_evaluate_quickly(NULL, &op, args), uop_evaluate(NULL, &op, args));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(quick_floats_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
