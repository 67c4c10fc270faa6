// Every form of every opcode but the image ones, on the interpreter and on the device.
//
//     sweep_test                  a short sample
//     sweep_test N [I [SEED]]     part I, from 0, of N equal parts; `sweep_test 1` is the whole
//     sweep_test once [SEED]      each opcode in one form, on one target and in one mode
//
// Opcodes that work on floats are tried in each mode, and the rest in the first.
#include <stdio.h>

#include "base/bits.h"
#include "gpu/gpu.h"
#include "lift/lift.h"
#include "support/sweep.h"
#include "support/unit.h"

enum { PACKED = 48, GROUPS = 42, SHORT_PARTS = 200 };

static const Target targets[] = {{ARCH_GFX700, 64},  {ARCH_GFX1013, 32}, {ARCH_GFX1013, 64},
                                 {ARCH_GFX1030, 32}, {ARCH_GFX1030, 64}, {ARCH_PS4PRO, 64}};

// Between them, every rounding and denormal setting for both widths, with IEEE and clamp each way.
static const uint32_t modes[] = {MODE_DEFAULT, MODE_IEEE | MODE_DX10_CLAMP | 0xF0, 0x39,
                                 MODE_IEEE | MODE_FP16_OVERFLOW | 0x9E, MODE_DX10_CLAMP | 0x67};

typedef struct {
    uint64_t parts, part, seed;
    bool once;
    Device *device;
    uint64_t programs, tried, failed;
} Run;

typedef VEC(InstForm) Forms;

static bool uses_floats(Opcode opcode)
{
    const OpcodeInfo *info = opcode_info(opcode);
    return type_is_float(info->dst) || type_is_float(info->src[0]);
}

// Shuffled, so that any part is a fair sample.
static Forms list_forms(Arch arch, bool floats_only, Random *random)
{
    Forms forms = {0};
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++) {
        InstForm own[MAX_INST_FORMS];
        if (lift_support(opcode) != SUPPORT_NONE && opcode_info(opcode)->encoding != ENC_MIMG &&
            (!floats_only || uses_floats(opcode)))
            VEC_APPEND(&forms, own, isa_forms(arch, opcode, own));
    }
    for (size_t i = forms.count; i > 1; i--) {
        InstForm *other = &forms.items[random_below(random, i)], last = forms.items[i - 1];
        forms.items[i - 1] = *other;
        *other = last;
    }
    return forms;
}

// Keeps one form of each opcode that's still to be tried: a share of them, or all if no later
// target has it.
static void thin_out(Forms *forms, const Target *target, bool *tried)
{
    size_t kept = 0;
    VEC_EACH (form, forms) {
        unsigned later = 0;
        for (const Target *other = target + 1; other < targets + COUNT_OF(targets); other++)
            later += opcode_exists(form->opcode, other->arch);
        if (!tried[form->opcode] &&
            hash_mix(form->opcode * COUNT_OF(targets) + later) % (later + 1) == 0) {
            tried[form->opcode] = true;
            forms->items[kept++] = *form;
        }
    }
    forms->count = kept;
}

static bool sides_agree(Device *device, const Launch *launch, Text *report)
{
    Error error;
    Comparison comparison;
    Machine *machine = machine_create(launch, &error);
    assert_non_null(machine);
    bool ran =
        gpu_diverge(&(GpuPlan){device, machine, .until_step = UINT64_MAX}, &comparison, &error);
    bool agree = ran && !comparison.divergences.count && comparison.end == COMPARED_TO_END;
    VEC_EACH (each, &comparison.divergences)
        divergence_print(each, "gpu", report);
    text_add(report, ran ? comparison.fault.message : error.message);
    comparison_free(&comparison);
    machine_free(machine);
    return agree;
}

static void try_program(Run *run, Target target, uint32_t mode, const InstForm *forms, size_t count)
{
    uint64_t number = run->programs++;
    if (number % run->parts != run->part)
        return;
    uint64_t seed = hash_mix(hash_mix(run->seed) + number);
    Sweep sweep = {target, mode, seed, .random = {seed}};
    Text report = {0};
    for (size_t i = 0; i < count; i++)
        if (!sweep_add(&sweep, forms[i]))
            text_printf(&report, "no %s could be made to run\n",
                        opcode_info(forms[i].opcode)->name);
    bool complete = !report.length;
    Launch launch;
    Program *program = sweep_launch(&sweep, GROUPS, &launch);
    if (!sides_agree(run->device, &launch, &report) || !complete) {
        printf("program %zu (%s, wave%u, mode 0x%x):\n%s\n", (size_t)number, arch_name(target.arch),
               target.wave_size, mode, text_string(&report));
        fflush(stdout);
        run->failed++;
    }
    run->tried += count;
    text_free(&report);
    launch_free(&launch);
    program_free(program);
}

static void no_opcode_diverges(void **state)
{
    Run *run = *state;
    Random random = {run->seed};
    bool tried[OP_COUNT] = {0};
    run->device = device_create(NULL);
    for (const Target *target = targets; target < targets + COUNT_OF(targets); target++) {
        for (size_t mode = 0; mode < (run->once ? 1 : COUNT_OF(modes)); mode++) {
            Forms forms = list_forms(target->arch, mode > 0, &random);
            if (run->once)
                thin_out(&forms, target, tried);
            for (size_t i = 0; i < forms.count; i += PACKED)
                try_program(run, *target, modes[run->once ? run->programs % COUNT_OF(modes) : mode],
                            forms.items + i, MIN(PACKED, forms.count - i));
            VEC_FREE(&forms);
        }
    }
    device_free(run->device);
    printf("%zu instructions, from a sweep of %zu programs\n", (size_t)run->tried,
           (size_t)run->programs);
    assert_true(run->tried > 0);
    assert_int_equal(run->failed, 0);
}

int main(int argc, char **argv)
{
    Run run = {.parts = SHORT_PARTS, .seed = 1};
    uint64_t *settings[] = {&run.parts, &run.part, &run.seed};
    if (argc > 1 && !strcmp(argv[1], "once"))
        run = (Run){.parts = 1, .seed = argc > 2 ? strtoull(argv[2], NULL, 0) : 1, .once = true};
    for (size_t i = 1; !run.once && i < (size_t)argc && i <= COUNT_OF(settings); i++)
        *settings[i - 1] = strtoull(argv[i], NULL, 0);
    if (run.part >= run.parts) {
        fputs("usage: sweep_test [PARTS [PART [SEED]]], where PART is below PARTS\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(no_opcode_diverges, &run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
