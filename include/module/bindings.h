// What a module is run with, whoever works that out: `bind`, an emulator's layout or a translator.
#pragma once

#include "launch/location.h"
#include "module/interface.h"

// Guest memory that appears in a buffer, at `offset`.
typedef struct {
    uint64_t address, size, offset;
    bool is_gds; // and no guest memory
} Window;

// One descriptor: a window on guest memory, or a buffer of its own.
typedef struct {
    uint32_t set, binding, index;
    bool is_uniform, is_window, is_gds;
    uint64_t address; // of a window
    uint64_t size;
    Bytes data;          // what its own buffer starts with; the rest is zeros
    VEC(Window) windows; // parts of its own buffer that stand for guest memory
} BufferBinding;

// An image, a sampler or both, by the guest's descriptors.
typedef struct {
    uint32_t set, binding, index;
    bool has_image;
    uint32_t tsharp[8], ssharp[4];
} ImageBinding;

typedef struct {
    VEC(BufferBinding) buffers;
    VEC(ImageBinding) images;
    Bytes push;
} ModuleInputs;

// A stage's input whose components are registers, as the guest's wave starts with them.
typedef struct {
    uint32_t location;
    Location registers[4];
    unsigned count;
} InputBinding;

// A stage's output that takes an export.
typedef struct {
    uint32_t location;
    uint8_t target;
} OutputBinding;

typedef struct {
    VEC(InputBinding) inputs;
    VEC(OutputBinding) outputs; // if there are any, no other output counts
} StageBindings;

void module_inputs_copy(ModuleInputs *to, const ModuleInputs *from); // `to` is overwritten
void module_inputs_free(ModuleInputs *inputs);
BufferBinding *module_inputs_find(const ModuleInputs *inputs, const BufferSlot *slot,
                                  uint32_t element);

// Each replaces what was bound there before, and fails if the module has no place for it. `window`
// gives the element, its type and its guest memory.
bool module_inputs_bind(ModuleInputs *inputs, const BufferSlot *slot, BufferBinding window,
                        Error *error);
bool module_inputs_push(ModuleInputs *inputs, const Interface *interface, uint64_t offset,
                        const Bytes *bytes, Error *error);

// Fails, naming the first, unless all that the module uses is bound.
bool module_inputs_check(const ModuleInputs *inputs, const Interface *interface, Error *error);
