// Describes a node of a bounding volume hierarchy.
#include "isa/bvh.h"

#include "base/bits.h"

static void print_point(const uint32_t *dwords, unsigned first, bool halves, Text *text)
{
    for (unsigned n = first; n < first + 3; n++)
        text_printf(text, "%s%g", n == first ? "(" : ", ",
                    halves ? f16_from_bits(dwords[n / 2] >> 16 * (n % 2))
                           : f32_from_bits(dwords[n]));
    text_add(text, ")");
}

static void describe_boxes(const uint32_t *node, bool halves, Text *text)
{
    text_printf(text, "four boxes of f%u\n", halves ? 16 : 32);
    for (unsigned child = 0; child < BVH_CHILDREN; child++) {
        text_printf(text, "  child %u  ", child);
        if (node[child] == BVH_MISS) {
            text_add(text, "none\n");
            continue;
        }
        text_printf(text, "node 0x%x, from ", node[child]);
        print_point(node + BVH_CHILDREN, 6 * child, halves, text);
        text_add(text, " to ");
        print_point(node + BVH_CHILDREN, 6 * child + 3, halves, text);
        text_add(text, "\n");
    }
}

static void describe_triangle(const uint32_t *node, unsigned kind, Text *text)
{
    text_printf(text, "triangle %u, with id 0x%x\n", kind, node[BVH_TRIANGLE_ID]);
    for (unsigned corner = 0; corner < 3; corner++) {
        unsigned vertex = bvh_triangle_vertex(kind, corner);
        text_printf(text, "  vertex %u  ", vertex);
        print_point(node, 3 * vertex, false, text);
        text_add(text, "\n");
    }
}

void bvh_describe_node(unsigned kind, const uint32_t *node, Text *text)
{
    if (kind < BVH_HALF_BOXES)
        describe_triangle(node, kind, text);
    else if (kind <= BVH_FULL_BOXES)
        describe_boxes(node, kind == BVH_HALF_BOXES, text);
    else
        text_printf(text, "of kind %u, which is left to the shader\n", kind);
}
