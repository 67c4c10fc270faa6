// The command that runs the module which `wavestep translate` writes.
#include "gpu/whole.h"

#include "commands.h"

// The interpreter goes first, since it can stop an endless loop and explain a fault.
static bool run_to_end(Machine *machine, uint64_t step_limit, Error *error)
{
    Stop stop =
        machine_run(machine, &(RunPlan){.until_step = step_limit ? step_limit : UINT64_MAX}, error);
    if (stop.reason == STOP_REACHED)
        return fail(error, ERROR_FAILED, "the interpreter reached the step limit before the end");
    return stop.reason == STOP_FINISHED;
}

static void report(Call *call, const Machine *machine, const WholeResult *result)
{
    Text differences = {0};
    if (whole_compare(machine, result, &differences)) {
        call_fail_check(call, "the whole module ends differently from the interpreter");
        styled_printf(call->out, ROLE_WARNING, "%s", differences.chars);
    } else if (!call->origin.file) {
        styled_printf(call->out, ROLE_PLAIN, "The whole module ends as the interpreter does.\n");
    }
    text_free(&differences);
}

static bool command_gpu_whole(Call *call)
{
    const Session *session = call->session;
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
              whole_run(device, &session->launch, options, &result, call->error);
    if (ok)
        report(call, machine, &result);
    whole_result_free(&result);
    machine_free(machine);
    return ok;
}

static const Command commands[] = {
    {"gpu whole", "[portable] [vgprs]", command_gpu_whole, COMMAND_STARTS, COMPLETE_USAGE,
     "Runs the program on the device as one module, and compares how it ends. This is the module "
     "that "
     "`wavestep translate` writes for this device, or with `portable` for any. Buffers and the "
     "first "
     "group's exports are compared, and with `vgprs` its VGPRs too. Both sides start from the "
     "set-up, "
     "without later edits or planted faults. Bits must match, so a program that races between "
     "groups "
     "or filters an image may differ.",
     NULL},
    {0},
};

const CommandTable whole_commands = {"whole", "The whole program as one module", commands, NULL};
