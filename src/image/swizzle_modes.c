// The PS5's layouts, which a T# chooses by its swizzle mode. The layers follow one another, each
// with all its levels, smallest first; the very smallest share one block, the mip tail.
//
// The equations are those of AMD's address library, for 16 pipes.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "tiles.h"

enum { PIPES_LOG2 = 4, LARGE_LOG2 = 16 };

// A mode's low two bits give its order, and the rest its kind.
typedef enum { ORDER_DEPTH, ORDER_STANDARD, ORDER_DISPLAY, ORDER_RENDER } SwizzleOrder;
typedef enum { XOR_NONE, XOR_WITHIN_BLOCK, XOR_ACROSS_BLOCKS } PipeXor;

static const struct {
    unsigned bytes_log2;
    PipeXor pipe_xor;
} kinds[8] = {
    {8, XOR_NONE},           {12, XOR_NONE},          {16, XOR_NONE}, [4] = {16, XOR_WITHIN_BLOCK},
    {12, XOR_ACROSS_BLOCKS}, {16, XOR_ACROSS_BLOCKS},
};

// The first 256 bytes, by log2 of an element's bytes. The axes then take turns.
static const char *const standard_bits[] = {"x0 x1 x2 x3 y0 y1 y2 y3", "x0 x1 x2 y0 y1 y2 x3",
                                            "x0 x1 y0 y1 y2 x2", "x0 y0 y1 x1 x2", "y0 y1 x0 x1"};
static const char *const display_bits[] = {"x0 x1 x2 y1 y0 y2 x3 y3", "x0 x1 x2 y0 y1 y2 x3",
                                           "x0 x1 y0 y1 y2 x2", "x0 y0 x1 x2 y1", "x0 y0 x1 y1"};
static const char *const volume_bits[] = {"x0 x1 z0 y0 z1 y1 x2 z2", "x0 z0 y0 z1 y1 x1 z2",
                                          "x0 y0 z0 y1 x1 z1", "x0 z0 y0 x1 z1", "z0 y0 x0 z1"};

static const struct {
    SwizzleOrder order;
    unsigned samples_log2, bytes_log2;
    const char *bits[2];
} patterns[] = {
#define PATTERN(order, samples, bytes, plain, packed) {order, samples, bytes, {plain, packed}},
#include "swizzle_patterns.def"
#include "uop/field.h"
#undef PATTERN
};

static SwizzleOrder order_of(Tiling tiling)
{
    return tiling.mode % 4;
}

static bool is_thick(Tiling tiling)
{
    return tiling.volume &&
           (order_of(tiling) == ORDER_STANDARD || order_of(tiling) == ORDER_DISPLAY);
}

// Which axis gives a bit of the offset, from the first past 256 bytes.
static unsigned axis_of_bit(Tiling tiling, unsigned bit)
{
    static const uint8_t thick[] = {AXIS_Y, AXIS_X, AXIS_Z};
    unsigned n = bit - INTERLEAVE_LOG2;
    return is_thick(tiling) ? thick[n % 3] : n % 2 ? AXIS_X : AXIS_Y;
}

// The standard order to so many bits. Its sides are those of any block of that size.
static TileBlock plain_block(Tiling tiling, const char *first_bits, unsigned bytes_log2)
{
    TileBlock block = {.bytes_log2 = bytes_log2, .bit_count = tiling.bytes_log2};
    tile_append_bits(&block, first_bits);
    for (unsigned bit = tiling.bytes_log2; bit < INTERLEAVE_LOG2; bit++)
        block.side_log2[__builtin_ctzll(block.bits[bit]) / 16]++;
    while (block.bit_count < bytes_log2) {
        unsigned axis = axis_of_bit(tiling, block.bit_count);
        block.bits[block.bit_count++] = place_bit(axis, block.side_log2[axis]++);
    }
    return block;
}

static const char *first_bits_of(Arch arch, Tiling tiling)
{
    if (is_thick(tiling))
        return volume_bits[tiling.bytes_log2];
    if (order_of(tiling) != ORDER_DISPLAY)
        return standard_bits[tiling.bytes_log2];
    bool is_changed = target_rules(arch)->has_packers && tiling.bytes_log2 == 2;
    return is_changed ? "x0 x1 y0 y1 x2 y2" : display_bits[tiling.bytes_log2];
}

// Each pipe bit takes in higher ones, the lowest the highest: one of a plane's, or two of a
// volume's.
static void xor_pipes(TileBlock *block, Tiling tiling, const char *first_bits, PipeXor pipe_xor)
{
    unsigned each = is_thick(tiling) ? 2 : 1, first = INTERLEAVE_LOG2 + PIPES_LOG2;
    TileBlock larger = plain_block(tiling, first_bits, first + each * PIPES_LOG2);
    unsigned end = pipe_xor == XOR_WITHIN_BLOCK ? block->bytes_log2 : larger.bytes_log2;
    for (unsigned bit = first; bit < end; bit++)
        block->bits[first - 1 - (bit - first) / each] ^= larger.bits[bit];
    for (unsigned i = 0; i < PIPES_LOG2 && each == 1 && pipe_xor == XOR_ACROSS_BLOCKS; i++)
        block->bits[first - 1 - i] ^= place_bit(AXIS_Z, i);
}

// Samples take the place of the block's last bits, in turn of x and of y.
static bool take_pattern(TileBlock *block, Arch arch, Tiling tiling)
{
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        const char *bits = patterns[i].bits[target_rules(arch)->has_packers];
        if (patterns[i].order != order_of(tiling) || patterns[i].bytes_log2 != tiling.bytes_log2 ||
            patterns[i].samples_log2 != tiling.samples_log2 || !bits)
            continue;
        block->bit_count = tiling.bytes_log2;
        tile_append_bits(block, bits);
        for (unsigned n = 0; n < tiling.samples_log2; n++)
            block->side_log2[n % 2]--;
        return true;
    }
    return false;
}

static unsigned blocks_of(Arch arch, Tiling tiling, TileBlock blocks[MAX_BLOCK_SHAPES])
{
    unsigned bytes_log2 = kinds[tiling.mode / 4].bytes_log2;
    PipeXor pipe_xor = kinds[tiling.mode / 4].pipe_xor;
    SwizzleOrder order = order_of(tiling);
    if (!bytes_log2 || (tiling.volume && bytes_log2 == INTERLEAVE_LOG2))
        return 0;
    const char *first_bits = first_bits_of(arch, tiling);
    *blocks = plain_block(tiling, first_bits, bytes_log2);
    blocks->pipes_log2 = pipe_xor == XOR_NONE ? 0 : bytes_log2 - INTERLEAVE_LOG2; // and the banks
    if (order == ORDER_STANDARD || (order == ORDER_DISPLAY && !tiling.volume)) {
        if (pipe_xor != XOR_NONE)
            xor_pipes(blocks, tiling, first_bits, pipe_xor);
        return !tiling.samples_log2;
    }
    return bytes_log2 == LARGE_LOG2 && pipe_xor == XOR_ACROSS_BLOCKS &&
           take_pattern(blocks, arch, tiling);
}

// ---- Levels.

// A T# may contradict itself, and every level that it shows must still have a place.
static Value level_count(const Surface *surface)
{
    Value last =
        umax(surface_field(surface, TSHARP_max_mip), surface_field(surface, TSHARP_last_level));
    last = umax(last, surface_field(surface, TSHARP_base_level));
    return surface->tiling.samples_log2 ? constant(last.list, TYPE_B32, 1) : add(last, 1);
}

// In elements. A level rounds up here, where its texels round down.
static Value level_side(const Surface *surface, unsigned axis, Value level)
{
    Value size = in_elements(surface, surface_size(surface, axis));
    if (axis == AXIS_X && !surface->tiling.tiled &&
        target_rules(surface->arch)->has_pitch_in_depth) {
        Value is_plain =
            bor(surface_has_type(surface, TEXTURE_1D), surface_has_type(surface, TEXTURE_2D));
        const Field *depth = field_of(surface->arch, TSHARP_depth);
        Value above = shl(field_bits(surface->arch, TSHARP_pitch_msb, surface->words),
                          depth->high - depth->low + 1);
        size = umax(size,
                    pick(is_plain,
                         add(field_value(surface->arch, TSHARP_depth, surface->words), above), 0));
    }
    return pieces(size, level);
}

// A linear image's rows are whole multiples of 256 bytes.
static Value blocks_along(const Surface *surface, const TileBlock *block, unsigned axis,
                          Value level)
{
    Value side = level_side(surface, axis, level);
    if (block)
        return pieces(side, block->side_log2[axis]);
    Value unit_log2 = sub(INTERLEAVE_LOG2, find_lsb(surface->element_bytes));
    return axis == AXIS_X ? shl(pieces(side, unit_log2), unit_log2) : side;
}

static unsigned tail_capacity(Tiling tiling, const TileBlock *block)
{
    if (!block || block->bytes_log2 == INTERLEAVE_LOG2 || tiling.samples_log2)
        return 0;
    bool is_large = block->bytes_log2 == LARGE_LOG2;
    return is_thick(tiling) ? (is_large ? 10 : 5) : (is_large ? 12 : 8);
}

// The tail's first level fits in the half of the block that its last bit chooses.
static Value is_in_tail(const Surface *surface, const TileBlock *block, Value level)
{
    Tiling tiling = surface->tiling;
    unsigned capacity = tail_capacity(tiling, block);
    if (!capacity)
        return constant(level.list, TYPE_BOOL, false);
    unsigned most_log2[] = {block->side_log2[0], block->side_log2[1]};
    most_log2[axis_of_bit(tiling, block->bytes_log2 - 1)]--;
    if (target_rules(surface->arch)->has_packers && order_of(tiling) == ORDER_DEPTH) {
        most_log2[0] -= tiling.bytes_log2 < 2; // as if the elements had 32 bits
        most_log2[1] -= tiling.bytes_log2 < 1;
    }
    Value levels = level_count(surface);
    Value fits = band(ugt(levels, 1), ule(levels, add(level, capacity)));
    for (unsigned axis = 0; axis < 2; axis++)
        fits = band(fits, ule(level_side(surface, axis, level), 1 << most_log2[axis]));
    return fits;
}

// The tail's levels have its upper half, quarter and so on, and the last seven 256 bytes each. Such
// a position counts in tiles of 256 bytes, with its bits taken in turn for y and for x.
static void place_in_tail(const Surface *surface, const TileBlock *block, Value index,
                          Value in_tail, Value origin[2])
{
    Tiling tiling = surface->tiling;
    Value slot = sub(tail_capacity(tiling, block) - 1, index);
    Value position = pick(in_tail, pick(ugt(slot, 6), shl(1, sub(slot, 4)), slot), 0);
    TileBlock tile = plain_block(tiling, first_bits_of(surface->arch, tiling), INTERLEAVE_LOG2);
    for (unsigned bit = 0; bit < LARGE_LOG2 - INTERLEAVE_LOG2; bit++) {
        unsigned axis = bit % 2 ? AXIS_X : AXIS_Y;
        origin[axis] =
            bor(origin[axis], shl(ubits(position, bit, 1), tile.side_log2[axis] + bit / 2));
    }
}

static LevelMemory level_memory(const Surface *surface, const TileBlock *blocks, unsigned count,
                                Value level)
{
    const TileBlock *block = count ? blocks : NULL;
    Value levels = level_count(surface), before_tail = VALUE(0), smaller = VALUE(0), all = VALUE(0);
    for (unsigned i = 0; i < (surface->tiling.samples_log2 ? 1 : MAX_LEVELS); i++) {
        Value each = constant(level.list, TYPE_B32, i);
        Value is_own = band(ult(each, levels), bnot(is_in_tail(surface, block, each)));
        Value area = mul(blocks_along(surface, block, AXIS_X, each),
                         blocks_along(surface, block, AXIS_Y, each));
        area = pick(is_own, area, 0);
        before_tail = add(pick(is_own, 1, 0), before_tail);
        smaller = add(pick(ugt(each, level), area, 0), smaller);
        all = add(area, all);
    }
    Value tail = pick(ult(before_tail, levels), 1, 0), in_tail = uge(level, before_tail);
    Value bytes = block ? constant(level.list, TYPE_B64, UINT64_C(1) << block->bytes_log2)
                        : zext64(surface->element_bytes);
    LevelMemory memory = {.offset = mul(zext64(pick(in_tail, 0, add(smaller, tail))), bytes),
                          .slab_bytes = mul(zext64(add(all, tail)), bytes),
                          .pitch = blocks_along(surface, block, AXIS_X, level)};
    if (tail_capacity(surface->tiling, block))
        place_in_tail(surface, block, sub(level, before_tail), in_tail, memory.origin);
    return memory;
}

const LayoutFamily swizzle_mode_family = {blocks_of, level_memory};
