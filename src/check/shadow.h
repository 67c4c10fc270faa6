// A record for each unit of guest memory, LDS and GDS, made a page at a time as it's touched.
#pragma once

#include "checker.h"

enum { SHADOW_PAGE_RECORDS = 1024, RECENT_SHADOW_PAGES = 64 };

typedef struct {
    Map pages;
    MapEntry recent[RECENT_SHADOW_PAGES];
} ShadowMemory;

// Zeroed at first. `size` is that of a record.
static inline void *shadow_at(ShadowMemory *shadow, Space space, uint64_t unit, size_t size)
{
    uint64_t page = unit / SHADOW_PAGE_RECORDS, key = page * 4 + space;
    MapEntry *recent = &shadow->recent[(page - space) % RECENT_SHADOW_PAGES];
    if (recent->key != key || !recent->value) {
        *recent = (MapEntry){key, map_get(&shadow->pages, key)};
        if (!recent->value)
            map_put(&shadow->pages, key, recent->value = alloc_zeroed(SHADOW_PAGE_RECORDS, size));
    }
    return (uint8_t *)recent->value + unit % SHADOW_PAGE_RECORDS * size;
}

static inline void shadow_free(ShadowMemory *shadow)
{
    map_free(&shadow->pages, free);
}
