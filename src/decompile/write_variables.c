// Where a written value is kept: under a name, in a variable, or in a channel of either.
#include "write.h"

// After the register that holds it, so that it can be found in the code.
static char *fresh_name(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    unsigned reg = term->type == TYPE_BOOL || term->reg > SCALAR_COUNT + VGPR_COUNT ? 0 : term->reg;
    unsigned number = ++g->names[reg];
    if (!reg)
        return alloc_printf("%s%u",
                            term->type == TYPE_BOOL   ? "c"
                            : term->kind == UOP_IMAGE ? "texel"
                                                      : "t",
                            number);
    Text name = {0};
    if (reg > SCALAR_COUNT)
        vector_name(reg - 1 - SCALAR_COUNT, &name);
    else
        scalar_name(g->d->launch->program->target.arch, reg - 1, &name);
    text_printf(&name, "_%u", number);
    return text_take(&name);
}

static Slot new_variable(Writing *g, Ref named_after, Form form, unsigned width)
{
    char *name = fresh_name(g, named_after);
    SpvId id = spv_variable(g->w, SpvStorageClassFunction, form_vector(g, form, width), name, 0);
    free(name);
    return (Slot){id, form, width, .is_variable = true};
}

Slot variable_of(Writing *g, Ref ref)
{
    Ref root = ref;
    while (!g->slots[root].id && g->plan->places[root].shares)
        root = g->plan->places[root].shares;
    const TermVector *vector = &g->plan->vectors.items[g->plan->places[root].vector];
    if (!g->slots[root].id && vector->count) {
        Slot slot = new_variable(g, vector->members[0], FORM_FLOAT, vector->count);
        for (; slot.channel < vector->count; slot.channel++)
            g->slots[vector->members[slot.channel]] = slot;
    } else if (!g->slots[root].id) {
        g->slots[root] = new_variable(g, root, form_of(g, root), 1);
    }
    return g->slots[ref] = g->slots[root];
}

Slot slot_of(Writing *g, Ref ref)
{
    ref = resolved(g->plan, ref);
    const LaneTerm *term = term_at(g->d, ref);
    if (term->kind == TERM_RESULT)
        return g->slots[g->d->carried.items[term->imm].phi];
    if (term->kind != UOP_PART)
        return g->slots[ref];
    Slot slot = g->slots[term->args[0]];
    slot.channel = term->imm;
    return slot;
}

static SpvId whole_of(Writing *g, Slot slot)
{
    return slot.is_variable ? spv_load(g->w, form_vector(g, slot.form, slot.width), slot.id)
                            : slot.id;
}

SpvId read_slot(Writing *g, Slot slot)
{
    SpvId whole = whole_of(g, slot);
    return slot.width == 1 ? whole
                           : spv_extract(g->w, form_type(g, slot.form), whole, slot.channel);
}

SpvId write_vector(Writing *g, const Ref *refs, unsigned count, Form form)
{
    if (count == 1)
        return write_as(g, refs[0] ?: g->plan->zero, form);
    SpvId type = form_vector(g, form, count), parts[4];
    unsigned part_count = 0;
    bool is_splat = true;
    for (unsigned n = 0; n < count; n++)
        is_splat &= resolved(g->plan, refs[n]) == resolved(g->plan, refs[0]);
    for (unsigned n = 0, length; n < count; n += length) {
        Slot slot = slot_of(g, refs[n]);
        uint32_t picks[6] = {0, 0, slot.channel};
        bool in_order = !slot.channel;
        for (length = 1; slot.width > 1 && slot.form == form && n + length < count &&
                         slot_of(g, refs[n + length]).id == slot.id;
             length++)
            in_order &= (picks[2 + length] = slot_of(g, refs[n + length]).channel) == length;
        if (length == 1) {
            parts[part_count] =
                is_splat && n ? parts[0] : write_as(g, refs[n] ?: g->plan->zero, form);
        } else {
            picks[0] = picks[1] = whole_of(g, slot);
            parts[part_count] = in_order && length == slot.width
                                    ? picks[0]
                                    : spv_op_words(g->w, SpvOpVectorShuffle,
                                                   form_vector(g, form, length), picks, 2 + length);
        }
        part_count++;
    }
    return part_count == 1 ? parts[0]
                           : spv_op_words(g->w, SpvOpCompositeConstruct, type, parts, part_count);
}

static void store(Writing *g, Slot to, SpvId value, bool is_whole)
{
    SpvWriter *w = g->w;
    if (!is_whole && to.width > 1)
        to.id = spv_op(w, SpvOpAccessChain,
                       spv_pointer_type(w, SpvStorageClassFunction, form_type(g, to.form)), to.id,
                       spv_u32(w, to.channel));
    spv_store(w, to.id, value);
}

// If the assignments from `first` on set every channel of its variable, it stands for them all.
static bool take_channels(Assignments *all, Assignment *first, Ref refs[4])
{
    enum { SEARCHED = 64 };
    Assignment *found[4],
        *end = all->items + MIN(all->count, (size_t)(first - all->items) + SEARCHED);
    unsigned count = 0;
    for (Assignment *each = first; each < end && count < 4; each++)
        if (each->to.id == first->to.id)
            refs[(found[count++] = each)->to.channel] = each->from;
    for (unsigned n = 1; n < count && count == first->to.width; n++)
        found[n]->to.id = 0;
    return count == first->to.width;
}

// All are read before any is set, since one may be made from another's old value.
void assign_all(Writing *g, Assignments *all)
{
    VEC_EACH (each, all) {
        Ref refs[4];
        if (!each->to.id)
            continue;
        each->is_whole = take_channels(all, each, refs);
        each->value = each->is_whole ? write_vector(g, refs, each->to.width, each->to.form)
                                     : write_as(g, each->from, each->to.form);
    }
    VEC_EACH (each, all) {
        if (!each->to.id)
            continue;
        mark_line(g, each->pc);
        store(g, each->to, each->value, each->is_whole);
    }
    VEC_FREE(all);
}

// Whether they are, in order, all the channels of the variable that they share.
static bool fill_variable(Writing *g, const Ref *members, unsigned count)
{
    for (unsigned n = 0; n < count; n++) {
        if (!g->plan->places[members[n]].shares)
            return false;
        Slot slot = variable_of(g, g->plan->places[members[n]].shares);
        if (slot.id != variable_of(g, g->plan->places[members[0]].shares).id ||
            slot.width != count || slot.channel != n)
            return false;
    }
    return true;
}

void keep_value(Writing *g, const Ref *members, unsigned count, Slot value, bool in_variable)
{
    const Placement *places = g->plan->places;
    bool fills = fill_variable(g, members, count) &&
                 variable_of(g, places[*members].shares).form == value.form;
    if (fills || in_variable) {
        Slot variable = fills ? variable_of(g, places[*members].shares)
                              : new_variable(g, *members, value.form, value.width);
        store(g, variable, value.id, true);
        value = variable;
    } else if (count > 1 || (places[*members].uses > 1 && !places[*members].shares)) {
        char *name = fresh_name(g, *members);
        spv_name(g->w, value.id, name);
        free(name);
    }
    for (; value.channel < count; value.channel++) {
        Ref ref = members[value.channel];
        g->slots[ref] = value;
        if (fills || !places[ref].shares)
            continue;
        Slot shared = variable_of(g, places[ref].shares);
        store(g, shared, write_as(g, ref, shared.form), false);
        g->slots[ref] = shared;
    }
}
