// Parses expressions and lists by recursive descent. Every node gets its type as it's made, and
// constants are folded, so a long list of numbers costs one node each.
#include "parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "base/bits.h"
#include "base/limits.h"
#include "descriptor_value.h"

static const struct {
    const char *spelling;
    int precedence;
} binary_operators[] = {
#define X(name, spelling, precedence) [EXPR_##name] = {spelling, precedence},
    EXPR_BINARY_OPERATORS(X)
#undef X
};

char parser_peek(Parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

bool parser_accept(Parser *parser, const char *token)
{
    if (parser_peek(parser) != *token || !starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

bool parser_expect(Parser *parser, const char *token)
{
    char quoted[8];
    snprintf(quoted, sizeof quoted, "'%s'", token);
    return parser_accept(parser, token) || parser_wanted(parser, quoted);
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

Name parser_name(Parser *parser)
{
    parser_peek(parser);
    Name name = {parser->at, 0};
    while (is_name_character(name.chars[name.length]))
        name.length++;
    parser->at += name.length;
    return name;
}

bool name_is(Name name, const char *word)
{
    return !strncasecmp(name.chars, word, name.length) && !word[name.length];
}

Expr *parser_fail(Parser *parser, const char *format, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    fail(parser->error, ERROR_INPUT, "%s", message.chars);
    text_free(&message);
    return NULL;
}

Expr *parser_wanted(Parser *parser, const char *wanted)
{
    if (!parser_peek(parser))
        return parser_fail(parser, "expected %s at the end of the line", wanted);
    int length = MIN(strcspn(parser->at, "\n"), 24);
    return parser_fail(parser, "expected %s before '%.*s'", wanted, length, parser->at);
}

static void free_operands(Expr *expr)
{
    for (size_t i = 0; i < COUNT_OF(expr->operands); i++)
        expr_free(expr->operands[i]);
}

void expr_free(Expr *expr)
{
    if (expr)
        free_operands(expr);
    free(expr);
}

Expr *parser_constant(Number number)
{
    return alloc_copy(&(Expr){EXPR_NUMBER, number.kind, .number = number}, sizeof(Expr));
}

static Expr *too_deep(Parser *parser)
{
    return parser_fail(parser, "the expression is nested more than %d deep; split it up",
                       LIMIT_EXPRESSION_DEPTH);
}

Expr *parser_make(Parser *parser, Expr node)
{
    bool constant = node.kind < EXPR_NUMBER;
    for (size_t i = 0; i < COUNT_OF(node.operands) && node.operands[i]; i++) {
        constant &= node.operands[i]->kind == EXPR_NUMBER;
        node.per_lane |= node.operands[i]->per_lane;
        node.depth = MAX(node.depth, node.operands[i]->depth + 1);
    }
    // What fails to fold may never be evaluated, as in `0 ? 1 / 0 : 2`.
    Number folded;
    if (constant && expr_evaluate(&node, &(Scope){0}, &folded, parser->error)) {
        free_operands(&node);
        return parser_constant(folded);
    }
    if (node.depth <= LIMIT_EXPRESSION_DEPTH)
        return alloc_copy(&node, sizeof node);
    free_operands(&node);
    return too_deep(parser);
}

// number = decimal | "0x" hex | "0b" binary | float, each with C's suffixes
static Expr *parse_number(Parser *parser)
{
    const char *start = parser->at;
    int marker = start[0] == '0' ? tolower((unsigned char)start[1]) : 0;
    int base = marker == 'x' ? 16 : marker == 'b' && isdigit((unsigned char)start[2]) ? 2 : 10;
    char *end;
    errno = 0;
    Number number = {.bits = strtoull(start + (base == 2 ? 2 : 0), &end, base)};
    bool point = *end == '.' || (base == 16 && end == start + 1 && start[2] == '.');
    if (base != 2 && (point || tolower((unsigned char)*end) == (base == 16 ? 'p' : 'e'))) {
        number = number_of_real(strtod(start, &end));
        end += *end == 'f' || *end == 'F';
    } else if (errno) {
        return parser_fail(parser, "%.*s does not fit in 64 bits", (int)MIN(end - start, 80),
                           start);
    } else {
        number.kind = number.bits >> 63 ? KIND_UNSIGNED : KIND_SIGNED;
        end += MIN(strspn(end, "uUlL"), 3);
    }
    parser->at = end;
    if (!is_name_character(*end) && *end != '.')
        return parser_constant(number);
    while (is_name_character(*end) || *end == '.')
        end++;
    return parser_fail(parser, "'%.*s' is not a number", (int)MIN(end - start, 80), start);
}

static Expr *parse_unary(Parser *parser);

// parenthesised = "(" TYPE ")" unary | "(" expression ")"
static Expr *parse_parenthesised(Parser *parser)
{
    const char *start = parser->at;
    Name name = parser_name(parser);
    View view = view_find(name.chars, name.length);
    if (view && parser_accept(parser, ")")) {
        Expr *operand = parse_unary(parser);
        Expr cast = {EXPR_CAST, number_kind_of(view, 0), .place.view = view, .operands = {operand}};
        return operand ? parser_make(parser, cast) : NULL;
    }
    parser->at = start;
    Expr *expr = parse_expression(parser);
    if (!expr || parser_expect(parser, ")"))
        return expr;
    expr_free(expr);
    return NULL;
}

static Expr *make_unary(Parser *parser, ExprKind kind, Expr *operand)
{
    if (!operand)
        return NULL;
    if (kind == EXPR_COMPLEMENT && operand->type == KIND_FLOAT) {
        expr_free(operand);
        return parser_fail(parser, "'~' needs an integer");
    }
    // Negated, the least integer's magnitude is that integer.
    bool is_signed = kind == EXPR_NOT ||
                     (kind == EXPR_NEGATE && operand->kind == EXPR_NUMBER &&
                      operand->type == KIND_UNSIGNED && operand->number.bits == UINT64_C(1) << 63);
    return parser_make(
        parser, (Expr){kind, is_signed ? KIND_SIGNED : operand->type, .operands = {operand}});
}

// unary = ("+" | "-" | "!" | "~") unary | "&" BUFFER | parenthesised | number | name
static Expr *parse_operand(Parser *parser)
{
    char first = parser_peek(parser);
    if (isdigit((unsigned char)first) || (first == '.' && isdigit((unsigned char)parser->at[1])))
        return parse_number(parser);
    if (!first || !strchr("+-!~&(", first))
        return parse_name(parser);
    parser->at++;
    if (first == '(')
        return parse_parenthesised(parser);
    if (first == '+')
        return parse_unary(parser);
    if (first == '&') {
        const Buffer *buffer = parse_buffer(parser);
        return buffer ? parser_constant(number_decode(buffer->address, VIEW_U64, 64)) : NULL;
    }
    ExprKind kind = first == '-' ? EXPR_NEGATE : first == '!' ? EXPR_NOT : EXPR_COMPLEMENT;
    return make_unary(parser, kind, parse_unary(parser));
}

static Expr *nested(Parser *parser, Expr *(*parse)(Parser *))
{
    Expr *expr = ++parser->depth > LIMIT_EXPRESSION_DEPTH ? too_deep(parser) : parse(parser);
    parser->depth--;
    return expr;
}

static Expr *parse_unary(Parser *parser)
{
    return nested(parser, parse_operand);
}

// Makes `v1 > 0.5`, `v1 < -1` and `v1.f32 == 0.1` mean what they would in `expect`.
static void adapt_comparison(Expr *place, Expr *other)
{
    if (place->kind != EXPR_PLACE || other->kind != EXPR_NUMBER)
        return;
    unsigned width = place_width(&place->place);
    View *view = &place->place.view;
    bool whole = !place->operands[0] || place->place.at.in == IN_VECTOR;
    if (!*view && whole && (width == 32 || width == 64)) {
        if (other->type == KIND_FLOAT)
            *view = width == 32 ? VIEW_F32 : VIEW_F64;
        else if (number_is_negative(other->number))
            *view = width == 32 ? VIEW_I32 : VIEW_I64;
        place->type = number_kind_of(*view, width);
    }
    uint64_t bits;
    if (place->type == KIND_FLOAT && number_encode(other->number, *view, 0, &bits, NULL))
        *other = (Expr){EXPR_NUMBER, KIND_FLOAT, .number = number_decode(bits, *view, 0)};
}

static Expr *make_binary(Parser *parser, ExprKind kind, Expr *left, Expr *right)
{
    Expr node = {kind, KIND_SIGNED, .operands = {left, right}};
    if (!right) {
        expr_free(left);
        return NULL;
    }
    if (expr_is_comparison(kind)) {
        adapt_comparison(left, right);
        adapt_comparison(right, left);
    } else if (kind != EXPR_EITHER && kind != EXPR_BOTH) {
        node.type = MAX(left->type, right->type);
        if (node.type == KIND_FLOAT && kind < EXPR_ADD) {
            free_operands(&node);
            return parser_fail(parser, "'%s' needs integers", binary_operators[kind].spelling);
        }
        if (kind == EXPR_SHL || kind == EXPR_SHR)
            node.type = left->type;
    }
    return parser_make(parser, node);
}

// The operator that comes next, if it binds at least this tightly.
static bool accept_operator(Parser *parser, int precedence, ExprKind *kind)
{
    char first = parser_peek(parser);
    for (*kind = 0; first != ',' && *kind < COUNT_OF(binary_operators); ++*kind) {
        const char *spelling = binary_operators[*kind].spelling;
        if (first == *spelling && starts_with(parser->at, spelling))
            return binary_operators[*kind].precedence >= precedence &&
                   parser_accept(parser, spelling);
    }
    return false;
}

// binary = unary (OPERATOR unary)*
static Expr *parse_binary(Parser *parser, int precedence)
{
    Expr *left = parse_unary(parser);
    for (ExprKind kind; left && accept_operator(parser, precedence, &kind);)
        left = make_binary(parser, kind, left,
                           parse_binary(parser, binary_operators[kind].precedence + 1));
    return left;
}

// expression = binary ("?" expression ":" expression)?
Expr *parse_expression(Parser *parser)
{
    Expr *condition = parse_binary(parser, 1);
    if (!condition || !parser_accept(parser, "?"))
        return condition;
    Expr *yes = nested(parser, parse_expression);
    Expr *no = yes && parser_expect(parser, ":") ? nested(parser, parse_expression) : NULL;
    if (no)
        return parser_make(parser, (Expr){EXPR_CHOOSE, MAX(yes->type, no->type),
                                          .operands = {condition, yes, no}});
    expr_free(condition);
    expr_free(yes);
    return NULL;
}

Expr *expr_parse(const char **text, const Names *names, Error *error)
{
    Parser parser = {*text, names, error, 0};
    Expr *expr = parse_expression(&parser);
    *text = parser.at;
    return expr;
}

Expr *expr_parse_place(const char **text, const Names *names, Error *error)
{
    Parser parser = {*text, names, error, 0};
    Expr *expr =
        isdigit((unsigned char)parser_peek(&parser)) ? parse_number(&parser) : parse_name(&parser);
    if (expr && expr->kind != EXPR_PLACE) {
        expr_free(expr);
        parser.at = *text;
        return parser_wanted(&parser, "a place, such as v3, s[8:11], exec or out.u32[0],");
    }
    *text = parser.at;
    return expr;
}

// item = "_" | descriptor | expression
static bool parse_item(Parser *parser, ValueList *values)
{
    const char *start = parser->at;
    Name name = parser_name(parser);
    if (is_descriptor_function(name))
        return parse_descriptor(parser, name, values);
    if (name.length == 1 && *name.chars == '_') {
        VEC_PUSH(&values->items, (Expr){.kind = EXPR_SKIP});
        return true;
    }
    parser->at = start;
    Expr *expr = parse_expression(parser);
    if (!expr)
        return false;
    VEC_PUSH(&values->items, *expr);
    free(expr);
    return true;
}

// list = item ("," item)* ","? "}"
static bool parse_list(Parser *parser, ValueList *values)
{
    do {
        if (values->items.count && parser_peek(parser) == '}')
            break;
        if (!parse_item(parser, values))
            return error_prefix(parser->error, "item %zu of the list", values->items.count);
    } while (parser_accept(parser, ","));
    return parser_accept(parser, "}") || parser_wanted(parser, "',' or '}'");
}

bool values_parse(const char **text, const Names *names, ValueList *values, Error *error)
{
    Parser parser = {*text, names, error, 0};
    *values = (ValueList){.is_list = parser_accept(&parser, "{")};
    bool ok = values->is_list ? parse_list(&parser, values) : parse_item(&parser, values);
    if (!ok)
        values_free(values);
    *text = parser.at;
    return ok;
}

void values_free(ValueList *values)
{
    VEC_EACH (item, &values->items)
        free_operands(item);
    VEC_FREE(&values->items);
}
