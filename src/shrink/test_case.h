// A small case of one wave, and the script that sets it up.
#pragma once

#include "history.h"
#include "spirv/lowering.h"

typedef struct {
    Target target;
    Stage stage;
    unsigned threads;
    Lowering lowering;
    Bytes code;           // ends with s_endpgm
    uint64_t culprit;     // the pc of the instruction that goes wrong
    const Bytes *planted; // what the device runs in its place, or NULL
    bool planted_follows; // that is a branch, to wherever the culprit's goes
    Facts facts;          // in order of kind, place and lane; all else is as at entry
} TestCase;

// A branch that is the culprit skips `s_mov_b32 s0, 1`, which shows the way that it went.
enum { MARKER_REGISTER = 0 };

#define MARKER_WORD UINT32_C(0xBE800381)
#define S_ENDPGM_WORD UINT32_C(0xBF810000)

TestCase test_case_copy(const TestCase *test_case);
void test_case_free(TestCase *test_case);

// Sorts the facts, and drops those that hold at entry anyway.
void test_case_tidy(TestCase *test_case);

// Appends the lines up to `run`. As `words` the code needs no assembler.
void test_case_write(const TestCase *test_case, bool as_words, Text *script);

// Appends `expect` lines for the place that diverged, with a finished machine's values.
void write_expectations(const Divergence *divergence, const Machine *machine, Text *script);
