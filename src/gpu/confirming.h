// What the parts of gpu_confirm share.
#pragma once

#include "base/bits.h"
#include "gpu/confirm.h"
#include "gpu/draw.h"

typedef enum { WATCH_SURVIVAL, WATCH_OUTPUT, WATCH_BUFFER, WATCH_IMAGE } WatchedKind;

// A stretch of the dwords that are compared. An output has its scalars for each invocation in turn,
// and an image has four channels for each texel of its first level.
typedef struct {
    WatchedKind kind;
    uint32_t index; // among the interface's outputs, or the launch's buffers or images
    size_t first, count;
    DeviceObject object;
    uint64_t offset;    // of a buffer, in that object
    TexelFormat stored; // of an image on the device
    void *staged;       // what is read back, where that must be converted
} WatchedRange;

typedef struct {
    Device *device;
    const DeviceInfo *info;
    SpirvModule *module;
    const Interface *interface;
    Shader shader;
    Error *error;

    SpirvLaunch launch; // that both sides run
    VEC(SpirvImage) images;
    VEC(SpirvInput) inputs;
    VEC(void *) owned;
    SpirvResult expected;

    VEC(Binding) bindings;
    VEC(DeviceObject) objects;
    uint32_t spare_set; // that the module doesn't use
    Draw draw;
    VEC(WatchedRange) watched;
    size_t word_count;
    uint32_t *actual;
} Confirming;

void *confirming_alloc(Confirming *c, size_t count, size_t size); // zeroed, and freed at the end
DeviceObject confirming_keep(Confirming *c, DeviceObject object); // to be released at the end
WatchedRange *confirming_watch(Confirming *c, WatchedKind kind, uint32_t index, size_t count);
Dispatch confirming_dispatch(Confirming *c);

// confirm_samplers.c
enum { USE_PLAIN = 1, USE_COMPARED = 2, USE_OF_FLOATS = 4, USE_OF_INTEGERS = 8 };

const ImageSlot *confirming_slot(const Confirming *c, const SpirvImage *image); // NULL if unused
unsigned sampling_uses(const Confirming *c, const SpirvImage *image); // of an image or a sampler
bool adapt_images(Confirming *c); // leaves out of each S# and T# what Vulkan can't do
DeviceObject upload_sampler(Confirming *c, const SpirvImage *image);

// confirm_resources.c
bool upload_resources(Confirming *c);
bool finish_on_device(Confirming *c); // runs what is queued, and reads the buffers and images back
void read_texels(Texture *texture, unsigned level, uint32_t *into); // four channels for each

// confirm_stages.c
bool adapt_stage(Confirming *c);
void watch_outputs(Confirming *c);
bool draw_stage(Confirming *c); // and finishes what is queued

// stage_shaders.c
typedef VEC(const StageSlot *) CarriedSlots;

// A shader that copies the slots' scalars from or to a table of dwords, in the spare
// set: at binding 1 for a fragment shader, and else 0. A vertex shader loads its outputs from the
// row of its index. A fragment shader stores its inputs in the row of its invocation. A geometry
// shader stores them in the row that the table's first dword counts, from 1.
bool write_carrier(Confirming *c, SpvExecutionModel stage, const CarriedSlots *slots,
                   Shader *shader);
uint32_t carried_scalars(const StageSlot *slot, SpvExecutionModel stage);
uint32_t carried_row(const CarriedSlots *slots, SpvExecutionModel stage);
