// Weighs each variant of a suspect by what it would give at that one step. That takes microseconds,
// where a run of the guest takes a millisecond.
#include <math.h>

#include "base/hash.h"
#include "candidates.h"
#include "cpu/access.h"
#include "isa/encode.h"
#include "isa/measured.h"

typedef struct {
    Inquiry *inquiry;
    const SuspectStep *const *suspects;
    size_t count, seen;
    VariantOptions options;
    Candidates *candidates;
    Map actual; // the wrong words of memory, by address

    // Of the suspect in hand.
    const SuspectStep *suspect;
    const Machine *machine;
    WaveView view;
    uint64_t lanes; // that are worked out
    uint64_t effect;
    Variants variants;
    Lifted lifted;
    GuestResults values;
} Previewer;

static const GuestResult *own_value(const Previewer *p, Location at)
{
    const MatchedStep *step = p->suspect->step;
    for (uint32_t n = 0; n < step->value_count; n++)
        if (locations_overlap(step_values(&p->inquiry->history, step)[n].at, at))
            return &step_values(&p->inquiry->history, step)[n];
    return NULL;
}

static bool is_unchanged(const GuestResult *value, const GuestResult *own)
{
    return own &&
           (value->at.in == IN_SCALAR ? value->bits == own->bits
                                      : same_in_lanes(value->dwords, own->dwords, value->lanes));
}

// Whether the guest has it too, as an operand that a variant merely passes on would be.
static bool is_in_registers(const Previewer *p, const GuestResult *value)
{
    const Wave *wave = &p->machine->waves[p->machine->turn];
    if (value->is_comparison)
        return false;
    for (unsigned reg = 0; value->at.in == IN_VECTOR && reg < p->options.vgprs; reg++)
        if (same_in_lanes(value->dwords, wave->vector[reg], value->lanes & p->view.threads))
            return true;
    uint64_t bits = value->at.in == IN_SCALAR ? value->bits : value->dwords[p->view.lane];
    for (unsigned reg = 0; reg + value->at.count <= SGPR_COUNT; reg += value->at.count)
        if (location_read((Location){IN_SCALAR, reg, value->at.count}, wave, 0) == bits &&
            (value->at.in == IN_SCALAR || bits >> 16))
            return true;
    return value->row == NO_ROW;
}

static RepairEvidence weigh_value(Previewer *p, GuestResult *value, const GuestResult *own)
{
    value->is_mask |= own && own->is_mask;
    guest_result_find(value, p->inquiry->history.module, &p->view, true);
    if (value->lacking >> p->view.lane & 1 || !value->presence)
        return p->suspect->kind == SUSPECT_CONTROL && value->at.in == IN_SCALAR &&
                       !value->is_comparison && !p->options.far
                   ? EVIDENCE_WEAK // a mask may have become a branch
                   : EVIDENCE_NONE;
    if (own && own->presence == PRESENCE_CLEAR && !own->lacking && !own->is_repeat)
        return p->suspect->kind == SUSPECT_UNSURE && value->presence == PRESENCE_CLEAR
                   ? EVIDENCE_PLAUSIBLE
                   : EVIDENCE_WEAK;
    if (value->presence == PRESENCE_CLEAR)
        return map_get(&p->inquiry->history.matched, value->row) || is_in_registers(p, value)
                   ? EVIDENCE_PLAUSIBLE
                   : EVIDENCE_CLEAR;
    return value->as_bools && !value->is_comparison ? EVIDENCE_PLAUSIBLE : EVIDENCE_WEAK;
}

// The best that any changed result has for it, since some may be dead.
static RepairEvidence weigh_results(Previewer *p, const Step *preview)
{
    p->values.count = 0;
    guest_results_add(preview, true, &p->values);
    RepairEvidence best[2] = {EVIDENCE_NONE, EVIDENCE_NONE};
    bool changes[2] = {false, false};
    VEC_EACH (value, &p->values) {
        const GuestResult *own = own_value(p, value->at);
        value->lanes &= value->at.in == IN_VECTOR ? p->lanes : UINT64_MAX;
        if (value->is_output || is_unchanged(value, own))
            continue;
        changes[value->is_side_effect] = true;
        best[value->is_side_effect] = MAX(best[value->is_side_effect], weigh_value(p, value, own));
    }
    if (changes[false] || changes[true])
        return best[!changes[false]];
    return p->suspect->kind <= SUSPECT_CONTROL ? EVIDENCE_PLAUSIBLE : EVIDENCE_WEAK;
}

// Most variants are ruled out by one lane.
static bool survives_one_lane(Previewer *p)
{
    Step preview;
    uint64_t lane = UINT64_C(1) << p->view.lane;
    if (p->lifted.inst.dst.kind != OPERAND_VGPR || !(p->suspect->step->exec & lane))
        return true;
    if (!machine_preview(p->machine, &p->lifted, lane, &preview))
        return false;
    p->values.count = 0;
    guest_results_add(&preview, true, &p->values);
    VEC_EACH (value, &p->values) {
        if (value->at.in != IN_VECTOR)
            continue;
        value->lanes &= lane;
        guest_result_find(value, p->inquiry->history.module, &p->view, true);
        if (!value->lacking)
            return true;
    }
    return false;
}

static bool stores_actual(const Previewer *p, const Step *preview)
{
    const UopList *uops = &preview->lifted->uops;
    unsigned hits = 0, stores = 0;
    VEC_EACH (op, &uops->ops)
        EACH_BIT (lane, op->kind == UOP_STORE ? step_acting_lanes(preview, op) : 0)
            for (unsigned n = ACCESS_DATA; n < op->arg_count; n++) {
                uint64_t address = step_value(preview, uop_arg(uops, op, ACCESS_ADDRESS), lane);
                const WrongOutput *word =
                    map_get(&p->actual, (address & ADDRESS_MASK) + 4 * (n - ACCESS_DATA));
                hits += word && word->actual &&
                        word->actual == step_value(preview, uop_arg(uops, op, n), lane);
                stores++;
            }
    return hits && 4 * hits >= stores;
}

static bool is_actual_export(const WrongOutput *output, const Inst *inst, uint32_t bits)
{
    if (!inst->export.compressed)
        return bits == output->actual;
    double half = f16_from_bits(bits >> 16 * (output->channel & 1));
    return fabs(half - f32_from_bits(output->actual)) <= 0x1p-9 * fabs(half);
}

static RepairEvidence weigh_output(Previewer *p, const InstVariant *variant, const Step *preview)
{
    const WrongOutput *output = &p->inquiry->output;
    p->values.count = 0;
    guest_results_add(preview, true, &p->values);
    VEC_EACH (value, &p->values)
        if (output->kind == OUTPUT_EXPORT && value->at.in == IN_VECTOR &&
            value->at.first == output->where && output->how != OUTPUT_MISSING &&
            is_actual_export(output, &variant->inst, value->dwords[p->view.lane]))
            return output->actual ? EVIDENCE_CLEAR : EVIDENCE_WEAK;
    if (stores_actual(p, preview))
        return EVIDENCE_CLEAR;
    bool is_far_target =
        variant->kind == VARIANT_TARGET &&
        abs(variant->inst.export.target - (int)(p->inquiry->output.where - REG_EXPORT) / 4) > 2;
    if (p->options.far || is_far_target || variant->kind == VARIANT_FORMAT)
        return EVIDENCE_NONE;
    bool is_lost = variant->kind == VARIANT_SKIPPED ||
                   (variant->kind == VARIANT_OFFSET && !variant->inst.memory.offset);
    return p->suspect->kind == SUSPECT_OUTPUT && is_lost ? EVIDENCE_PLAUSIBLE : EVIDENCE_WEAK;
}

static RepairEvidence weigh(Previewer *p, const InstVariant *variant, uint64_t *effect)
{
    const MatchedStep *step = p->suspect->step;
    bool is_rounding = variant->kind == VARIANT_ROUNDING;
    Step preview;
    if ((!is_rounding && !survives_one_lane(p)) ||
        !machine_preview(p->machine, &p->lifted, p->lanes, &preview))
        return EVIDENCE_NONE;
    *effect = step_effect(&preview);
    if (step->is_branch) { // it may go wrong at another time
        *effect = hash_bytes(0, variant->inst.words, sizeof variant->inst.words);
        bool is_common = variant->kind == VARIANT_SIDES || variant->inst.opcode == OP_s_branch ||
                         (variant->kind == VARIANT_OPCODE && variant->likeness >= -2);
        return is_common ? EVIDENCE_PLAUSIBLE : EVIDENCE_WEAK;
    }
    if (*effect == p->effect)
        return EVIDENCE_NONE;
    if (is_rounding && p->inquiry->is_slight && p->suspect->kind == SUSPECT_LACKED &&
        variant->rounding == ROUND_EVEN)
        return EVIDENCE_CLEAR; // a module may keep the unrounded value, and leave it to the output
    if (step->is_export || opcode_has(step->opcode, OPF_STORE | OPF_ATOMIC))
        return MAX(weigh_output(p, variant, &preview),
                   variant->inst.dst.kind ? weigh_results(p, &preview) : EVIDENCE_NONE);
    return weigh_results(p, &preview);
}

// The step that began the interpolation which the suspect ends, or NULL.
static const MatchedStep *first_half(const Previewer *p, const Inst *inst)
{
    const GroupHistory *history = &p->inquiry->history;
    const MatchedStep *step = p->suspect->step;
    Location sum = {IN_VECTOR, inst->src[2].reg, 1};
    while (inst->src[2].kind == OPERAND_VGPR && step-- > history->steps.items)
        if (step->wave == p->suspect->step->wave && step->value_count &&
            locations_overlap(step_values(history, step)->at, sum))
            return is_partial_result(step->opcode) ? step : NULL;
    return NULL;
}

// Makes the first half's sums those of another attribute, by solving each for its weight.
static void redo_first_half(Wave *wave, const Inst *from, const Inst *to, const uint32_t *sums)
{
    const uint32_t *old =
        &wave->scalar[REG_ATTRIBUTE + 3 * (4 * from->interp.attribute + from->interp.channel)];
    const uint32_t *new =
        &wave->scalar[REG_ATTRIBUTE + 3 * (4 * to->interp.attribute + to->interp.channel)];
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        double weight =
            ((double)f32_from_bits(sums[lane]) - f32_from_bits(old[0])) / f32_from_bits(old[1]);
        wave->vector[from->src[2].reg][lane] =
            f32_bits((float)(f32_from_bits(new[0]) + weight * f32_from_bits(new[1])));
    }
}

static unsigned cost_of(const Candidate *candidate)
{
    static const uint8_t by_kind[SUSPECT_KINDS] = {
        [SUSPECT_CONTROL] = 2, [SUSPECT_UNSURE] = 5, [SUSPECT_UNUSED] = 8};
    const SuspectStep *suspect = candidate->suspect;
    unsigned cost = candidate->rarity;
    if (candidate->evidence == EVIDENCE_CLEAR)
        return MIN(cost, COST_OF_PLAUSIBLE - 1);
    if (suspect->kind == SUSPECT_LACKED && !suspect->distance && cost <= 1 &&
        !opcode_has(suspect->step->opcode, OPF_RELATION))
        return COST_OF_PLAUSIBLE - 1; // a common slip, just where the sides part
    unsigned remoteness = 63 - __builtin_clzll(suspect->distance + 1);
    return cost + by_kind[suspect->kind] +
           (suspect->kind == SUSPECT_OUTPUT ? 2 : MIN(remoteness, 8)) +
           (candidate->evidence == EVIDENCE_PLAUSIBLE ? COST_OF_PLAUSIBLE : COST_OF_WEAK);
}

static void add_variant(Previewer *p, const Lifted *lifted, const InstVariant *variant)
{
    Candidate candidate = {{lifted->address, .variant = *variant}, .suspect = p->suspect};
    const MatchedStep *partner =
        variant->kind == VARIANT_ATTRIBUTE ? first_half(p, &lifted->inst) : NULL;
    Wave *wave = &p->machine->waves[p->machine->turn];
    uint32_t sums[MAX_LANES];
    if (partner) {
        candidate.repair.partner = partner->address;
        memcpy(sums, wave->vector[lifted->inst.src[2].reg], sizeof sums);
        redo_first_half(wave, &lifted->inst, &variant->inst, sums);
    }
    variant_lift(variant, &p->machine->context, lifted, &p->lifted);
    candidate.evidence = weigh(p, variant, &candidate.effect);
    if (partner)
        memcpy(wave->vector[lifted->inst.src[2].reg], sums, sizeof sums);
    // So many far variants give something commonplace that only what is telling counts.
    if (p->options.far && candidate.evidence < EVIDENCE_CLEAR && !p->suspect->step->is_branch)
        candidate.evidence -= candidate.evidence > EVIDENCE_NONE;
    candidate.rarity = variant_rarity(variant, &lifted->inst) + RARITY_OF_FAR * p->options.far;
    candidate.cost = cost_of(&candidate);
    if (candidate.evidence)
        VEC_PUSH(p->candidates, candidate);
}

static bool is_lacked_in_probe(const Previewer *p)
{
    GuestResult value = *step_values(&p->inquiry->history, p->suspect->step);
    value.lanes &= UINT64_C(0xFFFF) << (p->view.lane & ~15U);
    guest_result_find(&value, p->inquiry->history.module, &p->view, false);
    return value.lacking && __builtin_popcountll(value.lanes) >= 8;
}

// The last copy of EXEC that a register still holds, if that has all the lanes that are on now.
static Operand find_outer_mask(const Previewer *p)
{
    const GroupHistory *history = &p->inquiry->history;
    const MatchedStep *branch = p->suspect->step;
    for (const MatchedStep *step = branch; step-- > history->steps.items;)
        for (uint32_t n = 0; n < step->value_count && step->wave == branch->wave; n++) {
            const GuestResult *copy = &step_values(history, step)[n];
            if (copy->is_mask && !copy->is_comparison && copy->at.first < REG_VCC &&
                copy->bits == step->exec && !(branch->exec & ~copy->bits) &&
                location_read(copy->at, &p->machine->waves[p->machine->turn], 0) == copy->bits)
                return sgpr(copy->at.first);
        }
    return immediate(UINT64_MAX);
}

static void examine(Previewer *p, const Lifted *lifted)
{
    const GroupHistory *history = &p->inquiry->history;
    const MatchedStep *step = p->suspect->step;
    p->view = history->waves.items[step->wave];
    p->view.cursor = step->cursor;
    uint64_t lanes = p->suspect->lanes & step->exec & p->view.threads;
    for (uint32_t n = 0; n < MIN(step->value_count, 32); n++)
        if (p->suspect->lacked >> n & 1 && lanes & step_values(history, step)[n].lacking)
            lanes &= step_values(history, step)[n].lacking;
    p->view.lane =
        !lanes || lanes >> history->lane & 1 ? history->lane : (unsigned)__builtin_ctzll(lanes);
    // A quarter of a wave tells enough of a vector that is simply wrong.
    bool is_plainly_wrong = p->suspect->kind == SUSPECT_LACKED &&
                            lifted->inst.dst.kind == OPERAND_VGPR && lanes >> p->view.lane & 1 &&
                            !p->inquiry->is_slight && is_lacked_in_probe(p);
    p->lanes = is_plainly_wrong ? UINT64_C(0xFFFF) << (p->view.lane & ~15U) : UINT64_MAX;
    Step preview;
    if (!machine_preview(p->machine, lifted, p->lanes, &preview))
        return;
    p->effect = step_effect(&preview);
    if (step->is_branch)
        p->options.outer_mask = find_outer_mask(p);
    variants_list(lifted, &p->options, &p->variants);
    bool rules_matter = false; // all together come first, and tell whether any one can
    VEC_EACH (variant, &p->variants) {
        if (variant->waived == RULE_EVERY) {
            variant_lift(variant, &p->machine->context, lifted, &p->lifted);
            rules_matter = machine_preview(p->machine, &p->lifted, p->lanes, &preview) &&
                           step_effect(&preview) != p->effect;
        } else if (!variant->waived || rules_matter) {
            add_variant(p, lifted, variant);
        }
    }
}

static bool at_step(void *context, const Machine *machine, const Lifted *original,
                    const Lifted *lifted)
{
    (void)original;
    Previewer *p = context;
    p->machine = machine;
    for (size_t i = 0; i < p->count; i++)
        if (p->suspects[i]->step->step == machine->step) {
            p->suspect = p->suspects[i];
            examine(p, lifted);
            p->seen++;
        }
    return p->seen < p->count;
}

static void count_register(VariantOptions *options, Location at)
{
    unsigned *count = at.in == IN_VECTOR ? &options->vgprs : &options->sgprs;
    if (location_is_register(at) && at.first < (at.in == IN_VECTOR ? VGPR_COUNT : REG_VCC))
        *count = MAX(*count, at.first + at.count + 1);
}

void add_variant_candidates(Inquiry *inquiry, const SuspectStep *const *suspects, size_t count,
                            bool far, Candidates *candidates)
{
    const GroupHistory *history = &inquiry->history;
    Previewer p = {inquiry, suspects, count, .candidates = candidates,
                   .options = {inquiry->state->launch->program->target, far,
                               .constants = &history->module->constants}};
    if (!count)
        return;
    VEC_EACH (read, &history->reads)
        count_register(&p.options, *read);
    VEC_EACH (value, &history->values)
        count_register(&p.options, value->at);
    p.options.vgprs = MIN(p.options.vgprs, VGPR_COUNT);
    VEC_EACH (word, inquiry->wrong)
        if (word->kind == OUTPUT_MEMORY && word->how != OUTPUT_MISSING)
            map_put(&p.actual, word->where & ADDRESS_MASK, word);
    WrongOutputs unused = {0};
    Error stopped;
    repairs_try(inquiry->repairs, inquiry->state, &(RepairWatcher){at_step, .context = &p}, &unused,
                &stopped);
    VEC_FREE(&unused);
    VEC_FREE(&p.variants);
    VEC_FREE(&p.values);
    uop_list_free(&p.lifted.uops);
    map_free(&p.actual, NULL);
}
