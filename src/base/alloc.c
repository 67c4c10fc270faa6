// Allocation, and the growth of arrays.
#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/vec.h"

static void *must_have(void *block)
{
    if (!block) {
        fputs("wavestep: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return must_have(calloc(MAX(count, 1), MAX(size, 1)));
}

void *alloc_resize(void *block, size_t count, size_t size)
{
    return must_have(reallocarray(block, MAX(count, 1), MAX(size, 1)));
}

void *alloc_copy(const void *bytes, size_t size)
{
    void *copy = alloc_resize(NULL, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *alloc_string(const char *string)
{
    return must_have(strdup(string));
}

char *alloc_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string;
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : string);
}

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    *capacity = MAX(needed, MAX(*capacity * 2, 8));
    return alloc_resize(items, *capacity, item_size);
}

void strings_free(Strings *strings)
{
    VEC_EACH (string, strings)
        free(*string);
    VEC_FREE(strings);
}
