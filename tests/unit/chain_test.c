// Chains give the plain interpreter's bits. The programs are of the instructions that make links,
// on few registers, with values that are nearly all ordinary: else every statement would be redone.
//
// An argument multiplies the number of trials.
#include <inttypes.h>

#include "base/bits.h"
#include "support/float_device.h"
#include "support/machine_rig.h"
#include "support/random_uops.h"
#include "support/unit.h"

enum { PROGRAMS = 40, LENGTH = 14, REGISTERS = 6, TRIPS = 10, FIRST_MASK = 8 };

// V is a VGPR, F the same with a modifier, and S any source. M is a mask, and C the carry's.
static const char *const everywhere[] = {
    "v_add_f32 V, S, F",
    "v_sub_f32 V, S, F",
    "v_subrev_f32 V, S, V",
    "v_mul_f32 V, S, F",
    "v_mul_f32 V, V, V",
    "v_add_f32 V, V, V",
    "v_fma_f32 V, S, V, F",
    "v_fma_f32 V, V, V, S",
    "v_mul_f32 V, S, V clamp",
    "v_add_f32 V, V, V mul:2",
    "v_min_f32 V, S, V",
    "v_max_f32 V, V, S",
    "v_rcp_f32 V, F",
    "v_sqrt_f32 V, V",
    "v_floor_f32 V, V",
    "v_fract_f32 V, V",
    "v_cvt_f32_u32 V, V",
    "v_cvt_i32_f32 V, V",
    "v_mov_b32 V, S",
    "v_mov_b32 V, S",
    "v_xor_b32 V, S, V",
    "v_and_b32 V, S, V",
    "v_bfi_b32 V, S, V, V",
    "v_lshrrev_b32 V, S, V",
    "v_mul_lo_u32 V, V, S",
    "v_min_i32 V, S, V",
    "v_alignbit_b32 V, V, V, 7",
    "v_cmp_lt_f32 M, S, F",
    "v_cmp_nle_f32 M, V, S",
    "v_cmp_lt_u32 M, S, V",
    "v_cndmask_b32 V, V, V, M",
    "v_cndmask_b32 V, 1.0, V, M",
    "v_readfirstlane_b32 s1, V",
    "s_add_u32 s1, s1, s2",
    "s_mov_b32 s2, 0.5",
    "v_movreld_b32 V, V",
    "v_div_scale_f32 V, C, v1, v1, V",
    "v_div_fmas_f32 V, V, V, V",
    "v_div_fixup_f32 V, V, v1, V",
    "v_cvt_pkrtz_f16_f32 V, V, V",
    "v_mul_f32 v1, V, S\nv_add_f32 v1, v1, V",
    "v_mul_f32 v2, V, V\nv_add_f32 v2, S, v2",
};

static const struct {
    Target target;
    const char *own[6];
} targets[] = {
    {{ARCH_GFX700, 64},
     {"v_mac_f32 V, S, V", "v_add_i32 V, M, S, V", "v_addc_u32 V, C, V, V, C",
      "v_lshl_b64 v[2:3], v[3:4], 2", "v_cmpx_ge_f32 M, S, V", "s_xor_b64 exec, exec, M"}},
    {{ARCH_GFX1013, 32},
     {"v_mad_f32 V, S, V, V", "v_add_co_u32 V, M, S, V", "v_add_co_ci_u32 V, C, S, V, C",
      "v_ashrrev_i64 v[2:3], 9, v[1:2]", "v_cmpx_ge_f32 S, V", "s_and_saveexec_b32 M, C"}},
    {{ARCH_GFX1030, 64},
     {"v_fmac_f32 V, S, V", "v_add_co_u32 V, M, vcc_lo, V", "v_add_co_ci_u32 V, C, S, V, C",
      "v_lshrrev_b64 v[2:3], 31, v[2:3]", "v_cmpx_ne_u32 S, V", "s_mov_b64 exec, M"}},
};

static void fill_in(Text *text, const char *form, unsigned wave_size, Random *random)
{
    static const char *const vectors[] = {"v%u", "v%u", "-v%u", "|v%u|"};
    static const char *const sources[] = {"v%u", "v%u", "s%u", "0.5"};
    for (; *form; form++) {
        unsigned reg = random_below(random, REGISTERS), way = random_below(random, 4);
        if (*form == 'V' || *form == 'F' || *form == 'S')
            text_printf(text, *form == 'S' ? sources[way] : vectors[*form == 'F' ? way : 0], reg);
        else if (*form == 'C' || (*form == 'M' && way))
            text_printf(text, wave_size == 64 ? "vcc" : "vcc_lo");
        else if (*form == 'M')
            text_printf(text, wave_size == 64 ? "s[%u:%u]" : "s%u", FIRST_MASK, FIRST_MASK + 1);
        else
            text_printf(text, "%c", *form);
    }
    text_printf(text, "\n");
}

// One assembly holds them all. Each ends by yielding, which ends its trace, and a place to stop.
static Program *random_programs(size_t row, Random *random)
{
    Text text = {0};
    for (unsigned i = 0; i < PROGRAMS * LENGTH; i++) {
        size_t form = random_below(random, COUNT_OF(everywhere) + 2 * COUNT_OF(targets->own));
        fill_in(&text,
                form < COUNT_OF(everywhere) ? everywhere[form]
                                            : targets[row].own[form % COUNT_OF(targets->own)],
                targets[row].target.wave_size, random);
        if (i % LENGTH == LENGTH - 1)
            text_printf(&text, "s_sleep 0\ns_nop 0\n");
    }
    text_printf(&text, "s_endpgm\n");
    Error error = {0};
    Program *program =
        program_assemble(targets[row].target, &(AsmLine){.text = text_string(&text)}, 1, &error);
    if (!program)
        fail_msg("%s", error.message);
    text_free(&text);
    return program;
}

static uint32_t ordinary_float(Random *random)
{
    return 0x3E000000 + random_below(random, 0x03000000) + (random_below(random, 4) ? 0 : 1U << 31);
}

// A few lanes are odd, and in one some products land about the least normal number.
static void scramble(Wave *wave, Random *random)
{
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        wave->scalar[reg] = random_below(random, 8) ? ordinary_float(random) : random_dword(random);
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            wave->vector[reg][lane] =
                random_below(random, 64) ? ordinary_float(random) : random_dword(random);
    }
    for (unsigned lane = 0; lane < MAX_LANES; lane += 1 + random_below(random, 8)) {
        uint64_t factors[3] = {f32_bits(1) - 1 - random_below(random, 4)};
        float_aim_at_least_normal(FLOAT_F32, factors, random);
        for (unsigned reg = 0; reg < REGISTERS; reg++)
            wave->vector[reg][lane] = factors[random_below(random, 2)];
    }
    uint64_t span = low_bits(1 + random_below(random, 40)) << random_below(random, 56);
    const uint64_t masks[] = {UINT64_MAX, UINT64_MAX, 0, span, span, random_next(random)};
    const unsigned pairs[] = {REG_EXEC, REG_VCC, FIRST_MASK};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        memcpy(&wave->scalar[pairs[i]], &masks[random_below(random, COUNT_OF(masks))], 8);
    wave->scalar[REG_M0] = random_below(random, 2);
}

static bool is_sleep(Machine *machine, uint64_t address)
{
    return machine_lifted(machine, address, MODE_DEFAULT)->inst.opcode == OP_s_sleep;
}

static void run_programs(Machine *machine, uint64_t seed, uint64_t digests[PROGRAMS])
{
    static const uint32_t denormal_modes[] = {0, 0, 0, 3, 3, 1, 2};
    Random random = {seed};
    Wave *wave = machine->waves;
    StopPoint ends[PROGRAMS];
    uint64_t address = wave->address, start = address;
    for (size_t count = 0; count < PROGRAMS;) {
        if (is_sleep(machine, address))
            ends[count++] = (StopPoint){address + 4, NULL};
        address += machine_lifted(machine, address, MODE_DEFAULT)->inst.size;
    }
    for (unsigned i = 0; i < PROGRAMS; start = ends[i++].address + 4) {
        wave->scalar[REG_MODE] = random_below(&random, 4) * MODE_DX10_CLAMP |
                                 denormal_modes[random_below(&random, COUNT_OF(denormal_modes))]
                                     << MODE_DENORM_SHIFT;
        digests[i] = 0;
        for (unsigned trip = 0; trip < TRIPS; trip++) {
            scramble(wave, &random);
            wave->address = start;
            RunPlan plan = {UINT64_MAX, .points = ends, .point_count = PROGRAMS};
            assert_int_equal(machine_run(machine, &plan, &(Error){0}).reason, STOP_POINT);
            digests[i] =
                hash_bytes(digests[i], wave->vector, (REGISTERS + 1) * sizeof *wave->vector);
            digests[i] = hash_bytes(digests[i], wave->scalar, REG_SPARE * sizeof *wave->scalar);
        }
    }
    machine_free(machine);
}

static void chains_match_the_plain_interpreter(void **state)
{
    static const char *const paths[] = {"portable", "avx2", "avx512"};
    for (uint64_t seed = 0; seed < 6 * *(uint64_t *)*state; seed++) {
        Rig rig;
        size_t row = seed % COUNT_OF(targets);
        rig_open(&rig, random_programs(row, &(Random){seed}), 1, targets[row].target.wave_size);
        uint64_t expected[PROGRAMS], found[PROGRAMS];
        run_programs(rig_machine(&rig, "plain"), seed, expected);
        for (size_t path = 0; path < COUNT_OF(paths); path++) {
            Machine *machine = rig_machine(&rig, paths[path]);
            if (!machine)
                continue;
            run_programs(machine, seed, found);
            for (unsigned i = 0; i < PROGRAMS; i++)
                if (found[i] != expected[i])
                    fail_msg("%s differs with seed %" PRIu64 " in program %u", paths[path], seed,
                             i);
        }
        rig_close(&rig);
    }
}

int main(int argc, char **argv)
{
    uint64_t scale = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(chains_match_the_plain_interpreter, &scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
