// Buffers, and what a kernel's waves start with.
#include "base/bits.h"
#include "base/limits.h"
#include "isa/target_rules.h"
#include "support/loading.h"
#include "support/unit.h"

static const uint32_t endpgm = 0xBF810000;

static void must_prepare(Launch *launch, const Program *program)
{
    Error error;
    if (!launch_prepare(launch, program, &error))
        fail_msg("%s", error.message);
}

static void must_not_prepare(Launch *launch, const Program *program, const char *message)
{
    Error error;
    assert_false(launch_prepare(launch, program, &error));
    must_contain(error.message, message);
}

static void start(const Launch *launch, unsigned index, Wave *wave)
{
    *wave = (Wave){.group = {5, 6, 7}, .index = index};
    launch_start_wave(launch, wave);
}

static uint32_t word_at(const Launch *launch, uint64_t address)
{
    uint32_t word = 0;
    assert_non_null(launch_buffer_at(launch, address));
    VEC_EACH (contents, &launch->contents) {
        uint64_t offset = address - contents->address;
        if (offset < contents->bytes.count)
            memcpy(&word, contents->bytes.items + offset, MIN(4, contents->bytes.count - offset));
    }
    return word;
}

static void buffers_keep_apart(void **state)
{
    (void)state;
    Launch launch;
    Error error;
    launch_init(&launch);
    uint64_t first = launch_add_buffer(&launch, "a", 256, NULL, 0, &error)->address;
    uint64_t second = launch_add_buffer(&launch, "b", 4, NULL, 0, &error)->address;
    assert_true(first % 256 == 0 && second % 256 == 0 && second > first + 256);

    uint64_t high = 0xFFFF800000100000, alias = 0x800000100004, wild = 0x1234000000000000;
    assert_non_null(launch_add_buffer(&launch, "high", 8, &high, 0, &error));
    assert_string_equal(launch_buffer_at(&launch, alias)->name, "high");
    assert_null(launch_add_buffer(&launch, "alias", 8, &alias, 0, &error));
    must_contain(error.message, "overlaps 'high' (0x800000100000 to 0x800000100007)");
    assert_null(launch_add_buffer(&launch, "wild", 8, &wild, 0, &error));
    must_contain(error.message, "canonical");
    assert_null(launch_add_buffer(&launch, "a", 8, NULL, 0, &error));
    must_contain(error.message, "already");
    assert_null(launch_add_buffer(&launch, "huge", LIMIT_BUFFER_BYTES, NULL, 0, &error));
    must_contain(error.message, "limit");
    launch_free(&launch);
}

static void bare_code_starts_with_thread_ids(void **state)
{
    (void)state;
    Program *program = program_from_code((Target){ARCH_GFX1030, 32}, &endpgm, 4);
    Launch launch;
    Wave wave;
    launch_init(&launch);
    memcpy(launch.threads, (uint32_t[]){5, 3, 3}, sizeof launch.threads);
    must_prepare(&launch, program);
    must_prepare(&launch, program);
    assert_int_equal(launch.buffers.count, 1);
    assert_int_equal(launch.contents.count, 1);

    start(&launch, 1, &wave);
    assert_int_equal(wave_pair(&wave, REG_EXEC), low_bits(45 - 32));
    assert_int_equal(wave.scalar[REG_MODE], 0x1C0);
    assert_int_equal(wave.scalar[0], 0);
    const uint32_t thread_43[] = {3, 2, 2};
    for (unsigned axis = 0; axis < 3; axis++)
        assert_int_equal(wave.vector[axis][43 - 32], thread_43[axis]);

    launch.threads[0] = 114;
    must_not_prepare(&launch, program, "114 x 3 x 3 threads in a group is out of range");
    launch_free(&launch);
    program_free(program);
}

static Program *kernel_with_everything(Arch arch)
{
    write_text("all.s",
               ".type k,@function\nk: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n"
               ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 24\n"
               ".amdhsa_group_segment_fixed_size 20\n"
               ".amdhsa_private_segment_fixed_size 48\n"
               ".amdhsa_user_sgpr_private_segment_buffer 1\n"
               ".amdhsa_user_sgpr_dispatch_ptr 1\n.amdhsa_user_sgpr_queue_ptr 1\n"
               ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_user_sgpr_dispatch_id 1\n"
               ".amdhsa_user_sgpr_flat_scratch_init 1\n"
               ".amdhsa_user_sgpr_private_segment_size 1\n"
               ".amdhsa_system_sgpr_workgroup_id_z 1\n.amdhsa_system_sgpr_workgroup_info 1\n"
               ".amdhsa_system_sgpr_private_segment_wavefront_offset 1\n"
               ".amdhsa_float_round_mode_32 3\n.end_amdhsa_kernel\n");
    return must_load("all.s", options_for(arch, 64));
}

static void add_argument(Launch *launch, uint64_t value, size_t size)
{
    Argument argument = {.local_bytes = size ? 0 : value};
    VEC_APPEND(&argument.value, (const uint8_t *)&value, size);
    VEC_PUSH(&launch->arguments, argument);
}

static void check_user_sgprs(const Launch *launch, const Wave *wave)
{
    uint64_t scratch = launch_find_buffer(launch, "scratch")->address;
    assert_int_equal(wave_pair(wave, 0), scratch | UINT64_C(1) << 63); // swizzled
    assert_int_equal(bit_field(wave->scalar[3], 23, 21), 7); // by 64 lanes, with the lane added

    uint64_t packet = wave_pair(wave, 4), arguments = wave_pair(wave, 8);
    assert_int_equal(word_at(launch, packet + 4), 100 | 1 << 16);
    assert_int_equal(word_at(launch, packet + 12), 300);
    assert_int_equal(word_at(launch, packet + 28), 128 + 64);
    bool is_ps5 = launch->program->target.arch == ARCH_GFX1013;
    assert_int_equal(word_at(launch, wave_pair(wave, 6) + 0x40), is_ps5 ? 0x80000000 : 0x10000);
    assert_int_equal(word_at(launch, wave_pair(wave, 6) + 0x44), is_ps5 ? 0x70000000 : 0x20000);
    assert_int_equal(word_at(launch, arguments), 7);
    assert_int_equal(word_at(launch, arguments + 8), 9);
    assert_int_equal(word_at(launch, arguments + 16), 128);

    assert_int_equal(wave->scalar[12], scratch);
    assert_int_equal(wave->scalar[13], launch->program->target.arch == ARCH_GFX700 ? 48 : 0);
    assert_int_equal(wave->scalar[14], 48);
}

static void kernel_gets_every_sgpr_that_it_asks_for(void **state)
{
    (void)state;
    for (Arch arch = ARCH_GFX700; arch <= ARCH_GFX1013; arch++) {
        Program *program = kernel_with_everything(arch);
        Launch launch;
        Wave wave;
        launch_init(&launch);
        launch.groups[0] = 3;
        memcpy(launch.threads, (uint32_t[]){100, 1, 1}, sizeof launch.threads);
        add_argument(&launch, 7, 4);
        add_argument(&launch, 9, 8);
        add_argument(&launch, 64, 0);
        must_prepare(&launch, program);
        start(&launch, 1, &wave);
        check_user_sgprs(&launch, &wave);
        const uint32_t system[] = {5, 7, 2 | 1 << 6, 64 * 48};
        assert_memory_equal(&wave.scalar[15], system, sizeof system);
        assert_int_equal(wave.scalar[REG_MODE], MODE_IEEE | MODE_DX10_CLAMP | 0xC3);
        launch_free(&launch);
        program_free(program);
    }
}

static void arguments_must_fit_their_parameters(void **state)
{
    (void)state;
    write_text("k.cl", "__attribute__((reqd_work_group_size(8, 2, 1)))\n"
                       "kernel void k(short n, local int *p) { *p = n; }\n");
    Program *program = must_load("k.cl", options_for(ARCH_GFX1030, 32));
    Launch launch;
    launch_init(&launch);
    add_argument(&launch, 1, 4);
    must_not_prepare(&launch, program, "k(short, int*) takes 2 arguments but has 1");
    add_argument(&launch, 65537, 0);
    must_not_prepare(&launch, program, "argument 1 of kernel k (short): it is 2 bytes");
    launch.arguments.items[0].value.count = 2;
    must_not_prepare(&launch, program, "65537 bytes of LDS");
    launch.arguments.items[1].local_bytes = 65536;
    must_prepare(&launch, program);
    assert_int_equal(launch.threads[1], 2);
    launch.threads[1] = 1;
    must_not_prepare(&launch, program, "built for `threads 8 2 1`");
    launch_free(&launch);
    program_free(program);
}

static void flat_code_gets_ready_scratch(void **state)
{
    (void)state;
    static const struct {
        Arch arch;
        const char *code;
        bool ready;
    } cases[] = {
        {ARCH_GFX1030, "scratch_load_dword v0, v1, off", true},
        {ARCH_GFX700, "flat_load_dword v0, v[0:1]", true},
        {ARCH_GFX700, "s_mov_b32 flat_scratch_lo, 0\nflat_load_dword v0, v[0:1]", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("flat.s", cases[i].code);
        Program *program = must_load("flat.s", options_for(cases[i].arch, 64));
        Launch launch;
        Wave wave;
        launch_init(&launch);
        memcpy(launch.threads, (uint32_t[]){128, 1, 1}, sizeof launch.threads);
        must_prepare(&launch, program);
        start(&launch, 1, &wave);
        uint64_t base = launch_find_buffer(&launch, "scratch")->address + 64 * 4096;
        if (flat_scratch_is_address(target_rules(cases[i].arch)))
            assert_int_equal(wave_pair(&wave, REG_FLAT_SCRATCH), base);
        else
            assert_int_equal(wave_pair(&wave, REG_GCN_FLAT_SCRATCH),
                             cases[i].ready ? base << 24 | 4096 : 0);
        launch_free(&launch);
        program_free(program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_keep_apart),
        cmocka_unit_test(bare_code_starts_with_thread_ids),
        cmocka_unit_test(kernel_gets_every_sgpr_that_it_asks_for),
        cmocka_unit_test(arguments_must_fit_their_parameters),
        cmocka_unit_test(flat_code_gets_ready_scratch),
    };
    return cmocka_run_group_tests(tests, enter_test_folder, leave_test_folder);
}
