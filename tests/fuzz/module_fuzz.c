// Any bytes, as an emulator's module with the dump that it was made from: validated, bound by that
// emulator's layout, run beside the guest, and searched for its fault. The input is a Header, the
// guest's code, its fetch shader, and the module, in binary or as assembly.
#include "base/bits.h"
#include "fuzz.h"
#include "module/module.h"

typedef struct {
    uint8_t name, fetch_words;
    uint16_t guest_words;
} Header;

// Each without its ending.
static const char *const names[] = {
    "cs_0x1_0",          "fs_0x1_0",          "vs_0x1_0", "0_new_shader_cs_1",
    "0_new_shader_ps_1", "0_new_shader_vs_1", "1.cs.ir",  "1.ps.ir",
    "1.vs.ir",           "success_cs_1_2",    "renamed",
};

// Where the module starts; 0 if the input is too short.
static size_t read_header(const uint8_t *bytes, size_t size, Header *header)
{
    if (size < sizeof *header)
        return 0;
    memcpy(header, bytes, sizeof *header);
    size_t start = sizeof *header + 4 * ((size_t)header->guest_words + header->fetch_words);
    return start < size ? start : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    Header header;
    size_t start = read_header(bytes, size, &header);
    if (start > sizeof header && seed % 8 == 1) {
        LLVMFuzzerMutate(bytes + sizeof header, start - sizeof header, start - sizeof header);
        return size;
    }
    return start && seed % 8 && fuzz_mutate_module(bytes + start, size - start, seed)
               ? size
               : LLVMFuzzerMutate(bytes, size, most);
}

static char *write_part(const char *folder, const char *name, const char *ending,
                        const uint8_t *bytes, size_t size)
{
    char *path = alloc_printf("%s/%s%s", folder, name, ending);
    if (size)
        fuzz_write(path, bytes, size);
    return path;
}

static void judge(const char *dump, const char *module, bool shows)
{
    Console *console =
        fuzz_console((Settings){.load.target = {ARCH_GFX1013, 64}, .against = module});
    if (fuzz_open(console, dump)) {
        fuzz_begin();
        fuzz_command(console, "diverge");
        if (shows) {
            fuzz_command(console, "spirv");
            fuzz_command(console, "glsl");
        }
    }
    fuzz_console_free(console);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Header header;
    size_t start = read_header(bytes, size, &header);
    if (!start)
        return 0;
    Error error = {0};
    Module *module = module_load(fuzz_input_file(bytes + start, size - start), NULL, &error);
    REQUIRE_REASON(module, error);
    if (!module)
        return 0;
    module_free(module);

    const char *folder = fuzz_folder(), *name = names[header.name % COUNT_OF(names)];
    size_t guest = 4 * (size_t)header.guest_words, fetch = 4 * (size_t)header.fetch_words;
    free(write_part(folder, "vs_0x1", ".fetch.bin", bytes + start - fetch, fetch));
    char *dump = write_part(folder, name, ".bin", bytes + sizeof header, guest);
    char *path = write_part(folder, name, ".spv", bytes + start, size - start);
    judge(dump, path, fuzz_one_in(8, bytes, size));
    free(path);
    free(dump);
    return 0;
}
