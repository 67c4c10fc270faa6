// The two runs that a translator's is held against: the interpreter's, and our own plain SPIR-V's.
#include "base/bits.h"
#include "batch.h"
#include "foreign/job.h"
#include "gpu/whole.h"

typedef struct {
    AuditBatch *batch;
    ForeignJob job;
    JobLaunch made;
} Reference;

// Only the device is given a choice of trials.
static bool open_reference(Reference *reference, AuditBatch *batch, const bool *wanted,
                           const Memories *before, Error *error)
{
    *reference = (Reference){batch, batch_job(batch, wanted, wanted != NULL, before)};
    job_fill(&reference->job, before);
    return job_launch_make(&reference->made, &reference->job, error);
}

static void close_reference(Reference *reference)
{
    job_launch_free(&reference->made);
    foreign_job_free(&reference->job);
}

// The row that holds a register, or ROW_TRIAL if none does.
static unsigned row_of(bool is_vector, uint64_t reg)
{
    if (is_vector)
        return reg >= V_WINDOW && reg < V_WINDOW_END ? ROW_VGPRS + reg - V_WINDOW : ROW_TRIAL;
    switch (reg) {
    case S_WINDOW ... S_WINDOW_END - 1: return ROW_SGPRS + reg - S_WINDOW;
    case REG_SCC: return ROW_SCC;
    case REG_M0: return ROW_M0;
    case REG_VCC: return ROW_VCC;
    case S_MASK: return ROW_MASK;
    default: return ROW_TRIAL;
    }
}

static void note_access(const AuditBatch *batch, Run *run, const Step *step, const Uop *op)
{
    unsigned address = uop_arg(&step->lifted->uops, op, ACCESS_ADDRESS);
    for (unsigned lane = 0; lane < batch->threads; lane++) {
        uint64_t at = step_value(step, address, lane);
        if (op->access.space == SPACE_GLOBAL) {
            at -= DATA_ADDRESS;
            run->used_first_slice |= at < SLICE_BYTES && op->uniform;
            at -= run->used_first_slice ? 0 : run->slice * SLICE_BYTES;
        }
        for (uint64_t word = at / 4; word < SLICE_WORDS && 4 * word < at + op->access.bytes; word++)
            run->words_used[word / 64] |= UINT64_C(1) << word % 64;
    }
}

static void note_shuffle(const AuditBatch *batch, Run *run, const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    const Uop *value = &uops->ops.items[uop_arg(uops, op, 0)];
    if (value->kind != UOP_GET_VECTOR)
        return;
    run->rows_fetched |= 1U << row_of(true, value->imm);
    for (unsigned lane = 0; lane < batch->threads; lane++)
        run->source[lane] = step_value(step, uop_arg(uops, op, 1), lane);
}

static void note_inputs(const AuditBatch *batch, Run *run, const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    VEC_EACH (op, &uops->ops) {
        bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_GET_VECTOR_AT;
        uint64_t reg = op->imm;
        if (op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_GET_VECTOR_AT)
            reg += step_value(step, uop_arg(uops, op, 0), 0);
        bool is_pair = uop_width(uops, op->type) == 64;
        if (uop_class(op->kind) == CLASS_READ)
            run->rows_read |= 1U << row_of(is_vector, reg) | 1U << row_of(is_vector, reg + is_pair);
        else if (uop_class(op->kind) == CLASS_MEMORY)
            note_access(batch, run, step, op);
        else if (op->kind == UOP_SHUFFLE)
            note_shuffle(batch, run, step, op);
    }
}

static bool observe(void *context, const Step *step)
{
    static const unsigned masks[] = {REG_VCC, S_MASK, REG_EXEC};
    const Reference *reference = context;
    const AuditBatch *batch = reference->batch;
    Run *run = &batch->runs.items[step->wave->group[0]];
    PcRange span = batch->spans.items[run->trial];
    uint64_t pc = program_pc(reference->made.program, step->lifted->address);
    if (pc >= span.start && pc < span.end) {
        note_inputs(batch, run, step);
        leeway_of_step(step, batch->threads, run->error_bound);
    }
    for (size_t i = 0; pc == span.end && i < COUNT_OF(masks); i++)
        run->masks[i] = wave_pair(step->wave, masks[i]) & low_bits(batch->target.wave_size);
    return true;
}

bool batch_interpret(AuditBatch *batch, const Memories *before, Memories *after, Error *error)
{
    Reference reference;
    Machine *machine = NULL;
    Observer observer = {.after = observe, .context = &reference};
    RunPlan plan = {.until_step = UINT64_MAX, .observers = &observer, .observer_count = 1};
    bool ran = open_reference(&reference, batch, NULL, before, error) &&
               (machine = machine_create(&reference.made.launch, error)) &&
               machine_run(machine, &plan, error).reason == STOP_FINISHED;
    if (ran) {
        size_t size;
        VEC_APPEND(&after->state, memory_view(machine->memory, STATE_ADDRESS, &size),
                   before->state.count);
        VEC_APPEND(&after->data, memory_view(machine->memory, DATA_ADDRESS, &size),
                   before->data.count);
    }
    if (machine)
        machine_free(machine);
    close_reference(&reference);
    return ran;
}

static void copy_region(const WholeResult *result, uint64_t address, Bytes *bytes)
{
    const ArenaRegion *region = arena_region_at(&result->translation.arena, address);
    VEC_APPEND(bytes, result->arena.items + region->offset, region->size);
}

bool batch_run_plainly(AuditBatch *batch, const bool *wanted, Device *device,
                       const Memories *before, Memories *after, Error *error)
{
    const DeviceFacts *facts = device_facts(device, error);
    if (!facts)
        return false;
    Reference reference;
    WholeResult result;
    TranslateOptions options = {{MASKS_SUBGROUP, FLOATS_HOST}, *facts};
    bool ran = open_reference(&reference, batch, wanted, before, error) &&
               whole_run(device, &reference.made.launch, options, &result, error);
    if (ran) {
        copy_region(&result, STATE_ADDRESS, &after->state);
        copy_region(&result, DATA_ADDRESS, &after->data);
        whole_result_free(&result);
    }
    close_reference(&reference);
    return ran;
}
