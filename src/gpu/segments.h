// The program as the GPU side sees it, planted faults and all, cut into segments as it's reached.
#pragma once

#include "base/map.h"
#include "gpu/gpu.h"
#include "spirv/segment.h"

typedef struct {
    Segment segment;
    uint64_t hash; // of its module
    Bytes source;  // the guest's bytes from its first step on, to notice a patch
    UopList image; // of its one step, if that has an IMAGE op
    // Where the code goes on, if it was cut only for its length.
    bool is_cut;
    uint64_t next_address;
    uint32_t next_mode;
} Compiled;

typedef struct {
    const Compiled *compiled;
    uint32_t step; // in the segment
} SegmentEntry;

typedef struct {
    const GpuPlan *plan;
    SegmentOptions options;
    VEC(Compiled *) all;
    Map entries; // by address and MODE
} Segments;

// Fails if a planted fault is no code, or branches before its end.
bool overrides_check(const GpuPlan *plan, Error *error);

// Where the wave goes on; NULL if there's no instruction there that can run.
// An image instruction has a segment for each form of image; any other code takes the form 0.
const SegmentEntry *segments_enter(Segments *segments, Machine *machine, const Wave *wave,
                                   ImageForm image);

// The segment that the rest of a cut one's code starts in; NULL if it isn't cut.
const Compiled *segments_after(Segments *segments, Machine *machine, const Compiled *compiled);

bool segments_are_current(const Segments *segments, const Machine *machine); // by the code there

void segments_free(Segments *segments);
