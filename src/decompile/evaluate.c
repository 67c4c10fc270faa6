// What a term comes to in the machine's state. It finds descriptors, and the arms of a switch.
#include "terms.h"

enum { STEPS_MAX = 2000 };

typedef struct {
    const Decompiler *d;
    Ref leaf; // 0 for the lane's number
    uint64_t value;
    int steps;
    bool failed;
} Evaluation;

uint64_t fold_op(UopKind kind, UopType type, UopType source, uint64_t a, uint64_t b)
{
    Uop ops[] = {{.type = source}, {.kind = kind, .type = type, .arg_count = 2}};
    UopList list = {.ops = {ops, 2, 0}, {(uint16_t[]){0, 0, 0}, 3, 0}};
    return uop_evaluate(&list, &ops[1], (uint64_t[]){a, b, 0});
}

static uint64_t value_of(Evaluation *e, Ref ref);

static bool truth_of(Evaluation *e, Logic f)
{
    while (f > ALWAYS && !e->failed) {
        const LogicNode *node = &e->d->logics.nodes.items[f];
        f = value_of(e, node->atom) ? node->high : node->low;
    }
    return f;
}

static uint64_t loaded(Evaluation *e, const LaneTerm *term)
{
    const ShaderResource *resource = &e->d->resources.items[term->resource];
    uint64_t base = resource->kind == BOUND_ANYWHERE
                        ? value_of(e, term->args[ARG_ELEMENT])
                        : value_of(e, resource->words[0]) | value_of(e, resource->words[1]) << 32;
    uint64_t address = (base + 4 * value_of(e, term->args[ARG_INDEX])) & ADDRESS_MASK;
    uint32_t word = 0;
    e->failed |= resource->kind == BOUND_SHARED ||
                 !memory_read(e->d->machine->memory, address, &word, sizeof word);
    return word;
}

static uint64_t value_of(Evaluation *e, Ref ref)
{
    const Decompiler *d = e->d;
    const LaneTerm *term = term_at(d, ref);
    if (!ref || (e->failed |= ++e->steps > STEPS_MAX))
        return 0;
    if (e->leaf ? ref == e->leaf : term->kind == UOP_LANE)
        return e->value;
    switch (term->kind) {
    case UOP_CONST: return term->imm;
    case TERM_SGPR: return d->machine->waves->scalar[term->imm];
    case TERM_LOGIC: return truth_of(e, term->when);
    case UOP_SELECT: return value_of(e, term->args[!truth_of(e, term->when)]);
    case UOP_LOAD: return loaded(e, term);
    case TERM_STRIDE: return bit_field(value_of(e, d->resources.items[term->imm].words[1]), 29, 18);
    default: break;
    }
    if ((e->failed |= term->kind < UOP_ADD || term->kind > UOP_HIGH))
        return 0;
    uint64_t a = value_of(e, term->args[0]), b = value_of(e, term->args[1]);
    return fold_op(term->kind, term->type, term_at(d, term->args[0])->type, a, b);
}

bool term_evaluate(const Decompiler *d, Ref ref, Ref leaf, uint64_t value, uint64_t *bits)
{
    Evaluation e = {.d = d, leaf, value};
    *bits = value_of(&e, ref);
    return !e.failed;
}

bool resource_words(const Decompiler *d, const ShaderResource *resource, uint32_t element,
                    uint32_t words[12])
{
    bool known = true;
    for (unsigned n = 0; n < COUNT_OF(resource->words); n++) {
        uint64_t bits;
        known &= term_evaluate(d, resource->words[n], resource->element, element, &bits);
        words[n] = bits;
    }
    if (!known)
        memset(words, 0, 12 * sizeof *words);
    return known;
}
