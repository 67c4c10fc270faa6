// LOAD micro-ops. A load reads whole aligned words and shifts them into place. It needs no branch,
// since zeros lie past the end of every buffer, and a lane that mustn't load is pointed at those.
#include <stdio.h>

#include "spirv/lower.h"

enum { MOST_WITHOUT_LOOP = 3 }; // words

static SpvId result_type(SpvWriter *w, unsigned dwords)
{
    return dwords > 4 ? spv_array_type(w, w->u32, dwords) : spv_vector_type(w, w->u32, dwords);
}

// The dword that starts `shift` bits into `low`. Two shifts, because one by 32 is undefined.
static SpvId funnel(SpvWriter *w, SpvId low, SpvId high, SpvId shift)
{
    SpvId rest = spv_math_by(w, SpvOpBitwiseXor, shift, 31);
    high = spv_math(w, SpvOpShiftLeftLogical, spv_math_by(w, SpvOpShiftLeftLogical, high, 1), rest);
    return spv_math(w, SpvOpBitwiseOr, spv_math(w, SpvOpShiftRightLogical, low, shift), high);
}

// Each place in a module that reads memory is dear to compile, so many words go through one, in a
// loop that passes them down a line of variables.
static void read_words(Emitter *e, Space space, SpvId index, unsigned count, SpvId *words)
{
    SpvWriter *w = e->w;
    if (count <= MOST_WITHOUT_LOOP) {
        for (unsigned n = 0; n < count; n++)
            words[n] = spv_load(
                w, w->u32, space_word(e, space, n ? spv_math_by(w, SpvOpIAdd, index, n) : index));
        return;
    }
    SpvId line[EMIT_MAX_PARTS + 1];
    for (unsigned n = 0; n < count; n++)
        line[n] = spv_variable(w, SpvStorageClassFunction, w->u32, "word", spv_u32(w, 0));
    CountedLoop loop = begin_counted_loop(w, "n");
    for (unsigned n = 1; n < count; n++)
        spv_store(w, line[n - 1], spv_load(w, w->u32, line[n]));
    spv_store(w, line[count - 1],
              spv_load(w, w->u32, space_word(e, space, spv_math(w, SpvOpIAdd, index, loop.count))));
    end_counted_loop(w, loop, spv_test_by(w, SpvOpULessThan, loop.count, count - 1));
    for (unsigned n = 0; n < count; n++)
        words[n] = spv_load(w, w->u32, line[n]);
}

static SpvId load_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    Access access = *(const Access *)detail;
    unsigned count = (access.bytes + 3) / 4;
    SpvParam params[] = {{address_type(e, access.space), "address", 0},
                         {w->bool_type, "enabled", 0}};
    spv_begin_function(w, name, result_type(w, count), params, COUNT_OF(params));
    SpvId zeros = spv_u32(
        w, access.space == SPACE_LDS && e->options.lds_is_shared ? e->options.arena->lds.size : 0);
    SpvId offset =
        spv_select(w, w->u32, params[1].id, locate(e, access.space, params[0].id).offset, zeros);
    SpvId index = spv_math_by(w, SpvOpShiftRightLogical, offset, 2);
    SpvId shift = spv_math_by(w, SpvOpIMul, spv_math_by(w, SpvOpBitwiseAnd, offset, 3), 8);

    SpvId words[EMIT_MAX_PARTS + 1] = {0}, dwords[EMIT_MAX_PARTS] = {0};
    read_words(e, access.space, index, access.bytes == 1 ? 1 : count + 1, words);
    for (unsigned n = 0; n < count; n++)
        dwords[n] = access.bytes == 1 ? spv_math(w, SpvOpShiftRightLogical, words[0], shift)
                                      : funnel(w, words[n], words[n + 1], shift);
    if (access.bytes < 4)
        dwords[0] = spv_math_by(w, SpvOpBitwiseAnd, dwords[0], low_bits(8 * access.bytes));
    if (count == 1)
        return spv_end_function(w, dwords[0]);
    return spv_end_function(
        w, spv_op_words(w, SpvOpCompositeConstruct, result_type(w, count), dwords, count));
}

void lower_load(Emitter *e, const Uop *op, SpvId on, SpvId dwords[EMIT_MAX_PARTS])
{
    SpvWriter *w = e->w;
    unsigned count = (op->access.bytes + 3) / 4;
    char name[32];
    snprintf(name, sizeof name, "%s_load_b%u", space_name(op->access.space), 8 * op->access.bytes);
    SpvId function = helper(e, name, load_body, &op->access);
    SpvId loaded = spv_call(w, result_type(w, count), function, emit_arg(e, op, ACCESS_ADDRESS),
                            on ? on : spv_bool(w, true));
    for (unsigned n = 0; n < count; n++)
        dwords[n] = count == 1 ? loaded : spv_extract(w, w->u32, loaded, n);
    e->state->fenced = 0;
    e->trips += count + 1 > MOST_WITHOUT_LOOP ? count + 1 : 0;
}
