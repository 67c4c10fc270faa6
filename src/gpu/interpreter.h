// The SPIR-V interpreter as a device. It serves the worker's requests, in this process.
#pragma once

#include "link.h"

typedef struct InterpreterDevice InterpreterDevice;

void interpreter_describe(DeviceInfo *info, DeviceFacts *facts);
InterpreterDevice *interpreter_open(void);
void interpreter_close(InterpreterDevice *device); // takes NULL

// As link_exchange. A second of patience is a million steps for each workgroup.
bool interpreter_exchange(InterpreterDevice *device, RequestBatch *batch, double patience,
                          Bytes *answers, Error *error);
