// A descriptor's fields as micro-ops. Only the dwords that hold the field need be in `words`.
#pragma once

#include "isa/descriptor.h"
#include "uop/build.h"

// The target must have the field. One of more than 32 bits, with its shift, is a B64.
Value field_value(Arch arch, DescriptorField id, const Value *words);  // what it means
Value field_bits(Arch arch, DescriptorField id, const Value *words);   // as it's stored
Value field_is_set(Arch arch, DescriptorField id, const Value *words); // a flag, as a BOOL
