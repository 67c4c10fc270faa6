// The command line: subcommands and options, each a row in a table.
#pragma once

#include "cmd/console.h"

typedef enum { REPORT_TEXT, REPORT_JSON, REPORT_JUNIT } ReportFormat;

typedef struct {
    Settings settings; // with no device yet
    const char *device, *case_name, *output, *filter, *skip_list, *baseline;
    Strings commands; // -e's
    Strings plants, allowed;
    unsigned format; // ReportFormat
    bool trust, glsl, list, verbose, no_start_up, plain, help, version;
    uint64_t jobs, sample, seed, shard, shard_count;
    double timeout;
    const char *folder; // of an audit
    bool resume;
    bool hides_conclusion; // of what a program is, since the subcommand says that itself
    const char *manual, *completion;

    VEC(const char *) given; // the long names of the options
    char **operands;
    size_t operand_count;
} Options;

typedef struct {
    const char *name; // "" for the debugger itself
    const char *usage;
    size_t least_operands, most_operands;
    const char *options; // the long names of those that it takes, between spaces
    const char *help;

    // Returns the exit status. Unless that is 0, an `error` that has a kind is printed, and decides
    // it.
    int (*run)(const Options *options, Error *error);
} Subcommand;

// The options of every subcommand that opens a case.
#define CASE_OPTIONS "case arch wave stage kernel trust allow eval"
#define LOWERING_OPTIONS "float masks device"
#define SIDE_OPTIONS "against translator translator-timeout"
#define BATCH_OPTIONS "format jobs filter shard sample seed skip list verbose max-steps timeout"

#define SUBCOMMAND(name) extern const Subcommand name##_subcommand;
#include "subcommands.def"
#undef SUBCOMMAND

extern const Subcommand *const subcommands[]; // ended by NULL; the first is the debugger

bool options_parse(int argc, char **argv, Options *options, const Subcommand **subcommand,
                   Error *error);
void options_free(Options *options);
void options_explain(const Subcommand *subcommand, Styled *out); // those that it takes
void options_write_manual(Text *roff);

typedef struct {
    const char *name;
    char letter;
    const char *value, *help; // `value` is NULL if it takes none
} OptionUsage;

typedef VEC(OptionUsage) OptionUsages;

OptionUsages options_taken_by(const Subcommand *subcommand); // as its --help lists them

// ---- combinations.c

bool words_include(const char *words, const char *word);                   // between spaces
const char *option_given_among(const Options *options, const char *names); // or NULL
bool options_check_combinations(const Options *options, const Subcommand *subcommand, Error *error);

// Once a case is set up: says which options its own lines have set aside.
bool options_check_case(const Options *options, const Session *session, Styled *out, Error *error);
bool options_check_side(const Options *options, const Session *session,
                        Error *error); // for a comparison

// ---- For subcommands, in main.c.

// A console with a device of its own.
Console *make_console(const Options *options);
void close_console(Console *console);

// One that borrows a device.
Console *make_console_on(const Options *options, Device *device);
void drop_console(Console *console);

// A started console with the first operand's case set up, and -e's commands run. Whatever those
// print goes to stderr, and a check of theirs that fails makes the exit status 1. NULL on failure.
Console *open_operand(const Options *options, Error *error);

void note_first_case(const Console *console, const Options *options, Styled *out); // if it has more

void print_styled(FILE *stream, Styled *styled); // and clears it
void print_json(json_t *json);                   // takes it
int print_usage(const Subcommand *subcommand);   // returns 0
