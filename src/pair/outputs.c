// Compares what the two sides leave: memory, exports, and which pixels live.
#include <math.h>

#include "base/hash.h"
#include "runs.h"

enum { MOST_WRONG_WORDS = 1 << 20 };

uint64_t output_key(const WrongOutput *output)
{
    bool is_of_a_lane = output->kind == OUTPUT_EXPORT || output->kind == OUTPUT_SURVIVAL;
    return hash_mix(hash_mix(output->where) + (output->kind << 8 | output->channel)) +
           (is_of_a_lane ? output->invocation : 0);
}

static bool is_nearly(double expected, double actual)
{
    return fabs(expected - actual) <= 0x1p-8 * fabs(expected) + 0x1p-20;
}

uint64_t wrong_weight(const WrongOutputs *wrong)
{
    uint64_t weight = 0;
    VEC_EACH (output, wrong) {
        uint32_t a = output->expected, b = output->actual;
        bool is_near = output->show == VALUE_F32 && is_nearly(f32_from_bits(a), f32_from_bits(b));
        if (output->show == VALUE_2F16)
            is_near = is_nearly(f16_from_bits(a), f16_from_bits(b)) &&
                      is_nearly(f16_from_bits(a >> 16), f16_from_bits(b >> 16));
        weight += is_near && output->how == OUTPUT_WRONG ? 1 : GROSS_WEIGHT;
    }
    return weight;
}

// Two NaNs, two zeros, or a zero and what was flushed to it.
static bool is_same_float(double a, double b, double least_normal, Leeway *leeway)
{
    *leeway = isnan(a) ? LEEWAY_NAN : a == b ? LEEWAY_ZERO : LEEWAY_DENORMAL;
    return a == b || (isnan(a) && isnan(b)) ||
           (fabs(a) < least_normal && fabs(b) < least_normal && (a == 0 || b == 0));
}

static bool is_excused_float(PairRuns *runs, const WrongOutput *output)
{
    uint32_t a = output->expected, b = output->actual;
    Leeway leeway, other;
    bool same = output->show == VALUE_F32 &&
                is_same_float(f32_from_bits(a), f32_from_bits(b), 0x1p-126, &leeway);
    if (output->show == VALUE_2F16) {
        bool low_differs = (uint16_t)(a ^ b);
        same =
            is_same_float(f16_from_bits(a), f16_from_bits(b), 0, low_differs ? &leeway : &other) &&
            is_same_float(f16_from_bits(a >> 16), f16_from_bits(b >> 16), 0,
                          low_differs ? &other : &leeway);
    }
    if (same)
        leeway_count(&runs->guest.leeway, leeway, output->pc);
    return same;
}

static void add_wrong(PairRuns *runs, WrongOutput output, WrongOutputs *wrong)
{
    if (output.undefined && output.how == OUTPUT_WRONG)
        output.how = OUTPUT_UNDEFINED;
    if (!map_get(&runs->undefined, output_key(&output)) &&
        (output.how != OUTPUT_WRONG || !is_excused_float(runs, &output)))
        VEC_PUSH(wrong, output);
}

// ---- Memory.

typedef struct {
    WrongOutput output;
    uint8_t differing,
        guest_had; // bytes: that differ, and that another lane of the guest's stored so
    bool is_written, is_contended; // by the module, and by more than one of its invocations
    uint32_t writer;
} WrongWord;

typedef VEC(WrongWord) WrongWords;

static int by_place(const void *left, const void *right)
{
    const Location *a = &((const Difference *)left)->at, *b = &((const Difference *)right)->at;
    return (a->first > b->first) - (a->first < b->first);
}

static WrongWords find_wrong_words(const PairRuns *runs)
{
    const ModuleRun *module = &runs->module;
    const Machine *guest = runs->guest.machine;
    Differences found = {0};
    // A patch of the code is no output, and a module may keep scratch elsewhere.
    VEC_EACH (buffer, &guest->launch->buffers)
        if (buffer->kind != BUFFER_CODE && buffer->kind != BUFFER_SCRATCH)
            diff_buffer(guest->memory, module->memory, buffer, MOST_WRONG_WORDS, &found);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, by_place);
    if (!runs->layout->module->hides_gds)
        diff_bytes((Location){IN_GDS, 0, GDS_BYTES}, guest->gds,
                   module->gds.count ? module->gds.items : runs->start->gds, MOST_WRONG_WORDS,
                   &found);
    WrongWords words = {0};
    VEC_EACH (difference, &found) {
        WrongWord word = {.output = {difference->at.in == IN_GDS ? OUTPUT_GDS : OUTPUT_MEMORY,
                                     OUTPUT_STRAY, difference->at.first,
                                     .expected = difference->expected,
                                     .actual = difference->actual}};
        for (unsigned byte = 0; byte < 4; byte++)
            word.differing |=
                ((difference->expected ^ difference->actual) >> 8 * byte & 0xFF ? 1 : 0) << byte;
        VEC_PUSH(&words, word);
    }
    VEC_FREE(&found);
    return words;
}

// A buffer that starts off a dword's boundary has words that do too.
static WrongWord *word_holding(const Map *words, bool is_gds, uint64_t address)
{
    for (uint64_t dword = address / 4, tries = 0; tries < 2; dword--, tries++) {
        WrongWord *word = map_get(words, dword << 1 | is_gds);
        if (word && address - word->output.where < 4)
            return word;
    }
    return NULL;
}

static void place_guest_stores(const GuestRun *guest, const Map *words)
{
    for (size_t i = guest->stores.count; i--;) {
        const GuestStore *store = &guest->stores.items[i];
        for (unsigned byte = 0; byte < store->bytes; byte++) {
            WrongWord *word = word_holding(words, store->is_gds, store->address + byte);
            unsigned place = word ? store->address + byte - word->output.where : 0;
            if (!word || !(word->differing >> place & 1))
                continue;
            WrongOutput *output = &word->output;
            if (!output->is_placed) {
                output->is_placed = true;
                output->invocation = store->invocation;
                output->step = store->step;
                output->pc = store->pc;
                output->show = store->bytes == 4 ? store->show : VALUE_INTEGER;
            } else if (store->invocation != output->invocation && !store->is_atomic &&
                       (uint8_t)(store->value >> 8 * byte) ==
                           (uint8_t)(output->actual >> 8 * place)) {
                word->guest_had |= 1 << place;
            }
        }
    }
}

// Its count is 0 if the write is to the module's own memory.
static Location guest_place(const ModuleRun *module, const SpirvWrite *write)
{
    if (write->kind == WRITTEN_IMAGE)
        return (Location){IN_MEMORY, module->image_addresses.items[write->resource] + write->offset,
                          write->size};
    VEC_EACH (bound, &module->windows) {
        const Window *window = &bound->window;
        uint64_t at = write->offset - window->offset;
        if (write->kind == WRITTEN_BUFFER && bound->buffer == write->resource && at < window->size)
            return (Location){window->is_gds ? IN_GDS : IN_MEMORY, window->address + at,
                              write->size};
    }
    return (Location){0};
}

static void place_module_writes(const ModuleRun *module, const Map *words)
{
    VEC_EACH (write, &module->result.writes) {
        Location at = guest_place(module, write);
        for (unsigned byte = 0; byte < at.count; byte++) {
            WrongWord *word = word_holding(words, at.in == IN_GDS, at.first + byte);
            if (!word)
                continue;
            word->is_contended |= word->is_written && word->writer != write->invocation;
            word->is_written = true;
            word->writer = write->invocation;
            word->output.instruction = write->instruction;
            word->output.module_step = write->step;
            word->output.undefined = write->taint;
        }
    }
}

static void compare_memory(PairRuns *runs, WrongOutputs *wrong)
{
    WrongWords words = find_wrong_words(runs);
    Map by_address = {0};
    VEC_EACH (word, &words)
        map_put(&by_address, word->output.where / 4 << 1 | (word->output.kind == OUTPUT_GDS), word);
    if (words.count) {
        place_guest_stores(&runs->guest, &by_address);
        place_module_writes(&runs->module, &by_address);
    }
    VEC_EACH (word, &words) {
        WrongOutput *output = &word->output;
        if (output->is_placed)
            output->how = word->is_written ? OUTPUT_WRONG : OUTPUT_MISSING;
        else
            output->invocation = word->writer;
        // Vulkan sets no order on invocations that store to one place.
        // Invented state is made to spread stores, so there the module's must collide too.
        if ((word->is_contended || !runs->own_launch) && word->guest_had == word->differing)
            leeway_count(&runs->guest.leeway, LEEWAY_ORDER, output->pc);
        else
            add_wrong(runs, *output, wrong);
    }
    runs->compared += runs->guest.stores.count;
    map_free(&by_address, NULL);
    VEC_FREE(&words);
}

// ---- Exports.

static uint32_t unpack(Packing packing, uint16_t half)
{
    switch (packing) {
    case PACKED_F16: return f32_bits((float)f16_from_bits(half));
    case PACKED_UNORM: return f32_bits((float)half / UINT16_MAX);
    case PACKED_SNORM: return f32_bits(fmaxf((float)(int16_t)half / INT16_MAX, -1));
    case PACKED_SINT: return (int16_t)half;
    default: return half;
    }
}

// A module may pass on what the guest packs, for the target to round.
static bool rounds_alike(Packing packing, uint32_t expected, uint32_t actual)
{
    if (packing == PACKED_F16)
        return unpack(packing, f16_bits(f32_from_bits(actual))) == expected;
    float scale = packing == PACKED_UNORM ? UINT16_MAX : INT16_MAX;
    return (packing == PACKED_UNORM || packing == PACKED_SNORM) &&
           fabsf(f32_from_bits(expected) - f32_from_bits(actual)) * scale <= 0.5F + 0x1p-6F;
}

static SpirvOutputScalar module_export(const SpirvResult *result, const OutputRule *rule,
                                       const SpirvStep *const *read_backs, uint32_t invocation)
{
    const SpirvOutput *output =
        rule->slot ? spirv_result_output(result, rule->slot->variable) : NULL;
    if (!output)
        return (SpirvOutputScalar){0};
    SpirvOutputScalar scalar = output->values[(size_t)invocation * output->scalars + rule->scalar];
    if (rule->read_back && read_backs[invocation])
        scalar.bits = spirv_step_value(result, read_backs[invocation], rule->channel,
                                       invocation % result->subgroup_size);
    return scalar;
}

static const SpirvStep **find_read_backs(const PairRuns *runs)
{
    const SpirvResult *result = &runs->module.result;
    const SpirvStep **steps = alloc_zeroed(runs->invocations, sizeof(const SpirvStep *));
    VEC_EACH (rule, &runs->layout->outputs)
        for (size_t i = 0; rule->read_back && !rule->channel && i < result->steps.count; i++) {
            const SpirvStep *step = &result->steps.items[i];
            EACH_BIT (lane, step->id == rule->read_back ? step->active : 0)
                steps[step->subgroup * result->subgroup_size + lane] = step;
        }
    return steps;
}

static void compare_export(PairRuns *runs, const OutputRule *rule, const GuestValue *guest,
                           SpirvOutputScalar module, uint32_t invocation, WrongOutputs *wrong)
{
    uint32_t expected = guest->value;
    if (rule->packing)
        expected = unpack(rule->packing, guest->value >> 16 * (rule->channel % 2));
    runs->compared++;
    bool is_equal = !((expected ^ (uint32_t)module.bits) & ~rule->ignored);
    if (rule->bias != 0) {
        is_equal = f32_bits(f32_from_bits(expected) - rule->bias) == (uint32_t)module.bits;
        module.bits = f32_bits(f32_from_bits(module.bits) + rule->bias);
    }
    is_equal = is_equal || rounds_alike(rule->packing, expected, module.bits);
    if (module.is_written == guest->is_written && (!module.is_written || is_equal))
        return;
    bool is_float = !rule->slot || rule->slot->kind == SCALAR_FLOAT;
    add_wrong(runs,
              (WrongOutput){OUTPUT_EXPORT,
                            !guest->is_written  ? OUTPUT_STRAY
                            : module.is_written ? OUTPUT_WRONG
                                                : OUTPUT_MISSING,
                            REG_EXPORT + 4U * rule->target + rule->channel / (1 + !!rule->packing),
                            rule->channel, expected, module.bits,
                            is_float ? VALUE_F32 : VALUE_INTEGER, guest->is_written, invocation,
                            guest->step, guest->pc, module.instruction, module.step, module.taint},
              wrong);
}

// False if there is nothing more to compare, as one side or both have dropped the pixel.
static bool compare_survival(PairRuns *runs, uint32_t invocation, WrongOutputs *wrong)
{
    const GuestValue *guest = &runs->guest.survival[invocation];
    bool expected = !guest->is_written || guest->value,
         actual = runs->module.result.states.items[invocation] != INVOCATION_DISCARDED;
    runs->compared++;
    if (expected != actual)
        add_wrong(runs,
                  (WrongOutput){OUTPUT_SURVIVAL, .expected = expected, .actual = actual,
                                .is_placed = guest->is_written, invocation, guest->step, guest->pc},
                  wrong);
    return expected && actual;
}

// A module may write outputs that the guest leaves alone. But a changed guest that drops one of the
// program's own exports is not thereby like the module.
static void compare_exports(PairRuns *runs, WrongOutputs *wrong)
{
    const SpirvStep **read_backs = find_read_backs(runs);
    bool is_pixel = runs->start->launch->stage == STAGE_PIXEL;
    for (size_t n = runs->exported.count; n < runs->layout->outputs.count * runs->invocations; n++)
        VEC_PUSH(&runs->exported, runs->guest.exports[n].is_written);
    for (uint32_t invocation = 0; invocation < runs->invocations; invocation++) {
        if (runs->entry_states.items[invocation] != INVOCATION_LIVE ||
            (is_pixel && !compare_survival(runs, invocation, wrong)))
            continue;
        const GuestValue *guest = runs->guest.exports + invocation;
        for (size_t i = 0; i < runs->layout->outputs.count; i++) {
            const OutputRule *rule = &runs->layout->outputs.items[i];
            if (guest[i * runs->invocations].is_written ||
                runs->exported.items[i * runs->invocations + invocation])
                compare_export(runs, rule, &guest[i * runs->invocations],
                               module_export(&runs->module.result, rule, read_backs, invocation),
                               invocation, wrong);
        }
    }
    free((void *)read_backs);
}

void compare_outputs(PairRuns *runs, WrongOutputs *wrong)
{
    wrong->count = 0;
    runs->compared = 0;
    if (runs->module.never_ends) {
        VEC_PUSH(wrong, (WrongOutput){.kind = OUTPUT_END});
        return;
    }
    compare_memory(runs, wrong);
    if (runs->start->launch->stage != STAGE_COMPUTE)
        compare_exports(runs, wrong);
}
