// Compiling the stretches that a skimmer needn't see, and running them.
#include "stretch.h"

#include "node.h"

enum { HOT_VISITS = 12 }; // about as many single steps as compiling an instruction costs

struct Stretch {
    Block block;
    VEC(Cached *) members;
    void *notes;
};

static void drop(const Stretches *stretches, Cached *first)
{
    struct Stretch *stretch = first->skimmed.stretch;
    first->skimmed.stretch = NULL;
    if (!stretch)
        return;
    stretches->skimmer->forget(stretch->notes);
    free(stretch->notes);
    VEC_FREE(&stretch->members);
    block_release(&stretch->block);
    free(stretch);
}

void stretches_forget(Stretches *stretches)
{
    VEC_EACH (cached, &stretches->met) {
        drop(stretches, *cached);
        memset(&(*cached)->skimmed, 0, sizeof(*cached)->skimmed);
    }
    VEC_FREE(&stretches->met);
}

static void meet(Stretches *stretches, Cached *cached)
{
    if (!cached->skimmed.is_met)
        VEC_PUSH(&stretches->met, cached);
    cached->skimmed.is_met = true;
}

// The members have to get hot anew, which bounds the time spent on stretches that are dropped.
static void compile(Stretches *stretches, Cached *first)
{
    struct Stretch *stretch = first->skimmed.stretch = NEW(struct Stretch);
    stretch->notes = alloc_zeroed(1, stretches->skimmer->notes_size);
    Alarms alarms = {0};
    Builder builder = begin_block(stretches->engine, &stretch->block);
    builder.alarms = &alarms;
    Exit onward = {0};
    uint32_t mode;
    for (Cached *next = first; may_be_skimmed(next); alarms.count = 0) {
        if (!stretches->skimmer->extend(stretches->context, stretch->notes, &next->lifted, &alarms))
            break;
        meet(stretches, next);
        next->skimmed.visits = 0;
        VEC_PUSH(&stretch->members, next);
        if (!extend_block(&builder, next, &onward, &mode))
            break;
        next = code_at(stretches->engine->core, onward.address, mode);
        if (block_is_complete(&builder, first, next, onward.steps))
            break;
    }
    end_block(&builder, onward);
    VEC_FREE(&alarms);
    if (!stretch->block.steps) {
        first->skimmed.setbacks = MOST_SETBACKS;
        drop(stretches, first);
    }
}

static struct Stretch *stretch_from(Stretches *stretches, Cached *first)
{
    if (!first->skimmed.stretch && may_be_skimmed(first)) {
        meet(stretches, first);
        if (++first->skimmed.visits >= HOT_VISITS)
            compile(stretches, first);
    }
    return first->skimmed.stretch;
}

// The stretch is made again when it's next hot. The skimmer may have no use for an alarm by then.
static void set_back(const Stretches *stretches, Cached *first, unsigned member, unsigned setbacks)
{
    uint8_t *count = &first->skimmed.stretch->members.items[member]->skimmed.setbacks;
    *count = MIN(*count + setbacks, MOST_SETBACKS);
    drop(stretches, first);
}

uint64_t stretches_run(Stretches *stretches, uint64_t budget, uint64_t enough, TurnEnd *end)
{
    Core *core = stretches->engine->core;
    const Machine *machine = &core->machine;
    Wave *wave = current_wave(core);
    uint64_t taken = 0;
    for (*end = TURN_GOES_ON; *end == TURN_GOES_ON && taken < enough;) {
        Cached *first = code_at(core, wave->address, wave->scalar[REG_MODE]);
        const struct Stretch *stretch = first ? stretch_from(stretches, first) : NULL;
        if (!stretch || stretch->block.steps > budget - taken)
            break;
        Step step = {machine->step + taken,     machine, wave, &first->lifted,
                     wave_pair(wave, REG_EXEC), NULL};
        unsigned admitted = stretches->skimmer->admit(stretches->context, stretch->notes, &step);
        if (admitted < stretch->block.steps) {
            set_back(stretches, first, admitted, MOST_SETBACKS);
            break;
        }
        const Exit *exit = block_run(&stretch->block, wave, end);
        stretches->skimmer->pass(stretches->context, stretch->notes, &step, exit->steps);
        taken += exit->steps;
        if (exit->careful) {
            set_back(stretches, first, exit->steps, 1);
            break;
        }
    }
    return taken;
}
