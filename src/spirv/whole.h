// What the files of the whole-module driver share.
#pragma once

#include "flow/cfg.h"
#include "spirv/emitter.h"
#include "spirv/translate.h"

typedef struct {
    const Launch *launch;
    const TranslateOptions *options;
    Translation *translation;
    Cfg cfg;
    Emitter *e;
    uint64_t address; // of the instruction being emitted
    // Where instructions hold workgroup barriers, all of a group's waves go wherever any does. This
    // is then a Private bool that says whether this wave is really there, and otherwise 0.
    SpvId wave_runs;
    SpvId stop, stop_pc; // Private u32s

    // Of a vertex or fragment module.
    SpvId inputs;       // the last four that were read
    SpvId is_discarded; // a Private bool, or 0
    uint64_t packed_targets;
} Whole;

// whole_flow.c: the guest's code as one function. Gives 0 if interrupted.
SpvId write_program(Whole *whole, Error *error);

// whole_entry.c: sets the registers that the program uses. `wave` counts through the dispatch.
bool write_entry_state(Whole *whole, SpvId wave, Error *error);

// whole_stage.c: for a vertex or fragment module. The second follows each instruction.
SpvId read_stage_input(Whole *whole, Location at);
void note_export(Whole *whole, uint64_t address);
void write_stage_outputs(Whole *whole);
