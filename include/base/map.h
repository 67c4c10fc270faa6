// A hash table from 64-bit keys to pointers other than NULL. A zeroed one is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    void *value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, uint64_t key); // NULL if absent
void map_put(Map *map, uint64_t key, void *value);
void map_free(Map *map, void (*free_value)(void *)); // `free_value` may be NULL

// The first used entry after `entry`, which is NULL to start; NULL at the end.
MapEntry *map_next(const Map *map, MapEntry *entry);

#define MAP_EACH(entry, map)                                                                       \
    for (MapEntry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))
