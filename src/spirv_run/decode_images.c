// Decodes image instructions into ops whose arguments always lie in the same places.
#include "decoder.h"

enum {
    TYPE_TEXELS,
    TYPE_DIM,
    TYPE_ARRAYED = 3,
    TYPE_SAMPLED = 5,
    TYPE_FORMAT
}; // OpTypeImage's operands
enum { IMPLICIT = 1, DREF = 2, PROJ = 4, GATHER = 8, SPARSE = 16, WHOLE = 32 }; // a rule's variant

typedef struct {
    ImageAccess access;
    RowRef args[IMAGE_ARGUMENTS];
    bool is_whole;        // its coordinates and level are integers
    DecodedValue offsets; // a gather's four
} ImageCall;

static RowRef as_word(SpirvDecoder *d, RowRef ref, ScalarKind kind)
{
    LaneOperation conversion = kind == SCALAR_FLOAT  ? DO_FCONVERT
                               : kind == SCALAR_UINT ? DO_COPY
                                                     : DO_SIGN_EXTEND;
    return ref.bits == 32 ? ref : APPLY_TO(d, 32, conversion, ref);
}

static void take_words(SpirvDecoder *d, uint32_t operand, RowRef *into, unsigned count)
{
    DecodedValue value = value_at(d, operand);
    for (unsigned i = 0; i < count; i++)
        into[i] = as_word(d, part_of(d, value, i), value.type->kind);
}

static unsigned axes_of(SpvDim dim)
{
    return dim == SpvDim1D || dim == SpvDimBuffer ? 1
           : dim == SpvDim3D || dim == SpvDimCube ? 3
                                                  : 2;
}

static ImageCall start_call(SpirvDecoder *d, const DecodedType *type, bool is_whole)
{
    ImageCall call = {.access.number = 0, .is_whole = is_whole};
    if (type->op == SpvOpTypeSampledImage)
        type = type->element;
    if (type->op != SpvOpTypeImage)
        reject(d, "an image is needed");
    SpvDim dim = spirv_operand(type->definition, TYPE_DIM);
    if (dim >= SpvDimSubpassData)
        lack(d, "input attachments");

    call.access.dim = dim;
    call.access.axes = axes_of(dim);
    call.access.is_layered = spirv_operand(type->definition, TYPE_ARRAYED);
    call.access.is_storage = spirv_operand(type->definition, TYPE_SAMPLED) == 2;
    call.access.format = spirv_operand(type->definition, TYPE_FORMAT);
    call.access.texels = type_named(d, spirv_operand(type->definition, TYPE_TEXELS))->kind;
    for (unsigned i = 0; i < IMAGE_ARGUMENTS; i++)
        call.args[i] = WORD(d, 0);
    call.args[ARG_IMAGE] = scalar_at(d, 0);
    call.args[ARG_SAMPLER] = part_of(d, value_at(d, 0), 1);
    return call;
}

// A cube's whole coordinates count faces and layers together.
static void take_coordinate(SpirvDecoder *d, ImageCall *call, bool is_projected)
{
    ImageAccess access = call->access;
    bool has_layer = access.is_layered && !(call->is_whole && access.dim == SpvDimCube);
    RowRef words[4];
    take_words(d, 1, words, access.axes + (has_layer || is_projected));
    for (unsigned axis = 0; axis < access.axes; axis++)
        call->args[ARG_PLACE + axis] =
            is_projected ? APPLY(d, DO_FDIV, words[axis], words[access.axes]) : words[axis];
    if (is_projected && access.compares)
        call->args[ARG_REFERENCE] =
            APPLY(d, DO_FDIV, call->args[ARG_REFERENCE], words[access.axes]);
    if (has_layer)
        call->args[ARG_LAYER] = words[access.axes];
}

static RowRef is_outside(SpirvDecoder *d, RowRef offset, uint32_t reach)
{
    return APPLY(d, DO_UGE, APPLY(d, DO_ADD, offset, WORD(d, reach)), WORD(d, 2 * (uint64_t)reach));
}

// Every device takes 4 bits, and none more than 6.
static void take_offset(SpirvDecoder *d, ImageCall *call, DecodedValue offsets, uint32_t first)
{
    for (unsigned axis = 0; axis < call->access.axes; axis++) {
        RowRef given = as_word(d, part_of(d, offsets, first + axis), SCALAR_SINT);
        RowRef offset = remarked_if(d, given, is_outside(d, given, 32), REMARK_WILD_OFFSET);
        call->args[ARG_OFFSET + axis] =
            remarked_if(d, offset, is_outside(d, given, 8), REMARK_WIDE_OFFSET);
    }
}

static void take_image_operands(SpirvDecoder *d, ImageCall *call, uint32_t operand)
{
    RowRef *args = call->args;
    unsigned axes = call->access.axes;
    uint32_t present = operand < d->count ? d->operands[operand++] : 0;
    EACH_BIT (bit, present) {
        switch (bit) {
        case SpvImageOperandsBiasShift:
            call->access.lod = LOD_FROM_QUAD;
            take_words(d, operand++, args + ARG_LOD, 1);
            break;
        case SpvImageOperandsLodShift:
            call->access.lod = LOD_GIVEN;
            take_words(d, operand++, args + ARG_LOD, 1);
            break;
        case SpvImageOperandsGradShift:
            call->access.lod = LOD_FROM_GRADIENTS;
            take_words(d, operand++, args + ARG_GRADIENTS, axes);
            take_words(d, operand++, args + ARG_GRADIENTS + 3, axes);
            break;
        case SpvImageOperandsConstOffsetShift:
        case SpvImageOperandsOffsetShift: take_offset(d, call, value_at(d, operand++), 0); break;
        case SpvImageOperandsConstOffsetsShift:
        case SpvImageOperandsOffsetsShift: call->offsets = value_at(d, operand++); break;
        case SpvImageOperandsMinLodShift: take_words(d, operand++, args + ARG_LEAST_LOD, 1); break;
        case SpvImageOperandsSampleShift: take_words(d, operand++, args + ARG_SAMPLE, 1); break;
        case SpvImageOperandsMakeTexelAvailableShift:
        case SpvImageOperandsMakeTexelVisibleShift: operand++; break;
        case SpvImageOperandsSignExtendShift: call->access.texels = SCALAR_SINT; break;
        case SpvImageOperandsZeroExtendShift: call->access.texels = SCALAR_UINT; break;
        case SpvImageOperandsNonPrivateTexelShift:
        case SpvImageOperandsVolatileTexelShift:
        case SpvImageOperandsNontemporalShift: break;
        default: lack(d, "the image operand 0x%x", 1U << bit);
        }
    }
}

static void emit_image_op(SpirvDecoder *d, RowHandler *run, const ImageCall *call, RowRef *results,
                          unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        results[i] = new_row(d, ROW_LOCAL, run == rows_texel_pointer ? 64 : 32);
    emit_op(
        d,
        (RowOp){run, .arguments = IMAGE_ARGUMENTS, .results = count, .number = call->access.number},
        results, call->args);
}

static void give_words(SpirvDecoder *d, const DecodedType *type, const RowRef *words)
{
    for (uint32_t i = 0; i < components_of(d, type); i++)
        give_row(d, type->bits == 32
                        ? words[i]
                        : APPLY_TO(d, type->bits,
                                   type->kind == SCALAR_FLOAT ? DO_FCONVERT : DO_COPY, words[i]));
}

static void check_texels(SpirvDecoder *d, const DecodedType *type)
{
    if (type->bits == 64)
        lack(d, "texels of 64 bits, other than in atomics");
}

// Each result is the top left texel of a gather at its own offset, which is that gather's last.
static void gather_at_offsets(SpirvDecoder *d, ImageCall *call, RowRef texel[4])
{
    for (unsigned i = 0; i < 4; i++) {
        RowRef four[4];
        take_offset(d, call, call->offsets, 2 * i);
        emit_image_op(d, rows_sample, call, four, 4);
        texel[i] = four[3];
    }
}

RULE(read_texels)
{
    ImageCall call = start_call(d, value_at(d, 0).type, rule->variant & WHOLE);
    call.access.compares = rule->variant & DREF;
    call.access.gathers = rule->variant & GATHER;
    call.access.lod = rule->variant & IMPLICIT ? LOD_FROM_QUAD : LOD_BASE;
    call.args[ARG_IMAGE] =
        accessed(d, call.args[ARG_IMAGE], value_at(d, 0).traits, TRAIT_UNREADABLE);
    uint32_t operand = 2;
    if (rule->variant & (DREF | GATHER))
        take_words(d, operand++, call.args + (call.access.compares ? ARG_REFERENCE : ARG_COMPONENT),
                   1);
    take_coordinate(d, &call, rule->variant & PROJ);
    take_image_operands(d, &call, operand);

    RowRef texel[4];
    if (call.offsets.count)
        gather_at_offsets(d, &call, texel);
    else
        emit_image_op(d, call.is_whole ? rows_fetch : rows_sample, &call, texel, 4);
    const DecodedType *type = d->type;
    if (rule->variant & SPARSE && type->members && type->length == 2) {
        give_row(d, WORD(d, 0));
        type = type->members[1].type;
    }
    check_texels(d, type);
    give_words(d, type, texel);
}

RULE(is_resident)
{
    give_row(d, constant_row(d, 1, true));
}

RULE(write_texel)
{
    ImageCall call = start_call(d, value_at(d, 0).type, true);
    DecodedValue texel = value_at(d, 2);
    check_texels(d, texel.type);
    take_coordinate(d, &call, false);
    call.access.written = components_of(d, texel.type);
    call.args[ARG_IMAGE] =
        accessed(d, call.args[ARG_IMAGE], value_at(d, 0).traits, TRAIT_UNWRITABLE);
    take_words(d, 2, call.args + ARG_TEXEL, call.access.written);
    take_image_operands(d, &call, 3);
    emit_keep(d, texel);
    emit_image_op(d, rows_image_write, &call, NULL, 0);
}

RULE(texel_pointer)
{
    ImageCall call = start_call(d, pointee_of(d, value_at(d, 0).type), true);
    RowRef pointer;
    take_coordinate(d, &call, false);
    take_words(d, 2, call.args + ARG_SAMPLE, 1);
    emit_image_op(d, rows_texel_pointer, &call, &pointer, 1);
    give_row(d, pointer);
    d->result.traits = value_at(d, 0).traits;
}

RULE(query_lod)
{
    ImageCall call = start_call(d, value_at(d, 0).type, false);
    call.access.is_layered = false;
    call.access.lod = LOD_FROM_QUAD;
    take_coordinate(d, &call, false);
    RowRef levels[4];
    emit_image_op(d, rows_query_lod, &call, levels, 2);
    levels[2] = levels[3] = levels[0];
    give_words(d, d->type, levels);
}

enum { WIDTH, HEIGHT, DEPTH, LEVELS, SAMPLES, FACTS };

// The variant is the first fact that's wanted.
RULE(query)
{
    ImageCall call = start_call(d, value_at(d, 0).type, true);
    if (d->count > 1)
        take_words(d, 1, call.args + ARG_LOD, 1);
    RowRef facts[FACTS];
    emit_image_op(d, rows_query_image, &call, facts, FACTS);
    if (call.access.dim == SpvDimCube)
        facts[DEPTH] = APPLY(d, DO_UDIV, facts[DEPTH], WORD(d, 6));
    if (call.access.axes == 1)
        facts[HEIGHT] = facts[DEPTH];
    if (rule->variant)
        give_row(d, APPLY_TO(d, d->type->bits, DO_COPY, facts[rule->variant]));
    else
        give_words(d, d->type, facts);
}

RULE(combine)
{
    give_row(d, scalar_at(d, 0));
    give_row(d, scalar_at(d, 1));
}

RULE(image_alone)
{
    give_row(d, scalar_at(d, 0));
}

#define READ(name, flags)                                                                          \
    {SpvOpImage##name, read_texels, .variant = (flags)},                                           \
    {                                                                                              \
        SpvOpImageSparse##name, read_texels, .variant = (flags) | SPARSE                           \
    }

const DecodeRule image_rules[] = {
    {SpvOpSampledImage, combine},
    {SpvOpImage, image_alone},
    READ(SampleImplicitLod, IMPLICIT),
    READ(SampleExplicitLod, 0),
    READ(SampleDrefImplicitLod, DREF | IMPLICIT),
    READ(SampleDrefExplicitLod, DREF),
    READ(SampleProjImplicitLod, PROJ | IMPLICIT),
    READ(SampleProjExplicitLod, PROJ),
    READ(SampleProjDrefImplicitLod, PROJ | DREF | IMPLICIT),
    READ(SampleProjDrefExplicitLod, PROJ | DREF),
    READ(Gather, GATHER),
    READ(DrefGather, GATHER | DREF),
    READ(Fetch, WHOLE),
    READ(Read, WHOLE),
    {SpvOpImageSparseTexelsResident, is_resident},
    {SpvOpImageWrite, write_texel},
    {SpvOpImageTexelPointer, texel_pointer},
    {SpvOpImageQueryLod, query_lod},
    {SpvOpImageQuerySizeLod, query, .variant = WIDTH},
    {SpvOpImageQuerySize, query, .variant = WIDTH},
    {SpvOpImageQueryLevels, query, .variant = LEVELS},
    {SpvOpImageQuerySamples, query, .variant = SAMPLES},
    {0},
};
