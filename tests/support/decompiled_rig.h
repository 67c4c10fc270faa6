// Compiles a launch's decompiled GLSL with glslang, and runs it beside the guest.
#pragma once

#include "decompile/decompile.h"

typedef struct {
    Text glsl, problem; // the second is empty if they agree
    bool is_exact;      // then it's only compiled
    unsigned compared;  // dwords that the guest stored or exported
    unsigned lines;     // that aren't blank or a lone brace
} Agreement;

// The launch is prepared.
Agreement run_decompiled(const Launch *launch, const Usage *usage);
void agreement_free(Agreement *agreement);
