// Writes set-up and expectations as lines of a script.
#pragma once

#include "launch/location.h"

typedef struct {
    Text *text;
    Target target;
    bool all_hex;         // otherwise small numbers are decimal
    unsigned list_length; // of a line in a list for memory; 0 for one line
    Launch declared;      // only its buffers, by which memory is named
} ScriptWriter;

void script_writer_free(ScriptWriter *writer);

void script_target(ScriptWriter *writer); // `arch` and `wave`
void script_buffer(ScriptWriter *writer, const char *name, uint64_t size, uint64_t address);

typedef enum {
    CODE_AS_ASSEMBLY, // with `.long` for what LLVM can't assemble
    CODE_AS_EITHER,   // `words` for that
    CODE_AS_WORDS,
} CodeStyle;

void script_code(ScriptWriter *writer, const void *code, size_t size, CodeStyle style);

// A place is a location, and for a vector one lane of it, or ALL_LANES.
enum { ALL_LANES = -1 };

void script_set(ScriptWriter *writer, Location at, int lane, uint64_t value);
void script_set_text(ScriptWriter *writer, Location at, const char *value); // "vsharp(data)"

// A vector's lanes from 0, or the dwords of memory from `at`.
void script_set_list(ScriptWriter *writer, Location at, const uint32_t *values, size_t count);

// `comment` may be NULL.
void script_expect(ScriptWriter *writer, Location at, int lane, uint64_t value,
                   const char *comment);
