// What each fuzzer defines, and what it may use. tests/fuzz/run says how they're run.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "isa/target.h"
#include "isa/target_rules.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

// Bad input may be refused, but never without a reason.
#define REQUIRE_REASON(ok, error) REQUIRE((ok) || ((error).kind && *(error).message))

enum { FUZZ_STEPS = 2000 };

// Any pair of a target and one of its wave sizes.
static inline Target fuzz_target(unsigned choice)
{
    choice %= 2 * ARCH_COUNT - 1;
    Arch arch = (choice + 1) / 2;
    return (Target){arch, choice % 2 && target_rules(arch)->has_wave32 ? 32 : 64};
}

// Puts the bytes in a file that is only in memory, and starts the input's allowance of time. The
// path is good until the next call.
const char *fuzz_input_file(const uint8_t *bytes, size_t size);
