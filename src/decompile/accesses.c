// Loads, stores and atomics, each by its resource and a dword's index there.
#include "terms.h"

static ShaderResource vsharp_of(Decompiler *d, const Inst *inst, BoundKind kind, Logic known)
{
    if (inst->memory.addr64 || inst->memory.lds || inst->memory.tfe)
        refuse(d, "a buffer instruction has addr64, lds or tfe");
    ShaderResource wanted = {.kind = kind};
    for (unsigned n = 0; n < 4; n++)
        wanted.words[n] = read_operand(d, &inst->memory.base, n, known);
    return wanted;
}

static Ref byte_offset(Decompiler *d, const Inst *inst, Logic known)
{
    Ref bytes = read_operand(d, &inst->memory.soffset, 0, known);
    if (inst->memory.offen)
        bytes = term_op(d, UOP_ADD,
                        read_operand(d, &inst->memory.address, inst->memory.idxen, known), bytes);
    return term_op_by(d, UOP_ADD, bytes, (uint32_t)inst->memory.offset);
}

static LaneTerm place_in(Decompiler *d, uint32_t resource, Ref index)
{
    return (LaneTerm){.type = TYPE_B32,
                      .resource = resource,
                      .args = {d->resources.items[resource].element, index}};
}

static Ref stride_of(Decompiler *d, uint32_t number)
{
    const ShaderResource *resource = &d->resources.items[number];
    uint64_t word;
    if (term_is_constant(d, resource->words[1], &word))
        return term_number(d, bit_field(word, 29, 18));
    if (resource->element)
        return refuse(d, "it picks among V#s, whose strides may differ");
    return term_add(
        d, (LaneTerm){TERM_STRIDE, TYPE_B32, .imm = number, .uniform = true, .fixed = true});
}

LaneTerm buffer_place(Decompiler *d, const Inst *inst, unsigned dword, Ref *bytes)
{
    Logic known = inst->encoding == ENC_SMEM ? wave_knows(d) : lane_knows(d);
    uint32_t resource = find_resource(d, vsharp_of(d, inst, BOUND_BUFFER, known));
    *bytes = byte_offset(d, inst, known);
    Ref index = dword_index(d, *bytes);
    if (inst->memory.idxen) {
        Ref record = read_operand(d, &inst->memory.address, 0, known);
        index = term_op(d, UOP_ADD, term_op(d, UOP_MUL, record, stride_of(d, resource)), index);
    }
    return place_in(d, resource, term_op_by(d, UOP_ADD, index, dword));
}

enum { ADDENDS_MAX = 8, LEAST_ADDRESS = 1 << 20 };

static void split_sum(const Decompiler *d, Ref ref, Ref addends[ADDENDS_MAX], unsigned *count,
                      unsigned depth)
{
    const LaneTerm *term = term_at(d, ref);
    if (term->kind != UOP_ADD || 1U << depth == ADDENDS_MAX) {
        addends[(*count)++] = ref;
        return;
    }
    split_sum(d, term->args[0], addends, count, depth + 1);
    split_sum(d, term->args[1], addends, count, depth + 1);
}

static Ref as_offset(Decompiler *d, Ref addend)
{
    const LaneTerm *term = term_at(d, addend);
    if (term->kind == UOP_CONST)
        return term->imm < LEAST_ADDRESS ? term_number(d, term->imm) : 0;
    return term->kind == UOP_PAIR && term_equals(d, term->args[1], 0) ? term->args[0] : 0;
}

// Moves the dwords that were added to an address into `bytes`, and gives what is left.
static Ref take_offsets(Decompiler *d, Ref address, Ref *bytes)
{
    Ref addends[ADDENDS_MAX], base = 0;
    unsigned count = 0;
    split_sum(d, address, addends, &count, 0);
    for (unsigned n = count; n-- > 0;) {
        Ref offset = n || base ? as_offset(d, addends[n]) : 0;
        if (offset)
            *bytes = term_op(d, UOP_ADD, offset, *bytes);
        else
            base = base ? term_op(d, UOP_ADD, addends[n], base) : addends[n];
    }
    return base;
}

// A scalar load drops an address's two low bits, and so does a binding.
static Ref as_given(Decompiler *d, Ref low)
{
    const LaneTerm *term = term_at(d, low);
    return term->kind == UOP_AND && term_equals(d, term->args[1], ~3U) ? term->args[0] : low;
}

LaneTerm address_place(Decompiler *d, Space space, Ref address, Ref *bytes)
{
    if (space == SPACE_GDS || (space == SPACE_LDS && d->launch->stage != STAGE_COMPUTE))
        refuse(d, "GLSL has no GDS, and has LDS only in a compute shader");
    *bytes = space == SPACE_GLOBAL ? term_number(d, 0) : address;
    if (space != SPACE_GLOBAL)
        return place_in(d, find_resource(d, (ShaderResource){.kind = BOUND_SHARED}),
                        dword_index(d, *bytes));
    Ref base = take_offsets(d, address, bytes), index = dword_index(d, *bytes);
    Ref low = as_given(d, term_op(d, UOP_LOW, base, 0)), high = term_op(d, UOP_HIGH, base, 0);
    if (term_at(d, base)->fixed)
        return place_in(d, find_resource(d, (ShaderResource){.kind = BOUND_TABLE, {low, high}}),
                        index);
    LaneTerm place = place_in(d, find_resource(d, (ShaderResource){.kind = BOUND_ANYWHERE}), index);
    place.args[ARG_ELEMENT] =
        term_at(d, base)->kind == UOP_PAIR ? term_op(d, UOP_PAIR, low, high) : base;
    return place;
}

// A wave's lanes see one another's writes to LDS with no barrier. Invocations don't.
static void settle_lds(Decompiler *d, const LaneTerm *access, bool writes)
{
    if (d->resources.items[access->resource].kind != BOUND_SHARED)
        return;
    if (d->lds == LDS_WRITTEN || (d->lds == LDS_READ && writes)) {
        const LaneTerm *last = &VEC_LAST(&d->terms);
        while (last > d->terms.items && !last->resource && last->pc == d->pc)
            last--;
        if (last->pc != d->pc)
            add_effect(d, (LaneTerm){TERM_WAVE_BARRIER, .when = d->present});
    }
    d->lds = MAX(d->lds, writes ? LDS_WRITTEN : LDS_READ);
}

// The scalar cache isn't coherent with stores, so what it gives is taken to stay the same.
Ref add_load(Decompiler *d, LaneTerm place, unsigned dword, bool is_scalar)
{
    settle_lds(d, &place, false);
    BoundKind kind = d->resources.items[place.resource].kind;
    place.kind = UOP_LOAD;
    place.args[ARG_INDEX] = term_op_by(d, UOP_ADD, place.args[ARG_INDEX], dword);
    place.epoch = is_scalar ? 0 : d->epoch;
    if (kind != BOUND_ANYWHERE && kind != BOUND_SHARED) // a binding has a range check
        place.when = ALWAYS;
    return term_add(d, place);
}

Ref add_effect(Decompiler *d, LaneTerm effect)
{
    bool is_barrier = effect.kind == UOP_BARRIER || effect.kind == TERM_WAVE_BARRIER;
    if (is_barrier && d->launch->stage != STAGE_COMPUTE)
        return 0; // with no LDS, it orders nothing
    if (is_barrier && effect.when == d->present)
        d->lds = LDS_SETTLED;
    if (!is_barrier) {
        settle_lds(d, &effect, true);
        d->resources.items[effect.resource].is_written = true;
    }
    if (!IMPLIES(BOTH(d->assumed, effect.when), BOTH(d->present, d->live)))
        refuse(d, "it stores in lanes that may be no invocation");
    for (uint32_t n = d->loop; n; n = d->loops.items[n].parent) {
        TermLoop *loop = &d->loops.items[n];
        loop->has_effects = true;
        if (loop->by_lane && !IMPLIES(BOTH(d->assumed, effect.when), loop->alive))
            add_hint(d, loop->head, HINT_WHOLE_WAVE);
    }
    effect.epoch = d->epoch;
    d->epoch++;
    return term_add(d, effect);
}

void walk_constants_load(Decompiler *d, const Inst *inst)
{
    Ref bytes;
    LaneTerm place = buffer_place(d, inst, 0, &bytes);
    for (unsigned n = 0; n < inst->dst.dwords && inst->dst.kind == OPERAND_SGPR; n++)
        write_register(d, inst->dst.reg + n, add_load(d, place, n, true), ALWAYS);
}

// The binding is a view that has the V#'s format and stride, and starts at the offset.
void walk_typed_load(Decompiler *d, const Inst *inst)
{
    Logic known = lane_knows(d);
    ShaderResource wanted = vsharp_of(d, inst, BOUND_ELEMENTS, known);
    wanted.offset = byte_offset(d, inst, known);
    wanted.format = inst->encoding == ENC_MTBUF ? inst->memory.format : 0;
    if (!opcode_has(inst->opcode, OPF_LOAD) || opcode_has(inst->opcode, OPF_D16) ||
        !term_at(d, wanted.offset)->fixed) {
        refuse(d, "a typed access is no plain load by index");
        return;
    }
    Ref index =
        inst->memory.idxen ? read_operand(d, &inst->memory.address, 0, known) : term_number(d, 0);
    LaneTerm fetch = place_in(d, find_resource(d, wanted), index);
    fetch.kind = UOP_IMAGE;
    fetch.action = TEXEL_FETCH;
    fetch.when = ALWAYS;
    fetch.epoch = d->epoch;
    Ref texel = term_add(d, fetch);
    for (unsigned n = 0; n < opcode_format_channels(inst->opcode); n++)
        write_register(d, SCALAR_COUNT + inst->dst.reg + n,
                       term_add(d, (LaneTerm){UOP_PART, TYPE_B32, .imm = n, .args = {texel}}),
                       d->exec);
}
