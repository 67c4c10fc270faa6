// Runs the other side's module on the state in hand, and lines its values up with the guest's
// steps.
#include "foreign_run.h"

#include "base/bits.h"
#include "base/hash.h"
#include "debug/module.h"
#include "debug/verdict.h"
#include "match/match.h"

enum { MOST_THREADS = 1 << 16, MOST_STEPS = 1 << 20 }; // so that looking stays quick

const Module *viewer_module(Viewer *viewer)
{
    return session_choose_side(viewer->session, &(Error){0}) ? viewer->session->module : NULL;
}

static void forget_state(ForeignRun *run)
{
    spirv_result_free(&run->result);
    VEC_FREE(&run->first);
    VEC_FREE(&run->next);
    VEC_FREE(&run->visits);
    run->result = (SpirvResult){0};
    run->failure = (Error){0};
    run->state_key = 0;
}

static void forget_pair(ForeignRun *run)
{
    forget_state(run);
    matching_free(&run->matching);
    for (int language = 0; language < LANGUAGES; language++)
        spirv_listing_free(&run->texts[language].lines);
    *run = (ForeignRun){0};
}

void foreign_run_free(ForeignRun *run)
{
    if (run)
        forget_pair(run);
    free(run);
}

// ---- Running.

static bool add_visit(void *context, const Step *step)
{
    ForeignRun *run = context;
    const Machine *machine = step->machine;
    VEC_PUSH(&run->visits,
             (GuestVisit){step->step, program_pc(machine->launch->program, step->lifted->address),
                          machine->group_index * machine->wave_count + step->wave->index,
                          step->exec & low_bits(step->lifted->uops.wave_size)});
    return true;
}

static bool take_state(ForeignRun *run, const SpirvModule *module, PairState *state)
{
    const SpirvResult *result = pair_module_result(state, &run->failure);
    Machine *guest = result ? machine_create(state->launch, &run->failure) : NULL;
    if (!guest)
        return false;
    machine_copy(guest, pair_start(state));
    Observer observer = {.after = add_visit, .context = run};
    machine_run(guest,
                &(RunPlan){.until_step = MOST_STEPS, .observers = &observer, .observer_count = 1},
                &(Error){0});
    machine_free(guest);

    run->group_invocations = pair_invocation(state, 1, 0, 0);
    run->result.subgroup_size = result->subgroup_size;
    VEC_APPEND(&run->result.steps, result->steps.items, result->steps.count);
    VEC_APPEND(&run->result.values, result->values.items, result->values.count);
    size_t instructions = module->instructions.count, steps = result->steps.count;
    run->first = (Words){alloc_zeroed(instructions + 1, 4), instructions, instructions};
    run->next = (Words){alloc_zeroed(steps + 1, 4), steps, steps};
    for (size_t i = steps; i-- > 0;) {
        uint32_t *first = &run->first.items[result->steps.items[i].instruction];
        run->next.items[i] = *first;
        *first = i + 1;
    }
    return true;
}

static void add_matches(ForeignRun *run, Pair *pair)
{
    Divergences faults = {0};
    match_pair(pair, &faults, &run->matching, &run->failure);
    divergences_free(&faults);
}

// The pair that `invent` checked has all the states, and so reaches the most code.
static bool borrow_state(ForeignRun *run, Session *session)
{
    Pair *pair = session->pair;
    if (!pair || pair->failure.kind || !session->invention)
        return false;
    if (!run->has_matched_all_states)
        add_matches(run, pair);
    run->has_matched_all_states = !run->failure.kind;
    VEC_EACH (state, &pair->states)
        if (state->seed == session->seed)
            return take_state(run, session->module->spirv, state);
    return false;
}

// A module runs whole, so of the edits it can have only those that fill GDS.
static Machine *machine_at_start(const Session *session, Error *error)
{
    Machine *start = machine_create(&session->launch, error);
    VEC_EACH (edit, &session->machine->edits) {
        if (!start || edit->step || edit->at.in != IN_GDS)
            continue;
        Edit copy = *edit;
        copy.bytes = (Bytes){0};
        VEC_APPEND(&copy.bytes, edit->bytes.items, edit->bytes.count);
        machine_edit(start, copy);
    }
    return start;
}

static void check_state(ForeignRun *run, const Session *session)
{
    const Launch *launch = &session->launch;
    Error *error = &run->failure;
    if (launch_group_count(launch) * launch_waves_per_group(launch) *
            session->program->target.wave_size >
        MOST_THREADS) {
        fail(error, ERROR_UNCHECKED, "its lines are found for at most %d threads", MOST_THREADS);
        return;
    }
    Pair pair = {0};
    Machine *start = machine_at_start(session, error);
    bool ok = start && pair_open(&pair, session->module, session->program, launch->stage, error);
    pair.step_limit = MOST_STEPS;
    if (ok && pair_check_given(&pair, start, error)) {
        *error = (Error){0};
        add_matches(run, &pair);
        take_state(run, session->module->spirv, pair.states.items);
    }
    pair_free(&pair);
    machine_free(start);
}

// Drops what a command has made stale.
static ForeignRun *current_run(Viewer *viewer)
{
    const Session *session = viewer->session;
    ForeignRun *run = viewer->translations->foreign;
    if (run && run->checked_version == session->version + session->code_version)
        return run;
    run = viewer->translations->foreign = run ?: NEW(ForeignRun);
    const Words *words = &session->module->spirv->words;
    const Program *program = session->program;
    uint64_t key = hash_bytes(program->target.wave_size, words->items, 4 * words->count);
    key = hash_bytes(key, program->image.items, program->image.count);
    if (key != run->pair_key)
        forget_pair(run);
    run->pair_key = key;
    run->checked_version = session->version + session->code_version;
    return run;
}

const ForeignRun *foreign_run(Viewer *viewer)
{
    Session *session = viewer->session;
    if (!viewer_module(viewer) || session_module_is_alone(session))
        return NULL;
    ForeignRun *run = current_run(viewer);
    uint64_t key = session->code_version + 1;
    if (key == run->state_key)
        return run;
    forget_state(run);
    run->state_key = key;
    if (!borrow_state(run, session))
        check_state(run, session);
    return run;
}

// ---- Looking things up.

const ModuleText *foreign_text(Viewer *viewer, Language language)
{
    SpirvModule *module = viewer->session->module->spirv;
    ModuleText *text = &current_run(viewer)->texts[language];
    if (!text->made && language == LANGUAGE_GLSL)
        listing_by_instruction(&module->words, &text->lines, &text->error);
    for (uint32_t i = 0;
         !text->made && language == LANGUAGE_SPIRV && i < module->instructions.count; i++)
        VEC_PUSH(&text->lines, (SpirvLine){alloc_string(spirv_instruction_text(module, i)),
                                           LINE_OPERATION, .pc = i});
    text->made = true;
    return text;
}

int64_t foreign_pc(const ForeignRun *run, const SpirvLine *line)
{
    return line->role != LINE_SUPPORT && line->pc < run->matching.pcs.count
               ? run->matching.pcs.items[line->pc]
               : NO_PC;
}

// Once the dispatch has ended, the waves are group 0's.
static uint64_t group_in_view(const Machine *machine)
{
    return machine->finished ? 0 : machine->group_index;
}

Visit foreign_visit(const Viewer *viewer, const ForeignRun *run)
{
    const Session *session = viewer->session;
    const Machine *machine = session->machine;
    uint32_t wave = group_in_view(machine) * machine->wave_count + session->wave;
    const Divergence *fault = viewer_divergence_before(viewer, machine->step);
    int64_t pc = viewer_pc(viewer, viewer->cursor);
    bool wants_next =
        session_wave(session)->address == viewer->cursor && !(fault && fault->pc == pc);
    Visit visit = {0};
    VEC_EACH (each, &run->visits) {
        if (each->wave != wave || each->pc != pc)
            continue;
        if (!visit.count || each->step < machine->step ||
            (wants_next && visit.step < machine->step))
            visit = (Visit){each->step,       visit.count,      visit.count,
                            visit.busy_count, visit.busy_count, each->has_lanes};
        visit.count++;
        visit.busy_count += each->has_lanes;
    }
    return visit;
}

// Many modules branch round code for which EXEC is 0, and so run it less often than the guest does.
static const SpirvStep *find_step(const ForeignRun *run, Visit visit, uint32_t instruction,
                                  uint32_t subgroup)
{
    const SpirvStep *same = NULL, *busy = NULL;
    uint32_t count = 0;
    for (uint32_t n = run->first.items[instruction]; n; n = run->next.items[n - 1]) {
        const SpirvStep *step = &run->result.steps.items[n - 1];
        if (step->subgroup != subgroup)
            continue;
        same = count == visit.index ? step : same;
        busy = count == visit.busy_index && visit.has_lanes ? step : busy;
        count++;
    }
    return count == visit.busy_count ? busy : same;
}

IdValues foreign_values(const Viewer *viewer, const ForeignRun *run, Visit visit,
                        uint32_t instruction)
{
    const Session *session = viewer->session;
    unsigned lanes = viewer->code.target.wave_size, size = run->result.subgroup_size;
    uint32_t first = session->wave * lanes;
    IdValues values = {0};
    const SpirvStep *step = NULL;
    for (unsigned lane = 0; visit.count && instruction < run->first.count && lane < lanes &&
                            first + lane < run->group_invocations;
         lane++) {
        uint32_t invocation =
            group_in_view(session->machine) * run->group_invocations + first + lane;
        if (!lane || invocation % size == 0)
            step = find_step(run, visit, instruction, invocation / size);
        if (step)
            id_values_take(&values, lane, &run->result, step, invocation % size);
    }
    return values;
}
