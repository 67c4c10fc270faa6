// Finds patterns across lanes.
#include "fold.h"

#include <math.h>

#include "base/bits.h"

enum { MOST_RUNS = 4 };

Marks lanes_marks(const Lanes *lanes, uint64_t set)
{
    return (Marks){(lanes->off & set) == set, lanes->changed & set, lanes->differing & set};
}

static bool fold_runs(const Lanes *lanes, Styled *out)
{
    unsigned runs = 0;
    for (unsigned first = 0, end; first < lanes->count; first = end) {
        for (end = first; end < lanes->count && lanes->values[end] == lanes->values[first];)
            end++;
        if (++runs > MOST_RUNS)
            return false;
        if (end - first == lanes->count)
            styled_add(out, ROLE_DIM, " all ");
        else if (end - first == 1)
            styled_printf(out, ROLE_DIM, " %u: ", first);
        else
            styled_printf(out, ROLE_DIM, " %u-%u: ", first, end - 1);
        add_marked(format_cell(lanes->format, lanes->values[first], true).chars, 0,
                   lanes_marks(lanes, low_bits(end - first) << first), out);
    }
    return true;
}

// Each gives the step from lane to lane as text, less its sign.
static bool integer_step(const Lanes *lanes, Cell *size, bool *down)
{
    uint32_t step = lanes->values[1] - lanes->values[0];
    for (unsigned lane = 0; lane < lanes->count; lane++)
        if (lanes->values[lane] != (uint32_t)(lanes->values[0] + lane * step))
            return false;
    *down = (int32_t)step < 0;
    *size = format_cell(FORMAT_UNSIGNED, *down ? -step : step, true);
    return step;
}

static bool float_step(const Lanes *lanes, Cell *size, bool *down)
{
    double start = f32_from_bits(lanes->values[0]);
    double step = (float)(f32_from_bits(lanes->values[1]) - start);
    for (unsigned lane = 0; lane < lanes->count; lane++)
        if (f32_from_bits(lanes->values[lane]) != start + lane * step)
            return false;
    *down = step < 0;
    *size = format_cell(FORMAT_F32, f32_bits(fabs(step)), true);
    return step != 0;
}

static bool fold_count(const Lanes *lanes, Styled *out)
{
    Cell size;
    bool down, integer = lanes->format <= FORMAT_UNSIGNED;
    if (integer ? !integer_step(lanes, &size, &down)
                : lanes->format != FORMAT_F32 || !float_step(lanes, &size, &down))
        return false;
    Text text = {0};
    if (lanes->values[0])
        text_printf(&text, "%s%s %c ", lanes->format == FORMAT_HEX ? "0x" : "",
                    format_cell(lanes->format, lanes->values[0], true).chars, down ? '-' : '+');
    else
        text_add(&text, down ? "-" : "");
    if (strcmp(size.chars, "1") != 0)
        text_printf(&text, "%s×", size.chars);
    text_add(&text, "lane");
    styled_add(out, ROLE_DIM, " = ");
    add_marked(text.chars, 0, lanes_marks(lanes, low_bits(lanes->count)), out);
    text_free(&text);
    return true;
}

bool fold_lanes(const Lanes *lanes, int width, Styled *out)
{
    Styled folded = {0};
    bool uniform = !memcmp(lanes->values, lanes->values + 1, (lanes->count - 1) * sizeof(uint64_t));
    bool found = fold_count(lanes, &folded) || fold_runs(lanes, &folded);
    found = found && (uniform || styled_column(&folded) <= width);
    if (found)
        styled_add_all(out, &folded);
    styled_free(&folded);
    return found;
}
