// Hex dumps, whose rows start with an offset: those of xxd, hexdump, od, gdb, readelf, objdump -s
// and hex editors. The offsets show that no row is missing.
#include <inttypes.h>

#include "scan.h"

enum { ROW_BYTES_MAX = 256, HEADING_LINES_MAX = 8 };

typedef struct {
    const char *offset;
    size_t offset_digits, group_digits;
    bool marked;   // by a colon after the offset
    bool prefixed; // its groups, with 0x
    size_t size;
    uint8_t written[ROW_BYTES_MAX]; // the bytes from left to right
    uint8_t numbers[ROW_BYTES_MAX]; // the same, if each group is a little-endian number
    enum { ORDER_UNKNOWN, ORDER_WRITTEN, ORDER_NUMBERS } order; // as its characters show
    const char *unread;                                         // NULL if all of it made sense
} Row;

static bool ends_line(const char *at)
{
    return strchr("\n#;", *at) || starts_with(at, "//") || starts_with(at, "```");
}

// Whether the rest of the line is these bytes as characters. Pasting may have lost its spaces.
static bool shows_bytes(const char *at, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        at = skip_blanks(at);
        if (bytes[i] == ' ')
            continue;
        if (!*at || *at == '\n' ||
            (bytes[i] > ' ' && bytes[i] < 0x7F && tolower((uint8_t)*at) != tolower(bytes[i])) ||
            (bytes[i] < ' ' && isalnum((unsigned char)*at)))
            return false;
        for (at++; (*at & 0xC0) == 0x80;) // an editor may draw it as any character
            at++;
    }
    return strchr("\n", at[strspn(at, " \t|<")]);
}

static bool take_characters(const char *at, Row *row)
{
    for (int fence = 0; row->size && fence <= (*at == '|' || *at == '>'); fence++) {
        bool written = shows_bytes(at + fence, row->written, row->size),
             numbers = shows_bytes(at + fence, row->numbers, row->size);
        row->order = written == numbers ? ORDER_UNKNOWN : written ? ORDER_WRITTEN : ORDER_NUMBERS;
        if (written || numbers)
            return true;
    }
    return false;
}

static bool take_group(const char **at, Row *row)
{
    const char *digits = skip_hex_prefix(*at);
    size_t length = strspn(digits, HEX_DIGITS), size = length / 2;
    if (!length || length % 2 || !strchr(" \t\n,_", digits[length]) ||
        size > ROW_BYTES_MAX - row->size)
        return false;
    if (!row->size) {
        row->group_digits = length;
        row->prefixed = digits > *at;
    }
    for (size_t i = 0; i < size; i++)
        row->written[row->size + i] = row->numbers[row->size + size - 1 - i] =
            hex_value(digits + 2 * i, 2);
    row->size += size;
    *at = digits + length + strspn(digits + length, " \t,_");
    return true;
}

// False if the line starts with no offset.
static bool read_row(const char *line, Row *row)
{
    const char *at = skip_hex_prefix(skip_blanks(line));
    *row = (Row){.offset = at, .offset_digits = strspn(at, HEX_DIGITS)};
    at += row->offset_digits;
    if (starts_with(at, " <")) // gdb names the place
        at += strcspn(at, ">\n") + (at[strcspn(at, ">\n")] == '>');
    row->marked = *at == ':';
    if (row->offset_digits < (row->marked ? 1 : 4) || row->offset_digits > 16 ||
        !strchr(": \t\n", *at))
        return false;
    at = skip_blanks(at + row->marked);
    while (!take_characters(at, row) && !ends_line(at))
        if (!take_group(&at, row)) {
            bool mnemonic = starts_with(at, "exp ") || memchr(at, '_', strcspn(at, " \t\n"));
            row->unread = row->size && mnemonic ? NULL : at;
            break;
        }
    return true;
}

static uint64_t row_offset(const Row *row, int base)
{
    return strtoull(row->offset, NULL, base);
}

// od counts in octal, and hexdump in hex with as many digits. 0 if there is no telling which.
static int offset_base(const Row *first, const char *text)
{
    Row second;
    if (first->marked || first->offset_digits != 7)
        return 16;
    if (!read_row(next_line(text), &second))
        return *next_line(text) == '*' ? 0 : 16;
    return row_offset(&second, 8) - row_offset(first, 8) == first->size ? 8 : 16;
}

// Skips the tool's headings. NULL if the text is no dump.
static const char *find_first_row(const char *text, Row *row, unsigned *number)
{
    for (*number = 1; !read_row(text, row); ++*number, text = next_line(text))
        if (!*text || *number > HEADING_LINES_MAX)
            return NULL;
    if (!row->size || row->marked)
        return row->size ? text : NULL;
    // A bare offset has to be told from a word of code.
    Row second;
    const char *after = next_line(text);
    bool follows =
        read_row(after, &second) && row_offset(&second, 16) - row_offset(row, 16) == row->size;
    bool stands_out = !row_offset(row, 16) && !row->prefixed &&
                      (row->offset_digits != row->group_digits || row->order);
    return follows || stands_out ? text : NULL;
}

bool is_hex_dump(const char *text)
{
    Row row;
    unsigned number;
    return find_first_row(text, &row, &number);
}

// With no characters to go by, groups are numbers, except for xxd's pairs of bytes.
static bool groups_are_numbers(const Row *first, const char *text)
{
    for (Row row; *text; text = next_line(text))
        if (read_row(text, &row) && row.order)
            return row.order == ORDER_NUMBERS;
    return first->prefixed || !first->marked || first->group_digits == 8;
}

typedef struct {
    Bytes *code;
    int base;
    uint64_t origin;
    bool numbers;
    size_t last_size; // of the last row
    bool repeats;     // that row, up to the next offset
} Dump;

static bool add_row(Dump *dump, const Row *row, Error *error)
{
    Bytes *code = dump->code;
    uint64_t at = row_offset(row, dump->base) - dump->origin;
    if (row->unread)
        return fail(error, ERROR_INPUT, "'%.*s' is no group of hex bytes",
                    (int)MIN(strcspn(row->unread, " \t\n"), 40), row->unread);
    if (dump->repeats && (int64_t)at > (int64_t)LIMIT_CODE_BYTES)
        return refuse_long_code(error);
    while (dump->repeats && dump->last_size && (int64_t)code->count < (int64_t)at)
        VEC_PUSH(code, code->items[code->count - dump->last_size]);
    if (at != code->count)
        return fail(error, ERROR_INPUT,
                    "offset %.*s doesn't follow on from the %zu bytes before it; is a row missing?",
                    (int)row->offset_digits, row->offset, code->count);
    VEC_APPEND(code, dump->numbers ? row->numbers : row->written, row->size);
    dump->last_size = row->size;
    dump->repeats = false;
    return true;
}

bool read_hex_dump(Loader *loader, const char *path, const char *text)
{
    Row row;
    unsigned number;
    text = find_first_row(text, &row, &number);
    Dump dump = {&loader->program->image, offset_base(&row, text),
                 .numbers = groups_are_numbers(&row, text)};
    bool ok = dump.base || fail(loader->error, ERROR_INPUT,
                                "lines are left out after this one; run hexdump or od with -v");
    dump.origin = row_offset(&row, dump.base);
    for (; ok && *text; number += ok, text = next_line(text)) {
        const char *at = skip_blanks(text);
        if (read_row(at, &row))
            ok = add_row(&dump, &row, loader->error);
        else if (*at == '*')
            dump.repeats = true;
        else if (!ends_line(at))
            ok = fail(loader->error, ERROR_INPUT,
                      "this is no row of the dump; start a comment with # or //");
    }
    return ok || error_locate(loader->error, path, number);
}
