// Notes on what is right on AMD hardware and tends to break in translation.
#include <math.h>

#include "checker.h"

// DPP guards its own reads unless it's told to fetch from inactive lanes.
static void check_shuffle(Checker *checker, const Step *step, const Uop *op)
{
    const Inst *inst = &step->lifted->inst;
    bool guarded = inst->extension != EXTENSION_NONE && !inst->dpp.fetch_inactive;
    if (inst->encoding == ENC_MIMG || inst->opcode == OP_v_readfirstlane_b32)
        return;
    EACH_BIT (lane, active_lanes(step)) {
        unsigned from = step_value(step, arg_of(step, op, 1), lane);
        if (!(step->exec >> from & 1) && !guarded)
            report(checker, step, FINDING_INACTIVE_LANE, ANY_CAUSE,
                   "lane %u reads lane %u, which is off", (unsigned)lane, from);
        if ((from ^ lane) & 32)
            report(checker, step, FINDING_WAVE_HALVES, ANY_CAUSE,
                   "lane %u reads lane %u, in the wave's other half", (unsigned)lane, from);
    }
}

// Only a count that comes straight from an operand is the program's own.
static bool may_shift_too_far(const Lifted *lifted, const Uop *op)
{
    const Inst *inst = &lifted->inst;
    const Uop *count = &lifted->uops.ops.items[uop_arg(&lifted->uops, op, 1)];
    bool may_be_large = count->kind == UOP_CONST ? count->imm >= uop_width(&lifted->uops, op->type)
                                                 : uop_class(count->kind) == CLASS_READ;
    return may_be_large && inst->encoding < ENC_VINTRP &&
           !starts_with(opcode_info(inst->opcode)->name, "s_bfe");
}

static void check_shift(Checker *checker, const Step *step, const Uop *op)
{
    unsigned id = arg_of(step, op, 1), width = uop_width(&step->lifted->uops, op->type);
    EACH_BIT (lane, step->lifted->inst.encoding < ENC_VOP1 ? 1 : active_lanes(step))
        if (step_value(step, id, lane) >= width)
            report(checker, step, FINDING_OVERSIZED_SHIFT, ANY_CAUSE,
                   "a shift of %u bits by %u wraps round here, and is undefined in SPIR-V", width,
                   (uint32_t)step_value(step, id, lane));
}

static bool is_denormal(uint32_t bits)
{
    return (bits & INT32_MAX) - 1 < 0x7FFFFF;
}

// The same test on four lanes, shifted so that a signed compare does it.
static bool any_denormal(const uint32_t *values, unsigned count)
{
    SignedFour any = {0};
    for (const Four *four = (const Four *)values; four < (const Four *)(values + count); four += 2)
        any |= ((SignedFour)((four[0] & INT32_MAX) + INT32_MAX) < INT32_MIN + 0x7FFFFF) |
               ((SignedFour)((four[1] & INT32_MAX) + INT32_MAX) < INT32_MIN + 0x7FFFFF);
    return any_of_four(any);
}

static uint64_t denormal_lanes(const Step *step, unsigned id)
{
    if (op_of(step, id)->uniform)
        return is_denormal(step_value(step, id, 0)) ? active_lanes(step) : 0;
    uint32_t spare[MAX_LANES];
    const uint32_t *values = step_dwords(step, id, false, spare);
    uint64_t lanes = 0;
    EACH_BIT (lane, any_denormal(values, step->lifted->uops.wave_size) ? active_lanes(step) : 0)
        lanes |= (uint64_t)is_denormal(values[lane]) << lane;
    return lanes;
}

static float f32_argument(const Step *step, const Uop *op, unsigned n, unsigned lane)
{
    return f32_from_bits(step_value(step, arg_of(step, op, n), lane));
}

// How many of a float op's arguments, from the first on, are f32s.
static unsigned f32_arguments(const Uop *op)
{
    bool takes_f32 = op->kind == UOP_FCONVERT
                         ? op->imm == FLOAT_F32
                         : op->mode.format == FLOAT_F32 && op->kind != UOP_FROM_INT;
    return !takes_f32 ? 0 : op->kind == UOP_FLDEXP ? 1 : op->arg_count;
}

static bool gives_f32(const Uop *op)
{
    return op->mode.format == FLOAT_F32 && op->kind != UOP_FCMP && op->kind != UOP_TO_INT;
}

static bool flushes_product(const Uop *op)
{
    return op->kind == UOP_FMUL && gives_f32(op) && op->mode.flush_out;
}

// Hosts differ in what they make of f32 denormals, whichever way MODE has it.
static void check_denormals(Checker *checker, const Step *step, const Uop *op)
{
    uint64_t taken = 0, made = gives_f32(op) ? denormal_lanes(step, id_of(step, op)) : 0;
    for (unsigned n = 0; n < f32_arguments(op); n++)
        taken |= denormal_lanes(step, arg_of(step, op, n));
    if (taken)
        report(checker, step, FINDING_DENORMAL, ANY_CAUSE,
               "in lane %d a source is denormal, which is %s here", __builtin_ctzll(taken),
               op->mode.flush_in ? "flushed" : "kept");
    else if (made)
        report(checker, step, FINDING_DENORMAL, ANY_CAUSE,
               "in lane %d the result is denormal, which is kept here", __builtin_ctzll(made));
    EACH_BIT (lane, flushes_product(op) ? active_lanes(step) : 0)
        if (fpclassify(f32_argument(step, op, 0, lane) * f32_argument(step, op, 1, lane)) ==
            FP_SUBNORMAL)
            report(checker, step, FINDING_DENORMAL, ANY_CAUSE,
                   "in lane %u the result is denormal, which is flushed here", (unsigned)lane);
}

static void check_fusion(Checker *checker, const Step *step, const Uop *op)
{
    if (is_reported(checker, step->lifted, FINDING_UNFUSED))
        return;
    EACH_BIT (lane, active_lanes(step)) {
        float fused = fmaf(f32_argument(step, op, 0, lane), f32_argument(step, op, 1, lane),
                           f32_argument(step, op, 2, lane));
        float twice = f32_from_bits(step_value(step, id_of(step, op), lane));
        if (islessgreater(fused, twice) && fpclassify(fused) != FP_SUBNORMAL)
            report(checker, step, FINDING_UNFUSED, ANY_CAUSE,
                   "in lane %u rounding twice gives %.9g, and a fused multiply-add %.9g",
                   (unsigned)lane, twice, fused);
    }
}

static bool is_shift(const Uop *op)
{
    return op->kind >= UOP_SHL && op->kind <= UOP_SAR;
}

static bool study(Summary *summary, Arch arch)
{
    (void)arch;
    const UopList *uops = &summary->lifted->uops;
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_SHUFFLE || uop_class(op->kind) == CLASS_FLOAT ||
            (is_shift(op) && may_shift_too_far(summary->lifted, op)))
            VEC_PUSH(&summary->may_not_port, op - uops->ops.items);
    return summary->may_not_port.count;
}

static void after(void *state, Checker *checker, const Step *step)
{
    (void)state;
    bool is_real = guess_in_operands(checker->guesses, step) < GUESS_VALUE;
    VEC_EACH (id, &checker->summary->may_not_port) {
        const Uop *op = op_of(step, *id);
        if (op->kind == UOP_SHUFFLE)
            check_shuffle(checker, step, op);
        else if (is_real && is_shift(op))
            check_shift(checker, step, op);
        else if (is_real)
            check_denormals(checker, step, op);
        if (op->kind == UOP_FMAD)
            check_fusion(checker, step, op);
    }
}

// ---- In a stretch, which has no shuffles, alarms stand in for those checks.

// A sign has no say in whether a value is denormal.
static unsigned without_sign(const UopList *uops, unsigned id)
{
    const Uop *op = &uops->ops.items[id];
    if (op->type != TYPE_B32 || (op->kind != UOP_XOR && op->kind != UOP_AND))
        return id;
    const Uop *bits = &uops->ops.items[uop_arg(uops, op, 1)];
    bool only_sign = bits->kind == UOP_CONST && bits->imm == (op->kind == UOP_XOR) + 0x7FFFFFFFU;
    return only_sign ? without_sign(uops, uop_arg(uops, op, 0)) : id;
}

static bool is_screened(const Stretch *stretch, const Alarms *alarms, const UopList *uops,
                        unsigned id)
{
    VEC_EACH (alarm, alarms)
        if (alarm->kind == ALARM_DENORMAL && alarm->op == id)
            return true;
    unsigned number = register_number(&uops->ops.items[id]);
    return number < FOLLOWED_REGISTERS && set_has(&stretch->screened, number);
}

static void screen(const Stretch *stretch, Alarms *alarms, const UopList *uops, unsigned id)
{
    id = without_sign(uops, id);
    if (!is_screened(stretch, alarms, uops, id))
        VEC_PUSH(alarms, (Alarm){ALARM_DENORMAL, id, 0});
}

// Most sources are earlier results or sources, which need no second alarm.
static void note_screened(Stretch *stretch, const Summary *summary, const Alarms *alarms)
{
    const UopList *uops = &summary->lifted->uops;
    RegisterSet sources = stretch->screened, results = {0};
    VEC_EACH (op, &uops->ops) {
        unsigned number = register_number(op);
        bool writes = uop_class(op->kind) == CLASS_WRITE;
        unsigned value = writes ? uop_arg(uops, op, 0) : op - uops->ops.items;
        if (number < FOLLOWED_REGISTERS &&
            is_screened(stretch, alarms, uops, without_sign(uops, value)))
            set_add(writes ? &results : &sources, number);
    }
    set_remove_all(&sources, &summary->writes);
    set_add_all(&sources, &results);
    stretch->screened = sources;
}

static void add_alarms(const Checker *checker, Stretch *stretch, Alarms *alarms)
{
    const Summary *summary = VEC_LAST(&stretch->members).summary;
    const Lifted *lifted = summary->lifted;
    const UopList *uops = &lifted->uops;
    VEC_EACH (id, &summary->may_not_port) {
        const Uop *op = &uops->ops.items[*id];
        if (is_shift(op) && !is_reported(checker, lifted, FINDING_OVERSIZED_SHIFT))
            VEC_PUSH(alarms,
                     (Alarm){ALARM_AT_LEAST, uop_arg(uops, op, 1), uop_width(uops, op->type)});
        if (op->kind == UOP_FMAD && !is_reported(checker, lifted, FINDING_UNFUSED))
            VEC_PUSH(alarms, (Alarm){ALARM_UNFUSED, *id, 0});
        if (is_shift(op) || is_reported(checker, lifted, FINDING_DENORMAL))
            continue;
        for (unsigned n = 0; n < f32_arguments(op); n++)
            screen(stretch, alarms, uops, uop_arg(uops, op, n));
        if (gives_f32(op))
            screen(stretch, alarms, uops, *id);
        if (flushes_product(op))
            VEC_PUSH(alarms, (Alarm){ALARM_DENORMAL_PRODUCT, *id, 0});
    }
    note_screened(stretch, summary, alarms);
}

const Listener portability_listener = {.after = after, .study = study, .add_alarms = add_alarms};
