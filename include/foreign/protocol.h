// The two messages that pass between wavestep and a translator: see wavestep-translator(7).
#pragma once

#include <jansson.h>

#include "base/vec.h"
#include "isa/target.h"
#include "module/bindings.h"

enum { PROTOCOL_VERSION = 1 };

// A translator's exit statuses. Any other is a crash.
enum { TRANSLATOR_OK = 0, TRANSLATOR_BAD_REQUEST = 2, TRANSLATOR_REFUSES = 3 };

typedef struct {
    uint64_t address;
    Bytes bytes;
} GuestRegion;

// A compute dispatch. A wave starts with its user SGPRs from s0, the group ids that are asked for
// behind them, thread ids in v0 to v2 and an EXEC bit for each thread. All else is undefined.
typedef struct {
    Target target;
    Bytes code; // which starts at its first byte
    uint64_t code_address;
    Words user_sgprs;
    bool group_ids[3];
    uint32_t threads[3], groups[3];
    uint32_t mode, lds_bytes, vgprs;
    uint32_t scratch_bytes; // of a lane; if not 0, the translator points FLAT_SCRATCH at its own
    uint32_t gds_bytes;
    VEC(GuestRegion) memory; // no two overlap
} ForeignJob;

// One group of one thread, with no code and no memory. The job owns what is put into it.
ForeignJob foreign_job(Target target);
void foreign_job_free(ForeignJob *job);

// Gives the new region's bytes, which are zeroed, and stay where they are.
uint8_t *foreign_job_add_memory(ForeignJob *job, uint64_t address, size_t size);

typedef struct {
    unsigned subgroup_size, storage_alignment; // 0 where they aren't known
    Strings features;
} RequestDevice;

typedef struct {
    ForeignJob job;
    char *spirv_out;
    RequestDevice device;
} TranslatorRequest;

json_t *request_json(const TranslatorRequest *request);
bool request_parse(const void *bytes, size_t size, TranslatorRequest *request, Error *error);
void request_free(TranslatorRequest *request);

typedef struct {
    bool refused;
    char *message; // of a refusal; may be NULL
    int64_t pc;    // of a refusal, or -1
    Bytes push_constants;
    Strings features;
    unsigned subgroup_size;      // 0 for any
    VEC(BufferBinding) elements; // each binding's are together, in order
} TranslatorReply;

json_t *reply_json(const TranslatorReply *reply);

// Takes any bytes at all. Free the reply whether or not this fails.
bool reply_parse(const void *bytes, size_t size, TranslatorReply *reply, Error *error);
void reply_free(TranslatorReply *reply);

bool message_write(json_t *message, const char *path, Error *error); // takes it
