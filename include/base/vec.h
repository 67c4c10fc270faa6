// Growable arrays. A zeroed one is empty; growing moves the items.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef VEC(uint8_t) Bytes;
typedef VEC(uint32_t) Words;
typedef VEC(char *) Strings;

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);
void *vec_make_room(size_t *capacity, size_t expected, size_t item_size);
void strings_free(Strings *strings); // and each string

#define VEC_RESERVE(vec, needed)                                                                   \
    ((needed) > (vec)->capacity ? (void)((vec)->items = vec_grow((vec)->items, &(vec)->capacity,   \
                                                                 (needed), sizeof *(vec)->items))  \
                                : (void)0)

// For a zeroed array that is about to get roughly this many items, which is quicker if it's large.
#define VEC_EXPECT(vec, expected)                                                                  \
    ((vec)->items = vec_make_room(&(vec)->capacity, (expected), sizeof *(vec)->items))

// The item is evaluated first, so it may read or grow the same array.
#define VEC_PUSH(vec, ...)                                                                         \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                           \
        VEC_RESERVE(vec, (vec)->count + 1);                                                        \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

#define VEC_APPEND(vec, source, length)                                                            \
    do {                                                                                           \
        size_t added_ = (length);                                                                  \
        if (added_) {                                                                              \
            VEC_RESERVE(vec, (vec)->count + added_);                                               \
            memcpy((vec)->items + (vec)->count, (source), added_ * sizeof *(vec)->items);          \
            (vec)->count += added_;                                                                \
        }                                                                                          \
    } while (0)

#define VEC_REMOVE(vec, index)                                                                     \
    do {                                                                                           \
        size_t removed_ = (index);                                                                 \
        memmove((vec)->items + removed_, (vec)->items + removed_ + 1,                              \
                (--(vec)->count - removed_) * sizeof *(vec)->items);                               \
    } while (0)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

// `item` points at each element in turn.
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         item && item < (vec)->items + (vec)->count; item++)
