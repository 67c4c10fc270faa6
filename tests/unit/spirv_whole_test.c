// Whole modules on a device, held against the interpreter.
#include "base/hash.h"
#include "glsl/listing.h"
#include "gpu/whole.h"
#include "support/machine_rig.h"
#include "support/unit.h"

typedef struct {
    const char *assembly;
    unsigned groups, threads;
    unsigned extra_buffers; // of 5 bytes each, 64 apart from EXTRA_ADDRESS up
    bool without_facts, uses_dispatcher;
    const char *refusal;
} Trial;

#define EXTRA_ADDRESS UINT64_C(0x900003)

static void open_trial(Rig *rig, const Trial *trial)
{
    Error error;
    rig_assemble(rig, trial->assembly, trial->groups, trial->threads);
    for (unsigned i = 0; i < trial->extra_buffers; i++) {
        char *name = alloc_printf("extra%u", i);
        assert_non_null(launch_add_buffer(
            &rig->launch, name, 5, &(uint64_t){EXTRA_ADDRESS + 64 * i}, hash_mix(i), &error));
        free(name);
    }
    assert_true(launch_prepare(&rig->launch, rig->program, &error));
}

static void assert_ends_as_interpreter(const Rig *rig, const WholeResult *result)
{
    Error error;
    Machine *machine = rig_machine(rig, NULL);
    assert_int_equal(machine_run(machine, &(RunPlan){.until_step = UINT64_MAX}, &error).reason,
                     STOP_FINISHED);
    Text report = {0};
    whole_compare(machine, result, &report);
    assert_string_equal(text_string(&report), "");
    machine_free(machine);
}

static void check(Device *device, Trial trial)
{
    Rig rig;
    open_trial(&rig, &trial);
    Error error = {0};
    const DeviceFacts *facts = device_facts(device, &error);
    assert_non_null(facts);
    TranslateOptions options = {.facts = trial.without_facts ? (DeviceFacts){0} : *facts,
                                .output_vgprs = true};
    WholeResult result;
    if (whole_run(device, &rig.launch, options, &result, &error) &&
        spirv_validate(&result.translation.module, &error))
        assert_ends_as_interpreter(&rig, &result);
    assert_string_equal(error.message, trial.refusal ? trial.refusal : "");
    assert_int_equal(result.translation.uses_dispatcher, trial.uses_dispatcher);
    whole_result_free(&result);

    rig_close(&rig);
}

#define POINT_AT_DATA "s_mov_b64 s[8:9], 0x100000\n"

// Each lane's 16 bytes overlap its neighbours', at every alignment, and the last run off the
// buffer.
static const char colliding_stores[] = POINT_AT_DATA
    "v_mul_lo_u32 v4, v0, 0x01010101\n v_not_b32 v5, v4\n v_add_nc_u32 v6, 7, v4\n v_mov_b32 v7, "
    "v0\n"
    "v_mul_u32_u24 v1, 37, v0\n v_and_b32 v1, 63, v1\n v_add_nc_u32 v1, 12234, v1\n"
    "global_store_dwordx4 v1, v[4:7], s[8:9]\n global_load_dwordx2 v[8:9], v1, s[8:9]\n"
    "v_and_b32 v2, 28, v1\n ds_write2_b32 v2, v4, v6 offset1:1\n ds_read_b128 v[12:15], v2\n"
    "v_and_b32 v2, 31, v1\n ds_write_b16 v2, v5\n ds_read_u8 v10, v0\n s_endpgm";

static void stores_collide_in_lane_order(void **state)
{
    check(*state, (Trial){colliding_stores, 1, 64, .without_facts = false});
    check(*state, (Trial){colliding_stores, 1, 64, .without_facts = true});
}

static void atomics_collide_in_lane_order(void **state)
{
    check(*state, (Trial){POINT_AT_DATA
                          "v_and_b32 v1, 24, v0\n v_sub_nc_u32 v2, 30, v0\n v_mov_b32 v3, v0\n"
                          "global_atomic_add v4, v1, v0, s[8:9] glc\n global_atomic_smin v5, v1, "
                          "v2, s[8:9] offset:64 glc\n"
                          "ds_add_rtn_u64 v[6:7], v1, v[2:3]\n ds_append v8 offset:128\n ds_append "
                          "v9 offset:128\n s_endpgm",
                          .groups = 1, .threads = 64});
}

static void a_long_table_of_regions_is_searched(void **state)
{
    check(*state, (Trial){"s_mov_b64 s[8:9], 0x900003\n v_lshlrev_b32 v1, 6, v0\n"
                          "global_load_dword v2, v1, s[8:9] offset:2\n global_store_dword v1, v0, "
                          "s[8:9] offset:3\n s_endpgm",
                          1, 64, .extra_buffers = 64});
}

// Each wave takes its own number of trips, round a loop that it enters by its own door.
static void waves_of_a_group_go_their_own_ways(void **state)
{
    check(
        *state,
        (Trial){
            "v_readfirstlane_b32 s4, v0\n s_lshr_b32 s4, s4, 6\n s_bitcmp1_b32 s4, 0\n "
            "s_cbranch_scc1 second\n"
            "first: v_cmp_gt_u32 vcc, 70, v0\n s_bcnt1_i32_b64 s5, vcc\n v_add_nc_u32 v4, s5, v4\n"
            "second: v_lshl_add_u32 v4, v4, 1, s4\n s_sub_u32 s4, s4, 1\n s_cbranch_scc0 first\n"
            "v_lshlrev_b32 v1, 2, v0\n ds_write_b32 v1, v4\n s_barrier\n"
            "v_sub_nc_u32 v1, 796, v1\n ds_read_b32 v5, v1\n ds_permute_b32 v6, v4, v0\n s_endpgm",
            2, 200, .uses_dispatcher = true});
}

static void calls_relative_moves_and_modes_work(void **state)
{
    check(*state, (Trial){"v_cvt_f32_u32 v1, v0\n s_call_b64 s[30:31], third\n v_mov_b32 v4, v2\n"
                          "s_mov_b32 s5, 1\n s_setreg_b32 hwreg(HW_REG_MODE, 0, 1), s5\n "
                          "s_call_b64 s[30:31], third\n"
                          "s_mov_b32 m0, 2\n v_movrels_b32 v5, v0\n s_endpgm\n"
                          "third: v_mul_f32 v2, 0x3eaaaaab, v1\n s_setpc_b64 s[30:31]",
                          1, 64, .uses_dispatcher = false});
}

static void an_unforeseen_jump_is_reported(void **state)
{
    check(
        *state,
        (Trial){
            "s_mov_b64 s[4:5], 64\n s_setpc_b64 s[4:5]", 1, 64,
            .refusal =
                "at pc 0x4 the module jumped to an address that the translation did not foresee"});
}

// The device at hand has one subgroup size, and its subgroups are seldom whole waves.
static void modules_for_other_devices_are_valid(void **state)
{
    (void)state;
    Rig rig;
    rig_assemble(
        &rig,
        POINT_AT_DATA
        "again: v_cmp_lt_f32 vcc, v0, v1\n s_and_saveexec_b64 s[4:5], vcc\n v_readfirstlane_b32 "
        "s6, v0\n"
        "ds_permute_b32 v2, v0, v1\n ds_append v3\n v_fma_f64 v[4:5], v[2:3], v[2:3], v[4:5]\n "
        "v_sin_f16 v6, v2\n"
        "global_atomic_inc_x2 v[4:5], v0, v[4:5], s[8:9] glc\n global_store_byte v0, v6, s[8:9]\n"
        "s_barrier\n s_cbranch_vccnz again\n s_endpgm",
        2, 128);
    for (unsigned n = 0; n < 3 * 2 * 2; n++) {
        TranslateOptions options = {
            .lowering = {n % 3, n / 3 % 2},
            .facts = {.subgroup_size = 32 << n / 6, .controls32 = 7, .controls64 = 7}};
        Translation translation;
        Error error = {0};
        if (translate(&rig.launch, &options, &translation, &error))
            spirv_validate(&translation.module, &error);
        assert_string_equal(error.message, "");
        translation_free(&translation);
    }
    rig_close(&rig);
}

static int open_device(void **state)
{
    *state = device_create(NULL);
    return 0;
}

static int close_device(void **state)
{
    device_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_collide_in_lane_order),
        cmocka_unit_test(atomics_collide_in_lane_order),
        cmocka_unit_test(a_long_table_of_regions_is_searched),
        cmocka_unit_test(waves_of_a_group_go_their_own_ways),
        cmocka_unit_test(calls_relative_moves_and_modes_work),
        cmocka_unit_test(an_unforeseen_jump_is_reported),
        cmocka_unit_test(modules_for_other_devices_are_valid),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
