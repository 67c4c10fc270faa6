// What can be told from a program's origins: which are live, and their values in a state.
#include "module/origins.h"

#include "base/bits.h"

void origins_free(Origins *origins)
{
    VEC_EACH (list, &origins->lists) {
        uop_list_free(*list);
        free(*list);
    }
    VEC_FREE(&origins->lists);
    VEC_FREE(&origins->nodes);
    VEC_FREE(&origins->args);
    VEC_FREE(&origins->roots);
    VEC_FREE(&origins->accesses);
}

// Marks all that the pending origins depend on, but goes no further from one that is `closed`.
static void mark_reached(const Origins *origins, Words *pending, const bool *closed, bool *reached)
{
    while (pending->count) {
        OriginId origin = pending->items[--pending->count];
        const OriginNode *node = origin_node(origins, origin);
        if (!reached[origin] && !closed[origin])
            VEC_APPEND(pending, origins->args.items + node->first_arg, node->arg_count);
        reached[origin] = true;
    }
    VEC_FREE(pending);
}

void origins_find_live(Origins *origins, bool (*is_cut)(const Origins *, const GuestAccess *))
{
    size_t count = origins->nodes.count;
    bool *reached = alloc_zeroed(2 * count, sizeof *reached), *cut = reached + count;
    VEC_EACH (access, &origins->accesses) {
        access->is_cut = is_cut && is_cut(origins, access);
        cut[access->results[0]] |= access->is_cut;
    }
    Words pending = {0};
    VEC_APPEND(&pending, origins->roots.items, origins->roots.count);
    mark_reached(origins, &pending, cut, reached);
    for (size_t i = 0; i < count; i++)
        origins->nodes.items[i].is_live = reached[i];
    free(reached);
}

uint64_t origins_live_sgprs(const Origins *origins)
{
    uint64_t live = 0;
    for (unsigned reg = 0; reg < 64; reg++)
        live |= (uint64_t)origin_node(origins, origin_of_entry_sgpr(reg))->is_live << reg;
    return live;
}

uint64_t origins_resource_sgprs(const Origins *origins)
{
    uint64_t used = 0;
    VEC_EACH (access, &origins->accesses)
        for (size_t i = 0; i < COUNT_OF(access->base) + COUNT_OF(access->sampler); i++) {
            OriginId word = i < COUNT_OF(access->base)
                                ? access->base[i]
                                : access->sampler[i - COUNT_OF(access->base)];
            const OriginNode *node = origin_node(origins, origin_unmerged(origins, word));
            if (node->kind == FROM_ENTRY_SGPR && node->number < 64)
                used |= UINT64_C(1) << node->number;
        }
    return used;
}

OriginId origin_unmerged(const Origins *origins, OriginId origin)
{
    while (origin_node(origins, origin)->kind == FROM_MERGE)
        origin = origin_arg(origins, origin, 0);
    return origin;
}

OriginId origin_source(const Origins *origins, OriginId origin)
{
    enum { MOST_VISITS = 64 };
    OriginId queue[MOST_VISITS] = {origin};
    for (size_t next = 0, count = 1; next < count; next++) {
        OriginId visited = origin_unmerged(origins, queue[next]);
        const OriginNode *node = origin_node(origins, visited);
        if (node->kind == FROM_ENTRY_SGPR || node->kind == FROM_LOAD)
            return visited;
        for (unsigned n = 0; node->kind != FROM_RUN && n < node->arg_count && count < MOST_VISITS;
             n++)
            queue[count++] = origin_arg(origins, visited, n);
    }
    return ORIGIN_UNKNOWN;
}

bool origin_has_fixed_offset(const Origins *origins, OriginId load)
{
    return origin_arg(origins, load, origin_node(origins, load)->arg_count - 1) == ORIGIN_ZERO;
}

bool origin_is_from_table(const Origins *origins, OriginId load)
{
    return origin_node(origins, load)->arg_count == 3;
}

bool access_is_live(const Origins *origins, const GuestAccess *access)
{
    for (unsigned i = 0; i < access->result_count; i++)
        if (origin_node(origins, access->results[i])->is_live)
            return true;
    return false;
}

bool access_has_same_base(const Origins *origins, const GuestAccess *a, const GuestAccess *b)
{
    for (size_t i = 0; i < COUNT_OF(a->base); i++)
        if (origin_unmerged(origins, a->base[i]) != origin_unmerged(origins, b->base[i]))
            return false;
    return a->path == b->path;
}

static uint64_t evaluate(const OriginNode *node, const Machine *machine, const uint64_t *args)
{
    uint32_t loaded = 0;
    switch (node->kind) {
    case FROM_CONSTANT: return node->number;
    case FROM_ENTRY_SGPR: return machine->waves[0].scalar[node->number];
    case FROM_PAIR: return args[0] | args[1] << 32;
    case FROM_HALF: return (uint32_t)(args[0] >> 32 * node->number);
    case FROM_UOP: return uop_evaluate(node->list, node->op, args);
    case FROM_LOAD:
        memory_read(machine->memory,
                    (((args[0] | args[1] << 32) & ~UINT64_C(3)) + node->number +
                     (args[node->arg_count - 1] & ~UINT64_C(3))) &
                        ADDRESS_MASK,
                    &loaded, sizeof loaded);
        return loaded;
    default: return args[0];
    }
}

// A static node's arguments come before it, but for a merge's second, which it doesn't use.
void origins_evaluate(const Origins *origins, const Machine *machine, OriginValues *values)
{
    values->count = 0;
    VEC_EACH (node, &origins->nodes) {
        uint64_t args[UOP_MAX_PARAMS] = {0};
        unsigned count = node->kind == FROM_MERGE ? 1 : node->arg_count;
        for (unsigned n = 0; node->is_static && n < count; n++)
            args[n] = values->items[origins->args.items[node->first_arg + n]];
        VEC_PUSH(values, node->is_static ? evaluate(node, machine, args) : 0);
    }
}
