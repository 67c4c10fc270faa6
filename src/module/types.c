// Measures a parsed module's types.
#include "module/types.h"

#include "base/bits.h"

// Of one question. Types that hold each other twice over would otherwise take for ever.
enum { MOST_VISITS = 1 << 16, MOST_DEPTH = 255 };

typedef struct {
    const SpirvModule *module;
    unsigned visits, depth;
} TypeWalk;

uint32_t spirv_pointee(const SpirvModule *module, uint32_t id)
{
    const SpirvInstruction *type = spirv_definition(module, id);
    if (type->type)
        type = spirv_definition(module, type->type);
    return type->op == SpvOpTypePointer ? type->operands[1] : 0;
}

static const SpirvInstruction *enter(TypeWalk *walk, uint32_t id)
{
    bool is_spent = ++walk->depth > MOST_DEPTH || ++walk->visits > MOST_VISITS;
    return spirv_definition(walk->module, is_spent ? 0 : id);
}

static uint32_t length_of(const TypeWalk *walk, const SpirvInstruction *type)
{
    uint64_t length = type->operands[1];
    if (type->op == SpvOpTypeArray && !spirv_constant(walk->module, type->operands[1], &length))
        return 0;
    return MIN(length, UINT32_MAX);
}

static TypeShape shape_of(TypeWalk *walk, uint32_t id)
{
    const SpirvInstruction *type = enter(walk, id);
    TypeShape shape = {.kind = SCALAR_OTHER};
    switch (type->op) {
    case SpvOpTypeBool: shape = (TypeShape){SCALAR_BOOL, 1, 1, 1}; break;
    case SpvOpTypeFloat: shape = (TypeShape){SCALAR_FLOAT, type->operands[0], 1, 1}; break;
    case SpvOpTypeInt:
        shape = (TypeShape){type->operands[1] ? SCALAR_SINT : SCALAR_UINT, type->operands[0], 1, 1};
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        shape = shape_of(walk, type->operands[0]);
        shape.scalars = MIN((uint64_t)shape.scalars * length_of(walk, type), UINT32_MAX);
        shape.components = type->op == SpvOpTypeVector ? shape.scalars : shape.components;
        break;
    case SpvOpTypeStruct:
        for (uint32_t i = type->count; i--;) {
            uint64_t later = shape.scalars;
            shape = shape_of(walk, type->operands[i]);
            shape.scalars = MIN(shape.scalars + later, UINT32_MAX);
        }
        break;
    default: break;
    }
    walk->depth--;
    return shape;
}

TypeShape spirv_type_shape(const SpirvModule *module, uint32_t type)
{
    return shape_of(&(TypeWalk){.module = module}, type);
}

// A matrix takes its layout from the struct that it's a member of.
static uint64_t bytes_of(TypeWalk *walk, uint32_t id, uint32_t parent, uint32_t member)
{
    const SpirvModule *module = walk->module;
    const SpirvInstruction *type = enter(walk, id);
    uint64_t bytes = 0;
    uint32_t given;
    switch (type->op) {
    case SpvOpTypeBool: bytes = sizeof(uint32_t); break;
    case SpvOpTypePointer: bytes = sizeof(uint64_t); break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: bytes = type->operands[0] / 8; break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        bytes = length_of(walk, type);
        if (type->op == SpvOpTypeMatrix &&
            spirv_decorated(module, parent, member, SpvDecorationRowMajor, NULL))
            bytes = spirv_type_shape(module, id).components;
        if (type->op == SpvOpTypeMatrix
                ? spirv_decorated(module, parent, member, SpvDecorationMatrixStride, &given)
                : spirv_decorated(module, id, SPIRV_NO_MEMBER, SpvDecorationArrayStride, &given))
            bytes *= given;
        else
            bytes *= bytes_of(walk, type->operands[0], parent, member);
        break;
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->count; i++) {
            bool is_placed = spirv_decorated(module, id, i, SpvDecorationOffset, &given);
            uint64_t end = (is_placed ? given : bytes) + bytes_of(walk, type->operands[i], id, i);
            bytes = MAX(bytes, end);
        }
        break;
    default: break;
    }
    walk->depth--;
    return bytes;
}

uint64_t spirv_type_bytes(const SpirvModule *module, uint32_t type)
{
    return bytes_of(&(TypeWalk){.module = module}, type, 0, 0);
}
