// Our own SPIR-V for the selected instruction, run on the SPIR-V interpreter from the wave's state.
#pragma once

#include "id_values.h"
#include "translations.h"

typedef struct OwnRun {
    uint64_t key;
    bool has_run;
    Arena arena; // that the lines are to be made for
    uint32_t mode;
    unsigned lanes;
    uint64_t exec;
    SpirvResult result;
} OwnRun;

// NULL unless the instruction runs next, or is among the wave's recent steps.
const OwnRun *own_run(Viewer *viewer, ListingOptions options);
void own_run_free(OwnRun *run); // takes NULL

// Of the id that a line of the listing defines. False if it has none, or hangs on an image.
bool own_run_values(const OwnRun *run, const char *line, IdValues *values);
