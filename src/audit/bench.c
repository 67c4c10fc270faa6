// Puts trials through the translator together, and tells them apart when that goes wrong.
#include "bench.h"

#include "base/bits.h"

static TrialStatus status_of(const Comparison *comparison)
{
    if (!comparison->divergences.count)
        return TRIAL_RIGHT;
    switch (comparison->divergences.items->cause) {
    case CAUSE_REFUSED: return TRIAL_UNSUPPORTED;
    case CAUSE_CRASHED:
    case CAUSE_HUNG:
    case CAUSE_INVALID_MODULE: return TRIAL_CRASHED;
    case CAUSE_DRIVER:
    case CAUSE_DRIVER_FAILED: return TRIAL_DRIVER;
    default: return TRIAL_WRONG;
    }
}

bool hearing_open(Hearing *hearing, const AuditBench *bench, const AuditTrial *const *trials,
                  size_t count, Cut cut, Manner manner, Error *error)
{
    enum { STEP_LIMIT = 1000000 };
    *hearing = (Hearing){.status = TRIAL_UNTRIED};
    scene_make(&hearing->scene, bench->casting, trials, count, cut);
    if ((manner == HEAR_PRUNED && !scene_prune(&hearing->scene, error)) ||
        !(hearing->start = scene_start(&hearing->scene, error)))
        return error_prefix(error, "preparing %s", trials[0]->name);
    Judging judging = {STEP_LIMIT, .outputs_only = true, .names_nothing = manner != HEAR_AND_NAME,
                       .confirms = bench->confirms};
    Error *failure = &hearing->unchecked;
    if (foreign_judge(&bench->translator, hearing->start, judging, &hearing->comparison, failure))
        hearing->status = status_of(&hearing->comparison);
    if (hearing->status != TRIAL_UNTRIED || failure->kind == ERROR_UNCHECKED)
        return true;
    *error = *failure;
    return error_prefix(error, "trying %s", trials[0]->name);
}

void hearing_close(Hearing *hearing)
{
    comparison_free(&hearing->comparison);
    if (hearing->start)
        machine_free(hearing->start);
    scene_free(&hearing->scene);
}

// Each is cut short of its place in the module.
static void add_new_notes(const AuditBench *bench, const Hearing *hearing, Text *notes)
{
    for (const char *line = text_string(&hearing->comparison.notes); *line;) {
        size_t length = strcspn(line, "\n");
        char *note = alloc_printf("%.*s", (int)length, line),
             *place = strstr(note, " (at ") ?: strstr(note, ". ");
        if (place)
            *place = '\0';
        if (!strstr(bench->usual_notes, note))
            text_printf(notes, "%s%s", notes->length ? "\n" : "", note);
        free(note);
        line += length + (line[length] != '\0');
    }
}

static bool settle_alone(const AuditBench *bench, const AuditTrial *trial, const Hearing *hearing,
                         Error *error)
{
    AuditFinding finding = {trial->name, hearing->status};
    bool ok = true;
    if (hearing->status == TRIAL_RIGHT)
        add_new_notes(bench, hearing, &finding.message);
    else if (hearing->status == TRIAL_UNTRIED)
        text_add(&finding.message, hearing->unchecked.message);
    else
        ok = explain_fault(bench, trial, hearing, &finding, error);
    ok = ok && bench->settle(bench->context, trial, &finding, error);
    finding_free(&finding);
    return ok;
}

// Marks the trials that the divergences lie in. False if one lies in none.
static bool find_suspects(const Hearing *hearing, bool *suspects)
{
    const Scene *scene = &hearing->scene;
    VEC_EACH (divergence, &hearing->comparison.divergences) {
        size_t index = 0;
        while (index < scene->spans.count && divergence->pc >= scene->spans.items[index].end)
            index++;
        if (index == scene->spans.count || divergence->pc < scene->spans.items[index].start)
            return false;
        suspects[index] = true;
    }
    return hearing->status != TRIAL_UNTRIED;
}

// Where one trial fails several mostly do, so quarters take fewer translations than halves.
static bool try_parts(const AuditBench *bench, const AuditTrial *const *trials, size_t count,
                      Error *error)
{
    enum { PARTS = 4 };
    size_t step = (count + PARTS - 1) / PARTS;
    bool ok = true;
    for (size_t first = 0; ok && first < count; first += step)
        ok = bench_try(bench, trials + first, MIN(step, count - first), error);
    return ok;
}

// A suspect may only have been spoiled by a neighbour, so it's judged alone.
static bool sort_out(const AuditBench *bench, const AuditTrial *const *trials, size_t count,
                     const Hearing *hearing, Error *error)
{
    bool *suspects = alloc_zeroed(count, sizeof *suspects);
    bool is_placed = find_suspects(hearing, suspects), ok = true;
    Text notes = {0};
    add_new_notes(bench, hearing, &notes);
    bool clears_rest = is_placed && !notes.length && hearing->status <= TRIAL_WRONG;
    VEC(const AuditTrial *) rest = {0};
    for (size_t i = 0; ok && i < count; i++) {
        if (is_placed && suspects[i])
            ok = bench_try(bench, &trials[i], 1, error);
        else if (clears_rest)
            ok = bench->settle(bench->context, trials[i],
                               &(AuditFinding){trials[i]->name, TRIAL_RIGHT}, error);
        else
            VEC_PUSH(&rest, trials[i]);
    }
    ok = ok && (!rest.count ||
                (rest.count < count ? bench_try : try_parts)(bench, rest.items, rest.count, error));
    VEC_FREE(&rest);
    text_free(&notes);
    free(suspects);
    return ok;
}

bool bench_try(const AuditBench *bench, const AuditTrial *const *trials, size_t count, Error *error)
{
    Hearing hearing;
    bool ok = hearing_open(&hearing, bench, trials, count, whole_cut(&trials[0]->setup),
                           HEAR_QUICKLY, error) &&
              (count == 1 ? settle_alone(bench, trials[0], &hearing, error)
                          : sort_out(bench, trials, count, &hearing, error));
    hearing_close(&hearing);
    return ok;
}
