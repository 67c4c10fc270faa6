// The command that runs the module which `wavestep translate` writes.
#include "gpu/whole.h"

#include "commands.h"

static bool compare(Call *call, const WholeResult *result)
{
    const Session *session = call->session;
    Machine *machine = machine_create(&session->launch, call->error);
    if (!machine)
        return false;
    uint64_t limit = session->settings.step_limit;
    Stop stop =
        machine_run(machine, &(RunPlan){.until_step = limit ? limit : UINT64_MAX}, call->error);
    if (stop.reason == STOP_REACHED)
        fail(call->error, ERROR_FAILED, "the interpreter reached the step limit before the end");
    Text report = {0};
    if (stop.reason == STOP_FINISHED && whole_compare(machine, result, &report)) {
        call_fail_check(call, "the whole module ends differently from the interpreter");
        styled_printf(call->out, ROLE_WARNING, "%s", report.chars);
    } else if (stop.reason == STOP_FINISHED && !call->origin.file) {
        styled_printf(call->out, ROLE_PLAIN, "The whole module ends as the interpreter does.\n");
    }
    text_free(&report);
    machine_free(machine);
    return stop.reason == STOP_FINISHED;
}

static bool command_gpu_whole(Call *call)
{
    const Session *session = call->session;
    Device *device = session->settings.device;
    TranslateOptions options = {.lowering = session->settings.lowering,
                                .output_vgprs = call_accept(call, "vgprs")};
    const DeviceFacts *facts = call_end(call) ? device_facts(device, call->error) : NULL;
    if (!facts)
        return false;
    options.facts = *facts;
    WholeResult result;
    bool ok = whole_run(device, &session->launch, options, &result, call->error) &&
              compare(call, &result);
    whole_result_free(&result);

    return ok;
}

static const Command commands[] = {
    {"gpu whole", "[vgprs]", command_gpu_whole, COMMAND_STARTS, COMPLETE_USAGE,
     "Runs the program on the device as one module, and compares how it ends. This is the module "
     "that "
     "`wavestep translate` writes. Buffers and the first group's exports are compared, and with "
     "`vgprs` "
     "its VGPRs too. Both sides start from the set-up, without later edits or planted faults. "
     "Groups "
     "run in any order, so a program that races may differ, and so may filtered image samples.",
     NULL},
    {0},
};

const CommandTable whole_commands = {"whole", "The whole program as one module", commands, NULL};
