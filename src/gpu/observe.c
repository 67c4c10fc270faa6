// Runs a device one step at a time.
#include "gpu/observe.h"

#include "runner.h"

bool gpu_observe(const GpuPlan *plan, DeviceObserver *observe, void *context, uint64_t *steps,
                 bool *finished, Error *error)
{
    Runner runner;
    bool ok = runner_open(&runner, plan, error);
    Wave *wave = aligned_alloc(_Alignof(Wave), sizeof *wave);
    runner.last_wave = wave;
    while (ok && !runner.machine->finished && runner.machine->step < plan->until_step) {
        uint64_t step = runner.machine->step;
        ok = runner_advance(&runner, step + 1, error);
        if (!ok || runner.outcome == OUTCOME_FAULTED)
            break;
        ok = observe(context, &(DeviceStep){step, runner.origin, runner.machine, wave}, error);
    }
    ok = ok && mirror_check_rest(&runner.mirror, runner.machine, error);
    *steps = ok ? runner.machine->step : 0;
    *finished = ok && runner.machine->finished;
    runner_close(&runner);
    free(wave);
    return ok;
}
