// Takes the worst wrong output that is left, again and again, and has a repair found for it.
#include "search.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/progress.h"

enum {
    MOST_ROUNDS = 24,
    MOST_TRIALS = 400, // after which suspects are only named
};

bool repair_search_open(RepairSearch *search, Pair *pair, Error *error)
{
    *search =
        (RepairSearch){pair, .states = alloc_zeroed(pair->states.count + 1, sizeof(StateProgress))};
    for (size_t i = 0; i < pair->states.count; i++) {
        PairState *state = &pair->states.items[i];
        if (!pair_module_result(state, error))
            return false;
        VEC_APPEND(&search->states[i].wrong, state->wrong.items, state->wrong.count);
        search->states[i].weight = wrong_weight(&state->wrong);
    }
    return true;
}

void repair_search_close(RepairSearch *search)
{
    for (size_t i = 0; i < search->pair->states.count; i++) {
        module_values_close(&search->states[i].values);
        VEC_FREE(&search->states[i].wrong);
    }
    free(search->states);
    VEC_FREE(&search->repairs);
    VEC_FREE(&search->blames);
    map_free(&search->given_up, NULL);
}

GroupHistory repair_search_history(RepairSearch *search, size_t index, uint32_t invocation)
{
    PairState *state = &search->pair->states.items[index];
    ModuleValues *values = &search->states[index].values;
    if (!values->run)
        module_values_open(values, search->pair->module->spirv,
                           pair_module_result(state, &(Error){0}));
    uint32_t in_group = pair_invocation(state, 1, 0, 0);
    GroupHistory history = {values, invocation / in_group,
                            .lane =
                                invocation % in_group % state->launch->program->target.wave_size};
    repairs_record(&search->repairs, state, &history);
    return history;
}

static uint64_t writer_key(const WrongOutput *output)
{
    return hash_mix(output->is_placed ? output->pc : -1) + 2 * output->kind + is_slight(output);
}

bool is_given_up(const RepairSearch *search, const WrongOutput *output)
{
    return search->given_up.count && map_get(&search->given_up, writer_key(output));
}

// A gross error hides a slight one, and a store that goes astray spoils others.
static unsigned urgency(const WrongOutput *output)
{
    static const uint8_t by_how[] = {
        [OUTPUT_MISSING] = 4, [OUTPUT_WRONG] = 3, [OUTPUT_UNDEFINED] = 2, [OUTPUT_STRAY] = 1};
    return is_slight(output) ? 1 : 1 + by_how[output->how] + (output->kind == OUTPUT_SURVIVAL);
}

// The earliest of the most urgent; of its lanes a middle one, as the first have dull values.
static const WrongOutput *choose_output(const RepairSearch *search, const WrongOutputs *wrong)
{
    const WrongOutput *best = NULL;
    size_t alike = 0;
    VEC_EACH (output, wrong)
        if (!is_given_up(search, output) &&
            (!best || urgency(output) > urgency(best) ||
             (urgency(output) == urgency(best) && output->step < best->step)))
            best = output;
    VEC_EACH (output, wrong)
        alike += best && output->step == best->step && urgency(output) == urgency(best) &&
                 output->kind == best->kind;
    alike = (alike + 2) / 3;
    VEC_EACH (output, wrong)
        if (best && output->step == best->step && urgency(output) == urgency(best) &&
            output->kind == best->kind && !--alike)
            return output;
    return NULL;
}

// Ordinary states go first even with slight errors, which edge states would blow up.
static bool choose_inquiry(const RepairSearch *search, Inquiry *inquiry)
{
    unsigned best = 0;
    for (size_t i = 0; i < search->pair->states.count; i++) {
        PairState *state = &search->pair->states.items[i];
        const WrongOutput *output = choose_output(search, &search->states[i].wrong);
        unsigned merit = !output ? 0
                                 : 1 + (output->kind != OUTPUT_END) + 2 * !is_slight(output) +
                                       4 * !state->is_edge;
        if (merit > best)
            *inquiry = (Inquiry){state, &search->repairs, &search->states[i].wrong, *output,
                                 .is_slight = is_slight(output)};
        best = MAX(best, merit);
    }
    return best;
}

// Moves and what only feeds an address leave no value even in a right module, so a lacked result
// that later ones follow comes first.
static const SuspectStep *guess(const Inquiry *inquiry)
{
    const SuspectStep *first[SUSPECT_KINDS] = {0}, *vector = NULL;
    VEC_EACH (suspect, &inquiry->suspects) {
        bool is_nearer =
            !first[suspect->kind] || suspect->distance < first[suspect->kind]->distance;
        first[suspect->kind] = is_nearer ? suspect : first[suspect->kind];
        if (!vector && suspect->kind == SUSPECT_LACKED &&
            step_values(&inquiry->history, suspect->step)->at.in == IN_VECTOR)
            vector = suspect;
    }
    for (SuspectKind kind = 0; !vector && kind < SUSPECT_KINDS; kind++)
        vector = first[kind];
    return vector;
}

static void blame_output(RepairSearch *search, Inquiry *inquiry)
{
    size_t state = inquiry->state - search->pair->states.items;
    inquiry->history = repair_search_history(search, state, inquiry->output.invocation);
    inquiry->suspects = slice_suspects(&inquiry->history, &inquiry->output);
    const SuspectStep *suspect = guess(inquiry);
    Blame blame = {CERTAINTY_GUESS, .state = state, .output = inquiry->output,
                   .is_slight = inquiry->is_slight};
    const Program *program = inquiry->state->launch->program;
    blame.address = suspect ? suspect->step->address : program_address(program, inquiry->output.pc);
    blame.step = suspect ? suspect->step->step : inquiry->output.step;
    if (search->trials < MOST_TRIALS && find_repair(search, inquiry, &blame))
        blame.certainty = CERTAINTY_LIKELY;
    VEC_PUSH(&search->blames, blame);
    if (blame.certainty == CERTAINTY_GUESS)
        map_put(&search->given_up, writer_key(&inquiry->output), search);
    VEC_FREE(&inquiry->suspects);
    group_history_free(&inquiry->history);
}

static void weigh_state(RepairSearch *search, size_t index)
{
    StateProgress *state = &search->states[index];
    state->weight = weigh_repairs(search, index, &state->wrong);
    if (!state->weight)
        return;
    WrongOutputs other = {0};
    pair_switch_fusing(&search->pair->states.items[index]);
    uint64_t weight = weigh_repairs(search, index, &other);
    if (weight < state->weight) {
        VEC_FREE(&state->wrong);
        *state = (StateProgress){state->values, other, weight};
    } else {
        pair_switch_fusing(&search->pair->states.items[index]);
        VEC_FREE(&other);
    }
}

static bool weigh_states(RepairSearch *search)
{
    bool all_agree = true;
    for (size_t i = 0; i < search->pair->states.count; i++) {
        StateProgress *state = &search->states[i];
        weigh_state(search, i);
        all_agree &= !state->weight && !state->wrong.count;
        state->weight = state->weight == UINT64_MAX ? 0 : state->weight;
    }
    return all_agree;
}

// An early repair may have mended by chance what a later one mends for good. But to borrow a
// value hides whatever went wrong before it.
static void drop_needless(RepairSearch *search)
{
    WrongOutputs wrong = {0};
    for (size_t n = 0; n + 1 < search->repairs.count;) {
        Repairs all = search->repairs, others = {0};
        VEC_APPEND(&others, all.items, all.count);
        VEC_REMOVE(&others, n);
        search->repairs = others;
        bool is_needless = true;
        VEC_EACH (other, &others)
            is_needless &= !other->borrows || all.items[n].borrows;
        size_t count = search->pair->states.count, first = search->blames.items[n].state;
        for (size_t i = 0; is_needless && i < count; i++)
            is_needless = !weigh_repairs(search, (first + i) % count, &wrong);
        search->repairs = is_needless ? others : all;
        free(is_needless ? all.items : others.items);
        if (is_needless)
            VEC_REMOVE(&search->blames, n);
        else
            n++;
    }
    VEC_FREE(&wrong);
}

// Whether the repairs leave an instruction as it was, since the last of them undoes the others.
static bool is_restored(const RepairSearch *search, uint64_t address)
{
    const Program *program = search->pair->origins->program;
    const Repair *last = NULL;
    VEC_EACH (repair, &search->repairs) {
        if (repair->address == address && repair->borrows)
            return false;
        last = repair->address == address ? repair : last;
    }
    Inst own;
    return last && program_decode(program, program_pc(program, address), &own) &&
           variant_is(&last->variant, &own);
}

// One blame always stays, as the outputs do differ.
static void acquit_restored(RepairSearch *search)
{
    for (size_t n = search->blames.count; n-- > 0 && search->blames.count > 1;)
        if (search->blames.items[n].certainty != CERTAINTY_GUESS &&
            is_restored(search, search->blames.items[n].address))
            VEC_REMOVE(&search->blames, n);
}

// Whether the module lacks most of what the guest computes, even with the repairs.
static bool lacks_most_values(RepairSearch *search)
{
    const Blame *first = search->blames.items;
    GroupHistory history = repair_search_history(search, first->state, first->output.invocation);
    Map computed = {0}, lacked = {0};
    VEC_EACH (step, &history.steps) {
        const GuestResult *value = step_values(&history, step);
        if (!step->value_count || value->at.in != IN_VECTOR || value->is_output ||
            may_be_unused(step->opcode) || step->opcode == OP_v_mov_b32)
            continue;
        map_put(&computed, step->address, step);
        if (value->lacking)
            map_put(&lacked, step->address, step);
    }
    bool lacks_most = 2 * lacked.count > computed.count;
    map_free(&computed, NULL);
    map_free(&lacked, NULL);
    group_history_free(&history);
    return lacks_most;
}

// One fault may take one kind of work for another, but a repair would have found that.
static bool check_kinship(RepairSearch *search, Error *error)
{
    const Pair *pair = search->pair;
    unsigned most = search->given_up.count ? 1 : 2;
    return !search->blames.count || !pair->module->emulator || !pair->module->path ||
           layout_count_unlikenesses(pair->layout) <= most || !lacks_most_values(search) ||
           fail(error, ERROR_UNCHECKED,
                "the module seems to be of another shader, as it does other work and lacks most of "
                "the guest's values; empty the folder, and dump again");
}

bool repair_search_run(RepairSearch *search, Error *error)
{
    Inquiry inquiry;
    bool all_agree = false;
    for (unsigned round = 0; round < MOST_ROUNDS && choose_inquiry(search, &inquiry); round++) {
        if (!progress_tick("finding the instruction", round, 0, error))
            return false;
        blame_output(search, &inquiry);
        if (VEC_LAST(&search->blames).certainty == CERTAINTY_GUESS && !check_kinship(search, error))
            return false;
        all_agree = weigh_states(search);
    }
    if (!check_kinship(search, error))
        return false;
    bool is_idle = true;
    VEC_EACH (state, &search->pair->states)
        is_idle &= pair_guest_was_idle(state);
    if (all_agree && !search->given_up.count)
        drop_needless(search);
    acquit_restored(search);
    // Any repair that makes the guest spin, or turns all its lanes off, matches a module that does
    // so.
    VEC_EACH (blame, &search->blames) {
        blame->rival_count *= all_agree;
        if (all_agree && blame->certainty == CERTAINTY_LIKELY && !blame->rival_count &&
            !blame->may_hide && !is_idle && blame->output.kind != OUTPUT_END)
            blame->certainty = CERTAINTY_CONFIRMED;
    }
    return progress_tick("finding the instruction", 0, 0, error);
}
