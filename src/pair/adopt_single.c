// Finds which of a module's f32s Vulkan allows in place of one result of the guest's.
#include <float.h>
#include <math.h>

#include "adopter.h"
#include "base/hash.h"
#include "compare/precision.h"
#include "cpu/image.h"

enum { CONVERSION_ULPS = 4, CLEAR_LEAD = 3 };

static const struct {
    unsigned quirks;
    Leeway leeway;
} quirk_sets[QUIRK_SETS] = {
    {QUIRK_FUSES, LEEWAY_FUSING},
    {QUIRK_UNFUSES, LEEWAY_FUSING},
    {QUIRK_KEEPS | QUIRK_FUSES, LEEWAY_DENORMAL},
    {QUIRK_KEEPS, LEEWAY_DENORMAL},
};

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
    const Uop *sum = adopter->multiply_add;
    if (set < 2 && &uops->ops.items[op] == sum && sum->mode.format == FLOAT_F32 &&
        !meets_denormal(adopter, lane, f32_from_bits(step_value(adopter->step, op, lane)))) {
        float a = (float)argument(adopter, sum, 0, lane),
              b = (float)argument(adopter, sum, 1, lane),
              c = (float)argument(adopter, sum, 2, lane);
        if (quirk_sets[set].quirks == QUIRK_FUSES)
            return f32_bits(fmaf(a, b, c));
        if (isnormal(a * b) && sum->mode.round == ROUND_EVEN)
            return f32_bits(a * b + c);
    }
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
        (adopter->floats->may_cap_fractions && prefers_other(adopter, lane) &&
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

void adopt_single(Adopter *adopter, const Uop *write, unsigned lane, uint32_t *bits)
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

void follow_hint(Adopter *adopter, unsigned lane, uint32_t own, uint32_t *bits)
{
    const void *hint = map_get(&adopter->runs->hints, hint_key(adopter->first + lane, *bits));
    uint32_t output = (uint32_t)(uintptr_t)hint;
    Leeway leeway;
    if (!hint || !is_open(adopter, lane, own) || !is_allowed(adopter, lane, own, output, &leeway))
        return;
    *bits = output;
    leeway_count(&adopter->runs->guest.leeway, leeway, adopter->pc);
}

// Either value may be in the module by chance, so the lanes that have only one of them decide.
int count_fusing_votes(Adopter *adopter, const Uop *write, uint64_t written)
{
    unsigned op = uop_arg(uops_of(adopter), write, 0), set = adopter->multiply_add->kind == UOP_FMA;
    int votes = 0;
    EACH_BIT (lane, written) {
        uint32_t own = adopter->step->wave->vector[write->imm][lane],
                 other = isnormal(f32_from_bits(own)) ? what_if(adopter, set, op, lane) : own;
        if (own != other)
            votes += float_index_has(adopter->floats, adopter->first + lane, other) -
                     float_index_has(adopter->floats, adopter->first + lane, own);
        if (abs(votes) == CLEAR_LEAD)
            break;
    }
    return votes;
}
