// Running someone else's translator on a job.
#pragma once

#include "foreign/protocol.h"
#include "gpu/device.h"

typedef struct {
    const char *command; // words, which quotes and backslashes group as a shell's do
    Device *device; // that it's to translate for; NULL for the interpreter, with subgroups as waves
    double patience; // the seconds after which it has hung; 0 for 30
} Translator;

typedef enum {
    FOREIGN_TRANSLATED,
    FOREIGN_REFUSED,
    FOREIGN_CRASHED, // or broke the protocol
    FOREIGN_HUNG,
    FOREIGN_INVALID_MODULE, // so badly that it can't be run
} ForeignOutcome;

// The texts are fit for a terminal.
typedef struct {
    ForeignOutcome outcome;
    Text message; // why there is no module to run, in a line
    int64_t pc;   // of the instruction that was refused, or -1
    Text output;  // what the translator printed
    Words words;
    TranslatorReply reply;
} ForeignModule;

// What goes wrong with the translator or its module is an outcome. These are false only if there is
// no device, the command can't be started, a file can't be written, or the user interrupts.
bool foreign_translate(const Translator *translator, const ForeignJob *job, ForeignModule *module,
                       Error *error);

void foreign_module_free(ForeignModule *module); // after any call of foreign_translate

// The message, then the end of the translator's output, indented. There's no last newline.
void foreign_module_explain(const ForeignModule *module, Text *text);

// Appends the words of a command line. Nothing is expanded.
bool command_split(const char *command, Strings *words, Error *error);
