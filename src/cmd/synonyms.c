// What people type at the prompt and a script may not: abbreviations, and gdb's names for things.
#include "base/bits.h"
#include "commands.h"

typedef struct {
    const char *typed, *meant;
} Synonym;

static const Synonym synonyms[] = {
    {"dis", "disable"},
    {"disa", "disable"},
    {"disp", "display"},
    {"f", "backtrace"},
    {"file", "open"},
    {"frame", "backtrace"},
    {"info all-registers", "info registers"},
    {"info display", "display"},
    {"info frame", "backtrace"},
    {"info functions", "info labels"},
    {"info line", "backtrace"},
    {"info source", "info program"},
    {"info stack", "backtrace"},
    {"info threads", "info waves"},
    {"info watchpoints", "info breakpoints"},
    {"kill", "restart"},
    {"layout asm", "layout main"},
    {"layout regs", "layout main"},
    {"layout split", "layout source"},
    {"layout src", "layout source"},
    {"output", "print"},
    {"set var", "set"},
    {"set variable", "set"},
    {"thr", "wave"},
    {"thread", "wave"},
};

// gdb's commands that have no equal here, and the nearest thing.
static const Synonym advice[] = {
    {"awatch", "`watch` stops at a change, and `break` on a pattern such as *load* at any read"},
    {"rwatch", "`watch` stops at a change, and `break` on a pattern such as *load* at any read"},
    {"checkpoint", "every step can be gone back to, with `goto STEP`"},
    {"down", "a wave has one set of registers; `finish` and `reverse-finish` leave a call"},
    {"up", "a wave has one set of registers; `finish` and `reverse-finish` leave a call"},
    {"dprintf", "to log a value, follow `break` with `commands {print v0; continue}`"},
    {"printf", "`print` shows a value, and `echo` some text"},
    {"info args", "the kernel's arguments are among the buffers of `info memory`"},
    {"info locals", "the source's variables aren't known; `info registers` shows what holds them"},
    {"jump", "`set pc = LABEL` moves the selected wave"},
    {"ptype", "registers have no type; read one through a view, as in v3.f32"},
    {"whatis", "registers have no type; read one through a view, as in v3.f32"},
    {"shell", "Ctrl-Z suspends wavestep"},
};

// Moves `*text` past the words that matched.
static const Synonym *find_synonym(const Synonym *table, size_t count, bool abbreviated,
                                   const char **text)
{
    for (const Synonym *synonym = table; synonym < table + count; synonym++) {
        size_t length = match_name(synonym->typed, *text, abbreviated);
        if (length && (*text)[length] != '.') { // `set var.u32[0]` names a buffer
            *text += length;
            return synonym;
        }
    }
    return NULL;
}

char *spell_out(const Console *console, const char *text)
{
    const char *rest = text;
    const Synonym *synonym = find_synonym(synonyms, COUNT_OF(synonyms), false, &rest);
    if (synonym)
        return alloc_printf("%s%s", synonym->meant, rest);
    Error unknown;
    Call call = {.rest = text, .error = &unknown};
    if (find_command(console, true, &call))
        return alloc_printf("%s%s", call.command->name, call.rest);
    // What could be several commands stays so, unless a second word settles it.
    synonym = find_synonym(synonyms, COUNT_OF(synonyms), true, &rest);
    return synonym && rest > call.rest ? alloc_printf("%s%s", synonym->meant, rest)
                                       : alloc_string(text);
}

bool refuse_with_advice(const char *text, Error *error)
{
    const Synonym *synonym = find_synonym(advice, COUNT_OF(advice), false, &text);
    return synonym &&
           !fail(error, ERROR_INPUT, "there is no `%s`: %s", synonym->typed, synonym->meant);
}
