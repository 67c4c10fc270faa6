// The trials of image instructions: each dimension, format, sampler state and modifier.
#include <fnmatch.h>

#include "base/bits.h"
#include "coder.h"
#include "image/layout.h"
#include "isa/target_rules.h"
#include "load/program.h"

enum { S_TEXTURE = S_TEMPORARY, S_SAMPLER = S_TEXTURE + 8, TSHARP_BYTES = 32 };

static bool is(const Inst *inst, uint32_t flags)
{
    return image_opcode_has(inst->opcode, flags);
}

// Fills the address registers, in order.
typedef struct {
    Coder *coder;
    bool of_floats;
    unsigned count;
    Operand low; // a half that waits for its partner
} Packer;

static void end_register(Packer *packer, Operand high)
{
    Coder *coder = packer->coder;
    if (!packer->low.kind)
        return;
    Operand reg = vgpr(V_TEMPORARY + packer->count++);
    if (packer->of_floats) {
        put_op(coder, OP_v_cvt_pkrtz_f16_f32, reg, packer->low, high);
    } else {
        put_op(coder, OP_v_lshlrev_b32, reg, immediate(16), high);
        put_op(coder, OP_v_or_b32, reg, packer->low, reg);
    }
    packer->low = no_operand;
}

static void pack(Packer *packer, Operand value, bool is_half)
{
    if (is_half && packer->low.kind)
        return end_register(packer, value);
    end_register(packer, packer->low);
    if (is_half)
        packer->low = value;
    else
        copy_registers(packer->coder, vgpr(V_TEMPORARY + packer->count++), value, 1);
}

static Operand input(unsigned index)
{
    return vgpr(V_INPUTS + index);
}

static void write_address(Coder *coder, const Inst *inst, TextureType type)
{
    enum { OFFSETS = 0x013F02 }; // 2, -1 and 1
    static const struct {
        uint8_t filtered, coordinates; // bits for x, y and z
    } axes[] = {{1, 1}, {3, 3}, {7, 7}, {3, 7}, {1, 5}, {3, 7}, {3, 3}, {3, 7}};
    Packer packer = {coder, is(inst, IMG_SAMPLER)};
    bool a16 = inst->image.a16;
    if (is(inst, IMG_OFFSET))
        pack(&packer, immediate(OFFSETS), false);
    if (is(inst, IMG_BIAS))
        pack(&packer, input(INPUT_LEVEL), a16);
    if (is(inst, IMG_COMPARE))
        pack(&packer, input(INPUT_REFERENCE), false);
    for (unsigned way = 0; way < 2; way++) {
        EACH_BIT (axis, is(inst, IMG_GRADIENTS) ? axes[type - TEXTURE_1D].filtered : 0)
            pack(&packer, input(INPUT_GRADIENTS + (axis + 2 * way) % 3), is(inst, IMG_G16));
        end_register(&packer, packer.low);
    }
    EACH_BIT (axis, inst->opcode == OP_image_get_resinfo ? 0 : axes[type - TEXTURE_1D].coordinates)
        pack(&packer, input(INPUT_PLACE + axis), a16);
    if (is(inst, IMG_MIP | IMG_LOD | IMG_LOD_CLAMP) || type >= TEXTURE_2D_MSAA)
        pack(&packer,
             type >= TEXTURE_2D_MSAA && is(inst, IMG_MIP) ? immediate(0) : input(INPUT_LEVEL), a16);
    end_register(&packer, packer.low);
}

static void load_descriptor(Coder *coder, Opcode opcode, unsigned reg, int32_t offset)
{
    put(coder,
        (Inst){opcode, .dst = sgpr(reg), .memory = {.base = sgpr(S_POINTER), .offset = offset}});
}

static void write_image(Coder *coder, const AuditTrial *trial)
{
    const Inst *inst = &trial->subject;
    load_descriptor(coder, OP_s_load_dwordx8, S_TEXTURE, 0);
    if (is(inst, IMG_SAMPLER))
        load_descriptor(coder, OP_s_load_dwordx4, S_SAMPLER, TSHARP_BYTES);
    write_address(coder, inst, trial->setup.texture);
    if (inst->src[0].kind || trial->masked || inst->image.d16 || inst->memory.tfe)
        for (unsigned i = 0; i < MAX(inst->src[0].dwords, inst->dst.dwords); i++)
            copy_registers(coder, vgpr(V_RESULT + i), input(INPUT_TEXEL + i % 4), 1);
    put_wait(coder);
    open_mask(coder, trial);
    put_subject(coder, *inst);
    put_wait(coder);
    close_mask(coder, trial);
    keep_registers(coder, vgpr(V_RESULT), inst->dst.dwords);
}

// A node's pointer, the ray's extent, and then its origin, direction and the inverse of that.
static void write_ray(Coder *coder, const AuditTrial *trial)
{
    unsigned reg = V_TEMPORARY;
    copy_registers(coder, vgpr(reg++), immediate(trial->m0), 1);
    if (trial->subject.opcode == OP_image_bvh64_intersect_ray)
        copy_registers(coder, vgpr(reg++), immediate(0), 1);
    copy_registers(coder, vgpr(reg++), immediate(f32_bits(100)), 1);
    copy_registers(coder, vgpr(reg), input(0), 6);
    copy_registers(coder, vgpr(reg + 6), input(3), 3);
    put_subject(coder, trial->subject);
    put_wait(coder);
    keep_registers(coder, vgpr(V_RESULT), 4);
}

static void add_ray(Plan *plan, AuditTrial trial)
{
    enum { TRIANGLE_NODE = 0, BOX_NODE = 5 };
    trial.write = write_ray;
    trial.subject.memory.base = sgpr(S_DATA);
    trial.setup.addressing = ADDRESS_RAYS;
    memset(trial.setup.types, T_F32, sizeof trial.setup.types);
    trial.m0 = BOX_NODE;
    trial = plan_child(plan, plan_offer(plan, trial), "triangle", 1);
    trial.m0 = TRIANGLE_NODE;
    plan_offer(plan, trial);
}

static void set_type(const Plan *plan, AuditTrial *trial, TextureType type)
{
    static const uint8_t sizes[] = {0x9, 0xB, 0xF, 0xB, 0x9, 0xF, 0x3, 0x7}; // that code asks for
    trial->setup.texture = type;
    if (trial->subject.opcode == OP_image_get_resinfo)
        trial->subject.image.dmask = sizes[type - TEXTURE_1D];
    if (target_rules(plan->target.arch)->has_image_dim)
        trial->subject.image.dim = type - TEXTURE_1D;
    else
        trial->subject.image.da = type >= TEXTURE_CUBE && type != TEXTURE_2D_MSAA;
}

static void add_types(Plan *plan, int parent)
{
    Inst plain = plan->trials.items[parent].subject;
    bool has_samples = plain.opcode == OP_image_load || plain.opcode == OP_image_store ||
                       plain.opcode == OP_image_get_resinfo;
    for (TextureType type = TEXTURE_1D; type <= TEXTURE_2D_MSAA_ARRAY; type++) {
        bool is_flat = type == TEXTURE_2D_ARRAY || type == TEXTURE_CUBE;
        if (plain.opcode == OP_image_msaa_load ? type != TEXTURE_2D_MSAA_ARRAY
            : type >= TEXTURE_2D_MSAA          ? !has_samples
                                               : (is(&plain, IMG_GATHER) && !is_flat) ||
                                            (is(&plain, IMG_COMPARE) && type == TEXTURE_3D) ||
                                            (is(&plain, IMG_OFFSET) && type == TEXTURE_CUBE))
            continue;
        AuditTrial trial = plan_child(plan, parent, texture_kind(plan->target.arch, type),
                                      is_flat || type == TEXTURE_3D ? 0.1F : 0.02F);
        set_type(plan, &trial, type);
        plan_offer(plan, trial);
    }
}

static void add_formats(Plan *plan, int parent)
{
    Opcode opcode = plan->trials.items[parent].subject.opcode;
    if (opcode != OP_image_load && opcode != OP_image_store && opcode != OP_image_sample_lz)
        return;
    const char *format;
    for (unsigned at = 0; (format = next_format(plan->target.arch, DESCRIPTOR_IMAGE, &at));) {
        bool is_read_only =
            starts_with(format, "BC") || strstr(format, "SRGB") || starts_with(format, "5_9_9_9");
        if (strstr(format, "SCALED") || !fnmatch("32_32_32_[A-Z]*", format, 0) ||
            (opcode == OP_image_store && is_read_only) ||
            (opcode == OP_image_sample_lz && ends_with(format, "INT")))
            continue;
        AuditTrial trial = plan_child(plan, parent, format, 0.02F);
        setup_set_format(&trial.setup, format);
        trial.format = format;
        plan_offer(plan, trial);
    }
}

enum { LOADS = 1, STORES = 2, SAMPLES = 4, COMPARES = 8, GATHERS = 16, SIZES = 32, BIASED = 64 };

static unsigned kind_of(Opcode opcode)
{
    switch (opcode) {
    case OP_image_load_mip: return LOADS;
    case OP_image_store: return STORES;
    case OP_image_sample_l: return SAMPLES;
    case OP_image_sample_c_lz: return COMPARES;
    case OP_image_gather4_lz: return GATHERS;
    case OP_image_get_resinfo: return SIZES;
    case OP_image_sample: return BIASED;
    default: return 0;
    }
}

// What only a descriptor says is tried on one opcode of each kind.
static const struct {
    const char *name;
    unsigned kinds;
    Tweak tweaks[3];
} states[] = {
    {"dst_sel", LOADS | SAMPLES | GATHERS, {{TSHARP_dst_sel_x, 6}, {TSHARP_dst_sel_w, 1}}},
    {"bgra", STORES, {{TSHARP_dst_sel_x, 6}, {TSHARP_dst_sel_z, 4}}},
    {"base_level", LOADS | SAMPLES | SIZES | BIASED, {{TSHARP_base_level, 1}}},
    {"nearest", SAMPLES | COMPARES, {{SSHARP_xy_mag_filter, 0}, {SSHARP_xy_min_filter, 0}}},
    {"nearest-level", SAMPLES | BIASED, {{SSHARP_mip_filter, 1}}},
    {"mirror", SAMPLES, {{SSHARP_clamp_x, 1}, {SSHARP_clamp_y, 1}}},
    {"clamp", SAMPLES | GATHERS, {{SSHARP_clamp_x, 2}, {SSHARP_clamp_y, 2}}},
    {"border", SAMPLES, {{SSHARP_clamp_x, 6}, {SSHARP_clamp_y, 6}, {SSHARP_border_color_type, 2}}},
    {"max_lod", SAMPLES | BIASED, {{SSHARP_max_lod, 0x100}}},
    {"lod_bias", BIASED, {{SSHARP_lod_bias, 0x100}}},
    {"degamma", SAMPLES, {{SSHARP_force_degamma, 1}}},
    {"greater", COMPARES, {{SSHARP_depth_compare_func, 4}}},
};

static void add_states(Plan *plan, int parent)
{
    Opcode opcode = plan->trials.items[parent].subject.opcode;
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (!(states[i].kinds & kind_of(opcode)))
            continue;
        AuditTrial trial = plan_child(plan, parent, states[i].name, 0.05F);
        memcpy(trial.setup.tweaks, states[i].tweaks, sizeof states[i].tweaks);
        plan_offer(plan, trial);
    }
}

// Each of these gives false where it doesn't apply.
#define CHANGE(name) static bool name(AuditTrial *trial, Inst *inst)

CHANGE(take_some_channels)
{
    (void)trial;
    inst->image.dmask = is(inst, IMG_GATHER) ? 0x4 : 0xA;
    return kind_of(inst->opcode) & ~(COMPARES | STORES);
}

CHANGE(return_old_value)
{
    (void)trial;
    inst->memory.glc = true;
    inst->dst = inst->src[0];
    return opcode_has(inst->opcode, OPF_ATOMIC);
}

CHANGE(halve_address)
{
    (void)trial;
    inst->image.a16 = true;
    return kind_of(inst->opcode) & ~BIASED;
}

CHANGE(halve_data)
{
    trial->setup.types[3] = T_2F16;
    inst->image.d16 = true;
    return kind_of(inst->opcode) & (LOADS | STORES | SAMPLES | GATHERS);
}

// x and y change places.
CHANGE(scatter_address)
{
    (void)trial;
    inst->image.nsa = 1;
    for (unsigned i = 0; i < 3; i++)
        inst->image.addresses[i] = V_TEMPORARY + (i < 2 ? !i : i);
    inst->memory.address.reg = inst->image.addresses[0];
    return kind_of(inst->opcode) & (LOADS | SAMPLES | GATHERS | BIASED);
}

CHANGE(count_in_texels)
{
    trial->setup.unit = 1;
    setup_tweak(&trial->setup, SSHARP_force_unnormalized, 1);
    setup_tweak(&trial->setup, SSHARP_clamp_x, 2);
    setup_tweak(&trial->setup, SSHARP_clamp_y, 2);
    return inst->opcode == OP_image_sample_lz;
}

CHANGE(leave_range)
{
    trial->setup.stray = STRAY_FAR;
    return inst->opcode == OP_image_load || inst->opcode == OP_image_store;
}

CHANGE(turn_lanes_off)
{
    trial->masked = true;
    return kind_of(inst->opcode) & ~BIASED || opcode_has(inst->opcode, OPF_ATOMIC);
}

CHANGE(ask_for_status)
{
    (void)trial;
    inst->memory.tfe = true;
    return kind_of(inst->opcode) & (LOADS | SAMPLES);
}

static const struct {
    const char *name;
    bool (*change)(AuditTrial *trial, Inst *inst);
    float share;
} variants[] = {
    {"dmask", take_some_channels, 0.5F},  {"glc", return_old_value, 0.5F},
    {"a16", halve_address, 0.02F},        {"d16", halve_data, 0.02F},
    {"nsa", scatter_address, 0.5F},       {"unnormalized", count_in_texels, 0.02F},
    {"out-of-range", leave_range, 0.05F}, {"masked", turn_lanes_off, 0.3F},
    {"tfe", ask_for_status, 0.002F},
};

static void aim(AuditTrial *trial)
{
    Inst *inst = &trial->subject;
    inst->memory.address = vgpr(V_TEMPORARY);
    inst->memory.base = sgpr(S_TEXTURE);
    if (is(inst, IMG_SAMPLER))
        inst->image.sampler = sgpr(S_SAMPLER);
    if (inst->src[0].kind)
        inst->src[0] = vgpr(V_RESULT);
}

static void choose_texels(AuditTrial *trial)
{
    Inst *inst = &trial->subject;
    Setup *setup = &trial->setup;
    if (opcode_has(inst->opcode, OPF_ATOMIC)) {
        access_choose_values(trial);
        setup->format = setup->types[0] == T_F32 ? "32_FLOAT" : "32_UINT";
        inst->image.dmask = strstr(trial->name, "cmpswap") ? 3 : 1;
    } else {
        setup_set_format(setup, is(inst, IMG_COMPARE) ? "32_FLOAT" : "8_8_8_8_UNORM");
    }
    if (is(inst, IMG_COMPARE | IMG_PACKED) || inst->opcode == OP_image_msaa_load)
        inst->image.dmask = 1;
    if (is(inst, IMG_GET_LOD))
        inst->image.dmask = 3;
    if (is(inst, IMG_SEVERAL) && !is(inst, IMG_PACKED))
        setup_set_format(setup, "8_UNORM");
    else if (is(inst, IMG_SEVERAL | IMG_ROW) && is(inst, IMG_PACKED))
        setup_set_format(setup, "8_UINT");
    trial->alone = opcode_has(inst->opcode, OPF_STORE | OPF_ATOMIC);
    inst->image.unorm = !is(inst, IMG_SAMPLER);
    setup->addressing = is(inst, IMG_SAMPLER) ? ADDRESS_SAMPLES : ADDRESS_TEXELS;
    setup->rounds = 1;
    // Only a pixel shader has the neighbours that a level of detail is found from.
    if (is(inst, IMG_SAMPLER) && !is(inst, IMG_LOD | IMG_LOD_ZERO | IMG_GRADIENTS))
        setup->stage = STAGE_PIXEL;
}

void plan_add_image(Plan *plan, AuditTrial trial)
{
    aim(&trial);
    if (is(&trial.subject, IMG_RAY))
        return add_ray(plan, trial);
    trial.write = write_image;
    choose_texels(&trial);
    set_type(plan, &trial,
             trial.subject.opcode == OP_image_msaa_load ? TEXTURE_2D_MSAA : TEXTURE_2D);
    int plain = plan_offer(plan, trial);
    if (plain == NO_PARENT)
        return;
    add_types(plan, plain);
    add_formats(plan, plain);
    add_states(plan, plain);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        trial = plan_child(plan, plain, variants[i].name, variants[i].share);
        if (variants[i].change(&trial, &trial.subject))
            plan_offer(plan, trial);
        else
            free(trial.name);
    }
}
