// What the back ends rely on in every lifted instruction, and what the lifter says about them.
#include "support/unit.h"

#include "base/bits.h"
#include "base/hash.h"
#include "isa/encode.h"
#include "isa/target_rules.h"
#include "lift/lift.h"

static void check_list(const UopList *uops)
{
    UopClass latest = CLASS_PURE;
    for (size_t id = 0; id < uops->ops.count; id++) {
        const Uop *op = &uops->ops.items[id];
        UopClass class = uop_class(op->kind);
        assert_true(latest <= CLASS_MEMORY || (class >= latest && latest != CLASS_FLOW));
        latest = MAX(latest, class);
        for (unsigned n = 0; n < op->arg_count; n++)
            assert_in_range(uop_arg(uops, op, n), 0, id - 1);
        if (op->kind == UOP_GET_SCALAR || op->kind == UOP_SET_SCALAR)
            assert_in_range(op->imm, 0, SCALAR_COUNT - 1);
        if (op->kind == UOP_GET_VECTOR || op->kind == UOP_SET_VECTOR)
            assert_in_range(op->imm, 0, VECTOR_COUNT - 1);
        if (op->kind == UOP_SET_SCALAR || op->kind == UOP_SET_SCALAR_AT || op->type == TYPE_MASK ||
            class >= CLASS_EVENT)
            assert_true(op->uniform);
    }
}

static void any_words_lift_to_a_sound_list(void **state)
{
    (void)state;
    Random random = {1};
    UopList uops = {0};
    Text text = {0};
    for (unsigned trial = 0; trial < 200000; trial++) {
        Arch arch = trial % ARCH_COUNT;
        LiftContext context = {
            .target = {arch, target_rules(arch)->has_wave32 && trial & 8 ? 32 : 64},
            .has_lds = trial & 16,
            .has_scratch = trial & 32};
        uint64_t words[] = {random_next(&random), random_next(&random), random_next(&random)};
        words[0] |= (trial & 1) << 31; // most opcodes are in the encodings with this bit set
        Inst inst;
        isa_decode(context.target, (const uint8_t *)words, sizeof words, &inst);
        lift(&context, &inst, 0x1000, random_next(&random) & 0x8003FF, &uops);
        check_list(&uops);
        if (trial % 16 == 0) {
            text_truncate(&text, 0);
            lift_pseudocode(context.target, &uops, 0, &text);
            assert_true(ends_with(text_string(&text), "\n"));
        }
    }
    text_free(&text);
    uop_list_free(&uops);
}

static void only_images_and_padding_may_be_left_out(void **state)
{
    (void)state;
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++)
        if (lift_support(opcode) == SUPPORT_NONE && opcode != OP_s_code_end &&
            opcode != OP_v_illegal)
            assert_string_equal(encoding_name(opcode_info(opcode)->encoding), "MIMG");
}

static void lift_built(Inst inst, UopList *uops)
{
    LiftContext context = {.target = {ARCH_GFX1030, 64}};
    Error error;
    assert_true(isa_build(context.target, &inst, &error));
    lift(&context, &inst, 0, MODE_DEFAULT, uops);
}

static void pseudocode_shows_the_masked_write(void **state)
{
    (void)state;
    UopList uops = {0};
    Text text = {0};
    lift_built((Inst){OP_v_lshl_add_u32, .dst = vgpr(1), .src = {vgpr(2), immediate(3), sgpr(4)}},
               &uops);
    lift_pseudocode((Target){ARCH_GFX1030, 64}, &uops, 0, &text);
    assert_string_equal(text_string(&text), "v1 = (v2 << 3) + s4  if exec_bit\n");
    text_free(&text);
    uop_list_free(&uops);
}

static void a_constant_mode_change_is_known(void **state)
{
    (void)state;
    UopList uops = {0};
    uint32_t after;
    lift_built((Inst){OP_s_denorm_mode, .simm16 = 3}, &uops);
    assert_true(lift_mode_after(&uops, MODE_DEFAULT, &after));
    assert_int_equal(after, 0x130);
    lift_built((Inst){OP_s_setreg_b32, .src = {sgpr(0)}, .simm16 = 1 | 3 << 11}, &uops);
    assert_false(lift_mode_after(&uops, MODE_DEFAULT, &after));
    uop_list_free(&uops);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_words_lift_to_a_sound_list),
        cmocka_unit_test(only_images_and_padding_may_be_left_out),
        cmocka_unit_test(pseudocode_shows_the_masked_write),
        cmocka_unit_test(a_constant_mode_change_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
