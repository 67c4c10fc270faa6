// A trial runs the very script that would be written, so what is written is what was seen to fail.
#include "base/bits.h"
#include "base/progress.h"
#include "debug/move.h"
#include "shrinker.h"

enum { MOST_TRIAL_STEPS = 100000 };

bool run_trial_script(Console *console, const char *script, bool trusted, Error *error)
{
    Styled unseen = {0};
    StatementReader reader = {0};
    bool ok = true;
    for (const char *at = script; ok && *at; at += strcspn(at, "\n") + 1) {
        if (!reader_add_line(&reader, at, strcspn(at, "\n")))
            continue;
        Statement statement = {text_take(&reader.text), {.file = "the trial", .trusted = trusted}};
        ok = console_run(console, &statement, &unseen, error);
        free(statement.text);
    }
    text_free(&reader.text);
    styled_free(&unseen);
    return ok;
}

static bool is_the_fault(const Shrinker *shrinker, const Divergences *found, uint64_t pc)
{
    return found->count && found->items->pc == (int64_t)pc &&
           found->items->cause == shrinker->fault->cause &&
           found->items->at.in == shrinker->fault->at.in;
}

Console *show_fault(Shrinker *shrinker, const char *script, uint64_t pc)
{
    shrinker->stopped =
        shrinker->stopped || !progress_tick("shrinking", shrinker->trials, 0, shrinker->error);
    if (shrinker->stopped)
        return NULL;
    const Settings *own = &shrinker->session->settings;
    Console *console = console_create(&(Settings){.load.target = shrinker->best.target,
                                                  .device = own->device,
                                                  .translator = own->translator,
                                                  .translator_seconds = own->translator_seconds,
                                                  .step_limit = MOST_TRIAL_STEPS});
    Session *session = &console->session;
    // Most cuts that break the program show on the interpreter, which spares a compile.
    Error error;
    if (run_trial_script(console, script, false, &error) &&
        session_goto(session, UINT64_MAX, &error)) {
        shrinker->trials++;
        session_diverge(session, UINT64_MAX, &error);
        if (is_the_fault(shrinker, &session->comparison.divergences, pc))
            return console;
    }
    console_free(console);
    return NULL;
}

bool try_test_case(Shrinker *shrinker, TestCase test_case)
{
    Text script = {0};
    test_case_tidy(&test_case);
    test_case_write(&test_case, true, &script);
    Console *console = show_fault(shrinker, script.chars, test_case.culprit);
    text_free(&script);
    if (!console) {
        test_case_free(&test_case);
        return false;
    }
    test_case_free(&shrinker->best);
    shrinker->best = test_case;
    shrinker->lanes = console->session.comparison.divergences.items->lanes;
    console_free(console);
    return true;
}

void minimise(Shrinker *shrinker, bool *keep, size_t count, Works *works, void *context)
{
    size_t *run = alloc_zeroed(count + 1, sizeof *run), kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += keep[i];
    for (size_t length = kept; length && !shrinker->stopped;) {
        for (size_t next = 0; next < count && !shrinker->stopped;) {
            size_t taken = 0;
            for (; next < count && taken < length; next++)
                if (keep[next])
                    keep[run[taken++] = next] = false;
            if (taken && works(context, keep))
                kept -= taken;
            else
                while (taken)
                    keep[run[--taken]] = true;
        }
        length = length == 1 ? 0 : (MIN(length, kept) + 1) / 2;
    }
    free(run);
}
