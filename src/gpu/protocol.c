// Reads a batch's requests back.
#include "protocol.h"

#include "base/bits.h"

const void *request_take(const uint8_t **cursor, size_t size)
{
    const void *part = *cursor;
    *cursor += round_up(size, REQUEST_ALIGNMENT);
    return part;
}

Dispatch request_take_compile(const uint8_t **cursor)
{
    const CompileRequest *request = TAKE(CompileRequest, 1);
    Dispatch dispatch = {
        .shader = {.word_count = request->word_count,
                   .constant_count = request->constant_count,
                   .subgroup_size = request->subgroup_size},
        .binding_count = request->binding_count,
        .push_size = request->push_size,
    };
    dispatch.shader.words = TAKE(uint32_t, request->word_count);
    dispatch.shader.entry = TAKE(char, request->entry_bytes);
    dispatch.shader.constants = TAKE(SpecConstant, request->constant_count);
    dispatch.bindings = TAKE(Binding, request->binding_count);
    return dispatch;
}

Dispatch request_take_dispatch(const uint8_t **cursor)
{
    const DispatchRequest *request = TAKE(DispatchRequest, 1);
    Dispatch dispatch = {.binding_count = request->binding_count, .push_size = request->push_size};
    memcpy(dispatch.groups, request->groups, sizeof dispatch.groups);
    dispatch.bindings = TAKE(Binding, request->binding_count);
    dispatch.push = TAKE(uint8_t, request->push_size);
    return dispatch;
}

Draw request_take_draw(const uint8_t **cursor)
{
    Draw draw = *TAKE(Draw, 1);
    for (unsigned stage = 0; stage < DRAW_STAGES; stage++)
        draw.stages[stage] = request_take_compile(cursor).shader;
    draw.resources = request_take_dispatch(cursor);
    draw.calls = TAKE(DrawCall, draw.call_count);
    return draw;
}
