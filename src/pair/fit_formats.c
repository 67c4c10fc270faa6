// Finds the format and selects that a module has compiled in for a V#, which it holds only as the
// code that unpacks them.
//
// A format is likely if the module computes the values that it would give. What the guest then
// makes of them decides among the likely ones, and settles the selects: the results that the module
// has too, since another fault may spoil every output, and then the outputs.
#include "cpu/access.h"
#include "isa/descriptor.h"
#include "runs.h"

enum { SAMPLES = 6, MOST_LIKELY = 10, MOST_FORMATS = 128 };

typedef struct {
    FormatGuess guess;
    int likelihood;
} Candidate;

// A few lanes' elements, as the guest first loads them.
typedef struct {
    unsigned count;
    uint32_t invocations[SAMPLES];
    uint8_t bytes[SAMPLES][TEXEL_MAX_BYTES];
    uint64_t base, record, stride, size; // of the V#; `record` is the first sample's offset
} Samples;

typedef struct {
    const CompiledFormat *format;
    FormatGuess guess;
    uint32_t mask, bits; // of the V#'s last dword
    bool is_reached;
    Samples samples;
    Map values; // the module's: each key is a sample's number and a value that its invocation has
} Fitting;

typedef struct {
    PairState *state;
    VEC(Fitting) fittings;
    WrongOutputs wrong;
    Map matched; // in one run, as keys of `Fitting.values`
} Fitter;

static bool encode(Arch arch, FormatGuess guess, uint32_t words[4])
{
    char name[FORMAT_NAME_BYTES];
    Error unseen;
    name_format((TexelFormat){guess.data, guess.number}, name);
    for (unsigned channel = 0; channel < 4; channel++)
        field_write(arch, VSHARP_dst_sel_x + channel, words, guess.selects >> 3 * channel & 7,
                    &unseen);
    return descriptor_set_format(arch, DESCRIPTOR_BUFFER, words, name, &unseen);
}

static void take(const Fitter *fitter, Fitting *fitting, FormatGuess guess)
{
    uint32_t over_zeros[4] = {0}, over_ones[4] = {[3] = UINT32_MAX};
    Arch arch = fitter->state->launch->program->target.arch;
    encode(arch, guess, over_zeros);
    encode(arch, guess, over_ones);
    fitting->guess = guess;
    fitting->mask = ~(over_zeros[3] ^ over_ones[3]);
    fitting->bits = over_zeros[3];
}

static Fitting *fitting_at(const Fitter *fitter, const Machine *machine, const Lifted *lifted)
{
    const Origins *origins = fitter->state->runs->layout->origins;
    if (lifted->inst.encoding != ENC_MUBUF || !opcode_has(lifted->inst.opcode, OPF_FORMAT))
        return NULL;
    VEC_EACH (access, &origins->accesses)
        if (access->pc == program_pc(machine->launch->program, lifted->address))
            VEC_EACH (fitting, &fitter->fittings)
                if (access_has_same_base(origins, access, fitting->format->access))
                    return fitting;
    return NULL;
}

static bool change_vsharp(void *context, const Machine *machine, const Wave *wave,
                          const Lifted *lifted)
{
    const Fitting *fitting = fitting_at(context, machine, lifted);
    if (fitting) {
        uint32_t *word = &((Wave *)wave)->scalar[lifted->inst.memory.base.reg + 3];
        *word = (*word & ~fitting->mask) | fitting->bits;
    }
    return true;
}

static void note_records(const Step *step, uint64_t address, Samples *samples)
{
    Arch arch = step->machine->context.target.arch;
    const uint32_t *vsharp = &step->wave->scalar[step->lifted->inst.memory.base.reg];
    samples->base = field_read(arch, VSHARP_base_address, vsharp);
    samples->stride = field_read(arch, VSHARP_stride, vsharp);
    samples->size = samples->stride * field_read(arch, VSHARP_num_records, vsharp);
    samples->record = address - samples->base;
    samples->record -= samples->stride ? samples->record % samples->stride : 0;
}

static bool take_samples(void *context, const Step *step)
{
    const Fitter *fitter = context;
    Fitting *fitting = fitting_at(fitter, step->machine, step->lifted);
    const UopList *uops = &step->lifted->uops;
    if (!fitting || !step->exec)
        return true;
    fitting->is_reached = true;
    const Uop *op = uops->ops.items, *end = op + uops->ops.count;
    while (op < end && op->kind != UOP_LOAD)
        op++;
    Samples *samples = &fitting->samples;
    uint64_t lanes = op < end && !samples->count ? step_acting_lanes(step, op) : 0;
    // A wrong index leaves the buffer soonest at either end.
    for (int spare = (__builtin_popcountll(lanes) - SAMPLES) / 2; spare > 0; spare--)
        lanes &= lanes - 1;
    EACH_BIT (lane, lanes) {
        size_t room;
        uint64_t address = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane);
        const uint8_t *bytes = memory_view(step->machine->memory, address, &room);
        if (!bytes || samples->count == SAMPLES)
            continue;
        if (!samples->count)
            note_records(step, address, samples);
        memcpy(samples->bytes[samples->count], bytes, MIN(room, TEXEL_MAX_BYTES));
        samples->invocations[samples->count++] =
            pair_invocation(fitter->state, step->machine->group_index, step->wave->index, lane);
    }
    return true;
}

// Any module has 0 and 1, and has what a load gives whatever the selects.
static bool match_results(void *context, const Step *step)
{
    Fitter *fitter = context;
    const Inst *inst = &step->lifted->inst;
    if (inst->dst.kind != OPERAND_VGPR || inst->encoding >= ENC_DS)
        return true;
    uint32_t first =
        pair_invocation(fitter->state, step->machine->group_index, step->wave->index, 0);
    VEC_EACH (fitting, &fitter->fittings)
        for (uint64_t i = 0; i < fitting->samples.count; i++) {
            uint32_t lane = fitting->samples.invocations[i] - first;
            if (lane >= step->lifted->uops.wave_size || !(step->exec >> lane & 1))
                continue;
            uint32_t bits = step->wave->vector[inst->dst.reg][lane];
            uint64_t key = hint_key(first + lane, bits);
            if (bits > 1 && bits != f32_bits(1) && map_get(&fitting->values, i << 32 | bits))
                map_put(&fitter->matched, key, fitter);
        }
    return true;
}

// 0 if no output is wrong.
static uint64_t weigh(Fitter *fitter)
{
    Observer observer = {.before = change_vsharp, .after = match_results, .context = fitter};
    bool ends = pair_try(fitter->state, &observer, &fitter->wrong, &(Error){0});
    uint64_t unmatched = INT32_MAX - fitter->matched.count;
    map_free(&fitter->matched, NULL);
    return !ends                  ? UINT64_MAX
           : !fitter->wrong.count ? 0
                                  : unmatched << 32 | (uint32_t)wrong_weight(&fitter->wrong);
}

static Map gather_values(const SpirvResult *result, const Samples *samples)
{
    Map values = {0};
    VEC_EACH (step, &result->steps)
        for (uint64_t i = 0; i < samples->count; i++) {
            unsigned lane = samples->invocations[i] % result->subgroup_size;
            if (step->subgroup != samples->invocations[i] / result->subgroup_size ||
                !(step->active >> lane & 1))
                continue;
            for (uint32_t scalar = 0; scalar < step->scalars; scalar++)
                map_put(&values, i << 32 | (uint32_t)spirv_step_value(result, step, scalar, lane),
                        step);
        }
    return values;
}

// The integer and the raw dword turn up on the way to any other value, so they count for less.
static int likelihood_of(TexelFormat format, const Samples *samples, const Map *values)
{
    unsigned channels = texel_channels(format), present = low_bits(channels);
    for (uint64_t i = 0; i < samples->count; i++) {
        uint32_t texels[16][4];
        texel_decode(format, (TexelRules){0}, samples->bytes[i], texels);
        unsigned slack = texel_is_integer(format) ? 0 : 1;
        for (unsigned channel = 0; channel < channels; channel++) {
            uint64_t key = i << 32 | texels[0][channel];
            if (!map_get(values, key) && !map_get(values, key + slack) &&
                !map_get(values, key - slack))
                present &= ~(1U << channel);
        }
    }
    bool is_raw = (texel_layout(format) & 0xFF) == 32;
    bool is_scaled = format.number == NUMBER_USCALED || format.number == NUMBER_SSCALED;
    int worth = is_raw ? 4 : texel_is_integer(format) ? 24 : is_scaled ? 96 : 384;
    int found = __builtin_popcount(present);
    return found ? worth * (found + 4) - (int)(channels - found) + (format.number == NUMBER_FLOAT)
                 : 0;
}

static int by_likelihood(const void *a, const void *b)
{
    const Candidate *first = a, *second = b;
    return second->likelihood - first->likelihood ?: (int)(first->guess.bits - second->guess.bits);
}

// A driver selects 0 for a channel that the format lacks, and 1 for w.
static uint16_t usual_selects(TexelFormat format)
{
    uint16_t selects = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        selects |= (channel < texel_channels(format) ? SELECT_X + channel : channel == 3)
                   << 3 * channel;
    return selects;
}

static bool holds_floats(TexelFormat format)
{
    return (texel_layout(format) & 0xFF) >= 16 || texel_channels(format) == 3;
}

static size_t find_candidates(const Fitter *fitter, const Fitting *fitting, Candidate *candidates)
{
    const PairRuns *runs = fitter->state->runs;
    size_t count = 0;
    for (unsigned n = 8 * DATA_8; n < 8 * (DATA_32_32_32_32 + 1); n++) {
        TexelFormat format = {n / 8, n % 8};
        FormatGuess guess = {{format.data, format.number, usual_selects(format)}};
        if (!encode(runs->start->context.target.arch, guess, (uint32_t[4]){0}) ||
            ((texel_layout(format) & 0xFF) == 32 && format.number < NUMBER_UINT) ||
            (format.number == NUMBER_FLOAT && !holds_floats(format)))
            continue;
        int likelihood =
            fitting->samples.count ? likelihood_of(format, &fitting->samples, &fitting->values) : 1;
        if (likelihood)
            candidates[count++] = (Candidate){guess, likelihood};
    }
    qsort(candidates, count, sizeof *candidates, by_likelihood);
    return fitting->samples.count ? MIN(count, MOST_LIKELY) : count;
}

static void try_guess(Fitter *fitter, Fitting *fitting, FormatGuess guess, uint64_t *best)
{
    FormatGuess before = fitting->guess;
    if (!*best || guess.bits == before.bits)
        return;
    take(fitter, fitting, guess);
    uint64_t weight = weigh(fitter);
    if (weight < *best)
        *best = weight;
    else
        take(fitter, fitting, before);
}

static void try_selects(Fitter *fitter, Fitting *fitting, uint64_t *best)
{
    static const uint8_t selects[] = {SELECT_ZERO, SELECT_ONE, 4, 5, 6, 7};
    FormatGuess swapped = fitting->guess;
    swapped.selects =
        (swapped.selects & 07070) | (swapped.selects & 7) << 6 | (swapped.selects >> 6 & 7);
    try_guess(fitter, fitting, swapped, best);
    for (unsigned channel = 0;
         channel < opcode_format_channels(fitting->format->access->inst.opcode); channel++)
        for (size_t i = 0; i < COUNT_OF(selects); i++) {
            FormatGuess guess = fitting->guess;
            guess.selects = (guess.selects & ~(7U << 3 * channel)) | selects[i] << 3 * channel;
            try_guess(fitter, fitting, guess, best);
        }
}

static void try_all_selects(Fitter *fitter, uint64_t *best)
{
    VEC_EACH (fitting, &fitter->fittings)
        if (fitting->samples.count && fitting->guess.data)
            try_selects(fitter, fitting, best);
}

static bool is_among(FormatGuess guess, const Candidate *candidates, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (candidates[i].guess.data == guess.data && candidates[i].guess.number == guess.number)
            return true;
    return false;
}

static void fit(Fitter *fitter)
{
    size_t count = fitter->fittings.count, *counts = alloc_zeroed(count, sizeof *counts);
    Candidate(*candidates)[MOST_FORMATS] = alloc_zeroed(count, sizeof *candidates);
    for (size_t i = 0; i < count; i++) {
        Fitting *fitting = &fitter->fittings.items[i];
        counts[i] = fitting->is_reached ? find_candidates(fitter, fitting, candidates[i]) : 0;
        if (counts[i] && fitting->samples.count &&
            !is_among(fitting->guess, candidates[i], MIN(counts[i], 2U)))
            take(fitter, fitting, candidates[i][0].guess);
    }
    uint64_t best = weigh(fitter);
    // With other selects, the likeliest format may be no better than any.
    try_all_selects(fitter, &best);
    for (size_t i = 0; i < count; i++)
        for (size_t n = 0; n < counts[i]; n++)
            try_guess(fitter, &fitter->fittings.items[i], candidates[i][n].guess, &best);
    try_all_selects(fitter, &best);
    free(candidates);
    free(counts);
}

static bool sample(Fitter *fitter)
{
    VEC_EACH (fitting, &fitter->fittings)
        fitting->samples.count = 0;
    Observer observer = {.after = take_samples, .context = fitter};
    if (!pair_try(fitter->state, &observer, &fitter->wrong, &(Error){0}))
        return false;
    VEC_EACH (fitting, &fitter->fittings) {
        map_free(&fitting->values, NULL);
        fitting->values = gather_values(&fitter->state->runs->module.result, &fitting->samples);
    }
    return true;
}

// A fault in an index has the module load other records, unless they are all alike. Gives whether
// it has made them so for any buffer.
static bool level_records(const Fitter *fitter, Machine *start)
{
    bool changed = false;
    Candidate candidates[MOST_FORMATS];
    VEC_EACH (fitting, &fitter->fittings) {
        const Samples *samples = &fitting->samples;
        size_t room;
        const uint8_t *records = memory_view(start->memory, samples->base, &room);
        if (!samples->count || !records || !samples->stride ||
            samples->record + samples->stride > room ||
            find_candidates(fitter, fitting, candidates))
            continue;
        uint8_t *record = alloc_copy(records + samples->record, samples->stride);
        for (uint64_t at = 0; at + samples->stride <= MIN(samples->size, room);
             at += samples->stride)
            memory_write(start->memory, samples->base + at, record, samples->stride);
        free(record);
        changed = true;
    }
    return changed;
}

static void fit_on_best_state(Fitter *fitter, const Pair *pair)
{
    Error unseen;
    PairState *own = fitter->state, level = {0};
    Machine *start = machine_create(own->launch, &unseen);
    if (start && level_records(fitter, start) &&
        pair_state_open(&level, pair, start, NULL, &unseen) && pair_state_check(&level, &unseen))
        fitter->state = &level;
    if (fitter->state == own || sample(fitter))
        fit(fitter);
    fitter->state = own;
    if (level.runs)
        pair_state_free(&level);
    machine_free(start);
}

bool fit_formats(const Pair *pair, PairState *state, Guesses *guesses)
{
    Fitter fitter = {.state = state};
    VEC_EACH (format, &state->runs->layout->formats)
        VEC_PUSH(&fitter.fittings,
                 (Fitting){format, .guess = {.bits = guesses_taken(guesses, format->key)}});
    if (fitter.fittings.count && sample(&fitter))
        fit_on_best_state(&fitter, pair);
    bool changed = false;
    VEC_EACH (fitting, &fitter.fittings) {
        changed |= fitting->guess.bits != guesses_taken(guesses, fitting->format->key);
        guesses_take(guesses, fitting->format->key, fitting->guess.bits);
        map_free(&fitting->values, NULL);
    }
    VEC_FREE(&fitter.fittings);
    VEC_FREE(&fitter.wrong);
    return changed;
}
