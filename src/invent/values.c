// Gives each cell its value. That follows from the recipe and the cell's address alone, so what is
// learnt of one field leaves the others as they were.
#include <math.h>

#include "invention.h"
#include "isa/edges.h"

enum { USUAL_INDICES = 8, USUAL_PITCH = 16, FAR_INDEX = 1 << 16 };

typedef struct {
    const Invention *invention;
    const StateRecipe *recipe;
    const StateBlock *block;
    StateCell cell;
    bool is_shared; // by a whole wave
    bool is_texel;
    Random steering, data;
} CellFiller;

static unsigned between(Random *random, unsigned least, unsigned most)
{
    return least + random_below(random, most - least + 1);
}

static bool one_in(Random *random, unsigned count)
{
    return random_below(random, count) == 0;
}

// A shared value is used often, so an odd one would hide much else.
static bool is_odd_one(CellFiller *filler)
{
    const InputField *field = filler->cell.field;
    bool is_attribute = field && field->region == filler->invention->usage.attributes;
    return one_in(&filler->data, filler->is_shared || is_attribute ? 8 : 4);
}

// Plain values that a wave shares are positive, as they're often a loop's step or a divisor. None
// is 0 or 1, which hide faults.
static double some_real(CellFiller *filler)
{
    static const double few[] = {0, 0, 1, 1, -1, 0.5, 0.5, 2, -0.5, -2, 1.5, 2.5};
    Random *random = &filler->data;
    double unit = (2 * between(random, 0, 4999) + 1) / 10000.0, sign = one_in(random, 2) ? -1 : 1;
    switch (filler->recipe->values) {
    case VALUES_SIGNED: return sign * (0.05 + 2.5 * unit);
    case VALUES_LARGE:
        return sign * (0.5 + unit) * (1 << between(random, 0, filler->is_shared ? 6 : 12));
    case VALUES_FEW:
        if (!filler->is_shared || one_in(random, 2))
            return few[random_below(random, COUNT_OF(few))];
        break;
    default: break;
    }
    return filler->is_texel ? unit : filler->is_shared ? 0.1 + 1.4 * unit : 2 * unit - 0.75;
}

static uint32_t some_integer(CellFiller *filler)
{
    Random *random = &filler->data;
    uint32_t small = between(random, 2, filler->is_shared ? 29 : 250);
    switch (filler->recipe->values) {
    case VALUES_SIGNED: return one_in(random, 2) ? -small : small;
    case VALUES_FEW: return between(random, 0, 4) - 1;
    case VALUES_LARGE: return (uint32_t)random_next(random) >> (one_in(random, 4) ? 12 : 0);
    default: return small;
    }
}

static uint32_t some_number(CellFiller *filler, Use use)
{
    Flavour flavour = use == USE_HALVES                       ? OF_HALVES
                      : use == USE_DOUBLE                     ? OF_DOUBLES
                      : use == USE_FLOAT || use <= USE_COPIED ? OF_SINGLES
                                                              : OF_INTEGERS;
    // Some faults need two of these to meet.
    static const uint32_t extremes[] = {0, 0x80000000, 0x7F800000, 0xFF800000, 0x7FC00000};
    bool is_edge = filler->recipe->values == VALUES_EDGE;
    if (is_edge && flavour == OF_SINGLES && filler->recipe->salt % 2 == 0 && is_odd_one(filler))
        return extremes[random_below(&filler->data, COUNT_OF(extremes))];
    if (is_edge && is_odd_one(filler))
        return edge_bits(&filler->data, flavour);
    uint32_t low;
    switch (flavour) {
    case OF_HALVES:
        low = f16_bits(some_real(filler));
        return low | (uint32_t)f16_bits(some_real(filler)) << 16;
    case OF_DOUBLES: return f64_bits(some_real(filler)) >> 32;
    case OF_SINGLES: return f32_bits((float)some_real(filler));
    default: return use == USE_BITS ? (uint32_t)random_next(&filler->data) : some_integer(filler);
    }
}

// ---- What steers the code.

static uint32_t some_tag(Random *random, const FieldPart *part, uint32_t most)
{
    uint32_t tag = part->tag_count ? part->tags[random_below(random, part->tag_count)] : 0;
    if (most == 1 || !part->tag_count)
        return between(random, 0, MIN(most, 4));
    if (random_below(random, part->tag_count + 1))
        return tag;
    return !tag || one_in(random, 2) ? tag + between(random, 1, 3) : tag - 1;
}

// Neighbours get different ones. Those that stores go by are all different.
static uint32_t some_index(CellFiller *filler, const FieldPart *part)
{
    const InputField *field = filler->cell.field;
    uint64_t key = hash_mix(filler->recipe->base + field->offset + part->bits);
    if (filler->recipe->values == VALUES_EDGE && !part->unchecked && !filler->is_shared &&
        one_in(&filler->data, 8))
        return one_in(&filler->data, 2) ? UINT32_MAX : FAR_INDEX;
    if (filler->is_shared)
        return part->is_pinned ? part->pinned : 1 + key % 3;
    if (part->tag_count && one_in(&filler->steering, 4))
        return part->tags[random_below(&filler->steering, part->tag_count)];
    if (part->scatters)
        return filler->cell.item ^ key % USUAL_INDICES;
    return (5 * (filler->cell.item + filler->cell.copy) + (key | 1)) % USUAL_INDICES;
}

static uint32_t some_offset(CellFiller *filler, const FieldPart *part)
{
    bool spreads = !filler->is_shared && part->pinned << __builtin_ctz(part->bits) >= 1024 &&
                   part->bits > UINT16_MAX;
    uint32_t item = part->scatters ? filler->cell.item : filler->cell.item % USUAL_INDICES;
    return part->pinned + (spreads ? item * SPREAD_OF_OFFSETS >> __builtin_ctz(part->bits) : 0);
}

// A few threads are left out.
static uint32_t some_bound(CellFiller *filler, const FieldPart *part)
{
    uint32_t extent = launch_extent(&filler->invention->settled, part->axes);
    if (!filler->is_shared)
        return between(&filler->steering, 0, extent);
    return MAX(extent - between(&filler->steering, 1, extent / 8 + 1), 1U);
}

static uint32_t records_of(const Invention *invention, const FieldPart *part)
{
    if (!part->sized)
        return MAX_LANES;
    uint32_t size = invention->layout.regions.items[part->sized->number].size;
    return size / MAX(region_stride(part->sized), 1U) / MAX(part->pinned, 1U);
}

static uint32_t part_value(CellFiller *filler, const FieldPart *part, uint32_t most)
{
    const Launch *launch = &filler->invention->settled;
    ValueKind values = filler->recipe->values;
    switch (part->use) {
    case USE_SHIFT:
        return values == VALUES_EDGE && is_odd_one(filler) ? edge_bits(&filler->data, OF_INTEGERS)
                                                           : between(&filler->data, 1, 23);
    case USE_TAG:
        // What is only compared may be any number, of either sign.
        if (values != VALUES_PLAIN && !filler->is_shared && !one_in(&filler->data, 3) &&
            (!part->tag_count || one_in(&filler->data, 2)))
            return some_number(filler, USE_INTEGER);
        return some_tag(&filler->steering, part, most);
    case USE_SIZE: return MIN(records_of(filler->invention, part), most);
    case USE_INDEX: return some_index(filler, part);
    case USE_OFFSET: return some_offset(filler, part);
    case USE_PITCH:
        return round_up(launch_extent(launch, part->axes & AXIS_Z   ? AXIS_X | AXIS_Y
                                              : part->axes & AXIS_Y ? AXIS_X
                                                                    : 0),
                        USUAL_PITCH);
    case USE_BOUND: return MIN(some_bound(filler, part), most);
    default:
        // What ends a lane's loop may be mere data, of either sign. The search drops a state that
        // doesn't end.
        if (values == VALUES_SIGNED && !filler->is_shared && most == UINT32_MAX)
            return some_integer(filler);
        return MIN(between(&filler->steering, filler->is_shared ? 3 : 1, 4) + filler->recipe->trips,
                   most);
    }
}

static uint32_t with_parts(CellFiller *filler, uint32_t word)
{
    const InputField *field = filler->cell.field;
    for (unsigned is_narrow = 0; is_narrow < 2; is_narrow++) {
        VEC_EACH (part, &field->parts) {
            bool yields = part->use < field->use && field->use >= (is_narrow ? USE_HALVES : 0);
            if ((part->bits != UINT32_MAX) != is_narrow || yields)
                continue;
            unsigned shift = __builtin_ctz(part->bits);
            word &= ~part->bits;
            word |= part_value(filler, part, part->bits >> shift) << shift & part->bits;
        }
    }
    return word;
}

// A list ends with its last copy. Of pointers that are tested, some in an array are null.
static uint32_t reference_word(const CellFiller *filler)
{
    const StateCell *cell = &filler->cell;
    const InputField *field = cell->field;
    const RegionLayout *target = &filler->invention->layout.regions.items[field->target->number];
    size_t copy = field->copy + cell->item + cell->copy;
    if (field->copy && field->target->number <= field->region->number &&
        (copy = cell->copy + cell->item + 1) >= target->copies.count)
        return 0;
    bool is_tested = field->use == USE_POINTER && field->parts.count &&
                     field->parts.items[0].use == USE_TAG && !filler->is_shared;
    if (is_tested && (hash_mix(filler->recipe->base + field->offset) + cell->item) % 3 == 0)
        return 0;
    return target->copies.items[copy % target->copies.count].words[cell->dword];
}

// Of the VGPRs that follow a pixel's barycentrics, the first floats are most likely its position.
static bool position_word(const CellFiller *filler, uint32_t *word)
{
    const Invention *invention = filler->invention;
    const InputField *field = filler->cell.field;
    unsigned reg = field->offset / 4, axis = !invention->given.vector[reg - 1];
    if (field->use != USE_FLOAT || filler->recipe->values != VALUES_PLAIN ||
        (axis && !invention->given.vector[reg - 2]) || invention->settled.stage != STAGE_PIXEL)
        return false;
    uint32_t pixel[2];
    launch_pixel(&invention->settled, invention->given.machine->waves, filler->cell.item, pixel);
    *word = f32_bits((float)pixel[axis] + 0.5F);
    return true;
}

static uint32_t cell_value(CellFiller *filler, Use of_spare)
{
    const InputField *field = filler->cell.field;
    const Usage *usage = &filler->invention->usage;
    uint32_t word;
    if (!field || (field->use == USE_NONE && field->region != usage->sgprs))
        return some_number(filler, of_spare);
    if (field->target)
        return reference_word(filler);
    if (field->is_counter && filler->recipe->base % 2 == 0)
        return 0;
    if (field->use == USE_NODE)
        return invented_node(filler->is_shared ? 0 : filler->cell.item);
    if (field->use == USE_INSTANCE)
        return 1 + hash_mix(filler->recipe->base) % 3;
    if (field->region == usage->vgprs && field->offset >= 8 && position_word(filler, &word))
        return word;
    bool is_packed = of_spare == USE_BITS || of_spare == USE_HALVES;
    word = field->use == USE_NONE
               ? 0
               : some_number(filler, field->use == USE_COPIED || is_packed ? of_spare : field->use);
    // No triangle has finite slopes from an infinite corner, and P0 comes first of each three.
    float real = f32_from_bits(word);
    if (field->region == usage->attributes && field->offset % 12 == 0 && field->use == USE_FLOAT &&
        fabsf(real) >= 0x1p126F)
        word = f32_bits(copysignf(0x1p100F, real));
    return with_parts(filler, word);
}

// What a block's format makes of a dword, where the code doesn't say.
static Use spare_use(const Invention *invention, const InputRegion *region)
{
    if (!region || (region->use != USE_IMAGE && !region->formatted))
        return USE_FLOAT;
    TexelFormat format = region_format(invention, region);
    unsigned width = texel_bytes(format) ? texel_layout(format) & 0xFF : 0;
    if (format.number == NUMBER_FLOAT)
        return width == 32 ? USE_FLOAT : USE_HALVES;
    return width == 32 && texel_is_integer(format) ? USE_INTEGER : USE_BITS;
}

static void fill_block(const Invention *invention, const StateRecipe *recipe, StateBlock *block)
{
    CellFiller filler = {invention, recipe, block,
                         .is_texel = block->region && block->region->use == USE_IMAGE};
    Use of_spare = spare_use(invention, block->region);
    uint64_t steering = hash_mix(recipe->base);
    uint64_t data = hash_mix(steering + recipe->salt * VALUE_KIND_COUNT + recipe->values + 1);
    for (size_t i = 0; block->cells && i < block->size / 4; i++) {
        const InputField *field = (filler.cell = block->cells[i]).field;
        if (filler.cell.is_given)
            continue;
        filler.steering.state = steering ^ (block->address + 4 * i);
        filler.data.state = data ^ (block->address + 4 * i);
        filler.is_shared =
            field && (field->region == invention->usage.sgprs || (block->region && !field->varies));
        block->words[i] = cell_value(&filler, of_spare);
    }
}

// ---- Whole states.

// It covers most of the tile, so that some quads are whole and some have helper lanes.
static void choose_triangle(const StateRecipe *recipe, Graphics *graphics)
{
    Random random = {recipe->base};
    double x = graphics->tile[0], y = graphics->tile[1];
    bool faces_back = recipe->values == VALUES_SIGNED || recipe->base % 4 == 2;
    double width = between(&random, 11, 14), height = between(&random, 10, 13);
    graphics->has_triangle = true;
    graphics->triangle[0] = (Corner){x, y, 0.5, 1};
    graphics->triangle[1 + faces_back] = (Corner){x + 1, y + height, 0.25, 1.5};
    graphics->triangle[2 - faces_back] = (Corner){x + width, y + 1, 0.75, 2};
}

void state_choose(Invention *invention, const ChosenBits *chosen)
{
    StateBlock *home = state_block_at(&invention->layout, chosen->address);
    if (!home || !home->cells || block_cell(home, chosen->address)->is_given)
        return;
    const StateCell *own = block_cell(home, chosen->address);
    bool spreads = chosen->spreads && own->field;
    VEC_EACH (block, &invention->layout.blocks) {
        if (block != home && (!spreads || block->region != home->region || !block->cells))
            continue;
        size_t first = spreads ? 0 : (size_t)(own - home->cells);
        for (size_t i = first; i < (spreads ? block->size / 4 : first + 1); i++)
            if (block->cells[i].field == own->field && block->cells[i].dword == own->dword)
                block->words[i] =
                    (block->words[i] & ~chosen->bits) | (chosen->value & chosen->bits);
    }
}

void state_fill(Invention *invention, const StateRecipe *recipe)
{
    VEC_EACH (block, &invention->layout.blocks)
        fill_block(invention, recipe, block);
    VEC_EACH (chosen, &recipe->chosen)
        state_choose(invention, chosen);
    invention->graphics = invention->settled.graphics;
    if (invention->settled.stage == STAGE_PIXEL && !invention->graphics.has_triangle)
        choose_triangle(recipe, &invention->graphics);
}

StateRecipe recipe_copy(const StateRecipe *recipe)
{
    StateRecipe copy = *recipe;
    memset(&copy.chosen, 0, sizeof copy.chosen);
    VEC_APPEND(&copy.chosen, recipe->chosen.items, recipe->chosen.count);
    return copy;
}
