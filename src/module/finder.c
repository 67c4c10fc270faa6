// Follows one instruction, and makes the origins of what it writes.
#include "finder.h"

#include "base/bits.h"
#include "base/hash.h"

OriginId origin_of_entry_sgpr(unsigned reg)
{
    return FIRST_ENTRY_ORIGIN + reg;
}

OriginId origin_of_entry_vgpr(unsigned reg)
{
    return FIRST_ENTRY_ORIGIN + SCALARS + reg;
}

// ---- Nodes.

static OriginId add_node(Origins *origins, OriginNode node, const OriginId *args, size_t count)
{
    node.first_arg = origins->args.count;
    node.arg_count = count;
    node.is_static = node.kind != FROM_RUN && node.kind != FROM_ENTRY_VGPR;
    for (size_t i = 0; i < (node.kind == FROM_MERGE ? 1 : count); i++)
        node.is_static &= origin_node(origins, args[i])->is_static;
    VEC_APPEND(&origins->args, args, count);
    VEC_PUSH(&origins->nodes, node);
    return origins->nodes.count - 1;
}

static OriginId share(OriginFinder *finder, OriginNode node, const OriginId *args, size_t count)
{
    uint64_t key = hash_mix(hash_mix(node.number) + node.kind);
    if (node.op)
        key = hash_mix(hash_mix(key + (node.op->kind << 8 | node.op->type)) + node.op->imm +
                       (uintptr_t)node.op->function);
    for (size_t i = 0; i < count; i++)
        key = hash_mix(key + args[i]);
    uintptr_t known = (uintptr_t)map_get(&finder->shared, key);
    if (known)
        return known - 1;
    OriginId origin = add_node(finder->origins, node, args, count);
    map_put(&finder->shared, key, (void *)(uintptr_t)(origin + 1)); // NOLINT
    return origin;
}

static OriginId constant(OriginFinder *finder, uint64_t number)
{
    return share(finder, (OriginNode){FROM_CONSTANT, .number = number}, NULL, 0);
}

static bool is_constant(const OriginFinder *finder, OriginId origin, uint64_t *number)
{
    const OriginNode *node = origin_node(finder->origins, origin);
    *number = node->number;
    return node->kind == FROM_CONSTANT;
}

static OriginId pair_of(OriginFinder *finder, OriginId low, OriginId high)
{
    uint64_t a, b;
    if (is_constant(finder, low, &a) && is_constant(finder, high, &b))
        return constant(finder, a | b << 32);
    return share(finder, (OriginNode){.kind = FROM_PAIR}, (OriginId[]){low, high}, 2);
}

static OriginId half_of(OriginFinder *finder, OriginId pair, unsigned half)
{
    uint64_t number;
    if (is_constant(finder, pair, &number))
        return constant(finder, (uint32_t)(number >> 32 * half));
    if (origin_node(finder->origins, pair)->kind == FROM_PAIR)
        return origin_arg(finder->origins, pair, half);
    return share(finder, (OriginNode){FROM_HALF, .number = half}, &pair, 1);
}

OriginId finder_merge(OriginFinder *finder, OriginId latest, OriginId other)
{
    return add_node(finder->origins, (OriginNode){.kind = FROM_MERGE}, (OriginId[]){latest, other},
                    2);
}

static OriginId operand_origin(OriginFinder *finder, const Operand *operand, unsigned dword)
{
    switch (operand->kind) {
    case OPERAND_SGPR: return finder->now.of[operand->reg + dword];
    case OPERAND_VGPR: return finder->now.of[SCALARS + operand->reg + dword];
    case OPERAND_CONSTANT: return constant(finder, (uint32_t)operand->value);
    default: return ORIGIN_ZERO;
    }
}

// ---- Scalar instructions, a micro-op at a time.

static OriginId scalar_op(OriginFinder *finder, const UopList *list, const Uop *op)
{
    OriginId args[UOP_MAX_PARAMS] = {0};
    uint64_t numbers[UOP_MAX_PARAMS];
    unsigned count = MIN(op->arg_count, UOP_MAX_PARAMS);
    bool is_pure = uop_class(op->kind) == CLASS_PURE && op->kind != UOP_PART, folds = is_pure;
    for (unsigned n = 0; n < count; n++) {
        args[n] = finder->values.items[uop_arg(list, op, n)];
        folds &= is_constant(finder, args[n], &numbers[n]);
    }
    if (folds)
        return constant(finder, uop_evaluate(list, op, numbers));
    const OriginId *scalars = finder->now.of;
    switch (op->kind) {
    case UOP_GET_SCALAR:
        if (op->imm >= SCALARS)
            return ORIGIN_UNKNOWN;
        return uop_width(list, op->type) == 64
                   ? pair_of(finder, scalars[op->imm], scalars[op->imm + 1])
                   : scalars[op->imm];
    case UOP_PAIR: return pair_of(finder, args[0], args[1]);
    case UOP_LOW:
    case UOP_HIGH: return half_of(finder, args[0], op->kind == UOP_HIGH);
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return args[0];
    default:
        return is_pure ? share(finder, (OriginNode){FROM_UOP, .list = list, .op = op}, args, count)
                       : add_node(finder->origins, (OriginNode){.kind = FROM_RUN}, args, count);
    }
}

static void set_scalar(OriginFinder *finder, const UopList *list, const Uop *op, OriginId value)
{
    OriginId *scalars = finder->now.of;
    if (op->imm >= SCALARS)
        return;
    if (uop_width(list, list->ops.items[uop_arg(list, op, 0)].type) == 64) {
        scalars[op->imm] = half_of(finder, value, 0);
        scalars[op->imm + 1] = half_of(finder, value, 1);
    } else {
        scalars[op->imm] = value;
    }
}

// Its nodes point into the list, which the origins therefore keep.
static void follow_scalar(OriginFinder *finder)
{
    UopList *list = alloc_copy(&finder->uops, sizeof *list);
    finder->uops = (UopList){0};
    VEC_PUSH(&finder->origins->lists, list);
    finder->values.count = 0;
    VEC_EACH (op, &list->ops) {
        UopClass class = uop_class(op->kind);
        OriginId first = op->arg_count ? finder->values.items[uop_arg(list, op, 0)] : ORIGIN_ZERO;
        VEC_PUSH(&finder->values, class < CLASS_WRITE ? scalar_op(finder, list, op) : ORIGIN_ZERO);
        if (op->kind == UOP_SET_SCALAR)
            set_scalar(finder, list, op, first);
        else if (class == CLASS_FLOW)
            VEC_PUSH(&finder->origins->roots, first);
    }
}

// ---- The others, each as one node.

static void push_operand(OriginFinder *finder, const Operand *operand)
{
    for (unsigned i = 0; operand->kind == OPERAND_SGPR && i < operand->dwords; i++)
        VEC_PUSH(&finder->values, operand_origin(finder, operand, i));
}

static OriginId whole_instruction(OriginFinder *finder, const Inst *inst)
{
    const OriginId *now = finder->now.of;
    bool is_masked = now[REG_EXEC] != origin_of_entry_sgpr(REG_EXEC);
    finder->values.count = 0;
    push_operand(finder, &inst->memory.base);
    push_operand(finder, &inst->image.sampler);
    VEC_APPEND(&finder->values, &now[REG_EXEC], 2);
    VEC_EACH (op, &finder->uops.ops) {
        bool takes_vector = op->kind == UOP_GET_VECTOR || (op->kind == UOP_SET_VECTOR && is_masked);
        if (takes_vector && op->imm < VGPR_COUNT)
            VEC_PUSH(&finder->values, now[SCALARS + op->imm]);
        if (op->kind == UOP_GET_VECTOR_AT)
            VEC_APPEND(&finder->values, &now[SCALARS], VGPR_COUNT);
        if (op->kind == UOP_GET_SCALAR && op->imm < SCALARS)
            VEC_APPEND(&finder->values, &now[op->imm],
                       uop_width(&finder->uops, op->type) == 64 ? 2 : 1);
    }
    return add_node(finder->origins, (OriginNode){FROM_RUN, .opcode = inst->opcode},
                    finder->values.items, finder->values.count);
}

static void write_results(OriginFinder *finder, const Inst *inst, OriginId result)
{
    bool is_root = inst->encoding == ENC_EXP && inst->export.target != EXPORT_PRIM;
    VEC_EACH (op, &finder->uops.ops) {
        is_root |= op->kind == UOP_STORE || op->kind == UOP_ATOMIC || op->kind == UOP_SET_VECTOR_AT;
        if (op->kind == UOP_SET_SCALAR)
            set_scalar(finder, &finder->uops, op, result);
        if (op->kind == UOP_SET_VECTOR && op->imm < VGPR_COUNT) {
            finder->now.of[SCALARS + op->imm] = result;
            finder->writers[op->imm] = inst->opcode;
        }
    }
    if (is_root)
        VEC_PUSH(&finder->origins->roots, result);
}

static void load_scalars(OriginFinder *finder, GuestAccess *access)
{
    const Inst *inst = &access->inst;
    unsigned dwords = MIN(inst->memory.base.dwords, 4);
    OriginId args[5];
    uint64_t offset;
    for (unsigned i = 0; i < dwords; i++)
        args[i] = access->base[i];
    args[dwords] = operand_origin(finder, &inst->memory.soffset, 0);
    if (is_constant(finder, args[dwords], &offset))
        args[dwords] = ORIGIN_ZERO;
    else
        offset = 0;
    offset = (offset & ~UINT64_C(3)) + ((int64_t)inst->memory.offset & ~INT64_C(3));
    access->result_count = MIN(inst->dst.dwords, COUNT_OF(access->results));
    for (unsigned i = 0; i < access->result_count; i++) {
        OriginNode node = {FROM_LOAD, .number = offset + UINT64_C(4) * i};
        access->results[i] = finder->now.of[inst->dst.reg + i] =
            share(finder, node, args, dwords + 1);
    }
}

static bool describe_access(OriginFinder *finder, uint32_t pc, const Inst *inst,
                            GuestAccess *access)
{
    const Operand *base = &inst->memory.base;
    bool touches = opcode_has(inst->opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC);
    if (inst->encoding != ENC_MIMG &&
        (!touches || inst->encoding == ENC_DS || inst->encoding == ENC_SCRATCH))
        return false;
    *access = (GuestAccess){pc, *inst, .in_fetch_shader = finder->in_fetch_shader};
    access->path = inst->encoding == ENC_MIMG   ? THROUGH_IMAGE
                   : base->kind != OPERAND_SGPR ? THROUGH_LANES
                   : base->dwords == 4          ? THROUGH_BUFFER
                                                : THROUGH_POINTER;
    access->index = operand_origin(finder, &inst->memory.address, 0);
    for (unsigned i = 0; i < MIN(base->dwords, COUNT_OF(access->base)); i++)
        access->base[i] = operand_origin(finder, base, i);
    for (unsigned i = 0; i < MIN(inst->image.sampler.dwords, COUNT_OF(access->sampler)); i++)
        access->sampler[i] = operand_origin(finder, &inst->image.sampler, i);
    return true;
}

// ---- What a stage's inputs and outputs are used for.

static void note_entry_vgpr(OriginFinder *finder, unsigned vgpr, uint32_t *uses)
{
    OriginId origin = origin_unmerged(finder->origins, finder->now.of[SCALARS + vgpr]);
    const OriginNode *node = origin_node(finder->origins, origin);
    if (node->kind == FROM_ENTRY_VGPR && node->number < 32)
        *uses |= 1U << node->number;
}

static void note_interpolation(OriginFinder *finder, const Inst *inst)
{
    AttributeUse *use = &finder->origins->attributes[inst->interp.attribute % ATTRIBUTE_COUNT];
    if (inst->opcode == OP_v_interp_mov_f32) {
        *(inst->interp.parameter == 2 ? &use->reads_first : &use->reads_rest) = true;
        return;
    }
    use->is_blended = true;
    if (inst->src[0].kind == OPERAND_VGPR)
        note_entry_vgpr(finder, inst->src[0].reg, &finder->origins->weight_vgprs);
    if (inst->opcode != OP_v_interp_p2_f32 && inst->opcode != OP_v_interp_p2_f16)
        use->weights = origin_unmerged(finder->origins, operand_origin(finder, &inst->src[0], 0));
}

static void note_export(OriginFinder *finder, const Inst *inst)
{
    ExportUse *use = &finder->origins->exports[inst->export.target % EXPORT_TARGETS];
    use->channels |= inst->export.enable;
    use->is_compressed |= inst->export.compressed;
    const Operand *first = &inst->src[inst->src[0].kind == OPERAND_NONE];
    if (inst->export.compressed && first->kind == OPERAND_VGPR)
        use->packer = finder->writers[first->reg];
}

// An export is left out, as compilers let it send registers that nothing has written.
static void note_stage_uses(OriginFinder *finder, const Inst *inst)
{
    Origins *origins = finder->origins;
    origins->has_cube_maths |= inst->opcode == OP_v_cubeid_f32;
    if (inst->encoding == ENC_EXP) {
        note_export(finder, inst);
    } else if (opcode_has(inst->opcode, OPF_INTERPOLATES)) {
        note_interpolation(finder, inst);
    } else if (inst->encoding == ENC_MIMG) {
        for (unsigned i = 0; i < MIN(inst->memory.address.dwords, IMAGE_MAX_ADDRESSES); i++)
            note_entry_vgpr(finder, inst->image.addresses[i], &origins->data_vgprs);
    } else {
        const Operand *read[] = {&inst->src[0], &inst->src[1], &inst->src[2],
                                 &inst->memory.address};
        for (size_t n = 0; n < COUNT_OF(read); n++)
            for (unsigned i = 0; read[n]->kind == OPERAND_VGPR && i < read[n]->dwords; i++)
                note_entry_vgpr(finder, read[n]->reg + i, &origins->data_vgprs);
    }
}

// ---- One instruction.

// Compilers keep SGPRs in the lanes of a VGPR, and copy barycentrics before they use them.
static bool follow_copy(OriginFinder *finder, const Inst *inst)
{
    OriginId source = operand_origin(finder, &inst->src[0], 0);
    uint64_t lane;
    if (inst->opcode == OP_v_mov_b32 && inst->encoding == ENC_VOP1 && !inst->extension &&
        origin_node(finder->origins, source)->kind == FROM_ENTRY_VGPR) {
        note_entry_vgpr(finder, inst->src[0].reg, &finder->origins->data_vgprs);
        finder->now.of[SCALARS + inst->dst.reg] = source;
        return true;
    }
    bool writes = inst->opcode == OP_v_writelane_b32;
    if ((!writes && inst->opcode != OP_v_readlane_b32) ||
        !is_constant(finder, operand_origin(finder, &inst->src[1], 0), &lane))
        return false;
    uint64_t key = (writes ? inst->dst.reg : inst->src[0].reg) * MAX_LANES + lane % MAX_LANES;
    if (writes) {
        map_put(&finder->spilled, key, (void *)(uintptr_t)(source + 1)); // NOLINT
        return false;
    }
    uintptr_t known = (uintptr_t)map_get(&finder->spilled, key);
    if (!known || inst->dst.kind != OPERAND_SGPR ||
        finder->writers[inst->src[0].reg] != OP_v_writelane_b32)
        return false;
    finder->now.of[inst->dst.reg] = known - 1;
    return true;
}

void finder_follow(OriginFinder *finder, uint32_t pc, const Inst *inst)
{
    if (follow_copy(finder, inst))
        return;
    lift(&finder->context, inst, program_address(finder->origins->program, pc), MODE_DEFAULT,
         &finder->uops);
    if (inst->encoding <= ENC_SOPP) {
        follow_scalar(finder);
        return;
    }
    note_stage_uses(finder, inst);
    GuestAccess access;
    bool is_access = describe_access(finder, pc, inst, &access);
    if (is_access && access_is_scalar(&access) && !access_writes(&access) &&
        inst->dst.kind == OPERAND_SGPR) {
        load_scalars(finder, &access);
    } else {
        access.results[0] = whole_instruction(finder, inst);
        access.result_count = 1;
        write_results(finder, inst, access.results[0]);
    }
    if (is_access)
        VEC_PUSH(&finder->origins->accesses, access);
}

void finder_open(OriginFinder *finder, Origins *origins)
{
    const Program *program = origins->program;
    *finder = (OriginFinder){origins, .context = {.target = program->target}};
    constant(finder, 0);
    add_node(origins, (OriginNode){.kind = FROM_RUN}, NULL, 0);
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        OriginNode node = {reg < SCALARS ? FROM_ENTRY_SGPR : FROM_ENTRY_VGPR,
                           .number = reg < SCALARS ? reg : reg - SCALARS};
        finder->now.of[reg] = add_node(origins, node, NULL, 0);
    }
    jump_tables_find(program->target, program->image.items + program->code_start,
                     program->code_size, &finder->tables);
}

void finder_close(OriginFinder *finder)
{
    jump_tables_free(&finder->tables);
    map_free(&finder->shared, NULL);
    map_free(&finder->spilled, NULL);
    VEC_FREE(&finder->values);
    uop_list_free(&finder->uops);
}
