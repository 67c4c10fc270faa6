// Where guest memory lies in the one storage buffer that holds it all.
//
// Each region is followed by at least ARENA_PADDING bytes that start as 0 and are never written, so
// a load that runs off its end needs no check. The arena opens with as many, and then the table.
#pragma once

#include "launch/launch.h"

enum { ARENA_PADDING = 80 };

typedef struct {
    uint64_t address; // the low 48 bits
    uint32_t size;
    uint32_t offset;       // in the arena; equal to `address` modulo 16
    uint32_t group_stride; // between the copies that groups have of it; 0 if they share one
} ArenaRegion;

typedef struct {
    VEC(ArenaRegion) regions; // by address
    ArenaRegion lds, gds;     // at address 0 of their own spaces
    uint32_t size;            // in bytes, a multiple of 16
} Arena;

// Lays out a prepared launch's buffers, LDS and GDS, with LDS and scratch for `groups` groups that
// run at once. Fails if that passes 4 GiB.
bool arena_plan(Arena *arena, const Launch *launch, uint64_t groups, Error *error);
void arena_free(Arena *arena);

const ArenaRegion *arena_region_at(const Arena *arena, uint64_t address); // or NULL

// Puts the table of regions into the arena's bytes. A module has a short table built in, and
// searches a long one here.
void arena_write_table(const Arena *arena, uint8_t *bytes);
