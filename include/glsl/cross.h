// A module as SPIRV-Cross has parsed it. The library is loaded when first needed, since linking it
// would slow every start.
#pragma once

#include <dlfcn.h>
#include <spirv_cross/spirv_cross_c.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    void *library;
    spvc_context context;
    spvc_compiler compiler;
} Cross;

// One of the library's functions: CROSS(cross, compiler_compile)(cross->compiler, &glsl).
#define CROSS(cross, name) ((__typeof__(&spvc_##name))dlsym((cross)->library, "spvc_" #name))

bool cross_open(Cross *cross, const Words *module, Error *error); // close it in either case
void cross_close(Cross *cross);
bool cross_fail(const Cross *cross, Error *error); // with the library's last complaint
