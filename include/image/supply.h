// Between a texture's memory and what people have: pictures, and files of texels.
#pragma once

#include "image/picture.h"
#include "image/texture.h"

// These fill `memory`, which has texture_extent bytes.

// The picture is the first level's slices, one above the other. The other levels are its averages,
// and the other samples its copies.
bool texture_fill_from_picture(Texture *texture, const Picture *picture, uint8_t *memory,
                               Error *error);

// The texels or blocks have no padding: rows make slices, slices levels, and the largest comes
// first.
bool texture_fill_from_packed(Texture *texture, const uint8_t *bytes, size_t size, uint8_t *memory,
                              Error *error);

// Shaded squares, in colours that depend on the seed and the sample; or, for a compressed format,
// random blocks.
bool texture_fill_with_pattern(Texture *texture, uint64_t seed, uint8_t *memory, Error *error);

// One slice of a level, through the T#'s selects. An integer shows as itself, up to 255. A slice
// with more than about `most_pixels` gives a smaller picture, of one texel from each square of
// them.
bool texture_to_picture(Texture *texture, unsigned level, unsigned slice, uint64_t most_pixels,
                        Picture *picture, Error *error);
