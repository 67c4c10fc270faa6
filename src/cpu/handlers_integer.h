// The vector handlers for integers, and those that move rows and lanes about.
#pragma once

#include "handlers_frame.h"

INLINE Vec high_product(Vec a, Vec b)
{
    LongVec even = multiply_low_halves((LongVec)a, (LongVec)b);
    LongVec odd = multiply_low_halves((LongVec)a >> 32, (LongVec)b >> 32);
    return (Vec)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
}

INLINE Vec sign_fill(Vec a)
{
    return (Vec)((SignedVec)a >> 31);
}

INLINE bool all_zero(Vec vector)
{
    return true_lanes((Vec)(vector == 0)) == low_bits(WIDTH);
}

INLINE Vec count_ones(Vec a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    return ((a + (a >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

INLINE Vec reversed(Vec a)
{
    static const uint32_t evens[] = {0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF};
    UNROLLED
    for (unsigned i = 0; i < COUNT_OF(evens); i++)
        a = (a & evens[i]) << (1 << i) | (a >> (1 << i) & evens[i]);
    return a;
}

// Sets every bit below the highest.
INLINE Vec smeared(Vec a)
{
    UNROLLED
    for (unsigned i = 0; i < 5; i++)
        a |= a >> (1 << i);
    return a;
}

// clang-format off
NARROW(move32,     ROW(0), Vec,       a)
NARROW(lane32,     ROW(0), Vec,       lane_numbers() + 32 * in.half + WIDTH * in.chunk)
NARROW(add32,      ROW(0), Vec,       a + b)
NARROW(carry_in32, ROW(0), Vec,       choose_by_bits(get32(in.bits), in.chunk, a + b + 1, a + b))
NARROW(sub32,      ROW(0), Vec,       a - b)
NARROW(mul32,      ROW(0), Vec,       a * b)
NARROW(umulhi32,   ROW(0), Vec,       high_product(a, b))
NARROW(smulhi32,   ROW(0), Vec,       high_product(a, b) - (sign_fill(a) & b) - (sign_fill(b) & a))
NARROW(and32,      ROW(0), Vec,       a & b)
NARROW(and_not32,  ROW(0), Vec,       a & ~b)
NARROW(or32,       ROW(0), Vec,       a | b)
NARROW(xor32,      ROW(0), Vec,       a ^ b)
NARROW(not32,      ROW(0), Vec,       ~a)
NARROW(shl32,      ROW(0), Vec,       a << (b & 31))
NARROW(shr32,      ROW(0), Vec,       a >> (b & 31))
NARROW(sar32,      ROW(0), SignedVec, a >> (b & 31))
NARROW(shl_by32,   ROW(0), Vec,       a << in.imm)
NARROW(shr_by32,   ROW(0), Vec,       a >> in.imm)
NARROW(sar_by32,   ROW(0), SignedVec, a >> in.imm)
NARROW(funnel32,   ROW(0), Vec,       a << in.imm | b >> (32 - in.imm))
NARROW(umin32,     ROW(0), Vec,       min_unsigned(a, b))
NARROW(umax32,     ROW(0), Vec,       max_unsigned(a, b))
NARROW(smin32,     ROW(0), SignedVec, choose(a < b, a, b))
NARROW(smax32,     ROW(0), SignedVec, choose(a < b, b, a))
NARROW(popcount32, ROW(0), Vec,       count_ones(a))
NARROW(bitrev32,   ROW(0), Vec,       reversed(a))
NARROW(find_lsb32, ROW(0), Vec,       count_ones(~a & (a - 1)) | (Vec)(a == 0))
NARROW(find_msb32, ROW(0), Vec,       count_ones(smeared(a)) - 1)
NARROW(select32,   ROW(0), Vec,       choose_by_bits(get32(in.bits), in.chunk, a, b))
NARROW(eq32,       BOOLS,  Vec,       a == b)
NARROW(ne32,       BOOLS,  Vec,       a != b)
NARROW(ult32,      BOOLS,  Vec,       a < b)
NARROW(ule32,      BOOLS,  Vec,       a <= b)
NARROW(slt32,      BOOLS,  SignedVec, a < b)
NARROW(sle32,      BOOLS,  SignedVec, a <= b)

WIDE(sub64,    ROWS(0), LongVec,       a - b)
WIDE(mul64,    ROWS(0), LongVec,       a * b)
WIDE(shl64,    ROWS(0), LongVec,       a << (b & 63))
WIDE(shr64,    ROWS(0), LongVec,       a >> (b & 63))
WIDE(sar64,    ROWS(0), SignedLongVec, a >> (b & 63))
WIDE(umin64,   ROWS(0), LongVec,       choose(a < b, a, b))
WIDE(umax64,   ROWS(0), LongVec,       choose(a < b, b, a))
WIDE(smin64,   ROWS(0), SignedLongVec, choose(a < b, a, b))
WIDE(smax64,   ROWS(0), SignedLongVec, choose(a < b, b, a))
WIDE(ult64,    BOOLS,   LongVec,       a < b)
WIDE(ule64,    BOOLS,   LongVec,       a <= b)
WIDE(slt64,    BOOLS,   SignedLongVec, a < b)
WIDE(sle64,    BOOLS,   SignedLongVec, a <= b)
// clang-format on

INLINE Wide immediate(Sources in)
{
    return (Wide){.low = splat(in.imm)};
}

TARGET HOT static Exit *splat32(const Op *op, uint8_t *wave)
{
    Op filled = *op;
    filled.imm = get32(wave + op->sources[0]);
    if (writes_all_lanes(op, wave))
        write_all_lanes(&filled, wave, immediate, (Yield){0});
    else
        write_rows(&filled, wave, immediate, (Yield){0});
    NEXT_OP;
}

// A condition. The sum may have had a carry in.
INLINE Vec carries_out(Vec a, Vec b, Vec sum)
{
    return sign_fill((a & b) | ((a | b) & ~sum));
}

// Returns the carries out of these 32 lanes.
INLINE uint32_t add_half(const Rows *rows, size_t half, uint32_t bits)
{
    uint32_t carries_in = get32(rows->sources[2] + 4 * half), carries = 0;
    EACH_CHUNK (chunk) {
        Sources in = sources_at(rows, half, chunk);
        Vec a = in.a.low, b = in.b.low, sum = choose_by_bits(carries_in, chunk, a + b + 1, a + b);
        store_masked(rows->low + chunk_offset(half, chunk), bits, chunk, sum);
        carries |= true_lanes(carries_out(a, b, sum)) << WIDTH * chunk;
    }
    return carries & bits;
}

UNCHECKED TARGET HOT static Exit *add_carry(const Op *op, uint8_t *wave)
{
    Rows rows = rows_of(op, wave);
    uint64_t carries = 0;
    for (size_t half = 0, halves = op->halves; half < halves; half++)
        carries |= (uint64_t)add_half(&rows, half, get32(wave + op->mask + 4 * half)) << 32 * half;
    put_lanes(op, rows.high, carries);
    NEXT_OP;
}

// Writes a row that was worked out elsewhere.
UNCHECKED TARGET static void copy_row(uint8_t *to, const void *row, uint64_t lanes)
{
    for (size_t half = 0; lanes; half++, lanes >>= 32) {
        EACH_CHUNK (chunk) {
            size_t at = chunk_offset(half, chunk);
            store_masked(to + at, (uint32_t)lanes, chunk, load((const uint8_t *)row + at));
        }
    }
}

// Most stay within a quad, and so within a vector.
TARGET HOT static Exit *shuffle(const Op *op, uint8_t *wave)
{
    uint8_t row[4 * MAX_LANES];
    const uint8_t *values = wave + op->sources[0];
    for (uint32_t lane = 0, count = 32 * op->halves; lane < count; lane += WIDTH) {
        size_t at = 4 * (size_t)lane;
        Vec senders = load(wave + op->sources[1] + at) & (count - 1);
        store(row + at, all_zero((senders ^ lane) / WIDTH) ? permuted(load(values + at), senders)
                                                           : gather(values, 4 * senders));
    }
    copy_row(wave + op->results[0], row, get_lanes(op, wave + op->mask));
    NEXT_OP;
}

TARGET HOT static Exit *scatter(const Op *op, uint8_t *wave)
{
    uint32_t row[MAX_LANES] = {0};
    EACH_BIT (sender, get_lanes(op, wave + op->sources[2])) {
        uint32_t lane = get32(wave + op->sources[1] + 4 * sender);
        if (lane < MAX_LANES)
            row[lane] = get32(wave + op->sources[0] + 4 * sender);
    }
    copy_row(wave + op->results[0], row, get_lanes(op, wave + op->mask));
    NEXT_OP;
}

// The VGPR that is imm plus the first source, or NULL past the last. A wave begins with those.
INLINE uint32_t *indexed_register(const Op *op, uint8_t *wave)
{
    uint64_t reg = op->imm + get32(wave + op->sources[0]);
    return reg < VGPR_COUNT ? (uint32_t *)wave + reg * MAX_LANES : NULL;
}

TARGET HOT static Exit *get_indexed(const Op *op, uint8_t *wave)
{
    static const uint32_t zeros[MAX_LANES];
    const uint32_t *row = indexed_register(op, wave);
    copy_row(wave + op->results[0], row ? row : zeros, get_lanes(op, wave + op->mask));
    NEXT_OP;
}

TARGET HOT static Exit *set_indexed(const Op *op, uint8_t *wave)
{
    uint32_t *row = indexed_register(op, wave);
    if (row)
        copy_row((uint8_t *)row, wave + op->sources[1], get_lanes(op, wave + op->mask));
    NEXT_OP;
}
