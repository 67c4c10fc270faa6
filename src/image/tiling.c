// The address function: where an element of an image lies, linear or tiled.
#include "image/tiling.h"

#include "base/bits.h"
#include "isa/target_rules.h"
#include "tiles.h"

enum { LINEAR_ALIGNED_INDEX = 8, LINEAR_SWIZZLE = 0, LINEAR_GENERAL = 31, MOST_SAMPLES_LOG2 = 4 };

#define NO_SUCH_TILING UINT32_MAX // in place of a mask

static const LayoutFamily *family_of(Arch arch)
{
    return target_rules(arch)->has_layer_major_images ? &swizzle_mode_family : &tile_index_family;
}

static unsigned blocks_of(Arch arch, Tiling tiling, TileBlock blocks[MAX_BLOCK_SHAPES])
{
    return tiling.tiled ? family_of(arch)->blocks(arch, tiling, blocks) : 0;
}

void tile_append_bits(TileBlock *block, const char *text)
{
    static const char axes[] = "xyzs";
    for (; *text; text += *text == ' ') {
        PlaceBits bits = 0;
        for (; *text && *text != ' '; text += 2)
            bits ^= place_bit(strchr(axes, text[0]) - axes, text[1] - '0');
        block->bits[block->bit_count++] = bits;
    }
}

DescriptorField tiling_field(Arch arch)
{
    return field_of(arch, TSHARP_sw_mode) ? TSHARP_sw_mode : TSHARP_tiling_index;
}

static bool refuse_mode(Arch arch, const uint32_t tsharp[8], const char *image, Error *error)
{
    const Field *field = field_of(arch, tiling_field(arch));
    Text mode = {0};
    field_print(field, tsharp, &mode);
    fail(error, ERROR_FAILED, "the T#'s %s, %s, has no layout for %s", field->name,
         text_string(&mode), image);
    text_free(&mode);
    return false;
}

bool tiling_decode(Tiling *tiling, Arch arch, const uint32_t tsharp[8], unsigned element_bytes,
                   Error *error)
{
    unsigned mode = field_read(arch, tiling_field(arch), tsharp);
    unsigned linear = tiling_field(arch) == TSHARP_sw_mode ? LINEAR_SWIZZLE : LINEAR_ALIGNED_INDEX;
    TextureType type = field_read(arch, TSHARP_type, tsharp);
    unsigned samples_log2 =
        type >= TEXTURE_2D_MSAA ? field_read(arch, TSHARP_last_level, tsharp) : 0;
    *tiling = (Tiling){.bits = 0};
    if (samples_log2 > MOST_SAMPLES_LOG2)
        return fail(error, ERROR_FAILED,
                    "the T#'s last_level gives it %u samples, and the most is %u",
                    1 << samples_log2, 1 << MOST_SAMPLES_LOG2);
    if (mode == linear || mode == LINEAR_GENERAL)
        return !samples_log2 || refuse_mode(arch, tsharp, "a multisampled image", error);
    if (element_bytes & (element_bytes - 1))
        return refuse_mode(arch, tsharp, "texels of 96 bits", error);
    tiling->tiled = true;
    tiling->mode = mode;
    tiling->alternate = field_read(arch, TSHARP_alt_tile_mode, tsharp);
    tiling->volume = type == TEXTURE_3D;
    tiling->bytes_log2 = __builtin_ctz(element_bytes);
    tiling->samples_log2 = samples_log2;
    return tiling_swizzle_mask(arch, *tiling) != NO_SUCH_TILING ||
           refuse_mode(arch, tsharp,
                       samples_log2     ? "so many samples of that format"
                       : tiling->volume ? "a volume of that format"
                                        : "an image of that format",
                       error);
}

static uint32_t swizzle_mask(const TileBlock *block)
{
    return low_bits(block->pipes_log2 + block->banks_log2) << INTERLEAVE_LOG2;
}

// Every image instruction asks this, so each thread keeps the last answers.
uint32_t tiling_swizzle_mask(Arch arch, Tiling tiling)
{
    static _Thread_local struct {
        uint32_t key, mask;
    } known[61];
    uint32_t key = tiling.bits * ARCH_COUNT + arch;
    if (!tiling.tiled)
        return 0;
    __auto_type entry = &known[key % COUNT_OF(known)];
    if (entry->key != key) {
        TileBlock blocks[MAX_BLOCK_SHAPES];
        entry->key = key;
        entry->mask = blocks_of(arch, tiling, blocks) ? swizzle_mask(blocks) : NO_SUCH_TILING;
    }
    return entry->mask;
}

// ---- As micro-ops.

// The pipe and the bank to XOR in, where they lie in an offset.
static Value turned_swizzle(const Surface *surface, const TileBlock *block, Value slab)
{
    Value address = surface->words[0]; // in units of the interleave
    Value pipe = add(address, mul(slab, block->pipe_turn));
    Value bank =
        add(shr(address, block->pipes_log2), shr(mul(slab, block->bank_turn), block->pipes_log2));
    return shl(bor(band(pipe, low_bits(block->pipes_log2)),
                   shl(band(bank, low_bits(block->banks_log2)), block->pipes_log2)),
               INTERLEAVE_LOG2);
}

static Value gather_bits(const TileBlock *block, const Value at[4])
{
    Value plane = bor(at[AXIS_X], shl(at[AXIS_Y], 16)),
          depth = bor(at[AXIS_Z], shl(at[AXIS_SAMPLE], 16));
    Value bits = constant(plane.list, TYPE_B32, 0);
    for (unsigned i = 0; i < block->bit_count; i++) {
        Value sources =
            bxor(band(plane, (uint32_t)block->bits[i]), band(depth, block->bits[i] >> 32));
        bits = bor(bits, shl(band(popcount(sources), 1), i));
    }
    return bits;
}

static Value offset_in_tiles(const Surface *surface, const TileBlock *block,
                             const LevelMemory *memory, const Value at[4])
{
    const unsigned *side = block->side_log2;
    Value moved[] = {add(at[AXIS_X], memory->origin[0]), add(at[AXIS_Y], memory->origin[1]),
                     at[AXIS_Z], at[AXIS_SAMPLE]};
    Value bits = gather_bits(block, moved), slab = shr(at[AXIS_Z], side[AXIS_Z]);
    unsigned parts_log2 = block->bit_count - block->bytes_log2;
    Value part = bor(shl(slab, parts_log2), shr(bits, block->bytes_log2));
    Value index =
        add(mul(shr(at[AXIS_Y], side[AXIS_Y]), memory->pitch), shr(at[AXIS_X], side[AXIS_X]));
    Value within = bxor(ubits(bits, 0, block->bytes_log2), turned_swizzle(surface, block, slab));
    return add(mul(zext64(part), shr(memory->slab_bytes, parts_log2)),
               bor(shl(zext64(index), block->bytes_log2), zext64(within)));
}

static Value offset_in_rows(const Surface *surface, const LevelMemory *memory, const Value at[4])
{
    Value index = add(mul(at[AXIS_Y], memory->pitch), at[AXIS_X]);
    return add(mul(zext64(at[AXIS_Z]), memory->slab_bytes),
               mul(zext64(index), zext64(surface->element_bytes)));
}

typedef enum { ASKS_OFFSET, ASKS_BLOCK_BYTES, ASKS_LOCATION, QUESTION_COUNT } Question;

static void name_function(UopList *function, Question question, Tiling tiling)
{
    static const char *const names[] = {"element_offset", "block_bytes", "locate_texel"};
    if (!tiling.tiled)
        function_name(function, "%s", names[question]);
    else
        function_name(function, "%s_mode%u%s%s_%ubit_x%u", names[question], tiling.mode,
                      tiling.alternate ? "_alt" : "", tiling.volume ? "_3d" : "",
                      8 << tiling.bytes_log2, 1 << tiling.samples_log2);
}

// From the multiple of TILING_ALIGNMENT below the T#'s address.
static Value as_location(const Surface *surface, Value offset)
{
    uint32_t kept = (TILING_ALIGNMENT - 1) & ~tiling_swizzle_mask(surface->arch, surface->tiling);
    offset = add(offset, zext64(band(shl(surface->words[0], INTERLEAVE_LOG2), kept)));
    return pick(eq(high32(offset), 0), low32(offset), UINT32_MAX);
}

static Value address_body(UopList *function, uint32_t variant)
{
    Question question = variant % QUESTION_COUNT;
    variant /= QUESTION_COUNT;
    Surface surface = {.arch = variant % ARCH_COUNT, .tiling.bits = variant / ARCH_COUNT};
    name_function(function, question, surface.tiling);
    surface_params(&surface, function, 0);
    Value at[4];
    for (unsigned axis = 0; axis < 4; axis++)
        at[axis] =
            function_param(function, TYPE_B32, (const char *[]){"x", "y", "z", "level"}[axis]);
    surface.element_bytes = function_param(function, TYPE_B32, "element_bytes");
    surface.compressed = question == ASKS_LOCATION
                             ? constant(function, TYPE_BOOL, false)
                             : function_param(function, TYPE_BOOL, "compressed");
    Value level = surface.tiling.samples_log2 ? constant(function, TYPE_B32, 0)
                                              : surface_level(&surface, at[AXIS_SAMPLE]);
    at[AXIS_Z] = add(at[AXIS_Z], surface_first_layer(&surface));

    TileBlock blocks[MAX_BLOCK_SHAPES];
    unsigned count = blocks_of(surface.arch, surface.tiling, blocks);
    LevelMemory memory = family_of(surface.arch)->level(&surface, blocks, count, level);
    Value offset = offset_in_rows(&surface, &memory, at), bytes = constant(function, TYPE_B32, 1);
    for (unsigned i = 0; i < count; i++) {
        Value is_chosen = i ? memory.is_small : constant(function, TYPE_BOOL, true);
        offset = pick(is_chosen, offset_in_tiles(&surface, &blocks[i], &memory, at), offset);
        bytes = pick(is_chosen, 1U << blocks[i].bytes_log2, bytes);
    }
    offset = add(memory.offset, offset);
    return question == ASKS_OFFSET        ? offset
           : question == ASKS_BLOCK_BYTES ? bytes
                                          : as_location(&surface, offset);
}

static const UopList *address_function(Question question, Arch arch, Tiling tiling)
{
    return uop_function(address_body,
                        (tiling.bits * ARCH_COUNT + arch) * QUESTION_COUNT + question);
}

const UopList *element_offset_function(Arch arch, Tiling tiling)
{
    return address_function(ASKS_OFFSET, arch, tiling);
}

const UopList *block_bytes_function(Arch arch, Tiling tiling)
{
    return address_function(ASKS_BLOCK_BYTES, arch, tiling);
}

const UopList *locate_function(Arch arch, Tiling tiling)
{
    return address_function(ASKS_LOCATION, arch, tiling);
}
