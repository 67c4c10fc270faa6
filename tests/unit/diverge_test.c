// `gpu N` and `diverge` on small programs with planted faults. Compiling is what takes the time, so
// a program has several independent faults.
#include "../../src/gpu/mirror.h"
#include "base/bits.h"
#include "gpu/gpu.h"
#include "support/machine_rig.h"
#include "support/unit.h"
#include "support/validated_device.h"

enum { MOST_PLANTS = 8 };

typedef struct {
    Rig rig;
    Machine *machine;
    Override overrides[MOST_PLANTS];
    GpuPlan plan;
    Comparison comparison;
} Trial;

static uint32_t pc_of(const Trial *trial, const char *label)
{
    const Symbol *symbol = program_find_symbol(trial->rig.program, label);
    assert_non_null(symbol);
    return symbol->pc;
}

static void open_trial(Trial *trial, Device *device, const char *assembly, unsigned groups,
                       unsigned threads)
{
    *trial = (Trial){0};
    rig_assemble(&trial->rig, assembly, groups, threads);
    trial->machine = rig_machine(&trial->rig, NULL);
    trial->plan =
        (GpuPlan){device, trial->machine, .overrides = trial->overrides, .until_step = UINT64_MAX};
}

static void plant(Trial *trial, const char *label, const char *assembly)
{
    Rig planted;
    rig_assemble(&planted, assembly, 1, 64);
    Override *override = &trial->overrides[trial->plan.override_count++];
    override->pc = pc_of(trial, label);
    const Program *program = planted.program;
    VEC_APPEND(&override->code, program->image.items + program->code_start, program->code_size);
    rig_close(&planted);
}

static void close_trial(Trial *trial)
{
    for (size_t i = 0; i < trial->plan.override_count; i++)
        VEC_FREE(&trial->overrides[i].code);
    comparison_free(&trial->comparison);
    machine_free(trial->machine);
    rig_close(&trial->rig);
}

static const Divergence *diverge(Trial *trial, size_t expected_count)
{
    Error error;
    comparison_free(&trial->comparison);
    if (!gpu_diverge(&trial->plan, &trial->comparison, &error))
        fail_msg("%s", error.message);
    Text report = {0};
    VEC_EACH (each, &trial->comparison.divergences)
        divergence_print(each, "gpu", &report);
    if (trial->comparison.divergences.count != expected_count)
        fail_msg("%s", text_string(&report));
    text_free(&report);
    return trial->comparison.divergences.items;
}

static void assert_divergence(const Divergence *d, uint64_t step, const char *place, uint64_t lanes,
                              Cause cause)
{
    assert_int_equal(d->step, step);
    assert_string_equal(d->place, place);
    assert_int_equal(d->lanes, lanes);
    assert_string_equal(cause_name(d->cause), cause_name(cause));
}

static void assert_prefix_agrees(Trial *trial, uint64_t step)
{
    Error error;
    Machine *gpu;
    trial->plan.until_step = step;
    if (!gpu_run(&trial->plan, &gpu, &error))
        fail_msg("%s", error.message);
    machine_seek(trial->machine, step, &error);
    assert_int_equal(machine_digest(gpu), machine_digest(trial->machine));
    machine_free(gpu);
}

// Two groups of two waves swap values through LDS, call a function, and add to memory.
static const char exchange[] = "v_lshlrev_b32 v1, 2, v0\n"
                               "v_xor_b32 v2, 0x100, v1\n"
                               "s_mov_b32 s0, 3\n"
                               "loop: ds_write_b32 v1, v0\n"
                               "s_barrier\n"
                               "ds_read_b32 v3, v2\n"
                               "s_barrier\n"
                               "patched: v_add_nc_u32 v0, v0, v3\n"
                               "s_sub_u32 s0, s0, 1\n"
                               "s_cmp_lg_u32 s0, 0\n"
                               "s_cbranch_scc1 loop\n"
                               "s_call_b64 s[4:5], function\n"
                               "s_sendmsg sendmsg(MSG_INTERRUPT)\n"
                               "s_endpgm\n"
                               "function: s_mov_b64 s[2:3], 0x100000\n"
                               "global_atomic_add v1, v0, s[2:3]\n"
                               "s_setpc_b64 s[4:5]\n";

static void every_prefix_agrees_with_edits_and_patches(void **state)
{
    Trial trial;
    Error error;
    open_trial(&trial, *state, exchange, 2, 128);
    for (uint64_t step = 0; step <= 135; step++)
        assert_prefix_agrees(&trial, step);
    assert_true(trial.machine->finished);

    Edit edits[] = {
        {.at.in = IN_LDS, .at.first = 8},
        {.at.in = IN_SCALAR, .wave = 1, .at.first = 9},
        {.at.in = IN_MEMORY,
         .is_patch = true,
         .at.first = program_address(trial.rig.program, pc_of(&trial, "patched"))},
        {.at.in = IN_MEMORY, .at.first = RIG_DATA + 4},
    };
    uint32_t subtract = 0x4C000700; // v_sub_nc_u32 v0, v0, v3
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        machine_seek(trial.machine, 10 + 21 * i, &error);
        VEC_APPEND(&edits[i].bytes, &subtract, sizeof subtract);
        machine_edit(trial.machine, edits[i]);
    }
    assert_prefix_agrees(&trial, UINT64_MAX);
    diverge(&trial, 0);
    close_trial(&trial);
}

static void each_kind_of_fault_is_named(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "s_mov_b64 s[2:3], 0x100000\n"
               "s_mov_b64 exec, 0xF\n"
               "overwritten: v_add_nc_u32 v1, 1, v0\n"
               "v_lshlrev_b32 v1, 2, v0\n"
               "stray: v_mov_b32 v2, 7\n"
               "mask: v_cmp_lt_u32 vcc, 1, v0\n"
               "flag: s_add_u32 s0, -1, -1\n"
               "store: global_store_dword v1, v2, s[2:3] offset:8\n"
               "harmless: v_or_b32 v3, 64, v0\n"
               "dropped: v_mov_b32 v4, 1.0\n"
               "branch: s_cbranch_execz end\n"
               "v_mov_b32 v5, 1\n"
               "end: s_endpgm\n",
               1, 64);
    plant(&trial, "overwritten", "v_or_b32 v1, 1, v0");
    plant(&trial, "stray", "v_mov_b32 v2, 7\ns_mov_b32 s9, 0x12345");
    plant(&trial, "mask", "v_cmp_le_u32 vcc, 1, v0");
    plant(&trial, "flag", "s_add_i32 s0, -1, -1");
    plant(&trial, "store", "global_store_dword v1, v0, s[2:3] offset:8");
    plant(&trial, "harmless", "v_add_nc_u32 v3, 64, v0");
    plant(&trial, "dropped", "s_nop 0");
    plant(&trial, "branch", "s_cbranch_execnz 1");
    const Divergence *d = diverge(&trial, 7);
    assert_divergence(&d[0], 2, "v1", 0xA, CAUSE_UNKNOWN);
    assert_divergence(&d[1], 4, "s9", 0, CAUSE_STRAY_WRITE);
    assert_divergence(&d[2], 5, "vcc", 0x2, CAUSE_WRONG_MASK);
    assert_divergence(&d[3], 6, "scc", 0, CAUSE_WRONG_FLAG);
    assert_divergence(&d[4], 7, "data.u32[2]", 0xF, CAUSE_WRONG_STORE);
    assert_divergence(&d[5], 9, "v4", 0xF, CAUSE_NOT_WRITTEN);
    assert_divergence(&d[6], 10, "pc", 0, CAUSE_WRONG_BRANCH);

    Text text = {0};
    divergence_print(&d[0], "gpu", &text);
    assert_string_equal(text_string(&text),
                        "step 2, group 0,0,0, wave 0, pc 0xc: v_add_nc_u32_e32 v1, 1, v0\n"
                        "  v1 differs in lanes 1, 3: wrong result\n"
                        "  lane  1: cpu 0x00000002 (2), gpu 0x00000001 (1)\n"
                        "           from v0 = 0x00000001 (1)\n"
                        "  lane  3: cpu 0x00000004 (4), gpu 0x00000003 (3)\n"
                        "           from v0 = 0x00000003 (3)\n");
    text_free(&text);
    json_t *json = divergence_json(&d[0]);
    char *dump = json_dumps(json, JSON_COMPACT);
    assert_non_null(strstr(dump, "\"pc\":12,\"instruction\":\"v_add_nc_u32_e32 v1, 1, v0\","
                                 "\"place\":\"v1\",\"lanes\":[1,3],\"cpu\":[\"0x00000002\","));
    free(dump);
    json_decref(json);
    close_trial(&trial);
}

// More trips than lavapipe 22.3 allows an invocation, in waves that take turns.
static void a_late_trip_of_a_later_wave_is_found(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "v_readfirstlane_b32 s1, v0\n"
               "loop: s_add_u32 s0, s0, 1\n"
               "s_mul_i32 s2, s0, s1\n"
               "fault: s_cmp_eq_u32 s2, 64 * 500\n"
               "s_cmp_lt_u32 s0, 70000\n"
               "s_cbranch_scc1 loop\n"
               "s_endpgm\n",
               1, 128);
    plant(&trial, "fault", "s_cmp_eq_u32 s2, -1");
    const Divergence *d = diverge(&trial, 1);
    assert_divergence(d, 16384 + 1 + 499 * 5 + 2, "scc", 0, CAUSE_WRONG_FLAG);
    assert_int_equal(d->wave, 1);
    assert_int_equal(d->count, 1);
    assert_int_equal(trial.comparison.end, COMPARED_TO_END);
    assert_int_equal(trial.comparison.steps, 2 * (2 + 70000 * 5));
    close_trial(&trial);
}

// Lanes take turns at a store, in loops that count against the same allowance.
static void a_long_loop_of_stores_is_not_cut_short(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "v_and_b32 v1, 12, v0\n"
               "loop: ds_add_rtn_u32 v0, v1, v0\n"
               "ds_write_b8 v1, v0 offset:17\n"
               "s_add_u32 s0, s0, 1\n"
               "s_cmp_lt_u32 s0, 5000\n"
               "s_cbranch_scc1 loop\n"
               "s_endpgm\n",
               1, 64);
    assert_prefix_agrees(&trial, UINT64_MAX);
    close_trial(&trial);
}

// The later segments are compiled ahead, which a software device leaves to its twins.
static void a_fault_is_found_in_the_last_of_several_segments(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "v_lshlrev_b32 v1, 2, v0\n"
               "s_mov_b64 s[2:3], 0x100000\n"
               "global_store_dword v1, v0, s[2:3]\n"
               ".rept 480\n"
               "s_nop 0\n"
               ".endr\n"
               "global_load_dword v2, v1, s[2:3]\n"
               "sum: v_add_nc_u32 v2, v2, v0\n"
               "s_endpgm\n",
               6, 64);
    assert_prefix_agrees(&trial, UINT64_MAX);
    plant(&trial, "sum", "v_sub_nc_u32 v2, v2, v0");
    assert_divergence(diverge(&trial, 1), 484, "v2", ~UINT64_C(1), CAUSE_UNKNOWN);
    close_trial(&trial);
}

// Only the device stores to the second page, and halving has to take that back each time.
static void a_wrong_address_in_a_long_run_is_found(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "s_mov_b64 s[2:3], 0x100000\n"
               "loop: s_add_u32 s0, s0, 1\n"
               "s_lshr_b32 s1, s0, 10\n"
               "offset: v_mov_b32 v1, 0\n"
               "global_atomic_add v1, v0, s[2:3]\n"
               "s_cmp_lt_u32 s0, 1100\n"
               "s_cbranch_scc1 loop\n"
               "s_endpgm\n",
               1, 64);
    plant(&trial, "offset", "v_lshlrev_b32_e64 v1, 12, s1");
    assert_divergence(diverge(&trial, 2), 6 * 1023 + 3, "v1", UINT64_MAX, CAUSE_UNKNOWN);
    uint32_t sums[2];
    for (unsigned page = 0; page < 2; page++) {
        uint32_t before;
        assert_true(memory_read(trial.machine->memory, RIG_DATA + 4096 * page, &before, 4));
        memory_read(trial.comparison.actual->memory, RIG_DATA + 4096 * page, &sums[page], 4);
        sums[page] -= before;
    }
    assert_int_equal(sums[0], 1023 * (63 * 64 / 2));
    assert_int_equal(sums[1], 77 * (63 * 64 / 2));
    close_trial(&trial);
}

static void a_run_that_goes_on_long_after_a_fault_is_compared_to_its_end(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "start: s_mov_b32 s1, 4\n"
               "loop: s_add_u32 s0, s0, 1\n"
               "s_cmp_lt_u32 s0, 10000\n"
               "s_cbranch_scc1 loop\n"
               "s_endpgm\n",
               1, 64);
    plant(&trial, "start", "s_mov_b32 s1, 5");
    diverge(&trial, 1);
    assert_int_equal(trial.comparison.end, COMPARED_TO_END);
    assert_int_equal(trial.comparison.steps, 30002);
    close_trial(&trial);
}

// In a stretch long enough for the sides to run at once, so that the device overshoots.
static void a_loop_that_only_the_interpreter_leaves_is_found(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "loop: s_add_u32 s0, s0, 1\n"
               "test: s_cmp_lt_u32 s0, 3000\n"
               "s_cbranch_scc1 loop\n"
               "s_endpgm\n",
               1, 64);
    plant(&trial, "test", "s_cmp_lt_u32 s0, 3002");
    assert_int_equal(diverge(&trial, 1)->step, 3 * 2999 + 1);
    assert_int_equal(trial.comparison.end, COMPARED_TO_END);
    close_trial(&trial);
}

static void a_fault_that_keeps_a_loop_going_is_given_up_on(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "start: s_mov_b32 s0, 4\n"
               "loop: s_sub_u32 s0, s0, 2\n"
               "s_cmp_lg_u32 s0, 0\n"
               "s_cbranch_scc1 loop\n"
               "s_endpgm\n",
               1, 64);
    plant(&trial, "start", "s_mov_b32 s0, 5");
    assert_divergence(diverge(&trial, 1), 0, "s0", 0, CAUSE_UNKNOWN);
    assert_int_equal(trial.comparison.end, COMPARED_TOO_UNLIKE);
    close_trial(&trial);
}

// In the table, in a buffer that was sent, and in the padding after it.
static void a_change_that_no_instruction_made_is_noticed(void **state)
{
    Trial trial;
    open_trial(&trial, *state, "s_endpgm\n", 1, 64);
    for (unsigned place = 0; place < 4; place++) {
        Mirror mirror;
        Error error;
        assert_true(mirror_open(&mirror, *state, trial.machine, &error));
        mirror.has_stored = true;
        const ArenaRegion *code = arena_region_at(&mirror.arena, trial.rig.program->address);
        uint32_t offsets[] = {0, code->offset + 3, code->offset + code->size + 5};
        if (place < COUNT_OF(offsets))
            device_write(*state, mirror.buffer, offsets[place], "x", 1);
        assert_int_equal(mirror_check_rest(&mirror, trial.machine, &error), place == 3);
        if (place < COUNT_OF(offsets))
            assert_int_equal(strtoul(error.message + strlen("the device changed byte "), NULL, 10),
                             offsets[place]);
        mirror_close(&mirror);
    }
    close_trial(&trial);
}

static void guest_faults_stop_before_their_instruction(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "s_mov_b64 s[2:3], 0x100000\n"
               "v_lshlrev_b32 v1, 8, v0\n"
               "load: global_load_dword v2, v0, s[2:3]\n"
               "global_store_dword v1, v0, s[2:3]\n"
               "s_endpgm\n",
               1, 64);
    Error error;
    Machine *gpu;
    assert_false(gpu_run(&trial.plan, &gpu, &error));
    assert_non_null(strstr(error.message, "on the device: global_store_dword"));
    machine_seek(trial.machine, 3, &error);
    assert_int_equal(machine_digest(gpu), machine_digest(trial.machine));
    machine_free(gpu);
    diverge(&trial, 0);
    assert_int_equal(trial.comparison.end, COMPARED_TO_FAULT);
    assert_int_equal(trial.comparison.fault.kind, ERROR_FAILED);

    plant(&trial, "load", "global_load_dword v2, v1, s[2:3]");
    const Divergence *d = diverge(&trial, 1);
    assert_divergence(d, 2, "status", 0, CAUSE_ONE_SIDED_FAULT);
    assert_int_equal(d->actual[0], OUTCOME_FAULTED);

    plant(&trial, "load", "s_endpgm\ns_nop 0");
    assert_false(gpu_run(&trial.plan, &gpu, &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    close_trial(&trial);
}

// Without `wave`'s barriers, a subgroup that runs early reads what a later one has yet to write.
static void a_race_that_stepping_hides_is_still_reported(void **state)
{
    const DeviceFacts *facts = device_facts(*state, &(Error){0});
    if (!facts->subgroups_in_order || facts->subgroup_size == 64)
        skip();
    Trial trial;
    open_trial(&trial, *state,
               "v_lshlrev_b32 v1, 2, v0\n"
               "v_xor_b32 v2, 0x80, v1\n"
               "ds_write_b32 v1, v0\n"
               "v_nop\n"
               "ds_read_b32 v3, v2\n"
               "v_mov_b32 v3, 0\n"
               "s_endpgm\n",
               1, 64);
    trial.plan.lowering.masks = MASKS_SUBGROUP;
    assert_divergence(diverge(&trial, 1), 4, "v3", UINT32_MAX, CAUSE_RACE);
    close_trial(&trial);
}

// Whatever the device does with these under `host`, it's what the probe found.
static void host_floats_part_where_the_device_does(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "s_denorm_mode 15\n"
               "v_cvt_f32_u32 v1, v0\n"
               "v_add_f32 v1, 0.37, v1\n"
               "v_log_f32 v2, v1\n"
               "v_rsq_f32 v3, v1\n"
               "v_mov_b32 v4, 0x3F800001\n"
               "v_fma_f32 v5, v4, v4, 0xBF800002\n"
               "v_mul_f32 v6, 5, v4\n"
               "s_endpgm\n",
               1, 64);
    diverge(&trial, 0);
    assert_int_equal(trial.comparison.tolerated, 0);

    trial.plan.lowering.floats = FLOATS_HOST;
    FloatFacts facts = device_facts(*state, &(Error){0})->floats;
    const Divergence *d = diverge(&trial, !facts.fma32_fused + !facts.denormals32_kept);
    if (!facts.fma32_fused)
        assert_divergence(d++, 6, "v5", UINT64_MAX, CAUSE_NOT_FUSED);
    if (!facts.denormals32_kept)
        assert_divergence(d, 7, "v6", UINT64_MAX, CAUSE_DENORMAL_FLUSHED);
    assert_true(trial.comparison.tolerated > 0);
    close_trial(&trial);
}

static void float_causes_are_told_apart(void **state)
{
    Trial trial;
    open_trial(&trial, *state,
               "s_denorm_mode 15\n"
               "v_mov_b32 v4, 0x3F800001\n"
               "fused: v_fma_f32 v5, v4, v4, 0xBF800002\n"
               "denormal: v_mul_f32 v6, 5, v4\n"
               "rounded: v_add_f32 v7, 0x33800000, v4\n"
               "zero: v_mul_f32 v8, 0, v4\n"
               "nan: v_add_f32 v9, 0x7FC00001, v4\n"
               "near: v_rcp_f32 v10, 4.0\n"
               "s_endpgm\n",
               1, 64);
    plant(&trial, "fused", "v_mul_f32 v5, v4, v4\nv_add_f32 v5, 0xBF800002, v5");
    plant(&trial, "denormal", "v_mov_b32 v6, 0");
    plant(&trial, "rounded", "v_mov_b32 v7, v4");
    plant(&trial, "zero", "v_mov_b32 v8, 0x80000000");
    plant(&trial, "nan", "v_mov_b32 v9, 0x7FFFFFFF");
    plant(&trial, "near", "v_mov_b32 v10, 0x3E800001");
    const Divergence *d = diverge(&trial, 6);
    Cause causes[] = {CAUSE_NOT_FUSED, CAUSE_DENORMAL_FLUSHED, CAUSE_ROUNDING_MODE,
                      CAUSE_ZERO_SIGN, CAUSE_NAN_BITS,         CAUSE_PRECISION};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        assert_string_equal(cause_name(d[i].cause), cause_name(causes[i]));
    close_trial(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_prefix_agrees_with_edits_and_patches),
        cmocka_unit_test(each_kind_of_fault_is_named),
        cmocka_unit_test(a_late_trip_of_a_later_wave_is_found),
        cmocka_unit_test(a_long_loop_of_stores_is_not_cut_short),
        cmocka_unit_test(a_fault_is_found_in_the_last_of_several_segments),
        cmocka_unit_test(a_wrong_address_in_a_long_run_is_found),
        cmocka_unit_test(a_run_that_goes_on_long_after_a_fault_is_compared_to_its_end),
        cmocka_unit_test(a_change_that_no_instruction_made_is_noticed),
        cmocka_unit_test(a_loop_that_only_the_interpreter_leaves_is_found),
        cmocka_unit_test(a_fault_that_keeps_a_loop_going_is_given_up_on),
        cmocka_unit_test(guest_faults_stop_before_their_instruction),
        cmocka_unit_test(a_race_that_stepping_hides_is_still_reported),
        cmocka_unit_test(host_floats_part_where_the_device_does),
        cmocka_unit_test(float_causes_are_told_apart),
    };
    return cmocka_run_group_tests(tests, open_validated_device, close_validated_device);
}
