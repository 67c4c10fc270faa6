// Converts channels to a texel's bytes on the host, as an image store does.
#pragma once

#include "image/texel.h"

// The channels are f32s or integers. The format is not compressed, and has no shared exponent.
void texel_encode(TexelFormat format, TexelRules rules, const uint32_t channels[4],
                  uint8_t bytes[TEXEL_MAX_BYTES]);
