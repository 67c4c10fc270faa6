// Names a trial's faults: by the module's values, and then by trying the suspects alone.
#include "base/bits.h"
#include "inquest.h"
#include "match/match.h"

enum { MOST_ISOLATIONS = 128, MOST_WORDS = 1024 };

bool describe_wrong_results(const Trial *trial, const StepRecord *record, unsigned wave,
                            Divergence *divergence)
{
    const Machine *expected = trial->footprint->end;
    Machine *actual = machine_create(expected->launch, &(Error){0});
    if (!actual)
        return false;
    machine_copy(actual, expected);
    trial_apply(trial, actual);
    Differences registers = {0}, words = {0};
    diff_registers(&expected->waves[wave], &actual->waves[wave], trial->job.target.wave_size,
                   &registers);
    diff_memory(expected, actual, MOST_WORDS, &words);
    Wave *other = aligned_alloc(_Alignof(Wave), sizeof(Wave));
    *other = *record->after;
    VEC_EACH (reg, &registers)
        EACH_BIT (lane, reg->at.in == IN_VECTOR ? reg->lanes : 1)
            location_write(reg->at, other, lane,
                           location_read(reg->at, &actual->waves[wave], lane));
    bool described = divergence_in_wave(record, other, divergence);
    if (!described && words.count)
        divergence_in_memory(record, words.items, words.count, divergence);
    described |= words.count > 0;
    free(other);
    VEC_FREE(&registers);
    VEC_FREE(&words);
    machine_free(actual);
    return described;
}

// ---- From the harness's terms to the program's.

// Counts one wave's visits to an instruction, up to a step or a count.
typedef struct {
    uint64_t address, group;
    unsigned wave;
    uint64_t count, most, last_step;
} Visits;

static bool count_visit(void *context, const Step *step)
{
    Visits *visits = context;
    if (step->lifted->address != visits->address || step->wave->index != visits->wave ||
        step->machine->group_index != visits->group)
        return true;
    visits->last_step = step->step;
    return ++visits->count < visits->most;
}

static void count_visits(const Machine *start, uint64_t until_step, Visits *visits)
{
    Machine *machine = machine_restarted(start, &(Error){0});
    Observer observer = {.after = count_visit, .context = visits};
    if (machine)
        machine_run(machine, &(RunPlan){until_step, .observers = &observer, .observer_count = 1},
                    &(Error){0});
    machine_free(machine);
}

static uint64_t old_step(const Trial *trial, const Divergence *d, int64_t old_pc)
{
    const uint32_t *groups = trial->launch.groups;
    const Footprint *footprint = trial->footprint;
    Visits new = {program_address(trial->launch.program, d->pc),
                  d->group[0] + groups[0] * (d->group[1] + (uint64_t)groups[1] * d->group[2]),
                  d->wave, .most = UINT64_MAX};
    count_visits(trial->start, d->step + 1, &new);
    Visits old = {program_address(footprint->launch->program, old_pc), new.group, new.wave,
                  .most = new.count};
    count_visits(footprint->start, UINT64_MAX, &old);
    uintptr_t first = (uintptr_t)map_get(&footprint->first_steps, old.address);
    return old.count ? old.last_step : first ? first - 1 : footprint->end->step - 1;
}

static bool record_step(const Footprint *footprint, uint64_t step, StepRecord *record, Error *error)
{
    Machine *machine = machine_restarted(footprint->start, error);
    bool ok = machine && machine_seek(machine, step, error).reason != STOP_INTERRUPTED &&
              step_record_step(record, machine, error);
    machine_free(machine);
    return ok;
}

static void describe_anew(const Trial *trial, const StepRecord *record, Divergence *d)
{
    divergence_free(d);
    if (!describe_wrong_results(trial, record, record->before->index, d)) {
        divergence_in_outcome(record, step_record_outcome(record), step_record_outcome(record), d);
        d->cause = CAUSE_UNKNOWN;
    }
    d->certainty = CERTAINTY_GUESS;
}

// A branch to an s_endpgm lands on its epilogue.
static uint64_t next_old_pc(const Trial *trial, uint64_t pc)
{
    while (pc < trial->program->code_size && trial_old_pc(trial, (int64_t)pc) < 0)
        pc += 4;
    return pc < trial->program->code_size ? (uint64_t)trial_old_pc(trial, (int64_t)pc)
                                          : trial->footprint->launch->program->code_size;
}

static void move_to_step(const Trial *trial, const StepRecord *record, Divergence *d)
{
    Text text = {0};
    isa_print(trial->job.target, &record->inst, &text);
    free(d->instruction);
    d->instruction = text_take(&text);
    d->step = record->step;
    d->pc = trial_old_pc(trial, d->pc);
    memcpy(d->group, record->before->group, sizeof d->group);
    if (opcode_has(record->inst.opcode, OPF_BRANCH)) { // whose offset is the harness's
        free(d->computed_as);
        d->computed_as = NULL;
    }
    if (d->at.in == IN_PC) {
        d->expected[0] = next_old_pc(trial, d->expected[0]);
        d->actual[0] = next_old_pc(trial, d->actual[0]);
    }
    if (d->effect && starts_with(d->effect, "harness")) {
        free(d->effect);
        d->effect = NULL;
    }
}

// What is blamed on the harness goes to the instruction that last wrote the wrong register.
static bool leave_harness(const Trial *trial, Divergence *d, Error *error)
{
    int64_t pc = trial_old_pc(trial, d->pc);
    uint64_t step = pc >= 0 ? old_step(trial, d, pc)
                            : trial_last_write(trial, trial->pair.states.items->wrong.items);
    StepRecord record = {0};
    bool ok = record_step(trial->footprint, step, &record, error);
    if (ok && (pc < 0 || (d->at.in == IN_MEMORY && trial_in_table(trial, d->at.first))))
        describe_anew(trial, &record, d);
    else if (ok)
        move_to_step(trial, &record, d);
    step_record_free(&record);
    return ok;
}

// ---- Trying the suspects.

typedef struct {
    const Translator *translator;
    const Trial *trial;
    Map cleared, guilty; // steps, and addresses
} Namer;

// Takes `culprit`.
static void put_in_place(Divergence *d, Divergence *culprit)
{
    if (culprit->pc == d->pc && d->deed && d->certainty == CERTAINTY_CONFIRMED) {
        divergence_free(culprit);
        return;
    }
    culprit->effect = d->effect;
    d->effect = NULL;
    if (culprit->pc == d->pc) {
        culprit->count = d->count;
        culprit->spirv = d->spirv;
        d->spirv = (Strings){0};
    }
    divergence_free(d);
    *d = *culprit;
}

// `is_new` is false if it only follows from a fault that has been named.
static bool try_suspects(Namer *namer, Divergence *d, bool *is_new, Error *error)
{
    LoneSuspects suspects = list_suspects(namer->trial->footprint, d);
    bool ok = true;
    *is_new = !namer->guilty.count || d->certainty != CERTAINTY_GUESS;
    VEC_EACH (suspect, &suspects) {
        if (map_get(&namer->guilty, suspect->address)) {
            *is_new = false;
            break;
        }
        if (map_get(&namer->cleared, suspect->step) || namer->cleared.count >= MOST_ISOLATIONS)
            continue;
        Divergence culprit;
        ok = isolate_step(namer->translator, namer->trial, suspect, &culprit, error);
        map_put(culprit.count ? &namer->guilty : &namer->cleared,
                culprit.count ? suspect->address : suspect->step, namer);
        *is_new |= culprit.count > 0;
        if (!ok || culprit.count) {
            if (ok)
                put_in_place(d, &culprit);
            break;
        }
    }
    VEC_FREE(&suspects);
    return ok;
}

static bool is_named(const Divergences *found, int64_t pc)
{
    VEC_EACH (divergence, found)
        if (divergence->pc == pc)
            return true;
    return false;
}

// The others may only follow from those that are wrong even alone.
static void put_guilty_first(const Namer *namer, Divergences *found, size_t first)
{
    const Program *program = namer->trial->footprint->launch->program;
    for (size_t i = first; i < found->count; i++) {
        Divergence d = found->items[i];
        if (!map_get(&namer->guilty, program_address(program, d.pc)))
            continue;
        memmove(found->items + first + 1, found->items + first, (i - first) * sizeof d);
        found->items[first++] = d;
    }
}

static bool match_or_report(Trial *trial, bool is_quick, Divergences *matched, Error *error)
{
    PairState *state = trial->pair.states.items;
    if (!is_quick)
        return match_pair(&trial->pair, matched, NULL, error);
    Comparison comparison = {0};
    bool ok = pair_report(&trial->pair, state, &state->wrong, &comparison, error);
    *matched = comparison.divergences;
    comparison.divergences = (Divergences){0};
    comparison_free(&comparison);
    return ok;
}

bool name_faults(const Translator *translator, Trial *trial, bool is_quick, Divergences *found,
                 Error *error)
{
    Divergences matched = {0};
    size_t first = found->count;
    Namer namer = {translator, .trial = trial};
    bool ok = match_or_report(trial, is_quick, &matched, error);
    VEC_EACH (d, &matched) {
        bool is_new = true;
        if (d->cause == CAUSE_NAN_BITS && d->certainty == CERTAINTY_CONFIRMED) {
            divergence_free(d); // Vulkan leaves those open
            continue;
        }
        ok = ok && (!trial->has_harness || leave_harness(trial, d, error)) &&
             (is_quick || try_suspects(&namer, d, &is_new, error));
        if (ok && is_new && !is_named(found, d->pc))
            VEC_PUSH(found, *d);
        else
            divergence_free(d);
    }
    put_guilty_first(&namer, found, first);
    VEC_FREE(&matched);
    map_free(&namer.cleared, NULL);
    map_free(&namer.guilty, NULL);
    return ok;
}
