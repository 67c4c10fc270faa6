// The decoder's rows and ops: looks operands up, folds constants, and packs rows at the end.
#include "decoder.h"

enum { WORK_OF_AN_OP = 8 };

RowRef new_row(SpirvDecoder *d, RowKind kind, unsigned bits)
{
    VEC_PUSH(&d->rows, (RowUse){kind, d->stretch, d->program->ops.count, 0});
    return (RowRef){d->rows.count - 1, bits};
}

RowRef variable_row(SpirvDecoder *d, uint32_t row, unsigned bits)
{
    RowRef ref = new_row(d, ROW_VARIABLE, bits);
    d->rows.items[ref.row].value = row;
    return ref;
}

RowRef constant_row(SpirvDecoder *d, unsigned bits, uint64_t value)
{
    value &= low_bits(bits);
    uintptr_t known = (uintptr_t)map_get(&d->constants, value);
    if (known)
        return (RowRef){known - 1, bits};
    RowRef ref = new_row(d, ROW_CONSTANT, bits);
    d->rows.items[ref.row].value = value;
    map_put(&d->constants, value, (void *)d->rows.count);
    return ref;
}

RowRef float_row(SpirvDecoder *d, unsigned bits, double value)
{
    return constant_row(d, bits, rounded_to_width(value, bits, ROUND_EVEN));
}

bool known_value(const SpirvDecoder *d, RowRef ref, uint64_t *value)
{
    const RowUse *use = &d->rows.items[ref.row];
    if (use->kind == ROW_CONSTANT)
        *value = use->value;
    return use->kind == ROW_CONSTANT;
}

uint32_t literal_at(SpirvDecoder *d, uint32_t operand)
{
    if (operand >= d->count)
        reject(d, "an operand is missing");
    return d->failed ? 0 : d->operands[operand];
}

DecodedValue value_named(SpirvDecoder *d, uint32_t id)
{
    if (id < d->module->bound && d->ids[id].value.type)
        return d->ids[id].value;
    reject(d, "%%%u has no value here", id);
    return (DecodedValue){.type = type_named(d, 0)};
}

DecodedValue value_at(SpirvDecoder *d, uint32_t operand)
{
    return value_named(d, literal_at(d, operand));
}

RowRef part_of(SpirvDecoder *d, DecodedValue value, uint32_t index)
{
    if (value.count == 1 || index < value.count)
        return d->references.items[value.first + (value.count == 1 ? 0 : index)];
    reject(d, "an operand has too few components");
    return WORD(d, 0);
}

RowRef scalar_at(SpirvDecoder *d, uint32_t operand)
{
    return part_of(d, value_at(d, operand), 0);
}

uint64_t constant_at(SpirvDecoder *d, uint32_t operand)
{
    uint64_t value = 0;
    if (!known_value(d, scalar_at(d, operand), &value))
        reject(d, "%%%u must be a constant", literal_at(d, operand));
    return value;
}

DecodedValue new_value(SpirvDecoder *d, const DecodedType *type, RowKind kind)
{
    find_leaves(d, type, (MemoryLayout){0});
    DecodedValue value = {type, .first = d->references.count, .count = d->leaves.count};
    VEC_EACH (leaf, &d->leaves)
        VEC_PUSH(&d->references, new_row(d, kind, leaf->bits));
    return value;
}

void give_row(SpirvDecoder *d, RowRef ref)
{
    VEC_PUSH(&d->made, ref);
}

void give_value(SpirvDecoder *d, DecodedValue value)
{
    if (spend(d, value.count))
        VEC_APPEND(&d->made, d->references.items + value.first, value.count);
}

void emit_op(SpirvDecoder *d, RowOp op, const RowRef *results, const RowRef *arguments)
{
    SpirvProgram *program = d->program;
    if (!spend(d, WORK_OF_AN_OP + op.arguments))
        return;
    op.instruction = d->instruction ? spirv_index(d->module, d->instruction) : 0;
    op.links = program->links.count;
    op.bits = op.bits ? op.bits : op.arguments ? arguments->bits : 64;
    op.result_bits = op.results ? results->bits : 64;
    for (unsigned n = 0; n < op.results; n++)
        VEC_PUSH(&program->links, results[n].row);
    for (unsigned n = 0; n < op.arguments; n++) {
        RowUse *use = &d->rows.items[arguments[n].row];
        if (use->kind == ROW_LOCAL && use->stretch != d->stretch)
            use->kind = ROW_LASTING;
        use->last_use = program->ops.count;
        VEC_PUSH(&program->links, arguments[n].row);
    }
    VEC_PUSH(&program->ops, op);
}

RowRef emit_result(SpirvDecoder *d, RowOp op, unsigned bits, const RowRef *arguments)
{
    RowRef result = new_row(d, ROW_LOCAL, bits);
    op.results = 1;
    emit_op(d, op, &result, arguments);
    return result;
}

static Rounding rounding_for(const SpirvDecoder *d, unsigned bits)
{
    static const Rounding directions[] = {ROUND_EVEN, ROUND_ZERO, ROUND_UP, ROUND_DOWN};
    uint32_t mode;
    if (spirv_decorated(d->module, d->instruction->result, SPIRV_NO_MEMBER,
                        SpvDecorationFPRoundingMode, &mode))
        return directions[mode % COUNT_OF(directions)];
    return d->roundings[float_format_of(bits)];
}

// SignedZeroInfNanPreserve covers no extended instruction, remainder or conversion to an integer.
static bool keeps_specials(const SpirvDecoder *d, unsigned bits)
{
    uint32_t licence;
    if (spirv_decorated(d->module, d->instruction->result, SPIRV_NO_MEMBER,
                        SpvDecorationFPFastMathMode, &licence))
        return !(licence & (SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask |
                            SpvFPFastMathModeFastMask));
    SpvOp op = d->instruction->op;
    return d->keeps_specials[float_format_of(bits)] && op != SpvOpExtInst && op != SpvOpFRem &&
           op != SpvOpFMod && op != SpvOpConvertFToU && op != SpvOpConvertFToS;
}

void follow_float_modes(const SpirvDecoder *d, RowOp *op)
{
    if (!operation_has_floats(op->operation))
        return;
    op->rounding = rounding_for(d, op->result_bits);
    op->keeps_specials = keeps_specials(d, op->bits);
}

// Floats wait for the launch's controls, and a remark for the run that it belongs to.
static bool fold(const SpirvDecoder *d, const RowOp *op, const RowRef *arguments, uint64_t *result)
{
    uint64_t in[MOST_OPERANDS] = {0};
    if (operation_has_floats(op->operation) && !d->must_fold)
        return false;
    for (unsigned n = 0; n < op->arguments; n++)
        if (!known_value(d, arguments[n], &in[n]))
            return false;
    const uint64_t *const operands[] = {in, in + 1, in + 2, in + 3};
    FloatControls controls = {0};
    for (FloatFormat format = FLOAT_F16; format <= FLOAT_F64; format++)
        controls.flushes[format] = d->program->denormals[format] == DENORMALS_FLUSHED;
    return !operate(op, controls, result, operands, 1) || d->must_fold;
}

RowRef emit_operation(SpirvDecoder *d, LaneOperation operation, unsigned bits, unsigned count,
                      const RowRef *arguments)
{
    bits = bits ? bits : operation_is_test(operation) ? 1 : arguments->bits;
    RowOp op = {rows_operation, .arguments = count, .bits = arguments->bits, .result_bits = bits,
                .operation = operation};
    follow_float_modes(d, &op);
    uint64_t result;
    return fold(d, &op, arguments, &result) ? constant_row(d, bits, result)
                                            : emit_result(d, op, bits, arguments);
}

RowRef remarked_if(SpirvDecoder *d, RowRef value, RowRef applies, RemarkKind kind)
{
    uint64_t known;
    if (d->must_fold || (known_value(d, applies, &known) && !known))
        return value;
    return emit_result(d, (RowOp){rows_remark, .arguments = 2, .variant = kind}, value.bits,
                       ROWS(value, applies));
}

void emit_copy(SpirvDecoder *d, RowRef into, RowRef from)
{
    emit_op(d, (RowOp){rows_copy, .arguments = 1, .results = 1}, &into, &from);
}

void emit_keep(SpirvDecoder *d, DecodedValue value)
{
    if (value.type->has_handles)
        return;
    RowOp op = {rows_keep, .arguments = value.count, .bits = 1, .variant = value.type->kind,
                .number = d->program->kept_ops++};
    for (uint32_t i = 0; i < value.count; i++)
        op.bits = MAX(op.bits, part_of(d, value, i).bits);
    emit_op(d, op, NULL, value.count ? d->references.items + value.first : NULL);
}

RowRef emit_joined(SpirvDecoder *d, const RowRef *parts, unsigned count)
{
    RowRef whole = parts[0];
    for (unsigned i = 1; i < count; i++)
        whole = APPLY_TO(d, MIN(whole.bits + parts[i].bits, 64), DO_JOIN, whole, parts[i],
                         WORD(d, whole.bits));
    return whole;
}

// Rows that one stretch of straight code makes and uses up are shared, so that they stay in cache.
static void place_rows(SpirvDecoder *d, RowOp *op, uint32_t *places, Words *spare)
{
    SpirvProgram *program = d->program;
    uint32_t *links = program->links.items + op->links, count = op->results + op->arguments;
    for (uint32_t n = 0; n < count; n++) {
        const RowUse *use = &d->rows.items[links[n]];
        uint32_t *place = &places[links[n]];
        if (*place != UINT32_MAX)
            continue;
        *place = use->kind == ROW_VARIABLE                ? use->value
                 : use->kind == ROW_LOCAL && spare->count ? spare->items[--spare->count]
                                                          : program->rows++;
        if (use->kind == ROW_CONSTANT)
            VEC_PUSH(&program->constants, (ConstantRow){*place, use->value});
    }
    op->is_local = op->results && d->rows.items[links[0]].kind == ROW_LOCAL;
    for (uint32_t n = 0; n < count; n++) {
        RowUse *use = &d->rows.items[links[n]];
        links[n] = places[links[n]];
        if (use->kind == ROW_LOCAL && use->last_use == op - program->ops.items) {
            use->last_use = UINT32_MAX;
            VEC_PUSH(spare, links[n]);
        }
    }
}

void finish_program(SpirvDecoder *d)
{
    SpirvProgram *program = d->program;
    uint32_t *places = alloc_resize(NULL, d->rows.count, sizeof *places);
    memset(places, 0xFF, d->rows.count * sizeof *places);
    Words spare = {0};
    program->rows = program->variable_rows;
    VEC_EACH (op, &program->ops)
        place_rows(d, op, places, &spare);
    VEC_EACH (branch, &program->cases)
        if (branch->label)
            branch->target = d->ids[branch->label].start;
    VEC_FREE(&spare);
    free(places);
}
