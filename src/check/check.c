// Runs a machine under every listener, and collects what they find.
#include <inttypes.h>

#include "checker.h"

static const Listener *const listeners[] = {
    &unwritten_listener, &wait_listener,  &mask_listener,    &portability_listener,
    &race_listener,      &range_listener, &barrier_listener,
};

enum { RECENT_SUMMARIES = 512 };

typedef struct {
    Checker checker;
    Map summaries;                     // by their Lifted
    Summary *recent[RECENT_SUMMARIES]; // some of those, by the address's low bits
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

// clang-format off
#define TELL(run, event, ...) \
    _Pragma("GCC unroll 8") \
    for (size_t i = 0; i < COUNT_OF(listeners); i++) \
        if (listeners[i]->event) \
            listeners[i]->event((run)->states[i], __VA_ARGS__)
// clang-format on

// A Lifted is freed only along with every stretch, so a summary can be made anew in its place.
OUT_OF_LINE static Summary *find_summary(Run *run, const Lifted *lifted)
{
    Summary *summary = map_get(&run->summaries, (uintptr_t)lifted);
    if (!summary)
        map_put(&run->summaries, (uintptr_t)lifted, summary = NEW(Summary));
    if (is_summary_of(summary, lifted))
        return summary;
    summarize(summary, lifted);
    Arch arch = run->checker.machine->context.target.arch;
    for (size_t i = 0; i < COUNT_OF(listeners); i++)
        if (listeners[i]->study ? listeners[i]->study(summary, arch) : listeners[i]->after != NULL)
            summary->listeners |= 1U << i;
    return summary;
}

static inline const Summary *summary_of(Run *run, const Lifted *lifted)
{
    Summary **recent = &run->recent[lifted->address / 4 % RECENT_SUMMARIES];
    if (!*recent || !is_summary_of(*recent, lifted))
        *recent = find_summary(run, lifted);
    return *recent;
}

// ---- Steps that are seen.

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    (void)machine;
    Run *run = context;
    guesses_start_wave(run->checker.guesses, wave);
    TELL(run, start_wave, &run->checker, wave);
}

static bool after_step(void *context, const Step *step)
{
    Run *run = context;
    Checker *checker = &run->checker;
    checker->summary = summary_of(run, step->lifted);
    find_accesses(checker, step);
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(listeners); i++)
        if (checker->summary->listeners >> i & 1)
            listeners[i]->after(run->states[i], checker, step);
    VEC_EACH (access, &checker->accesses)
        TELL(run, access, checker, access);
    if (checker->summary->meets)
        TELL(run, meet, checker, step);
    guesses_follow(checker->guesses, step);
    return !checker->needs_all_reads;
}

// ---- Stretches. Guesses are followed at every step, so invented state gets none.

static bool extend(void *context, void *stretch, const Lifted *lifted, Alarms *alarms)
{
    Run *run = context;
    if (run->checker.guesses || !stretch_add(stretch, summary_of(run, lifted)))
        return false;
    for (size_t i = 0; i < COUNT_OF(listeners); i++)
        if (listeners[i]->add_alarms)
            listeners[i]->add_alarms(&run->checker, stretch, alarms);
    return true;
}

static unsigned admit(void *context, void *stretch, const Step *first)
{
    Run *run = context;
    unsigned least = UINT32_MAX;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(listeners); i++) {
        unsigned own = listeners[i]->admit
                           ? listeners[i]->admit(run->states[i], &run->checker, stretch, first)
                           : least;
        least = MIN(least, own);
    }
    return least;
}

static void pass(void *context, const void *stretch, const Step *first, unsigned steps)
{
    Run *run = context;
    if (steps)
        TELL(run, pass, stretch, first, steps);
}

static void forget(void *stretch)
{
    VEC_FREE(&((Stretch *)stretch)->members);
}

// ---- A run.

// STOP_OBSERVER if it needs all reads.
static Stop run_listeners(Machine *machine, uint64_t until_step, Checker checker, Error *error)
{
    static const Skimmer skimmer = {sizeof(Stretch), extend, admit, pass, forget};
    Stop stop = machine_seek(machine, 0, error);
    if (stop.reason == STOP_INTERRUPTED)
        return stop;
    Run run = {.checker = checker};
    run.checker.guesses = guesses_create(machine->launch);
    size_t first = checker.findings->count;
    for (size_t i = 0; i < COUNT_OF(listeners); i++)
        run.states[i] = alloc_zeroed(1, listeners[i]->state_size);
    Observer observer = {.start_wave = start_wave, .after = after_step, .context = &run};
    stop = machine_skim(machine, until_step, &observer, &skimmer, error);
    for (size_t i = 0; i < COUNT_OF(listeners); i++) {
        if (listeners[i]->finish)
            listeners[i]->finish(run.states[i]);
        free(run.states[i]);
    }
    drop_consequences(&run.checker, first);
    guesses_free(run.checker.guesses);
    VEC_FREE(&run.checker.accesses);
    map_free(&run.checker.racing, NULL);
    map_free(&run.checker.reported, NULL);
    map_free(&run.summaries, summary_discard);
    return stop;
}

bool check_run(Machine *machine, uint64_t until_step, Findings *findings, Error *error)
{
    size_t first = findings->count;
    Checker checker = {machine, findings, .is_repeat = first};
    Stop stop = run_listeners(machine, until_step, checker, error);
    if (stop.reason == STOP_OBSERVER) {
        drop_findings(findings, first);
        checker.keeps_all_reads = true;
        stop = run_listeners(machine, until_step, checker, error);
    }
    return stop.reason != STOP_FAULT && stop.reason != STOP_INTERRUPTED;
}
