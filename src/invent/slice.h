// How a value in one lane of a run came from the state's cells, as a list that can be evaluated
// with other values in them; and the solver, which looks for values that meet conditions on it.
#pragma once

#include "record.h"

typedef struct {
    uint64_t value;
    uint64_t free; // the bits that the cells could change
    bool varies;   // with a cell that is a lane's own
    bool changed;
} SliceNode;

typedef struct {
    uint64_t address;
    StateCell cell;
    uint32_t node, first_value;
    bool is_texel; // so it stands for a whole channel
} SliceLeaf;

typedef struct {
    const Invention *invention;
    const Recording *recording;
    Map *settled; // by address, the bits that are not to change again; may be NULL

    bool whole_wave; // the other lanes are taken to do as this one does
    bool may_steer;  // indices, pointers and descriptors are free too
    bool is_bold;    // and they and floats may take any value

    UopList list; // a leaf is a PARAM, and a LOAD reads the given memory
    VEC(SliceNode) nodes;
    VEC(SliceLeaf) leaves;
    Words conditions; // BOOLs that are all to be true
    Map known;        // nodes by op and lane, and by address
    unsigned depth;
    uint64_t work;
} Slice;

void slice_clear(Slice *slice);
void slice_free(Slice *slice);

// Each gives a node.
uint32_t slice_of(Slice *slice, uint32_t op, unsigned lane);
uint32_t slice_of_exec(Slice *slice, const RecordedStep *step, unsigned lane); // a BOOL
uint32_t slice_constant(Slice *slice, UopType type, uint64_t value);
uint32_t slice_op(Slice *slice, Uop op, const uint32_t *args);

static inline uint32_t slice_binary(Slice *slice, UopKind kind, UopType type, uint32_t a,
                                    uint32_t b)
{
    return slice_op(slice, (Uop){kind, type, .arg_count = 2}, (uint32_t[]){a, b});
}

uint32_t slice_compare_floats(Slice *slice, unsigned relations, uint32_t a, uint32_t b);
void slice_require(Slice *slice, uint32_t node, bool truth);

static inline uint32_t node_arg(const Slice *slice, uint32_t node, unsigned n)
{
    return uop_arg(&slice->list, &slice->list.ops.items[node], n);
}

void slice_set(Slice *slice, uint32_t node, uint32_t value); // of a leaf, and all that follows

// solve.c. If it's true the leaves hold the solution, which differs from what they first held.
bool slice_solve(Slice *slice, Random *random);
