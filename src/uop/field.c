// Reads a descriptor's fields in micro-ops, by the table that the debugger reads them with.
#include "uop/field.h"

static unsigned width_of(const Field *field)
{
    return field->high - field->low + 1;
}

Value field_bits(Arch arch, DescriptorField id, const Value *words)
{
    const Field *field = field_of(arch, id);
    const Value *word = &words[field->low / 32];
    unsigned low = field->low % 32, width = width_of(field);
    bool is_signed = field->style == FIELD_SIGNED || field->style == FIELD_SIGNED_LOD;
    if (low + width <= 32)
        return is_signed ? sbits(*word, low, width) : ubits(*word, low, width);
    Value upper = ubits(word[1], 0, low + width - 32);
    return width > 32 ? shr(pair(word[0], upper), low)
                      : bor(shr(word[0], low), shl(upper, 32 - low));
}

Value field_value(Arch arch, DescriptorField id, const Value *words)
{
    const Field *field = field_of(arch, id);
    return shl(add(field_bits(arch, id, words), field->bias), field->shift);
}

Value field_is_set(Arch arch, DescriptorField id, const Value *words)
{
    unsigned bit = field_of(arch, id)->low;
    return bit_set(words[bit / 32], bit % 32);
}
