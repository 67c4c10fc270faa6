// The decoder's conventions, the encoder, and listings that are edited.
#include "support/unit.h"

#include "base/bits.h"
#include "isa/encode.h"
#include "isa/generate.h"
#include "isa/rewrite.h"

static const Target gcn = {ARCH_GFX700, 64}, ps5 = {ARCH_GFX1013, 64}, rdna2 = {ARCH_GFX1030, 32};
static const Target pro = {ARCH_PS4PRO, 64};

static Inst decode(Target target, uint32_t first, uint32_t second, uint32_t third)
{
    uint32_t words[] = {first, second, third};
    Inst inst;
    isa_decode(target, (const uint8_t *)words, sizeof words, &inst);
    return inst;
}

static void assert_prints(Target target, Inst inst, const char *expected)
{
    Text text = {0};
    isa_print_exact(target, &inst, &text);
    assert_string_equal(text.chars, expected);
    text_free(&text);
}

static void the_same_words_differ_by_generation(void **state)
{
    (void)state;
    assert_prints(ps5, decode(ps5, 0x0C000501, 0, 0), "v_mac_legacy_f32_e32 v0, v1, v2");
    assert_prints(rdna2, decode(rdna2, 0x0C000501, 0, 0), "v_fmac_legacy_f32_e32 v0, v1, v2");
    assert_prints(ps5, decode(ps5, 0xD56B0000, 0x00020501, 0), "v_mul_lo_i32 v0, v1, v2");
    assert_prints(rdna2, decode(rdna2, 0xD56B0000, 0x00020501, 0), ".long 0xd56b0000");
    assert_prints(gcn, decode(gcn, 0xC7400000, 0, 0), "s_dcache_inv_vol");
    assert_prints(ps5, decode(ps5, 0xF0800709, 0x00600407, 0),
                  ".long 0xf0800709, 0x00600407 ; image_sample_a v[4:6], v[7:8], s[0:7], s[12:15] "
                  "dmask:0x7 dim:SQ_RSRC_IMG_2D");
}

static void constants_are_widened_for_their_type(void **state)
{
    (void)state;
    assert_int_equal(decode(ps5, 0x060000F2, 0, 0).src[0].value, 0x3F800000); // v_add_f32 1.0
    assert_int_equal(decode(ps5, 0x640000F2, 0, 0).src[0].value, 0x3C00);     // v_add_f16 1.0
    assert_int_equal(decode(ps5, 0xBE8003C1, 0, 0).src[0].value, UINT32_MAX); // s_mov_b32 -1
    assert_int_equal(decode(ps5, 0xBE8004C1, 0, 0).src[0].value, UINT64_MAX); // s_mov_b64 -1
    assert_int_equal(decode(ps5, 0xBE8004FF, 0x80000000, 0).src[0].value, 0x80000000);
    assert_int_equal(decode(ps5, 0x918080FF, 0x80000000, 0).src[0].value, 0xFFFFFFFF80000000);
    assert_int_equal(decode(ps5, 0x7E005EFF, 0x40080000, 0).src[0].value, f64_bits(3)); // v_rcp_f64
}

static void implied_operands_are_filled_in(void **state)
{
    (void)state;
    Inst mac = decode(gcn, 0x3E0A0501, 0, 0), carry = decode(rdna2, 0x50000501, 0, 0);
    assert_int_equal(mac.src[2].reg, 5);
    assert_int_equal(carry.src[2].reg, REG_VCC);
    assert_int_equal(carry.sdst.dwords, 1);
    assert_int_equal(decode(gcn, 0x7C220501, 0, 0).sdst.reg, REG_VCC); // v_cmpx_lt_f32
    assert_int_equal(decode(ps5, 0x7C220501, 0, 0).sdst.kind, OPERAND_NONE);
    assert_int_equal(opcode_info(OP_v_cmpx_nge_f16)->flags & OPF_RELATION,
                     OPF_LESS | OPF_UNORDERED);
}

static void any_bits_decode_within_bounds(void **state)
{
    (void)state;
    Random random = {1};
    Text text = {0};
    for (unsigned i = 0; i < 150000; i++) {
        Target target = (Target[]){gcn, ps5, rdna2, pro}[i / 16 % 4];
        // Sparse bits below the opcode reach the instructions that need most fields to be 0.
        uint64_t bits[3] = {random_next(&random), random_next(&random), random_next(&random)};
        bits[0] &= i % 2 ? random_next(&random) | 0xFFFF0000 : UINT64_MAX;
        size_t size = i % 16 ? sizeof bits : random_below(&random, 13);
        Inst inst;
        bool valid = isa_decode(target, (const uint8_t *)bits, size, &inst);
        assert_int_equal(valid, inst.opcode != OP_INVALID);
        assert_in_range(inst.size, MIN(size, 1U), valid ? size : 4);
        assert_in_range(inst.dst.reg + inst.dst.dwords, 0, VGPR_COUNT);
        text_truncate(&text, 0);
        isa_print_exact(target, &inst, &text);
    }
    text_free(&text);
}

static void assert_in_pool(const Operand *operand, const OperandPool *pool)
{
    if (operand->kind == OPERAND_VGPR)
        assert_in_range(operand->reg, pool->first_vgpr,
                        pool->first_vgpr + pool->vgprs - operand->dwords);
    else if (operand->kind == OPERAND_SGPR && operand->reg != REG_VCC)
        assert_in_range(operand->reg, pool->first_sgpr,
                        pool->first_sgpr + pool->sgprs - operand->dwords);
}

static void generated_instructions_keep_to_their_pool_and_encode_back(void **state)
{
    (void)state;
    const OperandPool pool = {7, 24, 5, 20, .modifiers = true};
    Random random = {2};
    Error error;
    for (unsigned i = 0; i < 3 * OP_COUNT; i++) {
        Target target = (Target[]){gcn, ps5, rdna2}[i % 3];
        InstForm forms[MAX_INST_FORMS];
        for (unsigned form = isa_forms(target.arch, i / 3, forms); form-- > 0;) {
            Inst inst;
            assert_true(isa_generate(target, forms[form], &pool, &random, &inst));
            assert_int_equal(inst.opcode, i / 3);
            const Operand *operands[] = {&inst.dst,    &inst.sdst,   &inst.src[0],     &inst.src[1],
                                         &inst.src[2], &inst.src[3], &inst.memory.base};
            for (size_t n = 0; n < COUNT_OF(operands); n++)
                assert_in_pool(operands[n], &pool);
            Inst again = inst;
            assert_true(isa_encode(target, &again, &error));
            assert_memory_equal(again.words, inst.words, sizeof inst.words);
        }
    }
}

static void vector_instructions_parse_back_from_their_text(void **state)
{
    (void)state;
    const OperandPool pool = {7, 24, 5, 20, .modifiers = true, .specials = true};
    Random random = {3};
    Text text = {0};
    for (unsigned i = 0; i < 2 * OP_COUNT; i++) {
        Target target = i % 2 ? pro : rdna2;
        InstForm forms[MAX_INST_FORMS];
        for (unsigned form = isa_forms(target.arch, i / 2, forms); form-- > 0;) {
            Encoding encoding = forms[form].encoding;
            if (encoding < (i % 2 ? ENC_VOP1 : ENC_VOP3P) || encoding > ENC_VOP3P ||
                opcode_has(i / 2, OPF_INTERPOLATES | OPF_LANE_SELECT))
                continue;
            Inst inst, parsed;
            Error error;
            assert_true(isa_generate(target, forms[form], &pool, &random, &inst));
            text_truncate(&text, 0);
            isa_print(target, &inst, &text);
            if (!isa_parse(target, text.chars, &parsed, &error))
                fail_msg("%s: %s", text.chars, error.message);
            if (memcmp(parsed.words, inst.words, sizeof inst.words) != 0)
                fail_msg("%s gives %08x %08x, not %08x %08x", text.chars, parsed.words[0],
                         parsed.words[1], inst.words[0], inst.words[1]);
        }
    }
    text_free(&text);
}

// Whatever a base PS4 decodes means the same to a Pro.
static void the_pro_only_adds_instructions(void **state)
{
    (void)state;
    Random random = {4};
    for (unsigned i = 0; i < 50000; i++) {
        uint64_t bits[2] = {random_next(&random), random_next(&random)};
        bits[0] &= i % 2 ? random_next(&random) | 0xFFFE0000 : UINT64_MAX;
        Inst base, wider;
        if (!isa_decode(gcn, (const uint8_t *)bits, sizeof bits, &base))
            continue;
        assert_true(isa_decode(pro, (const uint8_t *)bits, sizeof bits, &wider));
        assert_memory_equal(&base, &wider, sizeof base);
    }
    assert_prints(pro, decode(pro, 0xD2DB0004, 0x040E0501, 0),
                  ".long 0xd2db0004, 0x040e0501 ; v_add3_u32 v4, v1, v2, v3");
    assert_int_equal(decode(gcn, 0xD2DB0004, 0x040E0501, 0).opcode, OP_INVALID);
    assert_int_equal(decode(pro, 0xF0800F01, 0x00400000, 0).opcode, OP_image_sample_a);
    assert_int_equal(decode(pro, 0xF09C0F01, 0x00400000, 0).opcode, OP_image_sample_lz);
    assert_int_equal(decode(gcn, 0xF09C0F01, 0x00400000, 0).opcode, OP_INVALID);
    assert_true(decode(pro, 0xF09C0F00, 0xC0400000, 0).image.d16);
    assert_int_equal(decode(gcn, 0xF09C0F00, 0xC0400000, 0).opcode, OP_INVALID);
}

static Inst built(Target target, Inst inst)
{
    Error error;
    if (!isa_build(target, &inst, &error))
        fail_msg("%s", error.message);
    return inst;
}

static void building_picks_the_shortest_form(void **state)
{
    (void)state;
    Inst add = {OP_v_add_f32, .dst = vgpr(1), .src = {immediate(f32_bits(2)), vgpr(2)}};
    assert_prints(gcn, built(gcn, add), "v_add_f32_e32 v1, 2.0, v2");
    add.src[1] = immediate(f32_bits(3));
    assert_prints(ps5, built(ps5, add), "v_add_f32_e64 v1, 2.0, 0x40400000");
    Error error;
    assert_false(isa_build(gcn, &add, &error)); // GCN's VOP3 has no literal

    Inst compare = {OP_v_cmp_lt_u32, .src = {vgpr(0), vgpr(1)}};
    assert_prints(rdna2, built(rdna2, compare), "v_cmp_lt_u32_e32 vcc_lo, v0, v1");
    compare.sdst = sgpr(4);
    assert_prints(ps5, built(ps5, compare), "v_cmp_lt_u32_e64 s[4:5], v0, v1");

    Inst store = {OP_buffer_store_dwordx2, .src = {vgpr(2)},
                  .memory = {vgpr(0), sgpr(8), immediate(0), .offset = 4095, .offen = true}};
    assert_prints(gcn, built(gcn, store),
                  "buffer_store_dwordx2 v[2:3], v0, s[8:11], 0 offen offset:4095");
    store.memory.offset++;
    assert_false(isa_build(gcn, &store, &error));
    assert_false(isa_build(gcn, &(Inst){OP_s_mov_b32, .dst = sgpr(0)}, &error));
    assert_string_equal(error.message, "s_mov_b32 lacks an operand");
}

static const uint32_t nop = 0xBF800000;

static const uint32_t looping[] = {
    0xBE801F00, // 00 s_getpc_b64 s[0:1]
    0x80009400, // 04 s_add_u32 s0, s0, 20
    0x82018001, // 08 s_addc_u32 s1, s1, 0
    0x7E000280, // 0c v_mov_b32 v0, 0
    0xBF85FFFE, // 10 s_cbranch_scc1 0c
    0xBF810000, // 14 s_endpgm
    0xFFFFFFFF, // 18 data
};

static void a_listing_finds_entries_and_targets(void **state)
{
    (void)state;
    Listing listing = listing_make(ps5, (const uint8_t *)looping, sizeof looping - 1, 0x100);
    assert_int_equal(listing.entries.count, 7);
    assert_int_equal(listing_find(&listing, 0x10D), 3);
    assert_int_equal(listing_find(&listing, 0xFF), LISTING_NONE);
    assert_int_equal(listing_find(&listing, 0x11B), LISTING_NONE);
    for (size_t i = 0; i < listing.entries.count; i++)
        assert_int_equal(listing.entries.items[i].is_target, i == 3 || i == 6);
    assert_prints(ps5, listing_inst(&listing, 6), ".byte 0xff, 0xff, 0xff");
    listing_free(&listing);
}

static uint64_t reference_at(const Listing *listing, uint64_t pc)
{
    uint64_t target = 0;
    assert_true(listing_reference(listing, listing_find(listing, pc), &target));
    return target;
}

static void references_follow_edits(void **state)
{
    (void)state;
    Listing listing = listing_make(ps5, (const uint8_t *)looping, sizeof looping, 0);
    Rewrite *rewrite = rewrite_start(&listing);
    rewrite_insert_after(rewrite, 2, &nop, 1);
    for (unsigned i = 0; i < 100; i++)
        rewrite_insert_before(rewrite, 3, &nop, 1);
    rewrite_replace(rewrite, 3, NULL, 0);
    Bytes code = {0};
    Error error;
    assert_true(rewrite_lay_out(rewrite, &code, &error));

    // The sum's inline constant has become a literal.
    assert_int_equal(code.count, sizeof looping + (1 + 1 + 100 - 1) * sizeof nop);
    Listing edited = listing_make(ps5, code.items, code.count, 0);
    assert_int_equal(reference_at(&edited, 4), code.count - sizeof nop);
    assert_int_equal(reference_at(&edited, rewrite_new_pc(rewrite, 4)), 0x14);

    for (unsigned i = 0; i < 1 << 15; i++)
        rewrite_insert_after(rewrite, 3, &nop, 1);
    assert_false(rewrite_lay_out(rewrite, &code, &error));
    assert_non_null(strstr(error.message, "branch at 0x10"));
    listing_free(&edited);
    VEC_FREE(&code);
    rewrite_free(rewrite);
    listing_free(&listing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_words_differ_by_generation),
        cmocka_unit_test(constants_are_widened_for_their_type),
        cmocka_unit_test(implied_operands_are_filled_in),
        cmocka_unit_test(any_bits_decode_within_bounds),
        cmocka_unit_test(generated_instructions_keep_to_their_pool_and_encode_back),
        cmocka_unit_test(vector_instructions_parse_back_from_their_text),
        cmocka_unit_test(the_pro_only_adds_instructions),
        cmocka_unit_test(building_picks_the_shortest_form),
        cmocka_unit_test(a_listing_finds_entries_and_targets),
        cmocka_unit_test(references_follow_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
