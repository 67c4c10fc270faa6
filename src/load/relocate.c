// Applies an AMDGPU ELF file's relocations, as the runtime's loader or the linker would.
#include "base/bits.h"
#include "object.h"

typedef enum {
    VALUE_UNKNOWN,
    VALUE_ABSOLUTE,   // symbol + addend
    VALUE_RELATIVE,   // symbol + addend - place
    VALUE_TABLE_SLOT, // the address of a slot that holds the symbol, + addend - place
    VALUE_BASE,       // the image's address + addend
    VALUE_BRANCH,     // in words from the next instruction
} ValueKind;

typedef struct {
    ValueKind kind;
    unsigned bytes, shift;
} Relocation;

// By R_AMDGPU_* number.
static const Relocation relocations[] = {
    [1] = {VALUE_ABSOLUTE, 4, 0},    // ABS32_LO
    [2] = {VALUE_ABSOLUTE, 4, 32},   // ABS32_HI
    [3] = {VALUE_ABSOLUTE, 8, 0},    // ABS64
    [4] = {VALUE_RELATIVE, 4, 0},    // REL32
    [5] = {VALUE_RELATIVE, 8, 0},    // REL64
    [6] = {VALUE_ABSOLUTE, 4, 0},    // ABS32
    [7] = {VALUE_TABLE_SLOT, 4, 0},  // GOTPCREL
    [8] = {VALUE_TABLE_SLOT, 4, 0},  // GOTPCREL32_LO
    [9] = {VALUE_TABLE_SLOT, 4, 32}, // GOTPCREL32_HI
    [10] = {VALUE_RELATIVE, 4, 0},   // REL32_LO
    [11] = {VALUE_RELATIVE, 4, 32},  // REL32_HI
    [13] = {VALUE_BASE, 8, 0},       // RELATIVE64
    [14] = {VALUE_BRANCH, 2, 2},     // REL16
};

typedef struct {
    const ElfObject *object;
    const Section *symbols;
    uint64_t start;   // in the image, of what the offsets count from
    Elf_Data *debug;  // the section to patch, if it's not in the image
    bool has_addends; // as for HSA; for Mesa and PAL each lies in the place to be patched
} Patcher;

// An object file has no global offset table yet, so slots go behind its image.
static uint64_t add_table_slot(Program *program, uint64_t address)
{
    while (program->image.count % sizeof address)
        VEC_PUSH(&program->image, 0);
    VEC_APPEND(&program->image, (const uint8_t *)&address, sizeof address);
    return program->address + program->image.count - sizeof address;
}

static bool symbol_address(const Patcher *patcher, size_t index, uint64_t *address)
{
    const ElfObject *object = patcher->object;
    ObjectSymbol symbol = {.section = SHN_ABS};
    if (index && !object_symbol(object, patcher->symbols, index, &symbol))
        return object_damaged(object, "a relocation has no symbol");
    if (symbol.section == SHN_UNDEF ||
        (symbol.section >= SHN_LORESERVE && symbol.section != SHN_ABS))
        return fail(object->loader->error, ERROR_INPUT,
                    "the code uses '%s', which it doesn't define; check the name, or link in what "
                    "defines it",
                    symbol.name);
    // Debug sections count from the start of the image, as they do in a linked file.
    bool moves = symbol.section != SHN_ABS && !patcher->debug;
    *address = symbol.offset + (moves ? object->loader->program->address : 0);
    return true;
}

static bool apply(const Patcher *patcher, const GElf_Rela *entry)
{
    Program *program = patcher->object->loader->program;
    size_t type = GELF_R_TYPE(entry->r_info);
    if (!type)
        return true;
    Relocation relocation = type < COUNT_OF(relocations) ? relocations[type] : (Relocation){0};
    uint64_t value = 0, offset = patcher->start + entry->r_offset;
    if (!symbol_address(patcher, GELF_R_SYM(entry->r_info), &value))
        return false;

    uint64_t place = program->address + offset;
    switch (relocation.kind) {
    case VALUE_UNKNOWN: return object_damaged(patcher->object, "a relocation is of no known type");
    case VALUE_ABSOLUTE: break;
    case VALUE_RELATIVE: value -= place; break;
    case VALUE_TABLE_SLOT: value = add_table_slot(program, value) - place; break;
    case VALUE_BASE: value = program->address; break;
    case VALUE_BRANCH: value -= place + 4; break;
    }

    uint8_t *bytes = patcher->debug ? patcher->debug->d_buf : program->image.items;
    size_t size = patcher->debug ? patcher->debug->d_size : program->image.count;
    if (offset > size || relocation.bytes > size - offset)
        return object_damaged(patcher->object, "a relocation lies outside its section");
    uint64_t addend = entry->r_addend;
    if (!patcher->has_addends) {
        memcpy(&addend, bytes + offset, relocation.bytes);
        addend = sign_extend(addend, 8 * relocation.bytes);
    }
    value = (value + addend) >> relocation.shift;
    memcpy(bytes + offset, &value, relocation.bytes);
    return true;
}

static const Section *section_at(const ElfObject *object, size_t index)
{
    return index && index < object->sections.count ? &object->sections.items[index] : NULL;
}

// False for a table that doesn't bear on the image or the line table.
static bool aim_patcher(Patcher *patcher, const Section *table)
{
    if (patcher->object->linked)
        return table->header.sh_flags & SHF_ALLOC;
    const Section *target = section_at(patcher->object, table->header.sh_info);
    if (!target || target->header.sh_flags & SHF_COMPRESSED)
        return false;
    if (target->header.sh_flags & SHF_ALLOC) {
        patcher->start = target->header.sh_addr;
        return true;
    }
    patcher->debug = elf_getdata(target->handle, NULL);
    return target->header.sh_type == SHT_PROGBITS && patcher->debug && patcher->debug->d_buf;
}

static bool read_entry(const Patcher *patcher, Elf_Data *entries, int index, GElf_Rela *entry)
{
    GElf_Rel bare;
    if (patcher->has_addends)
        return gelf_getrela(entries, index, entry);
    if (!gelf_getrel(entries, index, &bare))
        return false;
    *entry = (GElf_Rela){bare.r_offset, bare.r_info, 0};
    return true;
}

bool object_relocate(const ElfObject *object)
{
    VEC_EACH (table, &object->sections) {
        Patcher patcher = {object, .symbols = section_at(object, table->header.sh_link),
                           .has_addends = table->header.sh_type == SHT_RELA};
        if ((!patcher.has_addends && table->header.sh_type != SHT_REL) ||
            !aim_patcher(&patcher, table))
            continue;
        Elf_Data *entries = elf_getdata(table->handle, NULL);
        GElf_Rela entry;
        for (int i = 0; read_entry(&patcher, entries, i, &entry); i++)
            if (!apply(&patcher, &entry))
                return false;
    }
    return true;
}
