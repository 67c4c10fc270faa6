// Bytes that never change, which any number of owners can each map as a copy of their own. A page
// of such a copy costs nothing until it's written.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct SharedBytes SharedBytes;

// NULL if the system has no room for them; ordinary memory will then do.
SharedBytes *shared_create(const void *bytes, size_t size);

// Owners are counted, on any thread. Both take NULL. A copy outlives the last owner.
SharedBytes *shared_keep(SharedBytes *shared);
void shared_release(SharedBytes *shared);

const uint8_t *shared_view(const SharedBytes *shared);

// Puts a copy of the first `size` bytes in place of whole pages that came from mmap.
bool shared_map_copy(const SharedBytes *shared, uint8_t *at, size_t size);
