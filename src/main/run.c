// `wavestep run`: worker threads take the cases in turn, and this one reports them in order.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/progress.h"
#include "batch.h"
#include "module/module.h"

enum { MOST_WORKERS = 256, BAR_WIDTH = 30 };

#define BAR_SECONDS 0.1

typedef struct {
    Verdict verdict;
    bool done;
} Slot;

typedef struct {
    const Options *options;
    const Jobs *jobs;
    pthread_mutex_t lock; // for all that follows
    pthread_cond_t changed;
    Slot *slots; // one for each job
    size_t taken, done, failed, awaited;
} Batch;

static bool run_commands(const Job *job, Console *console, Styled *out, Error *error)
{
    if (job->file->error) {
        *error = *job->file->error;
        return false;
    }
    // A case that never runs must still be one that could.
    return (job->file->kind->run(job, console, out, error) &&
            console_type_extra(console, out, error) && session_start(&console->session, error)) ||
           error_locate(error, job->file->path ? job->file->path : "-e", job->line);
}

static Verdict run_job(const Job *job, const Options *options, Device *device)
{
    Console *console = make_console_on(options, device);
    Verdict verdict = {.seconds = -clock_seconds()};
    Error error;
    progress_allow(options->timeout);
    if (!run_commands(job, console, &verdict.output, &error)) {
        const Module *module = console->session.module;
        verdict.device_lacks = module && module->device_lacks && !console->failures;
        verdict.kind = verdict.device_lacks ? ERROR_NONE : error.kind;
        if (verdict.kind)
            styled_add_error(&verdict.output, &error);
    } else if (console->failures) {
        error = console->first_failure;
        verdict.kind = ERROR_FAILED;
    }
    if (verdict.kind || verdict.device_lacks) {
        Text message = {0};
        text_add_error(&message, &error);
        verdict.message = text_take(&message);
    }
    VEC_EACH (divergence, &console->session.comparison.divergences) {
        verdict.divergences = verdict.divergences ? verdict.divergences : json_array();
        json_array_append_new(verdict.divergences, divergence_json(divergence));
    }
    drop_console(console);
    verdict.seconds += clock_seconds();
    return verdict;
}

static void *work(void *context)
{
    Batch *batch = context;
    Device *device = device_create(batch->options->device);
    pthread_mutex_lock(&batch->lock);
    while (batch->taken < batch->jobs->count && !progress_interrupted()) {
        size_t index = batch->taken++;
        pthread_mutex_unlock(&batch->lock);
        const Job *job = &batch->jobs->items[index];
        Verdict verdict = job->skip_reason ? (Verdict){0} : run_job(job, batch->options, device);
        pthread_mutex_lock(&batch->lock);
        batch->slots[index] = (Slot){verdict, true};
        batch->done++;
        batch->failed += verdict.kind != ERROR_NONE;
        if (index == batch->awaited)
            pthread_cond_signal(&batch->changed);
    }
    pthread_mutex_unlock(&batch->lock);
    device_free(device);
    return NULL;
}

typedef struct {
    bool wanted, shown;
    double due;
} Bar;

static void hide_bar(Bar *bar)
{
    if (bar->shown)
        fputs("\r\033[K", stderr);
    bar->shown = false;
}

static void show_bar(Bar *bar, const Batch *batch)
{
    if (!bar->wanted || clock_seconds() < bar->due)
        return;
    char cells[BAR_WIDTH + 1] = "";
    memset(cells, '#', batch->done * BAR_WIDTH / batch->jobs->count);
    fprintf(stderr, "\r[%-*s] %zu/%zu, %zu failed\033[K", BAR_WIDTH, cells, batch->done,
            batch->jobs->count, batch->failed);
    bar->shown = true;
    bar->due = clock_seconds() + BAR_SECONDS;
}

// False if the user interrupted before the job was begun.
static bool await_job(Batch *batch, size_t index, Bar *bar)
{
    pthread_mutex_lock(&batch->lock);
    batch->awaited = index;
    show_bar(bar, batch);
    while (!batch->slots[index].done && (index < batch->taken || !progress_interrupted())) {
        double until = clock_seconds() + BAR_SECONDS;
        struct timespec deadline = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
        pthread_cond_clockwait(&batch->changed, &batch->lock, CLOCK_MONOTONIC, &deadline);
        show_bar(bar, batch);
    }
    bool done = batch->slots[index].done;
    pthread_mutex_unlock(&batch->lock);
    return done;
}

size_t count_workers(const Options *options, size_t jobs)
{
    cpu_set_t cores;
    size_t wanted = options->jobs;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    return MIN(MIN(wanted, jobs), MOST_WORKERS);
}

static int run_jobs(const Jobs *jobs, const Options *options, Error *error)
{
    Batch batch = {options, jobs, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   .slots = alloc_zeroed(jobs->count + 1, sizeof(Slot))};
    Report report = {options, .started = clock_seconds(), .cases = json_array()};
    pthread_t workers[MOST_WORKERS];
    size_t started = 0, reported = 0;
    for (size_t wanted = count_workers(options, jobs->count); started < wanted; started++)
        if (pthread_create(&workers[started], NULL, work, &batch))
            break;
    if (!started)
        work(&batch);

    Bar bar = {isatty(STDERR_FILENO), false, clock_seconds() + 3 * BAR_SECONDS};
    for (; reported < jobs->count && await_job(&batch, reported, &bar); reported++) {
        Job job = jobs->items[reported];
        Verdict *verdict = &batch.slots[reported].verdict;
        if (verdict->device_lacks)
            job.skip_reason = verdict->message;
        if (verdict->output.lines.count || job.skip_reason || options->verbose)
            hide_bar(&bar);
        report_case(&report, &job, verdict);
    }
    hide_bar(&bar);
    while (started)
        pthread_join(workers[--started], NULL);
    report_finish(&report);
    free(batch.slots);
    if (reported < jobs->count)
        return !fail(error, ERROR_FAILED, "interrupted, with %zu cases not run",
                     jobs->count - reported);
    return (int)report.worst;
}

static void list_jobs(const Jobs *jobs)
{
    Styled out = {0};
    VEC_EACH (job, jobs) {
        char *label = job_label(job);
        styled_printf(&out, ROLE_PLAIN, "%s\n", label);
        free(label);
    }
    print_styled(stdout, &out);
    styled_free(&out);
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
        list_jobs(&corpus.jobs);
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
    CASE_OPTIONS
    " " LOWERING_OPTIONS " translator translator-timeout"
    " gpu check format jobs filter shard sample seed skip list verbose max-steps timeout",
    "Runs scripts, traces and programs with no screen. A folder means every script and trace below "
    "it. The last line counts the cases, as `N passed, N failed`.",
    run_batch,
};
