// Loads an AMDGPU ELF file's sections and symbols.
#include "object.h"

#include <pthread.h>

enum { OSABI_HSA = 64, ABI_CODE_OBJECT_V2 = 0, FLAGS_PROCESSOR = 0xFF };

// EF_AMDGPU_MACH, so that a file for another GPU can be named.
static const char *const processors[] = {
    [0x20] = "gfx600",          [0x21] = "gfx601",  [0x22] = "gfx700",  [0x23] = "gfx701",
    [0x24] = "gfx702",          [0x25] = "gfx703",  [0x26] = "gfx704",  [0x28] = "gfx801",
    [0x29] = "gfx802",          [0x2A] = "gfx803",  [0x2B] = "gfx810",  [0x2C] = "gfx900",
    [0x2D] = "gfx902",          [0x2E] = "gfx904",  [0x2F] = "gfx906",  [0x30] = "gfx908",
    [0x31] = "gfx909",          [0x32] = "gfx90c",  [0x33] = "gfx1010", [0x34] = "gfx1011",
    [0x35] = "gfx1012",         [0x36] = "gfx1030", [0x37] = "gfx1031", [0x38] = "gfx1032",
    [0x39] = "gfx1033",         [0x3A] = "gfx602",  [0x3B] = "gfx705",  [0x3C] = "gfx805",
    [0x3D] = "gfx1035",         [0x3E] = "gfx1034", [0x3F] = "gfx90a",  [0x40] = "gfx940",
    [0x41] = "gfx1100",         [0x42] = "gfx1013", [0x43] = "gfx1150", [0x44] = "gfx1103",
    [0x45] = "gfx1036",         [0x46] = "gfx1101", [0x47] = "gfx1102", [0x48] = "gfx1200",
    [0x4A] = "gfx1151",         [0x4B] = "gfx941",  [0x4C] = "gfx942",  [0x4E] = "gfx1201",
    [0x53] = "gfx10-3-generic",
};

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_386: return "an x86 processor";
    case EM_X86_64: return "an x86-64 processor";
    case EM_ARM:
    case EM_AARCH64: return "an Arm processor";
    case EM_RISCV: return "a RISC-V processor";
    case EM_CUDA: return "an NVIDIA GPU";
    default: return "another processor";
    }
}

bool object_damaged(const ElfObject *object, const char *what)
{
    return fail(object->loader->error, ERROR_INPUT,
                "the ELF file is truncated or damaged (%s); copy or build it again", what);
}

static bool check_header(ElfObject *object, size_t size)
{
    Error *error = object->loader->error;
    GElf_Ehdr header;
    if (!object->elf || !gelf_getehdr(object->elf, &header))
        return object_damaged(object, "its header can't be read");
    if (header.e_machine != EM_AMDGPU)
        return fail(error, ERROR_INPUT,
                    "this ELF file is for %s, not an AMD GPU; compile the kernel with `clang "
                    "-target amdgcn-amd-amdhsa -mcpu=ARCH`",
                    machine_name(header.e_machine));
    unsigned number = header.e_flags & FLAGS_PROCESSOR;
    const char *processor = number < COUNT_OF(processors) ? processors[number] : NULL;
    if (!loader_require_arch(object->loader, processor ? processor : "another AMD GPU"))
        return false;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return object_damaged(object, "it is not 64-bit and little-endian");
    if (header.e_ident[EI_OSABI] == OSABI_HSA &&
        header.e_ident[EI_ABIVERSION] == ABI_CODE_OBJECT_V2)
        return fail(error, ERROR_INPUT,
                    "this code object is of version 2; build it with -mcode-object-version=4 or 5");
    if (!header.e_shnum || header.e_shoff > size ||
        header.e_shnum * sizeof(Elf64_Shdr) > size - header.e_shoff)
        return object_damaged(object, "its section headers are missing");
    object->linked = header.e_type != ET_REL;
    return true;
}

static bool read_section_headers(ElfObject *object, size_t unclaimed)
{
    Elf_Scn *handle;
    while ((handle = elf_getscn(object->elf, object->sections.count))) {
        Section section = {.handle = handle};
        if (!gelf_getshdr(handle, &section.header))
            return object_damaged(object, elf_errmsg(-1));
        size_t size = section.header.sh_type == SHT_NOBITS ? 0 : section.header.sh_size;
        if (size > unclaimed)
            return object_damaged(object, "its sections hold more than it does");
        unclaimed -= size;
        VEC_PUSH(&object->sections, section);
    }
    return true;
}

static bool load_section(const ElfObject *object, Section *section)
{
    Bytes *image = &object->loader->program->image;
    GElf_Shdr *header = &section->header;
    if (!object->linked)
        header->sh_addr = round_up(image->count, MIN(MAX(header->sh_addralign, 1), MIB));
    if (header->sh_addr > IMAGE_BYTES_MAX || header->sh_size > IMAGE_BYTES_MAX - header->sh_addr)
        return fail(object->loader->error, ERROR_INPUT,
                    "the code and its data are over the limit of %u MiB",
                    (unsigned)(IMAGE_BYTES_MAX / MIB));
    if (!header->sh_size)
        return true;
    size_t end = header->sh_addr + header->sh_size;
    if (end > image->count) {
        VEC_RESERVE(image, end);
        memset(image->items + image->count, 0, end - image->count);
        image->count = end;
    }
    if (header->sh_type == SHT_NOBITS)
        return true;
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    if (!data || !data->d_buf || data->d_size != header->sh_size)
        return object_damaged(object, "a section lies outside the file");
    memcpy(image->items + header->sh_addr, data->d_buf, data->d_size);
    return true;
}

// Loads the sections of code, or those of data, and gives the range that they span.
static bool load_sections(const ElfObject *object, bool code, uint64_t *start, uint64_t *end)
{
    *start = UINT64_MAX;
    *end = 0;
    VEC_EACH (section, &object->sections) {
        const GElf_Shdr *header = &section->header;
        if (!(header->sh_flags & SHF_ALLOC) || code != ((header->sh_flags & SHF_EXECINSTR) != 0))
            continue;
        if (!load_section(object, section))
            return false;
        if (header->sh_size) {
            *start = MIN(*start, header->sh_addr);
            *end = MAX(*end, header->sh_addr + header->sh_size);
        }
    }
    return true;
}

static bool load_image(const ElfObject *object)
{
    Program *program = object->loader->program;
    uint64_t start, end;
    if (!load_sections(object, true, &start, &end))
        return false;
    if (!end)
        return fail(object->loader->error, ERROR_INPUT, "there are no instructions");
    if (end - start > LIMIT_CODE_BYTES)
        return fail(object->loader->error, ERROR_INPUT, "the code is over the limit of %u MiB",
                    (unsigned)(LIMIT_CODE_BYTES / MIB));
    program->code_start = start;
    program->code_size = end - start;
    return load_sections(object, false, &start, &end);
}

bool object_symbol(const ElfObject *object, const Section *table, size_t index,
                   ObjectSymbol *symbol)
{
    GElf_Sym raw;
    if (!table || index > INT32_MAX ||
        !gelf_getsym(elf_getdata(table->handle, NULL), (int)index, &raw))
        return false;
    const char *name = elf_strptr(object->elf, table->header.sh_link, raw.st_name);
    *symbol =
        (ObjectSymbol){name ? name : "", raw.st_value, raw.st_shndx, GELF_ST_TYPE(raw.st_info)};
    if (!object->linked && raw.st_shndx < object->sections.count)
        symbol->offset += object->sections.items[raw.st_shndx].header.sh_addr;
    return true;
}

const Section *object_symbol_table(const ElfObject *object)
{
    const Section *dynamic = NULL;
    VEC_EACH (section, &object->sections) {
        if (section->header.sh_type == SHT_SYMTAB)
            return section;
        if (section->header.sh_type == SHT_DYNSYM)
            dynamic = section;
    }
    return dynamic;
}

// The assembler makes labels of its own for the line table.
static bool is_users_name(const char *name)
{
    return *name && !starts_with(name, ".Ltmp") && !starts_with(name, ".Lsec_") &&
           !starts_with(name, ".Lfunc_");
}

static void read_symbols(const ElfObject *object)
{
    Program *program = object->loader->program;
    const Section *table = object_symbol_table(object);
    ObjectSymbol symbol;
    for (size_t i = 1; object_symbol(object, table, i, &symbol); i++) {
        uint64_t pc = symbol.offset - program->code_start;
        if (symbol.section < object->sections.count && symbol.type != STT_SECTION &&
            object->sections.items[symbol.section].header.sh_flags & SHF_EXECINSTR &&
            pc <= program->code_size && is_users_name(symbol.name))
            program_add_symbol(program, symbol.name, MIN(strlen(symbol.name), 1024), pc);
    }
    program_sort_symbols(program);
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

bool load_elf(Loader *loader, const void *bytes, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);

    char *copy = alloc_copy(bytes, size); // debug sections are relocated in place
    ElfObject object = {.loader = loader, .elf = elf_memory(copy, size)};
    bool ok = check_header(&object, size) && read_section_headers(&object, size) &&
              load_image(&object) && object_relocate(&object) && object_read_kernel(&object) &&
              loader_settle_target(loader);
    if (ok) {
        read_symbols(&object);
        object_read_lines(&object);
    }
    VEC_FREE(&object.sections);
    elf_end(object.elf);
    free(copy);
    return ok;
}
