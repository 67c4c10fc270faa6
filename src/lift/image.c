// Image instructions that go through the texture unit, and the definition of each image opcode.
#include "image.h"
#include "image/rules.h"

#include "image/texel.h"

// The status register of tfe and lwe is written only when a fetch fails, and here all memory is
// resident.
void write_results(Lift *l, const Value *results, unsigned count)
{
    const Inst *inst = l->inst;
    unsigned per_dword = inst->image.d16 ? 2 : 1;
    for (unsigned n = 0, i = 0; n < inst->dst.dwords && i < count; n++, i += per_dword) {
        Value dword = results[i];
        if (inst->image.d16)
            dword = i + 1 < count ? pack_halves(dword, results[i + 1])
                    : holds(l, RULE_WHOLE_D16_DWORD)
                        ? ubits(dword, 0, 16)
                        : replace_half(read_dword(l, &inst->dst, n), false, dword);
        set_vector(l, inst->dst.reg + n, dword, lane_active(l));
    }
}

// An empty dmask still writes one register, with 0.
void write_enabled(Lift *l, const Value channels[4])
{
    Value results[4] = {number(l, 0)};
    unsigned count = 0;
    EACH_BIT (c, l->inst->image.dmask)
        results[count++] = channels[c];
    write_results(l, results, MAX(count, 1));
}

void use_texture_unit(Lift *l, ImageOp op, const ImageOperands *operands, Value results[4])
{
    const Inst *inst = l->inst;
    op.waived = texture_unit_follows(l->context->waived) ? l->context->waived : RULE_NONE;
    op.channel = op.action == IMAGE_GATHER ? __builtin_ctz(inst->image.dmask | 8) : 0;
    op.compares = image_opcode_has(inst->opcode, IMG_COMPARE);
    op.offsets = image_opcode_has(inst->opcode, IMG_OFFSET);
    op.unnormalized = inst->image.unorm;
    op.in_row = image_opcode_has(inst->opcode, IMG_ROW);

    Value args[IMAGE_ARG_COUNT] = {[IMAGE_ACTIVE] = lane_active(l),
                                   [IMAGE_LEVEL] = operands->level,
                                   [IMAGE_REFERENCE] = operands->reference,
                                   [IMAGE_OFFSETS] = operands->offsets};
    memcpy(args + IMAGE_TEXTURE, operands->tsharp, sizeof operands->tsharp);
    memcpy(args + IMAGE_SAMPLER, operands->ssharp, sizeof operands->ssharp);
    memcpy(args + IMAGE_X, operands->at, sizeof operands->at);
    results[0] = emit(l, UOP_IMAGE, TYPE_B32, op.imm, IMAGE_ARG_COUNT, args);
    for (unsigned c = 1; c < 4; c++)
        results[c] = emit(l, UOP_PART, TYPE_B32, c, VALUES(results[0]));
}

// Channel n of the result, from stored channels.
static Value selected(Lift *l, const ImageOperands *operands, const Value texel[4], unsigned n)
{
    ElementFormat format = image_format(l, operands);
    Value channel = swizzle_for_load(format, operands->tsharp[3], texel, n);
    if (image_opcode_has(l->inst->opcode, IMG_SAMPLE) && holds(l, RULE_SAMPLED_NAN))
        channel = pick(band(float_is_nan(FLOAT_F32, channel), bnot(format_is_integer(format))),
                       0xFFC00000, channel);
    return l->inst->image.d16 ? format_narrow(l, format, channel) : channel;
}

static Value read_texel(Lift *l, ImageAction action, const ImageOperands *operands)
{
    Value texel[4], channels[4];
    use_texture_unit(l, (ImageOp){.action = action}, operands, texel);
    for (unsigned n = 0; n < 4; n++)
        channels[n] = selected(l, operands, texel, n);
    write_enabled(l, channels);
    return NO_VALUE;
}

DEFINE(load_texel)
{
    ImageOperands operands = image_operands(l);
    return read_texel(l, IMAGE_LOAD, &operands);
}

// A NaN counts as 0, and no coordinate is so large that a sampler's arithmetic would overflow.
static Value finite_body(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "finite_coordinate");
    Value x = function_param(function, TYPE_B32, "x");
    Value size = band(x, INT32_MAX);
    return pick(ugt(size, f32_bits(__builtin_inff())), 0,
                bor(bxor(x, size), umin(size, f32_bits(0x1p15f))));
}

static ImageOperands sampling_operands(Lift *l)
{
    ImageOperands operands = image_operands(l);
    operands.level = image_level(l, &operands, image_detail(l, &operands));
    for (unsigned axis = 0; axis < 3; axis++)
        operands.at[axis] = call(finite_body, 0, operands.at[axis]);
    if (image_opcode_has(l->inst->opcode, IMG_COMPARE) && !holds(l, RULE_UNORDERED_DEPTH))
        operands.reference =
            pick(float_is_nan(FLOAT_F32, operands.reference), 0, operands.reference);

    // The S#'s trunc_coord makes a layer's number round down, where it would to nearest.
    Value truncates =
        band(ne(ssharp_field(l, &operands, SSHARP_trunc_coord), 0), ne(operands.type, TEXTURE_3D));
    FloatMode down = {.format = FLOAT_F32, .round = ROUND_DOWN};
    if (value_op(operands.at[2])->kind != UOP_CONST)
        operands.at[2] =
            pick(truncates, float_op(UOP_FROUND, down, operands.at[2]), operands.at[2]);
    return operands;
}

DEFINE(sample)
{
    ImageOperands operands = sampling_operands(l);
    return read_texel(l, IMAGE_SAMPLE, &operands);
}

// Some targets gather integers as if for a point filter, which is half a texel further on.
// Compilers know, and subtract that.
static void shift_integer_gather(Lift *l, ImageOperands *operands)
{
    FloatMode mode = {.format = FLOAT_F32, .flush_in = true, .flush_out = true};
    Value shifts = format_is_integer(image_format(l, operands));
    for (unsigned axis = 0; axis < 2; axis++) {
        Value scale = image_scale(l, operands, axis, shr(operands->level, 8));
        Value half_texel = float_op(UOP_FRCP, mode, f_from_int(mode, false, shl(scale, 1)));
        operands->at[axis] =
            pick(shifts, f_add(mode, operands->at[axis], half_texel), operands->at[axis]);
    }
}

DEFINE(gather)
{
    ImageOperands operands = sampling_operands(l);
    if (l->rules->shifts_integer_gathers)
        shift_integer_gather(l, &operands);
    Value texels[4];
    use_texture_unit(l, (ImageOp){.action = IMAGE_GATHER}, &operands, texels);
    for (unsigned i = 0; i < 4; i++) {
        Value same[] = {texels[i], texels[i], texels[i], texels[i]};
        texels[i] = selected(l, &operands, same, __builtin_ctz(l->inst->image.dmask | 8));
    }
    write_results(l, texels, 4);
    return NO_VALUE;
}

static Value in_levels(Lift *l, Value fixed_point)
{
    FloatMode mode = {.format = FLOAT_F32};
    Value level = f_mul(mode, f_from_int(mode, true, fixed_point), f32_bits(0x1p-8f));
    return l->inst->image.d16 ? f_convert((FloatMode){.format = FLOAT_F16}, FLOAT_F32, level)
                              : level;
}

DEFINE(get_lod)
{
    ImageOperands operands = image_operands(l);
    Value detail = image_detail(l, &operands), level = image_level(l, &operands, detail);
    level = pick(eq(level, 1), 0, level); // which only says that the first level is minified
    write_enabled(l,
                  (Value[]){in_levels(l, level), in_levels(l, detail), number(l, 0), number(l, 0)});
    return NO_VALUE;
}

DEFINE(get_resinfo)
{
    ImageOperands operands = image_operands(l);
    Value info[4];
    info[3] = image_size(l, &operands, PROPERTY_LEVELS, operands.level);
    for (unsigned axis = 0; axis < 3; axis++)
        info[axis] = pick(ult(operands.level, info[3]),
                          image_size(l, &operands, PROPERTY_WIDTH + axis, operands.level), 0);
    info[1] = pick(eq(operands.type, TEXTURE_1D_ARRAY), info[2], info[1]);
    TextureType stated = TEXTURE_1D + l->inst->image.dim;
    if ((stated <= TEXTURE_2D || stated == TEXTURE_2D_MSAA) && holds(l, RULE_SIZE_BY_DIM))
        info[2] = pick(ugt(operands.type, TEXTURE_3D), 0, info[2]);
    write_enabled(l, info);
    return NO_VALUE;
}

#define ATOMIC(name, words, combine)                                                               \
    [OP_image_atomic_##name] = {define_image_atomic, "atomically " words " in a texel", combine}

#define SEVERAL(verb, name, define, words, texels)                                                 \
    [OP_image_##verb##_##name] = {define, words, texels},                                          \
    [OP_image_##verb##_mip_##name] = {define, words, texels}

static const Definition own_definitions[OP_COUNT] = {
    SEVERAL(load, by2, define_several_load, "loads two texels that fit in a dword", 2),
    SEVERAL(load, by4, define_several_load, "loads four texels that fit in a dword", 4),
    SEVERAL(load, pck2, define_several_load, "loads the bits of two texels into a dword", 2),
    SEVERAL(load, pck4, define_several_load, "loads the bits of four texels into a dword", 4),
    SEVERAL(store, by2, define_several_store, "converts and stores two texels that fit in a dword",
            2),
    SEVERAL(store, by4, define_several_store, "converts and stores four texels that fit in a dword",
            4),
    SEVERAL(store, pck2, define_several_store, "stores the bits of two texels from a dword", 2),
    SEVERAL(store, pck4, define_several_store, "stores the bits of four texels from a dword", 4),
    [OP_image_gather4h_pck] = {define_packed_gather,
                               "joins the bits of the four nearest texels in a row", 4},
    [OP_image_gather8h_pck] = {define_packed_gather,
                               "gives zeros, which is all that hardware was seen to give", 0},
    [OP_image_bvh_intersect_ray] = {define_ray,
                                    "tests a ray against a BVH node's four boxes, or its triangle"},
    [OP_image_bvh64_intersect_ray] =
        {define_ray, "tests a ray against a BVH node's four boxes, or its triangle", 0, DOUBLE},
    ATOMIC(swap, "exchanges the value", ATOMIC_SWAP),
    ATOMIC(cmpswap, "exchanges a value that equals the second data", COMBINE_COMPARE_SWAP),
    ATOMIC(add, "adds", ATOMIC_ADD),
    ATOMIC(sub, "subtracts", ATOMIC_SUB),
    ATOMIC(rsub, "replaces the value by the data minus it", COMBINE_RSUB),
    ATOMIC(smin, "keeps the signed minimum", ATOMIC_SMIN),
    ATOMIC(umin, "keeps the unsigned minimum", ATOMIC_UMIN),
    ATOMIC(smax, "keeps the signed maximum", ATOMIC_SMAX),
    ATOMIC(umax, "keeps the unsigned maximum", ATOMIC_UMAX),
    ATOMIC(and, "ANDs bits", ATOMIC_AND),
    ATOMIC(or, "ORs bits", ATOMIC_OR),
    ATOMIC(xor, "XORs bits", ATOMIC_XOR),
    ATOMIC(inc, "counts up (wrapping to 0 after the data)", COMBINE_INC),
    ATOMIC(dec, "counts down (wrapping to the data after 0)", COMBINE_DEC),
    ATOMIC(fcmpswap, "exchanges a float that equals the second data", COMBINE_FCOMPARE_SWAP),
    ATOMIC(fmin, "keeps the float minimum", COMBINE_FMIN),
    ATOMIC(fmax, "keeps the float maximum", COMBINE_FMAX),
};

// The first row whose flags an opcode all has is its definition.
static const struct {
    uint64_t flags;
    uint32_t image_flags;
    Definition definition;
} families[] = {
    {OPF_LOAD, IMG_PACKED, {define_packed_load, "loads a texel's bits without converting them"}},
    {OPF_LOAD, 0, {load_texel, "loads a texel by whole coordinates"}},
    {OPF_STORE, IMG_PACKED, {define_texel_store, "stores a texel's bits without converting them"}},
    {OPF_STORE, 0, {define_texel_store, "converts a texel to the image's format and stores it"}},
    {0,
     IMG_GATHER | IMG_COMPARE,
     {gather, "compares a depth with each of four neighbouring texels"}},
    {0, IMG_GATHER | IMG_ROW, {gather, "fetches one channel of the four nearest texels in a row"}},
    {0, IMG_GATHER, {gather, "fetches one channel of the four texels that a filter would blend"}},
    {0,
     IMG_SAMPLE | IMG_COMPARE,
     {sample, "compares a depth with texels and filters the outcomes"}},
    {0, IMG_SAMPLE | IMG_LOD_ZERO, {sample, "samples an image at its first mip level"}},
    {0, IMG_SAMPLE | IMG_LOD, {sample, "samples an image at the given mip level"}},
    {0,
     IMG_SAMPLE | IMG_GRADIENTS,
     {sample, "samples an image at the mip level that gradients give"}},
    {0, IMG_SAMPLE, {sample, "samples an image at the mip level that the quad's coordinates give"}},
    {0, IMG_GET_LOD, {get_lod, "gives the mip level that a sample would use, clamped and not"}},
    {0,
     IMG_MIP,
     {get_resinfo, "gives a mip level's width, height and depth, and the count of levels"}},
};

const Definition *image_definition(Opcode opcode)
{
    // AMD's manuals and LLVM disagree on what image_msaa_load writes, and no one has measured it.
    if (opcode_info(opcode)->encoding != ENC_MIMG || opcode == OP_image_msaa_load)
        return NULL;
    if (own_definitions[opcode].define)
        return &own_definitions[opcode];
    const OpcodeInfo *info = opcode_info(opcode);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (!(families[i].flags & ~info->flags) && !(families[i].image_flags & ~info->image_flags))
            return &families[i].definition;
    return NULL;
}
