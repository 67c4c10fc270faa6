// Finds what a T# and an S# point at in a machine's memory.
#include "cpu/image.h"

#include <inttypes.h>

#include "base/bits.h"
#include "cpu/memory.h"
#include "isa/target_rules.h"
#include "sampling.h"

// The image that the user made at a T#'s address, if there is one.
static bool find_supplied(const Buffer *buffer, const Texture *texture, Texture *supplied)
{
    return buffer && texture_decode(supplied, texture->arch, buffer->tsharp, &(Error){0}) &&
           supplied->levels &&
           supplied->address + supplied->swizzle == texture->address + texture->swizzle;
}

static bool refuse_compressed(const Texture *texture, Error *error)
{
    Text words = {0};
    for (unsigned i = 0; i < 8; i++)
        text_printf(&words, "%s%#x", i ? ", " : "", texture->words[i]);
    fail(
        error, ERROR_FAILED,
        "the T# has compression_en, and wavestep can't undo DCC or HTILE; clear that if the memory "
        "is decompressed, or supply the texels with `image NAME tsharp {%s} from FILE`",
        text_string(&words));
    text_free(&words);
    return false;
}

// Texels that the user supplied are never compressed, and are linear if they were made so.
static bool check_memory(const Machine *machine, Texture *texture, Error *error)
{
    bool compressed = field_read(texture->arch, TSHARP_compression_en, texture->words);
    if (!texture->levels || (!compressed && !texture->tiling.tiled))
        return true;
    Texture supplied;
    const Buffer *buffer = launch_buffer_at(machine->launch, texture->address + texture->swizzle);
    if (find_supplied(buffer, texture, &supplied)) {
        if ((buffer->in_rows || !supplied.tiling.tiled) && texture->samples == 1)
            texture_take_as_linear(texture);
        compressed = false;
    }
    if (buffer && buffer != launch_buffer_at(machine->launch, texture->address))
        return fail(
            error, ERROR_FAILED,
            "in this tiling the T#'s address has a pipe and a bank in its low bits, so the image "
            "starts at %#" PRIx64 ", before `%s`; put that `at` a multiple of %#x",
            texture->address, buffer->name, texture_alignment(texture));
    return !compressed || refuse_compressed(texture, error);
}

void machine_view_texture(const Machine *machine, Texture *texture)
{
    texture->bytes = memory_view(machine->memory, texture->address, &texture->size);
    if (!texture->bytes)
        texture->size = 0;
    for (size_t i = 0; i < sizeof texture->recent / sizeof(DecodedElement); i++)
        texture->recent[i / 4][i / 2 % 2][i % 2].end = 0;
}

bool machine_texture(const Machine *machine, const uint32_t words[8], Texture *texture,
                     Error *error)
{
    if (!texture_decode(texture, machine->context.target.arch, words, error) ||
        !check_memory(machine, texture, error))
        return false;
    machine_view_texture(machine, texture);
    return true;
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

void image_descriptors(const UopList *uops, const Uop *op, const uint32_t *scalars,
                       uint32_t args[IMAGE_X])
{
    for (unsigned n = IMAGE_TEXTURE; n < IMAGE_X; n++) {
        const Uop *source = &uops->ops.items[uop_arg(uops, op, n)];
        args[n] = source->kind == UOP_CONST ? source->imm : scalars[source->imm];
    }
}

bool machine_image_use(const Machine *machine, const UopList *uops, const Uop *op,
                       const uint32_t *scalars, ImageUse *use, Error *error)
{
    uint32_t args[IMAGE_X];
    image_descriptors(uops, op, scalars, args);
    use->op = image_op(op);
    if (!machine_texture(machine, args + IMAGE_TEXTURE, &use->texture, error) ||
        !image_use_decode(use, args + IMAGE_SAMPLER, error))
        return false;
    return use->sampler.border != BORDER_FROM_TABLE ||
           read_border_colour(machine, &use->sampler, error);
}
