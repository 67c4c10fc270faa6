// A way of looking at a session: what is selected, how it's to be shown, and what has been worked
// out for showing it. The pages of view/pages.h draw from one.
#pragma once

#include "view/format.h"
#include "view/recent_steps.h"
#include "view/styled.h"

typedef struct Translations Translations;

typedef struct {
    size_t start;
    int64_t pc; // of its first instruction, or the next line's that has one, or NO_LINK
} SourceLine;

typedef struct {
    bool refused; // by the fence
    bool loaded;
    uint32_t file; // in the program's `source_files`
    Text text;
    VEC(SourceLine) lines; // none if it can't be read
} SourceFile;

void source_file_free(SourceFile *source);

typedef struct Viewer {
    Session *session;
    uint64_t cursor; // the selected instruction's address; it follows the wave whenever that moves

    uint8_t scalar_formats[SGPR_COUNT], vector_formats[VECTOR_COUNT], memory_format; // Format
    enum { FOLD_IF_NO_ROOM, FOLD_ALWAYS, FOLD_NEVER } folds[VECTOR_COUNT];
    int vector_rows;         // the room there is
    Lowering other_lowering; // to set beside the session's
    bool has_other_lowering;

    Disassembly code;
    SourceFile source;
    CodeReach profiled; // by the last `profile` of this code and set-up; else zeroed
    RecentSteps *recent;
    Translations *translations;
    // What the cursor and each of those were made for. `moment` changes when the wave moves.
    uint64_t moment, code_key, trail_key;
} Viewer;

Viewer *viewer_create(Session *session);
void viewer_free(Viewer *viewer); // which may be NULL

// Starts the session and catches up with it. All else here and in pages.h needs this first, and
// again after any command.
bool viewer_update(Viewer *viewer, Error *error);

const RecentSteps *viewer_trail(Viewer *viewer);
const Wave *viewer_wave_before(Viewer *viewer); // NULL unless the selected wave took the last step

// The device's machine and its copy of the selected wave; NULL unless it has run to this very step.
const Machine *viewer_device(const Viewer *viewer);
const Wave *viewer_device_wave(const Viewer *viewer);

// The divergence in the instruction that ended at a step, or NULL.
const Divergence *viewer_divergence_before(const Viewer *viewer, uint64_t step);

// Decodes the selected instruction. NULL if there's none.
const OutlineEntry *viewer_selected(const Viewer *viewer, Inst *inst);

// The lane to show where there's room for few: the selected one, or else the first that's on.
unsigned viewer_lane(const Viewer *viewer);

static inline int64_t viewer_pc(const Viewer *viewer, uint64_t address)
{
    return program_pc(viewer->session->program, address);
}

static inline uint64_t viewer_exec(const Viewer *viewer)
{
    return wave_mask(session_wave(viewer->session), viewer->code.target, REG_EXEC);
}
