// A survey under way, and its part that looks for signs of the wave size.
#pragma once

#include "load/survey.h"

// The weightiest first.
typedef enum {
    SIGN_HIGH_EXEC,
    SIGN_EXEC_64,
    SIGN_EXEC_32,
    SIGN_ODD_MASK,
    SIGN_MASK_64,
    SIGN_HIGH_LANES,
    SIGN_MASK_32,
    SIGN_NUMBER_BESIDE_MASK,
    SIGN_GROUP_OF_32,
    SIGN_NONE,
} WaveSign;

typedef struct {
    bool seen[SIGN_NONE];
    bool holds_mask[SGPR_COUNT]; // as a vector instruction last wrote it
    bool holds_number[SGPR_COUNT];
    bool writes_narrow_exec, reads_mask_as_number;
} MaskWatch;

void mask_watch_instruction(MaskWatch *watch, const Inst *inst);
void mask_watch_conclude(MaskWatch *watch, Survey *survey); // which spends the watch

typedef struct {
    Target target;
    uint32_t pc; // of the next instruction
    Survey survey;
    MaskWatch masks;
} Surveyor;

Surveyor surveyor_start(Target target);
void surveyor_add(Surveyor *surveyor, const Inst *inst);            // the one at its `pc`
Survey surveyor_finish(Surveyor *surveyor, const Program *program); // it decodes the rest
