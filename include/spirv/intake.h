// Taking in a module that someone else wrote.
#pragma once

#include "base/text.h"
#include "base/vec.h"

// Assembly has no version but for the comment that spirv-dis writes; without one it's 1.5. `path`
// is for the error's place.
bool spirv_assemble(const char *path, const Text *text, Words *module, Error *error);

typedef enum { SPIRV_VALID, SPIRV_LACKS_CAPABILITY, SPIRV_INVALID, SPIRV_DAMAGED } SpirvHealth;

// Validates any words at all, for the Vulkan that their version needs and with scalar layouts
// allowed. Appends a line on what is wrong.
SpirvHealth spirv_examine(const Words *module, Text *reason);
