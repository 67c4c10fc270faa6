// What the loaders share. Each adds to a Program that program_new made, and its caller frees that.
#pragma once

#include "base/bits.h"
#include "base/limits.h"
#include "load/survey.h"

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
    Arch favoured_arch;             // by the file's name or form, unless the code is another's
    const char *favoured_reason;    // NULL if none is
    unsigned hinted_wave_size;      // by a module beside it, for code that shows none; or 0
} Loader;

// What an emulator's name for a file says of it.
typedef struct {
    const char *reason; // "by shadPS4's name"; NULL if the name is no emulator's
    Arch arch;
    Stage stage;
    bool is_part; // it's loaded with another file
} DumpName;

DumpName dump_name(const char *path);
bool path_has_ending(const char *path, const char *const *endings); // in any case; NULL ends them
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

// What each kind of file is usually for.
#define ARCH_OF_PS4 ARCH_GFX700
#define ARCH_OF_PS5 ARCH_GFX1013
#define ARCH_OF_PC ARCH_GFX1030

enum { REPEATED_MIB_MAX = 1 }; // that a listing may stand for without spelling it out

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
// Fills in `data` and `survey`, by following the code from its start and its symbols. False if a
// path leaves it.
bool program_find_data(Program *program);
// Adds a capture's memory, once the image is whole. Merge it when it is all there.
void program_add_captured(Program *program, uint64_t address, const uint8_t *bytes, size_t size);
void program_merge_captured(Program *program);
uint32_t program_add_source_file(Program *program, const char *path);

// A tool that ran in the folder of `source` names files from there. The caller frees the path.
char *path_from_compiler(const char *source, const char *name);
void program_resolve_source_files(Program *program, const char *source);

// Takes the architecture that a kind of file is usually for, unless the user named one.
void loader_assume_arch(Loader *loader, Arch arch, const char *reason);
void loader_favour_arch(Loader *loader, Arch arch, const char *reason);
void loader_state_stage(Loader *loader, Stage stage, const char *reason);
void loader_state_wave_size(Loader *loader, unsigned size, const char *reason); // likewise
// Takes the processor that a file states, which must be one of ours and any that the user named.
bool loader_require_arch(Loader *loader, const char *processor);
// Fixes the program's target, or fails if nothing has said what it is.
bool loader_settle_target(Loader *loader);

// These go by the code, where nothing has stated them.
void infer_arch(Loader *loader);
void infer_wave_size(Loader *loader);
bool opens_as_ps5_shader(const uint8_t *code);
bool check_arch(Program *program, const Survey *survey, Error *error);
// Adds the fetch shader or the main part that lies beside the file.
bool load_other_part(Loader *loader, const char *path);

// One of the programs that a file holds.
typedef struct {
    char *name;
    unsigned line;
    Bytes bytes;
} Choice;

typedef VEC(Choice) Choices;

Bytes *choices_add(Choices *choices, unsigned line, char *name); // takes the name
void choices_free(Choices *choices);
const Choice *loader_choose(Loader *loader, const Choices *choices); // by the `kernel` option
bool loader_choose_code(Loader *loader, Choices *choices); // makes it the image, and frees them

// These fill in only the image; loader_finish_code then checks it and makes it the code.
bool read_hex(Loader *loader, const char *path, const char *text);
bool read_hex_dump(Loader *loader, const char *path, const char *text);
bool read_objdump_listing(Loader *loader, const char *path, const char *text);
bool read_sharpemu_listing(Loader *loader, const char *path, const char *text);
bool read_arrays(Loader *loader, const char *path, const char *text);
bool read_anyps5_request(Loader *loader, const char *path, const char *text);
bool read_clrx_listing(Loader *loader, const char *path, const char *text);
bool read_rocgdb_listing(Loader *loader, const char *path, const char *text);
bool read_umr_listing(Loader *loader, const char *path, const char *text);
bool read_aco_listing(Loader *loader, const char *path, const char *text);
bool read_refusal_log(Loader *loader, const char *path, const char *text);
bool read_shadps4_log(Loader *loader, const char *path, const char *text);
bool read_binary(Loader *loader, const InputFile *source);
bool loader_finish_code(Loader *loader);

bool is_objdump_listing(const char *text);
bool is_sharpemu_listing(const char *text);
bool has_arrays(const char *text);
bool is_anyps5_request(const char *text);
bool is_clrx_listing(const char *text);
bool is_rocgdb_listing(const char *text);
bool is_umr_listing(const char *text);
bool is_aco_listing(const char *text);
bool is_refusal_log(const char *text);
bool is_shadps4_log(const char *text);
bool is_fpps4_dump(const InputFile *source);
bool is_hex(const char *text); // a dump too
bool is_hex_dump(const char *text);

bool load_fpps4_dump(Loader *loader, const InputFile *source);
bool load_elf(Loader *loader, const void *bytes, size_t size);
bool load_assembly(Loader *loader, const AsmLine *lines, size_t count);

// Replaces the last line of `source`, from `line_start` on, with its words if llvm-mc would refuse
// it or get it wrong.
bool encode_beyond_llvm(Target target, Text *source, size_t line_start, Error *error);
bool load_assembly_text(Loader *loader, const char *path, const char *text);
bool load_opencl(Loader *loader, const char *path, const char *text);
