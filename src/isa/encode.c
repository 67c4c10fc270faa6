// Inst to machine code. What doesn't fit is found by decoding the words again.
#include "isa/encode.h"

#include "base/bits.h"
#include "layout.h"

typedef struct {
    Target target;
    uint64_t bits;
    uint32_t literal;
} Encoder;

static void put(Encoder *e, unsigned low, unsigned width, uint32_t value)
{
    e->bits |= (value & low_bits(width)) << low;
}

static bool same_value(uint64_t a, uint64_t b, unsigned dwords)
{
    return a == b || (dwords == 1 && (uint64_t)sign_extend(a, 32) == b);
}

static unsigned constant_code(Encoder *e, const OperandSlot *slot, const Operand *operand)
{
    if (slot->coding != CODING_LITERAL && operand->code != CODE_LITERAL) {
        OperandType type = slot->type == T_MASK && slot->dwords == 1 ? T_U32 : slot->type;
        uint64_t value = 0;
        for (unsigned code = CODE_ZERO; code <= CODE_INVERSE_2PI; code++)
            if (constant_value(e->target.arch, code, 0, type, &value) &&
                same_value(value, operand->value, slot->dwords))
                return code;
    }
    unsigned shift = slot->coding == CODING_LITERAL ? slot->shift : 0;
    e->literal = operand->value >> (slot->type == T_F64 ? 32 : shift);
    return CODE_LITERAL;
}

static void write_operand(Encoder *e, const OperandSlot *slot, const Operand *operand)
{
    unsigned code = operand->reg;
    if (operand->kind == OPERAND_NONE)
        return;
    if (operand->kind == OPERAND_VGPR)
        code += CODE_VGPR;
    else if (operand->kind == OPERAND_CONSTANT)
        code = constant_code(e, slot, operand);

    if (slot->coding == CODING_SGPR)
        code >>= slot->shift;
    else if (slot->coding == CODING_SDWA)
        put(e, slot->shift, 1, code < CODE_VGPR);
    else if (slot->coding == CODING_SDWA_SD && code == REG_VCC)
        return;
    else if (slot->coding == CODING_SDWA_SD)
        put(e, slot->shift, 1, 1);
    put(e, slot->low, slot->width, code);
}

static unsigned address_dwords(const Layout *layout)
{
    for (unsigned i = 0; i < layout->count; i++)
        if (layout->slots[i].offset == offsetof(Inst, memory.address))
            return layout->slots[i].dwords;
    return 0;
}

static void write_words(Target target, const Inst *inst, const Layout *layout, unsigned number,
                        uint32_t words[INST_MAX_WORDS])
{
    const EncodingLayout *format = format_of(target.arch, inst->encoding);
    Encoder e = {target, format->match | layout->fixed, 0};
    put(&e, format->opcode_low, format->opcode_width, number);
    if (format->opcode_top >= 0)
        put(&e, format->opcode_top, 1, number >> format->opcode_width);
    for (const Modifier *modifier = modifiers_of(target.arch, inst); modifier->size; modifier++)
        put(&e, modifier->low, modifier->width, modifier_get(modifier, inst));
    for (unsigned i = 0; i < layout->count; i++)
        write_operand(&e, &layout->slots[i], slot_operand(&layout->slots[i], inst));

    words[0] = (uint32_t)e.bits;
    words[1] = e.bits >> 32;
    words[inst->extension == EXTENSION_NONE ? format->words : 2] = e.literal;
    for (unsigned i = 0; inst->image.nsa && i + 1 < address_dwords(layout); i++)
        words[2 + i / 4] |= (uint32_t)inst->image.addresses[1 + i] << i % 4 * 8;
}

static bool operand_kept(const Operand *wanted, const Operand *got)
{
    return wanted->kind == OPERAND_NONE ||
           (wanted->kind == got->kind && wanted->reg == got->reg && wanted->neg == got->neg &&
            wanted->abs == got->abs && wanted->sext == got->sext &&
            same_value(got->value, wanted->value, got->dwords));
}

static bool operands_kept(const Inst *a, const Inst *b)
{
    for (size_t i = 0; i < COUNT_OF(a->src); i++)
        if (!operand_kept(&a->src[i], &b->src[i]))
            return false;
    return operand_kept(&a->dst, &b->dst) && operand_kept(&a->sdst, &b->sdst) &&
           operand_kept(&a->memory.address, &b->memory.address) &&
           operand_kept(&a->memory.base, &b->memory.base) &&
           operand_kept(&a->memory.soffset, &b->memory.soffset) &&
           operand_kept(&a->image.sampler, &b->image.sampler);
}

static bool modifiers_kept(const Inst *a, const Inst *b)
{
    return a->opcode == b->opcode && a->extension == b->extension && a->clamp == b->clamp &&
           a->omod == b->omod && a->op_sel == b->op_sel && a->op_sel_hi == b->op_sel_hi &&
           (a->simm16 == b->simm16 || a->simm16 == (uint16_t)b->simm16) &&
           a->memory.offset == b->memory.offset && a->memory.addr64 == b->memory.addr64;
}

static bool lacks_operand(const Inst *inst, const Layout *layout)
{
    for (unsigned i = 0; i < layout->count; i++) {
        const OperandSlot *slot = &layout->slots[i];
        bool implied =
            slot->coding == CODING_VCC || slot->coding == CODING_SDWA_SD ||
            (slot->offset == offsetof(Inst, src[2]) && opcode_has(inst->opcode, OPF_TIED));
        if (!implied && slot_operand(slot, inst)->kind == OPERAND_NONE)
            return true;
    }
    return false;
}

bool isa_encode(Target target, Inst *inst, Error *error)
{
    const char *name = opcode_info(inst->opcode)->name;
    int number = opcode_number(inst->opcode, target.arch, inst->encoding);
    if (number < 0)
        return fail(error, ERROR_INPUT, "%s has no %s form of %s", arch_name(target.arch),
                    encoding_name(inst->encoding), name);
    Layout layout = layout_of(target, inst);
    if (lacks_operand(inst, &layout))
        return fail(error, ERROR_INPUT, "%s lacks an operand", name);

    uint32_t words[INST_MAX_WORDS] = {0};
    write_words(target, inst, &layout, number, words);
    Inst decoded;
    if (!isa_decode(target, (const uint8_t *)words, sizeof words, &decoded) ||
        !operands_kept(inst, &decoded) || !modifiers_kept(inst, &decoded))
        return fail(error, ERROR_INPUT, "%s can't take these operands or modifiers as %s on %s",
                    name, encoding_name(inst->encoding), arch_name(target.arch));
    *inst = decoded;
    return true;
}

bool isa_build(Target target, Inst *inst, Error *error)
{
    Inst trial = *inst;
    trial.encoding = opcode_encoding(inst->opcode, target.arch);
    if (!isa_encode(target, &trial, error)) {
        trial.encoding = ENC_VOP3;
        if (opcode_number(inst->opcode, target.arch, ENC_VOP3) < 0 ||
            !isa_encode(target, &trial, error))
            return false;
    }
    *inst = trial;
    return true;
}

bool isa_emit(Target target, Inst inst, Words *code, Error *error)
{
    if (!isa_build(target, &inst, error))
        return false;
    VEC_APPEND(code, inst.words, inst.size / sizeof(uint32_t));
    return true;
}
