// Lowering IMAGE micro-ops to Vulkan's image instructions.
#pragma once

#include "image/sampler.h"
#include "spirv/emitter.h"

enum { IMAGE_SET = 1 }; // the descriptor set of all images

// For EmitHooks.image. An op that reads texels does so from a combined image sampler at `binding`:
// a 2D array, a 3D image or a cube array, as `form` says. ImageForm (0) will do for a listing.
void emit_image(Emitter *e, const Uop *op, ImageForm form, uint32_t binding,
                SpvId dwords[EMIT_MAX_PARTS]);
