// Decodes the instructions that rearrange scalars, most of which need no op, or that repack bits.
#include "decoder.h"

RULE(construct)
{
    for (uint32_t n = 0; n < d->count; n++)
        give_value(d, value_at(d, n));
}

RULE(copy)
{
    d->result = value_at(d, 0);
    give_value(d, d->result);
}

// The part of a composite that the literals from `operand` on lead to.
static DecodedValue part_named(SpirvDecoder *d, DecodedValue value, uint32_t operand)
{
    for (; operand < d->count; operand++) {
        uint32_t index = d->operands[operand];
        const DecodedType *type = value.type;
        if (d->failed || index >= type->length) {
            reject(d, "an index is past the end of its composite");
            return (DecodedValue){type, value.first, 0};
        }
        value.type = type->members ? type->members[index].type : type->element;
        value.first +=
            type->members ? type->members[index].first_scalar : index * value.type->scalars;
        value.count = value.type->scalars;
    }
    return value;
}

RULE(extract)
{
    give_value(d, part_named(d, value_at(d, 0), 1));
}

RULE(insert)
{
    DecodedValue whole = value_at(d, 1), part = part_named(d, whole, 2), object = value_at(d, 0);
    give_value(d, whole);
    for (uint32_t i = 0; i < part.count && !d->failed; i++)
        d->made.items[part.first - whole.first + i] = part_of(d, object, i);
}

RULE(shuffle)
{
    DecodedValue first = value_at(d, 0), second = value_at(d, 1);
    for (uint32_t n = 2; n < d->count; n++) {
        uint32_t index = d->operands[n];
        give_row(d, index == UINT32_MAX
                        ? emit_result(d, (RowOp){rows_undefined, .variant = REMARK_UNDEF},
                                      d->type->bits, NULL)
                    : index < first.count ? part_of(d, first, index)
                                          : part_of(d, second, index - first.count));
    }
}

static RowRef if_index_is(SpirvDecoder *d, RowRef index, uint32_t i, RowRef chosen, RowRef other)
{
    return APPLY_TO(d, chosen.bits, DO_SELECT, APPLY(d, DO_EQ, index, WORD(d, i)), chosen, other);
}

static RowRef if_in_range(SpirvDecoder *d, RowRef index, RowRef value, uint32_t count)
{
    return remarked_if(d, value, APPLY(d, DO_UGE, index, WORD(d, count)), REMARK_INDEX);
}

RULE(extract_dynamic)
{
    DecodedValue vector = value_at(d, 0);
    RowRef index = scalar_at(d, 1), found = part_of(d, vector, 0);
    for (uint32_t i = 1; i < components_of(d, vector.type); i++)
        found = if_index_is(d, index, i, part_of(d, vector, i), found);
    give_row(d, if_in_range(d, index, found, vector.count));
}

RULE(insert_dynamic)
{
    DecodedValue vector = value_at(d, 0);
    RowRef index = scalar_at(d, 2);
    for (uint32_t i = 0; i < components_of(d, vector.type); i++)
        give_row(d, if_in_range(d, index,
                                if_index_is(d, index, i, scalar_at(d, 1), part_of(d, vector, i)),
                                vector.count));
}

static RowRef piece_of(SpirvDecoder *d, RowRef whole, unsigned bits, unsigned index)
{
    return APPLY_TO(d, bits, DO_PART, whole, WORD(d, (uint64_t)bits * index));
}

RULE(bitcast)
{
    DecodedValue from = value_at(d, 0);
    unsigned narrow = MIN(from.type->bits, d->type->bits);
    unsigned ratio = MAX(from.type->bits, d->type->bits) / narrow;
    if (components_of(d, from.type) * from.type->bits != components_of(d, d->type) * d->type->bits)
        reject(d, "the types differ in size");
    for (uint32_t i = 0; i < d->type->scalars && !d->failed; i++)
        give_row(d,
                 from.type->bits == narrow
                     ? emit_joined(d, d->references.items + from.first + (size_t)i * ratio, ratio)
                     : piece_of(d, part_of(d, from, i / ratio), narrow, i % ratio));
}

// The rule's variant is the width of each field, and its operation converts one.
static RowRef most_of_field(SpirvDecoder *d, const DecodeRule *rule, bool is_signed)
{
    return float_row(d, 32, (double)low_bits(rule->variant - is_signed));
}

RULE(pack)
{
    bool is_signed = rule->operation == DO_TO_SIGNED;
    RowRef fields[4];
    for (unsigned i = 0; i < 32 / rule->variant; i++) {
        RowRef x = part_of(d, value_at(d, 0), i);
        if (rule->operation != DO_FCONVERT) {
            x = APPLY(d, DO_FCLAMP, x, float_row(d, 32, is_signed ? -1 : 0), float_row(d, 32, 1));
            x = APPLY(d, DO_ROUND_EITHER_WAY,
                      APPLY(d, DO_FMUL, x, most_of_field(d, rule, is_signed)));
        }
        fields[i] = APPLY_TO(d, rule->variant, rule->operation, x);
    }
    give_row(d, emit_joined(d, fields, 32 / rule->variant));
}

// Vulkan leaves its rounding to the device, whatever mode the module sets for halves.
RULE(pack_to_halves)
{
    uint8_t mode = d->roundings[FLOAT_F16];
    d->roundings[FLOAT_F16] = ROUND_EVEN;
    pack(d, rule);
    d->roundings[FLOAT_F16] = mode;
}

RULE(unpack)
{
    bool is_signed = rule->operation == DO_FROM_SIGNED;
    for (unsigned i = 0; i < 32 / rule->variant; i++) {
        RowRef x = APPLY_TO(d, 32, rule->operation, piece_of(d, scalar_at(d, 0), rule->variant, i));
        if (rule->operation != DO_FCONVERT)
            x = APPLY(d, DO_FDIV, x, most_of_field(d, rule, is_signed));
        give_row(d, is_signed ? APPLY(d, DO_FMAX, x, float_row(d, 32, -1)) : x);
    }
}

const DecodeRule composite_rules[] = {
    {SpvOpCompositeConstruct, construct},
    {SpvOpConstantComposite, construct},
    {SpvOpSpecConstantComposite, construct},
    {SpvOpCopyObject, copy},
    {SpvOpCopyLogical, copy},
    {SpvOpExpectKHR, copy},
    {SpvOpCompositeExtract, extract},
    {SpvOpCompositeInsert, insert},
    {SpvOpVectorShuffle, shuffle},
    {SpvOpVectorExtractDynamic, extract_dynamic},
    {SpvOpVectorInsertDynamic, insert_dynamic},
    {SpvOpBitcast, bitcast},
    {GLSL(PackDouble2x32), bitcast},
    {GLSL(UnpackDouble2x32), bitcast},
    {GLSL(PackSnorm4x8), pack, DO_TO_SIGNED, 8},
    {GLSL(PackUnorm4x8), pack, DO_TO_UNSIGNED, 8},
    {GLSL(PackSnorm2x16), pack, DO_TO_SIGNED, 16},
    {GLSL(PackUnorm2x16), pack, DO_TO_UNSIGNED, 16},
    {GLSL(PackHalf2x16), pack_to_halves, DO_FCONVERT, 16},
    {GLSL(UnpackSnorm4x8), unpack, DO_FROM_SIGNED, 8},
    {GLSL(UnpackUnorm4x8), unpack, DO_FROM_UNSIGNED, 8},
    {GLSL(UnpackSnorm2x16), unpack, DO_FROM_SIGNED, 16},
    {GLSL(UnpackUnorm2x16), unpack, DO_FROM_UNSIGNED, 16},
    {GLSL(UnpackHalf2x16), unpack, DO_FCONVERT, 16},
    {0},
};
