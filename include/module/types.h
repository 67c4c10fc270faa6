// Sizes and shapes of a parsed module's types. An array's length is its constant's default.
#pragma once

#include "module/interface.h"

// What a pointer, or a variable, points to. 0 for anything else.
uint32_t spirv_pointee(const SpirvModule *module, uint32_t id);

typedef struct {
    ScalarKind kind;     // of its first scalar
    unsigned bits;       // likewise; 1 for a bool
    unsigned components; // of the vector that this lies in, or 1
    uint32_t scalars;    // in all
} TypeShape;

TypeShape spirv_type_shape(const SpirvModule *module, uint32_t type);

// From its start to the end of its last member, by the Offsets and strides where it has them and
// else with no padding. A runtime array counts for nothing.
uint64_t spirv_type_bytes(const SpirvModule *module, uint32_t type);
