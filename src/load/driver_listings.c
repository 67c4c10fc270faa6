// Listings from the tools round AMD's Linux drivers: umr's waves, and Mesa's ACO.
#include <inttypes.h>

#include "scan.h"

// ---- umr: "pgm[VMID@0xBASE + 0xOFFSET] = 0xWORD", for each wave in turn.

static bool read_umr_line(const char *line, uint64_t *address, uint64_t *word)
{
    const char *at = line + strspn(line, " \t*");
    uint64_t vmid, base, offset;
    if (!take(&at, "pgm[") || !take_hex(&at, 1, 8, &vmid) || !take(&at, "@0x") ||
        !take_hex(&at, 1, 16, &base))
        return false;
    at += strspn(at, " +");
    if (!take(&at, "0x") || !take_hex(&at, 1, 16, &offset))
        return false;
    *address = base + offset;
    at += strspn(at, " ]=");
    return take(&at, "0x") && take_hex(&at, 8, 8, word);
}

bool is_umr_listing(const char *text)
{
    uint64_t address, word;
    EACH_LINE (line, number, text)
        if (read_umr_line(line, &address, &word))
            return true;
    return false;
}

bool read_umr_listing(Loader *loader, const char *path, const char *text)
{
    loader_favour_arch(loader, ARCH_OF_PC, "it is umr's listing");
    Choices choices = {0};
    uint64_t next = 0, address, word;
    bool in_listing = false;
    EACH_LINE (line, number, text) {
        if (!read_umr_line(line, &address, &word)) {
            in_listing &= at_line_end(line) || find_in_line(line, "pgm[");
            continue;
        }
        if (in_listing && address > next) {
            choices_free(&choices);
            fail(loader->error, ERROR_INPUT,
                 "the word at 0x%" PRIx64 " should come before this one; is a line missing?", next);
            return error_locate(loader->error, path, number);
        }
        if (!choices.count || address != next)
            choices_add(&choices, number, alloc_printf("0x%" PRIx64, address));
        VEC_APPEND(&VEC_LAST(&choices).bytes, (const uint8_t *)&word, 4);
        next = address + 4;
        in_listing = true;
    }
    return loader_choose_code(loader, &choices);
}

// ---- ACO: "instruction ; WORDS", labels such as "BB0:", and constants as "[OFFSET] WORDS".

#define REPEATED "(then repeated "

static bool is_instruction(const char *line)
{
    line = skip_blanks(line);
    size_t length = strcspn(line, " \t\n");
    return isalpha((unsigned char)*line) && line[length - 1] != ':' &&
           (memchr(line, '_', length) || take(&line, "exp "));
}

static bool take_commented_words(const char *line, Bytes *code)
{
    const char *at = find_in_line(line, ";");
    size_t before = code->count;
    if (at && take(&at, ";") && take_words(&at, " \t", code) && at_line_end(at))
        return true;
    code->count = before;
    return false;
}

static bool starts_aco_listing(const char *line)
{
    line = skip_blanks(line);
    return (take(&line, "disasm:") || take(&line, "BB0:")) && at_line_end(line);
}

// Assembly may have words in some of its comments. Mesa's log has its IR too, which has none.
bool is_aco_listing(const char *text)
{
    Bytes words = {0};
    bool has_bare_instruction = false, has_heading = false;
    EACH_LINE (line, number, text) {
        has_heading |= starts_with(skip_blanks(line), "disasm:");
        has_bare_instruction |= is_instruction(line) && !take_commented_words(line, &words);
    }
    bool has_words = words.count;
    VEC_FREE(&words);
    return has_words && (has_heading || !has_bare_instruction);
}

typedef struct {
    Choices choices;
    size_t last_size; // of the instruction on the line before
    size_t repeated;  // the bytes that repeats have added
    bool in_constants;
    unsigned bare_line; // of an instruction with no words, since the last that had some; or 0
} AcoListing;

static bool repeat_last(AcoListing *listing, Bytes *code, const char *times, Error *error)
{
    uint64_t count = strtoull(times, NULL, 10);
    if (!listing->last_size || !isdigit((unsigned char)*times))
        return fail(error, ERROR_INPUT, "there is no instruction to repeat before this line");
    if (count > (REPEATED_MIB_MAX * MIB - listing->repeated) / listing->last_size)
        return fail(error, ERROR_INPUT, "the listing's repeats are over the limit of %d MiB",
                    REPEATED_MIB_MAX);
    listing->repeated += count * listing->last_size;
    for (size_t left = count * listing->last_size; left; left--)
        VEC_PUSH(code, code->items[code->count - listing->last_size]);
    return true;
}

static bool read_aco_line(AcoListing *listing, const char *line, unsigned number, Error *error)
{
    Choices *choices = &listing->choices;
    if (!choices->count || (starts_aco_listing(line) && VEC_LAST(choices).bytes.count)) {
        choices_add(choices, number, alloc_printf("shader%zu", choices->count + 1));
        listing->last_size = listing->bare_line = listing->in_constants = 0;
    }
    Bytes *code = &VEC_LAST(choices).bytes;
    size_t before = code->count;
    const char *at = skip_blanks(line);
    if (take(&at, REPEATED))
        return repeat_last(listing, code, at, error);
    if (take_commented_words(line, code))
        listing->last_size = code->count - before;
    else if (before && is_instruction(line))
        listing->bare_line = listing->bare_line ?: number;
    else if (take(&at, "/* constant data */"))
        listing->in_constants = true;
    else if (listing->in_constants && take(&at, "[") && (at = find_in_line(at, "]")) &&
             take(&at, "]"))
        take_words(&at, " \t", code);
    return code->count == before || !listing->bare_line ||
           fail(error, ERROR_INPUT, "this instruction's line must end with `;` and its words");
}

bool read_aco_listing(Loader *loader, const char *path, const char *text)
{
    loader_favour_arch(loader, ARCH_OF_PC, "it is Mesa's listing");
    AcoListing listing = {0};
    EACH_LINE (line, number, text) {
        if (!read_aco_line(&listing, line, number, loader->error)) {
            choices_free(&listing.choices);
            return error_locate(loader->error, path, listing.bare_line ?: number);
        }
    }
    return loader_choose_code(loader, &listing.choices);
}
