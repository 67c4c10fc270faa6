// Reads an ELF file's DWARF line tables.
#include <elfutils/libdw.h>

#include "object.h"

// Of several rows at one pc the last holds, so an end comes before the start that it meets.
static int compare_rows(const void *left, const void *right)
{
    const LineRow *a = left, *b = right;
    return a->pc != b->pc ? (a->pc > b->pc) - (a->pc < b->pc) : (a->line > 0) - (b->line > 0);
}

static void read_table(Program *program, Dwarf_Lines *lines, size_t count)
{
    size_t first = program->lines.count;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        const char *file = dwarf_linesrc(line, NULL, NULL);
        Dwarf_Addr address;
        int number, column;
        bool ends;
        if (!file || dwarf_lineaddr(line, &address) || dwarf_lineno(line, &number) ||
            dwarf_linecol(line, &column) || dwarf_lineendsequence(line, &ends) ||
            address - program->code_start > program->code_size)
            continue;
        LineRow row = {address - program->code_start, ends ? 0 : MAX(number, 0),
                       program_add_source_file(program, file), column};
        if (program->lines.count == first || VEC_LAST(&program->lines).pc != row.pc)
            VEC_PUSH(&program->lines, row);
        else if (row.line || ends)
            VEC_LAST(&program->lines) = row;
    }
}

void object_read_lines(const ElfObject *object)
{
    Program *program = object->loader->program;
    Dwarf *dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return;
    Dwarf_CU *unit = NULL;
    Dwarf_Lines *lines;
    size_t count;
    for (Dwarf_Off offset = 0, next;
         dwarf_next_lines(dwarf, offset, &next, &unit, NULL, NULL, &lines, &count) == 0;
         offset = next)
        read_table(program, lines, count);
    dwarf_end(dwarf);
    if (program->lines.count)
        qsort(program->lines.items, program->lines.count, sizeof(LineRow), compare_rows);
}
