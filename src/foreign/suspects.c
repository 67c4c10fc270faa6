// Lists the instructions to try alone for one divergence, the likeliest first.
#include "inquest.h"

typedef struct {
    const Divergence *blamed;
    LoneSuspects list;
    LoneSuspect vector_writers[VGPR_COUNT], scalar_writers[REG_CLOCK]; // in the blamed one's wave
    LoneSuspect by_opcode[OP_COUNT];
    Map addresses; // that are listed
    bool has_met;
} SuspectFinder;

static void add_source(SuspectFinder *f, LoneSuspect writer, bool gives_scc)
{
    writer.rank = RANK_SOURCE;
    writer.gives_scc = gives_scc;
    if (writer.opcode)
        VEC_PUSH(&f->list, writer);
}

static void follow_registers(SuspectFinder *f, const Step *step, LoneSuspect own, bool is_blamed)
{
    VEC_EACH (op, &step->lifted->uops.ops) {
        Location at = op_registers(&step->lifted->uops, op, step);
        LoneSuspect *writers = at.in == IN_VECTOR ? f->vector_writers : f->scalar_writers;
        if (is_blamed && op->kind == UOP_ACTIVE)
            add_source(f, f->scalar_writers[REG_EXEC], false);
        for (unsigned reg = at.first; reg < at.first + at.count; reg++) {
            if (uop_class(op->kind) == CLASS_WRITE)
                writers[reg] = own;
            else if (is_blamed)
                add_source(f, writers[reg], at.in == IN_SCALAR && reg == REG_SCC);
        }
    }
}

static bool note_step(void *context, const Step *step)
{
    SuspectFinder *f = context;
    const Divergence *d = f->blamed;
    const Inst *inst = &step->lifted->inst;
    LoneSuspect own = {step->step, step->lifted->address, inst->opcode,
                       .rank = f->has_met ? RANK_LATER : RANK_EARLIER};
    bool in_wave =
        step->wave->index == d->wave && !memcmp(step->wave->group, d->group, sizeof d->group);
    bool is_blamed = in_wave && !f->has_met && step->step >= d->step &&
                     program_pc(step->machine->launch->program, own.address) == d->pc;
    if ((step->exec || inst->encoding <= ENC_SMEM) &&
        (!f->has_met || !f->by_opcode[own.opcode].opcode))
        f->by_opcode[own.opcode] = own;
    if (d->certainty == CERTAINTY_GUESS && !map_get(&f->addresses, own.address)) {
        map_put(&f->addresses, own.address, f);
        VEC_PUSH(&f->list, own);
        VEC_LAST(&f->list).rank = RANK_OTHER;
    }
    if (in_wave && !f->has_met)
        follow_registers(f, step, own, is_blamed);
    own.rank = RANK_BLAMED;
    if (is_blamed)
        VEC_PUSH(&f->list, own);
    f->has_met |= is_blamed;
    return true;
}

static int likeliest_first(const void *a, const void *b)
{
    const LoneSuspect *first = a, *second = b;
    return (int)first->rank - (int)second->rank
               ?: (first->step < second->step) - (first->step > second->step)
               ?: second->gives_scc - first->gives_scc;
}

LoneSuspects list_suspects(const Footprint *footprint, const Divergence *d)
{
    SuspectFinder *f = NEW(SuspectFinder);
    f->blamed = d;
    Machine *machine = machine_restarted(footprint->start, &(Error){0});
    Observer observer = {.after = note_step, .context = f};
    if (machine)
        machine_run(machine, &(RunPlan){UINT64_MAX, .observers = &observer, .observer_count = 1},
                    &(Error){0});
    machine_free(machine);
    for (Opcode opcode = 0; opcode < OP_COUNT; opcode++)
        if (f->by_opcode[opcode].opcode)
            VEC_PUSH(&f->list, f->by_opcode[opcode]);
    LoneSuspects list = f->list;
    map_free(&f->addresses, NULL);
    free(f);
    VEC_EACH (suspect, &list)
        suspect->keeps_exec = d->certainty == CERTAINTY_GUESS;
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, likeliest_first);
    return list;
}
