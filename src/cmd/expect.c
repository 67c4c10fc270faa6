// `expect`: checks a place on the interpreter, and on the device if that has run this far.
#include <inttypes.h>

#include "base/bits.h"
#include "commands.h"

enum { MISMATCHES_SHOWN = 8 };

typedef struct {
    Tolerance tolerance;
    bool tolerant; // one was given
    Scope scope;
    uint64_t compared, wrong;
    Strings lines; // on the first few that are wrong
} Check;

// Bits as the place's view has them, and then in the other way that a reader may want.
static void add_value(Text *text, uint64_t bits, View view, unsigned width)
{
    number_print_bits(bits, view, width, text);
    if (width == 1 || (view && view_kind(view) != KIND_FLOAT && bits < 10))
        return;
    text_add(text, " (");
    number_print_bits(bits, view ? VIEW_NONE : width == 64 ? VIEW_I64 : VIEW_I32, width, text);
    text_add(text, ")");
}

static char *describe_mismatch(const Check *check, const Pairing *wanted, uint64_t got)
{
    Place cell = wanted->cell;
    View view = cell.view;
    unsigned width = place_width(&cell);
    if (wanted->as_bits)
        cell.view = VIEW_NONE;
    Text text = {0};
    place_name(&cell, check->scope.launch, &text);
    text_add(&text, " is ");
    add_value(&text, got, view, width);
    text_add(&text, ", expected ");
    add_value(&text, wanted->bits, view, width);
    uint64_t distance = number_distance(got, wanted->bits, view);
    if (view_kind(view) == KIND_FLOAT && distance && distance < 10000)
        text_printf(&text, ": %" PRIu64 " ulp away", distance);
    return text_take(&text);
}

static bool check_cell(void *context, const Pairing *wanted, Error *error)
{
    Check *check = context;
    uint64_t got;
    if (!place_read(&wanted->cell, &check->scope, &got, error))
        return false;
    View view = wanted->as_bits && !check->tolerant ? VIEW_NONE : wanted->cell.view;
    check->compared++;
    if (!number_matches(got, wanted->bits, view, check->tolerance) &&
        check->wrong++ < MISMATCHES_SHOWN)
        VEC_PUSH(&check->lines, describe_mismatch(check, wanted, got));
    return true;
}

static void report(Call *call, const Check *check, const char *side)
{
    call_fail_check(call, "expect failed%s: %s", side, check->lines.items[0]);
    for (size_t i = 1; i < check->lines.count; i++)
        styled_printf(call->out, ROLE_PLAIN, "    %s\n", check->lines.items[i]);
    if (check->wrong > 1)
        styled_printf(call->out, ROLE_DIM, "    %" PRIu64 " of %" PRIu64 " values differ\n",
                      check->wrong, check->compared);
}

static bool check_side(Call *call, Check check, const Machine *machine, const Place *place,
                       const ValueList *values)
{
    check.scope = scope_of(machine, call->session->wave, NO_LANE);
    bool ok = values_spread(values, place, &check.scope, check_cell, &check, call->error);
    if (ok && check.wrong)
        report(call, &check, machine == call->session->machine ? "" : " on the device");
    strings_free(&check.lines);
    return ok;
}

static bool take_tolerance(Call *call, Check *check)
{
    for (Number abs; !call_at_end(call); check->tolerant = true) {
        if (call_accept(call, "ulp")) {
            if (!call_integer(call, "ulp", 0, UINT64_MAX, &check->tolerance.ulp))
                return false;
        } else if (!call_accept(call, "abs")) {
            return call_end(call);
        } else if (!call_number(call, "abs", &abs)) {
            return false;
        } else if (!((check->tolerance.abs = number_real(abs)) >= 0)) {
            return call_usage(call, "abs is a distance, 0 or more");
        }
    }
    return true;
}

// Another translator's module shows only its outputs, until it's asked for more.
static void note_expected(Session *session, Location at)
{
    bool is_inner = at.in == IN_LDS || (at.in == IN_VECTOR && at.first < VGPR_COUNT) ||
                    (at.in == IN_SCALAR && at.first <= REG_SCC && (at.first | 1) != REG_EXEC + 1);
    if (!is_inner || session->expects_registers || !session->settings.translator)
        return;
    session->expects_registers = true;
    if (session->comparison.has_registers || session->comparison.divergences.count)
        return;
    session->owed = MAX(session->owed, session->verified);
    session_forget_gpu(session);
}

bool command_expect(Call *call)
{
    Session *session = call->session;
    Names names = session_names(session);
    Place place;
    ValueList values;
    if (!call_place(call, &place))
        return false;
    if (!call_accept_sign(call, "=="))
        return call_usage(call, "expected '==' after the place");
    if (!values_parse(&call->rest, &names, &values, call->error))
        return false;

    Check check = {0};
    bool ok;
    note_expected(session, place.at);
    const Machine *device = device_for_expect(call, &ok);
    unsigned failures = call->console->failures;
    ok = ok && take_tolerance(call, &check) &&
         check_side(call, check, session->machine, &place, &values);
    if (ok && device && call->console->failures == failures)
        ok = check_side(call, check, device, &place, &values);
    values_free(&values);
    call->console->checks += ok;
    if (ok && !call->origin.file && call->console->failures == failures)
        styled_add(call->out, ROLE_GOOD, "It holds.\n");
    return ok;
}
