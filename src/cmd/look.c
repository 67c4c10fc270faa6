// Commands that print what the screen's panes show, and choose how it's shown.
#include "base/bits.h"
#include "cmd/console.h"
#include "view/pages.h"

enum { ROWS_AROUND = 16 };

Viewer *console_viewer(Console *console)
{
    return console->viewer = console->viewer ?: viewer_create(&console->session);
}

static Viewer *viewer_of(Call *call)
{
    Viewer *viewer = console_viewer(call->console);
    return viewer_update(viewer, call->error) ? viewer : NULL;
}

// Moves the cursor to the location that is the rest of the arguments, if there is one.
static Viewer *viewer_at_location(Call *call)
{
    Viewer *viewer = viewer_of(call);
    if (!viewer || call_at_end(call))
        return viewer;
    Names names = session_names(call->session);
    Scope scope = session_scope(call->session);
    Addresses addresses = {0};
    bool found = location_resolve(call_take_rest(call), &names, &scope, &addresses, call->error);
    if (found && addresses.count)
        viewer->cursor = addresses.items[0];
    VEC_FREE(&addresses);
    return found ? viewer : NULL;
}

static bool print_page(Call *call, Viewer *viewer, const Page *page, size_t rows)
{
    if (!viewer || !call_end(call))
        return false;
    page_render(page, viewer, call->console->columns, rows, call->out);
    return true;
}

static bool print_around(Call *call, const Page *page)
{
    if (call_accept(call, "all"))
        return print_page(call, viewer_of(call), page, SIZE_MAX);
    return print_page(call, viewer_at_location(call), page, ROWS_AROUND);
}

static bool run_select(Call *call)
{
    return call_at_end(call) ? call_usage(call, "a location is missing")
                             : viewer_at_location(call) != NULL;
}

static bool run_disassemble(Call *call)
{
    return print_around(call, &code_page);
}

static bool run_list(Call *call)
{
    return print_around(call, &source_page);
}

static bool print_translation(Call *call, Syntax syntax, const Page *module)
{
    if (call_accept(call, "all"))
        return print_page(call, viewer_of(call), module, SIZE_MAX);
    bool own = call_accept(call, "own"), helpers = call_accept(call, "helpers");
    Viewer *viewer = viewer_at_location(call);
    int columns = call->console->columns;
    if (!viewer || (!own && !helpers && render_foreign_lines(viewer, syntax, columns, call->out)))
        return viewer;
    if (syntax == SYNTAX_SPIRV)
        render_spirv_values(viewer, helpers, columns, call->out);
    else
        render_translation(viewer, syntax, call->session->settings.lowering, helpers, INT16_MAX,
                           call->out);
    return true;
}

static bool run_spirv(Call *call)
{
    return print_translation(call, SYNTAX_SPIRV, &spirv_module_page);
}

static bool run_glsl(Call *call)
{
    return print_translation(call, SYNTAX_C, &glsl_module_page);
}

static bool run_lowerings(Call *call)
{
    Lowering other = call->session->settings.lowering;
    unsigned masks = other.masks, floats = other.floats;
    bool has_masks = call_accept(call, "masks");
    if (has_masks && !call_choice(call, "lowering", mask_lowering_names, &masks))
        return false;
    bool has_floats = call_accept(call, "float");
    if (has_floats && !call_choice(call, "lowering", float_lowering_names, &floats))
        return false;
    Viewer *viewer = viewer_at_location(call);
    if (viewer && (has_masks || has_floats)) {
        viewer->other_lowering = (Lowering){masks, floats};
        viewer->has_other_lowering = true;
    }
    return print_page(call, viewer, &lowerings_page, SIZE_MAX);
}

static bool run_explain(Call *call)
{
    return print_page(call, viewer_at_location(call), &explain_page, SIZE_MAX);
}

static bool run_exec_history(Call *call)
{
    uint64_t steps = 2 * ROWS_AROUND;
    return (call_at_end(call) || call_integer(call, "count", 1, TRAIL_STEPS, &steps)) &&
           print_page(call, viewer_of(call), &exec_page, steps);
}

static bool run_timeline(Call *call)
{
    return print_page(call, viewer_of(call), &timeline_page, SIZE_MAX);
}

static bool run_info_waves(Call *call)
{
    return print_page(call, viewer_of(call), &waves_page, SIZE_MAX);
}

static bool run_info_sgprs(Call *call)
{
    return print_page(call, viewer_of(call), &scalar_page, SIZE_MAX);
}

static bool run_info_vgprs(Call *call)
{
    return print_page(call, viewer_of(call), &vector_page, SIZE_MAX);
}

static bool run_info_masks(Call *call)
{
    Viewer *viewer = viewer_of(call);
    if (viewer)
        render_masks(viewer, call->console->columns, call->out);
    return viewer;
}

static bool has_row(const Place *place)
{
    return place->at.in == IN_VECTOR ||
           (place->at.in == IN_SCALAR && place->at.first + place->at.count <= SGPR_COUNT);
}

static bool take_registers(Call *call, Place *place)
{
    return call_place(call, place) &&
           (has_row(place) || call_usage(call, "that is no SGPR, VGPR or export"));
}

static bool print_register(Call *call, Viewer *viewer)
{
    const char *name = call->rest;
    Place place;
    if (!call_place(call, &place))
        return false;
    if (!has_row(&place)) {
        char *command = alloc_printf("print %.*s", (int)(call->rest - name), name);
        bool ok = console_query(call->console, command, call->out, call->error);
        free(command);
        return ok;
    }
    for (unsigned reg = place.at.first; reg < place.at.first + place.at.count;) {
        if (place.at.in == IN_VECTOR)
            render_all_lanes(viewer, reg++, call->console->columns, call->out);
        else
            reg += render_scalar(viewer, reg, call->console->columns, call->out);
    }
    return true;
}

static bool run_info_registers(Call *call)
{
    if (call_at_end(call))
        return run_info_masks(call) && run_info_sgprs(call) && run_info_vgprs(call);
    Viewer *viewer = viewer_of(call);
    bool ok = viewer;
    while (ok && !call_at_end(call))
        ok = print_register(call, viewer);
    return ok;
}

static bool take_format(Call *call, uint8_t *formats, size_t count, bool scalar)
{
    unsigned format = (*formats + 1) % (scalar ? FORMAT_COUNT : FORMAT_MASK);
    if (!call_accept(call, "next") && !call_choice(call, "format", format_names, &format))
        return false;
    memset(formats, format, count);
    return true;
}

static bool run_format(Call *call)
{
    Viewer *viewer = console_viewer(call->console);
    if (call_accept(call, "memory"))
        return take_format(call, &viewer->memory_format, 1, false);
    if (call_accept(call, "vgprs"))
        return take_format(call, viewer->vector_formats, VECTOR_COUNT, false);
    if (call_accept(call, "sgprs"))
        return take_format(call, viewer->scalar_formats, REG_VCC, true);
    Place place;
    if (!take_registers(call, &place))
        return false;
    bool scalar = place.at.in == IN_SCALAR;
    return take_format(call,
                       (scalar ? viewer->scalar_formats : viewer->vector_formats) + place.at.first,
                       place.at.count, scalar);
}

static bool run_fold(Call *call)
{
    Place place;
    if (!take_registers(call, &place))
        return false;
    if (place.at.in != IN_VECTOR)
        return call_usage(call, "only a vector register has lanes");
    for (unsigned n = 0; n < place.at.count; n++)
        console_viewer(call->console)->folds[place.at.first + n] =
            strcmp(call->command->name, "fold") ? FOLD_NEVER : FOLD_ALWAYS;
    return true;
}

enum { LOOKS = COMMAND_STARTS | COMMAND_UNSAVED };

static const Command commands[] = {
    {"select", "LOCATION", run_select, LOOKS, COMPLETE_LOCATION,
     "Selects an instruction. The commands here that take a location select it too, and without "
     "one "
     "are about the selected instruction. After a move, that is the one that runs next.",
     NULL},
    {"disassemble", "[all | LOCATION]", run_disassemble, LOOKS, COMPLETE_LOCATION,
     "Prints the code around an instruction. It has branch arrows, and names each if, else, loop, "
     "break and other idiom.",
     "disas"},
    {"list", "[all | LOCATION]", run_list, LOOKS, COMPLETE_LOCATION,
     "Prints the source around an instruction.", "l"},
    {"spirv", "[all | [own] [helpers] LOCATION]", run_spirv, LOOKS | COMMAND_LOWERS,
     COMPLETE_LOCATION,
     "Prints the SPIR-V of an instruction, or of the whole program. An instruction's ids have "
     "their values in the lanes. If the other side is a module, the lines are that module's; `own` "
     "asks for wavestep's. There, lines that apply EXEC start with `m`, and with `helpers` the "
     "functions that it calls follow.",
     NULL},
    {"glsl", "[all | [own] [helpers] LOCATION]", run_glsl, LOOKS | COMMAND_LOWERS,
     COMPLETE_LOCATION,
     "Prints the GLSL of an instruction, or of the whole program. It takes what `spirv` does.",
     NULL},
    {"lowerings", "[masks wave|subgroup|bool] [float exact|host] [LOCATION]", run_lowerings, LOOKS,
     COMPLETE_USAGE,
     "Prints an instruction under two lowerings, side by side. The one in use is on the left, and "
     "the "
     "one last named here on the right.",
     NULL},
    {"explain", "[LOCATION]", run_explain, LOOKS, COMPLETE_LOCATION,
     "Says what the last step did, and what an instruction does. The words call its sources a, b "
     "and c. Then come the descriptors that it uses, and pseudocode for one lane, made from the "
     "definition that runs, under the wave's present MODE. There `_ftz` flushes denormals, `<` "
     "and `>>` are unsigned, a shift's count wraps at the width, a load whose `if` fails gives 0, "
     "and every read sees the registers from before the instruction.",
     NULL},
    {"exec-history", "[STEPS]", run_exec_history, LOOKS, COMPLETE_NOTHING,
     "Draws EXEC over the wave's latest steps. A lane that is off shows the depth of the saved "
     "mask "
     "that will bring it back.",
     NULL},
    {"timeline", "", run_timeline, LOOKS, COMPLETE_NOTHING,
     "Shows where the run stands among its edits, events and divergences.", NULL},
    {"info registers", "[REGISTER]...", run_info_registers, LOOKS, COMPLETE_PLACE,
     "Prints the masks and registers, or every lane of those named.", NULL},
    {"info masks", "", run_info_masks, LOOKS, COMPLETE_NOTHING,
     "Draws EXEC and VCC as lanes, with SCC.", NULL},
    {"info sgprs", "", run_info_sgprs, LOOKS, COMPLETE_NOTHING,
     "Prints the scalar registers in use. The selected instruction's come first.", NULL},
    {"info vgprs", "", run_info_vgprs, LOOKS, COMPLETE_NOTHING,
     "Prints the vector registers in use, and the exports. Lanes that follow a pattern are folded.",
     NULL},
    {"info waves", "", run_info_waves, LOOKS, COMPLETE_NOTHING,
     "Lists the group's waves, and who waits at a barrier.", NULL},
    {"format", "REGISTER|vgprs|sgprs|memory auto|hex|signed|unsigned|f16|f32|f64|bits|mask|next",
     run_format, COMMAND_UNSAVED, COMPLETE_USAGE,
     "Chooses how registers or memory are shown. `f16` shows both halves, the low one first; `f64` "
     "takes the next dword too; `mask` draws a scalar register as lanes.",
     NULL},
    {"unfold", "REGISTER", run_fold, LOOKS, COMPLETE_PLACE,
     "Shows every lane of a vector register among the others.", NULL},
    {"fold", "REGISTER", run_fold, LOOKS, COMPLETE_PLACE,
     "Keeps a vector register to one row, even where there is room for more.", NULL},
    {0},
};

const CommandTable look_commands = {"looking", "Looking at code and registers", commands, NULL};
