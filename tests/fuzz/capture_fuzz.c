// Any bytes, as a capture: fpPS4's dump, or AnyPS5's request before it is put in base64. What is
// loaded is started on the state that it brings, and some are opened as a user would.
#include "base/bits.h"
#include "fuzz.h"

static void encode_base64(const uint8_t *bytes, size_t size, Text *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        unsigned pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        text_append(text, &digits[pair >> (10 - bit % 8) & 63], 1);
    }
}

static void check_memory(const Program *program)
{
    uint64_t end = 0;
    VEC_EACH (run, &program->captured.memory) {
        REQUIRE(run->bytes.count && run->address >= end);
        REQUIRE(program_captured(program, run->address, run->bytes.count));
        end = run->address + run->bytes.count;
        REQUIRE(end <= program->address || run->address >= program->address + program->image.count);
    }
}

static void start(const Program *program)
{
    Launch launch;
    launch_init(&launch);
    Error error = {0};
    Machine *machine =
        launch_prepare(&launch, program, &error) ? machine_create(&launch, &error) : NULL;
    REQUIRE_REASON(machine, error);
    if (machine)
        machine_run(machine, &(RunPlan){.until_step = 8}, &error);
    machine_free(machine);
    launch_free(&launch);
}

static void open_and_use(const Text *file, const LoadOptions *options)
{
    static const char *const commands[] = {"summary", "info buffers", "describe rsrc2", "run"};
    char *path = alloc_printf("%s/capture", fuzz_folder());
    fuzz_write(path, file->chars, file->length);
    Console *console = fuzz_console((Settings){.load = *options});
    if (fuzz_open(console, path))
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            fuzz_command(console, "%s", commands[i]);
    fuzz_console_free(console);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Text file = {0};
    if (size >= 4 && !memcmp(bytes, "5SPA", 4))
        encode_base64(bytes, size, &file);
    else if (size)
        text_append(&file, (const char *)bytes, size);
    const char *path = fuzz_input_file((const uint8_t *)text_string(&file), file.length);

    LoadOptions options = {.target = {ARCH_GFX1013, 64}};
    Error error = {0};
    Program *program = program_load(path, &options, &error);
    REQUIRE_REASON(program, error);
    if (program && program->is_dump) {
        check_memory(program);
        start(program);
        if (fuzz_one_in(16, bytes, size))
            open_and_use(&file, &options);
    }
    text_free(&file);
    program_free(program);
    return 0;
}
