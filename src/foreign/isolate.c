// Tests a suspect by having it translated alone.
//
// A module's values can't tell a result that is spoilt after it's made from an operand that is
// spoilt before it's used, nor which instruction made a stray write. The translator can.
#include "base/progress.h"
#include "inquest.h"
#include "isa/encode.h"
#include "launch/prepare.h"

// Where the instruction's descriptors and offset go, since many a translator looks only there.
enum { BASE_SGPR = 0, SAMPLER_SGPR = 8, OFFSET_SGPR = 20 };
enum { MARKER_SGPR = 24, MARKER = 48 }; // a branch jumps over its setting

typedef struct {
    Machine *machine; // of the original, before the step
    Holdings holdings;
    uint64_t group;
    unsigned wave_index;
    Wave *wave;
    Program *program;
    Launch launch;
} Isolation;

static bool follow_holdings(void *context, const Step *step)
{
    Isolation *alone = context;
    if (step->machine->group_index == alone->group && step->wave->index == alone->wave_index)
        holdings_step(&alone->holdings, step);
    return true;
}

static bool go_to(Isolation *alone, const Machine *start, uint64_t step, Error *error)
{
    Machine *machine = alone->machine = machine_restarted(start, error);
    if (!machine || machine_seek(machine, step, error).reason == STOP_INTERRUPTED)
        return false;
    alone->group = machine->group_index;
    alone->wave_index = machine->turn;
    Observer observer = {.after = follow_holdings, .context = alone};
    if (machine_replay(machine, 0, &observer, error).reason == STOP_INTERRUPTED)
        return false;
    alone->holdings.has_parted = false;
    memset(alone->holdings.is_patchy, 0, sizeof alone->holdings.is_patchy);
    *alone->wave = machine->waves[machine->turn];
    return true;
}

static void move_operand(Isolation *alone, Operand *operand, unsigned reg)
{
    if (operand->kind != OPERAND_SGPR || operand->reg >= REG_VCC)
        return;
    const Wave *original = &alone->machine->waves[alone->wave_index];
    memcpy(alone->wave->scalar + reg, original->scalar + operand->reg, 4 * operand->dwords);
    memset(alone->holdings.of + reg, HOLDS_NUMBER, operand->dwords);
    operand->reg = reg;
}

static bool make_program(Isolation *alone, Inst inst, Error *error)
{
    const Launch *original = alone->machine->launch;
    Target target = original->program->target;
    if (inst.memory.base.kind == OPERAND_SGPR && !(inst.encoding == ENC_SMEM && inst.src[0].kind)) {
        move_operand(alone, &inst.memory.base, BASE_SGPR);
        move_operand(alone, &inst.image.sampler, SAMPLER_SGPR);
        move_operand(alone, &inst.memory.soffset, OFFSET_SGPR);
        if (!isa_encode(target, &inst, error))
            return false;
    }
    Words code = {0};
    bool ok = true;
    if (opcode_has(inst.opcode, OPF_BRANCH)) {
        alone->wave->scalar[MARKER_SGPR] = 0;
        alone->holdings.of[MARKER_SGPR] = HOLDS_NUMBER;
        ok = isa_emit(target, (Inst){inst.opcode, .simm16 = 1}, &code, error) &&
             isa_emit(target,
                      (Inst){OP_s_mov_b32, .dst = sgpr(MARKER_SGPR), .src = {immediate(MARKER)}},
                      &code, error);
    } else {
        VEC_APPEND(&code, inst.words, inst.size / 4);
    }
    ok = ok && isa_emit(target, (Inst){.opcode = OP_s_endpgm}, &code, error);
    alone->program = program_from_code(target, code.items, 4 * code.count);
    alone->program->address = launch_free_address(original, 4 * code.count, 1 << 16);
    VEC_FREE(&code);
    return ok;
}

static void start_wave(void *context, Wave *wave)
{
    const Isolation *alone = context;
    memcpy(wave->vector, alone->wave->vector, sizeof wave->vector);
    memcpy(wave->scalar, alone->wave->scalar, sizeof wave->scalar);
}

static void start_group(void *context, const uint32_t group[3], uint8_t *lds, size_t size)
{
    (void)group;
    memcpy(lds, ((const Isolation *)context)->machine->lds, size);
}

static Machine *make_start(Isolation *alone, Stage stage, Error *error)
{
    const Launch *original = alone->machine->launch;
    Launch *launch = &alone->launch;
    launch_init(launch);
    launch->program = alone->program;
    launch->stage = stage;
    launch->graphics = original->graphics;
    launch->lds_bytes = original->lds_bytes;
    launch->scratch_bytes = original->scratch_bytes;
    launch->first_shared_vgpr = original->first_shared_vgpr;
    launch->entry.mode = alone->wave->scalar[REG_MODE];
    memcpy(launch->threads, (uint32_t[]){wave_threads(original, alone->wave_index), 1, 1},
           sizeof launch->threads);
    launch->presets = (Presets){start_group, start_wave, alone, VECTOR_COUNT};
    VEC_EACH (buffer, &original->buffers) {
        size_t size;
        VEC_PUSH(&launch->buffers, *buffer);
        VEC_LAST(&launch->buffers).name = alloc_string(buffer->name);
        if (buffer->kind == BUFFER_SCRATCH) // which a group would start by clearing
            VEC_LAST(&launch->buffers).kind = BUFFER_SYSTEM;
        launch_write(launch, buffer->address,
                     memory_view(alone->machine->memory, buffer->address, &size), buffer->size);
    }
    Machine *start = launch_add_code(launch, error) ? machine_create(launch, error) : NULL;
    Edit gds = {.at.in = IN_GDS};
    if (start) {
        VEC_APPEND(&gds.bytes, alone->machine->gds, GDS_BYTES);
        machine_edit(start, gds);
    }
    return start;
}

// A module with its stage's own inputs has no half of an interpolation, nor any weights but those.
static bool can_stand_alone(const Trial *whole, const Lifted *lifted)
{
    Opcode opcode = lifted->inst.opcode;
    bool is_plain_branch = opcode_has(opcode, OPF_BRANCH) && lifted->inst.encoding == ENC_SOPP;
    return (is_plain_branch || !uop_flow(&lifted->uops)) && opcode != OP_s_getpc_b64 &&
           !(whole->plan.stands_in && needs_graphics(opcode)) &&
           (!opcode_has(opcode, OPF_INTERPOLATES) || whole->module->stage.inputs.count);
}

// Many a translator runs scalar code only in the active lanes, which is a fault of its context.
static bool ignores_exec(const Lifted *lifted)
{
    bool ignores = lifted->inst.encoding <= ENC_SMEM;
    VEC_EACH (op, &lifted->uops.ops)
        ignores &= op->kind != UOP_GET_SCALAR || (op->imm | 1) != REG_EXEC + 1;
    return ignores;
}

static Stage stage_for(const Trial *whole, Opcode opcode)
{
    bool stays = opcode == OP_exp || (needs_graphics(opcode) && whole->job.stage == STAGE_PIXEL);
    return stays ? whole->job.stage : STAGE_COMPUTE;
}

// A marker that is wrong in any other way is no fault of the branch's.
static void describe(const Trial *trial, const StepRecord *record, Divergence *divergence)
{
    uint64_t target, next = record->before->address + record->inst.size;
    if (!isa_branch_target(&record->inst, record->before->address, &target)) {
        describe_wrong_results(trial, record, 0, divergence);
        return;
    }
    const WrongOutputs *wrong = &trial->pair.states.items->wrong;
    Wave *other = aligned_alloc(_Alignof(Wave), sizeof(Wave));
    *other = *record->after;
    if (wrong->items->actual == (wrong->items->expected ^ MARKER))
        other->address = other->address == next ? target : next;
    divergence_in_wave(record, other, divergence);
    free(other);
}

static bool try_alone(const Translator *translator, const Trial *whole, Isolation *alone, Inst inst,
                      bool watches_scc, Divergence *divergence, Error *error)
{
    Machine *start = make_program(alone, inst, error)
                         ? make_start(alone, stage_for(whole, inst.opcode), error)
                         : NULL;
    Footprint *footprint = start ? footprint_find(start, &alone->holdings, 0, error) : NULL;
    Trial trial = {0};
    StepRecord record = {0};
    bool is_sound;
    TrialPlan plan = {whole->plan.dialect, .watches = true, .watches_scc = watches_scc};
    bool ok = footprint && trial_settle(&trial, translator, footprint, plan, &is_sound, error);
    if (ok && is_sound && trial_translated(&trial) && !trial_agrees(&trial) &&
        (ok = step_record_step(&record, alone->machine, error)))
        describe(&trial, &record, divergence);
    step_record_free(&record);
    trial_free(&trial);
    footprint_free(footprint);
    machine_free(start);
    return ok;
}

bool isolate_step(const Translator *translator, const Trial *whole, const LoneSuspect *suspect,
                  Divergence *divergence, Error *error)
{
    *divergence = (Divergence){0};
    Isolation alone = {.wave = aligned_alloc(_Alignof(Wave), sizeof(Wave))};
    bool ok = go_to(&alone, whole->footprint->start, suspect->step, error);
    const Lifted *lifted =
        ok ? machine_lifted(alone.machine, alone.wave->address, alone.wave->scalar[REG_MODE])
           : NULL;
    if (lifted && !suspect->keeps_exec && ignores_exec(lifted))
        set_pair(alone.wave, REG_EXEC,
                 low_bits(wave_threads(alone.machine->launch, alone.wave_index)));
    // What can't be tried alone only leaves the suspect as it was.
    if (lifted && can_stand_alone(whole, lifted))
        ok = try_alone(translator, whole, &alone, lifted->inst, suspect->gives_scc, divergence,
                       error) ||
             !progress_interrupted();
    launch_free(&alone.launch);
    program_free(alone.program);
    machine_free(alone.machine);
    free(alone.wave);
    return ok;
}
