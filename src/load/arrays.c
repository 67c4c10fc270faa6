// Machine code among C or C++ source, as the emulators' tests keep it: an array of numbers, or a
// string of hex digits.
#include "scan.h"

enum { S_ENDPGM = 0xBF810000, STRING_DIGITS_MIN = 16 };

typedef struct {
    const char *at;
    const char *counted; // the lines up to here are in `line`
    unsigned line;
    // Of the declaration so far.
    const char *name;
    size_t name_length;
    bool named;        // the name is final, since `=`, `[` or `{` has followed it
    size_t item_bytes; // by its type
} SourceScan;

static const char *skip_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\f\n");
        if (starts_with(at, "//"))
            at = strchrnul(at, '\n');
        else if (starts_with(at, "/*"))
            at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
        else
            return at;
    }
}

// C++ may part digits with an apostrophe, and other languages with an underscore.
static bool take_integer(const char **text, uint64_t *value)
{
    char digits[72];
    size_t length = 0;
    const char *at = *text;
    for (; length + 1 < sizeof digits && (isalnum((unsigned char)*at) || *at == '\'' || *at == '_');
         at++)
        if (isalnum((unsigned char)*at))
            digits[length++] = *at;
    digits[length] = '\0';
    char *end;
    *value = strtoull(digits, &end, 0);
    *text = skip_space(at);
    return isdigit((unsigned char)*digits) && !end[strspn(end, "uUlL")];
}

// `at` follows the brace. The result follows the closing one, or is NULL if this is no plain list.
static const char *read_list(const char *at, size_t item_bytes, Bytes *code)
{
    for (at = skip_space(at); *at != '}'; at = skip_space(at + (*at == ','))) {
        uint64_t value;
        if (!take_integer(&at, &value) || value > low_bits(8 * item_bytes) ||
            (*at != ',' && *at != '}'))
            return NULL;
        VEC_APPEND(code, (const uint8_t *)&value, item_bytes);
    }
    return at + 1;
}

// Strings that follow one another are one. Gives their end; `code` is empty unless all is hex.
static const char *read_strings(const char *at, Bytes *code)
{
    bool is_hex = true;
    for (; *at == '"'; at = skip_space(at + (*at == '"'))) {
        size_t digits = strspn(++at, HEX_DIGITS);
        is_hex &= at[digits] == '"' && digits % 2 == 0;
        for (size_t i = 0; is_hex && i < digits; i += 2)
            VEC_PUSH(code, hex_value(at + i, 2));
        while (!strchr("\"\n", *at))
            at += 1 + (*at == '\\' && at[1]);
    }
    if (!is_hex || 2 * code->count < STRING_DIGITS_MIN)
        code->count = 0;
    return at;
}

// Other arrays hold descriptors, pixels and expected values.
static bool looks_like_code(const Bytes *code)
{
    if (!code->count || code->count % 4)
        return false;
    for (size_t i = 0; i < code->count; i += 4)
        if (read_number(code->items + i, 4) == S_ENDPGM)
            return true;
    return opens_as_ps5_shader(code->items);
}

static void offer(SourceScan *scan, Bytes *code, Choices *choices)
{
    if (!looks_like_code(code)) {
        VEC_FREE(code);
        return;
    }
    for (; scan->counted < scan->at; scan->counted++)
        scan->line += *scan->counted == '\n';
    char *name = scan->name ? strndup(scan->name, scan->name_length) : alloc_string("array");
    *choices_add(choices, scan->line, name) = *code;
}

static void read_word(SourceScan *scan)
{
    static const struct {
        const char *name;
        size_t bytes;
    } types[] = {{"uint8_t", 1},  {"u8", 1},  {"char", 1},     {"byte", 1},
                 {"uint32_t", 4}, {"u32", 4}, {"uint64_t", 8}, {"u64", 8}};
    const char *word = scan->at;
    while (isalnum((unsigned char)*scan->at) || *scan->at == '_')
        scan->at++;
    size_t length = scan->at - word;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strlen(types[i].name) == length && starts_with(word, types[i].name))
            scan->item_bytes = types[i].bytes;
    if (!scan->named && !isdigit((unsigned char)*word)) {
        scan->name = word;
        scan->name_length = length;
        scan->named = *skip_space(scan->at) == '=' || *scan->at == '[';
    }
}

static void find_arrays(const char *text, Choices *choices)
{
    SourceScan scan = {.at = text, .counted = text, .line = 1, .item_bytes = 4};
    while (*(scan.at = skip_space(scan.at))) {
        Bytes code = {0};
        const char *end = scan.at + 1;
        if (isalnum((unsigned char)*scan.at) || *scan.at == '_') {
            read_word(&scan);
            continue;
        }
        if (*scan.at == '"')
            end = read_strings(scan.at, &code);
        else if (*scan.at == '{' && !(end = read_list(end, scan.item_bytes, &code)))
            code.count = 0;
        offer(&scan, &code, choices);
        bool nests = *scan.at == '{' && scan.named && *skip_space(scan.at + 1) == '{';
        if (strchr(";{}", *scan.at) && !nests)
            scan = (SourceScan){.counted = scan.counted, scan.line, .item_bytes = 4, .at = scan.at};
        scan.at = end ?: scan.at + 1;
    }
}

bool has_arrays(const char *text)
{
    Choices choices = {0};
    find_arrays(text, &choices);
    bool any = choices.count;
    choices_free(&choices);
    return any;
}

bool read_arrays(Loader *loader, const char *path, const char *text)
{
    (void)path;
    Choices choices = {0};
    find_arrays(text, &choices);
    return loader_choose_code(loader, &choices);
}
