// Which instructions do nothing while EXEC is empty.
#pragma once

#include "isa/inst.h"

// Coverage counts these only with a lane on. An empty export is meant for a wave that has none.
static inline bool needs_a_lane(const Inst *inst)
{
    return inst->encoding > ENC_SMEM &&
           (inst->encoding != ENC_EXP ||
            (inst->export.enable && inst->export.target != EXPORT_NULL));
}
