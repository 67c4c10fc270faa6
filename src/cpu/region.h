// Guest memory as the interpreter sees it: regions, whose pages say what a write must do first.
#pragma once

#include "base/map.h"
#include "cpu/memory.h"
#include "launch/launch.h"

enum { PAGE_BYTES = 4096, MAX_ACCESS_BYTES = 64 };

// A page with none of these can be written directly.
enum {
    PAGE_UNSAVED = 1,   // the undo log wants its old contents
    PAGE_UNCHANGED = 2, // since memory_take_changes
    PAGE_PRISTINE = 4,  // it has the fill, or the origin's bytes
    PAGE_STAMPED = 8,   // a write changes the region's stamp
};

// Offsets from `start` up to `end`, which is 0 while it's empty.
typedef struct {
    uint64_t start, end;
} ByteRange;

static inline bool span_overlaps(ByteRange span, uint64_t offset, uint64_t size)
{
    return offset < span.end && offset + size > span.start;
}

static inline void span_include(ByteRange *span, uint64_t offset, uint64_t size)
{
    span->start = span->end && span->start < offset ? span->start : offset;
    span->end = span->end > offset + size ? span->end : offset + size;
}

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    uint8_t *pages;          // flags, counting from the region's start
    ByteRange code, watched; // around all that has been lifted, and all that's watched
    const char *name;
    uint32_t fill;
    SharedBytes
        *origin; // or NULL; what the first `origin_size` bytes start as, in place of the fill
    uint64_t origin_size, stamp;
    bool is_mapped;
} Region;

// Gives a region its bytes. Filling is quicker than mapping for pages that will be used, so that's
// done while the allowance lasts.
bool backing_create(Region *region, const Launch *launch, uint64_t *fill_allowance);
void backing_restore(const Region *region, uint64_t offset, size_t size); // of one page
void backing_free(Region *region);

// Whether a glance shows that these bytes can be written with nothing to save or note first.
static inline bool region_is_open(const Region *region, uint64_t offset, uint64_t size)
{
    enum { GLANCE_PAGES = 512 };
    size_t page = offset / PAGE_BYTES, last = (offset + size - 1) / PAGE_BYTES;
    uint64_t flags = region->pages[last] | (size > GLANCE_PAGES * PAGE_BYTES);
    for (; !flags && page + sizeof flags <= last; page += sizeof flags)
        memcpy(&flags, region->pages + page, sizeof flags);
    while (!flags && page < last)
        flags = region->pages[page++];
    return !flags;
}

// What pages held at some moment, for those written since.
typedef Map UndoLog;

struct Memory {
    Region *regions; // by address
    size_t count;
    Region *scratch; // or NULL
    UndoLog *undo;   // or NULL
    bool code_written;
};

void memory_clear_scratch(Memory *memory);

Region *memory_region(const Memory *memory, uint64_t address); // NULL outside every buffer
const Region *memory_nearest(const Memory *memory, uint64_t address);

// Does what the pages of these bytes ask for, and returns the bytes to be written.
uint8_t *region_open(Memory *memory, Region *region, uint64_t offset, uint64_t size);

// From now on saves pages in `log`, if it isn't NULL, before they're first written.
void memory_log_to(Memory *memory, UndoLog *log);
void undo_apply(UndoLog *log, Memory *memory);     // and empties the log
void undo_merge(UndoLog *earlier, UndoLog *later); // and empties `later`
void undo_free(UndoLog *log);
