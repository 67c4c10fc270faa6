// Chooses an audit's trials.
#include <fnmatch.h>

#include "base/bits.h"
#include "base/hash.h"
#include "bench.h"
#include "state.h"

static void choose_with_supports(Audit *audit, int index)
{
    if (index == NO_PARENT || audit->entries[index].is_chosen)
        return;
    const AuditTrial *trial = &audit->plan.trials.items[index];
    audit->entries[index].is_chosen = true;
    choose_with_supports(audit, trial->parent);
    EACH_BIT (service, trial->needs)
        choose_with_supports(audit, (int)service);
    for (size_t i = 0; trial->write == write_generated && i < audit->constructs.count; i++)
        choose_with_supports(audit, audit->constructs.items[i]);
}

static void spell_code(Target target, const AuditTrial *trial, Text *text)
{
    if (!trial->write || trial->write == write_generated)
        return;
    Coder coder = {target, &trial->setup};
    trial->write(&coder, trial);
    Inst inst;
    for (size_t at = coder.shown[0]; at < coder.shown[1]; at += inst.size / 4) {
        isa_decode(target, (const uint8_t *)&coder.code.items[at], 4 * (coder.code.count - at),
                   &inst);
        text_add(text, text->length ? "; " : "");
        isa_print_exact(target, &inst, text);
    }
    VEC_FREE(&coder.code);
}

static void choose(Audit *audit)
{
    const Plan *plan = &audit->plan;
    char *pattern = alloc_printf("*%s*", audit->settings->filter ?: "");
    for (size_t i = 0; i < plan->trials.count; i++)
        if (!fnmatch(pattern, plan->trials.items[i].name, FNM_CASEFOLD))
            choose_with_supports(audit, (int)i);
    free(pattern);
    for (size_t i = 0; i < plan->trials.count; i++) {
        const AuditTrial *trial = &plan->trials.items[i];
        AuditEntry *entry = &audit->entries[i];
        if (!entry->is_chosen)
            continue;
        VEC_PUSH(&audit->chosen, i);
        entry->finding.name = trial->name;
        entry->blocker = NO_PARENT;
        entry->setup = hash_bytes(0, &trial->setup, sizeof trial->setup);
        spell_code(plan->target, trial, &entry->finding.code);
    }
}

Audit *audit_plan(const AuditSettings *settings, Error *error)
{
    Audit *audit = NEW(Audit);
    *audit = (Audit){settings, plan_make(settings->target), .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    audit->entries = alloc_zeroed(audit->plan.trials.count, sizeof *audit->entries);
    for (unsigned i = 0; construct_idiom(i); i++)
        VEC_PUSH(&audit->constructs, plan_find(&audit->plan, construct_idiom(i)));
    choose(audit);
    if (audit->chosen.count)
        return audit;
    fail(error, ERROR_INPUT, "no trial's name holds '%s'; --list gives them all", settings->filter);
    audit_free(audit);
    return NULL;
}

void finding_free(AuditFinding *finding)
{
    Text *texts[] = {&finding->code, &finding->message, &finding->script, &finding->culprit,
                     &finding->topic};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}

void audit_free(Audit *audit)
{
    if (!audit)
        return;
    VEC_EACH (index, &audit->chosen)
        finding_free(&audit->entries[*index].finding);
    free(audit->entries);
    VEC_FREE(&audit->chosen);
    VEC_FREE(&audit->queue);
    VEC_FREE(&audit->constructs);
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
