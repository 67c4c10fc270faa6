// `gpu` and `diverge` with someone else's translator. The program is rewritten with probes, and
// each group is a compute dispatch of its own.
#pragma once

#include "foreign/translator.h"
#include "gpu/gpu.h"

// These are as gpu_run and gpu_diverge, but take no edits or overrides. The device's machine has
// the interpreter's values where the protocol can't show the device's.
bool foreign_run(const Translator *translator, const GpuPlan *plan, Machine **machine,
                 Error *error);
bool foreign_diverge(const Translator *translator, const GpuPlan *plan, Comparison *comparison,
                     Error *error);
