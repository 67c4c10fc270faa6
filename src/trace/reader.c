// Lines of a trace, checked for form. A member that isn't known is an error, since a damaged name
// would otherwise leave its values unchecked.
#include "reader.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/progress.h"
#include "trace/trace.h"

#define BLANKS " \t\r\n"

bool path_is_trace(const char *path)
{
    return !fnmatch("*.wtrace", path, FNM_CASEFOLD) || !fnmatch("*.wtrace.gz", path, FNM_CASEFOLD);
}

static bool check_stream(const Reader *reader, Error *error)
{
    int code;
    gzerror(reader->file, &code);
    return code == Z_OK || fail(error, ERROR_INPUT, "%s",
                                code == Z_ERRNO       ? strerror(errno)
                                : code == Z_BUF_ERROR ? "the compressed data is cut short"
                                                      : "the compressed data is damaged");
}

// Leaves `text` empty at the end of the file.
static bool read_text(Reader *reader, Error *error)
{
    Text *text = &reader->text;
    char chunk[4096];
    text_truncate(text, 0);
    z_off_t start = reader->line.offset = gztell(reader->file);
    while ((!text->length || text->chars[text->length - 1] != '\n') &&
           gzgets(reader->file, chunk, sizeof chunk)) {
        text_add(text, chunk);
        if (gztell(reader->file) - start != (z_off_t)text->length)
            return fail(error, ERROR_INPUT,
                        "there is a NUL byte here, so this is binary or UTF-16; a trace is UTF-8");
        if (text->length > LIMIT_TRACE_LINE_BYTES)
            return fail(error, ERROR_INPUT, "this line is longer than the limit of %u MiB",
                        (unsigned)(LIMIT_TRACE_LINE_BYTES / MIB));
    }
    return check_stream(reader, error);
}

// A loop that prints members leaves a comma after the last, which JSON forbids.
static void blank_trailing_commas(char *text)
{
    for (bool quoted = false; *text; text++)
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted && *text == ',' && strchr("}]", text[1 + strspn(text + 1, BLANKS)]))
            *text = ' ';
}

static json_t *parse_object(char *text, Error *error)
{
    json_error_t problem;
    json_t *object = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!object) {
        blank_trailing_commas(text);
        object = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    }
    if (json_is_object(object))
        return object;
    fail(error, ERROR_INPUT, "this line is %s: %s",
         ends_with(text, "\n") ? "no whole JSON object" : "cut short, or no JSON object",
         object ? "it's an array" : problem.text);
    json_decref(object);
    return NULL;
}

// Gives NULL at the end of the file.
static bool read_object(Reader *reader, json_t **object, Error *error)
{
    *object = NULL;
    for (;;) {
        if (++reader->line.number % 1024 == 0 &&
            !progress_tick("reading", reader->line.number, 0, error))
            return false;
        if (!read_text(reader, error))
            return false;
        if (!reader->text.length)
            return true;
        char *text = reader->text.chars + (starts_with(reader->text.chars, "\xEF\xBB\xBF") ? 3 : 0);
        if (text[strspn(text, BLANKS)])
            return (*object = parse_object(text, error));
    }
}

static bool read_header(Reader *reader, Error *error)
{
    if (!read_object(reader, &reader->header, error))
        return false;
    json_int_t version = json_integer_value(json_object_get(reader->header, "wtrace"));
    if (version < 1)
        return fail(error, ERROR_INPUT, "a trace starts with a header, as {\"wtrace\": 1, ...}");
    if (version > TRACE_VERSION)
        return fail(
            error, ERROR_INPUT,
            "this trace is of version %lld, and this wavestep reads up to %d; use a newer one",
            version, TRACE_VERSION);
    const char *arch;
    int wave_size = 64;
    json_error_t problem;
    if (json_unpack_ex(reader->header, &problem, 0, "{s:s, s?i}", "arch", &arch, "wave_size",
                       &wave_size))
        return fail(error, ERROR_INPUT, "in the header's \"arch\" and \"wave_size\": %s",
                    problem.text);
    reader->registers.target.wave_size = wave_size;
    reader->needs_end = json_object_get(reader->header, "recorded_by");
    return arch_parse(arch, &reader->registers.target.arch, error) &&
           (wave_size == 32 || wave_size == 64 ||
            fail(error, ERROR_INPUT, "\"wave_size\" is 32 or 64"));
}

bool reader_open(Reader *reader, const char *path, Error *error)
{
    *reader = (Reader){.path = path};
    if (!file_admit(path, error))
        return false;
    reader->file = gzopen(path, "rbe");
    if (!reader->file)
        return fail(error, ERROR_INPUT, "can't read %s: %s", path, strerror(errno));
    return read_header(reader, error) || reader_locate(reader, error);
}

void reader_close(Reader *reader)
{
    if (reader->file)
        gzclose(reader->file);
    text_free(&reader->text);
    json_decref(reader->header);
    map_free(&reader->registers.places, free);
    state_free(&reader->line.state);
}

void reader_seek(Reader *reader, int64_t offset, unsigned number)
{
    gzseek(reader->file, offset, SEEK_SET); // a failure shows when the line is read
    reader->line.number = number - 1;
}

bool check_members(json_t *object, const char *what, const char *const names[], Error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        Suggestion suggestion = {.typed = json_object_iter_key(at)};
        const char *const *name = names;
        while (*name && strcmp(*name, suggestion.typed) != 0)
            name++;
        if (*name || !strcmp(suggestion.typed, "comment"))
            continue;
        for (name = names; *name; name++)
            suggestion_offer(&suggestion, *name);
        if (suggestion.best)
            return fail(error, ERROR_INPUT, "%s has no member \"%s\"; did you mean \"%s\"?", what,
                        suggestion.typed, suggestion.best);
        return fail(error, ERROR_INPUT, "%s has no member \"%.40s\"; see wavestep-trace(5)", what,
                    suggestion.typed);
    }
    return true;
}

bool unpack_triple(json_t *array, const char *what, uint32_t triple[3], Error *error)
{
    bool ok = json_array_size(array) >= 1 && json_array_size(array) <= 3;
    for (size_t i = 0; ok && i < json_array_size(array); i++) {
        json_t *item = json_array_get(array, i);
        triple[i] = json_integer_value(item);
        ok = json_is_integer(item) && triple[i] == json_integer_value(item);
    }
    return ok ||
           fail(error, ERROR_INPUT, "\"%s\" must be an array of one to three whole numbers", what);
}

static const struct {
    const char *name, *what, *members[11];
} kinds[] = {
    [LINE_CONTENTS] = {"contents", "a contents line", {"kind", "memory", "lds", "gds"}},
    [LINE_START] = {"start", "a start line", {"kind", "group", "wave", "registers"}},
    [LINE_EDIT] = {"edit",
                   "an edit",
                   {"kind", "step", "wave", "pc", "registers", "memory", "lds", "gds"}},
    [LINE_STEP] = {"step",
                   "a step",
                   {"step", "group", "wave", "pc", "exec", "registers", "memory", "lds", "gds",
                    "kind"}},
    [LINE_END] = {NULL, "the end mark", {"end", "step", "step_lines", "memory", "gds"}},
};

static bool parse_kind(json_t *object, Line *line, Error *error)
{
    json_t *given = json_object_get(object, "kind");
    const char *name = !given ? "step" : json_string_value(given) ?: "";
    for (line->kind = 0; line->kind < LINE_END && strcmp(name, kinds[line->kind].name) != 0;)
        line->kind++;
    if (line->kind == LINE_END)
        return fail(error, ERROR_INPUT,
                    "\"kind\" is \"contents\", \"start\", \"edit\" or \"step\"");
    if (json_object_get(object, "end"))
        line->kind = LINE_END;
    return check_members(object, kinds[line->kind].what, kinds[line->kind].members, error);
}

// These two leave the number alone if the member is left out.
static bool take_count(json_t *object, const char *name, uint64_t most, bool *given,
                       uint64_t *count, Error *error)
{
    json_t *value = json_object_get(object, name);
    if ((*given = value))
        *count = json_integer_value(value);
    return !value || (json_is_integer(value) && *count <= most) ||
           fail(error, ERROR_INPUT, "\"%s\" must be a whole number from 0 to %" PRIu64, name, most);
}

static bool take_hex(json_t *object, const char *name, bool *given, uint64_t *number, Error *error)
{
    json_t *value = json_object_get(object, name);
    *given = value;
    return !value || parse_number(json_string_value(value), name, number, error);
}

static bool parse_end(Reader *reader, json_t *object, Error *error)
{
    Line *line = &reader->line;
    const char *end = json_string_value(json_object_get(object, "end")) ?: "";
    line->end = !strcmp(end, "finished")  ? END_FINISHED
                : !strcmp(end, "fault")   ? END_FAULT
                : !strcmp(end, "stopped") ? END_STOPPED
                                          : END_UNMARKED;
    if (line->end == END_UNMARKED)
        return fail(error, ERROR_INPUT, "\"end\" is \"finished\", \"stopped\" or \"fault\"");
    bool counted;
    uint64_t lines = reader->step_lines;
    return take_count(object, "step_lines", INT64_MAX, &counted, &lines, error) &&
           (lines == reader->step_lines ||
            fail(error, ERROR_INPUT,
                 "the end mark counts %" PRIu64 " step lines, and there are %" PRIu64, lines,
                 reader->step_lines));
}

static bool parse_line(Reader *reader, json_t *object, Error *error)
{
    Line *line = &reader->line;
    json_t *group = json_object_get(object, "group");
    *line = (Line){
        .number = line->number, .offset = line->offset, .has_group = group, .state = line->state};
    if (!parse_kind(object, line, error) ||
        !take_count(object, "step", INT64_MAX, &line->has_step, &line->step, error) ||
        !take_count(object, "wave", LIMIT_THREADS / 32 - 1, &line->has_wave, &line->wave, error) ||
        !take_hex(object, "pc", &line->has_pc, &line->pc, error) ||
        !take_hex(object, "exec", &line->has_exec, &line->exec, error) ||
        (group && !unpack_triple(group, "group", line->group, error)) ||
        !state_from_json(object, &reader->registers, &line->state, error))
        return false;
    if (line->kind == LINE_STEP && !line->has_step && !line->has_pc)
        return fail(error, ERROR_INPUT, "a step needs \"step\" or \"pc\", to say which it is");
    if (line->kind == LINE_EDIT && !line->has_step)
        return fail(error, ERROR_INPUT, "an edit needs \"step\"");
    reader->step_lines += line->kind == LINE_STEP;
    return line->kind != LINE_END || parse_end(reader, object, error);
}

static bool read_line(Reader *reader, Error *error)
{
    json_t *object;
    if (!read_object(reader, &object, error))
        return false;
    if (!object) {
        reader->line =
            (Line){LINE_END, .number = reader->line.number - 1, .state = reader->line.state};
        return !reader->needs_end ||
               fail(error, ERROR_INPUT,
                    "the trace stops here with no end mark, so it has been cut short");
    }
    reader->needs_end = true;
    bool ok = parse_line(reader, object, error);
    json_decref(object);
    if (!ok || reader->line.kind != LINE_END)
        return ok;
    unsigned end_number = reader->line.number;
    if (!read_object(reader, &object, error))
        return false;
    json_decref(object);
    if (object)
        return fail(error, ERROR_INPUT, "this line comes after the end mark");
    reader->line.number = end_number;
    return true;
}

bool reader_next(Reader *reader, Error *error)
{
    return read_line(reader, error) || reader_locate(reader, error);
}
