// The choices in turning micro-ops into SPIR-V, and what a module may assume of its device.
#pragma once

#include "isa/target.h"
#include "uop/float.h"

typedef enum {
    MASKS_WAVE,     // real masks, and wave-wide branches
    MASKS_SUBGROUP, // a ballot sees only the host's subgroup
    MASKS_BOOL,     // a mask is one bool for each invocation, with its own PC and SGPRs
} MaskLowering;

typedef enum {
    FLOATS_EXACT, // the guest's bits
    FLOATS_HOST,  // the plain SPIR-V operation
} FloatLowering;

typedef struct {
    MaskLowering masks;
    FloatLowering floats;
} Lowering;

// As users spell them, each list ending in NULL.
extern const char *const mask_lowering_names[], *const float_lowering_names[];

// The lines of a script that choose it, where it isn't the default.
void lowering_write(Lowering lowering, Text *script);

// Fails for `bool` in wave32, where nothing tells a mask from a number. The emitter then uses
// `wave`.
bool lowering_suits(Lowering lowering, Target target, Error *error);

// The execution modes that a device allows for one width of float.
typedef enum {
    CONTROL_KEEP_SPECIALS = 1, // SignedZeroInfNanPreserve
    CONTROL_KEEP_DENORMALS = 2,
    CONTROL_ROUND_EVEN = 4,
} FloatControl;

// Found from a device's properties or by a probe, never from its name. Zeroed, it suits any device.
typedef struct {
    unsigned subgroup_size;
    unsigned shared_bytes;
    FloatFacts floats;
    uint8_t controls32, controls64; // FloatControl
    // Between two barriers, a workgroup's subgroups run one after another, lowest first.
    bool subgroups_in_order;
    bool lanes_in_order; // of the lanes that one OpStore writes to a place, the highest wins
} DeviceFacts;
