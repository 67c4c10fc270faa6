// Holds entry states until their waves start.
#include "capture.h"

#include "base/bits.h"

typedef struct {
    uint64_t wave; // counting through the dispatch
    State state;
} Start;

typedef struct {
    uint32_t groups[3];
    unsigned waves_per_group;
    State common;
    VEC(Start) starts; // in order
} Capture;

static uint64_t wave_number(const Capture *capture, const uint32_t group[3], unsigned wave)
{
    uint64_t index =
        ((uint64_t)group[2] * capture->groups[1] + group[1]) * capture->groups[0] + group[0];
    return index * capture->waves_per_group + wave;
}

static int by_wave(const void *key, const void *start)
{
    uint64_t a = *(const uint64_t *)key, b = ((const Start *)start)->wave;
    return (a > b) - (a < b);
}

static void start_wave(void *context, Wave *wave)
{
    const Capture *capture = context;
    uint64_t number = wave_number(capture, wave->group, wave->index);
    const Start *start =
        capture->starts.count
            ? bsearch(&number, capture->starts.items, capture->starts.count, sizeof *start, by_wave)
            : NULL;
    state_set_registers(&capture->common, wave);
    if (start)
        state_set_registers(&start->state, wave);
}

static void release(void *context)
{
    Capture *capture = context;
    VEC_EACH (start, &capture->starts)
        state_free(&start->state);
    VEC_FREE(&capture->starts);
    state_free(&capture->common);
    free(capture);
}

void capture_begin(Launch *launch, const State *common)
{
    Capture *capture = NEW(Capture);
    memcpy(capture->groups, launch->groups, sizeof capture->groups);
    capture->waves_per_group = launch_waves_per_group(launch);
    VEC_APPEND(&capture->common.registers, common->registers.items, common->registers.count);
    launch->presets =
        (Presets){.start_wave = start_wave, .context = capture, .vector_count = VECTOR_COUNT};
    launch->release_capture = release;
}

static void forget_before(Capture *capture, uint64_t wave)
{
    Start *starts = capture->starts.items;
    size_t gone = 0;
    while (gone < capture->starts.count && starts[gone].wave < wave)
        state_free(&starts[gone++].state);
    if (gone)
        memmove(starts, starts + gone, (capture->starts.count -= gone) * sizeof *starts);
}

bool capture_add(Launch *launch, const Line *line, const Machine *machine, bool keep, Error *error)
{
    Capture *capture = launch->presets.context;
    bool exists = line->wave < capture->waves_per_group;
    for (unsigned axis = 0; axis < 3; axis++)
        exists = exists && line->group[axis] < capture->groups[axis];
    if (!exists)
        return fail(error, ERROR_INPUT, "the header's dispatch has no such group or wave");
    Start start = {.wave = wave_number(capture, line->group, line->wave)};
    uint64_t started = machine ? (machine->group_index + 1) * capture->waves_per_group : 0;
    if (start.wave < started ||
        (capture->starts.count && start.wave <= VEC_LAST(&capture->starts).wave))
        return fail(error, ERROR_INPUT,
                    "start lines come in the order of their waves, before any step of their group");
    if (!keep)
        forget_before(capture, started);
    VEC_APPEND(&start.state.registers, line->state.registers.items, line->state.registers.count);
    VEC_PUSH(&capture->starts, start);
    return true;
}
