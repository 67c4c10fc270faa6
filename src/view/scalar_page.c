// Scalar registers, one a line. Those that hold a lane mask are drawn as one.
#include "base/bits.h"
#include "registers.h"

enum { NAME_WIDTH = 8, VALUE_WIDTH = 14 };

// Whether a lane mask starts at `reg` just now.
static bool holds_mask(Viewer *viewer, const RegisterRow *row)
{
    if (row->reg < SGPR_COUNT && viewer->scalar_formats[row->reg])
        return viewer->scalar_formats[row->reg] == FORMAT_MASK;
    const Wave *wave = session_wave(viewer->session);
    const OutlineEntry *entry = disassembly_entry(&viewer->code, wave->address);
    if (row->reg == REG_EXEC || (row->is_mask && viewer->cursor == wave->address))
        return true;
    if (!entry || wave->status == WAVE_ENDED || holds_number(viewer, row->reg))
        return false;
    const MaskScope *scopes = viewer->code.outline.scopes.items;
    for (uint32_t scope = entry->scope_before; scope; scope = scopes[scope].parent)
        if (scopes[scope].reg == row->reg)
            return true;
    return scalar_set_has(&entry->masks, row->reg);
}

static uint64_t bits_of(const Wave *wave, unsigned reg, unsigned dwords)
{
    return wave_pair(wave, reg) & low_bits(32 * dwords);
}

static void add_name(Viewer *viewer, unsigned reg, unsigned dwords, Styled *out)
{
    Text name = {0};
    Place place = {.at.in = IN_SCALAR, .at.first = reg, .at.count = dwords, .lane = NO_LANE};
    place_name(&place, &viewer->session->launch, &name);
    styled_printf(out, reg == REG_EXEC ? ROLE_MASK : ROLE_SCALAR, "%-*s ", NAME_WIDTH - 1,
                  name.chars);
    text_free(&name);
}

static void add_value(DisplayFormat format, uint64_t bits, Marks marks, int width, Styled *out)
{
    uint32_t dword = bits;
    bool guessed = format == FORMAT_AUTO;
    format = guessed ? format_guess(&dword, 1) : format;
    int start = styled_column(out);
    styled_printf(out, marks_role(marks), "%s%s%s", format == FORMAT_HEX ? "0x" : "",
                  format_cell(format, bits, true).chars, marks_sign(marks));
    bool plain_enough = format == FORMAT_HEX || (guessed && dword < 10);
    if (!plain_enough && MAX(styled_column(out), start + VALUE_WIDTH) + 11 <= width) {
        styled_pad(out, start + VALUE_WIDTH);
        styled_printf(out, ROLE_DIM, " 0x%08x", dword);
    }
}

// Returns how many registers it showed.
static unsigned add_row(Viewer *viewer, const RegisterRow *row, int width, Styled *out)
{
    unsigned reg = row->reg, lanes = viewer->code.target.wave_size;
    bool mask = holds_mask(viewer, row);
    DisplayFormat format = reg < SGPR_COUNT ? viewer->scalar_formats[reg] : FORMAT_HEX;
    format = format ? format : register_hint(viewer, OPERAND_SGPR, reg);
    unsigned dwords = mask ? lanes / 32 : format == FORMAT_F64 ? 2 : 1;
    const Wave *before = viewer_wave_before(viewer), *device = viewer_device_wave(viewer);
    uint64_t bits = bits_of(session_wave(viewer->session), reg, dwords);
    uint64_t changed = before ? bits ^ bits_of(before, reg, dwords) : 0;
    uint64_t differing = device ? bits ^ bits_of(device, reg, dwords) : 0;

    for (int side = 0; side < (differing ? 2 : 1); side++, bits ^= differing) {
        styled_link(out, LINK_REGISTER, reg);
        add_use(side ? &(RegisterRow){0} : row, out);
        if (side)
            styled_printf(out, ROLE_ERROR, "%-*s", NAME_WIDTH, " gpu");
        else
            add_name(viewer, reg, dwords, out);
        Marks marks = {.changed = changed, .differs = differing};
        if (mask) {
            Strip strip = {bits, lanes, changed, differing, NULL};
            render_counted_strip(strip, width - styled_column(out) - 1, out);
            styled_add(out, marks_role(marks), marks_sign(marks));
        } else {
            add_value(format, bits, marks, width, out);
        }
        styled_end_line(out);
    }
    return dwords;
}

unsigned render_scalar(Viewer *viewer, unsigned reg, int width, Styled *out)
{
    return add_row(viewer, &(RegisterRow){.reg = reg}, width, out);
}

static void add_unlike(RegisterRows *rows, const Wave *wave, const Wave *other)
{
    for (unsigned reg = 0; other && reg < REG_EXEC; reg++)
        if (wave->scalar[reg] != other->scalar[reg])
            rows_add(rows, reg);
}

static void scalar_render(Viewer *viewer, int width, Styled *out)
{
    const Wave *wave = session_wave(viewer->session);
    RegisterRows rows;
    rows.count = 0;
    add_unlike(&rows, wave, viewer_device_wave(viewer));
    rows_add_operands(&rows, viewer, OPERAND_SGPR);
    add_unlike(&rows, wave, viewer_wave_before(viewer));
    for (unsigned reg = 0; reg < REG_EXEC; reg++)
        if (viewer->code.outline.uses_scalar[reg] || wave->scalar[reg])
            rows_add(&rows, reg);
    rows_add(&rows, REG_MODE);

    Styled descriptors = {0};
    render_descriptors(viewer, &descriptors);
    styled_add_wrapped(out, &descriptors, width);
    styled_free(&descriptors);

    bool shown[REG_MODE + 2] = {0};
    for (RegisterRow *row = rows.rows; row < rows.rows + rows.count; row++) {
        RegisterRow pair = *row;
        pair.reg &= ~1u;
        bool is_high_half = viewer->code.target.wave_size == 64 && holds_mask(viewer, &pair);
        pair.reg = is_high_half ? pair.reg : row->reg;
        if (!shown[pair.reg])
            memset(&shown[pair.reg], true, add_row(viewer, &pair, width, out));
    }
}

static void scalar_caption(Viewer *viewer, Styled *out)
{
    RegisterRows rows;
    rows.count = 0;
    add_unlike(&rows, session_wave(viewer->session), viewer_device_wave(viewer));
    add_state_caption(viewer, rows.count, out);
}

const Page scalar_page = {"SGPRs", .render = scalar_render, .caption = scalar_caption};
