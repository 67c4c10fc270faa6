// A range of code, cut into instructions from its start. Padding and data become entries whose
// opcode is OP_INVALID, or whatever they happen to decode to.
#pragma once

#include "base/vec.h"
#include "isa/inst.h"

typedef struct {
    uint64_t pc;
    Opcode opcode;
    uint8_t size;
    bool is_target; // of a direct branch or call, or of an address made from s_getpc_b64
} ListingEntry;

typedef struct {
    Target target;
    const uint8_t *code; // borrowed
    uint64_t start;      // the pc of code[0]
    size_t size;
    VEC(ListingEntry) entries; // in order, with no gaps
} Listing;

#define LISTING_NONE SIZE_MAX

Listing listing_make(Target target, const uint8_t *code, size_t size, uint64_t start);
void listing_free(Listing *listing);

size_t listing_find(const Listing *listing,
                    uint64_t pc); // the entry that holds it, or LISTING_NONE

// Entries keep no Inst, which is large and takes well under a microsecond to decode.
Inst listing_inst(const Listing *listing, size_t index);

// The address that an entry refers to: where a direct branch or call goes, or, for the s_add_u32
// that follows an s_getpc_b64, the sum. It may lie outside the listing.
bool listing_reference(const Listing *listing, size_t index, uint64_t *pc);
