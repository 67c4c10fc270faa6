// Any bytes, as a trace: replayed, laid over the machine, and compared with itself.
#include "fuzz.h"
#include "trace/trace.h"

static void replay(const char *path, bool keep)
{
    Launch launch;
    launch_init(&launch);
    Replay replay = {.launch = &launch};
    Error error = {0};
    bool ok = trace_replay(path, keep, FUZZ_STEPS, &replay, &error), found;
    REQUIRE_REASON(ok, error);
    Text text = {0};
    if (replay.differs)
        divergence_print(&replay.first, "trace", &text);
    if (ok && keep && replay.machine->step) {
        machine_seek(replay.machine, (replay.machine->step + 1) / 2, &error);
        trace_overlay(path, &replay.marks, replay.machine, &text, &found, &error);
    }
    text_free(&text);
    replay_free(&replay);
    launch_free(&launch);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_input_file(bytes, size);
    replay(path, size % 2);

    bool differ = false;
    Text text = {0};
    json_t *json = NULL;
    Error error = {0};
    bool ok = trace_diff(path, path, &differ, &text, &json, &error);
    REQUIRE_REASON(ok, error);
    REQUIRE(!ok || !differ);
    json_decref(json);
    text_free(&text);
    return 0;
}
