// The linear layouts, as AMD's address library makes them.
//
// On gfx700 the levels follow one another, largest first, each with all its layers. On RDNA the
// layers follow one another, each with all its levels, smallest first.
#include "image/layout.h"

#include "base/bits.h"
#include "isa/target_rules.h"

enum { MAX_LEVELS = 15, ROW_ALIGNMENT = 256 };

// A property's parameters: dwords 1 to 5 of the T#, and then these.
typedef struct {
    Arch arch;
    Value word[6];
    Value level, element_bytes, compressed;
} Image;

static Value has_type(const Image *image, TextureType type)
{
    return eq(shr(image->word[3], 28), type);
}

static Value is_layered(const Image *image)
{
    return bor(bor(has_type(image, TEXTURE_CUBE), has_type(image, TEXTURE_1D_ARRAY)),
               bor(has_type(image, TEXTURE_2D_ARRAY), has_type(image, TEXTURE_2D_MSAA_ARRAY)));
}

static Value full_width(const Image *image)
{
    const Value *word = image->word;
    return add(has_unified_formats(target_rules(image->arch))
                   ? bor(shr(word[1], 30), shl(ubits(word[2], 0, 12), 2))
                   : ubits(word[2], 0, 14),
               1);
}

static Value full_height(const Image *image)
{
    Value is_line = bor(has_type(image, TEXTURE_1D), has_type(image, TEXTURE_1D_ARRAY));
    return pick(is_line, 1, add(ubits(image->word[2], 14, 14), 1));
}

static Value full_depth(const Image *image)
{
    return add(ubits(image->word[4], 0, 13), 1);
}

static Value base_level(const Image *image)
{
    return ubits(image->word[3], 12, 4);
}

static Value last_level(const Image *image)
{
    return ubits(image->word[3], 16, 4);
}

static Value first_layer(const Image *image)
{
    Value layer = has_unified_formats(target_rules(image->arch)) ? ubits(image->word[4], 16, 13)
                                                                 : ubits(image->word[5], 0, 13);
    return pick(has_type(image, TEXTURE_3D), 0, layer);
}

static Value layer_count(const Image *image)
{
    Value last = has_unified_formats(target_rules(image->arch)) ? ubits(image->word[4], 0, 13)
                                                                : ubits(image->word[5], 13, 13);
    Value count = pick(is_layered(image), add(smax(sub(last, first_layer(image)), 0), 1), 1);
    return pick(has_type(image, TEXTURE_CUBE), umax(count, 6), count);
}

static Value halved(Value size, Value level)
{
    return umax(shr(size, level), 1);
}

// Only those levels count that the size has room for.
static Value level_count(const Image *image)
{
    Value depth = pick(has_type(image, TEXTURE_3D), full_depth(image), 1);
    Value smallest = find_msb(bor(bor(full_width(image), full_height(image)), depth));
    Value count = add(smax(sub(umin(last_level(image), smallest), base_level(image)), 0), 1);
    return pick(uge(shr(image->word[3], 28), TEXTURE_1D), count, 0);
}

static Value in_elements(const Image *image, Value texels)
{
    return pick(image->compressed, shr(add(texels, 3), 2), texels);
}

static Value aligned(Value size, Value power_of_two)
{
    return band(add(size, sub(power_of_two, 1)), sub(0, power_of_two));
}

// The fewest elements that fill a multiple of `bytes`, a power of two.
static Value elements_filling(const Image *image, unsigned bytes)
{
    return shr(bytes, find_lsb(image->element_bytes));
}

// The memory of one level, which is numbered from the image's first.
typedef struct {
    Value pitch, rows, slices; // in elements
} Extent;

static Value padded(const Image *image, Value size)
{
    return pick(bit_set(image->word[3], 25), shl(1, add(find_msb(sub(size, 1)), 1)), size);
}

static Extent gcn_extent(const Image *image, Value level)
{
    Value stated = umax(add(ubits(image->word[4], 13, 14), 1), full_width(image));
    Value pitch = in_elements(image, padded(image, halved(stated, level)));
    Value rows = in_elements(image, padded(image, halved(full_height(image), level)));
    // Rows are padded, and then padded further until a slice is aligned too.
    Value slice_alignment = umax(elements_filling(image, ROW_ALIGNMENT), 64);
    Value alignment =
        umax(umax(elements_filling(image, 64), 8), shr(slice_alignment, find_lsb(rows)));
    Value depth = full_depth(image);
    Value slices = pick(has_type(image, TEXTURE_3D), halved(depth, level),
                        mul(depth, pick(has_type(image, TEXTURE_CUBE), 6, 1)));
    return (Extent){pick(eq(level, 0), in_elements(image, stated), aligned(pitch, alignment)), rows,
                    padded(image, slices)};
}

static Value halved_upwards(Value size, Value level)
{
    return add(shr(sub(size, 1), level), 1);
}

static Extent rdna_extent(const Image *image, Value level)
{
    Value width = in_elements(image, full_width(image));
    if (target_rules(image->arch)->has_pitch_in_depth) {
        Value is_plain = bor(has_type(image, TEXTURE_1D), has_type(image, TEXTURE_2D));
        width = umax(width, pick(is_plain, add(ubits(image->word[4], 0, 14), 1), 0));
    }
    return (Extent){
        .pitch = aligned(halved_upwards(width, level), elements_filling(image, ROW_ALIGNMENT)),
        .rows = halved_upwards(in_elements(image, full_height(image)), level)};
}

static Extent extent_of(const Image *image, Value level)
{
    return target_rules(image->arch)->has_layer_major_images ? rdna_extent(image, level)
                                                             : gcn_extent(image, level);
}

// The elements in the levels from `first` up to but not `end`: on gfx700 of all layers, else of
// one.
static Value elements_between(const Image *image, Value first, Value end)
{
    Value sum = constant(first.list, TYPE_B64, 0);
    for (unsigned level = 0; level < MAX_LEVELS; level++) {
        Extent extent = extent_of(image, constant(first.list, TYPE_B32, level));
        Value counted = band(uge(level, first), ult(level, end));
        Value elements = zext64(pick(counted, mul(extent.pitch, extent.rows), 0));
        sum = add(sum, target_rules(image->arch)->has_layer_major_images
                           ? elements
                           : mul(elements, zext64(extent.slices)));
    }
    return sum;
}

static Value levels_in_memory(const Image *image)
{
    return add(umax(ubits(image->word[5], 4, 4), last_level(image)), 1);
}

static Value slice_elements(const Image *image, Value level)
{
    if (target_rules(image->arch)->has_layer_major_images)
        return elements_between(image, constant(level.list, TYPE_B32, 0), levels_in_memory(image));
    Extent extent = gcn_extent(image, level);
    return zext64(mul(extent.pitch, extent.rows));
}

static Value offset_elements(const Image *image, Value level)
{
    Value before = target_rules(image->arch)->has_layer_major_images
                       ? elements_between(image, add(level, 1), levels_in_memory(image))
                       : elements_between(image, constant(level.list, TYPE_B32, 0), level);
    return add(before, mul(slice_elements(image, level), zext64(first_layer(image))));
}

static unsigned parameter_count(TextureProperty property)
{
    return property == PROPERTY_LEVELS ? 5 : property <= PROPERTY_DEPTH ? 6 : 8;
}

static Value property_body(UopList *function, uint32_t variant)
{
    static const char *const names[] = {"levels",    "width",       "height",      "depth",
                                        "row_bytes", "slice_bytes", "level_offset"};
    static const char *const words[] = {NULL, "word1", "word2", "word3", "word4", "word5"};
    TextureProperty property = variant / ARCH_COUNT;
    Image image = {.arch = variant % ARCH_COUNT};
    function_name(function, "texture_%s", names[property]);
    for (unsigned i = 1; i < COUNT_OF(words); i++)
        image.word[i] = function_param(function, TYPE_B32, words[i]);
    if (property == PROPERTY_LEVELS)
        return level_count(&image);
    image.level = function_param(function, TYPE_B32, "level");
    if (property > PROPERTY_DEPTH) {
        image.element_bytes = function_param(function, TYPE_B32, "element_bytes");
        image.compressed = function_param(function, TYPE_BOOL, "compressed");
    }

    Value level = add(base_level(&image), image.level);
    switch (property) {
    case PROPERTY_WIDTH: return halved(full_width(&image), level);
    case PROPERTY_HEIGHT: return halved(full_height(&image), level);
    case PROPERTY_DEPTH:
        return pick(has_type(&image, TEXTURE_3D), halved(full_depth(&image), level),
                    layer_count(&image));
    case PROPERTY_ROW_BYTES: return mul(extent_of(&image, level).pitch, image.element_bytes);
    case PROPERTY_SLICE_BYTES:
        return mul(slice_elements(&image, level), zext64(image.element_bytes));
    default: return mul(offset_elements(&image, level), zext64(image.element_bytes));
    }
}

static const UopList *property_function(Arch arch, TextureProperty property)
{
    return uop_function(property_body, property * ARCH_COUNT + arch);
}

Value texture_property(Arch arch, TextureProperty property, const Value tsharp[8], Value level,
                       Value element_bytes, Value compressed)
{
    const Value *t = tsharp;
    Value args[] = {t[1], t[2], t[3], t[4], t[5], level, element_bytes, compressed};
    return uop_call(property_function(arch, property), parameter_count(property), args);
}

uint64_t texture_property_of(Arch arch, TextureProperty property, const uint32_t tsharp[8],
                             unsigned level, unsigned element_bytes, bool compressed)
{
    const uint32_t *t = tsharp;
    uint64_t args[] = {t[1], t[2], t[3], t[4], t[5], level, element_bytes, compressed};
    return uop_evaluate_function(property_function(arch, property), args);
}
