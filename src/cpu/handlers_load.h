// The vector handler for loads, in the usual case that all lanes are within one region.
#pragma once

#include "handlers_memory.h"

// The addresses around the first lane's at which a load lies wholly in that lane's region.
typedef struct {
    const uint8_t *bytes; // at the least
    uint32_t least, span; // the greatest is `span` more, which is below 2 GB
} LoadWindow;

CHECKED_INLINE bool find_window(const Op *op, const uint8_t *wave, uint64_t acting, unsigned size,
                                LoadWindow *window)
{
    uint64_t offset;
    size = MAX(size, 4);
    if (!find_base(op, wave, acting, &offset))
        return false;
    uint32_t first = get32(wave + op->sources[SOURCE_LOW] + 4 * (size_t)__builtin_ctzll(acting));
    offset += first;
    const Region *region = site_region(op->site, &offset);
    if (!region || region->size - offset < size)
        return false;
    uint32_t before = MIN(offset, MIN(first, INT32_MAX / 2));
    uint32_t after = MIN(region->size - offset - size, MIN(~first, INT32_MAX - before));
    *window = (LoadWindow){region->bytes + offset - before, first - before, before + after};
    return true;
}

INLINE bool all_within(const uint8_t *low, size_t halves, LoadWindow window)
{
    Vec most = splat(window.span);
    EACH_OFFSET (at)
        most = max_unsigned(most, load(low + at) - window.least);
    return all_zero(most ^ window.span);
}

// Whether every address is `step` past the one before it in its vector.
INLINE bool steps_evenly(const uint8_t *low, size_t halves, uint32_t step)
{
    Vec steps = step * lane_numbers(), uneven = {0};
    EACH_OFFSET (at)
        uneven |= (load(low + at) - get32(low + at)) ^ steps;
    return all_zero(uneven);
}

// For a whole wave whose addresses in each vector are the same, or follow on.
CHECKED_INLINE void load_vectors(const Op *op, uint8_t *wave, unsigned size, size_t halves,
                                 uintptr_t origin, bool same)
{
    Op copy = *op; // which the stores below can't alias
    EACH_OFFSET (at) {
        const uint8_t *bytes =
            (const uint8_t *)(origin + get32(wave + copy.sources[SOURCE_LOW] + at));
        UNROLLED
        for (unsigned n = 0; 4 * n < size; n++, bytes += 4)
            store(wave + copy.results[n] + at, same ? splat(get32(bytes)) : load(bytes));
    }
}

// Each lane's offset in the window, and 0 for one that doesn't act. False if any is outside.
INLINE bool find_offsets(const Op *op, const uint8_t *low, uint64_t acting, LoadWindow window,
                         uint32_t *offsets)
{
    Vec most = splat(window.span);
    for (size_t half = 0; half < op->halves; half++, acting >>= 32) {
        EACH_CHUNK (chunk) {
            size_t at = chunk_offset(half, chunk);
            Vec offset = choose_by_bits(acting, chunk, load(low + at) - window.least, splat(0));
            most = max_unsigned(most, offset);
            store((uint8_t *)offsets + at, offset);
        }
    }
    return all_zero(most ^ window.span);
}

CHECKED_INLINE Quad load_quad(const uint8_t *bytes, unsigned size)
{
    typedef uint64_t Pair __attribute__((vector_size(sizeof(Quad))));
    Quad quad;
    if (size < sizeof quad)
        return (Quad)(Pair){get64(bytes), size > 8 ? get32(bytes + 8) : 0};
    memcpy(&quad, bytes, sizeof quad);
    return quad;
}

// Each lane loads its dwords together, and then every four lanes' are transposed.
CHECKED_INLINE void gather_wide(uintptr_t origin, const uint32_t *offsets, unsigned size,
                                Vec dwords[4])
{
    Vec rows[4];
    UNROLLED
    for (unsigned row = 0; row < 4; row++) {
        Quad quads[WIDTH / 4];
        UNROLLED
        for (unsigned n = 0; n < WIDTH / 4; n++)
            quads[n] = load_quad((const uint8_t *)(origin + offsets[4 * n + row]), size);
        rows[row] = from_quads(quads);
    }
    Joined even = join((Wide){rows[0], rows[2]}), odd = join((Wide){rows[1], rows[3]});
    Joined low = join((Wide){(Vec)even.first, (Vec)odd.first});
    Joined high = join((Wide){(Vec)even.second, (Vec)odd.second});
    dwords[0] = (Vec)low.first, dwords[1] = (Vec)low.second;
    dwords[2] = (Vec)high.first, dwords[3] = (Vec)high.second;
}

// Less than a dword is read as one all the same.
CHECKED_INLINE Vec gather_narrow(uintptr_t origin, const uint32_t *offsets, unsigned size)
{
    uint32_t values[WIDTH];
    UNROLLED
    for (unsigned lane = 0; lane < WIDTH; lane++)
        values[lane] = get32((const uint8_t *)(origin + offsets[lane]));
    return from_lanes(values) & (uint32_t)low_bits(8 * size);
}

// `whole` is when every lane acts and is written.
CHECKED_INLINE void gather_rows(const Op *op, uint8_t *wave, unsigned size, uintptr_t origin,
                                const uint32_t *offsets, uint64_t written, uint64_t acting,
                                bool whole)
{
    Op copy = *op;
    size_t lanes = 32 * (size_t)copy.halves;
    ROLLED
    for (size_t lane = 0; lane < lanes; lane += WIDTH) {
        if (!whole && !(written >> lane & low_bits(WIDTH)))
            continue;
        Vec dwords[OP_RESULTS];
        if (size > 4)
            gather_wide(origin, offsets + lane, size, dwords);
        else
            dwords[0] = gather_narrow(origin, offsets + lane, size);
        UNROLLED
        for (unsigned n = 0; 4 * n < size; n++) {
            uint8_t *to = wave + copy.results[n] + 4 * lane;
            if (whole)
                store(to, dwords[n]);
            else
                store_masked(to, written >> lane, 0,
                             choose_by_bits(acting >> lane, 0, dwords[n], splat(0)));
        }
    }
}

CHECKED_INLINE bool load_some_lanes(const Op *op, uint8_t *wave, unsigned size)
{
    uint64_t acting = get_lanes(op, wave + op->sources[SOURCE_ACTING]);
    uint64_t written = get_lanes(op, wave + op->mask);
    if (!acting) {
        clear_results(op, wave, size, written);
        return true;
    }
    LoadWindow window;
    uint32_t offsets[MAX_LANES];
    if (!find_window(op, wave, acting, size, &window) ||
        !find_offsets(op, wave + op->sources[SOURCE_LOW], acting, window, offsets))
        return false;
    gather_rows(op, wave, size, (uintptr_t)window.bytes, offsets, written, acting, false);
    return true;
}

TARGET __attribute__((noinline)) static Exit *load_masked(const Op *op, uint8_t *wave)
{
    if (!BY_SIZE(load_some_lanes))
        return load_slowly(op, wave);
    NEXT_OP;
}

CHECKED_INLINE bool load_all_lanes(const Op *op, uint8_t *wave, unsigned size, size_t halves)
{
    LoadWindow window;
    const uint8_t *low = wave + op->sources[SOURCE_LOW];
    if (!find_window(op, wave, low_bits(32 * halves), size, &window) ||
        !all_within(low, halves, window))
        return false;
    uintptr_t origin = (uintptr_t)window.bytes - window.least; // where address 0 would be
    uint32_t step = get32(low + 4) - get32(low);
    if (size >= 4 && step == 0 && steps_evenly(low, halves, 0)) {
        load_vectors(op, wave, size, halves, origin, true);
    } else if (size >= 4 && step == 4 && steps_evenly(low, halves, 4)) {
        load_vectors(op, wave, size, halves, origin, false);
    } else {
        gather_rows(op, wave, size, origin, (const uint32_t *)low, 0, 0, true);
    }
    return true;
}

#define LOAD_OF(size)                                                                              \
    TARGET __attribute__((noinline)) HOT static Exit *load_##size(const Op *op, uint8_t *wave)     \
    {                                                                                              \
        uint64_t lanes = get_lanes(op, wave + op->sources[SOURCE_ACTING]);                         \
        if ((lanes & get_lanes(op, wave + op->mask)) != all_lanes(op))                             \
            return load_masked(op, wave);                                                          \
        if (!(op->halves == 2 ? load_all_lanes(op, wave, size, 2)                                  \
                              : load_all_lanes(op, wave, size, 1)))                                \
            return load_slowly(op, wave);                                                          \
        NEXT_OP;                                                                                   \
    }

// clang-format off
LOAD_OF(1) LOAD_OF(2) LOAD_OF(4) LOAD_OF(8) LOAD_OF(12) LOAD_OF(16)
    // clang-format on

    CHECKED_INLINE Exit *load_run(const Op *op, uint8_t *wave, size_t halves)
{
    uint64_t offset;
    const Region *region = find_run(op, wave, halves, &offset);
    if (!region || !is_every_lane(wave + op->mask, halves))
        return load_4(op, wave);
    prefetch_next_run(region->bytes + offset);
    copy_run(wave + op->results[0], region->bytes + offset, halves);
    NEXT_OP;
}

TARGET HOT static Exit *load_dwords(const Op *op, uint8_t *wave)
{
    return op->halves == 2 ? load_run(op, wave, 2) : load_run(op, wave, 1);
}
