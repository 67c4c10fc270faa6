// Evaluates expressions, and spreads values over a place.
#include "debug/expr.h"

#include <inttypes.h>
#include <math.h>

#include "base/bits.h"
#include "descriptor_value.h"

static Number convert(Number number, NumberKind kind)
{
    if (kind == KIND_FLOAT)
        return number_of_real(number_real(number));
    return (Number){.kind = kind, .bits = number.bits};
}

static bool compare(ExprKind kind, Number a, Number b)
{
    NumberKind common = MAX(a.kind, b.kind);
    bool less = common == KIND_SIGNED ? (int64_t)a.bits < (int64_t)b.bits : a.bits < b.bits;
    bool equal = a.bits == b.bits, greater = !less && !equal;
    if (common == KIND_FLOAT) {
        double x = number_real(a), y = number_real(b);
        less = x < y;
        equal = x == y;
        greater = x > y;
    }
    switch (kind) {
    case EXPR_EQ: return equal;
    case EXPR_NE: return !equal;
    case EXPR_LT: return less;
    case EXPR_LE: return less || equal;
    case EXPR_GT: return greater;
    default: return greater || equal;
    }
}

static double float_arithmetic(ExprKind kind, double a, double b)
{
    switch (kind) {
    case EXPR_ADD: return a + b;
    case EXPR_SUB: return a - b;
    case EXPR_MUL: return a * b;
    case EXPR_DIV: return a / b;
    default: return fmod(a, b);
    }
}

// Wraps. A divisor isn't 0, and a shift's count is below 64.
static uint64_t integer_arithmetic(ExprKind kind, bool is_signed, uint64_t a, uint64_t b)
{
    bool by_minus_one = is_signed && b == UINT64_MAX;
    switch (kind) {
    case EXPR_OR: return a | b;
    case EXPR_XOR: return a ^ b;
    case EXPR_AND: return a & b;
    case EXPR_SHL: return a << b;
    case EXPR_SHR: return is_signed ? (uint64_t)((int64_t)a >> b) : a >> b;
    case EXPR_ADD: return a + b;
    case EXPR_SUB: return a - b;
    case EXPR_MUL: return a * b;
    case EXPR_DIV:
        return by_minus_one ? -a : is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
    default: return by_minus_one ? 0 : is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b;
    }
}

static bool evaluate_binary(const Expr *expr, const Scope *scope, Number *result, Error *error)
{
    ExprKind kind = expr->kind;
    Number a, b;
    if (!expr_evaluate(expr->operands[0], scope, &a, error))
        return false;
    bool logical = kind == EXPR_EITHER || kind == EXPR_BOTH;
    if (logical && number_is_true(a) == (kind == EXPR_EITHER))
        b = a;
    else if (!expr_evaluate(expr->operands[1], scope, &b, error))
        return false;

    if (logical)
        *result = number_of_integer(number_is_true(b));
    else if (expr_is_comparison(kind))
        *result = number_of_integer(compare(kind, a, b));
    else if (expr->type == KIND_FLOAT)
        *result = number_of_real(float_arithmetic(kind, number_real(a), number_real(b)));
    else if ((kind == EXPR_DIV || kind == EXPR_MOD) && !b.bits)
        return fail(error, ERROR_INPUT, "division by zero");
    else if ((kind == EXPR_SHL || kind == EXPR_SHR) && b.bits > 63)
        return fail(error, ERROR_INPUT, "a shift's count is 0 to 63, not %" PRId64,
                    (int64_t)b.bits);
    else
        *result = (Number){expr->type, .bits = integer_arithmetic(kind, expr->type == KIND_SIGNED,
                                                                  a.bits, b.bits)};
    return true;
}

static bool cast(Number *number, View view, Error *error)
{
    uint64_t bits = number->bits;
    if (view_kind(view) == KIND_FLOAT) {
        number_encode(*number, view, 0, &bits, error);
    } else if (number->kind == KIND_FLOAT) {
        if (!(number->real >= -0x1p63 && number->real < 0x1p64))
            return fail(error, ERROR_INPUT, "%g does not fit in an integer", number->real);
        bits = number->real < 0 ? (uint64_t)(int64_t)number->real : (uint64_t)number->real;
    }
    *number = number_decode(bits, view, 0);
    return true;
}

static bool evaluate_unary(const Expr *expr, const Scope *scope, Number *number, Error *error)
{
    if (!expr_evaluate(expr->operands[0], scope, number, error))
        return false;
    switch (expr->kind) {
    case EXPR_CAST: return cast(number, expr->place.view, error);
    case EXPR_NOT: *number = number_of_integer(!number_is_true(*number)); break;
    case EXPR_COMPLEMENT: number->bits = ~number->bits; break;
    case EXPR_CHOOSE:
        if (!expr_evaluate(expr->operands[number_is_true(*number) ? 1 : 2], scope, number, error))
            return false;
        break;
    default:
        if (number->kind == KIND_FLOAT)
            number->real = -number->real;
        else
            number->bits = -number->bits;
    }
    *number = convert(*number, expr->type);
    return true;
}

static bool evaluate_name(const Expr *expr, const Scope *scope, uint64_t *value, Error *error)
{
    if (expr->per_lane && scope->lane == NO_LANE)
        return fail(error, ERROR_INPUT,
                    "`lane` and `thread` differ by lane, but one value is needed here");
    if (expr->kind == EXPR_GROUP ? !scope->group : expr->kind < EXPR_STEP && !scope->wave)
        return fail(error, ERROR_INPUT, "this is set only once, so it can't depend on the %s",
                    expr->kind == EXPR_GROUP ? "group" : "wave");
    uint32_t id[3];
    switch (expr->kind) {
    case EXPR_LANE: *value = scope->lane; break;
    case EXPR_GROUP: *value = scope->group[expr->part]; break;
    case EXPR_WAVE: *value = scope->wave->index; break;
    case EXPR_STEP: *value = scope->machine ? scope->machine->step : 0; break;
    case EXPR_VSHARP:
        return descriptor_dword(expr, scope->launch->program->target.arch, value, error);
    default:
        launch_thread_id(scope->launch, scope->wave->index, scope->lane, id);
        *value = id[expr->part];
    }
    return true;
}

bool expr_evaluate(const Expr *expr, const Scope *scope, Number *number, Error *error)
{
    if (expr->kind == EXPR_NUMBER) {
        *number = expr->number;
        return true;
    }
    if (expr->kind < EXPR_NEGATE)
        return evaluate_binary(expr, scope, number, error);
    if (expr->kind < EXPR_NUMBER)
        return evaluate_unary(expr, scope, number, error);
    if (expr->kind != EXPR_PLACE) {
        *number = number_of_integer(0);
        return evaluate_name(expr, scope, &number->bits, error);
    }
    Place place;
    uint64_t bits;
    if (!expr_locate(expr, scope, &place, error) || !place_read(&place, scope, &bits, error))
        return false;
    *number = number_decode(bits, place.view, place_width(&place));
    return true;
}

// ---- Places.

static bool fail_at(const Place *place, const Scope *scope, Error *error)
{
    Text name = {0};
    place_name(place, scope->launch, &name);
    error_prefix(error, "%s", name.chars);
    text_free(&name);
    return false;
}

bool expr_locate(const Expr *expr, const Scope *scope, Place *place, Error *error)
{
    *place = expr->place;
    Number index;
    if (!expr->operands[0])
        return true;
    if (!expr_evaluate(expr->operands[0], scope, &index, error))
        return false;

    if (place_is_memory(place)) {
        uint64_t start, count = place_extent(place, scope->launch, &start);
        if (index.bits >= count) {
            Text name = {0};
            place_name(place, scope->launch, &name);
            fail(error, ERROR_INPUT, "%.*s has %" PRIu64 " elements, so there is no [%" PRId64 "]",
                 (int)strcspn(name.chars, "["), name.chars, count, (int64_t)index.bits);
            text_free(&name);
            return false;
        }
        place->at.first += index.bits * view_bytes(place->view);
        return true;
    }
    const Program *program = scope->launch->program;
    unsigned lanes = program ? program->target.wave_size : MAX_LANES;
    if (place->at.in == IN_SCALAR)
        lanes = 32 * place->at.count;
    if (index.bits >= lanes) {
        fail(error, ERROR_INPUT, "there is no lane %" PRId64 "; the lanes are 0 to %u",
             (int64_t)index.bits, lanes - 1);
        return fail_at(place, scope, error);
    }
    place->lane = (int)index.bits;
    return true;
}

typedef struct {
    Scope scope;
    PairingVisitor *visit;
    void *context;
    Error *error;
} Spreader;

static bool pair(Spreader *spreader, Number number, Place cell)
{
    Pairing pairing = {.cell = cell};
    unsigned width = place_width(&cell);
    if (!number_encode(number, cell.view, width, &pairing.bits, spreader->error))
        return fail_at(&cell, &spreader->scope, spreader->error);
    if (!cell.view && number.kind == KIND_FLOAT) {
        if (cell.at.in == IN_PC)
            return fail(spreader->error, ERROR_INPUT, "pc is a count of bytes, and no float");
        pairing.as_bits = true;
        pairing.cell.view = width == 32 ? VIEW_F32 : VIEW_F64;
    }
    return spreader->visit(spreader->context, &pairing, spreader->error);
}

static bool pair_item(Spreader *spreader, const Expr *item, Place cell)
{
    Number number;
    if (item->kind == EXPR_SKIP)
        return true;
    if (cell.at.in == IN_VECTOR)
        spreader->scope.lane = cell.lane;
    if (!expr_evaluate(item, &spreader->scope, &number, spreader->error))
        return false;
    if (cell.at.count <= 2 || number.kind == KIND_FLOAT)
        return pair(spreader, number, cell);

    // An integer is extended over a longer range.
    unsigned dwords = cell.at.count;
    cell.at.count = 1;
    for (unsigned i = 0; i < dwords; i++, cell.at.first++) {
        uint32_t dword = i < 2 ? number.bits >> 32 * i : number_is_negative(number) ? ~0u : 0;
        if (!pair(spreader, number_of_integer(dword), cell))
            return false;
    }
    return true;
}

// How a place divides into the cells that the items of a list go to.
typedef struct {
    Place first;
    uint64_t count;
    unsigned stride; // of `where`; 0 where the cells are lanes
    const char *noun;
} Cells;

static Cells divide(const Place *place, bool is_list, const Launch *launch)
{
    Cells cells = {*place, 1, 1, "values"};
    if (place_is_memory(place)) {
        uint64_t start, total = place_extent(place, launch, &start);
        cells.stride = view_bytes(place->view);
        cells.count = is_list ? total - (place->at.first - start) / cells.stride : 1;
        cells.noun = "elements from there on";
    } else if (place->lane != NO_LANE && !(is_list && place->at.in == IN_VECTOR)) {
        return cells;
    } else if (place->at.in == IN_VECTOR) {
        cells.first.lane = MAX(place->lane, 0);
        cells.count = launch->program->target.wave_size - cells.first.lane;
        cells.stride = 0;
        cells.noun = "lanes";
    } else if (place->at.in == IN_SCALAR && (is_list || place->view)) {
        cells.stride = cells.first.at.count = (view_bytes(place->view) + 3) / 4;
        cells.count = place->at.count / cells.stride;
    }
    return cells;
}

bool values_spread(const ValueList *values, const Place *place, const Scope *scope,
                   PairingVisitor *visit, void *context, Error *error)
{
    Cells cells = divide(place, values->is_list, scope->launch);
    uint64_t count = values->is_list ? values->items.count : cells.count;
    if (count > cells.count) {
        fail(error, ERROR_INPUT,
             "the list has %" PRIu64 " items, but there is room for %" PRIu64 " %s", count,
             cells.count, cells.noun);
        return fail_at(place, scope, error);
    }
    Spreader spreader = {*scope, visit, context, error};
    Place cell = cells.first;
    for (uint64_t i = 0; i < count; i++, cell.at.first += cells.stride, cell.lane += !cells.stride)
        if (!pair_item(&spreader, &values->items.items[values->is_list ? i : 0], cell))
            return false;
    return true;
}
