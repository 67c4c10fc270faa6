// Breakpoints' conditions. The expression decides; as much of it as can be is also made into
// micro-ops, which the interpreter tests without stopping.
#include <ctype.h>

#include "base/bits.h"
#include "debug/breakpoint.h"
#include "parser.h"
#include "uop/build.h"

static bool parse_quantifier(Parser *parser, Condition *condition)
{
    const char *start = parser->at;
    Name word = parser_name(parser);
    if (name_is(word, "all")) {
        condition->lanes = IN_ALL_LANES;
    } else if (name_is(word, "lane") && isdigit((unsigned char)parser_peek(parser))) {
        char *end;
        unsigned long lane = strtoul(parser->at, &end, 10);
        const Program *program = parser->names->program;
        if (lane >= (program ? program->target.wave_size : MAX_LANES))
            return parser_fail(parser, "the wave has no lane %lu", lane);
        condition->lanes = IN_ONE_LANE;
        condition->lane = lane;
        parser->at = end;
    } else if (!name_is(word, "any")) {
        parser->at = start;
    }
    return true;
}

bool condition_parse(Condition *condition, const char *text, const Names *names, Error *error)
{
    Parser parser = {text, names, error, 0};
    *condition = (Condition){.text = alloc_string(text)};
    if (parse_quantifier(&parser, condition) && (condition->expr = parse_expression(&parser)) &&
        (!parser_peek(&parser) || parser_wanted(&parser, "an operator")))
        return true;
    condition_free(condition);
    return false;
}

void condition_free(Condition *condition)
{
    free(condition->text);
    expr_free(condition->expr);
    *condition = (Condition){0};
}

bool condition_holds(const Condition *condition, Scope scope, bool *holds, Error *error)
{
    *holds = true;
    if (!condition->expr)
        return true;
    uint64_t lanes = UINT64_C(1) << condition->lane;
    if (condition->expr->per_lane && condition->lanes != IN_ONE_LANE)
        lanes = wave_pair(scope.wave, REG_EXEC) & low_bits(scope.launch->program->target.wave_size);
    bool all = condition->lanes == IN_ALL_LANES;
    *holds = false;
    EACH_BIT (lane, lanes) {
        Number number;
        scope.lane = (int)lane;
        if (!expr_evaluate(condition->expr, &scope, &number, error))
            return false;
        *holds = number_is_true(number);
        if (*holds != all)
            break;
    }
    return true;
}

// ---- Micro-ops. A Value with no list stands for what can't be compiled.

static const Value unknown;

static Value read_dword(UopList *list, const Expr *expr, unsigned dword)
{
    bool scalar = expr->place.kind == PLACE_SCALAR;
    Uop read = {.kind = scalar ? UOP_GET_SCALAR : UOP_GET_VECTOR,
                .type = expr->place.where == REG_SCC && scalar ? TYPE_BOOL : TYPE_B32,
                .imm = expr->place.where + dword};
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
    bool plain_lane = !lane || (place->kind == PLACE_VECTOR && lane->kind == EXPR_NUMBER &&
                                lane->number.bits < list->wave_size);
    if (place->kind > PLACE_VECTOR || !plain_lane || place->dwords > 2 ||
        (place->dwords == 2) != (place_width(place) == 64))
        return unknown;
    Value low = read_dword(list, expr, 0);
    return place->dwords == 2 ? pair(low, read_dword(list, expr, 1)) : low;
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

typedef struct {
    UopList *list;
    const uint32_t *threads; // of a group, by axis
} Compiler;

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
        id = quotient(id, compiler->threads[before]);
    const uint32_t *size = compiler->threads;
    bool wraps = axis < 2 && (size[1] * size[2] > 1 || size[0] % list->wave_size);
    return wraps ? modulo(id, size[axis]) : id;
}

// Only what is known to be an unsigned dword, by a constant.
static Value divide(const Expr *expr, Value dividend)
{
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    bool is_dword = left->kind == EXPR_PLACE
                        ? left->place.dwords == 1 && view_kind(left->place.view) != KIND_SIGNED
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
    case EXPR_PLACE: return widen(read_register(list, expr), expr->place.view);
    case EXPR_CAST: return widen(a, expr->place.view);
    case EXPR_NEGATE: return a.list ? sub(0, a) : unknown;
    case EXPR_COMPLEMENT: return a.list ? bnot(a) : unknown;
    default: return unknown;
    }
}

// A register with this view, or a number, which the parser has rounded to it.
static Value compile_float(UopList *list, const Expr *expr, View view)
{
    uint64_t bits;
    if (expr->kind == EXPR_NUMBER && number_encode(expr->number, view, 0, &bits, NULL))
        return constant(list, view == VIEW_F64 ? TYPE_B64 : TYPE_B32, bits);
    return expr->kind == EXPR_PLACE && expr->place.view == view ? read_register(list, expr)
                                                                : unknown;
}

static Value compare_floats(UopList *list, const Expr *expr)
{
    static const unsigned relations[] = {
        [EXPR_EQ] = REL_EQUAL,   [EXPR_NE] = REL_LESS | REL_GREATER | REL_UNORDERED,
        [EXPR_LT] = REL_LESS,    [EXPR_LE] = REL_LESS | REL_EQUAL,
        [EXPR_GT] = REL_GREATER, [EXPR_GE] = REL_GREATER | REL_EQUAL,
    };
    const Expr *place = expr->operands[expr->operands[0]->kind != EXPR_PLACE];
    if (place->kind != EXPR_PLACE || place->type != KIND_FLOAT)
        return unknown;
    View view = place->place.view;
    Value a = compile_float(list, expr->operands[0], view);
    Value b = compile_float(list, expr->operands[1], view);
    FloatMode mode = {.format = FLOAT_F16 + (view - VIEW_F16)};
    return a.list && b.list ? f_cmp(mode, relations[expr->kind], a, b) : unknown;
}

static Value compile_comparison(const Compiler *compiler, const Expr *expr)
{
    NumberKind type = MAX(expr->operands[0]->type, expr->operands[1]->type);
    if (type == KIND_FLOAT)
        return compare_floats(compiler->list, expr);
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
    Value truth = compile_filter(&(Compiler){filter, launch->threads}, condition->expr);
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
