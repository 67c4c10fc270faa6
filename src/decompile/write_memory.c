// Buffers as arrays of dwords, with a view for each type that they are read as.
#include "write.h"

static const char *const view_letters[] = {"f", "u", "i"};

static Form usual_form(const ShaderResource *resource)
{
    bool is_float =
        resource->kind != BOUND_SHARED && resource->votes[VIEW_FLOAT] > resource->votes[VIEW_UINT];
    return is_float ? FORM_FLOAT : FORM_UINT;
}

Form loaded_form(const Writing *g, Ref ref)
{
    const Placement *place = &g->plan->places[ref];
    const ShaderResource *resource = &g->d->resources.items[term_at(g->d, ref)->resource];
    if (resource->kind == BOUND_SHARED || (!place->is_float && !place->votes[WANT_INTEGER]))
        return usual_form(resource);
    return place->is_float ? FORM_FLOAT : FORM_UINT;
}

SpvId declare_binding(Writing *g, ShaderResource *resource, SpvStorageClass storage, SpvId type,
                      const char *name)
{
    SpvWriter *w = g->w;
    if (resource->element) {
        spv_capability(w, SpvCapabilityRuntimeDescriptorArray);
        type = spv_type(w, SpvOpTypeRuntimeArray, type);
    }
    SpvId variable = spv_variable(w, storage, type, name, 0);
    resource->binding = resource->binding ?: ++g->bindings;
    spv_decorate(w, variable, SpvDecorationDescriptorSet, 0);
    spv_decorate(w, variable, SpvDecorationBinding, resource->binding - 1);
    return variable;
}

SpvId element_of(Writing *g, const LaneTerm *term)
{
    SpvId index =
        spv_op(g->w, SpvOpCopyObject, g->w->u32, write_as(g, term->args[ARG_ELEMENT], FORM_UINT));
    spv_capability(g->w, SpvCapabilityShaderNonUniform);
    spv_decorate(g->w, index, SpvDecorationNonUniform);
    return index;
}

static SpvId block_of(Writing *g, Form form, const char *name, const char *member, bool is_written)
{
    SpvWriter *w = g->w;
    SpvId array = spv_unique_type(w, SpvOpTypeRuntimeArray, form_type(g, form));
    SpvId block = spv_unique_type(w, SpvOpTypeStruct, array);
    spv_decorate(w, array, SpvDecorationArrayStride, 4);
    spv_decorate(w, block, SpvDecorationBlock);
    spv_decorate_member(w, block, 0, SpvDecorationOffset, 0);
    if (!is_written)
        spv_decorate_member(w, block, 0, SpvDecorationNonWritable);
    spv_name(w, block, name);
    spv_member_name(w, block, 0, member);
    return block;
}

static SpvId declare_view(Writing *g, ShaderResource *resource, Form form)
{
    static const char *const pointer_names[] = {"Floats", "Uints", "Ints"};
    if (resource->kind == BOUND_ANYWHERE) {
        g->has_pointers = true;
        spv_capability(g->w, SpvCapabilityPhysicalStorageBufferAddresses);
        return spv_pointer_type(g->w, SpvStorageClassPhysicalStorageBuffer,
                                block_of(g, form, pointer_names[form], view_letters[form], true));
    }
    bool is_first = !resource->binding;
    name_resource(g->d, resource);
    if (resource->kind == BOUND_SHARED) {
        uint32_t dwords = MAX(g->d->launch->lds_bytes / 4, 1U);
        return spv_variable(g->w, SpvStorageClassWorkgroup, spv_array_type(g->w, g->w->u32, dwords),
                            resource->name, 0);
    }
    bool is_plain = resource->votes[VIEW_FLOAT] || resource->votes[VIEW_UINT]
                        ? form == usual_form(resource)
                        : is_first;
    char *name = is_plain ? alloc_string(resource->name)
                          : alloc_printf("%s_%s", resource->name, view_letters[form]);
    char *type = alloc_printf("Buffer%u%s", resource->binding ? resource->binding - 1 : g->bindings,
                              view_letters[form]);
    SpvId block = block_of(g, form, type, resource->element ? view_letters[form] : name,
                           resource->is_written);
    SpvId variable = declare_binding(g, resource, SpvStorageClassStorageBuffer, block,
                                     resource->element ? name : NAMELESS);
    free(name);
    free(type);
    return variable;
}

static SpvId dword_pointer(Writing *g, const LaneTerm *term, Form form)
{
    SpvWriter *w = g->w;
    ShaderResource *resource = &g->d->resources.items[term->resource];
    uint64_t key = term->resource * VIEW_COUNT + form;
    SpvId view =
        spv_recall(w, "view", key) ?: spv_remember(w, "view", key, declare_view(g, resource, form));
    SpvId chain[4] = {view};
    unsigned count = 1;
    SpvStorageClass storage = SpvStorageClassStorageBuffer;
    if (resource->kind == BOUND_ANYWHERE) {
        storage = SpvStorageClassPhysicalStorageBuffer;
        chain[0] =
            spv_op(w, SpvOpConvertUToPtr, view, write_as(g, term->args[ARG_ELEMENT], FORM_UINT64));
    } else if (resource->element) {
        chain[count++] = element_of(g, term);
    }
    if (resource->kind == BOUND_SHARED)
        storage = SpvStorageClassWorkgroup;
    else
        chain[count++] = spv_u32(w, 0);
    bool is_signed = term_at(g->d, term->args[ARG_INDEX])->kind == UOP_CONST ||
                     form_of(g, term->args[ARG_INDEX]) == FORM_INT;
    chain[count++] = write_as(g, term->args[ARG_INDEX], is_signed ? FORM_INT : FORM_UINT);
    return spv_op_words(w, SpvOpAccessChain, spv_pointer_type(w, storage, form_type(g, form)),
                        chain, count);
}

static WrittenValue write_atomic(Writing *g, const LaneTerm *term, bool is_shared)
{
    static const SpvOp ops[] = {[ATOMIC_SWAP] = SpvOpAtomicExchange,
                                SpvOpAtomicIAdd,
                                SpvOpAtomicIAdd,
                                SpvOpAtomicAnd,
                                SpvOpAtomicOr,
                                SpvOpAtomicXor,
                                SpvOpAtomicUMin,
                                SpvOpAtomicUMax,
                                SpvOpAtomicSMin,
                                SpvOpAtomicSMax};
    SpvWriter *w = g->w;
    Form form = term->action >= ATOMIC_SMIN ? FORM_INT : FORM_UINT;
    if (is_shared && form == FORM_INT)
        refuse(g->d, "it has a signed atomic in LDS");
    SpvId pointer = dword_pointer(g, term, form), data = write_as(g, term->args[ARG_DATA], form);
    SpvId type = form_type(g, form), scope = spv_u32(w, SpvScopeDevice), relaxed = spv_u32(w, 0);
    if (term->action == ATOMIC_SUB)
        data = spv_op(w, SpvOpISub, type, spv_u32(w, 0), data);
    if (term->action == ATOMIC_OTHER)
        return (WrittenValue){spv_op(w, SpvOpAtomicCompareExchange, type, pointer, scope, relaxed,
                                     relaxed, data, write_as(g, term->args[ARG_COMPARED], form)),
                              form};
    return (WrittenValue){spv_op(w, ops[term->action], type, pointer, scope, relaxed, data), form};
}

WrittenValue write_access(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    const ShaderResource *resource = &g->d->resources.items[term->resource];
    if (term->kind == UOP_ATOMIC)
        return write_atomic(g, term, resource->kind == BOUND_SHARED);
    if (term->kind == UOP_LOAD) {
        Form form = loaded_form(g, ref);
        return (WrittenValue){spv_op(g->w, SpvOpLoad, form_type(g, form),
                                     dword_pointer(g, term, form), SpvMemoryAccessAlignedMask, 4),
                              form};
    }
    Ref data = term->args[ARG_DATA];
    Form form =
        form_of(g, data) == FORM_FLOAT && resource->kind != BOUND_SHARED ? FORM_FLOAT : FORM_UINT;
    if (term_at(g->d, data)->kind == UOP_CONST && resource->kind != BOUND_SHARED)
        form = bit_field(term_at(g->d, data)->imm, 30, 27) - 6 < 4 ? FORM_FLOAT
                                                                   : form; // 2^-31 to 2^33
    SpvId pointer = dword_pointer(g, term, form);
    spv_do(g->w, SpvOpStore, pointer, write_as(g, data, form), SpvMemoryAccessAlignedMask, 4);
    return (WrittenValue){0};
}

// A dump doesn't hold it, so it's a specialization constant, which starts as the state has it.
WrittenValue write_stride(Writing *g, const LaneTerm *term)
{
    SpvWriter *w = g->w;
    SpvId id = spv_recall(w, "stride", term->imm);
    if (id)
        return (WrittenValue){id, FORM_UINT};
    ShaderResource *resource = &g->d->resources.items[term->imm];
    uint64_t dwords;
    term_evaluate(g->d, term - g->d->terms.items, 0, 0, &dwords);
    id = spv_remember(w, "stride", term->imm, spv_id(w));
    spv_append(&w->globals, SpvOpSpecConstant, SPV_WORDS(w->u32, id, dwords));
    spv_decorate(w, id, SpvDecorationSpecId, g->constants++);
    name_resource(g->d, resource);
    char *name = alloc_printf("%s_stride", resource->name);
    spv_name(w, id, name);
    free(name);
    return (WrittenValue){id, FORM_UINT};
}
