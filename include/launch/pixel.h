// The inputs that a pixel wave may start with.
#pragma once

#include <stdint.h>

// The bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR, in the order of their VGPRs.
typedef enum {
    PERSPECTIVE_SAMPLE,
    PERSPECTIVE_CENTRE,
    PERSPECTIVE_CENTROID,
    PERSPECTIVE_PULL_MODEL,
    LINEAR_SAMPLE,
    LINEAR_CENTRE,
    LINEAR_CENTROID,
    LINE_STIPPLE,
    POSITION_X,
    POSITION_Y,
    POSITION_Z,
    POSITION_W,
    FRONT_FACE,
    ANCILLARY,
    SAMPLE_COVERAGE,
    POSITION_FIXED,
    PIXEL_INPUT_COUNT,
} PixelInput;

static inline unsigned pixel_input_vgprs(PixelInput input)
{
    return input == PERSPECTIVE_PULL_MODEL ? 3 : input < LINE_STIPPLE ? 2 : 1;
}

// Where an input starts, or would, when the bits of `laid_out` are.
static inline unsigned pixel_input_vgpr(uint32_t laid_out, PixelInput input)
{
    unsigned vgpr = 0;
    for (PixelInput before = 0; before < input; before++)
        vgpr += laid_out >> before & 1 ? pixel_input_vgprs(before) : 0;
    return vgpr;
}
