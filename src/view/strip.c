// Lane masks, drawn as strips of lanes.
#include "base/bits.h"
#include "registers.h"

typedef struct {
    unsigned per_cell, per_group; // lanes; there is a gap between groups
} Scale;

static Scale scale_for(unsigned lanes, int width)
{
    static const Scale scales[] = {{1, 8}, {1, 16}, {1, 64}, {2, 16}, {2, 64}, {4, 64}, {8, 64}};
    const Scale *scale = scales;
    while (scale < &scales[COUNT_OF(scales) - 1] &&
           (int)(lanes / scale->per_cell + (lanes - 1) / scale->per_group) > width)
        scale++;
    return *scale;
}

static const char *glyph_for(uint64_t on, uint64_t cell)
{
    if (!on || on == cell)
        return on ? "■" : "·";
    if (__builtin_popcountll(cell) > 2)
        return "▒";
    return on == (cell & -cell) ? "◧" : "◨";
}

static void add_cell(Strip strip, unsigned lane, uint64_t cell, Styled *out)
{
    uint64_t on = strip.on & cell;
    Role role = strip.differing & cell ? ROLE_DIFFERS
                : strip.changed & cell ? ROLE_CHANGED
                : on                   ? ROLE_LANES
                                       : ROLE_DIM;
    unsigned depth = !on && strip.waits ? strip.waits[lane] : 0;
    if (depth)
        styled_printf(out, ROLE_MASK, "%c", depth > 9 ? '+' : '0' + depth);
    else
        styled_add(out, role, glyph_for(on, cell));
}

void render_strip(Strip strip, int width, Styled *out)
{
    Scale scale = scale_for(strip.lanes, width);
    for (unsigned lane = 0; lane < strip.lanes; lane += scale.per_cell) {
        if (lane && lane % scale.per_group == 0)
            styled_add(out, ROLE_PLAIN, " ");
        add_cell(strip, lane, low_bits(scale.per_cell) << lane, out);
    }
}

void render_counted_strip(Strip strip, int width, Styled *out)
{
    bool squeezed = scale_for(strip.lanes, width).per_cell > 1;
    render_strip(strip, squeezed ? width - (int)strlen(" 64") : width, out);
    if (squeezed)
        styled_printf(out, ROLE_DIM, " %2d", __builtin_popcountll(strip.on));
}

void render_lane_ruler(unsigned lanes, int width, Styled *out)
{
    Scale scale = scale_for(lanes, width);
    int start = styled_column(out);
    for (unsigned lane = 0; lane < lanes; lane += 8 * scale.per_cell) {
        styled_pad(out, start + lane / scale.per_cell + lane / scale.per_group);
        styled_printf(out, ROLE_DIM, "%u", lane);
    }
    styled_pad(out, start + lanes / scale.per_cell + (lanes - 1) / scale.per_group);
}

enum { NAME_WIDTH = 5, NOTE_WIDTH = 8 };

static void add_mask(Strip strip, const char *name, Role role, int width, Styled *out)
{
    styled_printf(out, role, "%-*s", NAME_WIDTH, name);
    render_strip(strip, width - NAME_WIDTH - NOTE_WIDTH, out);
}

static void add_notes(Viewer *viewer, unsigned reg, Strip strip, int width, Styled *out)
{
    const Wave *wave = session_wave(viewer->session), *before = viewer_wave_before(viewer);
    const Wave *device = viewer_device_wave(viewer);
    int start = styled_column(out);
    if (reg == REG_EXEC) {
        styled_printf(out, ROLE_HEADING, " %d", __builtin_popcountll(strip.on));
        styled_printf(out, ROLE_DIM, "/%u", strip.lanes);
    } else {
        uint32_t scc = wave->scalar[REG_SCC];
        bool differs = device && device->scalar[REG_SCC] != scc;
        bool changed = before && before->scalar[REG_SCC] != scc;
        styled_add(out, ROLE_HEADING, " SCC ");
        styled_printf(out,
                      differs   ? ROLE_DIFFERS
                      : changed ? ROLE_CHANGED
                                : ROLE_PLAIN,
                      "%u%s", scc,
                      differs   ? "≠"
                      : changed ? "*"
                                : "");
    }
    int digits = strip.lanes / 4;
    if (start + NOTE_WIDTH + 3 + digits > width)
        return;
    styled_pad(out, start + NOTE_WIDTH);
    styled_printf(out, ROLE_DIM, " %s 0x%0*llx", reg == REG_EXEC ? "exec" : "vcc ", digits,
                  (unsigned long long)strip.on);
}

// Compilers use VCC as two more scalar registers. The line keeps its length, for what follows.
static void add_numbers(Viewer *viewer, Strip strip, int width, Styled *out)
{
    Styled lanes = {0};
    add_mask(strip, "VCC", ROLE_HEADING, width, &lanes);
    styled_printf(out, ROLE_HEADING, "%-*s", NAME_WIDTH, "VCC");
    for (unsigned half = 0; half < strip.lanes / 32; half++) {
        uint32_t dword = session_wave(viewer->session)->scalar[REG_VCC + half];
        DisplayFormat format = format_guess(&dword, 1);
        styled_add(out, ROLE_DIM, half ? "  hi " : "lo ");
        styled_printf(out, (uint32_t)(strip.changed >> 32 * half) ? ROLE_CHANGED : ROLE_PLAIN,
                      "%s%s", format == FORMAT_HEX ? "0x" : "",
                      format_cell(format, dword, false).chars);
    }
    if (styled_column(out) + (int)strlen("  (no mask)") <= styled_column(&lanes))
        styled_add(out, ROLE_DIM, "  (no mask)");
    styled_pad(out, styled_column(&lanes));
    styled_free(&lanes);
}

static void render_mask(Viewer *viewer, unsigned reg, int width, Styled *out)
{
    Target target = viewer->code.target;
    const Wave *before = viewer_wave_before(viewer), *device = viewer_device_wave(viewer);
    Strip strip = {wave_mask(session_wave(viewer->session), target, reg),
                   .lanes = target.wave_size};
    strip.changed = before ? strip.on ^ wave_mask(before, target, reg) : 0;
    strip.differing = device ? strip.on ^ wave_mask(device, target, reg) : 0;
    if (holds_number(viewer, reg) && !strip.differing && viewer->scalar_formats[reg] != FORMAT_MASK)
        add_numbers(viewer, strip, width, out);
    else
        add_mask(strip, reg == REG_EXEC ? "EXEC" : "VCC", ROLE_HEADING, width, out);
    add_notes(viewer, reg, strip, width - 5, out);
    styled_end_line(out);
    if (!strip.differing)
        return;
    strip.on ^= strip.differing;
    add_mask(strip, "≠gpu", ROLE_ERROR, width, out);
    styled_end_line(out);
}

void render_masks(Viewer *viewer, int width, Styled *out)
{
    render_mask(viewer, REG_EXEC, width, out);
    render_mask(viewer, REG_VCC, width, out);
}
