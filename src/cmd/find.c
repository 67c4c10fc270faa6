// Finds a command by its name, an alias or an abbreviation, and completes what is being typed.
#include <ctype.h>
#include <glob.h>
#include <strings.h>

#include "base/bits.h"
#include "commands.h"

size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (text[length] == '-' && length && isalpha((unsigned char)text[length + 1])))
        length++;
    return length;
}

const char *usage_keyword(const char *usage, size_t *length)
{
    for (; *usage; usage += MAX(*length, 1))
        if ((*length = word_length(usage)) && islower((unsigned char)*usage))
            return usage;
    return NULL;
}

size_t match_name(const char *name, const char *text, bool abbreviated)
{
    for (const char *at = text;; name++, at += strspn(at, " \t")) {
        size_t wanted = strcspn(name, " "), given = word_length(at);
        if (!given || given > wanted || (given < wanted && !abbreviated) ||
            strncasecmp(name, at, given) != 0)
            return 0;
        at += given;
        name += wanted;
        if (!*name)
            return at - text;
    }
}

static size_t match_exactly(const Command *command, const char *text, size_t first_word)
{
    for (const char *alias = command->aliases; alias && *alias; alias += strspn(alias, " ")) {
        size_t length = strcspn(alias, " ");
        if (length == first_word && !strncasecmp(alias, text, length))
            return length;
        alias += length;
    }
    return tolower((unsigned char)*text) == *command->name ? match_name(command->name, text, false)
                                                           : 0;
}

static bool refuse_unknown(const Console *console, const char *text, Error *error)
{
    if (refuse_with_advice(text, error))
        return false;
    char *word = alloc_printf("%.*s", (int)MIN(strcspn(text, " \t\n"), 40), text);
    Suggestion suggestion = {.typed = word};
    Text second_words = {0};
    EACH_COMMAND(table, command, console)
    {
        suggestion_offer(&suggestion, command->name);
        const char *space = strchr(command->name, ' ');
        if (space &&
            !strncasecmp(command->name, word, MAX(strlen(word), (size_t)(space - command->name))))
            text_printf(&second_words, "%s%s", second_words.length ? ", " : "", space + 1);
    }
    if (second_words.length)
        fail(error, ERROR_INPUT, "`%s` is followed by one of: %s", word, second_words.chars);
    else if (opcode_find(word) != OP_INVALID)
        fail(error, ERROR_INPUT, "'%s' is an instruction, not a command; put `asm` before it",
             word);
    else if (suggestion.best)
        fail(error, ERROR_INPUT, "there is no command '%s'; did you mean '%s'?", word,
             suggestion.best);
    else
        fail(error, ERROR_INPUT, "there is no command '%s'; `help` lists them", word);
    text_free(&second_words);
    free(word);
    return false;
}

bool find_command(const Console *console, bool abbreviated, Call *call)
{
    const char *text = call->rest;
    size_t longest = 0, first_word = word_length(text);
    unsigned matches = 0;
    Text candidates = {0};
    for (int loosely = 0; loosely <= abbreviated && !longest; loosely++) {
        EACH_COMMAND(table, command, console)
        {
            size_t length = loosely ? match_name(command->name, text, true)
                                    : match_exactly(command, text, first_word);
            if (length > longest) {
                text_truncate(&candidates, 0);
                matches = 0;
                longest = length;
                call->command = command;
                call->context = table->context;
            }
            // `ste` is `step`, though `step-line` follows it.
            if (length && length == longest && loosely &&
                (command == call->command || !starts_with(command->name, call->command->name)))
                text_printf(&candidates, "%s%s", matches++ ? ", " : "", command->name);
        }
    }
    if (matches > 1)
        fail(call->error, ERROR_INPUT, "'%.*s' could be any of: %s", (int)longest, text,
             candidates.chars);
    text_free(&candidates);
    call->rest += longest;
    return longest ? matches <= 1 : refuse_unknown(console, text, call->error);
}

// ---- Completion.

typedef struct {
    const char *prefix;
    Strings *words;
} Offers;

static void offer_part(const Offers *offers, const char *word, size_t length)
{
    if (length < strlen(offers->prefix) || !starts_with(word, offers->prefix))
        return;
    VEC_PUSH(offers->words, alloc_printf("%.*s", (int)length, word));
}

static void offer(const Offers *offers, const char *word)
{
    offer_part(offers, word, strlen(word));
}

// `before` is the text before the word: nothing, or the first word of a two-word name.
static void offer_commands(const Console *console, const char *before, const Offers *offers)
{
    size_t length = word_length(before);
    if (before[length + strspn(before + length, " \t")])
        return;
    EACH_COMMAND(table, command, console)
    {
        const char *space = strchrnul(command->name, ' ');
        if (!length)
            offer_part(offers, command->name, space - command->name);
        else if (*space && !strncasecmp(command->name, before, length))
            offer(offers, space + 1);
    }
}

static void offer_files(const Offers *offers)
{
    Text pattern = {0};
    for (const char *c = offers->prefix; *c; c++)
        text_printf(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    text_add(&pattern, "*");
    glob_t found;
    if (!glob(pattern.chars, GLOB_MARK | GLOB_TILDE, NULL, &found))
        for (size_t i = 0; i < found.gl_pathc; i++)
            VEC_PUSH(offers->words, alloc_string(found.gl_pathv[i]));
    globfree(&found);
    text_free(&pattern);
}

static void offer_places(const Session *session, const Offers *offers)
{
    Strings names = {0};
    place_list_registers(&names);
    VEC_EACH (buffer, &session->launch.buffers)
        VEC_PUSH(&names, alloc_string(buffer->name));
    VEC_PUSH(&names, alloc_string("lds"));
    const char *dot = strrchr(offers->prefix, '.');
    for (View view = VIEW_U8; dot && view < VIEW_COUNT; view++)
        VEC_PUSH(&names, alloc_printf("%.*s.%s", (int)(dot - offers->prefix), offers->prefix,
                                      view_name(view)));
    VEC_EACH (name, &names)
        offer(offers, *name);
    strings_free(&names);
}

static void offer_opcodes(const Session *session, const Offers *offers)
{
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT && *offers->prefix; opcode++)
        if (opcode_exists(opcode, session_names(session).arch))
            offer(offers, opcode_info(opcode)->name);
}

static void offer_locations(const Program *program, const Offers *offers)
{
    if (!program)
        return;
    VEC_EACH (symbol, &program->symbols)
        offer(offers, symbol->name);
    bool used[OP_COUNT] = {0};
    Inst inst;
    for (uint32_t pc = 0; pc < program->code_size;) {
        pc = decode_at(program, pc, &inst);
        if (inst.opcode != OP_INVALID && !used[inst.opcode])
            offer(offers, opcode_info(inst.opcode)->name);
        used[inst.opcode] = true;
    }
}

static void offer_arguments(const Console *console, const Call *call, const Offers *offers)
{
    size_t length;
    switch (call->command->completion) {
    case COMPLETE_NOTHING: break;
    case COMPLETE_FILE: offer_files(offers); break;
    case COMPLETE_PLACE: offer_places(&console->session, offers); break;
    case COMPLETE_LOCATION: offer_locations(console->session.program, offers); break;
    case COMPLETE_OPCODE: offer_opcodes(&console->session, offers); break;
    case COMPLETE_CASE:
        VEC_EACH (name, &console->cases)
            offer(offers, *name);
        break;
    case COMPLETE_COMMAND:
        offer_commands(console, call->rest + strspn(call->rest, " \t"), offers);
        VEC_EACH (table, &console->tables)
            offer(offers, table->topic);
        for (const HelpTopic *topic = language_topics; topic->name; topic++)
            offer(offers, topic->name);
        break;
    case COMPLETE_USAGE:
        for (const char *at = call->command->usage; (at = usage_keyword(at, &length)); at += length)
            offer_part(offers, at, length);
        break;
    }
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort_uniquely(Strings *words)
{
    if (words->count)
        qsort(words->items, words->count, sizeof *words->items, compare_strings);
    for (size_t i = words->count; i-- > 1;) {
        if (!strcmp(words->items[i], words->items[i - 1])) {
            free(words->items[i]);
            VEC_REMOVE(words, i);
        }
    }
}

size_t console_complete(Console *console, const char *line, size_t point, Strings *words)
{
    size_t start = point;
    while (start && !strchr(" \t&(=*+,{\"$", line[start - 1]))
        start--;
    char *before = alloc_printf("%.*s", (int)start, line);
    char *prefix = alloc_printf("%.*s", (int)(point - start), line + start);
    Offers offers = {prefix, words};
    Error unknown;
    Call call = {.rest = before + strspn(before, " \t"), .error = &unknown};
    const char *first = call.rest;
    if (*first && find_command(console, true, &call))
        offer_arguments(console, &call, &offers);
    else
        offer_commands(console, first, &offers);
    sort_uniquely(words);
    free(before);
    free(prefix);
    return start;
}
