// Decodes access chains, loads, stores and atomics.
#include <spirv/unified1/AMD_shader_explicit_vertex_parameter.h>

#include "pointers.h"

static bool is_physical(SpvStorageClass storage)
{
    return storage == SpvStorageClassPhysicalStorageBuffer;
}

// Shared memory has a layout of the module's choosing only if its variables are blocks.
static MemoryLayout layout_behind(const SpirvDecoder *d, DecodedValue pointer)
{
    pointer.layout.is_packed =
        storage_of(pointer.type) == SpvStorageClassWorkgroup && !d->lays_out_shared;
    return pointer.layout;
}

// The row that a pointer to an invocation's own variables is known to lead to.
static bool known_row(const SpirvDecoder *d, RowRef pointer, uint64_t offset, uint64_t *row)
{
    return known_value(d, pointer, row) &&
           (*row = pointer_step(*row, 1, offset)) < d->program->variable_rows;
}

static RowRef load_scalar(SpirvDecoder *d, SpvStorageClass storage, RowRef pointer, size_t index)
{
    TypeLeaf leaf = d->leaves.items[index];
    uint64_t row;
    if (storage == SpvStorageClassUniformConstant) // a handle is the pointer to it
        return pointer;
    if (!is_own(storage))
        return emit_result(d,
                           (RowOp){rows_load, .arguments = 1, .variant = is_physical(storage),
                                   .number = leaf.offset},
                           leaf.bits, &pointer);
    if (known_row(d, pointer, index, &row))
        return emit_result(d, (RowOp){rows_load_row, .arguments = 1}, leaf.bits,
                           ROWS(variable_row(d, row, leaf.bits)));
    return emit_result(d, (RowOp){rows_load_own, .arguments = 1, .number = index}, leaf.bits,
                       &pointer);
}

// Of an OpLoad or an OpStore; 0 for another instruction. What follows from them is at `*next`.
static uint32_t memory_operands(const SpirvDecoder *d, uint32_t *next)
{
    SpvOp op = d->instruction->op;
    uint32_t at = op == SpvOpLoad ? 1 : 2;
    *next = spirv_operand(d->instruction, at + 1);
    return op == SpvOpLoad || op == SpvOpStore ? spirv_operand(d->instruction, at) : 0;
}

static RowRef checked_address(SpirvDecoder *d, DecodedValue pointer, RowRef address,
                              unsigned forbidding)
{
    uint32_t alignment;
    if (memory_operands(d, &alignment) & SpvMemoryAccessAlignedMask &&
        is_physical(storage_of(pointer.type)))
        address = remarked_if(d, address, APPLY(d, DO_AND, address, wide(d, alignment - 1)),
                              REMARK_MISALIGNED);
    return accessed(d, address, pointer.traits, forbidding);
}

static void give_loaded(SpirvDecoder *d, DecodedValue pointer, RowRef address)
{
    SpvStorageClass storage = storage_of(pointer.type);
    const DecodedType *type = pointee_of(d, pointer.type);
    if (storage == SpvStorageClassUniformConstant && type->op == SpvOpTypeArray)
        lack(d, "loads of a whole array of images or samplers");
    if (storage == SpvStorageClassUniformConstant)
        d->result.traits = pointer.traits;
    else
        address = checked_address(d, pointer, address, TRAIT_UNREADABLE);
    find_leaves(d, type, layout_behind(d, pointer));
    for (size_t i = 0; i < d->leaves.count; i++)
        give_row(d, load_scalar(d, storage, address, i));
}

void emit_store(SpirvDecoder *d, DecodedValue pointer, const RowRef *scalars, size_t count)
{
    SpvStorageClass storage = storage_of(pointer.type);
    RowRef address = checked_address(d, pointer, part_of(d, pointer, 0), TRAIT_UNWRITABLE);
    RowRef is_too_late = constant_row(d, 1, !!(pointer.traits & TRAIT_TOO_LATE));
    find_leaves(d, pointee_of(d, pointer.type), layout_behind(d, pointer));
    if (count != d->leaves.count)
        reject(d, "the value doesn't suit its pointer");
    for (size_t i = 0; i < count && !d->failed; i++) {
        bool is_output = storage == SpvStorageClassOutput;
        RowOp to_row = {rows_store_own, .arguments = 2, .variant = is_output, .number = i};
        RowOp to_bytes = {rows_store, .arguments = 2, .variant = is_physical(storage),
                          .number = d->leaves.items[i].offset};
        RowRef value = remarked_if(d, scalars[i], is_too_late, REMARK_LATE_DEPTH);
        uint64_t row;
        if (is_own(storage) && !is_output && known_row(d, address, i, &row))
            emit_copy(d, variable_row(d, row, value.bits), value);
        else
            emit_op(d, is_own(storage) ? to_row : to_bytes, NULL, ROWS(value, address));
    }
}

// This is the one input that changes, when its invocation is demoted.
static bool leads_to_helper_flag(const SpirvDecoder *d, DecodedValue pointer)
{
    uint32_t built_in;
    return pointer.input &&
           spirv_decorated(d->module, d->program->inputs.items[pointer.input - 1].id,
                           SPIRV_NO_MEMBER, SpvDecorationBuiltIn, &built_in) &&
           built_in == SpvBuiltInHelperInvocation;
}

// Only a volatile load is sure to see that.
static RowRef helper_flag(SpirvDecoder *d, DecodedValue pointer, RowRef at_start)
{
    RowRef now = emit_result(d, (RowOp){.run = rows_is_helper}, 1, NULL);
    if (has_decoration(d, d->program->inputs.items[pointer.input - 1].id, SpvDecorationVolatile) ||
        memory_operands(d, &(uint32_t){0}) & SpvMemoryAccessVolatileMask)
        return now;
    return remarked_if(d, now, APPLY(d, DO_NE, now, at_start), REMARK_NO_RESULT);
}

RULE(load)
{
    DecodedValue pointer = value_at(d, 0);
    give_loaded(d, pointer, scalar_at(d, 0));
    if (leads_to_helper_flag(d, pointer) && d->made.count == 1)
        d->made.items[0] = helper_flag(d, pointer, d->made.items[0]);
}

// The variant says which operand is the value.
RULE(store)
{
    emit_keep(d, value_at(d, rule->variant));
    store_value(d, value_at(d, 0), value_at(d, rule->variant));
}

RULE(copy_memory)
{
    give_loaded(d, value_at(d, 1), scalar_at(d, 1));
    DecodedValue value = {pointee_of(d, value_at(d, 1).type), d->references.count, d->made.count};
    VEC_APPEND(&d->references, d->made.items, d->made.count);
    emit_keep(d, value);
    store_value(d, value_at(d, 0), value);
}

// `length` is 0 where nothing bounds the index but the end of the buffer.
static RowRef stepped(SpirvDecoder *d, SpvStorageClass storage, RowRef pointer, RowRef index,
                      uint64_t stride, uint32_t length)
{
    uint64_t known;
    if (!stride || (known_value(d, index, &known) && !known))
        return pointer;
    if (is_physical(storage))
        return APPLY(d, DO_ADD, pointer,
                     APPLY(d, DO_MUL, APPLY_TO(d, 64, DO_SIGN_EXTEND, index), wide(d, stride)));
    return APPLY_TO(d, 64, length ? DO_STEP_WITHIN : DO_STEP, index, pointer, wide(d, stride),
                    wide(d, length));
}

static bool is_array_of_descriptors(const SpirvDecoder *d, SpvStorageClass storage,
                                    const DecodedType *type)
{
    return storage == SpvStorageClassUniformConstant ||
           ((storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer) &&
            is_block(d, type->element));
}

static RowRef descriptor_at(SpirvDecoder *d, RowRef array, uint32_t operand, uint32_t length)
{
    RowRef index = scalar_at(d, operand);
    if (!d->failed && !d->ids[d->operands[operand]].may_vary)
        index = remarked_if(d, index, emit_varies(d, index), REMARK_NOT_UNIFORM);
    return APPLY_TO(d, 64, DO_ELEMENT, index, array, wide(d, 0),
                    wide(d, MIN(length ? length : UINT32_MAX, POINTER_ELEMENTS)));
}

// Follows one index, and leaves `type` as what it leads to.
static RowRef follow(SpirvDecoder *d, SpvStorageClass storage, RowRef pointer, uint32_t operand,
                     const DecodedType **type)
{
    const DecodedType *from = *type;
    if (from->members && constant_at(d, operand) < from->length) {
        const DecodedMember *member = &from->members[constant_at(d, operand)];
        *type = member->type;
        d->result.traits |= member->traits;
        uint64_t offset = member_offset(member, &d->result.layout);
        return stepped(d, storage, pointer, WORD(d, 1),
                       is_own(storage) ? member->first_scalar : offset, 0);
    }
    if (!from->element) {
        reject(d, "an index leads to nothing");
        return pointer;
    }
    *type = from->element;
    RowRef index = scalar_at(d, operand);
    if (is_array_of_descriptors(d, storage, from))
        return descriptor_at(d, pointer, operand, from->length);
    bool is_bounded = is_own(storage) || storage == SpvStorageClassWorkgroup;
    if (!is_bounded && from->length)
        pointer = remarked_if(d, pointer, APPLY(d, DO_UGE, index, WORD(d, from->length)),
                              REMARK_PAST_ARRAY);
    return stepped(d, storage, pointer, index,
                   is_own(storage) ? from->element->scalars
                                   : element_stride(from, d->result.layout),
                   is_bounded ? from->length : 0);
}

// From one thing that it may point at to the next.
static uint64_t pointer_stride(SpirvDecoder *d, DecodedValue pointer)
{
    const DecodedType *type = pointee_of(d, pointer.type);
    return is_own(storage_of(pointer.type))      ? type->scalars
           : layout_behind(d, pointer).is_packed ? type->packed_bytes
           : pointer.type->stride                ? pointer.type->stride
                                                 : type->bytes;
}

// The variant says that the first index moves the pointer itself.
RULE(access_chain)
{
    d->result = value_at(d, 0);
    d->result.layout = layout_behind(d, d->result);
    SpvStorageClass storage = storage_of(d->result.type);
    const DecodedType *type = pointee_of(d, d->result.type);
    RowRef pointer = scalar_at(d, 0);
    if (rule->variant)
        pointer = stepped(d, storage, pointer, scalar_at(d, 1), pointer_stride(d, d->result), 0);
    for (uint32_t operand = 1 + rule->variant; operand < d->count && !d->failed; operand++)
        pointer = follow(d, storage, pointer, operand, &type);
    give_row(d, pointer);
}

RULE(pointer_difference)
{
    give_row(d,
             APPLY_TO(d, d->type->bits, DO_SDIV, APPLY(d, DO_SUB, scalar_at(d, 0), scalar_at(d, 1)),
                      wide(d, pointer_stride(d, value_at(d, 0)))));
}

RULE(array_length)
{
    const DecodedType *block = pointee_of(d, value_at(d, 0).type);
    uint32_t index = literal_at(d, 1);
    if (!block->members || index >= block->length || !block->members[index].type->element) {
        reject(d, "a block's array is needed");
        return;
    }
    const DecodedMember *member = &block->members[index];
    RowRef start =
        stepped(d, SpvStorageClassStorageBuffer, scalar_at(d, 0), WORD(d, 1), member->offset, 0);
    RowRef bytes = emit_result(d, (RowOp){rows_bytes_left, .arguments = 1}, 64, &start);
    give_row(d, APPLY_TO(d, d->type->bits, DO_UDIV, bytes,
                         wide(d, element_stride(member->type, member->layout))));
}

// The variant says which operand is the value, or is 0 for a value of 1. A comparator follows it.
RULE(atomic)
{
    SpvStorageClass storage = storage_of(value_at(d, 0).type);
    if (is_own(storage))
        reject(d, "an invocation's own variables have no atomics");
    RowRef value = rule->variant ? scalar_at(d, rule->variant) : constant_row(d, d->type->bits, 1);
    RowRef comparator =
        rule->operation == DO_COMPARE_SWAP ? scalar_at(d, rule->variant + 1) : value;
    RowOp op = {rows_atomic,
                .arguments = 3,
                .operation = rule->operation,
                .variant = is_physical(storage),
                .bits = value.bits,
                .result_bits = d->type->bits};
    follow_float_modes(d, &op);
    RowRef address =
        accessed(d, scalar_at(d, 0), value_at(d, 0).traits, TRAIT_UNWRITABLE | TRAIT_UNREADABLE);
    give_row(d, emit_result(d, op, d->type->bits, ROWS(value, address, comparator)));
}

// Loads from one of an input's further copies.
static void give_copy(SpirvDecoder *d, RowRef copy)
{
    DecodedValue pointer = value_at(d, 0);
    if (!pointer.input || !d->interpolates) {
        reject(d, "only an input can be interpolated, with the capability for that");
        return;
    }
    give_loaded(d, pointer,
                stepped(d, SpvStorageClassInput, scalar_at(d, 0), copy,
                        d->program->inputs.items[pointer.input - 1].scalars, INPUT_COPIES));
}

RULE(at_centroid)
{
    give_copy(d, WORD(d, INPUT_CENTROID));
}

RULE(at_vertex)
{
    give_copy(d, APPLY(d, DO_ADD, scalar_at(d, 1), WORD(d, INPUT_VERTEX)));
}

// A pixel has one sample, at its centre.
RULE(at_sample)
{
    load(d, rule);
    VEC_EACH (x, &d->made)
        *x = remarked_if(d, *x, scalar_at(d, 1), REMARK_INTERPOLANT);
}

RULE(at_offset)
{
    load(d, rule);
    VEC_EACH (x, &d->made) {
        RowRef centre = *x;
        for (unsigned axis = 0; axis < 2; axis++) {
            RowRef offset = APPLY_TO(d, x->bits, DO_FCONVERT, part_of(d, value_at(d, 1), axis));
            *x = APPLY(d, DO_FADD, *x,
                       APPLY(d, DO_FMUL, emit_derivative(d, centre, axis, true), offset));
            RowRef sure = APPLY(d, DO_NCLAMP, offset, float_row(d, x->bits, -0.5),
                                float_row(d, x->bits, 0.4375)); // the least range that Vulkan asks
            *x = remarked_if(d, *x, APPLY(d, DO_NOT_FEQ, offset, sure), REMARK_INTERPOLANT);
        }
    }
}

const DecodeRule pointer_rules[] = {
    {SpvOpLoad, load},
    {SpvOpStore, store, .variant = 1},
    {SpvOpCopyMemory, copy_memory},
    {SpvOpAccessChain, access_chain},
    {SpvOpInBoundsAccessChain, access_chain},
    {SpvOpPtrAccessChain, access_chain, .variant = true},
    {SpvOpInBoundsPtrAccessChain, access_chain, .variant = true},
    {SpvOpPtrDiff, pointer_difference},
    {SpvOpArrayLength, array_length},
    {SpvOpAtomicLoad, load},
    {SpvOpAtomicStore, store, .variant = 3},
    {SpvOpAtomicExchange, atomic, DO_SECOND, 3},
    {SpvOpAtomicCompareExchange, atomic, DO_COMPARE_SWAP, 4},
    {SpvOpAtomicCompareExchangeWeak, atomic, DO_COMPARE_SWAP, 4},
    {SpvOpAtomicIIncrement, atomic, DO_ADD},
    {SpvOpAtomicIDecrement, atomic, DO_SUB},
    {SpvOpAtomicIAdd, atomic, DO_ADD, 3},
    {SpvOpAtomicISub, atomic, DO_SUB, 3},
    {SpvOpAtomicSMin, atomic, DO_SMIN, 3},
    {SpvOpAtomicUMin, atomic, DO_UMIN, 3},
    {SpvOpAtomicSMax, atomic, DO_SMAX, 3},
    {SpvOpAtomicUMax, atomic, DO_UMAX, 3},
    {SpvOpAtomicAnd, atomic, DO_AND, 3},
    {SpvOpAtomicOr, atomic, DO_OR, 3},
    {SpvOpAtomicXor, atomic, DO_XOR, 3},
    {SpvOpAtomicFAddEXT, atomic, DO_FADD, 3},
    {SpvOpAtomicFMinEXT, atomic, DO_NMIN, 3},
    {SpvOpAtomicFMaxEXT, atomic, DO_NMAX, 3},
    {GLSL(InterpolateAtCentroid), at_centroid},
    {GLSL(InterpolateAtSample), at_sample},
    {GLSL(InterpolateAtOffset), at_offset},
    {EXTENDED(SET_VERTEX_PARAMETER, AMD_shader_explicit_vertex_parameterInterpolateAtVertexAMD),
     at_vertex},
    {0},
};
