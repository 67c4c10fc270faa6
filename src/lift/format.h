// Converting between registers and stored elements, under a format known only at run time.
#pragma once

#include "frame.h"
#include "image/format.h"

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
void format_decode(ElementFormat format, const Value stored[4], Value absent_w, Value channels[4]);
void format_encode(ElementFormat format, const Value channels[4], Value stored[4]);

// A descriptor's selects are four fields of 3 bits. A store goes through them backwards.
Value swizzle_for_load(ElementFormat format, Value selects, const Value channels[4], unsigned n);
Value swizzle_for_store(Value selects, const Value data[4], unsigned channel);

// Between a channel and the 16 bits of it that a d16 instruction has in a register.
Value format_narrow(ElementFormat format, Value channel);
Value format_widen(ElementFormat format, Value half);

// Stores an encoded element of any size, with dword n of it at addresses[n].
void format_store(Lift *l, ElementFormat format, const Value addresses[4], Value in_range,
                  const Value stored[4]);

// An f32 clamped to [0, 1] or [-1, 1], times `most`, rounded to nearest even.
Value float_to_norm(Value x, Value most, Value is_signed);
