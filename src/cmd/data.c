// The commands that show values: `print` and `display`.
#include <inttypes.h>

#include "base/bits.h"
#include "commands.h"

enum { MOST_PRINTED = 1 << 20 };

// Values that are all of one view and width.
typedef struct {
    VEC(uint64_t) bits;
    View view;
    unsigned width;
    bool by_lane, is_list;
} Printed;

static View view_as(NumberKind kind, unsigned width)
{
    for (View view = VIEW_U8; view < VIEW_COUNT; view++)
        if (view_kind(view) == kind && 8 * view_bytes(view) == width)
            return view;
    return VIEW_NONE;
}

void add_formatted(Text *text, uint64_t bits, View view, unsigned width, char format)
{
    if (format == 't') {
        text_add(text, "0b");
        for (unsigned bit = width; bit-- > 0;)
            text_add(text, bits >> bit & 1 ? "1" : "0");
        return;
    }
    if (format == 'x')
        view = VIEW_NONE;
    else if (format)
        view = view_as(format == 'f'   ? KIND_FLOAT
                       : format == 'd' ? KIND_SIGNED
                                       : KIND_UNSIGNED,
                       width);
    number_print_bits(bits, view, width, text);
}

// A register with no view is shown in hex, and as what it most looks like.
static void add_single(Text *text, uint64_t bits, const Printed *printed, char format)
{
    unsigned width = printed->width;
    add_formatted(text, bits, printed->view, width, format);
    if (format || printed->view || width == 1)
        return;
    uint64_t exponent = bit_field(bits, 30, 23);
    bool like_float = width == 32 && exponent > 127 - 24 && exponent < 127 + 32;
    text_add(text, " (");
    add_formatted(text, bits, VIEW_NONE, width, 'd');
    if (like_float) {
        text_add(text, ", ");
        add_formatted(text, bits, VIEW_NONE, width, 'f');
    }
    text_add(text, ")");
}

// As a list that `set` and `expect` would take.
static void add_list(Styled *out, const Printed *printed, char format, int columns)
{
    bool small = !printed->view && printed->by_lane;
    VEC_EACH (bits, &printed->bits)
        small &= *bits < 0x10000;
    Text item = {0};
    styled_add(out, ROLE_PLAIN, "{");
    for (size_t i = 0; i < printed->bits.count; i++) {
        text_truncate(&item, 0);
        add_formatted(&item, printed->bits.items[i], printed->view, printed->width,
                      !format && small ? 'u' : format);
        if (i)
            styled_add(out, ROLE_PLAIN,
                       styled_column(out) + (int)item.length + 3 > columns ? ",\n    " : ", ");
        styled_add(out, ROLE_NUMBER, item.chars);
    }
    styled_add(out, ROLE_PLAIN, "}");
    text_free(&item);
}

static void add_printed(Styled *out, const Printed *printed, char format, int columns)
{
    bool uniform = !printed->is_list;
    VEC_EACH (bits, &printed->bits)
        uniform &= *bits == printed->bits.items[0];
    if (!uniform) {
        add_list(out, printed, format, columns);
        return;
    }
    Text text = {0};
    add_single(&text, printed->bits.items[0], printed, format);
    styled_add(out, ROLE_NUMBER, text.chars);
    if (printed->by_lane)
        styled_add(out, ROLE_DIM, " in every lane");
    text_free(&text);
}

static bool gather_cell(Printed *printed, const Place *cell, const Scope *scope, Error *error)
{
    VEC_PUSH(&printed->bits, 0);
    printed->view = cell->view;
    printed->width = cell->at.in == IN_PC ? 32 : place_width(cell);
    return place_read(cell, scope, &VEC_LAST(&printed->bits), error);
}

// `count` is of elements of memory. A range too long for one number is listed.
static bool gather_place(Printed *printed, Place place, uint64_t count, const Scope *scope,
                         Error *error)
{
    unsigned stride = view_bytes(place.view);
    if (place_is_memory(&place)) {
        uint64_t start, total = place_extent(&place, scope->launch, &start);
        count = MIN(count, total - (place.at.first - start) / stride);
    } else if (place.at.count > (place.view ? (stride + 3) / 4 : 2)) {
        stride = (stride + 3) / 4;
        count = place.at.count / stride;
        place.at.count = stride;
    }
    printed->is_list |= count > 1;
    for (uint64_t i = 0; i < count; i++, place.at.first += stride)
        if (!gather_cell(printed, &place, scope, error))
            return false;
    return true;
}

static bool gather(Printed *printed, const Expr *expr, uint64_t count, const Scope *scope,
                   Error *error)
{
    Place place;
    if (expr->kind == EXPR_PLACE)
        return expr_locate(expr, scope, &place, error) &&
               gather_place(printed, place, count, scope, error);
    Number number;
    if (!expr_evaluate(expr, scope, &number, error))
        return false;
    bool is_descriptor = printed->is_list;
    printed->width = is_descriptor ? 32 : 64;
    printed->view = is_descriptor ? VIEW_NONE : view_as(number.kind, 64);
    VEC_PUSH(&printed->bits, number.bits);
    return true;
}

static bool gather_lanes(Call *call, Printed *printed, const Expr *expr, uint64_t count)
{
    Scope scope;
    if (!call_scope(call, expr->kind != EXPR_NUMBER, &scope))
        return false;
    if (!expr->per_lane || scope.lane != NO_LANE)
        return gather(printed, expr, count, &scope, call->error);
    printed->by_lane = true;
    for (scope.lane = 0; scope.lane < (int)scope.launch->program->target.wave_size; scope.lane++)
        if (!gather(printed, expr, count, &scope, call->error))
            return false;
    return true;
}

static bool take_format(Call *call, char *format)
{
    *format = 0;
    if (!call_accept_sign(call, "/"))
        return true;
    if (word_length(call->rest) != 1 || !strchr("xdufti", *call->rest))
        return call_usage(call, "the formats are /x, /d, /u, /f, /t and /i");
    *format = *call->rest++;
    return true;
}

static bool print_line(Call *call, const ValueList *values, uint64_t count, const char *name,
                       char format)
{
    Printed printed = {.is_list = values->is_list};
    bool ok = true;
    VEC_EACH (item, &values->items)
        ok = ok && gather_lanes(call, &printed, item, count);
    if (ok) {
        styled_add(call->out, ROLE_PLAIN, name);
        if (values->items.items->per_lane && !printed.by_lane)
            styled_printf(call->out, ROLE_DIM, " in lane %d", call->session->lane);
        styled_add(call->out, ROLE_PLAIN, " = ");
        add_printed(call->out, &printed, format, call->console->columns);
        styled_end_line(call->out);
    }
    VEC_FREE(&printed.bits);
    return ok;
}

static bool print_each_register(Call *call, Expr range, char format)
{
    unsigned count = range.place.at.count;
    range.place.at.count = 1;
    bool ok = true;
    for (unsigned i = 0; ok && i < count; i++, range.place.at.first++) {
        Text name = {0};
        vector_name(range.place.at.first, &name);
        ok = print_line(call, &(ValueList){{&range, 1, 1}, false}, 1, name.chars, format);
        text_free(&name);
    }
    return ok;
}

static bool print_values(Call *call, const ValueList *values, const char *text, char format)
{
    const Expr *first = values->items.items;
    const Place *place = first->kind == EXPR_PLACE ? &first->place : NULL;
    uint64_t count = 1;
    if (*text == '{' || first->kind == EXPR_SKIP)
        return call_usage(call, "a list is for `set` and `expect`");
    if (call_accept_sign(call, "@")) {
        if (!place || !place_is_memory(place))
            return call_usage(call, "'@' follows an element of memory");
        if (!call_integer(call, "the count", 1, MOST_PRINTED, &count))
            return false;
    }
    if (!call_end(call))
        return false;
    if (place && place->at.in == IN_VECTOR && place->at.count > 2 && first->per_lane)
        return print_each_register(call, *first, format);
    return print_line(call, values, count, text, format);
}

static bool command_print(Call *call)
{
    char format;
    if (!take_format(call, &format))
        return false;
    if (call_at_end(call))
        return call_usage(call, "the expression is missing");
    if (format == 'i')
        return print_instructions(call, 1) && call_end(call);
    const char *text = call->rest;
    Names names = call_names(call);
    ValueList values;
    bool ok = values_parse(&call->rest, &names, &values, call->error) &&
              print_values(call, &values, text, format);
    values_free(&values);
    return ok;
}

static bool show_display(Call call, unsigned number, const char *text)
{
    Styled shown = {0};
    Styled *out = call.out;
    call.out = &shown;
    call.rest = text;
    styled_printf(&shown, ROLE_DIM, "%u: ", number);
    bool ok = command_print(&call);
    if (ok)
        styled_add_all(out, &shown);
    styled_free(&shown);
    return ok;
}

void show_displays(Call *call)
{
    VEC_EACH (display, &call->session->displays)
        if (!show_display(*call, display->number, display->text))
            styled_printf(call->out, ROLE_WARNING, "%u: %s: %s\n", display->number, display->text,
                          call->error->message);
}

static bool command_display(Call *call)
{
    Session *session = call->session;
    const char *text = call_take_rest(call);
    if (!*text) {
        show_displays(call);
        return true;
    }
    if (!show_display(*call, session->last_display + 1, text))
        return false;
    VEC_PUSH(&session->displays, (Display){++session->last_display, alloc_string(text)});
    return true;
}

static bool command_undisplay(Call *call)
{
    Session *session = call->session;
    uint64_t number = 0;
    if (!call_at_end(call) && !call_integer(call, "the display's number", 1, UINT64_MAX, &number))
        return false;
    size_t before = session->displays.count;
    for (size_t i = before; i-- > 0;) {
        if (!number || session->displays.items[i].number == number) {
            free(session->displays.items[i].text);
            VEC_REMOVE(&session->displays, i);
        }
    }
    return !number || session->displays.count < before ||
           fail(call->error, ERROR_INPUT, "there is no display %" PRIu64 "; `display` lists them",
                number);
}

static const Command commands[] = {
    {"print", "[/FORMAT] EXPRESSION [@COUNT]", command_print, 0, COMPLETE_PLACE,
     "Shows a value. One that differs by lane is shown for the selected lane, or else for all. "
     "`@COUNT` lists that many elements of memory. The formats are `/x` for hex, `/d` signed, `/u` "
     "unsigned, `/f` the bits as a float, `/t` binary and `/i` the instruction at a pc.",
     "p"},
    {"expect", "PLACE == VALUE [ulp N] [abs X]", command_expect, COMMAND_STARTS, COMPLETE_PLACE,
     "Checks a place, whatever EXEC says. The script goes on after a failed one, and its case "
     "fails. A float view rounds the value to its type and compares numbers: -0 equals +0, `nan` "
     "is any NaN, and `ulp` counts representable values. With both tolerances, either may be met.",
     NULL},
    {"display", "[/FORMAT] [EXPRESSION]", command_display, COMMAND_KEPT, COMPLETE_PLACE,
     "Prints an expression after every move. Alone, it prints them all now.", NULL},
    {"undisplay", "[N]", command_undisplay, COMMAND_KEPT, COMPLETE_NOTHING,
     "Removes a display, or all of them.", NULL},
    {0},
};

const CommandTable data_commands = {"data", "Printing and checking values", commands, NULL};
