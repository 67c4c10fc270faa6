// Keeps a machine's memory, LDS and GDS in step with the arena on a device, copying only what one
// of them has changed, and only when the other needs it.
#pragma once

#include "gpu/compute.h"
#include "spirv/segment.h"
#include "written.h"

typedef struct {
    Device *device;
    Arena arena;
    DeviceObject buffer;
    Bytes table;    // the arena up to its first region
    Bytes lds, gds; // as they were last sent or fetched
    Bytes fetched;  // the pieces being read, end to end
    Written copied; // the offsets of all that has been sent or fetched; the rest is zeros
    bool is_behind[SPACE_GDS + 1]; // the device may have stored there since
    Written stored;                // where in the buffers it has, as offsets in the arena
    Written changed;   // every address that mirror_send has found changed; the owner clears it
    bool has_stored;   // in the buffers, ever
    bool fetched_code; // set on finding that the guest has stored among its code
} Mirror;

// `machine` is new, and has had no edit.
bool mirror_open(Mirror *mirror, Device *device, Machine *machine, Error *error);
void mirror_close(Mirror *mirror);

// Queues whatever has been written to the machine since the last call. That must have been fetched.
void mirror_send(Mirror *mirror, Machine *machine);

void mirror_note_stores(Mirror *mirror, const Segment *segment, const SegmentResult *result);

typedef enum { FETCH_ALL, FETCH_GROUP /* what a new group gets anew: LDS and scratch */ } Fetch;

bool mirror_fetch(Mirror *mirror, Machine *machine, Fetch what, Error *error);

// A fetch takes the module's word for where it stored. This reads all the buffers, and fails if
// the device has changed anything else. All must have been fetched.
bool mirror_check_rest(Mirror *mirror, Machine *machine, Error *error);
