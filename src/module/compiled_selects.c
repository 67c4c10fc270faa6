// Reads back the selects and conversions that a module applies itself, because Vulkan's vertex
// inputs and storage images have none.
#include "infer.h"

enum { MOST_CONVERTING_OPS = 8, NO_CHANNEL = 4 };

// What is done to a channel between its read and its place in a vector.
typedef struct {
    const SpirvInstruction *read; // an OpLoad, or a read of an image
    bool is_converted;
    bool is_plain;   // by no more than making an integer a float
    float old_snorm; // or by (2n + 1) / this
} Conversion;

static Conversion conversion_of(const SpirvModule *spirv, const SpirvInstruction *vector)
{
    Conversion found = {module_operand(spirv, vector, 0), .is_plain = true};
    for (unsigned n = 0; n < MOST_CONVERTING_OPS; n++) {
        const SpirvInstruction *op = found.read;
        bool is_cast = op->op == SpvOpConvertUToF || op->op == SpvOpConvertSToF;
        bool is_step = op->op >= SpvOpIAdd && op->op <= SpvOpFDiv;
        if (!is_cast && !is_step && op->op != SpvOpBitcast && op->op != SpvOpCompositeExtract)
            break;
        found.is_converted |= is_cast || is_step;
        found.is_plain &= !is_step;
        found.read = module_operand(spirv, op, 0);
        if (op->op == SpvOpFDiv && found.read->op == SpvOpConvertSToF)
            found.old_snorm = f32_from_bits(module_number(spirv, spirv_operand(op, 1)));
    }
    return found;
}

// The constants 0 and 1 are in the first vector, so its indices are a descriptor's own selects.
static bool read_shuffle(const SpirvModule *spirv, const SpirvInstruction *shuffle,
                         uint8_t selects[4])
{
    if (shuffle->op != SpvOpVectorShuffle || shuffle->count != 6 ||
        module_operand(spirv, shuffle, 0)->op != SpvOpConstantComposite)
        return false;
    for (unsigned channel = 0; channel < 4; channel++)
        selects[channel] = spirv_operand(shuffle, 2 + channel) % 8;
    return true;
}

static void set_selects(ModuleLayout *layout, const GuestAccess *access, const uint8_t selects[4])
{
    DescriptorRule *rule = layout_rule(layout, access);
    bool is_image = access->path == THROUGH_IMAGE;
    char words[5] = "";
    rule->has_selects = true;
    for (unsigned channel = 0; channel < 4; channel++)
        words[channel] = "01??xyzw"[rule->selects[channel] = selects[channel]];
    if (strncmp(words, "xyzw", is_image ? 4 : access->inst.dst.dwords) != 0)
        add_phrase(&layout->assumed, "the %c# at 0x%x is read as %s", is_image ? 'T' : 'V',
                   access->pc, words);
}

// ---- Vertex inputs.

static void read_conversion(ModuleLayout *layout, InputRule *input, Conversion conversion)
{
    const GuestAccess *fetch = input->fetch;
    bool is_old_snorm = conversion.old_snorm == UINT8_MAX || conversion.old_snorm == UINT16_MAX;
    if (input->slot->kind == SCALAR_FLOAT || (!conversion.is_plain && !is_old_snorm)) {
        set_reason(&layout->doubt, "the module converts what the fetch at 0x%x loads", fetch->pc);
        return;
    }
    input->is_scaled = true;
    input->old_snorm = conversion.old_snorm;
    if (fetch->inst.encoding != ENC_MUBUF)
        return;
    DescriptorRule *rule = layout_rule(layout, fetch);
    rule->has_format = true;
    rule->format =
        (TexelFormat){conversion.old_snorm == UINT16_MAX ? DATA_16_16_16_16 : DATA_8_8_8_8,
                      is_old_snorm                       ? NUMBER_SNORM_OGL
                      : input->slot->kind == SCALAR_SINT ? NUMBER_SSCALED
                                                         : NUMBER_USCALED};
    char name[FORMAT_NAME_BYTES];
    name_format(rule->format, name);
    add_phrase(&layout->assumed, "the V# at 0x%x is %s", fetch->pc, name);
}

// A module that has been optimised shows only which channels it never reads. Those may have been
// selected as 0 or 1.
static void guess_fetch_selects(ModuleLayout *layout, const InputRule *input)
{
    uint32_t read = module_parts_used(layout->module->spirv, input->slot->variable);
    bool may_swap = (read & 5) == 5, lacks_some = ~read & low_bits(input->fetch->inst.dst.dwords);
    unsigned way = layout_guess(layout, GUESS_FETCH_SELECTS, input->fetch->pc,
                                (1 + may_swap) * (1 + 2 * lacks_some));
    bool swaps = may_swap && way % 2;
    unsigned constants = may_swap ? way / 2 : way; // as for a short format, all 0, or all 1
    uint8_t selects[4];
    for (unsigned channel = 0; channel < 4; channel++) {
        bool is_one = constants ? constants == 2 : channel == 3;
        selects[channel] = !(read >> channel & 1)      ? is_one
                           : swaps && channel % 2 == 0 ? SELECT_X + 2 - channel
                                                       : SELECT_X + channel;
    }
    set_selects(layout, input->fetch, selects);
}

void layout_read_fetch_selects(ModuleLayout *layout, InputRule *input)
{
    const SpirvModule *spirv = layout->module->spirv;
    uint8_t selects[4];
    VEC_EACH (shuffle, &spirv->instructions) {
        if (!read_shuffle(spirv, shuffle, selects))
            continue;
        Conversion conversion = conversion_of(spirv, module_operand(spirv, shuffle, 1));
        if (conversion.read->op != SpvOpLoad ||
            module_chain(spirv, spirv_operand(conversion.read, 0)).variable !=
                input->slot->variable)
            continue;
        if (conversion.is_converted)
            read_conversion(layout, input, conversion);
        else
            layout_read_fetch_format(layout, input->slot, input->fetch);
        set_selects(layout, input->fetch, selects);
        return;
    }
    layout_read_fetch_format(layout, input->slot, input->fetch);
    guess_fetch_selects(layout, input);
}

// ---- Images.

// The guest's own arithmetic on a texel is never gathered into a vector that nothing takes.
void layout_doubt_converted_texels(ModuleLayout *layout)
{
    const SpirvModule *spirv = layout->module->spirv;
    VEC_EACH (vector, &spirv->instructions) {
        if (vector->op != SpvOpCompositeConstruct || vector->count != 4)
            continue;
        Conversion conversion = conversion_of(spirv, vector);
        if (conversion.is_converted && conversion.read->op >= SpvOpImageSampleImplicitLod &&
            conversion.read->op <= SpvOpImageRead && !module_has_use(spirv, vector))
            set_reason(&layout->doubt, "the module converts texels whose format Vulkan lacks");
    }
}

// That reads or writes the image, or NULL.
static const SpirvInstruction *first_image_op(const SpirvModule *spirv, SpvOp op,
                                              const ImageRule *image)
{
    VEC_EACH (instruction, &spirv->instructions) {
        if (instruction->op != op)
            continue;
        Chain chain = module_chain(spirv, spirv_operand(module_operand(spirv, instruction, 0), 0));
        if (chain.variable == image->slot->variable &&
            (!chain.count || module_number(spirv, chain.indices[0]) == image->element))
            return instruction;
    }
    return NULL;
}

// The guest's channel for each that is stored, where the module picks them from the store's data.
static bool read_picks(const SpirvModule *spirv, const SpirvInstruction *texel, unsigned dmask,
                       uint8_t sources[4])
{
    uint32_t data = 0;
    for (unsigned channel = 0; channel < 4; channel++) {
        const SpirvInstruction *pick = module_uncast(spirv, spirv_operand(texel, channel));
        sources[channel] = NO_CHANNEL;
        if (!module_number(spirv, pick->result))
            continue;
        data = data ?: spirv_operand(pick, 0);
        if (pick->op != SpvOpCompositeExtract || spirv_operand(pick, 0) != data)
            return false;
        uint32_t place = spirv_operand(pick, 1);
        EACH_BIT (source, dmask)
            sources[channel] = place-- ? sources[channel] : source;
    }
    return spirv_definition(spirv, data)->op == SpvOpCompositeConstruct;
}

// Gives the guest's channels that the module's choice tells of; 0 if it shows no choice.
static unsigned read_stored_sources(const SpirvModule *spirv, const ImageRule *image,
                                    uint8_t sources[4])
{
    const SpirvInstruction *write = first_image_op(spirv, SpvOpImageWrite, image);
    const SpirvInstruction *texel = module_uncast(spirv, write ? spirv_operand(write, 2) : 0);
    unsigned dmask = image->access->inst.image.dmask;
    if (texel->op == SpvOpCompositeConstruct)
        return read_picks(spirv, texel, dmask, sources) ? dmask : 0;
    if (!read_shuffle(spirv, texel, sources))
        return 0;
    for (unsigned channel = 0; channel < 4; channel++)
        sources[channel] = sources[channel] >= SELECT_X ? sources[channel] - SELECT_X : NO_CHANNEL;
    return 0xF;
}

// Selects that leave a channel out are those of a format that lacks it.
static void narrow_format(ModuleLayout *layout, const GuestAccess *access, unsigned channels)
{
    DescriptorRule *rule = layout_rule(layout, access);
    bool has_three = channels == 3 && rule->format.number == NUMBER_FLOAT;
    if (rule->has_format || (channels > 2 && !has_three))
        return;
    rule->has_format = true;
    rule->format.data = has_three ? DATA_10_11_11 : channels == 2 ? DATA_32_32 : DATA_32;
}

void layout_read_stored_selects(ModuleLayout *layout, const ImageRule *image)
{
    static const uint8_t swapped[] = {SELECT_X + 2, SELECT_X + 1, SELECT_X, SELECT_X + 3};
    const GuestAccess *access = image->access;
    if (!opcode_has(access->inst.opcode, OPF_STORE))
        return;
    uint8_t sources[4], selects[4] = {[3] = SELECT_ONE};
    unsigned told = read_stored_sources(layout->module->spirv, image, sources);
    if (!told) {
        if (layout_guess(layout, GUESS_STORED_ORDER, access->pc, 2))
            set_selects(layout, access, swapped);
        return;
    }
    unsigned placed = 0, stored = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        if (sources[channel] != NO_CHANNEL) {
            selects[sources[channel]] = SELECT_X + channel;
            placed |= 1U << sources[channel];
            stored |= 1U << channel;
        }
    if (told & ~placed)
        narrow_format(layout, access, 32 - __builtin_clz(stored | 1));
    else
        EACH_BIT (source, 0xF & ~placed) {
            selects[source] = SELECT_X + __builtin_ctz(~stored);
            stored |= stored + 1;
        }
    set_selects(layout, access, selects);
}
