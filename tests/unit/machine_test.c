// The schedule, faults, stops, edits and history, on small assembled programs.
#include <inttypes.h>

#include "base/bits.h"
#include "base/hash.h"
#include "base/progress.h"
#include "support/machine_rig.h"
#include "support/unit.h"

#define DATA_IN_S0 "s_mov_b32 s0, 0x100000\n s_mov_b32 s1, 0\n"

static Stop run(Machine *machine, Error *error)
{
    return machine_run(machine, &(RunPlan){.until_step = UINT64_MAX}, error);
}

static uint32_t data_word(const Machine *machine, unsigned index)
{
    uint32_t word = 0;
    assert_true(memory_read(machine->memory, RIG_DATA + 4 * index, &word, sizeof word));
    return word;
}

static Machine *start(Rig *rig, const char *assembly, unsigned groups, unsigned threads)
{
    rig_assemble(rig, assembly, groups, threads);
    return rig_machine(rig, NULL);
}

static Machine *finish(Rig *rig, const char *assembly, unsigned groups, unsigned threads)
{
    Machine *machine = start(rig, assembly, groups, threads);
    Error error = {0};
    Stop stop = machine_run(machine, &(RunPlan){.until_step = 1000000}, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(stop.reason, STOP_FINISHED);
    return machine;
}

static void discard(Rig *rig, Machine *machine)
{
    machine_free(machine);
    rig_close(rig);
}

static Edit dword_edit(unsigned kind, unsigned wave, uint64_t where, uint32_t value)
{
    Edit edit = {.at.in = kind, .wave = wave, .at.first = where, .lanes = 1};
    VEC_APPEND(&edit.bytes, (const uint8_t *)&value, sizeof value);
    return edit;
}

static void a_barrier_waits_for_all_waves_that_have_not_ended(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = finish(&rig,
                              DATA_IN_S0 "v_readfirstlane_b32 s2, v0\n"
                                         "s_cmp_eq_u32 s2, 64\n"
                                         "s_cbranch_scc1 done\n"
                                         "ds_add_u32 v1, v0\n"
                                         "s_barrier\n"
                                         "ds_read_b32 v2, v1\n"
                                         "v_lshlrev_b32 v3, 2, v0\n"
                                         "global_store_dword v3, v2, s[0:1]\n"
                                         "done: s_endpgm",
                              1, 192);
    uint32_t sum = 63 * 32 + (128 + 191) * 32;
    assert_int_equal(data_word(machine, 0), sum);
    assert_int_equal(data_word(machine, 64), 0);
    assert_int_equal(data_word(machine, 191), sum);
    discard(&rig, machine);
}

static void a_spinning_wave_lets_the_others_run(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = finish(&rig,
                              "v_readfirstlane_b32 s2, v0\n"
                              "s_cmp_eq_u32 s2, 0\n"
                              "s_cbranch_scc1 spin\n"
                              "ds_write_b32 v1, v0\n"
                              "s_endpgm\n"
                              "spin: ds_read_b32 v2, v1\n"
                              "v_cmp_eq_u32 vcc, 0, v2\n"
                              "s_cbranch_vccnz spin\n"
                              "s_endpgm",
                              1, 128);
    assert_int_equal(machine->waves[0].vector[2][0], 127);
    discard(&rig, machine);
}

static void each_group_starts_afresh_and_the_first_is_shown_at_the_end(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = finish(&rig,
                              DATA_IN_S0 "ds_read_b32 v2, v1\n"
                                         "v_add3_u32 v2, v2, v200, s90\n"
                                         "v_add_nc_u32 v2, 1, v2\n"
                                         "global_atomic_add v200, v1, v2, s[0:1] glc\n"
                                         "s_mov_b32 s90, 1000\n"
                                         "ds_write_b32 v1, v200\n"
                                         "s_endpgm",
                              5, 64);
    assert_int_equal(data_word(machine, 0), 5 * 64);
    assert_int_equal(machine->waves[0].vector[200][7], 7);
    assert_int_equal(machine->lds[0], 63);
    discard(&rig, machine);
}

static void code_is_fetched_from_any_buffer_as_it_stands(void **state)
{
    (void)state;
    Rig rig;
    // Each trip writes `s_movk_i32 s5, TRIP; s_setpc_b64 s[2:3]` to the data, and calls it.
    Machine *machine = finish(&rig,
                              DATA_IN_S0 "v_mov_b32 v3, 0xBE802002\n"
                                         "trip: v_or_b32_e64 v2, 0xB0050000, s4\n"
                                         "global_store_dwordx2 v1, v[2:3], s[0:1]\n"
                                         "s_swappc_b64 s[2:3], s[0:1]\n"
                                         "s_add_u32 s6, s6, s5\n"
                                         "s_add_u32 s4, s4, 1\n"
                                         "s_cmp_lt_u32 s4, 100\n"
                                         "s_cbranch_scc1 trip\n"
                                         "s_endpgm",
                              1, 64);
    assert_int_equal(machine->waves[0].scalar[6], 99 * 100 / 2);
    discard(&rig, machine);
}

static void faults_name_their_place_and_cause(void **state)
{
    (void)state;
    static const struct {
        const char *assembly, *message;
    } cases[] = {
        {DATA_IN_S0 "v_lshlrev_b32 v1, 2, v0\n"
                    "trip: global_load_dword v2, v1, s[0:1]\n"
                    "v_add_nc_u32 v1, 100, v1\n"
                    "s_branch trip",
         "global_load_dword v2, v1, s[0:1] at pc 0x10 (step 366, group 0,0,0, wave 0): lane 50 "
         "reads "
         "address 0x10300c, outside every buffer: 2 bytes past the end of 'data' (12298 bytes at "
         "0x100000)"},
        {"s_mov_b32 s0, 0xFFFF0\n s_load_dword s2, s[0:1], 0",
         "it reads address 0xffff0, outside every buffer: 16 bytes before 'data'"},
        {"s_nop 0\n .long 0xFFFFFFFF",
         "at pc 0x4 (step 1, group 0,0,0, wave 0): this is no gfx1030 instruction"},
        {"s_nop 0", "the wave ran off the end of the code"},
        {"s_setpc_b64 s[0:1]",
         "no instruction at address 0x0 (step 1, group 0,0,0, wave 0): the wave went outside"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Rig rig;
        Machine *machine = start(&rig, cases[i].assembly, 1, 64);
        Error error = {0};
        assert_int_equal(run(machine, &error).reason, STOP_FAULT);
        if (!strstr(error.message, cases[i].message))
            fail_msg("'%s' lacks '%s'", error.message, cases[i].message);
        discard(&rig, machine);
    }
}

static const char counting[] = DATA_IN_S0 "trip: s_add_u32 s2, s2, 1\n"
                                          "s_lshr_b32 s3, s2, 10\n"
                                          "v_mov_b32 v2, s3\n"
                                          "ds_write_b32 v1, v2 offset:8\n"
                                          "global_store_dword v1, v2, s[0:1] offset:16\n"
                                          "s_branch trip";

static void a_watch_stops_just_after_the_first_change(void **state)
{
    (void)state;
    static const Watch watches[] = {{{IN_SCALAR, 3, 1}, .lanes = 0},
                                    {{IN_VECTOR, 2, 1}, .lanes = 1 << 5},
                                    {{IN_LDS, 8, 4}, .lanes = 0},
                                    {{IN_MEMORY, RIG_DATA + 16, 1}, .lanes = 0}};
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        Rig rig;
        Machine *machine = start(&rig, counting, 1, 64);
        Stop stop = machine_run(
            machine, &(RunPlan){100000, .watches = &watches[i], .watch_count = 1}, &(Error){0});
        assert_int_equal(stop.reason, STOP_WATCH);
        assert_int_equal(machine->step, 2 + 1023 * 6 + 2 + i);
        discard(&rig, machine);
    }
}

static void every_watch_that_an_instruction_changes_is_named(void **state)
{
    (void)state;
    static const Watch watches[] = {{{IN_SCALAR, 9, 1}, .lanes = 0},
                                    {{IN_LDS, 8, 1}, .lanes = 0},
                                    {{IN_LDS, 0, 16}, .lanes = 0}};
    Rig rig;
    Machine *machine = start(&rig, counting, 1, 64);
    Stop stop =
        machine_run(machine, &(RunPlan){100000, .watches = watches, .watch_count = 3}, &(Error){0});
    assert_int_equal(stop.index, 1);
    assert_int_equal(stop.watches, 6);
    discard(&rig, machine);
}

static void a_stop_point_stops_each_time_round(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = start(&rig, counting, 1, 64);
    StopPoint point = {program_address(rig.program, 16), NULL};
    for (unsigned trip = 0; trip < 5; trip++) {
        Stop stop = machine_run(machine, &(RunPlan){100000, .points = &point, .point_count = 1},
                                &(Error){0});
        assert_int_equal(stop.reason, STOP_POINT);
        assert_int_equal(machine->step, 3 + 6 * trip);
    }
    discard(&rig, machine);
}

static void an_endless_loop_can_be_interrupted(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = start(&rig, "again: s_branch again", 1, 64);
    progress_reset(0.02);
    assert_int_equal(run(machine, &(Error){0}).reason, STOP_INTERRUPTED);
    progress_reset(0);
    discard(&rig, machine);
}

static void add_changed_bytes(void *total, uint64_t address, const uint8_t *bytes, size_t size)
{
    (void)address, (void)bytes;
    *(size_t *)total += size;
}

static void only_written_pages_count_as_changes(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = start(&rig, counting, 1, 64);
    size_t total = 0;
    memory_take_changes(machine->memory, add_changed_bytes, &total);
    assert_true(total >= 2 * (size_t)RIG_BUFFER_BYTES);
    for (unsigned i = 1; i <= 2; i++) {
        total = 0;
        machine_seek(machine, 1000 * i, &(Error){0});
        memory_take_changes(machine->memory, add_changed_bytes, &total);
        assert_int_equal(total, 4096);
    }
    discard(&rig, machine);
}

static void a_stamp_changes_when_its_bytes_are_written_or_put_back(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = start(&rig, counting, 1, 64);
    uint64_t data = launch_find_buffer(machine->launch, "data")->address;
    uint64_t stamp = memory_stamp(machine->memory, data, RIG_BUFFER_BYTES);
    assert_int_equal(memory_stamp(machine->memory, data, RIG_BUFFER_BYTES), stamp);
    const uint64_t steps[] = {1000, 2000, 500};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        machine_seek(machine, steps[i], &(Error){0});
        uint64_t earlier = stamp;
        stamp = memory_stamp(machine->memory, data, RIG_BUFFER_BYTES);
        assert_int_not_equal(stamp, earlier);
    }
    discard(&rig, machine);
}

// Waves that trade values through LDS and memory, at barriers, at s_sleep and when their turn is
// up.
static const char trading[] = DATA_IN_S0 "v_lshlrev_b32 v1, 2, v0\n"
                                         "trip: ds_add_rtn_u32 v2, v4, v0\n"
                                         "v_mad_u32_u24 v3, v3, 33, v2\n"
                                         "v_add_nc_u32 v3, s7, v3\n"
                                         "v_and_b32 v5, 0x1FFC, v3\n"
                                         "global_load_dword v6, v5, s[0:1]\n"
                                         "v_xor_b32 v3, v3, v6\n"
                                         "global_store_dword v5, v3, s[0:1] offset:2044\n"
                                         "s_add_u32 s2, s2, 1\n"
                                         "s_cmp_eq_u32 s2, 1500\n"
                                         "s_cbranch_scc0 on\n"
                                         "s_sendmsg 1\n"
                                         "s_sleep 1\n"
                                         "s_barrier\n"
                                         "on: s_cmp_lt_u32 s2, 1600\n"
                                         "s_cbranch_scc1 trip\n"
                                         "s_endpgm";

static Edit random_edit(const Rig *rig, uint64_t seed)
{
    Random random = {seed};
    unsigned wave = random_below(&random, 3);
    uint32_t value = random_next(&random);
    switch (random_below(&random, 5)) {
    case 0: return dword_edit(IN_SCALAR, wave, 7, value);
    case 1: return dword_edit(IN_VECTOR, wave, value % 2 ? 3 : 20, value);
    case 2: return dword_edit(IN_LDS, wave, 0, value);
    case 3:
        return dword_edit(IN_MEMORY, wave, (value % 2 ? RIG_DATA : RIG_FAR) + value % 8192, value);
    default: // the v_add_nc_u32, with another SGPR
        return dword_edit(IN_MEMORY, wave, program_address(rig->program, 32),
                          0x4A060600 | value % 8);
    }
}

typedef struct {
    uint64_t step, seed;
} Planned;

typedef VEC(Planned) Plan;

static uint64_t straight_run_digest(const Rig *rig, const Plan *edits, uint64_t step)
{
    Machine *machine = rig_machine(rig, NULL);
    VEC_EACH (edit, edits) {
        if (edit->step <= step) {
            machine_run(machine, &(RunPlan){.until_step = edit->step}, &(Error){0});
            machine_edit(machine, random_edit(rig, edit->seed));
        }
    }
    machine_run(machine, &(RunPlan){.until_step = step}, &(Error){0});
    uint64_t digest = machine_digest(machine);
    machine_free(machine);
    return digest;
}

static bool count_step(void *count, const Step *step)
{
    (void)step;
    return ++*(uint64_t *)count < 20;
}

static void random_move(const Rig *rig, Machine *machine, Random *random, Plan *edits)
{
    uint64_t distance = 1 + random_below(random, UINT64_C(1) << random_below(random, 18));
    uint64_t back = machine->step - MIN(distance, machine->step), count = 0;
    Error error = {0};
    switch (random_below(random, 8)) {
    case 0:
        while (edits->count && VEC_LAST(edits).step > machine->step)
            edits->count--;
        VEC_PUSH(edits, (Planned){machine->step, random_next(random)});
        machine_edit(machine, random_edit(rig, VEC_LAST(edits).seed));
        break;
    case 1:
        distance = machine->step - back;
        machine_replay(machine, back, &(Observer){.after = count_step, .context = &count}, &error);
        assert_int_equal(count, MIN(distance, 20));
        assert_int_equal(machine->step, back + distance);
        break;
    case 2:
    case 3:
    case 4:
        machine_seek(machine, back, &error);
        assert_int_equal(machine->step, back);
        break;
    default: machine_seek(machine, machine->step + distance, &error); break;
    }
    assert_string_equal(error.message, "");
}

static void any_mix_of_moves_gives_the_state_of_a_straight_run(void **state)
{
    (void)state;
    Rig rig;
    rig_assemble(&rig, trading, 2, 160);
    for (uint64_t seed = 0; seed < 6; seed++) {
        Random random = {seed};
        Plan edits = {0};
        Machine *machine = rig_machine(&rig, NULL), *copy = rig_machine(&rig, NULL);
        if (seed)
            machine_keep_history(machine);
        for (unsigned move = 0; move < 40; move++) {
            random_move(&rig, machine, &random, &edits);
            uint64_t digest = machine_digest(machine);
            if (digest != straight_run_digest(&rig, &edits, machine->step))
                fail_msg("seed %" PRIu64 " differs after move %u", seed, move);
            machine_copy(copy, machine);
            assert_int_equal(machine_digest(copy), digest);
        }
        assert_int_equal(run(machine, &(Error){0}).reason, STOP_FINISHED);
        assert_int_equal(run(copy, &(Error){0}).reason, STOP_FINISHED);
        assert_int_equal(machine_digest(copy), machine_digest(machine));
        machine_seek(machine, machine->step - 1, &(Error){0});
        assert_int_equal(machine_digest(machine), straight_run_digest(&rig, &edits, machine->step));
        machine_free(copy);
        machine_free(machine);
        VEC_FREE(&edits);
    }
    rig_close(&rig);
}

// Each seek leaves a checkpoint, so this makes more than are kept.
static void thinned_history_still_reaches_every_step(void **state)
{
    (void)state;
    Rig rig;
    Machine *machine = start(&rig, counting, 1, 64);
    machine_keep_history(machine);
    for (unsigned i = 0; i < 400; i++)
        machine_seek(machine, machine->step + 5000, &(Error){0});
    for (uint64_t trips = machine->step / 6 - 1; trips; trips = trips * 3 / 4) {
        machine_seek(machine, 2 + 6 * trips, &(Error){0});
        assert_int_equal(machine->waves[0].scalar[2], trips);
        assert_int_equal(data_word(machine, 4), trips >> 10);
    }
    discard(&rig, machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_barrier_waits_for_all_waves_that_have_not_ended),
        cmocka_unit_test(a_spinning_wave_lets_the_others_run),
        cmocka_unit_test(each_group_starts_afresh_and_the_first_is_shown_at_the_end),
        cmocka_unit_test(code_is_fetched_from_any_buffer_as_it_stands),
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(a_watch_stops_just_after_the_first_change),
        cmocka_unit_test(every_watch_that_an_instruction_changes_is_named),
        cmocka_unit_test(a_stop_point_stops_each_time_round),
        cmocka_unit_test(an_endless_loop_can_be_interrupted),
        cmocka_unit_test(only_written_pages_count_as_changes),
        cmocka_unit_test(a_stamp_changes_when_its_bytes_are_written_or_put_back),
        cmocka_unit_test(any_mix_of_moves_gives_the_state_of_a_straight_run),
        cmocka_unit_test(thinned_history_still_reaches_every_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
