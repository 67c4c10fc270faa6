// Machine code to Inst.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "layout.h"

typedef struct {
    Target target;
    uint64_t bits;  // the first two words
    unsigned words; // in the instruction, less any literal
    bool has_literal;
    Inst *inst;
} Decoder;

static uint32_t field(const Decoder *d, unsigned low, unsigned width)
{
    return d->bits >> low & low_bits(width);
}

static uint64_t inline_float(unsigned index, OperandType type)
{
    static const struct {
        uint16_t f16;
        uint32_t f32;
        uint64_t f64;
    } values[] = {
        {0x3800, 0x3F000000, 0x3FE0000000000000}, {0xB800, 0xBF000000, 0xBFE0000000000000},
        {0x3C00, 0x3F800000, 0x3FF0000000000000}, {0xBC00, 0xBF800000, 0xBFF0000000000000},
        {0x4000, 0x40000000, 0x4000000000000000}, {0xC000, 0xC0000000, 0xC000000000000000},
        {0x4400, 0x40800000, 0x4010000000000000}, {0xC400, 0xC0800000, 0xC010000000000000},
        {0x3118, 0x3E22F983, 0x3FC45F306DC9C882},
    };
    // A 16-bit integer operand gets the f32 constant, whatever AMD's manuals suggest.
    if (type == T_F16 || type == T_2F16)
        return values[index].f16;
    return type_dwords(type, 64) == 2 ? values[index].f64 : values[index].f32;
}

bool constant_value(Arch arch, unsigned code, uint32_t literal, OperandType type, uint64_t *value)
{
    uint64_t mask = type_dwords(type, 64) == 1 ? UINT32_MAX : UINT64_MAX;
    if (code >= CODE_ZERO && code < CODE_MINUS_ONE)
        *value = code - CODE_ZERO;
    else if (code >= CODE_MINUS_ONE && code < CODE_MINUS_ONE + 16)
        *value = ~(uint64_t)(code - CODE_MINUS_ONE) & mask;
    else if (code >= CODE_HALF &&
             code < (unsigned)CODE_INVERSE_2PI + target_rules(arch)->has_inverse_2pi)
        *value = inline_float(code - CODE_HALF, type);
    else if (code != CODE_LITERAL)
        return false;
    else if (type == T_F64)
        *value = (uint64_t)literal << 32;
    else
        *value = type == T_I64 ? (uint64_t)sign_extend(literal, 32) : literal;
    return true;
}

static bool is_special(Arch arch, unsigned code)
{
    bool aperture = code >= SPECIAL_SHARED_BASE && code <= SPECIAL_POPS_EXITING_WAVE_ID;
    return (code >= SPECIAL_VCCZ && code <= SPECIAL_LDS_DIRECT) ||
           (aperture && target_rules(arch)->has_apertures) ||
           (code == SPECIAL_NULL && target_rules(arch)->has_null);
}

static bool takes_literal(const Decoder *d)
{
    Encoding encoding = d->inst->encoding;
    return d->words == 1 || (target_rules(d->target.arch)->has_vop3_literals &&
                             (encoding == ENC_VOP3 || encoding == ENC_VOP3P));
}

static unsigned source_code(const Decoder *d, const OperandSlot *slot)
{
    unsigned bits = field(d, slot->low, slot->width);
    switch ((Coding)slot->coding) {
    case CODING_VGPR: return CODE_VGPR + bits;
    case CODING_SGPR: return bits << slot->shift;
    case CODING_SDWA: return field(d, slot->shift, 1) ? bits : CODE_VGPR + bits;
    case CODING_SDWA_SD: return field(d, slot->shift, 1) ? bits : REG_VCC;
    case CODING_VCC: return REG_VCC;
    case CODING_LITERAL: return CODE_LITERAL;
    default: return bits;
    }
}

static bool read_operand(Decoder *d, const OperandSlot *slot)
{
    Operand *operand = slot_operand(slot, d->inst);
    unsigned code = source_code(d, slot);
    operand->type = slot->type;
    operand->dwords = slot->dwords;
    operand->code = code;
    if (code >= CODE_VGPR) {
        operand->kind = OPERAND_VGPR;
        operand->reg = code - CODE_VGPR;
        return operand->reg + (d->inst->image.nsa && slot->low == 32 ? 1 : slot->dwords) <=
               VGPR_COUNT;
    }
    if (slot->coding == CODING_SGPR && code >= SGPR_COUNT)
        return false;
    if (is_special(d->target.arch, code)) {
        operand->kind = OPERAND_SPECIAL;
        operand->reg = code;
        return true;
    }
    if (code < SGPR_COUNT) {
        operand->kind = OPERAND_SGPR;
        operand->reg = code;
        return code + slot->dwords <= (code < REG_EXEC ? SPECIAL_NULL : SGPR_COUNT);
    }
    operand->kind = OPERAND_CONSTANT;
    d->has_literal |= code == CODE_LITERAL;
    OperandType type = slot->type == T_MASK && slot->dwords == 1 ? T_U32 : slot->type;
    if (!constant_value(d->target.arch, code, d->inst->words[d->words], type, &operand->value))
        return false;
    if (slot->coding == CODING_LITERAL)
        operand->value <<= slot->shift;
    return code != CODE_LITERAL || takes_literal(d);
}

static bool find_opcode(Decoder *d)
{
    // Where one pattern lies within another, the longer comes first; otherwise the commoner does.
    static const Encoding order[ENC_COUNT] = {
        ENC_VOP1, ENC_VOPC,   ENC_VOP2,    ENC_VOP3,  ENC_SOPP,  ENC_SOP1, ENC_SOPC,
        ENC_SOPK, ENC_SOP2,   ENC_SMEM,    ENC_DS,    ENC_MUBUF, ENC_FLAT, ENC_GLOBAL,
        ENC_MIMG, ENC_VINTRP, ENC_SCRATCH, ENC_VOP3P, ENC_MTBUF, ENC_EXP};
    for (size_t i = 0; i < ENC_COUNT; i++) {
        const EncodingLayout *format = format_of(d->target.arch, order[i]);
        if ((d->bits & format->mask) != format->match)
            continue;
        unsigned number = field(d, format->opcode_low, format->opcode_width);
        if (format->opcode_top >= 0)
            number |= field(d, format->opcode_top, 1) << format->opcode_width;
        d->words = format->words;
        d->inst->encoding = order[i];
        d->inst->opcode = opcode_from_number(d->target.arch, order[i], number);
        return d->inst->opcode != OP_INVALID;
    }
    return false;
}

static bool find_extension(Decoder *d)
{
    Inst *inst = d->inst;
    bool is_short =
        inst->encoding == ENC_VOP1 || inst->encoding == ENC_VOP2 || inst->encoding == ENC_VOPC;
    if (!is_short || !target_rules(d->target.arch)->has_sdwa)
        return true;
    switch (field(d, 0, 9)) {
    case CODE_SDWA: inst->extension = EXTENSION_SDWA; break;
    case CODE_DPP16: inst->extension = EXTENSION_DPP16; break;
    case CODE_DPP8:
    case CODE_DPP8_FI: inst->extension = EXTENSION_DPP8; break;
    default: return true;
    }
    inst->dpp.fetch_inactive = field(d, 0, 9) == CODE_DPP8_FI;
    d->words = 2;
    return takes_extension(d->target.arch, inst->opcode, inst->extension);
}

// Gives a kind to the optional operands that are there, since the layout depends on them.
static void find_optional_operands(Decoder *d)
{
    Inst *inst = d->inst;
    if (inst->encoding == ENC_SMEM && !opcode_has(inst->opcode, OPF_NO_ADDRESS)) {
        bool smrd = target_rules(d->target.arch)->has_smrd;
        if (smrd ? !field(d, 8, 1) : field(d, 57, 7) != SPECIAL_NULL)
            inst->memory.soffset.kind =
                smrd && field(d, 0, 8) == CODE_LITERAL ? OPERAND_CONSTANT : OPERAND_SGPR;
    } else if (inst->encoding == ENC_GLOBAL || inst->encoding == ENC_SCRATCH) {
        unsigned saddr = field(d, 48, 7);
        if (saddr != SADDR_OFF && saddr != SADDR_AND_VADDR_OFF)
            inst->memory.base.kind = OPERAND_SGPR;
        else if (inst->encoding == ENC_SCRATCH && saddr == SADDR_OFF)
            inst->memory.address.kind = OPERAND_VGPR;
    }
}

static bool read_image_addresses(Decoder *d)
{
    Inst *inst = d->inst;
    unsigned first = inst->memory.address.reg, listed = 4 * inst->image.nsa;
    for (unsigned i = 0; i < IMAGE_MAX_ADDRESSES; i++)
        inst->image.addresses[i] = MIN(first + i, VGPR_COUNT - 1U);
    for (unsigned i = 0; i < listed; i++)
        inst->image.addresses[1 + i] = inst->words[2 + i / 4] >> i % 4 * 8;
    d->words += inst->image.nsa;
    return !listed || inst->memory.address.dwords <= 1 + listed;
}

// Drops the modifiers of sources that aren't there, and refuses those that mean nothing.
static bool settle_modifiers(const TargetRules *rules, Inst *inst)
{
    bool valid = inst->dst.select <= SEL_DWORD && inst->unused <= UNUSED_PRESERVE &&
                 inst->interp.parameter <= 2 && (rules->has_op_sel || !inst->op_sel) &&
                 (rules->has_a16 || !(inst->image.a16 || inst->image.d16));
    for (size_t i = 0; i < COUNT_OF(inst->src); i++) {
        if (inst->src[i].kind == OPERAND_NONE)
            inst->src[i] = (Operand){.select = SEL_DWORD};
        valid &= inst->src[i].select <= SEL_DWORD;
    }
    return valid;
}

static bool decode(Decoder *d)
{
    Inst *inst = d->inst;
    if (!find_opcode(d) || !find_extension(d))
        return false;
    find_optional_operands(d);
    for (const Modifier *modifier = modifiers_of(d->target.arch, inst); modifier->size; modifier++)
        modifier_set(modifier, inst, field(d, modifier->low, modifier->width));
    Layout layout = layout_of(d->target, inst);
    for (unsigned i = 0; i < layout.count; i++)
        if (!read_operand(d, &layout.slots[i]))
            return false;
    if (inst->encoding == ENC_MIMG && !read_image_addresses(d))
        return false;
    inst->size = 4 * (d->words + d->has_literal);
    return settle_modifiers(target_rules(d->target.arch), inst);
}

bool isa_decode(Target target, const uint8_t *bytes, size_t size, Inst *inst)
{
    static const Inst blank = {
        .dst.select = SEL_DWORD,
        .sdst.select = SEL_DWORD,
        .src = {[0 ... 3].select = SEL_DWORD},
        .memory = {.address.select = SEL_DWORD,
                   .base.select = SEL_DWORD,
                   .soffset.select = SEL_DWORD},
        .image.sampler.select = SEL_DWORD,
    };
    *inst = blank;
    if (size)
        memcpy(inst->words, bytes, MIN(size, sizeof inst->words));
    Decoder decoder = {target, (uint64_t)inst->words[1] << 32 | inst->words[0], .inst = inst};
    if (decode(&decoder) && inst->size <= size) {
        memset((char *)inst->words + inst->size, 0, sizeof inst->words - inst->size);
        return true;
    }
    *inst = blank;
    inst->size = MIN(size, sizeof(uint32_t));
    inst->words[0] = (uint32_t)decoder.bits;
    return false;
}

bool isa_branch_target(const Inst *inst, uint64_t address, uint64_t *target)
{
    if (!opcode_has(inst->opcode, OPF_BRANCH))
        return false;
    *target = address + inst->size + (uint64_t)(4 * (int64_t)inst->simm16);
    return true;
}
