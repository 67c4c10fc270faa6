// Any text, as a listing, a log, source or hex. What is loaded must be the same when the file is
// saved as Windows would, and is then surveyed and printed.
#include "base/bits.h"
#include "fuzz.h"
#include "isa/generate.h"
#include "load/survey.h"

__typeof__(program_assemble) __real_program_assemble;

// Some instruction of the opcode that the text names, with a literal if the text seems to have one.
static bool stand_in(Target target, const char *text, Bytes *code)
{
    static const OperandPool pool = {.sgprs = 16, .vgprs = 16};
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, " \t"), text);
    bool is_long = ends_with(name, "_e64"), wants_literal = strstr(text, " 0x1");
    if (is_long || ends_with(name, "_e32"))
        *strrchr(name, '_') = '\0';
    InstForm forms[MAX_INST_FORMS];
    unsigned count = isa_forms(target.arch, opcode_find(name), forms);
    Random random = {hash_string(0, text)};
    Inst best = {0}, inst;
    for (unsigned i = 0; count && i < 6; i++)
        if (isa_generate(target, forms[is_long && count > 1], &pool, &random, &inst) &&
            (!best.size || (wants_literal ? inst.size > best.size : inst.size < best.size)))
            best = inst;
    VEC_APPEND(code, (const uint8_t *)best.words, best.size);
    return best.size;
}

// The real one gets as far as llvm-mc. To that, a line may also be data, a label or a comment.
Program *__wrap_program_assemble(Target target, const AsmLine *lines, size_t count, Error *error)
{
    program_free(__real_program_assemble(target, lines, count, &(Error){0}));
    Bytes code = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *text = skip_blanks(lines[i].text);
        if (*text == '.')
            VEC_APPEND(&code, text, strlen(text) / 4 * 4);
        else if (*text && !strpbrk(text, ";/"))
            ok = stand_in(target, text, &code) && (target.wave_size == 32 || !strchr(text, '@'));
    }
    Program *program = ok && code.count ? program_from_code(target, code.items, code.count) : NULL;
    if (!program)
        fail(error, ERROR_INPUT, "it doesn't assemble");
    VEC_FREE(&code);
    return program;
}

static void look_at(const Program *program)
{
    enum { MOST_PRINTED = 32 };
    REQUIRE((uint64_t)program->code_start + program->code_size <= program->image.count);
    REQUIRE(program->code_size <= LIMIT_CODE_BYTES && program->entry <= program->code_size);
    VEC_EACH (symbol, &program->symbols)
        REQUIRE(symbol->pc <= program->code_size);
    Text text = {0};
    program_describe(program, program->stage, &text);
    Inst inst;
    for (uint32_t pc = program_skip_data(program, 0), n = 0;
         pc < program->code_size && n < MOST_PRINTED;
         pc = program_next_instruction(program, pc), n++)
        if (program_decode(program, pc, &inst))
            isa_print(program->target, &inst, &text);
    text_free(&text);
}

static Program *load(const char *name, const void *bytes, size_t size, const LoadOptions *options)
{
    Error error = {0};
    Program *program = program_from_bytes(name, bytes, size, options, &error);
    REQUIRE_REASON(program, error);
    return program;
}

static void load_as_windows_saves(const Program *clean, const uint8_t *bytes, size_t size,
                                  const LoadOptions *options)
{
    Text saved = {0};
    text_add(&saved, "\xEF\xBB\xBF");
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n' && (!i || bytes[i - 1] != '\r'))
            text_add(&saved, "\r");
        text_append(&saved, (const char *)bytes + i, 1);
    }
    Program *again = load("listing.txt", saved.chars, saved.length, options);
    REQUIRE(again && again->image.count == clean->image.count &&
            !memcmp(again->image.items, clean->image.items, clean->image.count));
    program_free(again);
    text_free(&saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"a.s", "a.hex", "a.log", "0.cs.ir.txt", "vs_0x1_0.bin"};
    static const char *const kernels[] = {NULL, NULL, "1", "main", "shader2"};
    const char *path = fuzz_input_file(bytes, size);
    LoadOptions options = {.target = {ARCH_GFX1013, 64}};
    Program *program = load("listing.txt", bytes, size, &options);
    if (program)
        look_at(program);
    if (program && !memchr(bytes, '\0', size) && fuzz_one_in(4, bytes, size))
        load_as_windows_saves(program, bytes, size, &options);
    program_free(program);
    if (!fuzz_one_in(3, bytes, size))
        return 0;

    Random random = {hash_bytes(0, bytes, size)};
    options = (LoadOptions){fuzz_target(random_next(&random)), true, random_below(&random, 2),
                            .kernel = kernels[random_below(&random, COUNT_OF(kernels))]};
    program = load(names[random_below(&random, COUNT_OF(names))], bytes, size, &options);
    if (program)
        look_at(program);
    program_free(program);
    path_is_dump(path);
    return 0;
}
