// Finds patterns across lanes.
#include "fold.h"

#include <math.h>

#include "base/bits.h"

enum { MOST_RUNS = 4, SHORTEST_COUNT = 4 };

Marks lanes_marks(const LaneRow *lanes, uint64_t set)
{
    return (Marks){(lanes->off & set) == set, lanes->changed & set, lanes->differing & set};
}

// Lanes from `first` that hold `base + step × lane`, in the arithmetic of the register's format.
typedef struct {
    unsigned first, end;
    uint32_t base, step; // the step has no sign
    bool down;
} Run;

static Run integer_count(const LaneRow *lanes, unsigned first)
{
    uint32_t step = lanes->values[first + 1] - lanes->values[first];
    bool down = (int32_t)step < 0;
    Run run = {first, first, lanes->values[first] - first * step, down ? -step : step, down};
    while (run.end < lanes->count && lanes->values[run.end] == run.base + run.end * step)
        run.end++;
    return run;
}

static Run float_count(const LaneRow *lanes, unsigned first)
{
    double start = f32_from_bits(lanes->values[first]);
    double step = (float)(f32_from_bits(lanes->values[first + 1]) - start);
    float base = (float)(start - first * step);
    Run run = {first, first, f32_bits(base), f32_bits(fabs(step)), step < 0};
    while (run.end < lanes->count && f32_from_bits(lanes->values[run.end]) == base + run.end * step)
        run.end++;
    return run;
}

// The lanes from `first` that count up or down, or else those that are equal, with no step.
static Run find_run(const LaneRow *lanes, unsigned first)
{
    Run run = {first, .end = first};
    if (first + SHORTEST_COUNT <= lanes->count && lanes->format <= FORMAT_UNSIGNED)
        run = integer_count(lanes, first);
    else if (first + SHORTEST_COUNT <= lanes->count && lanes->format == FORMAT_F32)
        run = float_count(lanes, first);
    if (run.step && run.end - first >= SHORTEST_COUNT)
        return run;
    run = (Run){first, .end = first};
    while (run.end < lanes->count && lanes->values[run.end] == lanes->values[first])
        run.end++;
    return run;
}

static void add_formula(DisplayFormat format, Run run, Text *text)
{
    if (run.base)
        text_printf(text, "%s%s %c ", format == FORMAT_HEX ? "0x" : "",
                    format_cell(format, run.base, true).chars, run.down ? '-' : '+');
    else
        text_add(text, run.down ? "-" : "");
    Cell step = format_cell(format == FORMAT_F32 ? format : FORMAT_UNSIGNED, run.step, true);
    if (strcmp(step.chars, "1") != 0)
        text_printf(text, "%s×", step.chars);
    text_add(text, "lane");
}

static void add_run(const LaneRow *lanes, Run run, Styled *out)
{
    unsigned length = run.end - run.first;
    if (length == lanes->count)
        styled_add(out, ROLE_DIM, run.step ? " = " : " all ");
    else if (length == 1)
        styled_printf(out, ROLE_DIM, " %u: ", run.first);
    else
        styled_printf(out, ROLE_DIM, " %u-%u: ", run.first, run.end - 1);
    Text text = {0};
    if (run.step)
        add_formula(lanes->format, run, &text);
    else
        text_add(&text, format_cell(lanes->format, lanes->values[run.first], true).chars);
    add_marked(text.chars, 0, lanes_marks(lanes, low_bits(length) << run.first), out);
    text_free(&text);
}

bool fold_lanes(const LaneRow *lanes, int width, Styled *out)
{
    Run runs[MOST_RUNS];
    unsigned count = 0;
    for (unsigned first = 0; first < lanes->count; first = runs[count++].end) {
        if (count == MOST_RUNS)
            return false;
        runs[count] = find_run(lanes, first);
    }
    Styled folded = {0};
    for (unsigned i = 0; i < count; i++)
        add_run(lanes, runs[i], &folded);
    bool fits = (count == 1 && !runs[0].step) || styled_column(&folded) <= width;
    if (fits)
        styled_add_all(out, &folded);
    styled_free(&folded);
    return fits;
}
