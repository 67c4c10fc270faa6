// Walks a group's history back from a wrong output. A value that the module clearly has is right,
// so the walk stops there, and only follows how it came to be written in that lane.
#include "slice.h"

#include "base/bits.h"

// For each register, the lanes in which its value leads to the output.
typedef struct {
    uint64_t vector[VECTOR_COUNT], scalar[SCALAR_COUNT];
    uint64_t lanes; // in which anything does
    bool
        addresses[VGPR_COUNT]; // it gave a load the right address, though no module has it in bytes
} Needed;

typedef struct {
    const GroupHistory *history;
    const WrongOutput *output;
    Needed *waves;
    Location memory[SPACE_GDS + 1]; // spans what is needed
    Suspects found;                 // every time, the latest first
} Slicer;

static uint64_t *lanes_of(Needed *needed, Location at, unsigned n)
{
    return at.in == IN_VECTOR ? &needed->vector[at.first + n] : &needed->scalar[at.first + n];
}

static void need(Needed *needed, Location at, uint64_t lanes)
{
    for (unsigned n = 0; n < at.count; n++)
        *lanes_of(needed, at, n) |= lanes;
    needed->lanes |= lanes;
}

static void need_exec(Needed *needed, uint64_t lanes)
{
    need(needed, (Location){IN_SCALAR, REG_EXEC, 1}, lanes);
}

// A store with the wrong address is the cause of what it overwrites, so all of LDS counts.
static void need_memory(Slicer *s, Location at)
{
    Location *span = &s->memory[location_space(at)];
    uint64_t end = MAX(at.first + at.count, span->first + span->count);
    uint64_t first = span->count ? MIN(at.first, span->first) : at.first;
    *span = at.in == IN_MEMORY ? (Location){at.in, first, end - first}
                               : (Location){at.in, 0, UINT32_MAX};
}

static void need_inputs(Slicer *s, const MatchedStep *step, uint64_t lanes)
{
    for (uint32_t n = 0; n < step->read_count; n++)
        need(&s->waves[step->wave], s->history->reads.items[step->first_read + n],
             step->crosses_lanes ? UINT64_MAX : lanes);
    if (step->loaded.count)
        need_memory(s, step->loaded);
}

static bool is_store(const MatchedStep *step)
{
    return step->stored.count || opcode_has(step->opcode, OPF_STORE | OPF_ATOMIC);
}

// The lanes in which a store or an export leads to the output. Nothing tells which one made a
// stray.
static uint64_t output_lanes(const Slicer *s, const MatchedStep *step)
{
    const WrongOutput *output = s->output;
    bool is_memory = output->kind == OUTPUT_MEMORY || output->kind == OUTPUT_GDS;
    if (step->stored.count &&
        locations_overlap(step->stored, s->memory[location_space(step->stored)]))
        return UINT64_MAX;
    if (output->is_placed && output->kind != OUTPUT_SURVIVAL)
        return step->step == output->step ? UINT64_C(1) << s->history->lane : 0;
    if (is_memory)
        return is_store(step) ? UINT64_MAX : 0;
    return step->is_export || is_store(step) || step->opcode == OP_s_endpgm
               ? UINT64_C(1) << s->history->lane
               : 0;
}

// Modules turn masks into control flow, so it says little that they lack one.
static SuspectKind kind_of(const MatchedStep *step, const GuestResult *value, uint64_t wanted)
{
    bool is_mask = value->is_mask || (value->at.in == IN_SCALAR && value->at.first == REG_SCC);
    bool is_logic =
        is_mask && opcode_info(step->opcode)->encoding <= ENC_SOPK && !value->is_comparison;
    if (value->lacking & wanted && !is_logic)
        return SUSPECT_LACKED;
    if (is_logic || (is_mask && (value->at.first == REG_EXEC || value->presence != PRESENCE_CLEAR)))
        return SUSPECT_CONTROL;
    bool is_sure =
        value->presence == PRESENCE_CLEAR && !value->is_repeat && !may_be_unused(step->opcode);
    return is_sure || !(wanted & value->lanes) ? SUSPECT_UNUSED : SUSPECT_UNSURE;
}

static void take_value(Slicer *s, const GuestResult *value, uint32_t bit, SuspectStep *suspect,
                       uint64_t *followed)
{
    Needed *needed = &s->waves[suspect->step->wave];
    bool is_vector = value->at.in == IN_VECTOR;
    uint64_t wanted = 0;
    for (unsigned n = 0; n < value->at.count; n++) {
        wanted |= *lanes_of(needed, value->at, n);
        *lanes_of(needed, value->at, n) &= is_vector ? ~value->lanes : 0;
    }
    if (is_vector || value->is_comparison)
        need_exec(needed, wanted);
    suspect->lanes |= wanted;
    bool is_address = is_vector && needed->addresses[value->at.first];
    if (is_vector)
        needed->addresses[value->at.first] = false;
    if (!wanted)
        return;
    SuspectKind kind = is_address ? SUSPECT_UNSURE : kind_of(suspect->step, value, wanted);
    suspect->kind = MIN(suspect->kind, kind);
    suspect->lacked |= value->lacking & wanted ? bit : 0;
    bool is_right = value->presence == PRESENCE_CLEAR && !value->is_repeat &&
                    !(value->lacking & wanted) && kind != SUSPECT_CONTROL;
    *followed |= is_right ? 0 : wanted & value->lanes;
}

static void note_addresses(Slicer *s, const MatchedStep *step)
{
    const GuestResult *loaded = step_values(s->history, step);
    if (!step->loaded.count || !step->value_count || loaded->presence != PRESENCE_CLEAR ||
        loaded->lacking || loaded->is_output)
        return;
    for (uint32_t n = 0; n < step->read_count; n++) {
        Location read = s->history->reads.items[step->first_read + n];
        if (read.in == IN_VECTOR && read.first < VGPR_COUNT && step->loaded.in == IN_MEMORY &&
            !loaded->is_repeat)
            s->waves[step->wave].addresses[read.first] = true;
    }
}

static void visit(Slicer *s, const MatchedStep *step)
{
    Needed *needed = &s->waves[step->wave];
    SuspectStep suspect = {SUSPECT_UNUSED, step, .lanes = output_lanes(s, step)};
    uint64_t followed = suspect.lanes;
    if (suspect.lanes) {
        suspect.kind = SUSPECT_OUTPUT;
        need_exec(needed, suspect.lanes);
    } else if (step->is_branch && (needed->lanes || s->output->kind == OUTPUT_END)) {
        suspect.kind = SUSPECT_CONTROL;
        suspect.lanes = followed = needed->lanes ?: UINT64_MAX;
    } else if (is_store(step) || step->is_export) {
        suspect.lanes = step->exec; // it may land on the output
    }
    for (uint32_t n = 0; n < step->value_count; n++)
        if (!step_values(s->history, step)[n].is_output)
            take_value(s, &step_values(s->history, step)[n], 1U << n % 32, &suspect, &followed);
    note_addresses(s, step);
    if (followed)
        need_inputs(s, step, followed);
    if (suspect.lanes && !is_partial_result(step->opcode) && step->opcode != OP_s_endpgm)
        VEC_PUSH(&s->found, suspect);
}

// An instruction is best looked at the first time that it went wrong, when its operands were still
// right, even if that time doesn't lead to the output.
static void go_back_to_first_times(Slicer *s)
{
    Map first = {0};
    VEC_EACH (step, &s->history->steps)
        for (uint32_t n = 0; n < step->value_count; n++) {
            const GuestResult *value = &step_values(s->history, step)[n];
            if (value->lacking && !value->is_side_effect && !value->is_output &&
                !map_get(&first, step->address))
                map_put(&first, step->address, step);
        }
    VEC_EACH (time, &s->found) {
        const MatchedStep *step =
            time->kind == SUSPECT_LACKED ? map_get(&first, time->step->address) : NULL;
        if (!step || step >= time->step)
            continue;
        *time = (SuspectStep){SUSPECT_LACKED, step, .lanes = 0};
        for (uint32_t n = 0; n < MIN(step->value_count, 32); n++) {
            const GuestResult *value = &step_values(s->history, step)[n];
            bool counts = value->lacking && !value->is_side_effect && !value->is_output;
            time->lanes |= counts ? value->lacking : 0;
            time->lacked |= (uint32_t)counts << n;
        }
    }
    map_free(&first, NULL);
}

static int latest_first(const void *a, const void *b)
{
    const SuspectStep *first = a, *second = b;
    return (first->step < second->step) - (first->step > second->step)
               ?: (int)first->kind - (int)second->kind;
}

static uint64_t parting_step(const Slicer *s)
{
    for (size_t i = s->found.count; i-- > 0;)
        if (s->found.items[i].kind == SUSPECT_LACKED)
            return s->found.items[i].step->step;
    return s->found.count ? s->found.items[0].step->step : 0;
}

static bool is_better_time(const SuspectStep *time, const SuspectStep *best)
{
    if (time->kind != best->kind)
        return time->kind < best->kind;
    return time->kind == SUSPECT_LACKED ? time->step < best->step : time->distance < best->distance;
}

// An instruction in a loop may be lacked only because of what it did on an earlier trip.
static uint64_t time_key(const SuspectStep *time, uint64_t parting)
{
    return 2 * time->step->address + (time->step->step < parting && time->kind == SUSPECT_UNSURE);
}

static Suspects choose_times(Slicer *s)
{
    Map best = {0};
    uint64_t parting = parting_step(s);
    VEC_EACH (time, &s->found) {
        uint64_t step = time->step->step;
        time->distance = step <= parting ? parting - step : 2 * (step - parting);
        const SuspectStep *other = map_get(&best, time_key(time, parting));
        if (!other || is_better_time(time, other))
            map_put(&best, time_key(time, parting), time);
    }
    Suspects suspects = {0};
    for (size_t i = s->found.count; i-- > 0;)
        if (map_get(&best, time_key(&s->found.items[i], parting)) == &s->found.items[i])
            VEC_PUSH(&suspects, s->found.items[i]);
    map_free(&best, NULL);
    return suspects;
}

Suspects slice_suspects(const GroupHistory *history, const WrongOutput *output)
{
    Slicer s = {history, output, .waves = alloc_zeroed(history->waves.count + 1, sizeof(Needed))};
    for (size_t i = history->steps.count; i-- > 0;)
        visit(&s, &history->steps.items[i]);
    go_back_to_first_times(&s);
    if (s.found.count)
        qsort(s.found.items, s.found.count, sizeof(SuspectStep), latest_first);
    Suspects suspects = choose_times(&s);
    VEC_FREE(&s.found);
    free(s.waves);
    return suspects;
}
