// The names by which the summary, the GLSL, memory and reports all know a program's resources.
#pragma once

#include "flow/usage.h"

// "image", "sampler", "table", "constants", "data", "bvh" or "missing_code".
const char *region_kind(const InputRegion *region);

// That of the user's buffer at its address, or else its kind and its number among those: `image0`.
// The first constants are plain `constants`. The caller frees it.
char *region_name(const Usage *usage, const InputRegion *region, const Launch *launch);

// What the stage puts in an entry VGPR, such as "thread_x". NULL if that isn't known.
const char *entry_vgpr_name(const Launch *launch, unsigned reg);
