// What a colour target gets from a pixel shader's export, by SPI_SHADER_COL_FORMAT.
#pragma once

#include "launch/launch.h"

enum { COLOUR_TARGETS = 8, COLOUR_FORMAT_BITS = 4 };

// By the hardware's numbers. A target under the first gets nothing.
typedef enum {
    COLOUR_ZERO,
    COLOUR_32_R,
    COLOUR_32_GR,
    COLOUR_32_AR,
    COLOUR_FP16,
    COLOUR_UNORM16,
    COLOUR_SNORM16,
    COLOUR_UINT16,
    COLOUR_SINT16,
    COLOUR_32_ABGR,
    COLOUR_FORMAT_COUNT,
} ColourFormat;

extern const char *const colour_format_names[COLOUR_FORMAT_COUNT + 1]; // and then NULL

// COLOUR_ZERO too if it isn't known, or the target is no colour's.
ColourFormat colour_format(const Launch *launch, unsigned target);

unsigned colour_channels(ColourFormat format); // a bit for each of red, green, blue and alpha

// One channel of what a lane has exported. A dword is taken for a float.
float colour_value(Arch arch, ColourFormat format, const Wave *wave, unsigned target,
                   unsigned channel, unsigned lane);
