// Trials, what they start from, and the registers that they agree on with the harness.
#pragma once

#include "audit/audit.h"
#include "isa/descriptor.h"
#include "isa/encode.h"

// Rows leave out what they have no use for.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// A record of inputs. Each lane has one in its VGPRs, and the wave has one in its SGPRs.
enum {
    INPUT_A = 0, // a pair for each source
    INPUT_B = 2,
    INPUT_C = 4,
    INPUT_OLD = 6,  // what the result's registers hold before
    INPUT_PICK = 8, // negative where a mask that is a source has a bit
    INPUT_ON,       // likewise for EXEC, in a masked trial
    INPUT_ADDRESS,
    INPUT_COUNT = 16,

    // An image instruction has these in their place.
    INPUT_PLACE = 0,
    INPUT_LEVEL = 3,
    INPUT_REFERENCE,
    INPUT_GRADIENTS,
    INPUT_TEXEL = 12,
};

enum {
    V_THREAD = 0,
    V_INPUTS = 4,
    V_A = V_INPUTS + INPUT_A,
    V_B = V_INPUTS + INPUT_B,
    V_C = V_INPUTS + INPUT_C,
    V_OLD = V_INPUTS + INPUT_OLD,
    V_ADDRESS = V_INPUTS + INPUT_ADDRESS,
    V_RESULT = V_INPUTS + INPUT_COUNT,
    V_TEMPORARY = V_RESULT + 8,
    V_EXPORTS = V_TEMPORARY + 16,
};

enum {
    S_IN = 0, // three V#s
    S_OUT = 4,
    S_DATA = 8,
    S_POINTER = 12, // to the data, which for an image is its T# and S#
    S_GROUP = 14,   // the first that is no user SGPR
    S_INPUTS = 16,
    S_A = S_INPUTS + INPUT_A,
    S_B = S_INPUTS + INPUT_B,
    S_C = S_INPUTS + INPUT_C,
    S_OLD = S_INPUTS + INPUT_OLD,
    S_ADDRESS = S_INPUTS + INPUT_ADDRESS,
    S_RESULT = S_INPUTS + INPUT_COUNT,
    S_MASK = S_RESULT + 16,
    S_SAVED = S_MASK + 4,
    S_TEMPORARY = S_SAVED + 4,
};

enum { LANE_SPAN = 32, LOCAL_BYTES = 4096 }; // the memory that a lane has to itself, and all of LDS

// What INPUT_ADDRESS and the dword after it hold.
typedef enum {
    ADDRESS_NONE,    // 0 or 2, for M0
    ADDRESS_OFFSET,  // of the lane's span in the data
    ADDRESS_INDEX,   // its number, and then a small offset
    ADDRESS_POINTER, // its address
    ADDRESS_LOCAL,   // its place in LDS, GDS or scratch, and then the start of its span there
    ADDRESS_LANE,    // another lane's number, times 4
    ADDRESS_TEXELS,  // these two make the record an image's
    ADDRESS_SAMPLES,
    ADDRESS_RAYS,
} Addressing;

typedef enum {
    DRAW_ORDINARY, // floats near 1, and integers of every kind
    DRAW_EDGES,
    DRAW_FEW,       // so that they often meet
    DRAW_SMALL,     // integers that every format holds, and that name a lane
    DRAW_FRACTIONS, // floats that every format rounds in one way
} ValueMix;

typedef enum { STRAY_NOWHERE, STRAY_FAR, STRAY_MISALIGNED } Stray; // of every other lane

typedef struct {
    DescriptorField field; // of the data's V#, the T# or the S#; 0 for none
    uint32_t value;
} Tweak;

// All that a trial starts from. Those with the same bytes here can share a program.
typedef struct {
    const char *format; // of the data or the image; NULL for dwords
    Tweak tweaks[4];
    uint32_t mode_flips;            // from the default
    uint32_t pixel_inputs;          // SPI_PS_INPUT_ENA; 0 for the centre's barycentrics
    uint32_t last_attribute;        // its SPI_PS_INPUT_CNTL
    uint8_t stage, threads, rounds; // a round is a workgroup
    uint8_t types[4];               // the OperandType of each source, and of the result
    uint8_t draw, addressing, stray;
    uint8_t span, unit; // of a lane's memory, and of an access that is less than a dword
    uint8_t texture;    // a TextureType, or 0
    bool covers_part;   // the triangle leaves some pixels out
    bool clears_half;   // the result's register starts with a high half of 0
    uint8_t unused[5];  // in place of padding
} Setup;

// The self-tests, which are a plan's first trials. Each tries one service of the harness.
typedef enum {
    SERVICE_STORES,
    SERVICE_SCALARS,
    SERVICE_SCC,
    SERVICE_MASKS,
    SERVICE_EXEC,
    SERVICE_LDS,
    SERVICE_PIXEL,
    SERVICE_COUNT,
} Service;

typedef struct Coder Coder;
typedef struct AuditTrial AuditTrial;
typedef struct IdiomRow IdiomRow;

enum { NO_PARENT = -1 };

struct AuditTrial {
    char *name;
    int parent;          // an index in the plan, which is lower than its own
    const char *untried; // why it can't be tried at all, or NULL
    void (*write)(Coder *coder, const AuditTrial *trial);
    Inst subject;          // the instruction on trial, or zeroed
    const IdiomRow *idiom; // or NULL
    const char *format;    // that this variant is there to try, or NULL
    Setup setup;
    float share;    // of its opcode's uses in games that are like this one
    unsigned needs; // a bit for each Service
    uint32_t m0;    // of an access to GDS
    bool alone;     // could spoil the translation of its neighbours
    bool masked;    // runs with some lanes off
    bool in_place;  // its first source is its result's register
    bool on_masks;  // a scalar instruction whose operands are lane masks
    bool hides_scc;
    bool is_self_test;
};

typedef struct {
    Target target;
    VEC(AuditTrial) trials;
} Plan;

Plan plan_make(Target target);
void plan_free(Plan *plan);
int plan_find(const Plan *plan, const char *name); // NO_PARENT if there's none

// A compute trial with a full wave. Takes the name.
AuditTrial plan_root(const Plan *plan, char *name);
// A copy of a trial to make a variant from, which is `share` times as common.
AuditTrial plan_child(const Plan *plan, int parent, const char *suffix, float share);

// Encodes any subject, adds the trial and gives its index. If the target can't spell or run it, or
// it is its parent over again, frees it and gives NO_PARENT.
int plan_offer(Plan *plan, AuditTrial trial);

void setup_tweak(Setup *setup, DescriptorField field, uint32_t value);

// Each adds a form of an opcode, and its variants.
void plan_add_alu(Plan *plan, AuditTrial trial);
void plan_add_modifiers(Plan *plan, int parent);
void plan_add_access(Plan *plan, AuditTrial trial);
void plan_add_local(Plan *plan, AuditTrial trial); // LDS, GDS and scratch
void plan_add_image(Plan *plan, AuditTrial trial);

void plan_add_self_tests(Plan *plan);
void plan_add_idioms(Plan *plan);
void plan_add_stages(Plan *plan); // pixel and vertex shaders
void plan_add_programs(Plan *plan);

// A program leaves out each construct whose idiom is wrong, so that it finds something new.
const char *construct_idiom(unsigned construct); // NULL past the last
void write_generated(Coder *coder, const AuditTrial *trial);
void write_alu(Coder *coder, const AuditTrial *trial);

// What the kinds of memory share.
void access_choose_values(AuditTrial *trial);
// Gives the name of each format in turn that a descriptor of this kind takes, and then NULL.
const char *next_format(Arch arch, DescriptorKind kind, unsigned *cursor);
const char *texture_kind(Arch arch, unsigned type); // "2d_array"
void setup_set_format(Setup *setup, const char *format);
