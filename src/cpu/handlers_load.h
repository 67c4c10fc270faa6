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

// Whether every address is in the window, and is `step` past the one before it in its vector.
INLINE bool steps_evenly(const uint8_t *low, size_t halves, uint32_t step, LoadWindow window)
{
    Vec steps = step * lane_numbers(), uneven = {0}, most = {0};
    for (size_t half = 0; half < halves; half++) {
        EACH_CHUNK (chunk) {
            const uint8_t *at = low + chunk_offset(half, chunk);
            uneven |= (load(at) - steps) ^ get32(at);
            most = max_unsigned(most, load(at) - window.least);
        }
    }
    return all_zero(uneven | (max_unsigned(most, splat(window.span)) ^ window.span));
}

// For a whole wave whose addresses in each vector are the same, or follow on.
CHECKED_INLINE void load_vectors(const Op *op, uint8_t *wave, unsigned size, LoadWindow window,
                                 bool same)
{
    Op copy = *op; // which the stores below can't alias
    for (size_t half = 0; half < copy.halves; half++) {
        EACH_CHUNK (chunk) {
            size_t at = chunk_offset(half, chunk);
            const uint8_t *bytes =
                window.bytes + (get32(wave + copy.sources[SOURCE_LOW] + at) - window.least);
            if (!same)
                prefetch_ahead(bytes);
            UNROLLED
            for (unsigned n = 0; 4 * n < size; n++, bytes += 4)
                store(wave + copy.results[n] + at, same ? splat(get32(bytes)) : load(bytes));
        }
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
CHECKED_INLINE void gather_wide(const uint8_t *bytes, const uint32_t *offsets, unsigned size,
                                Vec dwords[4])
{
    Vec rows[4];
    UNROLLED
    for (unsigned row = 0; row < 4; row++) {
        Quad quads[WIDTH / 4];
        UNROLLED
        for (unsigned n = 0; n < WIDTH / 4; n++)
            quads[n] = load_quad(bytes + offsets[4 * n + row], size);
        rows[row] = from_quads(quads);
    }
    Joined even = join((Wide){rows[0], rows[2]}), odd = join((Wide){rows[1], rows[3]});
    Joined low = join((Wide){(Vec)even.first, (Vec)odd.first});
    Joined high = join((Wide){(Vec)even.second, (Vec)odd.second});
    dwords[0] = (Vec)low.first, dwords[1] = (Vec)low.second;
    dwords[2] = (Vec)high.first, dwords[3] = (Vec)high.second;
}

CHECKED_INLINE uint32_t load_narrow(const uint8_t *bytes, unsigned size)
{
    return size == 4 ? get32(bytes) : size == 2 ? bytes[0] | (uint32_t)bytes[1] << 8 : bytes[0];
}

CHECKED_INLINE Vec gather_narrow(const uint8_t *bytes, const uint32_t *offsets, unsigned size)
{
    Quad quads[WIDTH / 4];
    UNROLLED
    for (unsigned n = 0; n < WIDTH / 4; n++, offsets += 4)
        quads[n] =
            (Quad){load_narrow(bytes + offsets[0], size), load_narrow(bytes + offsets[1], size),
                   load_narrow(bytes + offsets[2], size), load_narrow(bytes + offsets[3], size)};
    return from_quads(quads);
}

// `whole` is when every lane acts and is written.
CHECKED_INLINE void gather_rows(const Op *op, uint8_t *wave, unsigned size, const uint8_t *bytes,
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
            gather_wide(bytes, offsets + lane, size, dwords);
        else
            dwords[0] = gather_narrow(bytes, offsets + lane, size);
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

CHECKED_INLINE bool load_rows(const Op *op, uint8_t *wave, unsigned size)
{
    uint64_t acting = get_lanes(op, wave + op->sources[SOURCE_ACTING]);
    uint64_t written = get_lanes(op, wave + op->mask);
    if (!acting) {
        clear_results(op, wave, size, written);
        return true;
    }
    LoadWindow window;
    if (!find_window(op, wave, acting, size, &window))
        return false;
    const uint8_t *low = wave + op->sources[SOURCE_LOW];
    bool whole = (acting & written) == all_lanes(op);
    uint32_t step = get32(low + 4) - get32(low), offsets[MAX_LANES];
    if (size >= 4 && whole && step == 0 && steps_evenly(low, op->halves, 0, window))
        load_vectors(op, wave, size, window, true);
    else if (size >= 4 && whole && step == 4 && steps_evenly(low, op->halves, 4, window))
        load_vectors(op, wave, size, window, false);
    else if (!find_offsets(op, low, acting, window, offsets))
        return false;
    else if (whole)
        gather_rows(op, wave, size, window.bytes, offsets, written, acting, true);
    else
        gather_rows(op, wave, size, window.bytes, offsets, written, acting, false);
    return true;
}

TARGET __attribute__((noinline)) static Exit *load_any(const Op *op, uint8_t *wave)
{
    if (!BY_SIZE(load_rows))
        return load_slowly(op, wave);
    NEXT_OP;
}

TARGET static Exit *load_memory(const Op *op, uint8_t *wave)
{
    uint64_t offset;
    const Region *region = find_run(op, wave, &offset);
    if (!region || !writes_all_lanes(op, wave))
        return load_any(op, wave);
    prefetch_next_run(region->bytes + offset);
    copy_run(wave + op->results[0], region->bytes + offset, op->halves);
    NEXT_OP;
}
