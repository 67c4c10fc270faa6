// Interrupts, deadlines and progress reports.
#include "base/progress.h"

#include <stdatomic.h>
#include <time.h>

static atomic_bool interrupted;

static _Thread_local struct {
    ProgressListener *listener;
    void *context;
    double seconds_allowed, deadline;
} work;

void progress_listen(ProgressListener *listener, void *context)
{
    work.listener = listener;
    work.context = context;
}

bool progress_tick(const char *what, uint64_t done, uint64_t total, Error *error)
{
    if (work.listener)
        work.listener(work.context, what, done, total);
    if (interrupted)
        return fail(error, ERROR_FAILED, "interrupted");
    if (work.seconds_allowed && clock_seconds() > work.deadline)
        return fail(error, ERROR_FAILED, "stopped at the time limit of %g s", work.seconds_allowed);
    return true;
}

void progress_interrupt(void)
{
    interrupted = true;
}

bool progress_interrupted(void)
{
    return interrupted;
}

void progress_reset(double seconds_allowed)
{
    interrupted = false;
    progress_allow(seconds_allowed);
}

void progress_allow(double seconds)
{
    work.seconds_allowed = seconds;
    work.deadline = clock_seconds() + seconds;
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
