// Decodes functions: puts their blocks in order, and turns phis into copies along each edge.
#include "decoder.h"

// Ends a stretch of straight code.
static void emit_transfer(SpirvDecoder *d, RowOp op, const RowRef *arguments)
{
    size_t ops = d->program->ops.count - d->stretch_start;
    op.cost = MAX(MAX(d->stretch_instructions, ops / 4), 1);
    emit_op(d, op, NULL, arguments);
    d->stretch++;
    d->stretch_start = d->program->ops.count;
    d->stretch_instructions = 0;
}

static void copy_value(SpirvDecoder *d, DecodedValue into, DecodedValue from)
{
    if (into.count != from.count)
        reject(d, "a value is not of the type that is needed");
    for (uint32_t i = 0; i < into.count && !d->failed; i++)
        emit_copy(d, part_of(d, into, i), part_of(d, from, i));
}

// A phi's, a parameter's or a function's rows, which are written from elsewhere.
static DecodedValue shared_value(SpirvDecoder *d, const SpirvInstruction *instruction)
{
    DecodedValue *value = &d->ids[instruction->result].value;
    if (!value->type)
        *value = new_value(d, type_named(d, instruction->type), ROW_PHI);
    return *value;
}

static bool says_nothing(const SpirvInstruction *instruction)
{
    return instruction->op == SpvOpLine || instruction->op == SpvOpNoLine;
}

// The next phi of a block after `at`, which starts as its label; NULL at the end.
static const SpirvInstruction *next_phi(const SpirvDecoder *d, const SpirvInstruction *at)
{
    const SpirvInstruction *last = d->module->instructions.items + d->ids[at->block].last;
    while (++at < last && says_nothing(at))
        continue;
    return at < last && at->op == SpvOpPhi ? at : NULL;
}

static DecodedValue phi_source(SpirvDecoder *d, const SpirvInstruction *phi)
{
    spend(d, phi->count / 16);
    for (uint32_t i = 0; i + 1 < phi->count; i += 2)
        if (phi->operands[i + 1] == d->instruction->block)
            return value_named(d, phi->operands[i]);
    reject(d, "the phi %%%u has no value for this block", phi->result);
    return value_named(d, 0);
}

// All are read before any is written.
static void copy_phis(SpirvDecoder *d, const SpirvInstruction *label)
{
    RowRefs pairs = {0};
    for (const SpirvInstruction *phi = label; !d->failed && (phi = next_phi(d, phi));) {
        DecodedValue into = shared_value(d, phi), from = phi_source(d, phi);
        for (uint32_t i = 0; i < into.count && spend(d, 1); i++) {
            RowRef source = part_of(d, from, i);
            if (d->rows.items[source.row].kind == ROW_PHI)
                source = emit_result(d, (RowOp){rows_copy, .arguments = 1}, source.bits, &source);
            VEC_APPEND(&pairs, ROWS(part_of(d, into, i), source), 2);
        }
    }
    for (size_t i = 0; i < pairs.count; i += 2)
        emit_copy(d, pairs.items[i], pairs.items[i + 1]);
    VEC_FREE(&pairs);
}

static const SpirvInstruction *reach(SpirvDecoder *d, uint32_t id)
{
    const SpirvInstruction *label = spirv_definition(d->module, id);
    if (label->op != SpvOpLabel || label->function != d->instruction->function ||
        !d->ids[id].last) {
        reject(d, "%%%u is no block of this function", id);
        return NULL;
    }
    // Blocks are decoded once, in order, so one that has been passed over can't be reached now.
    if (d->ids[id].is_passed_over)
        reject(d, "the control flow is not structured");
    d->ids[id].is_reached = true;
    return label;
}

static void emit_jump(SpirvDecoder *d, const SpirvInstruction *label)
{
    copy_phis(d, label);
    VEC_PUSH(&d->program->cases, (BranchCase){.label = label->result});
    emit_transfer(d, (RowOp){rows_branch, .number = d->program->cases.count - 1}, NULL);
}

RULE(branch)
{
    const SpirvInstruction *label = reach(d, literal_at(d, 0));
    if (label)
        emit_jump(d, label);
}

static int by_value(const void *a, const void *b)
{
    const BranchCase *first = a, *second = b;
    return (first->value > second->value) - (first->value < second->value);
}

// The cases from `first` on are this branch's, with the default last. An edge to a block with phis
// goes by way of their copies.
static void emit_choice(SpirvDecoder *d, size_t first)
{
    SpirvProgram *program = d->program;
    size_t end = program->cases.count, count = end - first - 1;
    qsort(program->cases.items + first, count, sizeof(BranchCase), by_value);
    emit_keep(d, value_at(d, 0));
    emit_transfer(d, (RowOp){rows_branch, .arguments = 1, .number = first | (uint64_t)count << 32},
                  ROWS(scalar_at(d, 0)));
    for (size_t i = first; i < end && !d->failed; i++) {
        const SpirvInstruction *label = reach(d, program->cases.items[i].label);
        if (!label || !next_phi(d, label))
            continue;
        program->cases.items[i].label = 0;
        program->cases.items[i].target = program->ops.count;
        emit_jump(d, label);
    }
}

RULE(branch_conditional)
{
    VEC_PUSH(&d->program->cases, (BranchCase){0, literal_at(d, 2), 0});
    VEC_PUSH(&d->program->cases, (BranchCase){0, literal_at(d, 1), 0});
    emit_choice(d, d->program->cases.count - 2);
}

RULE(branch_by_cases)
{
    size_t first = d->program->cases.count;
    unsigned bits = scalar_at(d, 0).bits, words = bits > 32 ? 2 : 1;
    for (uint32_t i = 2; i + words < d->count; i += words + 1) {
        uint64_t value = d->operands[i] | (uint64_t)d->operands[i + 1] << 32;
        VEC_PUSH(&d->program->cases,
                 (BranchCase){value & low_bits(bits), d->operands[i + words], 0});
    }
    VEC_PUSH(&d->program->cases, (BranchCase){0, literal_at(d, 1), 0});
    emit_choice(d, first);
}

RULE(phi)
{
    give_value(d, shared_value(d, d->instruction));
}

static const SpirvInstruction *function_named(SpirvDecoder *d, uint32_t id)
{
    const SpirvInstruction *function = spirv_definition(d->module, id);
    if (function->op != SpvOpFunction) {
        reject(d, "%%%u is no function", id);
        return NULL;
    }
    if (!d->ids[id].is_reached)
        VEC_PUSH(&d->functions, id);
    d->ids[id].is_reached = true;
    return function;
}

static void emit_call(SpirvDecoder *d, const SpirvInstruction *function)
{
    VEC_PUSH(&d->program->cases, (BranchCase){.label = function->result});
    emit_transfer(d, (RowOp){rows_call, .number = d->program->cases.count - 1}, NULL);
}

// Functions don't recurse, so each has one set of rows.
RULE(call_function)
{
    const SpirvInstruction *function = function_named(d, literal_at(d, 0));
    if (!function)
        return;
    const SpirvInstruction *end = d->module->instructions.items + d->module->instructions.count;
    uint32_t operand = 1;
    for (const SpirvInstruction *at = function + 1;
         at < end && at->function && !at->block && spend(d, 1); at++)
        if (at->op == SpvOpFunctionParameter)
            copy_value(d, shared_value(d, at), value_at(d, operand++));
    emit_call(d, function);
    DecodedValue returned = shared_value(d, function);
    for (uint32_t i = 0; i < returned.count; i++) {
        RowRef ref = part_of(d, returned, i);
        give_row(d, emit_result(d, (RowOp){rows_copy, .arguments = 1}, ref.bits, &ref));
    }
}

RULE(leave)
{
    if (d->count)
        copy_value(d, shared_value(d, spirv_definition(d->module, d->instruction->function)),
                   value_at(d, 0));
    emit_transfer(d, (RowOp){.run = rows_return}, NULL);
}

RULE(discard)
{
    emit_keep(d, (DecodedValue){.type = type_named(d, 0)});
    if (d->instruction->op == SpvOpDemoteToHelperInvocation)
        emit_op(d, (RowOp){.run = rows_demote}, NULL, NULL);
    else
        emit_transfer(d, (RowOp){.run = rows_kill}, NULL);
}

RULE(unreachable)
{
    emit_transfer(d, (RowOp){.run = rows_unreachable}, NULL);
}

// A subgroup's lanes are always in step.
RULE(barrier)
{
    if (constant_at(d, 0) < SpvScopeSubgroup)
        emit_op(d, (RowOp){rows_barrier, .variant = d->program->shared_bytes && !d->orders_shared},
                NULL, NULL);
}

const DecodeRule flow_rules[] = {
    {SpvOpBranch, branch},
    {SpvOpBranchConditional, branch_conditional},
    {SpvOpSwitch, branch_by_cases},
    {SpvOpPhi, phi},
    {SpvOpFunctionCall, call_function},
    {SpvOpReturn, leave},
    {SpvOpReturnValue, leave},
    {SpvOpKill, discard},
    {SpvOpTerminateInvocation, discard},
    {SpvOpDemoteToHelperInvocation, discard},
    {SpvOpUnreachable, unreachable},
    {SpvOpControlBarrier, barrier},
    {0},
};

static bool ends_a_block(SpvOp op)
{
    return (op >= SpvOpBranch && op <= SpvOpUnreachable) || op == SpvOpTerminateInvocation;
}

// Gives the first block, or 0.
static uint32_t find_blocks(SpirvDecoder *d, const SpirvInstruction *function)
{
    const SpirvInstruction *end = d->module->instructions.items + d->module->instructions.count;
    uint32_t first = 0;
    for (const SpirvInstruction *at = function; at < end && at->function == function->result;
         at++) {
        DecodedId *block = &d->ids[at->block];
        first = first ? first : at->block;
        if (at->op == SpvOpFunctionParameter)
            shared_value(d, at);
        if (!at->block || block->last)
            continue;
        if (at->op == SpvOpSelectionMerge || at->op == SpvOpLoopMerge)
            block->merge = spirv_index(d->module, at);
        if (ends_a_block(at->op))
            block->last = spirv_index(d->module, at);
    }
    return first;
}

// A block's merge block, its continue target, and then its branch's operands from the last. Not
// all of those are blocks. False past the end.
static bool successor(const SpirvDecoder *d, const DecodedId *block, uint32_t n, uint32_t *id)
{
    const SpirvInstruction *all = d->module->instructions.items;
    const SpirvInstruction *from = n < 2 ? &all[block->merge] : &all[block->last];
    if (!block->last || (n >= 2 && n - 2 >= from->count))
        return false;
    uint32_t operand = n < 2 ? n : from->count - 1 - (n - 2);
    bool is_there = (n >= 2 || block->merge) && operand < from->count && from->is_id[operand];
    *id = is_there ? from->operands[operand] : 0;
    return true;
}

// The reverse of this postorder has every construct before its continue target and merge block.
static void order_blocks(SpirvDecoder *d, uint32_t function, uint32_t first, Words *postorder)
{
    Words path = {0}; // a block, and how many of its successors have been tried
    VEC_APPEND(&path, ((uint32_t[]){first, 0}), 2);
    d->ids[first].is_ordered = true;
    while (path.count) {
        uint32_t block = path.items[path.count - 2], next;
        if (!successor(d, &d->ids[block], VEC_LAST(&path)++, &next)) {
            VEC_PUSH(postorder, block);
            path.count -= 2;
            continue;
        }
        const SpirvInstruction *label = spirv_definition(d->module, next);
        if (label->op == SpvOpLabel && label->function == function && !d->ids[next].is_ordered) {
            d->ids[next].is_ordered = true;
            VEC_APPEND(&path, ((uint32_t[]){next, 0}), 2);
        }
    }
    VEC_FREE(&path);
}

static void decode_block(SpirvDecoder *d, uint32_t label)
{
    DecodedId *block = &d->ids[label];
    block->is_passed_over = !block->is_reached;
    block->start = d->program->ops.count;
    const SpirvInstruction *last = d->module->instructions.items + block->last;
    for (const SpirvInstruction *at = spirv_definition(d->module, label);
         block->is_reached && at <= last && !d->failed; at++)
        decode_instruction(d, at);
}

void decode_function(SpirvDecoder *d, uint32_t function)
{
    d->instruction = spirv_definition(d->module, function);
    uint32_t first = find_blocks(d, d->instruction);
    if (!d->ids[first].last) {
        reject(d, "a function has no whole block");
        return;
    }
    d->ids[function].start = d->program->ops.count;
    d->ids[first].is_reached = true;
    Words postorder = {0};
    order_blocks(d, function, first, &postorder);
    for (size_t i = postorder.count; i--;)
        decode_block(d, postorder.items[i]);
    VEC_FREE(&postorder);
}

void decode_entry(SpirvDecoder *d)
{
    const SpirvInstruction *function = function_named(d, d->program->interface.function);
    if (!function)
        return;
    emit_call(d, function);
    emit_transfer(d, (RowOp){.run = rows_return}, NULL);
}
