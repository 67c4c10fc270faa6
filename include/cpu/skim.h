// Running an observer that must account for every step, without showing it each one.
//
// A stretch is hot code that the observer has summed up beforehand. It runs compiled, and the
// observer only hears how far it got. Every other instruction is shown to `after` as usual.
#pragma once

#include "cpu/machine.h"

// A value that makes a stretch stop short of its instruction, which is then shown. Only active
// lanes count, and an alarm may be raised too often, but never too seldom.
typedef struct {
    enum {
        ALARM_DENORMAL,         // the op gives an f32 denormal
        ALARM_DENORMAL_PRODUCT, // its first two arguments' product is one, with nothing flushed
        ALARM_UNFUSED,          // it differs from the fused multiply-add of its arguments
        ALARM_AT_LEAST,         // it's a B32 of `least` or more; EXEC has no say in a uniform one
    } kind;
    unsigned op;
    uint32_t least;
} Alarm;

typedef VEC(Alarm) Alarms;

// Each function takes the observer's context, and its own notes on a stretch. `first` is the step
// with which the stretch begins, and has no values.
typedef struct {
    size_t notes_size; // zeroed at first
    // Adds an instruction to the stretch, and lists its alarms; or else returns false.
    bool (*extend)(void *context, void *notes, const Lifted *lifted, Alarms *alarms);
    // How many of its instructions could run unseen now. Unless that's all of them, none runs.
    unsigned (*admit)(void *context, void *notes, const Step *first);
    // That many did run: fewer than all if a branch was taken or an alarm raised.
    void (*pass)(void *context, const void *notes, const Step *first, unsigned steps);
    void (*forget)(void *notes); // frees what they hold
} Skimmer;

Stop machine_skim(Machine *machine, uint64_t until_step, const Observer *observer,
                  const Skimmer *skimmer, Error *error);
