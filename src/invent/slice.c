// Cuts a value's history out of a recording.
#include "slice.h"

#include "image/op.h"

enum { NODES_MAX = 3000, DEPTH_MAX = 1200, STORES_SEARCHED = 256 };

void slice_clear(Slice *slice)
{
    slice->list.ops.count = slice->list.args.count = 0;
    slice->list.wave_size = slice->invention->target.wave_size;
    slice->nodes.count = slice->leaves.count = slice->conditions.count = 0;
    map_free(&slice->known, NULL);
}

void slice_free(Slice *slice)
{
    uop_list_free(&slice->list);
    VEC_FREE(&slice->nodes);
    VEC_FREE(&slice->leaves);
    VEC_FREE(&slice->conditions);
    map_free(&slice->known, NULL);
}

static uint32_t add_node(Slice *slice, Uop op, const uint32_t *args, SliceNode node)
{
    op.first_arg = slice->list.args.count;
    for (unsigned n = 0; n < op.arg_count; n++)
        VEC_PUSH(&slice->list.args, (uint16_t)args[n]);
    VEC_PUSH(&slice->list.ops, op);
    VEC_PUSH(&slice->nodes, node);
    slice->work += 4;
    return slice->nodes.count - 1;
}

uint32_t slice_constant(Slice *slice, UopType type, uint64_t value)
{
    return add_node(slice, (Uop){UOP_CONST, type, .imm = value}, NULL, (SliceNode){.value = value});
}

static uint64_t evaluate(const Slice *slice, const Uop *op)
{
    uint64_t args[UOP_MAX_PARAMS];
    for (unsigned n = 0; n < op->arg_count; n++)
        args[n] = slice->nodes.items[uop_arg(&slice->list, op, n)].value;
    if (op->kind != UOP_LOAD)
        return uop_evaluate(&slice->list, op, args);
    uint32_t word = 0;
    memory_read(slice->invention->given.machine->memory, args[0], &word, op->access.bytes);
    return word;
}

void slice_set(Slice *slice, uint32_t node, uint32_t value)
{
    SliceNode *nodes = slice->nodes.items;
    nodes[node].value = value;
    for (uint32_t i = 0; i <= node; i++)
        nodes[i].changed = i == node;
    for (uint32_t i = node + 1; i < slice->nodes.count; i++) {
        const Uop *op = &slice->list.ops.items[i];
        bool changed = false;
        for (unsigned n = 0; n < op->arg_count; n++)
            changed |= nodes[uop_arg(&slice->list, op, n)].changed;
        uint64_t now = changed ? evaluate(slice, op) : nodes[i].value;
        nodes[i].changed = now != nodes[i].value;
        nodes[i].value = now;
        slice->work += changed;
    }
    slice->work += slice->nodes.count / 8;
}

// ---- Operations.

static uint64_t free_bits(const Slice *slice, const Uop *op)
{
    SliceNode args[3] = {0};
    uint64_t any = 0;
    for (unsigned n = 0; n < op->arg_count; n++) {
        args[MIN(n, 2)] = slice->nodes.items[uop_arg(&slice->list, op, n)];
        any |= args[MIN(n, 2)].free;
    }
    const SliceNode a = args[0], b = args[1], c = args[2];
    uint64_t moved[] = {a.free, b.value};
    switch (op->kind) {
    case UOP_AND: return any & (a.value | a.free) & (b.value | b.free);
    case UOP_OR: return any & (~a.value | a.free) & (~b.value | b.free);
    case UOP_XOR:
    case UOP_NOT:
    case UOP_LOW:
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return any;
    case UOP_HIGH: return any >> 32;
    case UOP_PAIR: return a.free | b.free << 32;
    case UOP_SHL:
    case UOP_SHR:
    case UOP_SAR: return b.free ? UINT64_MAX : uop_evaluate(&slice->list, op, moved);
    case UOP_SELECT: return b.free | c.free | (b.value ^ c.value);
    case UOP_EQ:
    case UOP_NE: return any && !((a.value ^ b.value) & ~any);
    default: return any ? UINT64_MAX : 0;
    }
}

static uint32_t inline_function(Slice *slice, const UopList *function, const uint32_t *args,
                                uint32_t *nodes, unsigned index)
{
    const Uop *op = &function->ops.items[index];
    if (nodes[index] != NO_OP || op->kind == UOP_PARAM)
        return op->kind == UOP_PARAM ? args[op->imm] : nodes[index];
    uint32_t operands[UOP_MAX_PARAMS];
    for (unsigned n = 0; n < op->arg_count; n++) {
        operands[n] = inline_function(slice, function, args, nodes, uop_arg(function, op, n));
        const SliceNode *test = &slice->nodes.items[operands[0]];
        if (op->kind == UOP_SELECT && !test->free)
            return nodes[index] = inline_function(slice, function, args, nodes,
                                                  uop_arg(function, op, test->value ? 1 : 2));
    }
    return nodes[index] = slice_op(slice, *op, operands);
}

static uint32_t slice_call(Slice *slice, const Uop *op, const uint32_t *args)
{
    if (is_clamp(op)) {
        Uop extreme = {UOP_FMAX, TYPE_B32, .mode.format = FLOAT_F32, .arg_count = 2};
        uint32_t above =
            slice_op(slice, extreme, (uint32_t[]){args[0], slice_constant(slice, TYPE_B32, 0)});
        extreme.kind = UOP_FMIN;
        return slice_op(slice, extreme,
                        (uint32_t[]){above, slice_constant(slice, TYPE_B32, f32_bits(1))});
    }
    uint32_t *nodes = alloc_zeroed(op->function->ops.count, sizeof *nodes);
    memset(nodes, 0xFF, op->function->ops.count * sizeof *nodes);
    uint32_t result = inline_function(slice, op->function, args, nodes, op->function->result);
    free(nodes);
    return result;
}

// The processor's own floats are near enough, and much quicker.
static Uop quickened(Uop op)
{
    if (op.kind >= UOP_FADD && op.kind <= UOP_FCMP && op.mode.format != FLOAT_F16) {
        op.kind = op.kind == UOP_FMAD ? UOP_FMA : op.kind;
        op.mode.native = true;
    }
    return op;
}

uint32_t slice_op(Slice *slice, Uop op, const uint32_t *args)
{
    bool any_free = false, varies = false;
    for (unsigned n = 0; n < op.arg_count; n++) {
        any_free |= slice->nodes.items[args[n]].free != 0;
        varies |= slice->nodes.items[args[n]].varies;
    }
    if (op.kind == UOP_SELECT && !slice->nodes.items[args[0]].free)
        return args[slice->nodes.items[args[0]].value ? 1 : 2];
    if (op.kind == UOP_CALL && any_free && slice->nodes.count < NODES_MAX)
        return slice_call(slice, &op, args);
    uint32_t number = add_node(slice, quickened(op), args, (SliceNode){0});
    Uop *added = &slice->list.ops.items[number];
    SliceNode *node = &slice->nodes.items[number];
    node->value = evaluate(slice, added);
    node->free = free_bits(slice, added) & low_bits(uop_width(&slice->list, op.type));
    node->varies = varies && node->free;
    if (!node->free)
        *added = (Uop){UOP_CONST, op.type, .imm = node->value};
    return number;
}

uint32_t slice_compare_floats(Slice *slice, unsigned relations, uint32_t a, uint32_t b)
{
    Uop op = {UOP_FCMP, TYPE_BOOL, .mode.format = FLOAT_F32, .arg_count = 2, .imm = relations};
    return slice_op(slice, op, (uint32_t[]){a, b});
}

static uint32_t unary(Slice *slice, UopKind kind, UopType type, uint32_t a)
{
    return slice_op(slice, (Uop){kind, type, .arg_count = 1}, &a);
}

void slice_require(Slice *slice, uint32_t node, bool truth)
{
    VEC_PUSH(&slice->conditions, truth ? node : unary(slice, UOP_NOT, TYPE_BOOL, node));
}

static uint32_t with_constant(Slice *slice, UopKind kind, UopType type, uint32_t a, uint64_t b)
{
    UopType of_b = kind == UOP_SHR ? TYPE_B32 : slice->list.ops.items[a].type;
    return slice_binary(slice, kind, type, a, slice_constant(slice, of_b, b));
}

static uint32_t lane_bit(Slice *slice, uint32_t mask, unsigned lane)
{
    UopType type = slice->list.ops.items[mask].type;
    uint32_t bit = with_constant(slice, UOP_AND, type, mask, UINT64_C(1) << lane);
    return with_constant(slice, UOP_NE, TYPE_BOOL, bit, 0);
}

// ---- Leaves.

static uint32_t changeable_bits(const Slice *slice, const StateCell *cell, bool is_texel)
{
    const InputField *field = cell->field;
    if (cell->is_given || (is_texel && (!slice->may_steer || !field)))
        return 0;
    if (field && field->target) {
        bool is_tested = field->use == USE_POINTER ? field->parts.count : cell->dword >= 1;
        bool is_fixed = slice->invention->layout.regions.items[field->target->number].rule;
        return slice->may_steer && is_tested && !is_fixed ? UINT32_MAX : 0;
    }
    uint32_t bits = field && (field->use == USE_INSTANCE || field->is_counter) && !slice->may_steer
                        ? 0
                        : UINT32_MAX;
    for (size_t i = 0; field && !slice->may_steer && i < field->parts.count; i++) {
        const FieldPart *part = &field->parts.items[i];
        if ((part->use >= USE_SIZE && part->use <= USE_PITCH) || part->use == USE_SHIFT)
            bits &= ~part->bits;
    }
    return bits;
}

// `value` is what the run found there.
static uint32_t leaf(Slice *slice, uint64_t address, uint32_t value, bool is_texel)
{
    const StateBlock *block = state_block_at(&slice->invention->layout, address);
    uintptr_t known = (uintptr_t)map_get(&slice->known, ~address);
    if (known)
        return known - 1;
    if (!block || !block->cells)
        return slice_constant(slice, TYPE_B32, value);
    const StateCell *cell = block_cell(block, address);
    uintptr_t settled = slice->settled ? (uintptr_t)map_get(slice->settled, address) : 0;
    uint32_t bits = changeable_bits(slice, cell, is_texel) & ~settled;
    value = settled ? block->words[cell - block->cells] : value;
    if (!bits)
        return slice_constant(slice, TYPE_B32, value);
    const InputField *field = cell->field;
    bool varies = !field || (field->varies && !is_texel) || address >= VECTOR_CELLS;
    uint32_t node = add_node(slice, (Uop){UOP_PARAM, TYPE_B32, .imm = slice->leaves.count}, NULL,
                             (SliceNode){value, bits, .varies = varies});
    VEC_PUSH(&slice->leaves, (SliceLeaf){address, *cell, node, value, is_texel});
    map_put(&slice->known, ~address, (void *)((uintptr_t)node + 1));
    return node;
}

// ---- Registers.

static bool is_full(const Slice *slice)
{
    return slice->nodes.count > NODES_MAX || slice->depth > DEPTH_MAX;
}

static uint32_t scalar_dword(Slice *slice, unsigned reg, uint32_t source, uint32_t value,
                             unsigned lane)
{
    if (source == NO_OP)
        return leaf(slice, scalar_cell(reg), value, false);
    if (is_full(slice))
        return slice_constant(slice, TYPE_B32, value);
    uint32_t written = slice_of(slice, op_arg(slice->recording, source, 0), lane);
    UopType type = slice->list.ops.items[written].type;
    if (type == TYPE_B32 || type == TYPE_BOOL)
        return written;
    bool is_high = op_uop(slice->recording, source)->imm != reg;
    return unary(slice, is_high ? UOP_HIGH : UOP_LOW, TYPE_B32, written);
}

static uint32_t scalar(Slice *slice, const Uop *op, const RecordedOp *recorded, unsigned lane)
{
    uint64_t value = op->type == TYPE_BOOL ? recorded->value & 1 : recorded->value;
    if (op->type == TYPE_BOOL && (recorded->source[0] == NO_OP || is_full(slice)))
        return slice_constant(slice, TYPE_BOOL, value);
    uint32_t low = scalar_dword(slice, op->imm, recorded->source[0], value, lane);
    if (op->type != TYPE_MASK)
        return low;
    if (slice->list.wave_size == 32)
        return unary(slice, UOP_TO_MASK, TYPE_MASK, low);
    return slice_binary(slice, UOP_PAIR, TYPE_MASK, low,
                        scalar_dword(slice, op->imm + 1, recorded->source[1], value >> 32, lane));
}

uint32_t slice_of_exec(Slice *slice, const RecordedStep *step, unsigned lane)
{
    unsigned half = lane / 32;
    uint32_t dword = scalar_dword(slice, REG_EXEC + half, step->exec_source[half],
                                  step->exec >> 32 * half, lane);
    return lane_bit(slice, dword, lane % 32);
}

static uint32_t vector(Slice *slice, uint32_t number, unsigned lane)
{
    const Recording *recording = slice->recording;
    uint32_t source = recording->ops.items[number].source[0];
    while (source != NO_OP && !op_value(recording, op_arg(recording, source, 1), lane))
        source = recording->ops.items[source].source[0];
    uint32_t value = op_value(recording, number, lane);
    if (source == NO_OP)
        return leaf(slice, vector_cell(op_uop(recording, number)->imm, lane), value, false);
    return is_full(slice) ? slice_constant(slice, TYPE_B32, value)
                          : slice_of(slice, op_arg(recording, source, 0), lane);
}

static uint32_t ballot(Slice *slice, uint32_t number, unsigned lane)
{
    uint64_t others = slice->recording->ops.items[number].value, own = UINT64_C(1) << lane;
    uint64_t all = op_step(slice->recording, number)->exec;
    const uint32_t args[] = {
        slice_of(slice, op_arg(slice->recording, number, 0), lane),
        slice_constant(slice, TYPE_MASK, (slice->whole_wave ? all : others) | own),
        slice_constant(slice, TYPE_MASK, slice->whole_wave ? 0 : others & ~own)};
    if (!slice->nodes.items[args[0]].free)
        return slice_constant(slice, TYPE_MASK, others);
    return slice_op(slice, (Uop){UOP_SELECT, TYPE_MASK, .arg_count = 3}, args);
}

// ---- Memory.

static uint64_t acting_lanes(const Recording *recording, uint32_t access)
{
    return recording->ops.items[op_arg(recording, access, ACCESS_ACTIVE)].value &
           recording->ops.items[op_arg(recording, access, ACCESS_IN_RANGE)].value;
}

static uint64_t address_of(const Recording *recording, uint32_t access, unsigned lane)
{
    return op_value(recording, op_arg(recording, access, ACCESS_ADDRESS), lane) & ADDRESS_MASK;
}

// NO_OP unless the run had written there. What a whole dword's store wrote is followed.
static uint32_t stored_before(Slice *slice, uint32_t load, uint64_t address, uint32_t value)
{
    const Recording *recording = slice->recording;
    size_t searched = 0;
    for (size_t i = recording->stores.count; i-- && searched < STORES_SEARCHED;) {
        uint32_t store = recording->stores.items[i];
        const Uop *op = op_uop(recording, store);
        if (store >= load || op->access.space != op_uop(recording, load)->access.space)
            continue;
        searched++;
        slice->work += 16;
        EACH_BIT (lane, acting_lanes(recording, store)) {
            uint64_t within = address - address_of(recording, store, lane);
            if (within >= op->access.bytes)
                continue;
            if (op->kind != UOP_STORE || op->access.bytes < 4 || within % 4 || is_full(slice) ||
                op_uop(recording, load)->access.bytes < 4)
                return slice_constant(slice, TYPE_B32, value);
            return slice_of(slice, op_arg(recording, store, ACCESS_DATA + within / 4), lane);
        }
    }
    return NO_OP;
}

static uint32_t loaded(Slice *slice, uint32_t load, unsigned dword, uint32_t value, unsigned lane)
{
    const Recording *recording = slice->recording;
    const Uop *op = op_uop(recording, load);
    uint64_t address = address_of(recording, load, lane) + 4 * dword;
    unsigned bytes = MIN(op->access.bytes, 4U), shift = 8 * (address % 4);
    if (!(acting_lanes(recording, load) >> lane & 1) || address % 4 + bytes > 4)
        return slice_constant(slice, TYPE_B32, value);
    uint32_t node = stored_before(slice, load, address, value);
    if (node != NO_OP || op->access.space != SPACE_GLOBAL)
        return node != NO_OP ? node : slice_constant(slice, TYPE_B32, value);
    const StateBlock *block = state_block_at(&slice->invention->layout, address);
    if (!block || !block->cells || block_cell(block, address)->is_given) {
        node = slice_of(slice, op_arg(recording, load, ACCESS_ADDRESS), lane);
        node = with_constant(slice, UOP_ADD, TYPE_B64, node, 4 * (uint64_t)dword);
        return slice->nodes.items[node].free && !block
                   ? slice_op(slice,
                              (Uop){UOP_LOAD, TYPE_B32, .access.bytes = bytes, .arg_count = 1},
                              &node)
                   : slice_constant(slice, TYPE_B32, value);
    }
    if (bytes == 4)
        return leaf(slice, address, value, false);
    node = leaf(slice, address - address % 4, block->words[(address - block->address) / 4], false);
    node = with_constant(slice, UOP_SHR, TYPE_B32, node, shift);
    return with_constant(slice, UOP_AND, TYPE_B32, node, low_bits(8 * bytes));
}

// A channel of 32 bits can be made the same in all of an image's texels.
static uint32_t texel(Slice *slice, uint32_t image, unsigned channel, uint32_t value)
{
    const Recording *recording = slice->recording;
    ImageOp op = image_op(op_uop(recording, image));
    uint32_t words[8];
    for (unsigned i = 0; i < 8; i++)
        words[i] = op_value(recording, op_arg(recording, image, IMAGE_TEXTURE + i), 0);
    channel = op.action == IMAGE_GATHER ? op.channel : channel;
    Texture texture;
    if (op.compares ||
        !texture_decode(&texture, slice->invention->target.arch, words, &(Error){0}) ||
        !texture.levels || (texel_layout(texture.format) >> 8 * channel & 0xFF) != 32)
        return slice_constant(slice, TYPE_B32, value);
    return leaf(slice, texture.address + 4 * channel, value, true);
}

static uint32_t from_memory(Slice *slice, uint32_t number, unsigned lane)
{
    const Recording *recording = slice->recording;
    const Uop *op = op_uop(recording, number);
    uint64_t value = op_value(recording, number, lane);
    unsigned dword = op->kind == UOP_PART ? op->imm : 0;
    uint32_t whole = op->kind == UOP_PART ? op_arg(recording, number, 0) : number;
    if (op->type != TYPE_B32)
        return slice_constant(slice, op->type, value);
    return op_uop(recording, whole)->kind == UOP_IMAGE ? texel(slice, whole, dword, value)
                                                       : loaded(slice, whole, dword, value, lane);
}

static uint32_t computed(Slice *slice, uint32_t number, unsigned lane)
{
    const Recording *recording = slice->recording;
    const Uop *op = op_uop(recording, number);
    uint32_t args[UOP_MAX_PARAMS];
    for (unsigned n = 0; n < op->arg_count; n++) {
        args[n] = slice_of(slice, op_arg(recording, number, n), lane);
        const SliceNode *test = &slice->nodes.items[args[0]];
        if (op->kind == UOP_SELECT && !test->free)
            return slice_of(slice, op_arg(recording, number, test->value ? 1 : 2), lane);
    }
    return slice_op(slice, *op, args);
}

static uint32_t build(Slice *slice, uint32_t number, unsigned lane)
{
    const Recording *recording = slice->recording;
    const Uop *op = op_uop(recording, number);
    switch (op->kind) {
    case UOP_LANE: return slice_constant(slice, TYPE_B32, lane);
    case UOP_ACTIVE: return slice_of_exec(slice, op_step(recording, number), lane);
    case UOP_LANE_BIT:
        return lane_bit(slice, slice_of(slice, op_arg(recording, number, 0), lane), lane);
    case UOP_BALLOT: return ballot(slice, number, lane);
    case UOP_SHUFFLE: {
        uint32_t from = slice_of(slice, op_arg(recording, number, 1), lane);
        return slice_of(slice, op_arg(recording, number, 0),
                        slice->nodes.items[from].value % slice->list.wave_size);
    }
    case UOP_GET_SCALAR: return scalar(slice, op, &recording->ops.items[number], lane);
    case UOP_GET_VECTOR: return vector(slice, number, lane);
    case UOP_PART:
    case UOP_LOAD:
    case UOP_ATOMIC:
    case UOP_IMAGE: return from_memory(slice, number, lane);
    default:
        return uop_class(op->kind) <= CLASS_FLOAT
                   ? computed(slice, number, lane)
                   : slice_constant(slice, op->type, op_value(recording, number, lane));
    }
}

uint32_t slice_of(Slice *slice, uint32_t op, unsigned lane)
{
    uint64_t key = (uint64_t)op * MAX_LANES + lane;
    uintptr_t known = (uintptr_t)map_get(&slice->known, key);
    if (known)
        return known - 1;
    slice->depth++;
    uint32_t node = build(slice, op, lane);
    slice->depth--;
    map_put(&slice->known, key, (void *)((uintptr_t)node + 1));
    return node;
}
