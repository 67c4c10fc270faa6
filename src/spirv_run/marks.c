// Remarks, the marks that carry them from value to value, and the records of steps and writes.
#include "subgroup.h"

enum { MOST_KEPT_WORDS = 1 << 26, MOST_KEPT_STEPS = 1 << 21, MOST_KEPT_WRITES = 1 << 22 };

static const struct {
    bool taints;
    const char *text;
} remarks[] = {
#define X(name, taints, text) {taints, text},
    SPIRV_REMARKS(X)
#undef X
};

bool spirv_remark_taints(RemarkKind kind)
{
    return remarks[kind].taints;
}

const char *spirv_remark_text(RemarkKind kind)
{
    return remarks[kind].text;
}

static SpirvRemark *remark_at(const Subgroup *s, RemarkNumber number)
{
    return &s->run->result->remarks.items[number - 1];
}

// Most floats come from some Fma, and most of a pixel's masks count helpers. Any other says more.
static int interest_of(const Subgroup *s, RemarkNumber number)
{
    RemarkKind kind = remark_at(s, number)->kind;
    return kind == REMARK_FMA ? 0 : kind == REMARK_HELPER ? 1 : 2;
}

void marks_add_cause(const Subgroup *s, LaneMarks *into, unsigned kind, RemarkNumber cause,
                     uint64_t lanes)
{
    if (!lanes || !cause)
        return;
    if (!into->lanes[kind] ||
        (kind == MARK_LEAN && interest_of(s, into->cause[kind]) < interest_of(s, cause)))
        into->cause[kind] = cause;
    into->lanes[kind] |= lanes;
}

void marks_add(const Subgroup *s, LaneMarks *into, const LaneMarks *from, uint64_t lanes)
{
    for (unsigned kind = 0; kind < MARK_KINDS; kind++)
        marks_add_cause(s, into, kind, from->cause[kind], from->lanes[kind] & lanes);
}

void marks_spread(const Subgroup *s, LaneMarks *into, const LaneMarks *from, uint64_t sources,
                  uint64_t lanes)
{
    for (unsigned kind = 0; kind < MARK_KINDS; kind++)
        if (from->lanes[kind] & sources)
            marks_add_cause(s, into, kind, from->cause[kind], lanes);
}

LaneMarks marks_of_arguments(const Subgroup *s, const RowOp *op)
{
    LaneMarks marks = {0};
    for (unsigned n = 0; n < op->arguments; n++)
        if (marked_lanes(&argument_row(s, op, n)->marks) & s->active)
            marks_add(s, &marks, &argument_row(s, op, n)->marks, s->active);
    return marks;
}

void marks_give(const Subgroup *s, const RowOp *op, const LaneMarks *marks)
{
    for (unsigned n = 0; n < op->results; n++)
        marks_put(&result_row(s, op, n)->marks, marks, s->active);
}

void marks_reach_output(const Subgroup *s, const LaneMarks *marks, unsigned lane,
                        RemarkNumber causes[MARK_KINDS])
{
    for (unsigned kind = 0; kind < MARK_KINDS; kind++) {
        const LaneMarks *source = marks->lanes[kind] >> lane & 1 ? marks : &s->steering;
        causes[kind] = source->lanes[kind] >> lane & 1 ? source->cause[kind] : 0;
        if (causes[kind])
            remark_at(s, causes[kind])->reaches_output = true;
    }
}

// Once the list is full, further places share the first remark of their kind.
static RemarkNumber number_remark(const Subgroup *s, SpirvRemark remark)
{
    SpirvResult *result = s->run->result;
    uint64_t key = (uint64_t)remark.instruction << 8 | remark.kind;
    RemarkNumber number = (uintptr_t)map_get(&s->run->remarks, key);
    if (!number && result->remarks.count >= CAUSE_UNGIVEN - 1 - COUNT_OF(remarks))
        number = (uintptr_t)map_get(&s->run->remarks, key |= (uint64_t)UINT32_MAX << 8);
    if (number)
        return number;
    VEC_PUSH(&result->remarks, remark);
    map_put(&s->run->remarks, key, (void *)result->remarks.count);
    return result->remarks.count;
}

RemarkNumber remark_on(const Subgroup *s, uint32_t instruction, RemarkKind kind, uint64_t lanes,
                       LaneMarks *marks)
{
    if (!lanes)
        return 0;
    uint32_t invocation = s->number * s->size + __builtin_ctzll(lanes);
    RemarkNumber number = number_remark(s, (SpirvRemark){kind, instruction, invocation, false});
    if (marks)
        marks_add_cause(s, marks, remarks[kind].taints ? MARK_TAINT : MARK_LEAN, number, lanes);
    return number;
}

void record_write(const Subgroup *s, const RowOp *op, const ResourceWindow *window, uint64_t offset,
                  uint32_t size, unsigned lane, const LaneMarks *marks)
{
    SpirvResult *result = s->run->result;
    RemarkNumber causes[MARK_KINDS];
    if (window->kind == WRITTEN_SHARED) {
        for (unsigned kind = 0; kind < MARK_KINDS; kind++) {
            causes[kind] = marks->lanes[kind] >> lane & 1 ? marks->cause[kind] : 0;
            for (uint32_t i = 0; i < size; i++)
                s->run->shared_causes[offset + i][kind] = causes[kind];
        }
    } else {
        marks_reach_output(s, marks, lane, causes);
    }
    if (!s->run->launch->keeps_writes)
        return;
    result->lacks_writes |= result->writes.count == MOST_KEPT_WRITES;
    if (!result->lacks_writes)
        VEC_PUSH(&result->writes,
                 (SpirvWrite){window->kind, window->index, offset, size, op->instruction,
                              s->number * s->size + lane, s->last_step, causes[MARK_TAINT],
                              causes[MARK_LEAN]});
}

static void keep_words(Words *values, const Subgroup *s, const ScalarRow *row, unsigned shift)
{
    uint32_t *words = values->items + values->count;
    for (unsigned lane = 0, size = s->size; lane < size; lane++)
        words[lane] = row->lanes[lane] >> shift;
    values->count += s->size;
}

void rows_keep(Subgroup *s, const RowOp *op)
{
    if (!s->run->launch->keeps_steps)
        return;
    SpirvResult *result = s->run->result;
    size_t words = (size_t)op->arguments * s->size * (op->bits > 32 ? 2 : 1);
    result->lacks_steps |=
        result->values.count + words > MOST_KEPT_WORDS || result->steps.count == MOST_KEPT_STEPS;
    if (result->lacks_steps)
        return;
    LaneMarks marks = marks_of_arguments(s, op);
    s->last_step = result->steps.count;
    VEC_PUSH(&result->steps,
             (SpirvStep){
                 .instruction = op->instruction,
                 .id = s->run->program->module->instructions.items[op->instruction].result,
                 .subgroup = s->number,
                 .occurrence = s->occurrences[op->number]++,
                 .active = s->active,
                 .tainted = marks.lanes[MARK_TAINT],
                 .leaning = marks.lanes[MARK_LEAN],
                 .taint = marks.cause[MARK_TAINT],
                 .lean = marks.cause[MARK_LEAN],
                 .scalars = op->arguments,
                 .bits = op->bits,
                 .kind = op->variant,
                 .values = result->values.count,
             });
    VEC_RESERVE(&result->values, result->values.count + words);
    for (unsigned n = 0; n < op->arguments; n++)
        for (unsigned shift = 0; shift < op->bits; shift += 32)
            keep_words(&result->values, s, argument_row(s, op, n), shift);
}
