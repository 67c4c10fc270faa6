// The commands that change state and code.
#include "commands.h"

static bool command_set(Call *call)
{
    Session *session = call->session;
    Names names = session_names(session);
    Preset preset = {.origin = call->origin};
    if (call_at_end(call))
        return call_usage(call, "the place is missing");
    if (!(preset.place = expr_parse_place(&call->rest, &names, call->error)))
        return false;
    if (preset.place->place.at.in == IN_PC)
        names = call_names(call);
    bool ok = (!call_accept_sign(call, "==") && call_accept_sign(call, "=")) ||
              call_usage(call, "expected '=' after the place");
    if (!ok || !values_parse(&call->rest, &names, &preset.values, call->error) || !call_end(call)) {
        expr_free(preset.place);
        values_free(&preset.values);
        return false;
    }
    bool interactive = session->settings.history && !call->origin.file;
    if (!session_in_set_up(session))
        return session_set(session, preset, call->error);
    // At the prompt, a value that won't fit is refused now, if the set-up is whole enough to tell.
    session->preset_error.kind = ERROR_NONE;
    return call_change_set_up(call) && session_set(session, preset, call->error) &&
           (!interactive || session_start(session, call->error) || !session->preset_error.kind);
}

bool call_assembly_at(Call *call, uint64_t *pc, Statement *assembly)
{
    call_accept_sign(call, "*");
    if (!call_integer(call, "the pc", 0, UINT32_MAX, pc))
        return false;
    if (call_at_end(call))
        return call_usage(call, "the instruction is missing");
    *assembly = (Statement){alloc_string(call_take_rest(call)), call->origin};
    return true;
}

static bool command_patch(Call *call)
{
    uint64_t pc;
    Statement assembly = {0};
    bool ok = call_assembly_at(call, &pc, &assembly) &&
              session_patch(call->session, pc, &assembly, call->error);
    free(assembly.text);
    return ok;
}

static const Command commands[] = {
    {"set", "PLACE = VALUE", command_set, 0, COMPLETE_PLACE,
     "Writes registers or memory, whatever EXEC says. Before the first step it follows the entry "
     "state: registers are set anew for each wave and lane, LDS once for each group, and buffers "
     "once. Later it changes the selected wave at this step, and does so again whenever the run "
     "comes back here; changes that were made at later steps are dropped.",
     NULL},
    {"patch", "PC ASSEMBLY", command_patch, COMMAND_STARTS | COMMAND_RAW, COMPLETE_OPCODE,
     "Replaces an instruction from this step on. `patch pc ...` replaces the current one. The new "
     "one may be no longer than the old, and is padded with s_nop. The GPU side follows suit.",
     NULL},
    {0},
};

const CommandTable changing_commands = {"changing", "Changing state and code", commands, NULL};
