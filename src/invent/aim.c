// Finds where the last run came near something that no state has shown, and solves for it.
#include "search.h"

enum {
    TRIES_FOR_THE_REST = 3,
    BRANCHES_KEPT = 8,         // on the way to a goal, once it has been missed
    WORK_FOR_THE_REST = 40000, // of one round
};

typedef struct {
    StateSearch *search;
    Aim aim;
    Goals goals;
    uint32_t *places; // by feature: 1 + its index in `goals`
} Aiming;

// ---- Finding goals.

// Of the places where a feature could show, each is as likely to be kept.
static void consider(Aiming *aiming, Goal goal)
{
    StateSearch *search = aiming->search;
    const Feature *feature = &search->features.items[goal.feature];
    if (feature->is_seen ||
        feature->tries >= (aiming->aim == AIM_AT_CODE ? TRIES_FOR_CODE : TRIES_FOR_THE_REST))
        return;
    uint32_t *place = &aiming->places[goal.feature];
    if (!*place) {
        VEC_PUSH(&aiming->goals, goal);
        *place = aiming->goals.count;
    }
    Goal *kept = &aiming->goals.items[*place - 1];
    goal.chances = ++kept->chances;
    if (!random_below(&search->random, goal.chances))
        *kept = goal;
}

static bool has_run(const StateSearch *search, uint64_t address)
{
    const SearchSite *site = site_at(search, address);
    return site && search->features.items[site->first_feature + FEATURE_RUNS].is_seen;
}

static void consider_branch(Aiming *aiming, const RecordedStep *step, Goal goal)
{
    const Lifted *lifted = step->lifted;
    bool taken = branch_was_taken(&aiming->search->recording, step);
    uint64_t other = taken ? lifted->address + lifted->inst.size : uop_flow(&lifted->uops)->imm;
    goal.feature += taken ? FEATURE_FALLS : FEATURE_TAKEN;
    bool skips = lifted->inst.opcode == (taken ? OP_s_cbranch_execnz : OP_s_cbranch_execz);
    if (aiming->aim == (!has_run(aiming->search, other) ? AIM_AT_CODE
                        : skips                         ? AIM_AT_SKIPS
                                                        : AIM_AT_BRANCHES))
        consider(aiming, goal);
}

static bool has_side(const Uop *op, ChoiceKind kind, unsigned side)
{
    if (kind == CHOICE_PRODUCT)
        return side == 2;
    return side < 2 || kind == CHOICE_CLAMP ||
           (kind == CHOICE_COMPARE && op->kind != UOP_EQ && op->kind != UOP_NE);
}

static void consider_choices(Aiming *aiming, const RecordedStep *step, Goal goal, unsigned choices)
{
    const UopList *uops = &step->lifted->uops;
    goal.feature += FEATURE_SIDE;
    for (unsigned i = 0; i < uops->ops.count && choices; i++) {
        ChoiceKind kind = choice_kind(step->lifted, &uops->ops.items[i]);
        if (kind == CHOICE_NONE)
            continue;
        choices--;
        goal.op = step->first_op + i;
        bool matters = aiming->search->recording.ops.items[goal.op].live & step->last_lanes;
        for (goal.side = 0; goal.side < CHOICE_SIDES; goal.side++, goal.feature++)
            if (matters && step->exec && has_side(&uops->ops.items[i], kind, goal.side))
                consider(aiming, goal);
    }
}

// One branch at a time, from the last.
static void find_overwrite(Aiming *aiming)
{
    enum { LEAST_HIDDEN = 6 };
    StateSearch *search = aiming->search;
    unsigned hidden = 0;
    Goal last = {.step = NO_OP};
    VEC_EACH (step, &search->recording.steps) {
        const SearchSite *site = site_at(search, step->lifted->address);
        const Inst *inst = &step->lifted->inst;
        if (!site || !step->exec)
            continue;
        const Feature *features = search->features.items + site->first_feature;
        hidden += inst->dst.kind == OPERAND_VGPR && !features[FEATURE_SHOWS].is_seen;
        if (hidden >= LEAST_HIDDEN && is_conditional_branch(step->lifted) && inst->simm16 > 0 &&
            !branch_was_taken(&search->recording, step) && !features[FEATURE_TAKEN].was_skipped &&
            (last.step == NO_OP || step->pc > last.pc))
            last = (Goal){site->first_feature + FEATURE_TAKEN, step->pc,
                          .step = step - search->recording.steps.items};
    }
    if (last.step == NO_OP)
        return;
    search->features.items[last.feature].was_skipped = true;
    VEC_PUSH(&aiming->goals, last);
}

// A jump has no branch's features, so the first of those stands for its other targets.
static void find_goals(Aiming *aiming)
{
    StateSearch *search = aiming->search;
    uint32_t emptied_by = NO_OP;
    VEC_EACH (step, &search->recording.steps) {
        const SearchSite *site = site_at(search, step->lifted->address);
        if (!site)
            continue;
        Goal goal = {site->first_feature, step->pc, .step = step - search->recording.steps.items};
        const Uop *flow = uop_flow(&step->lifted->uops);
        if (is_conditional_branch(step->lifted)) {
            consider_branch(aiming, step, goal);
        } else if (aiming->aim == AIM_AT_CHOICES) {
            consider_choices(aiming, step, goal, site->choices);
        } else if (aiming->aim == AIM_AT_CODE && flow && flow->kind == UOP_JUMP) {
            goal.feature += FEATURE_TAKEN;
            consider(aiming, goal);
        } else if (aiming->aim == AIM_AT_CODE && !step->exec && needs_a_lane(&step->lifted->inst) &&
                   step->exec_source[0] != emptied_by && !has_run(search, step->lifted->address)) {
            emptied_by = step->exec_source[0];
            consider(aiming, goal);
        }
    }
}

// ---- Solving them.

static unsigned some_lane(StateSearch *search, uint64_t lanes)
{
    for (uint64_t skipped = random_below(&search->random, __builtin_popcountll(lanes)); skipped--;)
        lanes &= lanes - 1;
    return __builtin_ctzll(lanes);
}

static uint32_t flow_argument(const RecordedStep *step)
{
    return step->first_op + uop_arg(&step->lifted->uops, uop_flow(&step->lifted->uops), 0);
}

// What changes for a goal may turn an earlier branch away from it.
static void keep_the_way(StateSearch *search, const RecordedStep *step, unsigned lane)
{
    Slice *slice = &search->slice;
    for (unsigned i = 0; i < BRANCHES_KEPT && step->last_branch != NO_OP; i++) {
        step = &search->recording.steps.items[step->last_branch];
        if (!is_conditional_branch(step->lifted))
            continue;
        bool taken = branch_was_taken(&search->recording, step);
        uint32_t node = slice_of(slice, flow_argument(step), lane);
        if (slice->nodes.items[node].value == taken)
            slice_require(slice, node, taken);
    }
}

// Any lane may turn a mask on, but it takes them all to turn it off.
bool solve_branch(StateSearch *search, const RecordedStep *step, bool taken, unsigned tries)
{
    Slice *slice = &search->slice;
    for (unsigned i = 0; i < (slice->may_steer ? 6 : 2); i++) {
        uint64_t all = low_bits(step->lifted->uops.wave_size);
        unsigned lane = some_lane(search, i < 4 ? step->last_lanes : all);
        slice->whole_wave = i % 2;
        slice_clear(slice);
        slice_require(slice, slice_of(slice, flow_argument(step), lane), taken);
        if (tries % 2)
            keep_the_way(search, step, lane);
        if (slice_solve(slice, &search->random))
            return true;
    }
    return false;
}

static bool solve_jump(StateSearch *search, const RecordedStep *step)
{
    Slice *slice = &search->slice;
    const Program *program = search->launch.program;
    slice_clear(slice);
    uint32_t target = slice_of(slice, flow_argument(step), some_lane(search, step->last_lanes));
    VEC_EACH (known, &site_at(search, step->lifted->address)->targets) {
        uint32_t other = slice_constant(slice, TYPE_B64, *known);
        slice_require(slice, slice_binary(slice, UOP_EQ, TYPE_BOOL, target, other), false);
    }
    uint32_t pc = slice_binary(slice, UOP_SUB, TYPE_B64, target,
                               slice_constant(slice, TYPE_B64, program_address(program, 0)));
    uint32_t size = slice_constant(slice, TYPE_B64, program->code_size);
    slice_require(slice, slice_binary(slice, UOP_ULT, TYPE_BOOL, pc, size), true);
    return slice_solve(slice, &search->random);
}

static bool solve_exec(StateSearch *search, const RecordedStep *step, unsigned tries)
{
    Slice *slice = &search->slice;
    for (unsigned i = 0; i < 3; i++) {
        uint64_t all = low_bits(step->lifted->uops.wave_size);
        unsigned lane = some_lane(search, i < 2 ? step->last_lanes : all);
        slice_clear(slice);
        slice_require(slice, slice_of_exec(slice, step, lane), true);
        if (tries % 2)
            keep_the_way(search, step, lane);
        if (slice_solve(slice, &search->random))
            return true;
    }
    return false;
}

static uint32_t is_less(Slice *slice, const Uop *op, uint32_t a, uint32_t b)
{
    if (uop_class(op->kind) == CLASS_FLOAT || op->kind == UOP_CALL)
        return slice_compare_floats(slice, REL_LESS, a, b);
    return slice_binary(slice, op->kind >= UOP_SMIN ? UOP_SLT : UOP_ULT, TYPE_BOOL, a, b);
}

// Floats are made equal only where no arithmetic lies between, which a device could round
// otherwise.
static void require_side(Slice *slice, const Goal *goal, unsigned lane)
{
    const Recording *recording = slice->recording;
    const Uop *op = op_uop(recording, goal->op);
    ChoiceKind kind = choice_kind(op_step(recording, goal->op)->lifted, op);
    uint32_t a = slice_of(slice, op_arg(recording, goal->op, 0), lane);
    uint32_t b = slice_of(slice, op_arg(recording, goal->op, op->arg_count > 1), lane);
    if (kind == CHOICE_SELECT) {
        slice_require(slice, a, !goal->side);
    } else if (kind == CHOICE_EXTREME) {
        slice_require(slice, is_less(slice, op, goal->side ? b : a, goal->side ? a : b), true);
    } else if (kind == CHOICE_PRODUCT) {
        uint32_t zero = slice_constant(slice, TYPE_B32, 0);
        slice_require(slice, slice_compare_floats(slice, REL_LESS | REL_GREATER, a, zero), true);
        slice_require(slice, slice_compare_floats(slice, REL_LESS | REL_GREATER, b, zero), true);
    } else if (kind == CHOICE_CLAMP) {
        uint32_t zero = slice_constant(slice, TYPE_B32, 0);
        uint32_t one = slice_constant(slice, TYPE_B32, f32_bits(1));
        slice_require(slice, is_less(slice, op, a, zero), goal->side == 0);
        slice_require(slice, is_less(slice, op, one, a), goal->side == 1);
    } else if (goal->side < 2) {
        slice_require(slice, slice_of(slice, goal->op, lane), !goal->side);
    } else if (op->kind != UOP_FCMP ||
               (!slice->list.ops.items[a].arg_count && !slice->list.ops.items[b].arg_count)) {
        slice_require(slice, slice_binary(slice, UOP_EQ, TYPE_BOOL, a, b), true);
    }
}

static bool solve_choice(StateSearch *search, const RecordedStep *step, const Goal *goal)
{
    Slice *slice = &search->slice;
    uint64_t live = search->recording.ops.items[goal->op].live & step->exec;
    unsigned lane = some_lane(search, live ? live : step->exec);
    slice_clear(slice);
    require_side(slice, goal, lane);
    if (needs_a_lane(&step->lifted->inst) && slice->leaves.count)
        slice_require(slice, slice_of_exec(slice, step, lane), true);
    return slice_solve(slice, &search->random);
}

static bool solve_goal(StateSearch *search, const Goal *goal, unsigned tries)
{
    const RecordedStep *step = &search->recording.steps.items[goal->step];
    FeatureKind kind = search->features.items[goal->feature].kind;
    search->slice.whole_wave = false;
    if (kind == FEATURE_SIDE)
        return solve_choice(search, step, goal);
    if (kind == FEATURE_RUNS)
        return solve_exec(search, step, tries);
    return is_conditional_branch(step->lifted)
               ? solve_branch(search, step, kind == FEATURE_TAKEN, tries)
               : solve_jump(search, step);
}

void take_solution(StateSearch *search, bool spreads, StateRecipe *recipe)
{
    Slice *slice = &search->slice;
    VEC_EACH (leaf, &slice->leaves) {
        const InputField *field = leaf->cell.field;
        uint32_t value = slice->nodes.items[leaf->node].value, bits = value ^ leaf->first_value;
        if (!bits)
            continue;
        // Bit fields are chosen apart, and anything else as a whole.
        uint32_t changed = bits;
        for (size_t i = 0; field && i < field->parts.count; i++)
            bits |= field->parts.items[i].bits & changed ? field->parts.items[i].bits : 0;
        bits = field && field->use == USE_BITS && !leaf->is_texel ? bits : UINT32_MAX;
        bool is_instance = field && field->use == USE_INSTANCE;
        ChosenBits chosen = {leaf->address, bits, value, spreads || leaf->is_texel || is_instance};
        VEC_PUSH(&recipe->chosen, chosen);
        state_choose(search->invention, &chosen);
        if (slice->settled)
            map_put(slice->settled, leaf->address,
                    (void *)((uintptr_t)map_get(slice->settled, leaf->address) | bits));
    }
}

// Many goals share a run. One that has been missed sits some rounds out, in case they're at odds.
void aim_at_goals(StateSearch *search, Aim aim, StateRecipe *recipe, Goals *solved)
{
    Aiming aiming = {search, aim, .places = alloc_zeroed(search->features.count + 1, 4)};
    (aim == AIM_AT_OVERWRITES ? find_overwrite : find_goals)(&aiming);
    Slice *slice = &search->slice;
    Map settled = {0};
    slice->settled = &settled;
    slice->may_steer = aim == AIM_AT_CODE;
    slice->work = 0;
    uint64_t allowed = WORK_FOR_THE_REST + search->recording.ops.count;
    VEC_EACH (goal, &aiming.goals) {
        Feature *feature = &search->features.items[goal->feature];
        if (slice->work > (aim == AIM_AT_CODE ? 16 * allowed : allowed) && solved->count)
            break;
        if (solved->count && feature->tries > (aim != AIM_AT_BRANCHES) &&
            random_below(&search->random, 2))
            continue;
        unsigned tries = feature->tries++;
        slice->is_bold = aim == AIM_AT_CODE && tries >= FIRST_BOLD_TRY;
        if (!solve_goal(search, goal, tries))
            continue;
        take_solution(search, slice->whole_wave || tries % 4 == 3, recipe);
        VEC_PUSH(solved, *goal);
    }
    search->work += slice->work;
    slice->settled = NULL;
    map_free(&settled, NULL);
    VEC_FREE(&aiming.goals);
    free(aiming.places);
}
