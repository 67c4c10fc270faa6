// `wavestep [FILE]`: the screen, or with no terminal a line debugger on stdin.
#include <poll.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/progress.h"
#include "learn.h"
#include "signals.h"
#include "ui/ui.h"

// Prints what a command wrote, and then its error. Returns the worse of the two statuses.
static int flush(Styled *out, const Error *error, int status)
{
    print_styled(stdout, out);
    fflush(stdout);
    if (!error)
        return status;
    styled_add_error(out, error);
    print_styled(stderr, out);
    return MAX(status, (int)error->kind);
}

// A terminal that isn't the controlling one goes with no SIGHUP.
static void stop_if_unwatched(void *context, const char *what, uint64_t done, uint64_t total)
{
    (void)context, (void)what, (void)done, (void)total;
    if (poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) > 0)
        progress_interrupt();
}

// An error doesn't end it, but the exit status remembers the worst.
static int debug_by_line(Console *console, Styled *out)
{
    int status = flush(out, NULL, console_start_up(console, out) ? 0 : ERROR_INPUT);
    bool prompts = isatty(STDIN_FILENO);
    progress_listen(prompts ? stop_if_unwatched : NULL, NULL);
    char *line = NULL;
    size_t capacity = 0;
    Error error;
    for (unsigned number = 1; !console->quit && !ferror(stdout) && !signals_ending(); number++) {
        if (prompts)
            fputs(console->typed.text.length ? "> " : "(wavestep) ", stderr);
        ssize_t length = getline(&line, &capacity, stdin);
        if (length < 0)
            break;
        // Only a person means an empty line as "again"; in a lesson it turns the page.
        if (!prompts && !console->lesson.guided && !line[strspn(line, " \t\r\n")])
            continue;
        progress_reset(0);
        Text text = {0};
        bool ok = text_decode(line, length, &text, &error) &&
                  console_type(console, text_string(&text), out, &error);
        text_free(&text);
        if (!ok && !prompts)
            error_locate(&error, "stdin", number);
        status = flush(out, ok ? NULL : &error, status);
    }
    free(line);
    status = flush(out, console_end_input(console, &error) ? NULL : &error, status);
    return prompts ? 0 : MAX(status, console->failures ? ERROR_FAILED : 0);
}

// Before the screen is up, and in the line debugger.
static bool ask_by_line(void *context, const char *question)
{
    (void)context;
    Styled out = {0};
    styled_printf(&out, ROLE_WARNING, "%s\n", question);
    print_styled(stderr, &out);
    styled_free(&out);
    fputs("Allow that? [y/N] ", stderr);
    char *line = NULL;
    size_t capacity = 0;
    bool yes = getline(&line, &capacity, stdin) > 0 && (*line == 'y' || *line == 'Y');
    free(line);
    return yes;
}

static int run_debugger(const Options *given, Error *error)
{
    if (given->case_name && !given->operand_count)
        return !fail(error, ERROR_INPUT, "--case picks from a script; name one");
    Options options = *given;
    options.settings.history = true;
    Console *console = make_console(&options);
    char *start_up =
        options.no_start_up ? NULL : path_in_user_folder(FOLDER_CONFIG, "init.ws", false);
    console->start_up = start_up;
    console->on_lesson_end = note_lesson_done;
    const char *terminal = getenv("TERM");
    bool screen = !options.plain && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && terminal &&
                  strcmp(terminal, "dumb") != 0;

    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO))
        fence_ask_with(ask_by_line, NULL);
    Styled out = {0}, notes = {0};
    int status = ERROR_INPUT;
    if (!options.operand_count ||
        (console_open(console, options.operands[0], options.case_name, &out, error) &&
         options_check_case(&options, &console->session, &out, error))) {
        error->kind = ERROR_NONE;
        if (!screen)
            note_first_case(console, &options, &notes);
        print_styled(stderr, &notes);
        status = screen ? ui_main(console, &out) : debug_by_line(console, &out);
    }
    styled_free(&notes);
    styled_free(&out);
    close_console(console);
    free(start_up);
    return status;
}

const Subcommand debug_subcommand = {
    "",
    "[OPTION]... [FILE]",
    0,
    1,
    CASE_OPTIONS " " LOWERING_OPTIONS " " SIDE_OPTIONS " gpu check max-steps plain no-start-up",
    "Opens the debugger on a script, a trace or a program. A script stops before its first `run`. "
    "With no terminal it reads commands from standard input.",
    run_debugger,
};
