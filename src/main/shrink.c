// `wavestep shrink`.
#include "shrink/shrink.h"

#include "options.h"

static int run_shrink(const Options *options, Error *error)
{
    Console *console = open_operand(options, error);
    if (!console)
        return 1;
    const char *path =
        options->output && strcmp(options->output, "-") != 0 ? options->output : NULL;
    Text script = {0};
    Styled out = {0};
    bool ok = options_check_side(options, &console->session, error) &&
              (shrink(console, path, &script, &out, error) ||
               error_locate(error, options->operands[0], 0));
    fputs(text_string(&script), stdout);
    print_styled(stdout, &out);
    styled_free(&out);
    text_free(&script);
    close_console(console);
    return !ok;
}

const Subcommand shrink_subcommand = {
    "shrink",
    "FILE [-o OUT.ws]",
    1,
    1,
    CASE_OPTIONS " " LOWERING_OPTIONS " " SIDE_OPTIONS " output max-steps",
    "Cuts the first divergence down to a script that can be shared. It has the few instructions, "
    "lanes and values that still show the fault, in one wave, and `expect` lines with the right "
    "results. A module can't be made anew, so against one the program stays whole, and the script "
    "names both files; it has the few values and threads that still show the fault, and in "
    "comments the code and SPIR-V that lead to it. The exit status is 1 if the sides agree.",
    run_shrink,
};
