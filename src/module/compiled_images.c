// Reads back what a module has compiled in for a T#, and for the V# of a vertex fetch.
#include "infer.h"
#include "isa/target_rules.h"

// clang-format off
static const TexelFormat storage_formats[] = {
#define INTEGERS(name, data) \
    [SpvImageFormat##name##ui] = {DATA_##data, NUMBER_UINT}, \
    [SpvImageFormat##name##i] = {DATA_##data, NUMBER_SINT}
#define NORMALISED(name, data) \
    [SpvImageFormat##name] = {DATA_##data, NUMBER_UNORM}, \
    [SpvImageFormat##name##Snorm] = {DATA_##data, NUMBER_SNORM}
#define FLOATS(name, data) [SpvImageFormat##name##f] = {DATA_##data, NUMBER_FLOAT}
    INTEGERS(R8, 8),                NORMALISED(R8, 8),
    INTEGERS(Rg8, 8_8),             NORMALISED(Rg8, 8_8),
    INTEGERS(Rgba8, 8_8_8_8),       NORMALISED(Rgba8, 8_8_8_8),
    INTEGERS(R16, 16),              NORMALISED(R16, 16),             FLOATS(R16, 16),
    INTEGERS(Rg16, 16_16),          NORMALISED(Rg16, 16_16),         FLOATS(Rg16, 16_16),
    INTEGERS(Rgba16, 16_16_16_16),  NORMALISED(Rgba16, 16_16_16_16), FLOATS(Rgba16, 16_16_16_16),
    INTEGERS(R32, 32),              FLOATS(R32, 32),
    INTEGERS(Rg32, 32_32),          FLOATS(Rg32, 32_32),
    INTEGERS(Rgba32, 32_32_32_32),  FLOATS(Rgba32, 32_32_32_32),
    [SpvImageFormatR11fG11fB10f] = {DATA_10_11_11, NUMBER_FLOAT},
    [SpvImageFormatRgb10A2] = {DATA_2_10_10_10, NUMBER_UNORM},
    [SpvImageFormatRgb10a2ui] = {DATA_2_10_10_10, NUMBER_UINT},
};
// clang-format on

static NumberFormat number_of(ScalarKind kind)
{
    return kind == SCALAR_UINT ? NUMBER_UINT : kind == SCALAR_SINT ? NUMBER_SINT : NUMBER_FLOAT;
}

void layout_read_image_format(ModuleLayout *layout, const ImageSlot *slot,
                              const GuestAccess *access)
{
    DescriptorRule *rule = layout_rule(layout, access);
    rule->has_number = true;
    rule->format.number = number_of(slot->texels);
    rule->has_format =
        slot->format < COUNT_OF(storage_formats) && storage_formats[slot->format].data;
    if (rule->has_format) {
        rule->format = storage_formats[slot->format];
        char name[FORMAT_NAME_BYTES];
        name_format(rule->format, name);
        add_phrase(&layout->assumed, "the T# at 0x%x is %s", access->pc, name);
    } else if (slot->texels != SCALAR_FLOAT) {
        add_phrase(&layout->assumed, "the T# at 0x%x holds integers", access->pc);
    }
}

// The emulators sample a cube as an array of its faces.
static bool is_cube(ModuleLayout *layout, const GuestAccess *access)
{
    const Origins *origins = layout->origins;
    if (target_rules(origins->program->target.arch)->has_image_dim)
        return access->inst.image.dim == MIMG_CUBE;
    return origins->has_cube_maths && image_opcode_has(access->inst.opcode, IMG_SAMPLER) &&
           layout_guess(layout, GUESS_CUBE, access->pc, 2) == 0;
}

void layout_read_image_type(ModuleLayout *layout, const ImageSlot *slot, const GuestAccess *access)
{
    TextureType type = slot->is_layered ? TEXTURE_2D_ARRAY : TEXTURE_2D;
    const char *words = slot->is_layered ? "a 2D array" : NULL;
    if (slot->dim == SpvDim1D) {
        type = slot->is_layered ? TEXTURE_1D_ARRAY : TEXTURE_1D;
        words = slot->is_layered ? "a 1D array" : "1D";
    } else if (slot->dim == SpvDim3D) {
        type = TEXTURE_3D;
        words = "3D";
    } else if (slot->is_multisampled) {
        type = slot->is_layered ? TEXTURE_2D_MSAA_ARRAY : TEXTURE_2D_MSAA;
        words = "multisampled";
    } else if (slot->dim == SpvDimCube || (slot->is_layered && is_cube(layout, access))) {
        type = TEXTURE_CUBE;
        words = "a cube";
    }
    layout_rule(layout, access)->type = type;
    if (words)
        add_phrase(&layout->assumed, "the T# at 0x%x is %s", access->pc, words);
}

void layout_read_fetch_format(ModuleLayout *layout, const StageSlot *slot,
                              const GuestAccess *access)
{
    if (access->inst.encoding != ENC_MUBUF)
        return;
    DescriptorRule *rule = layout_rule(layout, access);
    rule->has_number = true;
    rule->format.number = number_of(slot->kind);
    if (slot->kind != SCALAR_FLOAT)
        add_phrase(&layout->assumed, "the V# at 0x%x holds integers", access->pc);
}
