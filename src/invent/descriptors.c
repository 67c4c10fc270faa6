// The pointer or descriptor that stands for a region.
#include "invention.h"
#include "isa/bvh.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

enum { UNIFIED_FORMATS = 256, PLAIN_LEVELS = 3, IMAGE_SIDE_MAX = 128 };
enum { MULTISAMPLED_SIDE_MAX = 30 }; // a layer is then one block of tiles

static const DescriptorRule *rule_at(const Invention *invention, uint32_t pc)
{
    VEC_EACH (rule, &invention->options.rules)
        if (rule->pc == pc)
            return rule;
    return NULL;
}

void constrain_region(void *invention, InputRegion *region, uint32_t pc)
{
    const DescriptorRule *rule = rule_at(invention, pc);
    if (!rule || region->use < USE_BUFFER)
        return;
    if (rule->has_stride && !region->has_stride) {
        region->has_stride = true;
        region->stride = rule->stride;
    }
    region->has_records |= rule->adds_lane;
    if (rule->has_format && !region->has_format) {
        region->has_format = true;
        region->format = rule->format;
    }
}

const DescriptorRule *region_rule(const Invention *invention, const InputRegion *region)
{
    const DescriptorRule *rule = NULL;
    VEC_EACH (pc, &region->pcs)
        rule = rule ? rule : rule_at(invention, *pc);
    return rule;
}

// What the rules of all its instructions say together.
static DescriptorRule merged_rule(const Invention *invention, const InputRegion *region)
{
    DescriptorRule all = {0};
    VEC_EACH (pc, &region->pcs) {
        const DescriptorRule *rule = rule_at(invention, *pc);
        if (!rule)
            continue;
        if (rule->has_number)
            all.has_number = true, all.format = rule->format;
        if (rule->has_selects)
            all.has_selects = true, memcpy(all.selects, rule->selects, sizeof all.selects);
        if (rule->swizzled)
            all.element_size = rule->element_size, all.index_stride = rule->index_stride;
        all.swizzled |= rule->swizzled;
        all.adds_lane |= rule->adds_lane;
        all.unnormalized |= rule->unnormalized;
        all.degamma |= rule->degamma;
        all.type = MAX(all.type, rule->type);
    }
    return all;
}

static bool holds_integers(const InputRegion *region)
{
    bool integers = false, floats = region->sampled || region->compared;
    VEC_EACH (field, &region->fields) {
        Use use = (*field)->use;
        floats |= use == USE_FLOAT;
        integers |= use > USE_COPIED && use != USE_FLOAT;
    }
    return region->atomic || (integers && !floats);
}

// Channels of 32 bits let the most of a result show.
TexelFormat region_format(const Invention *invention, const InputRegion *region)
{
    if (region->has_format)
        return region->format;
    DescriptorRule rule = merged_rule(invention, region);
    bool is_image = region->use == USE_IMAGE;
    bool has_one = is_image ? region->atomic || region->compared : !region->formatted;
    unsigned number =
        holds_integers(region) && (is_image || region->formatted) ? NUMBER_UINT : NUMBER_FLOAT;
    number = rule.has_number ? rule.format.number : number;
    bool is_wide = number == NUMBER_FLOAT || number == NUMBER_UINT || number == NUMBER_SINT;
    uint32_t stride = is_image ? 0 : region_stride(region);
    unsigned data = !is_wide                            ? DATA_8_8_8_8
                    : has_one || (stride && stride < 8) ? DATA_32
                    : stride && stride < 12             ? DATA_32_32
                    : stride && stride < 16             ? DATA_32_32_32
                                                        : DATA_32_32_32_32;
    return (TexelFormat){data, number};
}

static void put(Arch arch, DescriptorField id, uint32_t *words, uint64_t value)
{
    field_write(arch, id, words, value, &(Error){0});
}

static void put_selects(Arch arch, DescriptorField first, const DescriptorRule *rule,
                        uint32_t *words)
{
    for (unsigned i = 0; i < 4 && rule->has_selects; i++)
        put(arch, first + i, words, rule->selects[i]);
}

static unsigned unified_number(TexelFormat format)
{
    for (unsigned code = 0; code < UNIFIED_FORMATS; code++) {
        TexelFormat found = texel_format_from_unified(code);
        if (found.data == format.data && found.number == format.number)
            return code;
    }
    return 0;
}

// A target has only one of the two ways to state a format, and ignores the other.
static void describe_buffer(const Invention *invention, const InputRegion *region, uint32_t size,
                            RegionCopy *copy)
{
    Arch arch = invention->target.arch;
    DescriptorRule rule = merged_rule(invention, region);
    TexelFormat format = region_format(invention, region);
    uint32_t stride = region_stride(region), *words = copy->words;
    descriptor_defaults(arch, DESCRIPTOR_BUFFER, words);
    put(arch, VSHARP_base_address, words, copy->address);
    put(arch, VSHARP_stride, words, region->code_strides ? 0 : stride);
    put(arch, VSHARP_num_records, words, size / MAX(stride, 1));
    put(arch, VSHARP_format, words, unified_number(format));
    put(arch, VSHARP_data_format, words, format.data);
    put(arch, VSHARP_num_format, words, format.number);
    for (unsigned i = texel_bytes(format) ? texel_channels(format) : 4; i < 4 && region->formatted;
         i++)
        put(arch, VSHARP_dst_sel_x + i, words, i == 3 ? SELECT_ONE : SELECT_ZERO);
    put_selects(arch, VSHARP_dst_sel_x, &rule, words);
    put(arch, VSHARP_swizzle_enable, words, rule.swizzled);
    put(arch, VSHARP_element_size, words, rule.element_size);
    put(arch, VSHARP_index_stride, words, rule.index_stride);
    put(arch, VSHARP_add_tid_enable, words, rule.adds_lane);
    if (stride)
        put(arch, VSHARP_oob_select, words, CHECK_INDEX);
}

static void add_format_name(TexelFormat format, Text *name)
{
    Arch arch = 0;
    while (has_unified_formats(target_rules(arch)))
        arch++;
    uint32_t words[8] = {0};
    put(arch, TSHARP_data_format, words, format.data);
    put(arch, TSHARP_num_format, words, format.number);
    field_print(field_of(arch, TSHARP_data_format), words, name);
    text_add(name, "_");
    field_print(field_of(arch, TSHARP_num_format), words, name);
}

// No two sides are equal, so that a swap shows. One that threads address has a texel for each.
static TextureShape image_shape(const Invention *invention, const InputRegion *region,
                                TextureType type)
{
    bool multisampled = type >= TEXTURE_2D_MSAA;
    TextureShape shape = {type, .size = {16, 8, 1},
                          .levels = region->has_levels && !multisampled ? PLAIN_LEVELS : 1};
    for (unsigned axis = 0; axis < 2 && !region->sampled && !region->compared; axis++) {
        uint32_t threads = MIN(launch_extent(&invention->settled, 1 << axis),
                               multisampled ? MULTISAMPLED_SIDE_MAX : IMAGE_SIDE_MAX);
        bool is_compute = invention->settled.stage == STAGE_COMPUTE;
        shape.size[axis] = MAX(shape.size[axis] + 4, is_compute ? threads + 2 - axis : 0);
    }
    if (type == TEXTURE_1D || type == TEXTURE_1D_ARRAY)
        shape.size[1] = 1;
    if (type == TEXTURE_CUBE)
        shape.size[0] = shape.size[1] = 8;
    bool is_flat = type == TEXTURE_1D || type == TEXTURE_2D || type == TEXTURE_2D_MSAA;
    shape.size[2] = type == TEXTURE_CUBE ? 6 : is_flat ? 1 : 4;
    return shape;
}

bool describe_image(const Invention *invention, const InputRegion *region, Texture *texture)
{
    Arch arch = invention->target.arch;
    Error unused;
    if (region->address)
        return texture_decode(texture, arch, region->tsharp, &unused);
    DescriptorRule rule = merged_rule(invention, region);
    TextureType type = rule.type ? rule.type : region->type ? region->type : TEXTURE_2D;
    TextureShape shape = image_shape(invention, region, type);
    Text name = {0};
    add_format_name(region_format(invention, region), &name);
    shape.format = text_string(&name);
    bool made = texture_create(texture, arch, &shape, &unused);
    text_free(&name);
    put_selects(arch, TSHARP_dst_sel_x, &rule, texture->words);
    return made;
}

static void describe_sampler(const Invention *invention, const InputRegion *region, uint32_t *words)
{
    enum { POINT = 1, CLAMP = 2, LESS_OR_EQUAL = 3 };
    Arch arch = invention->target.arch;
    DescriptorRule rule = merged_rule(invention, region);
    descriptor_defaults(arch, DESCRIPTOR_SAMPLER, words);
    put(arch, SSHARP_mip_filter, words, rule.unnormalized ? 0 : POINT);
    put(arch, SSHARP_depth_compare_func, words, LESS_OR_EQUAL);
    put(arch, SSHARP_force_unnormalized, words, rule.unnormalized);
    put(arch, SSHARP_force_degamma, words, rule.degamma);
    for (unsigned axis = 0; axis < 3 && rule.unnormalized; axis++)
        put(arch, SSHARP_clamp_x + axis, words, CLAMP);
}

static void describe_bvh(Arch arch, RegionCopy *copy)
{
    put(arch, BVH_base_address, copy->words, copy->address);
    put(arch, BVH_size, copy->words, INVENTED_BVH_BYTES / BVH_NODE_BYTES - 1);
    put(arch, BVH_box_sort_en, copy->words, true);
    put(arch, BVH_triangle_return_mode, copy->words, 1); // barycentrics
    put(arch, BVH_type, copy->words, BVH_TYPE);
}

void describe_copy(const Invention *invention, const InputRegion *region, uint32_t size,
                   RegionCopy *copy)
{
    Texture texture;
    switch (region->use) {
    case USE_SAMPLER: describe_sampler(invention, region, copy->words); break;
    case USE_BVH: describe_bvh(invention->target.arch, copy); break;
    case USE_BUFFER: describe_buffer(invention, region, size, copy); break;
    case USE_IMAGE:
        if (describe_image(invention, region, &texture)) {
            texture_move(&texture, copy->address);
            memcpy(copy->words, texture.words, sizeof copy->words);
        }
        break;
    default: memcpy(copy->words, &copy->address, sizeof copy->address); break;
    }
}
