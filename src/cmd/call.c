// Taking a command's arguments.
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/bits.h"
#include "base/file.h"
#include "commands.h"

bool call_at_end(Call *call)
{
    while (isspace((unsigned char)*call->rest))
        call->rest++;
    return !*call->rest;
}

bool call_usage(Call *call, const char *format, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    const Command *command = call->command;
    fail(call->error, ERROR_INPUT, "%s; usage: %s%s%s", message.chars, command->name,
         *command->usage ? " " : "", command->usage);
    text_free(&message);
    return false;
}

bool call_end(Call *call)
{
    return call_at_end(call) || call_usage(call, "unexpected '%.*s'",
                                           (int)MIN(strcspn(call->rest, "\n"), 40), call->rest);
}

bool call_accept_sign(Call *call, const char *sign)
{
    if (call_at_end(call) || !starts_with(call->rest, sign))
        return false;
    call->rest += strlen(sign);
    return true;
}

bool call_accept(Call *call, const char *keyword)
{
    if (call_at_end(call))
        return false;
    size_t length = word_length(call->rest);
    if (length != strlen(keyword) || strncasecmp(call->rest, keyword, length) != 0)
        return false;
    call->rest += length;
    return true;
}

const char *call_take_rest(Call *call)
{
    call_at_end(call);
    const char *rest = call->rest;
    call->rest += strlen(rest);
    return rest;
}

static bool is_missing(Call *call, const char *what)
{
    return call_at_end(call) && !call_usage(call, "%s is missing", what);
}

static char *take_quoted(Call *call)
{
    Text word = {0};
    const char *at = call->rest + 1;
    for (; *at && *at != '"'; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        text_append(&word, at, 1);
    }
    if (*at) {
        call->rest = at + 1;
        return text_take(&word);
    }
    text_free(&word);
    call_usage(call, "the quote is never closed");
    return NULL;
}

static char *take_characters(Call *call, size_t length)
{
    call->rest += length;
    return alloc_printf("%.*s", (int)length, call->rest - length);
}

char *call_word(Call *call, const char *what)
{
    if (is_missing(call, what))
        return NULL;
    return *call->rest == '"' ? take_quoted(call)
                              : take_characters(call, strcspn(call->rest, " \t\n"));
}

static bool is_keyword(const Command *command, const char *word, size_t length)
{
    size_t size;
    for (const char *at = command->usage; (at = usage_keyword(at, &size)); at += size)
        if (size == length && !strncasecmp(at, word, length))
            return true;
    return false;
}

static size_t bare_path_length(const Call *call)
{
    const char *rest = call->rest;
    for (size_t length = 0;;) {
        length += strcspn(rest + length, " \t");
        const char *next = rest + length + strspn(rest + length, " \t");
        if (!*next || is_keyword(call->command, next, strcspn(next, " \t")))
            return length;
        length = next - rest;
    }
}

char *call_path(Call *call, const char *what)
{
    if (is_missing(call, what))
        return NULL;
    const char *start = call->rest;
    char *given = *start == '"' ? take_quoted(call) : take_characters(call, bare_path_length(call));
    if (!given)
        return NULL;
    char *path;
    if (call->origin.file)
        path = path_beside(call->origin.file, given);
    else if (starts_with(given, "~/") && getenv("HOME"))
        path = alloc_printf("%s%s", getenv("HOME"), given + 1);
    else
        path = alloc_string(given);
    free(given);

    LogEntry *entry = call->console->entry;
    if (entry && !entry->path) {
        entry->path = alloc_string(path);
        entry->path_start = strlen(entry->text) - strlen(start);
        entry->path_end = strlen(entry->text) - strlen(call->rest);
    }
    return path;
}

bool call_choice(Call *call, const char *what, const char *const choices[], unsigned *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (call_accept(call, choices[*index]))
            return true;
    char *word = call_word(call, what);
    if (word)
        call_usage(call, "'%s' is not a choice for %s", word, what);
    free(word);
    return false;
}

static bool is_set_up(const Call *call)
{
    return call->command->flags & COMMAND_SET_UP;
}

bool call_scope(Call *call, bool needs_state, Scope *scope)
{
    Session *session = call->session;
    if (needs_state && !is_set_up(call) && !session_start(session, call->error))
        return false;
    *scope = session->machine ? session_scope(session)
                              : (Scope){.launch = &session->launch, .lane = NO_LANE};
    return true;
}

Names call_names(Call *call)
{
    // Labels need the program. If there's none to be had, whatever needs one will say why.
    Error ignored;
    if (!is_set_up(call))
        session_make_program(call->session, &ignored);
    return session_names(call->session);
}

bool call_number(Call *call, const char *what, Number *number)
{
    if (is_missing(call, what))
        return false;
    Names names =
        isdigit((unsigned char)*call->rest) ? session_names(call->session) : call_names(call);
    Expr *expr = expr_parse(&call->rest, &names, call->error);
    Scope scope;
    bool ok = expr && call_scope(call, expr->kind != EXPR_NUMBER, &scope) &&
              expr_evaluate(expr, &scope, number, call->error);
    expr_free(expr);
    return ok;
}

bool call_integer(Call *call, const char *what, uint64_t least, uint64_t most, uint64_t *value)
{
    Number number;
    if (!call_number(call, what, &number))
        return false;
    *value = number.bits;
    if (number.kind != KIND_FLOAT && !number_is_negative(number) && *value >= least &&
        *value <= most)
        return true;
    Text given = {0};
    number_print(number, &given);
    if (most == UINT64_MAX)
        fail(call->error, ERROR_INPUT, "%s is a whole number from %" PRIu64 " up, not %s", what,
             least, given.chars);
    else
        fail(call->error, ERROR_INPUT,
             "%s is a whole number from %" PRIu64 " to %" PRIu64 ", not %s", what, least, most,
             given.chars);
    text_free(&given);
    return false;
}

bool call_place(Call *call, Place *place)
{
    Scope scope;
    if (is_missing(call, "the place") || !call_scope(call, true, &scope))
        return false;
    Names names = session_names(call->session);
    Expr *expr = expr_parse_place(&call->rest, &names, call->error);
    bool ok = expr && expr_locate(expr, &scope, place, call->error);
    expr_free(expr);
    return ok;
}

bool call_check_trust(Call *call)
{
    return call->origin.trusted ||
           fail(call->error, ERROR_INPUT,
                "`%s` writes a file or starts a program, which a script may do only with --trust",
                call->command->name);
}

bool call_change_set_up(Call *call)
{
    if (call->console->entry)
        call->console->entry->kept = true;
    return session_change_set_up(call->session, call->error) ||
           error_prefix(call->error, "%s", call->command->name);
}

void call_fail_check(Call *call, const char *format, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    Error failure;
    fail(&failure, ERROR_FAILED, "%s", message.chars);
    error_locate(&failure, call->origin.file, call->origin.line);
    text_free(&message);
    styled_add_error(call->out, &failure);
    if (!call->console->failures++)
        call->console->first_failure = failure;
}

void call_count_failure(Call *call, const char *what, const char *detail)
{
    if (call->session->settings.history)
        call->console->failures++;
    else
        call_fail_check(call, "%s: %s", what, detail);
}
