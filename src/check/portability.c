// Notes on what is right on AMD hardware and tends to break in translation.
#include <math.h>

#include "checker.h"

typedef struct {
    bool holds_mask[MAX_WAVES][SGPR_COUNT];
} State;

static void start_wave(void *state, Checker *checker, const Wave *wave)
{
    (void)checker;
    bool *holds_mask = ((State *)state)->holds_mask[wave->index];
    memset(holds_mask, 0, SGPR_COUNT);
    holds_mask[REG_EXEC] = holds_mask[REG_EXEC + 1] = true;
}

static void mark(bool *holds_mask, const Operand *operand, bool is_mask)
{
    for (unsigned n = 0; operand->kind == OPERAND_SGPR && n < operand->dwords; n++)
        holds_mask[operand->reg + n] = is_mask || operand->reg + n >= REG_EXEC;
}

static void follow_masks(bool *holds_mask, Checker *checker, const Step *step)
{
    const Inst *inst = &step->lifted->inst;
    const Operand *mask = NULL;
    for (const Operand *source = inst->src; source < inst->src + 3; source++)
        if (source->kind == OPERAND_SGPR && source->type != T_MASK && holds_mask[source->reg])
            mask = source;
    if (mask && !checker->summary->treats_bits_apart) {
        Text name = {0};
        isa_print_operand(step->machine->context.target, mask, &name);
        report(checker, step, FINDING_MASK_AS_NUMBER, ANY_CAUSE,
               "%s holds a lane mask, and is used as a number", text_string(&name));
        text_free(&name);
        mask = NULL;
    }
    if (inst->dst.kind == OPERAND_SGPR)
        mark(holds_mask, &inst->dst, mask || opcode_has(inst->opcode, OPF_WRITES_EXEC));
    mark(holds_mask, &inst->sdst, true);
}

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
static void check_shift(Checker *checker, const Step *step, const Uop *op)
{
    const Inst *inst = &step->lifted->inst;
    unsigned id = arg_of(step, op, 1), width = uop_width(&step->lifted->uops, op->type);
    const Uop *count = op_of(step, id);
    if (count->kind == UOP_CONST && count->imm < width)
        return;
    bool direct = count->kind == UOP_CONST || uop_class(count->kind) == CLASS_READ;
    if (!direct || inst->encoding >= ENC_VINTRP ||
        starts_with(opcode_info(inst->opcode)->name, "s_bfe"))
        return;
    EACH_BIT (lane, inst->encoding < ENC_VOP1 ? 1 : active_lanes(step))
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
    typedef uint32_t Four __attribute__((vector_size(16), aligned(4)));
    typedef int32_t SignedFour __attribute__((vector_size(16)));
    SignedFour any = {0};
    for (const Four *four = (const Four *)values; four < (const Four *)(values + count); four += 2)
        any |= ((SignedFour)((four[0] & INT32_MAX) + INT32_MAX) < INT32_MIN + 0x7FFFFF) |
               ((SignedFour)((four[1] & INT32_MAX) + INT32_MAX) < INT32_MIN + 0x7FFFFF);
    return any[0] | any[1] | any[2] | any[3];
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

// Hosts differ in what they make of f32 denormals, whichever way MODE has it.
static void check_denormals(Checker *checker, const Step *step, const Uop *op)
{
    bool takes_f32 = op->kind == UOP_FCONVERT
                         ? op->imm == FLOAT_F32
                         : op->mode.format == FLOAT_F32 && op->kind != UOP_FROM_INT;
    bool gives_f32 = op->mode.format == FLOAT_F32 && op->kind != UOP_FCMP && op->kind != UOP_TO_INT;
    uint64_t taken = 0, made = gives_f32 ? denormal_lanes(step, id_of(step, op)) : 0;
    for (unsigned n = 0; takes_f32 && n < (op->kind == UOP_FLDEXP ? 1 : op->arg_count); n++)
        taken |= denormal_lanes(step, arg_of(step, op, n));
    if (taken)
        report(checker, step, FINDING_DENORMAL, ANY_CAUSE,
               "in lane %d a source is denormal, which is %s here", __builtin_ctzll(taken),
               op->mode.flush_in ? "flushed" : "kept");
    else if (made)
        report(checker, step, FINDING_DENORMAL, ANY_CAUSE,
               "in lane %d the result is denormal, which is kept here", __builtin_ctzll(made));
    if (op->kind != UOP_FMUL || !gives_f32 || !op->mode.flush_out)
        return;
    EACH_BIT (lane, active_lanes(step))
        if (fpclassify(f32_argument(step, op, 0, lane) * f32_argument(step, op, 1, lane)) ==
            FP_SUBNORMAL)
            report(checker, step, FINDING_DENORMAL, ANY_CAUSE,
                   "in lane %u the result is denormal, which is flushed here", (unsigned)lane);
}

static void check_fusion(Checker *checker, const Step *step, const Uop *op)
{
    if (is_reported(checker, step, FINDING_UNFUSED))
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

static void after(void *state, Checker *checker, const Step *step)
{
    follow_masks(((State *)state)->holds_mask[step->wave->index], checker, step);
    if (!checker->summary->may_not_port)
        return;
    bool is_real = guess_in_operands(checker->guesses, step) < GUESS_VALUE;
    VEC_EACH (op, &step->lifted->uops.ops) {
        if (op->kind == UOP_SHUFFLE)
            check_shuffle(checker, step, op);
        else if (is_real && op->kind >= UOP_SHL && op->kind <= UOP_SAR)
            check_shift(checker, step, op);
        else if (is_real && op->kind >= UOP_FADD && op->kind <= UOP_FCOS)
            check_denormals(checker, step, op);
        if (op->kind == UOP_FMAD)
            check_fusion(checker, step, op);
    }
}

const Listener portability_listener = {sizeof(State), start_wave, .after = after};
