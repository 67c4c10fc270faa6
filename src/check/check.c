// Runs a machine under every listener, and collects what they find.
#include <inttypes.h>

#include "checker.h"

static const Listener *const listeners[] = {
    &unwritten_listener, &wait_listener,  &portability_listener,
    &race_listener,      &range_listener, &barrier_listener,
};

typedef struct {
    Checker checker;
    void *states[COUNT_OF(listeners)];
} Run;

void name_memory(const Checker *checker, Space space, uint64_t address, Text *name)
{
    const Buffer *buffer =
        space == SPACE_GLOBAL ? launch_buffer_at(checker->machine->launch, address) : NULL;
    unsigned unit = (address - (buffer ? buffer->address : 0)) % 4 ? 1 : 4;
    if (space == SPACE_GLOBAL && !buffer)
        text_printf(name, "address 0x%" PRIX64, address);
    else
        element_name(memory_location(space, address, unit), unit == 4 ? "u32" : "u8",
                     checker->machine->launch, name);
}

void access_addresses(const Step *step, const Uop *op, uint64_t addresses[restrict MAX_LANES])
{
    static const uint32_t zeros[MAX_LANES];
    uint32_t spare_low[MAX_LANES] = {0}, spare_high[MAX_LANES] = {0};
    unsigned id = arg_of(step, op, ACCESS_ADDRESS);
    if (op_of(step, id)->uniform && op->uniform) {
        addresses[0] = step_value(step, id, 0) & ADDRESS_MASK;
        return;
    }
    const uint32_t *low = step_dwords(step, id, false, spare_low);
    const uint32_t *high =
        op->access.space == SPACE_GLOBAL ? step_dwords(step, id, true, spare_high) : zeros;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        addresses[lane] = (uint64_t)(high[lane] & 0xFFFF) << 32 | low[lane];
}

#define TELL(run, event, subject)                                                                  \
    for (size_t i = 0; i < COUNT_OF(listeners); i++)                                               \
        if (listeners[i]->event)                                                                   \
    listeners[i]->event((run)->states[i], &(run)->checker, subject)

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    (void)machine;
    Run *run = context;
    guesses_start_wave(run->checker.guesses, wave);
    TELL(run, start_wave, wave);
}

static void tell_of_access(Run *run, const Step *step, const Uop *op)
{
    Accessed access;
    access.step = step;
    access.op = op;
    access.asking = asking_lanes(step, op);
    access.acting = acting_lanes(step, op);
    access_addresses(step, op, access.addresses);
    TELL(run, access, &access);
}

static bool after_step(void *context, const Step *step)
{
    Run *run = context;
    const Summary *summary = run->checker.summary = summarize(&run->checker, step->lifted);
    TELL(run, after, step);
    if (summary->accesses_memory)
        VEC_EACH (op, &step->lifted->uops.ops)
            if (is_access(op))
                tell_of_access(run, step, op);
    if (summary->meets)
        TELL(run, meet, step);
    guesses_follow(run->checker.guesses, step);
    return true;
}

bool check_run(Machine *machine, uint64_t until_step, Findings *findings, Error *error)
{
    if (machine_seek(machine, 0, error).reason == STOP_INTERRUPTED)
        return false;
    Run run = {.checker = {machine, findings, guesses_create(machine->launch),
                           .is_repeat = findings->count}};
    size_t first = findings->count;
    for (size_t i = 0; i < COUNT_OF(listeners); i++)
        run.states[i] = alloc_zeroed(1, listeners[i]->state_size);
    Observer observer = {.start_wave = start_wave, .after = after_step, .context = &run};
    Stop stop = machine_run(
        machine, &(RunPlan){.until_step = until_step, .observers = &observer, .observer_count = 1},
        error);
    for (size_t i = 0; i < COUNT_OF(listeners); i++) {
        if (listeners[i]->finish)
            listeners[i]->finish(run.states[i]);
        free(run.states[i]);
    }
    drop_consequences(&run.checker, first);
    guesses_free(run.checker.guesses);
    map_free(&run.checker.racing, NULL);
    map_free(&run.checker.reported, NULL);
    return stop.reason != STOP_FAULT && stop.reason != STOP_INTERRUPTED;
}
