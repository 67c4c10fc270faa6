// What one pass over a program's instructions says about it.
#pragma once

#include "load/program.h"

typedef struct {
    size_t invalid_words;
    uint32_t first_invalid; // a pc
    bool ends;              // has an s_endpgm
    bool may_use_scratch;   // by flat or scratch instructions
    bool names_flat_scratch;
    bool knows_own_address; // has an s_getpc_b64
    bool needs_state;       // reaches memory or interpolates
    bool interpolates;
    bool allocates_vertices; // sends MSG_GS_ALLOC_REQ
    uint64_t exports;        // a bit for each target
    int call_sgpr; // the pair that the first s_swappc_b64 jumps through; -1 if there's none
    int jump_sgpr; // likewise for s_setpc_b64
} Survey;

Survey survey_code(Target target, const uint8_t *code, size_t size);
Survey survey_program(const Program *program); // it leaves out the data
