// A record for each unit of guest memory, LDS and GDS, made a page at a time as it's touched.
#pragma once

#include "checker.h"

typedef struct {
    Map pages;
    uint64_t last_key;
    uint8_t *last_page;
} ShadowMemory;

enum { SHADOW_PAGE_RECORDS = 1024 };

// Zeroed at first. `size` is that of a record.
static inline void *shadow_at(ShadowMemory *shadow, Space space, uint64_t unit, size_t size)
{
    uint64_t key = unit / SHADOW_PAGE_RECORDS * 4 + space;
    if (key != shadow->last_key || !shadow->last_page) {
        shadow->last_key = key;
        shadow->last_page = map_get(&shadow->pages, key);
        if (!shadow->last_page)
            map_put(&shadow->pages, key,
                    shadow->last_page = alloc_zeroed(SHADOW_PAGE_RECORDS, size));
    }
    return shadow->last_page + unit % SHADOW_PAGE_RECORDS * size;
}

static inline void shadow_free(ShadowMemory *shadow)
{
    map_free(&shadow->pages, free);
}
