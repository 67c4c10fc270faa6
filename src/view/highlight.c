// Colours code by the look of each word.
#include <ctype.h>

#include "view/pages.h"

typedef struct {
    const char *chars;
    size_t length;
} Word;

// `list` has a space before and after each word.
static bool is_one_of(Word word, const char *list)
{
    for (const char *at = list; (at = memmem(at, strlen(at), word.chars, word.length)); at++)
        if (at[-1] == ' ' && at[word.length] == ' ')
            return true;
    return false;
}

static Role register_role(Word word)
{
    if (word.length >= 4 && !memcmp(word.chars, "exec", 4))
        return ROLE_MASK;
    if (is_one_of(word, " vcc vcc_lo vcc_hi scc src_scc m0 "))
        return ROLE_SCALAR;
    if (word.length < 2 || (!isdigit((uint8_t)word.chars[1]) && word.chars[1] != '['))
        return ROLE_PLAIN;
    return *word.chars == 'v' ? ROLE_VECTOR : *word.chars == 's' ? ROLE_SCALAR : ROLE_PLAIN;
}

static Role word_role(Syntax syntax, Word word, bool first)
{
    static const char keywords[] =
        " if else for while do switch case default break continue return discard const struct void "
        "bool int uint float double half uint64_t int64_t uvec2 uvec3 uvec4 vec2 vec3 vec4 layout "
        "shared uniform buffer kernel __kernel global __global local __local true false ";
    if (isdigit((uint8_t)*word.chars))
        return ROLE_NUMBER;
    if (*word.chars == '%')
        return register_role((Word){word.chars + 1, word.length - 1});
    bool keyword = syntax == SYNTAX_ASSEMBLY ? first
                   : syntax == SYNTAX_SPIRV  ? word.length > 2 && !memcmp(word.chars, "Op", 2)
                                             : is_one_of(word, keywords);
    return keyword ? ROLE_KEYWORD : register_role(word);
}

static size_t word_length(Syntax syntax, const char *chars, size_t length)
{
    size_t n = syntax == SYNTAX_SPIRV && *chars == '%';
    while (n < length && (isalnum((uint8_t)chars[n]) || chars[n] == '_' ||
                          (chars[n] == '.' && isdigit((uint8_t)*chars))))
        n++;
    const char *close = memchr(chars, ']', length);
    bool is_range = syntax == SYNTAX_ASSEMBLY && n == 1 && close && chars[1] == '[';
    return is_range ? (size_t)(close + 1 - chars) : n;
}

// Of the comment that starts here, or 0.
static size_t comment_length(Syntax syntax, const char *chars, size_t length)
{
    if (syntax != SYNTAX_C)
        return *chars == ';' ? length : 0;
    if (length < 2 || chars[0] != '/' || (chars[1] != '/' && chars[1] != '*'))
        return 0;
    const char *end = chars[1] == '*' ? memmem(chars + 2, length - 2, "*/", 2) : NULL;
    return end ? (size_t)(end + 2 - chars) : length;
}

void render_code(Syntax syntax, const char *chars, size_t length, Styled *out)
{
    bool first = true;
    size_t plain = 0; // kept together, so as not to split a character
    for (size_t at = 0; at < length;) {
        size_t comment = comment_length(syntax, chars + at, length - at);
        size_t taken = comment ?: word_length(syntax, chars + at, length - at);
        if (!taken) {
            at++;
            continue;
        }
        Word word = {chars + at, taken};
        styled_append(out, ROLE_PLAIN, chars + plain, at - plain);
        styled_append(out, comment ? ROLE_COMMENT : word_role(syntax, word, first), word.chars,
                      taken);
        first = false;
        plain = at += taken;
    }
    styled_append(out, ROLE_PLAIN, chars + plain, length - plain);
}
