// Shrinking from start to end: the fault, its history, the code, the state, and the script.
#include "shrink/shrink.h"

#include "base/bits.h"
#include "base/file.h"
#include "base/progress.h"
#include "cmd/save.h"
#include "debug/invented.h"
#include "debug/verdict.h"
#include "isa/listing.h"
#include "shrinker.h"

enum { FIRST_REACH = 128, REACH_GROWTH = 8 }; // in steps

#define NOTHING_TO_SHRINK "the sides agree, so there is nothing to shrink"

// As `diverge` does, this goes to the state that shows a fault. Finding one is no failure here.
static bool find_state(Console *console, Error *error)
{
    Styled unseen = {0};
    unsigned failures = console->failures;
    bool ok = console_execute(console, "diverge", &unseen, error);
    console->failures = failures;
    styled_free(&unseen);
    if (console->session.verdict.culprits.count && !progress_interrupted()) {
        error->kind = ERROR_NONE;
        return true;
    }
    return ok && fail(error, ERROR_FAILED, NOTHING_TO_SHRINK);
}

static bool find_fault(Console *console, Error *error)
{
    Session *session = &console->session;
    // Only the first divergence is wanted, and comparing on past a repeated one is slow.
    for (uint64_t step = FIRST_REACH;; step *= REACH_GROWTH) {
        const Comparison *comparison = &session->comparison;
        bool compared = session_diverge(session, step, error);
        if (comparison->divergences.count &&
            comparison->divergences.items->cause == CAUSE_PROBES_WRONG)
            return fail(error, ERROR_FAILED, "%s; `wavestep diverge` says what to try",
                        cause_words(CAUSE_PROBES_WRONG));
        if (comparison->divergences.count || !compared)
            return comparison->divergences.count;
        if (comparison->end != COMPARED_TO_STEP)
            return session_has_other_states(session)
                       ? find_state(console, error) && comparison->divergences.count
                       : fail(error, ERROR_FAILED, NOTHING_TO_SHRINK);
    }
}

static bool branches_alike(Target target, const PastStep *culprit, const Bytes *planted)
{
    Inst insts[2];
    uint64_t targets[2];
    return isa_decode(target, (const uint8_t *)culprit->words, culprit->size, &insts[0]) &&
           isa_decode(target, planted->items, planted->count, &insts[1]) &&
           isa_branch_target(&insts[0], 0, &targets[0]) &&
           isa_branch_target(&insts[1], 0, &targets[1]) && targets[0] == targets[1];
}

static TestCase blank_test_case(const Shrinker *shrinker, const GpuPlan *plan)
{
    const Launch *launch = &shrinker->session->launch;
    Target target = launch->program->target;
    unsigned threads = launch->threads[0] * launch->threads[1] * launch->threads[2];
    bool is_simple = launch->stage == STAGE_PIXEL || launch->stage == STAGE_VERTEX;
    TestCase test_case = {.target = target,
                          .stage = is_simple ? launch->stage : STAGE_COMPUTE,
                          .threads = MIN(threads, target.wave_size),
                          .lowering = plan->lowering};
    for (size_t i = 0; i < plan->override_count; i++)
        if (plan->overrides[i].pc == shrinker->fault->pc)
            test_case.planted = &plan->overrides[i].code;
    return test_case;
}

static void count_parts(const TestCase *test_case, const Session *session, Shrunk *shrunk)
{
    Listing listing =
        listing_make(test_case->target, test_case->code.items, test_case->code.count, 0);
    shrunk->instructions = listing.entries.count;
    listing_free(&listing);
    const Divergence *shown = session->comparison.divergences.items;
    shrunk->lanes = __builtin_popcountll(shown->exec | (shown->per_lane ? shown->lanes : 0));
    shrunk->values = test_case->facts.count;
}

static bool write_script(Shrinker *shrinker, bool as_words, Shrunk *shrunk)
{
    Text set_up = {0}, *script = &shrunk->script;
    test_case_write(&shrinker->best, as_words, &set_up);
    Console *console = show_fault(shrinker, set_up.chars, shrinker->best.culprit);
    if (console) {
        const Session *session = &console->session;
        const Divergence *shown = session->comparison.divergences.items;
        divergence_summary(shown, &shrunk->summary);
        text_printf(script, "# %s\n# To see it: wavestep diverge %sFILE\n%srun\n",
                    shrunk->summary.chars,
                    session->settings.translator ? "--translator COMMAND " : "", set_up.chars);
        write_expectations(shown, session->machine, script);
        count_parts(&shrinker->best, session, shrunk);
        console_free(console);
    }
    text_free(&set_up);
    return console;
}

static bool shrink_fault(Shrinker *shrinker, Shrunk *shrunk)
{
    Error *error = shrinker->error;
    if (!shrink_code(shrinker))
        return !shrinker->stopped &&
               fail(error, ERROR_FAILED,
                    "the fault at pc 0x%llx (%s) does not show in one wave by itself; it may need "
                    "other waves, or be a race",
                    (unsigned long long)shrinker->fault->pc, shrinker->fault->instruction);
    shrink_state(shrinker);
    // Assembly reads better, but there may be no assembler.
    return write_script(shrinker, false, shrunk) || write_script(shrinker, true, shrunk) ||
           (!shrinker->stopped &&
            fail(error, ERROR_FAILED,
                 "the fault comes and goes; the lanes race, or the device is faulty"));
}

static bool shrink_program(Console *console, Shrunk *shrunk, Error *error)
{
    Session *session = &console->session;
    if (!find_fault(console, error))
        return false;
    Shrinker shrinker = {session, session->comparison.divergences.items, .error = error};
    GpuPlan plan;
    bool ok = session_plan(session, UINT64_MAX, &plan, error);
    TestCase *best = &shrinker.best;
    *best = blank_test_case(&shrinker, &plan);
    ok = ok && wave_history_record(session->machine, shrinker.fault, best->planted,
                                   &shrinker.history, error);
    best->planted_follows =
        ok && best->planted &&
        branches_alike(best->target, &VEC_LAST(&shrinker.history.steps), best->planted);
    ok = ok && shrink_fault(&shrinker, shrunk);
    shrunk->trials = shrinker.trials;
    test_case_free(&shrinker.best);
    wave_history_free(&shrinker.history);
    session_plan_free(&plan);
    return ok;
}

static void sum_up(const char *path, const Shrunk *shrunk, Styled *out)
{
    styled_printf(out, ROLE_PLAIN,
                  "%s: %zu instruction%s, %zu lane%s and %zu value%s, after %u trials\n%s\n", path,
                  shrunk->instructions, plural_s(shrunk->instructions), shrunk->lanes,
                  plural_s(shrunk->lanes), shrunk->values, plural_s(shrunk->values), shrunk->trials,
                  shrunk->summary.chars);
}

bool shrink(Console *console, const char *path, Text *script, Styled *out, Error *error)
{
    Shrunk shrunk = {0};
    if (!session_choose_side(&console->session, error))
        return false;
    bool has_module = console->session.module;
    bool ok = has_module
                  ? find_state(console, error) && shrink_for_module(console, path, &shrunk, error)
                  : shrink_program(console, &shrunk, error);
    if (ok && !path)
        text_add(script, shrunk.script.chars);
    else if (ok && (ok = file_write(path, shrunk.script.chars, shrunk.script.length, error)))
        sum_up(path, &shrunk, out);
    if (ok && path && has_module)
        console_warn_of_fence(console, path, out);
    text_free(&shrunk.script);
    text_free(&shrunk.summary);
    return ok;
}
