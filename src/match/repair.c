// Puts repairs into effect while the guest runs.
#include "repair.h"

#include "base/hash.h"
#include "cpu/access.h"

// How far a borrowing has come among the times that the module ran its instruction.
typedef struct {
    VEC(Words) steps; // by subgroup
    Words next;       // by invocation
} Lender;

typedef struct {
    Lifted own, partner;
    Lender lender;
} RepairState;

typedef struct {
    const Repairs *repairs;
    RepairState *states;
    const SpirvResult *run;
    const RepairWatcher *watcher;
    const LiftContext *context;
    const Lifted *original;
} RepairedRun;

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    (void)wave;
    ((RepairedRun *)context)->context = &machine->context;
}

static const Lifted *replace(void *context, const Lifted *original)
{
    RepairedRun *r = context;
    r->original = original;
    for (size_t i = r->repairs->count; i-- > 0;) {
        const Repair *repair = &r->repairs->items[i];
        bool is_partner = repair->partner == original->address;
        if (repair->borrows || (repair->address != original->address && !is_partner))
            continue;
        Lifted *lifted = is_partner ? &r->states[i].partner : &r->states[i].own;
        if (lifted->address && lifted->mode == original->mode)
            return lifted;
        InstVariant variant = repair->variant;
        if (is_partner) {
            variant.inst = original->inst;
            variant.inst.interp = repair->variant.inst.interp;
        }
        variant_lift(&variant, r->context, original, lifted);
        return lifted;
    }
    return original;
}

static void lender_open(Lender *lender, const SpirvResult *run, uint32_t instruction)
{
    VEC_EACH (step, &run->steps) {
        while (lender->steps.count <= step->subgroup)
            VEC_PUSH(&lender->steps, (Words){0});
        if (step->instruction == instruction)
            VEC_PUSH(&lender->steps.items[step->subgroup], step - run->steps.items);
    }
    size_t count = lender->steps.count * run->subgroup_size;
    lender->next = (Words){alloc_zeroed(count + 1, sizeof(uint32_t)), count, count};
}

// The next time that the invocation ran the instruction, or NULL.
static const SpirvStep *lend(Lender *lender, const SpirvResult *run, uint32_t invocation)
{
    if (invocation >= lender->next.count)
        return NULL;
    const Words *steps = &lender->steps.items[invocation / run->subgroup_size];
    for (uint32_t *next = &lender->next.items[invocation]; *next < steps->count;) {
        const SpirvStep *step = &run->steps.items[steps->items[(*next)++]];
        if (step->active >> invocation % run->subgroup_size & 1)
            return step;
    }
    return NULL;
}

// A module may compute for lanes that are off too, and those have then had their turn.
static void pass_turn(Lender *lender, const SpirvResult *run, const WaveView *view, uint64_t on)
{
    unsigned size = run->subgroup_size;
    EACH_BIT (lane, view->threads & ~on) {
        uint32_t invocation = view->first_invocation + lane;
        uint64_t mates = on & low_bits(MIN(size, MAX_LANES)) << (lane - lane % size);
        if (!mates || invocation >= lender->next.count)
            continue;
        uint32_t turn = lender->next.items[view->first_invocation + __builtin_ctzll(mates)];
        const Words *steps = &lender->steps.items[invocation / size];
        if (turn && run->steps.items[steps->items[turn - 1]].active >> invocation % size & 1)
            lender->next.items[invocation] = MAX(lender->next.items[invocation], turn);
    }
}

static bool borrow(const Borrowing *borrowing, Lender *lender, const SpirvResult *run,
                   const Step *step)
{
    Wave *wave = (Wave *)step->wave;
    WaveView view = wave_view(step->machine, wave, run->subgroup_size);
    Location at = borrowing->at;
    bool changed = false;
    EACH_BIT (lane, step->exec & view.threads) {
        uint32_t invocation = view.first_invocation + lane;
        const SpirvStep *lent = lend(lender, run, invocation);
        if (!lent)
            continue;
        uint64_t old = location_read(at, wave, lane);
        uint64_t bits =
            run->values.items[lent->values + (size_t)borrowing->word * run->subgroup_size +
                              invocation % run->subgroup_size];
        if (lent->bits == 1 && at.in == IN_SCALAR && at.first != REG_SCC)
            bits = (old & ~(UINT64_C(1) << lane)) | bits << lane;
        location_write(at, wave, lane, bits);
        changed |= bits != old;
    }
    pass_turn(lender, run, &view, step->exec & view.threads);
    return changed;
}

static bool before(void *context, const Machine *machine, const Wave *wave, const Lifted *lifted)
{
    (void)wave;
    const RepairedRun *r = context;
    return r->watcher->before(r->watcher->context, machine, r->original, lifted);
}

static bool after(void *context, const Step *step)
{
    const RepairedRun *r = context;
    bool borrowed = false;
    for (size_t i = 0; i < r->repairs->count; i++) {
        const Repair *repair = &r->repairs->items[i];
        if (repair->borrows && repair->address == step->lifted->address)
            borrowed |= borrow(&repair->borrowing, &r->states[i].lender, r->run, step);
    }
    if (r->watcher->borrowed)
        *r->watcher->borrowed = borrowed;
    return !r->watcher->after || r->watcher->after(r->watcher->context, step);
}

static void repair_state_free(RepairState *state)
{
    uop_list_free(&state->own.uops);
    uop_list_free(&state->partner.uops);
    VEC_EACH (steps, &state->lender.steps)
        VEC_FREE(steps);
    VEC_FREE(&state->lender.steps);
    VEC_FREE(&state->lender.next);
}

bool repairs_try(const Repairs *repairs, PairState *state, const RepairWatcher *watcher,
                 WrongOutputs *wrong, Error *error)
{
    static const RepairWatcher nobody;
    RepairedRun r = {repairs, alloc_zeroed(repairs->count + 1, sizeof(RepairState)),
                     pair_module_result(state, error), .watcher = watcher ?: &nobody};
    for (size_t i = 0; r.run && i < repairs->count; i++)
        if (repairs->items[i].borrows)
            lender_open(&r.states[i].lender, r.run, repairs->items[i].borrowing.instruction);
    Observer observer = {start_wave, r.watcher->before ? before : NULL, after, &r,
                         .replace = replace};
    bool ended = pair_try(state, &observer, wrong, error);
    for (size_t i = 0; i < repairs->count; i++)
        repair_state_free(&r.states[i]);
    free(r.states);
    return ended;
}

static bool record_step(void *context, const Step *step)
{
    GroupHistory *history = context;
    return step->machine->group_index <= history->group && history_add_step(history, step);
}

void repairs_record(const Repairs *repairs, PairState *state, GroupHistory *history)
{
    WrongOutputs wrong = {0};
    Error stopped;
    repairs_try(repairs, state, &(RepairWatcher){.after = record_step, .context = history}, &wrong,
                &stopped);
    VEC_FREE(&wrong);
}

static uint64_t hash_lanes(uint64_t hash, const Step *step, unsigned op, uint64_t lanes)
{
    EACH_BIT (lane, lanes)
        hash = hash_mix(hash + step_value(step, op, lane)) + lane;
    return hash;
}

// A register that keeps its value counts as unwritten.
static uint64_t write_effect(const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    Location at = register_of(step, op);
    uint64_t lanes = at.in == IN_VECTOR ? step_lanes(step, uop_arg(uops, op, 1)) : 1, changed = 0;
    EACH_BIT (lane, at.count ? lanes & low_bits(uops->wave_size) : 0)
        changed |= (uint64_t)(step_value(step, uop_arg(uops, op, 0), lane) !=
                              location_read(at, step->wave, lane))
                   << lane;
    return changed
               ? hash_lanes(hash_mix(2 * at.first + at.in + 1), step, uop_arg(uops, op, 0), changed)
               : 0;
}

uint64_t step_effect(const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    uint64_t effect = 0;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) == CLASS_WRITE)
            effect += write_effect(step, op);
        if (op->kind == UOP_BRANCH && step_value(step, uop_arg(uops, op, 0), 0))
            effect += hash_mix(op->imm);
        if (op->kind != UOP_STORE && op->kind != UOP_ATOMIC)
            continue;
        uint64_t hash = (uintptr_t)op->function + op->access.bytes + 256 * op->access.space;
        for (unsigned n = 0; n < op->arg_count; n++)
            hash = hash_lanes(hash, step, uop_arg(uops, op, n), step_acting_lanes(step, op));
        effect += step_acting_lanes(step, op) ? hash : 0;
    }
    return effect;
}
