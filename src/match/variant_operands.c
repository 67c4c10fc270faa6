// The variants with another register, constant or offset.
#include "base/bits.h"
#include "isa/encode.h"
#include "lister.h"

enum { MOST_OFFSET = 1 << 20, FAR_DWORDS = 64, BRANCH_REACH = 6, LAST_DPP_CONTROL = 0x16F };

static void add_operand(VariantLister *l, const Operand *slot, Operand other)
{
    Inst inst = *l->inst;
    Operand *operand = (Operand *)((char *)&inst + ((const char *)slot - (const char *)l->inst));
    VariantKind kind = other.kind == OPERAND_CONSTANT && slot->kind == OPERAND_CONSTANT
                           ? VARIANT_CONSTANT
                           : VARIANT_OPERAND;
    operand->kind = other.kind;
    operand->reg = other.reg;
    operand->code = 0;
    operand->value = other.value;
    list_variant(l, slot == &l->inst->memory.soffset ? VARIANT_OFFSET : kind, inst);
}

static void add_near_constants(VariantLister *l, const Operand *slot)
{
    bool is_float = slot->type == T_F32 || (slot->code >= CODE_HALF &&
                                            slot->code <= CODE_INVERSE_2PI && slot->type == T_U32);
    uint32_t bits = slot->value, unit = is_float ? 1 << 23 : 1;
    uint32_t negated = is_float ? bits ^ 1U << 31 : -bits;
    const uint32_t near[] = {negated,
                             bits + unit,
                             bits - unit,
                             0,
                             is_float ? bits + 2 * unit : 2 * bits,
                             is_float ? bits - 2 * unit : bits / 2};
    for (size_t i = 0; i < COUNT_OF(near); i++)
        add_operand(l, slot, immediate(slot->dwords > 1 ? (uint64_t)(int32_t)near[i] : near[i]));
}

void list_variant_operands(VariantLister *l, const Operand *slot)
{
    const VariantOptions *options = l->options;
    if (slot->kind == OPERAND_NONE)
        return;
    if (!options->far && slot->kind == OPERAND_CONSTANT)
        add_near_constants(l, slot);
    if (!options->far && slot->kind == OPERAND_SGPR &&
        slot->dwords == options->target.wave_size / 32) {
        add_operand(l, slot, sgpr(REG_VCC));
        add_operand(l, slot, sgpr(REG_EXEC));
    }
    if (!options->far && slot == &l->inst->memory.soffset)
        add_operand(l, slot, immediate(0));
    for (unsigned reg = 0; options->far && reg < options->vgprs; reg++)
        add_operand(l, slot, vgpr(reg));
    for (unsigned reg = 0; options->far && reg < options->sgprs; reg++)
        add_operand(l, slot, sgpr(reg));
    if (options->far && slot->kind != OPERAND_VGPR)
        VEC_EACH (constant, options->constants)
            add_operand(l, slot, immediate(*constant));
}

// ---- Immediates.

static void add_immediate(VariantLister *l, int64_t value)
{
    Inst inst = *l->inst;
    if (value <= -MOST_OFFSET || value >= MOST_OFFSET)
        return;
    *(inst.encoding == ENC_SOPK ? &inst.simm16 : &inst.memory.offset) = (int32_t)value;
    if (list_variant(l, inst.encoding == ENC_SOPK ? VARIANT_CONSTANT : VARIANT_OFFSET, inst) &&
        !value && l->inst->memory.offset)
        VEC_LAST(l->variants).likeness = 1;
}

void list_variant_immediates(VariantLister *l)
{
    int64_t own = l->inst->encoding == ENC_SOPK ? l->inst->simm16 : l->inst->memory.offset;
    const int64_t near[] = {0,       own + 4, own - 4, own + 8, own - 8, own + 16, own - 16,
                            own + 1, own - 1, own * 4, own / 4, own * 2, own / 2,  -own};
    const int64_t paired[] = {own & 0xFF, own & 0xFF00, own + 256, own - 256,
                              own >> 8 | (own & 0xFF) << 8};
    for (size_t i = 0; !l->options->far && i < COUNT_OF(near); i++)
        add_immediate(l, near[i]);
    for (size_t i = 0;
         !l->options->far && opcode_has(l->inst->opcode, OPF_PAIR) && i < COUNT_OF(paired); i++)
        add_immediate(l, paired[i]);
    if (!l->options->far)
        return;
    for (int dwords = -FAR_DWORDS; dwords <= FAR_DWORDS; dwords++)
        add_immediate(l, own + 4 * dwords);
    VEC_EACH (constant, l->options->constants) {
        add_immediate(l, (int32_t)*constant);
        add_immediate(l, 4 * (int64_t)*constant);
    }
}

void list_variant_far_forms(VariantLister *l)
{
    Inst inst = *l->inst;
    for (int by = -BRANCH_REACH; by <= BRANCH_REACH && opcode_has(inst.opcode, OPF_BRANCH); by++) {
        inst.simm16 = l->inst->simm16 + by;
        list_variant(l, VARIANT_TARGET, inst);
    }
    for (inst.dpp.control = 0;
         inst.extension == EXTENSION_DPP16 && inst.dpp.control <= LAST_DPP_CONTROL;
         inst.dpp.control++)
        list_variant(l, VARIANT_LANES, inst);
    for (unsigned bit = 0; bit < 8U * l->inst->size && !opcode_has(l->inst->opcode, OPF_BRANCH);
         bit++) {
        uint32_t words[INST_MAX_WORDS];
        memcpy(words, l->inst->words, sizeof words);
        words[bit / 32] ^= 1U << bit % 32;
        if (isa_decode(l->options->target, (const uint8_t *)words, sizeof words, &inst) &&
            inst.opcode == l->inst->opcode)
            list_variant(l, VARIANT_ENCODING, inst);
    }
}
