// A module's functions: their instructions and structured control flow.
#include "spirv/writer.h"

SpvId spv_begin_function(SpvWriter *w, const char *name, SpvId result_type, SpvParam *params,
                         size_t count)
{
    SpvId signature[1 + count];
    signature[0] = result_type;
    for (size_t i = 0; i < count; i++)
        signature[1 + i] = params[i].type;
    SpvId type = spv_declare(w, SpvOpTypeFunction, 0, signature, 1 + count);

    SpvFunction *function = NEW(SpvFunction);
    function->id = spv_id(w);
    function->block = spv_id(w);
    function->outer = w->function;
    w->function = function;
    spv_name(w, function->id, name);
    spv_append(&function->head, SpvOpFunction,
               SPV_WORDS(result_type, function->id, SpvFunctionControlMaskNone, type));
    for (SpvParam *param = params; count--; param++) {
        param->id = spv_id(w);
        spv_name(w, param->id, param->name);
        spv_append(&function->head, SpvOpFunctionParameter, SPV_WORDS(param->type, param->id));
    }
    spv_append(&function->head, SpvOpLabel, SPV_WORDS(function->block));
    return function->id;
}

SpvId spv_end_function(SpvWriter *w, SpvId result)
{
    SpvFunction *function = w->function;
    SpvId id = function->id;
    spv_append(&function->body, result ? SpvOpReturnValue : SpvOpReturn, &result, result != 0);
    spv_append(&function->body, SpvOpFunctionEnd, NULL, 0);
    spv_join(&w->functions, &function->head);
    spv_join(&w->functions, &function->body);
    w->function = function->outer;
    free(function);
    return id;
}

SpvId spv_op_words(SpvWriter *w, SpvOp op, SpvId type, const uint32_t *operands, size_t count)
{
    Words *body = &w->function->body;
    VEC_RESERVE(body, body->count + 3 + count);
    uint32_t *words = body->items + body->count;
    words[0] = (3 + count) << SpvWordCountShift | op;
    words[1] = type;
    words[2] = spv_id(w);
    for (size_t i = 0; i < count; i++)
        words[3 + i] = operands[i];
    body->count += 3 + count;
    return words[2];
}

SpvId spv_call_words(SpvWriter *w, SpvId type, SpvId function, const SpvId *args, size_t count)
{
    SpvId operands[1 + count];
    operands[0] = function;
    for (size_t i = 0; i < count; i++)
        operands[1 + i] = args[i];
    return spv_op_words(w, SpvOpFunctionCall, type, operands, 1 + count);
}

SpvId spv_load(SpvWriter *w, SpvId type, SpvId pointer)
{
    return spv_op(w, SpvOpLoad, type, pointer);
}

void spv_store(SpvWriter *w, SpvId pointer, SpvId value)
{
    spv_do(w, SpvOpStore, pointer, value);
}

SpvId spv_buffer_element(SpvWriter *w, SpvId buffer, unsigned dwords, SpvId index)
{
    SpvId element = spv_vector_type(w, w->u32, dwords);
    SpvId pointer = spv_pointer_type(w, SpvStorageClassStorageBuffer, element);
    return spv_op(w, SpvOpAccessChain, pointer, buffer, spv_u32(w, 0), index);
}

SpvId spv_select(SpvWriter *w, SpvId type, SpvId condition, SpvId if_true, SpvId if_false)
{
    return spv_op(w, SpvOpSelect, type, condition, if_true, if_false);
}

SpvId spv_extract(SpvWriter *w, SpvId type, SpvId composite, uint32_t index)
{
    return spv_op(w, SpvOpCompositeExtract, type, composite, index);
}

SpvId spv_math(SpvWriter *w, SpvOp op, SpvId a, SpvId b)
{
    return spv_op(w, op, w->u32, a, b);
}

SpvId spv_math_by(SpvWriter *w, SpvOp op, SpvId a, uint32_t b)
{
    return spv_math(w, op, a, spv_u32(w, b));
}

SpvId spv_test(SpvWriter *w, SpvOp op, SpvId a, SpvId b)
{
    return spv_op(w, op, w->bool_type, a, b);
}

SpvId spv_test_by(SpvWriter *w, SpvOp op, SpvId a, uint32_t b)
{
    return spv_test(w, op, a, spv_u32(w, b));
}

SpvId spv_both(SpvWriter *w, SpvId a, SpvId b)
{
    return a && b ? spv_test(w, SpvOpLogicalAnd, a, b) : a | b;
}

SpvId spv_not(SpvWriter *w, SpvId a)
{
    return spv_op(w, SpvOpLogicalNot, w->bool_type, a);
}

void spv_barrier(SpvWriter *w, SpvScope scope)
{
    SpvId who = spv_u32(w, scope);
    SpvId semantics =
        spv_u32(w, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask |
                       SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsImageMemoryMask);
    spv_do(w, SpvOpControlBarrier, who, who, semantics);
}

void spv_label(SpvWriter *w, SpvId label)
{
    spv_do(w, SpvOpLabel, label);
    w->function->block = label;
}

static void go_on_at(SpvWriter *w, SpvId target, SpvId label)
{
    spv_do(w, SpvOpBranch, target);
    spv_label(w, label);
}

static SpvConstruct new_construct(SpvWriter *w)
{
    w->bound += 3;
    return (SpvConstruct){w->bound - 3, w->bound - 2, w->bound - 1};
}

static SpvConstruct begin_if(SpvWriter *w, SpvId condition, bool has_else)
{
    SpvConstruct construct = new_construct(w);
    spv_do(w, SpvOpSelectionMerge, construct.merge, SpvSelectionControlMaskNone);
    spv_do(w, SpvOpBranchConditional, condition, construct.head,
           has_else ? construct.next : construct.merge);
    spv_label(w, construct.head);
    return construct;
}

SpvConstruct spv_if(SpvWriter *w, SpvId condition)
{
    return begin_if(w, condition, false);
}

SpvConstruct spv_if_else(SpvWriter *w, SpvId condition)
{
    return begin_if(w, condition, true);
}

void spv_else(SpvWriter *w, SpvConstruct construct)
{
    go_on_at(w, construct.merge, construct.next);
}

void spv_end_if(SpvWriter *w, SpvConstruct construct)
{
    go_on_at(w, construct.merge, construct.merge);
}

static SpvConstruct begin_loop(SpvWriter *w, SpvLoopControlMask control)
{
    SpvConstruct loop = new_construct(w);
    SpvId body = spv_id(w);
    go_on_at(w, loop.head, loop.head);
    spv_do(w, SpvOpLoopMerge, loop.merge, loop.next, control);
    go_on_at(w, body, body);
    return loop;
}

SpvConstruct spv_loop(SpvWriter *w)
{
    return begin_loop(w, SpvLoopControlDontUnrollMask);
}

SpvConstruct spv_plain_loop(SpvWriter *w)
{
    return begin_loop(w, SpvLoopControlMaskNone);
}

void spv_break_unless(SpvWriter *w, SpvConstruct loop, SpvId condition)
{
    SpvId rest = spv_id(w);
    spv_do(w, SpvOpBranchConditional, condition, rest, loop.merge);
    spv_label(w, rest);
}

void spv_end_loop(SpvWriter *w, SpvConstruct loop)
{
    go_on_at(w, loop.next, loop.next);
    go_on_at(w, loop.head, loop.merge);
}

void spv_end_loop_while(SpvWriter *w, SpvConstruct loop, SpvId condition)
{
    go_on_at(w, loop.next, loop.next);
    spv_do(w, SpvOpBranchConditional, condition, loop.head, loop.merge);
    spv_label(w, loop.merge);
}
