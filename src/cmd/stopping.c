// The commands that set and manage breakpoints, watchpoints and catchpoints.
#include <ctype.h>
#include <inttypes.h>

#include "base/bits.h"
#include "commands.h"

static const char *const catch_names[] = {"nan", "inf", "exec", "empty", "lane-off", NULL};

const char *breakpoint_noun(const Breakpoint *breakpoint)
{
    return breakpoint->kind == BREAK_CODE    ? "Breakpoint"
           : breakpoint->kind == BREAK_WATCH ? "Watchpoint"
                                             : "Catchpoint";
}

static void describe(Call *call, const Breakpoint *breakpoint)
{
    styled_printf(call->out, ROLE_BREAKPOINT, "%s %u", breakpoint_noun(breakpoint),
                  breakpoint->number);
    if (breakpoint->addresses.count == 1) {
        styled_add(call->out, ROLE_PLAIN, " at ");
        add_instruction(call->session, breakpoint->addresses.items[0], call->out);
    } else {
        styled_printf(call->out, ROLE_PLAIN, " on %s", breakpoint->text);
        if (breakpoint->kind == BREAK_CODE)
            styled_printf(call->out, ROLE_PLAIN, " (%zu instructions)",
                          breakpoint->addresses.count);
    }
    styled_end_line(call->out);
}

// Splits "TEXT if CONDITION". The caller frees the text.
static char *take_until_condition(Call *call)
{
    call_at_end(call);
    const char *start = call->rest, *end = start;
    while (*call->rest && !statement_is(call->rest, "if")) {
        end = call->rest += strcspn(call->rest, " \t\n");
        call_at_end(call);
    }
    return alloc_printf("%.*s", (int)(end - start), start);
}

// Takes `breakpoint`, and the condition if one follows.
static bool add_breakpoint(Call *call, Breakpoint breakpoint, bool ok)
{
    Names names = session_names(call->session);
    if (ok && call_accept(call, "if"))
        ok = condition_parse(&breakpoint.condition, call_take_rest(call), &names, call->error);
    if (!ok || !call_end(call)) {
        breakpoint_free(&breakpoint);
        return false;
    }
    breakpoint.typed = !call->origin.file;
    describe(call, session_add_breakpoint(call->session, breakpoint));
    return true;
}

// With no location, or one that reads state, the text becomes a plain pc, which outlasts a move.
static bool take_location(Call *call, char **text, Addresses *addresses)
{
    Session *session = call->session;
    *text = take_until_condition(call);
    bool is_pc = !**text || (**text == '*' && !isdigit((unsigned char)(*text)[1]));
    Scope scope;
    if (!session_make_program(session, call->error) || !call_scope(call, is_pc, &scope))
        return false;
    Names names = session_names(session);
    if (!location_resolve(**text ? *text : "*pc", &names, &scope, addresses, call->error))
        return false;
    if (is_pc && addresses->count == 1) {
        free(*text);
        *text = alloc_printf("*0x%" PRIx64,
                             (uint64_t)program_pc(session->program, addresses->items[0]));
    }
    return true;
}

static bool command_break(Call *call)
{
    Breakpoint breakpoint = {.kind = BREAK_CODE, .temporary = *call->command->name == 't'};
    bool ok = take_location(call, &breakpoint.text, &breakpoint.addresses);
    return add_breakpoint(call, breakpoint, ok);
}

static bool take_watched(Call *call, Breakpoint *breakpoint)
{
    Place *place = &breakpoint->place;
    uint64_t count = 1;
    if (!call_region(call, place, &count))
        return false;
    if (place->at.in == IN_PC || place->at.in == IN_GDS ||
        (place->at.in == IN_SCALAR && place->lane != NO_LANE))
        return fail(call->error, ERROR_INPUT,
                    "a watchpoint is on whole scalar registers, vector registers, a buffer or LDS; "
                    "for a lane of EXEC see `catch lane-off`");
    breakpoint->watch = (Watch){
        .at = {place->at.in, place->at.first,
               place_is_memory(place) ? count * view_bytes(place->view) : place->at.count},
        .lanes = place->lane == NO_LANE ? UINT64_MAX : UINT64_C(1) << place->lane,
    };
    return true;
}

static char *text_before_condition(Call call)
{
    return take_until_condition(&call);
}

static bool command_watch(Call *call)
{
    unsigned count = 0;
    VEC_EACH (other, &call->session->breakpoints)
        count += other->kind == BREAK_WATCH;
    if (count == MAX_WATCHPOINTS)
        return fail(call->error, ERROR_INPUT,
                    "there can be only %d watchpoints; one can cover a range", MAX_WATCHPOINTS);
    if (call_accept_sign(call, "-") && !call_accept(call, "l") && !call_accept(call, "location"))
        return call_usage(call, "the place is missing"); // gdb's -l is how every watchpoint works
    Breakpoint breakpoint = {.kind = BREAK_WATCH, .text = text_before_condition(*call)};
    bool ok = take_watched(call, &breakpoint);
    return add_breakpoint(call, breakpoint, ok);
}

static bool command_catch(Call *call)
{
    Breakpoint breakpoint = {.text = text_before_condition(*call), .lanes = UINT64_MAX};
    unsigned which = 0;
    uint64_t lane = 0;
    bool ok = call_choice(call, "what to catch", catch_names, &which);
    breakpoint.kind = CATCH_NAN + which;
    if (ok && breakpoint.kind == CATCH_LANE_OFF && !call_at_end(call) &&
        !statement_is(call->rest, "if")) {
        ok = call_integer(call, "the lane", 0, MAX_LANES - 1, &lane);
        breakpoint.lanes = UINT64_C(1) << lane % MAX_LANES;
    }
    return add_breakpoint(call, breakpoint, ok);
}

// A number alone, since what follows it may be an expression.
static bool take_number(Call *call, uint64_t *number)
{
    if (call_at_end(call) || !isdigit((unsigned char)*call->rest))
        return call_usage(call, "a breakpoint's number is missing");
    char *end;
    *number = strtoull(call->rest, &end, 10);
    call->rest = end;
    return true;
}

static Breakpoint *take_breakpoint(Call *call)
{
    uint64_t number = 0;
    if (!take_number(call, &number))
        return NULL;
    Breakpoint *breakpoint = session_find_breakpoint(call->session, number);
    if (!breakpoint)
        fail(call->error, ERROR_INPUT,
             "there is no breakpoint %" PRIu64 "; `info breakpoints` lists them", number);
    return breakpoint;
}

static void act_on(Call *call, Breakpoint *breakpoint)
{
    if (!strcmp(call->command->name, "delete"))
        session_remove_breakpoint(call->session, breakpoint);
    else
        breakpoint->enabled = !strcmp(call->command->name, "enable");
}

static void act_on_range(Call *call, uint64_t first, uint64_t last)
{
    for (size_t i = call->session->breakpoints.count; i-- > 0;) {
        Breakpoint *breakpoint = &call->session->breakpoints.items[i];
        if (breakpoint->number >= first && breakpoint->number <= last)
            act_on(call, breakpoint);
    }
}

static bool command_on_each(Call *call)
{
    if (call_at_end(call))
        act_on_range(call, 0, UINT64_MAX);
    while (!call_at_end(call)) {
        const Breakpoint *breakpoint = take_breakpoint(call);
        if (!breakpoint)
            return false;
        uint64_t last = breakpoint->number;
        if (call_accept_sign(call, "-") && !take_number(call, &last))
            return false;
        act_on_range(call, breakpoint->number, last);
    }
    return true;
}

static bool share_an_address(const Addresses *a, const Addresses *b)
{
    VEC_EACH (x, a)
        VEC_EACH (y, b)
            if (*x == *y)
                return true;
    return false;
}

static bool command_clear(Call *call)
{
    Session *session = call->session;
    size_t before = session->breakpoints.count;
    Addresses addresses = {0};
    char *text;
    bool ok = take_location(call, &text, &addresses) && call_end(call);
    for (size_t i = before; ok && i-- > 0;)
        if (share_an_address(&session->breakpoints.items[i].addresses, &addresses))
            session_remove_breakpoint(session, &session->breakpoints.items[i]);
    if (ok && session->breakpoints.count == before)
        ok = fail(call->error, ERROR_INPUT, "there is no breakpoint at %s", text);
    VEC_FREE(&addresses);
    free(text);
    return ok;
}

static bool command_condition(Call *call)
{
    Breakpoint *breakpoint = take_breakpoint(call);
    Names names = session_names(call->session);
    Condition condition = {0};
    if (!breakpoint || (!call_at_end(call) &&
                        !condition_parse(&condition, call_take_rest(call), &names, call->error)))
        return false;
    condition_free(&breakpoint->condition);
    breakpoint->condition = condition;
    return true;
}

static bool command_ignore(Call *call)
{
    Breakpoint *breakpoint = take_breakpoint(call);
    uint64_t count;
    if (!breakpoint || !call_integer(call, "the count", 0, UINT64_MAX, &count))
        return false;
    breakpoint->ignore = count;
    return true;
}

// Splits at the semicolons and newlines that are outside braces and quotes.
static void split_commands(const char *text, const char *end, Origin origin, Statements *commands)
{
    int braces = 0;
    bool quoted = false;
    for (const char *at = text; at <= end; at++) {
        quoted ^= *at == '"';
        braces += quoted ? 0 : (*at == '{') - (*at == '}');
        if (at < end && (quoted || braces || !strchr(";\n", *at)))
            continue;
        text += strspn(text, " \t");
        if (text < at)
            VEC_PUSH(commands, (Statement){alloc_printf("%.*s", (int)(at - text), text), origin});
        text = at + 1;
    }
}

// Both in the breakpoint and in the line that `save` will write.
static void spell_out_commands(Call *call, Breakpoint *breakpoint)
{
    Text line = {0};
    text_printf(&line, "commands %u {", breakpoint->number);
    VEC_EACH (command, &breakpoint->commands) {
        char *typed = command->text;
        command->text = spell_out(call->console, typed);
        text_printf(&line, "%s%s", command > breakpoint->commands.items ? "; " : "", command->text);
        free(typed);
    }
    text_add(&line, "}");
    LogEntry *entry = call->console->entry;
    if (entry) {
        free(entry->text);
        entry->text = text_take(&line);
    }
    text_free(&line);
}

static bool command_commands(Call *call)
{
    Session *session = call->session;
    bool numbered = call_at_end(call) || *call->rest != '{' || !session->breakpoints.count;
    Breakpoint *breakpoint = numbered ? take_breakpoint(call) : &VEC_LAST(&session->breakpoints);
    if (!breakpoint)
        return false;
    if (!call_accept_sign(call, "{") || !ends_with(call->rest, "}"))
        return call_usage(call, "the commands go between braces, or on the next lines up to `end`");
    const char *text = call_take_rest(call);
    statements_free(&breakpoint->commands);
    split_commands(text, call->rest - 1, call->origin, &breakpoint->commands);
    if (!call->origin.file)
        spell_out_commands(call, breakpoint);
    return true;
}

static bool command_info_breakpoints(Call *call)
{
    Styled *out = call->out;
    if (!call->session->breakpoints.count)
        styled_add(out, ROLE_DIM, "No breakpoints, watchpoints or catchpoints.\n");
    VEC_EACH (breakpoint, &call->session->breakpoints) {
        describe(call, breakpoint);
        styled_printf(out, ROLE_DIM, "    %s%shits: %" PRIu64,
                      breakpoint->enabled ? "" : "disabled, ",
                      breakpoint->temporary ? "temporary, " : "", breakpoint->hits);
        if (breakpoint->ignore)
            styled_printf(out, ROLE_DIM, ", to ignore: %" PRIu64, breakpoint->ignore);
        if (breakpoint->condition.expr)
            styled_printf(out, ROLE_PLAIN, ", if %s", breakpoint->condition.text);
        styled_end_line(out);
        VEC_EACH (command, &breakpoint->commands)
            styled_printf(out, ROLE_KEY, "    %s\n", command->text);
    }
    return true;
}

static const Command commands[] = {
    {"break", "[LOCATION] [if CONDITION]", command_break, COMMAND_KEPT, COMPLETE_LOCATION,
     "Stops any wave before an instruction. With no location it's the current one. See `help "
     "locations` and `help conditions`.",
     "b"},
    {"tbreak", "[LOCATION] [if CONDITION]", command_break, 0, COMPLETE_LOCATION,
     "Sets a breakpoint that stops only once.", "tb"},
    {"watch", "PLACE [@COUNT] [if CONDITION]", command_watch, COMMAND_STARTS | COMMAND_KEPT,
     COMPLETE_PLACE,
     "Stops after any wave changes a place. That is a register, a range, one lane, COUNT elements "
     "of memory, or all of a buffer or of `lds`, by its name.",
     NULL},
    {"catch", "nan | inf | exec | empty | lane-off [LANE] [if CONDITION]", command_catch,
     COMMAND_KEPT, COMPLETE_USAGE,
     "Stops when a NaN or infinity is made, or EXEC changes. `nan` and `inf` are for an active "
     "lane's result whose operands had none. `exec` is any change, `empty` one that leaves no "
     "lane, and `lane-off` one that turns off the lane, or any lane.",
     NULL},
    {"condition", "N [CONDITION]", command_condition, COMMAND_KEPT, COMPLETE_PLACE,
     "Replaces or removes a breakpoint's condition.", NULL},
    {"ignore", "N COUNT", command_ignore, COMMAND_KEPT, COMPLETE_NOTHING,
     "Lets a breakpoint's next COUNT hits pass.", NULL},
    {"commands", "[N] {COMMAND; ...}", command_commands, COMMAND_KEPT, COMPLETE_NOTHING,
     "Gives a breakpoint commands to run when it stops. Without N it's the latest. In place of the "
     "braces they may follow on lines of their own, up to `end`. Finish with `continue` to log a "
     "value and go on.",
     NULL},
    {"delete", "[N | N-M]...", command_on_each, COMMAND_KEPT, COMPLETE_NOTHING,
     "Removes breakpoints by number, or all of them.", "d"},
    {"clear", "[LOCATION]", command_clear, COMMAND_KEPT, COMPLETE_LOCATION,
     "Removes the breakpoints at a location.", NULL},
    {"disable", "[N | N-M]...", command_on_each, COMMAND_KEPT, COMPLETE_NOTHING,
     "Turns breakpoints off, or all of them.", NULL},
    {"enable", "[N | N-M]...", command_on_each, COMMAND_KEPT, COMPLETE_NOTHING,
     "Turns breakpoints on again.", NULL},
    {"info breakpoints", "", command_info_breakpoints, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Lists the breakpoints, watchpoints and catchpoints.", NULL},
    {0},
};

const CommandTable stopping_commands = {"stopping", "Stopping", commands, NULL};
