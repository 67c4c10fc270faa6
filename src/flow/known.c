// Arithmetic on what is known of dwords. Where it can't stay exact, it keeps the fields involved.
#include "known.h"

#include "base/bits.h"

uint32_t common_step(uint32_t a, uint32_t b)
{
    a = (int32_t)a < 0 ? -a : a;
    b = (int32_t)b < 0 ? -b : b;
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

KnownValue known_field(InputField *field, uint32_t bits)
{
    return field ? (KnownValue){{{field, bits, .scale = 1}}, .count = 1} : known_nothing();
}

// With no room, an exact term takes the place of one that isn't.
static void add_term(KnownValue *value, KnownTerm added)
{
    KnownTerm *weakest = value->terms;
    for (KnownTerm *term = value->terms; term < value->terms + value->count; term++) {
        if (term->field == added.field && term->bits == added.bits && term->kind == added.kind) {
            term->scale += added.kind == TERM_ADDED ? added.scale : 0;
            return;
        }
        weakest = term->kind >= weakest->kind ? term : weakest;
    }
    if (value->count < KNOWN_TERMS_MAX) {
        value->terms[value->count++] = added;
        return;
    }
    KnownTerm lost = weakest->kind > added.kind ? *weakest : added;
    if (weakest->kind > added.kind)
        *weakest = added;
    if (term_is_exact(&lost))
        value->step = common_step(value->step, lost.scale);
}

KnownValue known_sum(KnownValue a, const KnownValue *b)
{
    a.thread_scale = !a.step ? b->thread_scale : !b->step ? a.thread_scale : 0;
    a.number += b->number;
    a.step = common_step(a.step, b->step);
    a.axes |= b->axes;
    EACH_TERM (term, b)
        add_term(&a, *term);
    return a;
}

static bool is_power_of_two(uint32_t number)
{
    return number && !(number & (number - 1));
}

// The bits of the value that a term with a power of two for its scale fills.
static uint32_t filled_bits(const KnownTerm *term)
{
    return (term->bits >> __builtin_ctz(term->bits)) * term->scale;
}

// Keeps those of them that are in `mask`. False if there are none.
static bool narrow(KnownTerm *term, uint32_t mask)
{
    uint32_t kept = filled_bits(term) & mask;
    term->bits = kept / term->scale << __builtin_ctz(term->bits);
    term->scale = kept & -kept;
    return kept;
}

static bool is_bit_field(const KnownValue *value)
{
    const KnownTerm *term = value->terms;
    return value->count == 1 && !value->step && term_is_exact(term) &&
           is_power_of_two(term->scale) && !(value->number & filled_bits(term));
}

KnownValue known_scaled(KnownValue a, uint32_t factor)
{
    if (!factor ||
        (is_power_of_two(factor) && is_bit_field(&a) && !narrow(a.terms, UINT32_MAX / factor)))
        return known_constant(a.number * factor);
    for (unsigned i = 0; i < a.count; i++)
        a.terms[i].scale *= factor;
    a.number *= factor;
    a.step = a.step ? MAX(common_step(a.step * factor, 0), 1U) : 0;
    a.thread_scale *= factor;
    return a;
}

KnownValue known_mixed(KnownValue a, const KnownValue *b)
{
    KnownValue mixed = {.step = 1, .axes = a.axes | b->axes};
    for (const KnownValue *from = &a; from; from = from == &a ? b : NULL) {
        EACH_TERM (term, from) {
            KnownTerm loose = *term;
            loose.kind = MAX(term->kind == TERM_FACTOR ? TERM_FACTOR : TERM_MIXED, loose.kind);
            add_term(&mixed, loose);
        }
    }
    return mixed;
}

KnownValue known_product(const KnownValue *a, const KnownValue *b)
{
    if (known_is_constant(a) || known_is_constant(b))
        return known_is_constant(a) ? known_scaled(*b, a->number) : known_scaled(*a, b->number);
    const KnownValue *id = a->axes ? a : b, *other = a->axes ? b : a;
    KnownValue factor = *other;
    for (unsigned i = 0; i < factor.count && id->axes && !other->axes; i++) {
        factor.terms[i].kind = TERM_FACTOR;
        factor.terms[i].axes = id->axes;
    }
    return known_mixed(factor, id);
}

// A sum that is only aligned, or a pointer's high half that is only cut to size, is much as it was.
KnownValue known_masked(KnownValue a, uint32_t mask)
{
    const uint32_t aligning = ~UINT32_C(0xFF), address_bits = 0xFFFF;
    if (is_bit_field(&a)) {
        a.number &= mask;
        return narrow(a.terms, mask) ? a : known_constant(a.number);
    }
    if (!mask || known_is_constant(&a))
        return known_constant(a.number & mask);
    if ((mask & aligning) == aligning || (mask == address_bits && a.count == 1)) {
        a.number &= mask;
        a.step = a.step && a.step < (mask & -mask) ? mask & -mask : a.step;
        return a;
    }
    bool keeps_id = !a.count && !a.number && a.thread_scale == 1 && (mask & 0xFF) == 0xFF;
    if (keeps_id)
        return a;
    a = known_mixed(a, &(KnownValue){0});
    a.step = mask & -mask;
    return a;
}

KnownValue known_shifted_down(KnownValue a, unsigned count)
{
    if (!count || known_is_constant(&a)) {
        a.number >>= count;
        return a;
    }
    if (!is_bit_field(&a))
        return known_mixed(a, &(KnownValue){0});
    a.number >>= count;
    if (!narrow(a.terms, UINT32_MAX << count))
        return known_constant(a.number);
    a.terms[0].scale >>= count;
    return a;
}

// A pointer that may be null is still that pointer.
KnownValue known_either(const KnownValue *a, const KnownValue *b)
{
    if (a->count && known_is_constant(b) && !b->number)
        return *a;
    if (b->count && known_is_constant(a) && !a->number)
        return *b;
    KnownValue either = {.number = MIN(a->number, b->number), .axes = a->axes | b->axes};
    either.step = common_step(common_step(a->step, b->step), a->number - b->number);
    for (const KnownValue *from = a; from; from = from == a && a != b ? b : NULL) {
        EACH_TERM (term, from) {
            KnownTerm chosen = *term;
            chosen.kind = MAX(chosen.kind, TERM_CHOSEN);
            add_term(&either, chosen);
        }
    }
    return either;
}
