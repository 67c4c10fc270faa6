// Which of an instruction's inputs one of its results came from, by following its micro-ops back.
#include "debug/why.h"

#include "base/bits.h"
#include "base/map.h"
#include "cpu/access.h"

typedef struct {
    const Step *step;
    const UopList *uops;
    WhyNode *node;
    WhyTree *causes;
    bool in_address;
    Map seen;
} Walk;

// Follows the value of op `id` in `lane`. `bit` narrows a mask to one lane's bit, or is NO_LANE.
static void follow(Walk *w, unsigned id, unsigned lane, int bit);

static uint64_t argument(const Walk *w, const Uop *op, unsigned n, unsigned lane)
{
    return step_value(w->step, uop_arg(w->uops, op, n), lane);
}

static void follow_argument(Walk *w, const Uop *op, unsigned n, unsigned lane, int bit)
{
    follow(w, uop_arg(w->uops, op, n), lane, bit);
}

static void follow_address(Walk *w, const Uop *op, unsigned n, unsigned lane)
{
    bool was_in_address = w->in_address;
    w->in_address = true;
    follow_argument(w, op, n, lane, NO_LANE);
    w->in_address = was_in_address;
}

static bool operand_has(const Operand *operand, Location at)
{
    return operand->kind == (at.in == IN_VECTOR ? OPERAND_VGPR : OPERAND_SGPR) &&
           location_is_register(at) && at.first - operand->reg < operand->dwords;
}

// Descriptors and indices also reach a result through its range check and its format. An image's
// coordinates are data.
static bool is_addressing(const Inst *inst, Location at)
{
    bool is_data = operand_has(&inst->src[0], at) || operand_has(&inst->src[1], at);
    return !is_data &&
           (operand_has(&inst->memory.base, at) || operand_has(&inst->image.sampler, at) ||
            operand_has(&inst->memory.soffset, at) ||
            (inst->encoding != ENC_MIMG && operand_has(&inst->memory.address, at)));
}

static void add_cause(Walk *w, Place place, uint64_t value)
{
    bool is_address = w->in_address || is_addressing(&w->step->lifted->inst, place.at);
    // The rest of a quad only chooses a sample's level.
    is_address |= w->step->lifted->inst.encoding == ENC_MIMG && place.at.in == IN_VECTOR &&
                  place.lane != (int)w->node->maker_lane;
    VEC_EACH (cause, w->causes)
        if (cause->place.at.in == place.at.in && cause->place.at.first == place.at.first &&
            cause->place.lane == place.lane) {
            cause->is_address &= is_address;
            return;
        }
    VEC_PUSH(w->causes, (WhyNode){.place = place,
                                  .value = value,
                                  .wave = w->step->wave->index,
                                  .is_address = is_address});
}

// `bit` narrows a mask to one lane's.
static void add_scalar(Walk *w, Place place, uint64_t value, int bit)
{
    place.lane = bit;
    add_cause(w, place, bit == NO_LANE ? value : value >> bit & 1);
}

static bool acts(const Walk *w, const Uop *op, unsigned lane)
{
    return argument(w, op, ACCESS_ACTIVE, lane) && argument(w, op, ACCESS_IN_RANGE, lane);
}

bool why_place_read(const Step *step, unsigned id, unsigned lane, Place *place)
{
    const Walk w = {step, .uops = &step->lifted->uops};
    const Uop *op = &w.uops->ops.items[id];
    const Uop *whole = op->kind == UOP_PART ? &w.uops->ops.items[uop_arg(w.uops, op, 0)] : op;
    if (uop_class(op->kind) == CLASS_READ) {
        unsigned reg = op->imm + (op->arg_count ? argument(&w, op, 0, 0) : 0);
        bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_GET_VECTOR_AT;
        unsigned dwords = uop_width(w.uops, op->type) == 64 ? 2 : 1;
        *place = is_vector
                     ? (Place){{IN_VECTOR, MIN(reg, VECTOR_COUNT - 1), 1}, VIEW_NONE, lane}
                     : (Place){{IN_SCALAR, MIN(reg, SCALAR_COUNT - 1), dwords}, VIEW_NONE, NO_LANE};
        return true;
    }
    if ((whole->kind != UOP_LOAD && whole->kind != UOP_ATOMIC) || !acts(&w, whole, lane))
        return false;
    unsigned bytes = whole->kind == UOP_ATOMIC ? whole->access.bytes : MIN(whole->access.bytes, 4);
    View view = bytes == 1 ? VIEW_U8 : bytes == 2 ? VIEW_U16 : bytes == 4 ? VIEW_U32 : VIEW_U64;
    uint64_t address = argument(&w, whole, ACCESS_ADDRESS, lane) + (whole == op ? 0 : 4 * op->imm);
    *place = (Place){{IN_MEMORY + whole->access.space, address & ADDRESS_MASK, 0}, view, NO_LANE};
    return true;
}

bool why_argument_counts(const Step *step, const Uop *call, unsigned n, unsigned lane)
{
    const Walk w = {step, .uops = &step->lifted->uops};
    if (call->kind != UOP_CALL || !step->lifted->inst.memory.base.kind)
        return true;
    uint64_t args[UOP_MAX_PARAMS] = {0};
    for (unsigned i = 0; i < call->arg_count; i++)
        args[i] = argument(&w, call, i, lane);
    uint64_t given = args[n], result = uop_evaluate_function(call->function, args);
    uint64_t all = low_bits(uop_width(w.uops, w.uops->ops.items[uop_arg(w.uops, call, n)].type));
    const uint64_t others[] = {~given, 0, 0x3F003F41, 0x01020304};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        args[n] = others[i] & all;
        if (uop_evaluate_function(call->function, args) != result)
            return true;
    }
    return false;
}

// Where one operand settles a bit, the other had no say. If both do, EXEC is the older reason.
static void follow_logic(Walk *w, const Uop *op, unsigned lane, int bit)
{
    bool settling = op->kind == UOP_OR, settles[2], is_exec[2];
    for (unsigned n = 0; n < 2; n++) {
        const Uop *source = &w->uops->ops.items[uop_arg(w->uops, op, n)];
        settles[n] = (argument(w, op, n, lane) >> MAX(bit, 0) & 1) == settling;
        is_exec[n] = source->kind == UOP_ACTIVE ||
                     (source->kind == UOP_GET_SCALAR && source->imm == REG_EXEC);
    }
    for (unsigned n = 0; n < 2; n++)
        if (settles[n] ? !(settles[!n] && is_exec[!n] && !is_exec[n]) : !settles[!n] && !is_exec[n])
            follow_argument(w, op, n, lane, bit);
}

// A whole mask is explained through one lane: the first that's set, or else the first that's
// active.
static void follow_ballot(Walk *w, const Uop *op, uint64_t mask, int bit)
{
    uint64_t lanes = mask ? mask : w->step->exec & low_bits(w->uops->wave_size);
    unsigned lane = bit != NO_LANE ? bit : lanes ? __builtin_ctzll(lanes) : 0;
    w->node->by_compare = w->step->exec >> lane & 1;
    follow_argument(w, op, 0, lane, NO_LANE);
}

static void follow_lane_choice(Walk *w, const Uop *op, unsigned lane)
{
    size_t first = w->causes->count;
    follow_address(w, op, 1, lane);
    for (size_t i = first; i < w->causes->count; i++)
        w->causes->items[i].picks_lane = true;
}

static void follow_scatter(Walk *w, const Uop *op, unsigned lane)
{
    for (unsigned sender = w->uops->wave_size; sender-- > 0;)
        if (argument(w, op, 2, sender) && argument(w, op, 1, sender) == lane) {
            follow_argument(w, op, 0, sender, NO_LANE);
            return;
        }
}

static void follow_operation(Walk *w, const Uop *op, unsigned lane, int bit)
{
    bool bitwise = op->kind == UOP_XOR || op->kind == UOP_NOT || op->kind == UOP_TO_MASK ||
                   op->kind == UOP_FROM_MASK;
    if (op->kind == UOP_SELECT) {
        follow_argument(w, op, argument(w, op, 0, lane) ? 1 : 2, lane, bit);
        follow_argument(w, op, 0, lane, NO_LANE);
    } else if ((op->kind == UOP_AND || op->kind == UOP_OR) &&
               (bit != NO_LANE || op->type == TYPE_BOOL)) {
        follow_logic(w, op, lane, bit);
    } else {
        for (unsigned n = op->kind == UOP_IMAGE; n < op->arg_count; n++)
            if (why_argument_counts(w->step, op, n, lane))
                follow_argument(w, op, n, lane, bitwise ? bit : NO_LANE);
    }
}

static void follow(Walk *w, unsigned id, unsigned lane, int bit)
{
    // Ops are shared, so the ways back can be far more than the ops.
    uint64_t key = ((uint64_t)id * MAX_LANES + lane) * (MAX_LANES + 1) + bit + 1;
    key = 2 * key + w->in_address;
    if (map_get(&w->seen, key))
        return;
    map_put(&w->seen, key, w);
    const Uop *op = &w->uops->ops.items[id];
    uint64_t value = step_value(w->step, id, lane);
    if (op->type == TYPE_BOOL)
        bit = NO_LANE;
    const Uop *whole = op->kind == UOP_PART ? &w->uops->ops.items[uop_arg(w->uops, op, 0)] : op;
    Place place;
    if (why_place_read(w->step, id, lane, &place))
        place.at.in == IN_SCALAR ? add_scalar(w, place, value, bit) : add_cause(w, place, value);
    if (uop_class(op->kind) == CLASS_READ)
        return;
    switch (whole->kind) {
    case UOP_ACTIVE:
        place = (Place){{IN_SCALAR, REG_EXEC, w->uops->wave_size / 32}, VIEW_NONE, NO_LANE};
        add_scalar(w, place, w->step->exec, lane);
        break;
    case UOP_LANE_BIT: follow_argument(w, op, 0, lane, lane); break;
    case UOP_BALLOT: follow_ballot(w, op, value, bit); break;
    case UOP_SHUFFLE:
        follow_argument(w, op, 0, argument(w, op, 1, lane), NO_LANE);
        follow_lane_choice(w, op, lane);
        break;
    case UOP_SCATTER: follow_scatter(w, op, lane); break;
    case UOP_LOAD:
    case UOP_ATOMIC:
        if (argument(w, whole, ACCESS_ACTIVE, lane))
            follow_address(w, whole, ACCESS_ADDRESS, lane);
        break;
    default: follow_operation(w, op, lane, bit); break;
    }
}

// ---- Finding the write.

static bool is_with_constant(const Walk *w, const Uop *op, UopKind kind, uint64_t constant)
{
    const Uop *second = op->kind == kind ? &w->uops->ops.items[uop_arg(w->uops, op, 1)] : NULL;
    return second && second->kind == UOP_CONST && second->imm == constant;
}

// Two channels that are packed in a dword part again at the OR that joined them. Gives the op of
// the node's half, or else `id`.
static unsigned op_of_half(const Walk *w, unsigned id)
{
    const Uop *ops = w->uops->ops.items;
    for (unsigned n = 0; w->node->half && ops[id].kind == UOP_OR && n < 2; n++) {
        unsigned high = uop_arg(w->uops, &ops[id], n), low = uop_arg(w->uops, &ops[id], !n);
        if (is_with_constant(w, &ops[high], UOP_SHL, 16) &&
            is_with_constant(w, &ops[low], UOP_AND, 0xFFFF))
            return uop_arg(w->uops, &ops[w->node->half == HIGH_HALF ? high : low], 0);
    }
    return id;
}

// A move or an export hands a half on as it is.
static void pass_half_on(Walk *w)
{
    if (!w->node->half || w->uops->ops.items[w->node->maker_op].kind != UOP_GET_VECTOR)
        return;
    WhyNode *source = &VEC_LAST(w->causes);
    source->half = w->node->half;
    source->place.view = w->node->place.view;
    source->value = w->node->value;
}

static bool wrote_register(Walk *w, const Uop *op)
{
    const Place *place = &w->node->place;
    Location at = step_registers(w->step, op);
    bool scalar = at.in == IN_SCALAR;
    unsigned lane = scalar ? 0 : place->lane;
    bool one_bit = scalar && place->lane != NO_LANE;
    uint64_t first = place->at.first + (one_bit ? place->lane / 32 : 0),
             count = one_bit ? 1 : place->at.count;
    if (place->at.in != at.in || at.first >= first + count || first >= at.first + at.count ||
        (!scalar && !argument(w, op, 1, lane)))
        return false;
    w->node->maker_lane = lane;
    unsigned written = uop_arg(w->uops, op, 0);
    w->node->maker_op = op_of_half(w, written);
    follow(w, w->node->maker_op, lane,
           one_bit ? (int)(first - at.first) * 32 + place->lane % 32 : NO_LANE);
    if (w->node->maker_op == written)
        pass_half_on(w);
    return true;
}

// The highest lane's bytes are the ones that stay.
static bool wrote_memory(Walk *w, const Uop *op)
{
    const Place *place = &w->node->place;
    uint64_t first = place->at.first & ADDRESS_MASK, end = first + view_bytes(place->view);
    for (unsigned lane = op->uniform ? 1 : w->uops->wave_size;
         location_space(place->at) == op->access.space && lane-- > 0;) {
        uint64_t address = argument(w, op, ACCESS_ADDRESS, lane) & ADDRESS_MASK;
        if (address >= end || first >= address + op->access.bytes || !acts(w, op, lane))
            continue;
        w->node->maker_lane = lane;
        unsigned dword = MIN((first - MIN(address, first)) / 4, op->arg_count - ACCESS_DATA - 1U);
        w->node->maker_op = op->kind == UOP_ATOMIC ? op - w->uops->ops.items
                                                   : uop_arg(w->uops, op, ACCESS_DATA + dword);
        for (unsigned n = 0; ACCESS_DATA + n < op->arg_count; n++)
            if (op->kind == UOP_ATOMIC || (address + 4 * n < end && first < address + 4 * n + 4))
                follow_argument(w, op, ACCESS_DATA + n, lane, NO_LANE);
        follow_address(w, op, ACCESS_ADDRESS, lane);
        if (op->kind == UOP_ATOMIC)
            add_cause(w, *place, step_value(w->step, op - w->uops->ops.items, lane));
        return true;
    }
    return false;
}

bool why_step_made(const Step *step, WhyNode *node, WhyTree *causes)
{
    WhyNode made = *node;
    WhyTree found = {0};
    made.by_compare = false;
    Walk walk = {step, &step->lifted->uops, &made, &found, false, {0}};
    bool wrote = false;
    VEC_EACH (op, &walk.uops->ops)
        if (uop_class(op->kind) == CLASS_WRITE && step->wave->index == node->wave)
            wrote |= wrote_register(&walk, op);
        else if (op->kind == UOP_STORE || op->kind == UOP_ATOMIC)
            wrote |= wrote_memory(&walk, op);
    map_free(&walk.seen, NULL);
    if (!wrote)
        return false;
    made.made = MADE_BY_STEP;
    made.step = step->step;
    made.address = step->lifted->address;
    made.group = step->machine->group_index;
    made.maker_wave = step->wave->index;
    *node = made;
    VEC_FREE(causes);
    *causes = found;
    return true;
}
