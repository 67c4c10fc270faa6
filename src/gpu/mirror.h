// Keeps a machine's memory, LDS and GDS in step with the arena on a device, copying only what one
// of them has changed, and only when the other needs it.
#pragma once

#include "gpu/compute.h"
#include "spirv/segment.h"

typedef struct {
    Device *device;
    Arena arena;
    DeviceObject buffer;
    uint8_t *bytes;                // the arena, as it was last sent or fetched
    bool is_behind[SPACE_GDS + 1]; // the device may have stored there since
    bool fetched_code;             // set on finding that the guest has stored among its code
} Mirror;

bool mirror_open(Mirror *mirror, Device *device, const Launch *launch, Error *error);
void mirror_close(Mirror *mirror);

// Queues whatever has been written to the machine since the last call. That must have been fetched.
void mirror_send(Mirror *mirror, Machine *machine);

typedef enum { FETCH_ALL, FETCH_GROUP /* what a new group gets anew: LDS and scratch */ } Fetch;

bool mirror_fetch(Mirror *mirror, Machine *machine, Fetch what, Error *error);
