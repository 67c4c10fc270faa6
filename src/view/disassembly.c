// Lays code out in rows, and finds room for branch arrows.
#include "view/disassembly.h"

#include "base/bits.h"
#include "base/limits.h"

enum { LONGEST_ARROW = 400 }; // in rows; nobody follows a longer one by eye

typedef struct {
    int32_t from, to;
} Reach;

static int shorter_first(const void *a, const void *b)
{
    const Reach *x = a, *y = b;
    int order = abs(x->to - x->from) - abs(y->to - y->from);
    return order ? order : x->from - y->from;
}

// An arrow may join a shorter one that comes to the same place from the same side.
static void place_arrow(Disassembly *code, Reach reach)
{
    Arrows *arrows = code->arrows;
    int step = reach.from > reach.to ? 1 : -1;
    unsigned joinable =
        arrows[reach.to].heads & (step > 0 ? arrows[reach.to].down : arrows[reach.to].up);
    unsigned taken = 0, shared = joinable;
    for (int32_t i = reach.to; i != reach.from + step; i += step) {
        taken |= (arrows[i].up | arrows[i].down) & ~shared;
        shared &= step > 0 ? arrows[i].down : arrows[i].up;
    }
    unsigned column = __builtin_ctz(joinable & ~taken ?: ~taken), bit = 1u << column;
    if (column >= ARROW_COLUMNS)
        return;
    code->arrow_columns = MAX(code->arrow_columns, column + 1);
    arrows[reach.from].ends |= bit;
    arrows[reach.to].ends |= bit;
    arrows[reach.to].heads |= bit;
    for (int32_t i = MIN(reach.from, reach.to); i < MAX(reach.from, reach.to); i++) {
        arrows[i].down |= bit;
        arrows[i + 1].up |= bit;
    }
}

static void place_arrows(Disassembly *code)
{
    VEC(Reach) reaches = {0};
    Words targets = {0};
    code->arrows = alloc_zeroed(code->outline.entries.count + 1, sizeof(Arrows));
    for (int32_t i = 0; i < (int32_t)code->outline.entries.count; i++) {
        targets.count = 0;
        outline_targets(&code->outline, &code->outline.entries.items[i], &targets);
        VEC_EACH (target, &targets)
            if ((int32_t)*target != i && abs((int32_t)*target - i) <= LONGEST_ARROW)
                VEC_PUSH(&reaches, (Reach){i, *target});
    }
    VEC_FREE(&targets);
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

static bool uses_lds(const Disassembly *code)
{
    VEC_EACH (entry, &code->outline.entries) {
        Inst inst;
        disassembly_decode(code, entry, &inst);
        bool is_direct =
            inst.src[0].kind == OPERAND_SPECIAL && inst.src[0].reg == SPECIAL_LDS_DIRECT;
        const char *name = opcode_info(inst.opcode)->name;
        bool only_shuffles = strstr(name, "swizzle") || strstr(name, "permute");
        if (!entry->is_data && (inst.memory.lds || is_direct || starts_with(name, "flat_") ||
                                (inst.encoding == ENC_DS && !inst.memory.gds && !only_shuffles)))
            return true;
    }
    return false;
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
                                  code->bytes.items, code->bytes.count, entry,
                                  code->pc ? NULL : program});
    place_arrows(code);
    make_rows(code, program);
    code->uses_lds = uses_lds(code);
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
