// One case being debugged: its set-up, its machine, what is selected and what stops it.
#pragma once

#include "debug/breakpoint.h"
#include "spirv/lowering.h"

// What the command line chooses, and each case starts from.
typedef struct {
    LoadOptions load; // the target, and the kernel
    Stage stage;
    Lowering lowering;
    const char *device;  // a number or part of a name; NULL for the default
    bool gpu;            // each `run` also executes on the device
    bool history;        // keep checkpoints from the start, not from the first move backwards
    uint64_t step_limit; // 0 for none
} Settings;

// Where the program comes from: a file, or `asm` and `words` lines.
typedef struct {
    char *path, *kernel;
    Statements lines; // `words` as .long
    Bytes words;      // the whole program, unless `has_assembly`
    bool has_assembly;
} ProgramSource;

// A `set` from before the first step.
typedef struct {
    Expr *place;
    ValueList values;
    Origin origin;
} Preset;

// An instruction that the GPU side runs in place of the program's.
typedef struct {
    uint32_t pc;
    Statement assembly;
} PlantedFault;

typedef struct {
    unsigned number;
    char *text; // `print`'s arguments
} Display;

typedef struct {
    Settings settings;

    // Set-up. Call session_change_set_up before changing any of it.
    ProgramSource source;
    Program *program; // NULL until it's loaded or session_start assembles it
    Launch launch;
    VEC(Preset) presets;
    size_t presets_stored; // how many have had their say in the launch's contents
    Error preset_error;    // of a wave or group that started in mid-run
    bool invented;         // some of the state was made up

    Machine *machine;     // NULL until session_start
    uint64_t total_steps; // 0 until the end has been reached
    unsigned wave;        // selected, in the machine's group
    int lane;             // selected, or NO_LANE

    VEC(Breakpoint) breakpoints;
    VEC(Display) displays;
    unsigned last_breakpoint, last_display; // numbers

    VEC(PlantedFault) faults;

    // For caches. `version` rises with every command, `code_version` when the machine is replaced
    // or the code or lowering changes.
    uint64_t version, code_version;
} Session;

void session_init(Session *session, const Settings *settings);
void session_free(Session *session);

// Drops the machine, so that the set-up can change. Refused once a step has been taken.
bool session_change_set_up(Session *session, Error *error);

// Makes the program and the machine, if there are none yet. No step is taken.
bool session_start(Session *session, Error *error);

void session_restart(Session *session); // back to set-up; edits are forgotten

bool session_load(Session *session, const char *path, const char *kernel, Error *error);
bool session_reload(Session *session, Error *error); // on failure the old program stays

static inline bool session_has_program(const Session *session)
{
    return session->program || session->source.lines.count;
}

static inline bool session_in_set_up(const Session *session)
{
    return !session->machine || session->machine->step == 0;
}

Names session_names(const Session *session);

// These two need a started session.
Scope session_scope(const Session *session);
const Wave *session_wave(const Session *session);

// `set`: a preset in set-up, and later an edit of the selected wave. Takes what `preset` holds.
bool session_set(Session *session, Preset preset, Error *error);

// Replaces the instruction at `pc` from this step on, padding with s_nop.
bool session_patch(Session *session, uint64_t pc, const Statement *assembly, Error *error);

// Adds one, and numbers it. The result is good until the next is added or removed.
Breakpoint *session_add_breakpoint(Session *session, Breakpoint breakpoint);
Breakpoint *session_find_breakpoint(const Session *session, uint64_t number);
void session_remove_breakpoint(Session *session, Breakpoint *breakpoint);
