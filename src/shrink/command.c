// `shrink` at the prompt.
#include "debug/move.h"
#include "shrink/shrink.h"

// Shrinking runs the session again, so it is put back, unless `diverge` has led it to a fault.
static bool command_shrink(Call *call)
{
    Session *session = call->session;
    char *path = NULL;
    if (!call_at_end(call) && (!call_check_trust(call) || !(path = call_path(call, "the file"))))
        return false;
    uint64_t step = session->machine->step, version = session->version;
    Text script = {0};
    bool ok = call_end(call) && shrink(call->console, path, &script, call->out, call->error);
    styled_add(call->out, ROLE_PLAIN, text_string(&script));
    if (session->machine && session->version == version)
        session_goto(session, step, &(Error){0});
    text_free(&script);
    free(path);
    return ok;
}

static const Command commands[] = {
    {"shrink", "[FILE]", command_shrink, COMMAND_STARTS | COMMAND_LOWERS | COMMAND_UNSAVED,
     COMPLETE_FILE,
     "Cuts the first divergence down to a small script. It is printed, or written to FILE, as by "
     "`wavestep shrink`. A script needs `--trust` to name a file.",
     NULL},
    {0},
};

const CommandTable shrink_commands = {"shrinking", "Shrinking", commands, NULL};
