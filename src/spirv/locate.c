// From a guest address to a place in the arena or in shared memory.
#include "spirv/lower.h"

// Up to this many regions, trying each costs less than the loads of a search.
enum { BUILT_IN_REGIONS = 32 };

const char *space_name(Space space)
{
    static const char *const names[] = {"global", "lds", "gds"};
    return names[space];
}

static SpvId arena_buffer(Emitter *e)
{
    SpvWriter *w = e->w;
    SpvId buffer = spv_recall(w, "arena", 0);
    if (!buffer)
        buffer = spv_remember(w, "arena", 0,
                              spv_storage_buffer(w, e->options.arena_binding, 1, "arena"));
    return buffer;
}

SpvId emit_arena_word(Emitter *e, SpvId index)
{
    return spv_buffer_element(e->w, arena_buffer(e), 1, index);
}

// The same buffer again, for 64-bit atomics.
SpvId arena_qword(Emitter *e, SpvId index)
{
    SpvWriter *w = e->w;
    SpvId type = emit_type(e, TYPE_B64), buffer = spv_recall(w, "arena64", 0);
    if (!buffer) {
        buffer = spv_storage_buffer_of(w, e->options.arena_binding, type, 8, "arena64");
        spv_decorate(w, spv_remember(w, "arena64", 0, buffer), SpvDecorationAliased);
        spv_decorate(w, arena_buffer(e), SpvDecorationAliased);
    }
    SpvId pointer = spv_pointer_type(w, SpvStorageClassStorageBuffer, type);
    return spv_op(w, SpvOpAccessChain, pointer, buffer, spv_u32(w, 0), index);
}

SpvId space_word(Emitter *e, Space space, SpvId index)
{
    SpvWriter *w = e->w;
    if (space != SPACE_LDS || !e->options.lds_is_shared)
        return emit_arena_word(e, index);
    SpvId type = spv_array_type(w, w->u32, (e->options.arena->lds.size + ARENA_PADDING) / 4);
    SpvId array = named_variable(e, SpvStorageClassWorkgroup, type, "lds");
    return spv_op(w, SpvOpAccessChain, spv_pointer_type(w, SpvStorageClassWorkgroup, w->u32), array,
                  index);
}

static SpvId group_offset(Emitter *e, SpvId offset, SpvId stride)
{
    SpvWriter *w = e->w;
    if (!e->group_variable)
        return offset;
    SpvId group = spv_load(w, w->u32, e->group_variable);
    return spv_math(w, SpvOpIAdd, offset, spv_math(w, SpvOpIMul, group, stride));
}

static SpvId region_offset(Emitter *e, const ArenaRegion *region)
{
    SpvId offset = spv_u32(e->w, region->offset);
    return region->group_stride ? group_offset(e, offset, spv_u32(e->w, region->group_stride))
                                : offset;
}

SpvId emit_lds_word(Emitter *e, SpvId index)
{
    if (!e->options.lds_is_shared) {
        SpvId start = region_offset(e, &e->options.arena->lds);
        index =
            spv_math(e->w, SpvOpIAdd, spv_math_by(e->w, SpvOpShiftRightLogical, start, 2), index);
    }
    return space_word(e, SPACE_LDS, index);
}

typedef struct {
    SpvId start; // a u64
    SpvId size, offset;
} RegionIds;

// Where `address` is if it's in the region, and else `otherwise`.
static ArenaOffset try_region(Emitter *e, SpvId address, RegionIds region, ArenaOffset otherwise)
{
    SpvWriter *w = e->w;
    SpvId wide = emit_type(e, TYPE_B64),
          distance = spv_op(w, SpvOpISub, wide, address, region.start);
    SpvId inside =
        spv_test(w, SpvOpULessThan, distance, spv_op(w, SpvOpUConvert, wide, region.size));
    distance = spv_op(w, SpvOpUConvert, w->u32, distance);
    SpvId offset = spv_math(w, SpvOpIAdd, region.offset, distance);
    SpvId room = spv_math(w, SpvOpISub, region.size, distance);
    offset = spv_select(w, w->u32, inside, offset, otherwise.offset);
    return (ArenaOffset){offset, spv_select(w, w->u32, inside, room, otherwise.room)};
}

static SpvId table_word(Emitter *e, SpvId row, unsigned field)
{
    SpvId index = spv_math_by(e->w, SpvOpIMul, row, TABLE_ROW_DWORDS);
    index = spv_math_by(e->w, SpvOpIAdd, index, ARENA_PADDING / 4 + field);
    return spv_load(e->w, e->w->u32, emit_arena_word(e, index));
}

static SpvId table_address(Emitter *e, SpvId row)
{
    SpvWriter *w = e->w;
    SpvId low = table_word(e, row, ROW_LOW), high = table_word(e, row, ROW_HIGH);
    SpvId halves = spv_op(w, SpvOpCompositeConstruct, spv_vector_type(w, w->u32, 2), low, high);
    return spv_op(w, SpvOpBitcast, emit_type(e, TYPE_B64), halves);
}

// The last region that starts at or before `address`, by a search with no loop.
static RegionIds search_table(Emitter *e, SpvId address)
{
    SpvWriter *w = e->w;
    SpvId row = spv_u32(w, 0);
    for (size_t left = e->options.arena->regions.count; left > 1; left -= left / 2) {
        SpvId middle = spv_math_by(w, SpvOpIAdd, row, left / 2);
        SpvId reached = spv_test(w, SpvOpULessThanEqual, table_address(e, middle), address);
        row = spv_select(w, w->u32, reached, middle, row);
    }
    RegionIds region = {.start = table_address(e, row)};
    region.size = table_word(e, row, ROW_SIZE);
    region.offset = table_word(e, row, ROW_OFFSET);
    region.offset = group_offset(e, region.offset, table_word(e, row, ROW_STRIDE));
    return region;
}

static SpvId locate_body(Emitter *e, const char *name, const void *detail)
{
    (void)detail;
    SpvWriter *w = e->w;
    const Arena *arena = e->options.arena;
    SpvId result_type = spv_vector_type(w, w->u32, 2);
    SpvParam param = {emit_type(e, TYPE_B64), "address", 0};
    spv_begin_function(w, name, result_type, &param, 1);
    SpvId address = spv_op(w, SpvOpBitwiseAnd, param.type, param.id, spv_u64(w, ADDRESS_MASK));
    ArenaOffset found = {spv_u32(w, 0), spv_u32(w, 0)};
    if (arena->regions.count > BUILT_IN_REGIONS) {
        found = try_region(e, address, search_table(e, address), found);
    } else {
        VEC_EACH (region, &arena->regions) {
            RegionIds ids = {spv_u64(w, region->address), spv_u32(w, region->size),
                             region_offset(e, region)};
            found = try_region(e, address, ids, found);
        }
    }
    return spv_end_function(
        w, spv_op(w, SpvOpCompositeConstruct, result_type, found.offset, found.room));
}

ArenaOffset locate(Emitter *e, Space space, SpvId address)
{
    SpvWriter *w = e->w;
    if (space == SPACE_GLOBAL) {
        SpvId function = helper(e, "offset_and_room", locate_body, NULL);
        SpvId both = spv_call(w, spv_vector_type(w, w->u32, 2), function, address);
        SpvId offset = spv_extract(w, w->u32, both, 0);
        return (ArenaOffset){offset, spv_extract(w, w->u32, both, 1)};
    }
    const ArenaRegion *region =
        space == SPACE_LDS ? &e->options.arena->lds : &e->options.arena->gds;
    SpvId size = spv_u32(w, region->size),
          offset = spv_glsl(w, GLSLstd450UMin, w->u32, address, size);
    SpvId room = spv_math(w, SpvOpISub, size, offset);
    if (space == SPACE_GDS || !e->options.lds_is_shared)
        offset = spv_math(w, SpvOpIAdd, region_offset(e, region), offset);
    return (ArenaOffset){offset, room};
}
