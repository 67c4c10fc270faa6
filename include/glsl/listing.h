// SPIR-V and GLSL as text for people, with each line tied to the guest. It needs no device.
#pragma once

#include "lift/lift.h"
#include "spirv/arena.h"
#include "spirv/lowering.h"

typedef enum { LANGUAGE_SPIRV, LANGUAGE_GLSL } Language;

typedef enum {
    LINE_SUPPORT,   // declarations, helper functions and a driver's own code
    LINE_OPERATION, // what the instruction does
    LINE_MASK,      // what applies EXEC to it, or keeps `exec_bit` up to date
} LineRole;

typedef struct {
    char *text; // with no newline
    LineRole role;
    uint32_t pc; // unless it's LINE_SUPPORT
    // The bytes of `text` that are the operation. In `v2 = exec_bit ? f32_add(v0, v1) : v2;` the
    // mask is applied by what lies from `mask_start` to `start` and from `end` to `mask_end`. In a
    // line that has one role throughout, all four are 0.
    uint32_t mask_start, start, end, mask_end;
} SpirvLine;

typedef VEC(SpirvLine) SpirvListing;

void spirv_listing_free(SpirvListing *listing);

// One instruction's own lines, as the emitter gives them to a device with these facts (zeroed for
// any device); a change of flow, which is a driver's job, shows as a write to `next_pc`. With
// `helpers`, the functions that it calls follow, as LINE_SUPPORT.
typedef struct {
    Target target;
    Lowering lowering;
    DeviceFacts facts;
    Language language;
    bool helpers;
    uint64_t code_address; // of pc 0
    const Arena *arena;    // NULL for one with no buffers
} ListingOptions;

bool listing_of_instruction(const ListingOptions *options, const UopList *uops, uint32_t pc,
                            SpirvListing *listing, Error *error);

// A module that runs those lines once for a wave, with the same ids. Its one buffer has the arena,
// and then the wave's vector registers.
Words listing_module_to_run(const ListingOptions *options, const UopList *uops, uint32_t pc,
                            const Wave *wave);

// Anyone's module as GLSL with a statement for each id. A line's `pc` is the index of the SPIR-V
// instruction that it comes from.
bool listing_by_instruction(const Words *module, SpirvListing *listing, Error *error);

// A whole module. One from another translator has only LINE_SUPPORT lines.
bool listing_of_module(const Words *module, Language language, SpirvListing *listing, Error *error);

// Checks a module with SPIRV-Tools, for Vulkan 1.2, or 1.3 if it is SPIR-V 1.6.
bool spirv_validate(const Words *module, Error *error);
