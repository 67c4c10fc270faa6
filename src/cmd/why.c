// The `why` command, and the tree that it draws.
#include "debug/why.h"

#include <inttypes.h>
#include <math.h>

#include "analysis.h"
#include "base/bits.h"
#include "commands.h"
#include "why_formula.h"

enum { DEFAULT_DEPTH = 12, MOST_DEPTH = 100, QUIET_NAN = 0x7FC00000 };

void add_why_value(const WhyNode *node, Text *text)
{
    const Place *place = &node->place;
    bool scalar = place->at.in == IN_SCALAR;
    bool is_bit = scalar && (place->lane != NO_LANE || place->at.first == REG_SCC);
    bool is_mask =
        scalar && (place->at.first / 2 == REG_VCC / 2 || place->at.first / 2 == REG_EXEC / 2);
    float real = f32_from_bits(node->value);
    if (is_bit || (place->view == VIEW_NONE && node->value < 65536 && !is_mask))
        text_printf(text, "%" PRIu64, node->value);
    else
        number_print_bits(node->value,
                          place->view == VIEW_U32 && node->value >= 65536 ? VIEW_NONE : place->view,
                          place_width(place), text);
    bool looks_float = (fabsf(real) > 0x1p-20F && fabsf(real) < 0x1p24F) || isinf(real) ||
                       (node->value & INT32_MAX) == QUIET_NAN;
    if (looks_float && !is_mask && place_width(place) == 32 && view_kind(place->view) != KIND_FLOAT)
        text_printf(text, " (%g)", real);
}

static void add_maker(Session *session, const WhyNode *node, Styled *out)
{
    const Machine *machine = session->machine;
    if (node->made == MADE_AT_START) {
        styled_add(out, ROLE_DIM, place_is_memory(&node->place) ? "an input" : "entry state");
        return;
    }
    styled_link(out, LINK_STEP, (int64_t)node->step);
    if (node->made == MADE_BY_EDIT) {
        styled_printf(out, ROLE_DIM, "`set` at step %" PRIu64, node->step);
        return;
    }
    // A narrow screen cuts the line, so what says most comes first.
    add_bare_instruction(session, node->address, node->step, out);
    if (node->place.at.in == IN_VECTOR || place_is_memory(&node->place))
        styled_link(out, LINK_LANE, node->maker_lane);
    styled_printf(out, ROLE_DIM, "  step %" PRIu64 ", ", node->step);
    if (place_is_memory(&node->place) && launch_group_count(machine->launch) > 1)
        styled_printf(out, ROLE_DIM, "group %" PRIu64 ", ", node->group);
    if (place_is_memory(&node->place))
        styled_printf(out, ROLE_DIM, "wave %u, lane %u, ", node->maker_wave, node->maker_lane);
    add_pc(session, node->address, out);
}

static void draw(Session *session, const WhyTree *tree, const WhyNode *node, Text *indent,
                 Styled *out)
{
    styled_keep_whole(out);
    Text name = {0};
    place_name(&node->place, &session->launch, &name);
    text_add(&name, node->half == HIGH_HALF ? " high" : "");
    styled_add(out, node->place.at.in == IN_VECTOR ? ROLE_VECTOR : ROLE_SCALAR, text_string(&name));
    text_free(&name);
    Text value = {0};
    add_why_value(node, &value);
    styled_add(out, ROLE_PLAIN, " = ");
    styled_add(out, ROLE_NUMBER, value.chars);
    text_free(&value);
    styled_add(out, ROLE_DIM, node->is_address ? "  (address)  " : "  ");
    add_maker(session, node, out);
    styled_add(out, ROLE_DIM,
               node->repeats   ? "  (explained elsewhere)\n"
               : node->cut_off ? "  (and further back)\n"
                               : "\n");

    size_t length = indent->length;
    for (size_t n = 0; n < node->cause_count; n++) {
        bool last = n + 1 == node->cause_count;
        styled_printf(out, ROLE_DIM, "%s%s", text_string(indent), last ? "└ " : "├ ");
        text_add(indent, last ? "  " : "│ ");
        draw(session, tree, &tree->items[node->first_cause + n], indent, out);
        text_truncate(indent, length);
    }
}

// For one lane's bit of a mask, the nearest compare behind it is the answer that's wanted first.
static void name_the_compare(Session *session, const WhyTree *tree, Styled *out)
{
    const WhyNode *root = tree->items;
    if (root->place.at.in != IN_SCALAR || root->place.lane == NO_LANE)
        return;
    VEC_EACH (node, tree)
        if (node->by_compare && node->made == MADE_BY_STEP &&
            node->place.lane == root->place.lane) {
            const char *state = root->place.at.first != REG_EXEC
                                    ? (root->value ? "'s bit is set" : "'s bit is clear")
                                : root->value ? " is on"
                                              : " is off";
            styled_link(out, LINK_STEP, (int64_t)node->step);
            styled_printf(out, ROLE_HEADING,
                          "Lane %d%s because this was %s for it at step %" PRIu64 ": ",
                          root->place.lane, state, node->value ? "true" : "false", node->step);
            add_instruction_at(session, node->address, node->step, out);
            styled_end_line(out);
            return;
        }
}

static bool take_reach(Call *call, WhyReach *reach)
{
    for (uint64_t depth;;) {
        if (call_accept(call, "addresses"))
            reach->addresses = ADDRESSES_FOLLOWED;
        else if (call_accept(call, "high"))
            reach->wants_high_half = true;
        else if (!call_accept(call, "depth"))
            return call_end(call);
        else if (call_integer(call, "the depth", 0, MOST_DEPTH, &depth))
            reach->depth = depth;
        else
            return false;
    }
}

bool command_why(Call *call)
{
    Session *session = call->session;
    Place place;
    WhyReach reach = {DEFAULT_DEPTH, .addresses = ADDRESSES_LEFT_OUT};
    if (!call_place(call, &place) || !take_reach(call, &reach))
        return false;
    if (place.at.in == IN_PC)
        return fail(
            call->error, ERROR_INPUT,
            "`why` explains registers and memory; `reverse-step` shows how the wave came here");
    if (reach.wants_high_half && (place.at.in != IN_VECTOR || place_width(&place) != 16))
        return call_usage(
            call,
            "`high` goes with a 16-bit view of a VGPR or an export, as in `why mrt0.x.f16 high`");
    if (place.at.in == IN_VECTOR && place.lane == NO_LANE) {
        uint64_t exec = wave_mask(session_wave(session), session->program->target, REG_EXEC);
        place.lane = session->lane != NO_LANE ? session->lane : exec ? __builtin_ctzll(exec) : 0;
    }
    WhyTree tree = {0};
    Formula formula = {0};
    Text indent = {0};
    uint64_t here = session->machine->step;
    bool ok = why_trace(session->machine, session_wave(session)->index, place, reach, &tree,
                        call->error) &&
              why_formula(session->machine, &tree, &formula, call->error);
    if (return_to(call, here, ok)) {
        name_the_compare(session, &tree, call->out);
        print_formula(call, &tree, &formula);
        draw(session, &tree, tree.items, &indent, call->out);
    }
    text_free(&indent);
    formula_free(&formula);
    VEC_FREE(&tree);
    return ok;
}
