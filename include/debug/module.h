// A session whose GPU side is a module from a file. A module runs whole, so only the memory that it
// leaves can be compared.
#pragma once

#include "debug/session.h"
#include "module/layout.h"

// With no guest program, the session runs a lone s_endpgm, to have memory and a launch.
static inline bool session_module_is_alone(const Session *session)
{
    return session->module && !session->source.path && !session->source.lines.count;
}

// Its context is a started session. The step can't be short of the end.
Side module_side;

// Runs a module that is alone on the machine's memory, which then holds the results.
bool session_dispatch_module(Session *session, Error *error);

// What the module would be run with. Free the inputs in either case.
bool session_module_inputs(const Session *session, ModuleInputs *inputs, Error *error);

// Dispatches the launch's groups on the machine's memory, and leaves the results there. Nothing
// reaches the device unless all that the module uses is bound.
bool module_run_on_device(Module *module, const ModuleLayout *layout, Device *device,
                          Machine *machine, Error *error);

// Adds a divergence for each instruction that last stored a word on which two finished machines
// differ, with those that fed it. `cpu` is moved.
bool blame_stores(Machine *cpu, const Machine *gpu, Comparison *comparison, Error *error);
