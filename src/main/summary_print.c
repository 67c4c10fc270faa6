// The summary of many verdicts, as text and as JSON.
#include <inttypes.h>

#include "base/json.h"
#include "summary.h"

enum { SHADERS_NAMED = 3, NOTES_SHOWN = 10 };

static size_t count_shaders(const Roundup *summary)
{
    const size_t *counts = summary->counts;
    return counts[STATUS_AGREES] + counts[STATUS_DIFFERS] + counts[STATUS_UNCHECKED];
}

static void add_differing(const Roundup *summary, Text *text)
{
    size_t total = count_shaders(summary), differ = summary->counts[STATUS_DIFFERS];
    const ShaderGroup *commonest = summary->causes.list.items[0];
    text_printf(text, "%zu of %zu shader%s differ%s", differ, total, plural_s(total),
                differ == 1 ? "s" : "");
    if (commonest->shaders.count < differ)
        text_printf(text, "; %zu of them", commonest->shaders.count);
    else
        text_add(text, differ > 1 ? "; all of them" : ",");
    text_printf(text, " because %s", commonest->title);
}

void summary_headline(const Roundup *summary, Text *text)
{
    size_t total = count_shaders(summary), agree = summary->counts[STATUS_AGREES];
    if (summary->counts[STATUS_DIFFERS])
        add_differing(summary, text);
    else
        text_printf(text, "%zu of %zu shader%s agree%s", agree, total, plural_s(total),
                    agree == 1 ? "s" : "");
    if (agree && !summary->counts[STATUS_DIFFERS])
        text_add(text, ", with no divergence");
    if (summary->counts[STATUS_UNCHECKED])
        text_printf(text, "; %zu could not be checked", summary->counts[STATUS_UNCHECKED]);
    if (summary->failed_checks)
        text_printf(text, "; %zu failed a check before the run", summary->failed_checks);
    if (summary->skipped)
        text_printf(text, "; %zu skipped", summary->skipped);
    if (summary->baseline.shaders)
        text_printf(text, ". Since the baseline: %zu new, %zu mended", summary->fresh,
                    summary->mended);
    size_t listed = json_object_size(summary->baseline.shaders);
    if (listed > summary->known)
        text_printf(text, ", %zu not in this run", listed - summary->known);
}

static void add_heading(const Roundup *summary, const ShaderGroup *group, Role role, Styled *out)
{
    size_t count = group->shaders.count;
    styled_printf(out, role, "%zu shader%s", count, plural_s(count));
    if (summary->baseline.shaders && role != ROLE_HEADING)
        styled_printf(out, role, " (%zu new)", group->fresh);
}

static void add_indented(const char *lines, Styled *out)
{
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        styled_printf(out, ROLE_PLAIN, "    %.*s\n", (int)length, lines);
    }
}

static void add_members(const ShaderGroup *group, Styled *out)
{
    styled_printf(out, ROLE_LABEL, "  %s\n", group->shaders.items[group->exemplar]);
    add_indented(group->example ?: "", out);
    size_t named = 0, others = group->shaders.count - 1;
    for (size_t i = 0; i < group->shaders.count && named < SHADERS_NAMED; i++)
        if (i != group->exemplar)
            styled_printf(out, ROLE_DIM, "  %s %s\n", named++ ? "    " : "also",
                          group->shaders.items[i]);
    if (named < others)
        styled_printf(out, ROLE_DIM, "       and %zu more, which -v names\n", others - named);
    styled_end_line(out);
}

void summary_print(const Roundup *summary, Styled *out)
{
    VEC_EACH (group, &summary->causes.list) {
        add_heading(summary, *group, ROLE_ERROR, out);
        styled_printf(out, ROLE_ERROR, " differ%s because %s\n",
                      (*group)->shaders.count == 1 ? "s" : "", (*group)->title);
        add_members(*group, out);
    }
    VEC_EACH (group, &summary->gaps.list) {
        add_heading(summary, *group, ROLE_WARNING, out);
        styled_add(out, ROLE_WARNING, " could not be checked\n");
        add_members(*group, out);
    }
    size_t notes = summary->notes.list.count;
    for (size_t i = 0; i < notes && i < NOTES_SHOWN; i++) {
        const ShaderGroup *group = summary->notes.list.items[i];
        styled_add(out, ROLE_HEADING, "note, on ");
        add_heading(summary, group, ROLE_HEADING, out);
        styled_printf(out, ROLE_PLAIN, ": %s\n", group->title);
    }
    if (notes > NOTES_SHOWN)
        styled_printf(out, ROLE_DIM, "and %zu more notes, which -v gives\n", notes - NOTES_SHOWN);
    VEC_EACH (group, &summary->sides.list)
        styled_printf(out, ROLE_PLAIN, "compared %s, for %zu shader%s\n", (*group)->title,
                      (*group)->shaders.count, plural_s((*group)->shaders.count));
    styled_printf(out, ROLE_PLAIN, "%" PRIu64 " of %" PRIu64 " instructions ran\n",
                  summary->executed, summary->instructions);
}

static json_t *groups_json(const Roundup *summary, const ShaderGroups *groups)
{
    json_t *list = json_array();
    VEC_EACH (each, &groups->list) {
        const ShaderGroup *group = *each;
        json_t *files = json_array(),
               *object = group->json ? json_copy(group->json) : json_object();
        VEC_EACH (label, &group->shaders)
            json_array_append_new(files, json_printable(*label));
        const char *message = groups == &summary->gaps ? group->example : group->title;
        json_object_update_new(object,
                               json_pack("{so sI so}", "message", json_printable(message), "count",
                                         (json_int_t)group->shaders.count, "files", files));
        if (summary->baseline.shaders && groups != &summary->notes)
            json_object_set_new(object, "new", json_integer((json_int_t)group->fresh));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *all_divergences(const json_t *shaders)
{
    json_t *all = json_array();
    for (size_t i = 0; i < json_array_size(shaders); i++) {
        json_t *shader = json_array_get(shaders, i), *own = json_object_get(shader, "divergences");
        for (size_t j = 0; j < json_array_size(own); j++) {
            json_t *divergence = json_pack("{sO sO}", "file", json_object_get(shader, "file"),
                                           "case", json_object_get(shader, "case"));
            json_object_update(divergence, json_array_get(own, j));
            json_array_append_new(all, divergence);
        }
    }
    return all;
}

json_t *summary_json(const Roundup *summary)
{
    const size_t *counts = summary->counts;
    VerdictStatus status = counts[STATUS_DIFFERS]                               ? STATUS_DIFFERS
                           : counts[STATUS_UNCHECKED] || !counts[STATUS_AGREES] ? STATUS_UNCHECKED
                                                                                : STATUS_AGREES;
    Text headline = {0};
    summary_headline(summary, &headline);
    json_t *tally = json_pack("{sI}", "skipped", (json_int_t)summary->skipped);
    for (size_t i = 0; i < STATUS_COUNT; i++)
        json_object_set_new(tally, verdict_status_names[i], json_integer((json_int_t)counts[i]));
    if (summary->baseline.shaders)
        json_object_update_new(tally, json_pack("{sI sI}", "new", (json_int_t)summary->fresh,
                                                "mended", (json_int_t)summary->mended));
    json_t *report = json_pack(
        "{ss so so s{sI sI} so so so so sO}", "status", verdict_status_names[status], "message",
        json_printable(headline.chars), "counts", tally, "coverage", "instructions",
        (json_int_t)summary->instructions, "executed", (json_int_t)summary->executed, "causes",
        groups_json(summary, &summary->causes), "unchecked", groups_json(summary, &summary->gaps),
        "notes", groups_json(summary, &summary->notes), "divergences",
        all_divergences(summary->shaders), "shaders", summary->shaders);
    text_free(&headline);
    return report;
}
