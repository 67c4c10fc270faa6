// Gathers the verdicts on shaders, and groups what they have in common.
#include "summary.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/progress.h"

// One shader's verdict, on its way in.
typedef struct {
    const Job *job;
    CaseResult *result;
    const Verdict *verdict;
    char *label;
    const json_t *before; // in the baseline, or NULL
    bool fresh;           // it fails in a way that the baseline lacks
} Judged;

bool summary_begin(Roundup *summary, const Options *options, bool alone, Error *error)
{
    *summary = (Roundup){options, alone, .shaders = json_array(),
                         .junit = {options, .started = clock_seconds()}};
    return !options->baseline || baseline_read(&summary->baseline, options->baseline, error);
}

static void groups_free(ShaderGroups *groups)
{
    VEC_EACH (each, &groups->list) {
        ShaderGroup *group = *each;
        free(group->title);
        strings_free(&group->shaders);
        free(group->example);
        json_decref(group->json);
        free(group);
    }
    VEC_FREE(&groups->list);
    map_free(&groups->by_title, NULL);
}

void summary_free(Roundup *summary)
{
    baseline_free(&summary->baseline);
    groups_free(&summary->sides);
    groups_free(&summary->causes);
    groups_free(&summary->notes);
    groups_free(&summary->gaps);
    json_decref(summary->shaders);
}

// A shader joins a group once, however often it has the thing. A new one is the better example.
static ShaderGroup *join(ShaderGroups *groups, const char *title, const Judged *judged, bool fresh,
                         const char *example)
{
    uint64_t key = hash_string(0, title);
    ShaderGroup *group = map_get(&groups->by_title, key);
    if (!group) {
        group = NEW(ShaderGroup);
        group->title = alloc_string(title);
        map_put(&groups->by_title, key, group);
        VEC_PUSH(&groups->list, group);
    }
    if (group->latest != judged->job)
        VEC_PUSH(&group->shaders, alloc_string(judged->label));
    if (example && (!group->example || (fresh && !group->fresh))) {
        free(group->example);
        group->example = alloc_string(example);
        group->exemplar = group->shaders.count - 1;
    }
    if (fresh && group->latest_fresh != judged->job) {
        group->latest_fresh = judged->job;
        group->fresh++;
    }
    group->latest = judged->job;
    return group;
}

static void add_culprits(Roundup *summary, Judged *judged)
{
    VEC_EACH (culprit, &judged->verdict->culprits) {
        bool fresh = !baseline_has_culprit(judged->before, culprit);
        judged->fresh |= fresh;
        if (summary->baseline.shaders)
            json_object_set_new(culprit->json, "new", json_boolean(fresh));
        ShaderGroup *group = join(&summary->causes, culprit->reason, judged, fresh, culprit->text);
        if (!group->json)
            group->json =
                json_pack("{ss ss ss}", "opcode", culprit->opcode, "cause",
                          cause_words(culprit->cause), "cause_id", cause_name(culprit->cause));
    }
}

// What is left of a message without the names and numbers that are its shader's own.
static char *gist_of(const char *message, const char *path)
{
    Text gist = {0};
    for (const char *at = message; *at;) {
        size_t length = strcspn(at, " ");
        bool is_path = starts_with(at, path) || memchr(at, '/', length);
        if (starts_with(at, path))
            length = strlen(path) + strcspn(at + strlen(path), " ");
        if (!is_path && !(*at >= '0' && *at <= '9'))
            text_append(&gist, at, length);
        at += length + (at[length] == ' ');
    }
    return text_take(&gist);
}

static void add_gap(Roundup *summary, Judged *judged)
{
    const char *message = judged->verdict->gap;
    bool fresh = !baseline_has_status(judged->before, STATUS_UNCHECKED) || progress_interrupted();
    judged->fresh |= fresh;
    char *gist = gist_of(message, judged->job->file->path);
    join(&summary->gaps, gist, judged, fresh, message);
    free(gist);
}

static void add_side(Roundup *summary, const Judged *judged)
{
    Verdict general = *judged->verdict;
    if (general.against_kind == AGAINST_MODULE && !summary->options->settings.against)
        general.against = "that each has";
    Text sides = {0};
    verdict_print_sides(&general, &sides);
    join(&summary->sides, sides.chars, judged, false, NULL);
    text_free(&sides);
}

static void count(Roundup *summary, Judged *judged)
{
    const Verdict *verdict = judged->verdict;
    VerdictStatus status = verdict_status(verdict);
    summary->counts[status]++;
    summary->instructions += verdict->reach.instructions;
    summary->executed += verdict->reach.executed;
    add_culprits(summary, judged);
    if (status == STATUS_UNCHECKED)
        add_gap(summary, judged);
    if (verdict->states)
        add_side(summary, judged);
    if (status == STATUS_AGREES && verdict->reach.executed < verdict->reach.instructions)
        join(&summary->notes, "no state reached some of the code; -v says which", judged, false,
             NULL);
    VEC_EACH (note, &verdict->notes)
        join(&summary->notes, *note, judged, false, NULL);
    summary->mended +=
        status == STATUS_AGREES && baseline_has_status(judged->before, STATUS_DIFFERS);

    judged->fresh |= judged->result->message != NULL; // a failed check is never a known one
    summary->failed_checks += judged->result->message != NULL;
    summary->fresh += judged->fresh;
    // A fault that was found matters more than what couldn't be looked at.
    ErrorKind kind = judged->fresh ? judged->result->kind : ERROR_NONE;
    if (summary->worst != ERROR_FAILED)
        summary->worst = kind == ERROR_FAILED ? kind : MAX(summary->worst, kind);
}

static void add_json(Roundup *summary, const Judged *judged)
{
    const Job *job = judged->job;
    json_t *shader = json_pack("{so so so}", "file", json_printable(job->file->path), "name",
                               json_printable(job->file->name), "case", json_printable(job->name));
    json_object_update_new(shader, verdict_json(judged->verdict));
    if (judged->result->message)
        json_object_set_new(shader, "failed_check", json_printable(judged->result->message));
    if (summary->baseline.shaders)
        json_object_set_new(shader, "new", json_boolean(judged->fresh));
    json_array_append_new(summary->shaders, shader);
}

static void add_junit(Roundup *summary, const Judged *judged)
{
    Job job = *judged->job;
    CaseResult *result = judged->result;
    const Verdict *verdict = judged->verdict;
    render_verdict(verdict, 0, &result->output);
    const char *why = verdict->culprits.count ? verdict->culprits.items->summary : verdict->gap;
    if (!result->message && result->kind)
        result->message = alloc_printf("%s%s", judged->fresh ? "" : "as in the baseline: ", why);
    if (result->kind && !judged->fresh) {
        job.skip_reason = result->message;
        result->kind = ERROR_NONE;
    }
    report_case(&summary->junit, &job, result);
}

static void print_gap(const Judged *judged)
{
    const char *gap = judged->verdict->gap, *path = judged->job->file->path;
    Styled out = {0};
    if (!starts_with(gap, path) && !judged->verdict->gap_has_place)
        styled_printf(&out, ROLE_ERROR, "%s: ", path);
    styled_printf(&out, ROLE_ERROR, "%s\n", gap);
    fflush(stdout);
    print_styled(stderr, &out);
    styled_free(&out);
}

// What setting a shader up printed goes to stderr. Of many, that matters only if a check failed.
static void print_at_once(const Roundup *summary, const Judged *judged)
{
    const Options *options = summary->options;
    bool in_full = summary->alone || options->verbose;
    Styled out = {0};
    if (options->format == REPORT_TEXT && options->verbose && !summary->alone) {
        styled_printf(&out, ROLE_HEADING, "%s: %s\n", judged->label,
                      verdict_status_names[verdict_status(judged->verdict)]);
        print_styled(stdout, &out);
        fflush(stdout);
    }
    if (options->format != REPORT_JUNIT && (in_full || judged->result->message))
        print_styled(stderr, &judged->result->output);
    if (options->format == REPORT_TEXT && in_full) {
        render_verdict(judged->verdict, 0, &out);
        print_styled(stdout, &out);
    }
    if (in_full && judged->verdict->gap)
        print_gap(judged);
    styled_free(&out);
}

// A shader whose module has gone agrees with our own SPIR-V, which mends nothing.
static void check_side_is_kept(const Roundup *summary, const Judged *judged)
{
    Verdict *verdict = &judged->result->verdict;
    if (verdict_status(verdict) != STATUS_AGREES || verdict->against_kind != AGAINST_OWN ||
        summary->options->settings.against || !baseline_had_other_side(judged->before))
        return;
    Error error;
    fail(&error, ERROR_UNCHECKED,
         "the baseline compared it with a module or a translator, and now it has neither");
    verdict_add_gap(verdict, &error);
    judged->result->kind = judged->result->kind ?: ERROR_UNCHECKED;
}

void summary_add(Roundup *summary, const Job *job, CaseResult *result)
{
    unsigned format = summary->options->format;
    Judged judged = {
        job,  result, &result->verdict, job_label(job), baseline_find(&summary->baseline, job),
        false};
    summary->known += judged.before != NULL;
    if (job->skip_reason) {
        summary->skipped++;
        result->verdict.gap = alloc_printf("skipped: %s", job->skip_reason);
    } else {
        check_side_is_kept(summary, &judged);
        count(summary, &judged);
        print_at_once(summary, &judged);
    }
    if (format == REPORT_JSON)
        add_json(summary, &judged);
    if (format == REPORT_JUNIT)
        add_junit(summary, &judged);
    case_result_free(result);
    free(judged.label);
}

static int largest_first(const void *left, const void *right)
{
    const ShaderGroup *a = *(ShaderGroup *const *)left, *b = *(ShaderGroup *const *)right;
    if (a->shaders.count != b->shaders.count)
        return a->shaders.count > b->shaders.count ? -1 : 1;
    return strcmp(a->title, b->title);
}

static void sort_groups(ShaderGroups *groups)
{
    if (groups->list.count)
        qsort(groups->list.items, groups->list.count, sizeof(ShaderGroup *), largest_first);
}

ErrorKind summary_finish(Roundup *summary)
{
    sort_groups(&summary->sides);
    sort_groups(&summary->causes);
    sort_groups(&summary->notes);
    sort_groups(&summary->gaps);
    // A shard may well be empty, but a run that was to compare something and didn't is no pass.
    if (!summary->sides.list.count && !summary->worst && !summary->options->shard_count)
        summary->worst = ERROR_UNCHECKED;
    unsigned format = summary->options->format;
    if (format == REPORT_JSON)
        print_json(summary->alone ? json_incref(json_array_get(summary->shaders, 0))
                                  : summary_json(summary));
    if (format == REPORT_JUNIT)
        report_print_junit(&summary->junit);
    fflush(stdout);

    Styled out = {0};
    if (format == REPORT_TEXT && !summary->alone)
        summary_print(summary, &out);
    if (!summary->alone || summary->baseline.shaders) {
        Text headline = {0};
        summary_headline(summary, &headline);
        styled_printf(&out, summary->worst ? ROLE_ERROR : ROLE_GOOD, "%s\n", headline.chars);
        text_free(&headline);
    }
    print_styled(format == REPORT_TEXT ? stdout : stderr, &out);
    styled_free(&out);
    return summary->worst;
}
