// `check` finds the same when hot code runs as stretches as when the plain interpreter shows it
// every step. The programs are random loops, which do some things in only one late trip.
//
// An argument multiplies the number of programs.
#include <inttypes.h>

#include "base/bits.h"
#include "base/hash.h"
#include "check/check.h"
#include "support/machine_rig.h"
#include "support/unit.h"

enum { PROGRAMS = 26, TRIPS = 40, FIRST_LATE_TRIP = 20, SNIPPETS = 12 };

// $v is one of a few VGPRs, $s an SGPR, $k a small offset and $a a VGPR of addresses. The others
// depend on the wave's size: $b is a mask's type, $m and $t masks, $c VCC and $e EXEC. s20 counts
// the trips, and nothing writes v20 or s30.
static const char *const usual[] = {
    "v_add_f32 $v, $v, $v",
    "v_mul_f32 $v, 0.5, $v",
    "v_mul_f32 $v, $s, $v",
    "v_mul_f32 v4, 0x3C000000, v4",
    "v_mul_f32_e64 $v, -$v, |$v|",
    "v_mad_f32 $v, $v, $v, $v",
    "v_mac_f32 $v, 2.0, $v",
    "v_max_f32 $v, $v, $v",
    "v_rcp_f32 $v, $v",
    "v_cvt_f32_u32 $v, s20",
    "v_mov_b32 $v, $v",
    "v_mov_b32 $v, $s",
    "v_cndmask_b32_e64 $v, $v, $v, $m",
    "v_lshlrev_b32 v12, s20, v0",
    "s_lshl_b32 s18, 1, s20",
    "s_add_u32 s18, $s, s20",
    "s_mov_b32 $s, $s",
    "s_or_$b $m, $m, $m",
    "s_bcnt1_i32_$b s18, $m",
    "v_cmp_lt_f32 $c, $v, $v\ns_cbranch_vccz 1\nv_mov_b32 $v, 1.0",
    "v_cmp_gt_u32 $c, s20, v0\ns_and_saveexec_$b $t, $c\nv_add_f32 $v, $v, $v\ns_mov_$b $e, $t",
    "v_cmp_lt_u32 $c, s20, v0\ns_and_saveexec_$b $t, $c\nv_mov_b32 $v, 1.0\ns_mov_$b $e, $t",
    "s_cmp_eq_u32 $s, 0\ns_cbranch_scc1 1\ns_mov_b32 $s, 1.0",
    "s_waitcnt vmcnt(1)",
    "s_waitcnt lgkmcnt(0)",
    "s_barrier",
    "buffer_load_dword $v, $a, s[4:7], 0 offen\nv_mov_b32 v12, 0\ns_waitcnt vmcnt(0)",
    "buffer_load_dword v12, $a, s[8:11], 0 offen offset:$k\ns_waitcnt vmcnt(0)",
    "buffer_store_dword $v, $a, s[8:11], 0 offen offset:$k",
    "buffer_store_dwordx2 v[4:5], $a, s[8:11], 0 offen",
    "buffer_load_dwordx4 v[14:17], $a, s[8:11], 0 offen",
    "s_buffer_load_dword s19, s[4:7], 0",
    "ds_write_b32 $a, $v offset:$k",
    "ds_write_b64 $a, v[6:7]",
    "ds_read_b32 v12, $a offset:$k\ns_waitcnt lgkmcnt(0)",
};

static const char *const late[] = {
    "v_mov_b32 $v, v20",
    "v_readfirstlane_b32 s18, v0\nv_writelane_b32 $v, s30, 9",
    "s_mov_b32 $s, s30",
    "v_mov_b32 $v, 5",
    "v_writelane_b32 $v, 5, 27",
    "s_mov_b32 $s, 5",
    "v_mov_b32 $v, 0x1E000001",
    "v_mov_b32 $v, 0x3F800801",
    "v_cmp_gt_u32_e64 $m, 9, v0",
    "s_mov_b32 $s, exec_lo",
    "buffer_load_dword $v, $a, s[4:7], 0 offen",
    "s_buffer_load_dword $s, s[4:7], 0",
    "ds_read_b32 $v, $a offset:$k",
    "ds_read_b64 v[8:9], $a\ns_waitcnt lgkmcnt(0)",
    "ds_write_b16 $a, $v offset:2",
    "ds_add_u32 $a, $v",
    "buffer_store_dword $v, $a, s[4:7], 0 offen offset:$k",
    "buffer_store_byte $v, $a, s[8:11], 0 offen offset:1",
    "buffer_atomic_add $v, $a, s[8:11], 0 offen",
};

// Each program has one of these, on registers of their own. The trap is quiet until it's sprung.
static const struct {
    const char *trap, *spring;
    FindingKind kind;
} traps[] = {
    {"v_add_f32 v12, 1.0, v10", "v_writelane_b32 v10, 5, 27", FINDING_DENORMAL},
    {"v_cmp_lt_f32_e64 $t, -v10, v11", "v_writelane_b32 v10, 5, 31", FINDING_DENORMAL},
    {"v_add_f32 v12, s16, v11", "s_mov_b32 s16, 5", FINDING_DENORMAL},
    {"v_mul_f32 v12, v10, v10", "v_mov_b32 v10, 0x1E000001", FINDING_DENORMAL},
    {"v_add_f32 v12, v11, v11\nv_mov_b32 v11, v10\nv_add_f32 v12, 1.0, v11\nv_mov_b32 v11, 1.0",
     "v_mov_b32 v10, 5", FINDING_DENORMAL},
    {"v_mad_f32 v12, v10, v10, -1.0", "v_mov_b32 v10, 0x3F800801", FINDING_UNFUSED},
    {"v_lshrrev_b32 v12, v13, v0", "v_writelane_b32 v13, 32, 3", FINDING_OVERSIZED_SHIFT},
    {"s_lshl_b32 s18, 1, s17", "s_mov_b32 s17, 32", FINDING_OVERSIZED_SHIFT},
    {"s_add_u32 s18, s17, 1", "s_mov_b32 s17, exec_lo", FINDING_MASK_AS_NUMBER},
    {"v_or_b32 v12, v10, v0", "buffer_load_dword v10, v1, s[4:7], 0 offen", FINDING_MISSING_WAIT},
    {"s_waitcnt vmcnt(0)\ns_or_b32 s18, s17, 1", "s_buffer_load_dword s17, s[4:7], 0",
     FINDING_MISSING_WAIT},
    {"v_mov_b32 v11, v10\nv_cmp_eq_u32 $c, v11, v0\ns_cbranch_vccz 0", "v_mov_b32 v10, v20",
     FINDING_UNWRITTEN},
    {"s_cmp_eq_u32 s17, 0\ns_cbranch_scc0 1\nv_mov_b32 v11, 1.0\n"
     "buffer_store_dword v11, v2, s[8:11], 0 offen offset:2048",
     "v_mov_b32 v11, v20\ns_mov_b32 s17, 1", FINDING_UNWRITTEN},
};

static void add_operand(Text *text, char letter, unsigned wave_size, Random *random)
{
    static const char *const by_size[][2] = {
        ['b'] = {"b32", "b64"},      ['c'] = {"vcc_lo", "vcc"},   ['e'] = {"exec_lo", "exec"},
        ['t'] = {"s24", "s[24:25]"}, ['m'] = {"s12", "s[12:13]"}, ['n'] = {"s26", "s[26:27]"}};
    static const char *const addresses[] = {"v1", "v1", "v2", "v2", "v3", "v18", "v19"};
    static const unsigned offsets[] = {0, 0, 0, 4, 64, 256};
    switch (letter) {
    case 'v': text_printf(text, "v%u", 4 + (unsigned)random_below(random, 6)); break;
    case 's': text_printf(text, "s%u", 12 + (unsigned)random_below(random, 4)); break;
    case 'k': text_printf(text, "%u", offsets[random_below(random, COUNT_OF(offsets))]); break;
    case 'a': text_add(text, addresses[random_below(random, COUNT_OF(addresses))]); break;
    case 'm': letter = "mn"[random_below(random, 2)]; // fall through
    default: text_add(text, by_size[(int)letter][wave_size == 64]); break;
    }
}

static void add_snippet(Text *text, const char *snippet, unsigned wave_size, Random *random)
{
    for (; *snippet; snippet++) {
        if (*snippet == '$')
            add_operand(text, *++snippet, wave_size, random);
        else
            text_printf(text, "%c", *snippet);
    }
    text_add(text, "\n");
}

static void add_late(Text *text, const char *snippet, unsigned wave_size, Random *random)
{
    text_printf(text, "s_cmp_eq_u32 s20, %u\ns_cbranch_scc0 1f\n",
                FIRST_LATE_TRIP + (unsigned)random_below(random, TRIPS - FIRST_LATE_TRIP));
    add_snippet(text, snippet, wave_size, random);
    text_add(text, "1:\n");
}

// The load ends a stretch, so that another begins with the trap.
static void add_program(Text *text, unsigned number, unsigned wave_size, Random *random)
{
    text_add(text, "2:\n");
    for (unsigned i = 0; i < SNIPPETS; i++) {
        if (random_below(random, 5))
            add_snippet(text, usual[random_below(random, COUNT_OF(usual))], wave_size, random);
        else
            add_late(text, late[random_below(random, COUNT_OF(late))], wave_size, random);
    }
    add_late(text, traps[number % COUNT_OF(traps)].spring, wave_size, random);
    text_add(text, "s_buffer_load_dword s19, s[4:7], 0\n");
    add_snippet(text, traps[number % COUNT_OF(traps)].trap, wave_size, random);
    text_printf(text, "s_add_u32 s20, s20, 1\ns_cmp_lt_u32 s20, %u\ns_cbranch_scc1 2b\ns_endpgm\n",
                TRIPS);
}

// One after another, since the assembler is slow to start.
static Program *assemble_programs(Target target, unsigned count, Random *random)
{
    Text text = {0};
    for (unsigned number = 0; number < count; number++)
        add_program(&text, number, target.wave_size, random);
    Program *all = must_assemble(target, text_string(&text));
    text_free(&text);
    return all;
}

static Program *next_program(const Program *all, uint32_t *pc)
{
    uint32_t first = *pc;
    for (Inst inst = {0}; inst.opcode != OP_s_endpgm; *pc += inst.size)
        program_decode(all, *pc, &inst);
    return program_from_code(all->target, all->image.items + all->code_start + first, *pc - first);
}

typedef struct {
    Target target;
    uint32_t mode;
} Start;

static void start_wave(void *context, Wave *wave)
{
    const Start *start = context;
    uint32_t format = start->target.arch == ARCH_GFX700 ? 0x27FAC : 0x31016FAC;
    const uint32_t descriptors[] = {
        (uint32_t)RIG_FAR, RIG_FAR >> 32, 8192, format, RIG_DATA, 0, 8192, format};
    memcpy(&wave->scalar[4], descriptors, sizeof descriptors);
    for (unsigned reg = 12; reg < 28; reg++)
        wave->scalar[reg] = reg <= 16 ? f32_bits(2) : 0;
    wave->scalar[REG_M0] = UINT32_MAX;
    wave->scalar[REG_MODE] = start->mode;
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t thread = wave->index * start->target.wave_size + lane;
        for (unsigned reg = 4; reg < 12; reg++)
            wave->vector[reg][lane] = f32_bits(1);
        wave->vector[1][lane] = 4 * thread;
        wave->vector[2][lane] = 8 * thread + 1024 * wave->group[0];
        wave->vector[3][lane] = 4 * lane;
        wave->vector[13][lane] = 1;
        wave->vector[18][lane] = 16 * thread;
        wave->vector[19][lane] = 4 * (thread / 4);
    }
}

static char *check(const Rig *rig, const char *simd, FindingKind expected)
{
    Machine *machine = rig_machine(rig, simd);
    Findings findings = {0};
    Error error = {0};
    if (!check_run(machine, UINT64_MAX, &findings, &error))
        fail_msg("%s", error.message);
    Text text = {0};
    text_printf(&text, "%" PRIu64 " steps to %" PRIx64 "\n", machine->step,
                machine_digest(machine));
    bool is_found = false;
    VEC_EACH (finding, &findings) {
        text_printf(&text, "step %" PRIu64 " at %" PRIx64 ": %s; %s %" PRIx64, finding->step,
                    finding->address, finding->message, finding->other ? finding->other : "",
                    finding->other_address);
        VEC_EACH (also, &finding->also)
            text_printf(&text, ", and %" PRIx64, *also);
        text_add(&text, "\n");
        is_found |= finding->kind == expected;
    }
    assert_true(is_found);
    findings_free(&findings);
    machine_free(machine);
    return text_take(&text);
}

static void compare_program(Program *program, Random *random, FindingKind kind)
{
    static const unsigned threads[] = {32, 48, 64, 128};
    Start start = {program->target, random_below(random, 2) ? 0x3C0 : 0x3F0};
    Rig rig;
    rig_open(&rig, program, 2, threads[random_below(random, COUNT_OF(threads))]);
    rig.launch.presets = (Presets){.start_wave = start_wave, .context = &start, .vector_count = 20};
    char *expected = check(&rig, "plain", kind), *found = check(&rig, NULL, kind);
    assert_string_equal(found, expected);
    free(expected);
    free(found);
    rig_close(&rig);
}

static void stretches_hide_no_finding(void **state)
{
    static const Target targets[] = {{ARCH_GFX700, 64}, {ARCH_GFX1013, 32}};
    unsigned count = PROGRAMS * *(unsigned *)*state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Random random = {i};
        Program *all = assemble_programs(targets[i], count, &random);
        uint32_t pc = 0;
        for (unsigned number = 0; number < count; number++)
            compare_program(next_program(all, &pc), &random, traps[number % COUNT_OF(traps)].kind);
        program_free(all);
    }
}

int main(int argc, char **argv)
{
    unsigned scale = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(stretches_hide_no_finding, &scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
