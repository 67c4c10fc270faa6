// What a module asks of whoever runs it, and what it gives back.
#pragma once

#include "module/parse.h"

enum { NAME_BYTES = 64 };

// A buffer, or an array of them. Variables that share a binding are one slot.
typedef struct {
    char name[NAME_BYTES]; // may be empty
    uint32_t set, binding;
    bool is_uniform, is_array;
    bool is_used;         // by the entry point
    uint32_t elements;    // 0 for an array that the bindings give a length
    uint64_t least_bytes; // of each, not counting a runtime array
    uint32_t variable;    // the first that is used
    bool is_read_only;    // all its variables are uniform or NonWritable
} BufferSlot;

typedef enum { CONSTANT_BOOL, CONSTANT_INTEGER, CONSTANT_FLOAT } ConstantKind;

// A specialisation constant.
typedef struct {
    char name[NAME_BYTES];
    uint32_t id, bytes;
    ConstantKind kind;
} ConstantSlot;

typedef enum { SCALAR_BOOL, SCALAR_UINT, SCALAR_SINT, SCALAR_FLOAT, SCALAR_OTHER } ScalarKind;

typedef enum {
    SLOT_SAMPLED_IMAGE, // which takes its sampler from another slot
    SLOT_STORAGE_IMAGE,
    SLOT_COMBINED_IMAGE, // with its sampler
    SLOT_SAMPLER,
    SLOT_ACCELERATION_STRUCTURE,
} ImageSlotKind;

// A variable that is an image or a sampler, or an array of them.
typedef struct {
    char name[NAME_BYTES];
    uint32_t variable, set, binding;
    ImageSlotKind kind;
    bool is_array, is_used;
    uint32_t elements; // as a buffer's

    SpvDim dim; // this and the rest are not for a sampler
    bool is_layered, is_depth, is_multisampled;
    ScalarKind texels;
    SpvImageFormat format;
} ImageSlot;

// A stage's input or output: a variable, or one member of a variable that is a block.
typedef struct {
    char name[NAME_BYTES];
    uint32_t variable;
    uint32_t first, scalars;   // among the variable's own, which count in order of declaration
    uint32_t variable_scalars; // how many those are
    ScalarKind kind;
    unsigned bits, components; // of its vectors
    bool is_used;

    bool is_built_in;
    SpvBuiltIn built_in;
    uint32_t location, component, index; // of one that isn't built in
    bool is_flat, is_linear, is_centroid, is_per_sample;
    bool is_per_vertex; // PerVertexKHR: an array with an element for each corner
    bool is_explicit;   // ExplicitInterpAMD: read by InterpolateAtVertexAMD
} StageSlot;

typedef VEC(StageSlot) StageSlots;

typedef struct {
    char *entry;
    uint32_t function; // the entry point's id
    SpvExecutionModel stage;
    uint32_t threads[3];     // all 0 if constants decide them
    uint32_t thread_ids[3];  // those constants, or 0s where a mode gives numbers
    VEC(BufferSlot) buffers; // by set and binding
    VEC(ImageSlot) images;   // likewise
    VEC(ConstantSlot) constants;
    StageSlots inputs, outputs; // in order of declaration
    bool has_push;
    uint32_t push_variable;
    uint64_t push_start; // the offset of its first member
    uint64_t push_bytes; // up to its end; 0 if it isn't used
} Interface;

// `entry` is NULL for the only entry point, or the only compute one. Free the interface whether or
// not this fails.
bool interface_read(const SpirvModule *module, const char *entry, Interface *interface,
                    Error *error);
void interface_free(Interface *interface);

const BufferSlot *interface_slot(const Interface *interface, uint32_t set, uint32_t binding);
const StageSlot *interface_built_in(const StageSlots *slots, SpvBuiltIn built_in); // or NULL

const char *execution_model_name(SpvExecutionModel model);

// Appends "0.1[2] (guestBuffers)". The element is left out if it's negative, or there's no array.
void slot_print(const BufferSlot *slot, int64_t element, Text *text);
