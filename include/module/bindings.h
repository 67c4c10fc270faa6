// What a module is run with, whoever works that out: `bind`, an emulator's layout or a translator.
#pragma once

#include "module/interface.h"

// Guest memory that appears in a buffer, at `offset`.
typedef struct {
    uint64_t address, size, offset;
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
