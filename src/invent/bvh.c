// A small bounding volume hierarchy, with a node of each kind. Its triangles are the faces of an
// octahedron around the values that are usual for a ray's origin, so most rays hit one.
#include "isa/bvh.h"
#include "invention.h"

// Where the nodes are, in units of BVH_NODE_BYTES. Code may look for the root behind a header, so
// each place that could be the root's has a copy.
enum { LAST_ROOT = 6, UPPER_BOXES = 8, LOWER_BOXES = 10, UPPER_FAN, LOWER_FAN, PLATE, UNITS };

#define NODE(unit, kind) ((unit) << BVH_KIND_BITS | (kind))
#define EACH_OF_FAN(unit) NODE(unit, 0), NODE(unit, 1), NODE(unit, 2), NODE(unit, 3)

// A node's four triangles all have its third vertex. Each number is exact in f16.
static const float vertices[UNITS][BVH_VERTICES][3] = {
    [UPPER_FAN] = {{4, 0.25F, 0}, {0.5F, 3.5F, 0}, {0.25F, 0.5F, 4.5F}, {-3, 0, 0}, {0, -3.25F, 0}},
    [LOWER_FAN] = {{0.5F, 3.5F, 0}, {4, 0.25F, 0}, {0.5F, 0.25F, -3}, {0, -3.25F, 0}, {-3, 0, 0}},
    [PLATE] = {{-1, -1, 1.5F}, {2, -1, 1.75F}, {-1, 2, 1.25F}, {2, 2, 1.5F}, {0.5F, 3, 1.5F}},
};

static const uint32_t children[UNITS][BVH_CHILDREN] = {
    [LAST_ROOT] = {NODE(UPPER_BOXES, BVH_FULL_BOXES), NODE(LOWER_BOXES, BVH_HALF_BOXES),
                   NODE(PLATE, 0), BVH_MISS},
    [UPPER_BOXES] = {EACH_OF_FAN(UPPER_FAN)},
    [LOWER_BOXES] = {EACH_OF_FAN(LOWER_FAN)},
};

uint32_t invented_node(unsigned n)
{
    static const uint32_t nodes[] = {NODE(LAST_ROOT, BVH_FULL_BOXES), EACH_OF_FAN(UPPER_FAN),
                                     NODE(UPPER_BOXES, BVH_FULL_BOXES), EACH_OF_FAN(LOWER_FAN),
                                     NODE(LOWER_BOXES, BVH_HALF_BOXES)};
    return nodes[n % COUNT_OF(nodes)];
}

// Of all the vertices under a node, the least or the greatest along an axis.
static float bound(uint32_t node, unsigned axis, bool greatest)
{
    unsigned unit = node >> BVH_KIND_BITS, kind = node & low_bits(BVH_KIND_BITS);
    bool is_triangle = kind < BVH_HALF_BOXES;
    float found = 0;
    for (unsigned i = 0; i < (is_triangle ? 3 : BVH_CHILDREN); i++) {
        float each = is_triangle ? vertices[unit][bvh_triangle_vertex(kind, i)][axis]
                                 : bound(children[unit][i], axis, greatest);
        found = !i || (each > found) == greatest ? each : found;
    }
    return found;
}

static void write_boxes(const uint32_t of[BVH_CHILDREN], bool halves, uint32_t *node)
{
    memcpy(node, of, BVH_CHILDREN * sizeof *of);
    for (unsigned n = 0; n < 6 * BVH_CHILDREN; n++) {
        float value = of[n / 6] == BVH_MISS ? 0 : bound(of[n / 6], n % 3, n % 6 >= 3);
        if (halves)
            node[BVH_CHILDREN + n / 2] |= (uint32_t)f16_bits(value) << 16 * (n % 2);
        else
            node[BVH_CHILDREN + n] = f32_bits(value);
    }
}

static void write_nodes(uint32_t nodes[UNITS][BVH_NODE_BYTES / 4])
{
    const uint32_t second_and_third_weights = 0x09090909;
    uint32_t *words = (uint32_t *)nodes;
    for (unsigned unit = 0; unit <= LOWER_BOXES; unit += 2)
        write_boxes(children[MAX(unit, LAST_ROOT)], unit == LOWER_BOXES,
                    words + unit * COUNT_OF(nodes[0]));
    for (unsigned unit = UPPER_FAN; unit < UNITS; unit++) {
        memcpy(nodes[unit], vertices[unit], sizeof vertices[unit]);
        nodes[unit][BVH_TRIANGLE_ID] = second_and_third_weights;
    }
}

// What the code reads at one fixed place is a header's, and stays.
void cells_place_bvh(StateBlock *block, uint64_t address)
{
    uint32_t nodes[UNITS][BVH_NODE_BYTES / 4] = {0};
    write_nodes(nodes);
    for (size_t at = 0; at < sizeof nodes && address + at - block->address < block->size; at += 4) {
        StateCell *cell = block_cell(block, address + at);
        if (cell->field && !cell->field->varies)
            continue;
        *cell = (StateCell){.is_given = true, .in_node = true};
        block->words[cell - block->cells] = nodes[at / BVH_NODE_BYTES][at % BVH_NODE_BYTES / 4];
    }
}
