// Tells whether a divergence comes from a measured rule. Before a step, each rule that bears on its
// instruction is waived in turn, and what the instruction would then write is kept. If the other
// side has just that, it lacks the rule.
#include "base/bits.h"
#include "cause.h"
#include "isa/measured.h"

// A lane's dword of a register, or a byte of memory.
typedef struct {
    Location at;
    unsigned lane;
    uint32_t value;
} WaivedWrite;

struct Waiver {
    MeasuredRule rule;
    VEC(WaivedWrite) writes; // the last to a place counts
};

static bool same_meaning(const UopList *a, const UopList *b)
{
    if (a->ops.count != b->ops.count || a->args.count != b->args.count)
        return false;
    for (size_t i = 0; i < a->ops.count; i++) {
        const Uop *x = &a->ops.items[i], *y = &b->ops.items[i];
        if (x->kind != y->kind || x->mode.bits != y->mode.bits || x->imm != y->imm ||
            x->function != y->function || x->access.bytes != y->access.bytes)
            return false;
    }
    return !a->args.count ||
           !memcmp(a->args.items, b->args.items, a->args.count * sizeof(uint16_t));
}

static bool find_write(const Waiver *waiver, Location at, unsigned lane, uint32_t *value)
{
    for (size_t i = waiver->writes.count; i-- > 0;) {
        const WaivedWrite *write = &waiver->writes.items[i];
        if (write->at.in == at.in && write->at.first == at.first && write->lane == lane) {
            *value = write->value;
            return true;
        }
    }
    return false;
}

// ---- Before the step.

static uint64_t argument(const Step *step, const Uop *op, unsigned n, unsigned lane)
{
    return step_value(step, uop_arg(&step->lifted->uops, op, n), lane);
}

static void keep_register(Waiver *waiver, const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    bool is_vector = op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT;
    bool is_indexed = op->kind == UOP_SET_VECTOR_AT || op->kind == UOP_SET_SCALAR_AT;
    uint64_t reg = op->imm + (is_indexed ? argument(step, op, op->arg_count - 1, 0) : 0);
    unsigned dwords = uop_width(uops, uops->ops.items[uop_arg(uops, op, 0)].type) == 64 ? 2 : 1;
    EACH_BIT (lane, is_vector ? step_lanes(step, uop_arg(uops, op, 1)) : 1)
        for (unsigned n = 0; n < dwords; n++)
            VEC_PUSH(&waiver->writes, (WaivedWrite){{is_vector ? IN_VECTOR : IN_SCALAR, reg + n, 1},
                                                    lane,
                                                    argument(step, op, 0, lane) >> 32 * n});
}

static uint8_t byte_before(const Machine *machine, Location at)
{
    size_t size;
    const uint8_t *bytes = machine_bytes(machine, at, &size);
    return bytes && size ? *bytes : 0;
}

// What an atomic leaves, after the lanes before this one.
static uint64_t combined(const Waiver *waiver, const Step *step, const Uop *op, unsigned lane,
                         Location at)
{
    uint64_t args[UOP_MAX_PARAMS] = {0};
    for (unsigned n = 0; n < op->access.bytes; n++, at.first++) {
        uint32_t byte = byte_before(step->machine, at);
        find_write(waiver, at, 0, &byte);
        args[0] |= (uint64_t)byte << 8 * n;
    }
    for (unsigned n = ACCESS_DATA; n < op->arg_count; n++)
        args[1 + n - ACCESS_DATA] = argument(step, op, n, lane);
    return uop_evaluate_function(op->function, args);
}

// With `undone`, keeps the bytes that the op is to replace.
static void keep_stores(Waiver *waiver, const Step *step, const Uop *op, bool undone)
{
    static const int stores[] = {
        [SPACE_GLOBAL] = IN_MEMORY, [SPACE_LDS] = IN_LDS, [SPACE_GDS] = IN_GDS};
    const UopList *uops = &step->lifted->uops;
    uint64_t acting = step_lanes(step, uop_arg(uops, op, ACCESS_ACTIVE)) &
                      step_lanes(step, uop_arg(uops, op, ACCESS_IN_RANGE));
    EACH_BIT (lane, op->uniform ? acting & 1 : acting) {
        Location at = {stores[op->access.space],
                       argument(step, op, ACCESS_ADDRESS, lane) & ADDRESS_MASK, 1};
        uint64_t result =
            op->kind == UOP_ATOMIC && !undone ? combined(waiver, step, op, lane, at) : 0;
        for (unsigned n = 0; n < op->access.bytes; n++, at.first++) {
            uint8_t byte = undone ? byte_before(step->machine, at)
                           : op->kind == UOP_ATOMIC
                               ? result >> 8 * n
                               : argument(step, op, ACCESS_DATA + n / 4, lane) >> n % 4 * 8;
            VEC_PUSH(&waiver->writes, (WaivedWrite){at, 0, byte});
        }
    }
}

static bool keep_writes(Waiver *waiver, const Machine *machine, const Lifted *lifted, bool undone)
{
    Step step;
    if (!machine_preview(machine, lifted, UINT64_MAX, &step))
        return false;
    VEC_EACH (op, &lifted->uops.ops) {
        if (op->kind == UOP_STORE || op->kind == UOP_ATOMIC)
            keep_stores(waiver, &step, op, undone);
        else if (uop_class(op->kind) == CLASS_WRITE && !undone)
            keep_register(waiver, &step, op);
    }
    return true;
}

void waivers_free(StepRecord *record)
{
    VEC_EACH (waiver, &record->waivers)
        VEC_FREE(&waiver->writes);
    VEC_FREE(&record->waivers);
}

static bool same_writes(const Waiver *a, const Waiver *b)
{
    bool same = a->writes.count == b->writes.count;
    for (size_t i = 0; same && i < a->writes.count; i++) {
        const WaivedWrite *x = &a->writes.items[i], *y = &b->writes.items[i];
        same = x->at.in == y->at.in && x->at.first == y->at.first && x->lane == y->lane &&
               x->value == y->value;
    }
    return same;
}

// `undone` has the bytes that the real instruction replaces, which another meaning may leave alone.
static bool keep_meaning(Waiver *waiver, const Machine *machine, const Lifted *meaning,
                         const Waiver *undone)
{
    VEC_APPEND(&waiver->writes, undone->writes.items, undone->writes.count);
    return keep_writes(waiver, machine, meaning, false);
}

void waivers_try(StepRecord *record, const Machine *machine, const Lifted *lifted)
{
    LiftContext context = machine->context;
    Lifted other = {lifted->address, lifted->mode, lifted->inst, {.wave_size = 0}};
    Waiver undone = {0}, own = {0};
    // All together come first, since if they change nothing then neither does any one.
    for (context.waived = RULE_EVERY; context.waived > RULE_NONE; context.waived--) {
        bool is_every = context.waived == RULE_EVERY;
        if (!is_every && !rule_holds(context.target.arch, context.waived))
            continue;
        lift(&context, &other.inst, other.address, other.mode, &other.uops);
        Waiver waiver = {.rule = context.waived};
        if (!same_meaning(&lifted->uops, &other.uops) &&
            (!is_every || (keep_writes(&undone, machine, lifted, true) &&
                           keep_meaning(&own, machine, lifted, &undone))) &&
            keep_meaning(&waiver, machine, &other, &undone) && !same_writes(&waiver, &own)) {
            VEC_PUSH(&record->waivers, waiver);
            continue;
        }
        VEC_FREE(&waiver.writes);
        if (is_every)
            break;
    }
    VEC_FREE(&undone.writes);
    VEC_FREE(&own.writes);
    uop_list_free(&other.uops);
}

// ---- After it.

// What the divergence's place would hold. `index` is that of its `expected`.
static uint64_t value_under(const Waiver *waiver, const StepRecord *record, const Divergence *d,
                            unsigned index)
{
    bool is_register = location_is_register(d->at);
    uint64_t value = is_register ? location_read(d->at, record->before, index) : d->expected[index];
    unsigned width = is_register ? 32 : 8;
    for (unsigned n = 0; n < (is_register ? MIN(d->at.count, 2U) : 4); n++) {
        Location at = {d->at.in, (is_register ? d->at.first : d->addresses[index]) + n, 1};
        uint32_t part;
        if (find_write(waiver, at, is_register ? index : 0, &part))
            value = (value & ~(low_bits(width) << width * n)) | (uint64_t)part << width * n;
    }
    return value;
}

// A value that belongs to no lane counts as lane 0.
static uint64_t lanes_with(const Waiver *waiver, const StepRecord *record, const Divergence *d,
                           const uint64_t *values)
{
    if (d->show == VALUE_MASK)
        return d->lanes & ~(value_under(waiver, record, d, 0) ^ values[0]);
    uint64_t lanes = 0;
    EACH_BIT (lane, d->per_lane ? d->lanes : 1)
        lanes |= (uint64_t)(value_under(waiver, record, d, lane) == values[lane]) << lane;
    return lanes;
}

void waivers_find_rule(const StepRecord *record, uint64_t vague, Divergence *d)
{
    uint64_t explained = 0;
    VEC_EACH (waiver, &record->waivers)
        explained |= lanes_with(waiver, record, d, d->actual);
    if (!explained || vague & ~explained)
        return;
    // Where it takes several rules together, one that changes the result stands for them.
    int best = 0;
    VEC_EACH (waiver, &record->waivers) {
        int score = MAX_LANES * __builtin_popcountll(lanes_with(waiver, record, d, d->actual)) +
                    __builtin_popcountll(explained & ~lanes_with(waiver, record, d, d->expected));
        if (waiver->rule != RULE_EVERY && score > best) {
            best = score;
            d->rule = waiver->rule;
        }
    }
    if (d->rule && vague)
        d->cause = CAUSE_HARDWARE_RULE;
}
