// What each fuzzer defines, and what it may use. tests/fuzz/run says how they're run.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "cmd/console.h"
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

// ---- confine.c

// Starts the input's allowance of CPU time. Work that can be stopped is soon told to stop, and work
// that goes on long after is a finding.
void fuzz_begin(void);

// Begins, and puts the bytes in a file that is only in memory. The path holds until the next call.
const char *fuzz_input_file(const uint8_t *bytes, size_t size);

// Begins, and gives an empty folder whose files may be read. It lasts until the next call.
const char *fuzz_folder(void);
void fuzz_write(const char *path, const void *bytes, size_t size);

// ---- drive.c

// Whether this input is among the one in `count` that get the dearer work. A replay's all are.
bool fuzz_one_in(unsigned count, const uint8_t *bytes, size_t size);

// Its device is the SPIR-V interpreter, and its runs are short.
Console *fuzz_console(Settings settings);
void fuzz_console_free(Console *console);

// These may fail, but with a reason, and nothing that they print may hold a control character.
bool fuzz_run(Console *console, const Statement *statement);
bool fuzz_command(Console *console, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool fuzz_open(Console *console, const char *path);

// The interpreter's fast path must end as its plain one does, and going back must find that again.
void fuzz_compare_paths(const Launch *launch, uint64_t steps);

// libFuzzer's own changes, which a replay has no need of.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

// Changes one word of a SPIR-V module. False if it is too short to be one.
bool fuzz_mutate_module(uint8_t *bytes, size_t size, unsigned seed);
