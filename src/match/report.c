// Turns the search's answers into divergences: the inputs, both results, and the module's code.
#include <inttypes.h>

#include "base/bits.h"
#include "base/progress.h"
#include "match/match.h"
#include "search.h"

enum { MOST_LINES = 12, MOST_WORDS = 1024, MOST_SEVERITY = 4 };

// Catches the guest at the first step where an instruction's repairs make a difference.
typedef struct {
    const Blame *blame;
    bool differs, borrowed;
    uint64_t step;
    uint64_t count;     // of such steps
    Machine *repaired;  // just after it
    Machine *unchanged; // the same without those repairs
    unsigned wave;
    StepRecord record;
} Witness;

static bool compare_meanings(void *context, const Machine *machine, const Lifted *original,
                             const Lifted *lifted)
{
    Witness *w = context;
    Step preview;
    w->differs = false;
    if (original->address != w->blame->address || lifted == original ||
        !machine_preview(machine, original, UINT64_MAX, &preview))
        return true;
    uint64_t effect = step_effect(&preview);
    w->differs =
        machine_preview(machine, lifted, UINT64_MAX, &preview) && step_effect(&preview) != effect;
    return true;
}

static bool keep_repaired(void *context, const Step *step)
{
    Witness *w = context;
    if (step->lifted->address == w->blame->address && (w->differs || w->borrowed) && !w->count++) {
        w->step = step->step;
        w->wave = step->wave->index;
        machine_copy(w->repaired, step->machine);
    }
    return true;
}

static bool record_unchanged(void *context, const Machine *machine, const Lifted *original,
                             const Lifted *lifted)
{
    (void)lifted;
    Witness *w = context;
    bool is_time = w->count ? machine->step == w->step
                            : machine->step >= w->step && original->address == w->blame->address;
    if (is_time) {
        machine_copy(w->unchanged, machine);
        step_record_step(&w->record, w->unchanged, &(Error){0});
    }
    return !is_time;
}

static void watch(const RepairSearch *search, Witness *w)
{
    PairState *state = &search->pair->states.items[w->blame->state];
    WrongOutputs wrong = {0};
    Repairs others = {0};
    VEC_EACH (repair, &search->repairs)
        if (repair->address != w->blame->address)
            VEC_PUSH(&others, *repair);
    if (others.count < search->repairs.count)
        repairs_try(&search->repairs, state,
                    &(RepairWatcher){compare_meanings, keep_repaired, w, &w->borrowed}, &wrong,
                    &(Error){0});
    // Later repairs may have changed the way to a guess's step.
    for (unsigned tries = 0; tries < 2 && !w->record.before; tries++) {
        w->step = w->count ? w->step : tries ? 0 : w->blame->step;
        repairs_try(&others, state, &(RepairWatcher){record_unchanged, .context = w}, &wrong,
                    &(Error){0});
    }
    if (!w->record.before) {
        machine_copy(w->unchanged, pair_start(state));
        step_record_step(&w->record, w->unchanged, &(Error){0});
    }
    VEC_FREE(&others);
    VEC_FREE(&wrong);
}

static bool describe_results(const Witness *w, Divergence *d)
{
    if (!w->count)
        return false;
    if (divergence_in_wave(&w->record, &w->repaired->waves[w->wave], d))
        return true;
    Differences words = {0};
    diff_memory(w->unchanged, w->repaired, MOST_WORDS, &words);
    if (words.count)
        divergence_in_memory(&w->record, words.items, words.count, d);
    free(words.items);
    return words.count;
}

static Location output_location(const WrongOutput *output)
{
    return output->kind == OUTPUT_MEMORY ? (Location){IN_MEMORY, output->where, 4}
           : output->kind == OUTPUT_GDS  ? (Location){IN_GDS, output->where, 4}
           : output->kind == OUTPUT_EXPORT
               ? (Location){IN_VECTOR, (output->where & ~UINT64_C(3)) + output->channel, 1}
               : (Location){IN_STATUS, 0, 0};
}

// With no value of the module's for the instruction, the wrong output is what there is to show.
static void describe_output(const Witness *w, const PairState *state, Divergence *d)
{
    const WrongOutput *output = &w->blame->output;
    bool ends = output->kind == OUTPUT_END || output->expected;
    divergence_in_outcome(
        &w->record, ends != (output->kind == OUTPUT_END) ? OUTCOME_GOES_ON : OUTCOME_ENDED,
        ends != (output->kind == OUTPUT_END) ? OUTCOME_ENDED : OUTCOME_GOES_ON, d);
    if (output->kind > OUTPUT_EXPORT)
        return;
    unsigned lane = output->invocation % pair_invocation(state, 1, 0, 0) % w->record.uops.wave_size;
    Text place = {0};
    location_name(d->at = output_location(output), state->launch, &place);
    free(d->place);
    d->place = text_take(&place);
    d->show = output->show;
    d->per_lane = true;
    d->lanes = UINT64_C(1) << lane;
    d->expected[lane] = output->expected;
    d->actual[lane] = output->actual;
    d->addresses[lane] = output->where;
    d->cause = output->how == OUTPUT_MISSING ? CAUSE_NOT_WRITTEN
               : output->how == OUTPUT_STRAY ? CAUSE_STRAY_WRITE
                                             : CAUSE_UNKNOWN;
}

static char *describe_effect(const WrongOutput *output, const Launch *launch)
{
    if (output->kind == OUTPUT_END)
        return alloc_string("the module never ends");
    if (output->kind == OUTPUT_SURVIVAL)
        return alloc_printf("the module %s pixel %u", output->actual ? "keeps" : "discards",
                            output->invocation);
    Text text = {0};
    Location at = output_location(output);
    location_name(at, launch, &text);
    if (output->kind == OUTPUT_EXPORT)
        text_printf(&text, " of %s %u", launch->stage == STAGE_PIXEL ? "pixel" : "vertex",
                    output->invocation);
    if (output->how == OUTPUT_MISSING || output->how == OUTPUT_UNDEFINED) {
        text_add(&text, output->how == OUTPUT_MISSING ? " isn't written" : " is undefined");
    } else {
        text_add(&text, " is ");
        value_print(at, output->show, output->actual, &text);
    }
    text_add(&text, output->how == OUTPUT_STRAY ? ", and should stay " : ", and should be ");
    value_print(at, output->show, output->expected, &text);
    return text_take(&text);
}

static void add_line(SpirvModule *module, uint32_t index, Strings *lines)
{
    VEC_PUSH(lines, alloc_string(spirv_instruction_text(module, index)));
}

// Those that only move values about go first, if there are too many.
static void add_lines(SpirvModule *module, const Matching *matching, Divergence *d)
{
    size_t all = 0, computing = 0;
    for (size_t i = 0; i < matching->pcs.count; i++) {
        all += matching->pcs.items[i] == d->pc;
        computing +=
            matching->pcs.items[i] == d->pc && !spirv_only_moves(module->instructions.items[i].op);
    }
    bool is_brief = all > MOST_LINES && computing;
    size_t skipped = is_brief ? computing - MIN(computing, MOST_LINES) : all - MIN(all, MOST_LINES);
    for (size_t i = 0; i < matching->pcs.count; i++)
        if (matching->pcs.items[i] == d->pc &&
            !(is_brief && spirv_only_moves(module->instructions.items[i].op)) &&
            (!skipped || !skipped--))
            add_line(module, i, &d->spirv);
}

static void describe_undefined(SpirvModule *module, PairState *state, const WrongOutput *output,
                               Divergence *d)
{
    const SpirvRemark *remark =
        &pair_module_result(state, &(Error){0})->remarks.items[output->undefined - 1];
    free(d->deed);
    d->deed =
        alloc_printf("gives an undefined value, as the module %s", spirv_remark_text(remark->kind));
    strings_free(&d->spirv);
    add_line(module, remark->instruction, &d->spirv);
}

static void describe_repairs(const RepairSearch *search, const Witness *w, Divergence *d)
{
    const InstVariant *variant = NULL;
    bool borrows = false;
    VEC_EACH (repair, &search->repairs)
        if (repair->address == w->blame->address) {
            variant = repair->borrows ? variant : &repair->variant;
            borrows |= repair->borrows;
        }
    d->count = MAX(w->count, 1);
    if (!variant || borrows)
        return;
    d->deed = variant_deed(variant, &w->record.inst);
    d->computed_as = variant_text(variant, w->record.launch->program->target);
    if (variant->kind == VARIANT_ROUNDING)
        d->cause = CAUSE_ROUNDING_MODE;
    else if (d->cause > CAUSE_UNKNOWN && d->cause <= CAUSE_PRECISION &&
             d->cause != CAUSE_NAN_HANDLING)
        d->cause = CAUSE_UNKNOWN; // it only looked like a quirk of floats
    free(d->detail);
    d->detail = NULL;
}

static void describe_rivals(const Witness *w, Divergence *d)
{
    const Program *program = w->record.launch->program;
    Text text = {0};
    for (unsigned i = 0; i < w->blame->rival_count; i++) {
        const InstVariant *variant = &w->blame->rivals[i].variant;
        uint64_t address = w->blame->rivals[i].address;
        const Inst *inst = &machine_lifted(w->unchanged, address, 0)->inst;
        char *deed = variant_deed(variant, inst);
        text_printf(&text, "%s the %s at 0x%" PRIx64 " %s",
                    i ? ", or if" : "the module would do the same if",
                    opcode_info(inst->opcode)->name, program_pc(program, address), deed);
        free(deed);
    }
    if (w->blame->certainty == CERTAINTY_LIKELY) {
        free(d->detail);
        d->detail = w->blame->rival_count ? text_take(&text) : NULL;
    }
}

static void add_history(RepairSearch *search, size_t state, uint32_t invocation, Matching *matching)
{
    GroupHistory history = repair_search_history(search, state, invocation);
    matching_add_history(matching, &history, search->pair->states.items[state].launch->program);
    group_history_free(&history);
}

static bool add_divergence(RepairSearch *search, const Blame *blame, const Matching *matching,
                           Divergences *found, Error *error)
{
    PairState *state = &search->pair->states.items[blame->state];
    Witness w = {blame, .repaired = machine_create(state->launch, error)};
    w.unchanged = w.repaired ? machine_create(state->launch, error) : NULL;
    if (w.unchanged)
        watch(search, &w);
    bool ok = w.unchanged && progress_tick("finding the instruction", 0, 0, error);
    if (ok) {
        Divergence d;
        if (!describe_results(&w, &d))
            describe_output(&w, state, &d);
        describe_repairs(search, &w, &d);
        describe_rivals(&w, &d);
        add_lines(search->pair->module->spirv, matching, &d);
        // What the module leaves out has no lines, so the one that writes the output stands in.
        if (!d.spirv.count && blame->output.instruction && blame->output.how == OUTPUT_WRONG &&
            d.cause == CAUSE_ROUNDING_MODE)
            add_line(search->pair->module->spirv, blame->output.instruction, &d.spirv);
        if (blame->output.how == OUTPUT_UNDEFINED && !d.computed_as)
            describe_undefined(search->pair->module->spirv, state, &blame->output, &d);
        d.certainty = blame->certainty;
        d.effect = describe_effect(&blame->output, state->launch);
        d.seed = state->seed;
        VEC_PUSH(found, d);
    }
    step_record_free(&w.record);
    machine_free(w.repaired);
    machine_free(w.unchanged);
    return ok;
}

// Another fault can keep a V#'s format from being fitted, and its loads then seem wrong too.
static bool has_guessed_format(const RepairSearch *search, const Divergence *d)
{
    VEC_EACH (format, &search->pair->layout->formats)
        if (format->access->pc == d->pc)
            return true;
    return false;
}

// By how much it changes, and then by how ordinary the state is that shows it. A fault that takes
// a NaN to show comes after even a rounding.
static unsigned severity(const RepairSearch *search, const Blame *blame, const Divergence *d)
{
    bool is_edge = search->pair->states.items[blame->state].is_edge;
    if ((is_edge && d->cause >= CAUSE_DENORMAL_FLUSHED && d->cause <= CAUSE_ZERO_SIGN) ||
        has_guessed_format(search, d))
        return 0;
    return 1 + 2 * !(blame->is_slight || d->cause == CAUSE_ROUNDING_MODE) + !is_edge;
}

// Whatever is wrong with a value or a mask, a change to the store or export could hide it. So such
// a change comes after any other of its severity, and isn't sure.
static void put_writers_last(Divergences *all, const Bytes *is_writer, Bytes *levels)
{
    unsigned explained = 0;
    for (size_t i = 0; i < all->count; i++)
        explained |= (!is_writer->items[i] && all->items[i].certainty != CERTAINTY_GUESS)
                     << levels->items[i];
    for (size_t i = 0; i < all->count; i++) {
        bool may_hide = is_writer->items[i] && explained >> levels->items[i] & 1;
        levels->items[i] = 2 * levels->items[i] + !may_hide;
        if (may_hide && all->items[i].certainty == CERTAINTY_CONFIRMED)
            all->items[i].certainty = CERTAINTY_LIKELY;
    }
}

static bool is_at_writer(const RepairSearch *search, const Blame *blame)
{
    const Program *program = search->pair->origins->program;
    Inst inst;
    int64_t pc = program_pc(program, blame->address);
    return pc >= 0 && pc < program->code_size && program_decode(program, pc, &inst) &&
           (inst.encoding == ENC_EXP || opcode_has(inst.opcode, OPF_STORE));
}

static bool is_reported(const Divergences *found, int64_t pc)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].pc == pc)
            return true;
    return false;
}

static bool add_divergences(RepairSearch *search, Matching *matching, Divergences *found,
                            Error *error)
{
    uint64_t matched = 0;
    VEC_EACH (blame, &search->blames) {
        if (!(matched >> blame->state % 64 & 1))
            add_history(search, blame->state, blame->output.invocation, matching);
        matched |= UINT64_C(1) << blame->state % 64;
    }
    Divergences all = {0};
    Bytes levels = {0}, is_writer = {0};
    bool ok = true;
    VEC_EACH (blame, &search->blames) {
        const Program *program = search->pair->states.items[blame->state].launch->program;
        if (ok && !is_reported(&all, program_pc(program, blame->address)) &&
            (ok = add_divergence(search, blame, matching, &all, error))) {
            VEC_PUSH(&levels, severity(search, blame, &VEC_LAST(&all)));
            VEC_PUSH(&is_writer, is_at_writer(search, blame));
        }
    }
    put_writers_last(&all, &is_writer, &levels);
    for (unsigned level = 2 * (MOST_SEVERITY + 1); level-- > 0;)
        for (size_t i = 0; i < all.count; i++)
            if (levels.items[i] == level)
                VEC_PUSH(found, all.items[i]);
    VEC_FREE(&all);
    VEC_FREE(&levels);
    VEC_FREE(&is_writer);
    return ok;
}

bool match_pair(Pair *pair, Divergences *found, Matching *matching, Error *error)
{
    if (!matching && !pair_differs(pair))
        return true;
    RepairSearch search;
    Matching own = {0};
    bool ok = repair_search_open(&search, pair, error) && repair_search_run(&search, error) &&
              add_divergences(&search, matching ?: &own, found, error);
    for (size_t state = 0; ok && matching && state < pair->states.count; state++)
        add_history(&search, state, 0, matching);
    matching_free(&own);
    repair_search_close(&search);
    return ok;
}
