// What the emulators' descriptions are written with.
#pragma once

#include "base/bits.h"
#include "module/layout.h"
#include "module/types.h"

// ---- Reading a module.

enum { CHAIN_DEPTH = 4 };

// A pointer into a variable, with nested access chains as one.
typedef struct {
    uint32_t variable;
    uint32_t indices[CHAIN_DEPTH]; // ids
    unsigned count;
} Chain;

Chain module_chain(const SpirvModule *spirv, uint32_t pointer);
const SpirvInstruction *module_operand(const SpirvModule *spirv, const SpirvInstruction *user,
                                       unsigned n);
const SpirvInstruction *module_uncast(const SpirvModule *spirv, uint32_t id); // under an OpBitcast
bool module_has_use(const SpirvModule *spirv, const SpirvInstruction *value); // later in the code
uint32_t module_number(const SpirvModule *spirv, uint32_t id); // UINT32_MAX if it's no constant
uint32_t module_variable(const SpirvModule *spirv, const char *name); // 0 if there's none
bool module_has_op(const SpirvModule *spirv, SpvOp op);

// The number behind `prefix` in a name; -1 if it isn't like that.
int name_number(const char *name, const char *prefix);

// A bit for each of the first 32 components or elements of a variable that the code reaches.
uint32_t module_parts_used(const SpirvModule *spirv, uint32_t variable);

// One more than the highest constant index into a variable's array.
uint32_t module_extent_used(const SpirvModule *spirv, uint32_t variable);

// A descriptor, or a stage's input.
typedef struct {
    uint32_t variable, element;
} Resource;

typedef VEC(Resource) Resources;

// Those that the code reaches in one storage class, in the order that it first does.
Resources module_resources_used(const SpirvModule *spirv, SpvStorageClass storage);

// ---- Making a layout.

typedef enum {
    GUESS_USER_SGPRS,
    GUESS_PIXEL_INPUTS,
    GUESS_RAW_CORNERS,
    GUESS_PACKING,
    GUESS_TARGET_ORDER,
    GUESS_GROUP_IDS, // this and the rest only shape the state
    GUESS_DEFAULT_INPUT,
    GUESS_STRIDE,
    GUESS_FORMAT,
    GUESS_CUBE,
    GUESS_STORED_ORDER,
    GUESS_SAMPLER,
    GUESS_FETCH_SELECTS,
} LayoutGuessKind;

unsigned layout_guess(ModuleLayout *layout, LayoutGuessKind kind, uint32_t which, unsigned ways);

#define PRINTF_LIKE __attribute__((format(printf, 2, 3)))
PRINTF_LIKE void add_phrase(Strings *phrases, const char *format, ...);
PRINTF_LIKE void set_reason(char **reason, const char *format, ...); // the first one stays

typedef VEC(const GuestAccess *) Accesses;
typedef bool AccessTest(const Origins *origins, const GuestAccess *access);
typedef bool AccessMatch(const Origins *origins, const GuestAccess *a, const GuestAccess *b);

// The first of each set of accesses that `same` holds for, by pc. With it NULL, each is its own.
Accesses distinct_accesses(const Origins *origins, AccessTest *wanted, AccessMatch *same);

// Leaves a gap unless the module has as many of something as the guest's code calls for.
bool layout_expect_count(ModuleLayout *layout, const char *things, size_t in_module,
                         size_t in_guest);

const BufferSlot *layout_buffer_named(const ModuleLayout *layout, const char *name); // or NULL
const ImageSlot *layout_image_slot(const ModuleLayout *layout, uint32_t variable);
const StageSlot *layout_input_slot(const ModuleLayout *layout, uint32_t variable);
void layout_add_image(ModuleLayout *layout, const ImageSlot *slot, uint32_t element,
                      const GuestAccess *access);

// ---- What a module has compiled in.

DescriptorRule *layout_rule(ModuleLayout *layout, const GuestAccess *access); // good until the next

// Binds a V#'s buffer whose stride, swizzle and format are in the module. `same` tells which
// accesses go through that binding.
void layout_add_specialised_buffer(ModuleLayout *layout, const BufferSlot *slot, uint32_t element,
                                   const GuestAccess *access, AccessMatch *same);

void layout_read_image_format(ModuleLayout *layout, const ImageSlot *slot,
                              const GuestAccess *access);
void layout_read_image_type(ModuleLayout *layout, const ImageSlot *slot, const GuestAccess *access);
void layout_read_stored_selects(ModuleLayout *layout, const ImageRule *image);
void layout_doubt_converted_texels(ModuleLayout *layout);
void layout_read_fetch_format(ModuleLayout *layout, const StageSlot *slot,
                              const GuestAccess *access);
void layout_read_fetch_selects(ModuleLayout *layout, InputRule *input); // and its format

// Pairs the fetches, in order, with the inputs that the module uses and `is_fetched` picks.
void layout_add_fetches(ModuleLayout *layout, const Accesses *fetches,
                        bool (*is_fetched)(const StageSlot *));
void layout_read_lds(ModuleLayout *layout, const char *variable);

// `system` has a bit for each SGPR that the guest reads and that is no user data.
void layout_find_group_ids(ModuleLayout *layout, uint64_t system);
void layout_set_group_ids(ModuleLayout *layout, const int sgprs[4]);

// ---- The graphics stages.

enum { PIXEL_VGPRS = 32, MERGED_VERTEX_VGPR = 5, MERGED_INSTANCE_VGPR = 8 };

// `prefix` is what the inputs' names have before the attribute's number; NULL goes by Location.
void layout_map_attributes(ModuleLayout *layout, const char *prefix);

// `pinned` is NULL, or has the VGPR that gets each component of FragCoord, or -1.
void layout_find_pixel_inputs(ModuleLayout *layout, const int pinned[4]);

typedef struct {
    const char *colour, *parameter; // prefixes of the outputs' names; NULL goes by Location
    bool guesses_order;             // of a colour's channels, which the module swaps for its target
    bool has_other_positions;       // pos1 and up can become built-in outputs
    bool packs_distances;           // clip distances come first, and the others count from 0 again
    bool keeps_locations;           // a colour or parameter is at the Location of its number
    bool has_export_formats; // the module leaves out the channels that a target's format lacks
    bool is_padded;          // outputs that the guest doesn't export may be there, as zeros
    bool adds_distances;     // the module works out clip distances of its own, from planes
    float colour_bias;       // that the module may take from each channel of a colour
} OutputNames;

void layout_map_outputs(ModuleLayout *layout, const OutputNames *names);

// These put what a translator states in the place of what was inferred.
void layout_take_stated_inputs(ModuleLayout *layout);
void layout_take_stated_outputs(ModuleLayout *layout);

void layout_infer_plainly(ModuleLayout *layout); // binds nothing, and goes by Locations
