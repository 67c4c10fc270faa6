// `help`, and the manual's reference of commands, both made from the tables.
#include <strings.h>

#include "base/bits.h"
#include "cmd/help.h"
#include "commands.h"

enum { HELP_WIDTH = 78, NAME_COLUMN = 21 };

void add_marked_text(Styled *out, const char *text)
{
    for (bool typed = false; *text; typed = !typed) {
        size_t length = strcspn(text, "`");
        styled_append(out, typed ? ROLE_KEY : ROLE_PLAIN, text, length);
        text += length + (text[length] != '\0');
    }
}

static void add_paragraphs(Styled *out, const char *text, int indent, int width, bool backquotes)
{
    for (bool typed = false; *text; text += *text != '\0') {
        size_t length = strcspn(text, " \n");
        if (styled_column(out) > indent && styled_column(out) + (int)length >= width)
            styled_end_line(out);
        if (length)
            styled_pad(out, MAX(indent, styled_column(out) + (styled_column(out) > indent)));
        for (; length; length--, text++) {
            typed ^= *text == '`';
            if (*text != '`' || backquotes)
                styled_append(out,
                              *text == '`' ? ROLE_DIM
                              : typed      ? ROLE_KEY
                                           : ROLE_PLAIN,
                              text, 1);
        }
        if (*text == '\n')
            styled_end_line(out);
    }
    styled_finish(out);
}

// The backquotes stay, since there may be no colour to mark what is typed.
void styled_add_paragraphs(Styled *out, const char *text, int indent)
{
    add_paragraphs(out, text, indent, HELP_WIDTH, true);
}

// The screen always has a way to mark it.
void add_lesson_text(Call *call, const char *text)
{
    const Console *console = call->console;
    add_paragraphs(call->out, text, 0, MIN(console->columns, HELP_WIDTH), !console->quiet);
}

static void add_summary(Styled *out, const char *name, const char *help)
{
    const char *stop = strstr(help, ". ");
    char *sentence =
        alloc_printf("%.*s", (int)(stop ? (size_t)(stop + 1 - help) : strlen(help)), help);
    styled_printf(out, ROLE_KEY, "  %s", name);
    styled_add_paragraphs(out, sentence, NAME_COLUMN);
    free(sentence);
}

static void explain_table(const CommandTable *table, Styled *out)
{
    styled_printf(out, ROLE_HEADING, "%s\n", table->title);
    for (const Command *command = table->commands; command->name; command++)
        add_summary(out, command->name, command->help);
}

// What the flags and aliases say, as more sentences.
static char *full_help(const Command *command)
{
    Text text = {0};
    text_add(&text, command->help);
    if (command->flags & COMMAND_TRUSTED)
        text_add(&text, " In a script it needs `--trust`.");
    if (command->aliases)
        text_printf(&text, " Also: `%s`.", command->aliases);
    return text_take(&text);
}

static void explain_command(const Command *command, Styled *out)
{
    styled_add(out, ROLE_KEY, command->name);
    styled_printf(out, ROLE_PLAIN, "%s%s\n", *command->usage ? " " : "", command->usage);
    char *help = full_help(command);
    styled_add_paragraphs(out, help, 4);
    free(help);
}

static void list_topics(const Console *console, Styled *out)
{
    Text names = {0};
    VEC_EACH (table, &console->tables) {
        text_truncate(&names, 0);
        for (const Command *command = table->commands; command->name; command++)
            text_printf(&names, "%s%s", names.length ? ", " : "", command->name);
        styled_add(out, ROLE_KEY, table->topic);
        styled_add_paragraphs(out, names.chars, 12);
    }
    text_truncate(&names, 0);
    text_add(&names, "\nType `help` and a command, one of those headings, or one of");
    for (const HelpTopic *topic = language_topics; topic->name; topic++)
        text_printf(&names, " `%s`%s", topic->name, topic[1].name ? "," : ".");
    styled_add_paragraphs(out, names.chars, 0);
    text_free(&names);
}

bool console_help(const Console *console, const char *subject, Styled *out, Error *error)
{
    size_t before = out->text.length;
    Call call = {.rest = subject, .error = error};
    if (!*subject)
        list_topics(console, out);
    else if (find_command(console, false, &call))
        explain_command(call.command, out);
    EACH_COMMAND(table, command, console)
    if (*subject && strchr(command->name, ' ') && statement_is(command->name, subject) &&
        strcasecmp(command->name, subject) != 0)
        add_summary(out, command->name, command->help);
    VEC_EACH (table, &console->tables)
        if (!strcasecmp(table->topic, subject))
            explain_table(table, out);
    for (const HelpTopic *topic = language_topics; topic->name; topic++) {
        if (!strcasecmp(topic->name, subject)) {
            styled_printf(out, ROLE_HEADING, "%s\n", topic->title);
            styled_add_paragraphs(out, topic->text, 0);
        }
    }
    if (out->text.length > before)
        return true;
    char *spelled = spell_out(console, subject);
    call.rest = spelled;
    bool found = find_command(console, true, &call);
    if (found)
        explain_command(call.command, out);
    free(spelled);
    return found;
}

bool console_apropos(const Console *console, const char *text, Styled *out, Error *error)
{
    size_t before = out->text.length;
    EACH_COMMAND(table, command, console)
    if (strcasestr(command->name, text) || strcasestr(command->usage, text) ||
        strcasestr(command->help, text))
        add_summary(out, command->name, command->help);
    for (const HelpTopic *topic = language_topics; topic->name; topic++)
        if (strcasestr(topic->text, text))
            add_summary(out, topic->name, "A topic of `help`.");
    return out->text.length > before || fail(error, ERROR_INPUT, "no help has '%s'", text);
}

// ---- The manual.

// A sentence to a line, broken again before column 80, as mandoc likes it.
void roff_add_text(Text *roff, const char *text)
{
    size_t line_start = roff->length;
    bool typed = false;
    for (const char *c = text; *c; c++) {
        if (roff->length == line_start && strchr(".'", *c))
            text_add(roff, "\\&");
        bool full = *c == ' ' && roff->length - line_start + 2 * strcspn(c + 1, " \n") + 8 > 78;
        if (*c == '\n' || full || (*c == ' ' && c > text && c[-1] == '.' && !typed)) {
            bool paragraph = *c == '\n' && c[1] == '\n';
            text_add(roff, paragraph ? "\n.PP\n" : *c == '\n' ? "\n.br\n" : "\n");
            c += paragraph;
            line_start = roff->length;
        } else if (*c == '`') {
            text_add(roff, (typed = !typed) ? "\\fB" : "\\fR");
        } else {
            text_printf(roff, *c == '\\' ? "\\e" : *c == '-' && typed ? "\\-" : "%c", *c);
        }
    }
    text_add(roff, "\n");
}

void roff_add_entry(Text *roff, const char *name, const char *usage, const char *help)
{
    text_add(roff, ".TP\n\\fB");
    for (const char *c = name; *c; c++)
        text_printf(roff, *c == '-' ? "\\-" : "%c", *c);
    text_add(roff, *usage ? "\\fR " : "\\fR");
    for (const char *c = usage; *c; c++)
        text_printf(roff, *c == '-' ? "\\-" : "%c", *c);
    text_add(roff, "\n");
    roff_add_text(roff, help);
}

void console_write_reference(const Console *console, Text *roff)
{
    text_add(roff, ".SH THE LANGUAGE\n");
    for (const HelpTopic *topic = language_topics; topic->name; topic++) {
        text_printf(roff, ".SS %s\n", topic->title);
        roff_add_text(roff, topic->text);
    }
    text_add(roff, ".SH COMMANDS\n");
    EACH_COMMAND(table, command, console)
    {
        if (command == table->commands)
            text_printf(roff, ".SS %s\n", table->title);
        char *help = full_help(command);
        roff_add_entry(roff, command->name, command->usage, help);
        free(help);
    }
}
