// Reading and writing registers and operands.
#include "frame.h"

Value number(Lift *l, uint32_t bits)
{
    return constant(l->uops, TYPE_B32, bits);
}

Value truth(Lift *l, bool value)
{
    return constant(l->uops, TYPE_BOOL, value);
}

Value emit(Lift *l, UopKind kind, UopType type, uint64_t imm, unsigned arg_count, const Value *args)
{
    Value value = uop_emit(l->uops, (Uop){.kind = kind, .type = type, .imm = imm}, arg_count, args);
    if (kind == UOP_SET_SCALAR && !value_op(value)->uniform)
        unsupported(l, "a source that must be scalar is a VGPR");
    return value;
}

void unsupported(Lift *l, const char *why)
{
    free(l->uops->name);
    l->uops->name = alloc_string(why);
}

Value lane_id(Lift *l)
{
    return emit(l, UOP_LANE, TYPE_B32, 0, 0, NULL);
}

Value lane_active(Lift *l)
{
    return emit(l, UOP_ACTIVE, TYPE_BOOL, 0, 0, NULL);
}

Value lane_bit(Lift *l, Value mask)
{
    return emit(l, UOP_LANE_BIT, TYPE_BOOL, 0, VALUES(mask));
}

Value ballot(Lift *l, Value condition)
{
    return emit(l, UOP_BALLOT, TYPE_MASK, 0, VALUES(condition));
}

Value shuffle(Lift *l, Value value, Value lane)
{
    return value_op(value)->uniform ? value
                                    : emit(l, UOP_SHUFFLE, TYPE_B32, 0, VALUES(value, lane));
}

Value first_active_lane(Lift *l)
{
    return smax(lowest_one(uop_unary(UOP_FROM_MASK, get_scalar(l, REG_EXEC, TYPE_MASK))), 0);
}

Value get_scalar(Lift *l, unsigned reg, UopType type)
{
    if (type != TYPE_B64)
        return emit(l, UOP_GET_SCALAR, type, reg, 0, NULL);
    Value low = get_scalar(l, reg, TYPE_B32);
    return pair(low, get_scalar(l, reg + 1, TYPE_B32));
}

void set_scalar(Lift *l, unsigned reg, Value value)
{
    if (value_type(value) != TYPE_B64) {
        emit(l, UOP_SET_SCALAR, TYPE_VOID, reg, VALUES(value));
        return;
    }
    set_scalar(l, reg, low32(value));
    set_scalar(l, reg + 1, high32(value));
}

Value get_vector(Lift *l, unsigned reg)
{
    return emit(l, UOP_GET_VECTOR, TYPE_B32, reg, 0, NULL);
}

void set_vector(Lift *l, unsigned reg, Value value, Value enable)
{
    unsigned first_shared = l->context->first_shared_vgpr;
    if (first_shared && reg >= first_shared && reg < VGPR_COUNT) {
        // Lanes 32 apart are one storage cell. The upper half executes last, so it wins.
        Value upper = bor(lane_id(l), 32), lower = band(lane_id(l), 31), flag = pick(enable, 1, 0);
        Value upper_writes = ne(shuffle(l, flag, upper), 0);
        enable = bor(upper_writes, ne(shuffle(l, flag, lower), 0));
        value = shuffle(l, value, pick(upper_writes, upper, lower));
    }
    emit(l, UOP_SET_VECTOR, TYPE_VOID, reg, VALUES(value, enable));
}

unsigned type_width(OperandType type)
{
    switch (type) {
    case T_U16:
    case T_I16:
    case T_F16:
    case T_2U16:
    case T_2I16:
    case T_2F16: return 16;
    case T_U64:
    case T_I64:
    case T_F64: return 64;
    default: return 32;
    }
}

// M0 has the address in bits 15:0, and in 18:16 the type: u8, u16, dword, unused, i8, i16.
static Value read_lds_direct(Lift *l)
{
    Value m0 = get_scalar(l, REG_M0, TYPE_B32), address = ubits(m0, 0, 16), always = truth(l, true);
    Uop load = {.kind = UOP_LOAD, .type = TYPE_B32, .access = {SPACE_LDS, 4}};
    Value dword = uop_emit(l->uops, load, VALUES(address, always, always));
    Value spare_bits = sub(32, shl(8, umin(ubits(m0, 16, 2), 2))), top = shl(dword, spare_bits);
    return pick(bit_set(m0, 18), sar(top, spare_bits), shr(top, spare_bits));
}

static Value read_special(Lift *l, Special special, unsigned n)
{
    if (special >= SPECIAL_SHARED_BASE && special <= SPECIAL_PRIVATE_LIMIT) {
        bool is_limit = special == SPECIAL_SHARED_LIMIT || special == SPECIAL_PRIVATE_LIMIT;
        uint32_t high = special <= SPECIAL_SHARED_LIMIT ? l->rules->shared_aperture
                                                        : l->rules->private_aperture;
        return number(l, n ? high : is_limit ? UINT32_MAX : 0);
    }
    switch (n ? SPECIAL_NULL : special) {
    case SPECIAL_VCCZ: return pick(eq(get_scalar(l, REG_VCC, TYPE_MASK), 0), 1, 0);
    case SPECIAL_EXECZ: return pick(eq(get_scalar(l, REG_EXEC, TYPE_MASK), 0), 1, 0);
    case SPECIAL_SCC: return pick(get_scalar(l, REG_SCC, TYPE_BOOL), 1, 0);
    case SPECIAL_LDS_DIRECT: return read_lds_direct(l);
    default: return number(l, 0);
    }
}

Value read_dword(Lift *l, const Operand *operand, unsigned n)
{
    switch (operand->kind) {
    case OPERAND_SGPR: return get_scalar(l, operand->reg + n, TYPE_B32);
    case OPERAND_VGPR: return get_vector(l, operand->reg + n);
    case OPERAND_CONSTANT: return number(l, n < 2 ? operand->value >> 32 * n : 0);
    case OPERAND_SPECIAL: return read_special(l, operand->reg, n);
    default: return number(l, 0);
    }
}

Value read_as(Lift *l, const Operand *operand, UopType type)
{
    if (type == TYPE_MASK && operand->kind == OPERAND_SGPR)
        return get_scalar(l, operand->reg, TYPE_MASK);
    Value value = read_dword(l, operand, 0);
    if (uop_width(l->uops, type) == 64)
        value = pair(value, read_dword(l, operand, 1));
    if (type == TYPE_MASK && operand->kind == OPERAND_VGPR)
        unsupported(l, "a lane mask can't be a VGPR");
    return type == TYPE_MASK ? uop_unary(UOP_TO_MASK, value) : value;
}

void write_dword(Lift *l, const Operand *operand, unsigned n, Value value)
{
    if (operand->kind == OPERAND_SGPR)
        set_scalar(l, operand->reg + n, value);
    else if (operand->kind == OPERAND_VGPR)
        set_vector(l, operand->reg + n, value, l->enable.list ? l->enable : lane_active(l));
}

void write_operand(Lift *l, const Operand *operand, Value value)
{
    bool wide = value_type(value) == TYPE_B64;
    write_dword(l, operand, 0, wide ? low32(value) : value);
    if (wide)
        write_dword(l, operand, 1, high32(value));
}

Value replace_half(Value old, bool high, Value half)
{
    return high ? pack_halves(old, half) : bor(band(old, 0xFFFF0000), band(half, 0xFFFF));
}

Value pack_halves(Value low, Value high)
{
    return bor(band(low, 0xFFFF), shl(high, 16));
}

Value extract(Value x, unsigned low, unsigned width, bool is_signed)
{
    return is_signed ? sbits(x, low, width) : ubits(x, low, width);
}

FloatMode float_mode(const Lift *l, FloatFormat format)
{
    unsigned field = format == FLOAT_F32 ? 0 : 2;
    unsigned kept = has(l, FLUSHES) ? 0 : l->mode >> (MODE_DENORM_SHIFT + field);
    FloatMode mode = {.bits = 0};
    mode.format = format;
    mode.round = l->mode >> (MODE_ROUND_SHIFT + field) & 3;
    mode.flush_in = !(kept & 1);
    mode.flush_out = !(kept & 2);
    mode.flush_tiny = mode.flush_out && holds(l, RULE_FLUSH_TINY);
    mode.ieee = (l->mode & MODE_IEEE) != 0;
    return mode;
}

Value change_sign(Value x, unsigned width, bool abs, bool neg)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    if (abs)
        return neg ? bor(x, sign) : band(x, sign - 1);
    return neg ? bxor(x, sign) : x;
}
