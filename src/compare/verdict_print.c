// A verdict as text and as JSON.
#include <inttypes.h>

#include "base/json.h"
#include "compare/verdict.h"

void verdict_print_sides(const Verdict *verdict, Text *text)
{
    static const char *const leads[] = {[AGAINST_OWN] = "wavestep's own SPIR-V",
                                        [AGAINST_MODULE] = "the module ",
                                        [AGAINST_TRANSLATOR] = "the SPIR-V of "};
    text_printf(text, "the interpreter with %s%s", leads[verdict->against_kind],
                verdict->against_kind == AGAINST_OWN ? "" : verdict->against);
    if (verdict->runs_on)
        text_printf(text, " on %s", verdict->runs_on);
}

void verdict_print_count(const Verdict *verdict, Text *text)
{
    size_t count = verdict->culprits.count;
    if (count)
        text_printf(text, "%zu divergence%s", count, plural_s(count));
    else
        text_add(text, "no divergence");
    text_printf(text, " in %" PRIu64 " step%s", verdict->steps, plural_s(verdict->steps));
    if (verdict->invented)
        text_printf(text, " of %u invented state%s", verdict->states, plural_s(verdict->states));
    if (verdict->tolerated)
        text_printf(text, " (%" PRIu64 " more within tolerance)", verdict->tolerated);
    text_printf(text, "%s\n", verdict->ending ?: "");
}

static void add_reach(const Verdict *verdict, Text *text)
{
    const CodeReach *reach = &verdict->reach;
    text_printf(text, "%u of %u instruction%s ran (%s %s, wave%u)", reach->executed,
                reach->instructions, plural_s(reach->instructions), arch_name(verdict->target.arch),
                stage_name(verdict->stage), verdict->target.wave_size);
    reach_print_gaps(reach, text);
    text_add(text, "\n");
}

static void add_assumptions(const Verdict *verdict, Text *text)
{
    VEC_EACH (phrase, &verdict->assumed)
        text_printf(text, "%s%s", phrase == verdict->assumed.items ? "assumed: " : "; ", *phrase);
    if (verdict->assumed.count)
        text_add(text, "\n");
}

void verdict_print_summary(const Verdict *verdict, Text *text)
{
    VEC_EACH (note, &verdict->notes)
        text_printf(text, "%s\n", *note);
    if (!verdict->states)
        return;
    verdict_print_count(verdict, text);
    text_add(text, "compared ");
    verdict_print_sides(verdict, text);
    text_add(text, "\n");
    add_assumptions(verdict, text);
    add_reach(verdict, text);
}

static json_t *program_json(const Verdict *verdict)
{
    if (!verdict->has_program)
        return json_object();
    return json_pack("{ss ss si ss*}", "arch", arch_name(verdict->target.arch), "stage",
                     stage_name(verdict->stage), "wave_size", (int)verdict->target.wave_size,
                     "description", verdict->description);
}

static json_t *coverage_json(const Verdict *verdict)
{
    const CodeReach *reach = &verdict->reach;
    json_t *gaps = json_array();
    for (uint32_t first = 0, last; reach_next_gap(reach, &first, &last); first = last + 4)
        json_array_append_new(gaps, json_pack("[ii]", (int)first, (int)last));
    return json_pack("{si si so si sI}", "instructions", (int)reach->instructions, "executed",
                     (int)reach->executed, "unreached", gaps, "states", (int)verdict->states,
                     "steps", (json_int_t)verdict->steps);
}

static json_t *strings_json(const Strings *strings)
{
    json_t *array = json_array();
    VEC_EACH (string, strings)
        json_array_append_new(array, json_printable(*string));
    return array;
}

json_t *verdict_json(const Verdict *verdict)
{
    json_t *divergences = json_array();
    VEC_EACH (culprit, &verdict->culprits)
        json_array_append(divergences, culprit->json);

    return json_pack("{so so so so ss so so so so}", "program", program_json(verdict), "against",
                     json_printable(verdict->against ?: ""), "device",
                     json_printable(verdict->runs_on), "coverage", coverage_json(verdict), "status",
                     verdict_status_names[verdict_status(verdict)], "message",
                     json_printable(verdict->gap), "assumed", strings_json(&verdict->assumed),
                     "notes", strings_json(&verdict->notes), "divergences", divergences);
}
