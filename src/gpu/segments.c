// Chooses the steps of each segment, and remembers which segment holds each instruction.
#include "segments.h"

#include "base/bits.h"
#include "base/hash.h"
#include "image/op.h"

// Compiling has a fixed cost and one that grows faster than the module, so there's a best size. A
// loop that is cut costs a dispatch for each piece of each trip, and may have more than that.
enum { USUAL_STEPS = 160, MOST_STEPS = 640 };

typedef VEC(UopList) Parts;

typedef struct {
    Segments *segments;
    Machine *machine;
    VEC(SegmentStep) steps;
    VEC(Parts) planted;
} Gathering;

// Lifts planted code to end where the instruction that it replaces does, so that its branch and its
// s_getpc count from the same place.
static Parts lift_override(const LiftContext *context, const Bytes *code, uint64_t end,
                           uint32_t mode)
{
    Parts parts = {0};
    Inst inst;
    for (size_t at = 0; at < code->count; at += inst.size) {
        isa_decode(context->target, code->items + at, code->count - at, &inst);
        VEC_PUSH(&parts, (UopList){0});
        lift(context, &inst, end - code->count + at, mode, &VEC_LAST(&parts));
        uint32_t after;
        if (lift_mode_after(&VEC_LAST(&parts), mode, &after))
            mode = after;
    }
    return parts;
}

static void parts_free(Parts *parts)
{
    VEC_EACH (part, parts)
        uop_list_free(part);
    VEC_FREE(parts);
}

bool overrides_check(const GpuPlan *plan, Error *error)
{
    for (size_t i = 0; i < plan->override_count; i++) {
        const Override *override = &plan->overrides[i];
        Parts parts = lift_override(&plan->machine->context, &override->code, 0, MODE_DEFAULT);
        const char *fault = parts.count ? NULL : "has no instruction";
        for (size_t part = 0; part + 1 < parts.count; part++)
            if (uop_flow(&parts.items[part]))
                fault = "can branch or stop only in its last instruction";
        parts_free(&parts);
        if (fault)
            return fail(error, ERROR_INPUT, "the code planted at pc 0x%x %s", override->pc, fault);
    }
    return true;
}

// False outside memory.
static bool fetch(Gathering *g, uint64_t address, uint32_t mode, SegmentStep *step)
{
    const Lifted *lifted = machine_lifted(g->machine, address, mode);
    if (!lifted)
        return false;
    int64_t pc = program_pc(g->machine->launch->program, address);
    *step = (SegmentStep){address, address + lifted->inst.size, pc, mode, &lifted->uops, 1};
    const GpuPlan *plan = g->segments->plan;
    for (size_t i = 0; i < plan->override_count; i++) {
        if (plan->overrides[i].pc != pc)
            continue;
        Parts parts =
            lift_override(&g->machine->context, &plan->overrides[i].code, step->next, mode);
        VEC_PUSH(&g->planted, parts);
        step->parts = parts.items;
        step->part_count = parts.count;
    }
    return true;
}

static bool flow_is(const SegmentStep *step, UopKind kind)
{
    const Uop *flow = segment_flow(step);
    return flow && flow->kind == kind;
}

// The host has to look at the descriptors first, so a step with such a part is a segment by itself.
static const UopList *image_part(const SegmentStep *step)
{
    for (size_t i = 0; i < step->part_count; i++)
        if (image_op_in(&step->parts[i]))
            return &step->parts[i];
    return NULL;
}

static bool may_fall_through(const SegmentStep *step)
{
    const UopList *last = &step->parts[step->part_count - 1];
    if (flow_is(step, UOP_BRANCH)) {
        const Uop *condition = &last->ops.items[uop_arg(last, segment_flow(step), 0)];
        return condition->kind != UOP_CONST || !condition->imm;
    }
    // A call comes back; it's the jump that writes a register.
    if (flow_is(step, UOP_JUMP))
        return change_hash_registers(last, (Location[CHANGE_HASH_MAX_WRITES]){0}) > 0;
    return !flow_is(step, UOP_END) && !flow_is(step, UOP_UNSUPPORTED);
}

static uint64_t entry_key(const Segments *segments, uint64_t address, uint32_t mode)
{
    return hash_mix(address ^ hash_mix(segments->options.image.bits)) ^ mode;
}

// Takes the instructions from `address` on that the wave may reach without going back, up to those
// that another segment has.
static void gather(Gathering *g, uint64_t address, uint32_t mode)
{
    uint64_t farthest = address;
    SegmentStep step;
    while (address <= farthest && g->steps.count < MOST_STEPS &&
           !map_get(&g->segments->entries, entry_key(g->segments, address, mode)) &&
           fetch(g, address, mode, &step)) {
        bool is_first = !g->steps.count, can_run = !flow_is(&step, UOP_UNSUPPORTED);
        if (can_run && (is_first || !image_part(&step)))
            VEC_PUSH(&g->steps, step);
        if ((is_first && (!can_run || image_part(&step))) || !segment_mode_after(&step, &mode))
            return;
        if (flow_is(&step, UOP_BRANCH))
            farthest = MAX(farthest, segment_flow(&step)->imm);
        if (may_fall_through(&step))
            farthest = MAX(farthest, step.next);
        address = step.next;
    }
}

// How many backward branches a cut before step `cut` would part from their targets.
static size_t loops_cut(const Gathering *g, size_t cut)
{
    const SegmentStep *steps = g->steps.items;
    size_t loops = 0;
    for (size_t i = cut; i < g->steps.count; i++) {
        uint64_t target = flow_is(&steps[i], UOP_BRANCH) ? segment_flow(&steps[i])->imm : 0;
        loops += target >= steps[0].address && target < steps[cut].address;
    }
    return loops;
}

// The nearest to the usual size, of the lengths that cut no loop.
static size_t choose_length(const Gathering *g)
{
    size_t count = g->steps.count;
    if (count <= USUAL_STEPS * 3 / 2)
        return count;
    for (size_t distance = 0; USUAL_STEPS + distance < count; distance++) {
        if (distance < USUAL_STEPS && !loops_cut(g, USUAL_STEPS - distance))
            return USUAL_STEPS - distance;
        if (!loops_cut(g, USUAL_STEPS + distance))
            return USUAL_STEPS + distance;
    }
    return count;
}

static void keep_source(Compiled *compiled, const Machine *machine, uint64_t start, uint64_t end)
{
    size_t size;
    const uint8_t *bytes = memory_view(machine->memory, start, &size);
    VEC_APPEND(&compiled->source, bytes, MIN(size, end - start));
}

static bool is_current(const Compiled *compiled, const Machine *machine)
{
    size_t size;
    const uint8_t *bytes =
        memory_view(machine->memory, compiled->segment.addresses.items[0], &size);
    return memcmp(bytes, compiled->source.items, compiled->source.count) == 0;
}

bool segments_are_current(const Segments *segments, const Machine *machine)
{
    VEC_EACH (compiled, &segments->all)
        if (!is_current(*compiled, machine))
            return false;
    return true;
}

static void build(Segments *segments, const Gathering *g)
{
    const SegmentStep *steps = g->steps.items;
    Compiled *compiled = NEW(Compiled);
    Segment *segment = &compiled->segment;
    segment_build(segment, &segments->options, steps, choose_length(g));
    compiled->hash = hash_bytes(0, segment->module.items, 4 * segment->module.count);
    keep_source(compiled, g->machine, steps[0].address, steps[segment->addresses.count - 1].next);
    if ((compiled->is_cut = segment->addresses.count < g->steps.count)) {
        compiled->next_address = steps[segment->addresses.count].address;
        compiled->next_mode = steps[segment->addresses.count].mode;
    }
    const UopList *image = image_part(steps);
    if (image) {
        VEC_APPEND(&compiled->image.ops, image->ops.items, image->ops.count);
        VEC_APPEND(&compiled->image.args, image->args.items, image->args.count);
    }
    VEC_PUSH(&segments->all, compiled);
    for (size_t i = 0; i < segment->addresses.count; i++)
        map_put(&segments->entries, entry_key(segments, steps[i].address, steps[i].mode),
                alloc_copy(&(SegmentEntry){compiled, i}, sizeof(SegmentEntry)));
}

static const SegmentEntry *find_or_build(Segments *segments, Machine *machine, uint64_t address,
                                         uint32_t mode)
{
    uint64_t key = entry_key(segments, address, mode);
    const SegmentEntry *entry = map_get(&segments->entries, key);
    if (entry)
        return entry;
    Gathering g = {.segments = segments, .machine = machine};
    gather(&g, address, mode);
    if (g.steps.count)
        build(segments, &g);
    VEC_FREE(&g.steps);
    VEC_EACH (parts, &g.planted)
        parts_free(parts);
    VEC_FREE(&g.planted);
    return map_get(&segments->entries, key);
}

const SegmentEntry *segments_enter(Segments *segments, Machine *machine, const Wave *wave,
                                   ImageForm image)
{
    segments->options.image = image;
    uint32_t mode = wave->scalar[REG_MODE] & LIFT_MODE_BITS;
    const SegmentEntry *entry = find_or_build(segments, machine, wave->address, mode);
    if (!entry || is_current(entry->compiled, machine))
        return entry;
    segments_free(segments); // The device still has those that come out the same.
    return find_or_build(segments, machine, wave->address, mode);
}

const Compiled *segments_after(Segments *segments, Machine *machine, const Compiled *compiled)
{
    const SegmentEntry *entry =
        compiled->is_cut
            ? find_or_build(segments, machine, compiled->next_address, compiled->next_mode)
            : NULL;
    return entry && !entry->compiled->image.ops.count ? entry->compiled : NULL;
}

void segments_free(Segments *segments)
{
    VEC_EACH (compiled, &segments->all) {
        segment_free(&(*compiled)->segment);
        VEC_FREE(&(*compiled)->source);
        uop_list_free(&(*compiled)->image);
        free(*compiled);
    }
    VEC_FREE(&segments->all);
    map_free(&segments->entries, free);
}
