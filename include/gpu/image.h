// Giving a device the Vulkan images and samplers that stand for T#s and S#s.
#pragma once

#include "compare/divergence.h"
#include "cpu/image.h"
#include "gpu/compute.h"
#include "spirv/lowering.h"

// What has been made on one device. A zeroed one is empty.
typedef struct {
    VEC(struct CachedImage) images; // the most recently used last
    VEC(struct CachedSampler) samplers;
    uint64_t texels;
} ImageCache;

void image_cache_trim(ImageCache *cache, Device *device); // call it when no binding is in use
void image_cache_free(ImageCache *cache, Device *device);

// Fills in all but the number of the binding for emit_image's code, uploading the texels
// unless the device has these very ones. They're only looked at when their `stamp` (memory_stamp)
// changes. A use whose view is VIEW_NOTHING needs no binding.
//
// Under FLOATS_EXACT the texels are decoded first, so that only filtering can differ; under
// FLOATS_HOST the device gets them in their own format, if it has that.
bool image_bind(ImageCache *cache, Device *device, FloatLowering floats, ImageUse *use,
                uint64_t stamp, Binding *binding, Error *error);

// The same for every image of a whole module, as its memory is at the start. The caller frees them.
Binding *image_bind_sites(ImageCache *cache, Device *device, FloatLowering floats,
                          ImageSites *sites, Error *error);

// What decides how far a device's texels may be from ours.
typedef struct {
    FloatLowering floats;
    SamplerPrecision precision;
} SampleRules;

typedef enum { TEXELS_SAME, TEXELS_ADOPTED, TEXELS_TOO_FAR } TexelAdoption;

// After a step that read texels, puts `theirs` in its wave if a sampler may give those. They are
// MAX_LANES values for each register of the result.
TexelAdoption image_adopt_texels(const Step *step, Wave *wave, const void *theirs,
                                 SampleRules rules);

// If the step record's step reads texels, cuts its divergence from `other` down to the values that
// are too far off for a sampler. False if none is left. `machine` has the memory from about that
// step.
bool image_narrow_divergence(const StepRecord *record, const Machine *machine, const Wave *other,
                             SampleRules rules, Divergence *divergence);
