// Runs the ops that compute: within each lane, and across the subgroup.
#include "subgroup.h"

static uint64_t lanes_holding(const Subgroup *s, const ScalarRow *row, uint64_t value)
{
    uint64_t lanes = 0;
    for (unsigned lane = s->lowest; lane < s->lowest + s->span; lane++)
        lanes |= (uint64_t)(row->lanes[lane] == value) << lane;
    return lanes & s->active;
}

// An operand doesn't matter where it isn't selected, or where the other one decides the result.
static LaneMarks marks_that_matter(const Subgroup *s, const RowOp *op, const ScalarRow *const in[])
{
    LaneMarks marks = {0};
    if (op->operation == DO_SELECT) {
        uint64_t otherwise = lanes_holding(s, in[0], 0);
        marks_add(s, &marks, &in[0]->marks, s->active);
        marks_add(s, &marks, &in[1]->marks, s->active & ~otherwise);
        marks_add(s, &marks, &in[2]->marks, otherwise);
    } else if (op->operation == DO_AND || op->operation == DO_MUL || op->operation == DO_OR) {
        uint64_t decisive = op->operation == DO_OR ? low_bits(op->bits) : 0;
        for (unsigned n = 0; n < 2; n++) {
            // One that only leans on a choice makes the result defined, and leaning likewise.
            const LaneMarks *own = &in[n]->marks, *other = &in[!n]->marks;
            uint64_t decided = lanes_holding(s, in[!n], decisive) & ~other->lanes[MARK_TAINT];
            marks_add_cause(s, &marks, MARK_TAINT, own->cause[MARK_TAINT],
                            own->lanes[MARK_TAINT] & s->active & ~decided);
            marks_add_cause(s, &marks, MARK_LEAN, own->cause[MARK_LEAN],
                            own->lanes[MARK_LEAN] & s->active & (~decided | marked_lanes(other)));
        }
    } else {
        marks = marks_of_arguments(s, op);
    }
    return marks;
}

// Whether a result may be written from the first active lane to the last.
static bool may_write_span(const Subgroup *s, const RowOp *op)
{
    return op->is_local || s->active >> s->lowest == low_bits(s->span);
}

void rows_operation(Subgroup *s, const RowOp *op)
{
    const ScalarRow *rows[MOST_OPERANDS];
    const uint64_t *in[MOST_OPERANDS];
    uint64_t marked = 0, spare[SPIRV_MOST_LANES];
    for (unsigned n = 0; n < MOST_OPERANDS; n++) {
        rows[n] = n < op->arguments ? argument_row(s, op, n) : rows[0];
        in[n] = rows[n]->lanes + s->lowest;
        marked |= marked_lanes(&rows[n]->marks);
    }
    LaneMarks marks = marked & s->active ? marks_that_matter(s, op, rows) : (LaneMarks){0};

    ScalarRow *result = result_row(s, op, 0);
    uint64_t *out = may_write_span(s, op) ? result->lanes : spare;
    uint64_t remarked =
        operate(op, s->run->controls, out + s->lowest, in, s->span) << s->lowest & s->active;
    if (out == spare)
        EACH_BIT (lane, s->active)
            result->lanes[lane] = spare[lane];
    if (remarked) {
        RemarkKind kind = operation_remark(op->operation);
        remark_on(s, op->instruction, kind, remarked, &marks);
        EACH_BIT (lane, kind == REMARK_NO_RESULT ? remarked : 0)
            result->lanes[lane] = undefined_value(s, op->result_bits);
    }
    marks_put(&result->marks, &marks, s->active);
}

void rows_copy(Subgroup *s, const RowOp *op)
{
    const ScalarRow *from = argument_row(s, op, 0);
    ScalarRow *into = result_row(s, op, 0);
    if (may_write_span(s, op))
        memmove(into->lanes + s->lowest, from->lanes + s->lowest, s->span * sizeof *into->lanes);
    else
        EACH_BIT (lane, s->active)
            into->lanes[lane] = from->lanes[lane];
    marks_put(&into->marks, &from->marks, s->active);
}

void give_to_all(const Subgroup *s, const RowOp *op, uint64_t value, const LaneMarks *marks)
{
    ScalarRow *result = result_row(s, op, 0);
    EACH_BIT (lane, s->active)
        result->lanes[lane] = value;
    marks_give(s, op, marks);
}

void rows_undefined(Subgroup *s, const RowOp *op)
{
    LaneMarks marks = {0};
    remark_on(s, op->instruction, op->variant, s->active, &marks);
    give_to_all(s, op, undefined_value(s, op->result_bits), &marks);
}

void rows_remark(Subgroup *s, const RowOp *op)
{
    ScalarRow *result = result_row(s, op, 0);
    uint64_t lanes = s->active & ~lanes_holding(s, argument_row(s, op, 1), 0);
    rows_copy(s, op);
    if (!lanes)
        return;
    LaneMarks marks = {0};
    remark_on(s, op->instruction, op->variant, lanes, &marks);
    marks_add(s, &marks, &result->marks, s->active);
    marks_give(s, op, &marks);
    EACH_BIT (lane, spirv_remark_taints(op->variant) ? lanes : 0)
        result->lanes[lane] = undefined_value(s, op->result_bits);
}

void rows_clock(Subgroup *s, const RowOp *op)
{
    LaneMarks marks = {0};
    remark_on(s, op->instruction, REMARK_CLOCK, s->active, &marks);
    give_to_all(s, op, ++s->run->result->step_count, &marks);
}

void rows_subgroup_size(Subgroup *s, const RowOp *op)
{
    give_to_all(s, op, s->size, &(LaneMarks){0});
}

void rows_lane(Subgroup *s, const RowOp *op)
{
    EACH_BIT (lane, s->active)
        result_row(s, op, 0)->lanes[lane] = lane;
    marks_give(s, op, &(LaneMarks){0});
}

void rows_is_helper(Subgroup *s, const RowOp *op)
{
    EACH_BIT (lane, s->active)
        result_row(s, op, 0)->lanes[lane] = s->helpers >> lane & 1;
    marks_give(s, op, &(LaneMarks){0});
}

void rows_ballot(Subgroup *s, const RowOp *op)
{
    const ScalarRow *votes = argument_row(s, op, 0);
    LaneMarks marks = {0};
    marks_spread(s, &marks, &votes->marks, s->active, s->active);
    uint64_t ayes = s->active & ~lanes_holding(s, votes, 0);
    remark_on(s, op->instruction, REMARK_HELPER, ayes & s->helpers ? s->active : 0, &marks);
    give_to_all(s, op, ayes, &marks);
}

void rows_shuffle(Subgroup *s, const RowOp *op)
{
    const ScalarRow *values = argument_row(s, op, 0), *sources = argument_row(s, op, 1);
    ScalarRow *result = result_row(s, op, 0);
    LaneMarks marks = {0};
    marks_add(s, &marks, &sources->marks, s->active);
    uint64_t missing = 0, helped = 0, marked = marked_lanes(&values->marks);
    EACH_BIT (lane, s->active) {
        uint64_t source = sources->lanes[lane];
        if (source < s->size && s->active >> source & 1) {
            result->lanes[lane] = values->lanes[source];
            helped |= (s->helpers >> source & 1) << lane;
            if (marked >> source & 1)
                marks_spread(s, &marks, &values->marks, lane_bit_of(source), lane_bit_of(lane));
        } else if (op->variant == SHUFFLE_OR_ZERO) {
            result->lanes[lane] = 0;
        } else {
            result->lanes[lane] = undefined_value(s, op->result_bits);
            missing |= lane_bit_of(lane);
        }
    }
    remark_on(s, op->instruction, REMARK_INACTIVE_LANE, missing, &marks);
    if (op->variant != SHUFFLE_IN_QUAD)
        remark_on(s, op->instruction, REMARK_HELPER, helped, &marks);
    marks_give(s, op, &marks);
}

static void scan_cluster(const Subgroup *s, const RowOp *op, uint64_t cluster, LaneMarks *marks)
{
    const ScalarRow *values = argument_row(s, op, 0);
    uint64_t *out = result_row(s, op, 0)->lanes, seen = 0;
    uint64_t total = argument_row(s, op, 1)->lanes[s->lowest];
    bool is_exclusive = op->variant == SpvGroupOperationExclusiveScan;
    EACH_BIT (lane, cluster) {
        uint64_t before = total, value = values->lanes[lane];
        total = seen ? operate_once(op, s->run->controls, total, value, 0) : value;
        out[lane] = is_exclusive ? before : total;
        marks_spread(s, marks, &values->marks, is_exclusive ? seen : seen | lane_bit_of(lane),
                     lane_bit_of(lane));
        seen |= lane_bit_of(lane);
    }
    if (is_exclusive || op->variant == SpvGroupOperationInclusiveScan)
        return;
    EACH_BIT (lane, cluster)
        out[lane] = total;
    marks_spread(s, marks, &values->marks, cluster, cluster);
}

void rows_scan(Subgroup *s, const RowOp *op)
{
    LaneMarks marks = {0};
    unsigned size = op->number ? MIN(op->number, s->size) : s->size;
    for (unsigned first = 0; first < s->size; first += size)
        scan_cluster(s, op, s->active & low_bits(size) << first, &marks);
    if (s->active & s->helpers)
        remark_on(s, op->instruction, REMARK_HELPER, s->active, &marks);
    marks_give(s, op, &marks);
}
