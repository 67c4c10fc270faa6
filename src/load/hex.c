// Machine code as hex, the way people paste it: bytes or words, from a log or from an array in C or
// a language like it.
#include "scan.h"

#define SEPARATORS " \t\r\f,[]{}()\"'_"

enum { TITLE_LINES_MAX = 8 };

typedef struct {
    const char *digits;
    size_t length;
    const char *low_half; // four more digits, as in 0x7E00_02FF; or NULL
    bool prefixed;        // with 0x, which makes it a number that may have lost its leading zeros
    unsigned line;
} Token;

typedef struct {
    const char *at;
    unsigned line;
    bool line_start;
} Scanner;

static void skip_to_line_end(Scanner *scanner)
{
    scanner->at += strcspn(scanner->at, "\n");
}

static void skip_block_comment(Scanner *scanner)
{
    const char *end = strstr(scanner->at + 2, "*/");
    for (end = end ? end + 2 : strchr(scanner->at, '\0'); scanner->at < end; scanner->at++)
        scanner->line += *scanner->at == '\n';
}

static bool starts_comment(const char *at)
{
    return *at == '#' || *at == ';' || starts_with(at, "//") || starts_with(at, "```");
}

static bool read_token(const char **text, Token *token)
{
    const char *at = *text;
    bool prefixed = (*at == '0' || *at == '\\') && tolower((unsigned char)at[1]) == 'x';
    at += prefixed ? 2 : 0;
    *token = (Token){at, strspn(at, HEX_DIGITS), .prefixed = prefixed};
    at += token->length;
    if (prefixed && token->length == 4 && (*at == '_' || *at == '\'') &&
        strspn(at + 1, HEX_DIGITS) == 4) {
        token->low_half = at + 1;
        at += 5;
    }
    at += strspn(at, prefixed ? "uUlL" : "hH");
    if (!token->length || (*at && !strchr(SEPARATORS "\n#;/\\-", *at)))
        return false;
    *text = at + (*at == '-'); // as in FF-02-00-7E
    return true;
}

// Skips "uint32_t code[] =", "uint[] code = new uint[2]", "std::array<u32, 2> code{" and the like.
static void skip_declaration(Scanner *scanner)
{
    const char *line = scanner->at + strspn(scanner->at, SEPARATORS), *at = line;
    for (int brackets = 0; !strchr("={\n/", *at) && (brackets || !starts_comment(at)); at++)
        brackets += (*at == '[') - (*at == ']');
    Token token;
    if (*at != '=' && (*at != '{' || read_token(&(const char *){line}, &token)))
        return;
    // xxd -i closes with the array's length.
    bool is_length = at - line > 5 && starts_with(at - 5, "_len =");
    at += 1 + strspn(at + 1, SEPARATORS);
    if (is_length || !read_token(&(const char *){at}, &token) || strchr("\"'", at[token.length]))
        while (!strchr("\n/#", *at) && skip_hex_prefix(at) == at && !starts_with(at, "\\x"))
            at++;
    scanner->at = at;
}

static void skip_to_token(Scanner *scanner)
{
    while (*scanner->at) {
        const char *at = scanner->at;
        if (scanner->line_start) {
            scanner->line_start = false;
            skip_declaration(scanner);
        } else if (*at == '\n') {
            scanner->at++;
            scanner->line++;
            scanner->line_start = true;
        } else if (starts_with(at, "/*")) {
            skip_block_comment(scanner);
        } else if (starts_comment(at)) {
            skip_to_line_end(scanner);
        } else if (strchr(SEPARATORS, *at)) {
            scanner->at++;
        } else {
            return;
        }
    }
}

// False at the end of the text, or at something that is no number.
static bool next_token(Scanner *scanner, Token *token)
{
    skip_to_token(scanner);
    bool found = read_token(&scanner->at, token);
    token->line = scanner->line;
    return found;
}

// Prose, and neither an instruction, a declaration nor a line of code with a slip in it.
static bool is_title(const char *line)
{
    size_t numbers = 0, words = 0;
    const char *first = line + strspn(line, SEPARATORS);
    if (*first == '.' || memchr(first, '_', MIN(strcspn(first, " \t\n"), 8)) ||
        starts_with(first, "exp ") || first[strcspn(first, "{=\\*\n")] != '\n')
        return false;
    for (const char *at = first; *at != '\n'; at += *at != '\n') {
        bool opens_line = at == first;
        const char *start = at = skip_hex_prefix(at);
        while (isalnum((unsigned char)*at))
            at++;
        size_t length = at - start, digits = strspn(start, HEX_DIGITS);
        if (opens_line && (isdigit((unsigned char)*first) || digits >= MAX(MIN(length, 5), 2)))
            return false;
        numbers += digits == length && (length == 2 || length == 8);
        words += length >= 3 && digits < length;
    }
    return words && numbers < 2;
}

// It starts below any title.
static Scanner scanner_start(const char *text)
{
    Scanner scanner = {.at = text, .line = 1, .line_start = true};
    for (; *scanner.at && scanner.line <= TITLE_LINES_MAX; scanner.line++) {
        if (!at_line_end(scanner.at) && !is_title(scanner.at))
            break;
        scanner.at = next_line(scanner.at);
    }
    return scanner;
}

bool is_hex(const char *text)
{
    Scanner scanner = scanner_start(text);
    Token token;
    return next_token(&scanner, &token) || is_hex_dump(text);
}

// `words` says that the file is made of words, rather than of bytes in the order of memory.
static bool append_token(Bytes *code, const Token *token, bool words, Error *error)
{
    size_t length = token->length;
    bool is_word = token->prefixed ? length <= 8 || length == 16 : length == 8;
    bool is_bytes = length == 1 || length % 2 == 0;
    if (words ? !is_word : !is_bytes)
        return fail(
            error, ERROR_INPUT,
            "'%.*s' has %zu hex digits; write words of 8 digits or bytes of 2, and not both",
            (int)MIN(length, 40), token->digits, length);
    if (words) {
        uint64_t value = hex_value(token->digits, length);
        if (token->low_half)
            value = value << 16 | hex_value(token->low_half, 4);
        VEC_APPEND(code, (const uint8_t *)&value, length == 16 ? 8 : 4);
        return true;
    }
    for (size_t i = 0; i < length; i += 2)
        VEC_PUSH(code, hex_value(token->digits + i, MIN(length, 2)));
    return true;
}

// Bare digits in runs longer than a word, as `xxd -p` writes them, are bytes.
static bool is_made_of_words(const char *text)
{
    Scanner scanner = scanner_start(text);
    bool words = false;
    for (Token token; next_token(&scanner, &token);) {
        if (!token.prefixed && token.length > 8 && !words)
            return false;
        words |= token.prefixed ? token.length > 2 : token.length == 8;
    }
    return words;
}

bool read_hex(Loader *loader, const char *path, const char *text)
{
    if (is_hex_dump(text))
        return read_hex_dump(loader, path, text);
    Bytes *code = &loader->program->image;
    bool words = is_made_of_words(text);
    Scanner scanner = scanner_start(text);
    for (Token token; next_token(&scanner, &token);)
        if (!append_token(code, &token, words, loader->error))
            return error_locate(loader->error, path, token.line);
    if (!*scanner.at)
        return true;
    if (*scanner.at == '*')
        fail(loader->error, ERROR_INPUT, "'*' stands for lines left out; run od with -v");
    else
        fail(loader->error, ERROR_INPUT, "'%.*s' is no hex number; start a comment with # or //",
             (int)MIN(strcspn(scanner.at, " \t\n,"), 40), scanner.at);
    return error_locate(loader->error, path, scanner.line);
}
