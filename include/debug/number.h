// The numbers of the command language, and the types that a place can be viewed as.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef enum { KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT } NumberKind;

typedef struct {
    NumberKind kind;
    union {
        uint64_t bits; // of an integer
        double real;
    };
} Number;

typedef enum {
    VIEW_NONE, // bits: an integer is the pattern, and a float is an f32, or an f64 in 64 bits
    VIEW_U8,
    VIEW_I8,
    VIEW_U16,
    VIEW_I16,
    VIEW_U32,
    VIEW_I32,
    VIEW_U64,
    VIEW_I64,
    VIEW_F16,
    VIEW_F32,
    VIEW_F64,
    VIEW_COUNT,
} View;

const char *view_name(View view);
View view_find(const char *name, size_t length); // VIEW_NONE if there's none
unsigned view_bytes(View view);
NumberKind view_kind(View view);

static inline Number number_of_integer(int64_t value)
{
    return (Number){.kind = KIND_SIGNED, .bits = (uint64_t)value};
}

static inline Number number_of_real(double value)
{
    return (Number){.kind = KIND_FLOAT, .real = value};
}

static inline bool number_is_negative(Number number)
{
    return number.kind == KIND_SIGNED && (int64_t)number.bits < 0;
}

double number_real(Number number);
bool number_is_true(Number number);

// `width` is the place's, in bits, and counts only under VIEW_NONE.
NumberKind number_kind_of(View view, unsigned width);
Number number_decode(uint64_t bits, View view, unsigned width);
bool number_encode(Number number, View view, unsigned width, uint64_t *bits, Error *error);

// Each appends what a script can read back: floats with the fewest digits that do, and VIEW_NONE in
// hex.
void number_print(Number number, Text *text);
void number_print_bits(uint64_t bits, View view, unsigned width, Text *text);

// `expect`'s allowance. Either may be met; a zeroed one allows nothing.
typedef struct {
    uint64_t ulp;
    double abs;
} Tolerance;

// A float view compares numbers, so -0 equals +0 and any NaN equals any other.
bool number_matches(uint64_t got, uint64_t wanted, View view, Tolerance tolerance);
uint64_t number_distance(uint64_t a, uint64_t b, View view); // in representable values
