// Putting guest code through someone else's translator, and running what comes back.
//
//     ForeignJob job = foreign_job(target);      // then its code, user SGPRs, shape and memory
//     ForeignModule module;
//     if (foreign_translate(&translator, &job, &module, error) &&
//         foreign_dispatch(&translator, &module, &job, error) && module.outcome == FOREIGN_RAN)
//         ...                                    // job.memory is as the device left it
//     foreign_module_free(&module);
#pragma once

#include "foreign/protocol.h"
#include "gpu/compute.h"

typedef struct {
    const char *command; // words, which quotes and backslashes group as a shell's do
    Device *device; // that it's to translate for; NULL for the interpreter, with subgroups as waves
    double patience; // the seconds after which it has hung; 0 for 30
} Translator;

typedef enum {
    FOREIGN_RAN, // or, before a dispatch, is ready to
    FOREIGN_REFUSED,
    FOREIGN_CRASHED, // or broke the protocol
    FOREIGN_HUNG,
    FOREIGN_INVALID_MODULE, // it's no SPIR-V, or it's invalid and the driver failed on it too
    FOREIGN_DEVICE_LACKS,   // a feature or limit that the module needs
    FOREIGN_DRIVER_FAILED,  // a valid module crashed or hung the driver, or never ended
} ForeignOutcome;

const char *foreign_outcome_name(ForeignOutcome outcome); // "ran", "refused", "invalid-module"

// The texts are fit for a terminal.
typedef struct {
    ForeignOutcome outcome;
    Text message; // why it did not run, in a line
    int64_t pc;   // of the instruction that was refused, or -1
    Text output;  // what the translator printed
    Words words;
    TranslatorReply reply;

    // As in a Shader, for a module that came from elsewhere. They are borrowed.
    const char *entry;
    const SpecConstant *constants;
    size_t constant_count;
} ForeignModule;

// What goes wrong with the translator or its module is an outcome. These are false only if there is
// no device, the command can't be started, a file can't be written, or the user interrupts.
bool foreign_translate(const Translator *translator, const ForeignJob *job, ForeignModule *module,
                       Error *error);

// Runs the module on the job's memory, and leaves the results there. Call it again at will, with
// other contents in the same regions; but a translator may have built in descriptors that it found
// there. It does nothing unless the outcome is FOREIGN_RAN, and may change that.
bool foreign_dispatch(const Translator *translator, ForeignModule *module, ForeignJob *job,
                      Error *error);

// Fails with ERROR_DEVICE, naming the first that it lacks.
bool device_has_features(const DeviceInfo *info, const Strings *features, Error *error);

void foreign_module_free(ForeignModule *module); // after any call of foreign_translate

// The message, then the end of the translator's output, indented. There's no last newline.
void foreign_module_explain(const ForeignModule *module, Text *text);

// Appends the words of a command line. Nothing is expanded.
bool command_split(const char *command, Strings *words, Error *error);
