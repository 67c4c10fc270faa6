// Lays code out in rows, and finds room for branch arrows.
#include "view/disassembly.h"

#include "base/bits.h"
#include "base/limits.h"

enum { LONGEST_ARROW = 400 }; // in rows; nobody follows a longer one by eye

typedef struct {
    uint32_t top, bottom;
} Reach;

static int shorter_first(const void *a, const void *b)
{
    const Reach *x = a, *y = b;
    int order = (int)(x->bottom - x->top) - (int)(y->bottom - y->top);
    return order ? order : (int)x->top - (int)y->top;
}

static void place_arrow(Disassembly *code, Reach reach)
{
    unsigned taken = 0;
    for (uint32_t i = reach.top; i <= reach.bottom; i++)
        taken |= code->arrows[i].up | code->arrows[i].down;
    unsigned column = __builtin_ctz(~taken), bit = 1u << column;
    if (column >= ARROW_COLUMNS)
        return;
    code->arrow_columns = MAX(code->arrow_columns, column + 1);
    code->arrows[reach.top].ends |= bit;
    code->arrows[reach.bottom].ends |= bit;
    for (uint32_t i = reach.top; i < reach.bottom; i++) {
        code->arrows[i].down |= bit;
        code->arrows[i + 1].up |= bit;
    }
}

static void place_arrows(Disassembly *code)
{
    VEC(Reach) reaches = {0};
    code->arrows = alloc_zeroed(code->outline.entries.count + 1, sizeof(Arrows));
    for (int32_t i = 0; i < (int32_t)code->outline.entries.count; i++) {
        int32_t target = code->outline.entries.items[i].target;
        if (target != NO_ENTRY && target != i && abs(target - i) <= LONGEST_ARROW)
            VEC_PUSH(&reaches, (Reach){MIN(i, target), MAX(i, target)});
    }
    if (reaches.count)
        qsort(reaches.items, reaches.count, sizeof(Reach), shorter_first);
    VEC_EACH (reach, &reaches)
        place_arrow(code, *reach);
    VEC_FREE(&reaches);
}

static void make_rows(Disassembly *code, const Program *program)
{
    size_t next = code->pc ? program->symbols.count : 0;
    for (uint32_t i = 0; i < code->outline.entries.count; i++) {
        uint32_t pc = code->outline.entries.items[i].offset;
        for (; next < program->symbols.count && program->symbols.items[next].pc <= pc; next++)
            VEC_PUSH(&code->rows, (CodeRow){i, &program->symbols.items[next]});
        VEC_PUSH(&code->rows, (CodeRow){i, NULL});
    }
}

void disassembly_make(Disassembly *code, const Session *session, uint64_t address)
{
    const Program *program = session->program;
    *code = (Disassembly){.target = program->target, .address = program_address(program, 0)};
    uint64_t size = program->code_size, entry = program->entry;
    const Buffer *buffer = launch_buffer_at(&session->launch, address);
    if (address - code->address >= size && buffer && buffer->kind != BUFFER_CODE) {
        code->address = buffer->address & ADDRESS_MASK;
        code->pc = program_pc(program, code->address);
        size = MIN(buffer->size, LIMIT_CODE_BYTES);
        entry = (address & ADDRESS_MASK) - code->address;
    }
    VEC_RESERVE(&code->bytes, size + 1);
    if (memory_read(session->machine->memory, code->address, code->bytes.items, size))
        code->bytes.count = size;
    outline_make(&code->outline,
                 &(OutlineSource){program->target, session->launch.stage == STAGE_PIXEL,
                                  code->bytes.items, code->bytes.count, entry});
    place_arrows(code);
    make_rows(code, program);
}

void disassembly_free(Disassembly *code)
{
    VEC_FREE(&code->bytes);
    VEC_FREE(&code->rows);
    outline_free(&code->outline);
    free(code->arrows);
    *code = (Disassembly){0};
}

const OutlineEntry *disassembly_entry(const Disassembly *code, uint64_t address)
{
    if (!disassembly_holds(code, address))
        return NULL;
    const Outline *outline = &code->outline;
    return &outline->entries.items[outline_find(outline, address - code->address)];
}

size_t disassembly_row_of(const Disassembly *code, const OutlineEntry *entry)
{
    size_t index = entry - code->outline.entries.items, row = index;
    while (code->rows.items[row].entry != index || code->rows.items[row].symbol)
        row++;
    return row;
}

void disassembly_decode(const Disassembly *code, const OutlineEntry *entry, Inst *inst)
{
    isa_decode(code->target, code->bytes.items + entry->offset, code->bytes.count - entry->offset,
               inst);
}
