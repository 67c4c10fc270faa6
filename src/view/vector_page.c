// Vector registers and exports, as registers by lanes.
#include "base/bits.h"
#include "fold.h"
#include "launch/colour.h"

enum { NARROWEST_CELL = 2, LABEL_WIDTH = 4 };

// The columns that all rows share.
typedef struct {
    int name_width, cell_width, spare_rows;
    unsigned first_lane, lane_count;
    bool used; // by some row
} Grid;

static bool is_wide(DisplayFormat format)
{
    return format >= FORMAT_F16 && format != FORMAT_F32;
}

static uint64_t lane_bits(const Wave *wave, unsigned reg, unsigned lane, DisplayFormat format)
{
    uint64_t high = format == FORMAT_F64 && reg + 1 < VGPR_COUNT ? wave->vector[reg + 1][lane] : 0;
    return high << 32 | wave->vector[reg][lane];
}

static uint64_t coverage(const Viewer *viewer, unsigned reg)
{
    return wave_pair(session_wave(viewer->session), REG_COVERAGE + (reg - REG_EXPORT) / 4 * 2);
}

static LaneRow lanes_of(Viewer *viewer, unsigned reg, const Wave *wave)
{
    const Wave *now = session_wave(viewer->session), *before = viewer_wave_before(viewer);
    const Wave *device = viewer_device_wave(viewer);
    LaneRow lanes = {.count = viewer->code.target.wave_size,
                     .off = ~(reg < REG_EXPORT ? viewer_exec(viewer) : coverage(viewer, reg))};
    lanes.format = viewer->vector_formats[reg]
                       ?: register_hint(viewer, OPERAND_VGPR, reg)
                       ?: format_guess(now->vector[reg], lanes.count);
    for (unsigned lane = 0; lane < lanes.count; lane++) {
        uint64_t bits = lane_bits(now, reg, lane, lanes.format), bit = UINT64_C(1) << lane;
        lanes.values[lane] = lane_bits(wave, reg, lane, lanes.format);
        if (before && bits != lane_bits(before, reg, lane, lanes.format))
            lanes.changed |= bit;
        if (device && bits != lane_bits(device, reg, lane, lanes.format))
            lanes.differing |= bit;
    }
    return lanes;
}

static void add_name(Viewer *viewer, unsigned reg, Styled *out)
{
    Text name = {0};
    vector_name(reg, &name);
    styled_add(out, ROLE_VECTOR, name.chars);
    if (viewer->vector_formats[reg])
        styled_printf(out, ROLE_DIM, ".%s", format_names[viewer->vector_formats[reg]]);
    text_free(&name);
}

static void add_cell(const LaneRow *lanes, unsigned lane, int width, bool exact, Styled *out)
{
    add_marked(format_cell(lanes->format, lanes->values[lane], exact).chars, width,
               lanes_marks(lanes, UINT64_C(1) << lane), out);
}

static int widest_cell(const LaneRow *lanes, unsigned first, unsigned end, bool exact)
{
    int widest = 0;
    for (unsigned lane = first; lane < MIN(end, lanes->count); lane++)
        widest =
            MAX(widest, (int)strlen(format_cell(lanes->format, lanes->values[lane], exact).chars));
    return widest;
}

// ---- One register with all its lanes, exactly.

void render_all_lanes(Viewer *viewer, unsigned reg, int width, Styled *out)
{
    const Wave *device = viewer_device_wave(viewer);
    LaneRow sides[2] = {lanes_of(viewer, reg, session_wave(viewer->session))};
    sides[1] = device ? lanes_of(viewer, reg, device) : sides[0];
    int cell = 1 + MAX(widest_cell(&sides[0], 0, MAX_LANES, true),
                       widest_cell(&sides[1], 0, MAX_LANES, true));
    unsigned per_line = 16;
    while (per_line > 1 && USE_WIDTH + LABEL_WIDTH + (int)per_line * (cell + 1) > width)
        per_line /= 2;
    if (!out->open)
        add_name(viewer, reg, out);
    styled_end_line(out);
    for (unsigned first = 0; first < sides[0].count; first += per_line) {
        for (int side = 0; side < (sides[0].differing >> first & low_bits(per_line) ? 2 : 1);
             side++) {
            styled_link(out, LINK_REGISTER, LINK_VECTOR + reg);
            if (side)
                styled_printf(out, ROLE_ERROR, "%*s", USE_WIDTH + LABEL_WIDTH, "gpu");
            else
                styled_printf(out, ROLE_DIM, "%*u:", USE_WIDTH + LABEL_WIDTH - 1, first);
            for (unsigned lane = first; lane < first + per_line; lane++)
                add_cell(&sides[side], lane, cell, true, out);
            styled_end_line(out);
        }
    }
}

// ---- Many registers, a line each.

// Values too long for the grid carry their own lane numbers. Two that differ need every digit.
static void add_labelled(const LaneRow sides[2], int side, unsigned first, int width, Styled *out)
{
    const LaneRow *lanes = &sides[side];
    uint64_t wanted = lanes->differing ? lanes->differing : low_bits(lanes->count);
    if (wanted >> first)
        wanted &= ~low_bits(first);
    EACH_BIT (lane, wanted) {
        if (styled_column(out) > width)
            break;
        styled_printf(out, ROLE_DIM, " %u: ", (unsigned)lane);
        add_cell(lanes, lane,
                 MAX(widest_cell(&sides[0], lane, lane + 1, true),
                     widest_cell(&sides[1], lane, lane + 1, true)),
                 true, out);
    }
}

static void add_lanes(const LaneRow sides[2], int side, Grid *grid, int width, Styled *out)
{
    const LaneRow *lanes = &sides[side];
    if (!lanes->differing && fold_lanes(lanes, width - styled_column(out), out))
        return;
    if (lanes->differing || is_wide(lanes->format)) {
        add_labelled(sides, side, grid->first_lane, width, out);
        return;
    }
    grid->used = true;
    for (unsigned n = 0; n < grid->lane_count; n++)
        add_cell(lanes, grid->first_lane + n, grid->cell_width + 1, false, out);
}

// Takes the rows that it needs from the grid's spare ones.
static bool unfolds(Viewer *viewer, unsigned reg, const LaneRow *lanes, Grid *grid, int width)
{
    if (viewer->folds[reg] != FOLD_IF_NO_ROOM || grid->spare_rows <= 0)
        return viewer->folds[reg] == FOLD_NEVER;
    Styled trial = {0};
    bool wanted = grid->lane_count < lanes->count && !lanes->differing &&
                  !fold_lanes(lanes, width - USE_WIDTH - grid->name_width, &trial);
    if (wanted) {
        render_all_lanes(viewer, reg, width, &trial);
        grid->spare_rows -= (int)trial.lines.count - 1;
    }
    styled_free(&trial);
    return wanted && grid->spare_rows >= 0;
}

static void add_row(Viewer *viewer, const RegisterRow *row, Grid *grid, int width, Styled *out)
{
    const Wave *device = viewer_device_wave(viewer);
    LaneRow sides[2] = {lanes_of(viewer, row->reg, session_wave(viewer->session))};
    sides[1] = device ? lanes_of(viewer, row->reg, device) : sides[0];
    styled_link(out, LINK_REGISTER, LINK_VECTOR + row->reg);
    add_use(row, out);
    add_name(viewer, row->reg, out);
    Marks marks = {.changed = sides[0].changed, .differs = sides[0].differing};
    styled_add(out, marks_role(marks), marks_sign(marks));
    if (unfolds(viewer, row->reg, &sides[0], grid, width)) {
        render_all_lanes(viewer, row->reg, width, out);
        return;
    }
    bool beside = sides[0].differing || (device && (row->written || sides[0].changed));
    for (int side = 0; side < 1 + beside; side++) {
        if (side) {
            styled_link(out, LINK_REGISTER, LINK_VECTOR + row->reg);
            styled_printf(out, marks.differs ? ROLE_ERROR : ROLE_GOOD, "%*s", USE_WIDTH + 3, "gpu");
        }
        styled_pad(out, USE_WIDTH + grid->name_width);
        add_lanes(sides, side, grid, width, out);
        styled_end_line(out);
    }
}

static void add_unlike(RegisterRows *rows, const Viewer *viewer, const Wave *other)
{
    const Wave *wave = session_wave(viewer->session);
    size_t size = viewer->code.target.wave_size * sizeof(uint32_t);
    for (unsigned reg = 0; other && reg < VECTOR_COUNT; reg++)
        if (memcmp(wave->vector[reg], other->vector[reg], size) != 0)
            rows_add(rows, reg);
}

static void list_rows(Viewer *viewer, RegisterRows *rows)
{
    static const uint32_t zeros[MAX_LANES];
    const Wave *wave = session_wave(viewer->session);
    rows->count = 0;
    add_unlike(rows, viewer, viewer_device_wave(viewer));
    rows_add_operands(rows, viewer, OPERAND_VGPR);
    add_unlike(rows, viewer, viewer_wave_before(viewer));
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++)
        if (reg >= REG_EXPORT ? coverage(viewer, reg)
                              : viewer->code.outline.uses_vector[reg] ||
                                    memcmp(wave->vector[reg], zeros, sizeof zeros) != 0)
            rows_add(rows, reg);
}

// Shows as many lanes as fit, and among them the selected one.
static void fit_lanes(Viewer *viewer, int width, Grid *grid)
{
    int lanes = viewer->code.target.wave_size, lane = viewer_lane(viewer);
    int fit = (width - USE_WIDTH - grid->name_width) / (grid->cell_width + 2);
    grid->lane_count = fit = MAX(1, MIN(fit, lanes));
    grid->first_lane = MIN(viewer->session->lane == NO_LANE ? lane : lane / fit * fit, lanes - fit);
}

static Grid make_grid(Viewer *viewer, const RegisterRows *rows, int width)
{
    Grid grid = {.name_width = 4, .cell_width = NARROWEST_CELL};
    Styled scrap = {0};
    for (const RegisterRow *row = rows->rows; row < rows->rows + rows->count; row++) {
        styled_clear(&scrap);
        add_name(viewer, row->reg, &scrap);
        grid.name_width = MAX(grid.name_width, styled_column(&scrap) + 1);
    }
    // Wider cells show fewer lanes, and so maybe other ones.
    for (int tried = 0; tried != grid.cell_width;) {
        tried = grid.cell_width;
        fit_lanes(viewer, width, &grid);
        for (unsigned i = 0; i < rows->count && tried == grid.cell_width; i++) {
            LaneRow lanes = lanes_of(viewer, rows->rows[i].reg, session_wave(viewer->session));
            styled_clear(&scrap);
            if (is_wide(lanes.format) || lanes.differing ||
                fold_lanes(&lanes, width - USE_WIDTH - grid.name_width, &scrap))
                continue;
            unsigned end = grid.first_lane + grid.lane_count;
            grid.cell_width = MAX(tried, widest_cell(&lanes, grid.first_lane, end, false));
        }
    }
    styled_free(&scrap);
    return grid;
}

static void add_lane_numbers(Viewer *viewer, const Grid *grid, Styled *out)
{
    styled_printf(out, ROLE_DIM, "%-*s", USE_WIDTH + grid->name_width,
                  grid->used ? "   lane" : "   reg  lanes");
    for (int lane = grid->first_lane;
         grid->used && lane < (int)(grid->first_lane + grid->lane_count); lane++) {
        bool on = viewer_exec(viewer) >> lane & 1, selected = lane == viewer->session->lane;
        styled_repeat(out, ROLE_PLAIN, " ", grid->cell_width - 1 - (lane > 9));
        styled_printf(out,
                      selected ? ROLE_KEY
                      : on     ? ROLE_LANES
                               : ROLE_DIM,
                      "%s%d%s", selected ? "▶" : " ", lane, on ? " " : "·");
    }
    styled_end_line(out);
}

// ---- What a pixel shader's targets get.

static void add_colour(Viewer *viewer, unsigned target, int width, Styled *out)
{
    const Wave *wave = session_wave(viewer->session);
    ColourFormat format = colour_format(&viewer->session->launch, target);
    uint64_t exported = coverage(viewer, REG_EXPORT + 4 * target);
    uint64_t alive = exported & wave_pair(wave, REG_SURVIVORS);
    if (!format || !alive)
        return;
    styled_printf(out, ROLE_DIM, "%*smrt%u gets, as %s:\n", USE_WIDTH, "", target,
                  colour_format_names[format]);
    EACH_BIT (channel, colour_channels(format)) {
        LaneRow lanes = {
            .count = viewer->code.target.wave_size, .format = FORMAT_F32, .off = ~alive};
        EACH_BIT (lane, alive)
            lanes.values[lane] = f32_bits(
                colour_value(viewer->code.target.arch, format, wave, target, channel, lane));
        styled_printf(out, ROLE_VECTOR, "%*s%c ", USE_WIDTH + 2, "", "rgba"[channel]);
        if (!fold_lanes(&lanes, width - styled_column(out), out))
            add_labelled((LaneRow[]){lanes, lanes}, 0, viewer_lane(viewer), width, out);
        styled_end_line(out);
    }
}

static void add_pixels(Viewer *viewer, int width, Styled *out)
{
    uint64_t exported = 0;
    for (unsigned target = 0; target <= EXPORT_NULL; target++) {
        exported |= coverage(viewer, REG_EXPORT + 4 * target);
        add_colour(viewer, target, width, out);
    }
    const Wave *wave = session_wave(viewer->session);
    uint64_t alive = wave_pair(wave, REG_SURVIVORS);
    if (!exported && alive && wave->status != WAVE_ENDED)
        return;
    styled_printf(out, ROLE_MASK, "%*ssurvivors ", USE_WIDTH, "");
    render_strip((Strip){alive, .lanes = viewer->code.target.wave_size}, width - styled_column(out),
                 out);
    styled_end_line(out);
}

static void vector_render(Viewer *viewer, int width, Styled *out)
{
    RegisterRows rows;
    list_rows(viewer, &rows);
    Grid grid = make_grid(viewer, &rows, width);
    grid.spare_rows = viewer->vector_rows - 1 - (int)rows.count;
    Styled body = {0};
    for (const RegisterRow *row = rows.rows; row < rows.rows + rows.count; row++)
        add_row(viewer, row, &grid, width, &body);
    add_lane_numbers(viewer, &grid, out);
    styled_add_all(out, &body);
    styled_free(&body);
    if (viewer->session->launch.stage == STAGE_PIXEL)
        add_pixels(viewer, width, out);
}

static void vector_caption(Viewer *viewer, Styled *out)
{
    RegisterRows rows;
    rows.count = 0;
    add_unlike(&rows, viewer, viewer_device_wave(viewer));
    add_state_caption(viewer, rows.count, out);
}

const Page vector_page = {"VGPRs", .render = vector_render, .caption = vector_caption,
                          .heading_rows = 1};
