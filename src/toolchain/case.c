// Puts mnemonics, registers and modifiers in lower case, and leaves the user's own names alone.
#include "toolchain/case.h"

#include <ctype.h>
#include <strings.h>

#include "base/bits.h"
#include "base/hash.h"

// Words that stand alone as an operand. These may also be followed by a number:
static const char *const numbered_words[] = {"v", "s", "m", "ttmp", "mrt", "pos", "param", "p"};
static const char *const plain_words[] = {
    "vcc",
    "vcc_lo",
    "vcc_hi",
    "vccz",
    "exec",
    "exec_lo",
    "exec_hi",
    "execz",
    "scc",
    "null",
    "off",
    "flat_scratch",
    "flat_scratch_lo",
    "flat_scratch_hi",
    "tba",
    "tba_lo",
    "tba_hi",
    "tma",
    "tma_lo",
    "tma_hi",
    "lds_direct",
    "shared_base",
    "shared_limit",
    "private_base",
    "private_limit",
    "pops_exiting_wave_id",
    "mrtz",
    "prim",
    "offen",
    "idxen",
    "addr64",
    "glc",
    "slc",
    "dlc",
    "lds",
    "gds",
    "tfe",
    "lwe",
    "unorm",
    "da",
    "r128",
    "a16",
    "d16",
    "done",
    "compr",
    "vm",
    "clamp",
    "high",
    "row_mirror",
    "row_half_mirror",
};

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_.$", at[length])))
        length++;
    return length;
}

static bool is_word(const char *name, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(name, word, length) == 0;
}

static bool is_operand_word(const char *name, size_t length)
{
    if (strncasecmp(name, "src_", 4) == 0 ||
        (strncasecmp(name, "attr", 4) == 0 && isdigit((unsigned char)name[4])))
        return true;
    for (size_t i = 0; i < COUNT_OF(plain_words); i++)
        if (is_word(name, length, plain_words[i]))
            return true;
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    for (size_t i = 0; i < COUNT_OF(numbered_words); i++)
        if (is_word(name, length, numbered_words[i]))
            return true;
    return false;
}

static bool is_defined(const Spelling *spelling, const char *name, size_t length)
{
    return map_get(&spelling->defined, hash_bytes(0, name, length));
}

static void define(Spelling *spelling, const char *name)
{
    map_put(&spelling->defined, hash_bytes(0, name, name_length(name)), spelling);
}

// Where the statement starts, behind any labels. `spelling` may be NULL; if not, it learns them.
static const char *skip_labels(const char *at, Spelling *spelling)
{
    for (size_t length; at = skip_blanks(at), (length = name_length(at)) && at[length] == ':';
         at += length + 1)
        if (spelling)
            define(spelling, at);
    return at;
}

void spelling_learn(Spelling *spelling, const char *line)
{
    const char *first = skip_labels(line, spelling);
    size_t length = name_length(first);
    const char *second = skip_blanks(first + length);
    if (*second == '=')
        define(spelling, first);
    else if (is_word(first, length, ".set") || is_word(first, length, ".equ") ||
             is_word(first, length, ".macro"))
        define(spelling, second);
}

static void append_name(Text *text, const char *name, size_t length, bool lower)
{
    text_append(text, name, length);
    for (size_t i = text->length - length; lower && i < text->length; i++)
        text->chars[i] = tolower((unsigned char)text->chars[i]);
}

// Named constants (WORD_1, HW_REG_MODE) are upper case to llvm-mc too, so they stay as they are.
static void append_operands(const Spelling *spelling, const char *at, Text *text)
{
    for (int brackets = 0; *at && *at != ';' && *at != '"' && !starts_with(at, "//");) {
        size_t length = name_length(at);
        if (!length) {
            brackets += (*at == '[') - (*at == ']');
            length = 1 + (*at == '\\' ? name_length(at + 1) : 0); // a macro's parameter
            text_append(text, at, length);
        } else {
            bool is_modifier = (at[length] == ':' && !brackets) || at[length] == '(';
            append_name(text, at, length,
                        is_modifier ||
                            (is_operand_word(at, length) && !is_defined(spelling, at, length)));
        }
        at += length;
    }
    text_add(text, at);
}

// llvm-mc takes one after most operands, but not after a counter or a directive's list.
static void blank_trailing_comma(char *statement)
{
    char *end = statement + strcspn(statement, ";/\"");
    while (end > statement && isblank((unsigned char)end[-1]))
        end--;
    if (end > statement && end[-1] == ',' &&
        (!*skip_blanks(end) || *skip_blanks(end) == ';' || starts_with(skip_blanks(end), "//")))
        end[-1] = ' ';
}

void spelling_append(const Spelling *spelling, const char *line, Text *text)
{
    const char *first = skip_labels(line, NULL);
    size_t length = name_length(first), start = text->length + (first - line);
    // Only instructions and macro calls are respelt: not directives, assignments or metadata.
    bool is_call = length && is_defined(spelling, first, length);
    bool is_instruction = *first != '.' && *skip_blanks(first + length) != '=' &&
                          (is_call || memchr(first, '_', length) || is_word(first, length, "exp"));
    if (is_instruction && strpbrk(first, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
        text_append(text, line, first - line);
        append_name(text, first, length, !is_call);
        append_operands(spelling, first + length, text);
    } else {
        text_add(text, line);
    }
    if ((is_instruction && !is_call) || is_word(first, length, ".long") ||
        is_word(first, length, ".byte"))
        blank_trailing_comma(text->chars + start);
}

void spelling_free(Spelling *spelling)
{
    map_free(&spelling->defined, NULL);
}
