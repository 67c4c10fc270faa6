// Any text, as the plan of a dump folder. Each line is a letter for a kind of entry, a digit and a
// name. The folder's dumps are found, paired, loaded and counted, and none may be passed over.
#include <sys/stat.h>
#include <unistd.h>

#include "../../src/main/batch.h"
#include "base/bits.h"
#include "fuzz.h"
#include "load/census.h"
#include "module/dump.h"

#define CONTENT(bytes)                                                                             \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

static const struct {
    const char *bytes;
    size_t size;
} contents[] = {
    CONTENT(""),
    CONTENT("\x0F\x18\x00\xF8\0\0\0\0\0\0\x81\xBF"),    // exp mrt0; s_endpgm
    CONTENT("\x00\x21\x80\xBE\0\0\x81\xBF"),            // calls a fetch shader
    CONTENT("\x80\x02\x08\x7E\x00\x20\x80\xBE"),        // which returns
    CONTENT("\x03\x00\xA0\xBF\x06\x20\x80\xBE"),        // a PS5's fetch prologue
    CONTENT("\x03\x02\x23\x07\x00\x03\x01\x00 is cut"), // SPIR-V
    CONTENT("address=0x100\n0x0000 BF810000 SEndpgm\n"),
    CONTENT("case a\nwords 0xBF810000\ncase b\n"),
    CONTENT("\x01\x02\x03\x04\x05"),
    CONTENT(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %1 \"main\"\n"
        "OpExecutionMode %1 LocalSize 1 1 1\nOpName %7 \"vgprPackedHalf\"\n%2 = OpTypeVoid\n"
        "%3 = OpTypeFunction %2\n%5 = OpTypeBool\n%6 = OpTypePointer Private %5\n"
        "%7 = OpVariable %6 Private\n%1 = OpFunction %2 None %3\n%4 = OpLabel\nOpReturn\n"
        "OpFunctionEnd\n"),
};

typedef struct {
    Strings open;  // the folders from the root to the one being filled
    Strings made;  // what a link may lead to
    Strings files; // the regular ones
} Tree;

// `d` enters a new folder, and `u` leaves it. `f` is a file with the digit's content, `p` a pipe,
// and `l` a link to the entry that came so many before it. A name has no slash, so all stays
// inside.
static void add_entry(Tree *tree, char kind, unsigned digit, const char *name)
{
    if (kind == 'u' && tree->open.count > 1)
        free(tree->open.items[--tree->open.count]);
    if (!*name || strchr(name, '/') || !strchr("dfpl", kind))
        return;
    char *path = alloc_printf("%s/%s", VEC_LAST(&tree->open), name);
    VEC_PUSH(&tree->made, path);
    if (!lstat(path, &(struct stat){0}))
        return;
    if (kind == 'd' && !mkdir(path, S_IRWXU))
        VEC_PUSH(&tree->open, alloc_string(path));
    if (kind == 'p')
        mkfifo(path, S_IRWXU);
    if (kind == 'l')
        (void)!symlink(tree->made.items[tree->made.count - 1 - MIN(digit, tree->made.count - 1)],
                       path);
    if (kind == 'f') {
        fuzz_write(path, contents[digit].bytes, contents[digit].size);
        VEC_PUSH(&tree->files, alloc_string(path));
    }
}

static void build(Tree *tree, const char *root, const uint8_t *bytes, size_t size)
{
    char *plan = alloc_printf("%.*s", (int)size, size ? (const char *)bytes : ""), *rest = plan;
    VEC_PUSH(&tree->open, alloc_string(root));
    VEC_PUSH(&tree->made, alloc_string(root));
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (strlen(line) >= 2 && !strstr(line, ".."))
            add_entry(tree, line[0], (uint8_t)(line[1] - '0') % COUNT_OF(contents), line + 2);
    free(plan);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return !stat(one, &a) && !stat(other, &b) && a.st_ino == b.st_ino;
}

// A dump is a case. So is a module, unless it is some dump's.
static void check_accounted_for(const char *path, const Corpus *corpus, const Strings *modules)
{
    size_t length = strlen(path);
    if (!path_is_dump(path) && strcasecmp(path + length - strlen(".spv"), ".spv") != 0)
        return;
    bool found = access(path, F_OK); // its name was too long
    VEC_EACH (file, &corpus->files)
        found = found || is_same_file((*file)->path, path);
    VEC_EACH (module, modules)
        found = found || is_same_file(*module, path);
    REQUIRE(found);
}

static void load(const char *path, Strings *modules)
{
    Error error = {0};
    Program *program = program_load(path, &(LoadOptions){.target = {ARCH_GFX1013, 64}}, &error);
    REQUIRE_REASON(program, error);
    program_free(program);
    char *module = dump_find_module(path);
    if (module)
        VEC_PUSH(modules, module);
}

static void gather(char *root, bool of_dumps, const Tree *tree)
{
    Corpus corpus = {.of_dumps = of_dumps};
    Options options = {.sample = UINT64_MAX, .operands = &root, .operand_count = 1};
    Strings modules = {0};
    Error error = {0};
    bool ok = corpus_gather(&corpus, &options, &error);
    REQUIRE_REASON(ok, error);
    VEC_EACH (file, &corpus.files) {
        REQUIRE(starts_with((*file)->path, root) &&
                (*file)->name == (*file)->path + strlen(root) + 1);
        if (ok && of_dumps && !(*file)->error)
            load((*file)->path, &modules);
    }
    for (size_t i = 0; ok && of_dumps && i < tree->files.count; i++)
        check_accounted_for(tree->files.items[i], &corpus, &modules);
    strings_free(&modules);
    corpus_free(&corpus);
}

static void count(const char *root)
{
    Census *census = NEW(Census);
    Error error = {0};
    LoadOptions options = {.target = {ARCH_GFX1013, 64}};
    REQUIRE_REASON(census_add(census, root, &options, &error), error);
    census_free(census);
    free(census);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *root = alloc_string(fuzz_folder());
    Tree tree = {0};
    build(&tree, root, bytes, size);
    gather(root, true, &tree);
    if (fuzz_one_in(4, bytes, size)) {
        gather(root, false, &tree);
        count(root);
    }
    strings_free(&tree.open);
    strings_free(&tree.made);
    strings_free(&tree.files);
    free(root);
    return 0;
}
