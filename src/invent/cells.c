// Says which field each dword of a block belongs to.
#include "invention.h"

// Where fields overlap, a later round wins. An array is taken to go on until something else starts,
// and failing that, to have begun earlier too.
typedef enum { ROUND_BEFORE, ROUND_AFTER, ROUND_FIRST, ROUND_COUNT } PlacingRound;

static void place_once(StateBlock *block, InputField *field, uint64_t address, StateCell cell)
{
    cell.field = field;
    for (; cell.dword < MAX(field->dwords, 1U); cell.dword++, address += 4)
        if (address - block->address < block->size)
            *block_cell(block, address) = cell;
}

static void place_field(StateBlock *block, InputField *field, uint64_t address, uint32_t size,
                        PlacingRound round, unsigned copy)
{
    uint32_t stride = field_stride(field);
    if (stride && stride < 4 * field->dwords)
        stride = round_up(4 * field->dwords, stride);
    uint32_t first = round == ROUND_BEFORE && stride ? field->offset % stride : field->offset;
    uint32_t end = round == ROUND_BEFORE ? field->offset : round == ROUND_AFTER ? size : first + 1;
    for (uint32_t at = first; at < MIN(end, size); at += stride ? stride : size)
        place_once(block, field, (address + at) & ~UINT64_C(3),
                   (StateCell){.item = stride ? at / stride : 0, .copy = copy});
}

// A number must not break up a pointer.
static int compare_fields(const void *left, const void *right)
{
    const InputField *a = *(InputField *const *)left, *b = *(InputField *const *)right;
    return !a->dwords != !b->dwords ? !b->dwords - !a->dwords
                                    : (a->offset > b->offset) - (a->offset < b->offset);
}

static void place_fields(StateBlock *block, InputRegion *region, const RegionCopy *copy,
                         unsigned number, uint32_t size)
{
    if (!region->fields.count)
        return;
    InputField **fields = alloc_copy(region->fields.items, region->fields.count * sizeof(void *));
    qsort(fields, region->fields.count, sizeof(void *), compare_fields);
    for (unsigned is_used = 0; is_used < 2; is_used++)
        for (PlacingRound round = 0; round < ROUND_COUNT; round++)
            for (size_t i = 0; i < region->fields.count; i++)
                if ((fields[i]->use != USE_NONE) == is_used)
                    place_field(block, fields[i], copy->address, size, round, number);
    free(fields);
}

void cells_place(StateBlock *block, InputRegion *region, const RegionCopy *copy, unsigned number,
                 uint32_t size)
{
    place_fields(block, region, copy, number, size);
    if (region->holds_bvh)
        cells_place_bvh(block, copy->address);
}

// Padding is filled like texels, so the layout of the image makes no difference.
void cells_place_texels(const Invention *invention, StateBlock *block, InputRegion *region,
                        unsigned number)
{
    unsigned dwords = MAX(texel_bytes(region_format(invention, region)) / 4, 1U);
    InputField *fields[TEXEL_MAX_BYTES / 4];
    for (unsigned i = 0; i < dwords; i++)
        fields[i] = region_field(region, 4 * i);
    for (size_t i = 0; i < block->size / 4; i++)
        block->cells[i] = (StateCell){fields[i % dwords], .item = i / dwords, .copy = number};
}

static StateBlock *add_file(Invention *invention, uint64_t address, size_t count)
{
    StateBlock block = {address, 4 * count, .words = alloc_zeroed(count + 1, 4),
                        .cells = alloc_zeroed(count + 1, sizeof(StateCell))};
    for (size_t i = 0; i < count; i++)
        block.cells[i].is_given = true;
    VEC_PUSH(&invention->layout.blocks, block);
    return &VEC_LAST(&invention->layout.blocks);
}

static bool is_invented(const InputField *field)
{
    return (field->is_read || field->dwords) && field->use != USE_GROUP &&
           field->use != USE_BARYCENTRIC;
}

static void add_scalars(Invention *invention)
{
    const Usage *usage = &invention->usage;
    StateBlock *block = add_file(invention, SCALAR_CELLS, SCALAR_COUNT);
    for (unsigned refers = 0; refers < 2; refers++)
        VEC_EACH (field, &usage->sgprs->fields)
            if (is_invented(*field) && ((*field)->dwords > 0) == refers)
                place_once(block, *field, SCALAR_CELLS + (*field)->offset, (StateCell){0});
    VEC_EACH (field, &usage->attributes->fields)
        place_once(block, *field, scalar_cell(REG_ATTRIBUTE) + (*field)->offset, (StateCell){0});
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
        block->cells[reg].is_given |= invention->given.scalar[reg];
}

void cells_add_registers(Invention *invention)
{
    add_scalars(invention);
    unsigned count = 0;
    VEC_EACH (field, &invention->usage.vgprs->fields)
        if (is_invented(*field))
            count = MAX(count, (*field)->offset / 4 + 1);
    StateBlock *block = add_file(invention, VECTOR_CELLS, (size_t)count * MAX_LANES);
    VEC_EACH (field, &invention->usage.vgprs->fields) {
        unsigned reg = (*field)->offset / 4;
        for (unsigned lane = 0;
             is_invented(*field) && !invention->given.vector[reg] && lane < MAX_LANES; lane++)
            *block_cell(block, vector_cell(reg, lane)) = (StateCell){*field, .item = lane};
    }
}
