// Surveying a program by running it, so that only what runs is probed.
#include "subject.h"

#include "base/bits.h"
#include "base/limits.h"
#include "isa/encode.h"

enum { MAX_WAVES = LIMIT_THREADS / 32, LDS_GRANULE = 512 };

typedef struct {
    Subject *subject;
    uint64_t group;
    Shadow shadows[MAX_WAVES];
    uint64_t barriers[MAX_WAVES];
    Register all[ITEM_BIT + 1][VECTOR_COUNT];
    uint64_t lds_end;
    bool left_code;
} Survey;

uint32_t item_value(Item item, const Wave *wave, unsigned lane)
{
    return item.kind == ITEM_VECTOR   ? wave->vector[item.reg][lane]
           : item.kind == ITEM_SCALAR ? wave->scalar[item.reg]
                                      : wave_pair(wave, item.reg) >> lane & 1;
}

uint64_t subject_lanes(const Subject *subject, unsigned wave)
{
    unsigned size = subject->target.wave_size;
    return low_bits(MIN(size, subject->threads - wave * size));
}

unsigned scalar_dwords(const UopList *uops, const Uop *op)
{
    UopType type =
        op->kind == UOP_GET_SCALAR ? op->type : uops->ops.items[uop_arg(uops, op, 0)].type;
    return type == TYPE_MASK ? uops->wave_size / 32 : 1;
}

// A 64-bit move or logic operation makes a mask only of masks, and else a number.
static int what_it_makes(const Shadow *shadow, const Lifted *lifted)
{
    const UopList *uops = &lifted->uops;
    if (lifted->inst.opcode == OP_s_getpc_b64 || opcode_has(lifted->inst.opcode, OPF_CALL))
        return HOLDS_CODE_ADDRESS;
    int holds = HOLDS_NUMBER;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) == CLASS_MEMORY)
            return HOLDS_NUMBER;
        if (op->kind == UOP_BALLOT || (op->kind == UOP_GET_SCALAR && op->imm == REG_EXEC))
            holds = MAX(holds, HOLDS_MASK);
        else if (op->kind == UOP_GET_SCALAR && op->imm < REG_SCC)
            holds = MAX(holds, (int)shadow->holds[op->imm]);
    }
    return holds;
}

void shadow_step(Shadow *shadow, const Step *step, size_t index)
{
    const UopList *uops = &step->lifted->uops;
    int makes = what_it_makes(shadow, step->lifted);
    uint64_t active = step->exec | wave_pair(step->wave, REG_EXEC);
    VEC_EACH (op, &uops->ops) {
        if (op->kind != UOP_SET_SCALAR || op->imm > REG_SCC)
            continue;
        bool is_mask = uops->ops.items[uop_arg(uops, op, 0)].type == TYPE_MASK;
        for (unsigned reg = op->imm; reg < op->imm + scalar_dwords(uops, op); reg++) {
            shadow->holds[reg] = makes == HOLDS_MASK && !is_mask ? HOLDS_NUMBER : makes;
            shadow->idle[reg] = active ? ~active : 0;
        }
        shadow->scc_writer = op->imm == REG_SCC ? index : shadow->scc_writer;
    }
}

static void add_results(SubjectFacts *facts, const UopList *uops, const Uop *op,
                        const Shadow *shadow)
{
    unsigned reg = op->imm;
    if (op->kind == UOP_SET_VECTOR) {
        VEC_PUSH(&facts->results, (Item){ITEM_VECTOR, reg});
        return;
    }
    if (reg > REG_SCC || (reg | 1) == REG_EXEC + 1 || shadow->holds[reg] == HOLDS_CODE_ADDRESS)
        return;
    if (shadow->holds[reg] == HOLDS_MASK)
        VEC_PUSH(&facts->results, (Item){ITEM_BIT, reg});
    else
        for (unsigned n = 0; n < scalar_dwords(uops, op); n++)
            VEC_PUSH(&facts->results, (Item){ITEM_SCALAR, reg + n});
}

static void name_scalars(Survey *survey, const UopList *uops, const Uop *op)
{
    bool is_mask =
        (op->kind == UOP_GET_SCALAR ? op : &uops->ops.items[uop_arg(uops, op, 0)])->type ==
        TYPE_MASK;
    if (op->imm > REG_FLAT_SCRATCH + 1)
        return;
    for (unsigned n = 0; n < scalar_dwords(uops, op); n++)
        survey->all[ITEM_SCALAR][op->imm + n].named = true;
    survey->all[ITEM_BIT][op->imm].named |= is_mask;
    survey->subject->writes_exec |= op->kind == UOP_SET_SCALAR && (op->imm | 1) == REG_EXEC + 1;
}

static void learn_instruction(Survey *survey, const Step *step, SubjectFacts *facts)
{
    const Inst *inst = &step->lifted->inst;
    const UopList *uops = &step->lifted->uops;
    facts->executed = true;
    facts->first_step = step->step;
    facts->supplied = inst->encoding == ENC_MIMG || opcode_has(inst->opcode, OPF_INTERPOLATES);
    facts->changes_flow = uop_flow(uops);
    VEC_EACH (op, &uops->ops) {
        bool is_scalar = op->kind == UOP_GET_SCALAR || op->kind == UOP_SET_SCALAR;
        if (is_scalar)
            name_scalars(survey, uops, op);
        if (op->kind == UOP_GET_VECTOR || op->kind == UOP_SET_VECTOR)
            survey->all[ITEM_VECTOR][op->imm].named = true;
        if (op->kind == UOP_SET_SCALAR || op->kind == UOP_SET_VECTOR)
            add_results(facts, uops, op, &survey->shadows[step->wave->index]);
        facts->reads_scc |= op->kind == UOP_GET_SCALAR && op->imm == REG_SCC;
        facts->writes_scc |= op->kind == UOP_SET_SCALAR && op->imm == REG_SCC;
        facts->loose_scc |= op->type == TYPE_MASK;
    }
}

static void learn_reach(Survey *survey, const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    bool is_vector = op->kind == UOP_GET_VECTOR_AT || op->kind == UOP_SET_VECTOR_AT;
    if (is_vector || op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_SET_SCALAR_AT) {
        uint64_t reg = op->imm + step_value(step, uop_arg(uops, op, op->arg_count - 1), 0);
        if (reg < (is_vector ? VGPR_COUNT : REG_EXEC))
            survey->all[is_vector ? ITEM_VECTOR : ITEM_SCALAR][reg].named = true;
    }
    survey->barriers[step->wave->index] += op->kind == UOP_BARRIER;
    if (uop_class(op->kind) != CLASS_MEMORY || op->kind == UOP_IMAGE)
        return;
    survey->subject->uses_gds |= op->access.space == SPACE_GDS;
    if (op->access.space == SPACE_LDS)
        EACH_BIT (lane, step_lanes(step, uop_arg(uops, op, ACCESS_ACTIVE))) {
            uint64_t address = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane);
            survey->lds_end = MAX(survey->lds_end, address + op->access.bytes);
        }
}

static bool survey_step(void *context, const Step *step)
{
    Survey *survey = context;
    Subject *subject = survey->subject;
    size_t index = listing_find(&subject->listing, step->lifted->address);
    survey->left_code = index >= subject->listing.entries.count - 1 ||
                        subject->listing.entries.items[index].pc != step->lifted->address;
    if (survey->left_code)
        return false;
    shadow_step(&survey->shadows[step->wave->index], step, index);
    if (!subject->facts[index].executed)
        learn_instruction(survey, step, &subject->facts[index]);
    VEC_EACH (op, &step->lifted->uops.ops)
        learn_reach(survey, step, op);
    return true;
}

static bool in_same_group(void *context, const Machine *machine, const Wave *wave,
                          const Lifted *lifted)
{
    (void)wave, (void)lifted;
    return machine->group_index == ((const Survey *)context)->group;
}

static void learn_entry(Survey *survey, const Wave *wave)
{
    const Subject *subject = survey->subject;
    for (unsigned kind = 0; kind <= ITEM_BIT; kind++)
        for (unsigned reg = 0; reg < (kind == ITEM_VECTOR ? VECTOR_COUNT : REG_CLOCK); reg++) {
            Register *known = &survey->all[kind][reg];
            if (!survey->group && !wave->index)
                *known = (Register){{kind, reg},
                                    .is_thread_index = kind == ITEM_VECTOR && !reg,
                                    .value = item_value((Item){kind, reg}, wave, 0)};
            EACH_BIT (lane, subject_lanes(subject, wave->index)) {
                uint32_t value = item_value(known->item, wave, lane);
                known->varies |= value != known->value;
                known->is_thread_index &= value == wave->index * subject->target.wave_size + lane;
            }
        }
}

static bool survey_run(Survey *survey, Machine *machine, uint64_t until_step, Error *error)
{
    Subject *subject = survey->subject;
    Observer observer = {.before = in_same_group, .after = survey_step, .context = survey};
    RunPlan plan = {.until_step = until_step, .observers = &observer, .observer_count = 1};
    subject->mode = machine->waves[0].scalar[REG_MODE];
    Stop stop;
    do {
        survey->group = machine->group_index;
        for (unsigned wave = 0; wave < subject->waves; wave++) {
            learn_entry(survey, &machine->waves[wave]);
            survey->shadows[wave] = (Shadow){0};
        }
        stop = machine_run(machine, &plan, error);
        VEC_PUSH(&subject->group_ends, machine->step);
        bool whole = machine->finished || machine->group_index != survey->group;
        for (unsigned wave = 0; whole && wave < subject->waves; wave++)
            subject->barriers_match &= survey->barriers[wave] == survey->barriers[0];
    } while (!survey->left_code && !machine->finished && machine->group_index != survey->group &&
             stop.reason != STOP_FAULT && stop.reason != STOP_INTERRUPTED);
    subject->finished = machine->finished;
    if (stop.reason == STOP_FAULT)
        subject->fault = *error;
    if (survey->left_code)
        return fail(error, ERROR_INPUT,
                    "step %llu is outside the program's instructions, so no probe can follow it",
                    (unsigned long long)machine->step - 1);
    return stop.reason != STOP_INTERRUPTED;
}

// What follows the last instruction that ends a path is padding or data, and stays behind.
static bool list_code(Subject *subject, Error *error)
{
    const Program *program = subject->launch->program;
    const uint8_t *code = program->image.items + program->code_start;
    Listing whole = listing_make(subject->target, code, program->code_size, 0);
    size_t size = program->code_size / 4 * 4;
    VEC_EACH (entry, &whole.entries)
        if (opcode_has(entry->opcode, OPF_END | OPF_JUMP | OPF_BRANCH) &&
            entry->opcode != OP_s_code_end)
            size = entry->pc + entry->size;
    listing_free(&whole);
    Inst first = {OP_s_branch, .simm16 = (int32_t)program->entry / 4},
         last = {.opcode = OP_s_endpgm};
    if (!isa_build(subject->target, &first, error) || !isa_build(subject->target, &last, error))
        return false;
    VEC_APPEND(&subject->code, (const uint8_t *)first.words, first.size);
    VEC_APPEND(&subject->code, code, size);
    VEC_APPEND(&subject->code, (const uint8_t *)last.words, last.size);
    subject->listing = listing_make(subject->target, subject->code.items, subject->code.count,
                                    program_address(program, 0) - first.size);
    subject->facts = alloc_zeroed(subject->listing.entries.count, sizeof(SubjectFacts));
    return true;
}

static void find_loose_flags(Subject *subject)
{
    bool read = false;
    for (size_t i = subject->listing.entries.count; i--;) {
        SubjectFacts *facts = &subject->facts[i];
        facts->loose_scc &= facts->writes_scc && !read;
        for (size_t n = facts->results.count; facts->loose_scc && n--;)
            if (facts->results.items[n].kind == ITEM_SCALAR &&
                facts->results.items[n].reg == REG_SCC)
                VEC_REMOVE(&facts->results, n);
        read = facts->reads_scc || (read && !facts->writes_scc);
    }
}

// The highest run of free registers is left a little clear of the program's, where a stray write
// is likeliest to land. Gives `end` if there's no room.
static unsigned find_spares(const Register *file, unsigned least, unsigned end, unsigned count)
{
    unsigned found = end;
    for (unsigned first = (end - count) / 4 * 4; first >= least; first -= 4) {
        unsigned clear = 0;
        while (clear < count && !file[first + clear].named)
            clear++;
        if (found != end && (clear < count || file[first - 1].named))
            break;
        found = clear == count ? first : found;
    }
    return found;
}

static void keep_registers(Survey *survey, unsigned kind, unsigned end, unsigned spare,
                           unsigned count)
{
    unsigned top = 0;
    for (unsigned reg = 0; reg < end; reg++)
        top = survey->all[kind][reg].named ? reg + 1 : top;
    for (unsigned reg = 0; reg < (kind == ITEM_VECTOR ? VECTOR_COUNT : REG_CLOCK); reg++) {
        const Register *known = &survey->all[kind][reg];
        bool is_near = kind != ITEM_BIT && reg <= top && reg < end && reg - spare >= count;
        bool always = kind == ITEM_BIT ? reg == REG_VCC || reg == REG_EXEC
                                       : kind == ITEM_SCALAR && reg == REG_SCC;
        bool never = kind == ITEM_SCALAR && ((reg | 1) == REG_EXEC + 1 || reg == REG_MODE);
        if ((known->named || is_near || always) && !never)
            VEC_PUSH(&survey->subject->registers, *known);
    }
}

static bool choose_registers(Survey *survey, Error *error)
{
    Subject *subject = survey->subject;
    const Register *exec = &survey->all[ITEM_BIT][REG_EXEC];
    subject->writes_exec |= exec->varies || !exec->value;
    for (unsigned n = 0; n < subject->target.wave_size / 32; n++)
        survey->all[ITEM_SCALAR][REG_VCC + n].named |= survey->all[ITEM_BIT][REG_VCC].named;
    subject->names_vcc = survey->all[ITEM_SCALAR][REG_VCC].named;
    unsigned sgprs = REG_GCN_FLAT_SCRATCH;
    subject->spare_sgpr = find_spares(survey->all[ITEM_SCALAR], USER_SGPRS, sgprs, SPARE_SGPRS);
    subject->spare_vgpr = find_spares(survey->all[ITEM_VECTOR], 4, VGPR_COUNT, SPARE_VGPRS);
    if (subject->spare_sgpr == sgprs || subject->spare_vgpr == VGPR_COUNT)
        return fail(error, ERROR_INPUT,
                    "probes need %d free SGPRs and %d free VGPRs in a row, and this program leaves "
                    "too few; compare fewer steps, with `diverge N`",
                    SPARE_SGPRS, SPARE_VGPRS);
    keep_registers(survey, ITEM_VECTOR, VGPR_COUNT, subject->spare_vgpr, SPARE_VGPRS);
    keep_registers(survey, ITEM_BIT, sgprs, subject->spare_sgpr, SPARE_SGPRS);
    keep_registers(survey, ITEM_SCALAR, sgprs, subject->spare_sgpr, SPARE_SGPRS);
    return true;
}

bool subject_make(Subject *subject, const Launch *launch, uint64_t until_step, Error *error)
{
    *subject = (Subject){.launch = launch,
                         .target = launch->program->target,
                         .threads = launch->threads[0] * launch->threads[1] * launch->threads[2],
                         .waves = launch_waves_per_group(launch),
                         .barriers_match = true};
    Machine *machine = list_code(subject, error) ? machine_create(launch, error) : NULL;
    Survey *survey = NEW(Survey);
    survey->subject = subject;
    bool made = machine && survey_run(survey, machine, until_step, error) &&
                choose_registers(survey, error);
    if (made)
        find_loose_flags(subject);
    subject->lds_words = round_up(MIN(survey->lds_end, launch->lds_bytes), 4) / 4;
    uint64_t copied = 4 * round_up(subject->lds_words, subject->threads);
    subject->lds_bytes = MIN(round_up(copied, LDS_GRANULE), launch->lds_bytes);
    free(survey);
    machine_free(machine);
    return made;
}

void subject_free(Subject *subject)
{
    for (size_t i = 0; subject->facts && i < subject->listing.entries.count; i++)
        VEC_FREE(&subject->facts[i].results);
    free(subject->facts);
    listing_free(&subject->listing);
    VEC_FREE(&subject->code);
    VEC_FREE(&subject->registers);
    VEC_FREE(&subject->group_ends);
}
