// One case being debugged: its set-up, its machine, what is selected and what stops it.
#pragma once

#include "base/fence.h"
#include "compare/verdict.h"
#include "debug/breakpoint.h"
#include "gpu/gpu.h"

// What the command line chooses, and each case starts from.
typedef struct {
    LoadOptions load; // the target, and the kernel
    Stage stage;
    bool stage_given;
    Lowering lowering;
    const char *translator;    // the command of one to use in place of our own, or NULL; borrowed
    const char *against;       // "own", a module's path, or NULL to go by the files; borrowed
    double translator_seconds; // its patience, or 0
    Device *device;            // the client's, kept from case to case
    bool gpu;                  // each `run` also executes on the device
    bool gpu_is_implied;       // by naming the other side, so that a translator needs no device
    bool check;                // each `run` also looks for bugs
    bool history;              // keep checkpoints from the start, not from the first move backwards
    uint64_t step_limit;       // 0 for none
} Settings;

// Where the program comes from: a file, or `asm` and `words` lines.
typedef struct {
    char *path, *kernel;
    Statements lines;  // `words` as .long
    Statements shader; // high-level source; each line stands for the `lines` that follow it
    Bytes words;       // the whole program, unless `has_assembly`
    bool has_assembly;
    const char *fenced_by; // the stranger's script that gave it, or NULL; see base/fence.h
    Program *fetch;        // a fetch shader, which goes behind the code; may be NULL
} ProgramSource;

// A `set` from before the first step.
typedef struct {
    Expr *place;
    ValueList values;
    Origin origin;
    bool failed;
    // Where it does the same to every wave: for each dword of its place, the bits that it leaves,
    // and then those that it sets. Empty until it has been applied.
    Words effect;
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

// Where a trace records a step.
typedef struct {
    uint64_t step;
    int64_t offset;
    unsigned line, wave;
} TraceMark;

typedef VEC(TraceMark) TraceMarks; // by step

typedef struct {
    Settings settings;

    // Set-up. Call session_change_set_up before changing any of it.
    ProgramSource source;
    Program *program; // NULL until it's loaded or session_start assembles it
    Launch launch;
    VEC(Preset) presets;
    size_t presets_stored; // how many have had their say in the launch's contents
    Error preset_error;    // of a wave or group that started in mid-run
    bool default_threads;  // the launch chose them
    uint64_t seed;         // of the invented state
    bool invented;         // some of the state was made up

    struct Invention *invention; // the search that it came from, or NULL
    bool outdates_invention;     // the program has changed since

    char *trace; // the path of the trace that gave all the set-up, or NULL
    TraceMarks trace_marks;

    Machine *machine;     // NULL until session_start
    uint64_t total_steps; // 0 until the end has been reached
    bool moved;           // since the machine was made
    unsigned wave;        // selected, in the machine's group
    int lane;             // selected, or NO_LANE

    VEC(Breakpoint) breakpoints;
    VEC(Display) displays;
    unsigned last_breakpoint, last_display; // numbers

    struct Module *module; // from a file, in place of any translation; may be NULL
    struct Pair *pair;     // what `invent` found of that module and the program, or NULL
    VEC(PlantedFault) faults;
    char *translator, *against; // what `settings` borrows, if a command chose it
    Machine *gpu;               // the device's state from the last `gpu` or `diverge`, or NULL
    Comparison comparison;      // of the last `diverge`; its machine has moved to `gpu`
    Verdict verdict;            // of that, and of the other states that it tried
    uint64_t verified, checked; // the steps that --gpu and --check have dealt with
    uint64_t owed;              // and the steps that moves have since reached, or 0
    Origin owed_by;             // the latest of those moves
    bool has_run;               // under one of those options
    bool expects_registers;     // so another translator has to show them
    bool teaches;               // it is a lesson, whose moves may show a fault on purpose
    bool lowered;               // a command has used the lowering

    // For caches. `version` rises with every command, `code_version` when the machine is replaced
    // or the code or lowering changes.
    uint64_t version, code_version;
} Session;

// The fence for a command. A script that a stranger's script sources stays within that one's.
static inline Fence fence_for(Origin origin)
{
    return (Fence){origin.trusted ? NULL : fence_current().script ?: origin.file, false};
}

void session_init(Session *session, const Settings *settings);
void session_free(Session *session);

// Drops the machine, so that the set-up can change. Refused once a step has been taken.
bool session_change_set_up(Session *session, Error *error);

// Also drops the program, after `source` or the target has changed.
void session_drop_program(Session *session);
bool session_make_program(Session *session, Error *error);

// Makes the program and the machine, if there are none yet. No step is taken.
bool session_start(Session *session, Error *error);

void session_restart(Session *session); // back to set-up; edits are forgotten

bool session_load(Session *session, const char *path, const char *kernel, Error *error);

bool session_add_fetch(Session *session, Program *fetch, Error *error); // takes it

static inline bool session_has_program(const Session *session)
{
    return session->program || session->source.lines.count || session->module;
}

static inline bool session_in_set_up(const Session *session)
{
    return !session->trace && (!session->machine || session->machine->step == 0);
}

Names session_names(const Session *session);

// These two need a started session.
Scope session_scope(const Session *session);
const Wave *session_wave(const Session *session);

// `set`: a preset in set-up, and later an edit of the selected wave. Takes what `preset` holds.
bool session_set(Session *session, Preset preset, Error *error);

void session_note_edit(Session *session); // forgets what was known of the steps to come

// Assembles code to stand in for the instruction at `pc`, whose size it gives in `room`.
bool session_assemble_at(Session *session, uint64_t pc, const Statement *assembly, Bytes *code,
                         size_t *room, Error *error);

// Replaces the instruction at `pc` from this step on.
bool session_patch(Session *session, uint64_t pc, const Statement *assembly, Error *error);

// The instruction at `address` as it stands at `step`. False if no edit ever touches it.
bool session_edited_instruction(const Session *session, uint64_t address, uint64_t step,
                                Inst *inst);

// Each runs the device from step 0 up to `step`, and replaces `gpu`. The second also compares.
bool session_run_gpu(Session *session, uint64_t step, Error *error);
bool session_diverge(Session *session, uint64_t step, Error *error);
void session_forget_gpu(Session *session);

// What a device is to run, up to `step` or the step limit. Free the plan in either case.
bool session_plan(Session *session, uint64_t step, GpuPlan *plan, Error *error);
void session_plan_free(GpuPlan *plan);

// The device's machine, if it's at the interpreter's step.
const Machine *session_gpu_here(const Session *session);

// Adds one, and numbers it. The result is good until the next is added or removed.
Breakpoint *session_add_breakpoint(Session *session, Breakpoint breakpoint);
Breakpoint *session_find_breakpoint(const Session *session, uint64_t number);
void session_remove_breakpoint(Session *session, Breakpoint *breakpoint);
