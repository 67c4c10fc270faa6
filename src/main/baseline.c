// An earlier report of `wavestep diverge`, which says what faults are already known.
#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "summary.h"

static const char *member(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name)) ?: "";
}

// The folder may have moved since, so a shader goes by its path below that.
static char *key_of(const char *name, const char *case_name)
{
    return alloc_printf("%s:%s", name, case_name);
}

static bool add_shader(Baseline *baseline, json_t *shader)
{
    if (!*member(shader, "name") || !*member(shader, "status"))
        return false;
    char *key = key_of(member(shader, "name"), member(shader, "case"));
    json_object_set(baseline->shaders, key, shader);
    free(key);
    return true;
}

static bool add_report(Baseline *baseline, json_t *report)
{
    json_t *shaders = json_object_get(report, "shaders");
    bool ok = json_is_array(shaders) || add_shader(baseline, report);
    for (size_t i = 0; ok && i < json_array_size(shaders); i++)
        ok = add_shader(baseline, json_array_get(shaders, i));
    return ok;
}

bool baseline_read(Baseline *baseline, const char *path, Error *error)
{
    static const char advice[] = "a baseline is what `wavestep diverge --format json` printed";
    Text text = {0};
    if (!file_read_text(path, LIMIT_FILE_BYTES, &text, error))
        return false;
    json_error_t problem;
    json_t *report = json_loads(text_string(&text), 0, &problem);
    baseline->shaders = json_object();
    bool ok = report && add_report(baseline, report);
    if (!ok) {
        fail(error, ERROR_INPUT, "%s; %s", report ? "this is no such report" : problem.text,
             advice);
        error_locate(error, path, report || problem.line < 0 ? 0 : problem.line);
    }
    json_decref(report);
    text_free(&text);
    return ok;
}

void baseline_free(Baseline *baseline)
{
    json_decref(baseline->shaders);
}

const json_t *baseline_find(const Baseline *baseline, const Job *job)
{
    json_t *name = json_printable(job->file->name);
    char *key = key_of(json_string_value(name), job->name ?: "");
    const json_t *shader = json_object_get(baseline->shaders, key);
    free(key);
    json_decref(name);
    return shader;
}

bool baseline_has_culprit(const json_t *shader, const Culprit *culprit)
{
    const json_t *known = json_object_get(shader, "divergences");
    for (size_t i = 0; i < json_array_size(known); i++) {
        const json_t *each = json_array_get(known, i);
        if (json_integer_value(json_object_get(each, "pc")) == culprit->pc &&
            !strcmp(member(each, "opcode"), culprit->opcode) &&
            !strcmp(member(each, "cause_id"), cause_name(culprit->cause)))
            return true;
    }
    return false;
}

bool baseline_had_other_side(const json_t *shader)
{
    const char *against = member(shader, "against");
    return *against && strcmp(against, "own") != 0;
}

bool baseline_has_status(const json_t *shader, VerdictStatus status)
{
    return !strcmp(member(shader, "status"), verdict_status_names[status]);
}
