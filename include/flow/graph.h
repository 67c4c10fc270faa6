// The order and the loops of any control-flow graph, whether its nodes are blocks or instructions.
//
// In that order each loop is a run of nodes, and every edge goes forwards or to an entry of a loop
// that holds its source.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

#define NO_LOOP UINT32_MAX

typedef struct {
    uint32_t first_edge, edge_count; // in `edges`

    // The rest is found by graph_order, and counts places in the order.
    uint32_t position;
    uint32_t loop;      // where the innermost loop that holds it starts, or NO_LOOP
    uint32_t loop_end;  // past the last node of the loop that starts here, or 0
    bool is_dispatched; // it's one of several entries of `loop`
} GraphNode;

typedef struct {
    VEC(GraphNode) nodes;
    Words edges; // the nodes that they lead to; of two paths, the later edge's comes first
    Words order;
} Graph;

// What `root` leads to comes first, and then each node that is left, with what that leads to.
void graph_order(Graph *graph, uint32_t root);
void graph_free(Graph *graph);
