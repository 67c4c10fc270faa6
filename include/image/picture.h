// Pictures for people: 8-bit RGBA, to and from PNG files.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint32_t width, height;
    uint8_t (*pixels)[4]; // by rows, from the top
} Picture;

// Transparent black. One of more than LIMIT_IMAGE_TEXELS is refused.
bool picture_create(Picture *picture, uint32_t width, uint32_t height, Error *error);
void picture_free(Picture *picture);

// A fraction as a channel of a pixel, clamped; a NaN is 0.
static inline uint8_t picture_byte(double fraction)
{
    return fraction >= 1 ? UINT8_MAX : fraction > 0 ? lround(fraction * UINT8_MAX) : 0;
}

bool picture_decode_png(Picture *picture, const void *bytes, size_t size, Error *error);
bool picture_write_png(const Picture *picture, const char *path, Error *error);
bool is_png(const void *bytes, size_t size);
