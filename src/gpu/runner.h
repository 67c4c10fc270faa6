// Advances a machine on a device, a segment's dispatch at a time, by the interpreter's schedule.
#pragma once

#include "gpu/image.h"
#include "mirror.h"
#include "segments.h"

// Short enough for a watchdog, and for Ctrl-C not to cost the worker its pipelines.
enum { MOST_STEPS_IN_DISPATCH = 65536 };

// Between calls `machine` is whole and up to date, and may be overwritten along with `change_hash`.
// Only its mirror may take its memory's changes.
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
    size_t state_room; // in bytes
    SegmentState state;
} Runner;

// A machine of the plan's launch at step 0, with the plan's edits to come.
Machine *machine_for_plan(const GpuPlan *plan, Error *error);

bool runner_open(Runner *runner, const GpuPlan *plan, Error *error); // close it in either case
void runner_close(Runner *runner);

// Goes on to `step`, the end, or just before a fault, which `outcome` then says. False if the
// device failed or the user interrupted.
bool runner_advance(Runner *runner, uint64_t step, Error *error);

void runner_set_origin(Runner *runner); // to where the machine is now, as runner_advance does
void runner_rewind(Runner *runner);     // to `origin`

// Where the memories of `machine` and `origin` may differ.
Written *runner_changes(Runner *runner);

// ---- The parts of an advance, for waves that aren't the machine's own.

// Finds the code that the wave goes on in, and binds its image. There's none if that would fault.
bool runner_enter(Runner *runner, const Wave *wave, const SegmentEntry **entry, Error *error);

// Runs the segment that was entered on `state`, which is packed, and leaves the results there.
bool runner_dispatch(Runner *runner, const Compiled *compiled, uint64_t steps, Error *error);
