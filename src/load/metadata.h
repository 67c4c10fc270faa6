// Reading a code object's metadata. What is absent or of another type reads as empty.
#pragma once

#include <msgpack.h>

#include "object.h"

static inline bool is_string(msgpack_object value, const char *string)
{
    return value.type == MSGPACK_OBJECT_STR && value.via.str.size == strlen(string) &&
           memcmp(value.via.str.ptr, string, value.via.str.size) == 0;
}

static inline msgpack_object_map as_map(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_MAP ? value.via.map : (msgpack_object_map){0};
}

static inline msgpack_object member(msgpack_object value, const char *key)
{
    msgpack_object_map map = as_map(value);
    for (size_t i = 0; i < map.size; i++)
        if (is_string(map.ptr[i].key, key))
            return map.ptr[i].val;
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static inline msgpack_object_array as_array(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_ARRAY ? value.via.array : (msgpack_object_array){0};
}

static inline uint32_t as_number(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? MIN(value.via.u64, UINT32_MAX) : 0;
}

// A PAL pipeline has no descriptor. Its metadata is a map, or in older files pairs of dwords.
void read_pal_metadata(const ElfObject *object, msgpack_object metadata);
void read_pal_registers(const ElfObject *object, const uint8_t *pairs, size_t size);
