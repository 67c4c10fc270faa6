// Keeping decoded descriptors, planes and texels from one wave's image read to the next's.
#include "sampling.h"

#include "base/hash.h"
#include "cpu/image.h"
#include "engine.h"

static bool suits_vectors(const ImageUse *use)
{
    ImageForm form = use->form;
    return use->op.action == IMAGE_SAMPLE && form.view == VIEW_LAYERS && !use->op.compares &&
           !form.integer && !form.reduction && !form.mirrored && !form.clamped &&
           !form.half_texel_steps;
}

static void decode_bytes(KeptImage *image)
{
    const Texture *texture = &image->use.texture;
    TexelFormat format = texture->format;
    image->has_byte_values =
        format.data == DATA_8 || format.data == DATA_8_8 || format.data == DATA_8_8_8_8;
    if (!image->has_byte_values ||
        (!memcmp(&image->byte_format, &format, sizeof format) &&
         !memcmp(&image->byte_rules, &texture->rules, sizeof texture->rules)))
        return;
    image->byte_format = format;
    image->byte_rules = texture->rules;
    for (int value = 0; value < 256; value++) {
        uint8_t bytes[TEXEL_MAX_BYTES];
        memset(bytes, value, sizeof bytes);
        texel_decode(format, texture->rules, bytes, &image->byte_values[value]);
    }
}

static bool decode(KeptImage *image, const AccessSite *site, const Wave *wave)
{
    Error error;
    image->is_reusable = false;
    if (!machine_image_use(&site->engine->core->machine, site->list, site->uop, wave->scalar,
                           &image->use, &error))
        return false;
    image->is_reusable = image->use.sampler.border != BORDER_FROM_TABLE; // which is in memory
    image->suits_vectors = suits_vectors(&image->use);
    if (!image->suits_vectors)
        return true;
    decode_bytes(image);
    for (size_t i = 0; i < COUNT_OF(image->planes); i++)
        image->planes[i].key = 0;
    for (size_t i = 0; i < COUNT_OF(image->elements); i++)
        image->elements[i].is_filled = false;
    return true;
}

KeptImage *kept_image(const Op *op, const uint8_t *wave)
{
    const AccessSite *site = op->site;
    uint32_t descriptors[IMAGE_X] = {0};
    image_descriptors(site->list, site->uop, ((const Wave *)wave)->scalar, descriptors);
    uint64_t hash = site->uop->imm;
    for (unsigned n = IMAGE_TEXTURE; n < IMAGE_X; n++)
        hash = hash * 31 + descriptors[n];
    KeptImage **slot = &site->engine->images[hash_mix(hash) % KEPT_IMAGES];
    KeptImage *image = *slot = *slot ?: NEW(KeptImage);
    if (!image->is_reusable || image->use.op.imm != site->uop->imm ||
        memcmp(image->descriptors, descriptors, sizeof descriptors) != 0) {
        memcpy(image->descriptors, descriptors, sizeof descriptors);
        return decode(image, site, (const Wave *)wave) ? image : NULL;
    }
    machine_view_texture(&site->engine->core->machine, &image->use.texture);
    return image;
}

const ImagePlane *kept_plane(KeptImage *image, unsigned level, uint32_t layer)
{
    Texture *texture = &image->use.texture;
    level = MIN(level, texture->levels - 1);
    ImagePlane *plane = &image->planes[level];
    if (plane->key == (uint64_t)layer + 1)
        return plane;
    const Level *known = texture_level(texture, level);
    uint64_t start = texture_offset(texture, level, 0, 0, layer), bound = start, all = start;
    *plane = (ImagePlane){(uint64_t)layer + 1, .start = start, .block_mask = known->block_mask};
    for (unsigned axis = 0; axis < 2; axis++) {
        plane->size[axis] = known->size[axis];
        for (unsigned bit = 0; bit < SIDE_BITS; bit++) {
            uint64_t step = known->steps[axis][bit];
            plane->steps[axis][bit] = step;
            bound += texture->tiling.tiled ? step : step * known->size[axis];
            all |= step;
        }
    }
    plane->fits = (bound | all) <= INT32_MAX;
    return plane;
}

const KeptElement *kept_element(KeptImage *image, uint32_t offset)
{
    const Texture *texture = &image->use.texture;
    KeptElement *element = &image->elements[(offset * 0x9E3779B1U >> 16) % KEPT_ELEMENTS];
    if (!element->is_filled ||
        memcmp(element->bytes, texture->bytes + offset, texture->element_bytes) != 0) {
        element->is_filled = true;
        memcpy(element->bytes, texture->bytes + offset, texture->element_bytes);
        texel_decode(texture->format, texture->rules, element->bytes, element->texels);
    }
    return element;
}

void read_image_lane(KeptImage *image, const Op *op, const uint8_t *wave, unsigned lane,
                     uint32_t results[OP_RESULTS][MAX_LANES])
{
    uint32_t args[IMAGE_ARG_COUNT], texel[OP_RESULTS];
    for (unsigned n = IMAGE_X; n < IMAGE_ARG_COUNT; n++)
        args[n] = get32(image_row(op, wave, n) + 4 * lane);
    image_read(&image->use, args, texel);
    for (unsigned n = 0; n < OP_RESULTS; n++)
        results[n][lane] = texel[n];
}
