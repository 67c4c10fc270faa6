// A whole program as one SPIR-V module, in which a workgroup is a guest group. Dispatch the
// launch's groups. They may run in any order, and an access outside guest memory reads 0 and is no
// fault.
#pragma once

#include "image/sampler.h"
#include "launch/location.h"
#include "spirv/arena.h"
#include "spirv/lowering.h"

// Storage buffers of set 0, each an array of dwords. A module names only those that it needs. Each
// instruction that reads an image has a combined image sampler in set 1, from binding 0 up.
enum {
    BINDING_ARENA,  // guest memory, laid out as Translation.arena says
    BINDING_ENTRY,  // Translation.entry
    BINDING_OUTPUT, // zeroed: a header, then for each wave a row of lanes for each output and mask
    TRANSLATION_BINDINGS,
};

enum { OUTPUT_STOP, OUTPUT_STOP_PC, OUTPUT_HEADER_DWORDS };

// Why a wave did not reach s_endpgm.
typedef enum {
    MODULE_ENDED,
    MODULE_UNSUPPORTED,  // an instruction, or an address with none
    MODULE_UNKNOWN_JUMP, // to an address that the translation did not foresee
    MODULE_UNKNOWN_MODE, // likewise
    MODULE_LOOP_CUT,     // the driver ends loops after some number of trips
} ModuleStop;

typedef struct {
    Lowering lowering;
    DeviceFacts facts;
    bool mark_masks;   // for listing_of_module to tell LINE_MASK from LINE_OPERATION in SPIR-V
    bool output_vgprs; // every VGPR that is written, as well as the exports
    bool output_masks; // which lanes have exported to each target, and which pixels survive
    bool only_to_run;  // nobody reads it, so it may leave out what is dear and has no effect
    // The kind of image that the instruction at `address` reads. Without this it's a 2D array.
    ImageForm (*image_form)(void *context, uint64_t address, uint32_t binding);
    void *context;
    // NULL for a compute module. Otherwise it's of the launch's own stage, which has one wave, and
    // takes the registers that this holds for as inputs. A subgroup must then be a wave.
    bool (*is_input)(const void *stage, Location at);
    const void *stage;
} TranslateOptions;

typedef struct {
    Words module;
    Arena arena;
    bool lds_in_arena; // then each group's copy starts as the launch's presets say
    // Entry values that are neither constants nor ids: for each wave, in the order of the dispatch,
    // a dword for each such scalar and a row of lanes for each such vector register.
    Words entry;
    Words outputs; // vector registers; in a stage's own module, each Location's export target
    Words masks;   // the scalar registers that follow those, as 0 or 1 for each lane
    VEC(Location) inputs; // of such a module: four to a Location, as flat integers
    uint32_t image_count; // bindings in set 1
    bool uses_dispatcher; // some of its control flow is no `if` or loop
} Translation;

// The launch is prepared.
bool translate(const Launch *launch, const TranslateOptions *options, Translation *translation,
               Error *error);
void translation_free(Translation *translation);
