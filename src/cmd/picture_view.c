// The `view` command, which draws an image, or a wave's values across its tile of pixels.
#include <math.h>

#include "base/bits.h"
#include "commands.h"
#include "cpu/image.h"
#include "image/supply.h"
#include "launch/colour.h"
#include "picture.h"
#include "view/picture.h"

enum { LEAST_LINES = 12, TILE_SIDE = 8, MOST_TEXELS_DRAWN = 512 * 512 };

// Up to three colours for each lane.
typedef struct {
    double values[MAX_LANES][3];
    unsigned channels;
    uint64_t lanes;     // that have any
    uint64_t discarded; // those that would have
} Tile;

static void read_tile(const Wave *wave, const Place *place, Tile *tile)
{
    View view = place->view ?: VIEW_F32;
    unsigned dwords = MAX(view_bytes(view) / 4, 1);
    tile->channels = MIN(MAX(place->at.count / dwords, 1), 3);
    EACH_BIT (lane, tile->lanes) {
        for (unsigned c = 0; c < tile->channels; c++) {
            const uint32_t(*first)[MAX_LANES] = &wave->vector[place->at.first + c * dwords];
            uint64_t bits = first[0][lane] | (dwords > 1 ? (uint64_t)first[1][lane] << 32 : 0);
            unsigned width = 8 * view_bytes(view);
            tile->values[lane][c] = number_real(number_decode(bits & low_bits(width), view, width));
        }
    }
}

// A wave doesn't record how it exported, but its code says.
static bool exports_halves(Session *session, unsigned target)
{
    const Program *program = session->program;
    for (uint32_t pc = 0; pc < program->code_size;) {
        Inst inst;
        pc = decode_at(program, pc, &inst);
        if (inst.opcode == OP_exp && inst.export.target == target && inst.export.enable)
            return inst.export.compressed;
    }
    return false;
}

static void read_export(Session *session, unsigned reg, Tile *tile)
{
    const Wave *wave = session_wave(session);
    unsigned target = (reg - REG_EXPORT) / 4;
    tile->lanes &= wave_pair(wave, REG_COVERAGE + 2 * target);
    if (session->launch.stage == STAGE_PIXEL) {
        tile->discarded = tile->lanes & ~wave_pair(wave, REG_SURVIVORS);
        tile->lanes &= ~tile->discarded;
    }
    ColourFormat format = colour_format(&session->launch, target)
                              ?: exports_halves(session, target) ? COLOUR_FP16
                                                                 : COLOUR_32_ABGR;
    tile->channels = target == EXPORT_MRTZ ? 1 : 3;
    EACH_BIT (lane, tile->lanes)
        EACH_BIT (c, colour_channels(format) & low_bits(tile->channels))
            tile->values[lane][c] =
                colour_value(session->program->target.arch, format, wave, target, c, lane);
}

static void read_mask(uint64_t mask, Tile *tile)
{
    tile->channels = 1;
    EACH_BIT (lane, tile->lanes & mask)
        tile->values[lane][0] = 1;
}

// Lanes go by quads, and quads by rows. Says in `caption` what black and full brightness stand for.
static bool draw_tile(const Tile *tile, unsigned wave_size, Picture *picture, Text *caption,
                      Error *error)
{
    double least = 0, most = 1;
    EACH_BIT (lane, tile->lanes)
        for (const double *value = tile->values[lane]; value < tile->values[lane] + 3; value++)
            if (isfinite(*value))
                least = fmin(least, *value), most = fmax(most, *value);
    text_printf(caption, "%d of %u lanes, from %g (black) to %g", __builtin_popcountll(tile->lanes),
                wave_size, least, most);
    if (tile->discarded)
        text_printf(caption, "; %d more are discarded", __builtin_popcountll(tile->discarded));

    if (!picture_create(picture, TILE_SIDE, wave_size / TILE_SIDE, error))
        return false;
    EACH_BIT (lane, tile->lanes) {
        size_t x = lane / 4 % 4 * 2 + lane % 2, y = lane / 16 * 2 + lane / 2 % 2;
        uint8_t *pixel = picture->pixels[y * TILE_SIDE + x];
        for (unsigned c = 0; c < 3; c++)
            pixel[c] = picture_byte((tile->values[lane][tile->channels == 1 ? 0 : c] - least) /
                                    (most - least));
        pixel[3] = UINT8_MAX;
    }
    return true;
}

// "mrt0" is a whole export, whose first register is "mrt0.x".
static bool take_export(Call *call, Place *place)
{
    size_t length = word_length(call->rest);
    char *name = alloc_printf("%.*s.x", (int)length, call->rest);
    bool found = call->rest[length] != '.' &&
                 place_find_register(call->session->program->target.arch, name, place) &&
                 place->at.in == IN_VECTOR;
    free(name);
    call->rest += found ? length : 0;
    return found;
}

static bool view_lanes(Call *call, Picture *picture, Text *caption)
{
    Session *session = call->session;
    unsigned wave_size = session->program->target.wave_size;
    Tile tile = {.lanes = low_bits(wave_size)};
    Place place;
    if (take_export(call, &place))
        read_export(session, place.at.first, &tile);
    else if (!call_place(call, &place))
        return false;
    else if (place.at.in == IN_VECTOR)
        read_tile(session_wave(session), &place, &tile);
    else if (place.at.in == IN_SCALAR && place.at.first == REG_SURVIVORS)
        read_mask(wave_pair(session_wave(session), REG_SURVIVORS), &tile);
    else
        return call_usage(call,
                          "only images, exports, survivors and vector registers can be drawn");
    return draw_tile(&tile, wave_size, picture, caption, call->error);
}

static bool view_texture(Call *call, const uint32_t words[8], Picture *picture, Text *caption)
{
    Texture texture;
    uint64_t level = 0, layer = 0;
    bool ok = machine_texture(call->session->machine, words, &texture, call->error);
    if (!ok || !texture.levels)
        return ok && fail(call->error, ERROR_INPUT, "that T# is of no image");
    while (ok) {
        if (call_accept(call, "level"))
            ok = call_integer(call, "the level", 0, texture.levels - 1, &level);
        else if (texture.samples > 1 && call_accept(call, "sample"))
            ok = call_integer(call, "the sample", 0, texture.samples - 1, &level);
        else if (call_accept(call, "layer"))
            ok = call_integer(call, "the layer", 0, UINT32_MAX, &layer);
        else
            break;
    }
    uint32_t layers = texture_level(&texture, level)->size[2];
    if (ok && layer >= layers)
        return fail(call->error, ERROR_INPUT, "the last layer there is %u", layers - 1);

    texture_describe(&texture, caption);
    if (texture_planes(&texture) > 1)
        text_printf(caption, "; %s %u", texture.samples > 1 ? "sample" : "level", (unsigned)level);
    if (layers > 1)
        text_printf(caption, "; layer %u", (unsigned)layer);
    uint64_t most = call_at_end(call) ? MOST_TEXELS_DRAWN : UINT64_MAX; // a file gets them all
    return ok && texture_to_picture(&texture, level, layer, most, picture, call->error);
}

static bool take_subject(Call *call, Picture *picture, Text *caption)
{
    uint32_t words[8];
    if (call_at_end(call))
        return call_usage(call, "say what to draw");
    if (starts_with(call->rest, "tsharp(") || call_accept(call, "tsharp"))
        return take_tsharp(call, words) && view_texture(call, words, picture, caption);

    size_t length = word_length(call->rest);
    char *name = alloc_printf("%.*s", (int)length, call->rest);
    const Buffer *buffer = launch_find_buffer(&call->session->launch, name);
    free(name);
    if (!buffer)
        return view_lanes(call, picture, caption);
    if (!buffer->tsharp[3])
        return fail(call->error, ERROR_INPUT,
                    "'%s' is a plain buffer; say how to read it, as in `view tsharp(%s, width=64, "
                    "height=64)`",
                    buffer->name, buffer->name);
    call->rest += length;
    return view_texture(call, buffer->tsharp, picture, caption);
}

// A small picture is enlarged to a few lines, and a large one takes what room there is.
static void draw(Call *call, const Picture *picture)
{
    const Console *console = call->console;
    unsigned lines =
        MIN(MAX((picture->height + 1) / 2, LEAST_LINES), (unsigned)MAX(console->rows - 2, 1));
    picture_draw(picture, console->columns, lines, call->out);
}

bool command_view(Call *call)
{
    Picture picture = {0};
    Text caption = {0};
    char *path = NULL;
    bool ok = take_subject(call, &picture, &caption) &&
              (!call_accept(call, "to") ||
               (call_check_trust(call) && (path = call_path(call, "the file")))) &&
              call_end(call) && (!path || picture_write_png(&picture, path, call->error));
    if (ok && path)
        styled_printf(call->out, ROLE_PLAIN, "wrote %s: ", path);
    else if (ok)
        draw(call, &picture);
    if (ok)
        styled_printf(call->out, ROLE_DIM, "%s\n", text_string(&caption));
    free(path);
    text_free(&caption);
    picture_free(&picture);
    return ok;
}
