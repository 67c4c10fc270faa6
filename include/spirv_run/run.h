// Runs a compute, fragment or vertex module on the CPU, a subgroup at a time.
//
// Every meaning comes from SPIR-V's specification. What that leaves open is graded. Where GPUs
// agree in practice, the interpreter does as they do and the value *leans* on it. Where they don't,
// the value is *tainted*. Both marks follow a value through whatever it affects.
#pragma once

#include "image/texture.h"
#include "module/interface.h"

enum { SPIRV_MOST_LANES = 64 };

// A module that is decoded once, to be run many times. One thread uses it at a time.
typedef struct SpirvProgram SpirvProgram;

typedef struct {
    const char *entry; // as interface_read takes it
    const SpecConstant *constants;
    size_t constant_count;
} SpirvChoices;

// The module must outlive the program, and need not have been validated: a bad one is ERROR_INPUT.
// What the interpreter lacks is ERROR_UNCHECKED, and is named.
SpirvProgram *spirv_program_create(const SpirvModule *module, const SpirvChoices *choices,
                                   Error *error);
void spirv_program_free(SpirvProgram *program); // takes NULL
const Interface *spirv_program_interface(const SpirvProgram *program);
const uint32_t *spirv_program_threads(const SpirvProgram *program); // 3, once specialised

// A window on the caller's bytes, which are changed in place. Windows may overlap. Past its end a
// load gives 0 and a store is dropped, as with robust access. A buffer that the module reads and
// that isn't here is tainted.
typedef struct {
    uint32_t set, binding, element;
    uint8_t *bytes;
    uint64_t size;
    uint64_t address; // by which physical pointers reach it; 0 if they don't
    bool is_unbound;  // only they do
} SpirvBuffer;

// An image, a sampler or both. A sampled image is read through its T#'s selects, as a view's
// swizzle would do, and a storage image is not.
typedef struct {
    uint32_t set, binding, element;
    Texture *texture;          // NULL for a sampler alone
    uint8_t *writable;         // the texture's `bytes`, if it may be stored to
    uint32_t sampler[4];       // an S#
    uint32_t border_colour[4]; // if the S# takes it from the table
    Arch arch;                 // of the S#
    bool ignores_selects;
    const uint8_t *written_order; // NULL, or the component of a write that each channel takes
} SpirvImage;

// A variable's scalars for each invocation in turn: `StageSlot.variable_scalars` of them, as bits.
// The interpreter itself gives a compute module's built-ins, the subgroup's and HelperInvocation.
// Any other input that is missing is tainted.
typedef struct {
    uint32_t variable;
    const uint64_t *values;
    const uint64_t *at_centroid; // for InterpolateAtCentroid; NULL if they're the same
    const uint64_t *at_vertices; // for InterpolateAtVertexAMD: three times as many, by vertex
} SpirvInput;

typedef enum {
    INVOCATION_LIVE,
    INVOCATION_HELPER,
    INVOCATION_ABSENT,    // a lane that is left empty
    INVOCATION_DISCARDED, // only in a result: killed, terminated or demoted
} InvocationState;

typedef struct {
    unsigned subgroup_size; // a power of two, up to SPIRV_MOST_LANES
    uint32_t groups[3];     // of a compute module
    // Of the other stages. They fill subgroups in order, and each four fragments are a quad: left
    // to right, then top to bottom.
    uint32_t invocations;
    const uint8_t *states; // an InvocationState for each; NULL if all are live

    const SpirvBuffer *buffers;
    size_t buffer_count;
    const SpirvImage *images;
    size_t image_count;
    const SpirvInput *inputs;
    size_t input_count;
    const void *push;
    size_t push_size;

    bool splits_fma;         // Fma rounds its product first
    bool flushes_denormals;  // of f32, where the module has no execution mode for them
    uint64_t undefined_bits; // what a tainted value starts as. Vary it to see whether it matters
    // Not 0: each inexact float and sample is off by about what Vulkan allows. All are up for 1 and
    // down for 2, and any other number mixes them in a way of its own.
    unsigned nudge;
    bool loses_specials;    // NaNs and infinities become 1, wherever Vulkan need not keep them
    bool runs_backwards;    // groups, subgroups, and the lanes of a store or an atomic
    uint64_t most_steps;    // instructions, each counted once for a subgroup; 0 for ten million
    bool limits_each_group; // to that many, and not the whole launch
    bool keeps_steps, keeps_writes;
} SpirvLaunch;

// X(name, whether it taints, what happened)
#define SPIRV_REMARKS(X)                                                                           \
    X(UNDEF, true, "uses OpUndef")                                                                 \
    X(UNWRITTEN, true, "reads a variable that nothing has written")                                \
    X(UNBOUND, true, "reads a resource or an input that was not given")                            \
    X(INDEX, true, "has an index that is out of range")                                            \
    X(INACTIVE_LANE, true, "reads an invocation that is not active")                               \
    X(NO_RESULT, true, "has operands for which SPIR-V defines no result")                          \
    X(WILD_POINTER, true, "follows a pointer that leads to no buffer")                             \
    X(UNREACHABLE, true, "reaches OpUnreachable")                                                  \
    X(TAINTED_BRANCH, true, "branches on an undefined value")                                      \
    X(NOT_UNIFORM, true, "needs a value to be the same in every invocation, and it varies")        \
    X(MISALIGNED, true, "follows a pointer that is less aligned than it says")                     \
    X(WILD_OFFSET, true, "has a texel offset outside -32 to 31, which only some GPUs wrap")        \
    X(FEW_COMPONENTS, true, "writes fewer components than the image has")                          \
    X(LATE_DEPTH, true, "writes a depth that comes too late for EarlyFragmentTests")               \
    X(SHIFT, false, "shifts by the width or more, which GPUs wrap")                                \
    X(BIT_FIELD, false, "has a bit field that passes the width, which GPUs cut short")             \
    X(CONVERSION, false, "converts a float that doesn't fit, which GPUs saturate")                 \
    X(NAN_OPERAND, false, "takes the minimum or maximum of a NaN, where GPUs give the number")     \
    X(DOMAIN, false, "has an operand outside the function's domain, where GPUs follow IEEE 754")   \
    X(FMA, false, "depends on whether Fma is fused")                                               \
    X(VARYING_LANE, false, "broadcasts from an index that varies, which GPUs take as a shuffle")   \
    X(OUT_OF_BOUNDS, false, "goes past a buffer or an image, and relies on robust access")         \
    X(DIVERGENT_BARRIER, false, "has a barrier that only some invocations reach")                  \
    X(REMAINDER, false, "has a negative operand, which Vulkan allows only with maintenance8")      \
    X(CROSSED_BOUNDS, false, "clamps to a minimum above the maximum, where the maximum wins")      \
    X(TIE, false, "rounds a half, which GPUs take to the even number")                             \
    X(WRAP, false, "overflows where it's decorated not to")                                        \
    X(RELAXED, false, "has RelaxedPrecision, so a GPU may keep only 16 bits")                      \
    X(ACCESS, false, "writes what is decorated NonWritable, or reads what is NonReadable")         \
    X(PAST_ARRAY, false, "goes past the length of a buffer's array, and on into the buffer")       \
    X(UNORDERED_SHARED, false, "has a barrier, but none with the semantics for shared memory")     \
    X(HELPER, false, "counts helper invocations, which Vulkan may leave out")                      \
    X(COARSE, false, "takes a derivative that differs if a GPU makes it a fine one")               \
    X(INTERPOLANT, false, "interpolates at a sample or an offset that a GPU may not have")         \
    X(CLOCK, false, "reads a clock")                                                               \
    X(WIDE_OFFSET, false, "has a texel offset outside -8 to 7, which is all that Vulkan promises") \
    X(WIDE_BIAS, false, "has a bias of more than 15 levels, which GPUs cut short")                 \
    X(IMAGE_FORMAT, false, "declares another format or kind of number than its image has")         \
    X(FAR_PLACE, false, "samples at a NaN or so far out that GPUs differ on which texel it is")

typedef enum {
#define X(name, taints, text) REMARK_##name,
    SPIRV_REMARKS(X)
#undef X
} RemarkKind;

// Something left open that happened, whether or not it came to matter. One for each kind and place.
typedef struct {
    RemarkKind kind;
    uint32_t instruction; // its index in the module
    uint32_t invocation;  // the first
    bool reaches_output;  // a buffer, an image or a live invocation's output, by value or address
} SpirvRemark;

bool spirv_remark_taints(RemarkKind kind);
const char *spirv_remark_text(RemarkKind kind); // to follow "the module" or an instruction

// A remark's place in the result's list, counting from 1; 0 for none.
typedef uint32_t RemarkNumber;

// One instruction, run once by one subgroup. There's one for each result that holds numbers or
// bools. Stores and image writes have one with the value stored, a conditional branch or switch
// with its condition, and a discard with no scalars.
typedef struct {
    uint32_t instruction, id; // `id` is 0 where there's no result
    uint32_t subgroup;        // counting through the whole launch
    uint32_t occurrence;      // of this instruction in this subgroup, from 0
    uint64_t active;
    uint64_t tainted, leaning; // lanes, in any scalar
    RemarkNumber taint, lean;  // a cause of each
    uint32_t scalars;
    uint8_t bits;  // of the widest; 1 for bools
    uint8_t kind;  // ScalarKind, of the first
    size_t values; // for spirv_step_value
} SpirvStep;

typedef enum { WRITTEN_BUFFER, WRITTEN_IMAGE, WRITTEN_SHARED } WrittenKind;

// One scalar or texel that one invocation stored, atomics included.
typedef struct {
    WrittenKind kind;
    uint32_t resource; // its index among the launch's buffers or images
    uint64_t offset;   // in its bytes
    uint32_t size;
    uint32_t instruction, invocation;
    uint32_t step; // its index, if steps are kept
    RemarkNumber taint, lean;
} SpirvWrite;

typedef struct {
    uint64_t bits;
    bool is_written;
    uint32_t instruction, step; // that last wrote it
    RemarkNumber taint, lean;
} SpirvOutputScalar;

typedef struct {
    uint32_t variable, scalars;
    SpirvOutputScalar *values; // as an input's
} SpirvOutput;

// An invocation's number is its subgroup's times the subgroup size, plus its lane. A workgroup
// starts a new subgroup, and workgroups run in order, x fastest.
typedef struct {
    unsigned subgroup_size;
    uint64_t step_count;
    bool ran_out_of_steps;
    bool lacks_steps, lacks_writes; // there were too many to keep, so only the first are here
    VEC(SpirvRemark) remarks;
    VEC(SpirvStep) steps; // in the order that they ran
    Words values;
    VEC(SpirvWrite) writes;
    VEC(SpirvOutput) outputs;
    Bytes states; // an InvocationState for each vertex or fragment
} SpirvResult;

// `result` is zeroed, or an earlier one whose memory is used again. It holds what happened up to a
// failure too. A module that doesn't end within its steps is ERROR_FAILED.
bool spirv_run(SpirvProgram *program, const SpirvLaunch *launch, SpirvResult *result, Error *error);
void spirv_result_free(SpirvResult *result);

const SpirvOutput *spirv_result_output(const SpirvResult *result, uint32_t variable); // or NULL

// The low words of a scalar, by lane. Those of inactive lanes mean nothing. The high words of 64
// bits follow them.
static inline const uint32_t *spirv_step_words(const SpirvResult *result, const SpirvStep *step,
                                               uint32_t scalar)
{
    size_t rows = step->bits > 32 ? 2 * scalar : scalar;
    return result->values.items + step->values + rows * result->subgroup_size;
}

static inline uint64_t spirv_step_value(const SpirvResult *result, const SpirvStep *step,
                                        uint32_t scalar, unsigned lane)
{
    const uint32_t *words = spirv_step_words(result, step, scalar);
    return words[lane] |
           (step->bits > 32 ? (uint64_t)words[result->subgroup_size + lane] << 32 : 0);
}
