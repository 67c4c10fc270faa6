// Parses what begins with a name: places, `lane` and its like, and labels.
#include "parser.h"

#include <ctype.h>
#include <math.h>

#include "base/bits.h"

enum { LONGEST_NAME = 255, LONGEST_REGISTER_NAME = 31 };

static const struct {
    const char *name;
    Expr node;
} words[] = {
    {"lane", {EXPR_LANE, .per_lane = true}},
    {"thread", {EXPR_THREAD, .per_lane = true}},
    {"group", {.kind = EXPR_GROUP}},
    {"wave", {.kind = EXPR_WAVE}},
    {"step", {.kind = EXPR_STEP}},
    {"inf", {EXPR_NUMBER, KIND_FLOAT, .number = {KIND_FLOAT, .real = INFINITY}}},
    {"nan", {EXPR_NUMBER, KIND_FLOAT, .number = {KIND_FLOAT, .real = NAN}}},
};

static void terminate(Name name, char string[LONGEST_NAME + 1])
{
    int length = MIN(name.length, LONGEST_NAME);
    memcpy(string, name.chars, length);
    string[length] = '\0';
}

static const Buffer *find_buffer(const Parser *parser, Name name)
{
    char string[LONGEST_NAME + 1];
    terminate(name, string);
    return launch_find_buffer(parser->names->launch, string);
}

static Expr *unknown(Parser *parser, Name name, bool buffers_only)
{
    char typed[LONGEST_NAME + 1];
    terminate(name, typed);
    Strings registers = {0};
    Suggestion suggestion = {.typed = typed};
    VEC_EACH (buffer, &parser->names->launch->buffers)
        suggestion_offer(&suggestion, buffer->name);
    if (!buffers_only) {
        place_list_registers(&registers);
        VEC_EACH (reg, &registers)
            suggestion_offer(&suggestion, *reg);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            suggestion_offer(&suggestion, words[i].name);
    }
    const Program *program = parser->names->program;
    const char *what = buffers_only ? "buffer" : "register, buffer or label";
    if (strchr("sv", *typed) && typed[1] && !typed[1 + strspn(typed + 1, "0123456789")])
        parser_fail(parser, "there is no %s; the registers are s0 to s%d and v0 to v%d", typed,
                    REG_VCC - 1, VGPR_COUNT - 1);
    else if (!buffers_only && program && program->kernel && program->lines.count &&
             !suggestion.best)
        parser_fail(parser,
                    "there is no %s '%s'; the source's variables aren't known, so name the "
                    "register that holds it",
                    what, typed);
    else if (suggestion.best)
        parser_fail(parser, "there is no %s '%s'; did you mean '%s'?", what, typed,
                    suggestion.best);
    else
        parser_fail(parser, "there is no %s '%s'; %s", what, typed,
                    buffers_only ? "make it first with `buffer NAME BYTES`" : "see `help places`");
    strings_free(&registers);
    return NULL;
}

const Buffer *parse_buffer(Parser *parser)
{
    Name name = parser_name(parser);
    const Buffer *buffer = find_buffer(parser, name);
    if (!name.length)
        parser_wanted(parser, "a buffer's name");
    else if (!buffer)
        unknown(parser, name, true);
    return buffer;
}

// view = "." TYPE
static View accept_view(Parser *parser)
{
    const char *start = parser->at;
    if (*start != '.')
        return VIEW_NONE;
    parser->at++;
    Name name = parser_name(parser);
    View view = view_find(name.chars, name.length);
    if (!view)
        parser->at = start;
    return view;
}

static Expr *wanted_view(Parser *parser)
{
    return parser_wanted(parser, "a type (.u8 .i8 .u16 .i16 .u32 .i32 .u64 .i64 .f16 .f32 .f64)");
}

// index = "[" expression "]"
static bool parse_index(Parser *parser, Expr *node)
{
    Expr *index = parser_expect(parser, "[") ? parse_expression(parser) : NULL;
    if (index && (index->type != KIND_FLOAT || parser_fail(parser, "an index is an integer")) &&
        parser_expect(parser, "]")) {
        node->operands[0] = index;
        return true;
    }
    expr_free(index);
    return false;
}

// memory = (BUFFER | "lds" | "gds") view index
static Expr *parse_memory(Parser *parser, Storage kind, uint64_t address)
{
    View view = accept_view(parser);
    if (!view)
        return wanted_view(parser);
    Expr node = {EXPR_PLACE, number_kind_of(view, 0), .place = {{kind, address, 0}, view, NO_LANE}};
    return parse_index(parser, &node) ? parser_make(parser, node) : NULL;
}

static bool parse_register_number(Parser *parser, uint64_t *number)
{
    if (!isdigit((unsigned char)parser_peek(parser)))
        return parser_wanted(parser, "a register's number");
    char *end;
    *number = strtoull(parser->at, &end, 10);
    parser->at = end;
    return true;
}

// range = ("s" | "v") "[" NUMBER (":" NUMBER)? "]"
static bool parse_range(Parser *parser, bool scalar, Place *place)
{
    uint64_t first = 0, count = scalar ? REG_VCC : VGPR_COUNT;
    if (!parse_register_number(parser, &first))
        return false;
    uint64_t last = first;
    if ((parser_accept(parser, ":") && !parse_register_number(parser, &last)) ||
        !parser_expect(parser, "]"))
        return false;
    if (last < first || last >= count)
        return parser_fail(parser, "a range goes upwards, within %c[0:%d]", scalar ? 's' : 'v',
                           (int)count - 1);
    *place = (Place){register_location(!scalar, first, last - first + 1), VIEW_NONE, NO_LANE};
    return true;
}

// Takes the longest run of dotted names that is a register's: "attr0.x.p10", "attr0.x", "v3".
static bool accept_register(Parser *parser, Name first, Place *place)
{
    char name[LONGEST_REGISTER_NAME + 1] = "";
    for (size_t i = 0; i < LONGEST_REGISTER_NAME; i++) {
        unsigned char c = first.chars[i];
        if (!isalnum(c) && c != '_' && c != '.')
            break;
        name[i] = tolower(c);
    }
    for (char *dot;; *dot = '\0') {
        dot = strrchr(name, '.');
        bool is_view = dot && view_find(dot + 1, strlen(dot + 1));
        if (!is_view && place_find_register(parser->names->arch, name, place)) {
            parser->at = first.chars + strlen(name);
            return true;
        }
        if (!dot)
            return false;
    }
}

static bool check_view(Parser *parser, const Expr *node)
{
    const Place *place = &node->place;
    bool mask = place->at.in == IN_SCALAR && node->operands[0];
    if (place->at.in == IN_PC && (place->view || node->operands[0]))
        return parser_fail(parser, "pc has no lanes and takes no view");
    if (mask && (place->view || place->at.count > 2))
        return parser_fail(parser, "only a mask, of one register or two and no view, has lanes");
    unsigned needed = (view_bytes(place->view) + 3) / 4;
    bool fits =
        place->at.in == IN_SCALAR ? place->at.count % needed == 0 : place->at.count == needed;
    return !place->view || fits ||
           parser_fail(parser, "the view %s is for %s", view_name(place->view),
                       needed == 2 ? "a pair of registers, as in v[2:3]" : "a single register");
}

// register = (NAME | range) view? index? view?
static Expr *parse_register_suffixes(Parser *parser, Place place)
{
    Expr node = {EXPR_PLACE, .place = place};
    View view = accept_view(parser);
    if (*parser->at == '[' && !parse_index(parser, &node))
        return NULL;
    view = view ? view : accept_view(parser);
    if (view)
        node.place.view = view;
    if ((*parser->at == '.' && !wanted_view(parser)) || !check_view(parser, &node)) {
        expr_free(node.operands[0]);
        return NULL;
    }
    bool bit = place.at.in == IN_SCALAR && node.operands[0];
    node.type = bit ? KIND_SIGNED : number_kind_of(node.place.view, place_width(&node.place));
    node.per_lane = place.at.in == IN_VECTOR && !node.operands[0];
    return parser_make(parser, node);
}

static Expr *parse_word(Parser *parser, Expr node)
{
    if (node.kind == EXPR_THREAD || node.kind == EXPR_GROUP) {
        Name axis = parser_accept(parser, ".") ? parser_name(parser) : (Name){"", 0};
        if (!name_is(axis, "x") && !name_is(axis, "y") && !name_is(axis, "z"))
            return parser_fail(parser, "`thread` and `group` need an axis: .x, .y or .z");
        node.part = tolower((unsigned char)*axis.chars) - 'x';
    }
    return parser_make(parser, node);
}

// A buffer may share its name with a register or a word; it's meant only as NAME.TYPE[.
static bool element_follows(Parser parser)
{
    return accept_view(&parser) && parser_peek(&parser) == '[';
}

Expr *parse_name(Parser *parser)
{
    parser_accept(parser, "$"); // as gdb has before a register
    Name name = parser_name(parser);
    if (!name.length)
        return parser_wanted(parser, "a value");
    const Buffer *buffer = find_buffer(parser, name);
    bool element = element_follows(*parser);
    if (buffer && element)
        return parse_memory(parser, IN_MEMORY, buffer->address);
    if (name_is(name, "lds") || name_is(name, "gds"))
        return parse_memory(parser, name_is(name, "lds") ? IN_LDS : IN_GDS, 0);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_is(name, words[i].name))
            return parse_word(parser, words[i].node);

    Place place;
    if ((name_is(name, "s") || name_is(name, "v")) && parser_accept(parser, "["))
        return parse_range(parser, name_is(name, "s"), &place)
                   ? parse_register_suffixes(parser, place)
                   : NULL;
    if (accept_register(parser, name, &place))
        return parse_register_suffixes(parser, place);

    char string[LONGEST_NAME + 1];
    terminate(name, string);
    const Program *program = parser->names->program;
    const Symbol *label = program ? program_find_symbol(program, string) : NULL;
    if (label)
        return parser_constant(number_of_integer(label->pc));
    if (buffer && *parser->at == '.')
        return parse_memory(parser, IN_MEMORY, buffer->address);
    if (buffer)
        return parser_fail(parser,
                           "%s is a buffer: write %s.u32[0] for an element, or &%s for its address",
                           string, string, string);
    return unknown(parser, name, element && !isdigit((unsigned char)string[1]));
}
