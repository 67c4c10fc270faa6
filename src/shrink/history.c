// Records a history with two machines, one a step behind the other to show what was there before.
#include "history.h"

#include "base/bits.h"
#include "cpu/access.h"
#include "isa/descriptor.h"

enum { MOST_STEPS = 8192, MOST_IMAGE_BYTES = 1 << 20 };

typedef struct {
    WaveHistory *history;
    Machine *past;
    const Divergence *fault;
    uint64_t group; // its index
    Error *error;
} Recorder;

void wave_history_free(WaveHistory *history)
{
    VEC_EACH (step, &history->steps)
        VEC_FREE(&step->met);
    VEC_FREE(&history->steps);
    VEC_FREE(&history->registers);
}

static void add_register(const Machine *past, Fact fact, Facts *facts)
{
    const Wave *wave = &past->waves[past->turn];
    bool is_vector = fact.kind == IN_VECTOR;
    if (fact.where >= (is_vector ? VECTOR_COUNT : SCALAR_COUNT))
        return;
    for (; fact.lane < (is_vector ? past->context.target.wave_size : 1); fact.lane++) {
        fact.value = is_vector ? wave->vector[fact.where][fact.lane] : wave->scalar[fact.where];
        VEC_PUSH(facts, fact);
    }
}

static void add_register_op(const Machine *past, const Step *step, const Uop *op, Facts *facts)
{
    bool writes = uop_class(op->kind) == CLASS_WRITE;
    Location at = step_registers(step, op);
    for (unsigned dword = 0; dword < at.count; dword++)
        add_register(
            past, (Fact){at.first + dword, .kind = at.in, .is_read = !writes, .is_written = writes},
            facts);
}

static void add_dwords(const Machine *past, Fact fact, uint64_t size, Facts *facts)
{
    uint64_t end = fact.where + size;
    for (fact.where &= ~UINT64_C(3); fact.where < end; fact.where += 4) {
        size_t room;
        const uint8_t *bytes = machine_bytes(past, (Location){fact.kind, fact.where, 4}, &room);
        if (!bytes)
            continue;
        fact.value = 0;
        memcpy(&fact.value, bytes, MIN(room, sizeof fact.value));
        VEC_PUSH(facts, fact);
    }
}

static void add_access(const Machine *past, const Step *step, const Uop *op, Facts *facts)
{
    const UopList *uops = &step->lifted->uops;
    Fact fact = {.kind = IN_MEMORY + op->access.space,
                 .is_read = op->kind != UOP_STORE,
                 .is_written = op->kind != UOP_LOAD};
    EACH_BIT (lane, step_acting_lanes(step, op)) {
        fact.where = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane) & ADDRESS_MASK;
        add_dwords(past, fact, op->access.bytes, facts);
    }
}

// Which texels are used doesn't show in the micro-ops, so this takes the start of their buffer.
static void add_image(const Machine *past, const Inst *inst, Facts *facts)
{
    const uint32_t *words = &past->waves[past->turn].scalar[inst->memory.base.reg];
    uint64_t address =
        field_read(past->context.target.arch, TSHARP_base_address, words) & ADDRESS_MASK;
    size_t size;
    if (memory_view(past->memory, address, &size))
        add_dwords(past, (Fact){address, .kind = IN_MEMORY}, MIN(size, MOST_IMAGE_BYTES), facts);
}

static void add_implied_registers(const Machine *past, Facts *facts)
{
    add_register(past, (Fact){REG_MODE, .kind = IN_SCALAR, .is_read = true}, facts);
    for (unsigned half = 0; half < past->context.target.wave_size / 32; half++)
        add_register(past, (Fact){REG_EXEC + half, .kind = IN_SCALAR, .is_read = true}, facts);
}

static void add_all_registers(const Machine *past, Facts *facts)
{
    for (unsigned reg = 0; reg <= REG_MODE; reg++)
        add_register(past, (Fact){reg, .kind = IN_SCALAR}, facts);
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        add_register(past, (Fact){reg, .kind = IN_VECTOR}, facts);
}

static void add_what_was_met(const Recorder *recorder, const Step *step, Facts *facts)
{
    const Machine *past = recorder->past;
    VEC_EACH (op, &step->lifted->uops.ops) {
        if (uop_class(op->kind) == CLASS_READ || uop_class(op->kind) == CLASS_WRITE)
            add_register_op(past, step, op, facts);
        else if (op->kind == UOP_IMAGE && step->step == recorder->fault->step)
            add_image(past, &step->lifted->inst, facts);
        else if (op->kind != UOP_IMAGE && uop_class(op->kind) == CLASS_MEMORY)
            add_access(past, step, op, facts);
    }
}

static bool see_step(void *context, const Step *step)
{
    Recorder *recorder = context;
    Machine *past = recorder->past;
    if (step->machine->group_index != recorder->group || step->wave->index != recorder->fault->wave)
        return true;
    if (past->step < step->step &&
        machine_run(past, &(RunPlan){.until_step = step->step}, recorder->error).reason !=
            STOP_REACHED)
        return false;
    const Lifted *lifted = step->lifted;
    PastStep record = {.pc = program_pc(past->launch->program, lifted->address),
                       .size = lifted->inst.size,
                       .changes_flow = uop_flow(&lifted->uops)};
    memcpy(record.words, lifted->inst.words, sizeof record.words);
    add_implied_registers(past, &record.met);
    add_what_was_met(recorder, step, &record.met);
    VEC_PUSH(&recorder->history->steps, record);
    if (step->step == recorder->fault->step)
        add_all_registers(past, &recorder->history->registers);
    return true;
}

static bool see_planted(void *context, const Step *step)
{
    Recorder *recorder = context;
    add_what_was_met(recorder, step, &VEC_LAST(&recorder->history->steps).met);
    return false;
}

// The other side may need state that the instruction itself doesn't touch.
static void add_other_side(Recorder *recorder, Machine *spare, const Bytes *planted)
{
    const Divergence *fault = recorder->fault;
    if (fault->at.in == IN_MEMORY)
        add_dwords(recorder->past, (Fact){fault->at.first, .kind = IN_MEMORY}, 1,
                   &VEC_LAST(&recorder->history->steps).met);
    if (!planted)
        return;
    machine_copy(spare, recorder->past);
    Edit edit = {fault->step, {IN_MEMORY, spare->waves[fault->wave].address, 0}, .is_patch = true};
    VEC_APPEND(&edit.bytes, planted->items, planted->count);
    machine_edit(spare, edit);
    Observer observer = {.after = see_planted, .context = recorder};
    Error its_own;
    machine_run(spare, &(RunPlan){UINT64_MAX, .observers = &observer, .observer_count = 1},
                &its_own);
}

static bool seek(Machine *machine, uint64_t step, Error *error)
{
    machine_seek(machine, step, error);
    return machine->step == step;
}

static bool record(Recorder *recorder, Machine *present)
{
    uint64_t last = recorder->fault->step, first = last - MIN(last, MOST_STEPS);
    if (!seek(present, first, recorder->error))
        return false;
    machine_copy(recorder->past, present);
    uint64_t first_group = present->group_index;
    if (!seek(present, last, recorder->error))
        return false;
    recorder->group = present->group_index;
    recorder->history->from_entry = !first || first_group < recorder->group;

    machine_copy(present, recorder->past);
    Observer observer = {.after = see_step, .context = recorder};
    RunPlan plan = {.until_step = last + 1, .observers = &observer, .observer_count = 1};
    machine_run(present, &plan, recorder->error);
    return recorder->history->registers.count;
}

bool wave_history_record(const Machine *machine, const Divergence *fault, const Bytes *planted,
                         WaveHistory *history, Error *error)
{
    Recorder recorder = {history, .fault = fault, .error = error};
    Machine *present = machine_create(machine->launch, error);
    recorder.past = present ? machine_create(machine->launch, error) : NULL;
    if (recorder.past)
        machine_copy(present, machine);
    bool ok = recorder.past && record(&recorder, present);
    if (ok)
        add_other_side(&recorder, present, planted);
    machine_free(recorder.past);
    machine_free(present);
    return ok;
}
