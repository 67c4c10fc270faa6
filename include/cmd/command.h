// What a command is, and what it's given.
//
// To add one, write its function and a row in its topic's table; a new table also needs a line in
// cmd/tables.def. `help`, completion and the manual all come from the rows.
#pragma once

#include "debug/session.h"
#include "view/styled.h"

typedef struct Console Console;
typedef struct Command Command;

typedef struct {
    Console *console;
    Session *session;
    const Command *command;
    void *context;    // of the command's table
    const char *rest; // the arguments not yet taken, with no comment
    Origin origin;
    Styled *out;
    Error *error;
} Call;

enum {
    COMMAND_SET_UP = 1 << 0,  // only before the first step; the machine is dropped first
    COMMAND_STARTS = 1 << 1,  // the session is started first
    COMMAND_TRUSTED = 1 << 2, // writes a file or starts a program, so a script needs --trust
    COMMAND_REPEATS = 1 << 3, // an empty line at the prompt runs it again
    COMMAND_UNSAVED = 1 << 4, // `save` leaves it out
    COMMAND_KEPT = 1 << 5,    // `reload` runs it again, as it does set-up
    COMMAND_RAW = 1 << 6,     // takes free text, in which a brace opens no list
    COMMAND_LOWERS = 1 << 7,  // what it does depends on `float` and `masks`
};

typedef enum {
    COMPLETE_NOTHING,
    COMPLETE_FILE,
    COMPLETE_PLACE,
    COMPLETE_LOCATION,
    COMPLETE_COMMAND,
    COMPLETE_OPCODE,
    COMPLETE_CASE,
    COMPLETE_USAGE, // the lower-case words of `usage`
} Completion;

// Arguments that the function leaves in `rest` are an error.
struct Command {
    const char *name;  // one word, or two as in "info waves"
    const char *usage; // of the arguments: "NAME BYTES [at ADDRESS]"
    bool (*run)(Call *call);
    unsigned flags;
    Completion completion;
    const char *help;    // a short first sentence, then any more; `backquotes` mark what is typed
    const char *aliases; // separated by spaces; may be NULL
};

typedef struct {
    const char *topic, *title; // "moving", "Moving through a run"
    const Command *commands;   // ended by a row with no name
    void *context;
} CommandTable;

#define TABLE(name) extern const CommandTable name##_commands;
#include "cmd/tables.def"
#undef TABLE

// ---- Taking arguments. Each skips spaces; a failure fills in the call's error.

bool call_at_end(Call *call);
bool call_end(Call *call);                           // fails unless all have been taken
bool call_accept_sign(Call *call, const char *sign); // as call_accept, for "=" or ","
bool call_accept(Call *call, const char *keyword);   // takes it, in any case, if it comes next
const char *call_take_rest(Call *call);
bool call_usage(Call *call, const char *format, ...) // fails, and adds the command's usage
    __attribute__((format(printf, 2, 3)));

// `what` names the argument in messages. The caller frees these strings; NULL on failure.
char *call_word(Call *call, const char *what); // up to a space, or "in quotes"
// Relative to the script. Without quotes it runs to the end, or to a lower-case word of the usage.
char *call_path(Call *call, const char *what);

// One of `choices`, which ends with NULL.
bool call_choice(Call *call, const char *what, const char *const choices[], unsigned *index);

// An expression. It starts the session if it reads any state.
bool call_number(Call *call, const char *what, Number *number);
bool call_integer(Call *call, const char *what, uint64_t least, uint64_t most, uint64_t *value);
bool call_place(Call *call, Place *place); // starts the session

// What COMMAND_TRUSTED and COMMAND_SET_UP do, for a command of which only some forms need it.
bool call_check_trust(Call *call);
bool call_change_set_up(Call *call);
