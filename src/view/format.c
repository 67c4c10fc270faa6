// Turns a dword into a few characters.
#include "view/format.h"

#include <math.h>
#include <stdio.h>

#include "base/bits.h"
#include "debug/number.h"

const char *const format_names[] = {"auto", "hex", "signed", "unsigned", "f16",
                                    "f32",  "f64", "bits",   "mask",     NULL};

static bool is_small(uint32_t bits)
{
    return (int32_t)bits > -1000000 && (int32_t)bits < 1000000;
}

static bool is_everyday_float(uint32_t bits)
{
    float size = fabsf(f32_from_bits(bits));
    return !bits || isinf(size) || (bits & INT32_MAX) == 0x7FC00000 ||
           (size > 1e-6f && size < 1e6f);
}

DisplayFormat format_guess(const uint32_t *values, size_t count)
{
    bool small = true, floats = true;
    for (size_t i = 0; i < count; i++) {
        small &= is_small(values[i]);
        floats &= is_everyday_float(values[i]);
    }
    return small ? FORMAT_SIGNED : floats ? FORMAT_F32 : FORMAT_HEX;
}

DisplayFormat format_of_type(OperandType type)
{
    switch (type) {
    case T_F16:
    case T_2F16: return FORMAT_F16;
    case T_F32: return FORMAT_F32;
    case T_F64: return FORMAT_F64;
    default: return FORMAT_AUTO;
    }
}

static void add_float(Cell *cell, uint64_t bits, View view, bool exact)
{
    Text text = {0};
    char *end = strchr(cell->chars, '\0');
    size_t room = cell->chars + sizeof cell->chars - end - strlen(".0");
    if (exact) {
        number_print_bits(bits, view, 0, &text);
        snprintf(end, room, "%s", text.chars);
    } else {
        snprintf(end, room, "%.5g", number_real(number_decode(bits, view, 0)));
    }
    if (!strpbrk(end, ".en"))
        memcpy(strchr(end, '\0'), ".0", sizeof ".0");
    text_free(&text);
}

Cell format_cell(DisplayFormat format, uint64_t bits, bool exact)
{
    Cell cell = {0};
    uint32_t dword = bits;
    switch (format) {
    case FORMAT_SIGNED: snprintf(cell.chars, sizeof cell.chars, "%d", (int32_t)dword); break;
    case FORMAT_UNSIGNED: snprintf(cell.chars, sizeof cell.chars, "%u", dword); break;
    case FORMAT_F16:
        add_float(&cell, dword & 0xFFFF, VIEW_F16, true);
        cell.chars[strlen(cell.chars)] = ',';
        add_float(&cell, dword >> 16, VIEW_F16, true);
        break;
    case FORMAT_F32: add_float(&cell, dword, VIEW_F32, exact); break;
    case FORMAT_F64: add_float(&cell, bits, VIEW_F64, exact); break;
    case FORMAT_BITS:
    case FORMAT_MASK:
        for (int i = 0; i < 4 * 9 - 1; i++)
            cell.chars[i] = i % 9 == 8 ? '_' : '0' + (dword >> (31 - i + i / 9) & 1);
        break;
    default: snprintf(cell.chars, sizeof cell.chars, "%08x", dword); break;
    }
    return cell;
}
