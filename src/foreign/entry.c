// Works out how a launch's entry state reaches a translator: by the request, or by a prologue.
#include <math.h>

#include "isa/target_rules.h"
#include "launch/prepare.h"
#include "trial.h"

enum { USER_SGPRS = 16, LDS_GRANULE = 512, INSTANCE_VGPR = 3 };

// How a register starts, over all the threads.
typedef struct {
    uint32_t value;
    bool varies;
    uint8_t axes;     // whose group id or thread id it is
    bool is_flat_id;  // it's the thread's number in its group
    bool is_instance; // it's the same as v3
    bool parts_waves; // a lane has one value in one wave, and another in another
    bool is_nonzero;
    bool is_plain_float; // and so is its reciprocal
} EntryFact;

typedef struct {
    Trial *trial;
    const Footprint *footprint;
    EntryFact facts[ITEM_BIT + 1][VGPR_COUNT];
    unsigned first_id_sgpr;
} EntryPlanner;

static void learn(EntryPlanner *p, Item item, const Wave *wave, const Wave *first)
{
    const Launch *launch = p->footprint->launch;
    EntryFact *fact = &p->facts[item.kind][item.reg];
    if (wave == first)
        *fact =
            (EntryFact){item_value(item, wave, 0), .axes = 7, true, true, .is_plain_float = true};
    unsigned lanes = item.kind == ITEM_SCALAR ? 1 : wave_threads(launch, wave->index);
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint32_t value = item_value(item, wave, lane), id[3];
        memcpy(id, wave->group, sizeof id);
        if (item.kind == ITEM_VECTOR && item.reg < 3)
            launch_thread_id(launch, wave->index, lane, id);
        for (unsigned axis = 0; axis < 3; axis++)
            fact->axes &= ~((value != id[axis]) << axis);
        fact->varies |= value != fact->value;
        fact->is_plain_float &=
            isnormal(f32_from_bits(value)) && isnormal(1 / f32_from_bits(value));
        fact->is_nonzero |= value != 0;
        fact->is_flat_id &= value == wave->index * launch->program->target.wave_size + lane;
        fact->is_instance &= value == wave->vector[INSTANCE_VGPR][lane];
        fact->parts_waves |= value != item_value(item, first, lane);
    }
}

static unsigned named_vgprs(const Footprint *footprint)
{
    unsigned count = VGPR_COUNT;
    while (count && !footprint->vectors[count - 1].is_named)
        count--;
    return count;
}

static void learn_entry(EntryPlanner *p)
{
    const Launch *launch = p->footprint->launch;
    Wave *waves = aligned_alloc(_Alignof(Wave), 2 * sizeof(Wave));
    unsigned vgprs = MIN(named_vgprs(p->footprint) + 1, VGPR_COUNT);
    for (uint64_t n = 0; n < wave_count(launch); n++) {
        Wave *wave = &waves[n > 0];
        entry_wave(launch, n, wave);
        for (unsigned reg = 0; reg < vgprs; reg++)
            learn(p, (Item){ITEM_VECTOR, reg}, wave, waves);
        for (unsigned reg = 0; reg < REG_CLOCK; reg++) {
            learn(p, (Item){ITEM_SCALAR, reg}, wave, waves);
            if (reg < REG_SCC && (p->footprint->scalars[reg].is_named || reg == REG_EXEC))
                learn(p, (Item){ITEM_BIT, reg}, wave, waves);
        }
    }
    free(waves);
}

// ---- The request.

// The other stages before the rasterizer export as a vertex shader does, or else only compute.
static Stage choose_stage(const Footprint *footprint, TrialPlan plan)
{
    Stage stage = footprint->launch->stage;
    if (plan.stands_in)
        return STAGE_COMPUTE;
    if (footprint->interpolates || stage == STAGE_PIXEL)
        return STAGE_PIXEL;
    if (stage == STAGE_MERGED || stage == STAGE_VERTEX)
        return stage;
    return footprint->exports ? STAGE_VERTEX : STAGE_COMPUTE;
}

static ColourFormat export_format(const ExportUse *use)
{
    if (!use->is_compressed)
        return use->channels ? COLOUR_32_ABGR : COLOUR_ZERO;
    switch (use->packer) {
    case OP_v_cvt_pknorm_u16_f32: return COLOUR_UNORM16;
    case OP_v_cvt_pknorm_i16_f32: return COLOUR_SNORM16;
    case OP_v_cvt_pk_u16_u32: return COLOUR_UINT16;
    case OP_v_cvt_pk_i16_i32: return COLOUR_SINT16;
    default: return COLOUR_FP16;
    }
}

// Where nothing says what a VGPR is, it's taken for an input that can hold its values, so that it
// needs no prologue: a pair of weights if it's used so, and else a part of the position.
static uint32_t choose_pixel_inputs(const EntryPlanner *p, const Origins *origins)
{
    static const uint8_t by_pairs[] = {0x02, 0x02, 0x06, 0x26, 0x66, 0x67, 0x77};
    const StageWords *words = &p->footprint->launch->entry.words;
    unsigned pairs = origins->weight_vgprs ? (33 - __builtin_clz(origins->weight_vgprs)) / 2 : 0;
    uint32_t inputs = words->known[STAGE_PS_INPUT_ENA]
                          ? words->value[STAGE_PS_INPUT_ENA]
                          : by_pairs[MIN(pairs, COUNT_OF(by_pairs) - 1)];
    uint32_t laid_out = inputs | words->value[STAGE_PS_INPUT_ADDR], more = 0;
    unsigned reg = pixel_input_vgpr(laid_out, PIXEL_INPUT_COUNT);
    for (PixelInput input = POSITION_X; input <= POSITION_W; input++, reg++) {
        more |= 1U << input;
        bool can_be = input != POSITION_W || p->facts[ITEM_VECTOR][reg].is_plain_float;
        if (!(laid_out >> POSITION_X) && p->footprint->vectors[reg].is_input && can_be &&
            p->facts[ITEM_VECTOR][reg].is_nonzero)
            inputs |= more;
    }
    return inputs;
}

static void describe_draw(const EntryPlanner *p, ForeignJob *job)
{
    const Launch *launch = p->footprint->launch;
    const StageWords *words = &launch->entry.words;
    Origins origins;
    origins_find(&origins, launch->program);
    job->ps_input_ena = choose_pixel_inputs(p, &origins);
    job->ps_input_addr = job->ps_input_ena | words->value[STAGE_PS_INPUT_ADDR];
    job->baryc_cntl = words->value[STAGE_BARYC_CNTL];
    for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        const AttributeUse *use = &origins.attributes[attribute];
        while ((use->is_blended || use->reads_first || use->reads_rest) &&
               job->input_controls.count <= attribute) {
            unsigned n = job->input_controls.count;
            VEC_PUSH(&job->input_controls,
                     (launch->graphics.input_control[n] & ~(INPUT_USE_DEFAULT - 1U)) | n);
        }
    }
    for (unsigned target = 0; target < EXPORT_TARGETS; target++)
        job->exported[target] = origins.exports[target].channels;
    for (unsigned target = 0; target < COUNT_OF(job->export_formats); target++)
        job->export_formats[target] =
            colour_format(launch, target) ?: export_format(&origins.exports[target]);
    origins_free(&origins);
}

static unsigned most_user_sgprs(const ForeignJob *job)
{
    bool has_more = job->stage != STAGE_COMPUTE && target_rules(job->target.arch)->merges_stages;
    return (has_more ? 2 : 1) * USER_SGPRS +
           (job->stage == STAGE_MERGED ? MERGED_FIRST_USER_SGPR : 0);
}

// They end where the stage's registers say, or else at the first group id or after the last in use.
static unsigned count_user_sgprs(const EntryPlanner *p)
{
    const ForeignJob *job = &p->trial->job;
    const Launch *launch = p->footprint->launch;
    const EntryFact *facts = p->facts[ITEM_SCALAR];
    unsigned most = most_user_sgprs(job),
             count = job->stage == STAGE_MERGED ? MERGED_FIRST_USER_SGPR : 0;
    bool has_ids = false;
    for (unsigned axis = 0; job->stage == STAGE_COMPUTE && axis < 3; axis++)
        has_ids |= stage_field(launch, RSRC2_tgid_x_en + axis);
    if (has_ids && launch->stage == STAGE_COMPUTE)
        return MIN(launch->entry.user_sgprs, most);
    for (unsigned reg = count; reg <= most; reg++) {
        bool is_input = p->footprint->scalars[reg].is_input;
        if (job->stage == STAGE_COMPUTE && is_input && facts[reg].varies && facts[reg].axes)
            return reg;
        if (reg < most && (is_input || facts[reg].is_nonzero))
            count = reg + 1;
    }
    return count;
}

static void choose_sgprs(EntryPlanner *p)
{
    ForeignJob *job = &p->trial->job;
    const EntryFact *facts = p->facts[ITEM_SCALAR];
    unsigned next = p->first_id_sgpr = count_user_sgprs(p), wanted = 0;
    for (unsigned reg = 0; reg < next; reg++)
        VEC_PUSH(&job->user_sgprs, facts[reg].value);
    for (unsigned reg = next; reg < next + 3; reg++)
        wanted = p->footprint->scalars[reg].is_input ? reg + 1 : wanted;
    for (unsigned axis = 0; job->stage == STAGE_COMPUTE && axis < 3; axis++)
        next += job->group_ids[axis] = next < wanted && facts[next].axes >> axis & 1;
}

static void describe(EntryPlanner *p)
{
    const Footprint *footprint = p->footprint;
    const Launch *launch = footprint->launch;
    ForeignJob *job = &p->trial->job;
    *job = foreign_job(launch->program->target);
    job->stage = choose_stage(footprint, p->trial->plan);
    memcpy(job->threads, launch->threads, sizeof job->threads);
    memcpy(job->groups, launch->groups, sizeof job->groups);
    job->mode = p->facts[ITEM_SCALAR][REG_MODE].value;
    job->vgprs = round_up(MAX(named_vgprs(footprint), 1), 4);
    job->scratch_bytes = launch->scratch_bytes;
    job->gds_bytes = footprint->shared[SPACE_GDS].is_named ? GDS_BYTES : 0;
    // A script that doesn't say has all there is, which few hosts can give.
    const SharedUse *lds = &footprint->shared[SPACE_LDS];
    job->lds_bytes = launch->lds_bytes;
    if (job->lds_bytes == LIMIT_LDS_BYTES)
        job->lds_bytes =
            MIN(round_up(round_up(MAX(lds->bytes, lds->is_named), 4 * group_threads(launch)),
                         LDS_GRANULE),
                LIMIT_LDS_BYTES);
    if (job->stage != STAGE_COMPUTE)
        describe_draw(p, job);
    choose_sgprs(p);
}

// ---- The harness.

// With a table, the dispatch is along x alone, and the table's V# is among the user SGPRs.
static bool gives_scalar(const EntryPlanner *p, unsigned reg)
{
    const Trial *trial = p->trial;
    const ForeignJob *job = &trial->job;
    const EntryFact *fact = &p->facts[ITEM_SCALAR][reg];
    unsigned ids = job->group_ids[0] + job->group_ids[1] + job->group_ids[2];
    if (reg == REG_MODE || (reg | 1) == REG_EXEC + 1)
        return true;
    if (foreign_job_is_input(job, register_location(false, reg, 1)))
        return true;
    if (trial->has_table && reg - trial->table_sgpr < 4)
        return false;
    if (reg < p->first_id_sgpr)
        return !fact->varies;
    if (job->stage == STAGE_PIXEL)
        return reg == job->user_sgprs.count && !fact->is_nonzero; // the word for M0
    return !trial->has_table && reg - p->first_id_sgpr < ids;
}

static bool gives_vector(const EntryPlanner *p, unsigned reg)
{
    const Trial *trial = p->trial;
    const EntryFact *fact = &p->facts[ITEM_VECTOR][reg];
    Stage stage = trial->job.stage;
    // A dump's code may read what it never wrote, to no effect.
    if (p->footprint->launch->invented.any && !fact->is_nonzero && !trial->plan.watches)
        return true;
    if (stage == STAGE_COMPUTE)
        return trial->has_table ? !reg && fact->is_flat_id : reg < 3 && fact->axes >> reg & 1;
    if (trial->plan.watches || !foreign_job_is_input(&trial->job, register_location(true, reg, 1)))
        return false;
    return stage != STAGE_VERTEX || !reg || fact->is_instance;
}

static void carry(const EntryPlanner *p, Passengers *list, Item item)
{
    const EntryFact *fact = &p->facts[item.kind][item.reg];
    VEC_PUSH(list, (Passenger){item, fact->varies, .value = fact->value});
}

// A stray write is likeliest to land just past a result.
static bool shows_number(const Trial *trial, unsigned reg)
{
    const RegisterUse *use = &trial->footprint->scalars[reg];
    if (reg == REG_SCC)
        return use->holds != HOLDS_UNSHOWN || trial->plan.watches_scc;
    bool is_vcc = (reg | 1) == REG_VCC + 1;
    if (use->holds > HOLDS_NUMBER || reg >= REG_EXEC ||
        (is_vcc && trial->footprint->has_outputs && !trial->plan.watches_vcc))
        return false;
    bool is_plain = reg < REG_GCN_FLAT_SCRATCH || reg == REG_VCC + 1;
    return use->is_written ||
           (is_plain && ((reg && use[-1].is_written) || (use->is_named && !use->is_input)));
}

static bool narrows_exec(const EntryPlanner *p)
{
    const EntryFact *exec = &p->facts[ITEM_BIT][REG_EXEC];
    return p->trial->job.stage == STAGE_COMPUTE && (exec->varies || !exec->value);
}

static void list_watched(const EntryPlanner *p)
{
    Trial *trial = p->trial;
    const RegisterUse *scalars = p->footprint->scalars, *vectors = p->footprint->vectors;
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        if (!reg || vectors[reg].is_named || vectors[reg - 1].is_written)
            carry(p, &trial->watched, (Item){ITEM_VECTOR, reg});
    for (unsigned reg = 0; reg <= REG_SCC; reg++) {
        bool is_mask =
            reg == REG_EXEC
                ? scalars[reg].is_written || scalars[reg + 1].is_written || narrows_exec(p)
                : scalars[reg].is_written && scalars[reg].holds == HOLDS_MASK && reg < REG_EXEC;
        if (is_mask || shows_number(trial, reg))
            carry(p, &trial->watched, (Item){is_mask ? ITEM_BIT : ITEM_SCALAR, reg});
    }
}

static bool is_needed(const Trial *trial, Item item)
{
    const RegisterUse *use = &(item.kind == ITEM_VECTOR ? trial->footprint->vectors
                                                        : trial->footprint->scalars)[item.reg];
    VEC_EACH (watched, &trial->watched)
        if (watched->item.kind == item.kind && watched->item.reg == item.reg &&
            (use->may_stay || trial->plan.is_alone))
            return true;
    const Holdings *first = trial->footprint->first_holdings;
    Holding holds = first && item.reg <= REG_SCC ? first->of[item.reg] : HOLDS_ITS_FIRST;
    if (item.kind == ITEM_BIT)
        return holds == HOLDS_MASK ? use->is_input || use[1].is_input
                                   : use->is_mask_input && holds != HOLDS_NUMBER &&
                                         (holds || item.reg >= trial->job.user_sgprs.count);
    bool is_top = first && trial->job.target.wave_size == 64 && item.reg % 2 &&
                  item.reg < REG_SCC && first->of[item.reg - 1] == HOLDS_MASK;
    return use->is_input && (item.kind == ITEM_VECTOR || (holds != HOLDS_MASK && !is_top));
}

// Masks come first, since VCC carries them in, and setting one overwrites the number.
static void list_set(const EntryPlanner *p)
{
    Trial *trial = p->trial;
    bool is_lost[REG_CLOCK + 1] = {0};
    trial->set.count = 0;
    if (narrows_exec(p))
        carry(p, &trial->set, (Item){ITEM_BIT, REG_EXEC});
    for (unsigned reg = 0; reg < REG_M0; reg++)
        if (is_needed(trial, (Item){ITEM_BIT, reg})) {
            carry(p, &trial->set, (Item){ITEM_BIT, reg});
            is_lost[reg] = is_lost[reg + 1] = true;
        }
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        if (is_needed(trial, (Item){ITEM_VECTOR, reg}) && !gives_vector(p, reg))
            carry(p, &trial->set, (Item){ITEM_VECTOR, reg});
    for (unsigned reg = 0; reg < REG_CLOCK; reg++)
        if (is_needed(trial, (Item){ITEM_SCALAR, reg}) && (is_lost[reg] || !gives_scalar(p, reg)))
            carry(p, &trial->set, (Item){ITEM_SCALAR, reg});
}

static bool needs_table(const Trial *trial)
{
    const Footprint *footprint = trial->footprint;
    bool needs = trial->plan.watches || trial->plan.stands_in || trial->plan.carries_gds ||
                 (footprint->shared[SPACE_LDS].is_input && !footprint->launch->invented.any);
    VEC_EACH (passenger, &trial->set)
        needs |= passenger->varies;
    return needs;
}

// Some translators take a V# only from user SGPRs, so the program's own are kept there if they can.
static void place_table_vsharp(const EntryPlanner *p)
{
    Trial *trial = p->trial;
    Words *user = &trial->job.user_sgprs;
    unsigned most = most_user_sgprs(&trial->job), fewest = UINT32_MAX;
    for (unsigned quad = trial->job.stage == STAGE_MERGED ? MERGED_FIRST_USER_SGPR : 0; quad < most;
         quad += 4) {
        unsigned taken = 0;
        for (unsigned reg = quad; reg < MIN(quad + 4, user->count); reg++)
            taken += p->facts[ITEM_SCALAR][reg].is_nonzero *
                     (p->footprint->scalars[reg].is_input ? 8 : 1);
        if (taken < fewest)
            trial->table_sgpr = quad;
        fewest = MIN(fewest, taken);
    }
    while (user->count < trial->table_sgpr + 4)
        VEC_PUSH(user, 0);
}

// A draw's threads can tell only their lanes, so its waves share the table's rows.
static bool check_draw(const EntryPlanner *p, Error *error)
{
    const Trial *trial = p->trial;
    const Footprint *footprint = p->footprint;
    if (trial->job.stage == STAGE_COMPUTE || wave_count(footprint->launch) == 1)
        return true;
    if (footprint->shared[SPACE_LDS].bytes && launch_waves_per_group(footprint->launch) > 1)
        return fail(error, ERROR_UNCHECKED,
                    "the waves of this %s shader share LDS, as those of a module can't; give it "
                    "one wave",
                    stage_name(footprint->launch->stage));
    bool differs = trial->plan.watches || trial->plan.carries_gds;
    VEC_EACH (passenger, &trial->set)
        differs |= p->facts[passenger->item.kind][passenger->item.reg].parts_waves;
    return !differs ||
           fail(error, ERROR_UNCHECKED,
                "the waves of this %s shader start or end with registers of their own, which a "
                "module of that stage has no way to; give it one wave",
                stage_name(footprint->launch->stage));
}

bool trial_plan_entry(Trial *trial, Error *error)
{
    const Footprint *footprint = trial->footprint;
    EntryPlanner *p = NEW(EntryPlanner);
    p->trial = trial;
    p->footprint = footprint;
    learn_entry(p);
    describe(p);
    if (trial->plan.watches)
        list_watched(p);
    list_set(p);
    trial->has_table = needs_table(trial);
    if (trial->has_table) {
        place_table_vsharp(p);
        list_set(p);
    }
    if (trial->plan.is_alone && !trial->plan.watches)
        VEC_APPEND(&trial->watched, trial->set.items, trial->has_table ? trial->set.count : 0);
    trial->has_harness = trial->has_table || trial->set.count || footprint->goes_before_entry ||
                         trial->job.stage != footprint->launch->stage;
    bool ok =
        check_draw(p, error) &&
        (!p->facts[ITEM_SCALAR][REG_MODE].varies ||
         fail(error, ERROR_UNCHECKED, "a request has one MODE, and these waves have several"));
    free(p);
    return ok;
}
