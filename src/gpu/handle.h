// The inside of a Device, shared by the files that implement it.
#pragma once

#include "base/map.h"
#include "interpreter.h"

struct Device {
    char *choice;
    Link link;
    InterpreterDevice *interpreter; // in place of the link
    RequestBatch batch;             // what is queued
    double patience;

    DeviceInfo info;
    DeviceFacts facts;
    bool probed;

    DeviceObject last_object;
    Map compiled; // the keys of the worker's pipelines, those queued included
};

// Starts the worker and opens the chosen device, unless that's been done.
bool device_connect(Device *device, Error *error);

// Adds to the facts that properties give those that only running code shows.
bool device_probe(Device *device, DeviceFacts *facts, Error *error);
