// --help, `wavestep help`, and the parts of the manual that are made from the same tables.
#include "cmd/help.h"

#include "base/file.h"
#include "base/limits.h"
#include "completion.h"
#include "options.h"

static void add_usage(const Subcommand *subcommand, Styled *out)
{
    styled_printf(out, ROLE_KEY, "wavestep%s%s", *subcommand->name ? " " : "", subcommand->name);
    styled_printf(out, ROLE_PLAIN, "%s%s\n", *subcommand->usage ? " " : "", subcommand->usage);
    styled_add_paragraphs(out, subcommand->help, 4);
}

int print_usage(const Subcommand *subcommand)
{
    Styled out = {0};
    styled_add(&out, ROLE_HEADING, "Usage:\n");
    add_usage(subcommand, &out);
    for (const Subcommand *const *each = subcommands + 1; subcommand == subcommands[0] && *each;
         each++)
        add_usage(*each, &out);
    styled_add(&out, ROLE_HEADING, "\nOptions:\n");
    options_explain(subcommand, &out);
    if (subcommand == subcommands[0])
        styled_add_paragraphs(
            &out,
            "\n`wavestep SUBCOMMAND --help` lists a subcommand's options, and `wavestep help` the "
            "debugger's commands. The exit status is 0 if all held; 1 if a check failed, the guest "
            "faulted or the sides diverged; 2 for bad input or usage; 3 with no usable device; 4 "
            "if a comparison could not be made.",
            0);
    print_styled(stdout, &out);
    styled_free(&out);
    return 0;
}

static void write_subcommands(Text *roff)
{
    for (const Subcommand *const *each = subcommands; *each; each++) {
        char *name = alloc_printf("wavestep%s%s", *(*each)->name ? " " : "", (*each)->name);
        roff_add_entry(roff, name, (*each)->usage, (*each)->help);
        free(name);
    }
}

// Whatever lies between a BEGIN line and the next END line is replaced.
static bool update_page(const char *page, const Console *console, Text *roff, Error *error)
{
    static const char begin[] = ".\\\" BEGIN ", end[] = ".\\\" END";
    for (const char *mark; (mark = strstr(page, begin));) {
        const char *part = mark + strlen(begin), *body = strchrnul(part, '\n');
        text_printf(roff, "%.*s\n", (int)(body - page), page);
        if (starts_with(part, "subcommands"))
            write_subcommands(roff);
        else if (starts_with(part, "options"))
            options_write_manual(roff);
        else if (starts_with(part, "commands"))
            console_write_reference(console, roff);
        else
            return fail(error, ERROR_INPUT, "the parts are subcommands, options and commands");
        if (!(page = strstr(body, end)))
            return fail(error, ERROR_INPUT, "a BEGIN line has no END");
    }
    text_add(roff, page);
    return true;
}

static bool print_page(const char *path, const Console *console, Error *error)
{
    Text page = {0}, roff = {0};
    bool ok = file_read_text(path, LIMIT_FILE_BYTES, &page, error) &&
              update_page(text_string(&page), console, &roff, error);
    if (ok)
        fputs(text_string(&roff), stdout);
    text_free(&page);
    text_free(&roff);
    return ok || error_locate(error, path, 0);
}

static int print_completion(const char *shell, Error *error)
{
    Text script = {0};
    bool ok = completion_write(shell, &script, error);
    fputs(text_string(&script), stdout);
    text_free(&script);
    return !ok;
}

static int run_help(const Options *options, Error *error)
{
    if (options->completion)
        return print_completion(options->completion, error);
    Console *console = make_console(options);
    Text subject = {0};
    Styled out = {0};
    for (size_t i = 0; i < options->operand_count; i++)
        text_printf(&subject, "%s%s", i ? " " : "", options->operands[i]);
    bool ok = options->manual ? print_page(options->manual, console, error)
                              : console_help(console, text_string(&subject), &out, error);
    print_styled(stdout, &out);
    styled_free(&out);
    text_free(&subject);
    close_console(console);
    return !ok;
}

const Subcommand help_subcommand = {
    "help",   "[COMMAND | TOPIC]", 0,
    2,        "manual completion", "Explains the commands of scripts and the prompt.",
    run_help,
};
