// The variants with another opcode, or the same operands in another order.
#include "base/bits.h"
#include "isa/encode.h"
#include "lister.h"

static int unit_of(Opcode opcode)
{
    Encoding encoding = opcode_info(opcode)->encoding;
    return encoding == ENC_VOPC   ? ENC_VOPC
           : encoding <= ENC_SOPC ? ENC_SOP1
           : is_valu(encoding)    ? ENC_VOP1
                                  : encoding;
}

static bool is_constant_comparison(const OpcodeInfo *info)
{
    unsigned all = type_is_float(info->src[0]) ? OPF_RELATION : OPF_RELATION & ~OPF_UNORDERED;
    unsigned relation = info->flags & OPF_RELATION;
    return info->encoding == ENC_VOPC && !(info->flags & OPF_CLASS) &&
           (!relation || relation == all);
}

static bool is_like_type(OperandType a, OperandType b)
{
    return a == b ||
           (!type_is_float(a) && !type_is_float(b) && type_dwords(a, 64) == type_dwords(b, 64));
}

// 0 if it can't stand in, 1 if it's near, and 2 if it's far.
static int opcode_distance(Opcode from, Opcode to)
{
    const OpcodeInfo *a = opcode_info(from), *b = opcode_info(to);
    uint64_t same = OPF_LOAD | OPF_STORE | OPF_ATOMIC | OPF_BRANCH | OPF_BUFFER | OPF_INTERPOLATES |
                    OPF_SCALAR_DST;
    if (from == to || unit_of(from) != unit_of(to) || (a->flags ^ b->flags) & same ||
        b->flags & (OPF_JUMP | OPF_CALL | OPF_END | OPF_RELATIVE | OPF_INTERPOLATES) ||
        (b->encoding == ENC_SOPP && !(b->flags & OPF_BRANCH)))
        return 0;
    if (b->flags & (OPF_LOAD | OPF_STORE | OPF_ATOMIC | OPF_BRANCH) || b->encoding >= ENC_DS)
        return type_dwords(a->dst, 64) == type_dwords(b->dst, 64) ? 1 : 2;
    if (type_dwords(a->dst, 64) != type_dwords(b->dst, 64))
        return 0;
    bool is_near = is_like_type(a->dst, b->dst) && is_like_type(a->src[0], b->src[0]) &&
                   (a->encoding > ENC_SOPC || !((a->flags ^ b->flags) & OPF_WRITES_EXEC));
    return is_near && !is_constant_comparison(b) ? 1 : 2;
}

// The letters that two mnemonics share at their starts and ends.
static int likeness_of(const char *a, const char *b)
{
    int start = 0, end = 0, a_length = (int)strlen(a), b_length = (int)strlen(b);
    while (a[start] && a[start] == b[start])
        start++;
    while (start + end < MIN(a_length, b_length) && a[a_length - 1 - end] == b[b_length - 1 - end])
        end++;
    return 2 * (start + end) - a_length - b_length;
}

static bool add_as_opcode(VariantLister *l, VariantKind kind, Inst inst, Opcode opcode)
{
    const OpcodeInfo *info = opcode_info(opcode);
    inst.opcode = opcode;
    for (unsigned n = 0; n < 3 && info->encoding < ENC_DS; n++) {
        if (!info->src[n] || (n == 2 && info->flags & OPF_TIED))
            inst.src[n] = (Operand){.select = SEL_DWORD};
        else if (info->src[n] == T_MASK && inst.src[n].kind == OPERAND_NONE)
            inst.src[n] = sgpr(REG_VCC);
        else if (inst.src[n].kind == OPERAND_NONE)
            return false;
    }
    inst.src[3].kind = OPERAND_NONE;
    if (info->flags & OPF_MASK_OUT) {
        inst.sdst = inst.sdst.kind == OPERAND_NONE ? sgpr(REG_VCC) : inst.sdst;
        if (list_variant(l, kind, inst))
            return true;
    }
    inst.sdst.kind = OPERAND_NONE;
    return list_variant(l, kind, inst);
}

void list_variant_opcodes(VariantLister *l)
{
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++)
        if (opcode_distance(l->inst->opcode, opcode) == 1 + l->options->far &&
            opcode_exists(opcode, l->options->target.arch) &&
            add_as_opcode(l, VARIANT_OPCODE, *l->inst, opcode) && l->variants->count)
            VEC_LAST(l->variants).likeness =
                likeness_of(opcode_info(l->inst->opcode)->name, opcode_info(opcode)->name);
}

static void add_move(VariantLister *l, Operand source, int likeness)
{
    Opcode move = l->inst->dst.dwords == 2 ? OP_s_mov_b64 : OP_s_mov_b32;
    size_t before = l->variants->count;
    list_variant(l, VARIANT_OPCODE, (Inst){move, .dst = l->inst->dst, .src = {source}});
    if (l->variants->count > before)
        VEC_LAST(l->variants).likeness = likeness;
}

// The whole instruction left out, or the half of it that writes EXEC or that saves it.
void list_variant_skips(VariantLister *l)
{
    const Inst *inst = l->inst;
    list_variant(l, VARIANT_SKIPPED, (Inst){.opcode = OP_s_nop});
    if (opcode_has(inst->opcode, OPF_WRITES_EXEC) && inst->dst.kind == OPERAND_SGPR)
        add_move(l, sgpr(REG_EXEC), -2);
    for (unsigned n = 1;
         n < 3 && inst->dst.kind == OPERAND_SGPR && unit_of(inst->opcode) == ENC_SOP1; n++)
        add_move(l, inst->src[n], -6);
    Inst plain = *inst;
    plain.extension = EXTENSION_NONE;
    if (inst->extension != EXTENSION_NONE)
        list_variant(l, inst->extension == EXTENSION_SDWA ? VARIANT_MODIFIER : VARIANT_LANES,
                     plain);
}

// A module branches lane by lane, so an inverted test of EXEC runs the block for the other lanes.
void list_variant_sides(VariantLister *l)
{
    Opcode others = l->options->target.wave_size == 64 ? OP_s_andn2_b64 : OP_s_andn2_b32;
    if (l->inst->opcode == OP_s_cbranch_execz)
        list_variant(
            l, VARIANT_SIDES,
            (Inst){others, .dst = sgpr(REG_EXEC), .src = {l->options->outer_mask, sgpr(REG_EXEC)}});
}

// ---- The order of operands.

static void swap_sources(Inst *inst, unsigned a, unsigned b)
{
    Operand first = inst->src[a];
    inst->src[a] = inst->src[b];
    inst->src[b] = first;
}

// Where a literal has a fixed place, another opcode has it in the other.
void list_variant_swaps(VariantLister *l)
{
    uint64_t literals = OPF_LITERAL1 | OPF_LITERAL2;
    for (unsigned a = 0; a < 4; a++)
        for (unsigned b = a + 1; b < 4; b++) {
            Inst inst = *l->inst;
            swap_sources(&inst, a, b);
            if (!inst.src[a].kind || !inst.src[b].kind || list_variant(l, VARIANT_ORDER, inst))
                continue;
            for (Opcode twin = OP_INVALID + 1; opcode_has(inst.opcode, literals) && twin < OP_COUNT;
                 twin++)
                if (opcode_has(twin, literals) && opcode_distance(inst.opcode, twin) == 1)
                    add_as_opcode(l, VARIANT_ORDER, inst, twin);
        }
    for (unsigned other = 1; other < 4 && l->inst->encoding == ENC_EXP; other++) {
        Inst inst = *l->inst;
        for (unsigned n = 0; n < 4; n++)
            inst.src[n] = l->inst->src[n ^ other];
        list_variant(l, VARIANT_ORDER, inst);
    }
}
