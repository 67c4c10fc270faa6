// A harness's table: its slots, what they start with, and what a wrong one stands for.
#include "base/limits.h"
#include "isa/descriptor.h"
#include "launch/prepare.h"
#include "trial.h"

// What no result is likely to be, so that one which isn't stored shows.
#define UNSTORED UINT32_C(0xA5C3A5C3)

static uint64_t row_count(const Trial *trial)
{
    const Launch *launch = trial->footprint->launch;
    return trial->job.stage == STAGE_COMPUTE ? launch_group_count(launch) * group_threads(launch)
                                             : launch->program->target.wave_size;
}

static void list_stand_ins(Trial *trial, unsigned *slots)
{
    const Footprint *footprint = trial->footprint;
    MAP_EACH (entry, &footprint->first_steps) {
        const Lifted *lifted = machine_lifted(footprint->end, entry->key, trial->job.mode);
        const Inst *inst = &lifted->inst;
        if (!needs_graphics(inst->opcode))
            continue;
        for (unsigned n = 0; inst->dst.kind == OPERAND_VGPR && n < inst->dst.dwords; n++)
            VEC_PUSH(&trial->stand_ins,
                     (StandIn){entry->key, inst->dst.reg + n, (*slots)++, false});
        for (unsigned n = 0; inst->opcode == OP_exp && n < COUNT_OF(inst->src); n++)
            if (inst->src[n].kind == OPERAND_VGPR)
                VEC_PUSH(&trial->stand_ins,
                         (StandIn){entry->key, inst->src[n].reg, (*slots)++, true});
    }
}

static bool carries(const Trial *trial, Space space)
{
    const SharedUse *use = &trial->footprint->shared[space];
    if (space == SPACE_GDS)
        return trial->plan.carries_gds;
    return trial->plan.watches ? use->bytes : use->is_input;
}

// Each thread takes every so many dwords of LDS and GDS.
bool trial_plan_table(Trial *trial, Error *error)
{
    enum { MOST_OFFSET_DWORDS = 1024 };
    const Launch *launch = trial->footprint->launch;
    unsigned slots = 0, threads = group_threads(launch);
    VEC_EACH (passenger, &trial->set)
        passenger->slot = passenger->varies ? slots++ : 0;
    VEC_EACH (passenger, &trial->watched)
        passenger->slot = slots++;
    if (trial->plan.stands_in)
        list_stand_ins(trial, &slots);
    trial->thread_slot = slots++;
    bool fits = slots <= MOST_OFFSET_DWORDS;
    for (Space space = SPACE_LDS; space <= SPACE_GDS; space++) {
        uint32_t bytes = carries(trial, space) ? trial->footprint->shared[space].bytes : 0;
        trial->shared_slots[space] = slots;
        slots += trial->shared_dwords[space] = round_up(bytes, 4 * threads) / 4 / threads;
    }
    for (trial->row_dwords = 1; trial->row_dwords < slots;)
        trial->row_dwords *= 2;
    if (!fits || 4 * row_count(trial) * trial->row_dwords > LIMIT_FILE_BYTES / 4)
        return fail(error, ERROR_UNCHECKED,
                    "the registers that have to be carried to the module and back take too much "
                    "room; give fewer `groups`");
    return !trial->plan.carries_gds || launch_group_count(launch) == 1 ||
           fail(error, ERROR_UNCHECKED,
                "several groups use GDS, and the translator's reply doesn't bind that; see \"gds\" "
                "in wavestep-translator(7)");
}

// ---- What it starts with.

typedef struct {
    const Trial *trial;
    uint32_t *words;
} Filler;

static uint32_t *row_of(const Filler *f, const Machine *machine, unsigned wave, unsigned lane)
{
    const Trial *trial = f->trial;
    uint64_t thread = machine->group_index * group_threads(machine->launch) +
                      wave * trial->job.target.wave_size + lane;
    return f->words + (trial->job.stage == STAGE_COMPUTE ? thread : lane) * trial->row_dwords;
}

static void fill_shared(const Filler *f, const Machine *machine, Space space, unsigned thread,
                        uint32_t *row)
{
    for (unsigned n = 0; n < f->trial->shared_dwords[space]; n++) {
        size_t size = 0;
        uint64_t dword = n * group_threads(machine->launch) + thread;
        const uint8_t *bytes = machine_bytes(machine, memory_location(space, 4 * dword, 4), &size);
        uint32_t *slot = &row[f->trial->shared_slots[space] + n];
        *slot = 0;
        if (bytes)
            memcpy(slot, bytes, MIN(size, sizeof *slot));
    }
}

static void fill_entry(void *context, const Machine *machine, const Wave *wave)
{
    const Filler *f = context;
    const Trial *trial = f->trial;
    for (unsigned lane = 0; lane < wave_threads(machine->launch, wave->index); lane++) {
        uint32_t *row = row_of(f, machine, wave->index, lane);
        VEC_EACH (passenger, &trial->set)
            if (passenger->varies)
                row[passenger->slot] = item_value(passenger->item, wave, lane);
        row[trial->thread_slot] = wave->index * trial->job.target.wave_size + lane;
        for (Space space = SPACE_LDS; space <= SPACE_GDS; space++)
            fill_shared(f, machine, space, row[trial->thread_slot], row);
    }
}

// A stand-in gives what the instruction gave the last time that the lane ran it.
static bool fill_results(void *context, const Step *step)
{
    const Filler *f = context;
    if (!needs_graphics(step->lifted->inst.opcode))
        return true;
    uint64_t lanes = step->exec & low_bits(wave_threads(step->machine->launch, step->wave->index));
    VEC_EACH (stand_in, &f->trial->stand_ins)
        EACH_BIT (lane,
                  stand_in->address == step->lifted->address && !stand_in->is_export ? lanes : 0)
            row_of(f, step->machine, step->wave->index, lane)[stand_in->slot] =
                step->wave->vector[stand_in->reg][lane];
    return true;
}

bool trial_fill_table(Trial *trial, Error *error)
{
    size_t count = row_count(trial) * trial->row_dwords, size = 4 * count;
    Filler f = {trial, alloc_zeroed(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++)
        f.words[i] = UNSTORED;
    Machine *machine = machine_restarted(trial->footprint->start, error);
    Observer observer = {fill_entry, .after = fill_results, .context = &f};
    RunPlan plan = {UINT64_MAX, .observers = &observer, .observer_count = 1};
    bool ok = machine && machine_run(machine, &plan, error).reason == STOP_FINISHED &&
              launch_add_system(&trial->launch, "harness", size, BUFFER_SYSTEM,
                                &trial->table_address, error);
    if (ok)
        launch_write(&trial->launch, trial->table_address, f.words, size);
    machine_free(machine);
    free(f.words);
    Arch arch = trial->job.target.arch;
    uint32_t *vsharp = trial->job.user_sgprs.items + trial->table_sgpr;
    descriptor_defaults(arch, DESCRIPTOR_BUFFER, vsharp);
    return ok && field_write(arch, VSHARP_base_address, vsharp, trial->table_address, error) &&
           field_write(arch, VSHARP_num_records, vsharp, size, error);
}

// ---- What a wrong word stands for.

typedef struct {
    uint64_t thread; // in the dispatch
    const Passenger *watched;
    const StandIn *exported;
    Location shared;
} SlotMeaning;

static SlotMeaning meaning_of(const Trial *trial, uint64_t address)
{
    uint64_t dword = (address - trial->table_address) / 4, slot = dword % trial->row_dwords;
    unsigned threads = group_threads(trial->footprint->launch);
    SlotMeaning meaning = {.thread = dword / trial->row_dwords};
    VEC_EACH (passenger, &trial->watched)
        meaning.watched = passenger->slot == slot ? passenger : meaning.watched;
    VEC_EACH (stand_in, &trial->stand_ins)
        meaning.exported = stand_in->slot == slot ? stand_in : meaning.exported;
    for (Space space = SPACE_LDS; space <= SPACE_GDS; space++)
        if (slot - trial->shared_slots[space] < trial->shared_dwords[space])
            meaning.shared = memory_location(
                space,
                4 * ((slot - trial->shared_slots[space]) * threads + meaning.thread % threads), 4);
    return meaning;
}

static void put_word(Machine *machine, Location at, uint32_t value)
{
    size_t size = 0;
    uint8_t *bytes = (uint8_t *)machine_bytes(machine, at, &size);
    if (bytes && at.in == IN_MEMORY)
        memory_write(machine->memory, at.first, &value, MIN(size, sizeof value));
    else if (bytes)
        memcpy(bytes, &value, MIN(size, sizeof value));
}

static void apply_slot(const Trial *trial, const WrongOutput *output, Machine *machine)
{
    SlotMeaning meaning = meaning_of(trial, output->where);
    if (meaning.thread >= group_threads(machine->launch))
        return;
    if (meaning.shared.count)
        put_word(machine, meaning.shared, output->actual);
    if (!meaning.watched)
        return;
    Item item = meaning.watched->item;
    unsigned size = trial->job.target.wave_size, lane = meaning.thread % size;
    Wave *wave = &machine->waves[meaning.thread / size];
    if (item.kind == ITEM_BIT)
        wave->scalar[item.reg + lane / 32] ^= 1U << lane % 32;
    else
        location_write(register_location(item.kind == ITEM_VECTOR, item.reg, 1), wave, lane,
                       output->actual);
}

// A finished machine shows the first group. An export that is packed has only a mark of the fault.
void trial_apply(const Trial *trial, Machine *machine)
{
    const PairState *state = trial->pair.states.items;
    unsigned size = trial->job.target.wave_size;
    VEC_EACH (output, &state->wrong) {
        if (output->kind == OUTPUT_MEMORY && trial_in_table(trial, output->where))
            apply_slot(trial, output, machine);
        else if (output->kind <= OUTPUT_GDS)
            put_word(machine,
                     (Location){output->kind == OUTPUT_GDS ? IN_GDS : IN_MEMORY, output->where, 4},
                     output->actual);
        if (output->kind != OUTPUT_EXPORT || output->invocation >= group_threads(machine->launch))
            continue;
        uint32_t *own = &machine->waves[output->invocation / size]
                             .vector[output->where][output->invocation % size];
        *own = *own == output->expected ? output->actual : *own ^ 1U << output->channel;
    }
}

uint64_t trial_last_write(const Trial *trial, const WrongOutput *output)
{
    const Footprint *footprint = trial->footprint;
    if (output->kind != OUTPUT_MEMORY || !trial_in_table(trial, output->where))
        return footprint->end->step - 1;
    SlotMeaning meaning = meaning_of(trial, output->where);
    if (meaning.exported)
        return (uintptr_t)map_get(&footprint->first_steps, meaning.exported->address) - 1;
    if (meaning.shared.count)
        return footprint->shared[location_space(meaning.shared)].last_write;
    const Item *item = meaning.watched ? &meaning.watched->item : NULL;
    const RegisterUse *use =
        item ? &(item->kind == ITEM_VECTOR ? footprint->vectors : footprint->scalars)[item->reg]
             : NULL;
    return use && use->is_written ? use->last_write : footprint->end->step - 1;
}
