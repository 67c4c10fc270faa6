// Threaded code: what hot instructions are compiled to.
//
// An op is a handler and its operands. Each operand is an offset from the running wave, which
// reaches its registers and, further on, its workspace of temporaries and constants. An operand is
// either
//   - a scalar of 32 or 64 bits, which may be a lane mask or a per-lane BOOL, a bit for each lane,
//   or
//   - a row: a dword for each lane. A per-lane B64 is two rows.
// A handler ends by calling the next, and the op that leaves the block returns its Exit.
#pragma once

#include "base/bits.h"
#include "isa/target.h"
#include "region.h"
#include "uop/uop.h"

typedef struct Op Op;
typedef struct Block Block;

typedef struct {
    uint64_t address; // of the next instruction, unless `jumped`
    Block *next;      // the block there, once known
    uint32_t steps;   // that the block took up to here
    uint8_t end;      // TurnEnd
    bool jumped;      // the wave's address is already set
    bool varies;      // so does the next block: don't link
    bool careful;     // the next instruction needs a closer look, and hasn't had any effect
    bool lost_bet;    // which is because a SELECT isn't as it usually is
} Exit;

typedef Exit *Handler(const Op *op, uint8_t *wave);

// An op that can leave its block, or that accesses memory.
typedef struct {
    Exit exit;
    Region *region; // where it last went
    Memory *memory;
    struct Engine *engine;
    Access access;
    AtomicKind atomic;
    const UopList *function; // an atomic's; NULL for any other access
    const UopList *list;     // these two are the micro-op's own
    const Uop *uop;
} AccessSite;

enum { OP_RESULTS = 4, OP_SOURCES = 8 };

// A float handler's imm.
enum {
    FLOAT_IEEE = 1,
    FLOAT_TINY = 2,    // FloatMode's flush_tiny
    FLOAT_SWAPPED = 4, // a subtraction takes b's NaN first, and a multiply-add c's
    FLOAT_FLUSHED = 8, // other ops flush its sources and result, so it may do so too
};

// The sources of arithmetic: a B64's high row is HIGH_ROW further on. SELECT's BOOL comes third.
enum { HIGH_ROW = 3 };

// The sources of a memory op. An address is the scalar base plus the rows, of which `high` may be 0
// for none.
enum { SOURCE_BASE, SOURCE_ACTING, SOURCE_LOW, SOURCE_HIGH, SOURCE_DATA };

// A uniform load's address is the base, less some bits, plus an offset.
enum { SOURCE_KEPT_BITS = SOURCE_LOW, SOURCE_OFFSET };

struct Op {
    Handler *run;
    uint32_t results[OP_RESULTS];
    uint32_t mask;   // the lanes of its result rows to write
    uint32_t halves; // how many times 32 lanes the wave has
    uint32_t sources[OP_SOURCES];
    union {
        uint64_t imm;
        AccessSite *site;
        const struct ChainLink *links;
    };
};

// A handler is named by the UopKind that it carries out, or else by one of these.
enum {
    K_MOVE = UOP_KIND_COUNT,
    K_AND_NOT,

    // On scalars.
    K_LOCATE, // a uniform load's bytes, as a pointer
    K_FETCH,  // (pointer): what's at byte imm
    K_READ_LANE,
    K_SKIP_UNLESS, // a scalar is other than 0, goes imm ops on
    K_EXIT,
    K_EXIT_IF, // a scalar isn't 0
    K_EXIT_UNLESS,
    K_EXIT_IF_UNEQUAL, // two dwords are

    // On rows.
    K_EXIT_IF_DENORMAL, // (row, lanes): any of those holds an f32 denormal
    K_SPLAT,
    K_ADD_CARRY,    // (a, b, BOOL): the sum, and as a BOOL the carries out of its mask's lanes
    K_ADD_CARRY_IN, // only the sum
    K_SHL_BY,       // imm
    K_SHR_BY,
    K_SAR_BY,
    K_FUNNEL, // (high, low): the high dword, once they're shifted left by imm
    K_SATURATE,
    K_FLUSH,
    K_FSUB,
    K_FADD_FTZ, // these flush sources and result
    K_FSUB_FTZ,
    K_FMUL_FTZ,
    K_FMA_FTZ,
    K_FMAD_FTZ,
    K_FMA_FTZ_OUT, // only the result, as a division's last step does
    K_FLESS,
    K_FLESS_EQUAL,
    K_FEQUAL,
    K_FUNEQUAL, // and ordered
    K_FORDERED,
    K_ROUND_EVEN, // in Rounding's order
    K_ROUND_UP,
    K_ROUND_DOWN,
    K_ROUND_ZERO,
    K_FROM_HALF, // only some processors have these three
    K_TO_NEAREST_HALF,
    K_TO_HALF_TOWARDS_ZERO,
    K_FROM_UNSIGNED,
    K_TO_UNSIGNED,
    K_LOAD, // of 1 byte, 2, or else each count of dwords
    HANDLER_COUNT = K_LOAD + 2 + OP_RESULTS,
};

// By name, then 0 for 32 bits and 1 for 64.
typedef Handler *const HandlerTable[HANDLER_COUNT][2];

extern HandlerTable scalar_handlers, portable_handlers, avx2_handlers, avx512_handlers;

// A memory op, a lane at a time, whatever its addresses. It gives up, having done nothing, on a
// fault and on a write that changes code or something watched.
Handler load_slowly, write_slowly;

// Lets an op do the next one's work too, where there's a handler for both. That one stays as it is.
void pair_scalar_ops(Op *ops, size_t count);

// Performs an atomic op's lane on these bytes.
void atomic_apply(const Op *op, uint8_t *wave, unsigned lane, uint8_t *bytes);

// On a cache line of its own. Else a handler's speed varies by a tenth with where it happens to
// lie.
#define HOT __attribute__((aligned(64)))

#define NEXT_OP return op[1].run(op + 1, wave)

static inline uint32_t get32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t get64(const uint8_t *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline void put32(uint8_t *bytes, uint32_t value)
{
    memcpy(bytes, &value, sizeof value);
}

static inline void put64(uint8_t *bytes, uint64_t value)
{
    memcpy(bytes, &value, sizeof value);
}

static inline uint64_t get_lanes(const Op *op, const uint8_t *bytes)
{
    return op->halves == 2 ? get64(bytes) : get32(bytes);
}

static inline uint64_t all_lanes(const Op *op)
{
    return op->halves == 2 ? UINT64_MAX : UINT32_MAX;
}

// The region that holds `*address`, which becomes an offset in it; NULL if there's none.
static inline Region *site_region(AccessSite *site, uint64_t *address)
{
    Region *region = site->region;
    if (site->access.space != SPACE_GLOBAL) {
        *address = (uint32_t)*address;
        return *address < region->size ? region : NULL;
    }
    if ((*address & ADDRESS_MASK) - region->address >= region->size) {
        if (!(region = memory_region(site->memory, *address)))
            return NULL;
        site->region = region;
    }
    *address = (*address & ADDRESS_MASK) - region->address;
    return region;
}

// The region where a site last went, if it holds all these bytes, and their offset in it; or NULL.
static inline Region *last_region(const AccessSite *site, uint64_t address, uint64_t size,
                                  uint64_t *offset)
{
    *offset = (address & ADDRESS_MASK) - site->region->address;
    return *offset < site->region->size && site->region->size - *offset >= size ? site->region
                                                                                : NULL;
}
