// Named functions of micro-ops, each built on first use and shared by all threads from then on.
#include <assert.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "uop/build.h"

typedef struct Known {
    UopBody *body;
    uint32_t variant;
    UopList function;
    struct Known *next;
} Known;

enum { BUCKETS = 1024 };
static _Atomic(Known *) buckets[BUCKETS];

void function_name(UopList *function, const char *format, ...)
{
    Text name = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&name, format, arguments);
    va_end(arguments);
    free(function->name);
    function->name = text_take(&name);
}

Value function_param(UopList *function, UopType type, const char *name)
{
    assert(function->ops.count == function->param_count && function->param_count < UOP_MAX_PARAMS);
    function->param_names[function->param_count] = name;
    Uop op = {.kind = UOP_PARAM, .type = type, .imm = function->param_count++};
    return uop_emit(function, op, 0, NULL);
}

static Known *find(Known *known, UopBody *body, uint32_t variant)
{
    while (known && (known->body != body || known->variant != variant))
        known = known->next;
    return known;
}

const UopList *uop_function(UopBody *body, uint32_t variant)
{
    _Atomic(Known *) *bucket =
        &buckets[hash_mix((uintptr_t)body ^ (uint64_t)variant << 32) % BUCKETS];
    Known *found = find(*bucket, body, variant);
    if (found)
        return &found->function;

    Known *built = NEW(Known);
    *built = (Known){.body = body, .variant = variant};
    built->function.result = body(&built->function, variant).id;
    assert(built->function.name);
    uop_finish(&built->function);

    // Callers compare functions by address, so if another thread got there first, theirs stands.
    built->next = *bucket;
    while (!(found = find(built->next, body, variant)))
        if (atomic_compare_exchange_weak(bucket, &built->next, built))
            return &built->function;
    uop_list_free(&built->function);
    free(built);
    return &found->function;
}
