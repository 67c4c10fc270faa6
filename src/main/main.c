// The program's entry, and what its subcommands share.
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "foreign/translator.h"
#include "options.h"
#include "samples.h"
#include "shrink/shrink.h"
#include "signals.h"
#include "ui/ui.h"

const Subcommand *const subcommands[] = {
#define SUBCOMMAND(name) &name##_subcommand,
#include "subcommands.def"
#undef SUBCOMMAND
    NULL,
};

void print_styled(FILE *stream, Styled *styled)
{
    Text text = {0};
    styled_finish(styled);
    styled_print(styled, printing_for(fileno(stream)), &text);
    fputs(text_string(&text), stream);
    text_free(&text);
    styled_clear(styled);
}

void print_json(json_t *json)
{
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(json);
}

Console *make_console_on(const Options *options, Device *device)
{
    Settings settings = options->settings;
    settings.device = device;
    Console *console = console_create(&settings);
    console->trust = options->trust;
    console->extra = &options->commands;
    console_add_commands(console, shrink_commands);
    ui_attach(console);
    return console;
}

void drop_console(Console *console)
{
    ui_detach(console);
    console_free(console);
}

Console *make_console(const Options *options)
{
    return make_console_on(options, device_create(options->device));
}

void close_console(Console *console)
{
    Device *device = console->settings.device;
    drop_console(console);
    device_free(device);
}

void note_first_case(const Console *console, const Options *options, Styled *out)
{
    if (!options->case_name && console->cases.count > 1)
        styled_printf(
            out, ROLE_WARNING,
            "note: of the %zu cases of %s, only the first is taken; --case picks another\n",
            console->cases.count, console->path);
}

static bool checks_failed; // in a case that open_operand set up

Console *open_operand(const Options *options, Error *error)
{
    Console *console = make_console(options);
    Styled out = {0};
    bool ok = console_open(console, options->operands[0], options->case_name, &out, error) &&
              console_type_extra(console, &out, error) && session_start(&console->session, error) &&
              options_check_case(options, &console->session, &out, error);
    if (ok && options->hides_conclusion && console->session.program->is_dump &&
        out.lines.count == 1 && !path_is_script(options->operands[0]))
        styled_clear(&out);
    note_first_case(console, options, &out);
    checks_failed |= console->failures;
    if (ok) // what was tried on the way may have left one
        error->kind = ERROR_NONE;
    print_styled(stderr, &out);
    styled_free(&out);
    if (ok)
        return console;
    error_locate(error, options->operands[0], 0);
    close_console(console);
    return NULL;
}

static int report(Error *error)
{
    Styled out = {0};
    fflush(stdout);
    error_locate(error, "wavestep", 0);
    styled_add_error(&out, error);
    print_styled(stderr, &out);
    styled_free(&out);
    return (int)error->kind;
}

// A folder that is named is open to scripts, and the translator is an input.
static bool admit_named(const Options *options, Error *error)
{
    Strings words = {0};
    Error later; // whatever uses them will say what is wrong
    if (options->settings.translator)
        command_split(options->settings.translator, &words, &later);
    VEC_EACH (word, &words)
        file_admit(*word, &later);
    strings_free(&words);
    bool ok = true;
    VEC_EACH (path, &options->allowed)
        ok = ok && fence_allow(*path, error);
    struct stat status;
    for (size_t i = 0; ok && i < options->operand_count; i++)
        if (!stat(options->operands[i], &status) && S_ISDIR(status.st_mode))
            ok = fence_allow(options->operands[i], error);
    return ok;
}

// "samples/NAME" means the program's own wherever there is no such file, so that the manual's
// examples work from any folder.
static int run_with_samples(const Subcommand *subcommand, Options *options, Error *error)
{
    static const char folder[] = "samples";
    Strings found = {0};
    for (size_t i = 0; i < options->operand_count; i++) {
        char **operand = &options->operands[i], *path;
        if (starts_with(*operand, folder) && strcspn(*operand, "/") == strlen(folder) &&
            access(*operand, F_OK) && (path = sample_path(*operand + strlen(folder))))
            VEC_PUSH(&found, *operand = path);
    }
    int status = admit_named(options, error) ? subcommand->run(options, error) : ERROR_INPUT;
    fence_forget_allowed();
    strings_free(&found);
    return status;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");

    Options options;
    const Subcommand *subcommand;
    Error error = {0};
    int status = ERROR_INPUT;
    if (options_parse(argc, argv, &options, &subcommand, &error)) {
        signals_catch(subcommand == &debug_subcommand || subcommand == &learn_subcommand);
        if (options.version)
            status = printf("wavestep %s\n", WAVESTEP_VERSION) < 0;
        else
            status = options.help ? print_usage(subcommand)
                                  : run_with_samples(subcommand, &options, &error);
    }
    options_free(&options);
    status = status ?: checks_failed;
    if (signals_ending() == SIGPIPE) // the reader has seen all that it wants
        signals_obey();
    if (status && error.kind)
        status = report(&error);
    int problem = fflush(stdout) ? errno : 0; // an earlier failure's is long gone
    if (ferror(stdout) && !signals_ending()) {
        fail(&error, ERROR_INPUT, "can't write the output: %s",
             problem ? strerror(problem) : "is the disk full?");
        status = report(&error);
    }
    signals_obey();
    return status;
}
