// The vector handlers for stores and atomics, in the usual case that all lanes are within one
// region.
#pragma once

#include "handlers_integer.h"

typedef struct {
    const uint8_t *low; // the row of addresses
    uint32_t least;     // among those that act
    Region *region;
    uint64_t offset, size; // from the least address to the end of the greatest's access
    bool follow_on;        // all lanes act, and the addresses in each vector are consecutive dwords
} Reach;

typedef struct {
    Vec least, most, uneven;
} AddressSurvey;

INLINE void survey_half(AddressSurvey *survey, const uint8_t *low, uint32_t bits, Vec filler,
                        bool all_act)
{
    EACH_CHUNK (chunk) {
        const uint8_t *at = low + chunk * VECTOR_BYTES;
        Vec addresses = all_act ? load(at) : choose_by_bits(bits, chunk, load(at), filler);
        survey->least = min_unsigned(survey->least, addresses);
        survey->most = max_unsigned(survey->most, addresses);
        if (all_act)
            survey->uneven |= (addresses - get32(at)) ^ 4 * lane_numbers();
    }
}

INLINE bool lanes_equal(const Op *op, const uint8_t *row, uint64_t acting, uint32_t value)
{
    Vec differences = {0};
    bool all_act = acting == all_lanes(op);
    for (size_t half = 0; acting; half++, acting >>= 32) {
        const uint8_t *at = row + chunk_offset(half, 0);
        if (all_act) {
            EACH_CHUNK (chunk)
                differences |= load(at + chunk_offset(0, chunk)) ^ value;
        } else {
            EACH_CHUNK (chunk)
                differences |= choose_by_bits((uint32_t)acting, chunk,
                                              load(at + chunk_offset(0, chunk)) ^ value, splat(0));
        }
    }
    return all_zero(differences);
}

// Fills in the least address and whether they follow on, and returns the greatest.
INLINE uint32_t survey_lanes(const Op *op, uint64_t acting, Reach *reach)
{
    const uint8_t *low = reach->low;
    bool all_act = acting == all_lanes(op);
    reach->least = get32(low + 4 * (size_t)__builtin_ctzll(acting));
    Vec filler = splat(reach->least);
    AddressSurvey survey = {.least = filler, .most = filler};
    for (size_t half = 0; acting; half++, acting >>= 32) {
        if (all_act)
            survey_half(&survey, low + chunk_offset(half, 0), 0, filler, true);
        else
            survey_half(&survey, low + chunk_offset(half, 0), (uint32_t)acting, filler, false);
    }
    reach->follow_on = all_act && all_zero(survey.uneven);
    reach->least = least_lane(survey.least);
    return ~least_lane(~survey.most);
}

// What is added to the low row of addresses. False unless that's the same in all acting lanes.
INLINE bool find_base(const Op *op, const uint8_t *wave, uint64_t acting, uint64_t *base)
{
    *base = get64(wave + op->sources[SOURCE_BASE]);
    if (!op->sources[SOURCE_HIGH])
        return true;
    const uint8_t *row = wave + op->sources[SOURCE_HIGH];
    uint32_t high = get32(row + 4 * (size_t)__builtin_ctzll(acting));
    *base += (uint64_t)high << 32;
    return lanes_equal(op, row, acting, high);
}

// False unless the acting lanes, of which there is at least one, lie wholly in one region.
UNCHECKED TARGET static bool find_reach(const Op *op, const uint8_t *wave, uint64_t acting,
                                        Reach *reach)
{
    uint64_t address;
    if (!find_base(op, wave, acting, &address))
        return false;
    reach->low = wave + op->sources[SOURCE_LOW];
    uint32_t most = survey_lanes(op, acting, reach);
    reach->size = (uint64_t)(most - reach->least) + op->site->access.bytes;
    reach->offset = address + reach->least;
    reach->region = site_region(op->site, &reach->offset);
    return reach->region && reach->size <= MIN(reach->region->size - reach->offset, INT32_MAX);
}

#define EACH_OFFSET(at)                                                                            \
    UNROLLED for (size_t at = 0; at < chunk_offset(halves, 0); at += VECTOR_BYTES)

INLINE bool is_every_lane(const uint8_t *mask, size_t halves)
{
    return halves == 2 ? get64(mask) == UINT64_MAX : get32(mask) == UINT32_MAX;
}

// Whether a whole wave's addresses are consecutive dwords, which is the commonest case.
INLINE bool is_one_run(const uint8_t *low, bool has_high, const uint8_t *high, size_t halves)
{
    size_t end = chunk_offset(halves, 0);
    if (get32(low + end - 4) != get32(low) + (uint64_t)end - 4)
        return false;
    Vec first = splat(get32(low)), differences = {0};
    EACH_OFFSET (at)
        differences |= (first + ((uint32_t)at + 4 * lane_numbers())) ^ load(low + at);
    if (has_high)
        EACH_OFFSET (at)
            differences |= load(high + at) ^ get32(high);
    return all_zero(differences);
}

// The region of such dwords, if it's where the op last went, and their offset in it; or else NULL.
INLINE Region *find_run(const Op *op, const uint8_t *wave, size_t halves, uint64_t *offset)
{
    const uint8_t *low = wave + op->sources[SOURCE_LOW],
                  *acting = wave + op->sources[SOURCE_ACTING];
    const uint8_t *high = wave + op->sources[SOURCE_HIGH];
    bool has_high = op->sources[SOURCE_HIGH];
    if (!is_one_run(low, has_high, high, halves) || !is_every_lane(acting, halves))
        return NULL;
    uint64_t address = get64(wave + op->sources[SOURCE_BASE]) + get32(low) +
                       (has_high ? (uint64_t)get32(high) << 32 : 0);
    return last_region(op->site, address, chunk_offset(halves, 0), offset);
}

CHECKED_INLINE void copy_run(uint8_t *to, const uint8_t *from, size_t halves)
{
    EACH_OFFSET (at)
        store(to + at, load(from + at));
}

// The next waves are likely to go on from here.
INLINE void prefetch_ahead(const uint8_t *bytes)
{
    __builtin_prefetch((const void *)((uintptr_t)bytes + 2 * 4 * MAX_LANES));
}

INLINE void prefetch_next_run(const uint8_t *bytes)
{
    enum { CACHE_LINE = 64 };
    UNROLLED
    for (size_t at = 0; at < 4 * MAX_LANES; at += CACHE_LINE)
        prefetch_ahead((const uint8_t *)((uintptr_t)bytes + at));
}

// `at` is the lane's offset in a row.
CHECKED_INLINE uint8_t *lane_bytes(const Reach *reach, uint8_t *least, size_t at)
{
    return least + (get32(reach->low + at) - reach->least);
}

CHECKED_INLINE void clear_results(const Op *op, uint8_t *wave, unsigned size, uint64_t lanes)
{
    static const uint32_t zeros[MAX_LANES];
    for (unsigned n = 0; lanes && 4 * n < size; n++)
        copy_row(wave + op->results[n], zeros, lanes);
}

INLINE bool is_guarded(const Region *region, uint64_t offset, uint64_t size)
{
    return span_overlaps(region->code, offset, size) ||
           span_overlaps(region->watched, offset, size);
}

// Makes the lanes' bytes ready to be written, unless they may be code or watched.
TARGET static bool open_reach(const Op *op, const Reach *reach, uint64_t acting, unsigned size)
{
    Region *region = reach->region;
    if (is_guarded(region, reach->offset, reach->size))
        return false;
    if (region_is_open(region, reach->offset, reach->size))
        return true;
    EACH_BIT (lane, acting) {
        uint64_t offset = reach->offset + (get32(reach->low + 4 * lane) - reach->least);
        if (!region_is_open(region, offset, size))
            region_open(op->site->memory, region, offset, size);
    }
    return true;
}

CHECKED_INLINE bool store_rows(const Op *op, uint8_t *wave, unsigned size)
{
    uint64_t acting = get_lanes(op, wave + op->sources[SOURCE_ACTING]);
    Reach reach;
    if (!acting)
        return true;
    if (!find_reach(op, wave, acting, &reach) || !open_reach(op, &reach, acting, size))
        return false;
    uint8_t *least = reach.region->bytes + reach.offset;
    Op copy = *op;
    if (size == 4 && reach.follow_on) {
        for (size_t at = 0; at < chunk_offset(copy.halves, 0); at += VECTOR_BYTES) {
            uint8_t *bytes = lane_bytes(&reach, least, at);
            prefetch_ahead(bytes);
            store(bytes, load(wave + copy.sources[SOURCE_DATA] + at));
        }
        return true;
    }
    EACH_BIT (lane, acting) {
        uint8_t *bytes = lane_bytes(&reach, least, 4 * lane);
        UNROLLED
        for (unsigned n = 0; 4 * n < size; n++)
            memcpy(bytes + 4 * n, wave + copy.sources[SOURCE_DATA + n] + 4 * lane, MIN(size, 4));
    }
    return true;
}

// Calls `function` with the op's size as a constant.
#define BY_SIZE(function)                                                                          \
    (op->site->access.bytes == 4    ? function(op, wave, 4)                                        \
     : op->site->access.bytes == 8  ? function(op, wave, 8)                                        \
     : op->site->access.bytes == 16 ? function(op, wave, 16)                                       \
     : op->site->access.bytes == 12 ? function(op, wave, 12)                                       \
     : op->site->access.bytes == 2  ? function(op, wave, 2)                                        \
                                    : function(op, wave, 1))

TARGET __attribute__((noinline)) static Exit *store_any(const Op *op, uint8_t *wave)
{
    if (!BY_SIZE(store_rows))
        return write_slowly(op, wave);
    NEXT_OP;
}

CHECKED_INLINE Exit *store_run(const Op *op, uint8_t *wave, size_t halves)
{
    uint64_t offset, size = chunk_offset(halves, 0);
    const Region *region = find_run(op, wave, halves, &offset);
    if (!region || is_guarded(region, offset, size) ||
        region->pages[offset / PAGE_BYTES] | region->pages[(offset + size - 1) / PAGE_BYTES])
        return store_any(op, wave);
    prefetch_next_run(region->bytes + offset);
    copy_run(region->bytes + offset, wave + op->sources[SOURCE_DATA], halves);
    NEXT_OP;
}

TARGET HOT static Exit *store_memory(const Op *op, uint8_t *wave)
{
    if (op->site->access.bytes != 4)
        return store_any(op, wave);
    return op->halves == 2 ? store_run(op, wave, 2) : store_run(op, wave, 1);
}

CHECKED_INLINE void update_lanes(const Op *op, uint8_t *wave, const Reach *reach, uint64_t acting)
{
    uint8_t *least = reach->region->bytes + reach->offset, *results = wave + op->results[0];
    const uint8_t *data = wave + op->sources[SOURCE_DATA];
    if (op->site->atomic != ATOMIC_ADD || op->site->access.bytes != 4) {
        EACH_BIT (lane, acting)
            atomic_apply(op, wave, lane, lane_bytes(reach, least, 4 * lane));
        return;
    }
    EACH_BIT (lane, acting) {
        uint8_t *bytes = lane_bytes(reach, least, 4 * lane);
        uint32_t old = get32(bytes);
        put32(bytes, old + get32(data + 4 * lane));
        put32(results + 4 * lane, old);
    }
}

TARGET static Exit *update_memory(const Op *op, uint8_t *wave)
{
    uint64_t acting = get_lanes(op, wave + op->sources[SOURCE_ACTING]);
    unsigned size = op->site->access.bytes;
    Reach reach;
    if (acting) {
        if (!find_reach(op, wave, acting, &reach) || !open_reach(op, &reach, acting, size))
            return write_slowly(op, wave);
        update_lanes(op, wave, &reach, acting);
    }
    clear_results(op, wave, size, all_lanes(op) & ~acting);
    NEXT_OP;
}
