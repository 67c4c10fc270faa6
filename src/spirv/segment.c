// A segment's control flow.
//
// Blocks follow one another, each under `if` the wave is in it, and those that a backward branch
// spans share a loop. Within a block a predicate says which steps run. So there's no dispatcher,
// whose every trip would cost the whole segment on a driver that runs both sides of each branch.
#include "base/bits.h"
#include "segment_writer.h"
#include "spirv/image.h"

// lavapipe 22.3 silently leaves every loop once an invocation has made 65,535 trips in all. Loading
// and saving registers, and one pass through all the steps, come out of that too.
enum { TRIPS_IN_LOOPS = 40000, TRIPS_IN_ONE_PASS = 20000 };

// Hardware has only a watchdog. A trip takes at most about a microsecond, and most are never made.
enum { TRIPS_ON_HARDWARE = 640000 };

// At a barrier, lavapipe's LLVM saves whatever each live value was worked out from, unless that
// value comes from an earlier block. So all but the shortest blocks end before a step that has one.
enum { SHORT_BLOCK_STEPS = 4, MOST_BLOCK_STEPS = 31 };

static SpvId row_variable(SegmentWriter *s, unsigned row)
{
    static const char *const names[] = {"at",         "steps_left",  "trail",          "fault",
                                        "stored_low", "stored_high", "stored_regions", "result"};
    if (!s->rows[row])
        s->rows[row] = spv_variable(s->w, SpvStorageClassPrivate, s->w->u32,
                                    names[MIN(row, ROW_RESULTS)], spv_u32(s->w, 0));
    return s->rows[row];
}

SpvId segment_get(SegmentWriter *s, unsigned row)
{
    return spv_load(s->w, s->w->u32, row_variable(s, row));
}

void segment_set(SegmentWriter *s, unsigned row, SpvId value)
{
    spv_store(s->w, row_variable(s, row), value);
}

SpvId segment_half(SpvWriter *w, SpvId b64, unsigned half)
{
    return spv_extract(w, w->u32, spv_op(w, SpvOpBitcast, spv_vector_type(w, w->u32, 2), b64),
                       half);
}

bool segment_mode_after(const SegmentStep *step, uint32_t *mode)
{
    *mode = step->mode;
    for (size_t i = 0; i < step->part_count; i++)
        if (!lift_mode_after(&step->parts[i], *mode, mode))
            return false;
    return true;
}

// Telling the other lanes of a fault would take barriers, so the wave goes on, and the host looks.
static void note_fault(Emitter *e, const Uop *access, SpvId outside)
{
    (void)access;
    SegmentWriter *s = e->options.hooks.context;
    SpvWriter *w = s->w;
    SpvId left = spv_math_by(w, SpvOpISub, s->left_at_block, s->step_in_block);
    SpvId mark = spv_select(w, w->u32, spv_both(w, outside, e->predicate), left, spv_u32(w, 0));
    segment_set(s, ROW_FAULT, spv_glsl(w, GLSLstd450UMax, w->u32, segment_get(s, ROW_FAULT), mark));
}

// A step with an event leaves the segment, so no later one replaces its results.
static void note_event(Emitter *e, EventKind kind, SpvId value)
{
    SegmentWriter *s = e->options.hooks.context;
    if (s->exit.event_count == SEGMENT_MAX_EVENTS)
        return;
    segment_set(s, ROW_RESULTS + s->exit.event_count, value);
    s->exit.events[s->exit.event_count++] = kind;
}

static void read_image(Emitter *e, const Uop *op, SpvId dwords[EMIT_MAX_PARTS])
{
    const SegmentWriter *s = e->options.hooks.context;
    emit_image(e, op, s->image, 0, dwords);
}

static bool has_op(const SegmentStep *step, UopKind first, UopKind last)
{
    for (size_t i = 0; i < step->part_count; i++)
        VEC_EACH (op, &step->parts[i].ops)
            if (op->kind >= first && op->kind <= last)
                return true;
    return false;
}

static bool has_event(const SegmentStep *step)
{
    return has_op(step, UOP_EVENT, UOP_EVENT);
}

static bool may_hold_barrier(const SegmentStep *step)
{
    return has_op(step, UOP_BALLOT, UOP_SCATTER) || has_op(step, UOP_STORE, UOP_ATOMIC);
}

// The index of the step at `address`, if the wave can go there from step `from` without the host.
static size_t step_reached(const SegmentWriter *s, size_t from, uint64_t address)
{
    uint32_t mode;
    if (!segment_mode_after(&s->steps[from], &mode) || has_event(&s->steps[from]))
        return SIZE_MAX;
    size_t first = address > s->steps[from].address ? from : 0;
    for (size_t i = first; i < s->count && s->steps[i].address <= address; i++)
        if (s->steps[i].address == address && s->steps[i].mode == mode)
            return i;
    return SIZE_MAX;
}

// These two give the value of ROW_AT for going on from the step just written.
static SpvId leave(SegmentWriter *s, uint64_t to, TurnEnd end)
{
    s->exit.to = to;
    s->exit.end = end;
    VEC_PUSH(&s->segment->exits, s->exit);
    return spv_u32(s->w, s->count + s->segment->exits.count - 1);
}

static SpvId go_to(SegmentWriter *s, size_t from, uint64_t address)
{
    size_t index = step_reached(s, from, address);
    return index == SIZE_MAX ? leave(s, address, TURN_GOES_ON) : spv_u32(s->w, index);
}

static SpvId write_successor(SegmentWriter *s, size_t index, EmitFlow flow)
{
    const SegmentStep *step = &s->steps[index];
    switch (flow.op ? flow.op->kind : UOP_KIND_COUNT) {
    case UOP_BRANCH: {
        SpvId taken = go_to(s, index, flow.op->imm);
        return spv_select(s->w, s->w->u32, flow.value, taken, go_to(s, index, step->next));
    }
    case UOP_JUMP:
        for (unsigned half = 0; half < 2; half++)
            segment_set(s, ROW_RESULTS + s->exit.event_count + half,
                        segment_half(s->w, flow.value, half));
        s->exit.jumps = true;
        return leave(s, 0, TURN_GOES_ON);
    case UOP_BARRIER: return leave(s, step->next, TURN_AT_BARRIER);
    case UOP_YIELD: return leave(s, step->next, TURN_YIELDED);
    case UOP_END: return leave(s, step->address, TURN_ENDED);
    default: return go_to(s, index, step->next);
    }
}

static EmitFlow write_step(SegmentWriter *s, const SegmentStep *step)
{
    EmitFlow flow = {0};
    s->exit = (SegmentExit){.from = step->address};
    for (size_t i = 0; i < step->part_count; i++)
        flow = segment_write_traced(s, step, &step->parts[i]);
    return flow;
}

// Whether the wave has steps left, and is at one from `first` up to `end`.
static SpvId is_within(SegmentWriter *s, size_t first, size_t end)
{
    SpvWriter *w = s->w;
    SpvId offset = spv_math_by(w, SpvOpISub, segment_get(s, ROW_AT), first);
    SpvId inside = spv_test_by(w, SpvOpULessThan, offset, end - first);
    return spv_both(w, inside, spv_test_by(w, SpvOpINotEqual, segment_get(s, ROW_LEFT), 0));
}

static SpvId is_among(SegmentWriter *s, SpvId steps)
{
    SpvId bit = spv_math_by(s->w, SpvOpBitwiseAnd, steps, 1U << s->step_in_block);
    return spv_test_by(s->w, SpvOpINotEqual, bit, 0);
}

// The steps of a block share the choice, and an AND of bools is dear for LLVM to compile.
static SpvId lane_takes_step(Emitter *e, SpvId exec_bit)
{
    SegmentWriter *s = e->options.hooks.context;
    return is_among(s, spv_select(s->w, s->w->u32, exec_bit, s->steps_taken, spv_u32(s->w, 0)));
}

static void write_block(SegmentWriter *s, size_t first, size_t end)
{
    SpvWriter *w = s->w;
    SpvConstruct entered = spv_if(w, is_within(s, first, end));
    SpvId at = segment_get(s, ROW_AT), left = segment_get(s, ROW_LEFT);
    SpvId rest = spv_math(w, SpvOpISub, spv_u32(w, end), at);
    SpvId taken = spv_glsl(w, GLSLstd450UMin, w->u32, rest, left);
    SpvId skipped = spv_math_by(w, SpvOpISub, at, first);
    SpvId past_taken = spv_math(w, SpvOpShiftLeftLogical, spv_u32(w, 1), taken);
    s->steps_taken =
        spv_math(w, SpvOpShiftLeftLogical, spv_math_by(w, SpvOpISub, past_taken, 1), skipped);
    s->left_at_block = spv_math(w, SpvOpIAdd, left, skipped);

    EmitFlow flow = {0};
    for (size_t i = first; i < end; i++) {
        s->step_in_block = i - first;
        s->e->predicate = is_among(s, s->steps_taken);
        flow = write_step(s, &s->steps[i]);
    }
    SpvId successor = write_successor(s, end - 1, flow);
    SpvId stopped = spv_math(w, SpvOpIAdd, at, taken);
    segment_set(s, ROW_AT, spv_select(w, w->u32, s->e->predicate, successor, stopped));
    segment_set(s, ROW_LEFT, spv_math(w, SpvOpISub, left, taken));
    spv_end_if(w, entered);
}

static void write_blocks(SegmentWriter *s, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const SegmentStep *step = &s->steps[i];
        size_t length = i + 1 - first;
        if (i + 1 == end || length == MOST_BLOCK_STEPS || segment_flow(step) ||
            (length > SHORT_BLOCK_STEPS && may_hold_barrier(step + 1)) ||
            step_reached(s, i, step->next) != i + 1) {
            write_block(s, first, i + 1);
            first = i + 1;
        }
    }
}

// When the trips run out the wave is still in the loop, so it enters no later block.
static void write_loop(SegmentWriter *s, size_t first, size_t end)
{
    SpvWriter *w = s->w;
    uint64_t trips_before = s->e->trips;
    SpvConstruct loop = spv_loop(w);
    write_blocks(s, first, end);
    SpvId trips_left = spv_math_by(w, SpvOpISub, spv_load(w, w->u32, s->trips_left),
                                   s->e->trips - trips_before + 1);
    spv_store(w, s->trips_left, trips_left);
    SpvId may_go_on = spv_test_by(w, SpvOpSGreaterThan, trips_left, 0);
    spv_break_unless(w, loop, spv_both(w, may_go_on, is_within(s, first, end)));
    spv_end_loop(w, loop);
}

// Where the loop that starts at step `first` ends, with all that overlap it; `first` if none does.
static size_t loop_end(const size_t *goes_back_to, size_t count, size_t first)
{
    size_t end = first;
    for (size_t i = first; i < count; i++)
        if (goes_back_to[i] == first || goes_back_to[i] < end)
            end = i + 1;
    return end;
}

static SpvId write_body(SegmentWriter *s, uint32_t trips)
{
    size_t *goes_back_to = alloc_zeroed(s->count, sizeof *goes_back_to);
    for (size_t i = 0; i < s->count; i++) {
        const Uop *flow = segment_flow(&s->steps[i]);
        bool backwards = flow && flow->kind == UOP_BRANCH && flow->imm <= s->steps[i].address;
        goes_back_to[i] = backwards ? step_reached(s, i, flow->imm) : SIZE_MAX;
    }
    SpvWriter *w = s->w;
    spv_begin_function(w, "segment", w->void_type, NULL, 0);
    SpvId function = w->function->id;
    s->trips_left =
        spv_variable(w, SpvStorageClassFunction, w->u32, "trips_left", spv_u32(w, trips));
    size_t written = 0;
    for (size_t i = 0; i < s->count; i++) {
        size_t end = i < written ? i : loop_end(goes_back_to, s->count, i);
        if (end == i)
            continue;
        write_blocks(s, written, i);
        write_loop(s, i, end);
        written = end;
    }
    write_blocks(s, written, s->count);
    spv_end_function(w, 0);
    free(goes_back_to);
    return function;
}

// Gives the trips that one pass through the steps may take.
static uint64_t write_module(Segment *segment, const SegmentOptions *options,
                             const SegmentStep *steps, size_t count)
{
    *segment = (Segment){.wave_size = options->target.wave_size};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&segment->addresses, steps[i].address);
    SpvWriter w;
    spv_init(&w);
    SegmentWriter s = {
        .w = &w, .segment = segment, .steps = steps, .count = count, .image = options->image};
    s.e = emitter_create(&w, &(EmitOptions){
                                 .target = options->target,
                                 .lowering = options->lowering,
                                 .facts = options->facts,
                                 .arena = options->arena,
                                 .arena_binding = SEGMENT_ARENA_BINDING,
                                 .waves = 1,
                                 .lockstep = true,
                                 .hooks = {.fault = note_fault,
                                           .event = note_event,
                                           .image = read_image,
                                           .predicate_and = lane_takes_step,
                                           .context = &s},
                             });
    SpvId body = write_body(&s, options->on_hardware ? TRIPS_ON_HARDWARE : TRIPS_IN_LOOPS);
    SpvId entry = segment_write_main(&s, body);
    segment->module = spv_finish(&w, entry, (uint32_t[]){segment->wave_size, 1, 1});
    uint64_t trips = s.e->trips;
    emitter_free(s.e);
    spv_free(&w);
    return trips;
}

void segment_build(Segment *segment, const SegmentOptions *options, const SegmentStep *steps,
                   size_t count)
{
    for (; write_module(segment, options, steps, count) > TRIPS_IN_ONE_PASS && count > 1;
         count /= 2)
        segment_free(segment);
}

void segment_free(Segment *segment)
{
    VEC_FREE(&segment->module);
    VEC_FREE(&segment->addresses);
    VEC_FREE(&segment->exits);
    VEC_FREE(&segment->registers);
}
