// Allocation, and the growth of arrays.
#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/bits.h"
#include "base/vec.h"

enum { HUGE_PAGE_BYTES = 2 << 20, MOST_EXPECTED_BYTES = 64 << 20 };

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

void alloc_prefer_huge_pages(void *bytes, size_t size)
{
    size_t skipped = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (size >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)bytes + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
}

// Clearing a huge page takes less time than faulting in a quarter of its small ones.
void *vec_make_room(size_t *capacity, size_t expected, size_t item_size)
{
    *capacity = MIN(MAX(expected, 1), MOST_EXPECTED_BYTES / item_size);
    if (*capacity * item_size < HUGE_PAGE_BYTES / 4)
        return alloc_resize(NULL, *capacity, item_size);
    size_t bytes = round_up(*capacity * item_size, HUGE_PAGE_BYTES);
    void *items = must_have(aligned_alloc(HUGE_PAGE_BYTES, bytes));
    alloc_prefer_huge_pages(items, bytes);
    *capacity = bytes / item_size;
    return items;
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
