// Counting visits and taping results as a group runs.
#include "walk.h"

#include "base/bits.h"

static size_t visit_count(const Subject *subject)
{
    return subject->listing.entries.count * (MAX_LANES + 1);
}

bool walk_open(Walk *walk, const Subject *subject, const Machine *start, Error *error)
{
    *walk = (Walk){subject, start, machine_create(subject->launch, error),
                   alloc_zeroed(subject->waves, sizeof(WaveWalk)),
                   .tapes = alloc_zeroed(subject->threads, sizeof(Words))};
    for (unsigned wave = 0; wave < subject->waves; wave++)
        walk->waves[wave].visits = alloc_zeroed(visit_count(subject), sizeof(uint32_t));
    return walk->machine;
}

void walk_close(Walk *walk)
{
    for (unsigned wave = 0; walk->waves && wave < walk->subject->waves; wave++)
        free(walk->waves[wave].visits);
    for (unsigned thread = 0; walk->tapes && thread < walk->subject->threads; thread++)
        VEC_FREE(&walk->tapes[thread]);
    free(walk->waves);
    free(walk->tapes);
    machine_free(walk->machine);
}

uint32_t *walk_visits(const Walk *walk, unsigned wave, size_t index, unsigned lane)
{
    return &walk->waves[wave].visits[index * (MAX_LANES + 1) + lane];
}

static void count_visit(Walk *walk, unsigned wave, size_t index, uint64_t exec, int count)
{
    *walk_visits(walk, wave, index, MAX_LANES) += count;
    EACH_BIT (lane, exec & subject_lanes(walk->subject, wave))
        *walk_visits(walk, wave, index, lane) += count;
}

static bool take_step(void *context, const Step *step)
{
    Walk *walk = context;
    const Subject *subject = walk->subject;
    const Wave *wave = step->wave;
    WaveWalk *own = &walk->waves[wave->index];
    size_t index = listing_find(&subject->listing, step->lifted->address);
    if (walk->visit && !walk->visit(walk->context, step, index))
        return false;
    count_visit(walk, wave->index, index, step->exec, 1);
    shadow_step(&own->shadow, step, index);
    own->exec = wave_pair(wave, REG_EXEC);
    const Uop *flow = uop_flow(&step->lifted->uops);
    own->next = flow && flow->kind == UOP_END ? 0 : listing_find(&subject->listing, wave->address);
    if (own->next == LISTING_NONE)
        own->next = subject->listing.entries.count - 1;
    if (is_taped(&subject->facts[index]))
        EACH_BIT (lane, step->exec & subject_lanes(subject, wave->index))
            VEC_EACH (result, &subject->facts[index].results)
                if (item_is_vgpr(*result))
                    VEC_PUSH(&walk->tapes[wave->index * subject->target.wave_size + lane],
                             item_value(*result, wave, lane));
    return true;
}

bool walk_to(Walk *walk, uint64_t step, Error *error)
{
    const Subject *subject = walk->subject;
    Machine *machine = walk->machine;
    machine_copy(machine, walk->start);
    for (unsigned i = 0; i < subject->waves; i++) {
        WaveWalk *own = &walk->waves[i];
        memset(own->visits, 0, visit_count(subject) * sizeof(uint32_t));
        *own = (WaveWalk){listing_find(&subject->listing, machine->waves[i].address), own->visits,
                          .exec = wave_pair(&machine->waves[i], REG_EXEC)};
    }
    for (unsigned thread = 0; thread < subject->threads; thread++)
        walk->tapes[thread].count = 0;
    Observer observer = {.after = take_step, .context = walk};
    RunPlan plan = {.until_step = step, .observers = &observer, .observer_count = 1};
    if (machine_run(machine, &plan, error).reason == STOP_INTERRUPTED)
        return false;

    // A wave that waits at a barrier is cut before it, since the others will never come.
    for (unsigned i = 0; i < subject->waves; i++)
        if (walk->waves[i].next && machine->waves[i].status == WAVE_AT_BARRIER)
            count_visit(walk, i, --walk->waves[i].next, walk->waves[i].exec, -1);
    return true;
}
