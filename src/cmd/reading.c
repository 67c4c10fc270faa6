// The commands for reading a shader.
#include "commands.h"
#include "summary/summary.h"

static bool command_summary(Call *call)
{
    json_t *summary =
        shader_summary_make(&call->session->launch, call->session->invention, call->error);
    if (!summary)
        return false;
    Text text = {0};
    shader_summary_print(summary, &text);
    styled_add(call->out, ROLE_PLAIN, text_string(&text));
    text_free(&text);
    json_decref(summary);
    return true;
}

static const Command commands[] = {
    {"summary", "", command_summary, COMMAND_STARTS | COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Says on one page what the shader is, reads and writes. Resources are a tree: each is under "
     "the table that holds its descriptor, beside its SGPRs or its dwords in that table. Invented "
     "buffers have the names given here.",
     NULL},
    {0},
};

const CommandTable reading_commands = {"reading", "Reading a shader", commands, NULL};
