// Finds the instructions that a breakpoint's location names.
#include "debug/breakpoint.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/bits.h"
#include "parser.h"

void breakpoint_free(Breakpoint *breakpoint)
{
    free(breakpoint->text);
    VEC_FREE(&breakpoint->addresses);
    condition_free(&breakpoint->condition);
    statements_free(&breakpoint->commands);
}

uint32_t decode_at(const Program *program, uint32_t pc, Inst *inst)
{
    isa_decode(program->target, program->image.items + program->code_start + pc,
               program->code_size - pc, inst);
    return pc + MAX(inst->size, 4);
}

static bool resolve_pc(const char *text, const Names *names, const Scope *scope,
                       Addresses *addresses, Error *error)
{
    const Program *program = names->program;
    Parser parser = {text, names, error, 0};
    Expr *expr = parse_expression(&parser);
    Number pc;
    bool ok = expr && (!parser_peek(&parser) || parser_wanted(&parser, "an operator")) &&
              expr_evaluate(expr, scope, &pc, error);
    expr_free(expr);
    if (!ok)
        return false;
    if (pc.kind == KIND_FLOAT)
        return fail(error, ERROR_INPUT, "a pc is a count of bytes, and no float");
    uint64_t address = program_address(program, pc.bits);
    if (pc.bits >= program->code_size && !launch_buffer_at(names->launch, address))
        return fail(error, ERROR_INPUT, "pc 0x%" PRIx64 " is past the program, which ends at 0x%x",
                    pc.bits, program->code_size);
    Inst inst;
    for (uint32_t at = 0, next; at < pc.bits && pc.bits < program->code_size; at = next)
        if ((next = decode_at(program, at, &inst)) > pc.bits)
            return fail(error, ERROR_INPUT, "pc 0x%" PRIx64 " is inside the instruction at 0x%x",
                        pc.bits, at);
    VEC_PUSH(addresses, address);
    return true;
}

static bool is_in_file(const Program *program, const LineRow *row, const char *file)
{
    const char *path = program->source_files.items[row->file];
    if (!ends_with(path, file))
        return false;
    size_t start = strlen(path) - strlen(file);
    return start == 0 || path[start - 1] == '/';
}

static bool branches_between(const Program *program, uint32_t pc, uint32_t end)
{
    for (Inst inst; pc < end;) {
        pc = decode_at(program, pc, &inst);
        if (inst.opcode != OP_INVALID &&
            (strstr(opcode_info(inst.opcode)->name, "branch") || inst.opcode == OP_s_barrier))
            return true;
    }
    return false;
}

// An optimiser scatters a line's code, and also copies it, as for each trip of an unrolled loop. A
// copy follows another line and a branch, comes back to a column that the line has had, and starts
// with the same kind of instruction. Column 0 is any: the compiler merged code from several.
static bool starts_copy(const Program *program, const LineRow *first, const LineRow *taken,
                        const LineRow *row)
{
    const LineRow *previous = row - 1;
    while (!previous->line)
        previous--;
    Inst starts[2];
    decode_at(program, first->pc, &starts[0]);
    decode_at(program, row->pc, &starts[1]);
    if (previous->line == row->line || starts[0].encoding != starts[1].encoding ||
        !branches_between(program, taken->pc, row->pc))
        return false;
    for (const LineRow *seen = first; seen < row; seen++)
        if (seen->line == row->line && seen->file == row->file &&
            (seen->column == row->column || !seen->column || !row->column))
            return true;
    return false;
}

// A line with no code stands for the next that has some. Its first instruction in each function is
// taken, and in each copy.
static bool resolve_line(const Program *program, const char *file, unsigned long line,
                         Addresses *addresses, Error *error)
{
    if (!program->lines.count)
        return fail(error, ERROR_INPUT, "the program has no line table; for an address write *%lu",
                    line);
    if (!file) {
        const LineRow *entry = program_line_at(program, program->entry);
        file = program->source_files.items[(entry ? entry : program->lines.items)->file];
    }
    uint32_t nearest = UINT32_MAX;
    VEC_EACH (row, &program->lines)
        if (row->line && row->line >= line && is_in_file(program, row, file))
            nearest = MIN(nearest, row->line);
    if (nearest == UINT32_MAX)
        return fail(error, ERROR_INPUT, "there is no code at or after line %lu of %s", line, file);

    const LineRow *first = NULL, *taken = NULL; // in this function
    VEC_EACH (row, &program->lines) {
        if (row->line != nearest || !is_in_file(program, row, file))
            continue;
        if (!first ||
            program_symbol_before(program, row->pc) != program_symbol_before(program, first->pc))
            first = row;
        else if (!starts_copy(program, first, taken, row))
            continue;
        VEC_PUSH(addresses, program_address(program, row->pc));
        taken = row;
    }
    return true;
}

static bool resolve_pattern(const Program *program, const char *pattern, Addresses *addresses,
                            Error *error)
{
    size_t before = addresses->count;
    Suggestion suggestion = {.typed = pattern};
    for (uint32_t pc = 0, next; pc < program->code_size; pc = next) {
        Inst inst;
        next = decode_at(program, pc, &inst);
        if (inst.opcode == OP_INVALID)
            continue;
        suggestion_offer(&suggestion, opcode_info(inst.opcode)->name);
        if (!fnmatch(pattern, opcode_info(inst.opcode)->name, FNM_CASEFOLD))
            VEC_PUSH(addresses, program_address(program, pc));
    }
    if (addresses->count > before)
        return true;
    VEC_EACH (symbol, &program->symbols)
        suggestion_offer(&suggestion, symbol->name);
    if (suggestion.best)
        return fail(error, ERROR_INPUT,
                    "no label or opcode in the program matches '%s'; did you mean '%s'?", pattern,
                    suggestion.best);
    return fail(error, ERROR_INPUT,
                "no label or opcode in the program matches '%s'; a location is *PC, a label, "
                "[FILE:]LINE or a pattern such as v_cmp_*",
                pattern);
}

bool location_resolve(const char *location, const Names *names, const Scope *scope,
                      Addresses *addresses, Error *error)
{
    const Program *program = names->program;
    bool is_pattern = location[0] == '*' && (location[1] == '_' || ends_with(location, "*"));
    if ((location[0] == '*' && !is_pattern) || starts_with(location, "0x"))
        return resolve_pc(location + (location[0] == '*'), names, scope, addresses, error);
    const Symbol *label = program_find_symbol(program, location);
    if (label) {
        VEC_PUSH(addresses, program_address(program, label->pc));
        return true;
    }
    const char *colon = strrchr(location, ':'), *digits = colon ? colon + 1 : location;
    char *end;
    unsigned long line = strtoul(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || *end)
        return resolve_pattern(program, location, addresses, error);
    char *file = colon ? alloc_printf("%.*s", (int)(colon - location), location) : NULL;
    bool found = resolve_line(program, file, line, addresses, error);
    free(file);
    return found;
}
