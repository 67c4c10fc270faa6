// The guest processors, and how their registers are numbered.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "isa/targets.def"

#define ENUMERATOR(id, ...) ARCH_##id,
typedef enum { TARGETS(ENUMERATOR) ARCH_COUNT } Arch;
#undef ENUMERATOR

#define ARCH_DEFAULT ARCH_GFX1030 // of assembly and words that state none

typedef struct {
    Arch arch;
    unsigned wave_size; // 32 or 64
} Target;

const char *arch_name(Arch arch);
bool arch_parse(const char *name, Arch *arch, Error *error); // also takes an alias
bool target_check(Target target, Error *error);              // whether it has waves of that size

enum { MAX_LANES = 64, VGPR_COUNT = 256, EXPORT_TARGETS = 64, ATTRIBUTE_COUNT = 32 };

// A wave's scalar state is one file of dwords. The first 128 have the hardware's operand numbers.
// The rest is other wave-wide state, kept here so that every layer handles it as a register.
enum {
    REG_GCN_FLAT_SCRATCH = 104, // a pair on gfx700; ordinary SGPRs on RDNA
    REG_FIRST_NAMED = 104,      // below it, every target has only plain SGPRs
    REG_VCC = 106,
    REG_M0 = 124,
    REG_EXEC = 126,
    SGPR_COUNT = 128,
    REG_SCC = 128, // 0 or 1
    REG_MODE = 129,
    REG_FLAT_SCRATCH = 130, // a pair; RDNA's, reached by s_setreg
    REG_CLOCK = 132,        // counts reads of the clock, so that time passes and runs repeat
    REG_TRAPSTS = 133,
    REG_WAVE_INDEX = 134, // in its group
    REG_GROUP = 135,      // x, y and z, for breakpoints' conditions to read
    REG_SPARE = 138,      // the first that a back end may use
    REG_COVERAGE = 160,   // a pair for each export target: the lanes that have exported to it
    REG_SURVIVORS = REG_COVERAGE + 2 * EXPORT_TARGETS, // a pair: the pixels that are left alive
    REG_ATTRIBUTE = REG_SURVIVORS + 2,                 // [attribute][channel][P0, P10, P20]
    SCALAR_COUNT = REG_ATTRIBUTE + ATTRIBUTE_COUNT * 4 * 3,
};

// What a lowering keeps beside the guest's state. It is never compared.
enum { REG_LOWERING = REG_SPARE, LOWERING_REGS = 8 };

// Likewise the vector file: the VGPRs, then [export target][channel].
enum { REG_EXPORT = VGPR_COUNT, VECTOR_COUNT = REG_EXPORT + 4 * EXPORT_TARGETS };

// Export targets, by the hardware's numbers.
enum {
    EXPORT_MRT0 = 0,
    EXPORT_MRTZ = 8,
    EXPORT_NULL = 9,
    EXPORT_POS0 = 12,
    EXPORT_PRIM = 20,
    EXPORT_PARAM0 = 32
};

// The name that scripts use for one dword: "s4", "vcc_lo", "scc", "attr0.x.p10"; "v3", "mrt0.x".
void scalar_name(Arch arch, unsigned reg, Text *name);
void vector_name(unsigned reg, Text *name);
void export_target_name(unsigned target, Text *name);  // "mrt0"
const char *scalar_pair_name(Arch arch, unsigned reg); // "vcc"; NULL if no named pair starts there

// Fields of the MODE register. Each pair is for f32, then for f16 and f64.
enum {
    MODE_ROUND_SHIFT = 0,  // two fields of 2 bits
    MODE_DENORM_SHIFT = 4, // two fields of 2 bits: keep inputs, keep results
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_FP16_OVERFLOW = 1 << 23,
    MODE_DEFAULT = 0x1C0,
};

#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1) // the bits of an address that count
