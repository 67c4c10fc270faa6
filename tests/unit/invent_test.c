// The search for invented states, on programs that each have one habit of real shaders.
#include "invent/invent.h"

#include "base/bits.h"
#include "isa/descriptor.h"
#include "isa/lanes.h"
#include "support/machine_rig.h"
#include "support/unit.h"

#define WAIT "s_waitcnt vmcnt(0) lgkmcnt(0)\n"
#define STORE_V1 "buffer_store_dword v1, v0, s[12:15], 0 idxen\n s_endpgm\n"

static const struct {
    const char *habit, *assembly;
} habits[] = {
    {"a tag and a flag behind a pointer in a record",
     "buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 idxen offset:8\n" WAIT
     "v_cmpx_ne_u64 0, v[2:3]\n global_load_dwordx2 v[4:5], v[2:3], off offset:4\n" WAIT
     "v_bfe_u32 v4, v4, 3, 12\n v_cmpx_eq_u32 0x9A7, v4\n v_and_b32 v5, 0x81000, v5\n"
     "v_cmpx_eq_u32 0x80000, v5\n s_cbranch_execz end\n v_mov_b32 v1, 7\n end: " STORE_V1},
    {"a V# built from an address, with a stride and a count",
     "s_load_dwordx2 s[4:5], s[0:1], 24\n" WAIT
     "s_or_b32 s5, s5, 0x300000\n s_mov_b32 s6, s2\n s_mov_b32 s7, 0x11014FAC\n"
     "buffer_load_dword v1, v0, s[4:7], 0 idxen offset:44\n" WAIT
     "v_cmpx_eq_u32 77, v1\n v_not_b32 v1, v1\n" STORE_V1},
    {"a linked list",
     "s_mov_b64 s[4:5], s[0:1]\n next: s_load_dwordx4 s[4:7], s[4:5], 16\n" WAIT
     "v_add_f32 v1, s6, v1\n s_cmp_eq_u32 s7, 41\n s_cbranch_scc0 on\n v_mul_f32 v1, v1, v1\n"
     "on: s_cmp_lg_u64 s[4:5], 0\n s_cbranch_scc1 next\n" STORE_V1},
    {"a list linked by indices",
     "v_mov_b32 v2, v0\n next: buffer_load_dwordx2 v[2:3], v2, s[0:3], 0 idxen\n" WAIT
     "v_add_f32 v1, v3, v1\n v_cmpx_ne_u32 -1, v2\n s_cbranch_execnz next\n"
     "s_mov_b64 exec, -1\n" STORE_V1},
    {"a pointer that lanes get in different branches",
     "v_cmp_gt_u32 vcc, 20, v0\n s_and_saveexec_b64 s[8:9], vcc\n"
     "buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 idxen\n s_andn2_b64 exec, s[8:9], exec\n"
     "buffer_load_dwordx2 v[2:3], v0, s[4:7], 0 idxen\n s_mov_b64 exec, s[8:9]\n" WAIT
     "global_load_dword v1, v[2:3], off offset:200\n" WAIT STORE_V1},
    {"a pointer that is spilled to a VGPR's lanes",
     "v_writelane_b32 v9, s0, 0\n v_writelane_b32 v9, s1, 1\n v_writelane_b32 v9, s2, 2\n"
     "v_readlane_b32 s4, v9, 0\n v_readlane_b32 s5, v9, 1\n s_load_dwordx4 s[4:7], s[4:5], "
     "32\n" WAIT "buffer_load_dword v1, v0, s[4:7], 0 idxen\n" WAIT
     "v_cmpx_lt_f32 0x43000000, v1\n" STORE_V1},
    {"a table of 64-bit relative targets",
     "s_getpc_b64 s[4:5]\n here: s_min_u32 s0, s0, 3\n s_lshl_b32 s0, s0, 3\n"
     "s_add_u32 s0, s0, 0x6C\n s_load_dwordx2 s[6:7], s[4:5], s0\n" WAIT
     "s_add_u32 s4, s4, s6\n s_addc_u32 s5, s5, s7\n s_setpc_b64 s[4:5]\n"
     "a: v_mov_b32 v1, 1\n s_branch end\n b: v_mov_b32 v1, 2\n s_branch end\n"
     "c: s_load_dword s3, s[2:3], 0\n" WAIT "v_mov_b32 v1, s3\n d: v_add_nc_u32 v1, 4, v1\n"
     "end: " STORE_V1 ".org 0x70, 0\n .quad a-here, b-here, c-here, d-here\n"},
    {"a vector too short to be normalised",
     "buffer_load_dwordx3 v[2:4], v0, s[0:3], 0 idxen\n" WAIT
     "v_sub_f32 v2, s4, v2\n v_sub_f32 v3, s5, v3\n v_mul_f32 v1, v2, v2\n v_fmac_f32 v1, v3, v3\n"
     "v_fmac_f32 v1, v4, v4\n v_sqrt_f32 v1, v1\n v_cmpx_gt_f32 0x3A000000, v1\n" STORE_V1},
    {"an exit that needs every lane to fail",
     "buffer_load_dword v1, v0, s[0:3], 0 idxen\n" WAIT
     "v_cmp_lt_f32 vcc, s4, v1\n s_and_b64 exec, exec, vcc\n s_cbranch_scc0 none\n" STORE_V1
     "none: s_nop 0\n s_endpgm\n"},
    {"code for a loop's later trips",
     "s_mov_b32 s4, 0\n again: s_cmp_lt_u32 s4, 12\n s_cbranch_scc1 on\n v_not_b32 v1, v1\n"
     "on: s_add_u32 s4, s4, 1\n s_cmp_lt_u32 s4, s0\n s_cbranch_scc1 again\n" STORE_V1},
    {"a wait for a flag",
     "again: buffer_load_dword v1, v0, s[0:3], 0 idxen glc\n" WAIT
     "v_mul_lo_u32 v1, v1, 3\n v_cmp_eq_u32 vcc, 3000, v1\n s_andn2_b64 vcc, exec, vcc\n"
     "s_cbranch_vccnz again\n" STORE_V1},
    {"a loop that is long whatever the state",
     "s_mov_b32 s4, 0\n again: v_add_f32 v1, s0, v1\n s_add_u32 s4, s4, 1\n"
     "s_cmp_lt_u32 s4, 3000\n s_cbranch_scc1 again\n" STORE_V1},
    {"a value that passes through LDS",
     "buffer_load_dword v1, v0, s[0:3], 0 idxen\n v_lshlrev_b32 v2, 2, v0\n" WAIT
     "ds_write_b32 v2, v1\n v_xor_b32 v2, 4, v2\n ds_read_b32 v1, v2\n" WAIT
     "v_cmpx_eq_u32 0x12345, v1\n" STORE_V1},
    {"a texel that is out of the usual range",
     "image_load v[1:2], v[0:1], s[0:7] dmask:6 dim:SQ_RSRC_IMG_2D unorm\n" WAIT
     "v_cmpx_lt_f32 0x42C80000, v2\n" STORE_V1},
};

typedef struct {
    Rig rig;
    Launch given;
    Invention *invention;
} Subject;

static void assemble(Subject *subject, const char *assembly)
{
    rig_assemble(&subject->rig, assembly, 1, 64);
    launch_init(&subject->given);
}

static void search(Subject *subject, const InventOptions *options)
{
    Error error;
    subject->invention = invent_search(&subject->given, subject->rig.program, options, &error);
    assert_non_null(subject->invention);
}

static void close_subject(Subject *subject)
{
    invention_free(subject->invention);
    launch_free(&subject->given);
    rig_close(&subject->rig);
}

static bool mark_run(void *ran, const Step *step)
{
    if (step->exec || !needs_a_lane(&step->lifted->inst))
        ((bool *)ran)[program_pc(step->machine->launch->program, step->lifted->address) / 4] = true;
    return true;
}

// Gives a digest of where it ends.
static uint64_t run_state(const Subject *subject, uint64_t seed, bool *ran)
{
    Launch launch;
    Error error;
    assert_true(invent_launch(subject->invention, seed, &launch, &error));
    Machine *machine = machine_create(&launch, &error);
    Observer observer = {.after = mark_run, .context = ran};
    RunPlan plan = {100000, .observers = &observer, .observer_count = ran != NULL};
    assert_int_equal(machine_run(machine, &plan, &error).reason, STOP_FINISHED);
    uint64_t digest = machine_digest(machine);
    machine_free(machine);
    launch_free(&launch);
    return digest;
}

static void every_state_ends_and_together_they_run_all_the_code(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        Subject subject;
        assemble(&subject, habits[i].assembly);
        search(&subject, &(InventOptions){0});
        const Program *program = subject.rig.program;
        bool ran[64] = {0};
        size_t count = invent_state_count(subject.invention);
        if (!invent_state_at(subject.invention, 0).ends)
            fail_msg("%s: no state ends", habits[i].habit);
        for (uint64_t seed = 0; seed <= count + 2; seed++)
            run_state(&subject, seed, seed && seed <= count ? ran : NULL);
        uint32_t end = strstr(habits[i].assembly, ".org") ? 0x5C : program->code_size;
        for (uint32_t pc = 0; pc < end; pc = program_next_instruction(program, pc))
            if (!ran[pc / 4] || !invent_reaches(subject.invention, pc))
                fail_msg("%s: pc %#x never ran", habits[i].habit, pc);
        close_subject(&subject);
    }
}

static void a_seed_always_gives_the_same_state(void **state)
{
    (void)state;
    Subject subjects[2];
    for (size_t i = 0; i < 2; i++) {
        assemble(&subjects[i], habits[0].assembly);
        search(&subjects[i], &(InventOptions){0});
    }
    uint64_t late = run_state(&subjects[0], 1000, NULL), first = run_state(&subjects[0], 1, NULL);
    assert_int_equal(run_state(&subjects[1], 1, NULL), first);
    assert_int_equal(run_state(&subjects[1], 1000, NULL), late);
    assert_int_not_equal(late, first);
    close_subject(&subjects[0]);
    close_subject(&subjects[1]);
}

// What lane 0 to 63 store, of `v1`, in a state. The program stores through s[12:15].
static void stored_lanes(const Subject *subject, uint64_t seed, uint32_t lanes[MAX_LANES])
{
    Launch launch;
    Error error;
    assert_true(invent_launch(subject->invention, seed, &launch, &error));
    Machine *machine = machine_create(&launch, &error);
    machine_run(machine, &(RunPlan){.until_step = UINT64_MAX}, &error);
    memcpy(lanes, machine->waves[0].vector[1], sizeof machine->waves[0].vector[1]);
    machine_free(machine);
    launch_free(&launch);
}

static void each_side_of_a_choice_reaches_the_output_and_edge_values_keep_apart(void **state)
{
    (void)state;
    Subject subject;
    assemble(&subject, "buffer_load_dword v1, v0, s[0:3], 0 idxen\n" WAIT
                       "v_med3_f32 v1, v1, 0xC2C80000, s4\n" STORE_V1);
    search(&subject, &(InventOptions){0});
    bool has_least = false, has_edge_state = false;
    for (size_t i = 0; i < invent_state_count(subject.invention); i++) {
        InventedState invented = invent_state_at(subject.invention, i);
        uint32_t lanes[MAX_LANES];
        stored_lanes(&subject, invented.seed, lanes);
        has_edge_state |= invented.is_edge;
        for (unsigned lane = 0; lane < MAX_LANES && !invented.is_edge; lane++) {
            has_least |= lanes[lane] == 0xC2C80000 && invented.values == VALUES_PLAIN;
            assert_true(!(lanes[lane] << 1) || __builtin_isnormal(f32_from_bits(lanes[lane])));
        }
    }
    assert_true(has_least && has_edge_state);
    close_subject(&subject);
}

static void the_code_tells_the_group_ids_and_the_groups_shape(void **state)
{
    (void)state;
    Subject subject;
    assemble(&subject,
             "v_lshl_add_u32 v0, s8, 4, v0\n s_mul_i32 s9, s9, 6\n v_add_nc_u32 v1, s9, v1\n"
             "image_store v0, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D unorm\n s_endpgm");
    search(&subject, &(InventOptions){0});
    Launch launch;
    assert_true(invent_launch(subject.invention, 1, &launch, &(Error){0}));
    assert_memory_equal(launch.threads, ((uint32_t[]){16, 6, 1}), sizeof launch.threads);
    assert_memory_equal(launch.groups, ((uint32_t[]){2, 2, 1}), sizeof launch.groups);
    assert_int_equal(launch.entry.user_sgprs, 8);
    assert_false(launch.invented.guessed_threads);
    launch_free(&launch);
    close_subject(&subject);
}

static void a_rule_holds_in_every_state_and_each_attribute_has_its_own_buffer(void **state)
{
    (void)state;
    Subject subject;
    assemble(&subject,
             "s_lshl_b32 s2, s2, 4\n s_lshl_b32 s3, s3, 4\n s_load_dwordx4 s[4:7], s[0:1], s2\n"
             "s_load_dwordx4 s[8:11], s[0:1], s3\n" WAIT
             "buffer_load_format_xy v[1:2], v0, s[4:7], 0 idxen\n"
             "buffer_load_format_xy v[3:4], v0, s[8:11], 0 idxen\n" WAIT STORE_V1);
    InventOptions options = {0};
    VEC_PUSH(&options.rules, (DescriptorRule){0x1C, .has_stride = true, .has_format = true,
                                              .stride = 20, .format = {DATA_16_16, NUMBER_FLOAT}});
    search(&subject, &options);
    for (uint64_t seed = 1; seed <= invent_state_count(subject.invention); seed++) {
        Launch launch;
        Error error;
        assert_true(invent_launch(subject.invention, seed, &launch, &error));
        Machine *machine = machine_create(&launch, &error);
        machine_run(machine, &(RunPlan){.until_step = UINT64_MAX}, &error);
        const uint32_t *ruled = &machine->waves->scalar[4], *other = &machine->waves->scalar[8];
        TexelFormat format =
            texel_format_from_unified(field_read(ARCH_GFX1030, VSHARP_format, ruled));
        assert_int_equal(field_read(ARCH_GFX1030, VSHARP_stride, ruled), 20);
        assert_int_equal(format.data, DATA_16_16);
        assert_int_equal(field_read(ARCH_GFX1030, VSHARP_stride, other), 16);
        assert_int_not_equal(ruled[0], other[0]);
        machine_free(machine);
        launch_free(&launch);
    }
    VEC_FREE(&options.rules);
    close_subject(&subject);
}

static void a_captures_words_stay_and_what_they_point_at_is_invented(void **state)
{
    (void)state;
    const uint64_t table = 0x300001000, data = 0x400002000;
    const uint32_t vsharp[] = {(uint32_t)data, data >> 32 | 24 << 16, 64, 0x11014FAC};
    Subject subject;
    assemble(&subject, "s_load_dwordx4 s[4:7], s[0:1], 0\n s_load_dword s8, s[0:1], 32\n" WAIT
                       "buffer_load_dword v1, v0, s[4:7], 0 idxen offset:20\n" WAIT
                       "v_mul_f32 v1, s8, v1\n" STORE_V1);
    CapturedState *captured = &subject.rig.program->captured;
    memcpy(captured->sgprs, &table, sizeof table);
    captured->known_sgprs = 3;
    VEC_PUSH(&captured->memory, (CapturedMemory){.address = table});
    VEC_APPEND(&captured->memory.items[0].bytes, vsharp, sizeof vsharp);
    assert_true(launch_add_captured(&subject.given, subject.rig.program, &(Error){0}));
    search(&subject, &(InventOptions){0});
    Launch launch;
    assert_true(invent_launch(subject.invention, 1, &launch, &(Error){0}));
    Machine *machine = machine_create(&launch, &(Error){0});
    machine_run(machine, &(RunPlan){.until_step = UINT64_MAX}, &(Error){0});
    assert_memory_equal(&machine->waves->scalar[4], vsharp, sizeof vsharp);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        assert_true(__builtin_isnormal(f32_from_bits(machine->waves->vector[1][lane])));
    machine_free(machine);
    launch_free(&launch);
    close_subject(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_state_ends_and_together_they_run_all_the_code),
        cmocka_unit_test(a_seed_always_gives_the_same_state),
        cmocka_unit_test(each_side_of_a_choice_reaches_the_output_and_edge_values_keep_apart),
        cmocka_unit_test(the_code_tells_the_group_ids_and_the_groups_shape),
        cmocka_unit_test(a_rule_holds_in_every_state_and_each_attribute_has_its_own_buffer),
        cmocka_unit_test(a_captures_words_stay_and_what_they_point_at_is_invented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
