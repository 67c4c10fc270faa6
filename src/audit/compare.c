// Finding where a trial's runs differ from the interpreter's.
#include "base/bits.h"
#include "batch.h"

typedef struct {
    const AuditBatch *batch;
    const Results *results;
    const Run *run;
    AuditComparison *comparison;
    bool is_wrong;
} Comparer;

static void note(Comparer *c, Difference difference)
{
    AuditComparison *comparison = c->comparison;
    c->is_wrong = true;
    if (!comparison->run)
        comparison->run = c->run;
    if (comparison->run == c->run)
        VEC_PUSH(&comparison->differences, difference);
}

// Where a mask is a bool, a lane that is off runs no scalar code. That shows only if it's read.
static bool sees_scalars(const Comparer *c, unsigned lane)
{
    Rows *before = rows_of(c->batch, &c->results->before, c->run);
    bool any_on = false;
    for (unsigned other = 0; other < c->batch->threads; other++)
        any_on |= before[other][ROW_EXEC];
    return before[lane][ROW_EXEC] || !any_on;
}

static bool is_tolerated(const Comparer *c, unsigned row, unsigned lane, const uint32_t *expected,
                         const uint32_t *actual)
{
    const Inst *inst = &c->batch->trials.items[c->run->trial]->subject;
    ErrorBound error_bound = c->run->error_bound[lane];
    if (row >= ROW_VGPRS && row < ROW_MASKS)
        return is_within_leeway(inst, V_WINDOW + row - ROW_VGPRS, error_bound, expected, actual);
    return error_bound.any;
}

static void compare_row(Comparer *c, unsigned row)
{
    const Results *results = c->results;
    unsigned after = ROW_AFTER + row;
    for (unsigned lane = 0; lane < c->batch->threads; lane++) {
        const uint32_t *expected = &rows_of(c->batch, &results->expected, c->run)[lane][after],
                       *actual = &rows_of(c->batch, &results->actual, c->run)[lane][after];
        if (*expected == *actual || (row != ROW_TRIAL && row < ROW_VGPRS && !sees_scalars(c, lane)))
            continue;
        if (row != ROW_TRIAL && is_tolerated(c, row, lane, expected, actual))
            c->comparison->tolerated++;
        else if (!results->plain.state.count ||
                 rows_of(c->batch, &results->plain, c->run)[lane][after] != *actual)
            return note(c,
                        (Difference){{IN_VECTOR, row, 1}, *expected, *actual, UINT64_C(1) << lane});
    }
}

static void compare_slice(Comparer *c)
{
    const Results *results = c->results;
    const uint32_t *expected = slice_of(&results->expected, c->run->slice),
                   *actual = slice_of(&results->actual, c->run->slice);
    for (unsigned word = 0; word < SLICE_WORDS; word++)
        if (expected[word] != actual[word] &&
            (!results->plain.data.count ||
             slice_of(&results->plain, c->run->slice)[word] != actual[word]))
            return note(c, (Difference){{IN_MEMORY, word, 4}, expected[word], actual[word], 1});
}

AuditComparison compare_trial(const AuditBatch *batch, size_t trial, const Results *results)
{
    AuditComparison comparison = {0};
    VEC_EACH (run, &batch->runs) {
        if (run->trial != trial)
            continue;
        Comparer comparer = {batch, results, run, &comparison};
        // Nothing else means anything in a lane that didn't get to the end.
        compare_row(&comparer, ROW_TRIAL);
        bool ended = !comparer.is_wrong;
        for (unsigned row = ROW_END; ended && --row > ROW_TRIAL;)
            compare_row(&comparer, row);
        if (ended && run->slice)
            compare_slice(&comparer);
        comparison.runs++;
        comparison.wrong_runs += comparer.is_wrong;
    }
    return comparison;
}
