// How a program uses the state that it starts with, found by following values through its code.
#pragma once

#include "base/map.h"
#include "launch/launch.h"

// What a dword of that state is for. Of several uses, the last in this list decides.
typedef enum {
    USE_NONE,
    USE_COPIED,  // stored or exported as it is
    USE_INTEGER, // in arithmetic
    USE_COUNT,   // compared by the scalar unit, as a loop's limit or a switch is
    USE_BOUND,   // compared in each lane
    USE_HALVES,
    USE_FLOAT,
    USE_THRESHOLD, // a float that lanes are compared with
    USE_BARYCENTRIC,
    USE_PART, // of the pointer or descriptor that starts before it
    USE_POINTER,
    USE_SAMPLER,
    USE_BUFFER,
    USE_IMAGE,
} Use;

typedef enum { SHAPE_2D, SHAPE_1D, SHAPE_1D_ARRAY, SHAPE_2D_ARRAY, SHAPE_3D, SHAPE_CUBE } Shape;

// The entry SGPRs, the entry VGPRs, or the memory behind a pointer or descriptor.
typedef struct {
    Map slots;       // of Slot, by byte offset
    uint32_t extent; // in bytes, of the slots
    bool indexed;    // it's also reached at offsets that are only known in the run
    Use lane_use;    // of what lanes load from it
    bool written, atomic;

    bool fixed_high; // the code supplies the pointer's high half, which is `high`
    uint32_t high;
    uint32_t stride; // the least that its records need; 0 for a raw buffer
    bool formatted;  // the descriptor's format is used
    Shape shape;
    bool compared; // an image of depths
} InputRegion;

typedef struct {
    Use use;
    unsigned dwords;
    InputRegion *area; // what it points at
    bool repeats;      // it's one of an array, picked in the run
} InputDword;

typedef struct {
    InputRegion *sgprs, *vgprs;
    VEC(InputRegion *) areas; // in the order found, those two first
    uint32_t attributes;      // a bit for each that's interpolated
    uint32_t flat_attributes; // or read as it is
    bool calls_missing_code;  // through user SGPRs
    unsigned return_sgpr;     // of that call
} Usage;

// The registers that a wave already starts with. Their values are followed, and they get no slot.
typedef struct {
    const Wave *wave;
    bool scalar[SGPR_COUNT], vector[VGPR_COUNT];
} Given;

bool usage_find(Usage *usage, const Launch *launch, const Given *given, Error *error);
void usage_free(Usage *usage);

static inline InputDword *area_slot(const InputRegion *area, uint32_t offset)
{
    return map_get(&area->slots, offset);
}
