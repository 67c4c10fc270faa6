// A session whose other side is someone else's module. That runs whole, so only what it leaves can
// be compared.
#pragma once

#include "compare/verdict.h"
#include "debug/session.h"
#include "pair/pair.h"

// With no guest program, the session runs a lone s_endpgm, to have memory and a launch.
static inline bool session_module_is_alone(const Session *session)
{
    return session->module && !session->source.path && !session->source.lines.count;
}

// Makes the file the session's module.
bool session_take_module(Session *session, const char *path, const char *entry, Error *error);

// If the other side is a module, searches for states that agree with what that has compiled in, and
// gives the pair that was checked on them, for the session to keep. Either may come out NULL.
Invention *session_invent_for_module(Session *session, const Launch *given, Pair **pair);
void session_forget_pair(Session *session);

// Compares a started session with its module on the SPIR-V interpreter, in each of its states, and
// adds them to the verdict. The step can't be short of the end.
bool session_judge_module(Session *session, uint64_t step, Verdict *verdict, Error *error);

// Runs one state of the session's pair on the device too. If that can't be done and `is_optional`,
// the verdict gets only a note.
bool session_confirm_module(Session *session, bool is_optional, Verdict *verdict, Error *error);

// The module in the state in hand: on the SPIR-V interpreter, but on the device under --gpu, or if
// there is no comparison. Its context is a started session.
Side module_side;

// Runs a module that is alone on the machine's memory, which then holds the results.
bool session_dispatch_module(Session *session, Error *error);

// What the module would be run with. Free the inputs in either case.
bool session_module_inputs(const Session *session, ModuleInputs *inputs, Error *error);

// Dispatches the launch's groups on the machine's memory, and leaves the results there. Nothing
// reaches the device unless all that the module uses is bound.
bool module_run_on_device(Module *module, const ModuleLayout *layout, Device *device,
                          Machine *machine, Error *error);
bool module_suits_dispatch(const Module *module); // it's compute, and uses only buffers

// Gives each divergence at a store the instructions that fed it. `start` is at step 0.
bool add_feeders(const Machine *start, Divergences *divergences, Error *error);
