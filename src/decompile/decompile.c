// Attempts at the readable form, and the exact one where there is none.
#include "cpu/image.h"
#include "spirv/translate.h"
#include "write.h"

enum { ATTEMPTS_MAX = 20 };

Ref refuse(Decompiler *d, const char *why)
{
    if (!d->refusal)
        d->refusal = alloc_printf("%s (at 0x%x)", why, d->pc);
    return term_number(d, 0);
}

unsigned hints_for(const Decompiler *d, uint32_t key)
{
    return (uintptr_t)map_get(&d->hints, key);
}

void add_hint(Decompiler *d, uint32_t key, unsigned hint)
{
    bool is_new = !(hints_for(d, key) & hint);
    d->tries_again |= is_new;
    d->knows_more |= is_new && hint & (HINT_MASK | HINT_KEEPS_EXEC);
    map_put(&d->hints, key, (void *)(uintptr_t)(hints_for(d, key) | hint));
}

static void forget_attempt(Decompiler *d)
{
    logics_free(&d->logics);
    VEC_FREE(&d->terms);
    map_free(&d->by_content, NULL);
    VEC_EACH (resource, &d->resources)
        free(resource->name);
    VEC_FREE(&d->resources);
    VEC_EACH (loop, &d->loops)
        VEC_FREE(&loop->carried);
    VEC_FREE(&d->loops);
    VEC_FREE(&d->carried);
    free(d->refusal);
    *d = (Decompiler){d->machine, d->launch,  d->usage,           d->cfg,
                      d->hints,   .epoch = 1, .probes = d->probes};
}

// The module is empty unless it succeeds.
static Words attempt(Decompiler *d)
{
    // A loop may have looked worse than it is only because a mask was taken for a number.
    MAP_EACH (entry, &d->hints)
        if (d->knows_more)
            entry->value = (void *)(((uintptr_t)entry->value &
                                     ~(uintptr_t)(HINT_WHOLE_WAVE | HINT_MASKS_GROW)) |
                                    HINT_SEEN);
    forget_attempt(d);
    logics_init(&d->logics);
    VEC_PUSH(&d->terms, (LaneTerm){.kind = TERM_LOST});
    VEC_PUSH(&d->resources, (ShaderResource){.kind = BOUND_ANYWHERE});
    VEC_PUSH(&d->loops, (TermLoop){0});
    walk_program(d);
    Placing plan = {0};
    Words module = {0};
    if (!d->refusal && !d->tries_again && !d->logics.overflowed)
        place_terms(&plan, d);
    if (!d->refusal && !d->tries_again && !d->logics.overflowed) {
        find_vectors(&plan);
        module = write_module(&plan);
    }
    placing_free(&plan);
    if (d->logics.overflowed)
        refuse(d, "its conditions are too tangled");
    if (d->refusal)
        VEC_FREE(&module);
    return module;
}

static bool print_exact(const Launch *launch, Decompiled *decompiled, Error *error)
{
    char *note = alloc_printf("// This is the exact form, lane masks and all, since %s.",
                              decompiled->why_exact);
    VEC_PUSH(&decompiled->lines, (SpirvLine){.text = note});
    ImageSites sites = {.launch = launch};
    Translation translation = {0};
    bool ok =
        translate(launch, &(TranslateOptions){.image_form = image_sites_form, .context = &sites},
                  &translation, error) &&
        listing_of_module(&translation.module, LANGUAGE_GLSL, &decompiled->lines, error);
    translation_free(&translation);
    image_sites_free(&sites);
    return ok;
}

bool decompile(Machine *machine, const Usage *usage, Decompiled *decompiled, Error *error)
{
    Decompiler *d = NEW(Decompiler);
    *d = (Decompiler){.machine = machine, machine->launch, usage};
    *decompiled = (Decompiled){.work = d};
    if (!cfg_build(machine, &d->cfg, error))
        return false;
    Words module = attempt(d);
    for (unsigned n = 1; d->tries_again && n < ATTEMPTS_MAX; n++)
        module = attempt(d);
    if (!module.count) {
        decompiled->why_exact = alloc_string(d->refusal ?: "its loops are too tangled");
        return print_exact(d->launch, decompiled, error);
    }
    bool ok = print_module(d, &module, &decompiled->lines, error);
    VEC_FREE(&module);
    return ok;
}

void decompiled_free(Decompiled *decompiled)
{
    Decompiler *d = decompiled->work;
    if (d) {
        forget_attempt(d);
        cfg_free(&d->cfg);
        map_free(&d->hints, NULL);
        free(d->probes);
        free(d);
    }
    spirv_listing_free(&decompiled->lines);
    free(decompiled->why_exact);
    *decompiled = (Decompiled){0};
}

bool decompiled_binding(const Decompiled *decompiled, uint32_t binding, uint32_t element,
                        BoundWords *bound)
{
    VEC_EACH (resource, &decompiled->work->resources) {
        if (resource->binding == binding + 1) {
            *bound = (BoundWords){.kind = resource->kind, resource->pc, resource->element};
            resource_words(decompiled->work, resource, element, bound->words);
            return true;
        }
    }
    return false;
}
