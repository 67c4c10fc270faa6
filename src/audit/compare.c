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

static bool is_tolerated(const Comparer *c, unsigned row, unsigned lane, const uint32_t *right,
                         const uint32_t *given)
{
    const Inst *inst = &c->batch->trials.items[c->run->trial]->subject;
    ErrorBound error_bound = c->run->error_bound[lane];
    if (row >= ROW_VGPRS && row < ROW_MASKS)
        return is_within_leeway(inst, V_WINDOW + row - ROW_VGPRS, error_bound, right, given);
    return error_bound.any;
}

static void compare_row(Comparer *c, unsigned row)
{
    const Results *results = c->results;
    unsigned after = ROW_AFTER + row;
    for (unsigned lane = 0; lane < c->batch->threads; lane++) {
        const uint32_t *right = &rows_of(c->batch, &results->right, c->run)[lane][after],
                       *given = &rows_of(c->batch, &results->given, c->run)[lane][after];
        if (*right == *given || (row != ROW_TRIAL && row < ROW_VGPRS && !sees_scalars(c, lane)))
            continue;
        if (row != ROW_TRIAL && is_tolerated(c, row, lane, right, given))
            c->comparison->tolerated++;
        else if (!results->plain.state.count ||
                 rows_of(c->batch, &results->plain, c->run)[lane][after] != *given)
            return note(c, (Difference){false, row, lane, *right, *given});
    }
}

static void compare_slice(Comparer *c)
{
    const Results *results = c->results;
    const uint32_t *right = slice_of(&results->right, c->run->slice),
                   *given = slice_of(&results->given, c->run->slice);
    for (unsigned word = 0; word < SLICE_WORDS; word++)
        if (right[word] != given[word] &&
            (!results->plain.data.count ||
             slice_of(&results->plain, c->run->slice)[word] != given[word]))
            return note(c, (Difference){true, word, 0, right[word], given[word]});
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
