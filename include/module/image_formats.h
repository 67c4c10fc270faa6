// The formats that a module may declare for a storage image.
#pragma once

#include "image/texel.h"
#include "module/parse.h"

TexelFormat texels_of_image_format(SpvImageFormat format); // all 0 for Unknown, or one of 64 bits
