// What the loaders share. Each adds to a Program that program_new made, and its caller frees that.
#pragma once

#include "base/bits.h"
#include "base/limits.h"
#include "load/program.h"

typedef struct {
    const char *path;
    const uint8_t *bytes;
    size_t size;
} InputFile;

typedef struct {
    Program *program;
    LoadOptions options; // with what the file has said of its target so far
    Error *error;
} Loader;

// A little-endian number of up to 8 bytes.
static inline uint64_t read_number(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

#define HEX_DIGITS "0123456789abcdefABCDEF"

// Of up to 16 digits.
static inline uint64_t hex_value(const char *digits, size_t length)
{
    char copy[17] = {0};
    memcpy(copy, digits, length);
    return strtoull(copy, NULL, 16);
}

static inline const char *skip_hex_prefix(const char *at)
{
    return at + (at[0] == '0' && (at[1] | 32) == 'x' ? 2 : 0);
}

Program *program_new(Target target);
void program_add_symbol(Program *program, const char *name, size_t length, uint32_t pc);
uint32_t program_add_source_file(Program *program, const char *path);

// A tool that ran in the folder of `source` names files from there. The caller frees the path.
char *path_from_compiler(const char *source, const char *name);
void program_resolve_source_files(Program *program, const char *source);

// Takes the architecture that a kind of file is usually for, unless the user named one.
void loader_assume_arch(Loader *loader, Arch arch);
// Takes the processor that a file states, which must be one of ours and any that the user named.
bool loader_require_arch(Loader *loader, const char *processor);
// Fixes the program's target, or fails if nothing has said what it is.
bool loader_settle_target(Loader *loader);

// These fill in only the image; loader_finish_code then checks it and makes it the code.
bool read_hex(Loader *loader, const char *path, const char *text);
bool read_hex_dump(Loader *loader, const char *path, const char *text);
bool read_objdump_listing(Loader *loader, const char *path, const char *text);
bool read_sharpemu_listing(Loader *loader, const char *path, const char *text);
bool read_binary(Loader *loader, const InputFile *source);
bool loader_finish_code(Loader *loader);

bool is_objdump_listing(const char *text);
bool is_sharpemu_listing(const char *text);
bool is_hex(const char *text); // a dump too
bool is_hex_dump(const char *text);
bool read_shadps4_name(const char *path, Stage *stage, char **fetch_path); // the caller frees it

bool load_elf(Loader *loader, const void *bytes, size_t size);
bool load_assembly(Loader *loader, const AsmLine *lines, size_t count);
bool load_assembly_text(Loader *loader, const char *path, const char *text);
bool load_opencl(Loader *loader, const char *path, const char *text);
