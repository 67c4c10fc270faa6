// Making records of what a search has found.
#include "base/bits.h"
#include "search.h"

void add_note(Search *search, const char *format, ...)
{
    Text note = {0}, *notes = &search->comparison->notes;
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&note, format, arguments);
    va_end(arguments);
    if (!strstr(text_string(notes), note.chars))
        text_printf(notes, "%s\n", note.chars);
    text_free(&note);
}

// Whether the order of lanes or waves, which is the device's to choose, can show in an atomic.
static bool depends_on_order(const Search *search, const StepRecord *record)
{
    const UopList *uops = &record->uops;
    VEC_EACH (op, &uops->ops) {
        if (op->kind != UOP_ATOMIC)
            continue;
        unsigned address = uop_arg(uops, op, ACCESS_ADDRESS);
        uint64_t lanes = wave_pair(record->before, REG_EXEC) & low_bits(uops->wave_size);
        EACH_BIT (lane, lanes)
            EACH_BIT (other, lanes & low_bits(lane))
                if (step_record_value(record, address, lane) ==
                    step_record_value(record, address, other))
                    return true;
        return search->subject.waves > 1;
    }
    return false;
}

static bool is_tolerable(const Search *search, const StepRecord *record,
                         const Divergence *divergence)
{
    return divergence_is_tolerable(record, divergence, true) ||
           (divergence->at.in == IN_VECTOR && divergence->cause != CAUSE_STRAY_WRITE &&
            depends_on_order(search, record));
}

void judge(Search *search, const StepRecord *record, Divergence *divergence)
{
    Divergences *found = &search->comparison->divergences;
    bool known = false, tolerable = is_tolerable(search, record, divergence);
    VEC_EACH (earlier, found)
        known |= earlier->step == divergence->step;
    search->comparison->tolerated += tolerable;
    if (known || tolerable)
        divergence_free(divergence);
    else
        divergences_add(found, divergence);
}

static bool log_opcode(Subject *subject, Opcode opcode)
{
    bool added = false;
    for (size_t i = 0; i < subject->listing.entries.count; i++) {
        SubjectFacts *facts = &subject->facts[i];
        if (subject->listing.entries.items[i].opcode == opcode && facts->executed &&
            !is_taped(facts))
            added = facts->logged = true;
    }
    return added;
}

// A wrong vector result can be replaced with the right one, so that the search goes on to other
// causes. Nothing else can.
static SearchVerdict conclude(Search *search, const StepRecord *record, Divergence *divergence)
{
    bool is_result = divergence->at.in == IN_VECTOR && divergence->at.first < VGPR_COUNT &&
                     divergence->cause != CAUSE_STRAY_WRITE && !divergence->also &&
                     !(divergence->lanes & ~divergence->exec);
    bool goes_on = is_result && log_opcode(&search->subject, record->inst.opcode);
    if (goes_on && is_tolerable(search, record, divergence))
        divergence_free(divergence);
    else
        judge(search, record, divergence);
    search->comparison->steps = record->step + 1;
    return goes_on ? VERDICT_AGAIN : VERDICT_STOP;
}

static bool step_record_at(Search *search, uint64_t step, StepRecord *record, Error *error)
{
    return walk_to(&search->walk, step, error) &&
           (step_record_step(record, search->walk.machine, error) || record->faulted);
}

SearchVerdict blame_register(Search *search, uint64_t step, const WrongRegister *wrong,
                             Error *error)
{
    StepRecord record = {0};
    SearchVerdict verdict = VERDICT_ERROR;
    if (step_record_at(search, step, &record, error)) {
        Wave other = *record.after;
        Divergence divergence;
        wrong_register_apply(wrong, &other);
        verdict = divergence_in_wave(&record, &other, &divergence)
                      ? conclude(search, &record, &divergence)
                      : VERDICT_AGREES;
    }
    step_record_free(&record);
    return verdict;
}

static void describe(const Search *search, const StepRecord *record, const Trial *after,
                     Divergence *divergence)
{
    const Listing *listing = &search->subject.listing;
    Wave other = *record->after;
    trial_apply(after, &other);
    bool went_elsewhere = after->lost_wave == (int)other.index && after->lost_site &&
                          after->lost_site < listing->entries.count;
    if (went_elsewhere)
        other.address = listing->entries.items[after->lost_site].pc;
    if (divergence_in_wave(record, &other, divergence))
        return;
    if (after->words.count) {
        size_t count = 1;
        while (count < after->words.count &&
               after->words.items[count].at.in == after->words.items[0].at.in)
            count++;
        divergence_in_memory(record, after->words.items, count, divergence);
        return;
    }
    divergence_in_outcome(record, step_record_outcome(record), OUTCOME_ENDED, divergence);
    divergence->detail = alloc_string(
        after->lost_wave < 0 ? "another wave's registers change"
        : after->lost_site   ? "lanes run on to the end, and never come to the next instruction"
                             : "lanes stop, and store nothing");
}

SearchVerdict blame_step(Search *search, uint64_t step, const Trial *after, Error *error)
{
    StepRecord record = {0};
    SearchVerdict verdict = VERDICT_ERROR;
    if (step_record_at(search, step, &record, error)) {
        Divergence divergence;
        describe(search, &record, after, &divergence);
        if (step_record_outcome(&record) == OUTCOME_ENDED)
            add_note(search, "Every probe that cuts the program short cured the fault, so it shows "
                             "only at the end. `why` follows a wrong value back.");
        verdict = conclude(search, &record, &divergence);
    }
    step_record_free(&record);
    return verdict;
}

// The entry that a refusal names, or 0.
static size_t entry_refused(const Trial *trial)
{
    const Words *pcs = &trial->probe.pcs;
    size_t index = 0;
    for (size_t i = 1; i + 1 < pcs->count; i++)
        index = pcs->items[i] == trial->module->pc ? i : index;
    return index;
}

// Leaves out ever more of the program's end, to find the instruction without which it translates.
static bool entry_at_fault(Search *search, const Trial *failed, size_t *index, Error *error)
{
    ProbePlan plan = failed->probe.plan;
    size_t good = 1, bad = search->subject.listing.entries.count - 1;
    bool ok = walk_to(&search->walk, search->end, error);
    while (ok && bad - good > 1) {
        Trial trial;
        plan.dropped_from = (good + bad) / 2;
        ok = trial_translate(&trial, &search->bench, &search->walk, plan, error);
        bool fails = ok && (!trial_ran(&trial) ||
                            (failed->module->warning.length && trial.module->warning.length));
        *(fails ? &bad : &good) = plan.dropped_from;
        trial_free(&trial);
    }
    *index = good;
    return ok;
}

// Of an entry of the listing, or for 0 the whole program. Takes `detail`.
static SearchVerdict blame_entry(Search *search, size_t index, Cause cause, char *detail)
{
    const Subject *subject = &search->subject;
    Divergence found = {.step = subject->facts[index].first_step,
                        .at.in = IN_STATUS,
                        .place = alloc_string("translation"),
                        .cause = cause,
                        .detail = detail,
                        .count = 1};
    Text text = {0};
    Inst inst = listing_inst(&subject->listing, index);
    if (index) {
        found.pc = program_pc(subject->launch->program, subject->listing.entries.items[index].pc);
        isa_print(subject->target, &inst, &text);
    } else {
        text_add(&text, "(the whole program)");
    }
    found.instruction = text_take(&text);
    divergences_add(&search->comparison->divergences, &found);
    search->comparison->steps = search->start->step;
    return VERDICT_STOP;
}

SearchVerdict blame_early_end(Search *search, size_t index)
{
    add_note(search,
             "A probe cured the fault: it's gone when the only s_endpgm is the last instruction.");
    return blame_entry(search, index, CAUSE_INVALID_MODULE,
                       alloc_string("it lacks the code behind this instruction"));
}

SearchVerdict blame_probes(Search *search)
{
    return blame_entry(search, 0, CAUSE_PROBES_WRONG,
                       alloc_string("`wavestep audit` tries their instructions one by one."));
}

SearchVerdict blame_translation(Search *search, const Trial *trial, Error *error)
{
    static const Cause causes[] = {
        [FOREIGN_REFUSED] = CAUSE_REFUSED,
        [FOREIGN_CRASHED] = CAUSE_CRASHED,
        [FOREIGN_HUNG] = CAUSE_HUNG,
        [FOREIGN_INVALID_MODULE] = CAUSE_INVALID_MODULE,
        [FOREIGN_DRIVER_FAILED] = CAUSE_DRIVER_FAILED,
    };
    const ForeignModule *module = trial->module;
    if (module->outcome == FOREIGN_DEVICE_LACKS) {
        fail(error, ERROR_DEVICE, "%s", module->message.chars);
        return VERDICT_ERROR;
    }
    size_t index = 0;
    if (trial->probe.plan.alone)
        add_note(search, "The translator fails on the probes alone, with none of the program.");
    else if (module->outcome != FOREIGN_HUNG && module->outcome != FOREIGN_DRIVER_FAILED &&
             !(index = entry_refused(trial)) && !entry_at_fault(search, trial, &index, error))
        return VERDICT_ERROR;
    Text text = {0};
    foreign_module_explain(module, &text);
    return blame_entry(search, index, causes[module->outcome], text_take(&text));
}
