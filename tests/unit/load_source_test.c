// Assembly, OpenCL C and code objects, and the cache that stands in for LLVM's tools.
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/child.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "support/loading.h"
#include "support/unit.h"

#define NOP 0xBF800000U
#define ENDPGM 0xBF810000U
#define GFX1030 options_for(ARCH_GFX1030, 64)

static const LoadOptions unstated = {.target = {ARCH_GFX700, 64}};

static void assert_line(const Program *program, uint32_t pc, const char *file, unsigned line)
{
    const LineRow *row = program_line_at(program, pc);
    assert_non_null(row);
    assert_string_equal(program->source_files.items[row->file], file);
    assert_int_equal(row->line, line);
}

static void assembly_has_labels_and_the_users_lines(void **state)
{
    (void)state;
    const AsmLine lines[] = {
        {"top: s_nop 0", "a.ws", 4}, {".Lnext:", "a.ws", 9}, {"s_branch top", "b.ws", 2}};
    Error error;
    Program *program = program_assemble((Target){ARCH_GFX700, 64}, lines, 3, &error);
    ASSERT_CODE(program, NOP, 0xBF82FFFE);
    assert_int_equal(program->symbols.count, 2);
    assert_int_equal(program_find_symbol(program, ".Lnext")->pc, 4);
    assert_line(program, 0, "a.ws", 4);
    assert_line(program, 4, "b.ws", 2);
    assert_null(program_line_at(program, 8));
    program_free(program);

    assert_null(program_assemble((Target){ARCH_GFX700, 64}, lines + 1, 2, &error));
    assert_string_equal(error.place, "b.ws:2");
    must_contain(error.message, "undefined label 'top'");
}

static void upper_case_gives_the_same_code(void **state)
{
    (void)state;
    write_text("lower.s", ".set step, 4\n"
                          "back: v_add_f32 v0, -v1, abs(s2) clamp mul:2\n"
                          "v_cmp_eq_u32 vcc, v0, v1\n"
                          "s_waitcnt vmcnt(0) lgkmcnt(1)\n"
                          "buffer_load_dword v1, off, s[step:7], 0 offset:step glc\n"
                          "v_mov_b32_sdwa v0, v1 src0_sel:WORD_1\n"
                          "v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf\n"
                          "s_getreg_b32 m0, hwreg(HW_REG_MODE)\n"
                          "v_interp_mov_f32 v0, p10, attr1.y\n"
                          "exp mrt0 v0, off, off, off done vm\n"
                          "s_branch back\n");
    write_text("UPPER é.S",
               "\xEF\xBB\xBF.set OFFSET, 4\r\n"
               "P1:\tV_ADD_F32 V0, -V1, ABS(S2) CLAMP MUL:2 ; Isn't V0\r\n"
               "V_CMP_EQ_U32 VCC, V0, V1\r\n"
               "S_WAITCNT VMCNT(0) LGKMCNT(1)\r\n\r\n"
               "BUFFER_LOAD_DWORD V1, OFF, S[OFFSET:7], 0 OFFSET:OFFSET GLC\r\n"
               "V_MOV_B32_SDWA V0, V1 SRC0_SEL:WORD_1\r\n"
               "V_MOV_B32_DPP V0, V1 QUAD_PERM:[1,0,3,2] ROW_MASK:0XF BANK_MASK:0xF\r\n"
               "S_GETREG_B32 M0, HWREG(HW_REG_MODE)\r\n"
               "V_INTERP_MOV_F32 V0, P10, ATTR1.Y\r\n"
               "EXP MRT0 V0, OFF, OFF, OFF DONE VM\r\n"
               "S_BRANCH P1");
    Program *lower = must_load("lower.s", GFX1030), *upper = must_load("UPPER é.S", GFX1030);
    assert_code(upper, (const uint32_t *)lower->image.items, lower->code_size / 4);
    program_free(lower);
    program_free(upper);
}

static void included_assembly_is_placed_and_never_stale(void **state)
{
    (void)state;
    mkdir("parts", 0700);
    write_text("main.s", ".include \"parts/one.s\"\ns_endpgm\n");
    for (unsigned count = 0; count < 2; count++) {
        write_text("parts/one.s", count ? "\ns_nop 1\n" : "\ns_nop 0\n");
        Program *program = must_load("main.s", GFX1030);
        ASSERT_CODE(program, NOP + count, ENDPGM);
        assert_line(program, 0, "parts/one.s", 2);
        assert_line(program, 4, "main.s", 2);
        program_free(program);
    }
    write_text("parts/one.s", ".macro BAD\nv_nothing\n.endm\nBAD\n");
    must_refuse("main.s", GFX1030, "parts/one.s:4", "invalid instruction");
    write_text("parts/one.s", ".include \"one.s\"\n");
    must_refuse("main.s", GFX1030, "parts/one.s:1", "include itself");
}

static void assembly_is_relocated(void **state)
{
    (void)state;
    write_text("data.s", "s_mov_b32 s0, table@abs32@lo\n"
                         "s_mov_b32 s1, table@rel32@lo\n"
                         "s_mov_b32 s2, table@gotpcrel32@lo\n"
                         ".rodata\n.globl table\n.long 0\ntable: .long 7\n");
    Program *program = must_load("data.s", GFX1030);
    const uint32_t *words = (const uint32_t *)program->image.items;
    assert_int_equal(words[(words[1] - program->address) / 4], 7);
    assert_int_equal(words[(12 + words[3]) / 4], 7);
    assert_int_equal(words[(20 + words[5]) / 4], words[1]);
    program_free(program);

    write_text("data.s", "s_mov_b32 s0, missing\n");
    must_refuse("data.s", GFX1030, NULL, "'missing', which it doesn't define");
}

static void assembly_defines_a_code_object(void **state)
{
    (void)state;
    write_text("whole.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\n"
                          "s_nop 0\n.p2align 8\n.type k,@function\nk: s_endpgm\n"
                          ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
                          ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 8\n"
                          ".amdhsa_wavefront_size32 1\n.end_amdhsa_kernel\n");
    Program *program = must_load("whole.s", unstated);
    assert_string_equal(kernel_name(program->kernel), "k");
    assert_int_equal(program->target.arch, ARCH_GFX1030);
    assert_int_equal(program->target.wave_size, 32);
    assert_int_equal(program->entry, 256);
    program_free(program);
    must_refuse("whole.s", options_for(ARCH_GFX700, 64), "whole.s:1", "for gfx1030, not gfx700");
}

// As llc writes a graphics shader.
static void assembly_may_be_for_another_system(void **state)
{
    (void)state;
    write_text("mesa.s", "s_endpgm\n.amd_amdgpu_isa \"amdgcn-mesa-mesa3d--gfx700\"\n");
    Program *program = must_load("mesa.s", unstated);
    assert_int_equal(program->target.arch, ARCH_GFX700);
    program_free(program);
}

static void write_kernel(const char *folder, const char *header)
{
    mkdir(folder, 0700);
    assert_int_equal(chdir(folder), 0);
    write_text("my value.h", header);
    write_text("k.cl", "#include \"my value.h\"\n"
                       "kernel void k(global uint *out)\n{\n    *out = VALUE;\n}\n");
    assert_int_equal(chdir(".."), 0);
}

static bool holds_word(const Program *program, uint32_t word)
{
    return memmem(program->image.items + program->code_start, program->code_size, &word, 4);
}

static void assert_compiles_to(const char *path, uint32_t value)
{
    Program *program = must_load(path, GFX1030);
    assert_true(holds_word(program, value));
    assert_string_equal(program->source_files.items[program->lines.items[0].file], path);
    program_free(program);
}

static void damage_cache(void)
{
    glob_t entries;
    assert_int_equal(glob("wavestep/llvm/*", 0, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        assert_int_equal(truncate(entries.gl_pathv[i], 200), 0);
    globfree(&entries);
}

static void cache_stands_in_for_the_compiler(void **state)
{
    (void)state;
    write_kernel("here", "#define VALUE 0x12345678\n");
    write_kernel("there", "#define VALUE 0x12345678\n");
    write_kernel("changed", "#define VALUE 0x23456789\n");
    assert_compiles_to("here/k.cl", 0x12345678);

    setenv("WAVESTEP_CLANG", "no-such-clang", true);
    assert_compiles_to("there/k.cl", 0x12345678);
    must_refuse("changed/k.cl", GFX1030, NULL, "WAVESTEP_CLANG names 'no-such-clang'");
    unsetenv("WAVESTEP_CLANG");

    assert_compiles_to("changed/k.cl", 0x23456789);
    damage_cache();
    assert_compiles_to("changed/k.cl", 0x23456789);
}

static void missing_tool_is_named(void **state)
{
    (void)state;
    write_text("new.s", "s_nop 7\n");
    char *path = alloc_string(getenv("PATH"));
    setenv("PATH", "/nowhere", true);
    unsetenv("WAVESTEP_LLVM_MC");
    must_refuse("new.s", GFX1030, NULL, "assembly needs llvm-mc");
    setenv("PATH", path, true);
    free(path);
}

static void compiler_errors_are_placed(void **state)
{
    (void)state;
    write_kernel("broken", "\n#error no value\n");
    must_refuse("broken/k.cl", GFX1030, "broken/my value.h:2", "no value");
    write_text("-calls.cl", "void f(void);\nkernel void k(void) { f(); }\n");
    must_refuse("-calls.cl", GFX1030, NULL, "f is not defined");
}

static Bytes compile_two_kernels(const char *processor)
{
    write_text("two.cl", "kernel void a(global int *p) { *p = 1; }\n"
                         "kernel void b(global int *p) { *p = 2; }\n");
    const char *argv[] = {"clang",
                          "-target",
                          "amdgcn-amd-amdhsa",
                          "-nogpulib",
                          "-O2",
                          "-g",
                          "-fdebug-compilation-dir=.",
                          processor,
                          "two.cl",
                          "-o",
                          "two.hsaco",
                          NULL};
    ChildResult result;
    Error error;
    Bytes bytes = {0};
    assert_true(child_run(argv, NULL, 60, &result, &error));
    text_free(&result.output);
    assert_true(file_read("two.hsaco", LIMIT_FILE_BYTES, &bytes, &error));
    return bytes;
}

static void code_object_states_its_target(void **state)
{
    (void)state;
    Bytes bytes = compile_two_kernels("-mcpu=gfx1013");
    LoadOptions options = unstated;
    must_refuse("two.hsaco", options, NULL,
                "2 kernels; pick one with `load FILE kernel NAME` from: a, b");
    options.kernel = "c";
    must_refuse("two.hsaco", options, NULL, "no kernel 'c'");
    options.kernel = "b";
    Program *program = must_load("two.hsaco", options);
    assert_int_equal(program->target.arch, ARCH_GFX1013);
    assert_int_equal(program->target.wave_size, 32);
    assert_int_equal(program->entry, program_find_symbol(program, "b")->pc);
    assert_line(program, program->entry, "two.cl", 2);
    program_free(program);

    options.wave_given = true;
    must_refuse("two.hsaco", options, NULL, "built for wave32, not wave64");
    Error error;
    assert_true(file_write("half.hsaco", bytes.items, bytes.count / 2, &error));
    must_refuse("half.hsaco", unstated, NULL, "truncated");
    VEC_FREE(&bytes);

    bytes = compile_two_kernels("-mcpu=gfx906");
    must_refuse("two.hsaco", unstated, NULL, "this code is for gfx906");
    VEC_FREE(&bytes);
}

static void damaged_code_objects_load_or_are_refused(void **state)
{
    (void)state;
    Bytes whole = compile_two_kernels("-mcpu=gfx700");
    Random random = {2};
    for (unsigned i = 0; i < 4000; i++) {
        uint8_t *bytes = alloc_copy(whole.items, whole.count);
        for (unsigned changes = 0; changes < 4; changes++)
            bytes[random_below(&random, whole.count)] ^= 1U << random_below(&random, 8);
        Error error = {0};
        LoadOptions options = {.kernel = "a", .alone = true};
        Program *program = program_from_bytes("damaged", bytes, whole.count, &options, &error);
        assert_true(program ? program->code_start + program->code_size <= program->image.count
                            : *error.message != '\0');
        program_free(program);
        free(bytes);
    }
    VEC_FREE(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assembly_has_labels_and_the_users_lines),
        cmocka_unit_test(upper_case_gives_the_same_code),
        cmocka_unit_test(included_assembly_is_placed_and_never_stale),
        cmocka_unit_test(assembly_is_relocated),
        cmocka_unit_test(assembly_defines_a_code_object),
        cmocka_unit_test(assembly_may_be_for_another_system),
        cmocka_unit_test(cache_stands_in_for_the_compiler),
        cmocka_unit_test(compiler_errors_are_placed),
        cmocka_unit_test(code_object_states_its_target),
        cmocka_unit_test(damaged_code_objects_load_or_are_refused),
        cmocka_unit_test(missing_tool_is_named),
    };
    return cmocka_run_group_tests(tests, enter_test_folder, leave_test_folder);
}
