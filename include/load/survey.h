// What one pass over a program's instructions says about it.
#pragma once

#include "load/program.h"

typedef struct {
    size_t invalid_words;
    uint32_t first_invalid; // a pc
    bool ends;              // has an s_endpgm
    bool may_use_scratch;   // by flat or scratch instructions
    bool names_flat_scratch;
    bool has_narrow_masks, has_wide_masks; // of 32 lanes, and of 64
    int call_sgpr; // the pair that the first s_swappc_b64 jumps through; -1 if there's none
} Survey;

Survey survey_code(Target target, const uint8_t *code, size_t size);

static inline Survey survey_program(const Program *program)
{
    return survey_code(program->target, program->image.items + program->code_start,
                       program->code_size);
}
