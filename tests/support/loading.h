// Loading programs in tests, from files in a folder of the test's own.
#pragma once

#include "launch/launch.h"

// A cmocka group's set-up and tear-down. The folder becomes the current one, and holds the cache.
int enter_test_folder(void **state);
int leave_test_folder(void **state);

LoadOptions options_for(Arch arch, unsigned wave_size);
void write_text(const char *path, const char *text);

// These fail the test if the outcome is the other one. `place` may be NULL.
Program *must_load(const char *path, LoadOptions options);
void must_refuse(const char *path, LoadOptions options, const char *place, const char *message);
void must_contain(const char *text, const char *part);

void assert_code(const Program *program, const uint32_t *words, size_t count);
#define ASSERT_CODE(program, ...)                                                                  \
    assert_code(program, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4)
