// Locations: a run of registers or of bytes, or the pc. Every layer names guest state this way.
#pragma once

#include "launch/launch.h"

typedef enum {
    IN_SCALAR,
    IN_VECTOR,
    IN_MEMORY, // these three are in the order of Space
    IN_LDS,
    IN_GDS,
    IN_PC,
    IN_STATUS, // whether the wave goes on
} Storage;

typedef struct {
    Storage in;
    uint64_t first, count; // registers, or an address and bytes
} Location;

static inline Location register_location(bool is_vector, uint64_t first, uint64_t count)
{
    return (Location){is_vector ? IN_VECTOR : IN_SCALAR, first, count};
}

static inline Location memory_location(Space space, uint64_t address, uint64_t bytes)
{
    return (Location){IN_MEMORY + space, address, bytes};
}

static inline bool location_is_register(Location at)
{
    return at.in <= IN_VECTOR;
}

static inline bool location_is_memory(Location at)
{
    return at.in >= IN_MEMORY && at.in <= IN_GDS;
}

static inline Space location_space(Location at) // of one in memory
{
    return (Space)(at.in - IN_MEMORY);
}

static inline bool locations_overlap(Location a, Location b)
{
    uint64_t first = a.first & ADDRESS_MASK, other = b.first & ADDRESS_MASK;
    return a.in == b.in && first < other + b.count && other < first + a.count;
}

// One register or a pair, as a number. A scalar is the same in every lane.
uint64_t location_read(Location at, const Wave *wave, unsigned lane);
void location_write(Location at, Wave *wave, unsigned lane, uint64_t bits);

// Both append what a script would call it: "v3", "exec", "s[4:7]"; and "out.u32[7]", "pc".
void register_name(Location at, Arch arch, Text *name);
void location_name(Location at, const Launch *launch, Text *name);

// The same for memory, as an element of `count` bytes in a view such as "f16".
void element_name(Location at, const char *view, const Launch *launch, Text *name);
