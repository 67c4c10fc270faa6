// Small allocations, which abort when memory runs out. Allocations whose size a user chooses (guest
// buffers) are checked against a limit, made with the C library and reported as an Error instead.
#pragma once

#include <stddef.h>
#include <stdlib.h>

void *alloc_zeroed(size_t count, size_t size);
void *alloc_resize(void *block, size_t count, size_t size);
void *alloc_copy(const void *bytes, size_t size);
char *alloc_string(const char *string);
char *alloc_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

// For memory that is about to be swept from end to end, which spares a fault for each page.
void alloc_prefer_huge_pages(void *bytes, size_t size);

#define NEW(Type) ((Type *)alloc_zeroed(1, sizeof(Type)))
