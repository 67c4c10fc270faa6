// Compiled code gives the plain interpreter's bits, with every set of vector handlers that this
// processor has. Some programs are of s_nop, with made-up meanings in place of the lifter's.
//
// An argument multiplies the number of trials.
#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "isa/target_rules.h"
#include "support/float_device.h"
#include "support/machine_rig.h"
#include "support/random_uops.h"
#include "support/unit.h"
#include "uop/float.h"

enum { PROGRAM_LENGTH = 24, S_NOP = (int)0xBF800000 };

static const char *const paths[] = {"portable", "avx2", "avx512"};

static void open_nops(Rig *rig, unsigned wave_size, unsigned threads)
{
    uint32_t words[PROGRAM_LENGTH + 1];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = S_NOP;
    rig_open(rig, program_from_code((Target){ARCH_GFX1030, wave_size}, words, sizeof words), 1,
             threads);
}

static uint64_t address_of(const Machine *machine, uint64_t index)
{
    return program_address(machine->launch->program, 4 * index);
}

static UopList *blank_meaning(Machine *machine, unsigned index)
{
    UopList *list =
        (UopList *)&machine_lifted(machine, address_of(machine, index), MODE_DEFAULT)->uops;
    uop_list_free(list);
    *list = (UopList){.wave_size = machine->context.target.wave_size};
    return list;
}

static void loop_back_at(Machine *machine, unsigned index)
{
    UopList *list = blank_meaning(machine, index);
    uop_emit(list, (Uop){.kind = UOP_BRANCH, .imm = address_of(machine, 0)},
             VALUES(constant(list, TYPE_BOOL, true)));
}

static void scramble(Machine *machine, Random *random)
{
    for (Wave *wave = machine->waves; wave < machine->waves + machine->wave_count; wave++) {
        for (unsigned reg = 0; reg < RANDOM_REGISTERS; reg++) {
            wave->scalar[reg] = random_dword(random);
            for (unsigned lane = 0; lane < MAX_LANES; lane++)
                wave->vector[reg][lane] = random_dword(random);
        }
    }
}

static bool digest_values(void *context, const Step *step)
{
    uint64_t *digest = context;
    const UopList *list = &step->lifted->uops;
    for (unsigned op = 0; op < list->ops.count; op++) {
        uint32_t spare[2][MAX_LANES];
        const uint32_t *low = step_dwords(step, op, false, spare[0]),
                       *high = step_dwords(step, op, true, spare[1]);
        if (list->ops.items[op].type == TYPE_BOOL)
            *digest = hash_mix(*digest + step_lanes(step, op));
        for (unsigned lane = 0; list->ops.items[op].type != TYPE_VOID && lane < list->wave_size;
             lane++) {
            *digest = *digest * 31 + step_value(step, op, lane);
            assert_int_equal((uint64_t)high[lane] << 32 | low[lane], step_value(step, op, lane));
        }
    }
    return true;
}

static Watch random_watch(Random *random)
{
    Watch watch = {{random_below(random, IN_LDS + 1), random_below(random, RANDOM_REGISTERS),
                    1 + random_below(random, 2)},
                   .lanes = random_next(random)};
    if (watch.at.in == IN_MEMORY || watch.at.in == IN_LDS)
        watch.at.first = (watch.at.in == IN_MEMORY ? RIG_DATA : 0) + random_below(random, 256);
    return watch;
}

// Runs to `until`, through whatever stops it, and digests each stop.
static uint64_t run_stretch(Machine *machine, Random *random, uint64_t until)
{
    uint64_t digest = 0;
    UopList condition = {.wave_size = machine->context.target.wave_size};
    random_condition(random, &condition);
    StopPoint point = {address_of(machine, random_below(random, PROGRAM_LENGTH)), &condition};
    Watch watch = random_watch(random);
    Observer observer = {.after = digest_values, .context = &digest};
    RunPlan plan = {until, &point, 0, &watch, .observers = &observer};
    plan.point_count = random_below(random, 3) == 0;
    plan.watch_count = random_below(random, 3) == 0;
    if (random_below(random, 4) == 0) {
        plan.observer_count = 1;
        plan.until_step = machine->step + PROGRAM_LENGTH;
    }
    for (Stop stop = {.reason = STOP_POINT};
         stop.reason == STOP_POINT || stop.reason == STOP_WATCH;) {
        Error error = {0};
        stop = machine_run(machine, &plan, &error);
        digest = hash_string(hash_mix(digest + machine->step) + stop.reason, error.message);
    }
    uop_list_free(&condition);
    return digest ^ machine_digest(machine);
}

enum { STRETCHES = 4 };

static bool run_random_program(const Rig *rig, const char *simd, uint64_t seed, uint64_t *digests)
{
    Machine *machine = rig_machine(rig, simd);
    if (!machine)
        return false;
    Random random = {seed};
    for (unsigned i = 0; i < PROGRAM_LENGTH; i++) {
        uint64_t target = i + 1 + random_below(&random, MIN(4, PROGRAM_LENGTH - i));
        random_instruction(&random, blank_meaning(machine, i), address_of(machine, target));
    }
    loop_back_at(machine, PROGRAM_LENGTH);
    for (unsigned i = 0; i < STRETCHES; i++) {
        scramble(machine, &random);
        digests[i] = run_stretch(machine, &random, machine->step + 140);
    }
    machine_free(machine);
    return true;
}

static void random_programs_match_the_plain_interpreter(void **state)
{
    for (uint64_t seed = 0; seed < 100 * *(uint64_t *)*state; seed++) {
        Rig rig;
        unsigned wave_size = seed % 2 ? 32 : 64;
        open_nops(&rig, wave_size, seed % 8 < 2 ? wave_size + 20 : wave_size);
        uint64_t expected[STRETCHES], found[STRETCHES];
        run_random_program(&rig, "plain", seed, expected);
        for (size_t path = 0; path < COUNT_OF(paths); path++) {
            if (!run_random_program(&rig, paths[path], seed, found))
                continue;
            for (unsigned i = 0; i < STRETCHES; i++)
                if (found[i] != expected[i])
                    fail_msg("%s differs with seed %" PRIu64 " in stretch %u", paths[path], seed,
                             i);
        }
        rig_close(&rig);
    }
}

// Any instruction of this encoding that the lifter takes, and that doesn't change the flow.
static void add_random_instruction(Random *random, Target target, Encoding encoding, Words *words)
{
    UopList uops = {0};
    for (unsigned tries = 0; tries < 20000; tries++) {
        uint32_t code[INST_MAX_WORDS];
        for (unsigned i = 0; i < INST_MAX_WORDS; i++)
            code[i] = random_next(random) & (i ? random_next(random) : UINT32_MAX);
        Inst inst;
        if (!isa_decode(target, (const uint8_t *)code, sizeof code, &inst) ||
            inst.encoding != encoding)
            continue;
        lift(&(LiftContext){.target = target}, &inst, 0, MODE_DEFAULT, &uops);
        if (!uop_flow(&uops)) {
            VEC_APPEND(words, code, inst.size / 4);
            break;
        }
    }
    uop_list_free(&uops);
}

// Every four SGPRs are some descriptor of the data, and half of the VGPRs are offsets in it.
static void scramble_for_memory(Wave *wave, Random *random)
{
    for (unsigned reg = 0; reg < REG_GCN_FLAT_SCRATCH; reg += 4) {
        uint32_t stride = random_below(random, 3) * 8 << 16,
                 swizzle = (uint32_t)!random_below(random, 4) << 31;
        uint32_t descriptor[] = {RIG_DATA, stride | swizzle, random_below(random, 2000),
                                 random_next(random)};
        memcpy(&wave->scalar[reg], descriptor, sizeof descriptor);
    }
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        for (unsigned lane = 0, small = random_below(random, 2); lane < MAX_LANES; lane++)
            wave->vector[reg][lane] = small ? random_below(random, 1024) : random_dword(random);
    wave->scalar[REG_M0] = random_below(random, 2) ? UINT32_MAX : random_below(random, 8);
    wave->scalar[REG_EXEC] = wave->scalar[REG_EXEC + 1] =
        random_below(random, 2) ? UINT32_MAX : random_next(random);
}

// Goes through the program several times, passing over whatever faults.
static uint64_t run_real_program(Machine *machine, uint64_t seed)
{
    const Program *program = machine->launch->program;
    Wave *wave = machine->waves;
    Random random = {seed};
    uint64_t digest = 0;
    StopPoint end = {program_address(program, program->code_size - 4), NULL};
    for (unsigned trip = 0; trip < 4; trip++) {
        if (trip % 2 == 0)
            scramble_for_memory(wave, &random);
        for (wave->address = address_of(machine, 0); wave->address != end.address;) {
            Error error = {0};
            if (machine_run(machine, &(RunPlan){UINT64_MAX, .points = &end, .point_count = 1},
                            &error)
                    .reason == STOP_FAULT)
                wave->address += machine_lifted(machine, wave->address, MODE_DEFAULT)->inst.size;
            digest = hash_string(digest, error.message);
        }
        digest = hash_mix(digest ^ machine_digest(machine));
    }
    machine_free(machine);
    return digest;
}

// Frees the words.
static void compare_real_program(Target target, Words *words, uint64_t seed)
{
    VEC_PUSH(words, S_NOP);
    Rig rig;
    rig_open(&rig, program_from_code(target, words->items, 4 * words->count), 1, target.wave_size);
    uint64_t expected = run_real_program(rig_machine(&rig, "plain"), seed);
    for (size_t path = 0; path < COUNT_OF(paths); path++) {
        Machine *machine = rig_machine(&rig, paths[path]);
        if (machine && run_real_program(machine, seed) != expected)
            fail_msg("%s differs with seed %" PRIu64, paths[path], seed);
    }
    rig_close(&rig);
    VEC_FREE(words);
}

static void real_instructions_match_the_plain_interpreter(void **state)
{
    for (uint64_t seed = 0; seed < 30 * *(uint64_t *)*state; seed++) {
        Random random = {seed};
        Target target = {seed % ARCH_COUNT,
                         target_rules(seed % ARCH_COUNT)->has_wave32 && seed % 2 ? 32 : 64};
        Words words = {0};
        for (unsigned i = 0; i < PROGRAM_LENGTH; i++)
            add_random_instruction(&random, target,
                                   i % 3 ? random_below(&random, ENC_COUNT) : ENC_VOP3, &words);
        compare_real_program(target, &words, seed);
    }
}

static bool check_floats(void *simd, const Step *step)
{
    const UopList *list = &step->lifted->uops;
    VEC_EACH (op, &list->ops) {
        for (unsigned lane = 0; uop_class(op->kind) == CLASS_FLOAT && lane < list->wave_size;
             lane++) {
            uint64_t args[3] = {0};
            for (unsigned n = 0; n < op->arg_count; n++)
                args[n] = step_value(step, uop_arg(list, op, n), lane);
            uint64_t expected = uop_evaluate(list, op, args),
                     found = step_value(step, op - list->ops.items, lane);
            if (found != expected)
                fail_msg("%s: %s (mode 0x%x, imm %" PRIu64 ") of 0x%" PRIx64 ", 0x%" PRIx64
                         ", 0x%" PRIx64 " is 0x%" PRIx64 ", not 0x%" PRIx64,
                         (char *)simd, uop_name(op->kind), op->mode.bits, op->imm, args[0], args[1],
                         args[2], found, expected);
        }
    }
    return true;
}

// The other lanes are ordinary, so that it's the one lane that has to be noticed.
static void aim_at_least_normal(Wave *wave, Random *random)
{
    uint64_t args[3] = {f32_bits(1) - 1 - random_below(random, 4)};
    float_aim_at_least_normal(FLOAT_F32, args, random);
    for (size_t n = 0, aimed = random_below(random, MAX_LANES); n < 3; n++)
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            wave->vector[2 * n][lane] = lane == aimed ? args[n] : f32_bits(3);
}

static void check_float_op(const Rig *rig, const char *simd, Uop op, uint64_t waves)
{
    Machine *machine = rig_machine(rig, simd);
    if (!machine)
        return;
    float_instruction(blank_meaning(machine, 0), op.kind, op.mode, op.imm);
    loop_back_at(machine, 1);
    Random random = {op.kind << 8 | op.mode.bits};
    Observer observer = {.after = check_floats, .context = (void *)simd};
    for (uint64_t i = 0; i < waves; i++) {
        scramble(machine, &random);
        if (op.mode.format == FLOAT_F32 && i % 2)
            aim_at_least_normal(machine->waves, &random);
        RunPlan plan = {machine->step + 2, .observers = &observer, .observer_count = 1};
        assert_int_equal(machine_run(machine, &plan, &(Error){0}).reason, STOP_REACHED);
    }
    machine_free(machine);
}

static bool is_meaningful(Uop op)
{
    bool takes_f64 = op.kind < UOP_FEXP2 && op.kind != UOP_FMAD;
    if (op.mode.native || op.mode.format > FLOAT_F64 || (op.mode.format == FLOAT_F64 && !takes_f64))
        return false;
    if (op.mode.flush_tiny && (!op.mode.flush_out || op.kind < UOP_FMUL || op.kind > UOP_FMAD))
        return false;
    // IEEE mode only quiets NaNs, which is the same under every rounding and for every relation.
    if (op.mode.ieee && (op.imm || (op.mode.round != ROUND_EVEN && op.kind != UOP_FROUND)))
        return false;
    if (op.mode.round != ROUND_EVEN && (op.kind == UOP_FCMP || op.kind >= UOP_TO_INT))
        return false;
    switch (op.kind) {
    case UOP_FCMP: return true;
    case UOP_FCONVERT: return op.imm <= FLOAT_F64 && op.imm != op.mode.format;
    case UOP_FROM_INT:
    case UOP_TO_INT: return op.imm <= 1;
    default: return op.imm == 0;
    }
}

static void floats_match_uop_evaluate_in_every_mode(void **state)
{
    Rig rig;
    open_nops(&rig, 64, 64);
    for (unsigned kind = UOP_FADD; kind <= UOP_FCOS; kind++) {
        for (unsigned variant = 0; variant < 512 * 16; variant++) {
            Uop op = {.kind = kind, .mode.bits = variant % 512, .imm = variant / 512};
            bool usual = kind == UOP_FCONVERT ||
                         (op.mode.round == ROUND_EVEN && op.mode.format != FLOAT_F16);
            for (size_t path = 0; is_meaningful(op) && path < COUNT_OF(paths); path++)
                check_float_op(&rig, paths[path], op, (usual ? 12 : 1) * *(uint64_t *)*state);
        }
    }
    rig_close(&rig);
}

// The handlers for these use the processor's own, which is only right if the exact functions round
// correctly. Nothing but the significand and the exponent's parity can have a say in that.
static void reciprocals_and_roots_round_correctly(void **state)
{
    uint64_t scale = *(uint64_t *)*state;
    Uop rcp = {.kind = UOP_FRCP, .mode.format = FLOAT_F32},
        root = {.kind = UOP_FSQRT, .mode.format = FLOAT_F32};
    for (uint64_t bits = f32_bits(4) - 1; bits >= f32_bits(1);
         bits -= MAX(997 / scale / scale, 1)) {
        assert_int_equal(uop_evaluate(NULL, &rcp, &bits), f32_bits(1 / f32_from_bits(bits)));
        assert_int_equal(uop_evaluate(NULL, &root, &bits),
                         f32_bits(__builtin_sqrtf(f32_from_bits(bits))));
    }
}

static void an_unknown_path_is_refused_by_name(void **state)
{
    (void)state;
    Rig rig;
    open_nops(&rig, 64, 64);
    for (size_t path = 0; path < COUNT_OF(paths); path++) {
        Machine *machine = rig_machine(&rig, paths[path]);
        print_message("%s: %s\n", paths[path], machine ? "tested" : "not on this processor");
        machine_free(machine);
    }
    Error error = {0};
    setenv("WAVESTEP_SIMD", "mmx", true);
    assert_null(machine_create(&rig.launch, &error));
    unsetenv("WAVESTEP_SIMD");
    assert_non_null(strstr(error.message, "'mmx', but this processor offers only"));
    rig_close(&rig);
}

int main(int argc, char **argv)
{
    uint64_t scale = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(random_programs_match_the_plain_interpreter, &scale),
        cmocka_unit_test_prestate(real_instructions_match_the_plain_interpreter, &scale),
        cmocka_unit_test_prestate(floats_match_uop_evaluate_in_every_mode, &scale),
        cmocka_unit_test_prestate(reciprocals_and_roots_round_correctly, &scale),
        cmocka_unit_test(an_unknown_path_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
