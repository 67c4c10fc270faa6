// Who last wrote and read each dword, and what another access then conflicts with.
#pragma once

#include "shadow.h"

typedef struct {
    uint32_t group;    // its index plus 1; 0 for no access
    uint32_t barriers; // that the wave had passed
    int32_t pc;
    uint8_t wave, lane;
    uint8_t bytes; // a bit for each of the dword's
    bool atomic : 1;
    bool lanes_are_guessed : 1; // so a real state may have only one of them on
    // Other than 0 where it stands for a run of lanes from `lane` on, with this many dwords each.
    uint8_t lane_dwords : 3;
} Party;

typedef struct {
    ShadowMemory chunks;
    VEC(void *) split; // the cells of those that have had to be split
} RaceCells;

// The step in hand, in one space.
typedef struct {
    RaceCells *cells;
    Checker *checker;
    const Step *step;
    Space space;
} RaceVisit;

// Each group has its own LDS and scratch.
static inline bool unordered(const Party *earlier, const Party *now, bool per_group)
{
    if (earlier->group != now->group)
        return earlier->group && !per_group;
    return earlier->barriers == now->barriers;
}

// These report each conflict. The party's lane and bytes are filled in for each dword.
void visit_read(const RaceVisit *v, Party now, AddressRows rows, uint64_t lanes, unsigned size);
void visit_write(const RaceVisit *v, Party now, const Accessed *access);

void race_cells_free(RaceCells *cells);
