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
    bool stage_stated, wave_stated; // by the file or its name
    bool from_pc;                   // the form is that of a PC's tool, which favours gfx1030
} Loader;

// What an emulator's name for a file says of it.
typedef struct {
    const char *reason; // "by shadPS4's name"; NULL if the name is no emulator's
    Arch arch;
    Stage stage;
    bool is_part; // it's loaded with another file
} DumpName;

DumpName dump_name(const char *path);
// Each gives the path of a file that lies beside this one, or NULL. The caller frees it.
char *find_fetch_shader(const char *path);
char *find_main_part(const char *prologue);
char *find_prologue(const char *main_part);

// A little-endian number of up to 8 bytes.
static inline uint64_t read_number(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

#define TRAILER_POINTER 0xBEEB03FFU // s_mov_b32 vcc_hi, K: OrbShdr is at byte (K + 1) * 8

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
void program_append(Program *program, const Program *part, const char *label);
// Fills in `data`, by following the code from its start and its symbols. False if a path leaves it.
bool program_find_data(Program *program);
uint32_t program_add_source_file(Program *program, const char *path);

// A tool that ran in the folder of `source` names files from there. The caller frees the path.
char *path_from_compiler(const char *source, const char *name);
void program_resolve_source_files(Program *program, const char *source);

// Takes the architecture that a kind of file is usually for, unless the user named one.
void loader_assume_arch(Loader *loader, Arch arch, const char *reason);
void loader_state_stage(Loader *loader, Stage stage, const char *reason);
void loader_state_wave_size(Loader *loader, unsigned size, const char *reason); // likewise
// Takes the processor that a file states, which must be one of ours and any that the user named.
bool loader_require_arch(Loader *loader, const char *processor);
// Fixes the program's target, or fails if nothing has said what it is.
bool loader_settle_target(Loader *loader);

// These go by the code, where nothing has stated them.
void infer_stage(Loader *loader);
void infer_wave_size(Loader *loader);
bool is_fetch_prologue(const Program *program);
// Adds the fetch shader or the main part that lies beside the file.
bool load_other_part(Loader *loader, const char *path);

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

bool load_elf(Loader *loader, const void *bytes, size_t size);
bool load_assembly(Loader *loader, const AsmLine *lines, size_t count);
bool load_assembly_text(Loader *loader, const char *path, const char *text);
bool load_opencl(Loader *loader, const char *path, const char *text);
