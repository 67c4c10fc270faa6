// Runs branches, calls and barriers. Of the lanes that wait in a function, the earliest go next.
#include "subgroup.h"

void subgroup_activate(Subgroup *s, uint64_t lanes)
{
    s->active = lanes;
    s->lowest = __builtin_ctzll(lanes);
    s->span = 64 - __builtin_clzll(lanes) - s->lowest;
}

static void resume(Subgroup *s, WaitingLanes waiting)
{
    subgroup_activate(s, waiting.lanes);
    s->next = s->run->program->ops.items + waiting.target;
    if (s->run->result->step_count >= s->run->turn_ends)
        s->status = SUBGROUP_PAUSED;
}

// A frame's waiting lanes are sorted with the earliest last. No lane is in two entries.
static void wait_at(Subgroup *s, uint32_t target, uint64_t lanes)
{
    unsigned first = s->frames[s->depth].first_waiting, at = s->waiting_count;
    while (at > first && s->waiting[at - 1].target < target)
        at--;
    if (at > first && s->waiting[at - 1].target == target) {
        s->waiting[at - 1].lanes |= lanes;
        return;
    }
    for (unsigned i = s->waiting_count++; i > at; i--)
        s->waiting[i] = s->waiting[i - 1];
    s->waiting[at] = (WaitingLanes){target, lanes};
}

static void go_on(Subgroup *s, const RowOp *op)
{
    s->run->result->step_count += op->cost;
    while (s->waiting_count == s->frames[s->depth].first_waiting) {
        if (!s->depth) {
            s->status = SUBGROUP_ENDED;
            return;
        }
        WaitingLanes returned = s->frames[s->depth--].returned;
        if (returned.lanes) {
            resume(s, returned);
            return;
        }
    }
    resume(s, s->waiting[--s->waiting_count]);
}

static uint32_t target_for(const BranchCase *cases, uint32_t count, uint64_t value)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (cases[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return cases[low < count && cases[low].value == value ? low : count].target;
}

// No value carries such a remark, and any output may change with it.
static void remark_on_flow(const Subgroup *s, const RowOp *op, RemarkKind kind, uint64_t lanes)
{
    RemarkNumber number = remark_on(s, op->instruction, kind, lanes, NULL);
    if (number)
        s->run->result->remarks.items[number - 1].reaches_output = true;
}

static void note_steering(Subgroup *s, const RowOp *op, const LaneMarks *marks)
{
    remark_on_flow(s, op, REMARK_TAINTED_BRANCH, marks->lanes[MARK_TAINT] & s->active);
    marks_add_cause(s, &s->steering, MARK_LEAN, marks->cause[MARK_LEAN],
                    marks->lanes[MARK_LEAN] & s->active);
}

void rows_branch(Subgroup *s, const RowOp *op)
{
    const BranchCase *cases = s->run->program->cases.items + (uint32_t)op->number;
    if (!op->arguments) {
        wait_at(s, cases->target, s->active);
        go_on(s, op);
        return;
    }
    const ScalarRow *selector = argument_row(s, op, 0);
    if (marked_lanes(&selector->marks) & s->active)
        note_steering(s, op, &selector->marks);
    for (uint64_t left = s->active; left;) {
        unsigned first = __builtin_ctzll(left);
        uint64_t value = selector->lanes[first], alike = 0;
        for (unsigned lane = first, end = s->lowest + s->span; lane < end; lane++)
            alike |= (uint64_t)(selector->lanes[lane] == value) << lane;
        wait_at(s, target_for(cases, op->number >> 32, value), alike & left);
        left &= ~alike;
    }
    go_on(s, op);
}

void rows_call(Subgroup *s, const RowOp *op)
{
    const SpirvProgram *program = s->run->program;
    if (s->depth + 1 == MOST_CALL_DEPTH) {
        fail(s->run->error, ERROR_UNCHECKED, "the module's calls nest more than %d deep",
             MOST_CALL_DEPTH - 2);
        s->status = SUBGROUP_FAILED;
        return;
    }
    s->frames[++s->depth] = (CallFrame){{op + 1 - program->ops.items, 0}, s->waiting_count};
    s->run->result->step_count += op->cost;
    resume(s, (WaitingLanes){program->cases.items[op->number].target, s->active});
}

void rows_return(Subgroup *s, const RowOp *op)
{
    s->frames[s->depth].returned.lanes |= s->active;
    if (s->depth <= 1)
        s->alive &= ~s->active;
    go_on(s, op);
}

void rows_demote(Subgroup *s, const RowOp *op)
{
    (void)op;
    s->discarded |= s->active & ~s->helpers;
    s->helpers |= s->active;
}

void rows_kill(Subgroup *s, const RowOp *op)
{
    rows_demote(s, op);
    s->alive &= ~s->active;
    go_on(s, op);
}

void rows_unreachable(Subgroup *s, const RowOp *op)
{
    remark_on_flow(s, op, REMARK_UNREACHABLE, s->active);
    s->alive &= ~s->active;
    go_on(s, op);
}

// As on GPUs, a subgroup has arrived when any of its lanes has.
void rows_barrier(Subgroup *s, const RowOp *op)
{
    if (s->active != s->alive)
        remark_on(s, op->instruction, REMARK_DIVERGENT_BARRIER, s->active, &s->steering);
    if (op->variant)
        remark_on(s, op->instruction, REMARK_UNORDERED_SHARED, s->active, &s->steering);
    s->status = SUBGROUP_AT_BARRIER;
}
