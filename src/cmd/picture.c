// The `image` command, which makes a buffer of texels and a T# for it.
#include <inttypes.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/limits.h"
#include "commands.h"
#include "cpu/image.h"
#include "describe.h"
#include "image/supply.h"
#include "isa/target_rules.h"
#include "picture.h"

enum { MAX_SIDE = 16384, MAX_LAYERS = 8192, CUBE_FACES = 6 };

bool take_tsharp(Call *call, uint32_t words[8])
{
    Words taken = {0};
    bool ok = call_take_dwords(call, 8, &taken);
    if (ok)
        memcpy(words, taken.items, 8 * sizeof *words);
    VEC_FREE(&taken);
    return ok;
}

typedef struct {
    TextureType type;
    uint64_t size[3], levels, samples; // what is 0 wasn't given
    char *format, *tiling, *path;
    uint64_t address, seed;
    uint32_t tsharp[8];
    bool has_shape, has_address, has_seed, has_tsharp, keeps_tiling;

    Bytes file;
    Picture picture;
} ImageRequest;

static bool take_sizes(Call *call, ImageRequest *request)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis && (call_at_end(call) || *call->rest < '0' || *call->rest > '9'))
            break;
        if (!call_integer(call, "the size", 1, axis < 2 ? MAX_SIDE : MAX_LAYERS,
                          &request->size[axis]))
            return false;
        call_accept_sign(call, ",");
    }
    return true;
}

static bool take_shape_option(Call *call, ImageRequest *request)
{
    static const char *const types[] = {"1d",       "2d",       "3d",      "cube",
                                        "1d_array", "2d_array", "2d_msaa", "2d_msaa_array"};
    request->has_shape = true;
    for (unsigned i = 0; i < COUNT_OF(types); i++) {
        if (call_accept(call, types[i])) {
            request->type = TEXTURE_1D + i;
            return true;
        }
    }
    if (call_accept(call, "size"))
        return take_sizes(call, request);
    if (call_accept(call, "levels"))
        return call_integer(call, "the number of levels", 1, 15, &request->levels);
    if (call_accept(call, "at"))
        return request->has_address =
                   call_integer(call, "the address", 0, UINT64_MAX, &request->address);
    if (call_accept(call, "samples"))
        return call_integer(call, "the number of samples", 1, 16, &request->samples);
    bool is_format = call_accept(call, "format");
    if (!is_format && !call_accept(call, "tiling"))
        return call_end(call);
    char **word = is_format ? &request->format : &request->tiling;
    free(*word);
    *word = call_word(call, is_format ? "the format" : "the tiling");
    return *word;
}

static bool take_image_option(Call *call, ImageRequest *request)
{
    if (call_accept(call, "tsharp"))
        return request->has_tsharp = take_tsharp(call, request->tsharp);
    if (request->has_tsharp && call_accept(call, "tiled"))
        return request->keeps_tiling = true;
    if (call_accept(call, "pattern"))
        return request->has_seed = call_integer(call, "the seed", 0, UINT64_MAX, &request->seed);
    if (!call_accept(call, "from"))
        return take_shape_option(call, request);
    free(request->path);
    request->path = call_path(call, "the file");
    return request->path;
}

static bool read_texels(ImageRequest *request, Error *error)
{
    Bytes *file = &request->file;
    if (!request->path)
        return true;
    return (file_read(request->path, LIMIT_FILE_BYTES, file, error) &&
            (!is_png(file->items, file->count) ||
             picture_decode_png(&request->picture, file->items, file->count, error))) ||
           error_locate(error, request->path, 0);
}

// What isn't given comes from the picture, whose slices are square unless they're single rows.
static bool settle_shape(Call *call, const ImageRequest *request, TextureShape *shape)
{
    TextureType type = request->type;
    const Picture *picture = &request->picture;
    bool is_line = type == TEXTURE_1D || type == TEXTURE_1D_ARRAY;
    bool is_stacked = type != TEXTURE_1D && type != TEXTURE_2D && type != TEXTURE_2D_MSAA;
    uint32_t width = request->size[0] ?: picture->width;
    uint32_t height = is_line ? 1 : request->size[1] ?: is_stacked ? width : picture->height ?: width;
    if (!width)
        return call_usage(call, "an image needs a size, unless it comes from a PNG");
    uint32_t slices = request->size[is_line ? 1 : 2]
                          ?: !is_stacked        ? 1
                         : picture->height      ? MAX(picture->height / height, 1)
                         : type == TEXTURE_CUBE ? CUBE_FACES
                                                : 1;
    *shape = (TextureShape){
        type, request->format ?: "8_8_8_8_unorm", {width, height, slices}, request->levels};
    if ((!is_stacked && slices > 1) || (is_line && request->size[2]))
        return call_usage(call, "that is one size too many for the image's type");
    if (type == TEXTURE_CUBE && (width != height || slices % CUBE_FACES))
        return fail(call->error, ERROR_INPUT,
                    "a cube has square faces, and six layers for each cube");
    return true;
}

static bool set_layout(Call *call, const ImageRequest *request, Texture *texture)
{
    Error *error = call->error;
    if (request->samples &&
        (request->type < TEXTURE_2D_MSAA || request->samples & (request->samples - 1)))
        return call_usage(call, "only 2d_msaa and 2d_msaa_array have samples, a power of two");
    if (request->samples && !texture_set_samples(texture, request->samples, error))
        return false;
    if (!request->tiling)
        return true;
    char *end;
    uint64_t mode = strtoul(request->tiling, &end, 10);
    const Field *field = field_of(texture->arch, tiling_field(texture->arch));
    return (!*end || field_parse_name(field, request->tiling, &mode, error)) &&
           texture_set_tiling(texture, MIN(mode, UINT32_MAX), error);
}

static bool make_texture(Call *call, const ImageRequest *request, Texture *texture)
{
    Arch arch = current_target(call->session).arch;
    Error *error = call->error;
    if (request->has_tsharp) {
        if (request->has_shape)
            return call_usage(call, "a T# already gives the image's shape and address");
        return texture_decode(texture, arch, request->tsharp, error) &&
               (texture->levels || fail(error, ERROR_INPUT, "that T# is of no image"));
    }
    TextureShape shape;
    if (!settle_shape(call, request, &shape) || !texture_create(texture, arch, &shape, error) ||
        !set_layout(call, request, texture))
        return false;
    if (request->address % texture_alignment(texture))
        return fail(error, ERROR_INPUT, "%s address is a multiple of %u",
                    texture->tiling.tiled ? "in this tiling an image's" : "an image's",
                    texture_alignment(texture));
    return texture->levels == shape.levels ||
           fail(error, ERROR_INPUT, "an image of that size has at most %u levels", texture->levels);
}

static bool fill_texture(const ImageRequest *request, Texture *texture, uint8_t *memory,
                         Error *error)
{
    if (request->picture.pixels)
        return texture_fill_from_picture(texture, &request->picture, memory, error);
    if (request->path)
        return texture_fill_from_packed(texture, request->file.items, request->file.count, memory,
                                        error);
    return !request->has_seed || texture_fill_with_pattern(texture, request->seed, memory, error);
}

static bool add_image(Call *call, const char *name, const ImageRequest *request, Texture *texture)
{
    Launch *launch = &call->session->launch;
    bool in_rows = request->has_tsharp && !request->keeps_tiling && texture->samples == 1;
    if (in_rows)
        texture_take_as_linear(texture);
    uint64_t size = texture_extent(texture);
    if (texture_texel_count(texture) > LIMIT_IMAGE_TEXELS || size > LIMIT_BUFFER_BYTES)
        return fail(call->error, ERROR_INPUT,
                    "an image has at most %" PRIu64 " texels, in %" PRIu64 " bytes",
                    LIMIT_IMAGE_TEXELS, LIMIT_BUFFER_BYTES);
    uint8_t *memory = calloc(size, 1);
    uint64_t address = request->has_tsharp ? texture->address
                       : request->has_address
                           ? request->address
                           : launch_free_address(launch, size, texture_alignment(texture));
    const Buffer *buffer = NULL;
    if (!memory)
        fail(call->error, ERROR_INPUT, "there's no memory for an image of %" PRIu64 " bytes", size);
    else if (fill_texture(request, texture, memory, call->error))
        buffer = launch_add_buffer(launch, name, size, &address, 0, call->error);
    if (buffer) {
        texture_move(texture, buffer->address);
        Buffer *added = &launch->buffers.items[buffer - launch->buffers.items];
        memcpy(added->tsharp, texture->words, sizeof texture->words);
        added->in_rows = in_rows;
        added->image_family = 1 + target_rules(texture->arch)->descriptors;
        launch_write(launch, buffer->address, memory, size);
    }
    free(memory);
    return buffer;
}

static bool command_image(Call *call)
{
    ImageRequest request = {.type = TEXTURE_2D, .levels = 1};
    char *name = call_buffer_name(call);
    bool ok = name;
    while (ok && !call_at_end(call))
        ok = take_image_option(call, &request);
    if (ok && request.path && request.has_seed)
        ok = call_usage(call, "the texels come from a file or from a pattern, not both");
    Texture texture;
    ok = ok && read_texels(&request, call->error) && make_texture(call, &request, &texture) &&
         add_image(call, name, &request, &texture);
    if (!ok && call->error->kind == ERROR_FAILED)
        call->error->kind = ERROR_INPUT;
    free(name);
    free(request.format);
    free(request.tiling);
    free(request.path);
    VEC_FREE(&request.file);
    picture_free(&request.picture);
    return ok;
}

static const Command commands[] = {
    {"image",
     "NAME [1d|2d|3d|cube|1d_array|2d_array|2d_msaa|2d_msaa_array] [size W [H [D]]] [format "
     "FORMAT] "
     "[levels N] [samples N] [tiling MODE] [at ADDRESS] [tsharp WORDS [tiled]] [from FILE | "
     "pattern SEED]",
     command_image, COMMAND_SET_UP, COMPLETE_FILE,
     "Makes an image in guest memory. It is a buffer in one of the target's layouts, so it comes "
     "after "
     "`arch`, and `tsharp(NAME)` is its T#. The default is a linear 2d image of 8_8_8_8_unorm with "
     "one "
     "level, all zeros. The last size of an array or cube counts layers, six for each cube. MODE "
     "is a "
     "PS4's tiling index, such as 14, or a swizzle mode, such as 64kb_r_x. A multisampled image "
     "has "
     "those two by default, and 4 samples.\n\n"
     "The file is a PNG, with any slices one above the other, from which the smaller levels are "
     "averaged; or it is bare texels, untiled and with no padding, the largest level or the first "
     "sample first. `pattern` makes some up.\n\n"
     "With `tsharp {WORD, ...}` the shape and the address are those of a T# that the program "
     "already has. The texels lie in rows, or with `tiled` in that T#'s tiling. Memory that is "
     "tiled already needs no `image`: load it as a `buffer` at the "
     "T#'s "
     "address. Compressed surfaces (DCC, HTILE and FMASK) can't be read that way.\n\n"
     "A format is AMD's name for its bits, from the highest, and for its numbers: 8, 16, 32, 8_8, "
     "16_16, 32_32, 32_32_32, 8_8_8_8, 16_16_16_16, 32_32_32_32, 10_11_11, 11_11_10, 10_10_10_2, "
     "2_10_10_10, 5_6_5, 1_5_5_5, 5_5_5_1, 4_4_4_4, 8_24, 24_8, x24_8_32, 5_9_9_9 or bc1 to bc7; "
     "then "
     "_unorm, _snorm, _uscaled, _sscaled, _uint, _sint, _float or _srgb, as far as the target has "
     "them. An S# whose border colour is `register` finds it in the buffer named `" BORDER_COLOURS
     "`, four dwords for each index.",
     NULL},
    {"view", "IMAGE | EXPORT | VGPRS | tsharp WORDS [level N | sample N] [layer N] [to FILE]",
     command_view, COMMAND_STARTS | COMMAND_UNSAVED, COMPLETE_PLACE,
     "Draws an image, an export or registers. `view albedo` draws what `image` made, as it is now, "
     "and `view tsharp s[8:15]` whatever a T# points at. `view mrt0` draws an export across the "
     "wave's tile of 8 by 8 pixels, and `view v3` or `view v[4:6]` does the same for registers, as "
     "grey or as red, green and blue. Registers are floats unless they have a view, as in "
     "`v3.u32`; values beyond 0 to 1 are scaled to fit. Discarded pixels are left out of an "
     "export, and `view survivors` draws the others in white. A large image is drawn from a "
     "sample of its texels. `to FILE` writes a PNG of them all instead, for which a script needs "
     "--trust.",
     NULL},
    {0},
};

const CommandTable picture_commands = {"pictures", "Images and pictures", commands, NULL};
