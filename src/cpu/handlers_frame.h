// The loops that every arithmetic handler shares: over the wave 32 lanes at a time, under a mask.
//
// A handler is a frame and a body, which says what one vector of lanes gives. Both are inlined, so
// that what a body doesn't use is never loaded. A result may be the same row as a source.
#pragma once

#include "simd.h"

typedef struct {
    Wide a, b, c;
    const uint8_t *bits; // the third source, as the BOOLs of these 32 lanes
    unsigned half, chunk;
    uint32_t imm;
    bool careful; // on the rare path
} Sources;

typedef Wide Body(Sources in);

typedef struct {
    const uint8_t *sources[2 * HIGH_ROW];
    uint8_t *low, *high;
    uint32_t imm;
} Rows;

// What a body gives: conditions, integers, or floats whose NaNs come from this many sources.
typedef struct {
    bool bools, wide;
    unsigned float_sources;
    bool only_adds; // which denormals don't slow
    bool negates_b; // an f32, before it counts as a source
    // This many f32 results, the low and then the high, are flushed only by a careful body.
    unsigned unflushed;
} Yield;

INLINE Rows rows_of(const Op *op, uint8_t *wave)
{
    Rows rows = {.low = wave + op->results[0], .high = wave + op->results[1], .imm = op->imm};
    UNROLLED
    for (unsigned n = 0; n < 2 * HIGH_ROW; n++)
        rows.sources[n] = wave + op->sources[n];
    return rows;
}

INLINE size_t chunk_offset(size_t half, size_t chunk)
{
    return (half * CHUNKS + chunk) * VECTOR_BYTES;
}

INLINE Sources sources_at(const Rows *rows, size_t half, unsigned chunk)
{
    const uint8_t *const *from = rows->sources;
    size_t at = chunk_offset(half, chunk);
    return (Sources){{load(from[0] + at), load(from[HIGH_ROW] + at)},
                     {load(from[1] + at), load(from[HIGH_ROW + 1] + at)},
                     {load(from[2] + at), load(from[HIGH_ROW + 2] + at)},
                     from[2] + 4 * half,
                     half,
                     chunk,
                     rows->imm,
                     false};
}

// This way round, AVX2 blends straight from memory.
INLINE void store_masked(uint8_t *to, uint32_t bits, unsigned chunk, Vec value)
{
    store(to, choose_by_bits(~bits, chunk, load(to), value));
}

INLINE void put_masked(const Rows *rows, size_t half, unsigned chunk, uint32_t bits, Wide value,
                       bool wide)
{
    store_masked(rows->low + chunk_offset(half, chunk), bits, chunk, value.low);
    if (wide)
        store_masked(rows->high + chunk_offset(half, chunk), bits, chunk, value.high);
}

INLINE Vec is_nan(Wide x, bool wide)
{
    if (!wide)
        return either_is_nan(x.low, x.low);
    return (Vec)((SignedVec)((x.high & INT32_MAX) | min_unsigned(x.low, splat(1))) > 0x7FF00000);
}

INLINE Wide choose_wide(Vec condition, Wide yes, Wide no)
{
    return (Wide){choose(condition, yes.low, no.low), choose(condition, yes.high, no.high)};
}

// Processors differ in which NaN they give, so this puts the guest's in its place.
INLINE Wide with_guest_nan(Body *body, Sources in, Yield yield)
{
    in.careful = true;
    Wide result = body(in);
    Wide nan =
        yield.wide ? (Wide){splat(0), splat(0xFFF80000)} : (Wide){splat(0xFFC00000), splat(0)};
    if (yield.negates_b)
        in.b.low ^= 0x80000000;
    if (yield.negates_b && in.imm & FLOAT_SWAPPED)
        in = (Sources){.a = in.b, .b = in.a, .imm = in.imm};
    if (yield.float_sources > 2) {
        Vec invalid_product =
            is_nan(body((Sources){.a = in.a, .b = in.b, .careful = true}), yield.wide);
        nan = choose_wide(is_nan(in.c, yield.wide) & ~invalid_product, in.c, nan);
    }
    if (yield.float_sources > 1)
        nan = choose_wide(is_nan(in.b, yield.wide), in.b, nan);
    nan = choose_wide(is_nan(in.a, yield.wide), in.a, nan);
    if (yield.float_sources > 2 && in.imm & FLOAT_SWAPPED)
        nan = choose_wide(is_nan(in.c, yield.wide), in.c, nan);
    if (yield.wide)
        nan.high |= (in.imm & FLOAT_IEEE) << 19;
    else
        nan.low |= (in.imm & FLOAT_IEEE) << 22;
    return choose_wide(is_nan(result, yield.wide), nan, result);
}

// An f64 NaN's high dword is an f32 NaN. So are those of a few huge numbers, which does no harm.
INLINE bool may_hold_nan(const Wide *results, bool wide)
{
    Vec found = {0};
    UNROLLED
    for (unsigned chunk = 0; chunk < CHUNKS; chunk += 2)
        found |= wide ? either_is_nan(results[chunk].high, results[chunk + 1].high)
                      : either_is_nan(results[chunk].low, results[chunk + 1].low);
    return true_lanes(found);
}

// Whether any isn't 0, and is at most the least normal number.
INLINE bool may_need_flushing(const Wide *results, unsigned count)
{
    Vec least = splat(UINT32_MAX);
    EACH_CHUNK (chunk) {
        least = min_unsigned(least, results[chunk].low + results[chunk].low - 1);
        if (count > 1)
            least = min_unsigned(least, results[chunk].high + results[chunk].high - 1);
    }
    return true_lanes((Vec)(least < 0x01000000));
}

// Idle lanes often hold small integers, which as floats are denormals, and slow some processors.
INLINE Sources without_idle_lanes(Sources in, uint32_t bits, Yield yield)
{
    Wide *floats[] = {&in.a, &in.b, &in.c};
    UNROLLED
    for (unsigned n = 0; n < yield.float_sources; n++)
        *floats[n] = choose_wide(choose_by_bits(bits, in.chunk, splat(UINT32_MAX), splat(0)),
                                 *floats[n], (Wide){0});
    return in;
}

// False, having written nothing, if a NaN or a result to flush may have been made.
INLINE bool write_numbers(const Rows *rows, size_t half, uint32_t bits, Body *body, Yield yield,
                          bool whole)
{
    Wide results[CHUNKS];
    EACH_CHUNK (chunk) {
        Sources in = sources_at(rows, half, chunk);
        results[chunk] = body(whole || yield.only_adds ? in : without_idle_lanes(in, bits, yield));
    }
    if (yield.float_sources && __builtin_expect(may_hold_nan(results, yield.wide), false))
        return false;
    if (yield.unflushed && __builtin_expect(may_need_flushing(results, yield.unflushed), false))
        return false;
    EACH_CHUNK (chunk) {
        if (!whole)
            put_masked(rows, half, chunk, bits, results[chunk], yield.wide);
        if (whole)
            store(rows->low + chunk_offset(half, chunk), results[chunk].low);
        if (whole && yield.wide)
            store(rows->high + chunk_offset(half, chunk), results[chunk].high);
    }
    return true;
}

enum { FINISHED = 2 };

INLINE bool write_half(const Rows *rows, size_t half, uint32_t bits, Body *body, Yield yield)
{
    return bits == UINT32_MAX ? write_numbers(rows, half, bits, body, yield, true)
                              : !bits || write_numbers(rows, half, bits, body, yield, false);
}

// Returns the half from which write_nans has to take over, or FINISHED.
INLINE size_t write_rows(const Op *op, uint8_t *wave, Body *body, Yield yield)
{
    Rows rows = rows_of(op, wave);
    const uint8_t *mask = wave + op->mask;
    size_t halves = op->halves;
    if (!write_half(&rows, 0, get32(mask), body, yield))
        return 0;
    return halves == 2 && !write_half(&rows, 1, get32(mask + 4), body, yield) ? 1 : FINISHED;
}

INLINE bool writes_all_lanes(const Op *op, const uint8_t *wave)
{
    const uint8_t *mask = wave + op->mask;
    return __builtin_expect((get32(mask) & get32(mask + 4 * (size_t)op->halves - 4)) == UINT32_MAX,
                            true);
}

// The same for such an op, with no loop.
INLINE size_t write_all_lanes(const Op *op, uint8_t *wave, Body *body, Yield yield)
{
    Rows rows = rows_of(op, wave);
    bool has_second = op->halves == 2;
    if (!write_numbers(&rows, 0, UINT32_MAX, body, yield, true))
        return 0;
    return __builtin_expect(has_second, true) &&
                   !write_numbers(&rows, 1, UINT32_MAX, body, yield, true)
               ? 1
               : FINISHED;
}

INLINE void write_nans(const Op *op, uint8_t *wave, Body *body, Yield yield, size_t first_half)
{
    Rows rows = rows_of(op, wave);
    for (size_t half = first_half; half < op->halves; half++) {
        uint32_t bits = get32(wave + op->mask + 4 * half);
        ROLLED
        for (unsigned chunk = 0; chunk < CHUNKS; chunk++) {
            Sources in = sources_at(&rows, half, chunk);
            put_masked(&rows, half, chunk, bits, with_guest_nan(body, in, yield), yield.wide);
        }
    }
}

INLINE void put_lanes(const Op *op, uint8_t *bytes, uint64_t lanes)
{
    if (op->halves == 2)
        put64(bytes, lanes);
    else
        put32(bytes, lanes);
}

// The body gives a condition, and the result is a BOOL that's false outside the mask.
INLINE void write_bools(const Op *op, uint8_t *wave, Body *body)
{
    Rows rows = rows_of(op, wave);
    uint64_t lanes = get_lanes(op, wave + op->mask), result = 0;
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        if (!(uint32_t)(lanes >> 32 * half))
            continue;
        Vec conditions[CHUNKS];
        EACH_CHUNK (chunk)
            conditions[chunk] = body(sources_at(&rows, half, chunk)).low;
        result |= (uint64_t)true_lanes_of_half(conditions) << 32 * half;
    }
    put_lanes(op, rows.low, result & lanes);
}

#define UNUSED __attribute__((unused))

// Defines handler `name`, whose body's statements follow. The rarer paths are functions of their
// own, so that the usual one saves no registers and loads no constants for them. Narrow vectors and
// 64-bit values are too slow to gain by a path for whole waves.
#define HANDLER(name, yield)                                                                       \
    INLINE Wide name##_body(Sources in);                                                           \
    UNCHECKED TARGET __attribute__((noinline))                                                     \
    HOT static Exit *name##_nans(const Op *op, uint8_t *wave, size_t half)                         \
    {                                                                                              \
        write_nans(op, wave, name##_body, yield, half);                                            \
        NEXT_OP;                                                                                   \
    }                                                                                              \
    UNCHECKED TARGET __attribute__((noinline))                                                     \
    HOT static Exit *name##_masked(const Op *op, uint8_t *wave)                                    \
    {                                                                                              \
        size_t half = write_rows(op, wave, name##_body, yield);                                    \
        if (yield.float_sources && half != FINISHED)                                               \
            return name##_nans(op, wave, half);                                                    \
        NEXT_OP;                                                                                   \
    }                                                                                              \
    UNCHECKED TARGET HOT static Exit *name(const Op *op, uint8_t *wave)                            \
    {                                                                                              \
        size_t half = FINISHED;                                                                    \
        if (yield.bools)                                                                           \
            write_bools(op, wave, name##_body);                                                    \
        else if (!yield.wide && VECTOR_BYTES > 16 && writes_all_lanes(op, wave))                   \
            half = write_all_lanes(op, wave, name##_body, yield);                                  \
        else                                                                                       \
            return name##_masked(op, wave);                                                        \
        if (yield.float_sources && half != FINISHED)                                               \
            return name##_nans(op, wave, half);                                                    \
        NEXT_OP;                                                                                   \
    }                                                                                              \
    INLINE Wide name##_body(Sources in)

#define ROW(count) ((Yield){.float_sources = count})
#define ROWS(count) ((Yield){.wide = true, .float_sources = count})
#define PRODUCT(count, results) ((Yield){.float_sources = count, .unflushed = results})
#define SUM ((Yield){.float_sources = 2, .only_adds = true})
#define MINUS ((Yield){.float_sources = 2, .only_adds = true, .negates_b = true})
#define BOOLS ((Yield){.bools = true})

// A body that's one expression of `a`, `b` and `c`, as vectors of 32-bit `Type`.
#define NARROW(name, yield, Type, ...)                                                             \
    HANDLER(name, yield)                                                                           \
    {                                                                                              \
        UNUSED Type a = (Type)in.a.low, b = (Type)in.b.low, c = (Type)in.c.low;                    \
        return (Wide){.low = (Vec)(__VA_ARGS__)};                                                  \
    }

// The same for a 64-bit `Type`.
#define WIDE(name, yield, Type, ...)                                                               \
    INLINE LongVec name##_part(UNUSED Type a, UNUSED Type b, UNUSED Type c, UNUSED uint32_t imm)   \
    {                                                                                              \
        return (LongVec)(__VA_ARGS__);                                                             \
    }                                                                                              \
    HANDLER(name, yield)                                                                           \
    {                                                                                              \
        Joined a = join(in.a), b = join(in.b), c = join(in.c);                                     \
        return split(                                                                              \
            (Joined){name##_part((Type)a.first, (Type)b.first, (Type)c.first, in.imm),             \
                     name##_part((Type)a.second, (Type)b.second, (Type)c.second, in.imm)});        \
    }
