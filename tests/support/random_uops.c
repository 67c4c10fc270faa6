// Made-up meanings for instructions.
#include "random_uops.h"

#include "base/bits.h"
#include "machine_rig.h"
#include "uop/float.h"

typedef struct {
    Random *random;
    UopList *list;
    bool uniform; // whether values must be
} Maker;

#define ANY_OF(random, ...)                                                                        \
    ((const uint64_t[]){                                                                           \
        __VA_ARGS__})[random_below(random, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))]

uint32_t random_dword(Random *random)
{
    uint32_t sign = random_below(random, 2) << 31, bits = random_next(random);
    switch (random_below(random, 6)) {
    case 0: return bits % 70;
    case 1: return sign | (0x3C000000 + bits % 0x08000000);
    case 2: return sign | bits % 0x01800000;
    case 3:
        return sign ^ ANY_OF(random, 0, 0, 1, UINT32_MAX, 0x007FFFFF, 0x00800000, 0x3F000000,
                             0x3F7FFFFF, 0x3F800000, 0x40200000, 0x4F000000, 0x4F800000, 0x7F7FFFFF,
                             0x7F800000, 0x7F800001, 0x7FC00000, 0x7FF00000, 0x7FF40000, 0x7FF80000,
                             0x3FF00000, 0x41E00000, 0x41F00000, 0x000FFFFF, 0x7C00, 0x7D00, 0x3C00,
                             0x83FF);
    default: return bits;
    }
}

static bool one_in(Maker maker, unsigned count)
{
    return random_below(maker.random, count) == 0;
}

static Maker uniformly(Maker maker)
{
    maker.uniform = true;
    return maker;
}

static Value emit(Maker maker, UopKind kind, UopType type, uint64_t imm, unsigned count,
                  const Value *args)
{
    return uop_emit(maker.list, (Uop){.kind = kind, .type = type, .imm = imm}, count, args);
}

static Value active(Maker maker)
{
    return emit(maker, UOP_ACTIVE, TYPE_BOOL, 0, 0, NULL);
}

static Value lane(Maker maker)
{
    return emit(maker, UOP_LANE, TYPE_B32, 0, 0, NULL);
}

static unsigned any_register(Maker maker)
{
    return random_below(maker.random, RANDOM_REGISTERS - 1);
}

static Value read_dwords(Maker maker, UopKind kind, UopType type, unsigned reg)
{
    Value low = emit(maker, kind, TYPE_B32, reg, 0, NULL);
    return type == TYPE_B32 ? low : pair(low, emit(maker, kind, TYPE_B32, reg + 1, 0, NULL));
}

static Value any_value(Maker maker, UopType type, unsigned depth);

static Value any_leaf(Maker maker, UopType type)
{
    if (one_in(maker, 5)) {
        uint64_t high = random_dword(maker.random);
        return constant(maker.list, type, high << 32 | random_dword(maker.random));
    }
    bool scalar = maker.uniform || one_in(maker, 3);
    if (type == TYPE_MASK)
        return emit(maker, UOP_GET_SCALAR, type, one_in(maker, 3) ? REG_EXEC : any_register(maker),
                    0, NULL);
    if (type == TYPE_BOOL)
        return scalar ? emit(maker, UOP_GET_SCALAR, type, REG_SCC, 0, NULL)
                      : emit(maker, UOP_LANE_BIT, type, 0, VALUES(any_leaf(maker, TYPE_MASK)));
    return read_dwords(maker, scalar ? UOP_GET_SCALAR : UOP_GET_VECTOR, type, any_register(maker));
}

static Value any_binary(Maker maker, UopKind kind, UopType type, unsigned depth)
{
    Value a = any_value(maker, type, depth);
    bool shift = kind == UOP_SHL || kind == UOP_SHR || kind == UOP_SAR;
    return uop_binary(kind, a, any_value(maker, shift ? TYPE_B32 : type, depth));
}

static Value any_float(Maker maker, UopType type, unsigned depth)
{
    bool flush = one_in(maker, 2);
    FloatMode mode = {
        .format = type == TYPE_B64 ? FLOAT_F64 : FLOAT_F32, .flush_in = flush, .flush_out = flush};
    Value a = any_value(maker, type, depth), b = any_value(maker, type, depth);
    if (one_in(maker, 2))
        b = bxor(b, float_sign_bit(mode.format));
    return uop_float(ANY_OF(maker.random, UOP_FADD, UOP_FMUL, UOP_FMIN), mode, 0, VALUES(a, b));
}

static Value any_dword(Maker maker, unsigned depth)
{
    Random *random = maker.random;
    Value a = any_value(maker, TYPE_B32, depth);
    switch (random_below(random, maker.uniform ? 5 : 8)) {
    case 0:
        return uop_unary(ANY_OF(random, UOP_POPCOUNT, UOP_BITREV, UOP_FIND_LSB, UOP_FIND_MSB), a);
    case 1: return any_binary(maker, ANY_OF(random, UOP_UMULHI, UOP_SMULHI), TYPE_B32, depth);
    case 2: return low32(any_value(maker, TYPE_B64, depth));
    case 3: return high32(any_value(maker, TYPE_B64, depth));
    case 4: {
        Value sent = any_value((Maker){random, maker.list, false}, TYPE_B32, depth);
        return emit(maker, UOP_SHUFFLE, TYPE_B32, 0,
                    VALUES(sent, band(a, maker.list->wave_size - 1)));
    }
    case 5: {
        Value to = band(any_value(maker, TYPE_B32, depth), maker.list->wave_size - 1);
        return emit(maker, UOP_SCATTER, TYPE_B32, 0, VALUES(a, to, active(maker)));
    }
    case 6:
        return emit(maker, UOP_GET_VECTOR_AT, TYPE_B32, 1,
                    VALUES(band(any_leaf(uniformly(maker), TYPE_B32), 0x107)));
    default: return add(a, lane(maker));
    }
}

static Value any_number(Maker maker, UopType type, unsigned depth)
{
    if (one_in(maker, 8))
        return any_float(maker, type, depth);
    if (!one_in(maker, 3))
        return any_binary(maker,
                          ANY_OF(maker.random, UOP_ADD, UOP_SUB, UOP_MUL, UOP_SHL, UOP_SHR, UOP_SAR,
                                 UOP_UMIN, UOP_UMAX, UOP_SMIN, UOP_SMAX),
                          type, depth);
    if (type == TYPE_B32)
        return any_dword(maker, depth);
    Value low = any_value(maker, TYPE_B32, depth);
    return pair(low, any_value(maker, TYPE_B32, depth));
}

static Value any_value(Maker maker, UopType type, unsigned depth)
{
    Random *random = maker.random;
    if (!depth-- || one_in(maker, 5))
        return any_leaf(maker, type);
    UopType number = maker.list->wave_size == 64 ? TYPE_B64 : TYPE_B32;
    switch (random_below(random, 8)) {
    case 0: return bnot(any_value(maker, type, depth));
    case 1:
    case 2: return any_binary(maker, ANY_OF(random, UOP_AND, UOP_OR, UOP_XOR), type, depth);
    case 3: {
        Value condition = any_value(type == TYPE_MASK ? uniformly(maker) : maker, TYPE_BOOL, depth);
        Value yes = any_value(maker, type, depth);
        return pick(condition, yes, any_value(maker, type, depth));
    }
    default: break;
    }
    if (type == TYPE_MASK && one_in(maker, 3))
        return uop_unary(UOP_TO_MASK, any_value(uniformly(maker), number, depth));
    if (type == TYPE_MASK)
        return emit(maker, UOP_BALLOT, type, 0,
                    VALUES(any_value((Maker){random, maker.list, false}, TYPE_BOOL, depth)));
    if (type == TYPE_BOOL && one_in(maker, 3))
        return any_binary(maker, ANY_OF(random, UOP_EQ, UOP_NE),
                          ANY_OF(random, TYPE_BOOL, TYPE_MASK), depth);
    if (type == TYPE_BOOL) {
        UopKind kind = UOP_EQ + random_below(random, UOP_SLE - UOP_EQ + 1);
        return any_binary(maker, kind, ANY_OF(random, TYPE_B32, TYPE_B64), depth);
    }
    if (type == number && one_in(maker, 8))
        return uop_unary(UOP_FROM_MASK, any_value(maker, TYPE_MASK, depth));
    return any_number(maker, type, depth);
}

static Value any_enable(Maker maker)
{
    if (maker.uniform || one_in(maker, 4))
        return one_in(maker, 4) ? any_value(maker, TYPE_BOOL, 1)
                                : constant(maker.list, TYPE_BOOL, true);
    return active(maker);
}

// Lanes that follow on, coincide or scatter, near the start or the end of a buffer.
static Value any_address(Maker maker, Access access, unsigned alignment)
{
    Random *random = maker.random;
    Value offset =
        band(any_value(maker, TYPE_B32, 1), ANY_OF(random, 0x3F, 0x3FF, 0x1FFF) & -alignment);
    if (!maker.uniform && one_in(maker, 2))
        offset = mul(shr(lane(maker), ANY_OF(random, 0, 0, 0, 4)),
                     ANY_OF(random, 1, 1, 4) * MAX(alignment, 4));
    if (access.space != SPACE_GLOBAL)
        return add(offset, ANY_OF(random, 0, 64, RIG_LDS_BYTES - 128, -64));
    uint64_t start = ANY_OF(random, RIG_DATA, RIG_FAR, RIG_DATA | ~ADDRESS_MASK);
    start += ANY_OF(random, 0, 0, 4000, 4000, access.faults ? 8 : 3 * 4096 - 128);
    // Inverting it twice hides that it's a sum.
    Value sum = add(zext64(offset), start);
    return one_in(maker, 2) ? sum : bnot(pair(bnot(low32(sum)), bnot(high32(sum))));
}

static Value sum_body(UopList *function, uint32_t type)
{
    function_name(function, "test_sum%u", type);
    Value old = function_param(function, type, "old");
    return add(old, function_param(function, type, "data"));
}

static void write_dwords(Maker maker, unsigned count, const Value *dwords)
{
    unsigned reg = random_below(maker.random, RANDOM_REGISTERS - count + 1);
    Value enable = any_enable(maker);
    for (unsigned n = 0; n < count; n++) {
        if (maker.uniform)
            emit(maker, UOP_SET_SCALAR, TYPE_VOID, reg + n, VALUES(dwords[n]));
        else
            emit(maker, UOP_SET_VECTOR, TYPE_VOID, reg + n, VALUES(dwords[n], enable));
    }
}

static void any_access(Maker maker)
{
    Random *random = maker.random;
    Uop op = {.kind = ANY_OF(random, UOP_LOAD, UOP_LOAD, UOP_STORE, UOP_STORE, UOP_ATOMIC),
              .type = TYPE_B32};
    op.access.space = ANY_OF(random, SPACE_GLOBAL, SPACE_GLOBAL, SPACE_LDS);
    op.access.faults = op.access.space == SPACE_GLOBAL && one_in(maker, 2);
    op.access.bytes =
        op.kind == UOP_ATOMIC ? ANY_OF(random, 4, 8) : ANY_OF(random, 1, 2, 4, 4, 4, 8, 12, 16);
    Value args[ACCESS_DATA + 4], dwords[4];
    args[ACCESS_ADDRESS] =
        any_address(maker, op.access, op.kind == UOP_ATOMIC ? op.access.bytes : 1);
    args[ACCESS_ACTIVE] = any_enable(maker);
    args[ACCESS_IN_RANGE] = any_enable(maker);
    unsigned count = (op.access.bytes + 3) / 4, arg_count = ACCESS_DATA;
    if (op.kind == UOP_ATOMIC) {
        op.type = count == 2 ? TYPE_B64 : TYPE_B32;
        op.imm = ANY_OF(random, ATOMIC_ADD, ATOMIC_OTHER);
        op.function = uop_function(sum_body, op.type);
        args[arg_count++] = any_value(maker, op.type, 1);
    }
    for (unsigned n = 0; op.kind == UOP_STORE && n < count; n++)
        args[arg_count++] = any_value(maker, TYPE_B32, 1);
    op.type = op.kind == UOP_STORE ? TYPE_VOID : op.type;

    Value access = uop_emit(maker.list, op, arg_count, args);
    for (unsigned n = 0; n < count && op.kind != UOP_STORE; n++)
        dwords[n] = op.type == TYPE_B64 ? uop_unary(n ? UOP_HIGH : UOP_LOW, access)
                    : n                 ? emit(maker, UOP_PART, TYPE_B32, n, VALUES(access))
                                        : access;
    if (op.kind != UOP_STORE)
        write_dwords(maker, count, dwords);
}

// As the lifter adds with a carry, and some near misses.
static void any_carry(Maker maker)
{
    Value a = any_value(maker, TYPE_B32, 1),
          b = one_in(maker, 4) ? bnot(a) : any_value(maker, TYPE_B32, 1);
    Value in = any_value(maker, TYPE_BOOL, 1), sum = add(a, b);
    Value compared = one_in(maker, 6) ? any_leaf(maker, TYPE_B32) : a, out = ult(sum, compared);
    if (one_in(maker, 2)) {
        sum = add(sum, pick(in, 1, 0));
        out = pick(one_in(maker, 6) ? any_leaf(maker, TYPE_BOOL) : in, ule(sum, compared),
                   ult(sum, compared));
    }
    emit(maker, UOP_SET_SCALAR, TYPE_VOID, any_register(maker),
         VALUES(emit(maker, UOP_BALLOT, TYPE_MASK, 0, VALUES(out))));
    write_dwords(maker, VALUES(sum));
}

static void any_write(Maker maker)
{
    unsigned depth = 1 + random_below(maker.random, 3);
    switch (random_below(maker.random, 13)) {
    case 0:
        emit(maker, UOP_SET_SCALAR, TYPE_VOID, REG_SCC,
             VALUES(any_value(uniformly(maker), TYPE_BOOL, depth)));
        break;
    case 1: {
        Value mask = one_in(maker, 2) ? any_value(maker, TYPE_MASK, depth)
                                      : constant(maker.list, TYPE_MASK, -1);
        emit(maker, UOP_SET_SCALAR, TYPE_VOID, REG_EXEC, VALUES(mask));
        break;
    }
    case 2: {
        Value mask = any_value(maker, TYPE_MASK, depth);
        emit(maker, UOP_SET_SCALAR, TYPE_VOID, any_register(maker), VALUES(mask));
        break;
    }
    case 3: {
        Value index = band(any_leaf(uniformly(maker), TYPE_B32), 0x107),
              value = any_value(maker, TYPE_B32, depth);
        emit(maker, UOP_SET_VECTOR_AT, TYPE_VOID, 1, VALUES(value, active(maker), index));
        break;
    }
    case 4:
    case 5: {
        Value wide = any_value(maker, TYPE_B64, depth);
        write_dwords(maker, VALUES(low32(wide), high32(wide)));
        break;
    }
    case 6:
    case 7:
    case 8: any_access(maker); break;
    case 9: any_carry(maker); break;
    default: write_dwords(maker, VALUES(any_value(maker, TYPE_B32, depth))); break;
    }
}

void random_instruction(Random *random, UopList *list, uint64_t target)
{
    Maker maker = {random, list, false};
    do
        any_write((Maker){random, list, one_in(maker, 3)});
    while (one_in(maker, 3));
    if (one_in(maker, 8))
        emit(maker, UOP_BRANCH, TYPE_VOID, target,
             VALUES(any_value(uniformly(maker), TYPE_BOOL, 2)));
    else if (one_in(maker, 30))
        emit(maker, ANY_OF(random, UOP_BARRIER, UOP_YIELD), TYPE_VOID, 0, 0, NULL);
    uop_finish(list);
}

void random_condition(Random *random, UopList *list)
{
    Maker maker = {random, list, random_below(random, 2)};
    Value holds = eq(band(any_value(maker, TYPE_B32, 2), 0x1F), 7);
    list->result = (one_in(maker, 2) ? band(holds, active(maker)) : holds).id;
    uop_finish(list);
}

void float_instruction(UopList *list, UopKind kind, FloatMode mode, uint64_t imm)
{
    Maker maker = {.list = list};
    UopType type =
        kind == UOP_FROM_INT ? TYPE_B32 : float_type(kind == UOP_FCONVERT ? imm : mode.format);
    unsigned count = kind == UOP_FMA || kind == UOP_FMAD      ? 3
                     : kind <= UOP_FCMP || kind == UOP_FLDEXP ? 2
                                                              : 1;
    Value args[3];
    for (unsigned n = 0; n < count; n++)
        args[n] =
            read_dwords(maker, UOP_GET_VECTOR, kind == UOP_FLDEXP && n ? TYPE_B32 : type, 2 * n);
    Value result = uop_float(kind, mode, imm, count, args);
    if (value_type(result) != TYPE_B32)
        result = value_type(result) == TYPE_BOOL ? pick(result, 1, 0) : high32(result);
    emit(maker, UOP_SET_VECTOR, TYPE_VOID, 6, VALUES(result, active(maker)));
    uop_finish(list);
}
