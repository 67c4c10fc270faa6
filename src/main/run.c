// `wavestep run`.
#include "base/progress.h"
#include "batch.h"
#include "cmd/verify.h"
#include "module/module.h"

static bool run_commands(const Options *options, const Job *job, Console *console, Styled *out,
                         Error *error)
{
    if (job->file->error) {
        *error = *job->file->error;
        return false;
    }
    // A case that never runs must still be one that could.
    return (job->file->kind->run(job, console, out, error) &&
            console_type_extra(console, out, error) && session_start(&console->session, error) &&
            options_check_case(options, &console->session, out, error) &&
            (!options->settings.gpu || options_check_side(options, &console->session, error)) &&
            console_verify_case(console, out, error)) ||
           error_locate(error, job->file->path ? job->file->path : "-e", job->line);
}

static void run_job(const Options *options, const Job *job, Console *console, CaseResult *result)
{
    Error error;
    if (!run_commands(options, job, console, &result->output, &error)) {
        const Module *module = console->session.module;
        result->device_lacks = module && module->device_lacks && !console->failures;
        result->kind = result->device_lacks ? ERROR_NONE : error.kind;
        if (result->kind)
            styled_add_error(&result->output, &error);
    } else if (console->failures) {
        error = console->first_failure;
        result->kind = ERROR_FAILED;
    }
    if (result->kind || result->device_lacks) {
        Text message = {0};
        text_add_error(&message, &error);
        result->message = text_take(&message);
    }
    result->lowered = options->settings.gpu || console->session.lowered;
    VEC_EACH (divergence, &console->session.comparison.divergences) {
        result->divergences = result->divergences ? result->divergences : json_array();
        json_array_append_new(result->divergences, divergence_json(divergence));
    }
}

static void report_job(void *context, const Job *given, CaseResult *result)
{
    Report *report = context;
    report->lowered |= result->lowered;
    Job job = *given;
    if (result->device_lacks)
        job.skip_reason = result->message;
    report_case(report, &job, result);
}

static int run_jobs(const Jobs *jobs, const Options *options, Error *error)
{
    Report report = {options, .started = clock_seconds(), .cases = json_array()};
    size_t reported = pool_run(&(Pool){options, jobs, "failed", run_job, report_job, &report});
    report_finish(&report);
    if (reported < jobs->count)
        return !fail(error, ERROR_FAILED, "interrupted, with %zu cases not run",
                     jobs->count - reported);
    const char *idle = option_given_among(options, "float masks");
    if (idle && report.passed && !report.failed && !report.lowered)
        return !fail(error, ERROR_INPUT,
                     "--%s had no effect, as no case made any SPIR-V; add --gpu", idle);
    return (int)report.worst;
}

static int run_batch(const Options *options, Error *error)
{
    if (!options->operand_count && !options->commands.count)
        return !fail(error, ERROR_INPUT,
                     "name a script or a folder of them; usage: wavestep run %s",
                     run_subcommand.usage);
    Corpus corpus = {0};
    int status = !corpus_gather(&corpus, options, error);
    if (!status && options->list)
        corpus_print(&corpus);
    else if (!status)
        status = run_jobs(&corpus.jobs, options, error);
    corpus_free(&corpus);
    return status;
}

const Subcommand run_subcommand = {
    "run",
    "[--gpu] [-j N] [--format text|json|junit] [-e COMMAND]... PATH...",
    0,
    SIZE_MAX,
    CASE_OPTIONS " " LOWERING_OPTIONS " " SIDE_OPTIONS " " BATCH_OPTIONS " gpu check",
    "Runs scripts, traces and programs with no screen. A folder means every script and trace below "
    "it. The last line counts the cases, as `N passed, N failed`.",
    run_batch,
};
