// Random instructions: fields are drawn blindly, and the first well-formed result is kept.
#include "isa/generate.h"

#include "base/bits.h"
#include "isa/encode.h"
#include "isa/target_rules.h"
#include "layout.h"

typedef struct {
    Target target;
    const OperandPool *pool;
    Random *random;
} Generator;

enum { ATTEMPTS = 4000 };

unsigned isa_forms(Arch arch, Opcode opcode, InstForm forms[MAX_INST_FORMS])
{
    if (!opcode_exists(opcode, arch))
        return 0;
    Encoding shortest = opcode_encoding(opcode, arch);
    unsigned count = 0;
    forms[count++] = (InstForm){opcode, shortest, EXTENSION_NONE};
    if (shortest != ENC_VOP3 && opcode_number(opcode, arch, ENC_VOP3) >= 0)
        forms[count++] = (InstForm){opcode, ENC_VOP3, EXTENSION_NONE};
    for (Extension extension = EXTENSION_SDWA; extension <= EXTENSION_DPP8; extension++)
        if (takes_extension(arch, opcode, extension))
            forms[count++] = (InstForm){opcode, shortest, extension};
    return count;
}

static unsigned below(Generator *g, unsigned bound)
{
    return random_below(g->random, bound);
}

static bool one_in(Generator *g, unsigned chances)
{
    return below(g, chances) == 0;
}

static Operand draw_vgpr(Generator *g, unsigned dwords)
{
    if (g->pool->vgprs < dwords)
        return (Operand){0};
    return vgpr(g->pool->first_vgpr + below(g, g->pool->vgprs - dwords + 1));
}

static Operand draw_sgpr(Generator *g, const OperandSlot *slot)
{
    static const unsigned named[] = {REG_VCC, REG_EXEC, REG_VCC + 1, REG_EXEC + 1, REG_M0};
    bool is_base = slot->offset == offsetof(Inst, memory.base);
    if (g->pool->specials && slot->dwords <= 2 && !is_base && one_in(g, 4)) {
        if (target_rules(g->target.arch)->has_null && one_in(g, 5))
            return special(SPECIAL_NULL);
        return sgpr(named[below(g, slot->dwords == 1 ? COUNT_OF(named) : 2)]);
    }
    unsigned step = slot->dwords <= 2 ? slot->dwords : 4;
    unsigned first = round_up(g->pool->first_sgpr, step),
             end = g->pool->first_sgpr + g->pool->sgprs;
    if (first + slot->dwords > end)
        return (Operand){0};
    return sgpr(first + step * below(g, (end - slot->dwords - first) / step + 1));
}

static Operand draw_constant(Generator *g, const OperandSlot *slot, bool is_literal)
{
    bool half = slot->type == T_F16 || slot->type == T_U16 || slot->type == T_I16;
    unsigned code = one_in(g, 2) ? CODE_ZERO + below(g, 81) : CODE_HALF + below(g, 9);
    uint32_t bits = random_next(g->random) >> (half ? 48 : 32);
    uint64_t value = 0;
    constant_value(g->target.arch, is_literal ? CODE_LITERAL : code, bits, slot->type, &value);
    if (slot->coding == CODING_LITERAL)
        value <<= slot->shift;
    return is_literal ? literal(value) : immediate(value);
}

static Operand draw_scalar(Generator *g, const OperandSlot *slot)
{
    if (slot->type == T_MASK || one_in(g, 2))
        return draw_sgpr(g, slot);
    if (g->pool->specials && one_in(g, 6))
        return special(SPECIAL_VCCZ + below(g, 3));
    return draw_constant(g, slot, one_in(g, 3));
}

static Operand draw_operand(Generator *g, const OperandSlot *slot)
{
    switch ((Coding)slot->coding) {
    case CODING_VGPR: return draw_vgpr(g, slot->dwords);
    case CODING_SGPR: return draw_sgpr(g, slot);
    case CODING_SCALAR: return draw_scalar(g, slot);
    case CODING_SDWA_SD: return one_in(g, 2) ? sgpr(REG_VCC) : draw_sgpr(g, slot);
    case CODING_VCC: return sgpr(REG_VCC);
    case CODING_LITERAL: return draw_constant(g, slot, true);
    default: return one_in(g, 3) ? draw_scalar(g, slot) : draw_vgpr(g, slot->dwords);
    }
}

// What an instruction has when its text names no modifier, and what its opcode insists on.
static Inst plain_inst(InstForm form)
{
    Inst inst = {.opcode = form.opcode, .encoding = form.encoding, .extension = form.extension};
    Opcode opcode = form.opcode;
    inst.dst.select = inst.src[0].select = inst.src[1].select = SEL_DWORD;
    inst.dpp.row_mask = inst.dpp.bank_mask = 0xF;
    if (form.encoding == ENC_VOP3P && !opcode_has(opcode, OPF_MIX))
        inst.op_sel_hi = 7;
    inst.memory.gds = opcode_has(opcode, OPF_GWS) || opcode == OP_ds_ordered_count;
    inst.memory.glc = opcode == OP_buffer_atomic_csub || opcode == OP_global_atomic_csub;
    inst.image.unorm = inst.image.r128 = image_opcode_has(opcode, IMG_RAY);
    inst.image.dmask =
        opcode_has(opcode, OPF_ATOMIC) ? 3 : (image_opcode_has(opcode, IMG_GATHER) ? 1 : 15);
    inst.image.dim = opcode == OP_image_msaa_load ? MIMG_2D_MSAA : MIMG_1D;
    inst.export.enable = 15;
    return inst;
}

static void draw_modifiers(Generator *g, Inst *inst)
{
    for (const Modifier *m = modifiers_of(g->target.arch, inst); m->size; m++) {
        bool is_value =
            m->offset == offsetof(Inst, simm16) || m->offset == offsetof(Inst, dpp.control);
        // Few flags are set at once, since most opcodes refuse most of them.
        if (is_value ? !opcode_has(inst->opcode, OPF_BARE)
                     : g->pool->modifiers && one_in(g, m->width > 1 ? 2 : 4))
            modifier_set(m, inst, m->width == 1 ? 1 : (uint32_t)random_next(g->random));
    }
    if (inst->encoding == ENC_VOP3P && !opcode_info(inst->opcode)->src[2])
        inst->op_sel_hi |= 4;
    if (inst->extension == EXTENSION_DPP8)
        inst->dpp.fetch_inactive = g->pool->modifiers && one_in(g, 4);
}

static void draw_optional_operands(Generator *g, Inst *inst)
{
    if (inst->encoding == ENC_SMEM && !opcode_has(inst->opcode, OPF_NO_ADDRESS) && one_in(g, 2))
        inst->memory.soffset.kind = target_rules(g->target.arch)->has_smrd && one_in(g, 2)
                                        ? OPERAND_CONSTANT
                                        : OPERAND_SGPR;
    if ((inst->encoding == ENC_GLOBAL || inst->encoding == ENC_SCRATCH) && one_in(g, 2))
        inst->memory.base.kind = OPERAND_SGPR;
    else if (inst->encoding == ENC_SCRATCH && !one_in(g, 4))
        inst->memory.address.kind = OPERAND_VGPR;
}

static void draw_operands(Generator *g, Inst *inst)
{
    Layout layout = layout_of(g->target, inst);
    for (unsigned i = 0; i < layout.count; i++) {
        const OperandSlot *slot = &layout.slots[i];
        Operand drawn = draw_operand(g, slot);
        // Operands that share a field are the same register, which must have room for the wider.
        for (unsigned j = 0; j < i; j++) {
            if (slot->width && layout.slots[j].width && layout.slots[j].low == slot->low) {
                Operand *other = slot_operand(&layout.slots[j], inst);
                if (slot->dwords > layout.slots[j].dwords)
                    *other = drawn;
                drawn = *other;
            }
        }
        Operand *operand = slot_operand(slot, inst);
        operand->kind = drawn.kind;
        operand->reg = drawn.reg;
        operand->code = drawn.code;
        operand->value = drawn.value;
        for (unsigned k = 1; slot->offset == offsetof(Inst, memory.address) && inst->image.nsa &&
                             k < MIN(slot->dwords, (unsigned)IMAGE_MAX_ADDRESSES);
             k++)
            inst->image.addresses[k] = draw_vgpr(g, 1).reg;
    }
}

bool isa_generate(Target target, InstForm form, const OperandPool *pool, Random *random, Inst *inst)
{
    Generator generator = {target, pool, random};
    Error refused;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        *inst = plain_inst(form);
        draw_optional_operands(&generator, inst);
        draw_modifiers(&generator, inst);
        draw_operands(&generator, inst);
        // The second encoding drops the modifiers of sources that the opcode lacks.
        if (isa_encode(target, inst, &refused) && isa_is_well_formed(target, inst))
            return isa_encode(target, inst, &refused);
    }
    return false;
}
