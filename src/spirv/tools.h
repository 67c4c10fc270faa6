// A module as the text that the Khronos tools make of it.
#pragma once

#include "spirv/listing.h"

// Both append to `text`. The GLSL has a #line directive for each OpLine.
bool spirv_disassemble(const Words *module, Text *text, Error *error);
bool spirv_to_glsl(const Words *module, Text *text, Error *error);
