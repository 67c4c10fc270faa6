// A harness's steps in the dullest instructions that do them, and 32-bit encodings where there's
// one.
#include "spelling.h"

#include "isa/target_rules.h"

#define EITHER(s, plain, other) ((s)->dialect == DIALECT_PLAIN ? (plain) : (other))

Operand spare_s(const Speller *s, unsigned which)
{
    return sgpr(s->spare_sgpr + which);
}

Operand spare_v(const Speller *s, unsigned which)
{
    return vgpr(s->spare_vgpr + which);
}

void spell_inst(Speller *s, Inst inst)
{
    s->failed = s->failed || !isa_emit(s->target, inst, &s->code, s->error);
}

static void op2(Speller *s, Opcode opcode, Operand to, Operand a, Operand b)
{
    spell_inst(s, (Inst){opcode, .dst = to, .src = {a, b}});
}

static void op3(Speller *s, Opcode opcode, Operand to, Operand a, Operand b, Operand c)
{
    spell_inst(s, (Inst){opcode, .dst = to, .src = {a, b, c}});
}

void spell_start(Speller *s)
{
    if (s->dialect == DIALECT_OTHER)
        op2(s, OP_v_and_b32, spare_v(s, V_ZERO), immediate(0), vgpr(0));
}

void spell_copy(Speller *s, Operand to, Operand from)
{
    bool is_vector = to.kind == OPERAND_VGPR;
    if (s->dialect == DIALECT_PLAIN)
        spell_inst(s, (Inst){is_vector ? OP_v_mov_b32 : OP_s_mov_b32, .dst = to, .src = {from}});
    else if (is_vector)
        op2(s, OP_v_max_u32, to, from, spare_v(s, V_ZERO));
    else
        op2(s, OP_s_mul_i32, to, from, immediate(1));
}

void spell_copy_mask(Speller *s, Operand to, Operand from)
{
    if (s->target.wave_size == 32)
        spell_copy(s, to, from);
    else if (s->dialect == DIALECT_PLAIN)
        spell_inst(s, (Inst){OP_s_mov_b64, .dst = to, .src = {from}});
    else
        op2(s, OP_s_cselect_b64, to, from, from);
}

// Some targets have no addition without a carry, which would land in VCC.
static void plain_add(Speller *s, Operand to, Operand a, Operand vector)
{
    if (opcode_exists(OP_v_add_nc_u32, s->target.arch))
        op2(s, OP_v_add_nc_u32, to, a, vector);
    else
        spell_inst(
            s, (Inst){OP_v_add_i32, .dst = to, .sdst = spare_s(s, S_CARRY), .src = {a, vector}});
}

void spell_add(Speller *s, Operand to, Operand small, Operand vector)
{
    if (s->dialect == DIALECT_PLAIN)
        plain_add(s, to, small, vector);
    else
        op3(s, OP_v_mad_i32_i24, to, small, immediate(1), vector);
}

void spell_shift_left(Speller *s, Operand to, Operand vector, unsigned count)
{
    op2(s, EITHER(s, OP_v_lshlrev_b32, OP_v_mul_u32_u24), to,
        immediate(EITHER(s, count, 1U << count)), vector);
}

static Inst buffer_access(const Speller *s, Opcode opcode, Operand address, unsigned offset)
{
    return (Inst){opcode, .memory = {address, spare_s(s, S_BUFFER), immediate(0), (int32_t)offset,
                                     .offen = true}};
}

void spell_load(Speller *s, Operand to, Operand address, unsigned offset)
{
    Inst load =
        buffer_access(s, EITHER(s, OP_buffer_load_dword, OP_buffer_load_dwordx2), address, offset);
    load.dst = EITHER(s, to, spare_v(s, V_TEMP));
    spell_inst(s, load);
    if (load.dst.reg != to.reg)
        spell_copy(s, to, load.dst);
}

void spell_store(Speller *s, Operand from, Operand address, unsigned offset)
{
    Inst store =
        buffer_access(s, EITHER(s, OP_buffer_store_dword, OP_buffer_atomic_swap), address, offset);
    store.src[0] = from;
    spell_inst(s, store);
}

void spell_shared(Speller *s, Space space, bool writes, Operand data, Operand address)
{
    Inst access = {.memory = {address, .gds = space == SPACE_GDS}};
    if (s->dialect == DIALECT_OTHER) {
        access.opcode = writes ? OP_ds_wrxchg_rtn_b32 : OP_ds_or_rtn_b32;
        access.dst = data;
        access.src[0] = writes ? data : spare_v(s, V_ZERO);
    } else {
        access.opcode = writes ? OP_ds_write_b32 : OP_ds_read_b32;
        *(writes ? &access.src[0] : &access.dst) = data;
    }
    spell_inst(s, access);
}

void spell_first_lane(Speller *s, Operand to, Operand from)
{
    op2(s, EITHER(s, OP_v_readfirstlane_b32, OP_v_readlane_b32), to, from,
        EITHER(s, (Operand){0}, immediate(0)));
}

void spell_get_scc(Speller *s, Operand to)
{
    if (s->dialect == DIALECT_PLAIN) {
        op2(s, OP_s_cselect_b32, to, immediate(1), immediate(0));
    } else {
        spell_copy(s, to, immediate(0));
        spell_inst(s, (Inst){OP_s_cmov_b32, .dst = to, .src = {immediate(1)}});
    }
}

void spell_set_scc(Speller *s, Operand from)
{
    spell_inst(s,
               (Inst){EITHER(s, OP_s_cmp_lg_u32, OP_s_bitcmp1_b32), .src = {from, immediate(0)}});
}

void spell_vcc_of_bit(Speller *s, Operand bit)
{
    spell_inst(s, (Inst){EITHER(s, OP_v_cmp_ne_u32, OP_v_cmp_lt_i32), .src = {immediate(0), bit}});
}

void spell_exec_of_bit(Speller *s, Operand bit)
{
    Inst compare = {EITHER(s, OP_v_cmpx_ne_u32, OP_v_cmpx_lt_i32), .src = {immediate(0), bit}};
    if (target_rules(s->target.arch)->cmpx_writes_mask)
        compare.sdst = spare_s(s, S_CARRY);
    spell_inst(s, compare);
}

Operand spell_item(Speller *s, Item item)
{
    Operand value = spare_v(s, V_VALUE), from = sgpr(item.reg), zero = immediate(0);
    Opcode add_carry =
        opcode_exists(OP_v_add_co_ci_u32, s->target.arch) ? OP_v_add_co_ci_u32 : OP_v_addc_u32;
    if (item.kind == ITEM_VECTOR)
        return vgpr(item.reg);
    if (item.kind == ITEM_BIT && s->dialect == DIALECT_PLAIN) {
        op3(s, OP_v_cndmask_b32, value, zero, immediate(1), from);
    } else if (item.kind == ITEM_BIT) {
        spell_inst(s, (Inst){add_carry, .dst = value, .sdst = spare_s(s, S_CARRY),
                             .src = {zero, zero, from}});
    } else {
        if (item.reg == REG_SCC)
            spell_get_scc(s, from = spare_s(s, S_TEMP));
        spell_copy(s, value, from);
    }
    return value;
}

void spell_count_down(Speller *s, Operand counter, int dwords)
{
    op2(s, EITHER(s, OP_s_add_u32, OP_s_sub_u32), counter, counter, immediate(EITHER(s, -1, 1)));
    spell_inst(s, (Inst){EITHER(s, OP_s_cbranch_scc1, OP_s_cbranch_scc0), .simm16 = dwords});
}
