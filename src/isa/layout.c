// Which operands an instruction has, how wide they are and where they are encoded.
#include "layout.h"

#include "base/bits.h"
#include "isa/target_rules.h"

typedef struct {
    Target target;
    const Inst *inst;
    const OpcodeInfo *info;
    Layout *layout;
} Planner;

// An operand's field.
typedef struct {
    uint8_t coding, low, width, shift;
} Place;

#define VGPR_AT(low) ((Place){CODING_VGPR, low, 8, 0})
#define SGPR_AT(low) ((Place){CODING_SGPR, low, 7, 0})
#define SGPR_PAIR_AT(low) ((Place){CODING_SGPR, low, 6, 1})
#define SGPR_QUAD_AT(low) ((Place){CODING_SGPR, low, 5, 2})
#define SCALAR_AT(low) ((Place){CODING_SCALAR, low, 8, 0})
#define SOURCE_AT(low) ((Place){CODING_SOURCE, low, 9, 0})
#define IMPLIED(coding) ((Place){coding, 0, 0, 0})

#define DST offsetof(Inst, dst)
#define SDST offsetof(Inst, sdst)
#define SRC(index) (offsetof(Inst, src) + (index) * sizeof(Operand))
#define ADDRESS offsetof(Inst, memory.address)
#define BASE offsetof(Inst, memory.base)
#define SOFFSET offsetof(Inst, memory.soffset)

static void add_range(Planner *p, size_t operand, OperandType type, unsigned dwords, Place place)
{
    if (type != T_NONE && dwords)
        p->layout->slots[p->layout->count++] =
            (OperandSlot){operand, type, dwords, place.coding, place.low, place.width, place.shift};
}

static void add(Planner *p, size_t operand, OperandType type, Place place)
{
    add_range(p, operand, type, type_dwords(type, p->target.wave_size), place);
}

static bool has(const Planner *p, uint64_t flags)
{
    return p->info->flags & flags;
}

static bool image_has(const Planner *p, uint32_t image_flags)
{
    return p->info->image_flags & image_flags;
}

static void plan_scalar(Planner *p)
{
    add(p, DST, p->info->dst, SGPR_AT(16));
    if (p->inst->encoding == ENC_SOPK) {
        add(p, SRC(0), p->info->src[0],
            has(p, OPF_LITERAL0) ? IMPLIED(CODING_LITERAL) : SGPR_AT(16));
    } else {
        add(p, SRC(0), p->info->src[0], SCALAR_AT(0));
        add(p, SRC(1), p->info->src[1], SCALAR_AT(8));
    }
}

static bool writes_mask(const Planner *p)
{
    return has(p, OPF_MASK_OUT) &&
           (!has(p, OPF_WRITES_EXEC) || target_rules(p->target.arch)->cmpx_writes_mask);
}

static Place vector_dst(const Planner *p, unsigned low)
{
    return has(p, OPF_SCALAR_DST) ? (Place){CODING_SGPR, low, 8, 0} : VGPR_AT(low);
}

// VOP1, VOP2 and VOPC. An extension takes over the first source's field, and moves it to word 1.
static void plan_short_vector(Planner *p)
{
    Place first = SOURCE_AT(0), second = has(p, OPF_LANE_SELECT) ? SCALAR_AT(9) : VGPR_AT(9);
    Place third = has(p, OPF_TIED) ? VGPR_AT(17) : IMPLIED(CODING_VCC);
    Place mask = IMPLIED(CODING_VCC);
    if (p->inst->extension == EXTENSION_SDWA) {
        p->layout->fixed = CODE_SDWA;
        first = (Place){CODING_SDWA, 32, 8, 55};
        second = (Place){CODING_SDWA, 9, 8, 63};
        if (p->inst->encoding == ENC_VOPC)
            mask = (Place){CODING_SDWA_SD, 40, 7, 47};
    } else if (p->inst->extension != EXTENSION_NONE) {
        p->layout->fixed = p->inst->extension == EXTENSION_DPP16
                               ? CODE_DPP16
                               : CODE_DPP8 + p->inst->dpp.fetch_inactive;
        first = VGPR_AT(32);
    }
    if (has(p, OPF_LITERAL1 | OPF_LITERAL2)) {
        third = has(p, OPF_LITERAL1) ? second : IMPLIED(CODING_LITERAL);
        second = has(p, OPF_LITERAL1) ? IMPLIED(CODING_LITERAL) : second;
    }
    add(p, DST, p->info->dst, vector_dst(p, 17));
    add(p, SDST, writes_mask(p) ? T_MASK : T_NONE, mask);
    add(p, SRC(0), p->info->src[0], first);
    add(p, SRC(1), p->info->src[1], second);
    add(p, SRC(2), p->info->src[2], third);
}

static void plan_long_vector(Planner *p)
{
    add(p, DST, p->info->dst, vector_dst(p, 0));
    if (writes_mask(p))
        add(p, SDST, T_MASK, SGPR_AT(p->info->encoding == ENC_VOPC ? 0 : 8));
    else if (has(p, OPF_MASK_OUT))
        p->layout->fixed = REG_EXEC;
    for (unsigned i = 0; i < 3; i++) {
        OperandType type = p->info->src[i];
        unsigned field = i == 0 && has(p, OPF_INTERPOLATES) ? 1 : i;
        if (has(p, OPF_MIX) && p->inst->op_sel_hi >> i & 1)
            type = T_F16;
        add(p, SRC(i), type, i == 2 && has(p, OPF_TIED) ? VGPR_AT(0) : SOURCE_AT(32 + 9 * field));
    }
    if (has(p, OPF_READS_VCC))
        add(p, SRC(3), T_MASK, IMPLIED(CODING_VCC));
}

static void plan_interpolation(Planner *p)
{
    add(p, DST, p->info->dst, VGPR_AT(18));
    add(p, SRC(0), p->info->src[0], VGPR_AT(0));
    add(p, SRC(2), p->info->src[2], VGPR_AT(18));
}

// The result and the data of an instruction whose atomics return only under glc.
static void add_data(Planner *p, Place result, Place data)
{
    const Inst *inst = p->inst;
    if (!(has(p, OPF_ATOMIC) && !inst->memory.glc) && !(has(p, OPF_LOAD) && inst->memory.lds))
        add_range(p, DST, p->info->dst,
                  type_dwords(p->info->dst, 0) + (has(p, OPF_LOAD) && inst->memory.tfe), result);
    add(p, SRC(0), p->info->src[0], data);
}

static void plan_scalar_memory(Planner *p)
{
    bool smrd = target_rules(p->target.arch)->has_smrd;
    OperandKind soffset = p->inst->memory.soffset.kind;
    add_data(p, SGPR_AT(smrd ? 15 : 6), SGPR_AT(6));
    if (has(p, OPF_NO_ADDRESS))
        return;
    add(p, BASE, has(p, OPF_BUFFER) ? T_B128 : T_U64, SGPR_PAIR_AT(smrd ? 9 : 0));
    if (soffset == OPERAND_NONE) {
        p->layout->fixed = smrd ? 1 << 8 : (uint64_t)SPECIAL_NULL << 57;
    } else if (smrd && soffset == OPERAND_CONSTANT) {
        p->layout->fixed = CODE_LITERAL;
        add(p, SOFFSET, T_U32, (Place){CODING_LITERAL, 0, 0, 2});
    } else {
        add(p, SOFFSET, T_U32, smrd ? (Place){CODING_SGPR, 0, 8, 0} : SGPR_AT(57));
    }
}

static void plan_data_share(Planner *p)
{
    add(p, DST, p->info->dst, VGPR_AT(56));
    add(p, ADDRESS, has(p, OPF_NO_ADDRESS) ? T_NONE : T_U32, VGPR_AT(32));
    add(p, SRC(0), p->info->src[0], VGPR_AT(has(p, OPF_GWS) ? 32 : 40));
    add(p, SRC(1), p->info->src[1], VGPR_AT(48));
}

static void plan_buffer(Planner *p)
{
    const Inst *inst = p->inst;
    if (has(p, OPF_NO_ADDRESS))
        return;
    add_data(p, VGPR_AT(40), VGPR_AT(40));
    unsigned dwords = inst->memory.addr64 ? 2 : inst->memory.offen + inst->memory.idxen;
    add_range(p, ADDRESS, dwords == 2 ? T_U64 : T_U32, dwords, VGPR_AT(32));
    add(p, BASE, T_B128, SGPR_QUAD_AT(48));
    add(p, SOFFSET, T_U32, SCALAR_AT(56));
}

static void plan_flat(Planner *p)
{
    const Inst *inst = p->inst;
    bool scratch = inst->encoding == ENC_SCRATCH;
    bool based = inst->encoding != ENC_FLAT && inst->memory.base.kind != OPERAND_NONE;
    OperandType address = based || scratch ? T_U32 : T_U64;
    if (has(p, OPF_NO_ADDRESS) || (scratch && (based || inst->memory.address.kind == OPERAND_NONE)))
        address = T_NONE;
    add_data(p, VGPR_AT(56), VGPR_AT(40));
    add(p, ADDRESS, address, VGPR_AT(32));
    if (based)
        add(p, BASE, scratch ? T_U32 : T_U64, SGPR_AT(48));
    else if (target_rules(p->target.arch)->has_flat_segments)
        p->layout->fixed = (uint64_t)(scratch && !address ? SADDR_AND_VADDR_OFF : SADDR_OFF) << 48;
}

static unsigned image_address_dwords(const Planner *p)
{
    // By dim.
    static const uint8_t coordinates[] = {1, 2, 3, 3, 2, 3, 3, 4},
                         axes[] = {1, 2, 3, 2, 1, 2, 2, 2};
    const Inst *inst = p->inst;
    bool a16 = inst->image.a16;
    if (image_has(p, IMG_RAY))
        return (a16 ? 8 : 11) + (inst->opcode == OP_image_bvh64_intersect_ray);
    unsigned dim = inst->image.dim % COUNT_OF(axes);
    unsigned body = inst->opcode == OP_image_get_resinfo ? 0 : coordinates[dim];
    body += image_has(p, IMG_MIP | IMG_LOD | IMG_LOD_CLAMP);
    unsigned gradients = image_has(p, IMG_G16) ? (axes[dim] + 1) / 2 : axes[dim];
    return image_has(p, IMG_OFFSET) + image_has(p, IMG_BIAS) + image_has(p, IMG_COMPARE) +
           (image_has(p, IMG_GRADIENTS) ? 2 * gradients : 0) + (a16 ? (body + 1) / 2 : body);
}

static void plan_image(Planner *p)
{
    const Inst *inst = p->inst;
    unsigned channels =
        image_has(p, IMG_GATHER | IMG_RAY) ? 4 : __builtin_popcount(inst->image.dmask);
    unsigned data = MAX(inst->image.d16 ? (channels + 1) / 2 : channels, 1U);
    bool swaps =
        inst->opcode == OP_image_atomic_cmpswap || inst->opcode == OP_image_atomic_fcmpswap;
    unsigned result = (swaps ? (data + 1) / 2 : data) + (inst->memory.tfe || inst->image.lwe);
    if (!has(p, OPF_STORE) && (!has(p, OPF_ATOMIC) || inst->memory.glc))
        add_range(p, DST, T_U32, result, VGPR_AT(40));
    if (has(p, OPF_STORE | OPF_ATOMIC))
        add_range(p, SRC(0), T_U32, data, VGPR_AT(40));
    add_range(p, ADDRESS, T_U32, image_address_dwords(p), VGPR_AT(32));
    add(p, BASE, inst->image.r128 || image_has(p, IMG_RAY) ? T_B128 : T_B256, SGPR_QUAD_AT(48));
    if (image_has(p, IMG_SAMPLER))
        add(p, offsetof(Inst, image.sampler), T_B128, SGPR_QUAD_AT(53));
}

static void plan_export(Planner *p)
{
    unsigned enable = p->inst->export.enable;
    if (p->inst->export.compressed)
        enable = (enable & 3 ? 1 : 0) | (enable & 12 ? 2 : 0);
    EACH_BIT (i, enable & 15)
        add(p, SRC(i), T_U32, VGPR_AT(32 + 8 * i));
}

Layout layout_of(Target target, const Inst *inst)
{
    static void (*const planners[ENC_COUNT])(Planner *) = {
        [ENC_SOP1] = plan_scalar,       [ENC_SOP2] = plan_scalar,
        [ENC_SOPK] = plan_scalar,       [ENC_SOPC] = plan_scalar,
        [ENC_SOPP] = plan_scalar,       [ENC_SMEM] = plan_scalar_memory,
        [ENC_VOP1] = plan_short_vector, [ENC_VOP2] = plan_short_vector,
        [ENC_VOPC] = plan_short_vector, [ENC_VOP3] = plan_long_vector,
        [ENC_VOP3P] = plan_long_vector, [ENC_VINTRP] = plan_interpolation,
        [ENC_DS] = plan_data_share,     [ENC_MUBUF] = plan_buffer,
        [ENC_MTBUF] = plan_buffer,      [ENC_FLAT] = plan_flat,
        [ENC_GLOBAL] = plan_flat,       [ENC_SCRATCH] = plan_flat,
        [ENC_MIMG] = plan_image,        [ENC_EXP] = plan_export,
    };
    Layout layout = {0};
    planners[inst->encoding](&(Planner){target, inst, opcode_info(inst->opcode), &layout});
    return layout;
}
