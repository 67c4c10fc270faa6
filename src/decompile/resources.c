// The resources that a shader reaches: telling them apart, naming them, and saying where each lies.
#include <ctype.h>

#include "flow/names.h"
#include "terms.h"

enum { CHAIN_MAX = 12 };

// Whether it only steps from its one varying argument towards a descriptor.
static Ref stepped_from(const Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    Ref a = term->args[0], b = term->args[1];
    bool first_varies = a && !term_at(d, a)->fixed;
    switch (term->kind) {
    case UOP_LOAD: return term->epoch ? 0 : first_varies ? a : b;
    case UOP_PAIR: return first_varies ? a : b;
    case UOP_ADD:
    case UOP_MUL:
    case UOP_SHL: return term_at(d, b)->fixed ? a : 0;
    default: return 0;
    }
}

static bool depends_only_on(const Decompiler *d, Ref ref, Ref leaf, unsigned depth)
{
    const LaneTerm *term = term_at(d, ref);
    if (!ref || ref == leaf || term->fixed)
        return true;
    bool is_plain = (term->kind == UOP_LOAD && !term->epoch) ||
                    (term->kind >= UOP_ADD && term->kind <= UOP_HIGH && term->kind != UOP_SELECT);
    return is_plain && depth < CHAIN_MAX && depends_only_on(d, term->args[0], leaf, depth + 1) &&
           depends_only_on(d, term->args[1], leaf, depth + 1);
}

Ref descriptor_element(Decompiler *d, const ShaderResource *resource)
{
    Ref leaf = 0;
    for (unsigned n = 0; n < COUNT_OF(resource->words) && !leaf; n++)
        if (resource->words[n] && !term_at(d, resource->words[n])->fixed)
            leaf = resource->words[n];
    // It must have come from an index into a table, and not from a pointer of the lane's own.
    bool is_index = !leaf;
    for (Ref from; leaf && (from = stepped_from(d, leaf)); leaf = from)
        if (term_at(d, leaf)->kind == UOP_LOAD)
            is_index = d->resources.items[term_at(d, leaf)->resource].kind != BOUND_ANYWHERE;
    for (unsigned n = 0; n < COUNT_OF(resource->words); n++)
        is_index &= depends_only_on(d, resource->words[n], leaf, 0);
    if (!is_index)
        refuse(d, "a descriptor varies in a way that no array of bindings can");
    return is_index ? leaf : 0;
}

static void check_vsharp(Decompiler *d, const ShaderResource *resource)
{
    Arch arch = d->launch->program->target.arch;
    uint32_t words[12];
    resource_words(d, resource, 0, words);
    if (field_read(arch, VSHARP_swizzle_enable, words) ||
        field_read(arch, VSHARP_add_tid_enable, words) ||
        (resource->kind == BOUND_BUFFER && (words[0] | field_read(arch, VSHARP_stride, words)) % 4))
        refuse(d, "a V# is swizzled or unaligned");
}

uint32_t find_resource(Decompiler *d, ShaderResource wanted)
{
    wanted.element = descriptor_element(d, &wanted);
    for (uint32_t n = 1; n < d->resources.count; n++) {
        const ShaderResource *other = &d->resources.items[n];
        if (other->kind == wanted.kind &&
            !memcmp(other->words, wanted.words, sizeof wanted.words) &&
            other->offset == wanted.offset && other->format == wanted.format &&
            other->shape == wanted.shape && other->compares == wanted.compares)
            return n;
    }
    if (wanted.kind == BOUND_BUFFER || wanted.kind == BOUND_ELEMENTS)
        check_vsharp(d, &wanted);
    wanted.pc = d->pc;
    VEC_PUSH(&d->resources, wanted);
    return d->resources.count - 1;
}

static char *name_in_summary(const Decompiler *d, const ShaderResource *resource)
{
    bool is_image = resource->kind == BOUND_TEXTURE || resource->kind == BOUND_IMAGE;
    for (size_t n = 0; d->usage && n < d->usage->regions.count; n++) {
        const InputRegion *region = d->usage->regions.items[n];
        VEC_EACH (pc, &region->pcs)
            if (*pc == resource->pc && region->use != USE_SAMPLER &&
                is_image == (region->use == USE_IMAGE))
                return region_name(d->usage, region, d->launch);
    }
    return NULL;
}

static char *name_in_memory(const Decompiler *d, const ShaderResource *resource)
{
    uint32_t words[12];
    resource_words(d, resource, 0, words);
    uint64_t address = words[0] | (uint64_t)words[1] << 32;
    if (resource->kind == BOUND_TEXTURE || resource->kind == BOUND_IMAGE)
        address <<= 8;
    const Buffer *buffer = launch_buffer_at(d->launch, address & ADDRESS_MASK);
    return alloc_string(buffer ? buffer->name : resource->shape ? "image" : "data");
}

static bool is_taken(const Decompiler *d, const char *name)
{
    VEC_EACH (other, &d->resources)
        if (other->name && !strcmp(other->name, name))
            return true;
    return false;
}

void name_resource(Decompiler *d, ShaderResource *resource)
{
    if (resource->name)
        return;
    char *plain = resource->kind == BOUND_SHARED ? alloc_string("lds")
                                                 : name_in_summary(d, resource)
                                                       ?: name_in_memory(d, resource);
    for (char *c = plain; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    char *name = alloc_string(plain);
    for (unsigned copy = 1; is_taken(d, name); copy++) {
        free(name);
        name = alloc_printf("%s_%u", plain, copy);
    }
    free(plain);
    resource->name = name;
}

static void add_origin(Decompiler *d, Ref first, unsigned dwords, Text *text)
{
    const LaneTerm *term = term_at(d, first);
    uint64_t at;
    if (term->kind == TERM_SGPR) {
        text_printf(text, "from s%u", (unsigned)term->imm);
    } else if (term->kind != UOP_LOAD) {
        text_add(text, "that the code makes");
    } else if (d->resources.items[term->resource].kind == BOUND_ANYWHERE) {
        text_add(text, "behind a pointer ");
        add_origin(d, term_at(d, term->args[ARG_ELEMENT])->args[0], 2, text);
    } else {
        ShaderResource *table = &d->resources.items[term->resource];
        name_resource(d, table);
        if (term_is_constant(d, term->args[ARG_INDEX], &at))
            text_printf(text, "at %s[%u:%u]", table->name, (unsigned)at, (unsigned)at + dwords - 1);
        else
            text_printf(text, "picked from %s", table->name);
    }
}

void describe_resource(Decompiler *d, const ShaderResource *resource, Text *text)
{
    bool is_image = resource->kind == BOUND_TEXTURE || resource->kind == BOUND_IMAGE;
    text_add(text, is_image                        ? "the T# "
                   : resource->kind == BOUND_TABLE ? "the pointer "
                                                   : "the V# ");
    bool is_changed = term_at(d, resource->words[1])->kind != term_at(d, resource->words[0])->kind;
    add_origin(d, resource->words[is_changed],
               is_image                        ? 8
               : resource->kind == BOUND_TABLE ? 2
                                               : 4,
               text);
    if (resource->words[8]) {
        text_add(text, ", the S# ");
        add_origin(d, resource->words[8], 4, text);
    }
    uint64_t offset;
    bool is_constant = term_is_constant(d, resource->offset, &offset);
    if (is_constant && offset)
        text_printf(text, ", from byte %u of each record", (unsigned)offset);
    else if (!is_constant && resource->offset)
        text_add(text, ", from an offset that it works out");
    if (resource->format)
        text_add(text, ", in the instruction's format");
}
