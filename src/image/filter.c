// Our own sampler: addressing, cube seams, comparison and filtering, in double precision.
#include <math.h>

#include "base/bits.h"
#include "image/sampler.h"

enum { OUTSIDE = -1, CUBE_FACES = 6, LEVEL_ONE = 256 };

// One lane's look-up.
typedef struct {
    ImageUse *use;
    ImageForm form;
    const uint32_t *args;
    // For a device's look-up: how far it may move a place, in texels, and which way it does.
    double step;
    int nudge[3];
    unsigned level;
    int size[3];
    int layer; // of a cube, its first face
    int face;
    double imprecision; // in texels, from coordinates too large for f32 to place well
} Lookup;

// Texels with their weights, as they add up.
typedef struct {
    double sum[4], least[4], most[4];
    uint32_t last[4];
    unsigned count;
} Blend;

static double float_arg(const Lookup *lookup, unsigned arg)
{
    return f32_from_bits(lookup->args[arg]);
}

static double number_of(const ImageUse *use, uint32_t channel)
{
    return use->form.integer ? (double)channel : f32_from_bits(channel);
}

static int wrap_index(Wrap wrap, int64_t index, int size)
{
    int64_t period = wrap == WRAP_MIRROR ? 2 * size : size;
    switch (wrap) {
    case WRAP_REPEAT:
    case WRAP_MIRROR:
        index = (index % period + period) % period;
        return MIN(index, 2 * size - 1 - index);
    case WRAP_CLAMP: return MAX(MIN(index, size - 1), 0);
    case WRAP_MIRROR_ONCE: return MIN(index < 0 ? -1 - index : index, size - 1);
    default: return index < 0 || index >= size ? OUTSIDE : index;
    }
}

static double in_steps(const Lookup *lookup, double at, bool linear)
{
    const Sampler *sampler = &lookup->use->sampler;
    PlaceSteps steps = linear ? sampler->linear_steps : sampler->point_steps;
    if (steps == STEPS_NONE || lookup->step)
        return at;
    return (steps == STEPS_DOWN ? floor(at * 256) : nearbyint(at * 256)) / 256;
}

// Where the look-up falls along an axis, in texels.
static double position(Lookup *lookup, unsigned axis, bool linear)
{
    ImageForm form = lookup->form;
    int size = lookup->size[axis];
    double at = float_arg(lookup, IMAGE_X + axis);
    bool on_cube = form.view == VIEW_CUBES || form.view == VIEW_FACES;
    if (on_cube)
        at = fmin(fmax(at - 1, 0), 1 - 0x1p-24);
    at *= form.unnormalized ? 1 : size;

    if (form.view != VIEW_CUBES)
        at += (double)sign_extend(lookup->args[IMAGE_OFFSETS] >> 8 * axis, 6);
    double nudge = 0;
    if (lookup->step) {
        double imprecision = ldexp(fabs(at) + 32, -21);
        lookup->imprecision = fmax(lookup->imprecision, imprecision);
        nudge = lookup->nudge[axis] * (lookup->step + imprecision);
    }
    double stepped = in_steps(lookup, at, linear);
    at = on_cube && !linear && at < size ? fmin(stepped, nextafter(size, 0)) : stepped;
    if (form.half_texel_steps) {
        at = floor(2 * (at + nudge)) / 2;
        nudge = 0;
    }
    if (form.mirrored >> axis & 1)
        at = fmax(fabs(at), 0.5);
    if (form.clamped >> axis & 1)
        at = fmin(fmax(at, 0), linear && !lookup->step ? size : nextafter(size, 0));
    return at + nudge;
}

// For each face, the axes of space along which its s, its t and its normal run, from 1 and signed.
static const int face_axes[CUBE_FACES][3] = {
    {-3, -2, 1}, {3, -2, -1}, {1, 3, 2}, {1, -3, -2}, {1, -2, 3}, {-1, -2, -3},
};

static int along(const int point[3], int axis)
{
    return axis < 0 ? -point[-axis - 1] : point[axis - 1];
}

// Folds a texel that is one step off an edge of its face onto the next face.
static void cross_seam(int size, int *face, int64_t index[2])
{
    int point[3]; // in half texels from the cube's centre
    for (unsigned i = 0; i < 3; i++) {
        int axis = face_axes[*face][i];
        int distance = i == 2 ? size - 1 : MAX(MIN(2 * (int)index[i] + 1 - size, size), -size);
        point[abs(axis) - 1] = axis < 0 ? -distance : distance;
    }
    for (*face = 0; along(point, face_axes[*face][2]) != size;)
        ++*face;
    for (unsigned i = 0; i < 2; i++)
        index[i] = (along(point, face_axes[*face][i]) + size - 1) / 2;
}

static void compare(const Lookup *lookup, uint32_t texel[4])
{
    double reference = float_arg(lookup, IMAGE_REFERENCE), depth = f32_from_bits(texel[0]);
    bool is_unordered = isunordered(reference, depth) && lookup->use->sampler.sees_unordered;
    if (lookup->form.clamps_reference)
        reference = fmin(fmax(reference, 0), 1);
    Relation relation = reference < depth ? REL_LESS : reference > depth ? REL_GREATER : REL_EQUAL;
    bool passes =
        is_unordered ? lookup->form.passes_unordered : lookup->use->sampler.relations & relation;
    texel[0] = f32_bits(passes);
    texel[1] = texel[2] = texel[3] = texel[0];
}

static void blend_in(Blend *blend, const Lookup *lookup, double weight, const int at[3])
{
    uint32_t *texel = blend->last;
    if (at[0] == OUTSIDE || at[1] == OUTSIDE || at[2] == OUTSIDE)
        memcpy(texel, lookup->use->sampler.border_colour, sizeof blend->last);
    else
        texture_read(&lookup->use->texture, lookup->level, at[0], at[1], at[2], texel);
    if (lookup->use->op.compares)
        compare(lookup, texel);

    for (unsigned c = 0; c < 4; c++) {
        double value = number_of(lookup->use, texel[c]);
        blend->sum[c] += weight * value;
        blend->least[c] = blend->count ? fmin(blend->least[c], value) : value;
        blend->most[c] = blend->count ? fmax(blend->most[c], value) : value;
    }
    blend->count++;
}

static void add_cube_texel(Blend *blend, const Lookup *lookup, double weight, int64_t x, int64_t y)
{
    int size = lookup->size[0], face = lookup->face;
    int inside[2] = {wrap_index(WRAP_CLAMP, x, size), wrap_index(WRAP_CLAMP, y, size)};
    if (inside[0] != x && inside[1] != y) { // a corner, where only three texels meet
        add_cube_texel(blend, lookup, weight / 3, inside[0], inside[1]);
        add_cube_texel(blend, lookup, weight / 3, x, inside[1]);
        add_cube_texel(blend, lookup, weight / 3, inside[0], y);
        return;
    }
    int64_t index[] = {x, y};
    if (inside[0] != x || inside[1] != y)
        cross_seam(size, &face, index);
    blend_in(blend, lookup, weight, (int[]){index[0], index[1], lookup->layer + face});
}

static void add_texel(Blend *blend, const Lookup *lookup, double weight, const int64_t index[3])
{
    if (lookup->form.view == VIEW_CUBES) {
        add_cube_texel(blend, lookup, weight, index[0], index[1]);
        return;
    }
    int at[3] = {[2] = lookup->layer + lookup->face};
    for (unsigned axis = 0; axis < (lookup->form.view == VIEW_VOLUME ? 3 : 2); axis++)
        at[axis] = wrap_index(lookup->use->sampler.wrap[axis], index[axis], lookup->size[axis]);
    blend_in(blend, lookup, weight, at);
}

// The first texel that a filter takes on each axis, and the weight of the next.
typedef struct {
    int64_t first[3];
    double next_weight[3];
} Footprint;

static Footprint footprint(Lookup *lookup, unsigned level, bool linear)
{
    Texture *texture = &lookup->use->texture;
    lookup->level = MIN(level, texture->levels - 1);
    for (unsigned axis = 0; axis < 3; axis++)
        lookup->size[axis] = texture_level(texture, lookup->level)->size[axis];

    Footprint print = {0};
    for (unsigned axis = 0; axis < (lookup->form.view == VIEW_VOLUME ? 3 : 2); axis++) {
        if (axis == 2 && lookup->form.z_filter)
            linear = lookup->form.z_filter == Z_FILTER_LINEAR;
        double at = position(lookup, axis, linear) - (linear ? 0.5 : 0);
        print.first[axis] = (int64_t)floor(at);
        print.next_weight[axis] = linear ? at - floor(at) : 0;
    }
    return print;
}

static void add_level(Blend *blend, Lookup *lookup, unsigned level, double level_weight)
{
    const Sampler *sampler = &lookup->use->sampler;
    bool linear =
        lookup->args[IMAGE_LEVEL] ? sampler->minifies_linearly : sampler->magnifies_linearly;
    Footprint print = footprint(lookup, level, linear);
    for (unsigned corner = 0; corner < 8; corner++) {
        double weight = level_weight;
        int64_t index[3];
        for (unsigned axis = 0; axis < 3; axis++) {
            bool next = corner >> axis & 1;
            index[axis] = print.first[axis] + next;
            weight *= next ? print.next_weight[axis] : 1 - print.next_weight[axis];
        }
        if (weight > 0)
            add_texel(blend, lookup, weight, index);
    }
}

// A lone texel keeps its very bits, and so may be an integer.
static uint32_t blended(const Blend *blend, const Lookup *lookup, unsigned channel)
{
    if (blend->count == 1 || lookup->form.integer)
        return blend->last[channel];
    Reduction reduction = lookup->form.reduction;
    double value = reduction == REDUCE_MIN   ? blend->least[channel]
                   : reduction == REDUCE_MAX ? blend->most[channel]
                                             : blend->sum[channel];
    return f32_bits(isnan(value) ? NAN : (float)value);
}

static void sample(Lookup *lookup, uint32_t result[4], double spread[4])
{
    unsigned level = lookup->args[IMAGE_LEVEL];
    double fraction = lookup->form.blends_levels ? (double)(level % LEVEL_ONE) / LEVEL_ONE : 0;
    Blend blend = {0};
    add_level(&blend, lookup, level / LEVEL_ONE, 1 - fraction);
    if (fraction > 0)
        add_level(&blend, lookup, level / LEVEL_ONE + 1, fraction);
    for (unsigned c = 0; c < 4; c++) {
        result[c] = blended(&blend, lookup, c);
        spread[c] = blend.most[c] - blend.least[c];
    }
}

static void gather(Lookup *lookup, uint32_t result[4], double spread[4])
{
    Footprint print = footprint(lookup, lookup->args[IMAGE_LEVEL] / LEVEL_ONE, true);
    print.first[2] += print.next_weight[2] >= 0.5; // a volume's nearest slice
    unsigned component = lookup->form.component;
    for (unsigned i = 0; i < 4; i++) {
        bool in_row = lookup->use->op.in_row;
        int64_t across = in_row ? (int64_t)i - 1 : gather_corner(i) % 2;
        int64_t down = in_row ? print.next_weight[1] >= 0.5 : gather_corner(i) / 2;
        Blend blend = {0};
        add_texel(&blend, lookup, 1,
                  (int64_t[]){print.first[0] + across, print.first[1] + down, print.first[2]});
        result[i] = blended(&blend, lookup, component);
        // What stands for the missing texel at a cube's corner may be any of the three there.
        spread[i] = 128 * (blend.most[component] - blend.least[component]);
    }
}

static void load(const Lookup *lookup, uint32_t result[4])
{
    Texture *texture = &lookup->use->texture;
    const uint32_t *at = lookup->args + IMAGE_X;
    unsigned level = lookup->args[IMAGE_LEVEL];
    if (level >= texture_planes(texture))
        return;
    const uint32_t *size = texture_level(texture, level)->size;
    if (at[0] < size[0] && at[1] < size[1] && at[2] < size[2])
        texture_read(texture, level, at[0], at[1], at[2], result);
}

static void locate(const Lookup *lookup, uint32_t result[4])
{
    Texture *texture = &lookup->use->texture;
    const uint32_t *at = lookup->args + IMAGE_X;
    unsigned level = lookup->args[IMAGE_LEVEL];
    for (unsigned i = 0; i < lookup->use->op.texels && level < texture_planes(texture); i++) {
        uint64_t offset = texture_offset(texture, level, at[0] + i, at[1], at[2]);
        result[i] = MIN(texture->address % TILING_ALIGNMENT + offset, UINT32_MAX);
    }
}

static void choose_layer(Lookup *lookup)
{
    double layers = lookup->use->texture.layers;
    double z = fmax(nearbyint(float_arg(lookup, IMAGE_Z)), 0);
    if (lookup->form.view == VIEW_LAYERS) {
        lookup->layer = (int)fmin(z, layers - 1);
    } else if (lookup->form.view != VIEW_VOLUME) {
        lookup->face = (int)fmin(fmod(z, 8), CUBE_FACES - 1);
        lookup->layer = CUBE_FACES * (int)fmin(floor(z / 8), layers / CUBE_FACES - 1);
    }
}

static void look_up(Lookup *lookup, uint32_t result[4], double spread[4])
{
    memset(result, 0, 4 * sizeof *result);
    if (lookup->use->op.action == IMAGE_LOCATE)
        locate(lookup, result);
    if (lookup->form.view == VIEW_NOTHING)
        return;
    if (lookup->use->op.action == IMAGE_LOAD) {
        load(lookup, result);
        return;
    }
    choose_layer(lookup);
    (lookup->use->op.action == IMAGE_GATHER ? gather : sample)(lookup, result, spread);
}

void image_read(ImageUse *use, const uint32_t args[IMAGE_ARG_COUNT], uint32_t result[4])
{
    double spread[4];
    look_up(&(Lookup){.use = use, .form = use->form, .args = args}, result, spread);
}

// What f32 arithmetic may lose. A device may take a point sample as a blend with weights of 0.
static double rounding_error(const ImageUse *use, const uint32_t *args, unsigned channel)
{
    if (use->op.action != IMAGE_SAMPLE || use->form.integer)
        return 0;
    ImageUse linear = *use;
    linear.sampler.magnifies_linearly = linear.sampler.minifies_linearly = true;
    linear.sampler.linear_steps = STEPS_NONE;
    uint32_t result[4];
    double spread[4] = {0};
    linear.form.z_filter = Z_FILTER_AS_XY;
    look_up(&(Lookup){.use = &linear, .form = linear.form, .args = args}, result, spread);
    return ldexp(fabsf(f32_from_bits(result[channel])) + spread[channel], -20) + 0x1p-126;
}

// `way` has a ternary digit for each axis, which moves the place by a step.
static TexelBounds bounds_in_way(ImageUse *use, const uint32_t *args, SamplerPrecision precision,
                                 int way, uint32_t result[4])
{
    double step = ldexp(1, -(int)precision.subtexel_bits), weights = 2 * step;
    if (use->form.blends_levels)
        weights = fmax(weights, step + ldexp(1, -(int)precision.mipmap_bits));
    Lookup lookup = {.use = use, .form = use->form, .args = args, .step = step};
    for (int axis = 0, digits = way; axis < 3; axis++, digits /= 3)
        lookup.nudge[axis] = (digits + 1) % 3 - 1;
    TexelBounds bounds = {0};
    look_up(&lookup, result, bounds.reach);
    for (unsigned channel = 0; channel < 4; channel++) {
        bounds.middle[channel] = number_of(use, result[channel]);
        bounds.reach[channel] *= weights + 2 * lookup.imprecision;
    }
    return bounds;
}

TexelBounds image_sure_bounds(ImageUse *use, const uint32_t args[IMAGE_ARG_COUNT],
                              SamplerPrecision precision)
{
    return bounds_in_way(use, args, precision, 0, (uint32_t[4]){0});
}

bool image_tolerates(ImageUse *use, const uint32_t args[IMAGE_ARG_COUNT], unsigned channel,
                     uint32_t value, SamplerPrecision precision, double slack)
{
    slack += rounding_error(use, args, channel);
    for (int way = 0; way < (use->form.view == VIEW_VOLUME ? 27 : 9); way++) {
        uint32_t result[4];
        TexelBounds bounds = bounds_in_way(use, args, precision, way, result);
        double ours = bounds.middle[channel], theirs = number_of(use, value);
        double bound = bounds.reach[channel] + slack;
        bool is_near = fabs(ours - theirs) <= bound || (isnan(theirs) && !isfinite(ours + bound));
        if (result[channel] == value || is_near)
            return true;
    }
    return false;
}
