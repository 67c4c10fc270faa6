// The code that the selected wave is in, as it stands at this step, laid out in rows.
#pragma once

#include "debug/session.h"
#include "flow/outline.h"

enum { ARROW_COLUMNS = 4 };

// What the arrows do on an entry's row, a bit for each column. Column 0 is nearest the code.
typedef struct {
    uint8_t up, down, ends, heads;
} Arrows;

typedef struct {
    uint32_t entry;
    const Symbol *symbol; // the row names the entry that follows; NULL on the entry's own row
} CodeRow;

typedef struct {
    Target target;
    uint64_t address; // of `bytes`
    int64_t pc;       // likewise; 0 unless it's code outside the program
    Bytes bytes;
    Outline outline;
    Arrows *arrows; // by entry
    unsigned arrow_columns;
    VEC(CodeRow) rows;
    bool uses_lds;
} Disassembly;

// Lists the program, or the buffer around `address` if that's outside the program.
void disassembly_make(Disassembly *code, const Session *session, uint64_t address);
void disassembly_free(Disassembly *code);

static inline bool disassembly_holds(const Disassembly *code, uint64_t address)
{
    return address - code->address < code->bytes.count;
}

// The entry at or before an address; NULL outside the code.
const OutlineEntry *disassembly_entry(const Disassembly *code, uint64_t address);
size_t disassembly_row_of(const Disassembly *code, const OutlineEntry *entry);
void disassembly_decode(const Disassembly *code, const OutlineEntry *entry, Inst *inst);
