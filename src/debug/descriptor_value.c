// Descriptors made from named fields. A script may choose its arch after it has made one, so each
// is made for every family of descriptors: a dword's expression holds 32 bits of its number for
// each, and `part` has a bit for each that took the fields.
#include "descriptor_value.h"

#include <math.h>
#include <strings.h>

#include "base/bits.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

static const char *const functions[] = {
    [DESCRIPTOR_BUFFER] = "vsharp", [DESCRIPTOR_IMAGE] = "tsharp", [DESCRIPTOR_SAMPLER] = "ssharp"};

typedef struct {
    Parser parser;
    Arch arch;
    DescriptorKind kind;
    Record record;
    const Buffer *buffer; // NULL if none was named
    uint64_t given;       // a bit for each row of the record's table
    uint32_t words[DESCRIPTOR_MAX_DWORDS];
} Maker;

static size_t find_function(Name name)
{
    size_t kind = 0;
    while (kind < COUNT_OF(functions) && !name_is(name, functions[kind]))
        kind++;
    return kind;
}

bool is_descriptor_function(Name name)
{
    return find_function(name) < COUNT_OF(functions);
}

static char *take_word(Parser *parser)
{
    Name name = parser_name(parser);
    return alloc_printf("%.*s", name.length, name.chars);
}

static bool take_number(Parser *parser, const Field *field, uint64_t *value)
{
    Expr *expr = parse_expression(parser);
    if (!expr)
        return false;
    bool constant = expr->kind == EXPR_NUMBER;
    Number number = constant ? expr->number : (Number){0};
    expr_free(expr);
    if (!constant)
        return fail(parser->error, ERROR_INPUT, "%s must be a constant", field->name);
    *value = number.bits;
    if (field->style == FIELD_LOD || field->style == FIELD_SIGNED_LOD) {
        *value = llround(fmax(fmin(number_real(number), 1e9), -1e9) * FIELD_LOD_ONE);
        return true;
    }
    return number.kind != KIND_FLOAT ||
           fail(parser->error, ERROR_INPUT, "%s must be a whole number", field->name);
}

// value = name | expression
static bool take_value(Parser *parser, const Field *field, uint64_t *value)
{
    if (!field->names || parser_peek(parser) == '(')
        return take_number(parser, field, value);
    const char *start = parser->at;
    char *word = take_word(parser), *end = NULL;
    bool named = field_parse_name(field, word, value, parser->error);
    (void)strtoull(word, &end, 0);
    bool numeric = !*end;
    free(word);
    if (named || !numeric)
        return named;
    parser->at = start;
    return take_number(parser, field, value);
}

static bool take_named_field(Maker *m, const char *name)
{
    Parser *parser = &m->parser;
    if (!has_unified_formats(target_rules(m->arch)) && m->kind != DESCRIPTOR_SAMPLER &&
        strcasecmp(name, "format") == 0) {
        char *format = take_word(parser);
        bool set = descriptor_set_format(m->arch, m->kind, m->words, format, parser->error);
        free(format);
        return set;
    }
    const Field *field = record_find(&m->record, name, parser->error);
    uint64_t value = 0;
    if (!field || !take_value(parser, field, &value))
        return false;
    m->given |= UINT64_C(1) << (field - m->record.fields);
    return field_set(field, m->words, value, parser->error);
}

// field = NAME "=" value
static bool take_field(Maker *m)
{
    char *name = take_word(&m->parser);
    bool taken = (*name || parser_wanted(&m->parser, "a field's name")) &&
                 parser_expect(&m->parser, "=") && take_named_field(m, name);
    free(name);
    return taken;
}

// Sets a field that follows from others, if this generation has it and the user left it alone.
static void imply(Maker *m, DescriptorField id, uint64_t value)
{
    Error ignored;
    const Field *field = field_of(m->arch, id);
    if (field && !(m->given >> (field - m->record.fields) & 1))
        field_set(field, m->words, value, &ignored);
}

static bool is_supplied_image(const Maker *m)
{
    return m->kind == DESCRIPTOR_IMAGE && m->buffer && m->buffer->tsharp[3];
}

static void imply_the_rest(Maker *m)
{
    enum { CHECK_INDEX = 1, FIRST_ARRAY_TYPE = 11 };
    if (m->buffer)
        imply(m, m->kind == DESCRIPTOR_BUFFER ? VSHARP_base_address : TSHARP_base_address,
              m->buffer->address & ADDRESS_MASK);
    if (m->kind == DESCRIPTOR_BUFFER) {
        uint64_t stride = field_read(m->arch, VSHARP_stride, m->words);
        if (m->buffer)
            imply(m, VSHARP_num_records, MIN(m->buffer->size / MAX(stride, 1U), UINT32_MAX));
        if (stride)
            imply(m, VSHARP_oob_select, CHECK_INDEX);
    } else if (m->kind == DESCRIPTOR_IMAGE && !is_supplied_image(m)) {
        imply(m, TSHARP_pitch, field_read(m->arch, TSHARP_width, m->words));
        imply(m, TSHARP_max_mip, field_read(m->arch, TSHARP_last_level, m->words));
        if (field_read(m->arch, TSHARP_type, m->words) >= FIRST_ARRAY_TYPE)
            imply(m, TSHARP_last_array, field_read(m->arch, TSHARP_depth, m->words) - 1);
    }
}

static bool starts_with_buffer(const Maker *m)
{
    Parser ahead = m->parser;
    return m->kind != DESCRIPTOR_SAMPLER && parser_name(&ahead).length &&
           parser_peek(&ahead) != '=';
}

// arguments = "(" (BUFFER | field)? ("," field)* ","? ")"
static bool make(Maker *m)
{
    Parser *parser = &m->parser;
    if (!parser_expect(parser, "("))
        return false;
    descriptor_defaults(m->arch, m->kind, m->words);
    bool more = true;
    if (starts_with_buffer(m)) {
        m->buffer = parse_buffer(parser);
        if (!m->buffer)
            return false;
        if (is_supplied_image(m))
            memcpy(m->words, m->buffer->tsharp, sizeof m->buffer->tsharp);
        else if (!field_write(m->arch,
                              m->kind == DESCRIPTOR_BUFFER ? VSHARP_base_address
                                                           : TSHARP_base_address,
                              m->words, m->buffer->address & ADDRESS_MASK, parser->error))
            return false;
        more = parser_accept(parser, ",");
    }
    for (; more && parser_peek(parser) != ')'; more = parser_accept(parser, ","))
        if (!take_field(m))
            return false;
    imply_the_rest(m);
    return parser_expect(parser, ")");
}

bool parse_descriptor(Parser *parser, Name function, ValueList *values)
{
    DescriptorKind kind = find_function(function);
    DescriptorFamily current = target_rules(parser->names->arch)->descriptors;
    Maker makers[DESCRIPTORS_COUNT];
    _Static_assert(DESCRIPTORS_COUNT == 2, "a Number holds a dword for each family");
    Error ignored;
    uint8_t made = 0;
    for (DescriptorFamily family = 0; family < DESCRIPTORS_COUNT; family++) {
        Arch arch = 0;
        while (target_rules(arch)->descriptors != family)
            arch++;
        makers[family] = (Maker){*parser, arch, kind, .record = descriptor_record(arch, kind)};
        makers[family].parser.error = family == current ? parser->error : &ignored;
        made |= make(&makers[family]) << family;
    }
    if (!(made >> current & 1))
        return error_prefix(parser->error, "%s for %s", functions[kind],
                            arch_name(parser->names->arch));
    parser->at = makers[current].parser.at;
    for (unsigned i = 0; i < makers[current].record.dwords; i++) {
        uint64_t both = makers[0].words[i] | (uint64_t)makers[1].words[i] << 32;
        VEC_PUSH(&values->items, (Expr){EXPR_VSHARP, .part = made, .number.bits = both});
    }
    values->is_list = true;
    return true;
}

bool descriptor_dword(const Expr *expr, Arch arch, uint64_t *value, Error *error)
{
    DescriptorFamily family = target_rules(arch)->descriptors;
    *value = (uint32_t)(expr->number.bits >> 32 * family);
    return expr->part >> family & 1 ||
           fail(error, ERROR_INPUT, "this descriptor's fields don't suit %s; put `arch` before it",
                arch_name(arch));
}
