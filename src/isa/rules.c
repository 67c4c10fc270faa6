// The hardware's rules for operands and modifiers, beyond what fits in the fields.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "layout.h"
#include "printer.h"

bool is_aligned(Arch arch, const Operand *operand)
{
    unsigned first = operand->reg, end = first + operand->dwords;
    if (operand->kind != OPERAND_SGPR || operand->dwords == 1)
        return operand->kind != OPERAND_SPECIAL || operand->dwords <= 2;
    if (operand->dwords == 2 && scalar_pair_name(arch, first))
        return true;
    return first % (operand->dwords == 2 ? 2 : 4) == 0 &&
           (end <= target_rules(arch)->sgprs ||
            (first >= target_rules(arch)->first_ttmp && end <= REG_M0));
}

static bool is_special(const Operand *operand, Special special)
{
    return operand->kind == OPERAND_SPECIAL && operand->reg == special;
}

static bool is_literal(const Operand *operand)
{
    return operand->kind == OPERAND_CONSTANT && operand->code == CODE_LITERAL;
}

static bool uses_scalar_bus(const Operand *source)
{
    if (source->kind == OPERAND_SPECIAL)
        return source->reg != SPECIAL_NULL && source->reg != SPECIAL_LDS_DIRECT;
    return source->kind == OPERAND_SGPR || is_literal(source);
}

static bool fits_scalar_bus(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    Operand read[COUNT_OF(inst->src) + 1];
    unsigned count = 0;
    if (info->flags & OPF_RELATIVE)
        read[count++] = (Operand){.code = REG_M0, .dwords = 1};
    for (size_t i = 0; i < COUNT_OF(inst->src); i++) {
        bool counts = uses_scalar_bus(&inst->src[i]);
        for (unsigned j = 0; j < count; j++)
            counts &= read[j].code != inst->src[i].code || read[j].dwords != inst->src[i].dwords;
        if (counts)
            read[count++] = inst->src[i];
    }
    bool wide_shift = inst->opcode == OP_v_lshlrev_b64 || inst->opcode == OP_v_lshrrev_b64 ||
                      inst->opcode == OP_v_ashrrev_i64;
    return count <= (wide_shift ? 1 : target_rules(arch)->constant_bus_reads);
}

static bool source_is_allowed(const Inst *inst, unsigned index)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    const Operand *source = &inst->src[index];
    if (source->kind == OPERAND_NONE)
        return true;
    if (is_special(source, SPECIAL_LDS_DIRECT))
        return index == 0 && source->dwords == 1 && inst->extension == EXTENSION_NONE &&
               !strstr(info->name, "rev_") == !ends_with(info->name, "bfrev_b32") &&
               (info->flags & OPF_SCALAR_DST ||
                !(info->flags & (OPF_REGISTER_SOURCE | OPF_LANE_SELECT | OPF_INTERPOLATES)));
    if (info->flags & OPF_INTERPOLATES || (index == 0 && info->flags & OPF_REGISTER_SOURCE) ||
        source->type == T_B128)
        return source->kind == OPERAND_VGPR;
    if (source->type == T_MASK)
        return source->kind == OPERAND_SGPR || source->kind == OPERAND_SPECIAL;
    if ((inst->opcode == OP_v_readlane_b32 || inst->opcode == OP_v_writelane_b32) && index == 1 &&
        is_literal(source))
        return false;
    return !(info->flags & OPF_LANE_SELECT) || source->kind != OPERAND_VGPR;
}

static bool source_modifiers_apply(const Inst *inst, unsigned index)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    const Operand *source = &inst->src[index];
    bool is_float = type_is_float(source->type) || (inst->opcode == OP_v_cndmask_b32 && index < 2);
    if (index == 2 && info->flags & OPF_TIED)
        return !source->neg && !source->abs;
    if (is_float || inst->encoding == ENC_VOP3P)
        return !source->sext || inst->opcode == OP_v_cndmask_b32;
    return !source->neg && !source->abs;
}

static bool takes_clamp(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    if (type_is_float(info->dst) || inst->encoding != ENC_VOP3 || info->flags & OPF_OP_SEL)
        return true;
    return target_rules(arch)->clamps_integers && !(info->flags & OPF_CLASS) &&
           (type_is_float(info->src[0]) || info->flags & OPF_SATURATES);
}

static bool op_sel_applies(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    unsigned allowed = 0;
    if (inst->encoding == ENC_VOP3P || info->flags & OPF_OP_SEL)
        allowed = info->src[2] ? 0xF : 0xB;
    else if (inst->opcode == OP_v_permlane16_b32 || inst->opcode == OP_v_permlanex16_b32)
        allowed = 0x3;
    for (unsigned n = 0; n < 4 && target_rules(arch)->selects_any_half; n++) {
        OperandType type = n < 3 ? info->src[n] : info->dst;
        allowed |= (type >= T_U16 && type <= T_F16) << n;
    }
    return !(inst->op_sel & ~allowed);
}

static bool overlap(const Operand *a, const Operand *b)
{
    return a->kind == b->kind && a->reg < b->reg + b->dwords && b->reg < a->reg + a->dwords;
}

bool clobbers_source(const Inst *inst)
{
    bool writes_early = inst->opcode == OP_v_qsad_pk_u16_u8 ||
                        inst->opcode == OP_v_mqsad_pk_u16_u8 || inst->opcode == OP_v_mqsad_u32_u8;
    return writes_early &&
           (overlap(&inst->dst, &inst->src[0]) || overlap(&inst->dst, &inst->src[1]) ||
            overlap(&inst->dst, &inst->src[2]));
}

static bool dpp_control_exists(Arch arch, unsigned control)
{
    enum { ROW_SHARE = 0x150 };
    return print_dpp_control(control, NULL) &&
           (control < ROW_SHARE || target_rules(arch)->has_row_share);
}

static bool vector_is_well_formed(Arch arch, const Inst *inst)
{
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
        if (!source_is_allowed(inst, i) || !source_modifiers_apply(inst, i))
            return false;
    if (clobbers_source(inst) ||
        (inst->interp.high && opcode_info(inst->opcode)->encoding == ENC_VINTRP))
        return false;
    return fits_scalar_bus(arch, inst) && (!inst->clamp || takes_clamp(arch, inst)) &&
           (!inst->omod || type_is_float(inst->dst.type)) && op_sel_applies(arch, inst) &&
           (inst->extension != EXTENSION_DPP16 || dpp_control_exists(arch, inst->dpp.control));
}

static bool scalar_is_well_formed(const Inst *inst)
{
    if (opcode_has(inst->opcode, OPF_REGISTER_SOURCE) && inst->src[0].kind == OPERAND_CONSTANT)
        return false;
    return !is_special(&inst->src[0], SPECIAL_LDS_DIRECT) &&
           !is_special(&inst->src[1], SPECIAL_LDS_DIRECT) &&
           !(opcode_has(inst->opcode, OPF_BARE) && inst->simm16);
}

static bool uses_cache_flags(const Inst *inst)
{
    return inst->memory.glc || inst->memory.slc || inst->memory.dlc;
}

static bool image_is_well_formed(const Inst *inst)
{
    unsigned dmask = inst->image.dmask;
    if (inst->image.nsa && (inst->memory.address.dwords + 2U) / 4 != inst->image.nsa)
        return false;
    if (image_opcode_has(inst->opcode, IMG_RAY))
        return dmask == 15 && inst->image.unorm && inst->image.r128 && !inst->image.dim &&
               !inst->image.d16 && !inst->image.lwe && !inst->memory.tfe && !uses_cache_flags(inst);
    if (inst->image.d16 && (opcode_has(inst->opcode, OPF_ATOMIC) ||
                            image_opcode_has(inst->opcode, IMG_PACKED | IMG_GET_LOD) ||
                            inst->opcode == OP_image_get_resinfo))
        return false;
    if (inst->opcode == OP_image_msaa_load)
        return inst->image.dim >= MIMG_2D_MSAA;
    if (inst->opcode == OP_image_atomic_cmpswap || inst->opcode == OP_image_atomic_fcmpswap)
        return dmask == 3 || dmask == 15;
    if (opcode_has(inst->opcode, OPF_ATOMIC))
        return dmask == 1 || dmask == 3;
    return !image_opcode_has(inst->opcode, IMG_GATHER) || __builtin_popcount(dmask) == 1;
}

static bool data_share_is_well_formed(const Inst *inst)
{
    if (inst->opcode == OP_ds_nop)
        return !inst->memory.gds && !inst->memory.offset;
    if (inst->opcode == OP_ds_permute_b32 || inst->opcode == OP_ds_bpermute_b32)
        return !inst->memory.gds;
    return inst->memory.gds ||
           !(opcode_has(inst->opcode, OPF_GWS) || inst->opcode == OP_ds_ordered_count);
}

static bool memory_is_well_formed(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    bool plain_load = info->flags & OPF_LOAD && info->dst == T_U32 && !(info->flags & OPF_D16);

    if (!(info->flags & (OPF_LOAD | OPF_STORE | OPF_ATOMIC)))
        return !uses_cache_flags(inst) && !inst->memory.lds && !inst->memory.tfe &&
               !inst->memory.offen && !inst->memory.idxen && !inst->memory.addr64 &&
               !(info->flags & OPF_NO_ADDRESS && inst->memory.offset);
    if (inst->encoding == ENC_SCRATCH && !target_rules(arch)->has_bare_scratch &&
        !inst->memory.address.kind && !inst->memory.base.kind)
        return false;
    return !(inst->memory.lds && (!plain_load || inst->memory.tfe)) &&
           !(inst->memory.tfe && !(info->flags & OPF_LOAD)) &&
           !(inst->memory.addr64 && (inst->memory.offen || inst->memory.idxen)) &&
           !is_special(&inst->memory.soffset, SPECIAL_LDS_DIRECT) &&
           (inst->memory.glc ||
            (inst->opcode != OP_buffer_atomic_csub && inst->opcode != OP_global_atomic_csub));
}

static bool export_is_well_formed(Arch arch, const Inst *inst)
{
    unsigned target = inst->export.target, enable = inst->export.enable;
    const TargetRules *rules = target_rules(arch);
    bool exists = target <= EXPORT_NULL || target >= EXPORT_PARAM0 ||
                  (target >= EXPORT_POS0 && target - EXPORT_POS0 < rules->position_exports) ||
                  (target == EXPORT_PRIM && rules->merges_stages);
    return exists && (!inst->export.compressed || (enable & 5) == (enable >> 1 & 5));
}

bool isa_is_well_formed(Target target, const Inst *inst)
{
    if (inst->opcode == OP_INVALID)
        return false;
    Layout layout = layout_of(target, inst);
    for (unsigned i = 0; i < layout.count; i++)
        if (!is_aligned(target.arch, slot_operand(&layout.slots[i], inst)))
            return false;
    switch (inst->encoding) {
    case ENC_SOP1 ... ENC_SOPP: return scalar_is_well_formed(inst);
    case ENC_VOP1 ... ENC_VINTRP: return vector_is_well_formed(target.arch, inst);
    case ENC_DS: return data_share_is_well_formed(inst);
    case ENC_MIMG: return image_is_well_formed(inst);
    case ENC_EXP: return export_is_well_formed(target.arch, inst);
    default: return memory_is_well_formed(target.arch, inst);
    }
}
