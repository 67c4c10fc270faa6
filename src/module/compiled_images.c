// Reads back what a module has compiled in for a T#, and for the V# of a vertex fetch.
#include "infer.h"
#include "isa/target_rules.h"
#include "module/image_formats.h"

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
    TexelFormat declared = texels_of_image_format(slot->format);
    rule->has_format = declared.data;
    if (rule->has_format) {
        rule->format = declared;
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
