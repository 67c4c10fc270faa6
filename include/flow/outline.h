// The shape of a piece of code, found without running it: its instructions, branches and loops, and
// the idioms by which compilers spell if, else and the rest as operations on EXEC.
#pragma once

#include "flow/jump_table.h"
#include "load/program.h"

// X(IDIOM, label)
#define IDIOMS(X)                                                                                  \
    X(NONE, "")                                                                                    \
    X(SAVE, "save exec")                                                                           \
    X(RESTORE, "restore exec")                                                                     \
    X(IF, "if")                                                                                    \
    X(ELSE_LANES, "save else") /* works out who waits for the else */                              \
    X(END_THEN, "end then")    /* brings both sides back, just before the else */                  \
    X(ELSE, "else")                                                                                \
    X(END_IF, "end if")                                                                            \
    X(LOOP, "loop")                                                                                \
    X(BREAK, "break")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(END_LOOP, "end loop")                                                                        \
    X(WATERFALL, "waterfall")                                                                      \
    X(NEXT_VALUE, "next value") /* of a waterfall: the lanes just served leave */                  \
    X(END_WATERFALL, "end waterfall")                                                              \
    X(WHOLE_QUADS, "whole-quad mode")                                                              \
    X(END_WHOLE_QUADS, "end whole-quad")                                                           \
    X(ALL_LANES, "all lanes")                                                                      \
    X(END_ALL_LANES, "end all lanes")                                                              \
    X(KILL, "kill")

typedef enum {
#define X(idiom, label) IDIOM_##idiom,
    IDIOMS(X)
#undef X
} Idiom;

const char *idiom_label(Idiom idiom);

enum { NO_ENTRY = -1, NO_REGISTER = -1, SCOPE_MAX_DEPTH = 32 };

// A stretch of code during which a register keeps a mask for later. Scope 0 is the outermost, and
// keeps none.
typedef struct {
    uint32_t parent;
    int16_t reg;
    uint8_t idiom; // that opened it
    uint8_t depth;
    bool has_else;
} MaskScope;

typedef struct {
    uint64_t bits[SGPR_COUNT / 64];
} ScalarSet;

static inline bool scalar_set_has(const ScalarSet *set, int reg)
{
    return reg >= 0 && reg < SGPR_COUNT && set->bits[reg / 64] >> reg % 64 & 1;
}

typedef struct {
    uint32_t offset; // in bytes
    int32_t target;  // the entry that it may branch to, or NO_ENTRY
    int32_t loop;    // the first entry of the innermost loop that it's in, or NO_ENTRY
    uint32_t scope_before, scope_after;
    uint8_t idiom;
    uint8_t starts; // IDIOM_LOOP, IDIOM_WATERFALL or IDIOM_NONE
    bool is_target;
    bool is_data;    // one word of it
    int16_t reg;     // where the idiom keeps or finds its mask, or NO_REGISTER
    ScalarSet masks; // the registers at which a lane mask starts, before it
} OutlineEntry;

typedef struct {
    VEC(OutlineEntry) entries; // one for each instruction
    VEC(MaskScope) scopes;
    JumpTables tables;
    bool uses_scalar[SGPR_COUNT], uses_vector[VGPR_COUNT];
} Outline;

typedef struct {
    Target target;
    bool pixel; // whether lanes can be killed
    const uint8_t *bytes;
    size_t size;
    uint32_t entry;
    const Program *program; // which says what is data; may be NULL
} OutlineSource;

void outline_make(Outline *outline, const OutlineSource *source);
void outline_free(Outline *outline);

// Appends the entries that one may branch to: its `target`, or the arms of its table.
void outline_targets(const Outline *outline, const OutlineEntry *entry, Words *targets);

// The entry at or before `offset`. The outline isn't empty.
size_t outline_find(const Outline *outline, uint64_t offset);

// Gives the operands that name registers, results first, and says how many results there are.
enum { MAX_OPERANDS = 10 + IMAGE_MAX_ADDRESSES };
typedef struct {
    Operand items[MAX_OPERANDS];
    unsigned count, results;
} RegisterOperands;

void register_operands(const Inst *inst, RegisterOperands *operands);
