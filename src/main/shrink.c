// `wavestep shrink`.
#include "shrink/shrink.h"

#include "base/file.h"
#include "options.h"

static bool write_result(const char *path, const Shrunk *shrunk, Error *error)
{
    if (!path || !strcmp(path, "-")) {
        fputs(shrunk->script.chars, stdout);
        return true;
    }
    if (!file_write(path, shrunk->script.chars, shrunk->script.length, error))
        return false;
    Styled out = {0};
    styled_printf(&out, ROLE_PLAIN,
                  "%s: %zu instruction%s, %zu lane%s and %zu value%s, after %u trials\n%s\n", path,
                  shrunk->instructions, plural_s(shrunk->instructions), shrunk->lanes,
                  plural_s(shrunk->lanes), shrunk->values, plural_s(shrunk->values), shrunk->trials,
                  shrunk->summary.chars);
    print_styled(stdout, &out);
    styled_free(&out);
    return true;
}

static int run_shrink(const Options *options, Error *error)
{
    Console *console = open_operand(options, error);
    if (!console)
        return 1;
    Shrunk shrunk = {0};
    bool ok = options_check_side(options, &console->session, error) &&
              (shrink(&console->session, &shrunk, error) ||
               error_locate(error, options->operands[0], 0)) &&
              write_result(options->output, &shrunk, error);
    shrunk_free(&shrunk);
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
    "results. The exit status is 1 if the sides agree.",
    run_shrink,
};
