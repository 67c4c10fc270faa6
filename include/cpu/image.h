// Finding, in a machine's memory, the image that an instruction uses.
#pragma once

#include "base/map.h"
#include "cpu/machine.h"
#include "image/sampler.h"

// The buffer that holds the colours which an S# may index for its border: four dwords each.
#define BORDER_COLOURS "border_colours"

// Decodes a T# and gives it its bytes. A compressed surface is refused unless the user supplied
// its texels.
bool machine_texture(const Machine *machine, const uint32_t words[8], Texture *texture,
                     Error *error);

// What `op`, an IMAGE op of `uops`, uses when a wave with these scalars runs it.
bool machine_image_use(const Machine *machine, const UopList *uops, const Uop *op,
                       const uint32_t *scalars, ImageUse *use, Error *error);

// The image that each instruction of a launch reads, for a module that is made before it runs. A
// translator in an emulator knows the descriptors by then; here a trial run finds the first of
// each.
typedef struct {
    const Launch *launch; // prepared; all else starts zeroed
    bool has_run;
    Machine *machine;   // at step 0
    Map scalars;        // by address, as the instruction first found them
    VEC(ImageUse) uses; // by binding
} ImageSites;

// For TranslateOptions.image_form, with the sites as its context. An instruction that the trial
// didn't reach gets a plain image of one texel, or stores to a linear one.
ImageForm image_sites_form(void *context, uint64_t address, uint32_t binding);
void image_sites_free(ImageSites *sites);
