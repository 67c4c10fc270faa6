// CLRX's listings, which shadPS4's debugger shows: "/*ADDRESS*/ text", or "/*ADDRESS: WORDS*/
// text".
#include "reassemble.h"
#include "scan.h"

// What follows the address, or NULL.
static const char *after_address(const char *line, uint64_t *address)
{
    const char *at = skip_blanks(line);
    return take(&at, "/*") && take_hex(&at, 12, 16, address) && strchr(":*", *at) && *at ? at
                                                                                         : NULL;
}

bool is_clrx_listing(const char *text)
{
    uint64_t address;
    EACH_LINE (line, number, text)
        if (after_address(line, &address) || starts_with(line, ".rawcode"))
            return true;
    return false;
}

// ".fill COUNT, 4, WORD" stands for a run of words, and ".int WORD" for one that is no instruction.
static bool read_data(const char *at, ListedInst *listed, size_t *room, Error *error)
{
    char *end = (char *)at + strcspn(at, " \t\n");
    uint64_t count = 1;
    if (take(&at, ".fill")) {
        count = strtoull(end, &end, 0);
        strtoull(end + (*end == ','), &end, 0);
    }
    if (count > *room / 4)
        return fail(error, ERROR_INPUT, "the listing's data is over the limit of %d MiB",
                    REPEATED_MIB_MAX);
    *room -= 4 * count;
    uint32_t word = strtoull(end + (*end == ','), NULL, 0);
    for (listed->bytes.count = 0; count; count--)
        VEC_APPEND(&listed->bytes, (const uint8_t *)&word, 4);
    return true;
}

static bool read_line(const char *at, ListedInst *listed, size_t *room, Error *error)
{
    if (take(&at, ":"))
        take_words(&at, " \t", &listed->bytes);
    at = skip_blanks(at);
    if (!take(&at, "*/"))
        return fail(error, ERROR_INPUT, "an instruction's words have 8 hex digits each");
    at = skip_blanks(at);
    const char *directive = at;
    if (take(&directive, ".fill") || (take(&directive, ".int") && !listed->bytes.count))
        return read_data(at, listed, room, error);
    return listed->bytes.count || read_clrx_instruction(at, listed, error);
}

// Its .gpu is CapeVerde unless the user named one, so it says nothing of the code.
bool read_clrx_listing(Loader *loader, const char *path, const char *text)
{
    loader_favour_arch(loader, ARCH_OF_PS4, "it is CLRX's listing");
    ListedCode code = {0};
    size_t room = REPEATED_MIB_MAX * MIB;
    EACH_LINE (line, number, text) {
        uint64_t address;
        const char *at = after_address(line, &address);
        if (!at)
            continue;
        VEC_PUSH(&code, (ListedInst){address, .line = number});
        if (!read_line(at, &VEC_LAST(&code), &room, loader->error) ||
            !listed_code_check(&code, loader->error)) {
            listed_code_free(&code);
            return error_locate(loader->error, path, number);
        }
    }
    if (!code.count)
        return fail(loader->error, ERROR_INPUT,
                    "this listing of CLRX's has no addresses; run `clrxdisasm --raw -h` on the "
                    "code, or open the code itself");
    return reassemble(loader, path, &code, false);
}
