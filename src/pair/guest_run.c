// Runs the guest on a state, and records what it stores, exports and fetches.
#include <inttypes.h>

#include "base/hash.h"
#include "cpu/access.h"
#include "isa/descriptor.h"
#include "launch/pixel.h"
#include "launch/prepare.h"
#include "runs.h"

typedef struct {
    PairRuns *runs;
    GuestOptions options;
    uint8_t (*styles)[VGPR_COUNT]; // a ValueStyle for each VGPR of each wave
} Recorder;

void leeway_count(LeewayTally *tally, Leeway leeway, int64_t pc)
{
    if (!tally->count[leeway]++)
        tally->first_pc[leeway] = pc;
}

static uint32_t first_invocation(const PairRuns *runs, const Machine *machine, const Wave *wave)
{
    return machine->group_index * runs->group_invocations +
           wave->index * machine->context.target.wave_size;
}

static unsigned input_vgprs(const PairRuns *runs)
{
    const Launch *launch = runs->start->launch;
    switch (launch->stage) {
    case STAGE_COMPUTE: return 3;
    case STAGE_VERTEX: return 4;
    case STAGE_PIXEL: return pixel_input_vgpr(pair_pixel_inputs(runs), PIXEL_INPUT_COUNT);
    default: return 9;
    }
}

// Whatever is no input and was given no value, and each lane that holds no work.
static void poison(const PairRuns *runs, const Machine *machine, Wave *wave)
{
    static const uint32_t zeros[MAX_LANES];
    Random random = {wave->index + 1};
    uint64_t used = wave_pair(wave, REG_EXEC);
    EACH_BIT (lane, machine->launch->stage == STAGE_PIXEL ? used : 0)
        used |= UINT64_C(0xF) << (lane & ~3U);
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++) {
        bool is_unset = reg >= input_vgprs(runs) && !memcmp(wave->vector[reg], zeros, sizeof zeros);
        EACH_BIT (lane, is_unset ? UINT64_MAX : ~used)
            wave->vector[reg][lane] = random_next(&random);
    }
    for (uint32_t at = 0; !wave->index && at < machine->launch->lds_bytes; at++)
        machine->lds[at] = machine->lds[at] ?: 0x41 + at % 5;
}

// A module is given 1/w, and has to work w out again.
static void round_w(const PairRuns *runs, Wave *wave)
{
    uint32_t inputs = pair_pixel_inputs(runs);
    if (runs->start->launch->stage != STAGE_PIXEL || !(inputs >> POSITION_W & 1) ||
        !interface_built_in(&runs->layout->module->interface.inputs, SpvBuiltInFragCoord))
        return;
    uint32_t *lanes = wave->vector[pixel_input_vgpr(inputs, POSITION_W)];
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        lanes[lane] = f32_bits(1 / (1 / f32_from_bits(lanes[lane])));
}

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    Recorder *recorder = context;
    memset(recorder->styles[wave->index], VALUE_INTEGER, VGPR_COUNT);
    if (recorder->options.adoption)
        round_w(recorder->runs, (Wave *)wave);
    if (recorder->options.poisons)
        poison(recorder->runs, machine, (Wave *)wave);
}

// A small integer looks like a denormal, and must not be excused as one.
static bool loads_floats(const Step *step)
{
    const Inst *inst = &step->lifted->inst;
    Arch arch = step->machine->context.target.arch;
    uint32_t words[8] = {0};
    memcpy(words, &step->wave->scalar[inst->memory.base.reg], 4 * MIN(inst->memory.base.dwords, 8));
    if (inst->encoding != ENC_MIMG)
        return !texel_is_integer(inst->encoding == ENC_MTBUF
                                     ? texel_format_of_typed(arch, inst->memory.format)
                                     : texel_format_of_vsharp(arch, words));
    if (inst->opcode == OP_image_get_resinfo || opcode_has(inst->opcode, OPF_ATOMIC) ||
        image_opcode_has(inst->opcode, IMG_RAY | IMG_PACKED))
        return false;
    Texture texture;
    return image_opcode_has(inst->opcode, IMG_GET_LOD | IMG_COMPARE) ||
           !texture_decode(&texture, arch, words, &(Error){0}) || !texel_is_integer(texture.format);
}

// A copy, or a choice between floats, is still a float.
static ValueStyle style_of_result(const uint8_t *styles, const Step *step)
{
    const Inst *inst = &step->lifted->inst;
    switch (inst->dst.type) {
    case T_F32: return VALUE_F32;
    case T_F16:
    case T_2F16: return VALUE_2F16;
    case T_F64: return VALUE_F64;
    default: break;
    }
    if (inst->encoding == ENC_MIMG || opcode_has(inst->opcode, OPF_FORMAT))
        return loads_floats(step) ? VALUE_F32 : VALUE_INTEGER;
    bool carries = inst->opcode == OP_v_mov_b32 || inst->opcode == OP_v_cndmask_b32;
    for (unsigned n = 0; carries && n < 2; n++)
        if (inst->src[n].kind == OPERAND_VGPR && styles[inst->src[n].reg] != VALUE_INTEGER)
            return styles[inst->src[n].reg];
    return VALUE_INTEGER;
}

static void record_store(Recorder *recorder, const Step *step, const Uop *op, uint32_t first)
{
    const UopList *uops = &step->lifted->uops;
    const Operand *data = &step->lifted->inst.src[0];
    GuestStore store = {.step = step->step,
                        .pc = program_pc(step->machine->launch->program, step->lifted->address),
                        .is_gds = op->access.space == SPACE_GDS,
                        .is_atomic = op->kind == UOP_ATOMIC};
    for (unsigned at = 0; at < op->access.bytes; at += 4) {
        // A store has an argument for each dword, and an atomic one for them all.
        unsigned word = store.is_atomic ? 0 : at / 4;
        const Uop *source = &uops->ops.items[uop_arg(uops, op, ACCESS_DATA + word)];
        unsigned reg = source->kind == UOP_GET_VECTOR ? source->imm : data->reg;
        store.show = recorder->styles[step->wave->index][reg % VGPR_COUNT];
        store.bytes = MIN(op->access.bytes - at, 4);
        EACH_BIT (lane, step_acting_lanes(step, op)) {
            store.address =
                (step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane) + at) & ADDRESS_MASK;
            store.value = step_value(step, source - uops->ops.items, lane) >> 8 * (at - 4 * word);
            store.invocation = first + lane;
            VEC_PUSH(&recorder->runs->guest.stores, store);
        }
    }
}

static void record_export(Recorder *recorder, const Step *step, uint32_t first, uint64_t lanes)
{
    PairRuns *runs = recorder->runs;
    const Inst *inst = &step->lifted->inst;
    GuestValue value = {true, .step = step->step,
                        .pc = program_pc(step->machine->launch->program, step->lifted->address)};
    GuestValue *row = runs->guest.exports + first;
    VEC_EACH (rule, &runs->layout->outputs) {
        unsigned source = rule->channel / (1 + inst->export.compressed),
                 reg = REG_EXPORT + 4 * rule->target + source;
        value.show = recorder->styles[step->wave->index][inst->src[source].reg % VGPR_COUNT];
        if (rule->target == inst->export.target && inst->export.enable >> rule->channel & 1)
            EACH_BIT (lane, step->exec & lanes) {
                value.value = step->wave->vector[reg][lane];
                row[lane] = value;
            }
        row += runs->invocations;
    }
    EACH_BIT (lane, inst->export.valid_mask ? lanes : 0) {
        value.value = step->exec >> lane & 1;
        runs->guest.survival[first + lane] = value;
    }
}

// The module of an emulator that applies a V#'s selects itself takes the channels as stored.
static void record_fetch(PairRuns *runs, const Step *step, uint32_t first, uint64_t lanes)
{
    const Inst *inst = &step->lifted->inst;
    const Program *program = step->machine->launch->program;
    const uint32_t *vsharp = &step->wave->scalar[inst->memory.base.reg];
    uint32_t *row = runs->guest.fetched + 4 * (size_t)first;
    VEC_EACH (rule, &runs->layout->inputs) {
        bool is_it = rule->fetch && rule->fetch->pc == program_pc(program, step->lifted->address);
        for (unsigned n = 0; is_it && n < MIN(inst->dst.dwords, 4); n++) {
            unsigned select = rule->lacks_selects && inst->encoding == ENC_MUBUF
                                  ? field_read(program->target.arch, VSHARP_dst_sel_x + n, vsharp)
                                  : SELECT_X + n;
            EACH_BIT (lane, select >= SELECT_X ? step->exec & lanes : 0)
                row[4 * lane + select - SELECT_X] = step->wave->vector[inst->dst.reg + n][lane];
        }
        row += 4 * (size_t)runs->invocations;
    }
}

static bool after_step(void *context, const Step *step)
{
    Recorder *recorder = context;
    PairRuns *runs = recorder->runs;
    const Inst *inst = &step->lifted->inst;
    if (inst->encoding < ENC_SMEM)
        return true;
    uint32_t first = first_invocation(runs, step->machine, step->wave);
    uint64_t lanes = low_bits(wave_threads(step->machine->launch, step->wave->index));
    if (inst->encoding == ENC_EXP && runs->guest.exports)
        record_export(recorder, step, first, lanes);
    if (opcode_has(inst->opcode, OPF_LOAD) && runs->guest.fetched)
        record_fetch(runs, step, first, lanes);
    if (opcode_has(inst->opcode, OPF_STORE | OPF_ATOMIC) || inst->memory.gds)
        VEC_EACH (op, &step->lifted->uops.ops)
            if ((op->kind == UOP_STORE || op->kind == UOP_ATOMIC) && op->access.space != SPACE_LDS)
                record_store(recorder, step, op, first);
    if (inst->dst.kind != OPERAND_VGPR)
        return true;
    uint8_t *styles = recorder->styles[step->wave->index];
    memset(styles + inst->dst.reg, style_of_result(styles, step), inst->dst.dwords);
    if (recorder->options.adoption &&
        (styles[inst->dst.reg] != VALUE_INTEGER || packs_normalized(inst->opcode)))
        adopt_floats(runs, step, first, recorder->options.adoption);
    return true;
}

static void clear(PairRuns *runs)
{
    GuestRun *guest = &runs->guest;
    const ModuleLayout *layout = runs->layout;
    size_t count = runs->start->launch->stage == STAGE_COMPUTE ? 0 : runs->invocations;
    free(guest->exports);
    free(guest->survival);
    free(guest->fetched);
    *guest = (GuestRun){guest->machine, .stores = {guest->stores.items, 0, guest->stores.capacity}};
    if (!count)
        return;
    guest->exports = alloc_zeroed(count * layout->outputs.count + 1, sizeof(GuestValue));
    guest->survival = alloc_zeroed(count, sizeof(GuestValue));
    guest->fetched = alloc_zeroed(4 * count * layout->inputs.count + 1, sizeof(uint32_t));
}

static bool run_to_end(Machine *machine, RunPlan plan, Error *error)
{
    Stop stop = machine_run(machine, &plan, error);
    if (stop.reason == STOP_REACHED || stop.reason == STOP_OBSERVER)
        return fail(error, ERROR_FAILED,
                    "the interpreter reached the limit of %" PRIu64 " steps before the end",
                    machine->step);
    return stop.reason == STOP_FINISHED;
}

bool guest_run(PairRuns *runs, GuestOptions options, Error *error)
{
    enum { SLACK_STEPS = 2000, SLACK_FACTOR = 4 };
    Machine *machine = runs->guest.machine;
    machine_copy(machine, runs->start);
    clear(runs);
    Recorder recorder = {runs, options, alloc_zeroed(machine->wave_count, VGPR_COUNT)};
    Observer observers[2] = {{start_wave, .after = after_step, .context = &recorder}};
    RunPlan plan = {runs->step_limit ?: UINT64_MAX, .observers = observers, .observer_count = 1};
    // A guest that has been changed may never end, but the program's own steps are known by then.
    if (runs->steps)
        plan.until_step = SLACK_FACTOR * runs->steps + SLACK_STEPS;
    if (options.observer)
        observers[plan.observer_count++] = *options.observer;
    bool ok = run_to_end(machine, plan, error);
    free(recorder.styles);
    return ok;
}

void guest_run_free(GuestRun *guest)
{
    machine_free(guest->machine);
    VEC_FREE(&guest->stores);
    free(guest->exports);
    free(guest->survival);
    free(guest->fetched);
}
