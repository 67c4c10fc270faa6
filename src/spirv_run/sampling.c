// Runs samples and gathers. Vulkan's rules choose the level and the coordinates, and the guest's
// texture unit does the filtering, so that the two sides can't differ in that.
#include <math.h>

#include "image/sampler.h"
#include "image_lane.h"
#include "isa/descriptor.h"

enum { LEVEL_ONE = 256, CUBE_FACES = 6, CUBE_STRIDE = 8, LARGEST_COORDINATE = 1 << 15 };
enum { WIDEST_BIAS = 15 * LEVEL_ONE }; // that desktop GPUs take

// An image and a sampler, decoded for one kind of op. Levels are in 256ths.
typedef struct {
    ImageUse use;
    int bias, least, most, image_least;
    unsigned mip_filter;
    uint64_t last_op;
} Sampling;

static int level_field(Arch arch, DescriptorField id, const uint32_t *words)
{
    return (int)field_read(arch, id, words);
}

static bool decode_sampling(Sampling *sampling, const SpirvImage *sampler, Error *error)
{
    const Texture *texture = &sampling->use.texture;
    const uint32_t *words = sampler->sampler;
    Arch arch = texture->arch;
    sampling->bias = (int)sign_extend(field_read(arch, SSHARP_lod_bias, words), 14);
    sampling->least = level_field(arch, SSHARP_min_lod, words);
    sampling->most = level_field(arch, SSHARP_max_lod, words);
    sampling->image_least = level_field(arch, TSHARP_min_lod, texture->words) -
                            level_field(arch, TSHARP_base_level, texture->words) * LEVEL_ONE;
    sampling->mip_filter = field_read(arch, SSHARP_mip_filter, words);
    if (!image_use_decode(&sampling->use, words, error))
        return false;
    if (sampling->use.sampler.border == BORDER_FROM_TABLE)
        memcpy(sampling->use.sampler.border_colour, sampler->border_colour,
               sizeof sampler->border_colour);
    return true;
}

// NULL if the lane has been dealt with.
static Sampling *sampling_for(const ImageLane *at)
{
    SpirvRunner *run = at->s->run;
    const SpirvImage *sampler = image_lane_resource(at, ARG_SAMPLER);
    if (!sampler) {
        image_give_undefined(at, REMARK_UNBOUND);
        return NULL;
    }
    uint64_t key = (uint64_t)(at->image - run->launch->images) << 32 |
                   (uint64_t)(sampler - run->launch->images) << 3 | at->access.gathers << 2 |
                   at->access.compares << 1 | (at->access.dim == SpvDimRect);
    Sampling *sampling = map_get(&run->samplings, key);
    if (!sampling) {
        sampling = NEW(Sampling);
        sampling->use.texture = *at->image->texture;
        sampling->use.op = (ImageOp){.action = at->access.gathers ? IMAGE_GATHER : IMAGE_SAMPLE,
                                     .compares = at->access.compares,
                                     .offsets = true,
                                     .unnormalized = at->access.dim == SpvDimRect};
        if (!decode_sampling(sampling, sampler, &(Error){0})) {
            free(sampling);
            image_give_undefined(at, REMARK_NO_RESULT);
            return NULL;
        }
        map_put(&run->samplings, key, sampling);
    }
    if (sampling->last_op != run->image_ops) // any store may have changed its bytes
        memset(sampling->use.texture.recent, 0, sizeof sampling->use.texture.recent);
    sampling->last_op = run->image_ops;
    return sampling;
}

// A coordinate as the texture unit takes it.
static float bounded(float x)
{
    return isnan(x) ? 0 : fminf(fmaxf(x, -LARGEST_COORDINATE), LARGEST_COORDINATE);
}

static void direction_of(const ImageLane *at, unsigned first, double direction[3])
{
    for (unsigned axis = 0; axis < 3; axis++)
        direction[axis] = real(at, first + axis);
}

// A cube may be bound as a 2D array of its faces. It's still filtered as a cube.
static void find_place(const ImageLane *at, const Sampling *sampling, float place[3])
{
    const Texture *texture = &sampling->use.texture;
    for (unsigned axis = 0; axis < 3; axis++)
        place[axis] = real(at, axis == 2 && at->access.axes < 3 ? ARG_LAYER : ARG_PLACE + axis);
    unsigned layer = (unsigned)fmaxf(nearbyintf(bounded(place[2])), 0);
    if (at->access.dim == SpvDimCube) {
        double direction[3];
        direction_of(at, ARG_PLACE, direction);
        CubePlace on_cube = cube_place(direction);
        place[0] = (float)on_cube.at[0];
        place[1] = (float)on_cube.at[1];
        layer = on_cube.face +
                CUBE_FACES * (unsigned)fmaxf(nearbyintf(bounded(real(at, ARG_LAYER))), 0);
        place[2] = (float)layer;
    } else {
        layer = MIN(layer, texture->layers - 1);
    }
    if (texture->type == TEXTURE_CUBE) {
        unsigned spaced = layer / CUBE_FACES * CUBE_STRIDE + layer % CUBE_FACES;
        place[0] += 1;
        place[1] += 1;
        place[2] = (float)spaced;
    }
}

// A point on the cube's surface, so that a step onto another face has a length.
static void lift_onto_cube(float place[3])
{
    unsigned face = MIN((unsigned)place[2] % CUBE_STRIDE, CUBE_FACES - 1);
    const float along[] = {place[0] - 1.5F, place[1] - 1.5F, 0.5F};
    for (unsigned axis = 0; axis < 3; axis++) {
        double unit[3] = {0}, axes[3];
        unit[axis] = 1;
        cube_face_axes(face, unit, axes);
        place[axis] = (float)(axes[0] * along[0] + axes[1] * along[1] + axes[2] * along[2]);
    }
}

// From the quad's top left to the next across and down. Gives the lanes that this took.
static uint64_t steps_in_quad(const ImageLane *at, const Sampling *sampling, float steps[2][3])
{
    ImageLane corner = *at;
    float places[3][3];
    for (unsigned i = 0; i < 3; i++) {
        corner.lane = MIN((at->lane & ~3U) + i, at->s->size - 1);
        find_place(&corner, sampling, places[i]);
        if (sampling->use.texture.type == TEXTURE_CUBE)
            lift_onto_cube(places[i]);
        for (unsigned axis = 0; i && axis < 3; axis++)
            steps[i - 1][axis] = places[i][axis] - places[0][axis];
    }
    return UINT64_C(7) << (at->lane & ~3U);
}

// A direction's gradient becomes that of the place on its face.
static void given_steps(const ImageLane *at, float steps[2][3])
{
    for (unsigned way = 0; way < 2; way++) {
        double step[3], direction[3], place[3], change[3];
        direction_of(at, ARG_GRADIENTS + 3 * way, step);
        if (at->access.dim == SpvDimCube) {
            direction_of(at, ARG_PLACE, direction);
            cube_face_axes(cube_place(direction).face, direction, place);
            cube_face_axes(cube_place(direction).face, step, change);
            for (unsigned axis = 0; axis < 3; axis++)
                step[axis] = (change[axis] - place[axis] * change[2] / place[2]) / place[2] / 2;
        }
        for (unsigned axis = 0; axis < 3; axis++)
            steps[way][axis] = (float)step[axis];
    }
}

// Vulkan leaves the rounding open, so this has the guest's.
static int in_256ths(const Sampling *sampling, float level)
{
    bool rounds = rule_holds(sampling->use.texture.arch, RULE_LEVEL_ROUNDING);
    return (int)(rounds ? nearbyintf(level * LEVEL_ONE) : level * LEVEL_ONE);
}

static int detail_of_steps(Sampling *sampling, float steps[2][3])
{
    Texture *texture = &sampling->use.texture;
    const uint32_t *size = texture_level(texture, 0)->size;
    bool is_cube = texture->type == TEXTURE_CUBE;
    float longest = 0x1p-64F;
    for (unsigned way = 0; way < 2; way++) {
        float sum = 0;
        for (unsigned axis = 0; axis < (is_cube || texture->type == TEXTURE_3D ? 3 : 2); axis++) {
            float scale = sampling->use.form.unnormalized ? 1 : (float)size[is_cube ? 0 : axis];
            sum += steps[way][axis] * scale * (steps[way][axis] * scale);
        }
        longest = sum <= longest ? longest : fminf(sum, 0x1p64F);
    }
    return in_256ths(sampling, log2f(longest) / 2);
}

static int fixed_level(const Sampling *sampling, float level)
{
    return isnan(level) ? 0 : in_256ths(sampling, fminf(fmaxf(level, -64), 64));
}

// Neighbours count only where the level can change the result.
static void depend_on_quad(const ImageLane *at, const Sampling *sampling, uint64_t lanes)
{
    const ImageUse *use = &sampling->use;
    if (at->op->run == rows_sample && use->texture.levels < 2 &&
        use->sampler.magnifies_linearly == use->sampler.minifies_linearly)
        return;
    if (lanes & ~at->s->active)
        remark(at, REMARK_INACTIVE_LANE);
    for (unsigned n = ARG_PLACE; n < ARG_LAYER; n++)
        marks_spread(at->s, at->marks, &argument_row(at->s, at->op, n)->marks,
                     lanes & at->s->active, lane_bit_of(at->lane));
}

static int level_of_detail(const ImageLane *at, Sampling *sampling)
{
    int detail = sampling->bias + fixed_level(sampling, real(at, ARG_LOD));
    float steps[2][3];
    if (at->access.lod == LOD_BASE)
        return 0;
    if (abs(at->access.lod == LOD_GIVEN ? sampling->bias : detail) > WIDEST_BIAS)
        remark(at, REMARK_WIDE_BIAS);
    if (at->access.lod == LOD_GIVEN || !sampling->use.texture.levels)
        return detail;
    if (at->access.lod == LOD_FROM_QUAD)
        depend_on_quad(at, sampling, steps_in_quad(at, sampling, steps));
    else
        given_steps(at, steps);
    return detail + detail_of_steps(sampling, steps);
}

// As IMAGE_LEVEL has it: 0 only where the image is magnified.
static int level_for(const ImageLane *at, const Sampling *sampling, int detail)
{
    if (at->access.lod == LOD_BASE)
        return 0;
    int least = MAX(sampling->least, fixed_level(sampling, real(at, ARG_LEAST_LOD)));
    if (least > sampling->most)
        remark(at, REMARK_CROSSED_BOUNDS);
    detail = MAX(MIN(MAX(detail, least), sampling->most), sampling->image_least);
    int level = sampling->mip_filter == MIP_FILTER_NONE    ? 0
                : sampling->mip_filter == MIP_FILTER_POINT ? (detail + LEVEL_ONE / 2) & -LEVEL_ONE
                                                           : detail;
    level = MIN(level, ((int)sampling->use.texture.levels - 1) * LEVEL_ONE);
    return detail ? MAX(level, 1) : 0;
}

// Vulkan lets a place be off by a little of a texel, and a level of detail by much more.
static int nudge_sample(const ImageLane *at, Sampling *sampling, float place[3])
{
    Texture *texture = &sampling->use.texture;
    unsigned nudge = at->s->run->controls.nudge;
    uint64_t where = 4 * (uint64_t)at->op->instruction;
    if (!nudge || !texture->levels)
        return 0;
    int detail = level_of_detail(at, sampling);
    unsigned level =
        MIN((unsigned)level_for(at, sampling, detail) / LEVEL_ONE + 1, texture->levels - 1);
    for (unsigned axis = 0; axis < (texture->type == TEXTURE_3D ? 3 : 2); axis++)
        place[axis] += (float)nudge_sign(nudge, where + axis) / 128 /
                       (float)texture_level(texture, level)->size[axis];
    return nudge_sign(nudge, where + 3) * (at->access.lod <= LOD_GIVEN ? 4 : LEVEL_ONE / 2);
}

// A comparison's result takes the place of a depth, which is a texel's only channel.
static void give_swizzled(const ImageLane *at, uint32_t results[4], unsigned gathered)
{
    if (!at->access.gathers && !at->access.compares) {
        image_give_selected(at, results);
        return;
    }
    for (uint32_t *x = results; x < results + 4; x++)
        *x = image_channel(at,
                           at->access.compares ? (uint32_t[]){*x, 0, 0, f32_bits(1)}
                                               : (uint32_t[]){*x, *x, *x, *x},
                           gathered);
    give(at, results);
}

static void sample(const ImageLane *at)
{
    Sampling *sampling = sampling_for(at);
    if (!sampling)
        return;
    ImageUse *use = &sampling->use;
    uint32_t args[IMAGE_ARG_COUNT] = {0}, texel[4];
    float place[3];
    find_place(at, sampling, place);
    int detail = level_of_detail(at, sampling) + nudge_sample(at, sampling, place);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (bounded(place[axis]) != place[axis])
            remark(at, REMARK_FAR_PLACE);
        args[IMAGE_X + axis] = f32_bits(bounded(place[axis]));
        args[IMAGE_OFFSETS] |= (argument(at, ARG_OFFSET + axis) & 0x3F) << 8 * axis;
    }
    float reference = real(at, ARG_REFERENCE);
    args[IMAGE_REFERENCE] =
        isnan(reference) && !use->sampler.sees_unordered ? 0 : f32_bits(reference);
    args[IMAGE_LEVEL] = level_for(at, sampling, detail);
    uint32_t channel = argument(at, ARG_COMPONENT);
    if (channel > 3) {
        image_give_undefined(at, REMARK_NO_RESULT);
        return;
    }
    use->form.component =
        at->access.compares ? 0 : image_channel(at, (uint32_t[]){0, 1, 2, 3}, channel) % 4;
    image_read(use, args, texel);
    image_nudge_texel(at, texel);
    image_check_format(at);
    if (use->form.view == VIEW_NOTHING && use->texture.levels) // it has no depths to compare
        remark(at, REMARK_IMAGE_FORMAT);
    give_swizzled(at, texel, channel);
}

void rows_sample(Subgroup *s, const RowOp *op)
{
    image_each_lane(s, op, s->active, sample);
}

static void query_lod(const ImageLane *at)
{
    Sampling *sampling = sampling_for(at);
    if (!sampling)
        return;
    int detail = level_of_detail(at, sampling) + nudge_sample(at, sampling, (float[3]){0});
    int level = level_for(at, sampling, detail);
    give(at, (uint32_t[]){f32_bits(level > 1 ? (float)level / LEVEL_ONE : 0),
                          f32_bits((float)detail / LEVEL_ONE)});
}

void rows_query_lod(Subgroup *s, const RowOp *op)
{
    image_each_lane(s, op, s->active, query_lod);
}
