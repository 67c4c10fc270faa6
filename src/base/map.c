// Open addressing, at most half full.
#include "base/map.h"

#include "base/alloc.h"
#include "base/hash.h"

static MapEntry *slot_for(const Map *map, uint64_t key)
{
    size_t last = map->capacity - 1, index = hash_mix(key) & last;
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & last;
    return &map->entries[index];
}

void *map_get(const Map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->value : NULL;
}

static void grow(Map *map)
{
    Map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.entries = alloc_zeroed(grown.capacity, sizeof(MapEntry));
    MAP_EACH (entry, map)
        *slot_for(&grown, entry->key) = *entry;
    free(map->entries);
    *map = grown;
}

void map_put(Map *map, uint64_t key, void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    MapEntry *entry = slot_for(map, key);
    map->count += !entry->value;
    *entry = (MapEntry){key, value};
}

MapEntry *map_next(const Map *map, MapEntry *entry)
{
    for (size_t i = entry ? entry - map->entries + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].value)
            return &map->entries[i];
    return NULL;
}

void map_free(Map *map, void (*free_value)(void *))
{
    if (free_value)
        MAP_EACH (entry, map)
            free_value(entry->value);
    free(map->entries);
    *map = (Map){0};
}
