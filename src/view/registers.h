// What the scalar and vector pages share: which registers come first, and how a value is marked.
#pragma once

#include "view/pages.h"

typedef struct {
    uint16_t reg;
    bool read, written; // by the selected instruction
    bool is_mask;       // as that instruction takes it
} RegisterRow;

typedef struct {
    RegisterRow rows[VECTOR_COUNT];
    unsigned count;
} RegisterRows;

// Adds the selected instruction's registers of one kind, results first.
void rows_add_operands(RegisterRows *rows, Viewer *viewer, OperandKind kind);
RegisterRow *rows_add(RegisterRows *rows, unsigned reg); // or finds it

// The kind of float that a register is about to be read as, or else was lately written as.
DisplayFormat register_hint(Viewer *viewer, OperandKind kind, unsigned reg);

// Whether the place of a mask, from `reg`, was lately given a number, and isn't about to be used as
// a mask all the same.
bool holds_number(Viewer *viewer, unsigned reg);

enum { USE_WIDTH = 3 };
void add_use(const RegisterRow *row, Styled *out); // "r", "w" or "rw"

typedef struct {
    bool off, changed, differs;
} Marks;

Role marks_role(Marks marks);
const char *marks_sign(Marks marks); // one column, so that no meaning rests on colour
void add_marked(const char *value, int width, Marks marks, Styled *out); // right-aligned, then sign

void add_state_caption(Viewer *viewer, unsigned differences, Styled *out);
