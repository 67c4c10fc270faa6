// Hands an audit's trials out in batches to threads, and keeps what they find.
#include <unistd.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/progress.h"
#include "bench.h"
#include "state.h"

// A pixel shader has eight targets to leave results in.
enum { BATCH_TRIALS = 32, BATCH_ACCESSES = 16, BATCH_PIXELS = 8, MOST_JOBS = 64 };

static bool save_script(const Audit *audit, AuditFinding *finding, const char *script, Error *error)
{
    char *path = alloc_printf("%s/%s.ws", audit->settings->folder, finding->name);
    const char *message = text_string(&finding->message);
    char *text = alloc_printf("# %s: %.*s\n%s", trial_status_name(finding->status),
                              (int)strcspn(message, "\n"), message, script);
    bool ok = true;
    if (*script) {
        ok = file_write(path, text, strlen(text), error);
        text_add_printable(&finding->script, path);
    } else {
        unlink(path); // of a fault that has since been mended
    }
    free(text);
    free(path);
    return ok;
}

static void copy_printable(Text *to, const Text *from)
{
    if (from->length)
        text_add_printable(to, from->chars);
}

static bool settle(void *context, const AuditTrial *trial, const AuditFinding *found, Error *error)
{
    Audit *audit = context;
    AuditFinding *finding = &audit->entries[trial - audit->plan.trials.items].finding;
    pthread_mutex_lock(&audit->lock);
    finding->status = found->status;
    copy_printable(&finding->message, &found->message);
    copy_printable(&finding->culprit, &found->culprit);
    copy_printable(&finding->topic, &found->topic);
    bool ok = save_script(audit, finding, text_string(&found->script), error) &&
              journal_add(&audit->journal, finding, error);
    audit->settled++;
    pthread_mutex_unlock(&audit->lock);
    return ok;
}

static TrialStatus status_at(const Audit *audit, int index)
{
    return index == NO_PARENT ? TRIAL_RIGHT : audit->entries[index].finding.status;
}

// A driver's fault in one trial says nothing of the next, unless that is a self-test.
static bool holds_up(const Audit *audit, int index)
{
    TrialStatus status = status_at(audit, index);
    return status != TRIAL_RIGHT && (status != TRIAL_DRIVER || index < SERVICE_COUNT);
}

// The first of the trials that this one rests on that isn't right, or NO_PARENT.
static int weak_support(const Audit *audit, const AuditTrial *trial)
{
    if (holds_up(audit, trial->parent))
        return trial->parent;
    EACH_BIT (service, trial->needs)
        if (holds_up(audit, (int)service))
            return (int)service;
    if (trial->write != write_generated)
        return NO_PARENT;
    VEC_EACH (index, &audit->constructs)
        if (!status_at(audit, *index))
            return *index;
    return NO_PARENT;
}

// Whether a trial can be run now. One that never can is settled here.
static bool is_ready(Audit *audit, size_t index)
{
    const AuditTrial *trial = &audit->plan.trials.items[index];
    AuditEntry *entry = &audit->entries[index];
    int support = weak_support(audit, trial);
    if (!trial->untried && (support == NO_PARENT || !status_at(audit, support)))
        return support == NO_PARENT;
    const AuditEntry *other = &audit->entries[support == NO_PARENT ? 0 : support];
    bool inherits = other->finding.status == TRIAL_UNTRIED;
    if (trial->untried || inherits)
        text_add(&entry->finding.message, trial->untried ?: text_string(&other->finding.message));
    else
        text_printf(&entry->finding.message, "%s: %s", trial_status_name(other->finding.status),
                    other->finding.name);
    entry->blocker = trial->untried ? NO_PARENT : inherits ? other->blocker : support;
    entry->finding.status = TRIAL_UNTRIED;
    save_script(audit, &entry->finding, "", &audit->error);
    audit->settled++;
    return false;
}

static size_t batch_size(const AuditTrial *first)
{
    if (first->alone)
        return 1;
    if (first->setup.stage != STAGE_COMPUTE)
        return BATCH_PIXELS;
    return first->setup.addressing ? BATCH_ACCESSES : BATCH_TRIALS;
}

// Takes the first trial that is ready, and those after it that can share its program.
static size_t take_batch(Audit *audit, const AuditTrial *batch[BATCH_TRIALS])
{
    size_t count = 0, left = 0;
    uint64_t setup = 0;
    VEC_EACH (index, &audit->queue) {
        const AuditTrial *trial = &audit->plan.trials.items[*index];
        const AuditEntry *entry = &audit->entries[*index];
        bool fits =
            !count || (entry->setup == setup && count < batch_size(batch[0]) && !trial->alone);
        if (fits && is_ready(audit, *index)) {
            batch[count++] = trial;
            setup = entry->setup;
        } else if (!fits || !entry->finding.status) {
            audit->queue.items[left++] = *index;
        }
    }
    audit->queue.count = left;
    return count;
}

static uint32_t spared_constructs(const Audit *audit)
{
    uint32_t spared = 0;
    for (size_t i = 0; i < audit->constructs.count; i++)
        spared |= (uint32_t)holds_up(audit, audit->constructs.items[i]) << i;
    return spared;
}

static void *work(void *context)
{
    Audit *audit = context;
    const AuditSettings *settings = audit->settings;
    Device *device = settings->confirms ? device_create(settings->device) : NULL;
    AuditBench bench = {{settings->target, settings->seed},
                        {settings->translator, device, settings->patience},
                        settings->confirms,
                        .settle = settle,
                        audit};
    pthread_mutex_lock(&audit->lock);
    while (!audit->error.kind) {
        const AuditTrial *batch[BATCH_TRIALS];
        size_t count = take_batch(audit, batch);
        if (!count && !audit->busy)
            break;
        if (!count) {
            pthread_cond_wait(&audit->changed, &audit->lock);
            continue;
        }
        bench.casting.spared = spared_constructs(audit);
        bench.usual_notes = text_string(&audit->entries[SERVICE_STORES].finding.message);
        audit->busy++;
        pthread_mutex_unlock(&audit->lock);
        Error error = {0};
        bool ok = bench_try(&bench, batch, count, &error);
        pthread_mutex_lock(&audit->lock);
        audit->busy--;
        if (!ok && !audit->error.kind)
            audit->error = error;
        pthread_cond_broadcast(&audit->changed);
    }
    audit->workers--;
    pthread_mutex_unlock(&audit->lock);
    if (device)
        device_free(device);
    return NULL;
}

static void await_workers(Audit *audit)
{
    enum { TICK_MICROSECONDS = 50000 };
    for (bool working = true; working; usleep(TICK_MICROSECONDS)) {
        Error interrupted = {0}; // which the workers see for themselves
        pthread_mutex_lock(&audit->lock);
        working = audit->workers;
        progress_tick("auditing", audit->settled, audit->chosen.count, &interrupted);
        pthread_mutex_unlock(&audit->lock);
    }
}

static bool run_workers(Audit *audit, Error *error)
{
    pthread_t threads[MOST_JOBS];
    size_t started = 0;
    pthread_mutex_lock(&audit->lock);
    while (started < MIN(audit->settings->jobs, (unsigned)MOST_JOBS) &&
           !pthread_create(&threads[started], NULL, work, audit))
        started++;
    audit->workers = started;
    pthread_mutex_unlock(&audit->lock);
    await_workers(audit);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    *error = audit->error;
    return started ? !error->kind : fail(error, ERROR_FAILED, "can't start a thread");
}

static unsigned depth_of(const Plan *plan, int index)
{
    int parent = plan->trials.items[index].parent;
    return parent == NO_PARENT ? 0 : 1 + depth_of(plan, parent);
}

// Plain forms come first, so that batches are full and an audit that is cut short has seen the
// most.
static void fill_queue(Audit *audit)
{
    for (unsigned depth = 0; audit->queue.count + audit->settled < audit->chosen.count; depth++)
        VEC_EACH (index, &audit->chosen)
            if (!audit->entries[*index].finding.status &&
                depth_of(&audit->plan, (int)*index) == depth)
                VEC_PUSH(&audit->queue, *index);
}

bool audit_run(Audit *audit, Error *error)
{
    bool ok = journal_open(&audit->journal, audit->settings, error);
    VEC_EACH (index, &audit->chosen) {
        journal_recall(&audit->journal, &audit->entries[*index].finding);
        audit->settled += audit->entries[*index].finding.status != TRIAL_PENDING;
    }
    fill_queue(audit);
    ok = ok && run_workers(audit, error);
    journal_close(&audit->journal);
    return ok;
}
