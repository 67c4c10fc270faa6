// Records a run, op by op.
#include "record.h"

enum { RECORDED_OPS_MAX = 300000, STRAYS_MAX = 256 };

void recording_clear(Recording *recording, const Launch *launch)
{
    recording->launch = launch;
    recording->last_buffer = NULL;
    recording->steps.count = recording->ops.count = recording->rows.count = 0;
    recording->stores.count = recording->strays.count = 0;
}

void recording_free(Recording *recording)
{
    VEC_FREE(&recording->steps);
    VEC_FREE(&recording->ops);
    VEC_FREE(&recording->rows);
    VEC_FREE(&recording->stores);
    VEC_FREE(&recording->waves);
    VEC_FREE(&recording->strays);
}

void record_wave(Recording *recording, const Machine *machine, const Wave *wave)
{
    VEC_RESERVE(&recording->waves, machine->wave_count);
    RecordedWave *recorded = &recording->waves.items[wave->index];
    memset(recorded, 0xFF, sizeof *recorded);
    recorded->last_lanes = low_bits(machine->context.target.wave_size);
}

uint64_t op_value(const Recording *recording, uint32_t op, unsigned lane)
{
    const RecordedOp *recorded = &recording->ops.items[op];
    UopType type = op_uop(recording, op)->type;
    if (recorded->row == NO_OP)
        return type == TYPE_BOOL ? recorded->value >> lane & 1 : recorded->value;
    const uint32_t *row = recording->rows.items + recorded->row;
    return row[lane] | (type == TYPE_B64 ? (uint64_t)row[MAX_LANES + lane] << 32 : 0);
}

// ---- Choices.

bool is_clamp(const Uop *op)
{
    return op->kind == UOP_CALL && op->type == TYPE_B32 && op->arg_count == 1 &&
           strstr(op->function->name, "f32_saturate");
}

ChoiceKind choice_kind(const Lifted *lifted, const Uop *op)
{
    const UopList *uops = &lifted->uops;
    const OpcodeInfo *info = opcode_info(lifted->inst.opcode);
    if (info->encoding > ENC_VOP3P || info->encoding == ENC_SMEM || info->encoding == ENC_SOPP)
        return CHOICE_NONE;
    bool compares =
        info->encoding == ENC_VOPC || info->encoding == ENC_SOPC || info->encoding == ENC_SOPK;
    switch (op->kind) {
    case UOP_EQ ... UOP_SLE:
    case UOP_FCMP: return compares ? CHOICE_COMPARE : CHOICE_NONE;
    case UOP_SELECT: {
        UopKind test = uops->ops.items[uop_arg(uops, op, 0)].kind;
        return test == UOP_LANE_BIT || test == UOP_GET_SCALAR ? CHOICE_SELECT : CHOICE_NONE;
    }
    case UOP_UMIN ... UOP_SMAX: return op->type == TYPE_B32 ? CHOICE_EXTREME : CHOICE_NONE;
    case UOP_FMIN:
    case UOP_FMAX: return op->mode.format == FLOAT_F32 ? CHOICE_EXTREME : CHOICE_NONE;
    case UOP_FMUL ... UOP_FMAD: return op->mode.format == FLOAT_F32 ? CHOICE_PRODUCT : CHOICE_NONE;
    case UOP_CALL: return lifted->inst.clamp && is_clamp(op) ? CHOICE_CLAMP : CHOICE_NONE;
    default: return CHOICE_NONE;
    }
}

#define LANES_WHERE(condition)                                                                     \
    ({                                                                                             \
        uint64_t lanes_ = 0;                                                                       \
        for (unsigned i = 0; i < wave_size; i++)                                                   \
            lanes_ |= (uint64_t)(condition) << i;                                                  \
        lanes_;                                                                                    \
    })

// Numbers that compare, without a sign, as the op's arguments do.
static uint32_t in_order(const Uop *op, uint32_t bits)
{
    const uint32_t sign = UINT32_C(1) << 31;
    if (uop_class(op->kind) == CLASS_FLOAT)
        return bits & sign ? ~bits : bits | sign;
    return op->kind == UOP_SMIN || op->kind == UOP_SMAX ? bits ^ sign : bits;
}

static void record_sides(const Step *step, const Uop *op, RecordedOp *recorded)
{
    const UopList *uops = &step->lifted->uops;
    ChoiceKind kind = choice_kind(step->lifted, op);
    if (kind == CHOICE_NONE || kind == CHOICE_SELECT ||
        uops->ops.items[uop_arg(uops, op, 0)].type != TYPE_B32)
        return;
    unsigned wave_size = uops->wave_size;
    uint32_t spare[2][MAX_LANES];
    const uint32_t *a = step_dwords(step, uop_arg(uops, op, 0), false, spare[0]);
    const uint32_t *b = step_dwords(step, uop_arg(uops, op, op->arg_count > 1), false, spare[1]);
    if (kind == CHOICE_PRODUCT) {
        recorded->sides[0] = LANES_WHERE(!(a[i] << 1));
        recorded->sides[1] = LANES_WHERE(!(b[i] << 1));
    } else if (kind == CHOICE_COMPARE) {
        recorded->sides[0] = LANES_WHERE(a[i] == b[i]);
    } else if (kind == CHOICE_CLAMP) {
        recorded->sides[0] = LANES_WHERE(f32_from_bits(a[i]) < 0);
        recorded->sides[1] = LANES_WHERE(f32_from_bits(a[i]) > 1);
    } else {
        recorded->sides[0] = LANES_WHERE(in_order(op, a[i]) < in_order(op, b[i]));
        recorded->sides[1] = LANES_WHERE(in_order(op, a[i]) > in_order(op, b[i]));
    }
}

// ---- Steps.

static uint32_t *add_row(Recording *recording, RecordedOp *recorded, const Uop *op)
{
    recorded->row = recording->rows.count;
    recording->rows.count += op->type == TYPE_B64 ? 2 * MAX_LANES : MAX_LANES;
    VEC_RESERVE(&recording->rows, recording->rows.count);
    return recording->rows.items + recorded->row;
}

static void keep_row(Recording *recording, const Step *step, unsigned index, RecordedOp *recorded)
{
    const Uop *op = &step->lifted->uops.ops.items[index];
    if (op->uniform || op->type == TYPE_BOOL || op->type == TYPE_VOID || recorded->row != NO_OP)
        return;
    uint32_t *row = add_row(recording, recorded, op), spare[MAX_LANES];
    for (unsigned high = 0; high <= (op->type == TYPE_B64); high++)
        memcpy(row + high * MAX_LANES, step_dwords(step, index, high, spare),
               4 * (size_t)step->lifted->uops.wave_size);
}

static void link_registers(RecordedWave *wave, const UopList *uops, const Uop *op, uint32_t number,
                           RecordedOp *recorded)
{
    switch (op->kind) {
    case UOP_ACTIVE:
        memcpy(recorded->source, &wave->scalar[REG_EXEC], sizeof recorded->source);
        break;
    case UOP_GET_SCALAR:
        recorded->source[0] = wave->scalar[op->imm];
        recorded->source[1] = uop_width(uops, op->type) == 64 ? wave->scalar[op->imm + 1] : NO_OP;
        break;
    case UOP_SET_SCALAR:
        wave->scalar[op->imm] = number;
        if (uop_width(uops, uops->ops.items[uop_arg(uops, op, 0)].type) == 64)
            wave->scalar[op->imm + 1] = number;
        break;
    case UOP_GET_VECTOR:
    case UOP_SET_VECTOR:
        recorded->source[0] = op->imm < VGPR_COUNT ? wave->vector[op->imm] : NO_OP;
        if (op->kind == UOP_SET_VECTOR && op->imm < VGPR_COUNT)
            wave->vector[op->imm] = number;
        break;
    default: break;
    }
}

static RecordedOp *start_step(Recording *recording, const Wave *wave, const Lifted *lifted,
                              uint64_t exec)
{
    RecordedWave *state = &recording->waves.items[wave->index];
    const UopList *uops = &lifted->uops;
    uint32_t first = recording->ops.count, number = recording->steps.count;
    state->last_lanes = exec ? exec : state->last_lanes;
    VEC_PUSH(&recording->steps,
             (RecordedStep){lifted,
                            program_pc(recording->launch->program, lifted->address),
                            first,
                            exec,
                            state->last_lanes,
                            {state->scalar[REG_EXEC], state->scalar[REG_EXEC + 1]},
                            state->last_branch});
    if (opcode_has(lifted->inst.opcode, OPF_CONDITIONAL))
        state->last_branch = number;
    recording->ops.count += uops->ops.count;
    VEC_RESERVE(&recording->ops, recording->ops.count + 1);
    RecordedOp *ops = recording->ops.items + first;
    for (unsigned i = 0; i < uops->ops.count; i++) {
        ops[i] = (RecordedOp){.row = NO_OP, .source = {NO_OP, NO_OP}, .step = number};
        link_registers(state, uops, &uops->ops.items[i], first + i, &ops[i]);
    }
    return ops;
}

static bool is_mapped(Recording *recording, uint64_t address)
{
    const Buffer *buffer = recording->last_buffer;
    if (!buffer || ((address - buffer->address) & ADDRESS_MASK) >= buffer->size)
        buffer = launch_buffer_at(recording->launch, address);
    recording->last_buffer = buffer ? buffer : recording->last_buffer;
    return buffer;
}

// Of the lanes that miss by little, the furthest says the most.
static void find_stray(Recording *recording, uint32_t number)
{
    const Uop *op = op_uop(recording, number);
    uint32_t address_op = op_arg(recording, number, ACCESS_ADDRESS);
    uint64_t active = recording->ops.items[op_arg(recording, number, ACCESS_ACTIVE)].value;
    StrayAccess stray = {.op = NO_OP};
    EACH_BIT (lane, op->uniform ? active & 1 : active) {
        uint64_t address = op_value(recording, address_op, lane) & ADDRESS_MASK;
        if (!is_mapped(recording, address + op->access.bytes - 1) || !is_mapped(recording, address))
            if (stray.op == NO_OP || address - stray.address < REGION_BYTES_MAX)
                stray = (StrayAccess){number, lane, address};
    }
    if (stray.op != NO_OP && recording->strays.count < STRAYS_MAX)
        VEC_PUSH(&recording->strays, stray);
}

static bool is_access(const Uop *op)
{
    return uop_class(op->kind) == CLASS_MEMORY && op->kind != UOP_IMAGE;
}

bool record_step(Recording *recording, const Step *step)
{
    if (recording->ops.count > RECORDED_OPS_MAX)
        return false;
    const UopList *uops = &step->lifted->uops;
    RecordedOp *ops = start_step(recording, step->wave, step->lifted, step->exec);
    uint32_t first = ops - recording->ops.items;
    for (unsigned i = 0; i < uops->ops.count; i++) {
        const Uop *op = &uops->ops.items[i];
        UopClass class = uop_class(op->kind);
        if (op->type == TYPE_BOOL)
            ops[i].value = step_lanes(step, i);
        else if (op->uniform && op->type != TYPE_VOID)
            ops[i].value = op->kind == UOP_CONST ? op->imm : step_value(step, i, 0);
        else if (class == CLASS_READ || class == CLASS_MEMORY || op->kind == UOP_PART ||
                 op->kind == UOP_SCATTER)
            keep_row(recording, step, i, &ops[i]);
        if (step->exec && class <= CLASS_FLOAT && op->arg_count)
            record_sides(step, op, &ops[i]);
        if (!is_access(op))
            continue;
        unsigned address = uop_arg(uops, op, ACCESS_ADDRESS);
        keep_row(recording, step, address, &ops[address]);
        if (op->kind != UOP_LOAD)
            VEC_PUSH(&recording->stores, first + i);
        if (op->access.space == SPACE_GLOBAL && step->lifted->inst.encoding != ENC_MIMG)
            find_stray(recording, first + i);
    }
    return true;
}

// ---- A step that faults has no values, so they're worked out here.

static uint64_t value_before(const Recording *recording, uint32_t number, const Wave *wave,
                             unsigned lane)
{
    const UopList *uops = &op_step(recording, number)->lifted->uops;
    const Uop *op = op_uop(recording, number);
    uint64_t args[UOP_MAX_PARAMS] = {0};
    switch (op->kind) {
    case UOP_LANE: return lane;
    case UOP_ACTIVE: return wave_pair(wave, REG_EXEC) >> lane & 1;
    case UOP_GET_SCALAR: return wave->scalar[op->imm];
    case UOP_GET_VECTOR: return wave->vector[op->imm][lane];
    default:
        if (uop_class(op->kind) > CLASS_FLOAT || op->kind == UOP_PART)
            return 0;
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = op_value(recording, op_arg(recording, number, n), lane);
        return uop_evaluate(uops, op, args);
    }
}

void record_fault(Recording *recording, Machine *machine)
{
    const Wave *wave = &machine->waves[machine->turn];
    const Lifted *lifted = machine_lifted(machine, wave->address, wave->scalar[REG_MODE]);
    if (!lifted || lifted->inst.encoding == ENC_MIMG || recording->ops.count > RECORDED_OPS_MAX)
        return;
    uint32_t first =
        start_step(recording, wave, lifted, wave_pair(wave, REG_EXEC)) - recording->ops.items;
    for (uint32_t number = first; number < recording->ops.count; number++) {
        const Uop *op = op_uop(recording, number);
        RecordedOp *recorded = &recording->ops.items[number];
        uint32_t *row =
            op->uniform || op->type == TYPE_BOOL ? NULL : add_row(recording, recorded, op);
        for (unsigned lane = 0; lane < lifted->uops.wave_size; lane++) {
            uint64_t value = value_before(recording, number, wave, lane);
            for (unsigned high = 0; row && high <= (op->type == TYPE_B64); high++)
                row[high * MAX_LANES + lane] = value >> 32 * high;
            recorded->value = op->type == TYPE_BOOL ? recorded->value | value << lane : value;
        }
        recording->strays.count = MIN(recording->strays.count, STRAYS_MAX - 1);
        if (is_access(op) && op->access.faults)
            find_stray(recording, number);
    }
}
