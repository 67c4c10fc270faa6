// The two messages that pass between wavestep and a translator: see wavestep-translator(7).
#pragma once

#include <jansson.h>

#include "base/vec.h"
#include "isa/target.h"
#include "launch/colour.h"
#include "module/layout.h"

enum { PROTOCOL_VERSION = 1 };

// A translator's exit statuses. Any other is a crash.
enum { TRANSLATOR_OK = 0, TRANSLATOR_BAD_REQUEST = 2, TRANSLATOR_REFUSES = 3 };

typedef struct {
    uint64_t address;
    Bytes bytes;
} GuestRegion;

// A dispatch or a draw. A wave starts with its user SGPRs from s0 and an EXEC bit for each thread.
// A compute wave also has the group ids that are asked for behind those SGPRs, and thread ids in v0
// to v2. Another has its stage's inputs. All else is undefined.
typedef struct {
    Target target;
    Stage stage; // compute, pixel, vertex or merged
    Bytes code;  // which starts at its first byte
    uint64_t code_address;
    Words user_sgprs;
    bool group_ids[3];
    uint32_t threads[3], groups[3];
    uint32_t mode, lds_bytes, vgprs;
    uint32_t scratch_bytes; // of a lane; if not 0, the translator points FLAT_SCRATCH at its own
    uint32_t gds_bytes;
    VEC(GuestRegion) memory; // no two overlap

    uint32_t ps_input_ena, ps_input_addr, baryc_cntl;
    Words input_controls;
    uint8_t exported[EXPORT_TARGETS];        // a bit for each channel
    uint32_t export_formats[COLOUR_TARGETS]; // a ColourFormat each
} ForeignJob;

// Whether a wave of a draw gets this register from the stages before it.
bool foreign_job_is_input(const ForeignJob *job, Location at);

// One group of one thread, with no code and no memory. The job owns what is put into it.
ForeignJob foreign_job(Target target);
void foreign_job_free(ForeignJob *job);

// Gives the new region's bytes, which are zeroed, and stay where they are.
uint8_t *foreign_job_add_memory(ForeignJob *job, uint64_t address, size_t size);

typedef struct {
    unsigned subgroup_size, storage_alignment; // 0 where they aren't known
    Strings features;
    bool is_interpreter; // whose lanes store in order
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
    VEC(ImageBinding) images;    // likewise
    StageBindings stage;
    const Emulator *layout; // that gives whatever isn't bound; may be NULL
    bool heeds_stage;       // it says so; one that doesn't may know only of compute and buffers
} TranslatorReply;

json_t *reply_json(const TranslatorReply *reply);

// Takes any bytes at all. Free the reply whether or not this fails.
bool reply_parse(const void *bytes, size_t size, TranslatorReply *reply, Error *error);
void reply_free(TranslatorReply *reply);

bool message_write(json_t *message, const char *path, Error *error); // takes it
