// What an executed memory op did.
#pragma once

#include "base/bits.h"
#include "cpu/machine.h"

// The lanes that were active and in range. A uniform op acts once, as lane 0.
static inline uint64_t step_acting_lanes(const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    return step_lanes(step, uop_arg(uops, op, ACCESS_ACTIVE)) &
           step_lanes(step, uop_arg(uops, op, ACCESS_IN_RANGE)) &
           low_bits(op->uniform ? 1 : uops->wave_size);
}
