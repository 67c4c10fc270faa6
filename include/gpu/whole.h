// Runs a whole translated module on a device, and compares how it ends with the interpreter.
#pragma once

#include "cpu/machine.h"
#include "gpu/device.h"
#include "spirv/translate.h"

typedef struct {
    Translation translation;
    Bytes arena;
    Words output;
} WholeResult;

// Translates a prepared launch, with its images as a trial run finds them, and runs it. Fails if a
// wave did not reach s_endpgm.
bool whole_run(Device *device, const Launch *launch, TranslateOptions options, WholeResult *result,
               Error *error);
void whole_result_free(WholeResult *result);

// Appends a line for each buffer, and each of the first group's outputs and masks, that differs
// from what a finished machine has, and gives their number.
unsigned whole_compare(const Machine *machine, const WholeResult *result, Text *report);
