// Any bytes, as a program's file: loaded, prepared, given invented state and started. The last byte
// chooses the file's name and the target.
#include "base/bits.h"
#include "cpu/machine.h"
#include "fuzz.h"
#include "invent/invent.h"

static const char *const names[] = {
    "program",      "program.bin", "program.hex", "fs_0x1_0.bin", "vs_0x1_0.bin", "gs_0x1_0.bin",
    "hs_0x1_0.bin", "1.cs.ir.txt", "1.vs.ir.txt", "program.sb",   "program.s",
};

static void start(const Program *program)
{
    Launch launch;
    launch_init(&launch);
    Error error = {0};
    bool prepared = launch_prepare(&launch, program, &error);
    REQUIRE_REASON(prepared, error);
    if (prepared) {
        InventOptions options = {.first_is_enough = true};
        Invention *invention = invent_search(&launch, program, &options, &error);
        REQUIRE_REASON(invention, error);
        invention_free(invention);
        Machine *machine = machine_create(&launch, &error);
        if (machine)
            machine_run(machine, &(RunPlan){.until_step = 4}, &error);
        machine_free(machine);
    }
    launch_free(&launch);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!size)
        return 0;
    unsigned choice = bytes[--size], target = choice / COUNT_OF(names);
    LoadOptions options = {fuzz_target(target), .arch_given = target, .alone = true,
                           .all_kernels = true};
    Error error = {0};
    Program *program =
        program_from_bytes(names[choice % COUNT_OF(names)], bytes, size, &options, &error);
    REQUIRE_REASON(program, error);
    if (program) {
        REQUIRE((uint64_t)program->code_start + program->code_size <= program->image.count);
        start(program);
    }
    program_free(program);
    return 0;
}
