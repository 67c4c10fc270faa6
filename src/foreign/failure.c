// Reports a translation that gave no module to run, at the instruction that caused it.
#include "inquest.h"
#include "isa/encode.h"
#include "isa/listing.h"

// The harness, data and whatever ends or links the code's parts stay.
static bool is_suspect(const Trial *trial, const ListingEntry *entry)
{
    const Program *program = trial->footprint->launch->program;
    int64_t pc = trial_old_pc(trial, (int64_t)entry->pc);
    return pc >= 0 && !program_is_data(program, pc) &&
           !opcode_has(entry->opcode, OPF_END | OPF_JUMP);
}

// With the suspects from the `kept`th on made into s_nop. A failure replaces the one in `first`,
// since a program may have several.
static bool fails_with(const Translator *translator, const Trial *trial, const Listing *listing,
                       size_t kept, bool *fails, ForeignModule *first, Error *error)
{
    Inst nop = {.opcode = OP_s_nop};
    if (!isa_build(listing->target, &nop, error))
        return false;
    ForeignJob job = trial->job;
    job.code.items = alloc_copy(job.code.items, job.code.count);
    size_t seen = 0;
    VEC_EACH (entry, &listing->entries)
        if (is_suspect(trial, entry) && seen++ >= kept)
            for (unsigned at = 0; at + nop.size <= entry->size; at += nop.size)
                memcpy(job.code.items + (entry->pc - listing->start) + at, nop.words, nop.size);
    ForeignModule translated;
    Module *module;
    bool ok = translate_job(translator, &job, &translated, &module, error);
    *fails = translated.outcome != FOREIGN_TRANSLATED;
    module_free(module);
    foreign_module_free(*fails ? first : &translated);
    if (*fails)
        *first = translated;
    free(job.code.items);
    return ok;
}

// Gives the first instruction with which it fails, or -1 if it does with none of them.
static bool bisect(const Translator *translator, const Trial *trial, int64_t *pc,
                   ForeignModule *first, Error *error)
{
    const ForeignJob *job = &trial->job;
    Listing listing =
        listing_make(job->target, job->code.items, job->code.count, trial->launch.program->entry);
    VEC(int64_t) suspects = {0};
    VEC_EACH (entry, &listing.entries)
        if (is_suspect(trial, entry))
            VEC_PUSH(&suspects, trial_old_pc(trial, (int64_t)entry->pc));
    size_t good = 0, bad = suspects.count;
    bool fails, ok = fails_with(translator, trial, &listing, 0, &fails, first, error);
    for (bad = !ok || fails ? 0 : bad; ok && bad - good > 1;) {
        size_t middle = (good + bad) / 2;
        ok = fails_with(translator, trial, &listing, middle, &fails, first, error);
        *(fails ? &bad : &good) = middle;
    }
    *pc = bad ? suspects.items[good] : -1;
    VEC_FREE(&suspects);
    listing_free(&listing);
    return ok;
}

// Takes `detail`.
static Divergence of_whole_program(Cause cause, char *detail)
{
    return (Divergence){.instruction = alloc_string("(the whole program)"),
                        .at.in = IN_STATUS,
                        .place = alloc_string("translation"),
                        .cause = cause,
                        .detail = detail,
                        .count = 1};
}

static void place_at(const Footprint *footprint, int64_t pc, Divergence *divergence)
{
    const Program *program = footprint->launch->program;
    Inst inst;
    Text text = {0};
    program_decode(program, pc, &inst);
    isa_print(program->target, &inst, &text);
    free(divergence->instruction);
    divergence->instruction = text_take(&text);
    divergence->pc = pc;
    uintptr_t first = (uintptr_t)map_get(&footprint->first_steps, program_address(program, pc));
    divergence->step = first ? first - 1 : 0;
}

bool blame_translation(const Translator *translator, const Trial *trial, bool bisects,
                       Divergences *found, Error *error)
{
    static const Cause causes[] = {
        [FOREIGN_REFUSED] = CAUSE_REFUSED,
        [FOREIGN_CRASHED] = CAUSE_CRASHED,
        [FOREIGN_HUNG] = CAUSE_HUNG,
        [FOREIGN_INVALID_MODULE] = CAUSE_INVALID_MODULE,
    };
    const ForeignModule *module = &trial->translated;
    int64_t pc = module->pc >= 0 && module->pc < (int64_t)trial->job.code.count
                     ? trial_old_pc(trial, module->pc + trial->launch.program->entry)
                     : -1;
    ForeignModule first = {0};
    // A module that can be read, and fails only with its reply, would pass for a good one.
    if (pc < 0 && bisects && module->outcome != FOREIGN_HUNG && !trial->module &&
        !bisect(translator, trial, &pc, &first, error)) {
        foreign_module_free(&first);
        return false;
    }
    module = first.outcome && pc >= 0 ? &first : module;
    Text text = {0};
    foreign_module_explain(module, &text);
    VEC_PUSH(found, of_whole_program(causes[module->outcome], text_take(&text)));
    if (pc >= 0)
        place_at(trial->footprint, pc, &VEC_LAST(found));
    foreign_module_free(&first);
    return true;
}

void blame_harness(Divergences *found)
{
    VEC_PUSH(found,
             of_whole_program(CAUSE_PROBES_WRONG,
                              alloc_string("`wavestep audit` tries its instructions one by one.")));
}
