// How far a device's sampler may be from ours before that counts as a divergence.
#include <float.h>
#include <math.h>

#include "base/bits.h"
#include "gpu/image.h"

// What a device that decodes the format itself may add, by Direct3D's rules for its hardware.
static double decoding_slack(const ImageUse *use)
{
    TexelFormat format = use->texture.format;
    if (texel_is_compressed(format) && format.data <= DATA_BC5)
        return 1.0 / 255 + 0.03 * (format.number == NUMBER_SNORM ? 2 : 1); // of the endpoints' span
    if (format.number == NUMBER_FLOAT || format.data == DATA_BC6)
        return 0;
    return format.number == NUMBER_SRGB || use->op.action == IMAGE_SAMPLE ? 1.0 / 128 : 0x1p-20;
}

// Which of the IMAGE op's four results the instruction's nth comes from; -1 for none.
static int source_of(const Inst *inst, const ImageUse *use, unsigned n)
{
    unsigned channel = use->op.channel, left = n;
    if (use->op.action != IMAGE_GATHER) {
        for (channel = 0; channel < 4 && (!(inst->image.dmask >> channel & 1) || left--);)
            channel++;
    }
    unsigned select = MAX(channel, n) < 4 ? texture_select(&use->texture, channel) : SELECT_ZERO;
    return select < SELECT_X ? -1 : (int)(use->op.action == IMAGE_GATHER ? n : select - SELECT_X);
}

// A step that read texels, at one of its lanes.
typedef struct {
    const Inst *inst;
    ImageUse use;
    SamplerPrecision precision;
    double slack;
    uint32_t args[IMAGE_ARG_COUNT];
    bool has_bounds;
    TexelBounds bounds; // which settle most values cheaply
} Reading;

// False if the device has no leeway.
static bool allow_leeway(Reading *reading, SampleRules rules)
{
    const ImageUse *use = &reading->use;
    reading->precision = rules.precision;
    if (samples_by_level(use->op, use->form, rules.floats == FLOATS_EXACT))
        reading->precision.mipmap_bits = FLT_MANT_DIG; // the module blends the levels itself
    reading->slack = rules.floats == FLOATS_HOST ? decoding_slack(use) : 0;
    return rules.floats == FLOATS_HOST || use->op.action != IMAGE_LOAD;
}

static bool tolerates_value(Reading *reading, unsigned source, uint32_t value, double slack)
{
    if (!reading->has_bounds)
        reading->bounds = image_sure_bounds(&reading->use, reading->args, reading->precision);
    reading->has_bounds = true;
    double distance = fabs(f32_from_bits(value) - reading->bounds.middle[source]);
    return (!reading->use.form.integer && distance <= reading->bounds.reach[source] + slack) ||
           image_tolerates(&reading->use, reading->args, source, value, reading->precision, slack);
}

static bool tolerates_dword(Reading *reading, unsigned n, uint32_t ours, uint32_t theirs)
{
    const ImageUse *use = &reading->use;
    unsigned parts = reading->inst->image.d16 ? 2 : 1;
    for (unsigned part = 0; part < parts; part++) {
        uint32_t mask = low_bits(32 / parts), value = theirs >> 16 * part & mask;
        if (value == (ours >> 16 * part & mask))
            continue;
        double rounding = 0;
        if (parts == 2 && !use->form.integer) {
            bool truncated = use->texture.format.number == NUMBER_FLOAT;
            rounding = ldexp(fmax(fabs(f16_from_bits(value)), 0x1p-14), truncated ? -10 : -11);
            value = f32_bits((float)f16_from_bits(value));
        }
        int source = source_of(reading->inst, use, n * parts + part);
        if (!reading->args[IMAGE_ACTIVE] || source < 0 ||
            !tolerates_value(reading, source, value, reading->slack + rounding))
            return false;
    }
    return true;
}

static bool tolerates_step(const Step *step, const uint32_t *theirs, SampleRules rules)
{
    const UopList *uops = &step->lifted->uops;
    const Uop *op = image_reader(uops);
    const Operand *dst = &step->lifted->inst.dst;
    Reading reading = {.inst = &step->lifted->inst};
    if (!machine_image_use(step->machine, uops, op, step->wave->scalar, &reading.use,
                           &(Error){0}) ||
        !allow_leeway(&reading, rules))
        return false;
    uint64_t active = step_lanes(step, uop_arg(uops, op, IMAGE_ACTIVE));
    uint32_t spare[IMAGE_ARG_COUNT][MAX_LANES];
    const uint32_t *args[IMAGE_ARG_COUNT];
    for (unsigned n = IMAGE_TEXTURE; n < IMAGE_ARG_COUNT; n++)
        args[n] = step_dwords(step, uop_arg(uops, op, n), false, spare[n]);
    for (unsigned lane = 0; lane < uops->wave_size; lane++) {
        reading.has_bounds = false;
        reading.args[IMAGE_ACTIVE] = active >> lane & 1;
        for (unsigned n = IMAGE_TEXTURE; n < IMAGE_ARG_COUNT; n++)
            reading.args[n] = args[n][lane];
        for (unsigned n = 0; n < dst->dwords; n++)
            if (!tolerates_dword(&reading, n, step->wave->vector[dst->reg + n][lane],
                                 theirs[n * MAX_LANES + lane]))
                return false;
    }
    return true;
}

TexelAdoption image_adopt_texels(const Step *step, Wave *wave, const void *theirs,
                                 SampleRules rules)
{
    const Operand *dst = &step->lifted->inst.dst;
    size_t size = dst->dwords * sizeof wave->vector[0];
    if (!size || memcmp(wave->vector + dst->reg, theirs, size) == 0)
        return TEXELS_SAME;
    if (!tolerates_step(step, theirs, rules))
        return TEXELS_TOO_FAR;
    memcpy(wave->vector + dst->reg, theirs, size);
    return TEXELS_ADOPTED;
}

// Puts our value in `other` wherever the device's is near enough to it.
static void forgive(const StepRecord *record, const Uop *op, Reading *reading, Wave *other)
{
    const Operand *dst = &record->inst.dst;
    for (unsigned lane = 0; lane < record->uops.wave_size; lane++) {
        reading->has_bounds = false;
        for (unsigned n = 0; n < IMAGE_ARG_COUNT; n++)
            reading->args[n] = step_record_value(record, uop_arg(&record->uops, op, n), lane);
        for (unsigned n = 0; n < dst->dwords; n++) {
            unsigned reg = dst->reg + n;
            uint32_t ours = record->after->vector[reg][lane], *theirs = &other->vector[reg][lane];
            if (tolerates_dword(reading, n, ours, *theirs))
                *theirs = ours;
        }
    }
}

bool image_narrow_divergence(const StepRecord *record, const Machine *machine, const Wave *other,
                             SampleRules rules, Divergence *divergence)
{
    const Uop *op = image_reader(&record->uops);
    Reading reading = {.inst = &record->inst};
    if (!op || divergence->at.in != IN_VECTOR || record->faulted ||
        !machine_image_use(machine, &record->uops, op, record->before->scalar, &reading.use,
                           &(Error){0}))
        return true;
    if (allow_leeway(&reading, rules)) {
        Wave forgiven = *other;
        forgive(record, op, &reading, &forgiven);
        divergence_free(divergence);
        if (!divergence_in_wave(record, &forgiven, divergence))
            return false;
    }
    if (divergence->at.in == IN_VECTOR) // only the T# says what kind of number a texel is
        divergence->show = reading.use.form.integer ? VALUE_INTEGER
                           : record->inst.image.d16 ? VALUE_2F16
                                                    : VALUE_F32;
    return true;
}
