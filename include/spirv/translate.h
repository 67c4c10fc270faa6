// A whole program as one SPIR-V module, in which a workgroup is a guest group.
#pragma once

#include "spirv/arena.h"
#include "spirv/lowering.h"

// Storage buffers of set 0, each an array of dwords. Dispatch the launch's groups.
enum {
    BINDING_ARENA,  // guest memory, laid out as Translation.arena says
    BINDING_ENTRY,  // the state that waves start in
    BINDING_OUTPUT, // how the run ended, then each wave's exports
    TRANSLATION_BINDINGS,
};

typedef struct {
    Lowering lowering;
    DeviceFacts facts;
    bool mark_masks; // for listing_of_module to tell LINE_MASK from LINE_OPERATION
} TranslateOptions;

typedef struct {
    Words module;
    Arena arena;
    bool uses_dispatcher; // some of its control flow is no `if` or loop
} Translation;

// The launch is prepared.
bool translate(const Launch *launch, const TranslateOptions *options, Translation *translation,
               Error *error);
void translation_free(Translation *translation);
