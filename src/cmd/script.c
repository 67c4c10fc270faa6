// Splits a script into statements and cases. What a statement means is found out when it's run.
#include "cmd/script.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "base/limits.h"

bool statement_is(const char *text, const char *name)
{
    size_t length = strlen(name);
    return !strncasecmp(text, name, length) &&
           (!text[length] || isspace((unsigned char)text[length]));
}

void script_add_quoted(Text *text, const char *string)
{
    text_add(text, "\"");
    for (; *string; string++)
        text_printf(text, "%s%c", strchr("\"\\", *string) ? "\\" : "", *string);
    text_add(text, "\"");
}

// The index of the quote that closes the one at `open`, or `open` if none does.
static size_t skip_quoted(const char *line, size_t length, size_t open)
{
    for (size_t i = open + 1; i < length; i += 1 + (line[i] == '\\'))
        if (line[i] == '"')
            return i;
    return open;
}

// Returns the line's length without its comment.
static size_t scan_line(const char *line, size_t length, int *braces)
{
    bool quotes_close = true;
    for (size_t i = 0; i < length; i++) {
        if (line[i] == '#')
            return i;
        *braces += (line[i] == '{') - (line[i] == '}');
        if (line[i] == '"' && quotes_close) {
            size_t close = skip_quoted(line, length, i);
            quotes_close = close > i;
            i = close;
        }
    }
    return length;
}

static bool opens_block(const char *text)
{
    const char *rest = statement_is(text, "commands") ? text + strlen("commands") : NULL;
    return rest && !rest[strspn(rest, " \t0123456789")];
}

// These take a line as it is.
static bool ignores_braces(const char *text)
{
    return statement_is(text, "asm") || statement_is(text, "echo") || statement_is(text, "shader");
}

bool statement_is_whole(const char *text)
{
    int braces = 0;
    for (const char *at = text; *at; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        scan_line(at, length, &braces);
        at += length;
    }
    return braces <= 0 || ignores_braces(text);
}

bool reader_add_line(StatementReader *reader, const char *line, size_t length)
{
    length = scan_line(line, length, &reader->braces);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    for (; length && isspace((unsigned char)*line); length--)
        line++;
    if (!length)
        return false;

    bool first = !reader->text.length;
    if (reader->in_block && length == 3 && !strncasecmp(line, "end", 3)) {
        line = "}";
        length = 1;
        reader->braces--;
    }
    text_add(&reader->text, first ? "" : "\n");
    text_append(&reader->text, line, length);
    // A second `commands` counts too, lest its `end` stand in for one that the first lacks.
    const char *text = reader->text.chars + reader->text.length - length;
    if ((first || reader->in_block) && opens_block(text)) {
        text_add(&reader->text, " {");
        reader->in_block = true;
        reader->braces++;
    } else if (first && ignores_braces(text)) {
        reader->braces = 0;
    }
    if (reader->braces > 0)
        return false;
    *reader = (StatementReader){.text = reader->text};
    return true;
}

bool path_is_script(const char *path)
{
    const char *dot = strrchr(path, '.');
    return (dot && !strcasecmp(dot, ".ws")) || !strcmp(path, "/dev/stdin") ||
           starts_with(path, "/dev/fd/");
}

static void add_statement(Script *script, StatementReader *reader, Origin origin)
{
    char *text = text_take(&reader->text);
    *reader = (StatementReader){0};
    bool named = statement_is(text, "case");
    if (named || !script->cases.count) {
        const char *name = named ? text + 4 + strspn(text + 4, " \t") : NULL;
        VEC_PUSH(&script->cases, (ScriptCase){name ? alloc_string(name) : NULL, origin.line,
                                              script->statements.count, 0});
    }
    VEC_PUSH(&script->statements, (Statement){text, origin});
    VEC_LAST(&script->cases).count++;
}

static bool split(const char *text, Origin origin, Script *script, Error *error)
{
    StatementReader reader = {0};
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        if (length > LIMIT_LINE_BYTES) {
            text_free(&reader.text);
            fail(error, ERROR_INPUT, "the line is longer than %d MiB; a list may span lines",
                 (int)(LIMIT_LINE_BYTES / MIB));
            return error_locate(error, origin.file, number);
        }
        // A brace left open spoils its own case and no other.
        if (reader.text.length && statement_is(text, "case"))
            add_statement(script, &reader, origin);
        if (!reader.text.length)
            origin.line = number;
        if (reader_add_line(&reader, text, length))
            add_statement(script, &reader, origin);
        text += length + (text[length] != '\0');
    }
    if (reader.text.length)
        add_statement(script, &reader, origin);
    if (!script->cases.count)
        VEC_PUSH(&script->cases, (ScriptCase){0});
    return true;
}

bool script_read(const char *path, bool trusted, Script *script, Error *error)
{
    Text text = {0};
    *script = (Script){0};
    bool ok = file_read_text(path, LIMIT_FILE_BYTES, &text, error) &&
              split(text_string(&text), (Origin){path, 0, trusted}, script, error);
    text_free(&text);
    if (!ok)
        script_free(script);
    return ok;
}

void script_free(Script *script)
{
    statements_free(&script->statements);
    VEC_EACH (script_case, &script->cases)
        free(script_case->name);
    VEC_FREE(&script->cases);
}

static bool is_only_one(const Script *script, const ScriptCase *found, Error *error)
{
    for (const ScriptCase *later = found + 1; later <= &VEC_LAST(&script->cases); later++) {
        if (strcmp(later->name, found->name) != 0)
            continue;
        fail(error, ERROR_INPUT, "line %u has a case '%s' too; rename one", found->line,
             found->name);
        return error_locate(error, script->statements.items[later->first].origin.file, later->line);
    }
    return true;
}

const ScriptCase *script_find_case(const Script *script, const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    VEC_EACH (script_case, &script->cases) {
        if (!name)
            return script_case;
        if (script_case->name && !strcmp(script_case->name, name))
            return is_only_one(script, script_case, error) ? script_case : NULL;
        if (script_case->name)
            suggestion_offer(&suggestion, script_case->name);
    }
    if (suggestion.best)
        fail(error, ERROR_INPUT, "there is no case '%s'; did you mean '%s'?", name,
             suggestion.best);
    else
        fail(error, ERROR_INPUT, "there is no case '%s'; `wavestep run --list` names them", name);
    return NULL;
}
