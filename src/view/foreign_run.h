// The other side's module as the pages show it: whose each of its instructions is, and what each
// gave in the state in hand.
#pragma once

#include "id_values.h"
#include "match/matching.h"
#include "translations.h"

typedef struct {
    uint64_t step;
    int64_t pc;
    uint32_t wave; // counting through the launch
    bool has_lanes;
} GuestVisit;

typedef struct ForeignRun {
    // These last while the module and the program do.
    uint64_t pair_key;
    ModuleText texts[LANGUAGES]; // a line's `pc` is the index of its instruction
    Matching matching;
    bool has_matched_all_states;

    uint64_t state_key, checked_version;
    Error failure;      // why it has no values
    SpirvResult result; // only the steps and their values
    Words first, next;  // chain each instruction's steps, counting from 1
    uint32_t group_invocations;
    VEC(GuestVisit) visits; // the guest's steps
} ForeignRun;

const struct Module *viewer_module(Viewer *viewer); // NULL unless it's the other side

// NULL unless the other side is a module, and there is a guest program.
const ForeignRun *foreign_run(Viewer *viewer);
void foreign_run_free(ForeignRun *run); // takes NULL

const ModuleText *foreign_text(Viewer *viewer, Language language);
int64_t foreign_pc(const ForeignRun *run, const SpirvLine *line); // or NO_PC

// Which of the selected wave's runs of the selected instruction is in view: the one that is next,
// or else the latest, or else the first.
typedef struct {
    uint64_t step;
    uint32_t index, count;
    uint32_t busy_index, busy_count; // among those with a lane on
    bool has_lanes;
} Visit;

Visit foreign_visit(const Viewer *viewer, const ForeignRun *run);
IdValues foreign_values(const Viewer *viewer, const ForeignRun *run, Visit visit,
                        uint32_t instruction);

void render_foreign_caption(Viewer *viewer, Styled *out); // in foreign_lines.c
