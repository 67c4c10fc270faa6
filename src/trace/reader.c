// Lines of a trace, checked for form. A member that isn't known is an error, since a damaged name
// would otherwise leave its values unchecked.
#include "reader.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/limits.h"
#include "trace/trace.h"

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
    z_off_t start = gztell(reader->file);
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

// Gives NULL at the end of the file.
static bool read_object(Reader *reader, json_t **object, Error *error)
{
    *object = NULL;
    for (;;) {
        reader->line.number++;
        if (!read_text(reader, error))
            return false;
        if (!reader->text.length)
            return true;
        const char *text =
            reader->text.chars + (starts_with(reader->text.chars, "\xEF\xBB\xBF") ? 3 : 0);
        if (!text[strspn(text, " \t\r\n")])
            continue;
        static const char step_first[] = "{\"step\":";
        if (starts_with(text, step_first) &&
            strtoull(text + strlen(step_first), NULL, 10) < reader->skip_to) {
            reader->step_lines++;
            continue;
        }
        json_error_t problem;
        *object = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
        if (json_is_object(*object)) {
            json_object_del(*object, "comment");
            return true;
        }
        fail(error, ERROR_INPUT, "this line is %s: %s",
             ends_with(text, "\n") ? "no JSON object" : "cut short, or no JSON object",
             *object ? "it's an array" : problem.text);
        json_decref(*object);
        *object = NULL;
        return false;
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
    reader->target.wave_size = wave_size;
    reader->needs_end = json_object_get(reader->header, "recorded_by");
    return arch_parse(arch, &reader->target.arch, error) &&
           (wave_size == 32 || wave_size == 64 ||
            fail(error, ERROR_INPUT, "\"wave_size\" is 32 or 64"));
}

bool reader_open(Reader *reader, const char *path, Error *error)
{
    *reader = (Reader){.path = path, .file = gzopen(path, "rbe")};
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
    state_free(&reader->line.state);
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

static bool parse_kind(Reader *reader, const char *kind, const char *end, json_int_t lines,
                       Error *error)
{
    Line *line = &reader->line;
    static const char *const kinds[] = {"contents", "start", "edit", "step"};
    if (end) {
        line->kind = LINE_END;
        line->end = !strcmp(end, "finished") ? END_FINISHED
                    : !strcmp(end, "fault")  ? END_FAULT
                                             : END_OPEN;
        if (line->end == END_OPEN && strcmp(end, "stopped") != 0)
            return fail(error, ERROR_INPUT, "\"end\" is \"finished\", \"stopped\" or \"fault\"");
        return lines < 0 || (uint64_t)lines == reader->step_lines ||
               fail(error, ERROR_INPUT, "the end mark counts %lld step lines, and there are %llu",
                    lines, (unsigned long long)reader->step_lines);
    }
    for (line->kind = LINE_CONTENTS; line->kind < LINE_END && strcmp(kind, kinds[line->kind]) != 0;)
        line->kind++;
    if (line->kind == LINE_END)
        return fail(error, ERROR_INPUT,
                    "\"kind\" is \"contents\", \"start\", \"edit\" or \"step\"");
    if (line->kind == LINE_STEP && !line->has_step && !line->has_pc)
        return fail(error, ERROR_INPUT, "a step needs \"step\" or \"pc\", to say which it is");
    reader->step_lines += line->kind == LINE_STEP;
    return line->kind != LINE_EDIT || line->has_step ||
           fail(error, ERROR_INPUT, "an edit needs \"step\"");
}

static bool parse_line(Reader *reader, json_t *object, Error *error)
{
    Line *line = &reader->line;
    const char *kind = "step", *pc = NULL, *exec = NULL, *end = NULL;
    json_int_t step = 0, wave = 0, lines = -1;
    json_t *group = NULL;
    json_error_t problem;
    if (!state_from_json(object, reader->target, &line->state, error))
        return false;
    if (json_unpack_ex(object, &problem, 0, "{s?s, s?I, s?o, s?I, s?s, s?s, s?s, s?I !}", "kind",
                       &kind, "step", &step, "group", &group, "wave", &wave, "pc", &pc, "exec",
                       &exec, "end", &end, "step_lines", &lines))
        return fail(error, ERROR_INPUT, "this is no line of a trace: %s", problem.text);
    if (step < 0 || wave < 0 || wave >= LIMIT_THREADS)
        return fail(error, ERROR_INPUT, "\"step\" or \"wave\" is out of range");
    *line = (Line){.number = line->number,
                   .has_step = json_object_get(object, "step"),
                   .has_group = group,
                   .has_wave = json_object_get(object, "wave"),
                   .has_pc = pc,
                   .has_exec = exec,
                   .step = step,
                   .wave = wave,
                   .state = line->state};
    return (!group || unpack_triple(group, "group", line->group, error)) &&
           (!pc || parse_number(pc, "\"pc\"", &line->pc, error)) &&
           (!exec || parse_number(exec, "\"exec\"", &line->exec, error)) &&
           parse_kind(reader, kind, end, lines, error);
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
