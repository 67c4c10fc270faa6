// Turns numbers into the bits of a place and back, and compares them.
#include "debug/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bits.h"

static const struct {
    const char *name;
    unsigned bytes;
    NumberKind kind;
} views[VIEW_COUNT] = {
    [VIEW_NONE] = {"", 4, KIND_UNSIGNED}, [VIEW_U8] = {"u8", 1, KIND_UNSIGNED},
    [VIEW_I8] = {"i8", 1, KIND_SIGNED},   [VIEW_U16] = {"u16", 2, KIND_UNSIGNED},
    [VIEW_I16] = {"i16", 2, KIND_SIGNED}, [VIEW_U32] = {"u32", 4, KIND_UNSIGNED},
    [VIEW_I32] = {"i32", 4, KIND_SIGNED}, [VIEW_U64] = {"u64", 8, KIND_UNSIGNED},
    [VIEW_I64] = {"i64", 8, KIND_SIGNED}, [VIEW_F16] = {"f16", 2, KIND_FLOAT},
    [VIEW_F32] = {"f32", 4, KIND_FLOAT},  [VIEW_F64] = {"f64", 8, KIND_FLOAT},
};

const char *view_name(View view)
{
    return views[view].name;
}

View view_find(const char *name, size_t length)
{
    for (View view = VIEW_U8; view < VIEW_COUNT; view++)
        if (strlen(views[view].name) == length && !strncasecmp(views[view].name, name, length))
            return view;
    return VIEW_NONE;
}

unsigned view_bytes(View view)
{
    return views[view].bytes;
}

NumberKind view_kind(View view)
{
    return views[view].kind;
}

NumberKind number_kind_of(View view, unsigned width)
{
    // As C promotes them, narrow unsigned numbers become signed.
    bool narrow = (view ? 8 * view_bytes(view) : width) < 64;
    return view_kind(view) == KIND_UNSIGNED && narrow ? KIND_SIGNED : view_kind(view);
}

double number_real(Number number)
{
    if (number.kind == KIND_FLOAT)
        return number.real;
    return number.kind == KIND_SIGNED ? (double)(int64_t)number.bits : (double)number.bits;
}

bool number_is_true(Number number)
{
    return number.kind == KIND_FLOAT ? number.real != 0 : number.bits != 0;
}

Number number_decode(uint64_t bits, View view, unsigned width)
{
    if (view == VIEW_F16)
        return number_of_real(f16_from_bits(bits));
    if (view == VIEW_F32)
        return number_of_real(f32_from_bits(bits));
    if (view == VIEW_F64)
        return number_of_real(f64_from_bits(bits));
    if (view)
        width = 8 * view_bytes(view);
    if (view_kind(view) == KIND_SIGNED)
        return number_of_integer(sign_extend(bits, width));
    return (Number){.kind = number_kind_of(view, width), .bits = bits & low_bits(width)};
}

static uint64_t encode_float(Number number, View view)
{
    double real = number_real(number);
    if (view == VIEW_F16)
        return isnan(real) ? 0x7E00 : f16_bits(real);
    if (view == VIEW_F64)
        return isnan(real) ? UINT64_C(0x7FF8000000000000) : f64_bits(real);
    // By way of a double, a long integer would be rounded twice.
    if (number.kind != KIND_FLOAT)
        return f32_bits(number_is_negative(number) ? (float)(int64_t)number.bits
                                                   : (float)number.bits);
    return isnan(real) ? 0x7FC00000 : f32_bits((float)real);
}

static bool fits(Number number, unsigned width)
{
    if (width >= 64)
        return true;
    if (number_is_negative(number))
        return width > 1 && sign_extend(number.bits, width) == (int64_t)number.bits;
    return number.bits >> width == 0;
}

static bool refuse(Number number, View view, unsigned width, Error *error)
{
    Text text = {0};
    number_print(number, &text);
    if (number.kind != KIND_FLOAT)
        fail(error, ERROR_INPUT, "%s (0x%" PRIX64 ") does not fit in %u bit%s", text.chars,
             number.bits, width, width == 1 ? "" : "s");
    else if (view)
        fail(error, ERROR_INPUT,
             "%s is a float, but %s holds integers; give an integer, or use f16, f32 or f64",
             text.chars, view_name(view));
    else
        fail(error, ERROR_INPUT, "%s is a float, which needs one register or a pair", text.chars);
    text_free(&text);
    return false;
}

bool number_encode(Number number, View view, unsigned width, uint64_t *bits, Error *error)
{
    if (view)
        width = 8 * view_bytes(view);
    else if (number.kind == KIND_FLOAT && (width == 32 || width == 64))
        view = width == 32 ? VIEW_F32 : VIEW_F64;

    if (view_kind(view) == KIND_FLOAT)
        *bits = encode_float(number, view);
    else if (number.kind == KIND_FLOAT || !fits(number, width))
        return refuse(number, view, width, error);
    else
        *bits = number.bits & low_bits(width);
    return true;
}

static void print_float(double real, View view, Text *text)
{
    if (!isfinite(real)) {
        text_add(text, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
        return;
    }
    char digits[32];
    uint64_t bits = encode_float(number_of_real(real), view);
    int precision = fabs(real) >= 10 && fabs(real) < 1e9 ? (int)log10(fabs(real)) + 1 : 1;
    do
        snprintf(digits, sizeof digits, "%.*g", precision, real);
    while (encode_float(number_of_real(strtod(digits, NULL)), view) != bits && ++precision <= 17);
    text_printf(text, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

void number_print(Number number, Text *text)
{
    if (number.kind == KIND_FLOAT)
        print_float(number.real, VIEW_F64, text);
    else if (number.kind == KIND_SIGNED)
        text_printf(text, "%" PRId64, (int64_t)number.bits);
    else
        text_printf(text, "%" PRIu64, number.bits);
}

void number_print_bits(uint64_t bits, View view, unsigned width, Text *text)
{
    Number number = number_decode(bits, view, width);
    if (number.kind == KIND_FLOAT)
        print_float(number.real, view, text);
    else if (view || width == 1)
        number_print(number, text);
    else
        text_printf(text, "0x%0*" PRIX64, (int)width / 4, number.bits);
}

// Numbers the values of a type in ascending order, with one number for both zeros.
static uint64_t rank(uint64_t bits, View view)
{
    const uint64_t zero = UINT64_C(1) << 63;
    unsigned width = 8 * view_bytes(view);
    if (view_kind(view) == KIND_UNSIGNED)
        return bits;
    if (view_kind(view) == KIND_SIGNED)
        return zero + (uint64_t)sign_extend(bits, width);
    uint64_t magnitude = bits & low_bits(width - 1);
    return bits >> (width - 1) & 1 ? zero - magnitude : zero + magnitude;
}

uint64_t number_distance(uint64_t a, uint64_t b, View view)
{
    a = rank(a, view);
    b = rank(b, view);
    return a > b ? a - b : b - a;
}

bool number_matches(uint64_t got, uint64_t wanted, View view, Tolerance tolerance)
{
    if (got == wanted)
        return true;
    uint64_t distance = number_distance(got, wanted, view);
    if (view_kind(view) != KIND_FLOAT)
        return distance <= tolerance.ulp || (double)distance <= tolerance.abs;
    double a = number_decode(got, view, 0).real, b = number_decode(wanted, view, 0).real;
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b);
    return distance <= tolerance.ulp || fabs(a - b) <= tolerance.abs;
}
