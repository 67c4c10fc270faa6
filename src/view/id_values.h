// What one SPIR-V id held in the lanes of a wave.
#pragma once

#include "spirv_run/run.h"
#include "view/pages.h"

enum { MOST_SCALARS_SHOWN = 4 };

typedef struct {
    uint64_t ran, tainted; // lanes
    uint64_t off, differing;
    unsigned scalars;
    uint8_t bits, kind; // as a SpirvStep's
    uint64_t values[MOST_SCALARS_SHOWN][MAX_LANES];
} IdValues;

// Takes one lane of a step as a lane of the wave, if it ran.
void id_values_take(IdValues *values, unsigned lane, const SpirvResult *result,
                    const SpirvStep *step, unsigned step_lane);

// Adds them as a comment: to the open line if `width` leaves room, and else on the next. Gives
// the column at which it starts.
int render_id_values(const Viewer *viewer, const IdValues *values, const char *comment, int width,
                     Styled *out);
