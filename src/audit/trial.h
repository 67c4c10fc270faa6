// Trials, and the registers that they agree on with the harness.
#pragma once

#include "audit/audit.h"
#include "isa/encode.h"

// Rows leave out what they have no use for.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

enum {
    S_STATE = 0, // the V# of the harness's own buffer
    S_DATA = 4,  // a raw V# for memory instructions; its first two words are a pointer too
    S_GROUP = 8,
    S_SHAPED = 12, // where a trial makes a V# of another shape
    S_WINDOW = 20, // the SGPRs that are loaded before a trial, and watched
    S_A = 20,
    S_B = 22,
    S_C = 24,
    S_OFFSET = 25,
    S_SPARE = 26,
    S_RESULT = 28,
    S_WINDOW_END = 32,
    S_MASK = 40, // a lane mask, of which only the threads' bits are loaded and watched
};

enum { V_WINDOW = 4, V_A = 4, V_B = 6, V_C = 8, V_ADDRESS = 10, V_RESULT = 12, V_WINDOW_END = 16 };

enum { LANE_SPAN = 32 }; // the bytes of memory that each lane has to itself

typedef enum {
    HARNESS_PLAIN,
    HARNESS_MEMORY, // gives each run a slice of the data buffer
    HARNESS_LDS,    // and copies that to LDS and back
    HARNESS_BARE,   // never names a mask, which makes some translators take a short cut
    HARNESS_KINDS,
} HarnessKind;

// What V_ADDRESS and S_OFFSET hold.
typedef enum {
    ADDRESS_NONE,
    ADDRESS_OFFSET,  // of the lane's span in the data buffer
    ADDRESS_INDEX,   // its number, and then a small offset
    ADDRESS_POINTER, // its address
    ADDRESS_LOCAL,   // its offset in LDS or scratch
    ADDRESS_UNIFORM, // the slice's offset, in S_OFFSET
} Addressing;

typedef enum {
    VALUES_EDGES,
    VALUES_FRACTIONS, // floats that every format holds or rounds in one way
    VALUES_SMALL,     // integers likewise
} Values;

enum { NO_PARENT = -1 };

typedef struct {
    char *name;
    int parent;          // an index in the plan, which is lower than its own
    const char *untried; // why it can't be tried at all, or NULL
    Words code;
    Inst subject; // the instruction on trial; zeroed for an idiom
    HarnessKind harness;
    Addressing addressing;
    Values values;
    bool out_of_range; // in every other lane
    bool alone;        // could spoil the translation of its neighbours
} AuditTrial;

typedef struct {
    Target target;
    VEC(AuditTrial) trials; // the self-tests come first, by HarnessKind
} Plan;

Plan plan_make(Target target);
void plan_free(Plan *plan);

// Takes the trial's name and code, and gives its index.
int plan_add(Plan *plan, AuditTrial trial);

// Encodes the subject, and adds the trial with that behind any code that it has. If the result is
// ill-formed, can't be run or is its parent over again, frees the trial and gives NO_PARENT.
int plan_offer(Plan *plan, AuditTrial trial);

// A copy of a trial to make a variant from, with no code.
AuditTrial plan_child(const Plan *plan, int parent, const char *suffix);

void plan_add_variants(Plan *plan, int parent);       // of an ALU instruction
void plan_add_accesses(Plan *plan, AuditTrial trial); // a memory instruction, and its variants
void plan_add_idioms(Plan *plan);

// For instructions that are known to be encodable.
void put(Target target, Words *code, Inst inst);

Opcode mask_opcode(Target target, Opcode wide); // its _b32 twin in wave32
