// Options that would have no effect beside, or without, another. None is passed over in silence.
#include "base/bits.h"
#include "debug/verdict.h"
#include "options.h"

typedef struct {
    const char *subcommands, *option; // names between spaces; NULL for any subcommand
    bool needs;                       // one of the others; if not, it goes with none of them
    const char *others;
    const char *advice;
} Combination;

static const Combination combinations[] = {
    {NULL, "against", false, "translator", "there is one other side"},
    {"run diverge shrink report", "float masks", false, "translator",
     "it shapes only wavestep's own SPIR-V"},
    {"record", "float masks against", true, "gpu eval", "it bears only on what the device runs"},
    {"run diverge shrink report", "translator-timeout", true, "translator trust eval",
     "no translator would be started"},
    {"run diverge", "seed", true, "sample", "for an invented state, use -e 'invent SEED'"},
    {"run diverge audit", "list", false, "format baseline resume", "it only prints names"},
    {"help", "manual", false, "completion", "each prints a file of its own"},
};

bool words_include(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
        if (length && !strncmp(at, word, length) && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

const char *option_given_among(const Options *options, const char *names)
{
    VEC_EACH (given, &options->given)
        if (words_include(names, *given))
            return *given;
    return NULL;
}

bool options_check_combinations(const Options *options, const Subcommand *subcommand, Error *error)
{
    for (const Combination *rule = combinations; rule < combinations + COUNT_OF(combinations);
         rule++) {
        const char *option = option_given_among(options, rule->option);
        const char *other = option_given_among(options, rule->others);
        if (!option || (rule->subcommands && !words_include(rule->subcommands, subcommand->name)))
            continue;
        if (rule->needs && !other)
            return fail(error, ERROR_INPUT, "--%s has no effect without --%.*s: %s", option,
                        (int)strcspn(rule->others, " "), rule->others, rule->advice);
        if (!rule->needs && other)
            return fail(error, ERROR_INPUT, "--%s doesn't go with --%s: %s", option, other,
                        rule->advice);
    }
    return true;
}

static void note_overruled(const Options *options, const char *option, bool differs,
                           const char *taken, Styled *out)
{
    if (differs && option_given_among(options, option))
        styled_printf(out, ROLE_WARNING, "note: --%s is set aside, as the file says %s\n", option,
                      taken);
}

bool options_check_case(const Options *options, const Session *session, Styled *out, Error *error)
{
    const Settings *given = &options->settings;
    const Program *program = session->program;
    Lowering lowering = session->settings.lowering;
    if (!program)
        return true;
    note_overruled(options, "arch", program->target.arch != given->load.target.arch,
                   arch_name(program->target.arch), out);
    note_overruled(options, "wave", program->target.wave_size != given->load.target.wave_size,
                   program->target.wave_size == 32 ? "32" : "64", out);
    note_overruled(options, "stage", session->machine && session->launch.stage != given->stage,
                   stage_name(session->launch.stage), out);
    note_overruled(options, "float", lowering.floats != given->lowering.floats,
                   float_lowering_names[lowering.floats], out);
    note_overruled(options, "masks", lowering.masks != given->lowering.masks,
                   mask_lowering_names[lowering.masks], out);
    const char *kernel = session->source.kernel;
    note_overruled(options, "kernel",
                   kernel && given->load.kernel && strcmp(kernel, given->load.kernel) != 0, kernel,
                   out);
    return !given->load.kernel || session->source.path ||
           fail(error, ERROR_INPUT, "--kernel picks from a file, and this program is in none");
}

bool options_check_side(const Options *options, const Session *session, Error *error)
{
    AgainstKind kind;
    char *side = session_name_side(session, &kind);
    const char *option = option_given_among(options, "float masks");
    bool ok =
        !option || kind == AGAINST_OWN ||
        fail(error, ERROR_INPUT,
             "--%s shapes only wavestep's own SPIR-V, and the other side is %s; leave it out, "
             "or add --against own",
             option, side);
    free(side);
    return ok;
}
