// The whole program's SPIR-V and GLSL, made when first looked at.
#pragma once

#include "view/viewer.h"

void translations_free(Translations *translations); // which may be NULL
