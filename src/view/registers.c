// Orders and marks registers.
#include "registers.h"

#include "base/bits.h"

RegisterRow *rows_add(RegisterRows *rows, unsigned reg)
{
    for (unsigned i = 0; i < rows->count; i++)
        if (rows->rows[i].reg == reg)
            return &rows->rows[i];
    rows->rows[rows->count] = (RegisterRow){.reg = reg};
    return &rows->rows[rows->count++];
}

void rows_add_operands(RegisterRows *rows, Viewer *viewer, OperandKind kind)
{
    Inst inst;
    RegisterOperands operands = {0};
    if (viewer_selected(viewer, &inst))
        register_operands(&inst, &operands);
    for (unsigned i = 0; i < operands.count; i++) {
        const Operand *operand = &operands.items[i];
        for (unsigned n = 0; operand->kind == kind && n < operand->dwords; n++) {
            RegisterRow *row = rows_add(rows, operand->reg + n);
            *(i < operands.results ? &row->written : &row->read) = true;
            row->is_mask |= operand->type == T_MASK && i >= operands.results && !n;
        }
    }
}

DisplayFormat register_hint(Viewer *viewer, OperandKind kind, unsigned reg)
{
    Inst inst;
    RegisterOperands operands = {0};
    if (viewer->cursor == session_wave(viewer->session)->address && viewer_selected(viewer, &inst))
        register_operands(&inst, &operands);
    for (unsigned i = operands.results; i < operands.count; i++) {
        const Operand *source = &operands.items[i];
        if (source->kind == kind && source->reg == reg && format_of_type(source->type))
            return format_of_type(source->type);
    }
    bool is_vgpr = kind == OPERAND_VGPR && reg < VGPR_COUNT;
    return format_of_type(is_vgpr ? viewer_trail(viewer)->written_as[reg] : T_NONE);
}

bool holds_number(Viewer *viewer, unsigned reg)
{
    const ScalarSet *numbers = &viewer_trail(viewer)->numbers;
    const OutlineEntry *next =
        disassembly_entry(&viewer->code, session_wave(viewer->session)->address);
    Inst inst = {0};
    if (next)
        disassembly_decode(&viewer->code, next, &inst);
    for (size_t i = 0; i < COUNT_OF(inst.src); i++)
        if (inst.src[i].kind == OPERAND_SGPR && inst.src[i].reg == reg &&
            inst.src[i].type == T_MASK)
            return false;
    return reg != REG_EXEC &&
           (scalar_set_has(numbers, reg) ||
            (viewer->code.target.wave_size == 64 && scalar_set_has(numbers, reg + 1)));
}

void add_use(const RegisterRow *row, Styled *out)
{
    styled_printf(out, ROLE_LABEL, "%c%c ", row->read ? 'r' : ' ', row->written ? 'w' : ' ');
}

Role marks_role(Marks marks)
{
    return marks.differs   ? ROLE_DIFFERS
           : marks.changed ? ROLE_CHANGED
           : marks.off     ? ROLE_DIM
                           : ROLE_PLAIN;
}

const char *marks_sign(Marks marks)
{
    return marks.differs ? "≠" : marks.changed ? "*" : marks.off ? "·" : " ";
}

void add_marked(const char *value, int width, Marks marks, Styled *out)
{
    styled_repeat(out, ROLE_PLAIN, " ", width - (int)strlen(value));
    styled_add(out, marks_role(marks), value);
    styled_add(out, marks_role(marks), marks_sign(marks));
}

void add_state_caption(Viewer *viewer, unsigned differences, Styled *out)
{
    if (differences)
        styled_printf(out, ROLE_ERROR, "%u ≠ GPU", differences);
    else if (viewer_device(viewer) && !viewer->session->module)
        styled_add(out, ROLE_GOOD, "= GPU");
    else if (viewer->session->invented)
        styled_add(out, ROLE_INVENTED, "invented");
}
