// Runs someone else's module on a device, and holds what it gives against the SPIR-V interpreter.
//
// A vertex or fragment module runs unchanged, in a graphics pipeline. A device can't be handed
// every launch as it stands, so both run the nearest that it can: its own subgroup size, its own
// interpolation of the inputs, and samplers that Vulkan has.
#pragma once

#include "gpu/device.h"
#include "spirv_run/run.h"

typedef enum {
    DEVICE_AGREES,   // within Vulkan's precision
    DEVICE_MAY_VARY, // it differs only where the module leans on what SPIR-V or Vulkan leaves open
    DEVICE_AT_FAULT,
} DeviceAgreement;

typedef struct {
    DeviceAgreement agreement;
    uint64_t compared, rounded; // dwords; those that are only within precision
    Text text;                  // one line, with no newline, that opens with the device's name
} Confirmation;

// The launch's memory is left as it was. A module that doesn't end on the interpreter is never
// sent, and is ERROR_FAILED. What the device can't run is ERROR_DEVICE. Free the text in either
// case.
bool gpu_confirm(Device *device, SpirvModule *module, const SpirvChoices *choices,
                 const SpirvLaunch *launch, Confirmation *confirmation, Error *error);
