// How typed buffers and images store an element, by GCN's numbers.
#pragma once

#include <stdint.h>

// X(name, bits of x, y, z, w). AMD's names start from the highest bits, and x is the lowest.
#define DATA_FORMATS(X)                                                                            \
    X(INVALID, 0, 0, 0, 0)                                                                         \
    X(8, 8, 0, 0, 0)                                                                               \
    X(16, 16, 0, 0, 0)                                                                             \
    X(8_8, 8, 8, 0, 0)                                                                             \
    X(32, 32, 0, 0, 0)                                                                             \
    X(16_16, 16, 16, 0, 0)                                                                         \
    X(10_11_11, 11, 11, 10, 0)                                                                     \
    X(11_11_10, 10, 11, 11, 0)                                                                     \
    X(10_10_10_2, 2, 10, 10, 10)                                                                   \
    X(2_10_10_10, 10, 10, 10, 2)                                                                   \
    X(8_8_8_8, 8, 8, 8, 8)                                                                         \
    X(32_32, 32, 32, 0, 0)                                                                         \
    X(16_16_16_16, 16, 16, 16, 16)                                                                 \
    X(32_32_32, 32, 32, 32, 0)                                                                     \
    X(32_32_32_32, 32, 32, 32, 32)                                                                 \
    X(RESERVED, 0, 0, 0, 0)                                                                        \
    X(5_6_5, 5, 6, 5, 0) /* this and the rest are for images only */                               \
    X(1_5_5_5, 5, 5, 5, 1)                                                                         \
    X(5_5_5_1, 1, 5, 5, 5)                                                                         \
    X(4_4_4_4, 4, 4, 4, 4)

typedef enum {
#define X(name, x, y, z, w) DATA_##name,
    DATA_FORMATS(X)
#undef X
        DATA_FORMAT_COUNT
} DataFormat;

typedef enum {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_SNORM_OGL, // (2x + 1) / (2^n - 1), which has no 0
    NUMBER_FLOAT,
} NumberFormat;

// What a descriptor may select for a channel; y, z and w follow x.
enum { SELECT_ZERO, SELECT_ONE, SELECT_X = 4 };

// The bits of x, y, z and w, a byte each from the lowest.
uint32_t format_layout(DataFormat format);

// RDNA numbers each usable pair of formats, in runs of one data format. Within a run, the number
// formats count up from `first_number`, leaving out SNORM_OGL.
typedef struct {
    uint8_t first; // unified number
    uint8_t data, first_number;
} FormatRun;

enum { FORMAT_RUNS = 15 };
extern const FormatRun format_runs[FORMAT_RUNS]; // in order; the last is DATA_INVALID
