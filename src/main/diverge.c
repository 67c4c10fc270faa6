// `wavestep diverge`: a verdict on each program, dump and case that is named.
#include <sys/stat.h>

#include "base/progress.h"
#include "debug/verdict.h"
#include "summary.h"

// An emulator dumps the code first, so the shader on which its recompiler failed has no module.
static bool check_module_is_there(const CaseFile *file, const Session *session, Error *error)
{
    AgainstKind kind;
    free(session_name_side(session, &kind));
    return !file->among_pairs || kind != AGAINST_OWN || session->settings.against ||
           fail(error, ERROR_UNCHECKED,
                "it has no module, though other dumps in its folder do; the recompiler may have "
                "failed on it");
}

static bool set_up(const Options *options, const Job *job, Console *console, Styled *out,
                   Error *error)
{
    const CaseFile *file = job->file;
    if (file->error) {
        *error = *file->error;
        return false;
    }
    bool opened = file->script.cases.count ? console_open_case(console, file->path, &file->script,
                                                               job->index, out, error)
                                           : console_open(console, file->path, NULL, out, error);
    return opened && console_type_extra(console, out, error) &&
           session_start(&console->session, error) &&
           check_module_is_there(file, &console->session, error) &&
           options_check_case(options, &console->session, out, error) &&
           options_check_side(options, &console->session, error);
}

static void judge_job(const Options *options, const Job *job, Console *console, CaseResult *result)
{
    Verdict *verdict = &result->verdict;
    Error error;
    if (set_up(options, job, console, &result->output, &error)) {
        session_judge(&console->session, UINT64_MAX, verdict, &error);
    } else {
        error_locate(&error, job->file->path, job->line);
        verdict_add_gap(verdict, &error);
    }
    result->kind = verdict_exit_status(verdict);
    if (console->failures) {
        Text message = {0};
        text_add_error(&message, &console->first_failure);
        result->message = text_take(&message);
        result->kind = ERROR_FAILED;
    }
}

// A folder's report has the same shape however few dumps it holds.
static bool names_one_program(const Options *options, const Corpus *corpus)
{
    struct stat status;
    return options->operand_count == 1 && corpus->jobs.count == 1 && !options->shard_count &&
           !options->filter && options->sample == UINT64_MAX && !corpus->jobs.items->skip_reason &&
           (stat(options->operands[0], &status) || !S_ISDIR(status.st_mode));
}

static void add_to_summary(void *context, const Job *job, CaseResult *result)
{
    summary_add(context, job, result);
}

static int judge_corpus(const Options *options, const Corpus *corpus, Error *error)
{
    Roundup summary;
    int status = ERROR_INPUT;
    if (summary_begin(&summary, options, names_one_program(options, corpus), error)) {
        const Jobs *jobs = &corpus->jobs;
        size_t done = pool_run(
            &(Pool){options, jobs, "differ or unchecked", judge_job, add_to_summary, &summary});
        // They stay in the report, lest it pass for a whole one.
        for (size_t i = done; i < jobs->count; i++) {
            CaseResult result = {.kind = ERROR_FAILED};
            verdict_add_gap(&result.verdict, &(Error){ERROR_FAILED, .message = "interrupted"});
            summary_add(&summary, &jobs->items[i], &result);
        }
        status = (int)summary_finish(&summary);
    }
    summary_free(&summary);
    return status;
}

static int run_diverge(const Options *options, Error *error)
{
    Corpus corpus = {.of_dumps = true};
    int status = !corpus_gather(&corpus, options, error);
    if (!status && options->list)
        corpus_print(&corpus);
    else if (!status)
        status = judge_corpus(options, &corpus, error);
    corpus_free(&corpus);
    return status;
}

const Subcommand diverge_subcommand = {
    "diverge",
    "[--format text|json|junit] [--against own|MODULE] [--gpu] PATH...",
    1,
    SIZE_MAX,
    CASE_OPTIONS " " LOWERING_OPTIONS " " SIDE_OPTIONS " " BATCH_OPTIONS " gpu baseline",
    "Runs each program on the interpreter and on the other side, and names where they part. A "
    "script means all its cases, and a folder every dump below it. The other side is the one that "
    "is named, or else the emulator's module beside a dump, or else wavestep's own SPIR-V.",
    run_diverge,
};
