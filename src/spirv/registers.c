// Registers as named Private variables. In wave64 `exec` and `vcc` are each one vector of two.
#include "spirv/lower.h"

SpvId register_variable(Emitter *e, SpvId type, Text *name)
{
    for (char *dot = name->chars; (dot = strchr(dot, '.'));)
        *dot = '_';
    SpvId variable = named_variable(e, SpvStorageClassPrivate, type, name->chars);
    text_free(name);
    return variable;
}

static bool is_in_vector(const Emitter *e, unsigned reg)
{
    return wave_size(e) == 64 && ((reg & ~1U) == REG_EXEC || (reg & ~1U) == REG_VCC);
}

static SpvId scalar_variable(Emitter *e, unsigned reg)
{
    SpvId *variable = &e->state->scalars[reg];
    if (*variable)
        return *variable;
    Text name = {0};
    if (is_in_vector(e, reg)) {
        text_add(&name, reg >= REG_EXEC ? "exec" : "vcc");
        return *variable = register_variable(e, mask_number_type(e), &name);
    }
    if (reg - REG_LOWERING < LOWERING_REGS)
        text_printf(&name, "views%u", reg - REG_LOWERING);
    else
        scalar_name(e->options.target.arch, reg, &name);
    return *variable = register_variable(e, reg == REG_SCC ? e->w->bool_type : e->w->u32, &name);
}

static SpvId vector_variable(Emitter *e, unsigned reg)
{
    SpvId *variable = &e->state->vectors[reg];
    if (*variable)
        return *variable;
    Text name = {0};
    vector_name(reg, &name);
    return *variable = register_variable(e, e->w->u32, &name);
}

SpvId exec_bit_variable(Emitter *e)
{
    if (!e->state->exec_bit)
        e->state->exec_bit = named_variable(e, SpvStorageClassPrivate, e->w->bool_type, "exec_bit");
    return e->state->exec_bit;
}

static SpvId scalar_pointer(Emitter *e, unsigned reg)
{
    SpvWriter *w = e->w;
    SpvId variable = scalar_variable(e, reg);
    if (!is_in_vector(e, reg))
        return variable;
    SpvId pointer = spv_pointer_type(w, SpvStorageClassPrivate, w->u32);
    return spv_op(w, SpvOpAccessChain, pointer, variable, spv_u32(w, reg & 1));
}

static SpvId load_scalar(Emitter *e, unsigned reg)
{
    SpvWriter *w = e->w;
    if (reg != REG_SCC)
        return spv_load(w, w->u32, scalar_pointer(e, reg));
    SpvId one = spv_u32(w, 1), set = spv_load(w, w->bool_type, scalar_variable(e, reg));
    return spv_select(w, w->u32, set, one, spv_u32(w, 0));
}

static void store_scalar(Emitter *e, unsigned reg, SpvId value)
{
    if (reg == REG_SCC)
        value = spv_test_by(e->w, SpvOpINotEqual, value, 0);
    spv_store(e->w, scalar_pointer(e, reg), value);
}

static bool mask_is_one_variable(const Emitter *e, unsigned reg)
{
    return wave_size(e) == 32 || reg == REG_EXEC || reg == REG_VCC;
}

SpvId load_mask(Emitter *e, unsigned reg)
{
    if (mask_is_one_variable(e, reg))
        return spv_load(e->w, mask_number_type(e), scalar_variable(e, reg));
    SpvId low = load_scalar(e, reg), high = load_scalar(e, reg + 1);
    return spv_op(e->w, SpvOpCompositeConstruct, mask_number_type(e), low, high);
}

static void store_mask(Emitter *e, unsigned reg, SpvId mask)
{
    if (mask_is_one_variable(e, reg)) {
        spv_store(e->w, scalar_variable(e, reg), mask);
        return;
    }
    for (unsigned half = 0; half < 2; half++)
        store_scalar(e, reg + half, spv_extract(e->w, e->w->u32, mask, half));
}

// A subgroup keeps only its own lanes in EXEC, since it could never clear the others.
void refresh_exec_bit(Emitter *e)
{
    if (masks(e) == MASKS_SUBGROUP && !e->options.lockstep) {
        SpvId all = load_mask(e, REG_EXEC), own = subgroup_lanes(e);
        store_mask(e, REG_EXEC, spv_op(e->w, SpvOpBitwiseAnd, mask_number_type(e), all, own));
    }
    SpvId bit = lane_bit_of(e, load_mask(e, REG_EXEC));
    spv_store(e->w, exec_bit_variable(e), bit);
}

void use_scalars(Emitter *e, unsigned reg, UopType type, unsigned how)
{
    unsigned end = reg + (type == TYPE_MASK ? wave_size(e) / 32 : 1);
    for (; reg < end; reg++) {
        e->scalar_use[reg] |= how;
        if (how & REGISTER_WRITTEN && reg - REG_EXEC < wave_size(e) / 32) {
            e->state->exec_written = true;
            use_scalars(e, REG_EXEC, TYPE_MASK, REGISTER_READ);
        }
    }
}

SpvId emit_scalar(Emitter *e, unsigned reg)
{
    return load_scalar(e, reg);
}

void emit_set_scalar(Emitter *e, unsigned reg, SpvId value)
{
    store_scalar(e, reg, value);
    start_bool(e, reg);
    if (reg == REG_EXEC)
        refresh_exec_bit(e);
}

SpvId emit_vector(Emitter *e, unsigned reg)
{
    return spv_load(e->w, e->w->u32, vector_variable(e, reg));
}

void emit_set_vector(Emitter *e, unsigned reg, SpvId value)
{
    spv_store(e->w, vector_variable(e, reg), value);
}

// ---- Relative moves. Named variables can't be indexed, so a helper tries each in turn.

static bool is_vector_op(const Uop *op)
{
    return op->kind == UOP_GET_VECTOR_AT || op->kind == UOP_SET_VECTOR_AT;
}

static unsigned file_end(const Uop *op)
{
    return is_vector_op(op) ? VGPR_COUNT : SGPR_COUNT;
}

static SpvId read_at_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    SpvParam index = {w->u32, "index", 0};
    spv_begin_function(w, name, w->u32, &index, 1);
    SpvId found = spv_variable(w, SpvStorageClassFunction, w->u32, "found", spv_u32(w, 0));
    for (unsigned reg = 0; reg < file_end(detail); reg++) {
        SpvId value = is_vector_op(detail) ? emit_vector(e, reg) : load_scalar(e, reg);
        SpvId chosen = spv_test_by(w, SpvOpIEqual, index.id, reg);
        spv_store(w, found, spv_select(w, w->u32, chosen, value, spv_load(w, w->u32, found)));
        (is_vector_op(detail) ? e->vector_use : e->scalar_use)[reg] |= REGISTER_READ;
    }
    return spv_end_function(w, spv_load(w, w->u32, found));
}

static SpvId write_at_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    bool vector = is_vector_op(detail);
    SpvParam params[] = {{w->u32, "index", 0}, {w->u32, "value", 0}};
    spv_begin_function(w, name, w->void_type, params, COUNT_OF(params));
    for (unsigned reg = 0; reg < file_end(detail); reg++) {
        SpvId old = vector ? emit_vector(e, reg) : load_scalar(e, reg);
        SpvId chosen = spv_test_by(w, SpvOpIEqual, params[0].id, reg);
        SpvId value = spv_select(w, w->u32, chosen, params[1].id, old);
        (vector ? emit_set_vector : store_scalar)(e, reg, value);
        (vector ? e->vector_use : e->scalar_use)[reg] |= REGISTER_READ | REGISTER_WRITTEN;
    }
    return spv_end_function(w, 0);
}

// An index so large that the sum would wrap is past the file all the same.
static SpvId relative_register(Emitter *e, const Uop *op)
{
    SpvWriter *w = e->w;
    SpvId index = emit_arg(e, op, op->arg_count - 1);
    index = spv_glsl(w, GLSLstd450UMin, w->u32, index, spv_u32(w, VGPR_COUNT));
    return spv_math_by(w, SpvOpIAdd, index, op->imm);
}

static void write_at(Emitter *e, const Uop *op, SpvId enable)
{
    SpvWriter *w = e->w;
    SpvId reg = relative_register(e, op);
    if (enable)
        reg = spv_select(w, w->u32, enable, reg, spv_u32(w, VGPR_COUNT));
    const char *name = is_vector_op(op) ? "set_vgpr_at" : "set_sgpr_at";
    spv_call(w, w->void_type, helper(e, name, write_at_body, op), reg, emit_arg(e, op, 0));
    e->state->exec_written |= !is_vector_op(op);
}

// ---- The micro-ops.

SpvId read_scalar(Emitter *e, unsigned reg, UopType type)
{
    use_scalars(e, reg, type, REGISTER_READ);
    if (type == TYPE_BOOL)
        return spv_load(e->w, e->w->bool_type, scalar_variable(e, reg));
    return type == TYPE_MASK ? load_mask(e, reg) : load_scalar(e, reg);
}

SpvId lower_read(Emitter *e, const Uop *op)
{
    if (op->kind == UOP_GET_SCALAR)
        return read_scalar(e, op->imm, op->type);
    if (op->kind == UOP_GET_VECTOR) {
        e->vector_use[op->imm] |= REGISTER_READ;
        return emit_vector(e, op->imm);
    }
    SpvId function = helper(e, is_vector_op(op) ? "vgpr_at" : "sgpr_at", read_at_body, op);
    return spv_call(e->w, e->w->u32, function, relative_register(e, op));
}

void write_scalar(Emitter *e, unsigned reg, UopType type, SpvId value)
{
    if (e->predicate)
        value =
            spv_select(e->w, emit_type(e, type), e->predicate, value, read_scalar(e, reg, type));
    use_scalars(e, reg, type, REGISTER_WRITTEN);
    if (type == TYPE_BOOL)
        spv_store(e->w, scalar_variable(e, reg), value);
    else
        (type == TYPE_MASK ? store_mask : store_scalar)(e, reg, value);
}

static void write_vector(Emitter *e, unsigned reg, SpvId value, SpvId enable)
{
    e->vector_use[reg] |= REGISTER_WRITTEN | (enable ? REGISTER_READ : 0);
    if (enable) {
        mark(e, COLUMN_MASK);
        value = spv_select(e->w, e->w->u32, enable, value, emit_vector(e, reg));
        mark(e, COLUMN_OPERATION);
    }
    emit_set_vector(e, reg, value);
}

static SpvId write_enable(Emitter *e, const Uop *op)
{
    if (op->kind != UOP_SET_VECTOR && op->kind != UOP_SET_VECTOR_AT)
        return e->predicate;
    if (e->options.hooks.predicate_and && arg_op(e, op, 1)->kind == UOP_ACTIVE)
        return e->options.hooks.predicate_and(e, emit_arg(e, op, 1));
    return spv_both(e->w, e->predicate, condition_arg(e, op, 1));
}

void lower_write(Emitter *e, const Uop *op)
{
    SpvId enable = write_enable(e, op);
    if (op->kind == UOP_SET_SCALAR)
        (in_lockstep(e) ? lockstep_write : write_scalar)(e, op->imm, arg_op(e, op, 0)->type,
                                                         choosable_arg(e, op, 0));
    else if (op->kind == UOP_SET_VECTOR)
        write_vector(e, op->imm, choosable_arg(e, op, 0), enable);
    else
        write_at(e, op, enable);
}
