// Taking in a module that someone else wrote.
#pragma once

#include "base/text.h"
#include "base/vec.h"

// Assembly has no version but for the comment that spirv-dis writes; without one it's 1.5. `path`
// is for the error's place.
bool spirv_assemble(const char *path, const Text *text, Words *module, Error *error);

typedef enum {
    SPIRV_VALID,       // for the Vulkan that its version needs, with scalar layouts allowed
    SPIRV_BENDS_RULES, // omits a common capability, or breaks a rule of layout or of Vulkan's own
    SPIRV_BROKEN,      // and may crash whatever reads it
} SpirvHealth;

// Takes any words at all. `reason`, which is empty, gets a line on what is wrong.
SpirvHealth spirv_examine(const Words *module, Text *reason);
