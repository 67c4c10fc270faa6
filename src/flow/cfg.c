// Finding the instructions that a wave can reach, and cutting them into blocks.
#include "flow/cfg.h"

#include "base/bits.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/progress.h"
#include "flow/jump_table.h"

enum {
    MAX_NODES = LIMIT_CODE_BYTES / 4,
    MAX_EDGES = 4 * MAX_NODES,
    PAGE_BYTES = 1024,
    USUAL_OPS = 8,          // and as many arguments, for each word of code
    MAX_FREE_MODE_BITS = 4, // a register may decide this many, and each value gets its own code
};

// An instruction under one MODE.
typedef struct {
    CfgInst inst;
    uint32_t mode;
    uint32_t other; // the node before it in the same dword, counting from 1
    bool is_code;   // false outside memory
    CfgExit exit;
    uint32_t first_edge, edge_count;
    uint32_t sources; // edges that lead here
    bool starts_block;
    uint32_t block;
} Node;

typedef struct {
    const Machine *machine;
    UopList *pool;
    Lifted lifted; // the instruction in hand
    VEC(Node) nodes;
    Map pages; // for each dword, its last node, counting from 1
    Words edges;
    Words jumps;           // nodes
    VEC(uint64_t) targets; // where a jump may go
    Map is_target;
    JumpTables tables;
    bool has_read_tables;
} Search;

static uint32_t *first_node_at(Search *s, uint64_t address)
{
    uint32_t *page = map_get(&s->pages, address / PAGE_BYTES);
    if (!page)
        map_put(&s->pages, address / PAGE_BYTES, page = alloc_zeroed(PAGE_BYTES / 4, sizeof *page));
    return &page[address % PAGE_BYTES / 4];
}

static uint32_t node_at(Search *s, uint64_t address, uint32_t mode)
{
    address &= ADDRESS_MASK;
    uint32_t *first = first_node_at(s, address);
    for (uint32_t number = *first; number; number = s->nodes.items[number - 1].other) {
        const Node *node = &s->nodes.items[number - 1];
        if (node->inst.address == address && node->mode == mode)
            return number - 1;
    }
    VEC_PUSH(&s->nodes, (Node){.inst.address = address, .mode = mode, .other = *first});
    *first = s->nodes.count;
    return s->nodes.count - 1;
}

// False outside memory.
static bool decode_at(const Search *s, uint64_t address, Inst *inst)
{
    size_t size;
    const uint8_t *bytes = memory_view(s->machine->memory, address, &size);
    if (bytes)
        isa_decode(s->machine->context.target, bytes, size, inst);
    return bytes;
}

static void add_edge(Search *s, uint64_t address, uint32_t mode)
{
    VEC_PUSH(&s->edges, node_at(s, address, mode));
}

static void add_target(Search *s, uint64_t address)
{
    address &= ADDRESS_MASK;
    if (!map_get(&s->is_target, address)) {
        map_put(&s->is_target, address, s);
        VEC_PUSH(&s->targets, address);
    }
}

static void add_target_if_code(Search *s, uint64_t address)
{
    const Program *program = s->machine->launch->program;
    if (address % 4 == 0 && (uint64_t)program_pc(program, address) < program->code_size)
        add_target(s, address);
}

// Return addresses, the sides of a fork, s_getpc_b64 plus a constant, and a callee whose address
// the wave starts with.
static void note_addresses(Search *s, const Lifted *lifted)
{
    const Inst *inst = &lifted->inst;
    uint64_t next = lifted->address + inst->size;
    bool forks = inst->opcode == OP_s_cbranch_i_fork || inst->opcode == OP_s_cbranch_g_fork;
    if (inst->opcode == OP_s_swappc_b64 || inst->opcode == OP_s_call_b64 || forks ||
        inst->opcode == OP_s_cbranch_join)
        add_target(s, next);
    uint64_t other_side;
    if (forks && isa_branch_target(inst, lifted->address, &other_side))
        add_target(s, other_side);
    if ((inst->opcode == OP_s_swappc_b64 || inst->opcode == OP_s_setpc_b64) &&
        inst->src[0].kind == OPERAND_SGPR) {
        uint64_t given = wave_pair(s->machine->waves, inst->src[0].reg);
        const Buffer *buffer = launch_buffer_at(s->machine->launch, given);
        if (buffer && (buffer->kind == BUFFER_USER || buffer->kind == BUFFER_CODE))
            add_target(s, given);
    }
    Inst sum;
    if (inst->opcode != OP_s_getpc_b64 || !decode_at(s, next, &sum))
        return;
    bool adds = sum.opcode == OP_s_add_u32, subtracts = sum.opcode == OP_s_sub_u32;
    const Operand *offset = &sum.src[sum.src[0].kind != OPERAND_CONSTANT];
    int64_t distance =
        (adds || subtracts) && offset->kind == OPERAND_CONSTANT ? (int32_t)offset->value : 0;
    add_target_if_code(s, subtracts ? next - distance : next + distance);
}

// Relocated pointers to functions.
static void note_data_addresses(Search *s)
{
    const Program *program = s->machine->launch->program;
    for (size_t at = 0; at + 8 <= program->image.count; at += 8) {
        uint64_t pointer;
        memcpy(&pointer, program->image.items + at, sizeof pointer);
        if (at - program->code_start >= program->code_size)
            add_target_if_code(s, pointer);
    }
}

// Past a few bits there are too many values to try, so it's taken to restore the entry's mode, or
// to be set to what a register started with.
static void add_mode_edges(Search *s, const Lifted *lifted, uint64_t next)
{
    const Inst *inst = &lifted->inst;
    const uint32_t *entry = s->machine->waves->scalar;
    unsigned low = bit_field(inst->simm16, 10, 6), width = bit_field(inst->simm16, 15, 11) + 1;
    uint32_t field =
        inst->opcode == OP_s_setreg_b32 ? low_bits(width) << low : ~(uint32_t)low_bits(24);
    field &= LIFT_MODE_BITS;
    uint32_t kept = lifted->mode & ~field;
    if (__builtin_popcount(field) <= MAX_FREE_MODE_BITS) {
        uint32_t value = 0;
        do
            add_edge(s, next, kept | value);
        while ((value = (value - field) & field));
        return;
    }
    uint32_t restored = entry[REG_MODE] & field, given = entry[inst->src[0].reg] << low & field;
    add_edge(s, next, kept | restored);
    if (given != restored)
        add_edge(s, next, kept | given);
}

static CfgExit add_flow_edges(Search *s, const Lifted *lifted)
{
    const UopList *uops = &lifted->uops;
    const Uop *flow = uop_flow(uops);
    UopKind kind = flow ? flow->kind : UOP_YIELD;
    uint64_t next = lifted->address + lifted->inst.size;
    uint32_t mode;
    if (kind == UOP_END || kind == UOP_UNSUPPORTED || kind == UOP_JUMP)
        return kind == UOP_JUMP ? EXIT_JUMP : EXIT_STOP;
    if (!lift_mode_after(uops, lifted->mode, &mode)) {
        add_mode_edges(s, lifted, next);
        return EXIT_MODE;
    }
    const Uop *condition = kind == UOP_BRANCH ? &uops->ops.items[uop_arg(uops, flow, 0)] : NULL;
    bool forks = condition && condition->kind != UOP_CONST && flow->imm != next;
    add_edge(s, forks || (condition && condition->imm) ? flow->imm : next, mode);
    if (forks)
        add_edge(s, next, mode);
    return forks ? EXIT_BRANCH : EXIT_ONWARD;
}

// False if the jump isn't seen to go through a table.
static bool add_table_edges(Search *s, const Lifted *lifted)
{
    const Program *program = s->machine->launch->program;
    size_t size;
    const uint8_t *code = memory_view(s->machine->memory, program_address(program, 0), &size);
    if (!s->has_read_tables && code)
        jump_tables_find(program->target, code, size, &s->tables);
    s->has_read_tables = true;
    const JumpTable *table = jump_table_of(&s->tables, program_pc(program, lifted->address));
    for (size_t i = 0; table && i < table->arms.count; i++)
        add_edge(s, program_address(program, table->arms.items[i]), lifted->mode);
    return table;
}

static void close_edges(Search *s, uint32_t index, size_t first)
{
    s->nodes.items[index].first_edge = first;
    s->nodes.items[index].edge_count = s->edges.count - first;
}

static void visit(Search *s, uint32_t index)
{
    Node *node = &s->nodes.items[index];
    Lifted *lifted = &s->lifted;
    lifted->address = node->inst.address;
    lifted->mode = node->mode;
    node->is_code = decode_at(s, lifted->address, &lifted->inst);
    if (!node->is_code)
        return;
    lift(&s->machine->context, &lifted->inst, lifted->address, lifted->mode, &lifted->uops);
    node->inst =
        (CfgInst){lifted->address, s->pool->ops.count, lifted->uops.ops.count, s->pool->args.count};
    VEC_APPEND(&s->pool->ops, lifted->uops.ops.items, lifted->uops.ops.count);
    VEC_APPEND(&s->pool->args, lifted->uops.args.items, lifted->uops.args.count);

    size_t first = s->edges.count;
    note_addresses(s, lifted);
    CfgExit exit = add_flow_edges(s, lifted);
    s->nodes.items[index].exit = exit;
    if (exit == EXIT_JUMP && !add_table_edges(s, lifted))
        VEC_PUSH(&s->jumps, index);
    close_edges(s, index, first);
}

static void link_jumps(Search *s)
{
    VEC_EACH (jump, &s->jumps) {
        if (s->nodes.items[*jump].edge_count == s->targets.count || s->edges.count > MAX_EDGES)
            continue;
        size_t first = s->edges.count;
        VEC_EACH (target, &s->targets)
            add_edge(s, *target, s->nodes.items[*jump].mode);
        close_edges(s, *jump, first);
    }
}

static bool explore(Search *s, Error *error)
{
    const Wave *wave = s->machine->waves;
    node_at(s, wave->address, wave->scalar[REG_MODE] & LIFT_MODE_BITS);
    note_data_addresses(s);
    for (uint32_t index = 0; index < s->nodes.count; index++) {
        visit(s, index);
        if (index + 1 == s->nodes.count)
            link_jumps(s);
        if (s->nodes.count > MAX_NODES || s->edges.count > MAX_EDGES)
            return fail(error, ERROR_INPUT,
                        "the program's control flow is too large for one module: over %d "
                        "instructions or %d edges can be reached",
                        MAX_NODES, MAX_EDGES);
        if (index % 4096 == 4095 && !progress_tick("following branches", index, 0, error))
            return false;
    }
    return true;
}

static void find_block_starts(Search *s)
{
    s->nodes.items[0].starts_block = true;
    VEC_EACH (node, &s->nodes)
        for (uint32_t n = 0; n < node->edge_count; n++) {
            Node *to = &s->nodes.items[s->edges.items[node->first_edge + n]];
            to->starts_block |= ++to->sources > 1 || !to->is_code || node->exit != EXIT_ONWARD;
        }
    uint32_t count = 0;
    VEC_EACH (node, &s->nodes)
        node->block = node->starts_block ? count++ : 0;
}

static void add_block(const Search *s, const Node *node, Cfg *cfg)
{
    CfgBlock block = {.address = node->inst.address,
                      .mode = node->mode,
                      .first_inst = cfg->insts.count,
                      .first_edge = cfg->edges.count};
    while (node->is_code) {
        VEC_PUSH(&cfg->insts, node->inst);
        block.inst_count++;
        const Node *next =
            node->edge_count ? &s->nodes.items[s->edges.items[node->first_edge]] : NULL;
        if (!next || next->starts_block)
            break;
        node = next;
    }
    for (; block.edge_count < node->edge_count; block.edge_count++)
        VEC_PUSH(&cfg->edges,
                 s->nodes.items[s->edges.items[node->first_edge + block.edge_count]].block);
    block.exit = node->exit;
    VEC_PUSH(&cfg->blocks, block);
}

bool cfg_build(const Machine *machine, Cfg *cfg, Error *error)
{
    *cfg = (Cfg){.pool.wave_size = machine->context.target.wave_size};
    Search s = {.machine = machine, .pool = &cfg->pool};
    size_t words = machine->launch->program->code_size / 4;
    VEC_EXPECT(&cfg->pool.ops, USUAL_OPS * words);
    VEC_EXPECT(&cfg->pool.args, USUAL_OPS * words);
    VEC_EXPECT(&s.nodes, words + 1);
    bool found = explore(&s, error);
    if (found) {
        find_block_starts(&s);
        VEC_EXPECT(&cfg->insts, s.nodes.count);
        VEC_EACH (node, &s.nodes)
            if (node->starts_block)
                add_block(&s, node, cfg);
        cfg_structure(cfg);
    }
    VEC_FREE(&s.nodes);
    VEC_FREE(&s.edges);
    VEC_FREE(&s.jumps);
    VEC_FREE(&s.targets);
    jump_tables_free(&s.tables);
    uop_list_free(&s.lifted.uops);
    map_free(&s.pages, free);
    map_free(&s.is_target, NULL);
    return found;
}

void cfg_free(Cfg *cfg)
{
    VEC_FREE(&cfg->blocks);
    VEC_FREE(&cfg->edges);
    VEC_FREE(&cfg->insts);
    uop_list_free(&cfg->pool);
}
