// Copying a machine, for a caller that knows where two machines' memories can differ.
#pragma once

#include "cpu/machine.h"

// All that machine_copy does, but for guest memory.
void machine_copy_registers(Machine *to, const Machine *from);
