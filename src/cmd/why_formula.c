// Prints a formula, as deep as a few lines have room for.
#include "why_formula.h"

#include <inttypes.h>

#include "base/bits.h"
#include "flow/names.h"
#include "view/format.h"

enum { MOST_CHARACTERS = 280, BINDS_TIGHTEST = 100 };

typedef struct {
    const Session *session;
    const WhyTree *tree;
    const Formula *formula;
    bool by_value;
    Text text;
} Printer;

// Where a term is met: how its bits are read, and how many more operations may be spelled out.
typedef struct {
    Reading reading;
    unsigned binding, levels;
} Setting;

static void add_term(Printer *p, const FormulaTerm *term, Setting setting);

static void add_number(uint64_t bits, Reading reading, Text *text)
{
    uint32_t dword = bits;
    DisplayFormat guess = bits >> 32 ? FORMAT_HEX : format_guess(&dword, 1);
    static const DisplayFormat formats[] = {FORMAT_AUTO, FORMAT_F16, FORMAT_F32, FORMAT_F64};
    // An integer beside floats, such as an exponent, would be a denormal.
    DisplayFormat format = !reading || (reading != READ_AS_F16 && guess == FORMAT_SIGNED && bits)
                               ? guess
                               : formats[reading];
    Cell cell = format_cell(format, bits, false);
    if (format == FORMAT_HEX || (!reading && (bits == 0xFFFF || bits == 0xFF)))
        text_printf(text, "0x%" PRIX64, bits);
    else
        text_append(text, cell.chars, strcspn(cell.chars, ","));
}

// `constants.u32[12]` is `constants[12]`, and a register loses the lane that the root has too.
static void add_place(const Printer *p, const WhyNode *node, Text *text)
{
    const Launch *launch = &p->session->launch;
    Place place = node->place;
    bool is_own_lane = place.at.in == IN_VECTOR && place.lane == (int)p->tree->items->maker_lane;
    const char *entry = place.at.in == IN_VECTOR && node->made == MADE_AT_START
                            ? entry_vgpr_name(launch, place.at.first)
                            : NULL;
    Text name = {0};
    place.lane = is_own_lane ? NO_LANE : place.lane;
    if (entry)
        text_printf(&name, is_own_lane ? "%s" : "%s[%d]", entry, place.lane);
    else
        place_name(&place, launch, &name);
    const char *view = strstr(name.chars, ".u32[");
    text_append(text, name.chars, view ? (size_t)(view - name.chars) : name.length);
    text_add(text, view ? view + strlen(".u32") : "");
    if (node->made == MADE_BY_STEP)
        text_printf(text, "@0x%" PRIx64, (uint64_t)program_pc(p->session->program, node->address));
    text_free(&name);
}

// Looks through the moves and loads that only hand a value on.
static const FormulaTerm *source_of(const Printer *p, const FormulaTerm *term)
{
    while (term->kind == TERM_NODE && term->count &&
           p->formula->items[term->arguments[0]].kind < TERM_PREFIX)
        term = &p->formula->items[term->arguments[0]];
    return term;
}

static void add_infix(Printer *p, const FormulaTerm *term, Setting setting)
{
    const FormulaTerm *left = &p->formula->items[term->arguments[0]];
    const FormulaTerm *right = &p->formula->items[term->arguments[1]];
    bool subtracts = *term->name == '+' && right->kind == TERM_PREFIX && *right->name == '-';
    bool bracketed = term->binding < setting.binding;
    bool regroups = !subtracts && strchr("+*&|^", *term->name);
    text_add(&p->text, bracketed ? "(" : "");
    add_term(p, left, (Setting){term->reading, term->binding, setting.levels});
    text_printf(&p->text, " %s ", subtracts ? "-" : term->name);
    add_term(p, subtracts ? &p->formula->items[right->arguments[0]] : right,
             (Setting){term->reading, term->binding + !regroups, setting.levels});
    text_add(&p->text, bracketed ? ")" : "");
}

static void add_operation(Printer *p, const FormulaTerm *term, Setting setting)
{
    bool is_call = term->kind == TERM_CALL;
    text_printf(&p->text, is_call ? "%s(" : "%s", term->name);
    for (unsigned n = 0; n < term->count; n++) {
        text_add(&p->text, n ? ", " : "");
        add_term(p, &p->formula->items[term->arguments[n]],
                 (Setting){term->reading, is_call ? 0 : BINDS_TIGHTEST, setting.levels});
    }
    text_printf(&p->text, "%s%s", is_call ? ")" : "", term->suffix ?: "");
}

static void add_leaf(Printer *p, const FormulaTerm *term, Setting setting)
{
    if (term->name && (!p->by_value || term->kind == TERM_CONSTANT)) {
        text_add(&p->text, term->name);
    } else if (term->kind == TERM_NODE && !p->by_value) {
        add_place(p, &p->tree->items[term->node], &p->text);
    } else {
        Text number = {0};
        add_number(term->bits, setting.reading, &number);
        bool is_after_sign = setting.binding == BINDS_TIGHTEST && *number.chars == '-';
        text_printf(&p->text, is_after_sign ? "(%s)" : "%s", number.chars);
        text_free(&number);
    }
}

// Shared terms can make the whole vast, so this stops once it's too long.
static void add_term(Printer *p, const FormulaTerm *term, Setting setting)
{
    term = source_of(p, term);
    if (p->text.length > MOST_CHARACTERS && !p->by_value)
        return;
    const FormulaTerm *maker =
        term->kind == TERM_NODE && term->count ? &p->formula->items[term->arguments[0]] : NULL;
    // A texel is as much an input as a constant is, so its value is given.
    if (maker && setting.levels && !(p->by_value && maker->suffix))
        add_term(p, maker, (Setting){setting.reading, setting.binding, setting.levels - 1});
    else if (term->kind == TERM_INFIX)
        add_infix(p, term, setting);
    else if (term->kind >= TERM_PREFIX)
        add_operation(p, term, setting);
    else
        add_leaf(p, term, setting);
}

static char *spell(Printer *p, unsigned levels)
{
    add_term(p, p->formula->items, (Setting){.levels = levels});
    return text_take(&p->text);
}

// The deepest that fits. The first level always does, if need be cut short.
static char *spell_by_name(Printer *p, unsigned *levels)
{
    char *best = spell(p, *levels = 1);
    for (;; ++*levels) {
        char *deeper = spell(p, *levels + 1);
        bool is_better = strlen(deeper) <= MOST_CHARACTERS && strcmp(deeper, best) != 0;
        free(is_better ? best : deeper);
        if (!is_better)
            return best;
        best = deeper;
    }
}

void print_formula(Call *call, const WhyTree *tree, const Formula *formula)
{
    Printer p = {call->session, tree, .formula = formula};
    const FormulaTerm *root = source_of(&p, formula->items);
    if (!formula->items->count || root->kind == TERM_CONSTANT)
        return;
    unsigned levels;
    char *names = spell_by_name(&p, &levels);
    p.by_value = true;
    char *values = spell(&p, levels);
    Text name = {0}, result = {0};
    place_name(&tree->items->place, &call->session->launch, &name);
    text_add(&name, tree->items->half == HIGH_HALF ? " high" : "");
    add_number(tree->items->value, tree->items->place.view == VIEW_F16 ? READ_AS_F16 : READ_AS_BITS,
               &result);

    styled_printf(call->out, ROLE_HEADING, "%s = %s%s\n", name.chars, names,
                  strlen(names) > MOST_CHARACTERS ? " ..." : "");
    styled_printf(call->out, ROLE_PLAIN, "  = ");
    if (strcmp(values, result.chars) != 0 && strlen(names) <= MOST_CHARACTERS)
        styled_printf(call->out, ROLE_PLAIN, "%s = ", values);
    styled_printf(call->out, ROLE_NUMBER, "%s\n", result.chars);
    text_free(&name);
    text_free(&result);
    free(names);
    free(values);
}
