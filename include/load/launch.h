// Everything that a dispatch starts from. Any number of machines can be made from one launch.
#pragma once

#include "load/program.h"
#include "uop/uop.h"

typedef struct Wave {
    _Alignas(64) uint32_t vector[VECTOR_COUNT][MAX_LANES];
    uint32_t scalar[SCALAR_COUNT];
    uint64_t address; // of the next instruction
    enum { WAVE_READY, WAVE_AT_BARRIER, WAVE_ENDED } status;
    uint32_t group[3];
    uint32_t index; // in its group
} Wave;

// A register pair as one number.
static inline uint64_t wave_pair(const Wave *wave, unsigned reg)
{
    return wave->scalar[reg] | (uint64_t)wave->scalar[reg + 1] << 32;
}

typedef struct {
    char *name;
    uint64_t address; // as the user gave it; only the low 48 bits count
    uint64_t size;
    uint32_t fill;
    enum { BUFFER_USER, BUFFER_CODE, BUFFER_SYSTEM, BUFFER_SCRATCH } kind;
} Buffer;

// Bytes that a buffer starts with, over its fill. Later ones win.
typedef struct {
    uint64_t address;
    Bytes bytes;
} Contents;

typedef struct {
    Bytes value; // empty for `arg local`
    uint32_t local_bytes;
} Argument;

// The user's own entry state, laid over the launch's. Both must give the same each time they're
// called.
typedef struct {
    void (*start_group)(void *context, const uint32_t group[3], uint8_t *lds, size_t size);
    void (*start_wave)(void *context, Wave *wave);
    void *context;
} Presets;

typedef struct {
    const Program *program;
    Stage stage;
    uint32_t groups[3];
    uint32_t threads[3];    // all 0 until prepared means one full wave
    uint32_t lds_bytes;     // of a group
    uint32_t scratch_bytes; // of a lane; every group uses the same scratch buffer, zeroed anew
    unsigned first_shared_vgpr;
    VEC(Buffer) buffers;
    VEC(Contents) contents;
    VEC(Argument) arguments;
    Presets presets; // either function may be NULL
} Launch;

enum { GDS_BYTES = 65536 };

void launch_init(Launch *launch);
void launch_free(Launch *launch);

// `address` is NULL to have one chosen. The result is good until the next buffer is added.
const Buffer *launch_add_buffer(Launch *launch, const char *name, uint64_t size,
                                const uint64_t *address, uint32_t fill, Error *error);
const Buffer *launch_find_buffer(const Launch *launch, const char *name);
const Buffer *launch_buffer_at(const Launch *launch, uint64_t address);
void launch_write(Launch *launch, uint64_t address, const void *bytes, size_t size);

// Checks the launch against the program, and adds the buffers that the user doesn't: code, kernel
// arguments, the dispatch packet, scratch. Calling it again replaces those.
bool launch_prepare(Launch *launch, const Program *program, Error *error);

unsigned launch_waves_per_group(const Launch *launch);
uint64_t launch_group_count(const Launch *launch);
void launch_thread_id(const Launch *launch, unsigned wave_index, unsigned lane, uint32_t id[3]);

// Gives a wave its entry state, presets included. Its registers are 0, and `group` and `index` set.
void launch_start_wave(const Launch *launch, Wave *wave);
