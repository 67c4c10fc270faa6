// What each of SPIR-V's image formats is as a T#'s.
#include "module/image_formats.h"

#include "base/bits.h"

// clang-format off
static const TexelFormat storage_formats[] = {
#define INTEGERS(name, data) \
    [SpvImageFormat##name##ui] = {DATA_##data, NUMBER_UINT}, \
    [SpvImageFormat##name##i] = {DATA_##data, NUMBER_SINT}
#define NORMALISED(name, data) \
    [SpvImageFormat##name] = {DATA_##data, NUMBER_UNORM}, \
    [SpvImageFormat##name##Snorm] = {DATA_##data, NUMBER_SNORM}
#define FLOATS(name, data) [SpvImageFormat##name##f] = {DATA_##data, NUMBER_FLOAT}
    INTEGERS(R8, 8),                NORMALISED(R8, 8),
    INTEGERS(Rg8, 8_8),             NORMALISED(Rg8, 8_8),
    INTEGERS(Rgba8, 8_8_8_8),       NORMALISED(Rgba8, 8_8_8_8),
    INTEGERS(R16, 16),              NORMALISED(R16, 16),             FLOATS(R16, 16),
    INTEGERS(Rg16, 16_16),          NORMALISED(Rg16, 16_16),         FLOATS(Rg16, 16_16),
    INTEGERS(Rgba16, 16_16_16_16),  NORMALISED(Rgba16, 16_16_16_16), FLOATS(Rgba16, 16_16_16_16),
    INTEGERS(R32, 32),              FLOATS(R32, 32),
    INTEGERS(Rg32, 32_32),          FLOATS(Rg32, 32_32),
    INTEGERS(Rgba32, 32_32_32_32),  FLOATS(Rgba32, 32_32_32_32),
    [SpvImageFormatR11fG11fB10f] = {DATA_10_11_11, NUMBER_FLOAT},
    [SpvImageFormatRgb10A2] = {DATA_2_10_10_10, NUMBER_UNORM},
    [SpvImageFormatRgb10a2ui] = {DATA_2_10_10_10, NUMBER_UINT},
};
// clang-format on

TexelFormat texels_of_image_format(SpvImageFormat format)
{
    return format < COUNT_OF(storage_formats) ? storage_formats[format] : (TexelFormat){0};
}
