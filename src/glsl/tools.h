// A module as the text that the Khronos tools make of it.
#pragma once

#include "glsl/listing.h"

// Both append to `text`. The GLSL has a #line directive for each OpLine.
bool spirv_disassemble(const Words *module, Text *text, Error *error);
bool spirv_to_glsl(const Words *module, Text *text, Error *error);
bool spirv_to_flat_glsl(const Words *module, Text *text, Error *error); // nests no expression

// Takes the text apart. With `is_marked`, line markers say whose each line is, and are left out.
SpirvListing cut_into_lines(char *text, Language language, bool is_marked);

// Rewrites lines of GLSL in place. One that is no longer needed is left with no text.
void tidy_glsl(SpirvLine *lines, size_t count);
