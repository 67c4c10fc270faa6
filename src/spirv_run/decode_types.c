// Decodes types, with their lengths as specialised, and lays them out.
#include "decoder.h"

enum { MOST_DEPTH = 255, MOST_PARTS = 1 << 20 };

static uint64_t capped(unsigned __int128 number)
{
    return MIN(number, POINTER_OFFSETS);
}

const DecodedType *type_named(SpirvDecoder *d, uint32_t id)
{
    static const SpirvInstruction no_definition;
    static const DecodedType nothing = {&no_definition, SpvOpTypeVoid, SCALAR_OTHER, .bits = 64};
    const SpirvInstruction *definition = spirv_definition(d->module, id);
    if (definition->op == SpvOpTypePointer) // which may be named before it's declared
        decode_type(d, definition);
    if (definition->result && d->ids[id].type)
        return d->ids[id].type;
    if (id)
        reject(d, "%%%u is no type that has been declared", id);
    return &nothing;
}

const DecodedType *pointee_of(SpirvDecoder *d, const DecodedType *pointer)
{
    if (pointer->op != SpvOpTypePointer)
        reject(d, "a pointer is needed");
    return type_named(d, d->failed ? 0 : pointer->definition->operands[1]);
}

uint32_t components_of(SpirvDecoder *d, const DecodedType *type)
{
    if (!type->scalars || type->scalars > 4)
        reject(d, "a scalar or a vector is needed");
    return d->failed ? 0 : type->scalars;
}

SpvStorageClass storage_of(const DecodedType *pointer)
{
    return spirv_operand(pointer->definition, 0);
}

uint64_t element_stride(const DecodedType *type, MemoryLayout layout)
{
    if (layout.is_packed)
        return type->element->packed_bytes;
    if (type->op == SpvOpTypeVector)
        return layout.is_row_major ? layout.stride : type->element->bytes;
    if (type->op == SpvOpTypeMatrix)
        return layout.is_row_major ? type->bits / 8
               : layout.stride     ? layout.stride
                                   : type->element->bytes;
    return type->stride ? type->stride : type->element->bytes;
}

uint64_t member_offset(const DecodedMember *member, MemoryLayout *layout)
{
    if (layout->is_packed)
        return member->packed_offset;
    *layout = member->layout;
    return member->offset;
}

static void make_scalar(SpirvDecoder *d, DecodedType *type, ScalarKind kind, uint32_t bits)
{
    bool is_known = bits == 16 || bits == 32 || bits == 64 || (bits == 8 && kind != SCALAR_FLOAT);
    if (kind != SCALAR_BOOL && !is_known)
        lack(d, "numbers of %u bits", bits);
    type->kind = kind;
    type->bits = d->failed ? 64 : bits;
    type->scalars = 1;
    type->bytes = type->packed_bytes = (type->bits + 7) / 8;
    type->has_handles = kind == SCALAR_OTHER;
}

static void include_parts(DecodedType *type, const DecodedType *part, uint32_t count)
{
    if (!type->scalars) {
        type->kind = part->kind;
        type->bits = part->bits;
    }
    type->has_handles |= part->has_handles;
    type->depth = MAX(type->depth, part->depth + 1);
    type->scalars = MIN(type->scalars + (uint64_t)part->scalars * count, UINT32_MAX);
    type->packed_bytes = capped(type->packed_bytes + (unsigned __int128)part->packed_bytes * count);
    type->parts = capped(type->parts + (unsigned __int128)(part->parts + 1) * count);
}

static void make_sequence(SpirvDecoder *d, DecodedType *type, uint64_t length)
{
    type->element = type_named(d, type->definition->operands[0]);
    type->length = MIN(length, UINT32_MAX);
    include_parts(type, type->element, type->length);
    type->bytes = capped((unsigned __int128)type->length * element_stride(type, (MemoryLayout){0}));
    bool is_vector = type->op == SpvOpTypeVector;
    if ((is_vector && (type->element->scalars != 1 || type->element->depth)) ||
        (type->op == SpvOpTypeMatrix && type->element->op != SpvOpTypeVector) ||
        ((is_vector || type->op == SpvOpTypeMatrix) && (length < 2 || length > 4)))
        reject(d, "a vector has 2 to 4 scalars, and a matrix 2 to 4 vectors");
}

static void make_struct(SpirvDecoder *d, DecodedType *type)
{
    uint32_t id = type->definition->result;
    type->length = type->definition->count;
    type->members = alloc_zeroed(type->length + 1, sizeof *type->members);
    for (uint32_t i = 0; i < type->length && spend(d, type->length / 64); i++) {
        DecodedMember *member = &type->members[i];
        uint32_t offset;
        member->type = type_named(d, type->definition->operands[i]);
        member->traits = traits_of(d, id, i);
        member->first_scalar = type->scalars;
        member->packed_offset = type->packed_bytes;
        member->offset =
            spirv_decorated(d->module, id, i, SpvDecorationOffset, &offset) ? offset : type->bytes;
        spirv_decorated(d->module, id, i, SpvDecorationMatrixStride, &member->layout.stride);
        member->layout.is_row_major =
            member->layout.stride && spirv_decorated(d->module, id, i, SpvDecorationRowMajor, NULL);
        uint64_t bytes = MAX(member->type->bytes, 4 * (uint64_t)member->layout.stride);
        type->bytes = MAX(type->bytes, capped(member->offset + bytes));
        include_parts(type, member->type, 1);
    }
}

void decode_type(SpirvDecoder *d, const SpirvInstruction *instruction)
{
    uint32_t id = instruction->result;
    if (!id || d->ids[id].type)
        return;
    DecodedType *type = NEW(DecodedType);
    *type = (DecodedType){instruction, instruction->op, SCALAR_OTHER, .bits = 64};
    spirv_decorated(d->module, id, SPIRV_NO_MEMBER, SpvDecorationArrayStride, &type->stride);
    const uint32_t *operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpTypeBool: make_scalar(d, type, SCALAR_BOOL, 1); break;
    case SpvOpTypeFloat: make_scalar(d, type, SCALAR_FLOAT, operands[0]); break;
    case SpvOpTypeInt:
        make_scalar(d, type, operands[1] ? SCALAR_SINT : SCALAR_UINT, operands[0]);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: make_sequence(d, type, operands[1]); break;
    case SpvOpTypeArray: make_sequence(d, type, constant_at(d, 1)); break;
    case SpvOpTypeRuntimeArray: make_sequence(d, type, 0); break;
    case SpvOpTypeStruct: make_struct(d, type); break;
    case SpvOpTypePointer:
    case SpvOpTypeImage:
    case SpvOpTypeSampler: make_scalar(d, type, SCALAR_OTHER, 64); break;
    case SpvOpTypeSampledImage: // the image and its sampler
        make_sequence(d, type, 2);
        break;
    default: break;
    }
    if (type->depth > MOST_DEPTH)
        reject(d, "types nest more than %d deep", MOST_DEPTH);
    d->ids[id].type = type;
}

static void add_leaves(SpirvDecoder *d, const DecodedType *type, MemoryLayout layout,
                       uint64_t offset)
{
    if (type->members)
        for (const DecodedMember *at = type->members; at < type->members + type->length; at++) {
            uint64_t start = offset + member_offset(at, &layout);
            add_leaves(d, at->type, layout, start);
        }
    else if (type->element)
        for (uint32_t i = 0; i < type->length; i++)
            add_leaves(d, type->element, layout, offset + i * element_stride(type, layout));
    else if (type->scalars)
        VEC_PUSH(&d->leaves, (TypeLeaf){capped(offset), type->bits});
}

void find_leaves(SpirvDecoder *d, const DecodedType *type, MemoryLayout layout)
{
    d->leaves.count = 0;
    if (type->parts > MOST_PARTS)
        lack(d, "room for a value of more than %d parts", MOST_PARTS);
    if (spend(d, type->parts))
        add_leaves(d, type, layout, 0);
}
