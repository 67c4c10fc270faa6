// Reading, writing and printing records of named bit fields.
#include "isa/fields.h"

#include <inttypes.h>
#include <strings.h>

#include "base/bits.h"

const Field *record_next(const Record *record, const Field *field)
{
    field = field ? field + 1 : record->fields;
    while (field->name && field->absent & record->variant)
        field++;
    return field->name ? field : NULL;
}

static const Field *find(const Record *record, const char *name)
{
    RECORD_EACH (field, record)
        if (strcasecmp(field->name, name) == 0)
            return field;
    return NULL;
}

// The names that might have been meant.
typedef struct {
    Suggestion nearest;
    Text all;
} Choices;

static void offer(Choices *choices, const char *name)
{
    suggestion_offer(&choices->nearest, name);
    text_printf(&choices->all, "%s%s", choices->all.length ? ", " : "", name);
}

static bool refuse(Choices *choices, const char *owner, const char *what, Error *error)
{
    const char *typed = choices->nearest.typed, *best = choices->nearest.best;
    if (best)
        fail(error, ERROR_INPUT, "%s has no %s '%s'; did you mean %s?", owner, what, typed, best);
    else
        fail(error, ERROR_INPUT, "%s has no %s '%s'; use %s", owner, what, typed,
             choices->all.length ? choices->all.chars : "a number");
    text_free(&choices->all);
    return false;
}

const Field *record_find(const Record *record, const char *name, Error *error)
{
    const Field *found = find(record, name);
    if (!found) {
        Choices choices = {.nearest.typed = name};
        RECORD_EACH (field, record)
            offer(&choices, field->name);
        refuse(&choices, record->name, "field", error);
    }
    return found;
}

bool field_parse_name(const Field *field, const char *name, uint64_t *value, Error *error)
{
    for (*value = 0; *value < field->name_count; ++*value)
        if (field->names[*value] && strcasecmp(field->names[*value], name) == 0)
            return true;
    Choices choices = {.nearest.typed = name};
    for (unsigned i = 0; i < field->name_count; i++)
        if (field->names[i])
            offer(&choices, field->names[i]);
    return refuse(&choices, field->name, "value", error);
}

static unsigned width_of(const Field *field)
{
    return field->high - field->low + 1U;
}

static bool is_signed(const Field *field)
{
    return field->style == FIELD_SIGNED || field->style == FIELD_SIGNED_LOD;
}

static uint64_t meaning(const Field *field, uint64_t stored)
{
    if (is_signed(field))
        return sign_extend(stored, width_of(field));
    return (stored + field->bias) << field->shift;
}

uint64_t field_get(const Field *field, const uint32_t *words)
{
    uint64_t stored = 0;
    for (unsigned bit = field->low; bit <= field->high; bit += 32 - bit % 32)
        stored |= (uint64_t)(words[bit / 32] >> bit % 32) << (bit - field->low);
    return meaning(field, stored & low_bits(width_of(field)));
}

static void print_number(const Field *field, uint64_t value, Text *text)
{
    if (field->style == FIELD_HEX)
        text_printf(text, "0x%" PRIx64, value);
    else if (field->style == FIELD_LOD || field->style == FIELD_SIGNED_LOD)
        text_printf(text, "%.10g", (double)(int64_t)value / FIELD_LOD_ONE);
    else
        text_printf(text, "%" PRId64, (int64_t)value);
}

static bool refuse_value(const Field *field, uint64_t value, Error *error)
{
    uint64_t most = low_bits(width_of(field) - is_signed(field));
    Text text = {0};
    print_number(field, value, &text);
    text_add(&text, "; it goes from ");
    print_number(field, meaning(field, is_signed(field) ? most + 1 : 0), &text);
    text_add(&text, " to ");
    print_number(field, meaning(field, most), &text);
    if (field->shift)
        text_printf(&text, " in steps of %u", 1U << field->shift);
    fail(error, ERROR_INPUT, "%s can't hold %s", field->name, text.chars);
    text_free(&text);
    return false;
}

bool field_set(const Field *field, uint32_t *words, uint64_t value, Error *error)
{
    uint64_t stored = ((value >> field->shift) - field->bias) & low_bits(width_of(field));
    if (meaning(field, stored) != value)
        return refuse_value(field, value, error);
    for (unsigned bit = field->low; bit <= field->high; bit++, stored >>= 1)
        words[bit / 32] = (words[bit / 32] & ~(1U << bit % 32)) | (stored & 1) << bit % 32;
    return true;
}

void field_print(const Field *field, const uint32_t *words, Text *text)
{
    uint64_t value = field_get(field, words);
    if (value < field->name_count && field->names[value])
        text_add(text, field->names[value]);
    else
        print_number(field, value, text);
}

uint64_t record_get(const Record *record, const uint32_t *words, const char *name)
{
    const Field *field = find(record, name);
    return field ? field_get(field, words) : 0;
}

bool record_set(const Record *record, uint32_t *words, const char *name, uint64_t value,
                Error *error)
{
    const Field *field = record_find(record, name, error);
    return field && field_set(field, words, value, error);
}

void record_describe(const Record *record, const uint32_t *words, bool all, Text *text)
{
    size_t column = 0;
    RECORD_EACH (field, record)
        column = MAX(column, strlen(field->name));
    RECORD_EACH (field, record) {
        if (!all && !field->names && field_get(field, words) == 0)
            continue;
        text_printf(text, "  %-*s  ", (int)column, field->name);
        field_print(field, words, text);
        text_add(text, "\n");
    }
}
