// Gives each region its size and the addresses of its copies, and makes the blocks that hold them.
#include "flow/names.h"
#include "image/supply.h"
#include "invention.h"

// Each copy has a stretch of addresses to itself, so it can grow. They lie above 4 GiB, as a game's
// do, so that a pointer's high half matters.
enum { FIRST_SLOT = 0x10000000, SLOT_BYTES = 1 << 20, SLOTS_MAX = 960, USUAL_HIGH = 2 };

enum {
    COPIES_IN_ARRAY = 4,
    COPIES_MAX = 16,
    SPARE_ITEMS = 16,             // of an array, or of records past the last thread's
    SWIZZLED_RECORDS = 64,        // that take turns, at most
    VARIED_IMAGE_BYTES = 1 << 16, // a given image that is larger gets one pattern for all states
};

void state_layout_free(StateLayout *layout)
{
    VEC_EACH (block, &layout->blocks) {
        free(block->name);
        free(block->words);
        free(block->cells);
    }
    VEC_EACH (region, &layout->regions)
        VEC_FREE(&region->copies);
    VEC_FREE(&layout->blocks);
    VEC_FREE(&layout->regions);
}

StateBlock *state_block_at(const StateLayout *layout, uint64_t address)
{
    size_t low = 0, high = layout->blocks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        StateBlock *block = &layout->blocks.items[middle];
        if (address - block->address < block->size)
            return block;
        *(address < block->address ? &high : &low) = middle + (address >= block->address);
    }
    return NULL;
}

static uint64_t slot_address(size_t slot, const InputRegion *region)
{
    uint64_t high = region->has_high ? region->high : USUAL_HIGH;
    return (high << 32) + FIRST_SLOT + slot * SLOT_BYTES + REGION_LEAD_MAX;
}

InputRegion *state_region_near(const Invention *invention, uint64_t address, int64_t *offset)
{
    size_t slot = (uint32_t)(address - FIRST_SLOT) / SLOT_BYTES;
    InputRegion *region =
        slot < invention->slots.count ? invention->slots.items[slot].region : NULL;
    if (region)
        *offset = (int64_t)((address & ADDRESS_MASK) - slot_address(slot, region));
    return region && llabs(*offset) < SLOT_BYTES ? region : NULL;
}

static const Buffer *buffer_within(const Launch *launch, uint64_t start, uint64_t end,
                                   bool captured)
{
    const Buffer *first = NULL;
    VEC_EACH (buffer, &launch->buffers) {
        uint64_t at = buffer->address & ADDRESS_MASK;
        if (buffer->captured == captured && at < end && start < at + buffer->size &&
            (!first || at < (first->address & ADDRESS_MASK)))
            first = buffer;
    }
    return first;
}

static bool is_taken(const Invention *invention, uint64_t start)
{
    uint64_t end = start + SLOT_BYTES;
    VEC_EACH (region, &invention->usage.regions)
        if ((*region)->address && (*region)->address + SLOT_BYTES > start &&
            (*region)->address < end + SLOT_BYTES)
            return true;
    return buffer_within(&invention->settled, start, end, false) ||
           buffer_within(&invention->settled, start, end, true);
}

// 0 if there's no room.
static uint64_t copy_address(Invention *invention, InputRegion *region, unsigned copy)
{
    VEC_EACH (slot, &invention->slots)
        if (slot->region == region && slot->copy == copy)
            return slot_address(slot - invention->slots.items, region);
    while (invention->slots.count < SLOTS_MAX) {
        uint64_t address = slot_address(invention->slots.count, region);
        bool is_free = !is_taken(invention, address - REGION_LEAD_MAX);
        VEC_PUSH(&invention->slots, (RegionSlot){is_free ? region : NULL, copy});
        if (is_free)
            return address;
    }
    return 0;
}

static uint32_t region_size(const Invention *invention, const InputRegion *region)
{
    Texture texture;
    if (region->use == USE_IMAGE)
        return describe_image(invention, region, &texture)
                   ? MIN(round_up(texture_extent(&texture), 4), UINT32_MAX - 3)
                   : 0;
    if (region->use == USE_SAMPLER || region->use == USE_CODE)
        return region->use == USE_CODE ? 4 : 0;
    uint64_t threads = MAX(launch_extent(&invention->settled, AXIS_X | AXIS_Y | AXIS_Z), MAX_LANES);
    uint64_t stride = region_stride(region);
    uint64_t size =
        region->extent + region->thread_step * threads + (uint64_t)region->item_step * SPARE_ITEMS;
    if (region->holds_bvh)
        size = MAX(size, INVENTED_BVH_BYTES);
    if (region->has_records)
        size = MAX(size, round_up(threads + SPARE_ITEMS, SWIZZLED_RECORDS) * stride);
    size = MIN(MAX(MAX(size, region->reached), 1U), (uint64_t)REGION_BYTES_MAX);
    size = round_up(round_up(size, stride ? stride : 16), 4);
    return region->limit ? MIN(size, round_up(region->limit, 4)) : size;
}

// ---- Blocks.

static bool is_name_taken(const Invention *invention, const char *name)
{
    VEC_EACH (block, &invention->layout.blocks)
        if (!strcmp(block->name, name))
            return true;
    return launch_find_buffer(&invention->settled, name);
}

// A region's later copies are image0_1 and so on.
static StateBlock *add_block(Invention *invention, const InputRegion *region, uint64_t start,
                             uint64_t end, bool has_cells)
{
    StateBlock block = {start, end - start, region, .words = alloc_zeroed((end - start) / 4, 4)};
    char *name = region_name(&invention->usage, region, &invention->settled);
    block.name = alloc_string(name);
    for (unsigned copy = 1; is_name_taken(invention, block.name); copy++) {
        free(block.name);
        block.name = alloc_printf("%s_%u", name, copy);
    }
    free(name);
    if (has_cells)
        block.cells = alloc_zeroed(block.size / 4, sizeof *block.cells);
    VEC_PUSH(&invention->layout.blocks, block);
    return &VEC_LAST(&invention->layout.blocks);
}

// Code that is missing only returns, or ends the program.
static uint32_t stand_in(Target target, const InputRegion *region)
{
    const uint32_t sop1 = 0xBE800000, s_endpgm = 0xBF810000;
    if (region->return_sgpr == SGPR_COUNT)
        return s_endpgm;
    return sop1 | opcode_number(OP_s_setpc_b64, target.arch, ENC_SOP1) << 8 | region->return_sgpr;
}

static void add_copy(Invention *invention, InputRegion *region, const RegionCopy *copy,
                     unsigned number, uint32_t size)
{
    StateBlock *block = add_block(invention, region, copy->address - region->lead,
                                  copy->address + size, region->use != USE_CODE);
    if (region->use == USE_CODE) {
        block->words[0] = stand_in(invention->target, region);
    } else if (region->use == USE_IMAGE) {
        memcpy(block->tsharp, copy->words, sizeof block->tsharp);
        cells_place_texels(invention, block, region, number);
    } else {
        cells_place(block, region, copy, number, size);
    }
}

static void lay_out_region(Invention *invention, InputRegion *region, RegionLayout *layout)
{
    layout->size = region_size(invention, region);
    layout->rule = region_rule(invention, region);
    unsigned copies = MIN(MAX(region->copies, region->in_array ? COPIES_IN_ARRAY : 1U), COPIES_MAX);
    if (region->address || !layout->size || invention->slots.count > SLOTS_MAX / 2)
        copies = 1;
    for (unsigned i = 0; i < copies; i++) {
        RegionCopy copy = {.address = region->address};
        if (!region->address && layout->size)
            copy.address = copy_address(invention, region, i);
        if (!region->address && (copy.address || region->use == USE_SAMPLER))
            describe_copy(invention, region, layout->size, &copy);
        VEC_PUSH(&layout->copies, copy);
        if (!region->address && copy.address)
            add_copy(invention, region, &copy, i, layout->size);
    }
}

// ---- Regions at given addresses. They may overlap one another, and a capture's words.

typedef struct {
    uint64_t start, end;
    InputRegion *region;
} FixedStretch;

static int compare_stretches(const void *left, const void *right)
{
    const FixedStretch *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (int)a->region->number - (int)b->region->number;
}

// It stops short of the user's buffers, and takes in the whole of a capture's.
static bool find_stretch(const Invention *invention, InputRegion *region, FixedStretch *stretch)
{
    const Launch *launch = &invention->settled;
    uint32_t size = invention->layout.regions.items[region->number].size;
    uint64_t start = (region->address - region->lead) & ~UINT64_C(3);
    uint64_t end = MIN(round_up(region->address + size, 4), ADDRESS_MASK + 1);
    const Buffer *given = buffer_within(launch, start, end, false);
    if (given)
        end = given->address & ADDRESS_MASK & ~UINT64_C(3);
    bool lacks = region->use == USE_IMAGE || region->holds_bvh
                     ? !launch_gives(launch, region->address)
                     : region->extent || region->reached;
    if (!region->address || !size || end <= region->address || !lacks)
        return false;
    *stretch = (FixedStretch){start, end, region};
    for (uint64_t at = start; (given = buffer_within(launch, at, end, true));) {
        at = given->address + given->size;
        stretch->start = MIN(stretch->start, given->address & ~UINT64_C(3));
        stretch->end = MAX(stretch->end, round_up(at, 4));
    }
    return true;
}

static void keep_given_words(const Invention *invention, StateBlock *block)
{
    VEC_EACH (contents, &invention->settled.contents) {
        uint64_t start = (contents->address & ADDRESS_MASK) - block->address;
        if (start >= block->size)
            continue;
        size_t size = MIN(contents->bytes.count, block->size - start);
        memcpy((uint8_t *)block->words + start, contents->bytes.items, size);
        for (uint64_t i = start / 4; block->cells && i < (start + size + 3) / 4; i++)
            block->cells[i] = (StateCell){.is_given = true};
    }
}

// A large image's pattern takes long to make, so it's kept from one layout to the next.
static bool take_texels(StateLayout *old, StateBlock *block)
{
    StateBlock *same = state_block_at(old, block->address);
    if (!same || same->cells || same->region != block->region || same->address != block->address ||
        same->size != block->size || memcmp(same->tsharp, block->tsharp, sizeof same->tsharp) != 0)
        return false;
    uint32_t *unused = block->words;
    block->words = same->words;
    same->words = unused;
    return true;
}

static void add_fixed_block(Invention *invention, StateLayout *old, const FixedStretch *first,
                            const FixedStretch *after, uint64_t end)
{
    InputRegion *region = first->region;
    bool is_image = region->use == USE_IMAGE && first->start == region->address;
    bool varies = !is_image || end - first->start <= VARIED_IMAGE_BYTES;
    Texture texture;
    if (!varies && (!describe_image(invention, region, &texture) ||
                    texture_texel_count(&texture) > LIMIT_IMAGE_TEXELS))
        return;
    StateBlock *block = add_block(invention, region, first->start, end, varies);
    if (is_image)
        memcpy(block->tsharp, region->tsharp, sizeof block->tsharp);
    if (!varies && texture_extent(&texture) <= block->size && !take_texels(old, block))
        texture_fill_with_pattern(&texture, region->number, (uint8_t *)block->words, &(Error){0});
    for (const FixedStretch *each = first; varies && each < after; each++) {
        const RegionLayout *layout = &invention->layout.regions.items[each->region->number];
        if (each->region->use == USE_IMAGE)
            cells_place_texels(invention, block, each->region, 0);
        else
            cells_place(block, each->region, layout->copies.items, 0, layout->size);
    }
    keep_given_words(invention, block);
}

static void lay_out_fixed(Invention *invention, StateLayout *old)
{
    VEC(FixedStretch) stretches = {0};
    FixedStretch stretch;
    VEC_EACH (region, &invention->usage.regions)
        if ((*region)->address && find_stretch(invention, *region, &stretch))
            VEC_PUSH(&stretches, stretch);
    if (stretches.count)
        qsort(stretches.items, stretches.count, sizeof stretch, compare_stretches);
    for (size_t first = 0, after; first < stretches.count; first = after) {
        uint64_t end = stretches.items[first].end;
        for (after = first; after < stretches.count && stretches.items[after].start < end; after++)
            end = MAX(end, stretches.items[after].end);
        add_fixed_block(invention, old, &stretches.items[first], &stretches.items[after], end);
    }
    VEC_FREE(&stretches);
}

static int compare_blocks(const void *left, const void *right)
{
    const StateBlock *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

void state_layout_make(Invention *invention)
{
    StateLayout *layout = &invention->layout, old = *layout;
    *layout = (StateLayout){.version = invention->usage.version};
    VEC_EACH (region, &invention->usage.regions) {
        VEC_PUSH(&layout->regions, (RegionLayout){0});
        if ((*region)->use != USE_NONE)
            lay_out_region(invention, *region, &VEC_LAST(&layout->regions));
    }
    lay_out_fixed(invention, &old);
    state_layout_free(&old);
    cells_add_registers(invention);
    qsort(layout->blocks.items, layout->blocks.count, sizeof(StateBlock), compare_blocks);
}
