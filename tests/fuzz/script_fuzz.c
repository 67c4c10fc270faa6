// Any text, as a script from a stranger. It goes on after an error, as a person at the prompt
// would, and nothing that it prints may hold a control character.
#include "base/progress.h"
#include "fuzz.h"

static void run_script(const Script *script)
{
    Console *console = fuzz_console((Settings){.load.target = {ARCH_GFX1030, 64}});
    VEC_EACH (statement, &script->statements) {
        fuzz_run(console, statement);
        if (!progress_tick("fuzzing", 0, 0, &(Error){0}))
            break;
    }
    fuzz_console_free(console);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Script script;
    Error error = {0};
    bool ok = script_read(fuzz_input_file(bytes, size), false, &script, &error);
    REQUIRE_REASON(ok, error);
    if (ok)
        run_script(&script);
    script_free(&script);
    return 0;
}
