// `wavestep report`.
#include "base/file.h"
#include "base/progress.h"
#include "cmd/verify.h"
#include "debug/module.h"
#include "debug/verdict.h"
#include "options.h"
#include "view/report.h"

// A module runs whole, so running the guest alone would say nothing of it. The run that is shown is
// then in the state of the first fault. What can't be compared still gets its page.
static bool judge_module(Console *console, ReportedRun *run, Styled *output, Error *error)
{
    Session *session = &console->session;
    AgainstKind side;
    free(session_name_side(session, &side));
    if (side != AGAINST_MODULE || session_module_is_alone(session) || session->verdict.has_program)
        return true;
    if (console_execute(console, "diverge", output, error))
        return true;
    if (error->kind != ERROR_UNCHECKED)
        return false;
    styled_add_error(output, error);
    run->is_unchecked = true;
    error->kind = ERROR_NONE;
    return true;
}

// Runs the rest of the script, or of the program. A failure is what a bug report is about, so it
// goes on the page; only bad input, a missing device or an interrupt leaves none.
static bool run_to_end(Console *console, ReportedRun *run, Styled *output, Error *error)
{
    Statements rest = console->pending;
    console->pending = (Statements){0};
    console->quiet = true;
    bool ok =
        console_run_all(console, rest.items, rest.count, output, error) &&
        session_start(&console->session, error) && judge_module(console, run, output, error) &&
        (console->session.machine->finished || console_execute(console, "run", output, error)) &&
        console_verify_case(console, output, error);
    statements_free(&rest);
    run->failed = !ok || console->failures;
    if (ok || error->kind != ERROR_FAILED || progress_interrupted())
        return ok;
    styled_add_error(output, error);
    error->kind = ERROR_NONE;
    return session_start(&console->session, error);
}

static int run_report(const Options *options, Error *error)
{
    if (!options->output)
        return !fail(error, ERROR_INPUT, "name a file for the page with -o");
    Console *console = open_operand(options, error);
    if (!console)
        return 1;
    const char *name = console->case_name;
    char *title = alloc_printf("%s%s%s", basename(console->path), name ? ": " : "", name ?: "");
    Styled output = {0};
    Text html = {0};
    ReportedRun run = {title, .output = &output};
    bool ok = run_to_end(console, &run, &output, error) &&
              report_html(console_viewer(console), &run, &html, error) &&
              file_write(options->output, html.chars, html.length, error);
    if (ok && run.failed)
        ok = fail(error, ERROR_FAILED, "the run failed; %s says how", options->output);
    if (ok && run.is_unchecked)
        ok = fail(error, ERROR_UNCHECKED, "the module could not be compared; %s says why",
                  options->output);
    text_free(&html);
    styled_free(&output);
    free(title);
    close_console(console);
    return !ok;
}

const Subcommand report_subcommand = {
    "report",
    "FILE -o OUT.html",
    1,
    1,
    CASE_OPTIONS " " LOWERING_OPTIONS " " SIDE_OPTIONS " gpu check max-steps output",
    "Writes a run as one self-contained web page: the lanes of its first 500 steps, and the "
    "source, machine code, SPIR-V and GLSL of its first 1000 instructions. A run that fails gets "
    "its page too, and status 1. Where the other side is a module, the page opens with what "
    "`diverge` finds, and has that module's SPIR-V and GLSL with their values, in the state that "
    "shows the first fault.",
    run_report,
};
