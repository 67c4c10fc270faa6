// A loaded program: its stage, symbols and line table.
#include <strings.h>

#include "base/file.h"
#include "load/kernel.h"
#include "loaders.h"

static const char *const stage_names[STAGE_COUNT] = {
    [STAGE_COMPUTE] = "compute", [STAGE_VERTEX] = "vertex",     [STAGE_PIXEL] = "pixel",
    [STAGE_LOCAL] = "local",     [STAGE_EXPORT] = "export",     [STAGE_HULL] = "hull",
    [STAGE_DOMAIN] = "domain",   [STAGE_GEOMETRY] = "geometry", [STAGE_MERGED] = "merged",
};

const char *stage_name(Stage stage)
{
    return stage_names[stage];
}

Record stage_rsrc1_record(Arch arch, Stage stage)
{
    return descriptor_record(arch, stage == STAGE_COMPUTE ? DESCRIPTOR_COMPUTE_RSRC1
                                   : stage == STAGE_PIXEL ? DESCRIPTOR_PIXEL_RSRC1
                                   : stage == STAGE_LOCAL || stage == STAGE_HULL
                                       ? DESCRIPTOR_HULL_RSRC1
                                       : DESCRIPTOR_VERTEX_RSRC1);
}

bool stage_parse(const char *name, Stage *stage, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (Stage each = 0; each < STAGE_COUNT; each++) {
        if (strcasecmp(name, stage_names[each]) == 0) {
            *stage = each;
            return true;
        }
        suggestion_offer(&suggestion, stage_names[each]);
    }
    if (suggestion.best)
        return fail(error, ERROR_INPUT, "unknown stage '%s'; did you mean '%s'?", name,
                    suggestion.best);
    return fail(error, ERROR_INPUT,
                "unknown stage '%s'; use compute, vertex, pixel, local, export, hull, domain, "
                "geometry or merged",
                name);
}

Program *program_new(Target target)
{
    Program *program = NEW(Program);
    program->target = target;
    program->address = CODE_ADDRESS;
    return program;
}

Program *program_from_code(Target target, const void *code, size_t size)
{
    Program *program = program_new(target);
    VEC_APPEND(&program->image, code, size);
    program->code_size = size;
    return program;
}

void program_free(Program *program)
{
    if (!program)
        return;
    VEC_EACH (symbol, &program->symbols)
        free(symbol->name);
    VEC_FREE(&program->symbols);
    VEC_FREE(&program->lines);
    VEC_FREE(&program->data);
    VEC_EACH (memory, &program->captured.memory)
        VEC_FREE(&memory->bytes);
    VEC_FREE(&program->captured.memory);
    VEC_FREE(&program->image);
    strings_free(&program->source_files);
    kernel_free(program->kernel);
    program_forget_survey(program);
    free(program);
}

void program_add_symbol(Program *program, const char *name, size_t length, uint32_t pc)
{
    VEC_PUSH(&program->symbols, (Symbol){alloc_printf("%.*s", (int)length, name), pc});
}

// Of several names for one place, the last is the one shown, so local labels (".L") come first.
static int compare_symbols(const void *left, const void *right)
{
    const Symbol *a = left, *b = right;
    return a->pc != b->pc ? (a->pc > b->pc) - (a->pc < b->pc) : strcmp(a->name, b->name);
}

void program_sort_symbols(Program *program)
{
    if (program->symbols.count)
        qsort(program->symbols.items, program->symbols.count, sizeof(Symbol), compare_symbols);
}

uint32_t program_add_source_file(Program *program, const char *path)
{
    Strings *files = &program->source_files;
    for (size_t i = files->count; i--;)
        if (strcmp(files->items[i], path) == 0)
            return i;
    VEC_PUSH(files, alloc_string(path));
    return files->count - 1;
}

char *path_from_compiler(const char *source, const char *name)
{
    while (starts_with(name, "./"))
        name += 2;
    return path_beside(source, name);
}

void program_resolve_source_files(Program *program, const char *source)
{
    VEC_EACH (file, &program->source_files) {
        char *resolved = path_from_compiler(source, *file);
        free(*file);
        *file = resolved;
    }
}

bool program_add_fetch(Program *program, const Program *fetch, Error *error)
{
    if (program->fetch_pc)
        return fail(error, ERROR_INPUT, "the program already has a fetch shader");
    if (program->kernel || program->image.count != program->code_size ||
        fetch->image.count != fetch->code_size)
        return fail(error, ERROR_INPUT,
                    "a fetch shader and its caller must be bare code, with no data sections");
    if ((uint64_t)program->code_size + fetch->code_size > LIMIT_CODE_BYTES)
        return fail(error, ERROR_INPUT, "with its fetch shader the program is over %u MiB",
                    (unsigned)(LIMIT_CODE_BYTES / MIB));
    program->fetch_pc = program->code_size;
    program_append(program, fetch, "fetch");
    return true;
}

void program_append(Program *program, const Program *part, const char *label)
{
    uint32_t pc = program->code_size;
    program_forget_survey(program);
    VEC_APPEND(&program->image, part->image.items, part->code_size);
    program->code_size += part->code_size;
    VEC_EACH (range, &part->data)
        VEC_PUSH(&program->data, (CodeRange){pc + range->start, pc + range->end});
    program_add_symbol(program, label, strlen(label), pc);
    VEC_EACH (symbol, &part->symbols)
        program_add_symbol(program, symbol->name, strlen(symbol->name), pc + symbol->pc);
    program_sort_symbols(program);
    VEC_EACH (row, &part->lines) {
        uint32_t file = program_add_source_file(program, part->source_files.items[row->file]);
        VEC_PUSH(&program->lines, (LineRow){pc + row->pc, row->line, file, row->column});
    }
}

const Symbol *program_find_symbol(const Program *program, const char *name)
{
    VEC_EACH (symbol, &program->symbols)
        if (strcmp(symbol->name, name) == 0)
            return symbol;
    return NULL;
}

// The last of `count` items, in order of the pc at `offset` in each, that starts at or before `pc`.
static const void *last_up_to(const void *items, size_t count, size_t size, size_t offset,
                              uint32_t pc)
{
    const uint8_t *bytes = items;
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (read_number(bytes + middle * size + offset, sizeof pc) <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? bytes + (low - 1) * size : NULL;
}

const Symbol *program_symbol_before(const Program *program, uint32_t pc)
{
    return last_up_to(program->symbols.items, program->symbols.count, sizeof(Symbol),
                      offsetof(Symbol, pc), pc);
}

const LineRow *program_line_at(const Program *program, uint32_t pc)
{
    const LineRow *row = last_up_to(program->lines.items, program->lines.count, sizeof(LineRow),
                                    offsetof(LineRow, pc), pc);
    return row && row->line && pc < program->code_size ? row : NULL;
}

uint32_t program_skip_data(const Program *program, uint32_t pc)
{
    const CodeRange *range = last_up_to(program->data.items, program->data.count, sizeof(CodeRange),
                                        offsetof(CodeRange, start), pc);
    return range && pc < range->end ? range->end : pc;
}

uint32_t program_next_instruction(const Program *program, uint32_t pc)
{
    Inst inst;
    program_decode(program, pc, &inst);
    return program_skip_data(program, pc + MAX(inst.size, 1));
}
