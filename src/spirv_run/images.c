// Runs the image ops that need no sampler: fetches, writes, texel pointers and queries.
#include <math.h>

#include "image/encode.h"
#include "image_lane.h"
#include "module/image_formats.h"

const SpirvImage *image_lane_resource(const ImageLane *at, unsigned n)
{
    const ResourceWindow *window = window_of(at->s, argument(at, n));
    return window->kind == WRITTEN_IMAGE ? &at->s->run->launch->images[window->index] : NULL;
}

void image_give_undefined(const ImageLane *at, RemarkKind kind)
{
    remark(at, kind);
    for (unsigned n = 0; n < at->op->results; n++)
        result_row(at->s, at->op, n)->lanes[at->lane] = undefined_value(at->s, 32);
    if (!at->op->results)
        marks_reach_output(at->s, at->marks, at->lane, (RemarkNumber[MARK_KINDS]){0});
}

void image_each_lane(Subgroup *s, const RowOp *op, uint64_t lanes, void (*act)(const ImageLane *))
{
    LaneMarks marks = marks_of_arguments(s, op);
    ImageLane at = {s, op, .access.number = op->number, .marks = &marks};
    s->run->image_ops++;
    s->run->result->step_count += s->span / 4;
    while (lanes) {
        at.lane = take_lane(s, &lanes);
        at.image = image_lane_resource(&at, ARG_IMAGE);
        if (at.image && at.image->texture)
            act(&at);
        else
            image_give_undefined(&at, REMARK_UNBOUND);
    }
    marks_give(s, op, &marks);
}

void image_check_format(const ImageLane *at)
{
    const Texture *texture = at->image->texture;
    TexelFormat own = texture->format, declared = texels_of_image_format(at->access.format);
    ScalarKind kind = own.number == NUMBER_UINT   ? SCALAR_UINT
                      : own.number == NUMBER_SINT ? SCALAR_SINT
                                                  : SCALAR_FLOAT;
    if (texture->levels &&
        (kind != at->access.texels ||
         (declared.data && (declared.data != own.data || declared.number != own.number))))
        remark(at, REMARK_IMAGE_FORMAT);
}

void image_nudge_texel(const ImageLane *at, uint32_t texel[4])
{
    int sign = nudge_sign(at->s->run->controls.nudge, at->op->instruction);
    for (unsigned c = 0; sign && !texel_is_integer(at->image->texture->format) && c < 4; c++) {
        float value = f32_from_bits(texel[c]);
        if (isnormal(value) && fabsf(value) != 1)
            texel[c] += sign;
    }
}

uint32_t image_channel(const ImageLane *at, const uint32_t texel[4], unsigned channel)
{
    const Texture *texture = at->image->texture;
    if (at->access.is_storage || at->image->ignores_selects)
        return texel[channel];
    unsigned select = texture_select(texture, channel);
    uint32_t one = texel_is_integer(texture->format) ? 1 : f32_bits(1);
    return select >= SELECT_X ? texel[select - SELECT_X] : select == SELECT_ONE ? one : 0;
}

void image_give_selected(const ImageLane *at, const uint32_t texel[4])
{
    give(at, (uint32_t[]){image_channel(at, texel, 0), image_channel(at, texel, 1),
                          image_channel(at, texel, 2), image_channel(at, texel, 3)});
}

// False if it's outside the image, which is remarked on.
static bool find_texel(const ImageLane *at, uint32_t *level, uint32_t place[3])
{
    Texture *texture = at->image->texture;
    *level = argument(at, texture->samples > 1 ? ARG_SAMPLE : ARG_LOD);
    bool is_inside = *level < texture_planes(texture);
    for (unsigned axis = 0; is_inside && axis < 3; axis++) {
        place[axis] =
            argument(at, axis == 2 && at->access.axes < 3 ? ARG_LAYER : ARG_PLACE + axis) +
            argument(at, ARG_OFFSET + axis);
        is_inside = place[axis] < texture_level(texture, *level)->size[axis];
    }
    if (!is_inside)
        remark(at, REMARK_OUT_OF_BOUNDS);
    return is_inside;
}

static void fetch(const ImageLane *at)
{
    Texture *texture = at->image->texture;
    uint32_t level, place[3], texel[4] = {0};
    image_check_format(at);
    if (find_texel(at, &level, place)) {
        memset(texture->recent, 0, sizeof texture->recent);
        texture_read(texture, level, place[0], place[1], place[2], texel);
    }
    if (texture->format.number != NUMBER_FLOAT)
        image_nudge_texel(at, texel);
    image_give_selected(at, texel);
}

void rows_fetch(Subgroup *s, const RowOp *op)
{
    image_each_lane(s, op, s->active, fetch);
}

// Past every image's end if there's no such texel, or it can't be stored to.
static uint64_t texel_offset(const ImageLane *at)
{
    Texture *texture = at->image->texture;
    uint32_t level, place[3];
    if (!find_texel(at, &level, place) || !texel_takes_pixels(texture->format))
        return POINTER_OFFSETS;
    return texture_offset(texture, level, place[0], place[1], place[2]);
}

static void write_texel(const ImageLane *at)
{
    const ResourceWindow *window = window_of(at->s, argument(at, ARG_IMAGE));
    TexelFormat format = at->image->texture->format;
    uint64_t offset = texel_offset(at);
    if (offset + texel_bytes(format) > window->size) {
        marks_reach_output(at->s, at->marks, at->lane, (RemarkNumber[MARK_KINDS]){0});
        return;
    }
    uint32_t channels[4];
    uint8_t bytes[TEXEL_MAX_BYTES];
    const uint8_t *order = at->image->written_order;
    image_check_format(at);
    for (unsigned c = 0; c < 4; c++) {
        unsigned component = order ? order[c] : c;
        channels[c] = argument(at, ARG_TEXEL + component);
        if (component >= at->access.written && c < texel_channels(format)) {
            remark(at, REMARK_FEW_COMPONENTS);
            channels[c] = undefined_value(at->s, 32);
        }
    }
    texel_encode(format, at->image->texture->rules, channels, bytes);
    memcpy(window->bytes + offset, bytes, texel_bytes(format));
    record_write(at->s, at->op, window, offset, texel_bytes(format), at->lane, at->marks);
}

void rows_image_write(Subgroup *s, const RowOp *op)
{
    image_each_lane(s, op, s->active & ~s->helpers, write_texel);
}

static void point_at_texel(const ImageLane *at)
{
    uint64_t offset = texel_offset(at);
    result_row(at->s, at->op, 0)->lanes[at->lane] =
        argument(at, ARG_IMAGE) | MIN(offset, POINTER_OFFSETS);
}

void rows_texel_pointer(Subgroup *s, const RowOp *op)
{
    image_each_lane(s, op, s->active, point_at_texel);
}

static void query(const ImageLane *at)
{
    Texture *texture = at->image->texture;
    uint32_t level = argument(at, ARG_LOD), facts[] = {0, 0, 0, texture->levels, texture->samples};
    if (level < texture->levels)
        memcpy(facts, texture_level(texture, level)->size, 3 * sizeof *facts);
    if (level && level >= texture->levels)
        image_give_undefined(at, REMARK_NO_RESULT);
    else
        give(at, facts);
}

void rows_query_image(Subgroup *s, const RowOp *op)
{
    image_each_lane(s, op, s->active, query);
}
