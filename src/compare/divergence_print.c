// A divergence as text and as JSON.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/json.h"
#include "cause.h"
#include "isa/measured.h"

enum { LANES_SHOWN = 3 };

static const struct {
    const char *name, *words;
} causes[] = {
#define X(cause, name, words) {name, words},
    DIVERGENCE_CAUSES(X)
#undef X
};

static const struct {
    const char *name, *words;
} certainties[] = {
    [CERTAINTY_CONFIRMED] = {"confirmed",
                             "a guest that does the same agrees in every output and state"},
    [CERTAINTY_LIKELY] = {"likely",
                          "a guest that does the same comes closer, but some outputs still differ"},
    [CERTAINTY_GUESS] =
        {"a guess", "no change to one instruction explains the output, and the values part here"},
};

const char *cause_name(Cause cause)
{
    return causes[cause].name;
}

const char *cause_words(Cause cause)
{
    return causes[cause].words;
}

void lanes_print(uint64_t lanes, Text *text)
{
    text_add(text, lanes & (lanes - 1) ? "lanes " : "lane ");
    uint64_t starts = lanes & ~(lanes << 1), ends = lanes & ~(lanes >> 1);
    EACH_BIT (start, starts) {
        uint64_t end = start + __builtin_ctzll(ends >> start);
        text_printf(text, "%s%" PRIu64, lanes & low_bits(start) ? ", " : "", start);
        if (end > start)
            text_printf(text, "-%" PRIu64, end);
    }
}

// With the fewest digits that tell it from its neighbours.
static void add_float(ValueStyle show, uint64_t bits, Text *text)
{
    double number = show_number(show, bits);
    char digits[32] = "nan";
    for (int precision = 6; precision <= 17 && !isnan(number); precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        double back = strtod(digits, NULL);
        if (show == VALUE_F64 ? back == number : show != VALUE_F32 || (float)back == number)
            break;
    }
    text_add(text, digits);
}

static int dwords_of(Location at)
{
    return location_is_memory(at) ? 1 : (int)at.count;
}

static void add_number(Location at, ValueStyle show, uint64_t bits, Text *text)
{
    static const char *const outcomes[] = {"goes on", "waits at a barrier", "ends", "faults"};
    if (at.in == IN_STATUS) {
        text_add(text, outcomes[bits]);
    } else if (show == VALUE_INTEGER) {
        text_printf(text, "%" PRId64, dwords_of(at) == 1 ? (int32_t)bits : (int64_t)bits);
    } else if (show == VALUE_MASK) {
        text_printf(text, "%d set", __builtin_popcountll(bits));
    } else {
        add_float(show, bits, text);
        text_add(text, show == VALUE_2F16 ? ", " : "");
        if (show == VALUE_2F16)
            add_float(show, bits >> 16, text);
    }
}

static void add_bits(Location at, ValueStyle show, uint64_t bits, Text *text)
{
    if (at.in == IN_STATUS)
        add_number(at, show, bits, text);
    else
        text_printf(text, "0x%0*" PRIx64, 8 * dwords_of(at), bits);
}

void value_print(Location at, ValueStyle show, uint64_t bits, Text *text)
{
    add_bits(at, show, bits, text);
    if (!dwords_of(at))
        return;
    text_add(text, " (");
    add_number(at, show, bits, text);
    text_add(text, ")");
}

static bool has_values(const Divergence *d)
{
    return d->cause < CAUSE_REFUSED;
}

static void add_indented(const char *lines, Text *text)
{
    for (size_t length; lines && *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        text_printf(text, "    %.*s\n", (int)length, lines);
    }
}

static void add_difference(const Divergence *d, Text *text)
{
    if (!has_values(d)) {
        text_add(text, cause_words(d->cause));
        return;
    }
    text_printf(text, "%s differs", d->place);
    if (d->lanes) {
        text_add(text, " in ");
        lanes_print(d->lanes, text);
    }
    text_printf(text, ": %s", cause_words(d->cause));
}

void divergence_summary(const Divergence *divergence, Text *text)
{
    text_printf(text, "step %" PRIu64 ", pc 0x%" PRIx64 ": %s: ", divergence->step, divergence->pc,
                divergence->instruction);
    add_difference(divergence, text);
}

// One line of the operands that are vectors, or of those that aren't.
static void add_operands(const Divergence *d, bool vectors, unsigned lane, const char *lead,
                         Text *text)
{
    const char *before = lead;
    VEC_EACH (source, &d->operands) {
        if (vectors != (source->at.in == IN_VECTOR))
            continue;
        text_printf(text, "%s%s = ", before, source->name);
        value_print(source->at, source->show, source->values[lane], text);
        before = ", ";
    }
    text_add(text, before == lead ? "" : "\n");
}

// A module's values come from the SPIR-V interpreter, so "cpu" would not tell the sides apart.
static const char *expected_side(const Divergence *d)
{
    return d->certainty == CERTAINTY_SEEN ? "cpu" : "guest";
}

static void add_both_values(const Divergence *d, unsigned index, const char *other, Text *text)
{
    text_printf(text, "%s ", expected_side(d));
    value_print(d->at, d->show, d->expected[index], text);
    text_printf(text, ", %s ", other);
    value_print(d->at, d->show, d->actual[index], text);
}

static void add_lanes(const Divergence *d, const char *other, Text *text)
{
    unsigned shown = 0, count = __builtin_popcountll(d->lanes);
    EACH_BIT (lane, d->lanes) {
        if (shown++ == LANES_SHOWN) {
            text_printf(text, "  and %u more\n", count - LANES_SHOWN);
            return;
        }
        text_printf(text, "  lane %2" PRIu64 ": ", lane);
        if (d->per_lane)
            add_both_values(d, lane, other, text);
        else
            text_printf(text, "%s %d, %s %d", expected_side(d), (int)(d->expected[0] >> lane & 1),
                        other, (int)(d->actual[0] >> lane & 1));
        if (location_is_memory(d->at))
            text_printf(text, ", at 0x%" PRIx64, d->addresses[lane]);
        text_add(text, "\n");
        add_operands(d, true, lane, "           from ", text);
    }
}

// The detail of a likely fault names the other instructions that would explain it as well.
static bool names_rivals(const Divergence *d)
{
    return d->certainty == CERTAINTY_LIKELY && d->detail;
}

static void add_module(const Divergence *d, Text *text)
{
    if (d->computed_as)
        text_printf(text, "  the module computes this as: %s\n", d->computed_as);
    else if (d->deed)
        text_printf(text, "  in the module, this %s\n", d->deed);
    else if (d->spirv.count)
        text_add(text, "  the module has:\n");
    VEC_EACH (line, &d->spirv)
        text_printf(text, "      %s\n", *line);
    if (d->effect)
        text_printf(text, "  so %s\n", d->effect);
    if (d->certainty)
        text_printf(text, "  %s: %s\n", certainties[d->certainty].name,
                    names_rivals(d) ? d->detail : certainties[d->certainty].words);
}

void divergence_print(const Divergence *divergence, const char *other, Text *text)
{
    const Divergence *d = divergence;
    text_printf(text, "step %" PRIu64 ", group %u,%u,%u, wave %u, pc 0x%" PRIx64 ": %s\n  ",
                d->step, d->group[0], d->group[1], d->group[2], d->wave, d->pc, d->instruction);
    add_difference(d, text);
    if (!has_values(d)) {
        text_add(text, "\n");
        add_indented(d->detail, text);
        return;
    }
    if (d->detail && !names_rivals(d))
        text_printf(text, " (%s)", d->detail);
    text_add(text, "\n");
    if (d->rule) {
        text_add(text, "  rule ");
        rule_name(d->rule, text);
        text_printf(text, ": on this hardware, %s\n", rule_info(d->rule)->words);
    }
    if (!d->per_lane) {
        text_add(text, "  ");
        add_both_values(d, 0, other, text);
        text_add(text, "\n");
    }
    add_lanes(d, other, text);
    add_operands(d, false, 0, "  with ", text);
    VEC_EACH (feeder, &d->feeders)
        text_printf(text, "  %6s step %" PRIu64 ", pc 0x%" PRIx64 ": %s  (%s = 0x%" PRIx64 ")\n",
                    feeder == d->feeders.items ? "fed by" : "", feeder->step, feeder->pc,
                    feeder->instruction, feeder->place, feeder->value);
    if (d->also)
        text_printf(text, "  also differing: %s\n", d->also);
    if (d->count > 1)
        text_printf(text, "  this happens %" PRIu64 " times\n", d->count);
    add_module(d, text);
}

// ---- JSON. Each list of values has one for each of `lanes`, or just one that belongs to no lane.

typedef void Formatter(Location at, ValueStyle show, uint64_t bits, Text *text);

static json_t *values_json(Formatter *format, Location at, ValueStyle show, const uint64_t *values,
                           uint64_t lanes)
{
    json_t *list = json_array();
    EACH_BIT (lane, lanes) {
        Text text = {0};
        format(at, show, values[lane], &text);
        json_array_append_new(list, json_string(text_string(&text)));
        text_free(&text);
    }
    return list;
}

static json_t *operands_json(const Divergence *d)
{
    json_t *list = json_array();
    VEC_EACH (source, &d->operands) {
        Location at = source->at;
        uint64_t lanes = at.in == IN_VECTOR ? d->lanes : 1;
        json_array_append_new(
            list,
            json_pack("{ss so so}", "place", source->name, "bits",
                      values_json(add_bits, at, source->show, source->values, lanes), "numbers",
                      values_json(add_number, at, source->show, source->values, lanes)));
    }
    return list;
}

static json_t *feeders_json(const Divergence *d)
{
    json_t *list = json_array();
    VEC_EACH (feeder, &d->feeders)
        json_array_append_new(list, json_pack("{sI sI ss ss so}", "step", (json_int_t)feeder->step,
                                              "pc", (json_int_t)feeder->pc, "instruction",
                                              feeder->instruction, "place", feeder->place, "cpu",
                                              json_sprintf("0x%" PRIx64, feeder->value)));
    return list;
}

static json_t *module_json(const Divergence *d)
{
    json_t *lines = json_array();
    VEC_EACH (line, &d->spirv)
        json_array_append_new(lines, json_printable(*line));
    return json_pack("{ss ss? ss? ss? so}", "certainty",
                     d->certainty == CERTAINTY_GUESS ? "guess" : certainties[d->certainty].name,
                     "mistake", d->deed, "computed_as", d->computed_as, "effect", d->effect,
                     "spirv", lines);
}

static json_t *rule_json(MeasuredRule rule)
{
    Text name = {0};
    rule_name(rule, &name);
    json_t *object = json_pack("{ss ss ss}", "id", name.chars, "text", rule_info(rule)->words,
                               "source", rule_info(rule)->source);
    text_free(&name);
    return object;
}

json_t *divergence_json(const Divergence *divergence)
{
    const Divergence *d = divergence;
    json_t *lanes = json_array();
    EACH_BIT (lane, d->lanes)
        json_array_append_new(lanes, json_integer(lane));
    char exec[24];
    snprintf(exec, sizeof exec, "0x%" PRIx64, d->exec);
    json_t *object = json_pack(
        "{sI s[III] sI sI ss ss so}", "step", (json_int_t)d->step, "group", (json_int_t)d->group[0],
        (json_int_t)d->group[1], (json_int_t)d->group[2], "wave", (json_int_t)d->wave, "pc",
        (json_int_t)d->pc, "instruction", d->instruction, "place", d->place, "lanes", lanes);
    uint64_t which = d->per_lane ? d->lanes : has_values(d);
    json_object_set_new(object, "cpu", values_json(add_bits, d->at, d->show, d->expected, which));
    json_object_set_new(object, "gpu", values_json(add_bits, d->at, d->show, d->actual, which));
    json_object_set_new(object, "cpu_numbers",
                        values_json(add_number, d->at, d->show, d->expected, which));
    json_object_set_new(object, "gpu_numbers",
                        values_json(add_number, d->at, d->show, d->actual, which));
    if (location_is_memory(d->at))
        json_object_set_new(
            object, "addresses",
            values_json(add_bits, (Location){0}, VALUE_INTEGER, d->addresses, which));
    if (d->certainty)
        json_object_update_new(object, module_json(d));
    if (d->rule)
        json_object_set_new(object, "rule", rule_json(d->rule));
    if (d->feeders.count)
        json_object_set_new(object, "fed_by", feeders_json(d));
    json_object_update_new(
        object, json_pack("{ss ss ss? ss? sI ss so}", "cause", cause_words(d->cause), "cause_id",
                          cause_name(d->cause), "detail", d->detail, "also", d->also, "count",
                          (json_int_t)d->count, "exec", exec, "operands", operands_json(d)));
    return object;
}
