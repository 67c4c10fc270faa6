// Runs loads, stores and atomics: of an invocation's own variables, which are rows, and of bytes.
#include "subgroup.h"

static void fill_rows(const Subgroup *s, const RowOp *op, uint64_t value, const LaneMarks *marks)
{
    uint32_t first = op->number, count = op->number >> 32;
    for (uint32_t row = first; row < first + count; row++) {
        ScalarRow *into = row_at(s, row);
        if (s->active == low_bits(s->size) && !value)
            memset(into->lanes, 0, s->size * sizeof *into->lanes);
        else
            EACH_BIT (lane, s->active)
                into->lanes[lane] = value;
        marks_put(&into->marks, marks, s->active);
    }
}

void rows_forget(Subgroup *s, const RowOp *op)
{
    fill_rows(s, op, 0, &(LaneMarks){{[MARK_TAINT] = s->active}, {[MARK_TAINT] = CAUSE_UNWRITTEN}});
}

void rows_fill(Subgroup *s, const RowOp *op)
{
    fill_rows(s, op, argument_row(s, op, 0)->lanes[s->lowest], &(LaneMarks){0});
}

// A row has one cause for all its lanes, so lanes that another write has since taken it from still
// count as tainted, under that write's cause.
static void blame_unwritten(const Subgroup *s, const RowOp *op, const ScalarRow *variable,
                            uint64_t lanes, LaneMarks *marks)
{
    LaneMarks own = variable->marks;
    uint64_t tainted = own.lanes[MARK_TAINT] & lanes;
    if (tainted && own.cause[MARK_TAINT] >= CAUSE_UNGIVEN) {
        RemarkKind kind =
            own.cause[MARK_TAINT] == CAUSE_UNGIVEN ? REMARK_UNBOUND : REMARK_UNWRITTEN;
        own.cause[MARK_TAINT] = remark_on(s, op->instruction, kind, tainted, NULL);
        EACH_BIT (lane, tainted)
            result_row(s, op, 0)->lanes[lane] = undefined_value(s, op->result_bits);
    }
    marks_add(s, marks, &own, lanes);
}

void rows_load_row(Subgroup *s, const RowOp *op)
{
    const ScalarRow *variable = argument_row(s, op, 0);
    LaneMarks *marks = &result_row(s, op, 0)->marks, before = *marks, loaded = {0};
    rows_copy(s, op);
    if (!(variable->marks.lanes[MARK_TAINT] & s->active))
        return;
    blame_unwritten(s, op, variable, s->active, &loaded);
    *marks = before;
    marks_give(s, op, &loaded);
}

static ScalarRow *own_row(const Subgroup *s, const RowOp *op, uint64_t pointer)
{
    uint64_t row = pointer_step(pointer, 1, op->number);
    return row < s->run->program->variable_rows ? row_at(s, row) : NULL;
}

void rows_load_own(Subgroup *s, const RowOp *op)
{
    const uint64_t *pointers = argument_row(s, op, 0)->lanes;
    uint64_t *out = result_row(s, op, 0)->lanes, lost = 0;
    LaneMarks marks = marks_of_arguments(s, op);
    EACH_BIT (lane, s->active) {
        const ScalarRow *variable = own_row(s, op, pointers[lane]);
        out[lane] = variable ? variable->lanes[lane] : undefined_value(s, op->result_bits);
        if (!variable)
            lost |= lane_bit_of(lane);
        else if (marked_lanes(&variable->marks) >> lane & 1)
            blame_unwritten(s, op, variable, lane_bit_of(lane), &marks);
    }
    remark_on(s, op->instruction, REMARK_WILD_POINTER, lost & ~marks.lanes[MARK_TAINT], &marks);
    marks_give(s, op, &marks);
}

static void note_writer(const Subgroup *s, const RowOp *op, uint64_t row, unsigned lane)
{
    VEC_EACH (output, &s->run->program->outputs)
        if (row - output->row < output->scalars) {
            s->writers[(output->first_writer + row - output->row) * s->size + lane] =
                (OutputWriter){op->instruction + 1, s->last_step};
            return;
        }
}

void rows_store_own(Subgroup *s, const RowOp *op)
{
    const uint64_t *values = argument_row(s, op, 0)->lanes;
    const uint64_t *pointers = argument_row(s, op, 1)->lanes;
    LaneMarks marks = marks_of_arguments(s, op);
    EACH_BIT (lane, s->active) {
        ScalarRow *variable = own_row(s, op, pointers[lane]);
        if (!variable)
            continue;
        variable->lanes[lane] = values[lane];
        marks_put(&variable->marks, &marks, lane_bit_of(lane));
        if (op->variant)
            note_writer(s, op, pointers[lane] + op->number, lane);
    }
}

static const ResourceWindow no_window;

const ResourceWindow *window_of(const Subgroup *s, uint64_t pointer)
{
    uint64_t resource = pointer >> POINTER_RESOURCE_SHIFT;
    uint64_t element = pointer >> POINTER_ELEMENT_SHIFT & POINTER_ELEMENTS;
    if (resource >= FIRST_BOUND_RESOURCE + s->run->program->resources.count)
        return &no_window;
    const ResourceWindows *windows = &s->run->resources[resource];
    return element < windows->count ? &windows->items[element] : &no_window;
}

// One op's accesses, lane after lane.
typedef struct {
    const Subgroup *s;
    const RowOp *op;
    unsigned size;
    LaneMarks marks;
    const ResourceWindow *window; // of the latest, like the offset
    uint64_t offset;
} ByteAccess;

static ByteAccess start_access(const Subgroup *s, const RowOp *op, unsigned bits)
{
    return (ByteAccess){s, op, (bits + 7) / 8, marks_of_arguments(s, op), &no_window, 0};
}

static bool holds(const ResourceWindow *window, uint64_t offset, unsigned size)
{
    return offset < window->size && size <= window->size - offset;
}

static void find_physical(ByteAccess *access, uint64_t address)
{
    if (!holds(access->window, address - access->window->address, access->size)) {
        access->window = &no_window;
        VEC_EACH (window, &access->s->run->physical)
            if (holds(window, address - window->address, access->size))
                access->window = window;
    }
    access->offset = address - access->window->address;
}

// Robust access covers buffers and images, but not push constants, shared memory or physical
// pointers. Nor does it cover an offset that a device may wrap round to the buffer, at 32 bits.
static RemarkKind reason_for_miss(const ByteAccess *access)
{
    const ResourceWindow *window = access->window;
    if (access->op->variant)
        return REMARK_WILD_POINTER;
    if (!window->is_given || !window->is_writable)
        return REMARK_UNBOUND;
    bool wraps =
        access->offset < POINTER_OFFSETS && holds(window, (uint32_t)access->offset, access->size);
    return window->kind == WRITTEN_SHARED || wraps ? REMARK_INDEX : REMARK_OUT_OF_BOUNDS;
}

// NULL if they aren't there, which is remarked on.
static inline uint8_t *find_bytes(ByteAccess *access, uint64_t pointer, unsigned lane)
{
    if (access->op->variant) {
        find_physical(access, pointer + access->op->number);
    } else {
        access->window = window_of(access->s, pointer);
        access->offset = (pointer & POINTER_OFFSETS) + access->op->number;
    }
    if (holds(access->window, access->offset, access->size))
        return access->window->bytes + access->offset;
    remark_on(access->s, access->op->instruction, reason_for_miss(access), lane_bit_of(lane),
              &access->marks);
    return NULL;
}

static void take_shared_marks(ByteAccess *access, unsigned lane)
{
    const Subgroup *s = access->s;
    for (unsigned i = 0; i < access->size; i++)
        for (unsigned kind = 0; kind < MARK_KINDS; kind++) {
            RemarkNumber cause = s->run->shared_causes[access->offset + i][kind];
            if (cause != CAUSE_UNWRITTEN)
                marks_add_cause(s, &access->marks, kind, cause, lane_bit_of(lane));
            else if (!(access->marks.lanes[MARK_TAINT] >> lane & 1))
                remark_on(s, access->op->instruction, REMARK_UNWRITTEN, lane_bit_of(lane),
                          &access->marks);
        }
}

static inline uint64_t read_bytes(ByteAccess *access, const uint8_t *bytes, unsigned lane)
{
    if (!bytes)
        return reason_for_miss(access) == REMARK_OUT_OF_BOUNDS
                   ? 0
                   : undefined_value(access->s, access->op->result_bits);
    if (access->window->kind == WRITTEN_SHARED)
        take_shared_marks(access, lane);
    uint64_t value = 0;
    if (access->size == sizeof(uint32_t)) // a constant size makes this a plain load
        memcpy(&value, bytes, sizeof(uint32_t));
    else
        memcpy(&value, bytes, access->size);
    return value & low_bits(access->op->result_bits);
}

static void write_bytes(const ByteAccess *access, uint8_t *bytes, unsigned lane, uint64_t value)
{
    if (bytes && access->window->is_writable) {
        memcpy(bytes, &value, access->size);
        record_write(access->s, access->op, access->window, access->offset, access->size, lane,
                     &access->marks);
    } else if (access->window->kind != WRITTEN_SHARED) {
        marks_reach_output(access->s, &access->marks, lane, (RemarkNumber[MARK_KINDS]){0});
    }
}

void rows_load(Subgroup *s, const RowOp *op)
{
    const uint64_t *pointers = argument_row(s, op, 0)->lanes;
    uint64_t *out = result_row(s, op, 0)->lanes;
    ByteAccess access = start_access(s, op, op->result_bits);
    EACH_BIT (lane, s->active)
        out[lane] = read_bytes(&access, find_bytes(&access, pointers[lane], lane), lane);
    marks_give(s, op, &access.marks);
}

void rows_store(Subgroup *s, const RowOp *op)
{
    const uint64_t *values = argument_row(s, op, 0)->lanes;
    const uint64_t *pointers = argument_row(s, op, 1)->lanes;
    ByteAccess access = start_access(s, op, op->bits);
    for (uint64_t left = s->active & ~s->helpers; left;) {
        unsigned lane = take_lane(s, &left);
        write_bytes(&access, find_bytes(&access, pointers[lane], lane), lane, values[lane]);
    }
}

void rows_atomic(Subgroup *s, const RowOp *op)
{
    const uint64_t *values = argument_row(s, op, 0)->lanes;
    const uint64_t *pointers = argument_row(s, op, 1)->lanes;
    const uint64_t *comparators = argument_row(s, op, 2)->lanes;
    uint64_t *out = result_row(s, op, 0)->lanes;
    ByteAccess access = start_access(s, op, op->result_bits);
    for (uint64_t left = s->active & ~s->helpers; left;) {
        unsigned lane = take_lane(s, &left);
        uint8_t *bytes = find_bytes(&access, pointers[lane], lane);
        out[lane] = read_bytes(&access, bytes, lane);
        write_bytes(&access, bytes, lane,
                    operate_once(op, s->run->controls, out[lane], values[lane], comparators[lane]));
    }
    EACH_BIT (lane, s->active & s->helpers)
        out[lane] = undefined_value(s, op->result_bits);
    remark_on(s, op->instruction, REMARK_NO_RESULT, s->active & s->helpers, &access.marks);
    marks_give(s, op, &access.marks);
}

void rows_bytes_left(Subgroup *s, const RowOp *op)
{
    const uint64_t *pointers = argument_row(s, op, 0)->lanes;
    LaneMarks marks = marks_of_arguments(s, op);
    EACH_BIT (lane, s->active) {
        const ResourceWindow *window = window_of(s, pointers[lane]);
        uint64_t offset = pointers[lane] & POINTER_OFFSETS;
        result_row(s, op, 0)->lanes[lane] = window->size - MIN(offset, window->size);
        if (!window->is_given)
            remark_on(s, op->instruction, REMARK_UNBOUND, lane_bit_of(lane), &marks);
    }
    marks_give(s, op, &marks);
}
