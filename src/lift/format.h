// Converting between registers and stored elements, under a format known only at run time.
#pragma once

#include "image/format.h"
#include "memory.h"

typedef struct {
    Value layout; // as format_layout gives it
    Value number; // a NumberFormat
} ElementFormat;

ElementFormat format_from_pair(Value data, Value number);
ElementFormat format_from_unified(Value unified);
ElementFormat
format_from_image_code(Value unified); // also the 16-bit formats that only images have
Value format_bytes(ElementFormat format);
Value format_is_integer(ElementFormat format);
Value format_one(ElementFormat format);

// `absent_w` is what a format with no w gives for it; x, y and z give 0.
void format_decode(Lift *l, ElementFormat format, const Value stored[4], Value absent_w,
                   Value channels[4]);
void format_encode(Lift *l, ElementFormat format, const Value channels[4], Value stored[4]);

// A descriptor's selects are four fields of 3 bits. A store goes through them backwards;
// `has_w` says whether its instruction gives a fourth channel.
enum { SELECTS_IN_ORDER = 07654 };
Value swizzle_for_load(ElementFormat format, Value selects, const Value channels[4], unsigned n);
void swizzle_for_store(Lift *l, ElementFormat format, Value selects, const Value data[4],
                       bool has_w, Value channels[4]);

// Between a channel and the 16 bits of it that a d16 instruction has in a register.
Value format_narrow(Lift *l, ElementFormat format, Value channel);
Value format_widen(ElementFormat format, Value half);

// Stores an encoded element of any size, with dword n of it at addresses[n].
void format_store(Lift *l, ElementFormat format, GuestAddress at, const Value addresses[4],
                  const Value stored[4]);

// An f32 clamped to [0, 1] or [-1, 1], times `most`, rounded to nearest even.
Value float_to_norm(Value x, Value most, Value is_signed);
