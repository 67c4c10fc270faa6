// Guest memory as the interpreter sees it: regions, whose pages say what a write must do first.
#pragma once

#include "base/map.h"
#include "cpu/machine.h"

enum { PAGE_BYTES = 4096 };

// A page with none of these can be written directly.
enum {
    PAGE_UNSAVED = 1,   // the undo log wants its old contents
    PAGE_UNCHANGED = 2, // since memory_take_changes
    PAGE_PRISTINE = 4,  // it's as the launch left it
    PAGE_CODE = 8,      // instructions have been lifted from it
    PAGE_WATCHED = 16,
    PAGE_GUARDS = PAGE_CODE | PAGE_WATCHED, // these outlast a write
};

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    uint8_t *pages;                // flags, counting from the region's start
    uint64_t code_start, code_end; // offsets around all that has been lifted
    const Buffer *buffer;
} Region;

// What pages held at some moment, for those written since.
typedef Map UndoLog;

struct Memory {
    Region *regions; // by address
    size_t count;
    Region *scratch; // or NULL
    UndoLog *undo;   // or NULL
    bool code_written;
};

Memory *memory_create(const Launch *launch, Error *error);
void memory_free(Memory *memory);
void memory_reset(Memory *memory, const Launch *launch); // to how it was created
void memory_copy(Memory *to, const Memory *from);
void memory_clear_scratch(Memory *memory);

Region *memory_region(const Memory *memory, uint64_t address); // NULL outside every buffer
const Region *memory_nearest(const Memory *memory, uint64_t address);

// Does what the pages of these bytes ask for, and returns the bytes to be written.
uint8_t *region_open(Memory *memory, Region *region, uint64_t offset, uint64_t size);
void region_mark_code(Region *region, uint64_t offset, uint64_t size);
void memory_set_watched(Memory *memory, uint64_t address, uint64_t size, bool watched);

// From now on saves pages in `log`, if it isn't NULL, before they're first written.
void memory_log_to(Memory *memory, UndoLog *log);
void undo_apply(UndoLog *log, Memory *memory);     // and empties the log
void undo_merge(UndoLog *earlier, UndoLog *later); // and empties `later`
void undo_free(UndoLog *log);
