// Names for a program's resources and inputs.
#include "flow/names.h"

#include "base/bits.h"
#include "launch/pixel.h"
#include "launch/prepare.h"

const char *region_kind(const InputRegion *region)
{
    bool has_data = region->written || region->has_records || region->thread_step;
    return region->use == USE_IMAGE     ? "image"
           : region->use == USE_SAMPLER ? "sampler"
           : region->use == USE_CODE    ? "missing_code"
           : region->holds_bvh          ? "bvh"
           : has_data                   ? "data"
           : region->use == USE_POINTER ? "table"
                                        : "constants";
}

char *region_name(const Usage *usage, const InputRegion *region, const Launch *launch)
{
    const Buffer *given = region->address ? launch_buffer_at(launch, region->address) : NULL;
    if (given && given->kind == BUFFER_USER && !given->captured && !given->invented &&
        (given->address & ADDRESS_MASK) == region->address)
        return alloc_string(given->name);
    const char *kind = region_kind(region);
    unsigned number = 0;
    for (unsigned i = 0; i < region->number; i++) {
        const InputRegion *earlier = usage->regions.items[i];
        number += earlier->use != USE_NONE && !strcmp(region_kind(earlier), kind);
    }
    return number || strcmp(kind, "constants") != 0 ? alloc_printf("%s%u", kind, number)
                                                    : alloc_string(kind);
}

static const char *pixel_vgpr_name(const StageWords *words, unsigned reg)
{
    static const char *const names[PIXEL_INPUT_COUNT][3] = {
        {"sample_i", "sample_j"},
        {"centre_i", "centre_j"},
        {"centroid_i", "centroid_j"},
        {"i_over_w", "j_over_w", "one_over_w"},
        {"linear_sample_i", "linear_sample_j"},
        {"linear_i", "linear_j"},
        {"linear_centroid_i", "linear_centroid_j"},
        {"line_stipple"},
        {"position_x"},
        {"position_y"},
        {"position_z"},
        {"position_w"},
        {"front_face"},
        {"ancillary"},
        {"coverage"},
        {"position_fixed"},
    };
    uint32_t laid_out = words->value[STAGE_PS_INPUT_ENA] | words->value[STAGE_PS_INPUT_ADDR];
    EACH_BIT (input, laid_out & low_bits(PIXEL_INPUT_COUNT)) {
        unsigned within = reg - pixel_input_vgpr(laid_out, input);
        if (within < pixel_input_vgprs(input))
            return names[input][within];
    }
    return NULL;
}

const char *entry_vgpr_name(const Launch *launch, unsigned reg)
{
    static const char *const names[STAGE_COUNT][9] = {
        [STAGE_COMPUTE] = {"thread_x", "thread_y", "thread_z"},
        [STAGE_VERTEX] = {"vertex_index"},
        [STAGE_MERGED] = {"primitive_vertices01", "primitive_vertices23",
                          "primitive_index", [5] = "vertex_index", [8] = "instance_index"},
    };
    if (launch->stage == STAGE_PIXEL)
        return pixel_vgpr_name(&launch->entry.words, reg);
    return reg < COUNT_OF(*names) ? names[launch->stage][reg] : NULL;
}
