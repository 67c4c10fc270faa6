// Decoding the block-compressed formats. A block is 4 by 4 texels, which are numbered by rows.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_SIDE = 4, BLOCK_TEXELS = BLOCK_SIDE * BLOCK_SIDE };

typedef float BlockTexels[BLOCK_TEXELS][4];

// `number` is the N of BCN. Channels that the format lacks are 0, 0 and 1. `blends_bytes` is
// RULE_BC_BYTE_COLOURS.
void block_decode(unsigned number, bool is_signed, bool blends_bytes, const uint8_t *block,
                  BlockTexels texels);

void bc6_decode(bool is_signed, const uint8_t *block, BlockTexels texels);
void bc7_decode(const uint8_t *block, BlockTexels texels);
