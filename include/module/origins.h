// Where a guest program's descriptors and constants come from, as a translator sees it: one pass
// over the code, before any state is known.
#pragma once

#include "cpu/machine.h"

typedef uint32_t OriginId; // in `Origins.nodes`. Two that are equal always have one value

enum { ORIGIN_ZERO, ORIGIN_UNKNOWN }; // the first two nodes

typedef enum {
    FROM_CONSTANT,   // `number`
    FROM_ENTRY_SGPR, // register `number`, as the wave starts
    FROM_ENTRY_VGPR,
    FROM_LOAD,  // a scalar load: (pointer or V#..., varying offset), at byte `number`
    FROM_PAIR,  // (low, high)
    FROM_HALF,  // (pair): its dword `number`
    FROM_UOP,   // `op` of the arguments
    FROM_MERGE, // (the latest in the code, the others...), where paths meet
    FROM_RUN,   // something of the arguments that only a run can tell
} OriginKind;

typedef struct {
    OriginKind kind;
    uint64_t number;
    uint32_t first_arg, arg_count; // in `args`
    const UopList *list;           // that holds `op`
    const Uop *op;
    Opcode opcode;  // of a FROM_RUN that is a whole instruction
    bool is_static; // the entry SGPRs and memory decide it
    bool is_live;   // an output depends on it
} OriginNode;

typedef enum {
    THROUGH_POINTER, // in SGPRs
    THROUGH_BUFFER,
    THROUGH_IMAGE,
    THROUGH_LANES, // each has its own pointer
} AccessPath;

// An instruction that reaches guest memory.
typedef struct {
    uint32_t pc;
    Inst inst;
    AccessPath path;
    OriginId base[8], sampler[4]; // the dwords of its pointer, V# or T#, and of its S#
    OriginId results[16];         // of a scalar load each dword, and else the first alone
    unsigned result_count;
    OriginId index; // its first address VGPR
    bool in_fetch_shader, reads_jump_table;
    bool is_cut; // by origins_find_live
} GuestAccess;

typedef struct {
    OriginId weights; // the i of its last v_interp_p1
    bool is_blended;  // by v_interp_p1 and _p2
    bool reads_first; // v_interp_mov takes P0
    bool reads_rest;  // or P10 or P20
} AttributeUse;

typedef struct {
    uint8_t channels; // that some instruction exports
    bool is_compressed;
    Opcode packer; // that made a compressed one's first dword, or OP_INVALID
} ExportUse;

typedef struct {
    const Program *program;
    VEC(OriginNode) nodes;
    Words args;
    Words roots; // what stores, exports and branches use
    VEC(UopList *) lists;

    VEC(GuestAccess) accesses; // by pc, with a fetch shader's in the place of its call
    AttributeUse attributes[ATTRIBUTE_COUNT];
    ExportUse exports[EXPORT_TARGETS];
    uint32_t weight_vgprs,
        data_vgprs; // of the first 32, those read as i or j, and as anything else
    bool has_cube_maths;
} Origins;

// Finds liveness too, as origins_find_live does with nothing cut.
void origins_find(Origins *origins, const Program *program);
void origins_free(Origins *origins);

// The accesses for which `is_cut` holds keep none of their operands alive. It may be NULL.
void origins_find_live(Origins *origins, bool (*is_cut)(const Origins *, const GuestAccess *));

static inline const OriginNode *origin_node(const Origins *origins, OriginId origin)
{
    return &origins->nodes.items[origin];
}

static inline OriginId origin_arg(const Origins *origins, OriginId origin, unsigned n)
{
    return origins->args.items[origin_node(origins, origin)->first_arg + n];
}

OriginId origin_of_entry_sgpr(unsigned reg);
OriginId origin_of_entry_vgpr(unsigned reg);
OriginId origin_unmerged(const Origins *origins, OriginId origin);

// The entry SGPR or loaded dword that is nearest to it; ORIGIN_UNKNOWN if it has none.
OriginId origin_source(const Origins *origins, OriginId origin);

// Whether a FROM_LOAD's offset is a constant, and whether it goes through a pointer.
bool origin_has_fixed_offset(const Origins *origins, OriginId load);
bool origin_is_from_table(const Origins *origins, OriginId load);

uint64_t origins_live_sgprs(const Origins *origins);     // of the entry state's first 64
uint64_t origins_resource_sgprs(const Origins *origins); // those in pointers and descriptors
bool access_is_live(const Origins *origins, const GuestAccess *access);
bool access_has_same_base(const Origins *origins, const GuestAccess *a, const GuestAccess *b);

static inline bool access_is_scalar(const GuestAccess *access)
{
    return access->inst.encoding == ENC_SMEM;
}

static inline bool access_writes(const GuestAccess *access)
{
    return opcode_has(access->inst.opcode, OPF_STORE | OPF_ATOMIC);
}

// Replaces `values` with that of each static origin, for a machine that has yet to take a step.
typedef VEC(uint64_t) OriginValues;
void origins_evaluate(const Origins *origins, const Machine *machine, OriginValues *values);
