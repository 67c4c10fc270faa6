// The micro-op builder: what it shares, folds, drops and orders.
#include "support/unit.h"

#include "uop/build.h"

static Value input(UopList *list, unsigned reg)
{
    return uop_emit(list, (Uop){.kind = UOP_GET_VECTOR, .type = TYPE_B32, .imm = reg}, 0, NULL);
}

static uint64_t folded(Value value)
{
    uint64_t bits = 0;
    assert_true(value_is_constant(value, &bits));
    return bits;
}

static void constants_fold_at_their_width(void **state)
{
    (void)state;
    UopList list = {.wave_size = 32};
    Value most = constant(&list, TYPE_B32, 0xFFFFFFFF), wide = zext64(most);
    assert_int_equal(folded(add(most, 2)), 1);
    assert_int_equal(folded(add(wide, 2)), 0x100000001);
    assert_int_equal(folded(shl(most, 33)), 0xFFFFFFFE);
    assert_int_equal(folded(shl(wide, 33)), 0xFFFFFFFE00000000);
    assert_int_equal(folded(smulhi(most, 5)), 0xFFFFFFFF);
    assert_int_equal(folded(umulhi(most, 5)), 4);
    assert_int_equal(folded(slt(most, 0)), 1);
    assert_int_equal(folded(slt(wide, 0)), 0);
    assert_int_equal(folded(sbits(constant(&list, TYPE_B32, 0x0F80), 4, 8)), 0xFFFFFFF8);
    assert_int_equal(folded(find_msb64(shl(wide, 8))), 39);
    assert_int_equal(folded(bnot(constant(&list, TYPE_MASK, 1))), 0xFFFFFFFE);
    uop_list_free(&list);
}

static void equal_ops_are_shared(void **state)
{
    (void)state;
    UopList list = {.wave_size = 64};
    Value x = input(&list, 1), y = input(&list, 2);
    assert_int_equal(add(x, y).id, add(input(&list, 1), y).id);
    assert_int_not_equal(sub(x, y).id, sub(y, x).id);
    assert_int_equal(bor(add(x, 0), 0).id, x.id);
    assert_int_equal(high32(pair(x, y)).id, y.id);
    assert_false(value_op(add(x, 1))->uniform);
    uop_list_free(&list);
}

static void finishing_drops_dead_ops_and_puts_effects_last(void **state)
{
    (void)state;
    UopList list = {.wave_size = 64};
    mul(input(&list, 7), 3);
    uop_emit(&list, (Uop){.kind = UOP_END}, 0, NULL);
    Value always = constant(&list, TYPE_BOOL, true);
    for (unsigned reg = 0; reg < 2; reg++)
        uop_emit(&list, (Uop){.kind = UOP_SET_VECTOR, .imm = reg},
                 VALUES(input(&list, !reg), always));
    uop_finish(&list);

    const UopKind expected[] = {UOP_CONST,      UOP_GET_VECTOR, UOP_GET_VECTOR,
                                UOP_SET_VECTOR, UOP_SET_VECTOR, UOP_END};
    assert_int_equal(list.ops.count, 6);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(list.ops.items[i].kind, expected[i]);
    assert_int_equal(list.ops.items[uop_arg(&list, &list.ops.items[3], 0)].imm, 1);
    uop_list_free(&list);
}

static Value scale(UopList *function, uint32_t factor)
{
    function_name(function, "times_%u", factor);
    return mul(function_param(function, TYPE_B32, "x"), factor);
}

static void a_function_is_built_once_for_each_variant(void **state)
{
    (void)state;
    assert_ptr_equal(uop_function(scale, 3), uop_function(scale, 3));
    assert_string_equal(uop_function(scale, 4)->name, "times_4");
    assert_int_equal(uop_evaluate_function(uop_function(scale, 3), (uint64_t[]){7}), 21);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_fold_at_their_width),
        cmocka_unit_test(equal_ops_are_shared),
        cmocka_unit_test(finishing_drops_dead_ops_and_puts_effects_last),
        cmocka_unit_test(a_function_is_built_once_for_each_variant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
