// The bit fields of each encoding, other than its operands.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "layout.h"

// clang-format off
static const EncodingLayout rdna_formats[ENC_COUNT] = {
    //               mask        match       words, opcode
    [ENC_SOP1]    = {0xFF800000, 0xBE800000, 1,  8,  8, -1},
    [ENC_SOP2]    = {0xC0000000, 0x80000000, 1, 23,  7, -1},
    [ENC_SOPK]    = {0xF0000000, 0xB0000000, 1, 23,  5, -1},
    [ENC_SOPC]    = {0xFF800000, 0xBF000000, 1, 16,  7, -1},
    [ENC_SOPP]    = {0xFF800000, 0xBF800000, 1, 16,  7, -1},
    [ENC_SMEM]    = {0xFC000000, 0xF4000000, 2, 18,  8, -1},
    [ENC_VOP1]    = {0xFE000000, 0x7E000000, 1,  9,  8, -1},
    [ENC_VOP2]    = {0x80000000, 0x00000000, 1, 25,  6, -1},
    [ENC_VOPC]    = {0xFE000000, 0x7C000000, 1, 17,  8, -1},
    [ENC_VOP3]    = {0xFC000000, 0xD4000000, 2, 16, 10, -1},
    [ENC_VOP3P]   = {0xFC000000, 0xCC000000, 2, 16,  7, -1},
    [ENC_VINTRP]  = {0xFC000000, 0xC8000000, 1, 16,  2, -1},
    [ENC_DS]      = {0xFC000000, 0xD8000000, 2, 18,  8, -1},
    [ENC_MUBUF]   = {0xFC000000, 0xE0000000, 2, 18,  8, -1},
    [ENC_MTBUF]   = {0xFC000000, 0xE8000000, 2, 16,  3, 53},
    [ENC_FLAT]    = {0xFC00C000, 0xDC000000, 2, 18,  7, -1},
    [ENC_GLOBAL]  = {0xFC00C000, 0xDC008000, 2, 18,  7, -1},
    [ENC_SCRATCH] = {0xFC00C000, 0xDC004000, 2, 18,  7, -1},
    [ENC_MIMG]    = {0xFC000000, 0xF0000000, 2, 18,  7,  0},
    [ENC_EXP]     = {0xFC000000, 0xF8000000, 2,  0,  0, -1},
};

// Only where GCN differs. The top bits of the opcodes, op_sel, a16 and d16 are the PS4 Pro's, and are
// read on a base PS4 too, so that it can refuse them.
static const EncodingLayout gcn_formats[ENC_COUNT] = {
    [ENC_SMEM]    = {0xF8000000, 0xC0000000, 1, 22,  5, -1},
    [ENC_VOP3]    = {0xFC000000, 0xD0000000, 2, 17,  9, 16},
    [ENC_MUBUF]   = {0xFC000000, 0xE0000000, 2, 18,  7, -1},
    [ENC_MTBUF]   = {0xFC000000, 0xE8000000, 2, 16,  3, -1},
    [ENC_FLAT]    = {0xFC000000, 0xDC000000, 2, 18,  7, -1},
};

#define MEMBER(name, high, low, shift, is_signed) \
    {offsetof(Inst, name), sizeof(((Inst *)0)->name), low, (high) - (low) + 1, shift, is_signed}
#define BITS(name, high, low) MEMBER(name, high, low, 0, false)
#define SIGNED(name, high, low) MEMBER(name, high, low, 0, true)
#define BIT(name, bit) BITS(name, bit, bit)
#define LIST(name, ...) static const Modifier name[] = {__VA_ARGS__, {0}}

#define NEG BIT(src[0].neg, 61), BIT(src[1].neg, 62), BIT(src[2].neg, 63)
#define ABS BIT(src[0].abs, 8), BIT(src[1].abs, 9), BIT(src[2].abs, 10)
#define OMOD BITS(omod, 60, 59)
#define SDWA_RESULT \
    BITS(dst.select, 42, 40), BITS(unused, 44, 43), BIT(clamp, 45), BITS(omod, 47, 46)
#define SDWA_SOURCE(i) \
    BITS(src[i].select, 50 + 8 * (i), 48 + 8 * (i)), BIT(src[i].sext, 51 + 8 * (i)), \
    BIT(src[i].neg, 52 + 8 * (i)), BIT(src[i].abs, 53 + 8 * (i))
#define ATTRIBUTE_E64 \
    BITS(interp.attribute, 37, 32), BITS(interp.channel, 39, 38), BIT(clamp, 15), OMOD
#define BUFFER \
    BITS(memory.offset, 11, 0), BIT(memory.offen, 12), BIT(memory.idxen, 13), \
    BIT(memory.glc, 14), BIT(memory.slc, 54), BIT(memory.tfe, 55)
#define FLAT_CACHE BIT(memory.glc, 16), BIT(memory.slc, 17)
#define IMAGE \
    BITS(image.dmask, 11, 8), BIT(image.unorm, 12), BIT(memory.glc, 13), BIT(image.r128, 15), \
    BIT(memory.tfe, 16), BIT(image.lwe, 17), BIT(memory.slc, 25), \
    BIT(image.a16, 62), BIT(image.d16, 63)

static const Modifier none[] = {{0}};
LIST(immediate,  SIGNED(simm16, 15, 0));
LIST(gcn_smem,   MEMBER(memory.offset, 7, 0, 2, false));
LIST(smem,       BIT(memory.dlc, 14), BIT(memory.glc, 16), SIGNED(memory.offset, 52, 32));
LIST(smem_probe, BITS(simm16, 12, 6), SIGNED(memory.offset, 52, 32));
LIST(gcn_vop3,   ABS, BIT(clamp, 11), BITS(op_sel, 15, 12), OMOD, NEG);
LIST(gcn_vop3b,  OMOD, NEG);
LIST(vop3,       ABS, BITS(op_sel, 14, 11), BIT(clamp, 15), OMOD, NEG);
LIST(vop3b,      BIT(clamp, 15), OMOD, NEG);
LIST(vop3p,      ABS, BITS(op_sel, 13, 11), BIT(clamp, 15), BITS(op_sel_hi, 60, 59),
                 MEMBER(op_sel_hi, 14, 14, 2, false), NEG);
LIST(sdwa_vop1,  SDWA_RESULT, SDWA_SOURCE(0));
LIST(sdwa_vop2,  SDWA_RESULT, SDWA_SOURCE(0), SDWA_SOURCE(1));
LIST(sdwa_vopc,  SDWA_SOURCE(0), SDWA_SOURCE(1));
LIST(dpp16,      BITS(dpp.control, 48, 40), BIT(dpp.fetch_inactive, 50), BIT(dpp.bound_ctrl, 51),
                 BIT(src[0].neg, 52), BIT(src[0].abs, 53), BIT(src[1].neg, 54), BIT(src[1].abs, 55),
                 BITS(dpp.bank_mask, 59, 56), BITS(dpp.row_mask, 63, 60));
LIST(dpp8,       BITS(dpp.control, 63, 40));
LIST(interp,     BITS(interp.channel, 9, 8), BITS(interp.attribute, 15, 10));
LIST(interp_mov, BITS(interp.channel, 9, 8), BITS(interp.attribute, 15, 10),
                 BITS(interp.parameter, 1, 0));
LIST(interp_e64, ATTRIBUTE_E64, BIT(interp.high, 40), BIT(src[0].abs, 9), BIT(src[2].abs, 10),
                 BIT(src[0].neg, 62), BIT(src[2].neg, 63));
LIST(interp_mov_e64, ATTRIBUTE_E64, BITS(interp.parameter, 42, 41));
LIST(ds,         BITS(memory.offset, 15, 0), BIT(memory.gds, 17));
LIST(gcn_mubuf,  BUFFER, BIT(memory.addr64, 15), BIT(memory.lds, 16));
LIST(mubuf,      BUFFER, BIT(memory.dlc, 15), BIT(memory.lds, 16));
LIST(gcn_mtbuf,  BUFFER, BIT(memory.addr64, 15), BITS(memory.format, 25, 19));
LIST(mtbuf,      BUFFER, BIT(memory.dlc, 15), BITS(memory.format, 25, 19));
LIST(gcn_flat,   FLAT_CACHE);
LIST(flat,       FLAT_CACHE, BITS(memory.offset, 10, 0), BIT(memory.dlc, 12));
LIST(segment,    FLAT_CACHE, SIGNED(memory.offset, 11, 0), BIT(memory.dlc, 12),
                 BIT(memory.lds, 13));
LIST(gcn_mimg,   IMAGE, BIT(image.da, 14));
LIST(mimg,       IMAGE, BITS(image.nsa, 2, 1), BITS(image.dim, 5, 3), BIT(memory.dlc, 7));
LIST(export,     BITS(export.enable, 3, 0), BITS(export.target, 9, 4), BIT(export.compressed, 10),
                 BIT(export.done, 11), BIT(export.valid_mask, 12));

static const Modifier *const usual_modifiers[ENC_COUNT][ENCODINGS_COUNT] = {
    //               GCN        RDNA
    [ENC_SOPK]    = {immediate, immediate},
    [ENC_SOPP]    = {immediate, immediate},
    [ENC_SMEM]    = {gcn_smem,  smem},
    [ENC_VOP3]    = {gcn_vop3,  vop3},
    [ENC_VOP3P]   = {vop3p,     vop3p},
    [ENC_VINTRP]  = {interp,    interp},
    [ENC_DS]      = {ds,        ds},
    [ENC_MUBUF]   = {gcn_mubuf, mubuf},
    [ENC_MTBUF]   = {gcn_mtbuf, mtbuf},
    [ENC_FLAT]    = {gcn_flat,  flat},
    [ENC_GLOBAL]  = {NULL,      segment},
    [ENC_SCRATCH] = {NULL,      segment},
    [ENC_MIMG]    = {gcn_mimg,  mimg},
    [ENC_EXP]     = {export,    export},
};
// clang-format on

const EncodingLayout *format_of(Arch arch, Encoding encoding)
{
    bool differs = target_rules(arch)->encodings != ENCODINGS_RDNA && gcn_formats[encoding].words;
    return differs ? &gcn_formats[encoding] : &rdna_formats[encoding];
}

const Modifier *modifiers_of(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    const TargetRules *rules = target_rules(arch);
    switch (inst->extension) {
    case EXTENSION_SDWA: return !info->src[1] ? sdwa_vop1 : (info->dst ? sdwa_vop2 : sdwa_vopc);
    case EXTENSION_DPP16: return dpp16;
    case EXTENSION_DPP8: return dpp8;
    case EXTENSION_NONE: break;
    }
    if (inst->opcode == OP_v_interp_mov_f32)
        return inst->encoding == ENC_VOP3 ? interp_mov_e64 : interp_mov;
    if (inst->opcode == OP_s_atc_probe || inst->opcode == OP_s_atc_probe_buffer)
        return smem_probe;
    if (inst->encoding == ENC_VOP3 && info->flags & OPF_INTERPOLATES)
        return interp_e64;
    if (inst->encoding == ENC_VOP3 && info->flags & OPF_MASK_OUT && info->encoding != ENC_VOPC)
        return rules->encodings == ENCODINGS_RDNA ? vop3b : gcn_vop3b;
    if (inst->encoding == ENC_SMEM && rules->has_smrd && inst->memory.soffset.kind != OPERAND_NONE)
        return none;
    const Modifier *usual = usual_modifiers[inst->encoding][rules->encodings];
    return usual ? usual : none;
}

bool takes_extension(Arch arch, Opcode opcode, Extension extension)
{
    const OpcodeInfo *info = opcode_info(opcode);
    Encoding encoding = opcode_encoding(opcode, arch);
    const TargetRules *rules = target_rules(arch);
    bool exists = extension == EXTENSION_SDWA    ? rules->has_sdwa
                  : extension == EXTENSION_DPP16 ? rules->has_dpp
                                                 : rules->has_dpp8;
    if (!exists || encoding < ENC_VOP1 || encoding > ENC_VOPC ||
        info->flags & (OPF_LITERAL1 | OPF_LITERAL2 | OPF_SCALAR_DST | OPF_LANE_SELECT) ||
        opcode == OP_v_swap_b32 || opcode == OP_v_swaprel_b32)
        return false;
    if (opcode == OP_v_nop)
        return extension != EXTENSION_SDWA;
    return type_dwords(info->dst, 0) < 2 && type_dwords(info->src[0], 0) == 1 &&
           !(extension == EXTENSION_SDWA && info->flags & OPF_TIED && !rules->has_tied_sdwa);
}

uint32_t modifier_get(const Modifier *modifier, const Inst *inst)
{
    const void *member = (const char *)inst + modifier->offset;
    uint32_t value = modifier->size == 1 ? *(const uint8_t *)member : *(const uint32_t *)member;
    return value >> modifier->shift & low_bits(modifier->width);
}

void modifier_set(const Modifier *modifier, Inst *inst, uint32_t bits)
{
    void *member = (char *)inst + modifier->offset;
    uint32_t mask = modifier->is_signed ? UINT32_MAX : low_bits(modifier->width) << modifier->shift;
    uint32_t value = modifier->is_signed ? (uint32_t)sign_extend(bits, modifier->width)
                                         : bits << modifier->shift & mask;
    if (modifier->size == 1)
        *(uint8_t *)member = (*(uint8_t *)member & ~mask) | value;
    else
        *(uint32_t *)member = (*(uint32_t *)member & ~mask) | value;
}
