// Vulkan devices: listing them, choosing one, and what it can be trusted with.
//
// The driver lives in a worker process, started when first needed and again after it dies, so its
// crash or hang is an Error and a compile can be interrupted. One thread uses a Device at a time;
// keep it from case to case, since it remembers what it has compiled.
//
// The SPIR-V interpreter is a device too, which needs no driver and no worker.
//
// With WAVESTEP_VALIDATE=1 in the environment the worker runs under the Khronos validation layer,
// and any warning or error from that fails the call.
#pragma once

#include "spirv/lowering.h"

#define INTERPRETER_NAME "interpreter"

typedef struct {
    unsigned number; // as `--device N` takes it
    char name[256];
    char driver[256]; // its name and version
    char kind[16];    // "discrete", "integrated", "virtual", "software" or "other"
    unsigned vulkan_major, vulkan_minor;
    unsigned subgroup_size;
    unsigned least_subgroup, most_subgroup; // that a compute module may ask for
    unsigned shared_bytes;
    uint32_t max_storage_bytes; // of one binding
    char lacks[64];             // empty, or what it would need in order to be used
    unsigned storage_alignment; // of a storage or uniform binding's offset
    char features[4096];        // Vulkan's names for those that are turned on, separated by spaces
    unsigned subtexel_bits, mipmap_bits; // the precision of its sampler
    bool has_float64;
    bool is_default, is_interpreter;
} DeviceInfo;

typedef VEC(DeviceInfo) DeviceList;

// Appends every device, the interpreter last. Having no other is ERROR_DEVICE, with what to
// install.
bool device_list(DeviceList *list, Error *error);

// Exact floats need f64, so a usable device that has it comes first, and then the fastest kind.
void device_mark_default(DeviceInfo *infos, size_t count);

typedef struct Device Device;

// `choice` is a number or part of a name, or NULL for the default. Nothing is started yet.
Device *device_create(const char *choice);
void device_free(Device *device); // takes NULL

// These start the worker if need be, and give NULL on failure.
const DeviceInfo *device_info(Device *device, Error *error);
const DeviceFacts *device_facts(Device *device, Error *error); // runs a probe the first time
