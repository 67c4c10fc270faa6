// An AMDGPU ELF file while it's being loaded: linked (a code object) or not (an object file).
#pragma once

#include <gelf.h>

#include "loaders.h"

typedef struct {
    Elf_Scn *handle;
    GElf_Shdr header; // sh_addr is its offset in the image, linked or not
} Section;

typedef struct {
    Loader *loader;
    Elf *elf;
    bool linked;
    VEC(Section) sections; // by index
} ElfObject;

typedef struct {
    const char *name;
    uint64_t offset; // in the image, unless it's absolute
    uint16_t section;
    uint8_t type;
} ObjectSymbol;

// False past the table's end.
bool object_symbol(const ElfObject *object, const Section *table, size_t index,
                   ObjectSymbol *symbol);
const Section *object_symbol_table(const ElfObject *object);    // NULL if there's none
bool object_damaged(const ElfObject *object, const char *what); // fails, saying so

bool object_relocate(const ElfObject *object);
void object_read_lines(const ElfObject *object); // a table that can't be read is left out
bool object_read_kernel(const ElfObject *object);
