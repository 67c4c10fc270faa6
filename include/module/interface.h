// What a compute module asks of whoever runs it.
#pragma once

#include "base/text.h"
#include "base/vec.h"

enum { NAME_BYTES = 64 };

// A buffer, or an array of them. Variables that share a binding are one slot.
typedef struct {
    char name[NAME_BYTES]; // may be empty
    uint32_t set, binding;
    bool is_uniform, is_array;
    bool is_used;         // by the entry point
    uint32_t elements;    // 0 for an array that the bindings give a length
    uint64_t least_bytes; // of each, not counting a runtime array
} BufferSlot;

typedef enum { CONSTANT_BOOL, CONSTANT_INTEGER, CONSTANT_FLOAT } ConstantKind;

// A specialisation constant.
typedef struct {
    char name[NAME_BYTES];
    uint32_t id, bytes;
    ConstantKind kind;
} ConstantSlot;

typedef struct {
    char *entry;
    uint32_t threads[3];     // all 0 if constants decide them
    VEC(BufferSlot) buffers; // by set and binding
    VEC(ConstantSlot) constants;
    bool has_push;
    uint64_t push_bytes;
} Interface;

// `entry` is NULL for the only compute entry point. Another stage, and an image or sampler that is
// used, are refused by name. Free the interface whether or not this fails.
bool interface_reflect(const Words *module, const char *entry, Interface *interface, Error *error);
void interface_free(Interface *interface);

const BufferSlot *interface_slot(const Interface *interface, uint32_t set, uint32_t binding);

// Appends "0.1[2] (guestBuffers)". The element is left out if it's negative, or there's no array.
void slot_print(const BufferSlot *slot, int64_t element, Text *text);
