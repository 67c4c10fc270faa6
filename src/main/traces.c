// The subcommands that write and compare traces.
#include "options.h"
#include "trace/trace.h"

static int run_record(const Options *options, Error *error)
{
    if (!options->output)
        return !fail(error, ERROR_INPUT, "name the trace with -o, as in -o run.wtrace");
    if (!path_is_trace(options->output))
        return !fail(
            error, ERROR_INPUT,
            "a trace's name ends in .wtrace or .wtrace.gz, so that it can be opened again");
    Console *console = open_operand(options, error);
    if (!console)
        return 1;
    uint64_t steps;
    Error fault;
    bool ok = trace_record(&console->session, options->output, options->settings.gpu, UINT64_MAX,
                           &steps, &fault, error);
    if (ok && fault.kind) {
        *error = fault;
        ok = error_prefix(error, "%s is written, and ends early", options->output) ||
             error_locate(error, options->operands[0], 0);
    }
    close_console(console);
    return !ok;
}

static int run_diff(const Options *options, Error *error)
{
    if (options->format == REPORT_JUNIT)
        return !fail(error, ERROR_INPUT, "diff's formats are text and json");
    Text text = {0};
    Styled out = {0};
    json_t *json;
    bool differ,
        ok = trace_diff(options->operands[0], options->operands[1], &differ, &text, &json, error);
    if (ok && options->format == REPORT_JSON) {
        print_json(json);
    } else if (ok) {
        styled_add(&out, ROLE_PLAIN, text_string(&text));
        print_styled(stdout, &out);
        json_decref(json);
    }
    styled_free(&out);
    text_free(&text);
    return !ok || differ;
}

// clang-format off
const Subcommand record_subcommand = {
    "record", "[--gpu] FILE -o OUT.wtrace", 1, 1, CASE_OPTIONS " " LOWERING_OPTIONS " against gpu output max-steps",
    "Writes a trace of the run, which replays with no other file. With `--gpu` the values are the "
    "device's. A name that ends in `.gz` is compressed.",
    run_record,
};

const Subcommand diff_subcommand = {
    "diff", "[--format text|json] A B", 2, 2, "format",
    "Compares two traces of one program, and names the first recorded value that differs.",
    run_diff,
};
// clang-format on
