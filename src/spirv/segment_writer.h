// What the files that write a segment's module share.
#pragma once

#include "spirv/emitter.h"
#include "spirv/segment.h"

typedef struct {
    SpvWriter *w;
    Emitter *e;
    Segment *segment;
    ImageForm image;
    const SegmentStep *steps;
    size_t count;

    SpvId rows[ROW_RESULTS + SEGMENT_MAX_RESULTS]; // a variable for each, made on first use
    SpvId trips_left;                              // a variable
    SpvId left_at_block; // what ROW_LEFT would be at the block's first step
    SpvId steps_taken;   // a bit for each step of the block that the wave takes
    uint32_t step_in_block;
    SegmentExit exit; // what the step being written has done so far
} SegmentWriter;

SpvId segment_get(SegmentWriter *s, unsigned row);
void segment_set(SegmentWriter *s, unsigned row, SpvId value);
SpvId segment_half(SpvWriter *w, SpvId b64, unsigned half);

// segment_hash.c
SpvId segment_read_register(SegmentWriter *s, Location reg);
EmitFlow segment_write_traced(SegmentWriter *s, const SegmentStep *step, const UopList *uops);

// segment_main.c: lists the registers, and writes a `main` that calls `body` with them loaded.
SpvId segment_write_main(SegmentWriter *s, SpvId body);
