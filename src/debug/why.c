// Grows the tree of causes, finding each value's last write by running stretches of the past again.
#include "debug/why.h"

#include "base/bits.h"
#include "write_index.h"

enum { FIRST_STRETCH = 256, MOST_NODES = 300 };

// When a node's value was read: just before `step`, in `group`.
typedef struct {
    uint64_t step, group;
    unsigned depth;
} Moment;

// What the searches so far have seen of the past.
typedef struct {
    WriteIndex writes;
    Map group_starts; // from a group's index to its first step
} Past;

typedef struct {
    Past *past;
    WhyNode *node;
    WhyTree *causes;
    uint64_t group;
    bool found;
} Search;

// Only buffers and GDS outlive a group.
static bool belongs_to_group(const Place *place)
{
    return place->at.in != IN_MEMORY && place->at.in != IN_GDS;
}

static void see_wave(void *context, const Machine *machine, const Wave *wave)
{
    (void)wave;
    Search *search = context;
    Map *starts = &search->past->group_starts;
    if (!map_get(starts, machine->group_index))
        map_put(starts, machine->group_index, alloc_copy(&machine->step, sizeof machine->step));
}

// The step before which there is no need to look, as far as is known.
static uint64_t first_step(const Search *search)
{
    const uint64_t *start = map_get(&search->past->group_starts, search->group);
    return start && belongs_to_group(&search->node->place) ? *start : 0;
}

static bool see_step(void *context, const Step *step)
{
    Search *search = context;
    write_index_note(&search->past->writes, step);
    if (step->machine->group_index == search->group || !belongs_to_group(&search->node->place))
        search->found |= why_step_made(step, search->node, search->causes);
    return true;
}

static Location extent_of(const Place *place)
{
    Location at = place->at;
    if (place_is_memory(place))
        at.count = view_bytes(place->view);
    else if (at.in == IN_SCALAR && place->lane >= 32)
        at.count = 2;
    return at;
}

static bool edit_covers(const Edit *edit, const WhyNode *node)
{
    const Place *place = &node->place;
    if (!locations_overlap(edit->at, extent_of(place)))
        return false;
    return place_is_memory(place) || (edit->wave == node->wave && (place->at.in == IN_SCALAR ||
                                                                   edit->lanes >> place->lane & 1));
}

// Looks through ever longer stretches, further and further back.
static bool find_maker(Machine *machine, Past *past, Moment when, WhyNode *node, WhyTree *causes,
                       Error *error)
{
    Search search = {past, node, causes, when.group, false};
    Observer observer = {.start_wave = see_wave, .after = see_step, .context = &search};
    node->made = MADE_AT_START;
    for (uint64_t end = when.step, length = FIRST_STRETCH; !search.found; length *= 4) {
        end = write_index_quiet_from(&past->writes, extent_of(&node->place), node->wave, end);
        if (end <= first_step(&search))
            break;
        uint64_t start = end - MIN(end, length);
        RunPlan plan = {.until_step = end, .observers = &observer, .observer_count = 1};
        if (machine_seek(machine, start, error).reason == STOP_INTERRUPTED ||
            machine_run(machine, &plan, error).reason == STOP_INTERRUPTED)
            return false;
        end = start;
        past->writes.first_step = MIN(past->writes.first_step, start);
    }
    uint64_t earliest = search.found ? node->step + 1 : first_step(&search);
    VEC_EACH (edit, &machine->edits)
        if (edit->step >= earliest && edit->step <= when.step && edit_covers(edit, node)) {
            node->made = MADE_BY_EDIT;
            node->step = edit->step;
            causes->count = 0;
        }
    return true;
}

const WhyNode *why_explainer(const WhyTree *tree, const WhyNode *node)
{
    for (const WhyNode *other = tree->items; other < node; other++)
        if (other->cause_count && other->step == node->step && other->half == node->half &&
            other->place.at.in == node->place.at.in &&
            other->place.at.first == node->place.at.first && other->place.lane == node->place.lane)
            return other;
    return node;
}

static void leave_out_addresses(WhyTree *causes)
{
    for (size_t i = causes->count; i-- > 0;)
        if (causes->items[i].is_address && !causes->items[i].picks_lane)
            VEC_REMOVE(causes, i);
}

static bool stop_after_first_group(void *context, const Machine *machine, const Wave *wave,
                                   const Lifted *lifted)
{
    (void)context, (void)wave, (void)lifted;
    return machine->group_index == 0;
}

// Once the dispatch has ended, registers and LDS are as group 0 left them.
static bool find_present(Machine *machine, const Place *place, Moment *now, Error *error)
{
    *now = (Moment){machine->step, machine->finished ? 0 : machine->group_index, 0};
    if (!machine->finished || !belongs_to_group(place) || launch_group_count(machine->launch) == 1)
        return true;
    Observer observer = {.before = stop_after_first_group};
    RunPlan plan = {.until_step = now->step, .observers = &observer, .observer_count = 1};
    bool ok = machine_seek(machine, 0, error).reason != STOP_INTERRUPTED &&
              machine_run(machine, &plan, error).reason != STOP_INTERRUPTED;
    now->step = machine->step;
    return ok;
}

// Level by level, so that the limit on nodes cuts off the most distant causes.
static bool grow(Machine *machine, Moment now, WhyReach reach, WhyTree *tree, Error *error)
{
    VEC(Moment) moments = {0};
    WhyTree causes = {0};
    Past past = {.writes.first_step = now.step};
    VEC_PUSH(&moments, now);
    bool ok = true;
    for (size_t i = 0; ok && i < tree->count; i++) {
        WhyNode *node = &tree->items[i];
        causes.count = 0;
        ok = find_maker(machine, &past, moments.items[i], node, &causes, error);
        if (reach.addresses == ADDRESSES_LEFT_OUT)
            leave_out_addresses(&causes);
        if (!causes.count || (node->is_address && reach.addresses != ADDRESSES_FOLLOWED))
            continue;
        node->repeats = why_explainer(tree, node) != node;
        // A load is told by what it loads, so the two go together.
        bool is_load = reach.addresses == ADDRESSES_LEFT_OUT && i && causes.count == 1 &&
                       place_is_memory(&causes.items->place);
        node->cut_off = !node->repeats && (moments.items[i].depth >= reach.depth + is_load ||
                                           tree->count >= MOST_NODES);
        if (node->repeats || node->cut_off)
            continue;
        node->first_cause = tree->count;
        node->cause_count = causes.count;
        for (size_t n = 0; n < causes.count; n++)
            VEC_PUSH(&moments, (Moment){node->step, node->group, moments.items[i].depth + 1});
        VEC_APPEND(tree, causes.items, causes.count);
    }
    write_index_free(&past.writes);
    map_free(&past.group_starts, free);
    VEC_FREE(&causes);
    VEC_FREE(&moments);
    return ok;
}

bool why_trace(Machine *machine, unsigned wave, Place place, WhyReach reach, WhyTree *tree,
               Error *error)
{
    WhyNode root = {.place = place, .wave = wave};
    Scope scope = scope_of(machine, wave, place.lane);
    if (!place_read(&place, &scope, &root.value, error))
        return false;
    if (place.at.in == IN_VECTOR && place_width(&place) == 16)
        root.half = reach.wants_high_half ? HIGH_HALF : LOW_HALF;
    if (root.half == HIGH_HALF)
        root.value = machine->waves[wave].vector[place.at.first][place.lane] >> 16;
    VEC_PUSH(tree, root);
    uint64_t here = machine->step;
    machine_keep_history(machine);
    Moment now;
    bool ok = find_present(machine, &place, &now, error) && grow(machine, now, reach, tree, error);
    Error unseen;
    return machine_seek(machine, here, ok ? error : &unseen).reason != STOP_INTERRUPTED && ok;
}
