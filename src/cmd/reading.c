// The commands for reading a shader.
#include "commands.h"
#include "debug/decompiled.h"
#include "summary/summary.h"
#include "view/pages.h"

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

static bool command_decompile(Call *call)
{
    SpirvListing lines = {0};
    bool ok = session_decompile(call->session, &lines, call->error);
    VEC_EACH (line, &lines) {
        render_code(SYNTAX_C, line->text, strlen(line->text), call->out);
        styled_end_line(call->out);
    }
    spirv_listing_free(&lines);
    return ok;
}

static const Command commands[] = {
    {"summary", "", command_summary, COMMAND_STARTS | COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Says on one page what the shader is, reads and writes. Resources are a tree: each is under "
     "the table that holds its descriptor, beside its SGPRs or its dwords in that table. Invented "
     "buffers have the names given here.",
     NULL},
    {"decompile", "", command_decompile, COMMAND_STARTS | COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Prints the shader as GLSL for a person to read. It is the program that the run starts with, "
     "so a `patch` doesn't show. `glsl all` has the exact form.",
     NULL},
    {0},
};

const CommandTable reading_commands = {"reading", "Reading a shader", commands, NULL};
