// Words of code among the lines of an emulator's log. A hash or a pc on such a line is no code.
#include "scan.h"

// KytyPS5: "raw=[0xWORD ...]", which a report may have broken at its spaces.
// prosper: "[recompile-reject] pc=42 words=WORD,WORD".
static const char *refused_words(const char *line)
{
    const char *at = find_in_line(line, "raw=[0");
    if (at)
        return at + strlen("raw=[");
    at = find_in_line(line, "[recompile-reject]");
    at = at ? find_in_line(at, "words=") : NULL;
    return at ? at + strlen("words=") : NULL;
}

bool is_refusal_log(const char *text)
{
    EACH_LINE (line, number, text)
        if (refused_words(line))
            return true;
    return false;
}

// Each instruction that was refused, in order.
bool read_refusal_log(Loader *loader, const char *path, const char *text)
{
    loader_favour_arch(loader, ARCH_OF_PS5, "it is from a PS5 emulator's log");
    EACH_LINE (line, number, text) {
        const char *at = refused_words(line);
        if (!at)
            continue;
        bool bracketed = at[-1] == '[';
        size_t count = take_words(&at, bracketed ? ", \t\n>" : ",", &loader->program->image);
        if (!count || (bracketed ? *skip_blanks(at) != ']' : *at == ',')) {
            fail(loader->error, ERROR_INPUT,
                 "the refused instruction is cut short; its words have 8 hex digits each");
            return error_locate(loader->error, path, number);
        }
    }
    return true;
}

// What follows "[Class] <Level> (thread) file:function:line:" or "... file:line function:".
static const char *shadps4_message(const char *line)
{
    const char *at = find_in_line(line, "] <");
    at = at && find_in_line(line, "[") ? find_in_line(at, ": ") : NULL;
    return at ? at + 1 : NULL;
}

// The message is words and no more, but for a label such as "code:" before several.
static bool take_logged_words(const char *line, Bytes *code)
{
    const char *at = shadps4_message(line);
    size_t before = code->count;
    for (size_t least = 1; at && least <= 2; least++) {
        const char *end = at;
        if (take_words(&end, ", \t", code) >= least && at_line_end(end + (*end == ',')))
            return true;
        code->count = before;
        at += strcspn(at, ":=\n");
        at = strchr("\n", *at) ? NULL : at + 1;
    }
    return false;
}

bool is_shadps4_log(const char *text)
{
    EACH_LINE (line, number, text)
        if (*skip_blanks(line) == '[' && shadps4_message(line))
            return true;
    return false;
}

// Lines of other threads may come between, so only a shader's opening starts another.
bool read_shadps4_log(Loader *loader, const char *path, const char *text)
{
    (void)path;
    loader_favour_arch(loader, ARCH_OF_PS4, "it is from shadPS4's log");
    Choices choices = {0};
    Bytes words = {0};
    EACH_LINE (line, number, text) {
        words.count = 0;
        if (!take_logged_words(line, &words))
            continue;
        if (!choices.count || read_number(words.items, 4) == TRAILER_POINTER)
            choices_add(&choices, number, alloc_printf("shader%zu", choices.count + 1));
        VEC_APPEND(&VEC_LAST(&choices).bytes, words.items, words.count);
    }
    VEC_FREE(&words);
    if (!choices.count)
        return fail(loader->error, ERROR_INPUT,
                    "this log of shadPS4's holds no words of code; turn on dump_shaders, and open "
                    "a .bin file from user/shader/dumps");
    return loader_choose_code(loader, &choices);
}
