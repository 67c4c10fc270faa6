// Reading and evaluating breakpoints' conditions.
#include <ctype.h>

#include "base/bits.h"
#include "debug/breakpoint.h"
#include "parser.h"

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
