// Machine code as hex, the way people paste it: bytes or words, from a C array, a log or a hex
// dump.
#include <ctype.h>

#include "loaders.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define SEPARATORS " \t\r\f,[]{}()\"'_"

typedef struct {
    const char *digits;
    size_t length;
    bool prefixed; // with 0x, which makes it a number that may have lost its leading zeros
    unsigned line;
} Token;

typedef struct {
    const char *at;
    unsigned line;
    bool line_start;
    bool dump_line;     // it opened with an offset, so a column of characters may close it
    size_t last_length; // of the last token on this line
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

// Skips "uint32_t code[] =", or an offset: "0010:" as xxd writes it, or hexdump -C's bare one.
static void skip_line_heading(Scanner *scanner)
{
    const char *at = scanner->at + strspn(scanner->at, " \t");
    const char *stop = at + strcspn(at, "=#;/|:\n");
    if (*stop == '=') {
        scanner->at = stop + 1;
        return;
    }
    const char *digits = at + (starts_with(at, "0x") ? 2 : 0);
    const char *end = digits + strspn(digits, HEX_DIGITS);
    if (end > digits && (*end == ':' || (*stop == '|' && *end == ' '))) {
        scanner->at = end + 1;
        scanner->dump_line = true;
    } else {
        // hexdump -C closes with the length, on a line of its own.
        if (scanner->dump_line && end > digits && (!*end || *end == '\n') &&
            !end[strspn(end, " \t\n")])
            scanner->at = end;
        scanner->dump_line = false;
    }
}

// xxd sets the characters two spaces from its groups of four digits.
static bool at_character_column(const Scanner *scanner)
{
    const char *at = scanner->at;
    if (!scanner->dump_line)
        return false;
    if (*at == '|')
        return true;
    return scanner->last_length == 4 && starts_with(at, "  ");
}

static void skip_to_token(Scanner *scanner)
{
    while (*scanner->at) {
        const char *at = scanner->at;
        if (scanner->line_start) {
            scanner->line_start = false;
            scanner->last_length = 0;
            skip_line_heading(scanner);
        } else if (*at == '\n') {
            scanner->at++;
            scanner->line++;
            scanner->line_start = true;
        } else if (starts_with(at, "/*")) {
            skip_block_comment(scanner);
        } else if (*at == '#' || *at == ';' || starts_with(at, "//") || starts_with(at, "```") ||
                   at_character_column(scanner)) {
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
    const char *at = scanner->at;
    bool prefixed = (*at == '0' || *at == '\\') && tolower((unsigned char)at[1]) == 'x';
    at += prefixed ? 2 : 0;
    *token = (Token){at, strspn(at, HEX_DIGITS), prefixed, scanner->line};
    at += token->length;
    at += strspn(at, prefixed ? "uUlL" : "hH");
    if (!token->length || (*at && !strchr(SEPARATORS "\n#;/\\", *at)))
        return false;
    scanner->at = at;
    scanner->last_length = token->length;
    return true;
}

static Scanner scanner_start(const char *text)
{
    return (Scanner){.at = text, .line = 1, .line_start = true};
}

bool is_hex(const char *text)
{
    Scanner scanner = scanner_start(text);
    Token token;
    // A label such as "add:" is skipped as an offset, so it takes a number to decide.
    return next_token(&scanner, &token);
}

static uint64_t digits_value(const char *digits, size_t length)
{
    char copy[17] = {0};
    memcpy(copy, digits, length);
    return strtoull(copy, NULL, 16);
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
        uint64_t value = digits_value(token->digits, length);
        VEC_APPEND(code, (const uint8_t *)&value, length == 16 ? 8 : 4);
        return true;
    }
    for (size_t i = 0; i < length; i += 2)
        VEC_PUSH(code, digits_value(token->digits + i, MIN(length, 2)));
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
    Bytes *code = &loader->program->image;
    bool words = is_made_of_words(text);
    Scanner scanner = scanner_start(text);
    for (Token token; next_token(&scanner, &token);)
        if (!append_token(code, &token, words, loader->error))
            return error_locate(loader->error, path, token.line);
    if (!*scanner.at)
        return true;
    if (*scanner.at == '*')
        fail(loader->error, ERROR_INPUT, "'*' stands for lines left out; run hexdump with -v");
    else
        fail(loader->error, ERROR_INPUT, "'%.*s' is no hex number; start a comment with # or //",
             (int)MIN(strcspn(scanner.at, " \t\n,"), 40), scanner.at);
    return error_locate(loader->error, path, scanner.line);
}
