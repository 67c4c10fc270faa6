// A launch with two buffers, for tests of the interpreter.
#pragma once

#include "cpu/machine.h"

// The second buffer straddles a multiple of 4 GiB.
#define RIG_DATA UINT64_C(0x100000)
#define RIG_FAR UINT64_C(0x4FFFFF000)
enum { RIG_BUFFER_BYTES = 3 * 4096 + 10, RIG_LDS_BYTES = 2048 };

typedef struct {
    Program *program;
    Launch launch;
} Rig;

Program *must_assemble(Target target, const char *assembly);

// Takes the program.
void rig_open(Rig *rig, Program *program, unsigned groups, unsigned threads);
void rig_assemble(Rig *rig, const char *assembly, unsigned groups,
                  unsigned threads); // gfx1030, wave64
void rig_close(Rig *rig);

// With WAVESTEP_SIMD as given, or as it stands for NULL. NULL if this processor lacks that.
Machine *rig_machine(const Rig *rig, const char *simd);

// Of everything that the machine shows.
uint64_t machine_digest(const Machine *machine);
