// Counts the opcodes in a folder of programs.
#pragma once

#include "isa/opcode.h"
#include "load/program.h"

typedef struct {
    uint64_t uses, programs;
    char *first_file; // NULL until it's seen
    uint32_t first_pc;
} Tally;

typedef struct {
    uint64_t programs, runnable; // a runnable one has no unknown or unsupported instruction
    Tally opcodes[OP_COUNT];     // OP_INVALID counts the words that are no instruction
    Strings unreadable;          // a message for each file
} Census;

// Adds a file, or the files below a folder that have the names of dumps, hex or code objects.
bool census_add(Census *census, const char *path, const LoadOptions *options, Error *error);
bool census_can_run(Opcode opcode);
void census_free(Census *census);
