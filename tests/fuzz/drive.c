// The ways in which several fuzzers drive the product, and what must hold while they do.
#include <spirv/unified1/spirv.h>

#include "base/bits.h"
#include "base/hash.h"
#include "base/progress.h"
#include "fuzz.h"
#include "support/machine_rig.h"
#include "ui/ui.h"

bool fuzz_one_in(unsigned count, const uint8_t *bytes, size_t size)
{
    return !LLVMFuzzerMutate || hash_mix(hash_bytes(0, bytes, size)) % count == 0;
}

Console *fuzz_console(Settings settings)
{
    settings.device = device_create("interpreter");
    settings.step_limit = FUZZ_STEPS;
    Console *console = console_create(&settings);
    ui_attach(console);
    return console;
}

void fuzz_console_free(Console *console)
{
    Device *device = console->settings.device;
    ui_detach(console);
    console_free(console);
    device_free(device);
}

static bool check_outcome(bool ok, Styled *out, const Error *error)
{
    REQUIRE_REASON(ok, *error);
    if (!ok)
        styled_add_error(out, error);
    Text printed = {0}, safe = {0};
    styled_finish(out);
    styled_print(out, (Printing){0}, &printed);
    if (getenv("FUZZ_VERBOSE"))
        fputs(text_string(&printed), stderr);
    text_add_printable(&safe, text_string(&printed));
    REQUIRE(safe.length == printed.length);
    text_free(&safe);
    text_free(&printed);
    styled_free(out);
    return ok;
}

bool fuzz_run(Console *console, const Statement *statement)
{
    Styled out = {0};
    Error error = {0};
    return check_outcome(console_run(console, statement, &out, &error), &out, &error);
}

bool fuzz_command(Console *console, const char *format, ...)
{
    Text command = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&command, format, arguments);
    va_end(arguments);
    Styled out = {0};
    Error error = {0};
    bool ok = console_execute(console, command.chars, &out, &error);
    text_free(&command);
    return check_outcome(ok, &out, &error);
}

bool fuzz_open(Console *console, const char *path)
{
    Styled out = {0};
    Error error = {0};
    return check_outcome(console_open(console, path, NULL, &out, &error), &out, &error);
}

// This is machine_digest's ground, but hashing under a fuzzer's instrumentation is slow.
static void require_same(const Machine *a, const Machine *b)
{
    REQUIRE(a->step == b->step && a->finished == b->finished && a->turn == b->turn);
    for (unsigned i = 0; i < a->wave_count; i++) {
        const Wave *one = &a->waves[i], *other = &b->waves[i];
        REQUIRE(one->address == other->address && one->status == other->status);
        REQUIRE(!memcmp(one->scalar, other->scalar, sizeof one->scalar));
        REQUIRE(!memcmp(one->vector, other->vector, sizeof one->vector));
    }
    VEC_EACH (buffer, &a->launch->buffers) {
        size_t size;
        const uint8_t *bytes = memory_view(a->memory, buffer->address, &size);
        const uint8_t *others = memory_view(b->memory, buffer->address, &size);
        REQUIRE(!memcmp(bytes, others, size));
    }
    REQUIRE(!memcmp(a->lds, b->lds, a->launch->lds_bytes));
}

void fuzz_compare_paths(const Launch *launch, uint64_t steps)
{
    const Rig *rig = &(Rig){.launch = *launch};
    const RunPlan plan = {.until_step = steps};
    Machine *plain = rig_machine(rig, "plain"), *fast = rig_machine(rig, NULL);
    Error plain_error = {0}, error = {0};
    progress_allow(0); // a deadline would stop them at different steps
    machine_run(plain, &plan, &plain_error);
    machine_run(fast, &plan, &error);
    REQUIRE(!strcmp(error.message, plain_error.message));
    require_same(plain, fast);

    machine_seek(fast, fast->step / 2, &error);
    machine_run(fast, &plan, &error);
    require_same(plain, fast);
    machine_free(fast);
    machine_free(plain);
    fuzz_begin();
}

// Few changes of bytes get past the grammar. These give an instruction another id, a small number
// or a nearby opcode.
bool fuzz_mutate_module(uint8_t *bytes, size_t size, unsigned seed)
{
    enum { HEADER_WORDS = 5, BOUND_WORD = 3 };
    size_t count = size / 4;
    if (count <= HEADER_WORDS)
        return false;
    uint32_t word, bound;
    uint8_t *at = bytes + 4 * (HEADER_WORDS + rand_r(&seed) % (count - HEADER_WORDS));
    memcpy(&word, at, sizeof word);
    memcpy(&bound, bytes + 4 * BOUND_WORD, sizeof bound);
    unsigned choice = rand_r(&seed);
    if (word >> SpvWordCountShift)
        word =
            choice % 2 ? word + choice / 2 % 33 - 16 : (word & ~SpvOpCodeMask) | choice / 2 % 404;
    else
        word = choice % 4 ? choice / 4 % MAX(bound, 1) : word + choice / 4 % 5 - 2;
    memcpy(at, &word, sizeof word);
    return true;
}
