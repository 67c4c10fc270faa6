// The registers as terms, at the point that the walk has reached.
#include "terms.h"

Logic wave_knows(Decompiler *d)
{
    return BOTH(d->assumed, d->path);
}

Logic lane_knows(Decompiler *d)
{
    return BOTH(wave_knows(d), d->exec);
}

Logic acting(Decompiler *d, Logic enable)
{
    return GIVEN(BOTH(d->path, enable), d->assumed);
}

static bool is_exec(const Decompiler *d, unsigned reg)
{
    return reg - REG_EXEC < lane_count(d) / 32;
}

static Ref exec_as_number(Decompiler *d)
{
    return term_ballot(d, GIVEN(d->exec, wave_knows(d)));
}

static Ref held(Decompiler *d, unsigned reg)
{
    if (!d->registers[reg])
        d->registers[reg] = entry_value(d, reg);
    return d->registers[reg];
}

Ref read_register(Decompiler *d, unsigned reg, Logic known)
{
    if (!is_exec(d, reg))
        return term_given(d, held(d, reg), known);
    Ref exec = exec_as_number(d);
    return lane_count(d) == 32 ? exec : term_op(d, reg == REG_EXEC ? UOP_LOW : UOP_HIGH, exec, 0);
}

Ref read_mask(Decompiler *d, unsigned reg, Logic known)
{
    Ref low = read_register(d, reg, known);
    return lane_count(d) == 32 ? low : term_op(d, UOP_PAIR, low, read_register(d, reg + 1, known));
}

static void name_after(Decompiler *d, Ref ref, unsigned reg)
{
    LaneTerm *term = &d->terms.items[ref];
    term->reg = term->reg ?: reg + 1;
}

static void write_exec(Decompiler *d, Ref mask)
{
    Logic bit = mask_logic(d, mask);
    d->exec = GIVEN(logic_choose(&d->logics, d->path, bit, d->exec), d->assumed);
}

void write_register(Decompiler *d, unsigned reg, Ref value, Logic enable)
{
    if (is_exec(d, reg) && lane_count(d) == 64) {
        Ref other = read_register(d, reg ^ 1, ALWAYS);
        value = reg == REG_EXEC ? term_op(d, UOP_PAIR, value, other)
                                : term_op(d, UOP_PAIR, other, value);
    }
    if (is_exec(d, reg)) {
        write_exec(d, value);
        return;
    }
    Logic writes = acting(d, enable);
    if (reg >= SCALAR_COUNT && IMPLIES(d->present, writes)) // nothing sees the other lanes
        writes = ALWAYS;
    name_after(d, value, reg);
    Ref old = writes == ALWAYS ? value : term_given(d, held(d, reg), BOTH(d->assumed, NOT(writes)));
    d->registers[reg] = term_select(d, writes, value, old, true);
    name_after(d, d->registers[reg], reg);
}

void write_mask(Decompiler *d, unsigned reg, Ref value)
{
    if (reg == REG_EXEC) {
        write_exec(d, value);
    } else if (lane_count(d) == 32) {
        write_register(d, reg, value, ALWAYS);
    } else {
        write_register(d, reg, term_op(d, UOP_LOW, value, 0), ALWAYS);
        write_register(d, reg + 1, term_op(d, UOP_HIGH, value, 0), ALWAYS);
    }
}

Ref read_operand(Decompiler *d, const Operand *operand, unsigned n, Logic known)
{
    switch (operand->kind) {
    case OPERAND_SGPR: return read_register(d, operand->reg + n, known);
    case OPERAND_VGPR: return read_register(d, SCALAR_COUNT + operand->reg + n, known);
    case OPERAND_CONSTANT: return term_number(d, operand->value);
    default:
        return operand->kind == OPERAND_NONE || operand->reg == SPECIAL_NULL
                   ? term_number(d, 0)
                   : refuse(d, "an address comes from a special register");
    }
}
