// What outline.c tells idioms.c about each instruction.
#pragma once

#include "flow/graph.h"
#include "flow/outline.h"

typedef enum {
    ACT_OTHER,
    ACT_MOVE,
    ACT_AND,
    ACT_AND_NOT,
    ACT_OR,
    ACT_XOR,
    ACT_NOT,
    ACT_LOGIC, // any other operation that makes a mask of masks
    ACT_WHOLE_QUADS,
    ACT_AND_SAVE,
    ACT_OR_SAVE,
    ACT_AND_NOT_SAVE,
    ACT_AND_NOT_WRITE,
    ACT_COMPARE_EXEC,
    ACT_FIRST_LANE,
    ACT_BRANCH_IF_NONE, // on SCC being 0, as a mask operation that left no lane sets it
    ACT_GO,
    ACT_EXPORT_NOTHING,
    ACT_LEAVE,
    ACT_END,
} Act;

enum { ALL_ONES = -2 }; // in place of a register

typedef struct {
    uint8_t act;
    bool compares_equal;
    uint8_t result_dwords;
    int16_t result, mask_result, sources[2]; // SGPRs, or NO_REGISTER
} Gist;

// Labels the entries, which are the nodes of `graph`, and whose branches and loops are known.
void idioms_find(Outline *outline, const Gist *gists, const Graph *graph, bool pixel);
