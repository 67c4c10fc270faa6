// The steps that a harness is made of, as guest code. Each has two spellings that share no opcode,
// so that a translator which gets one instruction wrong can still be judged.
#pragma once

#include "footprint.h"
#include "isa/encode.h"

typedef enum { DIALECT_PLAIN, DIALECT_OTHER, DIALECT_COUNT } Dialect;

// From Speller.spare_sgpr and spare_vgpr. Pairs are aligned.
enum { S_BUFFER = 0, S_ENTRY = 4, S_TEMP = 6, S_CARRY = 8, S_COUNT = 10, SPARE_SGPRS = 12 };
enum { V_TEMP = 0, V_VALUE = 2, V_ROW, V_ZERO, V_SHARED, V_SLOT, V_ACTIVE, SPARE_VGPRS };

typedef struct {
    Target target;
    unsigned spare_sgpr, spare_vgpr;
    Dialect dialect;
    Words code;
    bool failed;
    Error *error;
} Speller;

Operand spare_s(const Speller *s, unsigned which);
Operand spare_v(const Speller *s, unsigned which);

void spell_inst(Speller *s, Inst inst);
void spell_start(Speller *s); // sets V_ZERO, which the others may use

// Only those that say so change SCC, and none changes VCC or EXEC unasked.
void spell_copy(Speller *s, Operand to, Operand from); // to a VGPR or an SGPR
void spell_copy_mask(Speller *s, Operand to, Operand from);
void spell_add(Speller *s, Operand to, Operand small, Operand vector); // `small` is within 24 bits
void spell_shift_left(Speller *s, Operand to, Operand vector, unsigned count);
void spell_load(Speller *s, Operand to, Operand address, unsigned offset);
void spell_store(Speller *s, Operand from, Operand address, unsigned offset);
void spell_shared(Speller *s, Space space, bool writes, Operand data, Operand address);
void spell_first_lane(Speller *s, Operand to, Operand from);
void spell_get_scc(Speller *s, Operand to);
void spell_set_scc(Speller *s, Operand from);
void spell_vcc_of_bit(Speller *s, Operand bit);
void spell_exec_of_bit(Speller *s, Operand bit);

Operand spell_item(Speller *s, Item item); // gives a VGPR that holds it

// Counts an SGPR down, and branches by `dwords` unless it was 0. It changes SCC.
void spell_count_down(Speller *s, Operand counter, int dwords);
