// LLVM's programs, run as children, with their output cached by content.
#pragma once

#include "base/text.h"
#include "base/vec.h"

typedef enum {
    TOOL_ASSEMBLER,
    TOOL_COMPILER,
    TOOL_LIBRARY_COMPILER, // the clang that reads the device libraries' bitcode
    TOOL_LINKER,
} Tool;

// Where ROCm's device libraries are installed, or NULL.
const char *device_library_folder(void);

char *
find_program(const char *name); // a path, or a name on PATH; NULL if absent; the caller frees it

typedef struct Build Build;

// One file made by one or more tools.
struct Build {
    Tool tool;          // the one whose version decides the output
    const char *key;    // all that the output depends on, but for `includes`; NULL not to cache it
    const char *source; // the file that `includes` are relative to
    // Leaves the output at `output_path`. `folder` is empty and lasts as long as the call.
    bool (*make)(Build *build, const char *folder, const char *output_path, Error *error);
    void *context;
    Strings includes; // `make` names the other files that the tools read
};

// Appends the output, from the cache or else by `make`.
bool build_output(Build *build, Bytes *output, Error *error);

// `arguments` ends with NULL. When the tool runs and refuses its input, `complaint` is what it
// said.
bool tool_run(Tool tool, const char *const arguments[], const char *folder, Text *complaint,
              Error *error);

// The same, but with the file `input` as standard input, and assembly can include nothing.
bool tool_run_sealed(Tool tool, const char *const arguments[], const char *folder,
                     const char *input, Text *complaint, Error *error);

// Whether a sealed tool's complaint is that it was to include a file.
bool complains_of_include(const char *complaint);

typedef struct {
    char file[512];
    unsigned line;
    const char *message; // up to the end of its line
} Diagnostic;

// Finds the next "FILE:LINE:COLUMN: KIND: MESSAGE" in a complaint, and moves `at` past it.
bool next_diagnostic(const char **at, const char *kind, Diagnostic *diagnostic);
