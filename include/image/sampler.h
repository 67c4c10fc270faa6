// The texture unit: what an IMAGE micro-op gives for one lane.
#pragma once

#include "image/op.h"
#include "image/texture.h"

// These three have the hardware's numbers.
typedef enum {
    WRAP_REPEAT,
    WRAP_MIRROR,
    WRAP_CLAMP,
    WRAP_MIRROR_ONCE,
    WRAP_HALF_BORDER,
    WRAP_MIRROR_ONCE_HALF_BORDER,
    WRAP_BORDER,
    WRAP_MIRROR_ONCE_BORDER,
} Wrap;
typedef enum { BORDER_CLEAR, BORDER_BLACK, BORDER_WHITE, BORDER_FROM_TABLE } Border;
typedef enum { REDUCE_BLEND, REDUCE_MIN, REDUCE_MAX } Reduction;

enum { MIP_FILTER_NONE, MIP_FILTER_POINT, MIP_FILTER_LINEAR };
typedef enum { Z_FILTER_AS_XY, Z_FILTER_POINT, Z_FILTER_LINEAR } ZFilter;

// What becomes of a place in 256ths of a texel.
typedef enum { STEPS_NONE, STEPS_NEAREST, STEPS_DOWN } PlaceSteps;

// An S# as it applies to one op on one texture. The rest of it is in the ImageForm.
typedef struct {
    Wrap wrap[3];
    bool magnifies_linearly, minifies_linearly;
    PlaceSteps point_steps, linear_steps;
    bool sees_unordered; // a comparison with a NaN is, and isn't taken for equal
    unsigned relations;  // of the reference to a texel, that pass a comparison
    Border border;
    unsigned border_index; // in the table
    uint32_t border_colour[4];
} Sampler;

// What SPIR-V for an op is specialised on. All zero suits a plain 2D image or array of floats.
typedef union {
    struct {
        uint8_t view;             // ImageView
        uint8_t component : 2;    // the stored channel that a gather reads
        uint8_t mirrored : 3;     // a bit for each axis whose coordinate loses its sign
        uint8_t clamped : 3;      // and for each that is kept within the image
        uint8_t reduction : 2;    // Reduction
        uint8_t z_filter : 2;     // ZFilter
        uint8_t steps : 2;        // PlaceSteps
        uint8_t samples_log2 : 3; // that a load tells apart; each has its own layers
        uint8_t integer : 1, unnormalized : 1, blends_levels : 1, has_levels : 1;
        uint8_t clamps_reference : 1, passes_unordered : 1, half_texel_steps : 1;
        uint8_t reduces_magnified : 1, reduces_minified : 1; // over what a linear filter takes
        uint8_t is_multisampled : 1; // the device's image is, and has no layers for samples
        Tiling tiling;               // when locating
    };
    uint64_t bits;
} ImageForm;

typedef enum {
    VIEW_LAYERS, // 1D and 2D, arrays of those, and a cube that is loaded from
    VIEW_VOLUME,
    VIEW_CUBES,
    VIEW_FACES,   // cubes whose faces are filtered apart, as layers
    VIEW_NOTHING, // a null T#, or an op that reads no texels
} ImageView;

typedef struct {
    ImageOp op;
    Texture texture;
    Sampler sampler;
    ImageForm form;
} ImageUse;

// Completes a use that has its op and its texture. A border from the table has yet to get its
// colour.
bool image_use_decode(ImageUse *use, const uint32_t ssharp[4], Error *error);

// `args` are one lane's, of which those from IMAGE_X on count.
void image_read(ImageUse *use, const uint32_t args[IMAGE_ARG_COUNT], uint32_t result[4]);

// What a device says of its sampler: its subTexelPrecisionBits and mipmapPrecisionBits.
typedef struct {
    unsigned subtexel_bits, mipmap_bits;
} SamplerPrecision;

// Whether such a device may give `value` for a channel of that result, given `slack` more for what
// else it may round. From the exact place, it may move by one step of its precision; and from there
// each blend's weight may be a step off.
bool image_tolerates(ImageUse *use, const uint32_t args[IMAGE_ARG_COUNT], unsigned channel,
                     uint32_t value, SamplerPrecision precision, double slack);

// For each channel, numbers that are within `reach` of `middle`.
typedef struct {
    double middle[4], reach[4];
} TexelBounds;

// Most of what image_tolerates does, with no slack, for all channels from one reading.
TexelBounds image_sure_bounds(ImageUse *use, const uint32_t args[IMAGE_ARG_COUNT],
                              SamplerPrecision precision);

// Texel `i` of a gather's four: bit 0 says that it's on the right, and bit 1 that it's below.
static inline unsigned gather_corner(unsigned i)
{
    return (const unsigned[]){2, 3, 1, 0}[i];
}

// Whether a device's sampler is asked for one level at a time. An `exact` lowering gives it places
// that are in the guest's steps already.
static inline bool samples_by_level(ImageOp op, ImageForm form, bool exact)
{
    return (exact && form.steps) || form.half_texel_steps || op.action == IMAGE_GATHER ||
           op.offsets || op.compares || form.unnormalized || form.integer || form.mirrored ||
           form.clamped || form.reduction != REDUCE_BLEND || form.z_filter;
}

// A device gathers only a square, from the first level of a 2D image or cube. Else it takes point
// samples.
static inline bool gathers_by_points(ImageOp op, ImageForm form)
{
    return op.action == IMAGE_GATHER && (op.in_row || form.has_levels || form.view == VIEW_VOLUME);
}
