// The device's side of a batch of groups.
#include "group_batch.h"

#include <sys/mman.h>

#include "base/bits.h"
#include "base/progress.h"

bool group_batch_suits(const Machine *machine)
{
    return !machine->launch->scratch_bytes &&
           (!machine->edits.count || VEC_LAST(&machine->edits).step < machine->step);
}

// Presets can read what they write, so that is cleared too.
static void start_wave(GroupBatch *batch, const Machine *machine, size_t slot)
{
    const Launch *launch = machine->launch;
    BatchWave *record = &batch->waves[slot];
    Wave *wave = &batch->registers[slot];
    *record = (BatchWave){.wave = wave, .samples = record->samples};
    record->samples.count = 0;
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++)
        if (batch->is_written[reg] || reg < launch->presets.vector_count)
            memset(wave->vector[reg], 0, sizeof wave->vector[reg]);
    memset(wave->scalar, 0, sizeof wave->scalar);
    uint64_t group = batch->first_group + slot / machine->wave_count;
    for (unsigned axis = 0; axis < 3; group /= launch->groups[axis++])
        wave->group[axis] = group % launch->groups[axis];
    wave->index = slot % machine->wave_count;
    wave->status = WAVE_READY;
    launch_start_wave(launch, wave);
}

// The ready wave that is farthest back, so that the others are caught up with. If none is ready,
// those at a barrier go on.
static const Wave *choose_leader(GroupBatch *batch)
{
    Wave *leader = NULL, *end = batch->registers + batch->count;
    for (Wave *wave = batch->registers; wave < end; wave++)
        if (wave->status == WAVE_READY && (!leader || wave->address < leader->address))
            leader = wave;
    if (leader)
        return leader;
    for (Wave *wave = batch->registers; wave < end; wave++) {
        if (wave->status == WAVE_AT_BARRIER) {
            wave->status = WAVE_READY;
            leader = wave;
        }
    }
    return leader;
}

static bool can_follow(const Wave *wave, const Wave *leader, const UopList *image)
{
    if (wave->status != WAVE_READY || wave->address != leader->address ||
        (wave->scalar[REG_MODE] ^ leader->scalar[REG_MODE]) & LIFT_MODE_BITS)
        return false;
    const Uop *op = image_op_in(image);
    for (unsigned n = IMAGE_TEXTURE; op && n < IMAGE_X; n++) {
        const Uop *source = &image->ops.items[uop_arg(image, op, n)];
        if (source->kind != UOP_CONST && wave->scalar[source->imm] != leader->scalar[source->imm])
            return false;
    }
    return true;
}

// The waves of one dispatch.
typedef struct {
    const Segment *segment;
    Operand sample; // the guest instruction's result if it reads texels; else it has no dwords
    uint32_t steps; // that each may take
    size_t count;
    BatchWave *waves[BATCH_MOST_WAVES];
} BatchDispatch;

static void note_registers(GroupBatch *batch, const Segment *segment)
{
    for (size_t i = 0; i < segment->written_count; i++)
        if (segment->registers.items[i].in == IN_VECTOR)
            batch->is_written[segment->registers.items[i].first] = true;
}

static void pack(GroupBatch *batch, Runner *runner, const Wave *leader, const SegmentEntry *entry,
                 BatchDispatch *dispatch)
{
    const Lifted *lifted =
        machine_lifted(runner->machine, leader->address, leader->scalar[REG_MODE] & LIFT_MODE_BITS);
    if (image_reader(&lifted->uops))
        dispatch->sample = lifted->inst.dst;
    for (size_t i = 0; i < batch->count; i++)
        if (can_follow(batch->waves[i].wave, leader, &entry->compiled->image))
            dispatch->waves[dispatch->count++] = &batch->waves[i];
    note_registers(batch, dispatch->segment);
    segment_begin_state(dispatch->segment, dispatch->count, &runner->state);
    for (size_t i = 0; i < dispatch->count; i++)
        segment_pack(dispatch->segment, dispatch->waves[i]->wave, &dispatch->waves[i]->change_hash,
                     entry->step, dispatch->steps, &runner->state, i);
}

// False if the wave faulted or had an event, which has its place only in the one schedule.
static bool unpack(GroupBatch *batch, Runner *runner, const BatchDispatch *dispatch, size_t slot)
{
    BatchWave *record = dispatch->waves[slot];
    Wave *wave = record->wave;
    SegmentResult result;
    if (!segment_unpack(dispatch->segment, &runner->state, slot, dispatch->steps, wave,
                        &record->change_hash, &result))
        return false;
    mirror_note_stores(&runner->mirror, dispatch->segment, &result);
    record->steps += result.steps;
    batch->steps += result.steps;
    for (unsigned n = 0; n < dispatch->sample.dwords; n++)
        VEC_APPEND(&record->samples, wave->vector[dispatch->sample.reg + n], MAX_LANES);
    wave->status = result.exit.end == TURN_ENDED        ? WAVE_ENDED
                   : result.exit.end == TURN_AT_BARRIER ? WAVE_AT_BARRIER
                                                        : WAVE_READY;
    return !result.faulted && !result.exit.event_count;
}

static bool run_waves(GroupBatch *batch, Runner *runner, uint64_t most_steps, Error *error)
{
    uint64_t groups = launch_group_count(runner->machine->launch);
    uint64_t share = most_steps / batch->count;
    for (const Wave *leader; (leader = choose_leader(batch));) {
        const SegmentEntry *entry;
        if (!progress_tick("running on the device", batch->first_group, groups, error) ||
            !runner_enter(runner, leader, &entry, error))
            return false;
        if (!entry || entry->compiled->segment.stores_to[SPACE_LDS] ||
            batch->waves[leader - batch->registers].steps >= share)
            return true;
        BatchDispatch dispatch = {.segment = &entry->compiled->segment,
                                  .steps = MIN(share, MOST_STEPS_IN_DISPATCH)};
        pack(batch, runner, leader, entry, &dispatch);
        if (!runner_dispatch(runner, entry->compiled, dispatch.steps, error))
            return false;
        bool goes_on = true;
        for (size_t slot = 0; slot < dispatch.count; slot++)
            goes_on &= unpack(batch, runner, &dispatch, slot);
        if (!goes_on)
            return true;
    }
    batch->has_ended = true;
    return true;
}

bool group_batch_run(GroupBatch *batch, Runner *runner, uint64_t groups, uint64_t most_steps,
                     Error *error)
{
    Machine *machine = runner->machine;
    if (!batch->registers) {
        Wave *mapped = mmap(NULL, BATCH_MOST_WAVES * sizeof(Wave), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED)
            return fail(error, ERROR_INPUT, "no memory for the waves' registers");
        batch->registers = mapped;
    }
    batch->first_group = machine->group_index;
    batch->count = groups * machine->wave_count;
    batch->steps = 0;
    batch->has_ended = false;
    for (size_t slot = 0; slot < batch->count; slot++)
        start_wave(batch, machine, slot);
    return run_waves(batch, runner, most_steps, error) &&
           mirror_fetch(&runner->mirror, machine, FETCH_ALL, error);
}

void group_batch_free(GroupBatch *batch)
{
    if (!batch)
        return;
    for (size_t slot = 0; slot < BATCH_MOST_WAVES; slot++)
        VEC_FREE(&batch->waves[slot].samples);
    if (batch->registers)
        munmap(batch->registers, BATCH_MOST_WAVES * sizeof(Wave));
    free(batch);
}
