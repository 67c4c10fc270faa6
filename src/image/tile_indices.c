// The PS4's layouts, which a T# chooses by its tiling index. The levels follow one another, largest
// first, each with all its layers.
//
// The equations are those of AMD's address library, and the consoles' tables are from shadPS4.
#include "base/bits.h"
#include "tiles.h"

enum { MICRO_SIDE_LOG2 = 3, DRAM_ROW_LOG2 = 10 };

// The order of the elements in a micro tile, which is 8 by 8 and one or more slices thick.
typedef enum { MICRO_NONE, MICRO_DEPTH, MICRO_DISPLAY, MICRO_THIN, MICRO_THICK } MicroOrder;

// How micro tiles are spread over the pipes and banks, to make a macro tile.
typedef enum {
    SPREAD_NONE,
    SPREAD_2D,     // the banks turn with each slice
    SPREAD_3D,     // and so do the pipes
    SPREAD_PRT,    // for partially resident images: every macro tile is alike
    SPREAD_PRT_2D, // the same sizes, but only the slices are alike
} Spread;

typedef enum { PIPES_16X16, PIPES_8X16, PIPES_PRO } PipeOrder;

typedef struct {
    MicroOrder order;
    Spread spread;
    unsigned thickness_log2;
    unsigned split_log2; // of depth, the bytes at which a tile is split; else the samples
    PipeOrder pipes;
} TileMode;

// clang-format off
static const TileMode modes[32] = {
    [0]  = {MICRO_DEPTH,   SPREAD_2D,     0, 6,  PIPES_16X16},
    [1]  = {MICRO_DEPTH,   SPREAD_2D,     0, 7,  PIPES_16X16},
    [2]  = {MICRO_DEPTH,   SPREAD_2D,     0, 8,  PIPES_16X16},
    [3]  = {MICRO_DEPTH,   SPREAD_2D,     0, 9,  PIPES_16X16},
    [4]  = {MICRO_DEPTH,   SPREAD_2D,     0, 10, PIPES_16X16},
    [5]  = {MICRO_DEPTH,   SPREAD_NONE,   0, 0,  PIPES_16X16},
    [6]  = {MICRO_DEPTH,   SPREAD_PRT_2D, 0, 8,  PIPES_16X16},
    [7]  = {MICRO_DEPTH,   SPREAD_PRT_2D, 0, 10, PIPES_16X16},
    [9]  = {MICRO_DISPLAY, SPREAD_NONE,   0, 0,  PIPES_16X16},
    [10] = {MICRO_DISPLAY, SPREAD_2D,     0, 1,  PIPES_16X16},
    [11] = {MICRO_DISPLAY, SPREAD_PRT,    0, 1,  PIPES_8X16},
    [12] = {MICRO_DISPLAY, SPREAD_PRT_2D, 0, 1,  PIPES_16X16},
    [13] = {MICRO_THIN,    SPREAD_NONE,   0, 0,  PIPES_16X16},
    [14] = {MICRO_THIN,    SPREAD_2D,     0, 1,  PIPES_16X16},
    [15] = {MICRO_THIN,    SPREAD_3D,     0, 1,  PIPES_8X16},
    [16] = {MICRO_THIN,    SPREAD_PRT,    0, 1,  PIPES_8X16},
    [17] = {MICRO_THIN,    SPREAD_PRT_2D, 0, 1,  PIPES_16X16},
    [18] = {MICRO_THIN,    SPREAD_PRT_2D, 0, 1,  PIPES_16X16},
    [19] = {MICRO_THICK,   SPREAD_NONE,   2, 0,  PIPES_16X16},
    [20] = {MICRO_THICK,   SPREAD_2D,     2, 0,  PIPES_16X16},
    [21] = {MICRO_THICK,   SPREAD_3D,     2, 0,  PIPES_8X16},
    [22] = {MICRO_THICK,   SPREAD_PRT,    2, 0,  PIPES_8X16},
    [23] = {MICRO_THICK,   SPREAD_PRT_2D, 2, 0,  PIPES_16X16},
    [24] = {MICRO_THICK,   SPREAD_PRT_2D, 2, 0,  PIPES_8X16},
    [25] = {MICRO_THICK,   SPREAD_2D,     3, 0,  PIPES_16X16},
    [26] = {MICRO_THICK,   SPREAD_3D,     3, 0,  PIPES_8X16},
};

typedef struct {
    uint8_t count_log2, height_log2, aspect_log2; // a bank's height is in micro tiles
} Banks;

// By [alternate][partially resident][log2 of a tile's bytes, from 64 to a DRAM row's].
static const Banks bank_table[2][2][5] = {
    {{{4, 2, 2}, {4, 1, 1}, {4, 0, 1}, {4, 0, 1}, {3, 0, 0}},
     {{4, 3, 2}, {4, 2, 2}, {4, 1, 1}, {4, 0, 1}, {3, 0, 0}}},
    {{{3, 2, 1}, {3, 2, 1}, {3, 1, 0}, {3, 1, 0}, {3, 0, 0}},
     {{4, 2, 1}, {3, 2, 1}, {3, 1, 0}, {3, 0, 0}, {2, 0, 0}}},
};

static const char *const pipe_bits[] = {
    [PIPES_16X16] = "x3x4y3 x4y4 x5y5",
    [PIPES_8X16] = "x4x5y3 x3y4 x5y5",
    [PIPES_PRO] = "x4y3 x3y4 x5y6 x6y5",
};

// These two are by log2 of an element's bytes.
static const char *const display_bits[] = {
    "x0 x1 x2 y1 y0 y2", "x0 x1 x2 y0 y1 y2", "x0 x1 y0 x2 y1 y2", "x0 y0 x1 x2 y1 y2",
    "y0 x0 x1 x2 y1 y2"};
static const char *const thick_bits[] = {
    "x0 y0 x1 y1 z0 z1 x2 y2", "x0 y0 x1 y1 z0 z1 x2 y2", "x0 y0 x1 z0 y1 z1 x2 y2",
    "x0 y0 z0 x1 y1 z1 x2 y2", "x0 y0 z0 x1 y1 z1 x2 y2"};
// clang-format on

static void append_run(TileBlock *block, unsigned axis, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        block->bits[block->bit_count++] = place_bit(axis, first + i);
}

static TileBlock micro_tile(Tiling tiling, unsigned thickness_log2)
{
    MicroOrder order = modes[tiling.mode].order;
    TileBlock tile = {.side_log2 = {MICRO_SIDE_LOG2, MICRO_SIDE_LOG2, thickness_log2},
                      .bit_count = tiling.bytes_log2};
    append_run(&tile, AXIS_SAMPLE, 0, order == MICRO_DEPTH ? tiling.samples_log2 : 0);
    tile_append_bits(&tile, thickness_log2           ? thick_bits[tiling.bytes_log2]
                            : order == MICRO_DISPLAY ? display_bits[tiling.bytes_log2]
                                                     : "x0 y0 x1 y1 x2 y2");
    append_run(&tile, AXIS_Z, 2, thickness_log2 > 2);
    append_run(&tile, AXIS_SAMPLE, 0, order == MICRO_DEPTH ? 0 : tiling.samples_log2);
    tile.bytes_log2 = tile.bit_count;
    return tile;
}

static unsigned split_bytes_log2(Tiling tiling)
{
    const TileMode *mode = &modes[tiling.mode];
    unsigned one_sample = 2 * MICRO_SIDE_LOG2 + mode->thickness_log2 + tiling.bytes_log2;
    unsigned colour = MAX(mode->split_log2 + one_sample, INTERLEAVE_LOG2);
    return MIN(mode->order == MICRO_DEPTH ? mode->split_log2 : colour, DRAM_ROW_LOG2);
}

static Banks banks_of(Tiling tiling)
{
    const TileMode *mode = &modes[tiling.mode];
    unsigned tile_log2 = micro_tile(tiling, mode->thickness_log2).bytes_log2;
    return bank_table[tiling.alternate][mode->spread >= SPREAD_PRT]
                     [MIN(tile_log2, split_bytes_log2(tiling)) - 2 * MICRO_SIDE_LOG2];
}

// `parts` has the bits that choose the part of a split tile, each of which turns the bank.
static void append_banks(TileBlock *block, Banks banks, const PlaceBits *parts, unsigned part_count)
{
    unsigned last = banks.count_log2 - 1;
    unsigned x = MICRO_SIDE_LOG2 + block->pipes_log2, y = MICRO_SIDE_LOG2 + banks.height_log2;
    for (unsigned i = 0; i <= last; i++) {
        PlaceBits bit = place_bit(AXIS_X, x + i) ^ place_bit(AXIS_Y, y + last - i);
        bit ^= i == 1 && last > 1 ? place_bit(AXIS_Y, y + last) : 0;
        bit ^= (i < part_count ? parts[i] : 0) ^ (i == last && part_count ? parts[0] : 0);
        block->bits[block->bit_count++] = bit;
    }
}

static void set_turns(TileBlock *block, Spread spread)
{
    unsigned pipes = 1 << block->pipes_log2, banks = 1 << block->banks_log2;
    if (spread == SPREAD_2D)
        block->bank_turn = (banks / 2 - 1) * pipes;
    if (spread == SPREAD_3D)
        block->bank_turn = block->pipe_turn = pipes / 2 - 1;
    PlaceBits within = low_bits(block->side_log2[0]) | low_bits(block->side_log2[1]) << 16;
    for (unsigned i = 0; spread == SPREAD_PRT && i < block->pipes_log2 + block->banks_log2; i++)
        block->bits[INTERLEAVE_LOG2 + i] &= within;
}

// Each pipe's each bank has a column of micro tiles, or of one part of each if they are split.
static void macro_tile(Tiling tiling, TileBlock *block)
{
    const TileMode *mode = &modes[tiling.mode];
    Banks banks = banks_of(tiling);
    const TileBlock micro = micro_tile(tiling, mode->thickness_log2);
    TileBlock share = micro;
    if (!mode->thickness_log2)
        share.bit_count = MIN(micro.bit_count, split_bytes_log2(tiling));
    const PlaceBits *parts = micro.bits + share.bit_count;
    unsigned part_count = micro.bit_count - share.bit_count;
    append_run(&share, AXIS_Y, MICRO_SIDE_LOG2, banks.height_log2);

    *block = share;
    block->bit_count = INTERLEAVE_LOG2;
    tile_append_bits(block, pipe_bits[tiling.alternate ? PIPES_PRO : mode->pipes]);
    block->pipes_log2 = block->bit_count - INTERLEAVE_LOG2;
    block->banks_log2 = banks.count_log2;
    append_banks(block, banks, parts, mode->spread == SPREAD_PRT ? 0 : part_count);
    for (unsigned i = INTERLEAVE_LOG2; i < share.bit_count; i++)
        block->bits[block->bit_count++] = share.bits[i];
    block->bytes_log2 = block->bit_count;
    for (unsigned i = 0; i < part_count; i++)
        block->bits[block->bit_count++] = parts[i];
    block->side_log2[0] += block->pipes_log2 + banks.aspect_log2;
    block->side_log2[1] += banks.count_log2 + banks.height_log2 - banks.aspect_log2;
    set_turns(block, mode->spread);
}

// A level that doesn't fill a macro tile has plain micro tiles, at most four slices thick.
static unsigned blocks_of(Arch arch, Tiling tiling, TileBlock blocks[MAX_BLOCK_SHAPES])
{
    (void)arch;
    const TileMode *mode = &modes[tiling.mode];
    if (mode->order == MICRO_NONE || (mode->thickness_log2 && tiling.samples_log2))
        return 0;
    unsigned count = 0;
    if (mode->spread != SPREAD_NONE)
        macro_tile(tiling, &blocks[count++]);
    blocks[count++] = micro_tile(tiling, MIN(mode->thickness_log2, 2));
    return count;
}

static Value padded(const Surface *surface, Value size)
{
    Value pads = ne(surface_field(surface, TSHARP_pow2_pad), 0);
    return pick(pads, shl(1, add(find_msb(sub(size, 1)), 1)), size);
}

// In elements, before any alignment.
static void level_size(const Surface *surface, Value level, Value size[3])
{
    Value pitch = umax(surface_field(surface, TSHARP_pitch), surface_size(surface, AXIS_X));
    size[0] =
        in_elements(surface, pick(eq(level, 0), pitch, padded(surface, halved(pitch, level))));
    size[1] = in_elements(surface, padded(surface, halved(surface_size(surface, AXIS_Y), level)));
    Value depth = surface_field(surface, TSHARP_depth);
    Value layers = mul(depth, pick(surface_has_type(surface, TEXTURE_CUBE), 6, 1));
    size[2] =
        padded(surface, pick(surface_has_type(surface, TEXTURE_3D), halved(depth, level), layers));
}

// A level's pitch, rows and slices of blocks.
typedef struct {
    Value blocks[3];
    Value block_bytes, is_small;
} Grid;

static Value aligned(Value size, Value power_of_two)
{
    return band(add(size, sub(power_of_two, 1)), sub(0, power_of_two));
}

// Rows are padded, and then padded further until a slice is aligned too.
static Grid linear_grid(const Surface *surface, Value level)
{
    Grid grid = {.block_bytes = surface->element_bytes};
    level_size(surface, level, grid.blocks);
    Value bytes_log2 = find_lsb(surface->element_bytes);
    Value slice_alignment = umax(shr(1 << INTERLEAVE_LOG2, bytes_log2), 64);
    Value alignment =
        umax(umax(shr(64, bytes_log2), 8), shr(slice_alignment, find_lsb(grid.blocks[1])));
    grid.blocks[0] = pick(eq(level, 0), grid.blocks[0], aligned(grid.blocks[0], alignment));
    return grid;
}

static Grid tiled_grid(const Surface *surface, const TileBlock *blocks, unsigned count, Value level)
{
    const TileBlock *large = blocks, *small = &blocks[count - 1];
    Value size[3];
    level_size(surface, level, size);
    Value fills =
        band(uge(size[0], 1 << large->side_log2[0]), uge(size[1], 1 << large->side_log2[1]));
    Grid grid = {.is_small = bnot(bor(eq(level, 0), fills))};
    grid.block_bytes = pick(grid.is_small, 1 << small->bit_count, 1 << large->bit_count);
    for (unsigned axis = 0; axis < 3; axis++)
        grid.blocks[axis] =
            pieces(size[axis], pick(grid.is_small, small->side_log2[axis], large->side_log2[axis]));
    Value column_log2 = find_lsb(mul(grid.blocks[1], grid.block_bytes));
    grid.blocks[0] = aligned(grid.blocks[0], umax(shr(1 << INTERLEAVE_LOG2, column_log2), 1));
    return grid;
}

static Grid grid_of(const Surface *surface, const TileBlock *blocks, unsigned count, Value level)
{
    return count ? tiled_grid(surface, blocks, count, level) : linear_grid(surface, level);
}

static Value slab_bytes(Grid grid)
{
    return mul(zext64(mul(grid.blocks[0], grid.blocks[1])), zext64(grid.block_bytes));
}

static LevelMemory level_memory(const Surface *surface, const TileBlock *blocks, unsigned count,
                                Value level)
{
    Value offset = constant(level.list, TYPE_B64, 0);
    for (unsigned i = 0; i + 1 < MAX_LEVELS && !surface->tiling.samples_log2; i++) {
        Grid grid = grid_of(surface, blocks, count, constant(level.list, TYPE_B32, i));
        Value slabs = pick(ult(i, level), grid.blocks[2], 0);
        offset = add(offset, mul(slab_bytes(grid), zext64(slabs)));
    }
    Grid grid = grid_of(surface, blocks, count, level);
    return (LevelMemory){.offset = offset,
                         .slab_bytes = slab_bytes(grid),
                         .pitch = grid.blocks[0],
                         .is_small = grid.is_small};
}

const LayoutFamily tile_index_family = {blocks_of, level_memory};
