// A state as data: blocks of dwords, each of which knows its field, and recipes for their values.
#pragma once

#include "base/bits.h"
#include "base/hash.h"
#include "invent/invent.h"

// Entry registers have addresses too, beyond those of memory.
#define SCALAR_CELLS (UINT64_C(1) << 48)
#define VECTOR_CELLS (UINT64_C(2) << 48)

static inline uint64_t scalar_cell(unsigned reg)
{
    return SCALAR_CELLS + 4 * reg;
}

static inline uint64_t vector_cell(unsigned reg, unsigned lane)
{
    return VECTOR_CELLS + 4 * (reg * MAX_LANES + lane);
}

enum { REGION_BYTES_MAX = 256 * 1024, REGION_LEAD_MAX = 64 * 1024 };

enum { CHECK_INDEX = 1 }; // the range check of a V# that has a stride

// What one dword of a block is.
typedef struct {
    InputField *field; // NULL if the code isn't known to read it
    uint32_t item;     // which repeat of the field, or which lane
    uint8_t dword;     // of a pointer or descriptor
    uint8_t copy;      // of the field's region
    bool is_given;     // so it keeps its value
    bool in_node;      // of a BVH; it keeps its value too, but was invented
} StateCell;

// A buffer, an image or a file of registers.
typedef struct {
    uint64_t address, size;
    const InputRegion *region; // the first, where several overlap; NULL for registers
    char *name;
    uint32_t *words;
    StateCell *cells;   // NULL if the words are the same in every state
    uint32_t tsharp[8]; // of an image
} StateBlock;

typedef struct {
    uint64_t address;
    uint32_t words[8]; // of its pointer or descriptor
} RegionCopy;

typedef struct {
    uint32_t size;
    VEC(RegionCopy) copies;
    const DescriptorRule *rule; // one of those that bear on it, or NULL
} RegionLayout;

typedef struct {
    uint64_t version;          // of the usage that it was made for
    VEC(StateBlock) blocks;    // by address
    VEC(RegionLayout) regions; // as the usage has them
} StateLayout;

// Bits that the solver has chosen.
typedef struct {
    uint64_t address;
    uint32_t bits, value;
    bool spreads; // to every cell of the same field
} ChosenBits;

typedef struct {
    uint64_t base; // for what steers the code
    uint64_t salt; // with that, for all else
    ValueKind values;
    unsigned trips; // that each loop makes beyond the usual few
    VEC(ChosenBits) chosen;
} StateRecipe;

typedef struct {
    StateRecipe recipe;
    InventedState summary;
} KeptState;

typedef struct {
    InputRegion *region;
    unsigned copy;
} RegionSlot;

struct Invention {
    Launch base;    // as it was given
    Launch settled; // prepared, with the threads, groups and stage words that were chosen
    Target target;
    InventOptions options;
    Usage usage;
    Given given;
    StateLayout layout;
    VEC(RegionSlot) slots; // who lies at each invented address, so that none moves

    VEC(KeptState) states;
    Bytes reached;       // for each word of the code
    uint64_t step_limit; // past which a run is taken to have no end
    Graphics graphics;   // of the state that is in the blocks
    Graphics applied;    // and of the one that was last applied
};

// given.c
bool given_find(Invention *invention, Error *error);         // what `base` supplies
bool settle_launch(Invention *invention, Error *error);      // and what the usage says of the rest
uint32_t launch_extent(const Launch *launch, unsigned axes); // in threads, along those axes

// descriptors.c
void constrain_region(void *invention, InputRegion *region, uint32_t pc);
const DescriptorRule *region_rule(const Invention *invention, const InputRegion *region);
TexelFormat region_format(const Invention *invention, const InputRegion *region);
bool describe_image(const Invention *invention, const InputRegion *region, Texture *texture);
void describe_copy(const Invention *invention, const InputRegion *region, uint32_t size,
                   RegionCopy *copy);

// layout.c
void state_layout_make(Invention *invention);
void state_layout_free(StateLayout *layout);
StateBlock *state_block_at(const StateLayout *layout, uint64_t address); // NULL if there's none

// The region in whose stretch of addresses this one lies, and how far from its start; or NULL.
InputRegion *state_region_near(const Invention *invention, uint64_t address, int64_t *offset);

// cells.c
void cells_place(StateBlock *block, InputRegion *region, const RegionCopy *copy, unsigned number,
                 uint32_t size);
void cells_place_texels(const Invention *invention, StateBlock *block, InputRegion *region,
                        unsigned number);
void cells_add_registers(Invention *invention);

static inline StateCell *block_cell(const StateBlock *block, uint64_t address)
{
    return &block->cells[(address - block->address) / 4];
}

// bvh.c
enum { INVENTED_BVH_BYTES = 1024 };
void cells_place_bvh(StateBlock *block, uint64_t address);
uint32_t invented_node(unsigned n); // the pointers to its nodes in turn, from the root's

// values.c
void state_fill(Invention *invention, const StateRecipe *recipe);
void state_choose(Invention *invention, const ChosenBits *chosen);
StateRecipe recipe_copy(const StateRecipe *recipe);

// search.c
bool search_states(Invention *invention, Error *error);

// apply.c
bool state_install(Invention *invention, Launch *launch, Error *error); // what is in the blocks
