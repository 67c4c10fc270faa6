// Says where a state's outputs differ, what was assumed, and what was allowed for.
#include <inttypes.h>

#include "runs.h"

static void add_leeway(const PairRuns *runs, Comparison *comparison)
{
    static const char *const words[LEEWAY_COUNT] = {
        [LEEWAY_FUSING] = "a multiply-add is fused on one side alone, as Vulkan allows",
        [LEEWAY_PRECISION] = "some results differ within Vulkan's precision",
        [LEEWAY_FILTER] = "some texels are filtered otherwise, within Vulkan's precision",
        [LEEWAY_DENORMAL] = "some denormals are flushed on one side alone",
        [LEEWAY_NAN] = "some NaNs have other bits",
        [LEEWAY_ZERO] = "some zeros have the other sign",
        [LEEWAY_ORDER] = "lanes store to one place, and Vulkan lets any of them win",
    };
    for (Leeway leeway = 0; leeway < LEEWAY_COUNT; leeway++) {
        comparison->tolerated += runs->leeway.count[leeway];
        if (runs->leeway.count[leeway])
            text_printf(&comparison->notes, "%s\n", words[leeway]);
    }
    if (runs->undefined.count)
        text_add(&comparison->notes, "some outputs come from registers or LDS that the guest never "
                                     "wrote, and were not compared\n");
}

static void add_remark(const Pair *pair, const SpirvRemark *remark, Text *text)
{
    const SpirvInstruction *instruction =
        &pair->module->spirv->instructions.items[remark->instruction];
    text_printf(text, "Op%s %s", spirv_op_name(instruction->op), spirv_remark_text(remark->kind));
    if (instruction->result)
        text_printf(text, " (at %%%u)", instruction->result);
}

// One for each kind, and the same one in every state if it can be.
static void add_remarks(const Pair *pair, const SpirvResult *result, Text *notes)
{
    uint64_t told = UINT64_C(1) << REMARK_FMA | UINT64_C(1) << REMARK_OUT_OF_BOUNDS |
                    UINT64_C(1) << REMARK_FAR_PLACE;
    VEC_EACH (state, &pair->states) {
        const SpirvResult *other = &state->runs->module.result;
        VEC_EACH (remark, &other->remarks) {
            if (!remark->reaches_output || spirv_remark_taints(remark->kind) ||
                told >> remark->kind & 1)
                continue;
            told |= UINT64_C(1) << remark->kind;
            if (other != result)
                continue;
            text_add(notes, "the module's ");
            add_remark(pair, remark, notes);
            text_add(notes, "\n");
        }
    }
}

// ---- Divergences.

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_instruction(const void *a, const void *b)
{
    const WrongOutput *first = a, *second = b;
    return order(second->is_placed, first->is_placed) ?: order(first->pc, second->pc)
           ?: order(first->step, second->step) ?: order(second->kind, first->kind)
           ?: order(first->where, second->where) ?: order(first->channel, second->channel)
           ?: order(first->invocation, second->invocation);
}

static int by_step(const void *a, const void *b)
{
    return order(((const Divergence *)a)->step, ((const Divergence *)b)->step);
}

static void describe_memory(const StepRecord *record, const WrongOutput *outputs, size_t count,
                            Divergence *d)
{
    Differences words = {0};
    for (size_t i = 0; i < count && outputs[i].step == outputs->step; i++)
        VEC_PUSH(&words, (Difference){{outputs[i].kind == OUTPUT_GDS ? IN_GDS : IN_MEMORY,
                                       outputs[i].where, 4},
                                      outputs[i].expected,
                                      outputs[i].actual,
                                      0});
    divergence_in_memory(record, words.items, words.count, d);
    free(d->detail);
    d->detail = alloc_printf(
        outputs->is_placed ? "seen at the end; %zu wrong word%s last stored here"
                           : "seen at the end; %zu word%s changed that no instruction stores to",
        count, count == 1 ? " was" : "s were");
    VEC_FREE(&words);
}

static void describe_lanes(const PairRuns *runs, const StepRecord *record,
                           const WrongOutput *outputs, size_t count, Divergence *d)
{
    divergence_in_outcome(record, OUTCOME_ENDED, OUTCOME_GOES_ON, d);
    if (outputs->kind == OUTPUT_END) {
        d->detail = alloc_string("the module doesn't end");
        return;
    }
    Text place = {0};
    if (outputs->kind == OUTPUT_EXPORT) {
        export_target_name((outputs->where - REG_EXPORT) / 4, &place);
        text_printf(&place, ".%c", "xyzw"[outputs->channel]);
        d->at = register_location(true, outputs->where, 1);
        d->cause = CAUSE_UNKNOWN;
    } else {
        text_add(&place, "survivors");
        d->at = register_location(true, REG_EXPORT + 4 * EXPORT_NULL, 1);
        d->cause = CAUSE_WRONG_MASK;
    }
    free(d->place);
    d->place = text_take(&place);
    d->per_lane = true;
    for (const WrongOutput *output = outputs; output < outputs + count; output++) {
        unsigned lane = output->invocation % runs->group_invocations % record->uops.wave_size;
        if (output->step != outputs->step || output->where != outputs->where ||
            output->channel != outputs->channel)
            break;
        d->lanes |= UINT64_C(1) << lane;
        d->expected[lane] = output->expected;
        d->actual[lane] = output->actual;
    }
}

static void refine_cause(const Pair *pair, const PairRuns *runs, const WrongOutput *outputs,
                         size_t count, Divergence *d)
{
    bool is_missing = true;
    d->show = outputs->show;
    for (size_t i = 0; i < count; i++) {
        is_missing &= outputs[i].how == OUTPUT_MISSING;
        d->count += i && outputs[i].step != outputs[i - 1].step;
    }
    if (is_missing)
        d->cause = CAUSE_NOT_WRITTEN;
    if (outputs->how != OUTPUT_UNDEFINED)
        return;
    Text text = {0};
    text_add(&text, "the value is undefined, as the module's ");
    add_remark(pair, &runs->module.result.remarks.items[outputs->undefined - 1], &text);
    free(d->detail);
    d->detail = text_take(&text);
}

// The outputs are those of one instruction, of which the record shows the earliest step's. What no
// instruction wrote is put down to the last step, after which it's seen.
static bool add_divergence(const Pair *pair, PairRuns *runs, const WrongOutput *outputs,
                           size_t count, Divergences *found, Error *error)
{
    Machine *machine = runs->guest.machine;
    uint64_t step = outputs->is_placed ? MIN(outputs->step, runs->steps - 1) : runs->steps - 1;
    StepRecord record = {0};
    bool ok = machine_seek(machine, step, error).reason != STOP_INTERRUPTED &&
              step_record_step(&record, machine, error);
    if (ok) {
        Divergence d;
        if (outputs->kind <= OUTPUT_GDS)
            describe_memory(&record, outputs, count, &d);
        else
            describe_lanes(runs, &record, outputs, count, &d);
        refine_cause(pair, runs, outputs, count, &d);
        VEC_PUSH(found, d);
    }
    step_record_free(&record);
    return ok;
}

static bool add_divergences(const Pair *pair, PairRuns *runs, const WrongOutputs *wrong,
                            Divergences *found, Error *error)
{
    WrongOutput *sorted = alloc_copy(wrong->items, wrong->count * sizeof *sorted),
                *end = sorted + wrong->count;
    qsort(sorted, wrong->count, sizeof *sorted, by_instruction);
    machine_copy(runs->guest.machine, runs->start);
    bool ok = true;
    for (const WrongOutput *first = sorted, *next = first; ok && first < end; first = next) {
        while (next < end && next->is_placed == first->is_placed && next->pc == first->pc)
            next++;
        ok = add_divergence(pair, runs, first, next - first, found, error);
    }
    free(sorted);
    if (found->count)
        qsort(found->items, found->count, sizeof(Divergence), by_step);
    return ok;
}

static void tally_outputs(const PairRuns *runs, OutputTallies *tallies)
{
    VEC_EACH (store, &runs->guest.stores)
        if (store->bytes == 4)
            output_tallies_count(tallies, store->pc, 0, store->show, store->value);
    const GuestValue *value = runs->guest.exports;
    VEC_EACH (rule, &runs->layout->outputs) {
        bool is_high = rule->packing && rule->channel % 2;
        for (uint32_t n = 0; value && n < runs->invocations; n++, value++)
            if (value->is_written)
                output_tallies_count(tallies, value->pc, rule->channel, value->show,
                                     value->value >> 16 * (value->show == VALUE_2F16 && is_high));
    }
}

bool pair_report(const Pair *pair, PairState *state, const WrongOutputs *wrong,
                 Comparison *comparison, Error *error)
{
    PairRuns *runs = state->runs;
    comparison->steps = runs->steps;
    comparison->end = COMPARED_TO_END;
    add_leeway(runs, comparison);
    tally_outputs(runs, &comparison->outputs);
    add_remarks(pair, &runs->module.result, &comparison->notes);
    return !wrong || !wrong->count ||
           add_divergences(pair, runs, wrong, &comparison->divergences, error);
}

void pair_list_assumptions(const Pair *pair, Strings *phrases)
{
    const ModuleLayout *layout = pair->layout;
    if (pair->module->emulator)
        VEC_PUSH(phrases, alloc_printf("%s's bindings", pair->module->emulator->name));
    VEC_PUSH(phrases, alloc_printf("subgroups of %u", layout->subgroup_size));
    for (size_t i = 0; pair->states.items->seed && i < layout->assumed.count; i++)
        VEC_PUSH(phrases, alloc_string(layout->assumed.items[i]));
    VEC_EACH (phrase, &layout->mapped)
        VEC_PUSH(phrases, alloc_string(*phrase));
}
