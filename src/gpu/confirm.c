// Runs a launch on both sides, and explains where they differ.
//
// To learn what a dword rests on, the interpreter runs again with one open thing changed at a time.
// A difference that no such change can reach is the driver's.
#include <inttypes.h>
#include <math.h>

#include "confirming.h"

// The runs with rounding nudged don't reach the furthest that it could go. So a few times as far as
// they do is still agreement, and some more is still put down to rounding.
enum { NUDGED_RUNS = 10, SPREAD_ALLOWED = 4, SPREAD_EXCUSED = 16 };

typedef enum { OPEN_UNDEFINED, OPEN_ORDER, OPEN_SUBGROUPS, OPEN_SPECIALS, OPEN_PRECISION } Openness;

static const char *const open_things[] = {
    "an undefined value",
    "the order in which invocations run",
    "which invocations share a subgroup",
    "NaNs or infinities, with no SignedZeroInfNanPreserve",
    "rounding that Vulkan leaves open",
};

typedef struct {
    uint32_t bits;
    bool is_absent;      // an output that is unwritten, or of a fragment that is discarded
    uint8_t varies_with; // a bit for each Openness
    RemarkNumber cause;
    uint32_t writer; // an instruction, counting from 1
    float spread;
} ExpectedWord;

typedef struct {
    uint8_t *bytes;
    void *saved;
    size_t size;
} SavedBytes;

typedef struct {
    Confirming c;
    SpirvProgram *program;
    VEC(SavedBytes) memory;
    ExpectedWord *words;
} Judge;

void *confirming_alloc(Confirming *c, size_t count, size_t size)
{
    VEC_PUSH(&c->owned, alloc_zeroed(count + 1, size));
    return VEC_LAST(&c->owned);
}

DeviceObject confirming_keep(Confirming *c, DeviceObject object)
{
    VEC_PUSH(&c->objects, object);
    return object;
}

WatchedRange *confirming_watch(Confirming *c, WatchedKind kind, uint32_t index, size_t count)
{
    VEC_PUSH(&c->watched, (WatchedRange){kind, index, c->word_count, .count = count});
    c->word_count += count;
    return &VEC_LAST(&c->watched);
}

Dispatch confirming_dispatch(Confirming *c)
{
    size_t size = round_up(c->interface->push_bytes, 4);
    void *push = confirming_alloc(c, size, 1);
    if (c->launch.push_size)
        memcpy(push, c->launch.push, MIN(size, c->launch.push_size));
    const uint32_t *groups = c->launch.groups;
    return (Dispatch){c->shader,
                      c->bindings.items,
                      c->bindings.count,
                      push,
                      size,
                      {groups[0], groups[1], groups[2]}};
}

static void save(Judge *judge, uint8_t *bytes, size_t size)
{
    if (bytes && size)
        VEC_PUSH(
            &judge->memory,
            (SavedBytes){bytes, memcpy(confirming_alloc(&judge->c, size, 1), bytes, size), size});
}

static void restore(const Judge *judge)
{
    VEC_EACH (kept, &judge->memory)
        memcpy(kept->bytes, kept->saved, kept->size);
}

static const SpirvOutputScalar *output_at(const Confirming *c, const SpirvResult *result,
                                          const WatchedRange *range, size_t i)
{
    const StageSlot *slot = &c->interface->outputs.items[range->index];
    const SpirvOutput *output = spirv_result_output(result, slot->variable);
    return &output->values[i / slot->scalars * output->scalars + slot->first + i % slot->scalars];
}

static void observe_range(const Confirming *c, const SpirvResult *result, const WatchedRange *range,
                          uint32_t *words)
{
    if (range->kind == WATCH_BUFFER)
        memcpy(words, c->launch.buffers[range->index].bytes, c->launch.buffers[range->index].size);
    if (range->kind == WATCH_IMAGE)
        read_texels(c->launch.images[range->index].texture, 0, words);
    for (size_t i = 0; range->kind == WATCH_SURVIVAL && i < range->count; i++)
        words[i] = result->states.items[i] == INVOCATION_LIVE;
    for (size_t i = 0; range->kind == WATCH_OUTPUT && i < range->count; i++) {
        const StageSlot *slot = &c->interface->outputs.items[range->index];
        words[i] = output_at(c, result, range, i)->bits;
        if (slot->is_built_in && slot->built_in == SpvBuiltInFragDepth) // as the pipeline clamps it
            words[i] = f32_bits(fminf(fmaxf(f32_from_bits(words[i]), 0), 1));
    }
}

// Runs the launch, and gives the watched dwords. NULL if it fails.
static uint32_t *observe(Judge *judge, const SpirvLaunch *launch, SpirvResult *result)
{
    Confirming *c = &judge->c;
    uint32_t *words = spirv_run(judge->program, launch, result, c->error)
                          ? alloc_zeroed(c->word_count + 1, sizeof *words)
                          : NULL;
    for (size_t i = 0; words && i < c->watched.count; i++)
        observe_range(c, result, &c->watched.items[i], words + c->watched.items[i].first);
    restore(judge);
    return words;
}

// Fusing is a matter of rounding.
static void note_writer(const Confirming *c, ExpectedWord *word, uint32_t instruction,
                        RemarkNumber taint, RemarkNumber lean)
{
    word->writer = instruction + 1;
    if (taint || (lean && c->expected.remarks.items[lean - 1].kind != REMARK_FMA))
        word->cause = taint ? taint : lean;
}

// A texel's place isn't worked back from its offset, so an image's writes count for all of it.
static void note_writes(const Confirming *c, const WatchedRange *range, ExpectedWord *words)
{
    ExpectedWord image = {0};
    VEC_EACH (write, &c->expected.writes) {
        if (range->kind == WATCH_IMAGE && write->kind == WRITTEN_IMAGE &&
            write->resource == range->index)
            note_writer(c, &image, write->instruction, write->taint, write->lean);
        if (range->kind != WATCH_BUFFER || write->kind != WRITTEN_BUFFER)
            continue;
        uintptr_t offset = (uintptr_t)c->launch.buffers[write->resource].bytes + write->offset -
                           (uintptr_t)c->launch.buffers[range->index].bytes;
        for (size_t i = offset / 4; i < range->count && 4 * i < offset + write->size; i++)
            note_writer(c, &words[i], write->instruction, write->taint, write->lean);
    }
    for (size_t i = 0; range->kind == WATCH_IMAGE && i < range->count; i++)
        words[i] = (ExpectedWord){words[i].bits, .cause = image.cause, .writer = image.writer};
    for (size_t i = 0; range->kind == WATCH_OUTPUT && i < range->count; i++) {
        const SpirvOutputScalar *scalar = output_at(c, &c->expected, range, i);
        size_t invocation = i / (range->count / c->launch.invocations);
        words[i].is_absent =
            !scalar->is_written || c->expected.states.items[invocation] != INVOCATION_LIVE;
        note_writer(c, &words[i], scalar->instruction, scalar->taint, scalar->lean);
    }
}

static bool find_expected(Judge *judge)
{
    Confirming *c = &judge->c;
    uint32_t *bits = observe(judge, &c->launch, &c->expected);
    if (!bits)
        return false;
    judge->words = confirming_alloc(c, c->word_count, sizeof *judge->words);
    for (size_t i = 0; i < c->word_count; i++)
        judge->words[i].bits = bits[i];
    VEC_EACH (range, &c->watched)
        note_writes(c, range, judge->words + range->first);
    free(bits);
    return true;
}

static float distance(uint32_t a, uint32_t b)
{
    float apart = fabsf(f32_from_bits(a) - f32_from_bits(b));
    return a == b ? 0 : isnan(apart) ? INFINITY : apart;
}

// A run that no longer ends shows that everything rests on the change.
static bool vary(Judge *judge, const SpirvLaunch *launch, Openness openness)
{
    SpirvResult result = {0};
    uint32_t *bits = observe(judge, launch, &result);
    bool ok = bits || result.ran_out_of_steps;
    for (size_t i = 0; i < judge->c.word_count; i++) {
        ExpectedWord *word = &judge->words[i];
        if (!bits || bits[i] != word->bits)
            word->varies_with |= 1 << openness;
        if (openness == OPEN_PRECISION)
            word->spread = fmaxf(word->spread, bits ? distance(bits[i], word->bits) : INFINITY);
    }
    // A pixel that is discarded leaves no value at all.
    VEC_EACH (range, &judge->c.watched)
        for (size_t i = 0; bits && range->kind == WATCH_OUTPUT && i < range->count; i++)
            if (result.states.items[i / (range->count / launch->invocations)] != INVOCATION_LIVE)
                judge->words[range->first + i].varies_with |= 1 << openness;
    spirv_result_free(&result);
    free(bits);
    return ok;
}

static bool vary_all(Judge *judge)
{
    SpirvLaunch base = judge->c.launch;
    base.keeps_writes = false;
    SpirvLaunch undefined = base, reordered = base, regrouped = base, finite = base, nudged = base;
    finite.loses_specials = true;
    undefined.undefined_bits = ~base.undefined_bits;
    reordered.runs_backwards = true;
    if (judge->c.interface->stage != SpvExecutionModelGLCompute)
        regrouped.subgroup_size = MAX(MIN(judge->c.info->subgroup_size, SPIRV_MOST_LANES), 8);
    bool ok = vary(judge, &undefined, OPEN_UNDEFINED) && vary(judge, &reordered, OPEN_ORDER) &&
              vary(judge, &regrouped, OPEN_SUBGROUPS) && vary(judge, &finite, OPEN_SPECIALS);
    for (unsigned run = 0; ok && run <= NUDGED_RUNS; run++) {
        nudged.nudge = run;
        nudged.splits_fma = run % 2 == 0;
        nudged.flushes_denormals = base.flushes_denormals != (run % 3 == 0);
        ok = vary(judge, &nudged, OPEN_PRECISION);
    }
    return ok;
}

static bool is_same(const ExpectedWord *word, uint32_t actual)
{
    return word->is_absent || word->bits == actual;
}

// Nothing says whether a dword is a float. A zero of the other sign and a plain NaN's other bits
// are taken for one's.
static bool is_rounding(const ExpectedWord *word, uint32_t actual)
{
    bool is_plain_nan = (word->bits & INT32_MAX) == f32_bits(NAN);
    return word->writer && ((is_plain_nan && isnan(f32_from_bits(actual))) ||
                            (isfinite(word->spread) &&
                             distance(word->bits, actual) <= SPREAD_ALLOWED * word->spread));
}

static bool is_excused(const ExpectedWord *word, uint32_t actual)
{
    return word->cause || word->varies_with & ~(1 << OPEN_PRECISION) ||
           (word->varies_with && distance(word->bits, actual) <= SPREAD_EXCUSED * word->spread);
}

static void name_word(const Confirming *c, size_t index, Text *text)
{
    const WatchedRange *range = c->watched.items;
    while (index >= range->first + range->count)
        range++;
    index -= range->first;
    if (range->kind == WATCH_SURVIVAL) {
        text_printf(text, "whether fragment %zu survives", index);
    } else if (range->kind == WATCH_OUTPUT) {
        const StageSlot *slot = &c->interface->outputs.items[range->index];
        text_printf(text, "component %zu of ", index % slot->scalars);
        if (*slot->name)
            text_add_printable(text, slot->name);
        else
            text_printf(text, slot->is_built_in ? "built-in %u" : "output %u",
                        slot->is_built_in ? slot->built_in : slot->location);
        text_printf(text, " in invocation %zu", index / slot->scalars);
    } else if (range->kind == WATCH_BUFFER) {
        const SpirvBuffer *buffer = &c->launch.buffers[range->index];
        text_printf(text, "dword %zu of binding %u.%u[%u]", index, buffer->set, buffer->binding,
                    buffer->element);
    } else {
        const SpirvImage *image = &c->launch.images[range->index];
        text_printf(text, "channel %zu of texel %zu of binding %u.%u[%u]", index % 4, index / 4,
                    image->set, image->binding, image->element);
    }
}

static void quote(const Confirming *c, uint32_t instruction, Text *text)
{
    text_add(text, "`");
    text_add_printable(text, spirv_instruction_text(c->module, instruction));
    text_add(text, "`");
}

static void explain(const Judge *judge, size_t index, uint64_t differing, Text *text)
{
    const Confirming *c = &judge->c;
    const ExpectedWord *word = &judge->words[index];
    text_printf(text,
                "%s differs from the SPIR-V interpreter in %" PRIu64 " dword%s: ", c->info->name,
                differing, differing == 1 ? "" : "s");
    name_word(c, index, text);
    text_printf(text, " is 0x%08X (%g), not 0x%08X (%g). ", c->actual[index],
                f32_from_bits(c->actual[index]), word->bits, f32_from_bits(word->bits));
    if (word->cause) {
        const SpirvRemark *remark = &c->expected.remarks.items[word->cause - 1];
        text_add(text, "The module leans on something undefined: ");
        quote(c, remark->instruction, text);
        text_printf(text, " %s", spirv_remark_text(remark->kind));
    } else if (is_excused(word, c->actual[index])) {
        text_printf(text, "The module leans on %s", open_things[__builtin_ctz(word->varies_with)]);
    } else {
        text_add(text, "Nothing that is left open accounts for that, so the driver is at fault");
        if (word->writer) {
            text_add(text, "; it's written by ");
            quote(c, word->writer - 1, text);
        }
    }
}

// A store that a device put elsewhere, for a reason that's left open, lands where the interpreter
// has no record of that reason.
static RemarkNumber cause_of_stray_stores(const Confirming *c)
{
    VEC_EACH (remark, &c->expected.remarks)
        if (remark->kind != REMARK_FMA && remark->reaches_output)
            return remark - c->expected.remarks.items + 1;
    return 0;
}

static void conclude(Judge *judge, Confirmation *confirmation)
{
    const Confirming *c = &judge->c;
    uint64_t differing = 0;
    size_t worst = 0;
    for (size_t i = 0; i < c->word_count; i++) {
        ExpectedWord *word = &judge->words[i];
        confirmation->compared += !word->is_absent;
        if (is_same(word, c->actual[i]))
            continue;
        if (is_rounding(word, c->actual[i])) {
            confirmation->rounded++;
            continue;
        }
        if (!word->writer && !word->cause)
            word->cause = cause_of_stray_stores(c);
        DeviceAgreement agreement =
            is_excused(word, c->actual[i]) ? DEVICE_MAY_VARY : DEVICE_AT_FAULT;
        worst = agreement > confirmation->agreement ? i : worst;
        confirmation->agreement = MAX(confirmation->agreement, agreement);
        differing++;
    }
    if (differing) {
        explain(judge, worst, differing, &confirmation->text);
        return;
    }
    // With no figures in it, a folder's shaders can share the line.
    text_printf(&confirmation->text, "%s %s%s", c->info->name,
                confirmation->compared ? "agrees with the SPIR-V interpreter"
                                       : "ran the module, which has no outputs to compare",
                confirmation->rounded ? ", within Vulkan's precision" : "");
}

static bool adapt_launch(Judge *judge)
{
    Confirming *c = &judge->c;
    c->launch.keeps_steps = false;
    c->launch.keeps_writes = true;
    if (!adapt_images(c))
        return false;
    for (size_t i = 0; i < c->launch.buffer_count; i++)
        save(judge, c->launch.buffers[i].bytes, c->launch.buffers[i].size);
    VEC_EACH (image, &c->images)
        save(judge, image->writable, image->texture ? image->texture->size : 0);
    VEC_EACH (slot, &c->interface->buffers)
        c->spare_set = MAX(c->spare_set, slot->set + 1);
    VEC_EACH (slot, &c->interface->images)
        c->spare_set = MAX(c->spare_set, slot->set + 1);
    if (c->interface->stage != SpvExecutionModelGLCompute) {
        c->launch.most_steps *= c->launch.subgroup_size; // as there will be more subgroups
        return adapt_stage(c);
    }
    unsigned wanted = c->launch.subgroup_size;
    c->launch.subgroup_size = c->shader.subgroup_size =
        MIN(MAX(wanted, c->info->least_subgroup), c->info->most_subgroup);
    c->launch.most_steps *= MAX(wanted / c->launch.subgroup_size, 1);
    return true;
}

// What is watched depends on a first run, which also shows that the module ends.
static bool run_both(Judge *judge)
{
    Confirming *c = &judge->c;
    bool ends = spirv_run(judge->program, &c->launch, &c->expected, c->error);
    restore(judge);
    if (!ends && c->expected.ran_out_of_steps)
        fail(c->error, ERROR_FAILED, "%s with subgroups of %u, so it isn't sent to %s",
             c->error->message, c->launch.subgroup_size, c->info->name);
    if (!ends)
        return false;
    bool is_compute = c->interface->stage == SpvExecutionModelGLCompute;
    if (!is_compute)
        watch_outputs(c);
    if (!upload_resources(c) || !find_expected(judge))
        return false;
    c->actual = confirming_alloc(c, c->word_count, sizeof *c->actual);
    if (!is_compute)
        return draw_stage(c);
    device_dispatch(c->device, (Dispatch[]){confirming_dispatch(c)});
    return finish_on_device(c);
}

static bool all_same(const Judge *judge)
{
    for (size_t i = 0; i < judge->c.word_count; i++)
        if (!is_same(&judge->words[i], judge->c.actual[i]))
            return false;
    return true;
}

static void judge_free(Judge *judge)
{
    Confirming *c = &judge->c;
    VEC_EACH (object, &c->objects)
        device_release(c->device, *object);
    VEC_EACH (block, &c->owned)
        free(*block);
    VEC_FREE(&c->objects);
    VEC_FREE(&c->owned);
    VEC_FREE(&c->images);
    VEC_FREE(&c->inputs);
    VEC_FREE(&c->bindings);
    VEC_FREE(&c->watched);
    VEC_FREE(&judge->memory);
    spirv_result_free(&c->expected);
    spirv_program_free(judge->program);
}

bool gpu_confirm(Device *device, SpirvModule *module, const SpirvChoices *choices,
                 const SpirvLaunch *launch, Confirmation *confirmation, Error *error)
{
    *confirmation = (Confirmation){0};
    Judge judge = {
        .c = {device, device_info(device, error), module, .error = error, .launch = *launch}};
    Confirming *c = &judge.c;
    if (!c->info || !(judge.program = spirv_program_create(module, choices, error)))
        return false;
    c->interface = spirv_program_interface(judge.program);
    c->shader = (Shader){module->words.items, module->words.count, .entry = c->interface->entry,
                         choices->constants, choices->constant_count};
    bool ok = adapt_launch(&judge) && run_both(&judge) && (all_same(&judge) || vary_all(&judge));
    if (ok)
        conclude(&judge, confirmation);
    if (ok && c->shader.subgroup_size && c->shader.subgroup_size != launch->subgroup_size)
        text_printf(&confirmation->text, "; both had subgroups of %u, as the device lacks %u",
                    c->shader.subgroup_size, launch->subgroup_size);
    judge_free(&judge);
    return ok;
}
