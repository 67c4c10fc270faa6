// Worker threads take a batch's jobs in turn, and the calling thread reports them in order.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/progress.h"
#include "batch.h"

enum { MOST_WORKERS = 256, BAR_WIDTH = 30 };

#define BAR_SECONDS 0.1

typedef struct {
    CaseResult result;
    bool done;
} Slot;

typedef struct {
    const Pool *pool;
    pthread_mutex_t lock; // for all that follows
    pthread_cond_t changed;
    Slot *slots; // one for each job
    size_t taken, done, failed, awaited;
} Batch;

static CaseResult run_job(const Pool *pool, const Job *job, Device *device)
{
    Console *console = make_console_on(pool->options, device);
    CaseResult result = {.seconds = -clock_seconds()};
    progress_allow(pool->options->timeout);
    pool->run(pool->options, job, console, &result);
    drop_console(console);
    result.seconds += clock_seconds();
    return result;
}

static void *work(void *context)
{
    Batch *batch = context;
    const Pool *pool = batch->pool;
    Device *device = device_create(pool->options->device);
    pthread_mutex_lock(&batch->lock);
    while (batch->taken < pool->jobs->count && !progress_interrupted()) {
        size_t index = batch->taken++;
        pthread_mutex_unlock(&batch->lock);
        const Job *job = &pool->jobs->items[index];
        CaseResult result = job->skip_reason ? (CaseResult){0} : run_job(pool, job, device);
        pthread_mutex_lock(&batch->lock);
        batch->slots[index] = (Slot){result, true};
        batch->done++;
        batch->failed += result.kind != ERROR_NONE;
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
    size_t count = batch->pool->jobs->count;
    char cells[BAR_WIDTH + 1] = "";
    memset(cells, '#', batch->done * BAR_WIDTH / count);
    fprintf(stderr, "\r[%-*s] %zu/%zu, %zu %s\033[K", BAR_WIDTH, cells, batch->done, count,
            batch->failed, batch->pool->failing);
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

size_t pool_run(const Pool *pool)
{
    const Jobs *jobs = pool->jobs;
    Batch batch = {pool, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   .slots = alloc_zeroed(jobs->count + 1, sizeof(Slot))};
    pthread_t workers[MOST_WORKERS];
    size_t started = 0, reported = 0;
    for (size_t wanted = count_workers(pool->options, jobs->count); started < wanted; started++)
        if (pthread_create(&workers[started], NULL, work, &batch))
            break;
    if (!started)
        work(&batch);

    Bar bar = {isatty(STDERR_FILENO), false, clock_seconds() + 3 * BAR_SECONDS};
    for (; reported < jobs->count && await_job(&batch, reported, &bar); reported++) {
        const Job *job = &jobs->items[reported];
        CaseResult *result = &batch.slots[reported].result;
        if (result->output.lines.count || job->skip_reason || result->device_lacks ||
            pool->options->verbose)
            hide_bar(&bar);
        pool->report(pool->context, job, result);
    }
    hide_bar(&bar);
    while (started)
        pthread_join(workers[--started], NULL);
    free(batch.slots);
    return reported;
}
