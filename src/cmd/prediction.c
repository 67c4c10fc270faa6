// A lesson's questions: reading answers, finding the true one, and explaining the difference.
#include "prediction.h"

#include <ctype.h>

#include "analysis.h"
#include "base/bits.h"
#include "commands.h"
#include "view/pages.h"

enum { NAME_COLUMN = 5, STRIP_WIDTH = 72, MOST_CAUSES = 3 };

static unsigned wave_size(const Call *call)
{
    return call->session->program->target.wave_size;
}

// ---- Answers.

static bool take_lane(Call *call, unsigned *lane)
{
    if (call_at_end(call) || !isdigit((unsigned char)*call->rest))
        return fail(call->error, ERROR_INPUT,
                    "name the lanes as in 0-3, 8; as all, none, even or odd; or as a mask, 0x10F");
    char *end;
    unsigned long long number = strtoull(call->rest, &end, 10);
    call->rest = end;
    *lane = number;
    return number < wave_size(call) ||
           fail(call->error, ERROR_INPUT, "there is no lane %llu; they are 0 to %u", number,
                wave_size(call) - 1);
}

static bool take_lane_list(Call *call, uint64_t *mask)
{
    *mask = 0;
    do {
        unsigned first = 0;
        if (!take_lane(call, &first))
            return false;
        unsigned last = first;
        bool range =
            call_accept_sign(call, "-") || call_accept_sign(call, "..") || call_accept(call, "to");
        if (range && !take_lane(call, &last))
            return false;
        *mask |= low_bits(MAX(first, last) + 1) & ~low_bits(MIN(first, last));
        call_accept_sign(call, ",");
        call_accept(call, "and");
    } while (!call_at_end(call) && isdigit((unsigned char)*call->rest));
    return true;
}

static bool take_lanes(Call *call, uint64_t *mask)
{
    static const struct {
        const char *name;
        uint64_t mask;
    } names[] = {
        {"all", UINT64_MAX}, {"none", 0}, {"even", UINT64_MAX / 3}, {"odd", ~(UINT64_MAX / 3)}};
    uint64_t wave = low_bits(wave_size(call));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *mask = names[i].mask & wave;
        if (call_accept(call, names[i].name))
            return true;
    }
    if (!strncasecmp(call->rest, "0x", 2) || !strncasecmp(call->rest, "0b", 2))
        return call_integer(call, "the mask", 0, wave, mask);
    if (!call_accept(call, "lanes"))
        call_accept(call, "lane");
    return take_lane_list(call, mask);
}

bool prediction_take_answer(Call *call, const Prediction *prediction, Number *answer)
{
    *answer = (Number){.kind = KIND_UNSIGNED};
    return prediction->of_lanes ? take_lanes(call, &answer->bits)
                                : call_number(call, "the answer", answer);
}

bool answers_match(Number a, Number b)
{
    bool real = a.kind == KIND_FLOAT || b.kind == KIND_FLOAT;
    return real ? (float)number_real(a) == (float)number_real(b) : a.bits == b.bits;
}

static void add_lanes(uint64_t mask, Text *text)
{
    text_add(text, !mask ? "no lane" : mask & (mask - 1) ? "lanes " : "lane ");
    for (const char *comma = ""; mask; comma = ", ") {
        uint64_t run = mask & ~(mask + (mask & -mask));
        int first = __builtin_ctzll(run), last = first + __builtin_popcountll(run) - 1;
        text_printf(text, first == last ? "%s%d" : "%s%d-%d", comma, first, last);
        mask &= ~run;
    }
}

void add_answer(const Prediction *prediction, Number answer, Text *text)
{
    if (prediction->of_lanes)
        add_lanes(answer.bits, text);
    else
        number_print(answer, text);
}

// ---- The truth.

static Expr *parse_subject(Call *call, const Prediction *prediction)
{
    Names names = session_names(call->session);
    const char *rest = prediction->subject;
    Expr *expr = expr_parse(&rest, &names, call->error);
    if (!expr || !rest[strspn(rest, " \t")])
        return expr;
    expr_free(expr);
    fail(call->error, ERROR_INPUT, "unexpected '%s' in what is to be predicted", rest);
    return NULL;
}

static bool find_lanes(Call *call, const Expr *expr, Number *truth)
{
    Scope scope = session_scope(call->session);
    *truth = (Number){.kind = KIND_UNSIGNED};
    for (scope.lane = 0; scope.lane < (int)wave_size(call); scope.lane++) {
        Number value;
        if (!expr_evaluate(expr, &scope, &value, call->error))
            return false;
        bool holds = expr->per_lane ? number_is_true(value) : value.bits >> scope.lane & 1;
        truth->bits |= (uint64_t)holds << scope.lane;
    }
    return true;
}

bool prediction_settle(Call *call, const Prediction *prediction, Number *truth)
{
    Styled unseen = {0};
    bool ok = !prediction->move.text ||
              console_run(call->console, &prediction->move, &unseen, call->error);
    styled_free(&unseen);
    ok = ok && session_start(call->session, call->error);
    Expr *expr = ok ? parse_subject(call, prediction) : NULL;
    if (!expr)
        return false;
    Scope scope = scope_of(call->session->machine, call->session->wave, NO_LANE);
    ok = prediction->of_lanes ? find_lanes(call, expr, truth)
                              : expr_evaluate(expr, &scope, truth, call->error);
    expr_free(expr);
    return ok;
}

// ---- Why.

static const Expr *first_place(const Expr *expr)
{
    const Expr *found = expr && expr->kind == EXPR_PLACE ? expr : NULL;
    for (size_t i = 0; expr && !found && i < COUNT_OF(expr->operands); i++)
        found = first_place(expr->operands[i]);
    return found;
}

static void add_node(const Session *session, const WhyNode *node, Text *text)
{
    place_name(&node->place, &session->launch, text);
    text_add(text, " = ");
    add_why_value(node, text);
}

static void add_cause(const Session *session, const WhyTree *tree, Text *text)
{
    const WhyNode *root = tree->items;
    add_node(session, root, text);
    if (root->made != MADE_BY_STEP) {
        text_add(text, ": no instruction has written it.");
        return;
    }
    text_add(text, " was made by `");
    const Inst *inst = &machine_lifted(session->machine, root->address, MODE_DEFAULT)->inst;
    isa_print(session->program->target, inst, text);
    text_add(text, "`");
    // One lane's operands don't explain a whole mask.
    bool whole_mask = root->place.at.in == IN_SCALAR && root->place.lane == NO_LANE &&
                      starts_with(opcode_info(inst->opcode)->name, "v_cmp");
    for (size_t n = 0; !whole_mask && n < MIN(root->cause_count, MOST_CAUSES); n++) {
        const WhyNode *cause = &tree->items[root->first_cause + n];
        text_add(text, n ? ", " : " from ");
        if (cause->place.at.in == root->place.at.in &&
            cause->place.at.first == root->place.at.first)
            text_add(text, "the old ");
        add_node(session, cause, text);
    }
    text_add(text, ".");
}

// Of the first place that the subject names, in one lane or with NO_LANE as it's written.
static void add_provenance(Call *call, const Prediction *prediction, int lane, Text *text)
{
    Session *session = call->session;
    Expr *expr = parse_subject(call, prediction);
    const Expr *named = first_place(expr);
    Scope scope = scope_of(session->machine, session->wave, lane);
    Place place;
    WhyTree tree = {0};
    if (named && expr_locate(named, &scope, &place, call->error) && place.at.in != IN_PC) {
        if (place.lane == NO_LANE && (place.at.in == IN_VECTOR || !expr->per_lane))
            place.lane = lane;
        if (why_trace(session->machine, session->wave, place,
                      (WhyReach){1, .addresses = ADDRESSES_NAMED}, &tree, call->error))
            add_cause(session, &tree, text);
    }
    VEC_FREE(&tree);
    expr_free(expr);
}

static void add_strip(Call *call, const char *name, uint64_t on, uint64_t differing)
{
    styled_printf(call->out, ROLE_HEADING, "%-*s", NAME_COLUMN, name);
    render_strip((Strip){on, wave_size(call), .differing = differing}, STRIP_WIDTH, call->out);
    styled_end_line(call->out);
}

static void add_slip(const char *words, uint64_t lanes, Text *text)
{
    if (!lanes)
        return;
    text_add(text, words);
    add_lanes(lanes, text);
    text_add(text, ". ");
}

void prediction_explain(Call *call, const Prediction *prediction, Number truth)
{
    Text text = {0};
    int lane = NO_LANE;
    if (prediction->of_lanes) {
        uint64_t given = prediction->given.bits, differing = given ^ truth.bits;
        add_strip(call, "you", given, differing);
        add_strip(call, "wave", truth.bits, 0);
        add_slip("You left out ", differing & ~given, &text);
        add_slip("You wrongly had ", differing & given, &text);
        lane = __builtin_ctzll(differing);
        text_printf(&text, "In lane %d, ", lane);
    }
    add_provenance(call, prediction, lane, &text);
    add_lesson_text(call, text_string(&text));
    text_free(&text);
}
