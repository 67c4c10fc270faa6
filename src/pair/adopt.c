// Lets the guest take a module's float result where Vulkan allows it to differ.
//
// The leeway is that of one instruction, on inputs that the two sides share. It isn't added up
// along the program, so a result that only moves or converts a value has none at all.
#include <float.h>
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "base/hash.h"
#include "compare/precision.h"
#include "cpu/image.h"
#include "runs.h"

enum { QUIRK_SETS = 4, CONVERSION_ULPS = 4, CLEAR_LEAD = 3 };

static const struct {
    unsigned quirks;
    Leeway leeway;
} quirk_sets[QUIRK_SETS] = {
    {QUIRK_FUSES, LEEWAY_FUSING},
    {QUIRK_UNFUSES, LEEWAY_FUSING},
    {QUIRK_KEEPS | QUIRK_FUSES, LEEWAY_DENORMAL},
    {QUIRK_KEEPS, LEEWAY_DENORMAL},
};

typedef uint64_t LaneValues[MAX_LANES];

typedef struct {
    PairRuns *runs;
    const Step *step;
    const FloatIndex *floats;
    uint32_t first;                                  // invocation
    const Uop *multiply_add, *approximation, *image; // that the instruction has, or NULL
    LaneValues *what_ifs[QUIRK_SETS];                // of each op, once they're needed
    Adoption adoption;
    int fusing_votes;
    int64_t pc;
} Adopter;

static const UopList *uops_of(const Adopter *adopter)
{
    return &adopter->step->lifted->uops;
}

// Of two allowed values that the module has both, whether the guest takes the one that isn't its
// own.
static bool prefers_other(const Adopter *adopter, unsigned lane)
{
    const Bytes *tosses = &adopter->runs->tosses;
    uint64_t toss = tosses->count ? tosses->items[adopter->first + lane] : 0;
    return toss ? hash_mix(toss << 32 ^ adopter->step->machine->step) & 1
                : adopter->adoption == ADOPTS_FUSED_FIRST;
}

static double argument(const Adopter *adopter, const Uop *op, unsigned n, unsigned lane)
{
    return float_number(op->mode.format,
                        step_value(adopter->step, uop_arg(uops_of(adopter), op, n), lane));
}

static bool is_tiny(uint32_t bits, float limit)
{
    uint32_t size = bits & INT32_MAX;
    return size && size < f32_bits(limit);
}

// Whether some source is not 0, and is smaller than the limit.
static bool reads_less_than(const Adopter *adopter, unsigned lane, float limit)
{
    const UopList *uops = uops_of(adopter);
    VEC_EACH (op, &uops->ops) {
        if (op->kind != UOP_GET_VECTOR && (op->kind != UOP_GET_SCALAR || op->type != TYPE_B32))
            continue;
        if (is_tiny(step_value(adopter->step, op - uops->ops.items, lane), limit))
            return true;
    }
    // Constants come from the operands, since those among the ops are also masks and shifts.
    const Inst *inst = &adopter->step->lifted->inst;
    for (size_t n = 0; n < COUNT_OF(inst->src); n++)
        if (inst->src[n].kind == OPERAND_CONSTANT && inst->src[n].type == T_F32 &&
            is_tiny(inst->src[n].value, limit))
            return true;
    return false;
}

static bool meets_denormal(const Adopter *adopter, unsigned lane, float result)
{
    return fabsf(result) < 0x1p-100F || reads_less_than(adopter, lane, FLT_MIN);
}

static uint32_t what_if(Adopter *adopter, unsigned set, unsigned op, unsigned lane)
{
    const UopList *uops = uops_of(adopter);
    if (set == 0 && &uops->ops.items[op] == adopter->multiply_add &&
        !meets_denormal(adopter, lane, f32_from_bits(step_value(adopter->step, op, lane))))
        return f32_bits(fmaf((float)argument(adopter, adopter->multiply_add, 0, lane),
                             (float)argument(adopter, adopter->multiply_add, 1, lane),
                             (float)argument(adopter, adopter->multiply_add, 2, lane)));
    if (!adopter->what_ifs[set]) {
        LaneValues *values = adopter->what_ifs[set] = alloc_zeroed(uops->ops.count, sizeof *values);
        for (unsigned i = 0; i < uops->ops.count; i++)
            for (unsigned n = 0; uops->ops.items[i].type != TYPE_VOID && n < uops->wave_size; n++)
                values[i][n] = step_value(adopter->step, i, n);
        quirks_evaluate(uops, quirk_sets[set].quirks, values);
    }
    return adopter->what_ifs[set][op][lane];
}

// What the instruction gives on a processor that fuses, or treats denormals, otherwise.
static bool find_quirk(Adopter *adopter, unsigned op, unsigned lane, bool is_there, uint32_t *bits,
                       Leeway *leeway)
{
    const Uop *sum = adopter->multiply_add;
    bool may_be[QUIRK_SETS] = {sum && sum->kind == UOP_FMAD, sum && sum->kind == UOP_FMA};
    for (unsigned set = 0; set < QUIRK_SETS; set++) {
        if (set == 2)
            may_be[2] = may_be[3] =
                !is_there && meets_denormal(adopter, lane, f32_from_bits(*bits));
        uint32_t other = may_be[set] ? what_if(adopter, set, op, lane) : *bits;
        if (other != *bits && float_index_has(adopter->floats, adopter->first + lane, other)) {
            *bits = other;
            *leeway = quirk_sets[set].leeway;
            return true;
        }
    }
    return false;
}

static double approximation_bound(const Adopter *adopter, unsigned lane)
{
    const Uop *op = adopter->approximation;
    unsigned index = op - uops_of(adopter)->ops.items;
    double x = argument(adopter, op, 0, lane),
           result = float_number(op->mode.format, step_value(adopter->step, index, lane));
    // An output modifier scales the error too.
    return vulkan_error_bound(op, &x, result) * (adopter->step->lifted->inst.omod ? 4 : 1);
}

// A module may blend the three corners, where the guest blends their differences.
static double interpolation_bound(const Adopter *adopter, unsigned lane, double result)
{
    const Inst *inst = &adopter->step->lifted->inst;
    const uint32_t *parameters =
        &adopter->step->wave
             ->scalar[REG_ATTRIBUTE + (inst->interp.attribute * 4 + inst->interp.channel) * 3];
    double size = fabs(result), weight = 0;
    for (unsigned i = 0; i < 3; i++)
        size += fabsf(f32_from_bits(parameters[i]));
    if (adopter->multiply_add)
        weight = fabs(argument(adopter, adopter->multiply_add, 1, lane));
    return 0x1p-21 * size * (1 + weight);
}

static bool is_filtered_so(const Adopter *adopter, unsigned lane, uint32_t own, uint32_t bits)
{
    const Step *step = adopter->step;
    ImageUse use;
    uint32_t args[IMAGE_ARG_COUNT];
    if (!machine_image_use(step->machine, uops_of(adopter), adopter->image, step->wave->scalar,
                           &use, &(Error){0}))
        return false;
    for (unsigned n = 0; n < IMAGE_ARG_COUNT; n++)
        args[n] = step_value(step, uop_arg(uops_of(adopter), adopter->image, n), lane);
    uint32_t texel[4];
    image_read(&use, args, texel);
    for (unsigned channel = 0; channel < 4; channel++)
        if (texel[channel] == own &&
            image_tolerates(&use, args, channel, bits, (SamplerPrecision){8, 8}, 0))
            return true;
    return false;
}

// Past half a turn Vulkan promises nothing of a sine, and the rounding of the angle in radians
// decides it. A module may drop the whole turns first.
static bool find_sine(const Adopter *adopter, unsigned lane, uint32_t *bits)
{
    const Uop *op = adopter->approximation;
    const Inst *inst = &adopter->step->lifted->inst;
    if (!op || (op->kind != UOP_FSIN && op->kind != UOP_FCOS) || inst->omod || inst->clamp)
        return false;
    // Where the hardware takes an angle beyond its range as 0, this is the angle before that.
    const Uop *source = &uops_of(adopter)->ops.items[uop_arg(uops_of(adopter), op, 0)];
    if (op->mode.format != FLOAT_F32)
        return false;
    float turns =
        source->kind == UOP_SELECT
            ? f32_from_bits(step_value(adopter->step, uop_arg(uops_of(adopter), source, 2), lane))
            : (float)argument(adopter, op, 0, lane);
    float ways[] = {turns, turns - floorf(turns)};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        double angle = ways[i ^ prefers_other(adopter, lane)] * (float)(2 * M_PI);
        uint32_t other = f32_bits((float)(op->kind == UOP_FSIN ? sin(angle) : cos(angle)));
        if (float_index_has(adopter->floats, adopter->first + lane, other)) {
            *bits = other;
            return true;
        }
    }
    return false;
}

// A tiny negative number's fraction rounds to 1, where the hardware stops just short of it.
static bool find_whole_fraction(const Adopter *adopter, unsigned lane, uint32_t *bits)
{
    if (adopter->step->lifted->inst.opcode != OP_v_fract_f32 || *bits != f32_bits(1) - 1 ||
        !reads_less_than(adopter, lane, 0x1.000002p-25F) ||
        (prefers_other(adopter, lane) &&
         float_index_has(adopter->floats, adopter->first + lane, *bits)) ||
        !float_index_has(adopter->floats, adopter->first + lane, f32_bits(1)))
        return false;
    *bits = f32_bits(1);
    return true;
}

static bool is_allowed(Adopter *adopter, unsigned lane, uint32_t own, uint32_t near, Leeway *leeway)
{
    const Inst *inst = &adopter->step->lifted->inst;
    const Uop *op = adopter->approximation;
    float value = f32_from_bits(own);
    double distance = fabs((double)f32_from_bits(near) - value), bound = 0;
    *leeway = isnan(value)                  ? LEEWAY_NAN
              : value == 0 && distance == 0 ? LEEWAY_ZERO
                                            : LEEWAY_PRECISION;
    if (op)
        bound = fmin(approximation_bound(adopter, lane), fmax(fabs((double)value) / 16, 0x1p-11));
    else if (inst->opcode == OP_v_interp_p2_f32)
        bound = interpolation_bound(adopter, lane, value);
    else if (opcode_has(inst->opcode, OPF_FORMAT) || adopter->image)
        bound = CONVERSION_ULPS * 0x1p-24 * fabs((double)value);
    if (isnan(value) ? isnan(f32_from_bits(near)) : distance <= bound || near == own)
        return true;
    *leeway = LEEWAY_FILTER;
    return adopter->image && is_filtered_so(adopter, lane, own, near);
}

static bool find_near(Adopter *adopter, unsigned lane, uint32_t *bits, Leeway *leeway)
{
    uint32_t near;
    if (!float_index_nearest(adopter->floats, adopter->first + lane, f32_from_bits(*bits), &near) ||
        !is_allowed(adopter, lane, *bits, near, leeway))
        return false;
    *bits = near;
    return true;
}

static bool is_loaded_as_it_is(const Adopter *adopter, unsigned lane, uint32_t bits)
{
    const UopList *uops = uops_of(adopter);
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_LOAD && step_value(adopter->step, op - uops->ops.items, lane) == bits)
            return true;
    return false;
}

// A small integer that is loaded looks like a denormal, and must stay as it is. So must a
// select's 1.
static bool is_open(const Adopter *adopter, unsigned lane, uint32_t bits)
{
    float value = f32_from_bits(bits);
    if (adopter->step->lifted->inst.encoding >= ENC_DS)
        return isnormal(value) && value != 1 && !is_loaded_as_it_is(adopter, lane, bits);
    return adopter->multiply_add || adopter->approximation || !isnormal(value);
}

static void adopt_single(Adopter *adopter, const Uop *write, unsigned lane, uint32_t *bits)
{
    uint32_t invocation = adopter->first + lane, own = *bits;
    if (find_sine(adopter, lane, bits) || find_whole_fraction(adopter, lane, bits)) {
        if (*bits != own)
            leeway_count(&adopter->runs->guest.leeway, LEEWAY_PRECISION, adopter->pc);
        return;
    }
    bool is_there =
        !is_open(adopter, lane, *bits) || float_index_has(adopter->floats, invocation, *bits);
    bool prefers_fused =
        adopter->multiply_add &&
        (adopter->fusing_votes ? adopter->fusing_votes > 0 : prefers_other(adopter, lane));
    // Any module has a 0, so to have one doesn't say that it flushes.
    bool prefers_kept = !isnormal(f32_from_bits(own)) && prefers_other(adopter, lane) &&
                        reads_less_than(adopter, lane, 0x1p-63F);
    if (is_there && !prefers_fused && !prefers_kept)
        return;
    Leeway leeway;
    bool computes = adopter->step->lifted->inst.encoding < ENC_DS;
    if ((computes && find_quirk(adopter, uop_arg(uops_of(adopter), write, 0), lane,
                                is_there && !prefers_kept, bits, &leeway)) ||
        (!is_there && find_near(adopter, lane, bits, &leeway)))
        leeway_count(&adopter->runs->guest.leeway, leeway, adopter->pc);
}

// Where a result goes straight to an output, that says which of the module's floats it is.
static void follow_hint(Adopter *adopter, unsigned lane, uint32_t own, uint32_t *bits)
{
    const void *hint = map_get(&adopter->runs->hints, hint_key(adopter->first + lane, *bits));
    uint32_t output = (uint32_t)(uintptr_t)hint;
    Leeway leeway;
    if (!hint || !is_open(adopter, lane, own) || !is_allowed(adopter, lane, own, output, &leeway))
        return;
    *bits = output;
    leeway_count(&adopter->runs->guest.leeway, leeway, adopter->pc);
}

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

// Either value may be in the module by chance, so the lanes that have only one of them decide.
static int count_fusing_votes(Adopter *adopter, const Uop *write, uint64_t written)
{
    unsigned op = uop_arg(uops_of(adopter), write, 0), set = adopter->multiply_add->kind == UOP_FMA;
    int votes = 0;
    EACH_BIT (lane, written) {
        uint32_t own = adopter->step->wave->vector[write->imm][lane],
                 other = what_if(adopter, set, op, lane);
        if (own != other && isnormal(f32_from_bits(own)))
            votes += float_index_has(adopter->floats, adopter->first + lane, other) -
                     float_index_has(adopter->floats, adopter->first + lane, own);
        if (abs(votes) == CLEAR_LEAD)
            break;
    }
    return votes;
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
