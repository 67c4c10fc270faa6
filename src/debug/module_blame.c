// Follows each wrong word of final memory back to the store that wrote it, and what fed that.
#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/map.h"
#include "cpu/access.h"
#include "debug/module.h"
#include "debug/why.h"

enum { MOST_WORDS = 1 << 20, FEEDER_DEPTH = 8, MOST_FEEDERS = 12 };

typedef struct {
    Difference word;
    bool stored;
    bool untouched; // the module left it as it was at the start
    bool excused; // it holds what another lane of that store gave it; Vulkan sets no order on them
    uint64_t step, address; // of the last store to it
} Suspect;

typedef struct {
    VEC(Suspect) suspects;
    Map by_address; // of each byte's aligned dword
    bool cut_off;
} Blame;

static uint32_t word_at(const uint8_t *bytes, size_t size)
{
    uint32_t word = 0;
    memcpy(&word, bytes, MIN(size, sizeof word));
    return word;
}

static void find_wrong_words(const Machine *cpu, const Machine *gpu, Blame *blame)
{
    Differences words = {0};
    diff_memory(cpu, gpu, MOST_WORDS, &words);
    VEC_EACH (word, &words)
        VEC_PUSH(&blame->suspects, (Suspect){.word = *word});
    blame->cut_off = words.count == MOST_WORDS;
    VEC_FREE(&words);
}

static void note_store(Blame *blame, const Step *step, const Uop *op, unsigned lane)
{
    const UopList *uops = &step->lifted->uops;
    uint64_t first = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane) & ADDRESS_MASK;
    uint64_t end = first + op->access.bytes;
    // A buffer that starts off a dword boundary has words that reach into the next aligned one.
    for (uint64_t dword = (MAX(first, 3) - 3) / 4; dword <= (end - 1) / 4; dword++) {
        Suspect *suspect = map_get(&blame->by_address, dword);
        if (!suspect || suspect->word.at.first >= end || first >= suspect->word.at.first + 4)
            continue;
        uint64_t offset = suspect->word.at.first - first;
        bool whole = op->kind == UOP_STORE && offset % 4 == 0 && offset < op->access.bytes / 4 * 4U;
        suspect->excused &= suspect->step == step->step;
        suspect->excused |= whole && step_value(step, uop_arg(uops, op, ACCESS_DATA + offset / 4),
                                                lane) == suspect->word.actual;
        suspect->stored = true;
        suspect->step = step->step;
        suspect->address = step->lifted->address;
    }
}

static bool see_step(void *context, const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    VEC_EACH (op, &uops->ops)
        if ((op->kind == UOP_STORE || op->kind == UOP_ATOMIC) && op->access.space == SPACE_GLOBAL)
            EACH_BIT (lane, step_acting_lanes(step, op))
                note_store(context, step, op, lane);
    return true;
}

static size_t drop_excused(Blame *blame)
{
    size_t all = blame->suspects.count;
    blame->suspects.count = 0;
    for (size_t i = 0; i < all; i++)
        if (!blame->suspects.items[i].excused)
            blame->suspects.items[blame->suspects.count++] = blame->suspects.items[i];
    return all - blame->suspects.count;
}

// Words that nothing stores are put down to the last step, after which they are seen.
static bool find_stores(Machine *cpu, Blame *blame, Error *error)
{
    uint64_t last = cpu->step - 1;
    if (machine_seek(cpu, 0, error).reason == STOP_INTERRUPTED)
        return false;
    VEC_EACH (suspect, &blame->suspects) {
        size_t size;
        const uint8_t *start = memory_view(cpu->memory, suspect->word.at.first, &size);
        suspect->untouched = word_at(start, size) == suspect->word.actual;
        suspect->step = last;
        map_put(&blame->by_address, suspect->word.at.first / 4, suspect);
    }
    Observer observer = {.after = see_step, .context = blame};
    RunPlan plan = {.until_step = UINT64_MAX, .observers = &observer, .observer_count = 1};
    machine_keep_history(cpu);
    return machine_run(cpu, &plan, error).reason == STOP_FINISHED;
}

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_instruction(const void *a, const void *b)
{
    const Suspect *first = a, *second = b;
    return order(first->address, second->address)
               ?: order(first->step, second->step)
                      ?: order(first->word.at.first, second->word.at.first);
}

static int latest_first(const void *a, const void *b)
{
    return order(((const Feeder *)b)->step, ((const Feeder *)a)->step);
}

static int by_step(const void *a, const void *b)
{
    return order(((const Divergence *)a)->step, ((const Divergence *)b)->step);
}

static void add_feeder(Machine *cpu, const WhyNode *node, Divergence *d)
{
    const Program *program = cpu->launch->program;
    Feeder feeder = {node->step, program_pc(program, node->address), .value = node->value};
    VEC_EACH (known, &d->feeders)
        if (known->pc == feeder.pc)
            return;
    Text instruction = {0}, place = {0};
    isa_print(program->target, &machine_lifted(cpu, node->address, MODE_DEFAULT)->inst,
              &instruction);
    place_name(&node->place, cpu->launch, &place);
    snprintf(feeder.instruction, sizeof feeder.instruction, "%s", text_string(&instruction));
    snprintf(feeder.place, sizeof feeder.place, "%s", text_string(&place));
    VEC_PUSH(&d->feeders, feeder);
    text_free(&instruction);
    text_free(&place);
}

// The machine is just after the store. The tree has the nearest causes first.
static bool find_feeders(Machine *cpu, Divergence *d, Error *error)
{
    size_t size = 0;
    memory_view(cpu->memory, d->at.first, &size);
    Place place = {{IN_MEMORY, d->at.first, 0}, size < 4 ? VIEW_U8 : VIEW_U32, NO_LANE};
    WhyTree tree = {0};
    bool ok = why_trace(cpu, d->wave, place, FEEDER_DEPTH, &tree, error);
    for (size_t i = 1; ok && i < tree.count && d->feeders.count < MOST_FEEDERS; i++)
        if (tree.items[i].made == MADE_BY_STEP)
            add_feeder(cpu, &tree.items[i], d);
    VEC_FREE(&tree);
    if (d->feeders.count)
        qsort(d->feeders.items, d->feeders.count, sizeof(Feeder), latest_first);
    return ok;
}

static char *describe(const Blame *blame, const Suspect *first, size_t count)
{
    return alloc_printf(first->stored ? "seen at the end; %s%zu wrong word%s last stored here"
                                      : "seen at the end; %s%zu word%s changed that no instruction "
                                        "stores to",
                        blame->cut_off ? "at least " : "", count, count == 1 ? " was" : "s were");
}

// The suspects are those of one instruction, of which the record shows the earliest step's.
static bool blame_instruction(Machine *cpu, const Blame *blame, const Suspect *first, size_t count,
                              Divergences *found, Error *error)
{
    Differences words = {0};
    uint64_t steps = 1;
    bool untouched = first->stored;
    for (size_t i = 0; i < count; i++) {
        steps += i && first[i].step != first[i - 1].step;
        untouched &= first[i].untouched;
        if (first[i].step == first->step)
            VEC_PUSH(&words, first[i].word);
    }
    StepRecord record = {0};
    bool ok = machine_seek(cpu, first->step, error).reason != STOP_INTERRUPTED &&
              step_record_step(&record, cpu, error);
    if (ok) {
        Divergence d;
        divergence_in_memory(&record, words.items, words.count, &d);
        free(d.detail);
        d.detail = describe(blame, first, count);
        d.count = steps;
        d.cause = untouched ? CAUSE_NOT_WRITTEN : d.cause;
        ok = !first->stored || find_feeders(cpu, &d, error);
        VEC_PUSH(found, d);
    }
    step_record_free(&record);
    VEC_FREE(&words);
    return ok;
}

bool blame_stores(Machine *cpu, const Machine *gpu, Comparison *comparison, Error *error)
{
    Divergences *found = &comparison->divergences;
    Blame blame = {0};
    find_wrong_words(cpu, gpu, &blame);
    if (!blame.suspects.count)
        return true;
    bool ok = find_stores(cpu, &blame, error);
    map_free(&blame.by_address, NULL);
    comparison->tolerated += drop_excused(&blame);
    Suspect *suspects = blame.suspects.items, *end = suspects + blame.suspects.count;
    qsort(suspects, blame.suspects.count, sizeof *suspects, by_instruction);
    for (const Suspect *first = suspects, *next = first; ok && first < end; first = next) {
        while (next < end && next->address == first->address)
            next++;
        ok = blame_instruction(cpu, &blame, first, next - first, found, error);
    }
    VEC_FREE(&blame.suspects);
    if (found->count)
        qsort(found->items, found->count, sizeof(Divergence), by_step);
    return ok;
}
