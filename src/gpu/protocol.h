// What passes between a Device and its worker. Both are the same executable, so structs go as they
// are. A batch of requests gets one reply.
#pragma once

#include "gpu/draw.h"

#define WORKER_NAME "wavestep-gpu-worker" // its argv[0]

enum {
    WORKER_SOCKET = 3,       // its file descriptor
    REQUEST_ALIGNMENT = 8,   // of each part of a batch
    TRANSFER_ALIGNMENT = 48, // in the staging buffer: a multiple of every texel's size
};

typedef struct {
    uint64_t request_bytes;           // which follow
    uint64_t read_bytes, write_bytes; // of staging space
} BatchHeader;

typedef enum {
    REQUEST_LIST,   // answered with a DeviceInfo for each device
    REQUEST_OPEN,   // an unsigned, the device's number; answered with DeviceFacts
    REQUEST_FORMAT, // a VkFormat; answered with VkFormatFeatureFlags
    REQUEST_BUFFER, // a uint64_t, the size
    REQUEST_IMAGE,  // an ImageShape
    REQUEST_SAMPLER,
    REQUEST_RELEASE,
    REQUEST_WRITE, // a Transfer, then its bytes
    REQUEST_READ,  // a Transfer
    REQUEST_COMPILE,
    REQUEST_PREPARE, // the same, ahead of need
    REQUEST_DISPATCH,
    REQUEST_DRAW, // a Draw, each stage as for a compile, the resources as for a dispatch, the calls
    REQUEST_FORGET, // every pipeline
} RequestKind;

typedef struct {
    uint64_t kind;   // RequestKind
    uint64_t object; // a DeviceObject, or a pipeline's key
} Request;

typedef struct {
    uint64_t where; // an offset in a buffer, or a level of an image
    uint64_t size;
    uint64_t staged_at; // among the batch's reads, or among its writes
} Transfer;

// Then the words, the entry point's name, the constants and the bindings.
typedef struct {
    uint64_t word_count, entry_bytes, constant_count, binding_count;
    uint32_t push_size, subgroup_size;
} CompileRequest;

// Then the bindings and the push constants.
typedef struct {
    uint64_t binding_count;
    uint32_t push_size, groups[3];
} DispatchRequest;

// Then the error's message; or else the answers, and the staging space of the reads.
typedef struct {
    uint64_t error; // ErrorKind
    uint64_t answer_bytes;
    uint64_t reads_are_zero; // and so aren't sent, as with most of an idle buffer
} ReplyHeader;

// The next part of a batch. What these give points into it.
const void *request_take(const uint8_t **cursor, size_t size);
#define TAKE(Type, count) ((const Type *)request_take(cursor, (count) * sizeof(Type)))
Dispatch request_take_compile(const uint8_t **cursor);
Dispatch request_take_dispatch(const uint8_t **cursor);
Draw request_take_draw(const uint8_t **cursor);
