// The parts of preparing a launch, and of starting its waves.
#pragma once

#include "base/bits.h"
#include "base/limits.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"
#include "launch/launch.h"

bool launch_add_code(Launch *launch, Error *error);
bool launch_add_system(Launch *launch, const char *name, uint64_t size, int kind, uint64_t *address,
                       Error *error);
void launch_drop_prepared(Launch *launch); // the buffers that aren't the user's, and their contents

// Lays out a code object's arguments and dispatch packet, and gives it its LDS and user SGPRs.
bool prepare_dispatch(Launch *launch, Error *error);
void prepare_pixel_inputs(Launch *launch);
bool prepare_graphics(Launch *launch, Error *error);

// These set a stage's own registers. `sgpr` is the first that follows the user's; the result is the
// one for the scratch offset.
unsigned start_geometry_work(const Launch *launch, Wave *wave, unsigned sgpr);
unsigned start_pixel_wave(const Launch *launch, Wave *wave, unsigned sgpr);
void apply_input_controls(const Launch *launch, Wave *wave);
double triangle_area(const Corner corners[3]); // doubled, and positive if they run clockwise

static inline uint32_t group_threads(const Launch *launch)
{
    return launch->threads[0] * launch->threads[1] * launch->threads[2];
}

static inline unsigned wave_threads(const Launch *launch, unsigned wave_index)
{
    unsigned size = launch->program->target.wave_size;
    return MIN(group_threads(launch) - wave_index * size, size);
}

static inline void set_pair(Wave *wave, unsigned reg, uint64_t value)
{
    wave->scalar[reg] = (uint32_t)value;
    wave->scalar[reg + 1] = value >> 32;
}

// Where stages are merged, all those before the rasterizer are, other than a plain vertex shader.
static inline bool is_merged(const Launch *launch)
{
    return target_rules(launch->program->target.arch)->merges_stages &&
           launch->stage != STAGE_COMPUTE && launch->stage != STAGE_PIXEL &&
           launch->stage != STAGE_VERTEX;
}

enum { MERGED_FIRST_USER_SGPR = 8 };

// A field of the stage's RSRC1 or RSRC2.
static inline uint32_t stage_field(const Launch *launch, DescriptorField id)
{
    return field_read(launch->program->target.arch, id,
                      &launch->entry.words.value[id < RSRC1_END ? STAGE_RSRC1 : STAGE_RSRC2]);
}
