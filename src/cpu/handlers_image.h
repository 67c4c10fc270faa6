// The vector handler for image reads. It takes the usual samples a vector of lanes at a time, by
// the very steps of image/filter.c, and leaves that the lanes that meet anything unusual.
#pragma once

#include "handlers_float.h"
#include "handlers_integer.h"
#include "sampling.h"

enum { LEVEL_STEPS = 256, BLOCK_SIDE_BITS = 2 };

// A vector of lanes' samples.
typedef struct {
    KeptImage *image;
    Vec place[2], offsets;
    Vec unusual; // a condition
    Doubles sums[4];
} Samples;

// The two texels that a filter takes along an axis.
typedef struct {
    Vec index[2];
    Vec sum[2], flips[2]; // what each does to an address
    Doubles weights[2];
} AxisTexels;

INLINE Doubles product(Doubles a, Doubles b)
{
    return (Doubles){a.first * b.first, a.second * b.second};
}

INLINE FloatVec as_floats(Vec small)
{
    return __builtin_convertvector((SignedVec)small, FloatVec);
}

// Gives the first texel, and in `weight` that of the next.
INLINE DoubleVec first_texel(DoubleVec at, PlaceSteps steps, bool linear, DoubleVec *weight)
{
    if (steps == STEPS_DOWN)
        at = whole64(at * 256, ROUND_DOWN) / 256;
    else if (steps == STEPS_NEAREST)
        at = whole64(at * 256, ROUND_EVEN) / 256;
    at -= linear ? 0.5 : 0;
    DoubleVec first = whole64(at, ROUND_DOWN);
    *weight = linear ? at - first : (DoubleVec){0};
    return first;
}

INLINE Vec wrapped(Samples *samples, Wrap wrap, Vec index, uint32_t size)
{
    uint32_t period = wrap == WRAP_MIRROR ? 2 * size : size;
    switch (wrap) {
    case WRAP_REPEAT:
    case WRAP_MIRROR:
        if (period & (period - 1))
            index -= period * (Vec) __builtin_convertvector(
                                  whole32(as_floats(index) / (float)period, ROUND_DOWN), SignedVec);
        else
            index &= period - 1;
        return min_unsigned(index, 2 * size - 1 - index);
    case WRAP_CLAMP: index &= ~sign_fill(index); break;
    case WRAP_MIRROR_ONCE: index ^= sign_fill(index); break;
    default: samples->unusual |= (Vec)(index >= size); break;
    }
    return min_unsigned(index, splat(size - 1));
}

// As texture_offset does.
INLINE void address_part(const Texture *texture, const ImagePlane *plane, unsigned axis, Vec index,
                         Vec *sum_out, Vec *flips_out)
{
    unsigned shift = texel_is_compressed(texture->format) ? BLOCK_SIDE_BITS : 0;
    const uint32_t *step = plane->steps[axis];
    index >>= shift;
    Vec sum = texture->tiling.tiled ? splat(0) : index * *step, flips = {0};
    for (uint32_t last = texture->tiling.tiled ? (plane->size[axis] - 1) >> shift : 0; last;
         last >>= 1, index >>= 1) {
        Vec taken = sign_fill(index << 31) & *step++;
        sum += taken & ~plane->block_mask;
        flips ^= taken;
    }
    *sum_out = sum;
    *flips_out = flips;
}

INLINE void find_axis(Samples *samples, const ImagePlane *plane, unsigned axis, bool linear,
                      AxisTexels *texels)
{
    const ImageUse *use = &samples->image->use;
    float scale = use->form.unnormalized ? 1 : (float)plane->size[axis];
    // Near enough that an index is exact in f32.
    Vec is_near = (Vec)((FloatVec)(samples->place[axis] & INT32_MAX) * scale < 0x1p22F);
    samples->unusual |= ~is_near;
    Doubles at = to_doubles((FloatVec)(samples->place[axis] & is_near));
    Doubles offset =
        to_doubles(as_floats((Vec)((SignedVec)(samples->offsets << (26 - 8 * axis)) >> 26)));
    PlaceSteps steps = linear ? use->sampler.linear_steps : use->sampler.point_steps;
    Doubles next,
        first = {
            first_texel(at.first * (double)scale + offset.first, steps, linear, &next.first),
            first_texel(at.second * (double)scale + offset.second, steps, linear, &next.second)};
    texels->weights[0] = (Doubles){1 - next.first, 1 - next.second};
    texels->weights[1] = next;
    Vec index = (Vec) __builtin_convertvector(to_floats(first), SignedVec);
    for (unsigned n = 0; n <= linear; n++) {
        texels->index[n] = wrapped(samples, use->sampler.wrap[axis], index + n, plane->size[axis]);
        address_part(&use->texture, plane, axis, texels->index[n], &texels->sum[n],
                     &texels->flips[n]);
    }
}

INLINE void fetch_elements(Samples *samples, Vec offsets, Vec x, Vec y, Vec channels[4])
{
    KeptImage *image = samples->image;
    const Texture *texture = &image->use.texture;
    uint32_t rows[4][WIDTH];
    Vec within = texel_is_compressed(texture->format) ? y % 4 * 4 + x % 4 : splat(0);
    ROLLED
    for (unsigned lane = 0; lane < WIDTH; lane++) {
        const uint32_t *texel = kept_element(image, offsets[lane])->texels[within[lane]];
        UNROLLED
        for (unsigned c = 0; c < 4; c++)
            rows[c][lane] = texel[c];
    }
    memcpy(channels, rows, sizeof rows);
    // A lone texel keeps a zero's sign, which a sum loses.
    for (unsigned c = 0; c < 4; c++)
        samples->unusual |= (Vec)(channels[c] == 0x80000000);
}

// Channels that the format lacks repeat the others, or don't depend on the byte.
INLINE void fetch_bytes(const KeptImage *image, Vec offsets, Vec channels[4])
{
    const Texture *texture = &image->use.texture;
    if (texture->element_bytes == 4 && texture->format.number == NUMBER_UNORM) {
        Vec texels = gather(texture->bytes, offsets);
        UNROLLED
        for (unsigned c = 0; c < 4; c++)
            channels[c] = (Vec)(as_floats(texels >> 8 * c & 255) / 255);
        return;
    }
    Vec texels = gather(texture->bytes, offsets);
    ROLLED
    for (unsigned c = 0; c < 4; c++)
        channels[c] = gather((const uint8_t *)&image->byte_values[0][c],
                             (texels >> 8 * (c & (texture->element_bytes - 1)) & 255) *
                                 (uint32_t)sizeof *image->byte_values);
}

INLINE void add_level(Samples *samples, const ImagePlane *plane, bool linear, FloatVec level_weight)
{
    const Texture *texture = &samples->image->use.texture;
    uint32_t bytes = MAX(texture->element_bytes, 4); // that a fetch reads
    if (!plane->fits || texture->size < bytes) {
        samples->unusual = splat(UINT32_MAX);
        return;
    }
    Vec last = splat(MIN(texture->size - bytes, INT32_MAX));
    uint32_t mask = texture->tiling.tiled ? plane->block_mask : 0;
    AxisTexels x, y;
    find_axis(samples, plane, 0, linear, &x);
    find_axis(samples, plane, 1, linear, &y);
    ROLLED
    for (unsigned corner = 0; corner <= 3U * linear; corner++) {
        unsigned right = corner % 2, below = corner / 2;
        Vec wanted = ((plane->start & ~mask) + x.sum[right] + y.sum[below]) |
                     ((plane->start ^ x.flips[right] ^ y.flips[below]) & mask);
        Vec offsets = min_unsigned(wanted, last), channels[4];
        samples->unusual |= (Vec)(offsets != wanted);
        if (samples->image->has_byte_values)
            fetch_bytes(samples->image, offsets, channels);
        else
            fetch_elements(samples, offsets, x.index[right], y.index[below], channels);
        Doubles weight =
            product(product(to_doubles(level_weight), x.weights[right]), y.weights[below]);
        UNROLLED
        for (unsigned c = 0; c < 4; c++) {
            Doubles part = product(weight, to_doubles((FloatVec)channels[c]));
            samples->sums[c].first += part.first;
            samples->sums[c].second += part.second;
        }
    }
}

// Samples those of `lanes` that have the first one's level, filter and layer, and returns them.
// `done` gains the ones whose results are right.
UNCHECKED TARGET static uint32_t sample_alike(KeptImage *image, const Op *op, const uint8_t *wave,
                                              unsigned base, uint32_t lanes,
                                              uint32_t results[OP_RESULTS][MAX_LANES],
                                              uint64_t *done)
{
    const ImageUse *use = &image->use;
    const uint8_t *from = wave + 4 * (size_t)base;
    unsigned first = __builtin_ctz(lanes);
    Vec levels = load(image_row(op, from, IMAGE_LEVEL)), layers = {0};
    if (use->texture.layers > 1)
        layers = min_unsigned(
            truncated(whole32((FloatVec)load(image_row(op, from, IMAGE_Z)), ROUND_EVEN), false),
            splat(use->texture.layers - 1));
    uint32_t level = levels[first], layer = layers[first];
    lanes &= true_lanes((Vec)((levels / LEVEL_STEPS == level / LEVEL_STEPS) & (layers == layer) &
                              (level ? levels != 0 : levels == 0)));

    Samples samples;
    samples.image = image;
    samples.place[0] = load(image_row(op, from, IMAGE_X));
    samples.place[1] = load(image_row(op, from, IMAGE_Y));
    samples.offsets = load(image_row(op, from, IMAGE_OFFSETS));
    samples.unusual = splat(0);
    UNROLLED
    for (unsigned c = 0; c < 4; c++) // an initialiser would be a slow memset
        samples.sums[c] = (Doubles){0};
    bool linear = level ? use->sampler.minifies_linearly : use->sampler.magnifies_linearly;
    FloatVec fraction =
        as_floats(levels & (use->form.blends_levels ? LEVEL_STEPS - 1 : 0)) / LEVEL_STEPS;
    unsigned count = lanes & true_lanes((Vec)(fraction > 0)) ? 2 : 1;
    ROLLED
    for (unsigned n = 0; n < count; n++)
        add_level(&samples, kept_plane(image, level / LEVEL_STEPS + n, layer), linear,
                  n ? fraction : 1 - fraction);

    UNROLLED
    for (unsigned c = 0; c < 4; c++) {
        Vec channel = (Vec)to_floats(samples.sums[c]);
        samples.unusual |= either_is_nan(channel, channel); // perhaps from a texel with no weight
        store_masked((uint8_t *)&results[c][base], lanes, 0, channel);
    }
    *done |= (uint64_t)(lanes & ~true_lanes(samples.unusual)) << base;
    return lanes;
}

TARGET static Exit *read_image(const Op *op, uint8_t *wave)
{
    uint64_t written = get_lanes(op, wave + op->mask), done = 0;
    uint64_t acting = get_lanes(op, wave + op->sources[0]);
    KeptImage *image = acting ? kept_image(op, wave) : NULL;
    if (acting && !image)
        return &op->site->exit;
    acting &= written;
    // The results may be the rows of the sources.
    uint32_t results[OP_RESULTS][MAX_LANES] __attribute__((aligned(VECTOR_BYTES))) = {0};
    for (unsigned base = 0; acting && image->suits_vectors && base < MAX_LANES; base += WIDTH)
        for (uint32_t lanes = acting >> base & low_bits(WIDTH); lanes;)
            lanes &= ~sample_alike(image, op, wave, base, lanes, results, &done);
    EACH_BIT (lane, acting & ~done)
        read_image_lane(image, op, wave, lane, results);
    for (unsigned n = 0; n < OP_RESULTS; n++)
        copy_row(wave + op->results[n], results[n], written);
    NEXT_OP;
}
