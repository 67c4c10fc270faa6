// The nodes of a bounding volume hierarchy, as the ray instructions read them. The layouts are
// those of AMD's GPURT.
#pragma once

#include <stdint.h>

#include "base/text.h"

// A node's pointer is its index, in units of BVH_NODE_BYTES, over three bits of its kind. The kinds
// below these are a triangle node's four triangles, and those above are left to software.
enum { BVH_KIND_BITS = 3, BVH_HALF_BOXES = 4, BVH_FULL_BOXES = 5, BVH_NODE_BYTES = 64 };

// In dwords. A box node has its children's pointers, and then for each the least and the greatest
// x, y and z. A triangle node has five vertices, and then an id.
enum { BVH_CHILDREN = 4, BVH_FULL_BOX_DWORDS = 28, BVH_VERTICES = 5, BVH_TRIANGLE_ID = 15 };

enum { BVH_TYPE = 8 }; // a descriptor of a lower type is null

#define BVH_MISS UINT32_MAX // in place of a child

static inline unsigned bvh_triangle_vertex(unsigned kind, unsigned corner)
{
    return (const uint8_t[][3]){{0, 1, 2}, {1, 3, 2}, {2, 3, 4}, {2, 4, 0}}[kind][corner];
}

static inline unsigned bvh_node_dwords(unsigned kind)
{
    return kind == BVH_FULL_BOXES ? BVH_FULL_BOX_DWORDS : BVH_NODE_BYTES / 4;
}

// Appends what the node is, and a line for each child or vertex.
void bvh_describe_node(unsigned kind, const uint32_t *node, Text *text);
