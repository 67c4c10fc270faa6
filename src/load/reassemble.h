// Listings that give each instruction's address and text, but not always its words.
#pragma once

#include "loaders.h"

// What stands in the text for a literal that could have been inline, so that llvm-mc keeps it one.
#define LITERAL_STAND_IN "0x1234"

typedef struct {
    uint64_t address;
    unsigned line;
    char *text;  // for llvm-mc; NULL if `bytes` has the instruction
    Bytes bytes; // with `text`, the literal that LITERAL_STAND_IN stands for, if any
} ListedInst;

typedef VEC(ListedInst) ListedCode;

bool listed_code_check(const ListedCode *code, Error *error); // after adding each

// Makes the program's image, with each instruction as long as its addresses say, and frees `code`.
// `states_encoding` is for text that has _e64 wherever it applies.
bool reassemble(Loader *loader, const char *path, ListedCode *code, bool states_encoding);
void listed_code_free(ListedCode *code);

// Turns the text of one of CLRX's lines into LLVM's, or into bytes where LLVM would refuse it.
bool read_clrx_instruction(const char *text, ListedInst *listed, Error *error);
