// One kernel of a code object: its descriptor, and its parameters from the metadata.
#pragma once

#include "load/program.h"

// As it lies in memory.
typedef struct {
    uint32_t lds_bytes, scratch_bytes, argument_bytes;
    uint32_t reserved0;
    uint64_t entry_offset; // from the descriptor
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties;
    uint16_t reserved2[3];
} KernelDescriptor;

_Static_assert(sizeof(KernelDescriptor) == 64, "a kernel descriptor is 64 bytes");

// The first seven ask for user SGPRs, which come in this order.
enum {
    PROPERTY_SCRATCH_BUFFER = 1 << 0,
    PROPERTY_DISPATCH_POINTER = 1 << 1,
    PROPERTY_QUEUE_POINTER = 1 << 2,
    PROPERTY_ARGUMENT_POINTER = 1 << 3,
    PROPERTY_DISPATCH_ID = 1 << 4,
    PROPERTY_FLAT_SCRATCH_INIT = 1 << 5,
    PROPERTY_SCRATCH_SIZE = 1 << 6,
    PROPERTY_WAVE32 = 1 << 10,
    PROPERTY_DYNAMIC_STACK = 1 << 11,
};

typedef struct {
    uint32_t offset, size;
    char *kind; // the metadata's .value_kind
    char *type; // as in the source; empty if it isn't said
} Parameter;

struct Kernel {
    char *name;
    uint64_t address; // of the descriptor
    KernelDescriptor descriptor;
    bool has_metadata;
    uint32_t most_threads;     // in a group; 0 if it isn't said
    VEC(Parameter) parameters; // hidden ones too
};

void kernel_free(Kernel *kernel);
