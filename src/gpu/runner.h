// Advances a machine on a device, a segment's dispatch at a time, by the interpreter's schedule.
#pragma once

#include "gpu/image.h"
#include "mirror.h"
#include "segments.h"

// Between calls `machine` is whole and up to date, and may be overwritten along with `change_hash`.
typedef struct {
    Machine *machine;
    ChangeHash change_hash;

    // What the last call to runner_advance started from.
    Machine *origin;
    ChangeHash origin_change_hash;

    // How the last dispatch ended. If `last_wave` is set, it gets the wave as that left it, before
    // the schedule moved on.
    Outcome outcome;
    Wave *last_wave;

    Segments segments;
    Mirror mirror;
    ImageCache images;
    Binding image; // for the next dispatch; its object is 0 if that reads none
    DeviceObject state_buffer;
    Words state;
} Runner;

// A machine of the plan's launch at step 0, with the plan's edits to come.
Machine *machine_for_plan(const GpuPlan *plan, Error *error);

bool runner_open(Runner *runner, const GpuPlan *plan, Error *error); // close it in either case
void runner_close(Runner *runner);

// Goes on to `step`, the end, or just before a fault, which `outcome` then says. False if the
// device failed or the user interrupted.
bool runner_advance(Runner *runner, uint64_t step, Error *error);

void runner_rewind(Runner *runner); // to `origin`
