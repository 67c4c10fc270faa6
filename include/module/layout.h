// How a module's inputs and outputs follow from the guest's state, and what the module has compiled
// in of that state. An emulator's description works it out from the two programs alone.
#pragma once

#include "invent/invent.h"
#include "launch/pixel.h"
#include "module/module.h"
#include "module/origins.h"

typedef struct ModuleLayout ModuleLayout;

// How an emulator names a file of guest code. Its module's name ends in ".spv" from the suffix on.
typedef struct {
    const char *pattern; // as fnmatch takes it
    const char *suffix;
} DumpPattern;

struct Emulator {
    const char *name, *word; // "shadPS4", and as `layout` takes it
    DumpPattern dump_names[3];
    const char *other_suffix; // of the modules that it makes for a host without Vulkan; or NULL
    bool keeps_code_apart;    // in a folder below the modules, under a counter of its own
    const char *marks[6];     // its modules give one of these names to a variable
    bool spreads_linear;      // one linear input makes its modules declare them all so
    void (*infer)(ModuleLayout *layout);
    // NULL, or for a DataFormat that the host has in another order, a SpirvImage's `written_order`.
    const uint8_t *(*host_order)(unsigned data_format);
};

extern const Emulator shadps4_emulator, kytyps5_emulator, sharpemu_emulator;

const Emulator *emulator_named(const char *word); // or NULL
const Emulator *
emulator_of_module(const Module *module); // by its marks or its file's name; or NULL

typedef struct {
    const BufferSlot *slot;
    uint32_t element;
    enum {
        BUFFER_OF_VSHARP,  // that `access` uses
        BUFFER_AT_POINTER, // likewise, moved by `offset`, to the end of the memory there
        BUFFER_OF_DWORDS,  // then zeros, up to `size` bytes
        BUFFER_OF_GDS,
        BUFFER_OF_LDS, // of every group
    } kind;
    const GuestAccess *access;
    int64_t offset;
    uint64_t size;
    Words dwords; // origins
} BufferRule;

typedef struct {
    const ImageSlot *slot;
    uint32_t element;
    const GuestAccess *access; // whose T#, S# or both it gets
    uint32_t level;            // that it starts at, from the T#'s first
} ImageRule;

// Of a stage's input that isn't built in.
typedef struct {
    const StageSlot *slot;
    enum { INPUT_OF_ATTRIBUTE, INPUT_OF_FETCH, INPUT_OF_ONES, INPUT_OF_REGISTERS } kind;
    unsigned attribute;
    bool has_raw_corners; // P10 and P20 are the other corners' own values
    const GuestAccess *fetch;
    bool lacks_selects; // the module applies the V#'s itself
    bool is_scaled;     // the input is an integer, of which the module makes the guest's float
    float old_snorm;    // 0, or it does so as (2n + 1) / this
    const InputBinding *registers;
} InputRule;

typedef enum {
    PACKED_NOT,
    PACKED_F16,
    PACKED_UNORM,
    PACKED_SNORM,
    PACKED_UINT,
    PACKED_SINT
} Packing;

// Of one channel that the guest exports.
typedef struct {
    uint8_t target, channel;
    Packing packing;
    const StageSlot *slot; // NULL if the module has no place for it, which is a fault
    uint32_t scalar;       // among those of the slot's variable
    uint32_t read_back;    // 0, or the load that has the value before the module's epilogue
    uint32_t ignored;      // bits that mean nothing
    float bias;            // that the module takes from it, for the host's sake
} OutputRule;

// Something that the two programs leave open. The first way is the likeliest.
typedef struct {
    uint64_t key;
    bool shapes_state;    // and so it's no guess where the state is given
    bool can_hide_faults; // a wrong way may leave fewer outputs wrong than the right one
    bool swaps_channels;  // of a colour, and does nothing else
    uint32_t ways, taken; // no ways if `taken` is found by fitting, not by trying each
} Guess;

typedef VEC(Guess) Guesses;

// A V# whose format and selects the module has compiled in. Its guess takes a FormatGuess.
typedef struct {
    const GuestAccess *access; // the first that uses them
    uint64_t key;
} CompiledFormat;

typedef union {
    struct {
        uint8_t data, number; // DATA_INVALID until it's fitted
        uint16_t selects;     // three bits each, from x
    };
    uint32_t bits;
} FormatGuess;

enum { FORMAT_NAME_BYTES = 32 };
void name_format(TexelFormat format, char name[FORMAT_NAME_BYTES]); // of a buffer: "8_8_unorm"

struct ModuleLayout {
    const Module *module;
    Origins *origins;
    Guesses guesses;

    VEC(BufferRule) buffers;
    VEC(ImageRule) images;
    Words push;              // origins
    bool pushes_threads;     // in place of those: how many the dispatch has along each axis
    bool samplers_are_plain; // the module itself scales coordinates and undoes gamma
    VEC(InputRule) inputs;
    VEC(OutputRule) outputs;
    Location first_vertex, first_instance; // SGPRs that those built-ins count from; or zeroed
    unsigned subgroup_size;

    // What an invented state has to agree with.
    InventOptions invent;
    VEC(CompiledFormat) formats;
    uint32_t lds_bytes;    // 0 if the module doesn't tell
    uint32_t mode;         // its fields of rounding and denormals
    uint32_t pixel_inputs; // SPI_PS_INPUT_ADDR
    uint32_t input_control[ATTRIBUTE_COUNT];
    bool needs_real_state; // the module has more of it compiled in than can be invented

    Strings assumed; // a phrase each, of the state
    Strings mapped;  // likewise, of what is bound or compared otherwise than plainly
    // Each is NULL, or a sentence.
    char *gap;        // why something can't be bound
    char *doubt;      // why a difference may be no fault
    char *uncompared; // an output that the module leaves out, as it may
};

// `taken` has the guesses that are not to go the first way, and may be NULL. The module and the
// origins outlive the layout.
void layout_infer(ModuleLayout *layout, const Module *module, Origins *origins,
                  const Guesses *taken);
void module_layout_free(ModuleLayout *layout);

uint32_t guesses_taken(const Guesses *guesses, uint64_t key); // 0 if it's not among them
void guesses_take(Guesses *guesses, uint64_t key, uint32_t way);

// The kinds of work and the constants that only one of the module and its guest has.
unsigned layout_count_unlikenesses(const ModuleLayout *layout);

// Gives a launch, for `invent`, what the module has compiled in and the launch doesn't state.
void layout_shape_launch(const ModuleLayout *layout, Launch *launch);

// What the user has bound, and then what the layout supplies for a machine at step 0. It may leave
// slots unbound. Free the inputs in either case.
bool layout_bind(const ModuleLayout *layout, const Machine *machine, ModuleInputs *inputs,
                 Error *error);

// A slot that is left unbound is ERROR_UNCHECKED if the layout has a gap, and else the user's
// fault.
bool layout_check_inputs(const ModuleLayout *layout, const ModuleInputs *inputs, Error *error);

// The input that a fragment module's built-in stands for, or PIXEL_INPUT_COUNT.
PixelInput pixel_input_of_built_in(SpvBuiltIn built_in);
