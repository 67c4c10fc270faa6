// Idioms, in the spellings of both compilers. Each line gives an instruction and, after ";", the
// label that it must get, with "loop," or "waterfall," first where one starts.
#include "flow/outline.h"

#include "base/bits.h"
#include "base/hash.h"
#include "load/program.h"
#include "support/unit.h"

static void make_outline(Outline *outline, const char *const *lines, bool pixel)
{
    VEC(AsmLine) source = {0};
    for (const char *const *line = lines; *line; line++)
        VEC_PUSH(&source, (AsmLine){*line, "test", source.count + 1});
    Error error = {0};
    Target target = {ARCH_GFX1030, 32};
    Program *program = program_assemble(target, source.items, source.count, &error);
    assert_string_equal(error.message, "");
    outline_make(outline,
                 &(OutlineSource){target, pixel, program->image.items + program->code_start,
                                  program->code_size, .entry = 0});
    program_free(program);
    VEC_FREE(&source);
}

static void check_labels(const char *const *lines, bool pixel)
{
    Outline outline;
    make_outline(&outline, lines, pixel);
    for (size_t i = 0; lines[i]; i++) {
        const OutlineEntry *entry = &outline.entries.items[i];
        Text got = {0};
        text_append(&got, lines[i], strcspn(lines[i], ";"));
        if (entry->starts || entry->idiom)
            text_printf(&got, "; %s%s%s", idiom_label(entry->starts),
                        entry->starts && entry->idiom ? ", " : "", idiom_label(entry->idiom));
        assert_string_equal(got.chars, lines[i]);
        text_free(&got);
    }
    outline_free(&outline);
}

#define CHECK(pixel, ...) check_labels((const char *const[]){__VA_ARGS__, NULL}, pixel)

// clang-format off
static void llvm_puts_the_end_of_a_loop_first(void **state)
{
    (void)state;
    CHECK(false,
          "s_and_saveexec_b32 s4, vcc_lo      ; if",
          "s_cbranch_execz out",
          "s_branch top",
          "latch: s_or_b32 exec_lo, exec_lo, s7 ; end if",
          "s_or_b32 s5, vcc_lo, s5",
          "s_andn2_b32 exec_lo, exec_lo, s5   ; break",
          "s_cbranch_execz done",
          "top: v_cmp_eq_u32 vcc_lo, 1, v2    ; loop",
          "s_and_saveexec_b32 s7, vcc_lo      ; if",
          "s_xor_b32 s7, exec_lo, s7          ; save else",
          "s_or_saveexec_b32 s7, s7           ; end then",
          "s_xor_b32 exec_lo, exec_lo, s7     ; else",
          "s_branch latch",
          "done: s_or_b32 exec_lo, exec_lo, s5 ; end loop",
          "out: s_or_b32 exec_lo, exec_lo, s4 ; end if",
          "s_endpgm");
}

static void aco_breaks_out_of_saved_masks(void **state)
{
    (void)state;
    CHECK(false,
          "s_mov_b32 s0, exec_lo              ; save exec",
          "top: s_cmp_ge_i32 s10, s4          ; loop",
          "s_cbranch_scc1 out",
          "s_mov_b32 s2, exec_lo              ; save exec",
          "v_cmpx_lt_u32 7, v8                ; if",
          "s_andn2_b32 s2, s2, exec_lo        ; break",
          "s_cbranch_scc0 out",
          "s_mov_b32 exec_lo, s2              ; end if",
          "s_mov_b32 s2, exec_lo              ; save exec",
          "v_cmpx_eq_u32 0, v9                ; if",
          "s_andn2_b32 exec_lo, s2, exec_lo   ; else",
          "s_mov_b32 exec_lo, s2              ; end if",
          "v_cmpx_eq_u32 1, v9                ; if",
          "s_mov_b32 exec_lo, s2              ; end if",
          "s_branch top",
          "out: s_mov_b32 exec_lo, s0         ; end loop",
          "s_or_saveexec_b32 s6, -1           ; all lanes",
          "s_mov_b32 exec_lo, s6              ; end all lanes",
          "s_endpgm");
}

static void pixel_shaders_fill_quads_and_kill(void **state)
{
    (void)state;
    CHECK(true,
          "s_mov_b32 s0, exec_lo              ; save exec",
          "s_wqm_b32 exec_lo, exec_lo         ; whole-quad mode",
          "s_andn2_b32 s0, s0, vcc_lo         ; kill",
          "s_cbranch_scc0 none",
          "s_and_b32 exec_lo, exec_lo, s0     ; end whole-quad",
          "s_andn2_b32 exec_lo, exec_lo, vcc_lo ; kill",
          "s_cbranch_scc0 none",
          "exp mrt0 v0, v1, v2, v3 done vm",
          "s_endpgm",
          "none: exp null off, off, off, off done vm",
          "s_endpgm");
}

static void a_waterfall_is_no_else(void **state)
{
    (void)state;
    CHECK(false,
          "s_mov_b32 s1, exec_lo              ; save exec",
          "top: v_readfirstlane_b32 s4, v0    ; waterfall",
          "v_cmp_eq_u32 vcc_lo, s4, v0",
          "s_and_saveexec_b32 s0, vcc_lo      ; if",
          "v_mov_b32 v1, s4",
          "s_xor_b32 exec_lo, exec_lo, s0     ; next value",
          "s_cbranch_execnz top",
          "s_mov_b32 exec_lo, s1              ; end waterfall",
          "s_endpgm");
}
// clang-format on

static void a_register_is_a_mask_until_it_is_overwritten(void **state)
{
    (void)state;
    Outline outline;
    make_outline(&outline,
                 (const char *const[]){"v_cmp_eq_u32 s2, 0, v0", "s_and_b32 s3, s2, exec_lo",
                                       "s_bcnt1_i32_b32 s2, s3", "s_endpgm", NULL},
                 false);
    const OutlineEntry *entries = outline.entries.items;
    assert_false(scalar_set_has(&entries[0].masks, 2));
    assert_true(scalar_set_has(&entries[2].masks, 2));
    assert_false(scalar_set_has(&entries[3].masks, 2));
    assert_true(scalar_set_has(&entries[3].masks, 3));
    outline_free(&outline);
}

// Tangles of branches and mask operations have loops that no compiler makes.
static void any_code_has_an_outline(void **state)
{
    (void)state;
    static const uint32_t words[] = {0xBE843C6A, 0x887E047E, 0x8A7E057E, 0xBE80037E, 0xBEFE0300,
                                     0xBE843D04, 0x897E047E, 0xBF810000, 0xFFFFFFFF};
    Random random = {1};
    for (int trial = 0; trial < 500; trial++) {
        uint32_t code[64];
        for (size_t i = 0; i < COUNT_OF(code); i++)
            code[i] = random_below(&random, 3)
                          ? words[random_below(&random, COUNT_OF(words))]
                          : 0xBF840000 | (uint16_t)(random_below(&random, 40) - 20);
        Outline outline;
        outline_make(
            &outline,
            &(OutlineSource){{ARCH_GFX1030, 32}, false, (uint8_t *)code, sizeof code, .entry = 0});
        VEC_EACH (entry, &outline.entries) {
            assert_true(entry->loop == NO_ENTRY || outline.entries.items[entry->loop].starts);
            assert_in_range(entry->scope_after, 0, outline.scopes.count - 1);
        }
        outline_free(&outline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(llvm_puts_the_end_of_a_loop_first),
        cmocka_unit_test(aco_breaks_out_of_saved_masks),
        cmocka_unit_test(pixel_shaders_fill_quads_and_kill),
        cmocka_unit_test(a_waterfall_is_no_else),
        cmocka_unit_test(a_register_is_a_mask_until_it_is_overwritten),
        cmocka_unit_test(any_code_has_an_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
