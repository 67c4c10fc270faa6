// Modules for tests, from a few lines of assembly.
#pragma once

#include "spirv_run/run.h"

// Each part may be NULL. The body has the usual scalar and vector types by spirv-dis's names, small
// constants such as %uint_3, %int_n1 and %float_0_5, %glsl, and a buffer at 0.0 whose dwords are
// `OpAccessChain %to_dword %data %uint_0 INDEX`. A compute module's has %index, and whatever it
// leaves in %r is stored in that dword.
typedef struct {
    const char *stage; // NULL for GLCompute
    unsigned threads;  // 0 for 1
    const char *capabilities, *interface, *modes, *decorations, *globals, *body, *functions;
} RigSource;

enum { RIG_DWORDS = 256 };

typedef struct {
    SpirvModule *module;
    SpirvProgram *program; // NULL if it's refused
    uint32_t data[RIG_DWORDS];
    SpirvBuffer buffer;
    SpirvLaunch launch; // one group, in subgroups of 8
    SpirvResult result;
    Error error;
} SpirvRig;

void spirv_rig_open(SpirvRig *rig, RigSource source);
void spirv_rig_run(SpirvRig *rig); // which must succeed
void spirv_rig_close(SpirvRig *rig);

// The remark that came to a buffer, an image or an output; -1 for none.
int spirv_rig_remark(const SpirvRig *rig);
