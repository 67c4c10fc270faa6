// Made-up meanings for instructions, which use every micro-op in ways that no lifter need.
#pragma once

#include "base/hash.h"
#include "uop/build.h"

// They use the first few registers of each file, EXEC and SCC, and the rig's buffers.
enum { RANDOM_REGISTERS = 10 };

// A dword that's likely to be a corner case of some integer or float, or of half of a wide one.
uint32_t random_dword(Random *random);

// Fills an empty list. If it branches, it's to `target`.
void random_instruction(Random *random, UopList *list, uint64_t target);
void random_condition(Random *random, UopList *list);

// A FLOAT op of the first VGPRs, written to the next.
void float_instruction(UopList *list, UopKind kind, FloatMode mode, uint64_t imm);
