// Our own translator behind the protocol: its worked example, and a peer for tests.
#pragma once

#include "foreign/protocol.h"
#include "isa/opcode.h"
#include "spirv/lowering.h"

// A fault in every instruction with one opcode.
typedef struct {
    enum {
        PLANT_RESULT, // flips bits of the result, or the active lanes of a compare's
        PLANT_FLAG,   // inverts the carry or mask that it writes, or else SCC
        PLANT_STRAY,  // also writes v0, or the VGPR after a result that is in v0
        PLANT_STORE,  // flips bits of the data
        PLANT_BRANCH, // goes the other way
        PLANT_REFUSE,
    } kind;
    Opcode opcode;
} Plant;

bool plant_parse(const char *text, Plant *plant, Error *error); // "result:v_add_f32"

// Rewrites the job's code to hold the faults. `*refused` is the pc of the first instruction that a
// PLANT_REFUSE matches, or -1.
bool plants_apply(const Plant *plants, size_t count, ForeignJob *job, int64_t *refused,
                  Error *error);

typedef struct {
    Lowering lowering;
    const Plant *plants;
    size_t plant_count;
} Adapter;

// Fills in a reply, which may be a refusal, and a module unless it is. False for a bad request.
bool adapter_translate(const Adapter *adapter, TranslatorRequest *request, TranslatorReply *reply,
                       Words *module, Error *error);
