// A segment's entry point, which loads the rows of the state buffer and saves those it wrote.
//
// Compiling costs far more for each place that touches memory than for anything else. So one loop
// with one access moves all the rows, which shift along a line of variables as on a conveyor.
#include "base/bits.h"
#include "segment_writer.h"

static void list_registers(SegmentWriter *s, bool written)
{
    const Emitter *e = s->e;
    for (unsigned reg = 0; reg < SCALAR_COUNT + VECTOR_COUNT; reg++) {
        bool is_vector = reg >= SCALAR_COUNT;
        unsigned number = is_vector ? reg - SCALAR_COUNT : reg;
        unsigned use = is_vector ? e->vector_use[number] : e->scalar_use[number];
        if (use && written == !!(use & REGISTER_WRITTEN))
            VEC_PUSH(&s->segment->registers, register_location(is_vector, number, 1));
    }
}

// In as many waves as a built-in's x says.
static SpvId lanes_in(SegmentWriter *s, SpvBuiltIn waves)
{
    SpvWriter *w = s->w;
    SpvId x = spv_extract(w, w->u32, spv_builtin(w, waves, spv_vector_type(w, w->u32, 3)), 0);
    return spv_math_by(w, SpvOpIMul, x, s->segment->wave_size);
}

// Loads or stores the first `count` rows, into or from `values`.
static void convey(SegmentWriter *s, SpvId buffer, SpvId *values, size_t count, bool storing)
{
    SpvWriter *w = s->w;
    SpvId stride = lanes_in(s, SpvBuiltInNumWorkgroups);
    SpvId end = spv_math_by(w, SpvOpIMul, stride, count);
    SpvId line[SEGMENT_MAX_ROWS];
    for (size_t i = 0; i < count; i++) {
        line[i] = spv_variable(w, SpvStorageClassFunction, w->u32, "row", spv_u32(w, 0));
        if (storing)
            spv_store(w, line[i], values[i]);
    }
    SpvId cursor = spv_variable(w, SpvStorageClassFunction, w->u32, "cursor", 0);
    spv_store(w, cursor,
              spv_math(w, SpvOpIAdd, lanes_in(s, SpvBuiltInWorkgroupId), emit_lane(s->e)));

    SpvConstruct loop = spv_loop(w);
    SpvId index = spv_load(w, w->u32, cursor);
    spv_break_unless(w, loop, spv_test(w, SpvOpULessThan, index, end));
    SpvId element = spv_buffer_element(w, buffer, 1, index);
    if (storing)
        spv_store(w, element, spv_load(w, w->u32, line[0]));
    for (size_t i = 1; i < count; i++)
        spv_store(w, line[i - 1], spv_load(w, w->u32, line[i]));
    if (!storing)
        spv_store(w, line[count - 1], spv_load(w, w->u32, element));
    spv_store(w, cursor, spv_math(w, SpvOpIAdd, index, stride));
    spv_end_loop(w, loop);

    for (size_t i = 0; !storing && i < count; i++)
        values[i] = spv_load(w, w->u32, line[i]);
}

// The emitter wants scalars set from the highest down.
static void set_registers(SegmentWriter *s, const SpvId *values)
{
    SpvId scalars[SCALAR_COUNT] = {0};
    VEC_EACH (reg, &s->segment->registers) {
        if (reg->in == IN_VECTOR)
            emit_set_vector(s->e, reg->first, *values++);
        else
            scalars[reg->first] = *values++;
    }
    for (unsigned reg = SCALAR_COUNT; reg-- > 0;)
        if (scalars[reg])
            emit_set_scalar(s->e, reg, scalars[reg]);
}

SpvId segment_write_main(SegmentWriter *s, SpvId body)
{
    Segment *segment = s->segment;
    list_registers(s, true);
    segment->written_count = segment->registers.count;
    list_registers(s, false);
    size_t fixed = ROW_RESULTS;
    while (fixed < COUNT_OF(s->rows) && s->rows[fixed])
        fixed++;
    segment->first_register_row = fixed;

    SpvWriter *w = s->w;
    SpvId buffer = spv_storage_buffer(w, SEGMENT_STATE_BINDING, 1, "state");
    SpvId entry = spv_begin_function(w, "main", w->void_type, NULL, 0);
    SpvId values[SEGMENT_MAX_ROWS];
    emit_start(s->e);
    convey(s, buffer, values, fixed + segment->registers.count, false);
    for (unsigned row = 0; row < fixed; row++)
        segment_set(s, row, values[row]);
    set_registers(s, values + fixed);

    spv_call(w, w->void_type, body);

    for (unsigned row = 0; row < fixed; row++)
        values[row] = segment_get(s, row);
    for (size_t i = 0; i < segment->written_count; i++)
        values[fixed + i] = segment_read_register(s, segment->registers.items[i]);
    convey(s, buffer, values, fixed + segment->written_count, true);
    spv_end_function(w, 0);
    return entry;
}
