// Someone else's module, from a file, and what the user has said of how to run it.
#pragma once

#include "module/bindings.h"

typedef struct Emulator Emulator;

typedef struct Module {
    char *path;
    SpirvModule *spirv;
    Text warning; // what the validator found in a module that is taken all the same
    Interface interface;

    const Emulator *emulator; // whose layout supplies whatever `inputs` lacks; NULL for none
    ModuleInputs inputs;
    StageBindings stage;
    bool hides_gds; // it keeps that where it can't be compared
    VEC(SpecConstant) constants;
    unsigned subgroup_size; // 0 for any

    bool device_lacks; // the last run on a device failed for want of a feature or limit
} Module;

// The file is binary, or SPIR-V assembly. An emulator's is known by its names.
Module *module_load(const char *path, const char *entry, Error *error);
// The same for a translator's binary, which is taken for no emulator's.
Module *module_from_words(const Words *words, const char *entry, Error *error);
void module_free(Module *module); // takes NULL

void module_bind_constant(Module *module, const ConstantSlot *slot, uint64_t bits);
