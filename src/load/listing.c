// Listings that give each instruction's address and words: llvm-objdump's and SharpEmu's.
#include <inttypes.h>

#include "base/file.h"
#include "base/folder.h"
#include "scan.h"

typedef struct {
    Loader *loader;
    bool started;
    uint64_t origin; // the address of the first line
    bool may_skip;   // zeros or padding, up to the next address
} Listing;

// Fills the code with zeros up to `address`, where the listing has left them out.
static bool move_to(Listing *listing, uint64_t address)
{
    Bytes *code = &listing->loader->program->image;
    if (!listing->started)
        listing->origin = address;
    listing->started = true;
    uint64_t pc = address - listing->origin;
    if (address >= listing->origin && pc > LIMIT_CODE_BYTES &&
        (listing->may_skip || pc == code->count))
        return refuse_long_code(listing->loader->error);
    if (address < listing->origin || pc < code->count || pc % 4 ||
        (pc > code->count && !listing->may_skip))
        return fail(listing->loader->error, ERROR_INPUT,
                    "address 0x%" PRIx64 " doesn't follow on from 0x%" PRIx64
                    "; keep one program in a listing, with no line left out",
                    address, listing->origin + code->count);
    while (code->count < pc)
        VEC_PUSH(code, 0);
    listing->may_skip = false;
    return true;
}

static bool append_words(Listing *listing, uint64_t address, const char *at, const char *separator)
{
    if (!move_to(listing, address))
        return false;
    Bytes *code = &listing->loader->program->image;
    size_t before = code->count;
    for (uint64_t word; take_hex(&at, 8, 8, &word);) {
        VEC_APPEND(code, (const uint8_t *)&word, 4);
        if (!take(&at, separator))
            break;
    }
    if (code->count == before || (isxdigit((unsigned char)*at) && at[-1] == *separator))
        return fail(listing->loader->error, ERROR_INPUT,
                    "the line is truncated: an instruction's words have 8 hex digits each");
    return true;
}

static bool read_lines(Loader *loader, const char *path, const char *text,
                       bool (*read_line)(Listing *, const char *line, size_t length))
{
    Listing listing = {.loader = loader};
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        if (!read_line(&listing, text, length))
            return error_locate(loader->error, path, number);
        text += length + (text[length] == '\n');
    }
    program_sort_symbols(loader->program);
    return true;
}

// ---- llvm-objdump: "0000000000001000 <name>:" and "s_endpgm   // 000000001000: BF810000".

static const char *objdump_words(const char *comment, uint64_t *address)
{
    const char *at = skip_blanks(comment + strlen("//"));
    return take_hex(&at, 8, 16, address) && take(&at, ":") ? skip_blanks(at) : NULL;
}

bool is_objdump_listing(const char *text)
{
    uint64_t address;
    for (const char *at = text; (at = strstr(at, "//")); at += 2) {
        const char *words = objdump_words(at, &address);
        if (words && take_hex(&words, 8, 8, &address))
            return true;
    }
    return false;
}

static bool read_objdump_line(Listing *listing, const char *line, size_t length)
{
    uint64_t address;
    const char *comment = memmem(line, length, "//", 2);
    const char *words = comment ? objdump_words(comment, &address) : NULL;
    if (words)
        return append_words(listing, address, words, " ");

    listing->may_skip |= starts_with(skip_blanks(line), "...");
    const char *name = skip_blanks(line);
    if (!take_hex(&name, 8, 16, &address) || !take(&name, " <"))
        return true;
    listing->may_skip = true;
    if (!move_to(listing, address))
        return false;
    Program *program = listing->loader->program;
    program_add_symbol(program, name, strcspn(name, ">\n"), program->image.count);
    return true;
}

bool read_objdump_listing(Loader *loader, const char *path, const char *text)
{
    return read_lines(loader, path, text, read_objdump_line);
}

// ---- SharpEmu: "address=0x...", a heading, then "0x0004 7E0002FF_3FC00000 VMovB32 v0 <- ...".

bool is_sharpemu_listing(const char *text)
{
    EACH_LINE (line, number, text)
        if (take(&(const char *){skip_blanks(line)}, "address=0x"))
            return true;
    return false;
}

static bool read_sharpemu_line(Listing *listing, const char *line, size_t length)
{
    (void)length;
    const char *at = skip_blanks(line);
    uint64_t pc;
    if (!take(&at, "0x") || !take_hex(&at, 1, 16, &pc))
        return true;
    return append_words(listing, pc, skip_blanks(at), "_");
}

// A compute module that needs its lane's number declares LocalInvocationIndex too, if it is wave64.
static void read_sharpemu_module(Loader *loader, const char *path)
{
    enum { HEADER_BYTES = 20, DECORATE_4_WORDS = 4 << 16 | 71, BUILT_IN = 11 };
    enum { LOCAL_INVOCATION_INDEX = 29, SUBGROUP_INVOCATION = 41 };
    const char *stem_end = strcasestr(basename(path), ".cs.ir");
    if (!stem_end || loader->options.alone)
        return;
    char *name = path_find(alloc_printf("%.*s.cs.spv", (int)(stem_end - path), path));
    Bytes module = {0};
    Error absent;
    if (name && file_read(name, LIMIT_FILE_BYTES, &module, &absent) &&
        module.count > HEADER_BYTES) {
        uint64_t built_ins = 0;
        for (size_t at = HEADER_BYTES; at + 16 <= module.count;) {
            const uint32_t *words = (const uint32_t *)(module.items + at);
            if (words[0] == DECORATE_4_WORDS && words[2] == BUILT_IN && words[3] < 64)
                built_ins |= UINT64_C(1) << words[3];
            at += 4 * MAX(words[0] >> 16, 1);
        }
        if (built_ins >> SUBGROUP_INVOCATION & 1)
            loader->hinted_wave_size = built_ins >> LOCAL_INVOCATION_INDEX & 1 ? 64 : 32;
    }
    VEC_FREE(&module);
    free(name);
}

bool read_sharpemu_listing(Loader *loader, const char *path, const char *text)
{
    loader->program->is_dump = true;
    loader_assume_arch(loader, ARCH_OF_PS5, loader->favoured_reason ?: "it is SharpEmu's listing");
    read_sharpemu_module(loader, path);
    return read_lines(loader, path, text, read_sharpemu_line);
}
