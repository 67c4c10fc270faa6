// Every buffer and the group's LDS, one after another, with the device's copy beside them.
#include <stdio.h>

#include "base/bits.h"
#include "registers.h"

enum { LONGEST_NAME = 8, MOST_CELLS = 16 };

typedef struct {
    const char *name;
    Space space;
    uint64_t address, size;
    uint32_t fill;
    size_t first_row; // its title
} Region;

typedef struct {
    VEC(Region) regions;
    size_t rows;
    int label_width, cell_width;
    unsigned step, per_row; // bytes in a cell, and in a row
} Layout;

static void add_region(Layout *layout, Region region)
{
    int width = snprintf(NULL, 0, "%.*s[%llu]", LONGEST_NAME, region.name,
                         (unsigned long long)region.size / 4);
    layout->label_width = MAX(layout->label_width, width);
    VEC_PUSH(&layout->regions, region);
}

static void add_buffers(Layout *layout, const Launch *launch, bool users)
{
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->kind != BUFFER_CODE && (buffer->kind == BUFFER_USER) == users)
            add_region(layout, (Region){buffer->name, SPACE_GLOBAL, buffer->address & ADDRESS_MASK,
                                        .size = buffer->size, .fill = buffer->fill});
}

static Layout lay_out(const Viewer *viewer, int width)
{
    static const int cell_widths[FORMAT_COUNT] = {11, 9, 12, 11, 20, 12, 14, 36, 36};
    const Launch *launch = &viewer->session->launch;
    Layout layout = {.cell_width = cell_widths[viewer->memory_format],
                     .step = viewer->memory_format == FORMAT_F64 ? 8 : 4};
    add_buffers(&layout, launch, true);
    if (viewer_shows_lds(viewer))
        add_region(&layout, (Region){"lds", SPACE_LDS, .size = launch->lds_bytes});
    add_buffers(&layout, launch, false);

    int room = width - layout.label_width;
    room = viewer_device(viewer) ? (room - (int)strlen(" gpu:")) / 2 : room;
    unsigned cells = MOST_CELLS;
    while (cells > 1 && (int)cells * (layout.cell_width + 1) > room)
        cells /= 2;
    layout.per_row = cells * layout.step;
    VEC_EACH (region, &layout.regions) {
        region->first_row = layout.rows;
        layout.rows += 1 + (region->size + layout.per_row - 1) / layout.per_row;
    }
    return layout;
}

static uint64_t read_cell(const Machine *machine, const Region *region, uint64_t offset,
                          unsigned size)
{
    uint64_t bits = 0;
    size = MIN(size, region->size - offset);
    if (region->space == SPACE_LDS)
        memcpy(&bits, machine->lds + offset, size);
    else
        memory_read(machine->memory, region->address + offset, &bits, size);
    return bits;
}

static bool was_written(const RecentSteps *recent, Space space, uint64_t address, unsigned size)
{
    VEC_EACH (touch, &recent->touches)
        if (touch->writes && touch->space == space && touch->address < address + size &&
            address < touch->address + touch->size)
            return true;
    return false;
}

// What suits a row, leaving aside what was never written.
static DisplayFormat guess_row(const Machine *machine, const Layout *layout, const Region *region,
                               uint64_t start)
{
    uint32_t values[MOST_CELLS];
    size_t count = 0;
    for (uint64_t at = start; at < MIN(start + layout->per_row, region->size); at += layout->step) {
        values[count] = read_cell(machine, region, at, layout->step);
        count += values[count] != region->fill;
    }
    return format_guess(values, count);
}

static void add_cells(Viewer *viewer, const Layout *layout, const Region *region, uint64_t start,
                      bool of_device, Styled *out)
{
    const Machine *machine = viewer->session->machine, *device = viewer_device(viewer);
    DisplayFormat guess = guess_row(machine, layout, region, start);
    int end = styled_column(out) + layout->per_row / layout->step * (layout->cell_width + 1);
    for (uint64_t at = start; at < MIN(start + layout->per_row, region->size); at += layout->step) {
        uint64_t ours = read_cell(machine, region, at, layout->step);
        uint64_t theirs = device ? read_cell(device, region, at, layout->step) : ours;
        uint32_t dword = ours;
        Marks marks = {.changed = was_written(viewer_trail(viewer), region->space,
                                              region->address + at, layout->step),
                       .differs = ours != theirs};
        DisplayFormat format = viewer->memory_format
                                   ?: dword == region->fill && dword ? format_guess(&dword, 1)
                                                                     : guess;
        add_marked(format_cell(format, of_device ? theirs : ours, marks.differs).chars,
                   layout->cell_width, marks, out);
    }
    if (device && !of_device)
        styled_pad(out, end);
}

// A long one keeps its end, where names such as constants1 and constants2 differ.
static void add_short_name(const char *name, Styled *out)
{
    size_t length = strlen(name);
    if (length <= LONGEST_NAME)
        styled_add(out, ROLE_ADDRESS, name);
    else
        styled_printf(out, ROLE_ADDRESS, "%.*s…%s", LONGEST_NAME - 3, name, name + length - 2);
}

static void memory_row(Viewer *viewer, int width, size_t row, Styled *out)
{
    Layout layout = lay_out(viewer, width);
    if (!layout.regions.count) {
        styled_add(out, ROLE_DIM, "There are no buffers, and the code uses no LDS.\n");
        return;
    }
    const Region *region = &VEC_LAST(&layout.regions);
    while (region->first_row > row)
        region--;
    if (row == region->first_row) {
        styled_add(out, ROLE_HEADING, region->name);
        render_buffer_use(viewer, region->name, out);
        styled_printf(out, ROLE_DIM, "  %llu bytes", (unsigned long long)region->size);
        if (region->space == SPACE_GLOBAL)
            styled_printf(out, ROLE_DIM, " at 0x%llx", (unsigned long long)region->address);
    } else {
        uint64_t start = (row - region->first_row - 1) * layout.per_row;
        add_short_name(region->name, out);
        styled_printf(out, ROLE_ADDRESS, "[%llu]", (unsigned long long)(start / layout.step));
        styled_pad(out, layout.label_width);
        add_cells(viewer, &layout, region, start, false, out);
        if (viewer_device(viewer)) {
            styled_add(out, ROLE_DIM, " gpu:");
            add_cells(viewer, &layout, region, start, true, out);
        }
    }
    styled_end_line(out);
    VEC_FREE(&layout.regions);
}

static size_t memory_count(Viewer *viewer, int width)
{
    Layout layout = lay_out(viewer, width);
    VEC_FREE(&layout.regions);
    return MAX(layout.rows, 1);
}

// Where the last step read or wrote.
static int64_t memory_home(Viewer *viewer, int width)
{
    const RecentSteps *recent = viewer_trail(viewer);
    if (!recent->touches.count)
        return NO_ROW;
    const Touch *touch = recent->touches.items;
    Layout layout = lay_out(viewer, width);
    int64_t row = NO_ROW;
    VEC_EACH (region, &layout.regions)
        if (region->space == touch->space && touch->address - region->address < region->size)
            row = region->first_row + 1 + (touch->address - region->address) / layout.per_row;
    VEC_FREE(&layout.regions);
    return row;
}

static void memory_caption(Viewer *viewer, Styled *out)
{
    if (viewer->memory_format)
        styled_add(out, ROLE_DIM, format_names[viewer->memory_format]);
    else if (viewer->session->invented)
        styled_add(out, ROLE_INVENTED, "invented");
}

const Page memory_page = {"Memory", .count = memory_count, .render_row = memory_row,
                          .home = memory_home, .caption = memory_caption};
