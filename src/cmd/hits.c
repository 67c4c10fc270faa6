// Says why a move stopped, and does what the breakpoints ask.
#include "base/bits.h"
#include "commands.h"

enum { MOST_CHANGES_SHOWN = 4, MOST_CELLS_COMPARED = 1 << 20 };

typedef struct {
    Place place;
    uint64_t old;
} OldValue;

typedef VEC(OldValue) Watched;

// Divides what a watchpoint covers into single numbers.
static Watched list_cells(const Breakpoint *breakpoint, unsigned wave_size)
{
    Watched cells = {0};
    Place place = breakpoint->place;
    unsigned stride = view_bytes(place.view);
    if (!place_is_memory(&place))
        stride = place.at.count = !place.view && place.at.count == 2 ? 2 : (stride + 3) / 4;
    uint64_t lanes = place.at.in == IN_VECTOR ? breakpoint->watch.lanes & low_bits(wave_size) : 1;
    for (uint64_t at = 0; at < breakpoint->watch.at.count && cells.count < MOST_CELLS_COMPARED;
         at += stride) {
        EACH_BIT (lane, lanes) {
            VEC_PUSH(&cells, (OldValue){place, 0});
            VEC_LAST(&cells).place.lane = place.at.in == IN_VECTOR ? (int)lane : NO_LANE;
        }
        place.at.first += stride;
    }
    return cells;
}

static void print_changes(Call *call, const Watched *cells, const Scope *scope)
{
    size_t changes = 0;
    Text text = {0};
    VEC_EACH (cell, cells) {
        uint64_t now;
        if (!place_read(&cell->place, scope, &now, call->error) || now == cell->old ||
            changes++ >= MOST_CHANGES_SHOWN)
            continue;
        text_add(&text, "    ");
        place_name(&cell->place, scope->launch, &text);
        text_add(&text, " was ");
        number_print_bits(cell->old, cell->place.view, place_width(&cell->place), &text);
        text_add(&text, ", is ");
        number_print_bits(now, cell->place.view, place_width(&cell->place), &text);
        text_add(&text, "\n");
    }
    styled_add(call->out, ROLE_PLAIN, text_string(&text));
    if (changes > MOST_CHANGES_SHOWN)
        styled_printf(call->out, ROLE_DIM, "    and %zu more\n", changes - MOST_CHANGES_SHOWN);
    text_free(&text);
}

static bool seek(Call *call, uint64_t step)
{
    return !stop_is_error(machine_seek(call->session->machine, step, call->error));
}

// Looks at the machine on either side of the step that made the change.
static bool report_change(Call *call, const Breakpoint *breakpoint, uint64_t step)
{
    static const char *const causes[] = {
        [BREAK_WATCH] = "changed",
        [CATCH_NAN] = "a NaN was made",
        [CATCH_INFINITY] = "an infinity was made",
        [CATCH_EXEC_CHANGE] = "EXEC was changed",
        [CATCH_EXEC_EMPTY] = "EXEC was emptied",
        [CATCH_LANE_OFF] = "a lane was turned off",
    };
    Machine *machine = call->session->machine;
    uint64_t now = machine->step;
    machine_keep_history(machine);
    if (!seek(call, step))
        return false;
    Scope scope = scope_of(machine, machine->turn, NO_LANE);
    bool watching = breakpoint->kind == BREAK_WATCH;
    styled_link(call->out, LINK_STEP, (int64_t)step);
    styled_printf(call->out, ROLE_PLAIN, ": %s%s%s by ", watching ? breakpoint->text : "",
                  watching ? " was " : "", causes[breakpoint->kind]);
    add_instruction(call->session, scope.wave->address, call->out);
    styled_end_line(call->out);

    Watched cells = {0};
    if (watching)
        cells = list_cells(breakpoint, machine->context.target.wave_size);
    else if (breakpoint->kind >= CATCH_EXEC_CHANGE)
        VEC_PUSH(&cells, (OldValue){{{IN_SCALAR, REG_EXEC, 2}, VIEW_NONE, NO_LANE}, 0});
    VEC_EACH (cell, &cells)
        place_read(&cell->place, &scope, &cell->old, call->error);
    bool ok = seek(call, step + 1);
    if (ok)
        print_changes(call, &cells, &scope);
    VEC_FREE(&cells);
    return ok && seek(call, now);
}

bool report_hits(Call *call, const Hits *hits)
{
    for (unsigned i = 0; i < hits->count; i++) {
        Breakpoint *breakpoint = session_find_breakpoint(call->session, hits->numbers[i]);
        styled_printf(call->out, ROLE_BREAKPOINT, "%s %u", breakpoint_noun(breakpoint),
                      breakpoint->number);
        if (breakpoint->kind == BREAK_CODE)
            styled_add(call->out, ROLE_PLAIN, ", ");
        else if (!report_change(call, breakpoint, hits->step))
            return false;
        VEC_EACH (command, &breakpoint->commands)
            VEC_PUSH(&call->console->triggered,
                     (Statement){alloc_string(command->text), command->origin});
        if (breakpoint->temporary)
            session_remove_breakpoint(call->session, breakpoint);
    }
    return true;
}
