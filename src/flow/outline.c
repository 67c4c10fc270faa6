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

// Leaves each `target` as an offset.
static void decode_all(Outline *outline, const OutlineSource *source, Gists *gists)
{
    for (size_t offset = 0; offset < source->size;) {
        Inst inst;
        // What lies before the entry point may be data, which mustn't swallow it.
        size_t end = offset < source->entry ? MIN(source->entry, source->size) : source->size;
        isa_decode(source->target, source->bytes + offset, end - offset, &inst);
        uint64_t target;
        bool branches = inst.encoding == ENC_SOPP && isa_branch_target(&inst, offset, &target) &&
                        target < source->size;
        VEC_PUSH(&outline->entries, (OutlineEntry){.offset = offset,
                                                   .target = branches ? (int32_t)target : NO_ENTRY,
                                                   .loop = NO_ENTRY,
                                                   .reg = NO_REGISTER});
        VEC_PUSH(gists, gist_of(&inst));
        note_registers(outline, &inst);
        offset += MAX(inst.size, 1);
    }
}

static void resolve_targets(Outline *outline)
{
    VEC_EACH (entry, &outline->entries) {
        if (entry->target == NO_ENTRY)
            continue;
        OutlineEntry *found = &outline->entries.items[outline_find(outline, entry->target)];
        bool exact = found->offset == (uint32_t)entry->target;
        entry->target = exact ? found - outline->entries.items : NO_ENTRY;
        found->is_target |= exact;
    }
}

unsigned outline_successors(const Outline *outline, const Gist *gists, int32_t at, int32_t next[2])
{
    unsigned count = 0;
    Act act = gists[at].act;
    if (act != ACT_GO && act != ACT_LEAVE && act != ACT_END && at + 1u < outline->entries.count)
        next[count++] = at + 1;
    if (outline->entries.items[at].target != NO_ENTRY)
        next[count++] = outline->entries.items[at].target;
    return count;
}

// ---- Loops, from one depth-first search: an edge to an entry on the path closes a loop. Compilers
// often put a loop's end before its start, so the direction of a branch says nothing.

typedef struct {
    int32_t around; // the start of the innermost loop around it, other than its own
    uint32_t place; // on the path, from 1; 0 once off it
    uint8_t edges_done;
    bool seen;
} Visit;

// Puts `start` in its place in the chain of loops around `at`, which runs from inner to outer.
static void enclose(Visit *visits, int32_t at, int32_t start)
{
    while (start != NO_ENTRY && start != at) {
        int32_t around = visits[at].around;
        if (around == NO_ENTRY || visits[around].place < visits[start].place) {
            visits[at].around = start;
            at = start;
            start = around;
        } else {
            at = around;
        }
    }
}

static void follow_seen_edge(Outline *outline, Visit *visits, int32_t from, int32_t to)
{
    if (visits[to].place)
        outline->entries.items[to].starts = IDIOM_LOOP;
    while (to != NO_ENTRY && !visits[to].place)
        to = visits[to].around;
    enclose(visits, from, to);
}

// Appends what `root` leads to, in reverse postorder.
static void search(Outline *outline, const Gist *gists, Visit *visits, int32_t root, Words *order)
{
    Words path = {0}, done = {0};
    for (int32_t enter = root; enter != NO_ENTRY || path.count;) {
        if (enter != NO_ENTRY) {
            VEC_PUSH(&path, enter);
            visits[enter] = (Visit){.around = NO_ENTRY, .place = path.count, .seen = true};
            enter = NO_ENTRY;
        }
        int32_t at = VEC_LAST(&path), next[2];
        if (visits[at].edges_done == outline_successors(outline, gists, at, next)) {
            visits[at].place = 0;
            path.count--;
            VEC_PUSH(&done, at);
        } else if (!visits[next[visits[at].edges_done]].seen) {
            enter = next[visits[at].edges_done];
        } else {
            follow_seen_edge(outline, visits, at, next[visits[at].edges_done++]);
        }
    }
    while (done.count)
        VEC_PUSH(order, done.items[--done.count]);
    VEC_FREE(&path);
    VEC_FREE(&done);
}

static void find_loops(Outline *outline, const Gist *gists, size_t first, Words *order)
{
    size_t count = outline->entries.count;
    Visit *visits = alloc_zeroed(count, sizeof *visits);
    search(outline, gists, visits, first, order);
    for (size_t i = 0; i < count; i++)
        if (!visits[i].seen)
            search(outline, gists, visits, i, order);
    for (size_t i = 0; i < count; i++)
        outline->entries.items[i].loop =
            outline->entries.items[i].starts ? (int32_t)i : visits[i].around;
    free(visits);
}

void outline_make(Outline *outline, const OutlineSource *source)
{
    *outline = (Outline){0};
    VEC_PUSH(&outline->scopes, (MaskScope){.reg = NO_REGISTER});
    Gists gists = {0};
    Words order = {0};
    decode_all(outline, source, &gists);
    if (gists.count) {
        resolve_targets(outline);
        find_loops(outline, gists.items, outline_find(outline, source->entry), &order);
        idioms_find(outline, gists.items, &order, source->pixel);
    }
    VEC_FREE(&gists);
    VEC_FREE(&order);
}

void outline_free(Outline *outline)
{
    VEC_FREE(&outline->entries);
    VEC_FREE(&outline->scopes);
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
