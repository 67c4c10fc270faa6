// What the two halves of the expression parser share: operators in parse.c, names in parse_name.c.
#pragma once

#include "debug/expr.h"

typedef struct {
    const char *at;
    const Names *names;
    Error *error;
    unsigned depth;
} Parser;

// A name that isn't terminated.
typedef struct {
    const char *chars;
    int length;
} Name;

char parser_peek(Parser *parser); // skips spaces
bool parser_accept(Parser *parser, const char *token);
bool parser_expect(Parser *parser, const char *token);
Name parser_name(Parser *parser); // empty if none comes next
bool name_is(Name name, const char *word);

// Both return NULL. The first says that `wanted` should have come next.
Expr *parser_wanted(Parser *parser, const char *wanted);
Expr *parser_fail(Parser *parser, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Takes the operands, and folds constants. NULL if nested too deeply or the folding fails.
Expr *parser_make(Parser *parser, Expr node);
Expr *parser_constant(Number number);

Expr *parse_expression(Parser *parser);
Expr *parse_name(Parser *parser);
const Buffer *parse_buffer(Parser *parser);
