// Shows an id's values: bools as a strip, numbers folded or else lane by lane.
#include "id_values.h"

#include <inttypes.h>

#include "base/bits.h"
#include "fold.h"

enum { LEAST_ROOM = 28, VALUE_COLUMN = 44, INDENT = 4 };

void id_values_take(IdValues *values, unsigned lane, const SpirvResult *result,
                    const SpirvStep *step, unsigned step_lane)
{
    if (!(step->active >> step_lane & 1))
        return;
    values->ran |= UINT64_C(1) << lane;
    values->tainted |= (step->tainted >> step_lane & 1) << lane;
    values->scalars = step->scalars;
    values->bits = step->bits;
    values->kind = step->kind;
    for (unsigned n = 0; n < MIN(step->scalars, MOST_SCALARS_SHOWN); n++)
        values->values[n][lane] = spirv_step_value(result, step, n, step_lane);
}

// Modules keep floats in integers, as registers do, so an integer's looks decide.
static DisplayFormat format_of(const IdValues *values)
{
    if (values->kind == SCALAR_FLOAT)
        return values->bits == 64 ? FORMAT_F64 : values->bits == 16 ? FORMAT_F16 : FORMAT_F32;
    uint32_t words[MOST_SCALARS_SHOWN * MAX_LANES] = {0};
    size_t count = 0;
    bool has_top_bit = false; // a mask, more likely than a negative number
    for (unsigned n = 0; n < MIN(values->scalars, MOST_SCALARS_SHOWN); n++)
        EACH_BIT (lane, values->ran & ~values->tainted)
            has_top_bit |= (words[count++] = values->values[n][lane]) >> 31;
    DisplayFormat guess = format_guess(words, count);
    return guess == FORMAT_SIGNED && has_top_bit && values->kind == SCALAR_UINT ? FORMAT_HEX
                                                                                : guess;
}

static void print_scalar(const IdValues *values, DisplayFormat format, uint64_t bits, bool exact,
                         Text *text)
{
    if (values->bits == 1) {
        text_add(text, bits ? "true" : "false");
    } else if (values->bits == 64 && format != FORMAT_F64) {
        text_printf(text, bits < 1000000 ? "%" PRIu64 : "0x%" PRIx64, bits);
    } else {
        Cell cell = format_cell(format, bits, exact);
        text_printf(text, "%s%.*s", format == FORMAT_HEX ? "0x" : "", (int)strcspn(cell.chars, ","),
                    cell.chars);
    }
}

static void add_lane(const IdValues *values, unsigned lane, bool exact, Marks marks, Styled *out)
{
    Text text = {0};
    DisplayFormat format = format_of(values);
    for (unsigned n = 0; n < MIN(values->scalars, MOST_SCALARS_SHOWN); n++) {
        text_add(&text, n ? ", " : values->scalars > 1 ? "(" : "");
        print_scalar(values, format, values->values[n][lane], exact, &text);
    }
    text_add(&text, values->scalars > MOST_SCALARS_SHOWN ? ", ...)"
                    : values->scalars > 1                ? ")"
                                                         : "");
    add_marked(values->tainted >> lane & 1 ? "undefined" : text.chars, 0, marks, out);
    text_free(&text);
}

static bool is_the_same_in_all(const IdValues *values)
{
    unsigned first = __builtin_ctzll(values->ran);
    for (unsigned n = 0; n < MIN(values->scalars, MOST_SCALARS_SHOWN); n++)
        EACH_BIT (lane, values->ran)
            if (values->values[n][lane] != values->values[n][first])
                return false;
    return !values->tainted || values->tainted == values->ran;
}

static bool add_folded(const IdValues *values, unsigned lanes, int width, Styled *out)
{
    if (values->scalars > 1 || values->bits != 32 || values->tainted ||
        values->ran != low_bits(lanes))
        return false;
    LaneRow row = {.count = lanes,
                   .format = format_of(values),
                   .off = values->off,
                   .differing = values->differing};
    memcpy(row.values, values->values[0], sizeof row.values);
    return fold_lanes(&row, width - styled_column(out), out);
}

// From the selected lane, or else the first that matters. Two that differ need every digit.
static void add_each(const Viewer *viewer, const IdValues *values, int width, Styled *out)
{
    int selected = viewer->session->lane;
    uint64_t wanted = selected == NO_LANE && values->differing ? values->differing : values->ran;
    if (selected != NO_LANE && wanted >> selected)
        wanted &= ~low_bits(selected);
    Styled cell = {0};
    EACH_BIT (lane, wanted) {
        styled_clear(&cell);
        styled_printf(&cell, ROLE_DIM, " %u: ", (unsigned)lane);
        Marks marks = {.off = values->off >> lane & 1, .differs = values->differing >> lane & 1};
        add_lane(values, lane, values->differing, marks, &cell);
        if (wanted & low_bits(lane) && styled_column(out) + styled_column(&cell) >= width) {
            styled_add(out, ROLE_DIM, "…");
            break;
        }
        styled_add_all(out, &cell);
    }
    styled_free(&cell);
}

static void add_values(const Viewer *viewer, const IdValues *values, int width, Styled *out)
{
    unsigned lanes = viewer->code.target.wave_size;
    if (values->bits == 1 && values->scalars == 1 && !values->tainted) {
        // A small group has few lanes, and each should have a cell.
        unsigned used = round_up(MAX_LANES - __builtin_clzll(values->ran), 8);
        Strip strip = {.lanes = MIN(used, lanes), .differing = values->differing};
        EACH_BIT (lane, values->ran)
            strip.on |= (values->values[0][lane] & 1) << lane;
        styled_add(out, ROLE_PLAIN, " ");
        render_counted_strip(strip, width - styled_column(out), out);
    } else if (is_the_same_in_all(values)) {
        if (values->ran == low_bits(lanes))
            styled_add(out, ROLE_DIM, " all ");
        else if (__builtin_popcountll(values->ran) == 1)
            styled_printf(out, ROLE_DIM, " %d: ", __builtin_ctzll(values->ran));
        else
            styled_printf(out, ROLE_DIM, " in %d lanes: ", __builtin_popcountll(values->ran));
        add_lane(values, __builtin_ctzll(values->ran), true, (Marks){.differs = values->differing},
                 out);
    } else if (!add_folded(values, lanes, width, out)) {
        add_each(viewer, values, width, out);
    }
}

int render_id_values(const Viewer *viewer, const IdValues *values, const char *comment, int width,
                     Styled *out)
{
    if (!values->ran || !values->scalars)
        return 0;
    bool is_blank = styled_column(out) < INDENT;
    int column = is_blank ? INDENT : MAX(styled_column(out) + 2, MIN(VALUE_COLUMN, width / 2));
    if (!is_blank && width - column < LEAST_ROOM) {
        styled_finish(out);
        column = INDENT;
    }
    styled_pad(out, column);
    styled_add(out, ROLE_DIM, comment);
    styled_keep_whole(out);
    add_values(viewer, values, width, out);
    return column;
}
