// The subcommands for reading a shader.
#include "base/file.h"
#include "debug/decompiled.h"
#include "options.h"
#include "summary/summary.h"

static int run_summary(const Options *options, Error *error)
{
    if (options->format == REPORT_JUNIT)
        return !fail(error, ERROR_INPUT, "a summary is text or JSON; use --format json");
    Options quiet = *options;
    quiet.hides_conclusion = true;
    Console *console = open_operand(&quiet, error);
    if (!console)
        return 1;
    json_t *summary =
        shader_summary_make(&console->session.launch, console->session.invention, error);
    close_console(console);
    if (!summary)
        return 1;
    if (options->format == REPORT_JSON) {
        print_json(summary);
        return 0;
    }
    Text text = {0};
    shader_summary_print(summary, &text);
    fputs(text_string(&text), stdout);
    text_free(&text);
    json_decref(summary);
    return 0;
}

const Subcommand summary_subcommand = {
    "summary",
    "[--format text|json] FILE",
    1,
    1,
    CASE_OPTIONS " format",
    "Says on one page what a shader is, reads and writes, and where its paths part.",
    run_summary,
};

static int run_decompile(const Options *options, Error *error)
{
    Console *console = open_operand(options, error);
    if (!console)
        return 1;
    SpirvListing lines = {0};
    Text glsl = {0};
    bool ok = session_decompile(&console->session, &lines, error) ||
              error_locate(error, options->operands[0], 0);
    VEC_EACH (line, &lines)
        text_printf(&glsl, "%s\n", line->text);
    if (ok && options->output && strcmp(options->output, "-") != 0)
        ok = file_write(options->output, glsl.chars, glsl.length, error);
    else if (ok)
        fputs(glsl.chars, stdout);
    text_free(&glsl);
    spirv_listing_free(&lines);
    close_console(console);
    return !ok;
}

const Subcommand decompile_subcommand = {
    "decompile",
    "FILE [-o OUT]",
    1,
    1,
    CASE_OPTIONS " output",
    "Writes the shader as GLSL for a person to read.",
    run_decompile,
};
