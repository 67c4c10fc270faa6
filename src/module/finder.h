// What is known of each register's origin, at one place in the walk of a program.
#pragma once

#include "base/map.h"
#include "flow/jump_table.h"
#include "module/origins.h"

enum { SCALARS = REG_SCC + 1, REGISTERS = SCALARS + VGPR_COUNT, FIRST_ENTRY_ORIGIN = 2 };

typedef struct {
    OriginId of[REGISTERS]; // the scalars, then the VGPRs
} OriginRegisters;

typedef struct {
    Origins *origins;
    LiftContext context;
    OriginRegisters now;
    Map shared;  // each origin that may be met again, plus 1, by its hash
    Map spilled; // likewise what v_writelane put away, by VGPR and lane
    Opcode writers[VGPR_COUNT];
    Words values; // of the micro-ops at hand
    UopList uops;
    JumpTables tables;
    bool in_fetch_shader;
} OriginFinder;

// Gives each register its entry origin.
void finder_open(OriginFinder *finder, Origins *origins);
void finder_close(OriginFinder *finder);

void finder_follow(OriginFinder *finder, uint32_t pc, const Inst *inst);
OriginId finder_merge(OriginFinder *finder, OriginId latest, OriginId other);
