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

typedef struct {
    SamplerPrecision precision;
    double slack;
} Leeway;

static bool tolerates_dword(const StepRecord *record, ImageUse *use, const uint32_t *args,
                            unsigned n, uint32_t ours, uint32_t theirs, Leeway leeway)
{
    unsigned parts = record->inst.image.d16 ? 2 : 1;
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
        int source = source_of(&record->inst, use, n * parts + part);
        if (source < 0 ||
            !image_tolerates(use, args, source, value, leeway.precision, leeway.slack + rounding))
            return false;
    }
    return true;
}

// Puts our value in `other` wherever the device's is near enough to it.
static void forgive(const StepRecord *record, const Uop *op, ImageUse *use, Leeway leeway,
                    Wave *other)
{
    const Operand *dst = &record->inst.dst;
    for (unsigned lane = 0; lane < record->uops.wave_size; lane++) {
        uint32_t args[IMAGE_ARG_COUNT];
        for (unsigned n = 0; n < IMAGE_ARG_COUNT; n++)
            args[n] = record->values.items[uop_arg(&record->uops, op, n) * MAX_LANES + lane];
        for (unsigned n = 0; args[IMAGE_ACTIVE] && n < dst->dwords; n++) {
            unsigned reg = dst->reg + n;
            uint32_t ours = record->after->vector[reg][lane], *theirs = &other->vector[reg][lane];
            if (ours != *theirs && tolerates_dword(record, use, args, n, ours, *theirs, leeway))
                *theirs = ours;
        }
    }
}

bool image_narrow_divergence(const StepRecord *record, const Machine *machine, const Wave *other,
                             FloatLowering floats, SamplerPrecision precision,
                             Divergence *divergence)
{
    const Uop *op = image_reader(&record->uops);
    ImageUse use;
    if (!op || divergence->at.in != IN_VECTOR || record->faulted ||
        !machine_image_use(machine, &record->uops, op, record->before->scalar, &use, &(Error){0}))
        return true;
    if (floats == FLOATS_HOST || image_op(op).action != IMAGE_LOAD) {
        if (samples_by_level(use.op, use.form, floats == FLOATS_EXACT))
            precision.mipmap_bits = FLT_MANT_DIG; // the module blends the levels itself
        Wave forgiven = *other;
        forgive(record, op, &use,
                (Leeway){precision, floats == FLOATS_HOST ? decoding_slack(&use) : 0}, &forgiven);
        divergence_free(divergence);
        if (!divergence_in_wave(record, &forgiven, divergence))
            return false;
    }
    if (divergence->at.in == IN_VECTOR) // only the T# says what kind of number a texel is
        divergence->show = use.form.integer         ? VALUE_INTEGER
                           : record->inst.image.d16 ? VALUE_2F16
                                                    : VALUE_F32;
    return true;
}
