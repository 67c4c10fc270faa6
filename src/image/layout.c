// An image's shape, as its T# gives it.
#include "image/layout.h"

#include "base/bits.h"
#include "tiles.h"

Value surface_field(const Surface *surface, DescriptorField field)
{
    return field_value(surface->arch, field, surface->words);
}

Value surface_has_type(const Surface *surface, TextureType type)
{
    return eq(surface_field(surface, TSHARP_type), type);
}

static Value is_multisampled(const Surface *surface)
{
    return uge(surface_field(surface, TSHARP_type), TEXTURE_2D_MSAA);
}

Value surface_level(const Surface *surface, Value level)
{
    return pick(is_multisampled(surface), 0, add(surface_field(surface, TSHARP_base_level), level));
}

Value surface_size(const Surface *surface, unsigned axis)
{
    if (axis == AXIS_X)
        return surface_field(surface, TSHARP_width);
    if (axis == AXIS_Z)
        return pick(surface_has_type(surface, TEXTURE_3D), surface_field(surface, TSHARP_depth), 1);
    Value is_line =
        bor(surface_has_type(surface, TEXTURE_1D), surface_has_type(surface, TEXTURE_1D_ARRAY));
    return pick(is_line, 1, surface_field(surface, TSHARP_height));
}

Value surface_first_layer(const Surface *surface)
{
    return pick(surface_has_type(surface, TEXTURE_3D), 0,
                surface_field(surface, TSHARP_base_array));
}

// With no field of its own, the last layer is in the depth's.
static Value layer_count(const Surface *surface)
{
    Value end = field_of(surface->arch, TSHARP_last_array)
                    ? add(surface_field(surface, TSHARP_last_array), 1)
                    : surface_field(surface, TSHARP_depth);
    Value is_layered = band(uge(surface_field(surface, TSHARP_type), TEXTURE_CUBE),
                            bnot(surface_has_type(surface, TEXTURE_2D_MSAA)));
    Value count = pick(is_layered, smax(sub(end, surface_first_layer(surface)), 1), 1);
    return pick(surface_has_type(surface, TEXTURE_CUBE), umax(count, 6), count);
}

// Only those levels count that the size has room for.
static Value level_count(const Surface *surface)
{
    Value sizes = bor(surface_size(surface, AXIS_X), surface_size(surface, AXIS_Y));
    Value smallest = find_msb(bor(sizes, surface_size(surface, AXIS_Z)));
    Value last = umin(surface_field(surface, TSHARP_last_level), smallest);
    Value count = add(smax(sub(last, surface_field(surface, TSHARP_base_level)), 0), 1);
    return pick(uge(surface_field(surface, TSHARP_type), TEXTURE_1D),
                pick(is_multisampled(surface), 1, count), 0);
}

enum { FIRST_WORD = 1, WORD_COUNT = 5 }; // of the T#, that a property takes

void surface_params(Surface *surface, UopList *function, unsigned first_word)
{
    static const char *const names[] = {"word0", "word1", "word2", "word3", "word4", "word5"};
    for (unsigned i = first_word; i < COUNT_OF(names); i++)
        surface->words[i] = function_param(function, TYPE_B32, names[i]);
}

static Value property_body(UopList *function, uint32_t variant)
{
    static const char *const names[] = {"levels", "samples", "width", "height", "depth"};
    TextureProperty property = variant / ARCH_COUNT;
    Surface surface = {.arch = variant % ARCH_COUNT};
    function_name(function, "texture_%s", names[property]);
    surface_params(&surface, function, FIRST_WORD);
    if (property == PROPERTY_LEVELS)
        return level_count(&surface);
    if (property == PROPERTY_SAMPLES)
        return shl(1,
                   pick(is_multisampled(&surface), surface_field(&surface, TSHARP_last_level), 0));

    Value level = surface_level(&surface, function_param(function, TYPE_B32, "level"));
    Value size = halved(surface_size(&surface, property - PROPERTY_WIDTH), level);
    return property == PROPERTY_DEPTH
               ? pick(surface_has_type(&surface, TEXTURE_3D), size, layer_count(&surface))
               : size;
}

static const UopList *property_function(Arch arch, TextureProperty property)
{
    return uop_function(property_body, property * ARCH_COUNT + arch);
}

Value texture_property(Arch arch, TextureProperty property, const Value tsharp[8], Value level)
{
    const Value *t = tsharp;
    return uop_call(property_function(arch, property), WORD_COUNT + (property >= PROPERTY_WIDTH),
                    (Value[]){t[1], t[2], t[3], t[4], t[5], level});
}

uint32_t texture_property_of(Arch arch, TextureProperty property, const uint32_t tsharp[8],
                             unsigned level)
{
    const uint32_t *t = tsharp;
    return uop_evaluate_function(property_function(arch, property),
                                 (uint64_t[]){t[1], t[2], t[3], t[4], t[5], level});
}
