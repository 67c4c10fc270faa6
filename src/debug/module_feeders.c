// Lists the instructions that fed a wrong store.
#include <stdio.h>

#include "base/bits.h"
#include "debug/module.h"
#include "debug/why.h"

enum { FEEDER_DEPTH = 8, MOST_FEEDERS = 12 };

static int latest_first(const void *a, const void *b)
{
    uint64_t first = ((const Feeder *)a)->step, second = ((const Feeder *)b)->step;
    return (first < second) - (first > second);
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
    bool ok = why_trace(cpu, d->wave, place, (WhyReach){FEEDER_DEPTH, .addresses = ADDRESSES_NAMED},
                        &tree, error);
    for (size_t i = 1; ok && i < tree.count && d->feeders.count < MOST_FEEDERS; i++)
        if (tree.items[i].made == MADE_BY_STEP)
            add_feeder(cpu, &tree.items[i], d);
    VEC_FREE(&tree);
    if (d->feeders.count)
        qsort(d->feeders.items, d->feeders.count, sizeof(Feeder), latest_first);
    return ok;
}

bool add_feeders(const Machine *start, Divergences *divergences, Error *error)
{
    Machine *machine = NULL;
    bool ok = true;
    VEC_EACH (d, divergences) {
        if (d->at.in != IN_MEMORY || !d->lanes)
            continue;
        if (!machine && (machine = machine_create(start->launch, error))) {
            machine_copy(machine, start);
            machine_keep_history(machine);
        }
        ok = ok && machine &&
             machine_seek(machine, d->step + 1, error).reason != STOP_INTERRUPTED &&
             find_feeders(machine, d, error);
    }
    machine_free(machine);
    return ok;
}
