// What llvm-mc can't assemble, or assembles to other bytes, although the hardware takes it.
#include "base/bits.h"
#include "isa/encode.h"
#include "isa/target_rules.h"
#include "layout.h"
#include "printer.h"

static Assembles never_if(bool condition)
{
    return condition ? ASSEMBLES_NEVER : ASSEMBLES_ALWAYS;
}

static Assembles varies_if(bool condition)
{
    return condition ? ASSEMBLES_IN_SOME : ASSEMBLES_ALWAYS;
}

static Assembles worse(Assembles a, Assembles b)
{
    return MIN(a, b);
}

static bool has_stray_bits(Target target, const Inst *inst)
{
    Inst again = *inst;
    Error error;
    return !isa_encode(target, &again, &error) ||
           memcmp(again.words, inst->words, sizeof again.words) != 0;
}

static bool could_be_inline(Arch arch, uint64_t value, OperandType type, uint64_t mask)
{
    uint64_t inline_value = 0;
    for (unsigned code = CODE_ZERO; code <= CODE_INVERSE_2PI; code++)
        if (constant_value(arch, code, 0, type, &inline_value) && (inline_value & mask) == value)
            return true;
    return false;
}

// LLVM has no way to ask for a literal, and changed its mind about 16-bit constants.
static Assembles constant_assembles(Arch arch, const Inst *inst, const OperandSlot *slot,
                                    const Operand *operand)
{
    if (inst->opcode == OP_v_ldexp_f16 && slot->type == T_I16 && operand->code == CODE_LITERAL)
        return ASSEMBLES_IN_SOME;
    bool half = slot->type == T_F16 || slot->type == T_I16 || slot->type == T_U16;
    bool packed = slot->type == T_2F16 || slot->type == T_2I16 || slot->type == T_2U16;
    if (half && !opcode_exists(OP_v_add_f16, arch) && inst->encoding == ENC_VOP3)
        return ASSEMBLES_NEVER;
    if (operand->code != CODE_LITERAL)
        return varies_if(operand->code >= CODE_HALF && (half || packed) &&
                         !type_is_float(slot->type));
    uint32_t written = operand->value >> (slot->type == T_F64 ? 32 : 0);
    if ((half && written > UINT16_MAX) || (slot->type == T_F64 && (operand->neg || operand->abs)))
        return ASSEMBLES_NEVER;
    if (slot->coding == CODING_LITERAL)
        return ASSEMBLES_ALWAYS;
    uint64_t mask = half ? UINT16_MAX : UINT64_MAX;
    if (could_be_inline(arch, written, slot->type, mask))
        return half || packed ? ASSEMBLES_IN_SOME : ASSEMBLES_NEVER;
    return varies_if(packed && (written >> 16 == (uint16_t)written || !(uint16_t)written ||
                                could_be_inline(arch, written, slot->type, UINT16_MAX)));
}

static bool is_exec_or_m0(const Operand *operand)
{
    return operand->kind == OPERAND_SGPR && operand->reg >= REG_M0;
}

static Assembles scalar_assembles(Arch arch, const Inst *inst)
{
    if (inst->opcode == OP_s_waitcnt)
        return never_if((uint16_t)inst->simm16 & ~wait_count_bits(arch));
    if (inst->opcode == OP_s_cbranch_g_fork)
        return never_if(inst->size > sizeof(uint32_t));
    const Operand *source = &inst->src[0];
    if (!opcode_has(inst->opcode, OPF_REGISTER_SOURCE) || source->kind != OPERAND_SPECIAL ||
        source->reg == SPECIAL_NULL)
        return ASSEMBLES_ALWAYS;
    return source->reg <= SPECIAL_PRIVATE_LIMIT ? ASSEMBLES_IN_SOME : never_if(source->dwords == 2);
}

static Assembles scalar_memory_assembles(const Inst *inst)
{
    const Operand *soffset = &inst->memory.soffset;
    if (is_exec_or_m0(&inst->dst) || is_exec_or_m0(&inst->src[0]) ||
        (soffset->kind == OPERAND_CONSTANT && soffset->value / 4 <= UINT8_MAX) ||
        (opcode_has(inst->opcode, OPF_BUFFER) && inst->memory.offset < 0))
        return ASSEMBLES_NEVER;
    return varies_if(soffset->kind == OPERAND_SGPR && inst->memory.offset);
}

static bool has_source_modifier(const Inst *inst, unsigned index)
{
    return inst->src[index].neg || inst->src[index].abs || inst->src[index].sext;
}

static bool is_long_cmpx(Arch arch, const Inst *inst)
{
    return inst->encoding == ENC_VOP3 && opcode_has(inst->opcode, OPF_WRITES_EXEC) &&
           !target_rules(arch)->cmpx_writes_mask;
}

static Assembles vector_opcode_assembles(Arch arch, const Inst *inst)
{
    switch (inst->opcode) {
    case OP_v_pk_fmac_f16:
        return worse(never_if(inst->extension == EXTENSION_SDWA), varies_if(inst->extension));
    case OP_v_mac_legacy_f32:
    case OP_v_fmac_legacy_f32: return never_if(inst->extension);
    case OP_v_readlane_b32:
    case OP_v_writelane_b32:
        return never_if(inst->encoding == ENC_VOP3 &&
                        opcode_encoding(inst->opcode, arch) != ENC_VOP3);
    case OP_v_interp_p2_f16: return never_if(inst->omod);
    case OP_v_illegal: return ASSEMBLES_IN_SOME;
    case OP_v_cvt_pkrtz_f16_f32: return varies_if(inst->extension);
    case OP_v_add_nc_u16:
    case OP_v_sub_nc_u16: return varies_if(inst->op_sel);
    case OP_v_dot4_i32_i8:
    case OP_v_dot4_u32_u8:
    case OP_v_dot8_i32_i4:
    case OP_v_dot8_u32_u4: return varies_if(inst->op_sel || inst->op_sel_hi != 7);
    case OP_v_permlane16_b32:
    case OP_v_permlanex16_b32: return varies_if(inst->size > 8);
    case OP_v_cndmask_b32:
        return varies_if(inst->extension &&
                         (has_source_modifier(inst, 0) || has_source_modifier(inst, 1)));
    default: return ASSEMBLES_ALWAYS;
    }
}

// Such as the exponent of v_ldexp_f32.
static bool modifies_integer_beside_float(const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    for (unsigned i = 1; i < 3 && type_is_float(info->src[0]) && !(info->flags & OPF_CLASS); i++)
        if (!type_is_float(info->src[i]) && has_source_modifier(inst, i))
            return true;
    return false;
}

static bool reads_lane_into_m0(const Inst *inst)
{
    return (inst->opcode == OP_v_readlane_b32 || inst->opcode == OP_v_readfirstlane_b32) &&
           inst->dst.kind == OPERAND_SGPR && inst->dst.reg == REG_M0;
}

static Assembles vector_assembles(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    bool packed = inst->encoding == ENC_VOP3P;
    if ((inst->encoding == ENC_VOPC && inst->extension > EXTENSION_SDWA) ||
        (packed && !info->src[2] && (inst->op_sel & 4 || !(inst->op_sel_hi & 4))))
        return ASSEMBLES_NEVER;
    bool negates_integers = packed && !type_is_float(info->src[0]) &&
                            (has_source_modifier(inst, 1) || has_source_modifier(inst, 2));
    return worse(vector_opcode_assembles(arch, inst),
                 varies_if(is_long_cmpx(arch, inst) || negates_integers ||
                           modifies_integer_beside_float(inst) || reads_lane_into_m0(inst) ||
                           inst->interp.attribute > ATTRIBUTE_COUNT ||
                           (inst->omod && info->flags & OPF_OP_SEL)));
}

static Assembles buffer_assembles(const Inst *inst)
{
    if (inst->encoding == ENC_MUBUF && opcode_has(inst->opcode, OPF_ATOMIC) && inst->memory.dlc)
        return ASSEMBLES_NEVER;
    return varies_if(inst->memory.tfe || inst->memory.lds ||
                     (inst->encoding == ENC_GLOBAL && is_exec_or_m0(&inst->memory.base)) ||
                     inst->opcode == OP_buffer_load_format_d16_hi_x ||
                     inst->opcode == OP_buffer_store_format_d16_hi_x);
}

static Assembles image_assembles(Arch arch, const Inst *inst)
{
    // The text names more registers than these instructions use, and they must exist.
    Operand resource = inst->memory.base;
    resource.dwords = image_opcode_has(inst->opcode, IMG_RAY) ? 4 : 8;
    if (!is_aligned(arch, &resource) ||
        (!inst->image.nsa &&
         inst->memory.address.reg + image_address_span(arch, inst) > VGPR_COUNT))
        return ASSEMBLES_NEVER;
    bool gathers_halves = image_opcode_has(inst->opcode, IMG_GATHER) && inst->image.d16;
    // LLVM has only some of the address lengths that this meaningless case needs.
    bool filters_samples = inst->image.dim == MIMG_2D_MSAA_ARRAY &&
                           image_opcode_has(inst->opcode, IMG_SAMPLER | IMG_MIP) &&
                           inst->opcode != OP_image_get_resinfo;
    return varies_if(inst->opcode == OP_image_gather4h || filters_samples ||
                     (inst->memory.tfe && (inst->src[0].kind || gathers_halves)) ||
                     (!inst->image.nsa && image_address_span(arch, inst) > 8));
}

static Assembles family_assembles(Arch arch, const Inst *inst)
{
    switch (inst->encoding) {
    case ENC_SOP1 ... ENC_SOPP: return scalar_assembles(arch, inst);
    case ENC_SMEM: return scalar_memory_assembles(inst);
    case ENC_VOP1 ... ENC_VINTRP: return vector_assembles(arch, inst);
    case ENC_MUBUF ... ENC_SCRATCH: return buffer_assembles(inst);
    case ENC_MIMG: return image_assembles(arch, inst);
    default: return ASSEMBLES_ALWAYS;
    }
}

// Later versions take op_sel and clamp on these, as on their 16-bit kin.
static bool gained_modifiers(Opcode opcode)
{
    const OpcodeInfo *info = opcode_info(opcode);
    return opcode == OP_v_alignbit_b32 || opcode == OP_v_alignbyte_b32 ||
           (info->encoding == ENC_VOP3 && (info->dst == T_U16 || info->dst == T_I16) &&
            !(info->flags & OPF_OP_SEL));
}

// LLVM takes a few things that mean nothing. This takes them out, and says which versions do.
static Assembles drop_tolerated(Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    if (inst->encoding == ENC_VOP3 && info->encoding == ENC_VOP1 && type_is_float(info->src[0]) &&
        inst->opcode != OP_v_cvt_flr_i32_f32 && inst->opcode != OP_v_cvt_rpi_i32_f32 &&
        inst->opcode != OP_v_frexp_exp_i32_f32)
        inst->omod = 0;
    for (unsigned i = 1; i < 3 && type_is_float(info->src[0]); i++)
        if ((inst->encoding == ENC_VOP3 || inst->extension == EXTENSION_DPP16) &&
            !type_is_float(info->src[i]) && !(info->flags & OPF_CLASS) &&
            !(i == 2 && info->flags & OPF_TIED))
            inst->src[i].neg = false;
    bool varies = inst->memory.tfe && inst->encoding != ENC_MIMG;
    inst->memory.tfe &= !varies;
    if (inst->opcode == OP_buffer_atomic_csub || inst->opcode == OP_global_atomic_csub) {
        varies |= !inst->memory.glc;
        inst->memory.glc = true;
    }
    if (inst->encoding == ENC_MIMG && info->flags & OPF_ATOMIC && inst->memory.tfe)
        inst->image.dmask = 3; // only the sum of the data and the status is checked
    if (gained_modifiers(inst->opcode)) {
        varies |= inst->op_sel || inst->clamp;
        inst->op_sel = inst->clamp = 0;
    }
    Operand *data = inst->dst.kind ? &inst->dst : &inst->src[0];
    if (inst->encoding == ENC_SMEM && data->kind == OPERAND_SPECIAL && data->dwords > 2) {
        inst->dst.dwords = inst->src[0].dwords = 2; // a null of any width
        varies = true;
    }
    if (clobbers_source(inst)) {
        inst->dst = (Operand){.kind = OPERAND_SPECIAL, .reg = SPECIAL_NULL};
        varies = true;
    }
    for (unsigned i = 0; i < 3 && info->flags & OPF_INTERPOLATES; i++) {
        if (inst->src[i].kind != OPERAND_NONE && inst->src[i].kind != OPERAND_VGPR) {
            inst->src[i] = vgpr(0);
            varies = true;
        }
    }
    return varies_if(varies);
}

Assembles isa_assembles(Target target, const Inst *inst)
{
    Inst meant = *inst;
    Target base = {arch_base(target.arch), target.wave_size};
    if (base.arch != target.arch)
        return isa_decode(base, (const uint8_t *)inst->words, inst->size, &meant)
                   ? isa_assembles(base, &meant)
                   : ASSEMBLES_NEVER;
    Assembles verdict = drop_tolerated(&meant);
    // LLVM takes an implied VCC for the whole pair, and so counts it apart from a named vcc_lo.
    Operand *implied = &meant.src[inst->encoding == ENC_VOP3 ? 3 : 2];
    if (implied->type == T_MASK)
        implied->dwords = 2;
    if (inst->opcode == OP_INVALID || !isa_is_well_formed(target, &meant) ||
        image_opcode_has(inst->opcode, IMG_ADJUST | IMG_SEVERAL))
        return ASSEMBLES_NEVER;
    // Versions differ over what they put in the unused result field of a long v_cmpx.
    if (has_stray_bits(target, inst) && !is_long_cmpx(target.arch, inst))
        return ASSEMBLES_NEVER;
    verdict = worse(verdict, family_assembles(target.arch, inst));
    Layout layout = layout_of(target, inst);
    for (unsigned i = 0; i < layout.count; i++) {
        OperandSlot slot = layout.slots[i];
        const Operand *operand = slot_operand(&slot, inst);
        if (opcode_has(inst->opcode, OPF_MIX))
            slot.type = T_F16; // whatever op_sel_hi says
        if (operand->kind == OPERAND_CONSTANT)
            verdict = worse(verdict, constant_assembles(target.arch, inst, &slot, operand));
    }
    return verdict;
}
