// Everything that a dispatch starts from. Any number of machines can be made from one launch.
#pragma once

#include "base/shared.h"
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
    uint32_t tsharp[8];   // of the image that the user supplied here; else all 0
    uint8_t image_family; // if it was laid out for a target, 1 + that one's DescriptorFamily
    bool in_rows;         // that image is linear, whatever tiling its T# names
    bool captured;        // it holds a capture's memory, and gives way to a buffer put over it
    bool invented;
} Buffer;

// Bytes that a buffer starts with, over its fill. Later ones win.
typedef struct {
    uint64_t address;
    Bytes bytes;
    SharedBytes *shared; // or NULL; it holds large ones, which can't be changed in place
} Contents;

void contents_replace(Contents *contents, const void *bytes); // with as many as it has
void contents_free(Contents *contents);

typedef struct {
    Bytes value; // empty for `arg local`
    uint32_t local_bytes;
    const char *file; // that gave it, or NULL; outlives the launch
    unsigned line;
} Argument;

// The user's own entry state, laid over the launch's. Both must give the same each time they're
// called.
typedef struct {
    void (*start_group)(void *context, const uint32_t group[3], uint8_t *lds, size_t size);
    void (*start_wave)(void *context, Wave *wave);
    void *context;
    unsigned vector_count; // start_wave sets no vector register from here up
} Presets;

typedef struct {
    unsigned reg;
    uint32_t value;
} ScalarInput;

typedef struct {
    unsigned reg;
    uint32_t lanes[MAX_LANES];
} VectorInput;

// Entry state that was made up. It lies over the stage's own, and under the presets.
typedef struct {
    bool any;             // even if it's only buffers or settings
    bool guessed_threads; // the code doesn't tell the group's size
    VEC(ScalarInput) scalars;
    VEC(VectorInput) vectors;
} InventedEntry;

// A corner of the triangle that a pixel wave shades, in pixels from the top left.
typedef struct {
    double x, y, z, w;
} Corner;

// SPI_PS_INPUT_CNTL: how one attribute reaches a pixel shader.
enum { INPUT_USE_DEFAULT = 1 << 5, INPUT_DEFAULT_SHIFT = 8, INPUT_FLAT = 1 << 10 };

// What the fixed-function hardware hands to a graphics stage.
typedef struct {
    bool has_triangle;
    Corner triangle[3];
    uint32_t tile[2]; // the top left pixel of the first wave
    uint32_t input_control[ATTRIBUTE_COUNT];
    uint32_t primitive_vertices; // of a primitive or a patch
    uint32_t ring_item_bytes;    // of one thread in a ring buffer
} Graphics;

// What launch_prepare works out, so that starting a wave is little more than copying.
typedef struct {
    StageWords words; // the launch's, or else the program's
    uint32_t mode;
    uint32_t sgprs[ENTRY_SGPRS]; // the user SGPRs
    unsigned user_sgprs;
    unsigned id_vgprs; // how many of a compute thread's x, y and z can be other than 0
    Words thread_ids;  // [wave][axis][lane]
    uint64_t scratch_address;
    bool sets_flat_scratch;
    bool gives_group_id[3], gives_group_info; // as RSRC2 says of compute work
} Entry;

typedef struct {
    const Program *program;
    Stage stage;
    bool stage_given; // if not, and `stage` is compute, the program's own holds
    uint32_t groups[3];
    uint32_t threads[3];    // all 0 until prepared means one full wave
    uint32_t lds_bytes;     // of a group
    uint32_t scratch_bytes; // of a lane; every group uses the same scratch buffer, zeroed anew
    unsigned first_shared_vgpr;
    VEC(Buffer) buffers;
    VEC(Contents) contents;
    VEC(Argument) arguments;
    Presets presets; // either function may be NULL
    InventedEntry invented;
    uint32_t scratch_asked; // the least that `scratch_bytes` is to be
    StageWords words;
    Graphics graphics;
    Entry entry;
    void (*release_capture)(void *context); // set if a trace fixed it all, and `presets` is its own
} Launch;

enum { GDS_BYTES = 65536 };

void launch_init(Launch *launch);
void launch_free(Launch *launch);
void launch_copy(Launch *to, const Launch *from); // it borrows the program and the presets' context

// Where a buffer would fit, at a multiple of `alignment`, which is 256 or more.
uint64_t launch_free_address(const Launch *launch, uint64_t size, uint64_t alignment);
// `address` is NULL to have one chosen. The result is good until the next buffer is added.
const Buffer *launch_add_buffer(Launch *launch, const char *name, uint64_t size,
                                const uint64_t *address, uint32_t fill, Error *error);
// Adds a capture's memory, as buffers named captured0 and up. Call it once for a program.
bool launch_add_captured(Launch *launch, const Program *program, Error *error);
const Buffer *launch_find_buffer(const Launch *launch, const char *name);
const Buffer *launch_buffer_at(const Launch *launch, uint64_t address);
void launch_write(Launch *launch, uint64_t address, const void *bytes, size_t size);

// Checks the launch against the program, and adds the buffers that the user doesn't: code, kernel
// arguments, the dispatch packet, scratch. Calling it again replaces those.
bool launch_prepare(Launch *launch, const Program *program, Error *error);

unsigned launch_waves_per_group(const Launch *launch);
uint64_t launch_group_count(const Launch *launch);
void launch_thread_id(const Launch *launch, unsigned wave_index, unsigned lane, uint32_t id[3]);

enum { TILE_WIDTH = 8 }; // a pixel wave's tile is as high as its lanes need

// The pixel that a lane shades. A group's waves lie below one another, and groups form a grid.
void launch_pixel(const Launch *launch, const Wave *wave, unsigned lane, uint32_t pixel[2]);

// Gives a wave its entry state, presets included. Its registers are 0, and `group` and `index` set.
void launch_start_wave(const Launch *launch, Wave *wave);

// Whether a wave's entry state is that of its fellow in any other group, once it's moved to
// `group`. It then has no VGPRs set but `id_vgprs`, and no scalars from REG_COVERAGE on.
bool launch_groups_start_alike(const Launch *launch);
void launch_move_wave(const Launch *launch, Wave *wave);
