// The scalar ALU: SOP1, SOP2, SOPK and SOPC.
#include "frame.h"

static UopType scalar_type(const Lift *l, const Operand *operand)
{
    if (type_width(operand->type) != 64)
        return TYPE_B32;
    return has(l, ON_MASKS) && l->uops->wave_size == 64 ? TYPE_MASK : TYPE_B64;
}

// SOPK's constant follows its register, if that's read.
void frame_scalar(Lift *l, Define *define)
{
    const Inst *inst = l->inst;
    Value sources[2] = {0};
    unsigned count = 0;
    for (; count < 2 && inst->src[count].kind != OPERAND_NONE && !has(l, OWN_SOURCES); count++)
        sources[count] = read_as(l, &inst->src[count], scalar_type(l, &inst->src[count]));
    if (inst->encoding == ENC_SOPK && count < 2)
        sources[count] = number(l, has(l, SIGNED) ? inst->simm16 : (uint16_t)inst->simm16);
    l->width = type_width(inst->src[0].type);

    Value result = define(l, sources[0], sources[1], NO_VALUE);
    if (!result.list)
        return;
    if (value_type(result) == TYPE_BOOL) {
        set_scalar(l, REG_SCC, result);
        return;
    }
    write_operand(l, &inst->dst, result);
    if (has(l, SETS_SCC))
        set_scalar(l, REG_SCC, ne(result, 0));
}

static Value scc(Lift *l)
{
    return get_scalar(l, REG_SCC, TYPE_BOOL);
}

static Value with_scc(Lift *l, Value result, Value flag)
{
    set_scalar(l, REG_SCC, flag);
    return result;
}

static Value old_result(Lift *l)
{
    return read_as(l, &l->inst->dst, scalar_type(l, &l->inst->dst));
}

// The number 1, as wide as the result.
static Value one(Lift *l)
{
    return constant(l->uops, scalar_type(l, &l->inst->dst), 1);
}

DEFINE(sum)
{
    Value d = add(a, b);
    return with_scc(l, d, has(l, SIGNED) ? slt(band(bxor(a, d), bxor(b, d)), 0) : ult(d, a));
}

DEFINE(difference)
{
    Value d = sub(a, b);
    return with_scc(l, d, has(l, SIGNED) ? slt(band(bxor(a, b), bxor(a, d)), 0) : ult(a, b));
}

DEFINE(sum_with_carry)
{
    Value d = add(add(a, b), pick(scc(l), 1, 0));
    return with_scc(l, d, pick(scc(l), ule(d, a), ult(d, a)));
}

DEFINE(difference_with_borrow)
{
    return with_scc(l, sub(sub(a, b), pick(scc(l), 1, 0)), pick(scc(l), ule(a, b), ult(a, b)));
}

DEFINE(scaled_sum)
{
    Value d = add(shl(zext64(a), l->param), zext64(b));
    return with_scc(l, low32(d), ne(high32(d), 0));
}

DEFINE(binary)
{
    return uop_binary(l->param, a, b);
}

DEFINE(magnitude)
{
    Value x = b.list ? sub(a, b) : a;
    return smax(x, sub(0, x));
}

DEFINE(comparison)
{
    return compare_integers(l->param, has(l, SIGNED), a, b);
}

DEFINE(extreme)
{
    Value first = comparison(l, a, b, c);
    return with_scc(l, pick(first, a, b), first);
}

DEFINE(bit_test)
{
    return eq(band(shr(a, b), 1), l->param);
}

DEFINE(selection)
{
    return pick(scc(l), a, b.list ? b : old_result(l));
}

DEFINE(field_mask)
{
    return shl(sub(shl(one(l), a), 1), b);
}

DEFINE(field)
{
    Value width = umin(ubits(b, 16, 7), l->width), spare = sub(l->width, width);
    UopKind down = has(l, SIGNED) ? UOP_SAR : UOP_SHR;
    return pick(eq(width, 0), 0, uop_binary(down, shl(uop_binary(down, a, b), spare), spare));
}

DEFINE(bit_assignment)
{
    Value bit = shl(one(l), a);
    return l->param ? bor(old_result(l), bit) : band(old_result(l), bnot(bit));
}

DEFINE(reversal)
{
    return l->width == 32 ? bitrev(a) : pair(bitrev(high32(a)), bitrev(low32(a)));
}

DEFINE(bit_count)
{
    return count_ones(has(l, INVERT_A) ? bnot(a) : a);
}

DEFINE(first_bit)
{
    return lowest_one(has(l, INVERT_A) ? bnot(a) : a);
}

DEFINE(last_bit)
{
    return has(l, SIGNED) ? leading_sign_bits(a) : leading_zeros(a);
}

DEFINE(extension)
{
    return sbits(a, 0, l->param);
}

// param: bit 0 takes the high half of a, bit 1 of b.
DEFINE(packing)
{
    return pack_halves(shr(a, l->param & 1 ? 16 : 0), shr(b, l->param & 2 ? 16 : 0));
}

// The lowest bit of each group of four says whether any of them is set.
static Value any_in_quad(Value x)
{
    Value pairs = bor(x, shr(x, 1));
    return band(bor(pairs, shr(pairs, 2)), 0x1111111111111111);
}

DEFINE(whole_quads)
{
    return mul(any_in_quad(a), 15);
}

DEFINE(quad_mask)
{
    Value x = any_in_quad(a);
    x = band(bor(x, shr(x, 3)), 0x0303030303030303);
    x = band(bor(x, shr(x, 6)), 0x000F000F000F000F);
    x = band(bor(x, shr(x, 12)), 0x000000FF000000FF);
    return l->width == 32 ? x : band(bor(x, shr(x, 24)), 0xFFFF);
}

DEFINE(replication)
{
    Value x = zext64(a);
    for (unsigned run = 16; run; run /= 2)
        x = band(bor(x, shl(x, run)), UINT64_MAX / ((UINT64_C(1) << run) + 1));
    return mul(x, 3);
}

// Combines the source with EXEC, and gives EXEC from before or after that.
static Value change_exec(Lift *l, bool give_old)
{
    UopType type = l->width == l->uops->wave_size ? TYPE_MASK
                   : l->width == 64               ? TYPE_B64
                                                  : TYPE_B32;
    Value old = get_scalar(l, REG_EXEC, type);
    Value changed = define_logic(l, read_as(l, &l->inst->src[0], type), old, NO_VALUE);
    write_operand(l, &l->inst->dst, give_old ? old : changed);
    set_scalar(l, REG_EXEC, changed);
    return ne(changed, 0);
}

DEFINE(save_exec)
{
    return change_exec(l, true);
}

DEFINE(write_exec)
{
    return change_exec(l, false);
}

enum { FROM_INDEXED = 1, TO_INDEXED = 2 };

// With both indexed, M0 holds the source's index in bits 9:0 and the destination's in 25:16.
DEFINE(relative_move)
{
    const Operand *from = &l->inst->src[0], *to = &l->inst->dst;
    Value m0 = get_scalar(l, REG_M0, TYPE_B32);
    if (l->width == 64 && holds(l, RULE_RELATIVE_PAIR_ALIGNS))
        m0 = band(m0, ~1U);
    bool both = l->param == (FROM_INDEXED | TO_INDEXED);
    Value from_index = both ? ubits(m0, 0, 10) : m0, to_index = both ? ubits(m0, 16, 10) : m0;
    for (unsigned n = 0; n < l->width / 32; n++) {
        Value value = l->param & FROM_INDEXED && from->kind == OPERAND_SGPR
                          ? emit(l, UOP_GET_SCALAR_AT, TYPE_B32, from->reg + n, VALUES(from_index))
                          : read_dword(l, from, n);
        if (l->param & TO_INDEXED && to->kind == OPERAND_SGPR)
            emit(l, UOP_SET_SCALAR_AT, TYPE_VOID, to->reg + n, VALUES(value, to_index));
        else
            write_dword(l, to, n, value);
    }
    return NO_VALUE;
}

// clang-format off
#define BOTH_WIDTHS(name, ...) [OP_##name##32] = {__VA_ARGS__}, [OP_##name##64] = {__VA_ARGS__}

#define LOGIC(name, words, kind, inversion)                                                        \
    BOTH_WIDTHS(s_##name##_b, define_logic, "takes " words, kind, inversion | ON_MASKS | SETS_SCC),\
    SAVE_EXEC(name, words, kind, inversion)

#define SAVE_EXEC(name, words, kind, inversion)                                                    \
    BOTH_WIDTHS(s_##name##_saveexec_b, save_exec,                                                  \
                "saves EXEC, then sets it to " words ", where b is EXEC", kind, inversion)

#define COMPARISON(name, words, relations)                                                         \
    [OP_s_cmp_##name##_i32] =  {comparison, "sets SCC if a " words " b, signed", relations, SIGNED},\
    [OP_s_cmp_##name##_u32] =  {comparison, "sets SCC if a " words " b, unsigned", relations},     \
    [OP_s_cmpk_##name##_i32] = {comparison, "sets SCC if a " words " the constant, signed", relations, SIGNED},\
    [OP_s_cmpk_##name##_u32] = {comparison, "sets SCC if a " words " the constant, unsigned", relations}

const Definition scalar_definitions[OP_COUNT] = {
    BOTH_WIDTHS(s_mov_b,     define_move, "copies a scalar", 0, ON_MASKS),
    BOTH_WIDTHS(s_cmov_b,    selection,   "copies a scalar if SCC is set", 0, ON_MASKS),
    BOTH_WIDTHS(s_cselect_b, selection,   "takes a if SCC is set, else b", 0, ON_MASKS),
    [OP_s_movk_i32] =  {define_move, "loads a signed 16-bit constant", 0, SIGNED},
    [OP_s_cmovk_i32] = {selection,   "loads a signed 16-bit constant if SCC is set", 0, SIGNED},
    BOTH_WIDTHS(s_movrels_b, relative_move, "copies from the SGPR that is M0 past the source", FROM_INDEXED),
    BOTH_WIDTHS(s_movreld_b, relative_move, "copies to the SGPR that is M0 past the destination", TO_INDEXED),
    [OP_s_movrelsd_2_b32] = {relative_move, "copies between SGPRs indexed by the halves of M0", FROM_INDEXED | TO_INDEXED},

    [OP_s_add_u32] =       {sum,        "adds, with the carry in SCC"},
    [OP_s_add_i32] =       {sum,        "adds, with signed overflow in SCC", 0, SIGNED},
    [OP_s_addk_i32] =      {sum,        "adds a constant, with signed overflow in SCC", 0, SIGNED},
    [OP_s_sub_u32] =       {difference, "subtracts, with the borrow in SCC"},
    [OP_s_sub_i32] =       {difference, "subtracts, with signed overflow in SCC", 0, SIGNED},
    [OP_s_addc_u32] =      {sum_with_carry, "adds, with the carry from and to SCC"},
    [OP_s_subb_u32] =      {difference_with_borrow, "subtracts, with the borrow from and to SCC"},
    [OP_s_lshl1_add_u32] = {scaled_sum, "takes 2a + b, with the carry in SCC", 1},
    [OP_s_lshl2_add_u32] = {scaled_sum, "takes 4a + b, with the carry in SCC", 2},
    [OP_s_lshl3_add_u32] = {scaled_sum, "takes 8a + b, with the carry in SCC", 3},
    [OP_s_lshl4_add_u32] = {scaled_sum, "takes 16a + b, with the carry in SCC", 4},
    [OP_s_mul_i32] =       {binary,     "multiplies", UOP_MUL},
    [OP_s_mulk_i32] =      {binary,     "multiplies by a constant", UOP_MUL, SIGNED},
    [OP_s_mul_hi_u32] =    {binary,     "takes the high half of the unsigned product", UOP_UMULHI},
    [OP_s_mul_hi_i32] =    {binary,     "takes the high half of the signed product", UOP_SMULHI},
    [OP_s_abs_i32] =       {magnitude,  "takes the absolute value", 0, SETS_SCC},
    [OP_s_absdiff_i32] =   {magnitude,  "takes the absolute difference", 0, SETS_SCC},
    [OP_s_min_i32] =       {extreme,    "takes the signed minimum; SCC says that it's a", REL_LESS, SIGNED},
    [OP_s_min_u32] =       {extreme,    "takes the unsigned minimum; SCC says that it's a", REL_LESS},
    [OP_s_max_i32] =       {extreme,    "takes the signed maximum; SCC says that it's a", REL_GREATER, SIGNED},
    [OP_s_max_u32] =       {extreme,    "takes the unsigned maximum; SCC says that it's a", REL_GREATER},

    BOTH_WIDTHS(s_not_b, define_move, "inverts every bit", 0, INVERT_RESULT | ON_MASKS | SETS_SCC),
    LOGIC(and,       "a & b",    UOP_AND, 0),
    LOGIC(or,        "a | b",    UOP_OR,  0),
    LOGIC(xor,       "a ^ b",    UOP_XOR, 0),
    LOGIC(andn2,     "a & ~b",   UOP_AND, INVERT_B),
    LOGIC(orn2,      "a | ~b",   UOP_OR,  INVERT_B),
    LOGIC(nand,      "~(a & b)", UOP_AND, INVERT_RESULT),
    LOGIC(nor,       "~(a | b)", UOP_OR,  INVERT_RESULT),
    LOGIC(xnor,      "~(a ^ b)", UOP_XOR, INVERT_RESULT),
    SAVE_EXEC(andn1, "~a & b",   UOP_AND, INVERT_A),
    SAVE_EXEC(orn1,  "~a | b",   UOP_OR,  INVERT_A),
    BOTH_WIDTHS(s_andn1_wrexec_b, write_exec, "sets EXEC and the result to ~a & EXEC", UOP_AND, INVERT_A),
    BOTH_WIDTHS(s_andn2_wrexec_b, write_exec, "sets EXEC and the result to a & ~EXEC", UOP_AND, INVERT_B),

    BOTH_WIDTHS(s_lshl_b,      define_shift,   "shifts left", UOP_SHL, SETS_SCC),
    BOTH_WIDTHS(s_lshr_b,      define_shift,   "shifts right, bringing in zeros", UOP_SHR, SETS_SCC),
    BOTH_WIDTHS(s_ashr_i,      define_shift,   "shifts right, keeping the sign", UOP_SAR, SETS_SCC),
    BOTH_WIDTHS(s_bfm_b,       field_mask,     "makes a mask of a bits, from bit b up"),
    BOTH_WIDTHS(s_bfe_u,       field,          "extracts the field whose offset and width b holds", 0, SETS_SCC),
    BOTH_WIDTHS(s_bfe_i,       field,          "extracts the signed field whose offset and width b holds", 0, SIGNED | SETS_SCC),
    BOTH_WIDTHS(s_bitset0_b,   bit_assignment, "clears one bit", 0),
    BOTH_WIDTHS(s_bitset1_b,   bit_assignment, "sets one bit", 1),
    BOTH_WIDTHS(s_brev_b,      reversal,       "reverses the bits"),
    BOTH_WIDTHS(s_bcnt0_i32_b, bit_count,      "counts the clear bits", 0, INVERT_A | SETS_SCC),
    BOTH_WIDTHS(s_bcnt1_i32_b, bit_count,      "counts the set bits", 0, SETS_SCC),
    BOTH_WIDTHS(s_ff0_i32_b,   first_bit,      "finds the lowest clear bit, or -1", 0, INVERT_A),
    BOTH_WIDTHS(s_ff1_i32_b,   first_bit,      "finds the lowest set bit, or -1"),
    BOTH_WIDTHS(s_flbit_i32_b, last_bit,       "counts the leading zeros, or gives -1 for 0"),
    BOTH_WIDTHS(s_wqm_b,       whole_quads,    "sets all four bits of each quad that has any", 0, SETS_SCC),
    BOTH_WIDTHS(s_quadmask_b,  quad_mask,      "gives one bit for each quad that has any", 0, SETS_SCC),
    [OP_s_flbit_i32] =            {last_bit,    "counts the leading sign bits, or gives -1 if all are", 0, SIGNED},
    [OP_s_flbit_i32_i64] =        {last_bit,    "counts the leading sign bits, or gives -1 if all are", 0, SIGNED},
    [OP_s_sext_i32_i8] =          {extension,   "sign-extends a byte", 8},
    [OP_s_sext_i32_i16] =         {extension,   "sign-extends 16 bits", 16},
    [OP_s_pack_ll_b32_b16] =      {packing,     "packs the low halves of a and b", 0},
    [OP_s_pack_lh_b32_b16] =      {packing,     "packs the low half of a and the high half of b", 2},
    [OP_s_pack_hh_b32_b16] =      {packing,     "packs the high halves of a and b", 3},
    [OP_s_bitreplicate_b64_b32] = {replication, "doubles each bit"},

    COMPARISON(eq, "==", REL_EQUAL),
    COMPARISON(lg, "!=", REL_LESS | REL_GREATER),
    COMPARISON(lt, "<",  REL_LESS),
    COMPARISON(le, "<=", REL_LESS | REL_EQUAL),
    COMPARISON(gt, ">",  REL_GREATER),
    COMPARISON(ge, ">=", REL_GREATER | REL_EQUAL),
    [OP_s_cmp_eq_u64] = {comparison, "sets SCC if a == b", REL_EQUAL},
    [OP_s_cmp_lg_u64] = {comparison, "sets SCC if a != b", REL_LESS | REL_GREATER},
    BOTH_WIDTHS(s_bitcmp0_b, bit_test, "sets SCC if bit b of a is clear", 0),
    BOTH_WIDTHS(s_bitcmp1_b, bit_test, "sets SCC if bit b of a is set", 1),
};
// clang-format on
