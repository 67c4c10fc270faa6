// The command that runs the module which `wavestep translate` writes.
#include "gpu/whole.h"

#include "commands.h"
#include "debug/verdict.h"
#include "gpu/gpu.h"

// The interpreter goes first, since it can stop an endless loop and explain a fault.
static bool run_to_end(Machine *machine, uint64_t step_limit, Error *error)
{
    Stop stop =
        machine_run(machine, &(RunPlan){.until_step = step_limit ? step_limit : UINT64_MAX}, error);
    if (stop.reason == STOP_REACHED)
        return fail(error, ERROR_FAILED, "the interpreter reached the step limit before the end");
    return stop.reason == STOP_FINISHED;
}

// A sampler's last bits are the device's own, and later instructions may magnify them. So the
// tolerance is applied step by step, and the module must end with the very bits of that run.
static bool compare_in_steps(const Session *session, const Machine *machine, Comparison *stepped,
                             Error *error)
{
    GpuPlan plan = {.device = session->settings.device,
                    .machine = machine,
                    .lowering = session->settings.lowering,
                    .until_step = UINT64_MAX};
    return gpu_diverge(&plan, stepped, error);
}

static bool report(Call *call, const Machine *machine, const WholeResult *result)
{
    Text differences = {0};
    Comparison stepped = {0};
    bool differs = whole_compare(machine, result, &differences);
    bool ok = !differs || !result->translation.image_count ||
              compare_in_steps(call->session, machine, &stepped, call->error);
    if (ok && stepped.tolerated && stepped.end == COMPARED_TO_END && !stepped.divergences.count) {
        text_truncate(&differences, 0);
        differs = whole_compare(stepped.actual, result, &differences);
    }
    if (ok && differs) {
        call_fail_check(call, "the whole module ends differently from the interpreter");
        styled_printf(call->out, ROLE_WARNING, "%s", differences.chars);
    } else if (ok && !call->origin.file) {
        styled_printf(call->out, ROLE_PLAIN, "The whole module ends as the interpreter does%s.\n",
                      stepped.tolerated ? ", within the tolerance for filtering" : "");
    }
    comparison_free(&stepped);
    text_free(&differences);
    return ok;
}

static bool command_gpu_whole(Call *call)
{
    const Session *session = call->session;
    if (!session_require_own(session, "`gpu whole`", call->error))
        return false;
    if (session->faults.count)
        return fail(
            call->error, ERROR_INPUT,
            "a planted fault can't reach the whole module; use `mistranslate off`, or `diverge`");
    if (session->machine->edits.count && VEC_LAST(&session->machine->edits).step)
        styled_add(call->out, ROLE_WARNING, "note: the changes made in mid-run are left out\n");
    Device *device = session->settings.device;
    TranslateOptions options = {.lowering = session->settings.lowering};
    bool portable = call_accept(call, "portable");
    options.output_vgprs = call_accept(call, "vgprs");
    const DeviceFacts *facts = call_end(call) ? device_facts(device, call->error) : NULL;
    Machine *machine = facts ? machine_create(&session->launch, call->error) : NULL;
    if (!machine)
        return false;
    if (!portable)
        options.facts = *facts;
    WholeResult result = {0};
    bool ok = run_to_end(machine, session->settings.step_limit, call->error) &&
              whole_run(device, &session->launch, options, &result, call->error) &&
              report(call, machine, &result);
    whole_result_free(&result);
    machine_free(machine);
    return ok;
}

static const Command commands[] = {
    {"gpu whole", "[portable] [vgprs]", command_gpu_whole, COMMAND_STARTS | COMMAND_LOWERS,
     COMPLETE_USAGE,
     "Runs the program on the device as one module, and compares how it ends. This is the module "
     "that `wavestep translate` writes for this device, or with `portable` for any. Buffers and "
     "the first group's exports and surviving pixels are compared, and with `vgprs` its VGPRs too. "
     "Both sides start "
     "from the set-up, without later edits. Bits must match, so a program that "
     "races between groups may differ. Filtered texels are the device's, if `diverge` finds each "
     "within tolerance.",
     NULL},
    {0},
};

const CommandTable whole_commands = {"whole", "The whole program as one module", commands, NULL};
