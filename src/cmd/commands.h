// What the files of the command layer share among themselves.
#pragma once

#include "cmd/console.h"
#include "debug/move.h"

// Visits each row of each table.
#define EACH_COMMAND(table, command, console)                                                      \
    VEC_EACH (table, &(console)->tables)                                                           \
        for (const Command *command = table->commands; command->name; command++)

// ---- find.c

size_t word_length(const char *text);                         // of letters, digits, '_' and '-'
const char *usage_keyword(const char *usage, size_t *length); // the next lower-case word, or NULL

// How much of `text` spells the words of `name`, or their beginnings; 0 if it doesn't.
size_t match_name(const char *name, const char *text, bool abbreviated);

// Fills in the call's command and context from the start of `rest`, and moves past the name.
bool find_command(const Console *console, bool abbreviated, Call *call);

// ---- synonyms.c

// A typed command as a script must have it, which the caller frees.
char *spell_out(const Console *console, const char *text);
bool refuse_with_advice(const char *text, Error *error); // false if there's none to give

// ---- call.c

// As call_fail_check, for what the command goes on to show in full. The debugger says no more.
void call_count_failure(Call *call, const char *what, const char *detail);
Names call_names(Call *call);
bool call_scope(Call *call, bool needs_state, Scope *scope);

// ---- console.c

const char *console_keep_name(Console *console, const char *file); // for an Origin
void log_entry_free(LogEntry *entry);

// The rest of a script is written for its own breakpoints, so those that were typed are turned off
// while it runs.
typedef VEC(unsigned) HeldBreakpoints;
HeldBreakpoints hold_breakpoints(Console *console);
void release_breakpoints(Console *console, HeldBreakpoints *held);

// ---- replay.c

// Opens a file, or with NULL starts afresh, and if `keep` is set repeats the set-up and breakpoints
// that the user gave. On an error nothing changes.
bool console_reopen(Call *call, const char *path, const char *case_name, bool keep);

// ---- help.c

void add_lesson_text(Call *call, const char *text); // a paragraph, with `backquotes` round code

typedef struct {
    const char *name, *title, *text;
} HelpTopic;

extern const HelpTopic language_topics[]; // ended by a row with no name

// ---- verdict.c

bool command_diverge(Call *call);
bool command_against(Call *call);
void fail_on_verdict(Call *call, const Verdict *verdict); // if it has a culprit
bool call_may_choose_side(Call *call);                    // if not, it says so, and is no error
void forget_side(Session *session);                       // its translator, and `against`

// ---- verify.c

void note_move(Call *call, uint64_t from); // the command has taken the machine on from that step
bool verify_moves(Call *call);             // --gpu and --check, for those that were noted
bool compare_with_device(Call *call);      // --gpu, for the steps so far
const Machine *device_for_expect(Call *call, bool *ok); // at this step, or NULL

// ---- Between commands.

char *call_buffer_name(Call *call); // a new one; the caller frees it
Target current_target(const Session *session);
bool set_wave_size(Call *call, unsigned size);
bool call_assembly_at(Call *call, uint64_t *pc, Statement *assembly); // "PC ASSEMBLY"
bool call_region(Call *call, Place *place, uint64_t *count);  // PLACE[@COUNT], or a buffer or lds
bool call_typed_values(Call *call, View *view, Bytes *bytes); // TYPE VALUE, or TYPE {VALUE, ...}
bool command_dispatch(Call *call);
bool command_expect(Call *call);
bool command_save(Call *call);

// invent.c. The second is false unless the entry is an `invent`.
bool command_invent(Call *call);
bool save_invented_state(const Console *console, const LogEntry *entry, Text *text);
bool command_reload(Call *call);
const char *breakpoint_noun(const Breakpoint *breakpoint);
bool report_hits(Call *call, const Hits *hits);
void show_displays(Call *call);
void add_formatted(Text *text, uint64_t bits, View view, unsigned width, char format); // as /FORMAT

// ---- position.c

void add_instruction(Session *session, uint64_t address, Styled *out); // "pc 0x10 <label+4>: text"

// These show it as it stood at `step`. The second has only its text, and its source line.
void add_instruction_at(Session *session, uint64_t address, uint64_t step, Styled *out);
void add_bare_instruction(Session *session, uint64_t address, uint64_t step, Styled *out);

void add_pc(const Session *session, uint64_t address, Styled *out);
bool print_instructions(Call *call, uint64_t count); // from the pc that is the next argument
