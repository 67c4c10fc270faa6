// The vector handler for the commonest of a skimmer's alarms.
#pragma once

#include "handlers_frame.h"

// Takes the sign off an f32 and wraps 0 round, which leaves only denormals below DENORMAL_RANKS.
INLINE Vec rank_at(const uint8_t *row, size_t half, unsigned chunk)
{
    Vec bits = load(row + chunk_offset(half, chunk));
    return bits + bits - 1;
}

enum { DENORMAL_RANKS = 0xFFFFFF };

// Idle lanes often hold small integers, which as floats are denormals.
UNCHECKED TARGET __attribute__((noinline)) static Exit *exit_if_active_denormal(const Op *op,
                                                                                uint8_t *wave)
{
    uint64_t lanes = 0;
    for (size_t half = 0; half < op->halves; half++)
        EACH_CHUNK (chunk)
            lanes |= (uint64_t)true_lanes(
                         (Vec)(rank_at(wave + op->sources[0], half, chunk) < DENORMAL_RANKS))
                     << (32 * half + WIDTH * chunk);
    if (lanes & get_lanes(op, wave + op->sources[1]))
        return &op->site->exit;
    NEXT_OP;
}

UNCHECKED TARGET HOT static Exit *exit_if_denormal(const Op *op, uint8_t *wave)
{
    Vec least = splat(UINT32_MAX);
    for (size_t half = 0; half < op->halves; half++)
        EACH_CHUNK (chunk)
            least = min_unsigned(least, rank_at(wave + op->sources[0], half, chunk));
    if (true_lanes((Vec)(least < DENORMAL_RANKS)))
        return exit_if_active_denormal(op, wave);
    NEXT_OP;
}
