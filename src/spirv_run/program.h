// A decoded module: a list of ops on rows, where a row is one scalar for each lane.
//
// Composites are gone by now, since a value is only a list of rows. Blocks lie in an order in which
// a construct comes before its merge block, so lanes reconverge if the earliest always run first.
#pragma once

#include "base/bits.h"
#include "spirv_run/run.h"
#include "uop/uop.h"

typedef enum {
#define INTEGER(name, ...) DO_##name,
#define TEST INTEGER
#define FLOAT INTEGER
#define TO_FLOAT INTEGER
#define FROM_FLOAT INTEGER
#define FLOAT_TEST INTEGER
#include "operations.def"
#undef INTEGER
#undef TEST
#undef FLOAT
#undef TO_FLOAT
#undef FROM_FLOAT
#undef FLOAT_TEST
} LaneOperation;

enum { MOST_OPERANDS = 4 };                    // of a LaneOperation
enum { WRAPS_SIGNED = 1, WRAPS_UNSIGNED = 2 }; // what DO_WRAPS looks for

typedef struct Subgroup Subgroup;
typedef struct RowOp RowOp;
typedef void RowHandler(Subgroup *s, const RowOp *op);

struct RowOp {
    RowHandler *run;
    uint32_t instruction; // that it came from
    uint32_t links; // where its results' rows start in the program's list; its arguments follow
    uint32_t arguments;
    uint32_t cost; // in steps, of the straight run of ops that this one ends
    uint8_t results;
    uint8_t bits, result_bits; // of its first argument, and of its result
    uint8_t operation;         // LaneOperation
    uint8_t rounding;          // Rounding
    uint8_t variant;
    bool keeps_specials; // Vulkan must keep its NaNs and infinities
    bool is_local;       // no later block reads its result, so inactive lanes may be overwritten
    uint64_t number;
};

// A logical pointer is a resource, an element of that, and an offset in bytes. One to an
// invocation's own variables is only an offset, in rows. All ones in a field is out of range.
enum { POINTER_ELEMENT_SHIFT = 36, POINTER_RESOURCE_SHIFT = 52, POINTER_RESOURCES = 1 << 12 };
#define POINTER_OFFSETS ((UINT64_C(1) << POINTER_ELEMENT_SHIFT) - 1)
#define POINTER_ELEMENTS UINT64_C(0xFFFF)

static inline uint64_t pointer_step(uint64_t pointer, int64_t index, uint64_t stride)
{
    uint64_t offset = pointer & POINTER_OFFSETS;
    __int128 moved = offset + (__int128)index * (stride & POINTER_OFFSETS);
    bool is_lost = offset == POINTER_OFFSETS || moved < 0 || moved > POINTER_OFFSETS;
    return is_lost ? pointer | POINTER_OFFSETS : pointer - offset + (uint64_t)moved;
}

enum { RESOURCE_NULL, RESOURCE_SHARED, RESOURCE_PUSH, FIRST_BOUND_RESOURCE };

typedef struct {
    uint32_t set, binding;
    bool is_image; // or a sampler
} BoundResource;

typedef struct {
    uint64_t value;
    uint32_t label;  // until the program is finished; 0 if the target is known already
    uint32_t target; // an op's index
} BranchCase;

// A fragment's input has a copy of its rows for each of these.
enum { INPUT_PLAIN, INPUT_CENTROID, INPUT_VERTEX, INPUT_COPIES = INPUT_VERTEX + 3 };

typedef struct {
    uint32_t id;
    uint32_t row, scalars;
    unsigned copies;
    uint32_t first_writer; // an output's, among all the outputs' scalars
} StageVariable;

typedef VEC(StageVariable) StageVariables;

typedef struct {
    uint32_t row;
    uint64_t value;
} ConstantRow;

typedef struct {
    uint64_t offset, size;
} SharedRange;

typedef enum { DENORMALS_UNSAID, DENORMALS_KEPT, DENORMALS_FLUSHED } DenormalMode;

struct SpirvProgram {
    const SpirvModule *module;
    Interface interface;
    uint32_t threads[3];

    VEC(RowOp) ops; // a subgroup starts at the first
    Words links;
    VEC(BranchCase) cases; // each branch's by value, and then its default

    uint32_t variable_rows, rows; // variables come first
    VEC(ConstantRow) constants;
    VEC(BoundResource) resources; // from FIRST_BOUND_RESOURCE
    StageVariables inputs, outputs;
    uint32_t output_scalars, kept_ops;
    uint64_t shared_bytes;
    VEC(SharedRange) zeroed_shared;
    uint8_t denormals[3]; // a DenormalMode for each FloatFormat

    VEC(Subgroup *) idle; // kept from run to run, with their constants in place
};

static inline FloatFormat float_format_of(unsigned bits)
{
    return bits == 16 ? FLOAT_F16 : bits == 32 ? FLOAT_F32 : FLOAT_F64;
}

// What operations depend on, beside their operands.
typedef struct {
    bool flushes[3]; // by FloatFormat
    bool loses_specials;
    bool splits_fma;
    unsigned nudge; // as the launch's
} FloatControls;

int nudge_sign(unsigned nudge, uint64_t place); // 0, 1 or -1

// Does an op's operation for `count` lanes, and gives those in which its remark applies.
uint64_t operate(const RowOp *op, FloatControls controls, uint64_t *out,
                 const uint64_t *const in[MOST_OPERANDS], unsigned count);
uint64_t operate_once(const RowOp *op, FloatControls controls, uint64_t a, uint64_t b, uint64_t c);
RemarkKind operation_remark(LaneOperation operation);
bool operation_is_test(LaneOperation operation);
bool operation_has_floats(LaneOperation operation);

double value_of_width(uint64_t bits, unsigned width);
uint64_t rounded_to_width(double value, unsigned width, Rounding rounding);

// Where a direction meets a cube.
typedef struct {
    unsigned face;
    double at[2]; // from 0 to 1 across the face
} CubePlace;

CubePlace cube_place(const double direction[3]);
void cube_face_axes(unsigned face, const double vector[3], double along[3]); // s, t and its normal

// What an image op does, as its `number`.
typedef union {
    struct {
        uint8_t dim;     // SpvDim
        uint8_t lod;     // LodSource
        uint8_t axes;    // of its coordinate, without the layer
        uint8_t format;  // SpvImageFormat
        uint8_t texels;  // ScalarKind
        uint8_t written; // components
        bool is_layered : 1, is_storage : 1, compares : 1, gathers : 1;
    };
    uint64_t number;
} ImageAccess;

typedef enum { LOD_BASE, LOD_GIVEN, LOD_FROM_GRADIENTS, LOD_FROM_QUAD } LodSource;

// Every image op has these arguments, as f32s or 32-bit integers. Those that it lacks are 0.
enum {
    ARG_IMAGE,
    ARG_SAMPLER,
    ARG_PLACE, // x, y and z
    ARG_LAYER = ARG_PLACE + 3,
    ARG_LOD, // or the bias
    ARG_LEAST_LOD,
    ARG_REFERENCE,
    ARG_COMPONENT,
    ARG_SAMPLE,
    ARG_OFFSET,
    ARG_GRADIENTS = ARG_OFFSET + 3, // across, then down
    ARG_TEXEL = ARG_GRADIENTS + 6,
    IMAGE_ARGUMENTS = ARG_TEXEL + 4,
};

// The handlers. Each one's comment gives its arguments, and what else of the op it reads.
RowHandler rows_operation; // (up to MOST_OPERANDS), `operation`
RowHandler rows_copy;      // (value)
RowHandler rows_undefined; // `variant` is the RemarkKind
RowHandler rows_remark;    // (value, whether it applies), likewise
RowHandler rows_keep;      // (any); `number` counts among such ops, and `variant` is a ScalarKind
RowHandler rows_clock;     // gives 64 bits
RowHandler rows_forget;    // the variables' rows from the low half of `number`, as many as the high
RowHandler rows_fill;      // (value), likewise
RowHandler rows_load_row;  // (a variable's row)
RowHandler rows_load_own;  // (pointer); `number` is a further offset, as in the next four
RowHandler rows_store_own; // (value, pointer); `variant` says that it's to an output
RowHandler rows_load;      // (pointer); `variant` says that it's physical, as in the next two
RowHandler rows_store;     // (value, pointer)
RowHandler rows_atomic;    // (value, pointer, comparator), `operation`
RowHandler rows_bytes_left; // (pointer)
RowHandler rows_branch;  // (selector) or none; `number` is the first case, and above that the count
RowHandler rows_call;    // `number` is a case
RowHandler rows_barrier; // `variant` says that nothing orders shared memory
RowHandler rows_return, rows_kill, rows_demote, rows_unreachable, rows_is_helper;
RowHandler rows_lane, rows_subgroup_size;
RowHandler rows_ballot;  // (bool); gives 64 bits
RowHandler rows_shuffle; // (value, lane); `variant` is a ShuffleKind
RowHandler rows_scan;    // (value, identity), `operation`; `variant` is a SpvGroupOperation and
                         // `number` the cluster's size
RowHandler rows_sample, rows_query_lod, rows_fetch, rows_image_write, rows_texel_pointer;
RowHandler rows_query_image; // gives the width, height, depth or layers, levels and samples

typedef enum { SHUFFLE_ANY, SHUFFLE_IN_QUAD, SHUFFLE_OR_ZERO } ShuffleKind;

void subgroup_free(Subgroup *s);
