// Finds the instructions, branches and loops of a piece of code.
#include "base/bits.h"
#include "idioms.h"

typedef VEC(Gist) Gists;

static void add_operand(RegisterOperands *operands, Operand operand)
{
    if ((operand.kind == OPERAND_SGPR || operand.kind == OPERAND_VGPR) && operand.dwords)
        operands->items[operands->count++] = operand;
}

void register_operands(const Inst *inst, RegisterOperands *operands)
{
    operands->count = 0;
    add_operand(operands, inst->dst);
    add_operand(operands, inst->sdst);
    operands->results = operands->count;
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        add_operand(operands, inst->src[i]);
    if (inst->encoding == ENC_MIMG) {
        for (unsigned i = 0; i < MIN(inst->memory.address.dwords, IMAGE_MAX_ADDRESSES); i++)
            add_operand(
                operands,
                (Operand){.kind = OPERAND_VGPR, .dwords = 1, .reg = inst->image.addresses[i]});
    } else {
        add_operand(operands, inst->memory.address);
    }
    add_operand(operands, inst->memory.base);
    add_operand(operands, inst->memory.soffset);
    add_operand(operands, inst->image.sampler);
}

static void note_registers(Outline *outline, const Inst *inst)
{
    RegisterOperands operands;
    register_operands(inst, &operands);
    for (const Operand *operand = operands.items; operand < operands.items + operands.count;
         operand++) {
        bool *used = operand->kind == OPERAND_SGPR ? outline->uses_scalar : outline->uses_vector;
        memset(used + operand->reg, true, operand->dwords);
    }
}

static Act act_of(const Inst *inst)
{
    static const struct {
        const char *prefix;
        Act act;
    } acts[] = {
        {"s_mov_b", ACT_MOVE},
        {"s_and_b", ACT_AND},
        {"s_andn2_b", ACT_AND_NOT},
        {"s_or_b", ACT_OR},
        {"s_xor_b", ACT_XOR},
        {"s_not_b", ACT_NOT},
        {"s_orn2_b", ACT_LOGIC},
        {"s_nand_b", ACT_LOGIC},
        {"s_nor_b", ACT_LOGIC},
        {"s_xnor_b", ACT_LOGIC},
        {"s_cselect_b", ACT_LOGIC},
        {"s_wqm_b", ACT_WHOLE_QUADS},
        {"s_and_saveexec", ACT_AND_SAVE},
        {"s_andn1_saveexec", ACT_AND_SAVE},
        {"s_or_saveexec", ACT_OR_SAVE},
        {"s_andn2_saveexec", ACT_AND_NOT_SAVE},
        {"s_andn2_wrexec", ACT_AND_NOT_WRITE},
        {"v_cmpx_", ACT_COMPARE_EXEC},
        {"v_readfirstlane", ACT_FIRST_LANE},
        {"s_cbranch_scc0", ACT_BRANCH_IF_NONE},
        {"s_branch", ACT_GO},
        {"s_setpc", ACT_LEAVE},
        {"s_endpgm", ACT_END},
    };
    if (inst->opcode == OP_INVALID)
        return ACT_LEAVE;
    if (inst->encoding == ENC_EXP && !inst->export.enable)
        return ACT_EXPORT_NOTHING;
    const char *name = opcode_info(inst->opcode)->name;
    for (size_t i = 0; i < COUNT_OF(acts); i++)
        if (*name == *acts[i].prefix && starts_with(name, acts[i].prefix))
            return acts[i].act;
    return ACT_OTHER;
}

static int16_t scalar_of(const Operand *operand)
{
    if (operand->kind == OPERAND_CONSTANT && (uint32_t)operand->value == UINT32_MAX)
        return ALL_ONES;
    return operand->kind == OPERAND_SGPR ? operand->reg : NO_REGISTER;
}

static Gist gist_of(const Inst *inst)
{
    return (Gist){
        .act = act_of(inst),
        .compares_equal = inst->opcode != OP_INVALID &&
                          opcode_info(inst->opcode)->encoding == ENC_VOPC &&
                          strstr(opcode_info(inst->opcode)->name, "_eq_"),
        .result = scalar_of(&inst->dst),
        .result_dwords = inst->dst.dwords,
        .mask_result = scalar_of(&inst->sdst),
        .sources = {scalar_of(&inst->src[0]), scalar_of(&inst->src[1])},
    };
}

// For each word, whether it's in a table.
static bool *find_tables(Outline *outline, const OutlineSource *source)
{
    bool *in_table = alloc_zeroed(source->size / 4 + 1, sizeof *in_table);
    jump_tables_find(source->target, source->bytes, source->size, &outline->tables);
    VEC_EACH (table, &outline->tables)
        memset(in_table + table->start / 4, true, (table->end - table->start) / 4);
    return in_table;
}

// Leaves each `target` as an offset.
static void decode_all(Outline *outline, const OutlineSource *source, Gists *gists)
{
    bool *in_table = find_tables(outline, source);
    for (size_t offset = 0; offset < source->size;) {
        Inst inst;
        // What lies before the entry point may be data, which mustn't swallow it.
        size_t end = offset < source->entry ? MIN(source->entry, source->size) : source->size;
        isa_decode(source->target, source->bytes + offset, end - offset, &inst);
        bool is_data =
            in_table[offset / 4] || (source->program && program_is_data(source->program, offset));
        if (is_data)
            inst = (Inst){.size = MIN(end - offset, 4)};
        uint64_t target;
        bool branches = inst.encoding == ENC_SOPP && isa_branch_target(&inst, offset, &target) &&
                        target < source->size;
        VEC_PUSH(&outline->entries, (OutlineEntry){.offset = offset,
                                                   .target = branches ? (int32_t)target : NO_ENTRY,
                                                   .is_data = is_data,
                                                   .reg = NO_REGISTER});
        VEC_PUSH(gists, gist_of(&inst));
        note_registers(outline, &inst);
        offset += MAX(inst.size, 1);
    }
    free(in_table);
}

static void resolve_targets(Outline *outline)
{
    VEC_EACH (entry, &outline->entries) {
        if (entry->target == NO_ENTRY)
            continue;
        OutlineEntry *found = &outline->entries.items[outline_find(outline, entry->target)];
        bool exact = found->offset == (uint32_t)entry->target;
        entry->target = exact ? found - outline->entries.items : NO_ENTRY;
    }
}

void outline_targets(const Outline *outline, const OutlineEntry *entry, Words *targets)
{
    if (entry->target != NO_ENTRY)
        VEC_PUSH(targets, entry->target);
    const JumpTable *table = jump_table_of(&outline->tables, entry->offset);
    for (size_t i = 0; table && i < table->arms.count; i++) {
        size_t found = outline_find(outline, table->arms.items[i]);
        if (outline->entries.items[found].offset == table->arms.items[i])
            VEC_PUSH(targets, found);
    }
}

// Compilers often put a loop's end before its start, so the direction of a branch says nothing.
static void find_loops(Outline *outline, const Gist *gists, size_t first, Graph *graph)
{
    for (size_t at = 0; at < outline->entries.count; at++) {
        uint32_t first_edge = graph->edges.count;
        Act act = gists[at].act;
        if (act != ACT_GO && act != ACT_LEAVE && act != ACT_END && at + 1 < outline->entries.count)
            VEC_PUSH(&graph->edges, at + 1);
        size_t first_target = graph->edges.count;
        outline_targets(outline, &outline->entries.items[at], &graph->edges);
        for (size_t n = first_target; n < graph->edges.count; n++)
            outline->entries.items[graph->edges.items[n]].is_target = true;
        VEC_PUSH(&graph->nodes,
                 (GraphNode){first_edge, .edge_count = graph->edges.count - first_edge});
    }
    graph_order(graph, first);
    VEC_EACH (node, &graph->nodes) {
        OutlineEntry *entry = &outline->entries.items[node - graph->nodes.items];
        entry->starts = node->loop_end ? IDIOM_LOOP : IDIOM_NONE;
        entry->loop = node->loop == NO_LOOP ? NO_ENTRY : (int32_t)graph->order.items[node->loop];
    }
}

void outline_make(Outline *outline, const OutlineSource *source)
{
    *outline = (Outline){0};
    VEC_PUSH(&outline->scopes, (MaskScope){.reg = NO_REGISTER});
    Gists gists = {0};
    Graph graph = {0};
    decode_all(outline, source, &gists);
    if (gists.count) {
        resolve_targets(outline);
        find_loops(outline, gists.items, outline_find(outline, source->entry), &graph);
        idioms_find(outline, gists.items, &graph, source->pixel);
    }
    VEC_FREE(&gists);
    graph_free(&graph);
}

void outline_free(Outline *outline)
{
    VEC_FREE(&outline->entries);
    VEC_FREE(&outline->scopes);
    jump_tables_free(&outline->tables);
}

size_t outline_find(const Outline *outline, uint64_t offset)
{
    size_t low = 0, high = outline->entries.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(outline->entries.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return low;
}
