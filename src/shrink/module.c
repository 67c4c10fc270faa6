// Shrinks a fault of a module. That can't be made anew, so the program stays whole, and what is cut
// is the state. A trial counts only if the same instruction is named for the same mistake, as
// surely, and no other is newly blamed.
#include <inttypes.h>

#include "base/bits.h"
#include "base/progress.h"
#include "cmd/save.h"
#include "debug/module.h"
#include "debug/move.h"
#include "script/writer.h"
#include "set_up.h"
#include "shrinker.h"

enum { MOST_TRIALS = 400, QUAD = 4, COMMENT_WIDTH = 96 };

typedef struct {
    Shrinker shrinker;
    SetUp set_up;
    bool *keep;
    char *size; // the `threads` or `groups` line that goes with it; may be empty
    char *deed; // that the whole state shows; NULL until that is known
} ModuleShrinker;

static bool is_same_text(const char *a, const char *b)
{
    return !strcmp(a ?: "", b ?: "");
}

static bool was_blamed(const Verdict *verdict, int64_t pc)
{
    VEC_EACH (culprit, &verdict->culprits)
        if (culprit->pc == pc)
            return true;
    return false;
}

static bool shows_the_fault(const ModuleShrinker *m, const Session *trial)
{
    const Shrinker *shrinker = &m->shrinker;
    const Divergences *found = &trial->comparison.divergences;
    const Divergence *fault = shrinker->fault;
    VEC_EACH (each, found)
        if (!was_blamed(&shrinker->session->verdict, each->pc))
            return false;
    return found->count && found->items->pc == fault->pc &&
           found->items->certainty <= fault->certainty &&
           (!m->deed || is_same_text(found->items->deed, m->deed));
}

static void write_set_up(const ModuleShrinker *m, const SetUp *set_up, const bool *keep, Text *text)
{
    set_up_write(set_up, keep, text);
    text_add(text, m->size);
}

// A console just after the fault, or NULL if it doesn't show.
static Console *try_state(ModuleShrinker *m, const bool *keep)
{
    Shrinker *shrinker = &m->shrinker;
    shrinker->stopped |= !progress_tick("shrinking", shrinker->trials++, 0, shrinker->error);
    const Settings *own = &shrinker->session->settings;
    Console *console =
        console_create(&(Settings){.load = own->load,
                                   .device = own->device,
                                   .step_limit = shrinker->session->pair->step_limit});
    Text script = {0};
    write_set_up(m, &m->set_up, keep, &script);
    text_add(&script, "diverge\n");
    bool shows = !shrinker->stopped && run_trial_script(console, script.chars, true, &(Error){0}) &&
                 shows_the_fault(m, &console->session);
    text_free(&script);
    if (shows)
        return console;
    console_free(console);
    return NULL;
}

static bool still_shows(void *context, const bool *keep)
{
    ModuleShrinker *m = context;
    Console *console = m->shrinker.trials < MOST_TRIALS ? try_state(m, keep) : NULL;
    if (console)
        console_free(console);
    return console;
}

// Takes `line`.
static bool try_size(ModuleShrinker *m, char *line)
{
    char *before = m->size;
    m->size = line;
    bool shows = still_shows(m, m->keep);
    free(shows ? before : line);
    m->size = shows ? line : before;
    return shows;
}

// A compute module has its group's size compiled in.
static void shrink_size(ModuleShrinker *m)
{
    const Launch *launch = &m->shrinker.session->launch;
    unsigned threads = launch->threads[0] * launch->threads[1] * launch->threads[2];
    if (launch_group_count(launch) > 1)
        try_size(m, alloc_string("groups 1\n"));
    unsigned fewer = launch->stage == STAGE_PIXEL ? QUAD : 1;
    while (launch->stage != STAGE_COMPUTE && fewer < threads &&
           !try_size(m, alloc_printf("%sthreads %u\n", m->size, fewer)))
        fewer *= 2;
}

static void round_floats(ModuleShrinker *m)
{
    for (size_t i = 0; i < m->set_up.count; i++) {
        char **value = &m->set_up.items[i].value, *exact = *value, *end = NULL;
        double real = m->keep[i] && strchr(exact, '.') ? strtod(exact, &end) : 0;
        if (!end || *end || strchr(exact, 'e'))
            continue;
        char *round = *value = alloc_printf("%.1f", real);
        bool is_better = strlen(round) < strlen(exact) && still_shows(m, m->keep);
        *value = is_better ? round : exact;
        free(is_better ? exact : round);
    }
}

// One state may fit another mistake as well as the one that all the states point to.
static bool cut_state(ModuleShrinker *m)
{
    Console *whole = try_state(m, m->keep);
    if (!whole)
        return false;
    m->deed = alloc_string(whole->session.comparison.divergences.items->deed ?: "");
    console_free(whole);
    shrink_size(m);
    minimise(&m->shrinker, m->keep, m->set_up.count, still_shows, m);
    round_floats(m);
    return true;
}

// ---- The script.

static void add_query(Console *console, const char *heading, char *command, Text *script)
{
    Styled out = {0};
    console->columns = COMMENT_WIDTH;
    if (console_query(console, command, &out, &(Error){0}) && heading)
        text_printf(script, "\n# %s\n", heading);
    for (size_t line = 0, length; heading && line < out.lines.count; line++) {
        const char *chars = styled_line_text(&out, line, &length);
        text_printf(script, "#   %.*s\n", (int)length, chars);
    }
    styled_free(&out);
    free(command);
}

// The guest's code that leads to the fault, and the module's for it, with one lane's values.
static void write_slice(Console *console, Text *script)
{
    const Divergence *fault = console->session.comparison.divergences.items;
    if (fault->lanes)
        add_query(console, NULL, alloc_printf("lane %d", __builtin_ctzll(fault->lanes)), script);
    if (fault->at.in < IN_PC && fault->certainty != CERTAINTY_GUESS)
        add_query(console,
                  "What the guest computes there:", alloc_printf("why %s depth 3", fault->place),
                  script);
    add_query(console, "What the module does:", alloc_printf("spirv *%" PRId64, fault->pc), script);
    if (fault->effect)
        text_printf(script, "#   so %s\n", fault->effect);
}

// The right value of an output that the module gets wrong.
static void write_expectation(Session *session, Text *script)
{
    if (!session_goto(session, UINT64_MAX, &(Error){0}))
        return;
    const Machine *machine = session->machine;
    ScriptWriter writer = {script, machine->context.target, .declared = *machine->launch};
    Scope scope = scope_of(machine, 0, NO_LANE);
    VEC_EACH (output, &session->pair->states.items->wrong) {
        bool is_export = output->kind == OUTPUT_EXPORT && output->is_placed &&
                         output->invocation < writer.target.wave_size;
        Place place = {{IN_MEMORY, output->where, 4}, VIEW_U32, NO_LANE};
        if (is_export)
            place = (Place){{IN_VECTOR, output->where, 1}, VIEW_NONE, (int)output->invocation};
        uint64_t value;
        if ((is_export || output->kind == OUTPUT_MEMORY) &&
            place_read(&place, &scope, &value, &(Error){0})) {
            script_expect(&writer, place.at, place.lane, value, NULL);
            return;
        }
    }
}

static void write_script(ModuleShrinker *m, Console *trial, SetUp *named, Shrunk *shrunk)
{
    Session *session = &trial->session;
    Text slice = {0}, *script = &shrunk->script;
    divergence_summary(session->comparison.divergences.items, &shrunk->summary);
    text_printf(
        script,
        "# %s\n# To see it: wavestep diverge FILE\n"
        "# The program and the module are whole, in their own files. The state is cut down.\n",
        shrunk->summary.chars);
    const Divergence *fault = m->shrinker.fault;
    if (!is_same_text(fault->deed, m->deed))
        text_printf(script, "# The mistake that is named below fits this state. Over all states, %s %s.\n",
                    fault->computed_as ? "the module computes this as" : "it",
                    fault->computed_as ?: fault->deed ?: "is not known");
    for (size_t i = 0; i < named->count; i++) {
        shrunk->values += m->keep[i];
        free(named->items[i].value); // the two differ only in their paths, and in what was rounded
        named->items[i].value =
            m->set_up.items[i].value ? alloc_string(m->set_up.items[i].value) : NULL;
    }
    write_set_up(m, named, m->keep, script);
    write_slice(trial, &slice);
    text_add(script, "run\n");
    write_expectation(session, script);
    text_add(script, text_string(&slice));
    text_free(&slice);
    const uint32_t *threads = session->launch.threads;
    shrunk->instructions = program_instruction_count(session->program);
    shrunk->lanes = launch_group_count(&session->launch) * threads[0] * threads[1] * threads[2];
}

static SetUp read_set_up(const Console *console, const char *path)
{
    Text text = {0};
    console_write_log(console, path, LOG_SET_UP, &text);
    SetUp set_up = set_up_read(text_string(&text));
    text_free(&text);
    return set_up;
}

bool shrink_for_module(Console *console, const char *path, Shrunk *shrunk, Error *error)
{
    Session *session = &console->session;
    if (!session->comparison.divergences.count || !session->pair)
        return fail(
            error, ERROR_FAILED,
            "the module differs only on the device, and shrinking uses the SPIR-V interpreter");
    ModuleShrinker m = {{session, session->comparison.divergences.items, .error = error},
                        read_set_up(console, NULL),
                        .size = alloc_string("")};
    m.keep = alloc_zeroed(m.set_up.count + 1, sizeof *m.keep);
    for (size_t i = 0; i < m.set_up.count; i++)
        m.keep[i] = m.set_up.items[i].value;
    Console *trial = cut_state(&m) ? try_state(&m, m.keep) : NULL;
    if (trial) {
        SetUp named = read_set_up(console, path ?: "-");
        write_script(&m, trial, &named, shrunk);
        set_up_free(&named);
        console_free(trial);
    } else if (!m.shrinker.stopped) {
        fail(error, ERROR_FAILED,
             "the fault at pc 0x%" PRIx64 " is not named so from this state alone, as it takes "
             "several to tell; `save FILE` writes the state whole",
             m.shrinker.fault->pc);
    }
    shrunk->trials = m.shrinker.trials;
    set_up_free(&m.set_up);
    free(m.keep);
    free(m.size);
    free(m.deed);
    return trial;
}
