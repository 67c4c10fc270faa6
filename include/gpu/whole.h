// Runs a whole translated module on a device, and compares how it ends with the interpreter.
#pragma once

#include "cpu/machine.h"
#include "gpu/compute.h"
#include "spirv/translate.h"

typedef struct {
    Bytes arena;
    Words output;
} WholeResult;

// `images` has the module's bindings of set 1. Fails if a wave did not reach s_endpgm.
bool whole_run(Device *device, const Launch *launch, const Translation *translation,
               const Binding *images, WholeResult *result, Error *error);
void whole_result_free(WholeResult *result);

// Appends a line for each buffer, and each of the first group's outputs, that differs from what a
// finished machine has, and gives their number.
unsigned whole_compare(const Machine *machine, const Translation *translation,
                       const WholeResult *result, Text *report);
