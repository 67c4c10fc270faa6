// Whether, and where in memory, two machines of one launch differ.
#pragma once

#include "compare/divergence.h"

typedef VEC(WrongWord) WrongWords;

// The first thousand or so, of buffers, LDS and GDS. The caller frees them.
WrongWords compare_memory(const Machine *cpu, const Machine *gpu);

bool machines_agree(const Machine *cpu, const Machine *gpu);
