// Works out the scalar code from an s_getpc_b64 on, with every other input as 0. A load then points
// at its table's start, and the jump that follows can be worked out again for each entry.
#include "flow/jump_table.h"

#include "base/bits.h"
#include "base/map.h"
#include "lift/lift.h"

enum { MOST_ENTRIES = 1024, LONGEST_WAY = 256 }; // the second in bytes, from a load to its jump

// What a value has been made from. The last of its sources' counts.
typedef enum { FROM_ELSEWHERE, FROM_PC, FROM_TABLE } Descent;

typedef struct {
    uint32_t values[REG_SCC + 1];
    uint8_t descents[REG_SCC + 1];
} TableScalars;

typedef struct {
    TableScalars before;
    uint32_t offset, entry_bytes, jump;
    uint64_t table;
} TableLoad;

typedef struct {
    LiftContext context;
    const uint8_t *code;
    size_t size;
    TableScalars scalars, before_load;
    uint32_t skipped; // bytes of the table, as if by the index
    uint64_t address; // that the last instruction loaded from or jumped to
    UopList uops;
    VEC(uint64_t) values;
} TableReader;

static Descent descent_of(const TableScalars *scalars, const Inst *inst)
{
    const Operand *sources[] = {&inst->src[0], &inst->src[1], &inst->memory.base,
                                inst->encoding == ENC_SOPK ? &inst->dst : &inst->src[0]};
    Descent descent = inst->opcode == OP_s_getpc_b64 ? FROM_PC : FROM_ELSEWHERE;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i]->kind == OPERAND_SGPR && sources[i]->reg < SGPR_COUNT)
            descent = MAX(descent, scalars->descents[sources[i]->reg]);
    return inst->encoding == ENC_SMEM && descent == FROM_PC ? FROM_TABLE : descent;
}

static uint32_t word_at(const TableReader *reader, uint64_t at)
{
    uint32_t word = 0;
    if (at < reader->size && at + 4 <= reader->size)
        memcpy(&word, reader->code + at, sizeof word);
    return word;
}

static uint32_t table_dword(const TableReader *reader, unsigned n)
{
    return word_at(reader, reader->address + reader->skipped + 4 * n);
}

static uint64_t carry_out(TableReader *reader, const Uop *op, const uint64_t *args, Descent descent)
{
    const UopList *uops = &reader->uops;
    TableScalars *scalars = &reader->scalars;
    bool is_write = op->kind == UOP_SET_SCALAR;
    UopType type = is_write ? uops->ops.items[uop_arg(uops, op, 0)].type : op->type;
    uint64_t value = 0;
    switch (op->kind) {
    case UOP_GET_SCALAR:
    case UOP_SET_SCALAR:
        for (unsigned n = 0; 32 * n < uop_width(uops, type) && op->imm + n <= REG_SCC; n++) {
            value |= (uint64_t)scalars->values[op->imm + n] << 32 * n;
            if (is_write) {
                scalars->values[op->imm + n] = args[0] >> 32 * n;
                scalars->descents[op->imm + n] = descent;
            }
        }
        return value;
    case UOP_LOAD:
    case UOP_JUMP: reader->address = args[0]; return table_dword(reader, 0);
    case UOP_PART: return table_dword(reader, op->imm);
    default: return uop_class(op->kind) == CLASS_PURE ? uop_evaluate(uops, op, args) : 0;
    }
}

static void forget(TableScalars *scalars, const Operand *result)
{
    for (unsigned reg = result->reg;
         result->kind == OPERAND_SGPR && reg < MIN(result->reg + result->dwords, SGPR_COUNT); reg++)
        scalars->values[reg] = scalars->descents[reg] = 0;
}

static Descent take_step(TableReader *reader, uint32_t offset, Inst *inst)
{
    isa_decode(reader->context.target, reader->code + offset, reader->size - offset, inst);
    bool is_scalar =
        inst->opcode != OP_INVALID && starts_with(opcode_info(inst->opcode)->name, "s_");
    Descent descent = is_scalar ? descent_of(&reader->scalars, inst) : FROM_ELSEWHERE;
    reader->values.count = 0;
    if (descent && inst->encoding == ENC_SMEM)
        reader->before_load = reader->scalars;
    if (descent) {
        lift(&reader->context, inst, offset, 0, &reader->uops);
        VEC_EACH (op, &reader->uops.ops) {
            uint64_t args[UOP_MAX_PARAMS] = {0};
            for (unsigned n = 0; n < MIN(op->arg_count, UOP_MAX_PARAMS); n++)
                args[n] = reader->values.items[uop_arg(&reader->uops, op, n)];
            uint64_t value = carry_out(reader, op, args, descent);
            VEC_PUSH(&reader->values, value);
        }
    }
    if (!descent || opcode_has(inst->opcode, OPF_CALL)) {
        forget(&reader->scalars, &inst->dst);
        forget(&reader->scalars, &inst->sdst);
    }
    return descent;
}

typedef VEC(TableLoad) TableLoads;

// Most code has none, and needn't be decoded.
static uint32_t first_getpc(const TableReader *reader)
{
    const uint32_t sop1 = 0xBE800000, all_but_operands = 0xFF80FF00;
    unsigned number = opcode_number(OP_s_getpc_b64, reader->context.target.arch, ENC_SOP1);
    uint32_t at = 0;
    while (at < reader->size && (word_at(reader, at) & all_but_operands) != (sop1 | number << 8))
        at += 4;
    return at;
}

static void find_loads(TableReader *reader, TableLoads *loads)
{
    TableLoad load = {0};
    Inst inst;
    for (uint32_t offset = first_getpc(reader); offset + 4 <= reader->size;
         offset += MAX(inst.size, 4)) {
        if (take_step(reader, offset, &inst) != FROM_TABLE)
            continue;
        bool jumps = opcode_has(inst.opcode, OPF_JUMP);
        if (jumps && load.entry_bytes && offset - load.offset <= LONGEST_WAY) {
            load.jump = offset;
            VEC_PUSH(loads, load);
        } else if (inst.encoding == ENC_SMEM && inst.dst.dwords <= 2) {
            load = (TableLoad){reader->before_load, offset, 4 * inst.dst.dwords,
                               .table = reader->address};
        }
    }
}

static uint64_t arm_of(TableReader *reader, const TableLoad *load, uint32_t skipped)
{
    Inst inst;
    reader->scalars = load->before;
    reader->skipped = skipped;
    for (uint32_t offset = load->offset; offset <= load->jump; offset += MAX(inst.size, 4))
        take_step(reader, offset, &inst);
    return reader->address;
}

// Nothing states a table's length. It ends at another, at code, or where an entry makes no sense.
static JumpTable read_table(TableReader *reader, const TableLoad *load, const Map *starts)
{
    JumpTable table = {load->jump, .start = load->table, .end = load->table};
    Map seen = {0};
    uint64_t limit = MIN(reader->size, load->table + MOST_ENTRIES * load->entry_bytes);
    while (table.end + load->entry_bytes <= limit &&
           (table.end == table.start || !map_get(starts, table.end))) {
        uint64_t arm = arm_of(reader, load, table.end - table.start);
        if (arm % 4 || arm >= reader->size || (arm > load->offset && arm <= load->jump) ||
            (arm >= table.start && arm < table.end + load->entry_bytes))
            break;
        limit = arm > table.start ? MIN(limit, arm) : limit;
        table.end += load->entry_bytes;
        if (!map_get(&seen, arm))
            VEC_PUSH(&table.arms, arm);
        map_put(&seen, arm, reader);
    }
    map_free(&seen, NULL);
    return table;
}

void jump_tables_find(Target target, const uint8_t *code, size_t size, JumpTables *tables)
{
    TableReader reader = {.context.target = target, .code = code, .size = size};
    TableLoads loads = {0};
    Map starts = {0};
    *tables = (JumpTables){0};
    find_loads(&reader, &loads);
    VEC_EACH (load, &loads)
        map_put(&starts, load->table, load);
    VEC_EACH (load, &loads) {
        JumpTable table = load->table < size ? read_table(&reader, load, &starts) : (JumpTable){0};
        if (table.arms.count)
            VEC_PUSH(tables, table);
    }
    map_free(&starts, NULL);
    VEC_FREE(&loads);
    VEC_FREE(&reader.values);
    uop_list_free(&reader.uops);
}

void jump_tables_free(JumpTables *tables)
{
    VEC_EACH (table, tables)
        VEC_FREE(&table->arms);
    VEC_FREE(tables);
}

static int compare_jumps(const void *jump, const void *table)
{
    uint64_t a = *(const uint64_t *)jump, b = ((const JumpTable *)table)->jump;
    return (a > b) - (a < b);
}

const JumpTable *jump_table_of(const JumpTables *tables, uint64_t jump)
{
    return tables->count
               ? bsearch(&jump, tables->items, tables->count, sizeof(JumpTable), compare_jumps)
               : NULL;
}
