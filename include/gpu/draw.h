// Runs vertex and fragment modules on a device, one point or one quad at a time. It's queued, as a
// dispatch is.
#pragma once

#include "gpu/compute.h"

enum { DRAW_VERTEX, DRAW_GEOMETRY, DRAW_FRAGMENT, DRAW_STAGES };
enum { MOST_ATTRIBUTES = 32, MOST_TARGETS = 8 };

// With no fragment module, this is a point that isn't rasterised. With one it's a triangle, in a
// viewport of 4 by 4 pixels that is cut to its first quad. Call n's lies at x = 2n.
typedef struct {
    uint32_t first_vertex, first_instance;
    uint64_t attributes_at; // in their buffer
    bool faces_back;        // if it's clockwise on the screen
} DrawCall;

typedef struct {
    Shader stages[DRAW_STAGES]; // one with no words is left out
    Dispatch resources;         // only its bindings and push constants count

    DeviceObject attribute_buffer;
    VkVertexInputAttributeDescription attributes[MOST_ATTRIBUTES];
    uint32_t attribute_count;
    DeviceObject targets[MOST_TARGETS], depth; // by location; 0 for none. Depth always passes

    const DrawCall *calls; // each sees all that those before it wrote
    size_t call_count;
} Draw;

void device_draw(Device *device, const Draw *draw);
