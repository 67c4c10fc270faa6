// A translator's job as a launch, for our own translator or the interpreter.
#pragma once

#include "foreign/protocol.h"
#include "launch/launch.h"

// It borrows the job, and can't be moved.
typedef struct {
    Program *program;
    Launch launch; // prepared
} JobLaunch;

bool job_launch_make(JobLaunch *made, const ForeignJob *job, Error *error);
void job_launch_free(JobLaunch *made); // also after a failure
