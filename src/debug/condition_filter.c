// As much of a condition as can be is made into micro-ops, which the interpreter tests without
// stopping. The expression itself still decides.
#include "base/bits.h"
#include "debug/breakpoint.h"
#include "uop/build.h"

// A Value with no list stands for what can't be compiled.
static const Value unknown;

typedef struct {
    UopList *list;
    const Launch *launch;
} Compiler;

static Value read_dword(UopList *list, const Expr *expr, unsigned dword)
{
    bool scalar = expr->place.at.in == IN_SCALAR;
    Uop read = {.kind = scalar ? UOP_GET_SCALAR : UOP_GET_VECTOR,
                .type = expr->place.at.first == REG_SCC && scalar ? TYPE_BOOL : TYPE_B32,
                .imm = expr->place.at.first + dword};
    Value value = uop_emit(list, read, 0, NULL);
    if (read.type == TYPE_BOOL)
        return pick(value, 1, 0);
    if (!expr->operands[0])
        return value;
    Value lane = constant(list, TYPE_B32, expr->operands[0]->number.bits);
    return uop_emit(list, (Uop){.kind = UOP_SHUFFLE, .type = TYPE_B32}, VALUES(value, lane));
}

// A B32 or a B64.
static Value read_register(UopList *list, const Expr *expr)
{
    const Place *place = &expr->place;
    const Expr *lane = expr->operands[0];
    bool plain_lane = !lane || (place->at.in == IN_VECTOR && lane->kind == EXPR_NUMBER &&
                                lane->number.bits < list->wave_size);
    if (!location_is_register(place->at) || !plain_lane || place->at.count > 2 ||
        (place->at.count == 2) != (place_width(place) == 64))
        return unknown;
    Value low = read_dword(list, expr, 0);
    return place->at.count == 2 ? pair(low, read_dword(list, expr, 1)) : low;
}

// An element that is at a fixed place in its buffer.
static Value read_element(UopList *list, const Expr *expr, const Launch *launch)
{
    Place place;
    Error outside;
    if (!expr->operands[0] || expr->operands[0]->kind != EXPR_NUMBER ||
        !expr_locate(expr, &(Scope){.launch = launch}, &place, &outside))
        return unknown;
    Uop load = {.kind = UOP_LOAD,
                .type = TYPE_B32,
                .access = {.space = location_space(place.at), .bytes = view_bytes(place.view)}};
    Value address = constant(list, place.at.in == IN_MEMORY ? TYPE_B64 : TYPE_B32, place.at.first);
    Value always = constant(list, TYPE_BOOL, true);
    Value low = uop_emit(list, load, VALUES(address, always, always));
    Uop high = {.kind = UOP_PART, .type = TYPE_B32, .imm = 1};
    return load.access.bytes == 8 ? pair(low, uop_emit(list, high, VALUES(low))) : low;
}

static Value read_place(const Compiler *compiler, const Expr *expr)
{
    return place_is_memory(&expr->place) ? read_element(compiler->list, expr, compiler->launch)
                                         : read_register(compiler->list, expr);
}

static Value widen(Value value, View view)
{
    if (!value.list)
        return unknown;
    unsigned width = 8 * view_bytes(view);
    if (width == 64 || (!view && value_type(value) == TYPE_B64))
        return value;
    if (value_type(value) == TYPE_B64)
        value = low32(value);
    if (view_kind(view) == KIND_SIGNED)
        return sext64(width < 32 ? sbits(value, 0, width) : value);
    return zext64(width < 32 ? ubits(value, 0, width) : value);
}

static Value read_state(UopList *list, UopKind kind, unsigned reg)
{
    return uop_emit(list, (Uop){.kind = kind, .type = TYPE_B32, .imm = reg}, 0, NULL);
}

// Of a B32. Multiplying by 2^64 / divisor, rounded up, is exact for every one.
static Value quotient(Value n, uint32_t divisor)
{
    if (!(divisor & (divisor - 1)))
        return shr(n, __builtin_ctz(divisor));
    uint64_t reciprocal = UINT64_MAX / divisor + 1;
    return high32(add(mul(zext64(n), reciprocal >> 32), zext64(umulhi(n, (uint32_t)reciprocal))));
}

static Value modulo(Value n, uint32_t divisor)
{
    return divisor & (divisor - 1) ? sub(n, mul(quotient(n, divisor), divisor))
                                   : band(n, divisor - 1);
}

static Value thread_id(const Compiler *compiler, unsigned axis)
{
    UopList *list = compiler->list;
    Value id = add(mul(read_state(list, UOP_GET_SCALAR, REG_WAVE_INDEX), list->wave_size),
                   read_state(list, UOP_LANE, 0));
    for (unsigned before = 0; before < axis; before++)
        id = quotient(id, compiler->launch->threads[before]);
    const uint32_t *size = compiler->launch->threads;
    bool wraps = axis < 2 && (size[1] * size[2] > 1 || size[0] % list->wave_size);
    return wraps ? modulo(id, size[axis]) : id;
}

// Only what is known to be an unsigned dword, by a constant.
static Value divide(const Expr *expr, Value dividend)
{
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    bool is_dword = left->kind == EXPR_PLACE
                        ? left->place.at.count == 1 && view_kind(left->place.view) != KIND_SIGNED
                        : left->kind >= EXPR_LANE;
    if (!is_dword || right->kind != EXPR_NUMBER || right->number.bits - 1 >= UINT32_MAX)
        return unknown;
    return zext64(
        (expr->kind == EXPR_DIV ? quotient : modulo)(low32(dividend), right->number.bits));
}

static Value compile_truth(const Compiler *compiler, const Expr *expr);
static Value compile_integer(const Compiler *compiler, const Expr *expr);

static Value compile_arithmetic(const Compiler *compiler, const Expr *expr)
{
    static const UopKind kinds[EXPR_NEGATE] = {
        [EXPR_OR] = UOP_OR,   [EXPR_XOR] = UOP_XOR, [EXPR_AND] = UOP_AND,
        [EXPR_ADD] = UOP_ADD, [EXPR_SUB] = UOP_SUB, [EXPR_MUL] = UOP_MUL,
    };
    const Expr *right = expr->operands[1];
    Value a = compile_integer(compiler, expr->operands[0]), b = compile_integer(compiler, right);
    if (!a.list || !b.list)
        return unknown;
    if (kinds[expr->kind])
        return uop_binary(kinds[expr->kind], a, b);
    if (expr->kind == EXPR_DIV || expr->kind == EXPR_MOD)
        return divide(expr, a);
    bool shift = expr->kind == EXPR_SHL || expr->kind == EXPR_SHR;
    if (!shift || right->kind != EXPR_NUMBER || right->number.bits > 63)
        return unknown;
    UopKind kind = expr->kind == EXPR_SHL ? UOP_SHL : expr->type == KIND_SIGNED ? UOP_SAR : UOP_SHR;
    return uop_binary(kind, a, low32(b));
}

static bool is_truth(ExprKind kind)
{
    return expr_is_comparison(kind) || kind == EXPR_EITHER || kind == EXPR_BOTH || kind == EXPR_NOT;
}

// A B64.
static Value compile_integer(const Compiler *compiler, const Expr *expr)
{
    UopList *list = compiler->list;
    if (expr->type == KIND_FLOAT)
        return unknown;
    if (is_truth(expr->kind)) {
        Value truth = compile_truth(compiler, expr);
        return truth.list ? zext64(pick(truth, 1, 0)) : unknown;
    }
    if (expr->kind < EXPR_NEGATE)
        return compile_arithmetic(compiler, expr);
    Value a = expr->kind < EXPR_NUMBER ? compile_integer(compiler, expr->operands[0]) : unknown;
    switch (expr->kind) {
    case EXPR_NUMBER: return constant(list, TYPE_B64, expr->number.bits);
    case EXPR_LANE: return zext64(read_state(list, UOP_LANE, 0));
    case EXPR_THREAD: return zext64(thread_id(compiler, expr->part));
    case EXPR_GROUP: return zext64(read_state(list, UOP_GET_SCALAR, REG_GROUP + expr->part));
    case EXPR_WAVE: return zext64(read_state(list, UOP_GET_SCALAR, REG_WAVE_INDEX));
    case EXPR_PLACE: return widen(read_place(compiler, expr), expr->place.view);
    case EXPR_CAST: return widen(a, expr->place.view);
    case EXPR_NEGATE: return a.list ? sub(0, a) : unknown;
    case EXPR_COMPLEMENT: return a.list ? bnot(a) : unknown;
    default: return unknown;
    }
}

// A place with this view, or a number, which the parser has rounded to it.
static Value compile_float(const Compiler *compiler, const Expr *expr, View view)
{
    uint64_t bits;
    if (expr->kind == EXPR_NUMBER && number_encode(expr->number, view, 0, &bits, NULL))
        return constant(compiler->list, view == VIEW_F64 ? TYPE_B64 : TYPE_B32, bits);
    return expr->kind == EXPR_PLACE && expr->place.view == view ? read_place(compiler, expr)
                                                                : unknown;
}

static FloatMode mode_of(View view)
{
    return (FloatMode){.format = FLOAT_F16 + (view - VIEW_F16)};
}

// An f64, which is what arithmetic on floats is done in.
static Value compile_real(const Compiler *compiler, const Expr *expr)
{
    const FloatMode wide = mode_of(VIEW_F64);
    const uint64_t sign = UINT64_C(1) << 63;
    if (expr->kind == EXPR_NUMBER)
        return compile_float(compiler, expr, VIEW_F64);
    if (expr->type != KIND_FLOAT)
        return unknown;
    if (expr->kind == EXPR_PLACE) {
        View view = expr->place.view;
        Value value = read_place(compiler, expr);
        return value.list && view != VIEW_F64 ? f_convert(wide, mode_of(view).format, value)
                                              : value;
    }
    if (expr->kind != EXPR_NEGATE && (expr->kind < EXPR_ADD || expr->kind > EXPR_MUL))
        return unknown;
    Value a = compile_real(compiler, expr->operands[0]);
    if (!a.list || expr->kind == EXPR_NEGATE)
        return a.list ? bxor(a, sign) : unknown;
    Value b = compile_real(compiler, expr->operands[1]);
    if (!b.list)
        return unknown;
    return expr->kind == EXPR_MUL ? f_mul(wide, a, b)
                                  : f_add(wide, a, expr->kind == EXPR_SUB ? bxor(b, sign) : b);
}

static Value compare_floats(const Compiler *compiler, const Expr *expr)
{
    static const unsigned relations[] = {
        [EXPR_EQ] = REL_EQUAL,   [EXPR_NE] = REL_LESS | REL_GREATER | REL_UNORDERED,
        [EXPR_LT] = REL_LESS,    [EXPR_LE] = REL_LESS | REL_EQUAL,
        [EXPR_GT] = REL_GREATER, [EXPR_GE] = REL_GREATER | REL_EQUAL,
    };
    const Expr *place = expr->operands[expr->operands[0]->kind != EXPR_PLACE];
    View view =
        place->kind == EXPR_PLACE && place->type == KIND_FLOAT ? place->place.view : VIEW_F64;
    Value a = compile_float(compiler, expr->operands[0], view);
    Value b = compile_float(compiler, expr->operands[1], view);
    if (!a.list || !b.list) {
        view = VIEW_F64;
        a = compile_real(compiler, expr->operands[0]);
        b = compile_real(compiler, expr->operands[1]);
    }
    return a.list && b.list ? f_cmp(mode_of(view), relations[expr->kind], a, b) : unknown;
}

static Value compile_comparison(const Compiler *compiler, const Expr *expr)
{
    NumberKind type = MAX(expr->operands[0]->type, expr->operands[1]->type);
    if (type == KIND_FLOAT)
        return compare_floats(compiler, expr);
    Value a = compile_integer(compiler, expr->operands[0]),
          b = compile_integer(compiler, expr->operands[1]);
    if (!a.list || !b.list)
        return unknown;
    bool is_signed = type == KIND_SIGNED;
    switch (expr->kind) {
    case EXPR_EQ: return eq(a, b);
    case EXPR_NE: return ne(a, b);
    case EXPR_LT: return is_signed ? slt(a, b) : ult(a, b);
    case EXPR_LE: return is_signed ? sle(a, b) : ule(a, b);
    case EXPR_GT: return is_signed ? sgt(a, b) : ugt(a, b);
    default: return is_signed ? sge(a, b) : uge(a, b);
    }
}

// A BOOL.
static Value compile_truth(const Compiler *compiler, const Expr *expr)
{
    if (expr_is_comparison(expr->kind))
        return compile_comparison(compiler, expr);
    if (!is_truth(expr->kind)) {
        Value number = compile_integer(compiler, expr);
        return number.list ? ne(number, 0) : unknown;
    }
    Value a = compile_truth(compiler, expr->operands[0]);
    if (expr->kind == EXPR_NOT)
        return a.list ? bnot(a) : unknown;
    Value b = compile_truth(compiler, expr->operands[1]);
    if (!a.list || !b.list)
        return unknown;
    return expr->kind == EXPR_BOTH ? band(a, b) : bor(a, b);
}

// Either side of `&&` will do, if the other can't be compiled.
static Value compile_filter(const Compiler *compiler, const Expr *expr)
{
    if (expr->kind != EXPR_BOTH)
        return compile_truth(compiler, expr);
    Value a = compile_filter(compiler, expr->operands[0]),
          b = compile_filter(compiler, expr->operands[1]);
    return a.list && b.list ? band(a, b) : a.list ? a : b;
}

static size_t count_nodes(const Expr *expr)
{
    size_t count = expr != NULL;
    for (size_t i = 0; expr && i < COUNT_OF(expr->operands); i++)
        count += count_nodes(expr->operands[i]);
    return count;
}

bool condition_compile(const Condition *condition, const Launch *launch, UopList *filter)
{
    enum { MOST_NODES = 256 }; // a list has room for only so many ops
    *filter = (UopList){.wave_size = launch->program->target.wave_size};
    if (!condition->expr || count_nodes(condition->expr) > MOST_NODES)
        return false;
    Value truth = compile_filter(&(Compiler){filter, launch}, condition->expr);
    if (!truth.list)
        return false;
    if (condition->lanes == IN_ONE_LANE) {
        truth = band(truth, eq(read_state(filter, UOP_LANE, 0), condition->lane));
    } else if (condition->expr->per_lane) {
        Value active = uop_emit(filter, (Uop){.kind = UOP_ACTIVE, .type = TYPE_BOOL}, 0, NULL);
        Uop ballot = {.kind = UOP_BALLOT, .type = TYPE_MASK};
        if (condition->lanes == IN_ALL_LANES)
            truth = eq(uop_emit(filter, ballot, VALUES(band(active, bnot(truth)))), 0);
        truth = band(truth, active);
    }
    filter->result = truth.id;
    return true;
}
