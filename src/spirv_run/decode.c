// Makes a program of a module: finds each instruction's rule, and decodes the declarations.
#include <stdarg.h>

#include "decoder.h"

enum { MOST_WORK = 1 << 25, MOST_THREADS = 1 << 12 };

static void give_up(SpirvDecoder *d, ErrorKind kind, const char *lead, const char *format,
                    va_list arguments)
{
    if (d->failed)
        return;
    d->failed = true;
    Text why = {0};
    text_vprintf(&why, format, arguments);
    if (d->instruction) {
        text_printf(&why, ", at instruction %u (", spirv_index(d->module, d->instruction) + 1);
        if (d->instruction->result)
            text_printf(&why, "%%%u = ", d->instruction->result);
        text_printf(&why, "Op%s)", spirv_op_name(d->instruction->op));
    }
    fail(d->error, kind, "%s%s", lead, text_string(&why));
    text_free(&why);
}

void reject(SpirvDecoder *d, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(d, ERROR_INPUT, "the module is not valid SPIR-V: ", format, arguments);
    va_end(arguments);
}

void lack(SpirvDecoder *d, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(d, ERROR_UNCHECKED, "the SPIR-V interpreter lacks ", format, arguments);
    va_end(arguments);
}

bool spend(SpirvDecoder *d, uint64_t work)
{
    d->work += MIN(work, MOST_WORK);
    if (d->work >= MOST_WORK)
        lack(d, "room for so large a module");
    return !d->failed;
}

void decode_as(SpirvDecoder *d, uint32_t code)
{
    const DecodeRule *rule = map_get(&d->rules, code);
    if (rule)
        rule->decode(d, rule);
    else if (code >> 16)
        lack(d, "number %u of %s", code & UINT16_MAX,
             spirv_extended_set(d->module, d->instruction));
    else
        lack(d, "Op%s", spirv_op_name(code));
}

static void define_result(SpirvDecoder *d)
{
    if (d->made.count != d->type->scalars) {
        reject(d, "the operands don't suit the result's type");
        return;
    }
    hold_result_to_promises(d);
    uint32_t id = d->instruction->result;
    DecodedValue *value = &d->ids[id].value;
    *value = (DecodedValue){d->type,         d->references.count,
                            d->made.count,   d->result.layout,
                            d->result.input, d->result.traits | traits_of(d, id, SPIRV_NO_MEMBER)};
    VEC_APPEND(&d->references, d->made.items, d->made.count);
    if (d->instruction->block && value->count)
        emit_keep(d, *value);
}

void decode_instruction(SpirvDecoder *d, const SpirvInstruction *instruction)
{
    d->instruction = instruction;
    d->operands = instruction->operands;
    d->count = instruction->count;
    d->type = type_named(d, instruction->type);
    d->made.count = 0;
    d->result = (DecodedValue){0};
    d->stretch_instructions++;
    if (instruction->op == SpvOpNop || !spend(d, instruction->type ? d->type->scalars : 1))
        return;
    decode_as(d, instruction->op);
    if (instruction->type && !d->failed)
        define_result(d);
}

RULE(ignore)
{
    (void)d;
}

RULE(declare_type)
{
    decode_type(d, d->instruction);
}

RULE(declare_variable)
{
    decode_variable(d);
}

RULE(scalar_constant)
{
    uint64_t bits = 0;
    uint32_t id;
    spirv_constant(d->module, d->instruction->result, &bits);
    if (spirv_decorated(d->module, d->instruction->result, SPIRV_NO_MEMBER, SpvDecorationSpecId,
                        &id))
        for (size_t i = 0; i < d->choices->constant_count; i++)
            if (d->choices->constants[i].id == id)
                bits = d->choices->constants[i].value;
    give_row(d, constant_row(d, d->type->bits, d->type->kind == SCALAR_BOOL ? bits != 0 : bits));
}

RULE(null_constant)
{
    find_leaves(d, d->type, (MemoryLayout){0});
    bool is_logical = d->type->op == SpvOpTypePointer &&
                      storage_of(d->type) != SpvStorageClassPhysicalStorageBuffer;
    VEC_EACH (leaf, &d->leaves)
        give_row(d, constant_row(d, leaf->bits, is_logical ? POINTER_OFFSETS : 0));
}

RULE(undefined)
{
    RowRef made[65] = {0}; // one for each width
    find_leaves(d, d->type, (MemoryLayout){0});
    VEC_EACH (leaf, &d->leaves) {
        if (!made[leaf->bits].bits)
            made[leaf->bits] =
                emit_result(d, (RowOp){rows_undefined, .variant = REMARK_UNDEF}, leaf->bits, NULL);
        give_row(d, made[leaf->bits]);
    }
}

RULE(constant_operation)
{
    uint32_t code = literal_at(d, 0);
    if (d->failed || code == SpvOpSpecConstantOp || d->instruction->function) {
        reject(d, "a constant can't be made so");
        return;
    }
    d->operands++;
    d->count--;
    d->must_fold = true;
    decode_as(d, code);
    d->must_fold = false;
}

RULE(extended)
{
    static const char *const sets[] = {
        [SET_GLSL] = "GLSL.std.450",
        [SET_TRINARY] = "SPV_AMD_shader_trinary_minmax",
        [SET_GCN] = "SPV_AMD_gcn_shader",
        [SET_BALLOT] = "SPV_AMD_shader_ballot",
        [SET_VERTEX_PARAMETER] = "SPV_AMD_shader_explicit_vertex_parameter",
    };
    const char *name = spirv_extended_set(d->module, d->instruction);
    if (starts_with(name, "NonSemantic.") || strstr(name, "DebugInfo"))
        return;
    uint32_t set = SET_GLSL, number = literal_at(d, 1);
    while (set < COUNT_OF(sets) && strcmp(sets[set], name) != 0)
        set++;
    d->operands += 2;
    d->count -= 2;
    decode_as(d, EXTENDED(set, MIN(number, UINT16_MAX)));
}

const DecodeRule declaration_rules[] = {
    {SpvOpTypeVoid, declare_type},
    {SpvOpTypeBool, declare_type},
    {SpvOpTypeInt, declare_type},
    {SpvOpTypeFloat, declare_type},
    {SpvOpTypeVector, declare_type},
    {SpvOpTypeMatrix, declare_type},
    {SpvOpTypeImage, declare_type},
    {SpvOpTypeSampler, declare_type},
    {SpvOpTypeSampledImage, declare_type},
    {SpvOpTypeArray, declare_type},
    {SpvOpTypeRuntimeArray, declare_type},
    {SpvOpTypeStruct, declare_type},
    {SpvOpTypePointer, declare_type},
    {SpvOpTypeFunction, declare_type},
    {SpvOpVariable, declare_variable},
    {SpvOpConstantTrue, scalar_constant},
    {SpvOpConstantFalse, scalar_constant},
    {SpvOpConstant, scalar_constant},
    {SpvOpSpecConstantTrue, scalar_constant},
    {SpvOpSpecConstantFalse, scalar_constant},
    {SpvOpSpecConstant, scalar_constant},
    {SpvOpSpecConstantOp, constant_operation},
    {SpvOpConstantNull, null_constant},
    {SpvOpUndef, undefined},
    {SpvOpExtInst, extended},
    {SpvOpTypeForwardPointer, ignore},
    {SpvOpLine, ignore},
    {SpvOpNoLine, ignore},
    {SpvOpLabel, ignore},
    {SpvOpSelectionMerge, ignore},
    {SpvOpLoopMerge, ignore},
    {SpvOpMemoryBarrier, ignore},
    {SpvOpAssumeTrueKHR, ignore},
    {SpvOpBeginInvocationInterlockEXT, ignore},
    {SpvOpEndInvocationInterlockEXT, ignore},
    {0},
};

static void gather_rules(SpirvDecoder *d)
{
    static const DecodeRule *const tables[] = {declaration_rules, arithmetic_rules, composite_rules,
                                               linear_rules,      pointer_rules,    group_rules,
                                               image_rules,       flow_rules};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const DecodeRule *rule = tables[i]; rule->code; rule++)
            map_put(&d->rules, rule->code, (void *)rule);
}

static void read_float_mode(SpirvDecoder *d, SpvExecutionMode mode, uint8_t *by_format,
                            uint8_t value)
{
    uint32_t entry = d->program->interface.function;
    for (const SpirvInstruction *at = NULL;
         (at = spirv_execution_mode(d->module, entry, mode, at));)
        by_format[float_format_of(spirv_operand(at, 2))] = value;
}

static void read_modes(SpirvDecoder *d)
{
    SpirvProgram *program = d->program;
    SpvExecutionModel stage = program->interface.stage;
    if (stage != SpvExecutionModelGLCompute && stage != SpvExecutionModelFragment &&
        stage != SpvExecutionModelVertex)
        lack(d, "the %s stage", execution_model_name(stage));
    d->tests_early = spirv_execution_mode(d->module, program->interface.function,
                                          SpvExecutionModeEarlyFragmentTests, NULL);
    read_float_mode(d, SpvExecutionModeDenormPreserve, program->denormals, DENORMALS_KEPT);
    read_float_mode(d, SpvExecutionModeDenormFlushToZero, program->denormals, DENORMALS_FLUSHED);
    read_float_mode(d, SpvExecutionModeSignedZeroInfNanPreserve, d->keeps_specials, true);
    read_float_mode(d, SpvExecutionModeRoundingModeRTZ, d->roundings, ROUND_ZERO);
    d->interpolates = spirv_has_capability(d->module, SpvCapabilityInterpolationFunction) ||
                      spirv_has_extension(d->module, "SPV_AMD_shader_explicit_vertex_parameter");
}

static void find_threads(SpirvDecoder *d)
{
    const Interface *interface = &d->program->interface;
    uint64_t threads = 1;
    for (unsigned axis = 0; interface->stage == SpvExecutionModelGLCompute && axis < 3; axis++) {
        uint64_t size = interface->threads[axis];
        if (interface->thread_ids[axis])
            known_value(d, part_of(d, value_named(d, interface->thread_ids[axis]), 0), &size);
        d->program->threads[axis] = MIN(size, MOST_THREADS + 1);
        threads *= d->program->threads[axis];
    }
    if (!threads)
        reject(d, "a compute module's group needs a size");
    if (threads > MOST_THREADS)
        lack(d, "room for a group of more than %d threads", MOST_THREADS);
}

// What comes before the first type says nothing that the parser hasn't taken.
static void decode_declarations(SpirvDecoder *d)
{
    bool has_begun = false;
    VEC_EACH (instruction, &d->module->instructions) {
        has_begun |= instruction->type || (instruction->op >= SpvOpTypeVoid &&
                                           instruction->op <= SpvOpTypeForwardPointer);
        if (has_begun && !instruction->function && !d->failed)
            decode_instruction(d, instruction);
    }
    d->instruction = NULL;
}

static void decode_module(SpirvDecoder *d)
{
    gather_rules(d);
    read_modes(d);
    read_promises(d);
    d->lane = emit_result(d, (RowOp){.run = rows_lane}, 32, NULL);
    d->subgroup_size = emit_result(d, (RowOp){.run = rows_subgroup_size}, 32, NULL);
    decode_declarations(d);
    find_threads(d);
    decode_entry(d);
    for (size_t i = 0; i < d->functions.count && !d->failed; i++)
        decode_function(d, d->functions.items[i]);
    if (!d->failed)
        finish_program(d);
}

static void decoder_free(SpirvDecoder *d)
{
    for (uint32_t id = 0; id < d->module->bound; id++)
        if (d->ids[id].type) {
            free(d->ids[id].type->members);
            free(d->ids[id].type);
        }
    free(d->ids);
    map_free(&d->rules, NULL);
    map_free(&d->constants, NULL);
    VEC_FREE(&d->references);
    VEC_FREE(&d->rows);
    VEC_FREE(&d->leaves);
    VEC_FREE(&d->functions);
    VEC_FREE(&d->made);
}

SpirvProgram *spirv_program_create(const SpirvModule *module, const SpirvChoices *choices,
                                   Error *error)
{
    SpirvProgram *program = NEW(SpirvProgram);
    program->module = module;
    bool ok = interface_read(module, choices->entry, &program->interface, error);
    if (ok) {
        SpirvDecoder d = {module, choices, program, error,
                          .ids = alloc_zeroed(module->bound, sizeof(DecodedId))};
        decode_module(&d);
        decoder_free(&d);
        ok = !d.failed;
    }
    if (ok)
        return program;
    spirv_program_free(program);
    return NULL;
}

void spirv_program_free(SpirvProgram *program)
{
    if (!program)
        return;
    interface_free(&program->interface);
    VEC_EACH (s, &program->idle)
        subgroup_free(*s);
    VEC_FREE(&program->idle);
    VEC_FREE(&program->ops);
    VEC_FREE(&program->links);
    VEC_FREE(&program->cases);
    VEC_FREE(&program->constants);
    VEC_FREE(&program->resources);
    VEC_FREE(&program->inputs);
    VEC_FREE(&program->outputs);
    VEC_FREE(&program->zeroed_shared);
    free(program);
}

const Interface *spirv_program_interface(const SpirvProgram *program)
{
    return &program->interface;
}

const uint32_t *spirv_program_threads(const SpirvProgram *program)
{
    return program->threads;
}
