// An image term as one of GLSL's texture functions.
#include "write.h"

Form texel_form(const Writing *g, const LaneTerm *term)
{
    const ShaderResource *resource = &g->d->resources.items[term->resource];
    if (term->action == TEXEL_SIZE || term->action == TEXEL_LEVELS)
        return FORM_INT;
    if (resource->kind == BOUND_ELEMENTS)
        return resource->votes[VIEW_UINT] > resource->votes[VIEW_FLOAT] ? FORM_UINT : FORM_FLOAT;
    return (Form)resource->texels;
}

static SpvId image_type(Writing *g, const LaneTerm *term)
{
    static const SpvDim dims[] = {SpvDim1D, SpvDim2D, SpvDim3D, SpvDimCube, SpvDim1D, SpvDim2D};
    const ShaderResource *resource = &g->d->resources.items[term->resource];
    Form form = resource->shape ? (Form)resource->texels : texel_form(g, term);
    return spv_type(g->w, SpvOpTypeImage, form_type(g, form),
                    resource->shape ? dims[resource->shape - TEXTURE_1D] : SpvDimBuffer,
                    resource->compares, resource->shape >= TEXTURE_1D_ARRAY, 0,
                    resource->kind == BOUND_IMAGE ? 2 : 1, SpvImageFormatUnknown);
}

static SpvId load_binding(Writing *g, const LaneTerm *term)
{
    SpvWriter *w = g->w;
    ShaderResource *resource = &g->d->resources.items[term->resource];
    SpvId type = image_type(g, term), variable = spv_recall(w, "image", term->resource);
    if (resource->kind != BOUND_IMAGE)
        type = spv_type(w, SpvOpTypeSampledImage, type);
    if (!variable) {
        name_resource(g->d, resource);
        variable =
            declare_binding(g, resource, SpvStorageClassUniformConstant, type, resource->name);
        spv_remember(w, "image", term->resource, variable);
        if (resource->kind == BOUND_IMAGE)
            spv_decorate(w, variable, SpvDecorationNonReadable);
    }
    if (resource->element)
        variable =
            spv_op(w, SpvOpAccessChain, spv_pointer_type(w, SpvStorageClassUniformConstant, type),
                   variable, element_of(g, term));
    return spv_load(w, type, variable);
}

static SpvId constant_offsets(Writing *g, uint64_t bytes, unsigned count)
{
    SpvId type = form_type(g, FORM_INT), parts[3];
    for (unsigned n = 0; n < count; n++)
        parts[n] =
            spv_declare(g->w, SpvOpConstant, type, SPV_WORDS(sign_extend(bytes >> 8 * n, 6)));
    return count == 1 ? parts[0]
                      : spv_declare(g->w, SpvOpConstantComposite, form_vector(g, FORM_INT, count),
                                    parts, count);
}

static SpvId write_sample(Writing *g, const LaneTerm *term, SpvId sampler,
                          const ShaderResource *resource)
{
    unsigned axes = shape_axes(resource->shape),
             filtered = axes - (resource->shape >= TEXTURE_1D_ARRAY);
    SpvId x[8] = {sampler, write_vector(g, &term->args[ARG_X], axes, FORM_FLOAT)};
    unsigned count = 2;
    bool compares = resource->compares, gathers = term->action == TEXEL_GATHER;
    if (compares || gathers)
        x[count++] = compares ? write_as(g, term->args[ARG_REFERENCE], FORM_FLOAT)
                              : spv_declare(g->w, SpvOpConstant, form_type(g, FORM_INT),
                                            SPV_WORDS(term->imm >> 32));
    SpvId *mask = &x[count++];
    if (term->args[ARG_LEVEL]) {
        *mask = term->action == TEXEL_SAMPLE ? SpvImageOperandsBiasMask : SpvImageOperandsLodMask;
        x[count++] = write_as(g, term->args[ARG_LEVEL], FORM_FLOAT);
    }
    for (unsigned way = 0; way < 2 && term->action == TEXEL_GRADIENTS; way++) {
        *mask = SpvImageOperandsGradMask;
        x[count++] = write_vector(g, &term->args[ARG_EXTRA + 3 * way], filtered, FORM_FLOAT);
    }
    if ((uint32_t)term->imm) {
        *mask |= SpvImageOperandsConstOffsetMask;
        x[count++] = constant_offsets(g, term->imm, filtered);
    }
    SpvOp op = gathers
                   ? (compares ? SpvOpImageDrefGather : SpvOpImageGather)
                   : SpvOpImageSampleImplicitLod + 2 * compares + (term->action != TEXEL_SAMPLE);
    SpvId type = form_vector(g, texel_form(g, term), compares && !gathers ? 1 : 4);
    return spv_op_words(g->w, op, type, x, count - !*mask);
}

WrittenValue write_image(Writing *g, const LaneTerm *term)
{
    SpvWriter *w = g->w;
    const ShaderResource *resource = &g->d->resources.items[term->resource];
    Form form = texel_form(g, term);
    SpvId image = load_binding(g, term);
    if (term->action < TEXEL_FETCH)
        return (WrittenValue){write_sample(g, term, image, resource), form};
    unsigned axes = resource->shape ? shape_axes(resource->shape) : 1;
    if (term->action != TEXEL_STORE)
        image = spv_op(w, SpvOpImage, image_type(g, term), image);
    if (term->action == TEXEL_LEVELS)
        return (WrittenValue){spv_op(w, SpvOpImageQueryLevels, form_type(g, form), image), form};
    SpvId level = term->args[ARG_LEVEL] ? write_as(g, term->args[ARG_LEVEL], FORM_INT) : 0;
    if (term->action == TEXEL_SIZE)
        return (WrittenValue){
            spv_op(w, SpvOpImageQuerySizeLod, form_vector(g, form, axes), image, level), form};
    SpvId at = write_vector(g, &term->args[ARG_X], axes, FORM_INT);
    if (term->action == TEXEL_STORE) {
        spv_do(w, SpvOpImageWrite, image, at, write_vector(g, &term->args[ARG_EXTRA], 4, form));
        return (WrittenValue){0};
    }
    SpvId operands[] = {image, at, SpvImageOperandsLodMask, level};
    return (WrittenValue){
        spv_op_words(w, SpvOpImageFetch, form_vector(g, form, 4), operands, level ? 4 : 2), form};
}
