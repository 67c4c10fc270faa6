// Editing machine code: instructions are inserted, replaced and deleted, and the branches and
// pc-relative addresses follow. An edit names an entry of the listing by its index, which no other
// edit changes.
#pragma once

#include "isa/listing.h"

typedef struct Rewrite Rewrite;

Rewrite *rewrite_start(const Listing *listing); // which must outlive it
void rewrite_free(Rewrite *rewrite);

// Each adds to what was put there before. A branch to an entry lands on the code before it, and
// skips the code after the previous one. New code is copied as it is, so a branch in it must stay
// within it.
void rewrite_insert_before(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count);
void rewrite_insert_after(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count);

// No words delete the entry. What referred to it then refers to what follows.
void rewrite_replace(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count);

void rewrite_move(Rewrite *rewrite, uint64_t start); // from the listing's own

// Appends the edited code. Addresses outside the listing stay where
// they were. Fails if a branch no longer reaches. More edits and layouts may follow.
bool rewrite_lay_out(Rewrite *rewrite, Bytes *code, Error *error);

// Where the last layout put the entry itself, after any code inserted before it.
uint64_t rewrite_new_pc(const Rewrite *rewrite, size_t index);
