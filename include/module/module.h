// A compute module from a file, and what it's to be run with.
#pragma once

#include "cpu/machine.h"
#include "foreign/protocol.h"
#include "gpu/compute.h"
#include "module/interface.h"

typedef enum { LAYOUT_SHARPEMU, LAYOUT_SHADPS4, LAYOUT_NONE } ModuleLayout;

extern const char *const module_layout_names[];

// Each is a window on guest memory, or else bytes of its own.
typedef VEC(ReplyElement) ModuleBindings;

typedef struct {
    ModuleBindings buffers;
    Bytes push;
} ModuleInputs;

typedef struct Module {
    Words words;
    Text warning; // what the validator found in a module that is taken all the same
    Interface interface;

    ModuleLayout layout; // supplies whatever `inputs` lacks
    ModuleInputs inputs;
    VEC(SpecConstant) constants;
    unsigned subgroup_size; // 0 for any

    bool device_lacks; // the last run failed for want of a feature or limit
} Module;

// The file is binary, or SPIR-V assembly.
Module *module_load(const char *path, const char *entry, Error *error);
void module_free(Module *module); // takes NULL

// Each replaces what was bound there before, and fails if the module has no place for it. `window`
// gives the element, its type and its guest memory.
bool module_bind_buffer(Module *module, const BufferSlot *slot, ReplyElement window, Error *error);
bool module_bind_push(Module *module, uint64_t offset, const Bytes *bytes, Error *error);
void module_bind_constant(Module *module, const ConstantSlot *slot, uint64_t bits);

// What was bound, and then what the layout supplies for this launch. Free it in either case.
bool module_gather_inputs(const Module *module, const Launch *launch, ModuleInputs *inputs,
                          Error *error);
void module_inputs_free(ModuleInputs *inputs);
ReplyElement *module_inputs_find(const ModuleInputs *inputs, const BufferSlot *slot,
                                 uint32_t element);

// Dispatches the launch's groups on the machine's memory, and leaves the results there. Nothing
// reaches the device unless all that the module uses is bound.
bool module_run(Module *module, Device *device, Machine *machine, Error *error);
