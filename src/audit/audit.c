// Choosing an audit's trials, and handing them out in batches to threads that each have a device.
#include <fnmatch.h>
#include <pthread.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/progress.h"
#include "batch.h"
#include "journal.h"

// The time to compile a module grows faster than its number of memory accesses.
enum { BATCH_TRIALS = 64, BATCH_ACCESSES = 16, MOST_JOBS = 64 };

typedef struct {
    AuditFinding finding;
    bool is_chosen, is_taken;
} Slot;

struct Audit {
    const AuditSettings *settings;
    Plan plan;
    Slot *entries;             // for each trial of the plan
    VEC(size_t) chosen, queue; // in the order of the report, and of the work
    unsigned threads;
    Journal journal;

    pthread_mutex_t lock; // over all that changes during a run
    pthread_cond_t changed;
    size_t settled, busy, workers;
    Error error; // the first
};

static void choose(Audit *audit)
{
    const char *filter = audit->settings->filter;
    char *pattern = alloc_printf("*%s*", filter ? filter : "");
    for (size_t i = audit->plan.trials.count; i-- > 0;) {
        const AuditTrial *trial = &audit->plan.trials.items[i];
        audit->entries[i].is_chosen |= !fnmatch(pattern, trial->name, FNM_CASEFOLD);
        if (audit->entries[i].is_chosen && trial->parent != NO_PARENT)
            audit->entries[trial->parent].is_chosen = true;
    }
    free(pattern);
    VEC_EACH (trial, &audit->plan.trials) {
        size_t index = trial - audit->plan.trials.items;
        AuditFinding *finding = &audit->entries[index].finding;
        if (!audit->entries[index].is_chosen)
            continue;
        VEC_PUSH(&audit->chosen, index);
        finding->name = trial->name;
        Inst inst;
        for (size_t at = 0; at < trial->code.count; at += inst.size / 4) {
            isa_decode(audit->plan.target, (const uint8_t *)&trial->code.items[at],
                       4 * (trial->code.count - at), &inst);
            text_add(&finding->code, at ? "; " : "");
            isa_print_exact(audit->plan.target, &inst, &finding->code);
        }
    }
}

// Plain forms come first and the compares' many modifiers last, so that an audit that is cut short
// has seen the most. No trial ranks before its parent.
static unsigned rank_of(const AuditTrial *trial)
{
    bool is_compare = opcode_info(trial->subject.opcode)->encoding == ENC_VOPC;
    if (trial->parent < HARNESS_KINDS)
        return is_compare && trial->subject.encoding == ENC_VOP3;
    return is_compare ? 3 : trial->subject.extension || trial->addressing ? 2 : 1;
}

static void fill_queue(Audit *audit)
{
    for (unsigned rank = 0; audit->queue.count < audit->chosen.count; rank++)
        VEC_EACH (index, &audit->chosen)
            if (rank_of(&audit->plan.trials.items[*index]) == rank)
                VEC_PUSH(&audit->queue, *index);
}

Audit *audit_plan(const AuditSettings *settings, Error *error)
{
    Audit *audit = NEW(Audit);
    *audit = (Audit){settings, plan_make(settings->target), .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    audit->entries = alloc_zeroed(audit->plan.trials.count, sizeof *audit->entries);
    choose(audit);
    fill_queue(audit);
    if (audit->chosen.count)
        return audit;
    fail(error, ERROR_INPUT, "no trial's name holds '%s'; --list gives them all", settings->filter);
    audit_free(audit);
    return NULL;
}

void audit_free(Audit *audit)
{
    if (!audit)
        return;
    VEC_EACH (index, &audit->chosen) {
        AuditFinding *finding = &audit->entries[*index].finding;
        text_free(&finding->code);
        text_free(&finding->message);
        text_free(&finding->script);
    }
    free(audit->entries);
    VEC_FREE(&audit->chosen);
    VEC_FREE(&audit->queue);
    plan_free(&audit->plan);
    free(audit);
}

size_t audit_size(const Audit *audit)
{
    return audit->chosen.count;
}

const AuditFinding *audit_finding(const Audit *audit, size_t index)
{
    return &audit->entries[audit->chosen.items[index]].finding;
}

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

static bool settle(void *context, const AuditTrial *trial, TrialStatus status, const char *message,
                   const char *script, Error *error)
{
    Audit *audit = context;
    AuditFinding *finding = &audit->entries[trial - audit->plan.trials.items].finding;
    pthread_mutex_lock(&audit->lock);
    finding->status = status;
    text_add_printable(&finding->message, message);
    bool ok =
        save_script(audit, finding, script, error) && journal_add(&audit->journal, finding, error);
    audit->settled++;
    pthread_mutex_unlock(&audit->lock);
    return ok;
}

// Whether a trial can be run now. One that never can is settled here.
static bool is_ready(Audit *audit, size_t index)
{
    const AuditTrial *trial = &audit->plan.trials.items[index];
    Slot *entry = &audit->entries[index];
    const AuditFinding *parent = trial->parent == NO_PARENT
                                     ? &(AuditFinding){.status = TRIAL_RIGHT}
                                     : &audit->entries[trial->parent].finding;
    if (entry->is_taken || entry->finding.status || !parent->status)
        return false;
    if (trial->untried)
        text_add(&entry->finding.message, trial->untried);
    else if (parent->status == TRIAL_UNTRIED)
        text_add(&entry->finding.message, text_string(&parent->message));
    else if (parent->status != TRIAL_RIGHT &&
             (parent->status != TRIAL_DRIVER || trial->parent < HARNESS_KINDS))
        text_printf(&entry->finding.message, "%s: %s", trial_status_name(parent->status),
                    parent->name);
    else
        return true;
    entry->finding.status = TRIAL_UNTRIED;
    audit->settled++;
    return false;
}

static size_t take_batch(Audit *audit, const AuditTrial *batch[BATCH_TRIALS])
{
    size_t count = 0;
    VEC_EACH (index, &audit->queue) {
        const AuditTrial *trial = &audit->plan.trials.items[*index];
        if (!is_ready(audit, *index) ||
            count >= (trial->addressing ? BATCH_ACCESSES : BATCH_TRIALS) ||
            (count && (trial->alone || batch[0]->alone || trial->harness != batch[0]->harness)))
            continue;
        audit->entries[*index].is_taken = true;
        batch[count++] = trial;
    }
    return count;
}

static void *work(void *context)
{
    Audit *audit = context;
    const AuditSettings *settings = audit->settings;
    AuditBench bench = {settings->target,
                        {settings->translator, device_create(settings->device), settings->patience},
                        audit->threads,
                        settings->seed,
                        settle,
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
    device_free(bench.translator.device);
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

// Most translators hold a wave in a subgroup, so a trial has no more threads than that.
static bool count_threads(Audit *audit, Error *error)
{
    Device *device = device_create(audit->settings->device);
    const DeviceInfo *info = device_info(device, error);
    if (info)
        audit->threads = MIN(info->subgroup_size, audit->settings->target.wave_size);
    device_free(device);
    return audit->threads;
}

bool audit_run(Audit *audit, Error *error)
{
    if (!count_threads(audit, error))
        return false;
    bool ok = journal_open(&audit->journal, audit->settings, audit->threads, error);
    VEC_EACH (index, &audit->chosen) {
        journal_recall(&audit->journal, &audit->entries[*index].finding);
        audit->settled += audit->entries[*index].finding.status != TRIAL_PENDING;
    }
    ok = ok && run_workers(audit, error);
    journal_close(&audit->journal);
    return ok;
}
