// Notes what a run shows of each instruction: that it ran, that its result mattered, and which way
// its branch, compare, selection, minimum or clamp went.
#include "search.h"

bool has_feature(const Bytes *features, size_t feature)
{
    return feature < features->count && features->items[feature];
}

unsigned feature_worth(const StateSearch *search, size_t feature)
{
    static const unsigned worths[] = {[FEATURE_RUNS] = 8,
                                      [FEATURE_SHOWS] = 16,
                                      [FEATURE_TAKEN] = 2,
                                      [FEATURE_FALLS] = 2,
                                      [FEATURE_SIDE] = 2};
    return worths[search->features.items[feature].kind];
}

SearchSite *site_at(const StateSearch *search, uint64_t address)
{
    const Program *program = search->launch.program;
    uint64_t pc = program_pc(program, address);
    return pc < program->code_size ? search->sites[pc / 4] : NULL;
}

static SearchSite *reach_site(StateSearch *search, const Lifted *lifted)
{
    const Program *program = search->launch.program;
    uint64_t pc = program_pc(program, lifted->address);
    if (pc >= program->code_size || search->sites[pc / 4])
        return site_at(search, lifted->address);
    SearchSite *site = search->sites[pc / 4] = NEW(SearchSite);
    site->first_feature = search->features.count;
    VEC_EACH (op, &lifted->uops.ops)
        site->choices += choice_kind(lifted, op) != CHOICE_NONE;
    for (unsigned i = 0; i < FEATURE_SIDE + CHOICE_SIDES * site->choices; i++) {
        VEC_PUSH(&search->features, (Feature){.kind = MIN(i, FEATURE_SIDE)});
        VEC_PUSH(&search->found, 0);
    }
    search->found_unseen |= !usage_walk_has_seen(search->walk, pc);
    return site;
}

static void add_target(SearchSite *site, uint64_t target)
{
    VEC_EACH (known, &site->targets)
        if (*known == target)
            return;
    VEC_PUSH(&site->targets, target);
}

static void start_wave(void *context, const Machine *machine, const Wave *wave)
{
    record_wave(&((StateSearch *)context)->recording, machine, wave);
}

// Waves mostly do the same, and the first and the last reach the ends of their buffers.
bool is_recorded(const StateSearch *search, const Machine *machine)
{
    bool is_last = machine->turn + 1 == machine->wave_count;
    return search->records_all || (!machine->group_index && !machine->turn) ||
           (is_last && machine->group_index + 1 == launch_group_count(machine->launch));
}

static bool note_step(void *context, const Step *step)
{
    StateSearch *search = context;
    const Lifted *lifted = step->lifted;
    bool recorded = is_recorded(search, step->machine) && record_step(&search->recording, step);
    search->work += recorded ? 4 + lifted->uops.ops.count : 2;
    SearchSite *site = reach_site(search, lifted);
    if (!site)
        return true;
    site->last_run = search->runs;
    uint8_t *found = search->found.items + site->first_feature;
    found[FEATURE_RUNS] |= step->exec || !needs_a_lane(&lifted->inst);
    if (opcode_has(lifted->inst.opcode, OPF_CONDITIONAL))
        found[step->wave->address == lifted->address + lifted->inst.size ? FEATURE_FALLS
                                                                         : FEATURE_TAKEN] = true;
    if (opcode_has(lifted->inst.opcode, OPF_JUMP))
        add_target(site, step->wave->address);
    return true;
}

Observer features_observer(StateSearch *search)
{
    recording_clear(&search->recording, &search->launch);
    if (search->found.count)
        memset(search->found.items, 0, search->found.count);
    return (Observer){start_wave, NULL, note_step, .context = search};
}

// A compare's third side is that its arguments are equal, and a clamp's that it changes nothing. A
// product has only that one: neither factor is 0.
uint64_t side_lanes(const Recording *recording, uint32_t op, ChoiceKind kind, unsigned side)
{
    const RecordedOp *recorded = &recording->ops.items[op];
    uint64_t truth = kind == CHOICE_SELECT ? recording->ops.items[op_arg(recording, op, 0)].value
                                           : recorded->value;
    if (kind == CHOICE_PRODUCT && side < 2)
        return 0;
    if (kind == CHOICE_COMPARE || kind == CHOICE_SELECT)
        return side == 2 ? recorded->sides[0] : side ? ~truth : truth;
    return side < 2                 ? recorded->sides[side]
           : kind != CHOICE_EXTREME ? ~(recorded->sides[0] | recorded->sides[1])
                                    : 0;
}

static void note_live(const Recording *recording, const RecordedStep *step, const SearchSite *site,
                      uint8_t *found)
{
    const UopList *uops = &step->lifted->uops;
    uint64_t lanes = needs_a_lane(&step->lifted->inst) ? step->exec : low_bits(uops->wave_size);
    uint8_t *sides = found + FEATURE_SIDE, *end = sides + CHOICE_SIDES * site->choices;
    for (unsigned i = 0; i < uops->ops.count; i++) {
        const Uop *op = &uops->ops.items[i];
        uint64_t live = recording->ops.items[step->first_op + i].live & lanes;
        found[FEATURE_SHOWS] |= live && op->type == TYPE_VOID;
        ChoiceKind kind = sides < end ? choice_kind(step->lifted, op) : CHOICE_NONE;
        for (unsigned side = 0; kind != CHOICE_NONE && side < CHOICE_SIDES; side++)
            *sides++ |= (live & side_lanes(recording, step->first_op + i, kind, side)) != 0;
    }
}

void features_of_recording(StateSearch *search)
{
    recording_find_live(&search->recording);
    VEC_EACH (step, &search->recording.steps) {
        const SearchSite *site = site_at(search, step->lifted->address);
        if (site)
            note_live(&search->recording, step, site, search->found.items + site->first_feature);
    }
}
