// The table of options, and parsing the command line by it.
#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/limits.h"
#include "cmd/help.h"

typedef struct Option Option;

struct Option {
    const char *name;
    char letter;
    const char *value; // what it's called in help; NULL if it takes none
    bool (*take)(const Option *option, const char *value, Options *options, Error *error);
    size_t field; // the offset in Options
    const char *help;
};

#define FIELD(Type) (*(Type *)((char *)options + option->field))
#define TAKER(name)                                                                                \
    static bool name(const Option *option, const char *value, Options *options, Error *error)

static bool refuse(const Option *option, const char *value, Error *error)
{
    return fail(error, ERROR_INPUT, "--%s takes %s, not '%s'", option->name, option->value, value);
}

TAKER(take_flag)
{
    (void)value, (void)error;
    return FIELD(bool) = true;
}

TAKER(take_string)
{
    (void)error;
    return (FIELD(const char *) = value);
}

TAKER(take_another)
{
    (void)error;
    VEC_PUSH(&FIELD(Strings), alloc_string(value));
    return true;
}

static bool read_count(const char **text, uint64_t *count)
{
    char *end;
    bool digit = isdigit((unsigned char)**text);
    errno = 0;
    *count = strtoull(*text, &end, 10);
    *text = end;
    return digit && !errno;
}

TAKER(take_count)
{
    const char *rest = value;
    return (read_count(&rest, &FIELD(uint64_t)) && !*rest) ||
           fail(error, ERROR_INPUT, "--%s takes a whole number, not '%s'", option->name, value);
}

TAKER(take_seconds)
{
    char *end;
    FIELD(double) = strtod(value, &end);
    return (end > value && !*end && isfinite(FIELD(double)) && FIELD(double) >= 0) ||
           refuse(option, value, error);
}

// The choices are those of the option's help, "a|b|c", in the order of the field's enum.
TAKER(take_choice)
{
    unsigned index = 0;
    for (const char *at = option->value; *at; at += *at == '|', index++) {
        size_t length = strcspn(at, "|");
        if (length == strlen(value) && !strncasecmp(at, value, length)) {
            FIELD(unsigned) = index;
            return true;
        }
        at += length;
    }
    return refuse(option, value, error);
}

TAKER(take_arch)
{
    options->settings.load.arch_given = true;
    return arch_parse(value, &FIELD(Arch), error);
}

TAKER(take_wave)
{
    options->settings.load.wave_given = true;
    FIELD(unsigned) = strcmp(value, "32") ? 64 : 32;
    return !strcmp(value, "32") || !strcmp(value, "64") || refuse(option, value, error);
}

TAKER(take_stage)
{
    options->settings.stage_given = true;
    return stage_parse(value, &FIELD(Stage), error);
}

TAKER(take_shard)
{
    const char *rest = value;
    return (read_count(&rest, &options->shard) && *rest++ == '/' &&
            read_count(&rest, &options->shard_count) && !*rest && options->shard >= 1 &&
            options->shard <= options->shard_count) ||
           fail(error, ERROR_INPUT, "--%s takes I/N, with I from 1 to N, not '%s'", option->name,
                value);
}

#define AT(field) offsetof(Options, field)

static const Option table[] = {
    {"case", 0, "NAME", take_string, AT(case_name),
     "Picks one case of a script. Without it, `run` and `diverge` take every case, and the others "
     "take the "
     "first and say so."},
    {"arch", 0, "ARCH", take_arch, AT(settings.load.target.arch),
     "The guest processor, for a file that doesn't say: `gfx700` (`ps4`), `ps4pro`, `gfx1013` "
     "(`ps5`) or `gfx1030`."},
    {"wave", 0, "32|64", take_wave, AT(settings.load.target.wave_size),
     "The wave's size, for a file that doesn't say. The default is what the code shows, or else "
     "64."},
    {"stage", 0, "STAGE", take_stage, AT(settings.stage),
     "The kind of shader, for a file that doesn't say, such as `vertex` or `pixel`."},
    {"kernel", 0, "NAME", take_string, AT(settings.load.kernel),
     "Picks a kernel of a code object or an OpenCL C file."},
    {"eval", 'e', "COMMAND", take_another, AT(commands),
     "Runs a command after the file's. It may be given many times."},
    {"trust", 0, NULL, take_flag, AT(trust),
     "Lets scripts read any file, write files and start programs."},
    {"allow", 0, "PATH", take_another, AT(allowed),
     "Lets scripts read this file, or those below this folder, besides their own folder's. It may "
     "be given many times."},
    {"gpu", 0, NULL, take_flag, AT(settings.gpu),
     "Whatever a case executes also executes on the device, or all of its program if it never "
     "moves. A divergence fails the case, and each `expect` is checked on both sides. For `run` "
     "and `report`, `--against` implies it. So does `--translator`, but with the SPIR-V "
     "interpreter in the device's place."},
    {"check", 0, NULL, take_flag, AT(settings.check),
     "Whatever a case executes is checked as by `check`, or all of its program if it never moves. "
     "A bug fails the case."},
    {"device", 0, "N|NAME", take_string, AT(device),
     "Picks a Vulkan device, by its number in `wavestep devices` or a part of its name. "
     "`interpreter` is the SPIR-V interpreter, which needs no driver."},
    {"float", 0, "exact|host", take_choice, AT(settings.lowering.floats),
     "Lowers floats to the guest's bits on any device, which is the default, or to the device's "
     "own operations."},
    {"masks", 0, "wave|subgroup|bool", take_choice, AT(settings.lowering.masks),
     "Lowers a lane mask to a real number, which is the default, to a ballot of the device's "
     "subgroup, or to a bool for each lane."},
    {"against", 0, "own|MODULE", take_string, AT(settings.against),
     "Names the other side: wavestep's own SPIR-V, or a module's file. Without it, a dump is "
     "compared with its emulator's module if that lies beside it."},
    {"baseline", 0, "REPORT", take_string, AT(baseline),
     "Holds the verdicts against an earlier JSON report, so that only what is new fails."},
    {"translator", 0, "COMMAND", take_string, AT(settings.translator),
     "Checks another translator in place of wavestep's own. The command speaks the protocol of "
     "wavestep-translator(7). It's split into words at spaces outside quotes, and no shell is "
     "run."},
    {"translator-timeout", 0, "SECONDS", take_seconds, AT(settings.translator_seconds),
     "Calls the translator hung when one request takes longer. The default is 30, and 1 more for "
     "each 8 MiB of guest memory."},
    {"plant", 0, "KIND:OPCODE", take_another, AT(plants),
     "Mistranslates every instruction with this opcode. KIND is `result`, `flag`, `stray`, "
     "`store`, `branch` or `refuse`. It may be given many times."},
    {"format", 0, "text|json|junit", take_choice, AT(format),
     "The form of the report. The default is text."},
    {"output", 'o', "FILE", take_string, AT(output),
     "Where to write. The file appears whole or not at all."},
    {"glsl", 0, NULL, take_flag, AT(glsl), "Writes GLSL in place of SPIR-V."},
    {"jobs", 'j', "N", take_count, AT(jobs),
     "Runs N cases at once. The default is one for each core. The report's order doesn't change."},
    {"filter", 0, "PATTERN", take_string, AT(filter),
     "Takes only the cases whose FILE:NAME holds the pattern, with `*`, `?` and `[...]` as in the "
     "shell."},
    {"shard", 0, "I/N", take_shard, 0,
     "Takes the Ith of N shares of the cases, counting from 1. A case's share depends only on its "
     "name and its file's base name."},
    {"sample", 0, "N", take_count, AT(sample),
     "Takes N of the cases, chosen by `--seed`, before `--shard` divides them."},
    {"seed", 0, "N", take_count, AT(seed),
     "The same seed gives the same choice on any machine. The default is 0."},
    {"skip", 0, "FILE", take_string, AT(skip_list),
     "Skips the cases that the file lists, one to a line as `PATTERN REASON`. The pattern matches "
     "all of a case's name, or the end of its FILE:NAME."},
    {"list", 0, NULL, take_flag, AT(list),
     "Prints the FILE:NAME of each case that would be taken, and runs none."},
    {"verbose", 'v', NULL, take_flag, AT(verbose), "Also names the cases that pass."},
    {"max-steps", 0, "N", take_count, AT(settings.step_limit),
     "Stops a case after N steps; 0 sets no limit. The default is 1000000000, and none in the "
     "debugger."},
    {"timeout", 0, "SECONDS", take_seconds, AT(timeout),
     "Fails a case that takes longer; 0 sets no limit. The default is 600."},
    {"folder", 0, "FOLDER", take_string, AT(folder),
     "Where an audit keeps its scripts and its journal. The default is `wavestep-audit`."},
    {"resume", 0, NULL, take_flag, AT(resume),
     "Carries on the audit whose journal is in the folder. What that has found is kept, unless a "
     "file that the translator's command names has changed."},
    {"plain", 0, NULL, take_flag, AT(plain),
     "Uses a plain prompt and no screen, as when there is no terminal."},
    {"no-start-up", 0, NULL, take_flag, AT(no_start_up), "Leaves out the start-up file."},
    {"manual", 0, "PAGE", take_string, AT(manual),
     "Prints the source of a manual page, with the parts that come from this help brought up to "
     "date."},
    {"completion", 0, "bash|zsh", take_string, AT(completion),
     "Prints a shell's completion script, which `make install` puts in place."},
    {"help", 'h', NULL, take_flag, AT(help), "Prints help, and exits."},
    {"version", 0, NULL, take_flag, AT(version), "Prints the version, and exits."},
};

static bool is_taken_by(const Option *option, const Subcommand *subcommand)
{
    return words_include(subcommand->options, option->name);
}

static bool refuse_unknown(const char *argument, Error *error)
{
    if (optopt > 0 && optopt < 128 && !starts_with(argument, "--"))
        return fail(error, ERROR_INPUT, "there is no option -%c; --help lists them", optopt);
    char *name = alloc_printf("%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        suggestion_offer(&suggestion, table[i].name);
    if (suggestion.best && !strcmp(suggestion.best, name))
        fail(error, ERROR_INPUT, "--%s takes no value", name);
    else if (suggestion.best)
        fail(error, ERROR_INPUT, "there is no option --%s; did you mean --%s?", name,
             suggestion.best);
    else
        fail(error, ERROR_INPUT, "there is no option --%s; --help lists them", name);
    free(name);
    return false;
}

enum { FIRST_CODE = 256 }; // getopt_long's for an option with no letter

static int code_of(const Option *option)
{
    return option->letter ? option->letter : FIRST_CODE + (int)(option - table);
}

static bool take_options(int argc, char **argv, Options *options, bool given[], Error *error)
{
    struct option names[COUNT_OF(table) + 1] = {0};
    char letters[2 * COUNT_OF(table) + 2] = ":", *letter = letters + 1;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        names[i] = (struct option){table[i].name, table[i].value ? required_argument : no_argument,
                                   NULL, code_of(&table[i])};
        if (table[i].letter)
            letter += sprintf(letter, "%c%s", table[i].letter, table[i].value ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        if (code == '?')
            return refuse_unknown(argv[optind - 1], error);
        const Option *option = table;
        while (code_of(option) != (code == ':' ? optopt : code))
            option++;
        if (code == ':')
            return fail(error, ERROR_INPUT, "--%s needs a value: %s", option->name, option->value);
        // Of most options the last one counts, but these would drop cases without a word.
        if (words_include("case filter skip baseline", option->name) && given[option - table])
            return fail(error, ERROR_INPUT, "--%s may be given only once", option->name);
        if (!given[option - table])
            VEC_PUSH(&options->given, option->name);
        given[option - table] = true;
        if (!option->take(option, optarg, options, error))
            return false;
    }
    options->operands = argv + optind;
    options->operand_count = argc - optind;
    return true;
}

static bool take_subcommand(Options *options, const Subcommand **subcommand, Error *error)
{
    *subcommand = subcommands[0];
    if (!options->operand_count)
        return true;
    Suggestion suggestion = {.typed = options->operands[0]};
    for (const Subcommand *const *each = subcommands + 1; *each; each++) {
        suggestion_offer(&suggestion, (*each)->name);
        if (!strcmp((*each)->name, suggestion.typed)) {
            *subcommand = *each;
            options->operands++;
            options->operand_count--;
            return true;
        }
    }
    return !suggestion.best || !access(suggestion.typed, F_OK) ||
           fail(error, ERROR_INPUT, "there is no subcommand or file '%s'; did you mean '%s'?",
                suggestion.typed, suggestion.best);
}

bool options_parse(int argc, char **argv, Options *options, const Subcommand **subcommand,
                   Error *error)
{
    *options = (Options){.settings = {.load.target = {ARCH_DEFAULT, 64}, .step_limit = UINT64_MAX},
                         .timeout = 600,
                         .sample = UINT64_MAX};
    bool given[COUNT_OF(table)] = {0};
    if (!take_options(argc, argv, options, given, error) ||
        !take_subcommand(options, subcommand, error))
        return false;
    const Subcommand *chosen = *subcommand;
    const char *space = *chosen->name ? " " : "";
    if (options->settings.step_limit == UINT64_MAX)
        options->settings.step_limit = chosen == subcommands[0] ? 0 : DEFAULT_STEP_LIMIT;
    if (options->help || options->version)
        return true;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (given[i] && !is_taken_by(&table[i], chosen) && table[i].field != AT(device))
            return fail(error, ERROR_INPUT,
                        "`wavestep%s%s` doesn't take --%s; see `wavestep%s%s --help`", space,
                        chosen->name, table[i].name, space, chosen->name);
    if (!options_check_combinations(options, chosen, error))
        return false;
    // To name the other side of a batch run is to ask for the comparison.
    if (words_include("run report", chosen->name) &&
        option_given_among(options, "against translator")) {
        options->settings.gpu_is_implied = !options->settings.gpu;
        options->settings.gpu = true;
    }
    if (options->operand_count >= chosen->least_operands &&
        options->operand_count <= chosen->most_operands)
        return true;
    return fail(error, ERROR_INPUT, "too %s arguments; usage: wavestep%s%s %s",
                options->operand_count < chosen->least_operands ? "few" : "many", space,
                chosen->name, chosen->usage);
}

void options_free(Options *options)
{
    strings_free(&options->commands);
    strings_free(&options->plants);
    strings_free(&options->allowed);
    VEC_FREE(&options->given);
}

static char *spell(const Option *option)
{
    return option->letter ? alloc_printf("-%c, --%s", option->letter, option->name)
                          : alloc_printf("--%s", option->name);
}

static bool is_listed_for(const Option *option, const Subcommand *subcommand)
{
    return is_taken_by(option, subcommand) || option->field == AT(help) ||
           (option->field == AT(version) && !*subcommand->name);
}

OptionUsages options_taken_by(const Subcommand *subcommand)
{
    OptionUsages usages = {0};
    for (const Option *option = table; option < table + COUNT_OF(table); option++)
        if (is_listed_for(option, subcommand))
            VEC_PUSH(&usages,
                     (OptionUsage){option->name, option->letter, option->value, option->help});
    return usages;
}

void options_explain(const Subcommand *subcommand, Styled *out)
{
    enum { HELP_COLUMN = 24 };
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (!is_listed_for(option, subcommand))
            continue;
        char *name = spell(option);
        styled_printf(out, ROLE_KEY, "  %s", name);
        styled_printf(out, ROLE_PLAIN, "%s%s", option->value ? " " : "",
                      option->value ? option->value : "");
        if (styled_column(out) >= HELP_COLUMN - 1)
            styled_end_line(out);
        styled_add_paragraphs(out, option->help, HELP_COLUMN);
        free(name);
    }
}

void options_write_manual(Text *roff)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        char *name = spell(option);
        roff_add_entry(roff, name, option->value ? option->value : "", option->help);
        free(name);
    }
}
