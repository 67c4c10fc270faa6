// ROCgdb's `disassemble` and `x/i`: "0xADDRESS <+OFFSET>:", the bytes under /r, and LLVM's text.
#include "reassemble.h"
#include "scan.h"

// What follows the colon, or NULL. A C++ name between the brackets may have colons of its own.
static const char *after_address(const char *line, uint64_t *address)
{
    const char *at = line + strspn(line, " \t=>");
    if (!take(&at, "0x") || !take_hex(&at, 1, 16, address))
        return NULL;
    if (starts_with(at, " <") && find_in_line(at, ">:"))
        at = find_in_line(at, ">:") + 1;
    return take(&at, ":") ? skip_blanks(at) : NULL;
}

// gdb writes bytes, or since version 13 whole words. Gives the text behind them.
static const char *take_raw(const char *at, Bytes *bytes)
{
    for (uint64_t value;; at = skip_blanks(at)) {
        size_t digits = strspn(at, HEX_DIGITS);
        if ((digits != 2 && digits != 8) || !strchr(" \t\n", at[digits]))
            return at;
        take_hex(&at, digits, digits, &value);
        VEC_APPEND(bytes, (const uint8_t *)&value, digits / 2);
    }
}

// gdb's dumps of memory open their lines in the same way, and are hex dumps.
bool is_rocgdb_listing(const char *text)
{
    Bytes bytes = {0};
    bool found = false;
    for (uint64_t address; *text && !found; text = next_line(text)) {
        const char *at = after_address(text, &address);
        at = at ? take_raw(at, &bytes) : "";
        found = take(&at, "s_") || take(&at, "v_");
        found = found && isalpha((unsigned char)*at);
    }
    VEC_FREE(&bytes);
    return found;
}

bool read_rocgdb_listing(Loader *loader, const char *path, const char *text)
{
    loader_favour_arch(loader, ARCH_OF_PC, "it is ROCgdb's listing");
    ListedCode code = {0};
    EACH_LINE (line, number, text) {
        ListedInst listed = {.line = number};
        const char *at = after_address(line, &listed.address);
        if (!at)
            continue;
        at = take_raw(at, &listed.bytes);
        if (!listed.bytes.count)
            listed.text = strndup(at, strcspn(at, "#\n"));
        VEC_PUSH(&code, listed);
        if (!listed_code_check(&code, loader->error)) {
            listed_code_free(&code);
            return error_locate(loader->error, path, number);
        }
    }
    return reassemble(loader, path, &code, true);
}
