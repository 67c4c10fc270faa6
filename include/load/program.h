// A guest program, from any kind of file.
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "base/vec.h"
#include "isa/descriptor.h"
#include "isa/inst.h"

// Clear of the round addresses that people give to buffers, and low enough to fit in one register.
#define CODE_ADDRESS UINT64_C(0x56000000)
#define IMAGE_BYTES_MAX (4 * LIMIT_CODE_BYTES)

typedef enum {
    STAGE_COMPUTE,
    STAGE_VERTEX,
    STAGE_PIXEL,
    STAGE_LOCAL,
    STAGE_EXPORT,
    STAGE_HULL,
    STAGE_DOMAIN,
    STAGE_GEOMETRY,
    STAGE_MERGED, // RDNA's vertex work as one primitive shader (NGG), as on the PS5
    STAGE_COUNT,
} Stage;

const char *stage_name(Stage stage);
Record stage_rsrc1_record(Arch arch, Stage stage);
bool stage_parse(const char *name, Stage *stage, Error *error);

typedef struct {
    char *name;
    uint32_t pc;
} Symbol;

typedef struct {
    uint32_t pc;   // holds up to the next row's
    uint32_t line; // 0 where the code has none
    uint32_t file; // in Program.source_files
    uint32_t column;
} LineRow;

typedef struct Kernel Kernel; // a code object's descriptor and argument layout
typedef struct Survey Survey;

// The hardware registers that say how a stage starts.
typedef enum {
    STAGE_RSRC1,
    STAGE_RSRC2,
    STAGE_RSRC3,
    STAGE_PS_INPUT_ENA,
    STAGE_PS_INPUT_ADDR,
    STAGE_BARYC_CNTL,
    STAGE_SHADER_STAGES_EN,
    STAGE_COL_FORMAT,
    STAGE_WORD_COUNT,
} StageWord;

enum { BARYC_FRONT_FACE_ALL_BITS = 1 << 24, STAGES_PRIMGEN_PASSTHRU = 1 << 25 };

typedef struct {
    uint32_t value[STAGE_WORD_COUNT];
    bool known[STAGE_WORD_COUNT];
} StageWords;

static inline void stage_words_set(StageWords *words, StageWord word, uint32_t value)
{
    words->value[word] = value;
    words->known[word] = true;
}

typedef struct {
    uint32_t start, end; // pcs
} CodeRange;

typedef struct {
    uint64_t address;
    Bytes bytes;
} CapturedMemory;

enum { ENTRY_SGPRS = 48 };

// The state that a capture brings. Its RSRC words, pixel inputs and threads are the program's.
typedef struct {
    uint32_t sgprs[ENTRY_SGPRS];
    uint64_t known_sgprs;       // a bit for each, even those that hold 0
    VEC(CapturedMemory) memory; // by address, and apart; a table may have holes
    uint32_t input_control[ATTRIBUTE_COUNT];
} CapturedState;

// Why a program is taken for what it is. Each is a constant phrase, or NULL if it needs none.
typedef struct {
    const char *arch, *stage, *wave_size;
    const char *lacks; // a part of the program that the file doesn't hold
} Reasons;

// A `pc` counts bytes from `code_start`, which in a code object is the start of .text.
typedef struct {
    Target target;
    Bytes image;      // all that's loaded, relocated: the code, and a code object's other segments
    uint64_t address; // of `image` in guest memory
    uint32_t code_start, code_size; // within `image`
    uint32_t entry;                 // a pc
    VEC(CodeRange) data;            // by pc: the padding, tables and trailer among the code
    VEC(Symbol) symbols;            // by pc
    VEC(LineRow) lines;             // by pc
    Strings source_files;
    Kernel *kernel; // NULL unless it's a code object
    Survey *survey; // NULL unless one is kept; see program_forget_survey

    // What the file says of its launch. A launch's own settings come first.
    Stage stage;
    StageWords words;
    uint32_t threads[3];    // all 0 if it doesn't say
    uint32_t scratch_bytes; // of a lane
    uint32_t fetch_pc;      // of a fetch shader, which ends the code; 0 if there's none
    bool is_dump;           // an emulator's or a console's shader, which comes with little state
    uint32_t main_pc;       // of the main part that a fetch prologue jumps to; 0 if there's none
    CapturedState captured;
    Reasons reasons;
} Program;

typedef struct {
    Target target;
    bool arch_given, wave_given; // if not, a file that states its own decides
    const char *kernel; // NULL picks the only one; else one of a file's programs, or a label
    bool alone;         // read no other file, and run no assembler or compiler
    bool all_kernels;   // the code is only to be read, so any kernel will do
} LoadOptions;

// A line of assembly, and where to say that it came from.
typedef struct {
    const char *text, *file;
    unsigned line;
} AsmLine;

Program *program_load(const char *path, const LoadOptions *options, Error *error);
// The same for a file's bytes, which may be anything. `path` still tells its kind and its folder.
Program *program_from_bytes(const char *path, const void *bytes, size_t size,
                            const LoadOptions *options, Error *error);
Program *program_assemble(Target target, const AsmLine *lines, size_t count, Error *error);
Program *program_from_code(Target target, const void *code, size_t size);
void program_free(Program *program);
void program_forget_survey(Program *program); // on changing its code, its data or its target

// Puts the code of `fetch` behind the program's, under the symbol "fetch".
bool program_add_fetch(Program *program, const Program *fetch, Error *error);

// Whether a file in a folder is a program's machine code. A texture, log or module is not, nor is a
// file that is loaded with another: a fetch shader, or the main part behind a fetch prologue.
bool path_is_dump(const char *path);

// "pixel shader (it exports colours), gfx1013 (...), wave64 (...); 87 instructions, then data".
// `stage` is the one that it runs as.
void program_describe(const Program *program, Stage stage, Text *text);

// Whether all of these bytes of guest memory came with the capture.
bool program_captured(const Program *program, uint64_t address, uint64_t size);

// `pc`, or the end of the data that it lies in. To visit each instruction up to the true end:
//     for (pc = program_skip_data(p, 0); pc < p->code_size; pc = program_next_instruction(p, pc))
uint32_t program_skip_data(const Program *program, uint32_t pc);
uint32_t program_next_instruction(const Program *program, uint32_t pc);
uint32_t program_instruction_count(const Program *program);

static inline bool program_is_data(const Program *program, uint32_t pc)
{
    return program_skip_data(program, pc) != pc;
}

// The name of a code object's kernel, and where its 64-byte descriptor is in guest memory.
const char *kernel_name(const Kernel *kernel);
uint64_t kernel_descriptor_address(const Kernel *kernel);

static inline uint64_t program_address(const Program *program, uint64_t pc)
{
    return program->address + program->code_start + pc;
}

// The instruction at `pc`, which is less than `code_size`.
static inline bool program_decode(const Program *program, uint32_t pc, Inst *inst)
{
    return isa_decode(program->target, program->image.items + program->code_start + pc,
                      program->code_size - pc, inst);
}

static inline int64_t program_pc(const Program *program, uint64_t address)
{
    return (int64_t)(address - program_address(program, 0));
}

void program_sort_symbols(Program *program); // after adding some
const Symbol *program_find_symbol(const Program *program, const char *name);
const Symbol *program_symbol_before(const Program *program, uint32_t pc); // at or before
const LineRow *program_line_at(const Program *program, uint32_t pc);      // NULL if it has no line
