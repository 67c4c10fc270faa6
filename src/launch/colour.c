// Unpacks a pixel shader's exports as a colour target does.
#include "launch/colour.h"

#include <math.h>

#include "base/bits.h"
#include "isa/target_rules.h"

const char *const colour_format_names[] = {
    "zero",         "32_r",        "32_gr",       "32_ar",   "fp16_abgr", "unorm16_abgr",
    "snorm16_abgr", "uint16_abgr", "sint16_abgr", "32_abgr", NULL};

ColourFormat colour_format(const Launch *launch, unsigned target)
{
    if (target >= COLOUR_TARGETS || launch->stage != STAGE_PIXEL)
        return COLOUR_ZERO;
    unsigned format = launch->entry.words.value[STAGE_COL_FORMAT] >> COLOUR_FORMAT_BITS * target &
                      low_bits(COLOUR_FORMAT_BITS);
    return format < COLOUR_FORMAT_COUNT ? format : COLOUR_ZERO;
}

unsigned colour_channels(ColourFormat format)
{
    static const uint8_t few[] = {[COLOUR_32_R] = 1, [COLOUR_32_GR] = 3, [COLOUR_32_AR] = 9};
    return format < COUNT_OF(few) ? few[format] : 15;
}

float colour_value(Arch arch, ColourFormat format, const Wave *wave, unsigned target,
                   unsigned channel, unsigned lane)
{
    const uint32_t(*exported)[MAX_LANES] = &wave->vector[REG_EXPORT + 4 * target];
    uint16_t half = exported[channel / 2][lane] >> 16 * (channel % 2);
    switch (format) {
    case COLOUR_FP16: return f16_from_bits(half);
    case COLOUR_UNORM16: return (float)half / UINT16_MAX;
    case COLOUR_SNORM16: return fmaxf((float)(int16_t)half / INT16_MAX, -1);
    case COLOUR_UINT16: return half;
    case COLOUR_SINT16: return (int16_t)half;
    default: break;
    }
    bool is_moved = format == COLOUR_32_AR && channel && target_rules(arch)->exports_alpha_second;
    return f32_from_bits(exported[is_moved ? 1 : channel][lane]);
}
