// Plants faults at random places in real kernels. `diverge` must name the first step at which each
// one changes a value, and nothing else.
//
//     planted_test                a few kernels
//     planted_test TRIALS [SEED]  that many trials, over all the kernels and targets
//
// The right answer comes from the interpreter alone: it runs the faulty program, and at each
// planted instruction also tries the real one on a copy of itself.
#include <stdio.h>

#include "base/bits.h"
#include "base/hash.h"
#include "base/map.h"
#include "cmd/console.h"
#include "gpu/gpu.h"
#include "isa/encode.h"
#include "support/unit.h"

enum { FAULTS = 4, SHORT_TRIALS = 3, MOST_STEPS = 20000 };

static const char *const kernels[] = {"saxpy",  "collatz", "scan",    "reduce",    "mandelbrot",
                                      "matmul", "bitonic", "scratch", "histogram", "sha256"};
static const char *const targets[] = {"gfx700-w64", "gfx1030-w32", "gfx1013-w64"};

typedef struct {
    uint64_t trials, seed;
    Device *device;
    unsigned planted, found;
} Run;

typedef struct {
    uint64_t address;
    Inst real, wrong;
    uint64_t first_change; // a step, or UINT64_MAX
} Fault;

static Machine *new_machine(const Launch *launch)
{
    Machine *machine = machine_create(launch, &(Error){0});
    assert_non_null(machine);
    return machine;
}

static bool take_step(Machine *machine)
{
    RunPlan plan = {.until_step = machine->step + 1};
    return machine_run(machine, &plan, &(Error){0}).reason != STOP_FAULT;
}

static void patch(Machine *machine, uint64_t address, const Inst *inst)
{
    Edit edit = {.at.in = IN_MEMORY, .is_patch = true, .at.first = address};
    VEC_APPEND(&edit.bytes, inst->words, inst->size);
    machine_edit(machine, edit);
}

// One bit of the instruction is flipped: another opcode, register, constant or modifier.
static bool corrupt(Machine *machine, Random *random, Fault *fault)
{
    Target target = machine->context.target;
    Inst flipped = fault->real;
    unsigned bit = random_below(random, 8 * flipped.size);
    flipped.words[bit / 32] ^= 1U << bit % 32;
    if (!isa_decode(target, (const uint8_t *)flipped.words, flipped.size, &fault->wrong) ||
        fault->wrong.size != flipped.size || fault->wrong.encoding == ENC_MIMG)
        return false;
    UopList uops = {0};
    lift(&machine->context, &fault->wrong, fault->address, MODE_DEFAULT, &uops);
    // A yield changes only whose turn it is, and an event only the log.
    bool is_plain = true;
    VEC_EACH (op, &uops.ops)
        is_plain &= op->kind != UOP_UNSUPPORTED && op->kind != UOP_YIELD && op->kind != UOP_EVENT;
    uop_list_free(&uops);
    return is_plain;
}

// At instructions that the kernel really executes, each as likely as any other.
static void choose_faults(const Launch *launch, Random *random, Fault faults[FAULTS])
{
    Machine *machine = new_machine(launch);
    VEC(uint64_t) reached = {0};
    Map seen = {0};
    do {
        uint64_t address = machine->waves[machine->turn].address;
        if (!map_get(&seen, address))
            VEC_PUSH(&reached, address);
        map_put(&seen, address, machine);
    } while (take_step(machine) && !machine->finished && machine->step < MOST_STEPS);

    for (Fault *fault = faults; fault < faults + FAULTS; fault++) {
        size_t index = random_below(random, reached.count);
        *fault = (Fault){.address = reached.items[index], .first_change = UINT64_MAX};
        VEC_REMOVE(&reached, index);
        fault->real = machine_lifted(machine, fault->address, MODE_DEFAULT)->inst;
        while (!corrupt(machine, random, fault))
            continue;
    }
    map_free(&seen, NULL);
    VEC_FREE(&reached);
    machine_free(machine);
}

static bool same_state(const Machine *a, const Machine *b)
{
    bool same = a->finished == b->finished && a->turn == b->turn &&
                memcmp(a->lds, b->lds, a->launch->lds_bytes) == 0 &&
                memcmp(a->gds, b->gds, GDS_BYTES) == 0;
    for (unsigned i = 0; i < a->wave_count; i++)
        same &= memcmp(a->waves[i].vector, b->waves[i].vector, sizeof a->waves->vector) == 0 &&
                memcmp(a->waves[i].scalar, b->waves[i].scalar, sizeof a->waves->scalar) == 0 &&
                a->waves[i].address == b->waves[i].address;
    VEC_EACH (buffer, &a->launch->buffers) {
        size_t size;
        same &= buffer->kind == BUFFER_CODE ||
                memcmp(memory_view(a->memory, buffer->address, &size),
                       memory_view(b->memory, buffer->address, &size), buffer->size) == 0;
    }
    return same;
}

// Gives the steps that can be compared, which end where either version faults.
static uint64_t find_first_changes(const Launch *launch, Fault faults[FAULTS], uint64_t last_step)
{
    Machine *faulty = new_machine(launch), *sound = new_machine(launch);
    for (Fault *fault = faults; fault < faults + FAULTS; fault++)
        patch(faulty, fault->address, &fault->wrong);
    uint64_t step = 0;
    for (bool runs = true; runs && !faulty->finished && step < last_step; step++) {
        Fault *fault = faults;
        while (fault < faults + FAULTS && fault->address != faulty->waves[faulty->turn].address)
            fault++;
        if (fault == faults + FAULTS || fault->first_change < step) {
            runs = take_step(faulty);
            continue;
        }
        machine_copy(sound, faulty);
        patch(sound, fault->address, &fault->real);
        bool sound_runs = take_step(sound);
        runs = take_step(faulty);
        if (runs != sound_runs || !same_state(faulty, sound))
            fault->first_change = step;
        runs &= sound_runs;
    }
    machine_free(faulty);
    machine_free(sound);
    return step;
}

static void check_report(Run *run, const char *name, const Program *program,
                         const Fault faults[FAULTS], const Comparison *comparison)
{
    size_t accounted_for = 0;
    for (const Fault *fault = faults; fault < faults + FAULTS; fault++) {
        uint64_t named = UINT64_MAX;
        VEC_EACH (divergence, &comparison->divergences) {
            if (divergence->pc == program_pc(program, fault->address)) {
                named = MIN(named, divergence->step);
                accounted_for++;
            }
        }
        uint64_t expected =
            fault->first_change <= comparison->steps ? fault->first_change : UINT64_MAX;
        if (named != expected)
            fail_msg("%s: the fault at pc 0x%zx first shows at step %zd, but %zd was named", name,
                     (size_t)program_pc(program, fault->address), (size_t)expected, (size_t)named);
        run->planted++;
        run->found += named != UINT64_MAX;
    }
    assert_int_equal(accounted_for, comparison->divergences.count);
}

static void try_faults(Run *run, const char *name, const Machine *machine, Random *random)
{
    const Launch *launch = machine->launch;
    Fault faults[FAULTS];
    Override overrides[FAULTS] = {0};
    choose_faults(launch, random, faults);
    for (size_t i = 0; i < FAULTS; i++) {
        overrides[i].pc = program_pc(launch->program, faults[i].address);
        VEC_APPEND(&overrides[i].code, faults[i].wrong.words, faults[i].wrong.size);
    }
    GpuPlan plan = {run->device, machine, .overrides = overrides, .override_count = FAULTS,
                    .until_step = find_first_changes(launch, faults, MOST_STEPS)};
    Comparison comparison;
    Error error;
    if (!gpu_diverge(&plan, &comparison, &error))
        fail_msg("%s: %s", name, error.message);
    // It may stop short only for a reason that it gives.
    assert_true(comparison.steps == plan.until_step || comparison.end == COMPARED_TO_FAULT ||
                (comparison.end == COMPARED_TOO_UNLIKE && comparison.divergences.count));
    check_report(run, name, launch->program, faults, &comparison);
    comparison_free(&comparison);
    for (size_t i = 0; i < FAULTS; i++)
        VEC_FREE(&overrides[i].code);
}

static void each_fault_is_named_at_its_step(void **state)
{
    Run *run = *state;
    run->device = device_create(NULL);
    for (uint64_t trial = 0; trial < run->trials; trial++) {
        const char *kernel = kernels[trial % COUNT_OF(kernels)];
        char path[64], name[64];
        snprintf(path, sizeof path, "tests/kernels/%s.ws", kernel);
        snprintf(name, sizeof name, "%s-%s", kernel, targets[trial % COUNT_OF(targets)]);
        Console *console = console_create(&(Settings){0});
        Styled out = {0};
        Error error;
        if (!console_open(console, path, name, &out, &error) ||
            !session_start(&console->session, &error))
            fail_msg("%s: %s", error.place, error.message);
        try_faults(run, name, console->session.machine, &(Random){hash_mix(run->seed) + trial});
        styled_free(&out);
        console_free(console);
    }
    device_free(run->device);
    printf("%u faults planted, of which %u changed a value\n", run->planted, run->found);
    assert_true(run->found > 0);
}

int main(int argc, char **argv)
{
    Run run = {.trials = argc > 1 ? strtoull(argv[1], NULL, 0) : SHORT_TRIALS,
               .seed = argc > 2 ? strtoull(argv[2], NULL, 0) : 1};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_fault_is_named_at_its_step, &run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
