// Typing and simplifying expressions as they're built.
#include "uop/build.h"

#include <assert.h>

#include "base/bits.h"

static Value typed(UopList *list, UopType type, Value value)
{
    assert(!value.list || value_type(value) == type);
    return value.list ? value : constant(list, type, value.id);
}

static bool equals(Value value, uint64_t wanted)
{
    uint64_t bits;
    return value_is_constant(value, &bits) && bits == wanted;
}

static Value argument(Value value, unsigned n)
{
    return (Value){value.list, uop_arg(value.list, value_op(value), n)};
}

// Emits a pure op, or its value if the arguments are constants. The op itself is then dead.
static Value emit_folded(UopKind kind, UopType type, unsigned count, const Value *args)
{
    UopList *list = args[0].list;
    Value value = uop_emit(list, (Uop){.kind = kind, .type = type}, count, args);
    uint64_t bits[3];
    for (unsigned i = 0; i < count; i++)
        if (!value_is_constant(args[i], &bits[i]))
            return value;
    return constant(list, type, uop_evaluate(list, value_op(value), bits));
}

Value uop_unary(UopKind kind, Value a)
{
    UopKind inner = value_op(a)->kind;
    if ((kind == UOP_NOT && inner == UOP_NOT) || (kind == UOP_LOW && inner == UOP_PAIR) ||
        (kind == UOP_TO_MASK && inner == UOP_FROM_MASK))
        return argument(a, 0);
    if (kind == UOP_HIGH && inner == UOP_PAIR)
        return argument(a, 1);
    UopType number = a.list->wave_size == 64 ? TYPE_B64 : TYPE_B32;
    UopType type = TYPE_B32;
    switch (kind) {
    case UOP_NOT: type = value_type(a); break;
    case UOP_FROM_MASK: type = number, a = typed(a.list, TYPE_MASK, a); break;
    case UOP_TO_MASK: type = TYPE_MASK, a = typed(a.list, number, a); break;
    case UOP_LOW:
    case UOP_HIGH: a = typed(a.list, TYPE_B64, a); break;
    default: a = typed(a.list, TYPE_B32, a); break;
    }
    return emit_folded(kind, type, 1, &a);
}

static bool is_shift(UopKind kind)
{
    return kind == UOP_SHL || kind == UOP_SHR || kind == UOP_SAR;
}

static bool commutes(UopKind kind)
{
    return kind == UOP_ADD || kind == UOP_MUL || kind == UOP_AND || kind == UOP_OR ||
           kind == UOP_XOR;
}

// Finds an operand that the whole operation equals, as in x + 0 or x & 0.
static bool reduces_to(UopKind kind, Value a, Value b, Value *result)
{
    uint64_t ones = low_bits(uop_width(a.list, value_type(a)));
    bool keeps = false, absorbs = false;
    switch (kind) {
    case UOP_ADD:
    case UOP_SUB:
    case UOP_XOR:
    case UOP_SHL:
    case UOP_SHR:
    case UOP_SAR: keeps = equals(b, 0); break;
    case UOP_MUL: keeps = equals(b, 1), absorbs = equals(b, 0); break;
    case UOP_AND: keeps = equals(b, ones), absorbs = equals(b, 0); break;
    case UOP_OR: keeps = equals(b, 0), absorbs = equals(b, ones); break;
    default: break;
    }
    *result = keeps ? a : b;
    return keeps || absorbs;
}

Value uop_binary(UopKind kind, Value a, Value b)
{
    UopList *list = a.list ? a.list : b.list;
    bool narrow =
        kind == UOP_PAIR || kind == UOP_UMULHI || kind == UOP_SMULHI || (is_shift(kind) && !a.list);
    UopType type = narrow ? TYPE_B32 : value_type(a.list ? a : b);
    a = typed(list, type, a);
    b = typed(list, is_shift(kind) ? TYPE_B32 : type, b);

    Value result;
    if (reduces_to(kind, a, b, &result) || (commutes(kind) && reduces_to(kind, b, a, &result)))
        return result;
    if (kind == UOP_PAIR && value_op(a)->kind == UOP_LOW && value_op(b)->kind == UOP_HIGH &&
        argument(a, 0).id == argument(b, 0).id)
        return argument(a, 0);
    bool compares = kind >= UOP_EQ && kind <= UOP_SLE;
    return emit_folded(kind,
                       kind == UOP_PAIR ? TYPE_B64
                       : compares       ? TYPE_BOOL
                                        : type,
                       VALUES(a, b));
}

Value uop_select(Value condition, Value a, Value b)
{
    UopList *list = condition.list;
    UopType type = a.list ? value_type(a) : b.list ? value_type(b) : TYPE_B32;
    a = typed(list, type, a);
    b = typed(list, type, b);
    uint64_t chosen;
    if (value_is_constant(typed(list, TYPE_BOOL, condition), &chosen))
        return chosen ? a : b;
    return a.id == b.id ? a : emit_folded(UOP_SELECT, type, VALUES(condition, a, b));
}

Value pick_usually(Value condition, Value usual, Value rare)
{
    Uop op = {.kind = UOP_SELECT, .type = value_type(usual), .imm = 1};
    return uop_emit(condition.list, op, VALUES(condition, usual, rare));
}

Value ubits(Value a, unsigned low, unsigned width)
{
    bool reaches_top = low + width >= uop_width(a.list, value_type(a));
    return reaches_top ? shr(a, low) : band(shr(a, low), low_bits(width));
}

Value sbits(Value a, unsigned low, unsigned width)
{
    unsigned all = uop_width(a.list, value_type(a));
    return sar(shl(a, all - low - width), all - width);
}

Value bit_set(Value a, unsigned bit)
{
    return ne(band(a, UINT64_C(1) << bit), 0);
}

Value zext64(Value a)
{
    return pair(a, 0);
}

Value sext64(Value a)
{
    return pair(a, sar(a, 31));
}

Value find_msb64(Value a)
{
    Value high = high32(a);
    return pick(eq(high, 0), find_msb(low32(a)), add(find_msb(high), 32));
}

Value uop_float(UopKind kind, FloatMode mode, uint64_t imm, unsigned arg_count, const Value *args)
{
    UopList *list = args[0].list;
    UopType own = mode.format == FLOAT_F64 ? TYPE_B64 : TYPE_B32;
    UopType source = kind == UOP_FROM_INT   ? TYPE_B32
                     : kind == UOP_FCONVERT ? (imm == FLOAT_F64 ? TYPE_B64 : TYPE_B32)
                                            : own;
    Value operands[3];
    for (unsigned i = 0; i < arg_count; i++)
        operands[i] = typed(list, kind == UOP_FLDEXP && i == 1 ? TYPE_B32 : source, args[i]);
    UopType type = kind == UOP_FCMP ? TYPE_BOOL : kind == UOP_TO_INT ? TYPE_B32 : own;
    return uop_emit(list, (Uop){.kind = kind, .type = type, .mode = mode, .imm = imm}, arg_count,
                    operands);
}

Value uop_call(const UopList *function, unsigned arg_count, const Value *args)
{
    assert(arg_count == function->param_count);
    UopList *list = NULL;
    for (unsigned i = 0; i < arg_count && !list; i++)
        list = args[i].list;
    Value operands[UOP_MAX_PARAMS];
    uint64_t bits[UOP_MAX_PARAMS];
    bool all_constant = true;
    for (unsigned i = 0; i < arg_count; i++) {
        operands[i] = typed(list, function->ops.items[i].type, args[i]);
        all_constant = all_constant && value_is_constant(operands[i], &bits[i]);
    }
    UopType type = function->ops.items[function->result].type;
    if (all_constant)
        return constant(list, type, uop_evaluate_function(function, bits));
    return uop_emit(list, (Uop){.kind = UOP_CALL, .type = type, .function = function}, arg_count,
                    operands);
}
