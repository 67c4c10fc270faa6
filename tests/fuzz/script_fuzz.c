// Any text, as a script from a stranger. It goes on after an error, as a person at the prompt
// would, and nothing that it prints may hold a control character.
#include "base/progress.h"
#include "fuzz.h"
#include "ui/ui.h"

static void check_output(Styled *out)
{
    Text printed = {0}, safe = {0};
    styled_finish(out);
    styled_print(out, (Printing){0}, &printed);
    text_add_printable(&safe, text_string(&printed));
    REQUIRE(safe.length == printed.length);
    text_free(&safe);
    text_free(&printed);
    styled_clear(out);
}

static void run_script(const Script *script)
{
    Settings settings = {
        .load.target = {ARCH_GFX1030, 64}, .device = device_create(NULL), .step_limit = FUZZ_STEPS};
    Console *console = console_create(&settings);
    ui_attach(console);
    Styled out = {0};
    VEC_EACH (statement, &script->statements) {
        Error error = {0};
        bool ok = console_run(console, statement, &out, &error);
        REQUIRE_REASON(ok, error);
        if (!ok)
            styled_add_error(&out, &error);
        check_output(&out);
        if (!progress_tick("fuzzing", 0, 0, &error))
            break;
    }
    styled_free(&out);
    ui_detach(console);
    console_free(console);
    device_free(settings.device);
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
