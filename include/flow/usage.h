// How a program uses the state that it starts with, found by following values through its code.
//
// The result is a tree. Its roots are the entry registers. A region has fields, and a field that is
// a pointer or a descriptor leads to another region.
#pragma once

#include "base/map.h"
#include "cpu/machine.h"
#include "image/layout.h"
#include "image/texel.h"

// What some bits of that state are for. Of several uses, the last in this list decides.
#define USES(X)                                                                                    \
    X(NONE, "unused")                                                                              \
    X(COPIED, "copied") /* stored or exported as it is */                                          \
    X(INTEGER, "integer")                                                                          \
    X(BITS, "bits") /* taken apart */                                                              \
    X(SHIFT, "shift")                                                                              \
    X(TAG, "tag") /* compared with constants */                                                    \
    X(HALVES, "halves")                                                                            \
    X(DOUBLE, "double") /* its high dword */                                                       \
    X(FLOAT, "float")                                                                              \
    X(SIZE, "size") /* of a V# that the code builds */                                             \
    X(INDEX, "index")                                                                              \
    X(OFFSET, "offset") /* in bytes */                                                             \
    X(PITCH, "pitch")   /* multiplies a thread's id, for an address */                             \
    X(BOUND, "bound")   /* compared with a thread's id */                                          \
    X(COUNT, "count")   /* ends a loop */                                                          \
    X(INSTANCE, "instance")                                                                        \
    X(NODE, "node") /* of a BVH */                                                                 \
    X(BARYCENTRIC, "barycentric")                                                                  \
    X(GROUP, "group id")                                                                           \
    X(CODE, "code") /* that the dump lacks */                                                      \
    X(POINTER, "pointer")                                                                          \
    X(BVH, "BVH")                                                                                  \
    X(SAMPLER, "sampler")                                                                          \
    X(BUFFER, "buffer")                                                                            \
    X(IMAGE, "image")

typedef enum {
#define X(use, name) USE_##use,
    USES(X)
#undef X
} Use;

const char *use_name(Use use);

enum { SPREAD_OF_OFFSETS = 128 }; // those in an array lie this far apart, from the pinned one on
enum { PART_TAGS_MAX = 8, AXIS_X = 1, AXIS_Y = 2, AXIS_Z = 4 };

typedef struct InputRegion InputRegion;

// A bit field, or a whole dword, that steers the code or its addresses.
typedef struct {
    uint32_t bits;
    Use use;
    uint32_t tags[PART_TAGS_MAX]; // the numbers that it's compared with
    unsigned tag_count;
    uint8_t axes;   // of the thread id that a bound or a pitch goes with
    bool is_pinned; // what lies behind an address was placed for the value `pinned`
    uint32_t pinned;
    const InputRegion *sized; // whose records a size counts, in units of `pinned`
    bool unchecked;           // it's in an address that has no range check
    bool scatters;            // or in a store's
} FieldPart;

typedef struct {
    InputRegion *region;
    uint32_t offset; // in bytes; a register's is four times its number
    uint32_t stride; // it comes again at this distance; 0 if not
    bool in_records; // or in each of a V#'s records
    bool varies;     // the code reads several of those, or several copies of its region
    bool is_read;
    bool is_counter; // an atomic adds to it, and the code uses what it held
    Use use;         // of the whole dword
    VEC(FieldPart) parts;

    // Of a pointer or a descriptor that starts here.
    unsigned dwords; // fewer than a descriptor's where the code supplies the rest
    InputRegion *target;
    unsigned copy; // fields that one instruction uses share a region, and count its copies
} InputField;

// The entry registers, or what a pointer or a descriptor stands for.
struct InputRegion {
    unsigned number;          // in `regions`
    Use use;                  // USE_NONE for registers; else that of the fields that lead here
    Words pcs;                // of the instructions that reach it
    VEC(InputField *) fields; // in the order found
    Map by_offset;
    uint32_t extent;        // of its fields, in bytes
    uint32_t reached, lead; // how far runs have gone past its start, and before it
    unsigned copies;
    unsigned pins;                   // how many indices and offsets into it are pinned
    bool in_array;                   // a field that leads here repeats
    uint32_t thread_step, item_step; // the most that a thread's id, or another index, moves by
    bool read, written, atomic;
    bool holds_bvh;

    uint64_t address; // where the code or the given state says; else 0
    uint64_t limit;   // of the bytes that such a V# covers; 0 for no limit
    bool has_high;    // the code supplies the high half of its pointer
    uint32_t high;

    bool has_records, has_stride; // the second, if the stride is no longer free
    bool code_strides;            // since the code puts it in
    uint32_t stride;
    bool formatted, has_format; // likewise
    TexelFormat format;

    TextureType type;
    bool sampled, compared, has_levels;
    uint32_t tsharp[8];   // of an image with an `address`
    unsigned return_sgpr; // of code; SGPR_COUNT if it isn't called
};

typedef struct {
    InputRegion *sgprs, *vgprs;
    InputRegion *attributes;    // P0, P10 and P20 of each channel of each
    VEC(InputRegion *) regions; // in the order found, those three first
    uint64_t version;           // rises whenever more is learnt

    // What the code suggests of a compute launch; -1 and 0 where nothing.
    int group_sgprs[3];
    uint32_t widths[3];
    uint8_t axes_read;
    uint32_t most_thread; // that a thread's x is compared with
    bool has_barrier, has_counter;
    uint32_t line; // the longest stride that is added to a thread's x
} Usage;

static inline InputField *region_field(const InputRegion *region, uint32_t offset)
{
    return map_get(&region->by_offset, offset);
}

// The distance at which a field repeats; 0 if it doesn't.
uint32_t field_stride(const InputField *field);

// A V#'s, whether it's fixed or follows from its fields; 0 for a raw buffer.
uint32_t region_stride(const InputRegion *region);

// What is known before the code is read.
typedef struct {
    Machine *machine;                              // at step 0, with no invented state
    bool scalar[SCALAR_COUNT], vector[VGPR_COUNT]; // registers whose values are settled
    uint8_t thread_axes[VGPR_COUNT];               // of those that hold a thread's or vertex's id
    int group_sgprs[4];                            // -1 for none

    // If not NULL, it may fix the stride and format of a region that `pc` is first seen to reach.
    void (*constrain)(void *context, InputRegion *region, uint32_t pc);
    void *context;
} Given;

// Whether the user, a capture or the program itself supplies this byte.
bool launch_gives(const Launch *launch, uint64_t address);

typedef struct UsageWalk UsageWalk;

// Follows every path that can be seen without running. Both arguments outlive the walk.
UsageWalk *usage_walk_start(Usage *usage, const Given *given);
void usage_walk_free(UsageWalk *walk);

// Follows a run too, which finds what lies behind a computed jump or a choice of pointers. After
// the run, `usage_walk_on` follows the branches that it didn't take.
Observer usage_walk_observer(UsageWalk *walk);
void usage_walk_on(UsageWalk *walk);
bool usage_walk_has_seen(const UsageWalk *walk, uint32_t pc);

// The region that the instruction last reached, or NULL.
InputRegion *usage_walk_region(const UsageWalk *walk, uint32_t pc);

// Takes a field for the instruction's pointer, where a run shows what the walk lost track of.
void usage_walk_add_pointer(UsageWalk *walk, InputField *field, uint32_t pc);

// Notes a use of these bits of a field. NULL if that's no use that has a part.
FieldPart *usage_note(Usage *usage, InputField *field, uint32_t bits, Use use);
void usage_free(Usage *usage);
