// Lets the guest take a module's float result where Vulkan allows it to differ.
//
// The leeway is that of one instruction, on inputs that the two sides share. It isn't added up
// along the program, so a result that only moves or converts a value has none at all.
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "adopter.h"

// Modules work an f16 out as an f32 and round that, which may give the next f16.
static void adopt_halves(Adopter *adopter, unsigned lane, uint32_t *bits, unsigned halves)
{
    EACH_BIT (half, halves) {
        uint16_t own = *bits >> 16 * half;
        uint32_t near;
        if (!float_index_nearest(adopter->floats, adopter->first + lane, (float)f16_from_bits(own),
                                 &near))
            continue;
        uint16_t other = f16_bits(f32_from_bits(near));
        if (abs(other - own) != 1)
            continue;
        *bits ^= (uint32_t)(own ^ other) << 16 * half;
        leeway_count(&adopter->runs->guest.leeway, LEEWAY_PRECISION, adopter->pc);
    }
}

static void adopt_double(Adopter *adopter, unsigned lane, uint32_t *low, uint32_t *high)
{
    uint64_t own = *low | (uint64_t)*high << 32, near = own;
    if (!float_index_nearest_wide(adopter->floats, adopter->first + lane, &near) || near == own)
        return;
    // Vulkan asks no more of an f64 function than of an f32 one.
    if (!(fabs(f64_from_bits(near) - f64_from_bits(own)) <= 0x1p-21 * fabs(f64_from_bits(own))))
        return;
    *low = (uint32_t)near;
    *high = near >> 32;
    leeway_count(&adopter->runs->guest.leeway, LEEWAY_PRECISION, adopter->pc);
}

static bool has_extended(const SpirvModule *module, uint32_t number)
{
    VEC_EACH (instruction, &module->instructions)
        if (instruction->op == SpvOpExtInst && spirv_operand(instruction, 1) == number)
            return true;
    return false;
}

// PackUnorm2x16 and PackSnorm2x16 round the product to an f32 first, which can make a tie of it.
static void adopt_normalized(Adopter *adopter, unsigned lane, uint32_t *bits)
{
    const UopList *uops = uops_of(adopter);
    bool is_signed = adopter->step->lifted->inst.opcode == OP_v_cvt_pknorm_i16_f32;
    float most = is_signed ? INT16_MAX : UINT16_MAX;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        uint16_t own = *bits >> shift;
        float level = is_signed ? (float)(int16_t)own : (float)own;
        VEC_EACH (op, &uops->ops) {
            if (op->type != TYPE_B32 ||
                (op->kind != UOP_GET_VECTOR && op->kind != UOP_GET_SCALAR) ||
                op->imm != adopter->step->lifted->inst.src[shift / 16].reg)
                continue;
            float x = f32_from_bits(step_value(adopter->step, op - uops->ops.items, lane));
            float product = copysignf(x, level) * most;
            if (fabsf(product - level) != 0.5F || rintf(product) == level ||
                fabsf(product) > most ||
                !has_extended(adopter->runs->layout->module->spirv,
                              is_signed ? GLSLstd450PackSnorm2x16 : GLSLstd450PackUnorm2x16))
                continue;
            *bits ^= (uint32_t)(own ^ (uint16_t)(int32_t)rintf(product)) << shift;
            leeway_count(&adopter->runs->guest.leeway, LEEWAY_PRECISION, adopter->pc);
            break;
        }
    }
}

// Either half of an f64 that is a NaN may be another NaN's.
static void follow_nan_hints(Adopter *adopter, unsigned lane, uint32_t *low, uint32_t *high)
{
    uint32_t halves[] = {*low, *high};
    if (!isnan(f64_from_bits(*low | (uint64_t)*high << 32)))
        return;
    for (unsigned i = 0; i < 2; i++) {
        const void *hint =
            map_get(&adopter->runs->hints, hint_key(adopter->first + lane, halves[i]));
        halves[i] = hint ? (uint32_t)(uintptr_t)hint : halves[i];
    }
    if ((halves[0] == *low && halves[1] == *high) ||
        !isnan(f64_from_bits(halves[0] | (uint64_t)halves[1] << 32)))
        return;
    *low = halves[0];
    *high = halves[1];
    leeway_count(&adopter->runs->guest.leeway, LEEWAY_NAN, adopter->pc);
}

static void adopt_register(Adopter *adopter, const Uop *write)
{
    const Step *step = adopter->step;
    const Inst *inst = &step->lifted->inst;
    uint32_t *lanes = ((Wave *)step->wave)->vector[write->imm];
    bool is_inexact = adopter->approximation || adopter->multiply_add;
    bool is_high =
        inst->op_sel & 8 || inst->dst.select == SEL_WORD1 || inst->opcode == OP_v_fma_mixhi_f16;
    uint64_t written =
        step_lanes(step, uop_arg(uops_of(adopter), write, 1)) &
        low_bits(MIN(uops_of(adopter)->wave_size, adopter->runs->invocations - adopter->first));
    if (is_inexact && inst->dst.type == T_F32)
        float_index_aim(adopter->floats, adopter->first, written, lanes);
    if (adopter->multiply_add && inst->dst.type == T_F32)
        adopter->fusing_votes = count_fusing_votes(adopter, write, written);
    EACH_BIT (lane, written) {
        if (inst->dst.type == T_F64 && write->imm == inst->dst.reg)
            follow_nan_hints(adopter, lane, &lanes[lane], &lanes[MAX_LANES + lane]);
        if (inst->dst.type == T_F64 && adopter->approximation && write->imm == inst->dst.reg)
            adopt_double(adopter, lane, &lanes[lane], &lanes[MAX_LANES + lane]);
        else if ((inst->dst.type == T_F16 || inst->dst.type == T_2F16) && is_inexact)
            adopt_halves(adopter, lane, &lanes[lane], inst->dst.type == T_2F16 ? 3 : 1 + is_high);
        else if (packs_normalized(inst->opcode))
            adopt_normalized(adopter, lane, &lanes[lane]);
        else if (inst->dst.type == T_F32 || inst->encoding >= ENC_DS) {
            uint32_t own = lanes[lane];
            adopt_single(adopter, write, lane, &lanes[lane]);
            follow_hint(adopter, lane, own, &lanes[lane]);
        }
    }
}

void adopt_floats(PairRuns *runs, const Step *step, uint32_t first_invocation, Adoption adoption)
{
    const UopList *uops = &step->lifted->uops;
    // Modules have no value for half an interpolation.
    if (step->lifted->inst.opcode == OP_v_interp_p1_f32)
        return;
    Adopter adopter = {runs,
                       step,
                       &runs->module.floats,
                       first_invocation,
                       .pc = program_pc(step->machine->launch->program, step->lifted->address),
                       .adoption = adoption};
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_FMA || op->kind == UOP_FMAD)
            adopter.multiply_add = op;
        if (op->kind >= UOP_FRCP && op->kind <= UOP_FCOS)
            adopter.approximation = op;
        if (op->kind == UOP_IMAGE)
            adopter.image = op;
    }
    if (step->lifted->inst.encoding >= ENC_DS)
        adopter.multiply_add = adopter.approximation = NULL;
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_SET_VECTOR && op->imm < VGPR_COUNT)
            adopt_register(&adopter, op);
    for (unsigned set = 0; set < QUIRK_SETS; set++)
        free(adopter.what_ifs[set]);
}
