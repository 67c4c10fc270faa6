// Guest memory: the bytes of a launch's buffers. Only the low 48 bits of an address count.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "launch/launch.h"

typedef struct Memory Memory;

Memory *memory_create(const Launch *launch, Error *error);
void memory_copy(Memory *to, const Memory *from); // of one launch
void memory_free(Memory *memory);                 // or NULL

// Both are false, and do nothing, unless all the bytes are in one buffer.
bool memory_read(const Memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_write(Memory *memory, uint64_t address, const void *bytes, size_t size);

// The bytes from `address` to the end of its buffer, in place; NULL outside every buffer.
const uint8_t *memory_view(const Memory *memory, uint64_t address, size_t *size);

// The same, to be written. `*size` is the most that's wanted, and becomes what there is of that.
uint8_t *memory_open(Memory *memory, uint64_t address, size_t *size);

// Two memories of one launch can differ only in pages that one has written. This moves `*address`
// on to the next run of those before `end`, in the same buffer, and gives its size; 0 if there's
// none.
size_t memory_next_written(const Memory *a, const Memory *b, uint64_t *address, uint64_t end);

// A number that will be another when it's next asked for, if these bytes have been written by then.
uint64_t memory_stamp(Memory *memory, uint64_t address, uint64_t size);

typedef void MemoryVisitor(void *context, uint64_t address, const uint8_t *bytes, size_t size);

// Visits each run of pages written since the last call, by anyone; the first call visits all.
void memory_take_changes(Memory *memory, MemoryVisitor *visit, void *context);
