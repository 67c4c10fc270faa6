// Finds what a T# and an S# point at in a machine's memory.
#include "cpu/image.h"

#include <inttypes.h>

#include "base/bits.h"
#include "cpu/memory.h"
#include "isa/target_rules.h"

// A tiled T# may stand for an image that the user supplied, if both would lay the texels out alike.
static bool check_tiling(const Machine *machine, Texture *texture, Error *error)
{
    const Buffer *buffer = launch_buffer_at(machine->launch, texture->address);
    Texture supplied;
    if (buffer && texture_decode(&supplied, texture->arch, buffer->tsharp, error) &&
        supplied.levels && supplied.address == texture->address &&
        texture_property_of(texture->arch, PROPERTY_ROW_BYTES, texture->words,
                            -bit_field(texture->words[3], 15, 12), texel_bytes(texture->format),
                            texel_is_compressed(texture->format)) ==
            texture_level(&supplied, 0)->row_bytes)
        return true;

    Text words = {0};
    for (unsigned i = 0; i < 8; i++)
        text_printf(&words, "%s%#x", i ? ", " : "", texture->words[i]);
    fail(error, ERROR_FAILED,
         "the T# is of a tiled image (%s %u), and wavestep reads only linear ones; supply its "
         "texels with `image NAME tsharp {%s} from FILE`",
         has_unified_formats(target_rules(texture->arch)) ? "swizzle mode" : "tiling index",
         (unsigned)bit_field(texture->words[3], 24, 20), text_string(&words));
    text_free(&words);
    return false;
}

bool machine_texture(const Machine *machine, const uint32_t words[8], Texture *texture,
                     Error *error)
{
    if (!texture_decode(texture, machine->context.target.arch, words, error))
        return false;
    texture->bytes = memory_view(machine->memory, texture->address, &texture->size);
    if (!texture->bytes)
        texture->size = 0;
    return !texture->levels || !texture->tiled || check_tiling(machine, texture, error);
}

static bool read_border_colour(const Machine *machine, Sampler *sampler, Error *error)
{
    const Buffer *table = launch_find_buffer(machine->launch, BORDER_COLOURS);
    uint64_t size = sizeof sampler->border_colour, offset = sampler->border_index * size;
    if (table && offset + size <= table->size)
        return memory_read(machine->memory, table->address + offset, sampler->border_colour, size);
    return fail(
        error, ERROR_FAILED,
        "the S# takes border colour %u from the table; make that with `buffer " BORDER_COLOURS
        " %" PRIu64 "`, and set four dwords for each colour",
        sampler->border_index, offset + size);
}

bool machine_image_use(const Machine *machine, const UopList *uops, const Uop *op,
                       const uint32_t *scalars, ImageUse *use, Error *error)
{
    uint32_t args[IMAGE_X];
    for (unsigned n = IMAGE_TEXTURE; n < IMAGE_X; n++) {
        const Uop *source = &uops->ops.items[uop_arg(uops, op, n)];
        args[n] = source->kind == UOP_CONST ? source->imm : scalars[source->imm];
    }
    use->op = image_op(op);
    if (!machine_texture(machine, args + IMAGE_TEXTURE, &use->texture, error) ||
        !image_use_decode(use, args + IMAGE_SAMPLER, error))
        return false;
    return use->sampler.border != BORDER_FROM_TABLE ||
           read_border_colour(machine, &use->sampler, error);
}
