// The subcommands for reading a shader.
#include "options.h"
#include "summary/summary.h"

static int run_summary(const Options *options, Error *error)
{
    if (options->format == REPORT_JUNIT)
        return !fail(error, ERROR_INPUT, "a summary is text or JSON; use --format json");
    Console *console = open_operand(options, error);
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
