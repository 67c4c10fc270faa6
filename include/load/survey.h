// What one pass over a program's instructions says about it.
#pragma once

#include "load/program.h"

struct Survey {
    uint32_t instructions; // invalid words included
    size_t invalid_words;
    uint32_t first_invalid; // a pc
    bool ends;              // has an s_endpgm
    bool may_use_scratch;   // by flat or scratch instructions
    bool names_flat_scratch;
    bool knows_own_address; // has an s_getpc_b64
    bool needs_state;       // reaches memory or interpolates
    bool interpolates;
    bool allocates_vertices; // sends MSG_GS_ALLOC_REQ
    bool passes_primitives;  // exports v0 as `prim` before anything has written it
    bool writes_v0;
    uint64_t exports; // a bit for each target
    int call_sgpr;    // the pair that the first s_swappc_b64 jumps through; -1 if there's none
    int jump_sgpr;    // likewise for s_setpc_b64
    // The weightiest sign of its wave size, if a compiler wrote it and if a person may have.
    uint8_t compiled_wave_sign, handwritten_wave_sign;
};

Survey survey_code(Target target, const uint8_t *code, size_t size);
Survey survey_program(const Program *program); // it leaves out the data
void program_keep_survey(Program *program);    // so that asking again decodes nothing

// What the code shows itself to be, and by what sign. The size is 0 if it shows neither.
Stage survey_stage(const Program *program, const char **reason);
unsigned survey_wave_size(const Program *program, const char **reason);

// A PS5 vertex shader's first part, which fetches the attributes and jumps to the main part.
bool is_fetch_prologue(const Program *program);
