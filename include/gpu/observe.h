// Watching each step that a device takes. It costs a dispatch for each.
#pragma once

#include "gpu/gpu.h"

typedef struct {
    uint64_t step;
    const Machine *before, *after;
    const Wave *wave; // as the step left it, before the schedule moved on
} DeviceStep;

typedef bool DeviceObserver(void *context, const DeviceStep *step, Error *error);

// `finished` says whether the dispatch ended. It stops short of that at a fault or the plan's last
// step.
bool gpu_observe(const GpuPlan *plan, DeviceObserver *observe, void *context, uint64_t *steps,
                 bool *finished, Error *error);
