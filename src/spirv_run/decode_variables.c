// Decodes variables: gives each its rows, its shared memory or its resource.
#include "pointers.h"

enum { MOST_VARIABLE_ROWS = 1 << 20, MOST_SHARED_BYTES = 1 << 20 };

static void initialise(SpirvDecoder *d, uint32_t first, uint32_t scalars)
{
    uint64_t rows = first | (uint64_t)scalars << 32;
    d->stretch_instructions += scalars / 4;
    if (d->count < 2) {
        emit_op(d, (RowOp){rows_forget, .number = rows}, NULL, NULL);
    } else if (spirv_definition(d->module, d->operands[1])->op == SpvOpConstantNull &&
               storage_of(d->type) != SpvStorageClassOutput) {
        emit_op(d, (RowOp){rows_fill, .arguments = 1, .number = rows}, NULL, ROWS(wide(d, 0)));
    } else {
        VEC_PUSH(&d->references, wide(d, first));
        store_value(d, (DecodedValue){d->type, d->references.count - 1, 1}, value_at(d, 1));
    }
}

static uint64_t place_own(SpirvDecoder *d, SpvStorageClass storage, const DecodedType *type)
{
    SpirvProgram *program = d->program;
    bool is_input = storage == SpvStorageClassInput;
    StageVariable variable = {d->instruction->result, program->variable_rows, type->scalars,
                              is_input && d->interpolates ? INPUT_COPIES : 1,
                              program->output_scalars};
    if (variable.row + (uint64_t)variable.scalars * variable.copies > MOST_VARIABLE_ROWS) {
        lack(d, "room for variables of more than %d scalars", MOST_VARIABLE_ROWS);
        return 0;
    }
    program->variable_rows += variable.scalars * variable.copies;
    if (is_input) {
        VEC_PUSH(&program->inputs, variable);
        d->result.input = program->inputs.count;
        return variable.row;
    }
    if (storage == SpvStorageClassOutput) {
        VEC_PUSH(&program->outputs, variable);
        program->output_scalars += variable.scalars;
    }
    initialise(d, variable.row, variable.scalars);
    return variable.row;
}

// Blocks all lie at one place.
static uint64_t place_shared(SpirvDecoder *d, const DecodedType *type)
{
    SpirvProgram *program = d->program;
    d->lays_out_shared |= is_block(d, type);
    SharedRange range = {is_block(d, type) ? 0 : program->shared_bytes,
                         d->lays_out_shared ? type->bytes : type->packed_bytes};
    program->shared_bytes = MAX(program->shared_bytes, range.offset + range.size);
    if (program->shared_bytes > MOST_SHARED_BYTES)
        lack(d, "room for more than %d KiB of shared memory", MOST_SHARED_BYTES >> 10);
    if (d->count > 1)
        VEC_PUSH(&program->zeroed_shared, range);
    return (uint64_t)RESOURCE_SHARED << POINTER_RESOURCE_SHIFT | range.offset;
}

static uint64_t place_resource(SpirvDecoder *d, SpvStorageClass storage)
{
    BoundResource resource = {.is_image = storage == SpvStorageClassUniformConstant};
    uint32_t id = d->instruction->result;
    spirv_decorated(d->module, id, SPIRV_NO_MEMBER, SpvDecorationDescriptorSet, &resource.set);
    spirv_decorated(d->module, id, SPIRV_NO_MEMBER, SpvDecorationBinding, &resource.binding);
    uint64_t number = FIRST_BOUND_RESOURCE + d->program->resources.count;
    if (number == POINTER_RESOURCES)
        lack(d, "room for more than %d resources", POINTER_RESOURCES - FIRST_BOUND_RESOURCE);
    VEC_PUSH(&d->program->resources, resource);
    return number << POINTER_RESOURCE_SHIFT;
}

void decode_variable(SpirvDecoder *d)
{
    const DecodedType *type = pointee_of(d, d->type);
    SpvStorageClass storage = storage_of(d->type);
    uint64_t pointer = (uint64_t)RESOURCE_PUSH << POINTER_RESOURCE_SHIFT;
    if (is_own(storage))
        pointer = place_own(d, storage, type);
    else if (storage == SpvStorageClassWorkgroup)
        pointer = place_shared(d, type);
    else if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
             storage == SpvStorageClassUniformConstant)
        pointer = place_resource(d, storage);
    else if (storage != SpvStorageClassPushConstant)
        lack(d, "variables of storage class %u", storage);
    give_row(d, wide(d, pointer));
}
