// Finds each `switch`: a jump whose address is made from an entry of a table that lies by the code.
#pragma once

#include "base/vec.h"
#include "isa/target.h"

// Places are offsets in the code.
typedef struct {
    uint32_t jump;
    uint32_t start, end; // of the table
    Words arms;          // where it leads, each once
} JumpTable;

typedef VEC(JumpTable) JumpTables; // in the order of their jumps

// The code is read in order and not along its paths, so a run may still go elsewhere.
void jump_tables_find(Target target, const uint8_t *code, size_t size, JumpTables *tables);
void jump_tables_free(JumpTables *tables);

const JumpTable *jump_table_of(const JumpTables *tables, uint64_t jump); // NULL if it has none
