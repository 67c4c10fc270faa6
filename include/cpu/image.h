// Finding, in a machine's memory, the image that an instruction uses.
#pragma once

#include "cpu/machine.h"
#include "image/sampler.h"

// The buffer that holds the colours which an S# may index for its border: four dwords each.
#define BORDER_COLOURS "border_colours"

// Decodes a T# and gives it its bytes. A tiled one is refused unless the user supplied its texels.
bool machine_texture(const Machine *machine, const uint32_t words[8], Texture *texture,
                     Error *error);

// What `op`, an IMAGE op of `uops`, uses when a wave with these scalars runs it.
bool machine_image_use(const Machine *machine, const UopList *uops, const Uop *op,
                       const uint32_t *scalars, ImageUse *use, Error *error);
