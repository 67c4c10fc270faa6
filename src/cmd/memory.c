// The commands that look through memory and the program: `x`, `dump`, `locate`, `search` and
// `info`.
#include <inttypes.h>
#include <regex.h>
#include <strings.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/progress.h"
#include "commands.h"
#include "opening.h"
#include "view/pages.h"

enum { MOST_FOUND = 100, MOST_EXAMINED = 1 << 20 };

static uint64_t elements_from(const Place *place, const Launch *launch)
{
    uint64_t start;
    Place bytes = {{place->at.in, place->at.first, 0}, VIEW_U8, NO_LANE};
    uint64_t size = place_extent(&bytes, launch, &start);
    return (size - MIN(size, (place->at.first - start) & ADDRESS_MASK)) / view_bytes(place->view);
}

// A buffer's name with no element, or `lds` or `gds`.
static bool accept_whole(Call *call, View view, Place *place)
{
    size_t length = call_at_end(call) ? 0 : word_length(call->rest);
    if (call->rest[length] == '.')
        return false;
    char *name = alloc_printf("%.*s", (int)length, call->rest);
    const Buffer *buffer = launch_find_buffer(&call->session->launch, name);
    bool lds = !strcasecmp(name, "lds"), found = buffer || lds || !strcasecmp(name, "gds");
    *place = (Place){{buffer ? IN_MEMORY
                      : lds  ? IN_LDS
                             : IN_GDS,
                      buffer ? buffer->address : 0, 0},
                     view,
                     NO_LANE};
    call->rest += found ? length : 0;
    free(name);
    return found;
}

bool call_region(Call *call, Place *place, uint64_t *count)
{
    const Launch *launch = &call->session->launch;
    *count = 1;
    if (accept_whole(call, VIEW_U8, place)) {
        if (elements_from(place, launch) % 4 == 0)
            place->view = VIEW_U32;
        *count = elements_from(place, launch);
        return true;
    }
    if (!call_place(call, place))
        return false;
    return !place_is_memory(place) || !call_accept_sign(call, "@") ||
           call_integer(call, "the count", 1, elements_from(place, launch), count);
}

static bool take_memory_region(Call *call, Place *place, uint64_t *count)
{
    return call_region(call, place, count) &&
           (place_is_memory(place) || call_usage(call, "this is for memory, not registers"));
}

static const uint8_t *bytes_at(const Machine *machine, const Place *place)
{
    size_t size;
    return machine_bytes(machine, place->at, &size);
}

// ---- x

typedef struct {
    uint64_t count;
    View view; // VIEW_NONE to take the place's, or else dwords
    char format;
} Examination;

// "/16f32", or gdb's letters, as in "/16xb".
static bool take_examination(Call *call, Examination *how)
{
    static const char sizes[] = "bhwg";
    static const View size_views[] = {VIEW_U8, VIEW_U16, VIEW_U32, VIEW_U64};
    *how = (Examination){.count = 16};
    if (!call_accept_sign(call, "/"))
        return true;
    char *letters;
    uint64_t count = strtoull(call->rest, &letters, 10);
    if (letters > call->rest && (!(how->count = count) || count > MOST_EXAMINED))
        return call_usage(call, "the count is 1 to %d", MOST_EXAMINED);
    call->rest = letters + word_length(letters);
    how->view = view_find(letters, call->rest - letters);
    for (const char *letter = how->view ? call->rest : letters; letter < call->rest; letter++) {
        if (strchr(sizes, *letter))
            how->view = size_views[strchr(sizes, *letter) - sizes];
        else if (strchr("xdufti", *letter))
            how->format = *letter;
        else
            return call_usage(
                call, "the format is a type such as f32, or one of x d u f t i and one of b h w g");
    }
    if (!how->format && strchr(sizes, call->rest[-1]))
        how->format = 'x';
    return true;
}

static bool take_start(Call *call, Examination *how, Place *place)
{
    Names names = session_names(call->session);
    Scope scope = session_scope(call->session);
    if (call_at_end(call))
        return call_usage(call, "where to look is missing");
    if (!accept_whole(call, VIEW_NONE, place)) {
        Expr *expr = expr_parse(&call->rest, &names, call->error);
        Number address = {0};
        bool is_element = expr && expr->kind == EXPR_PLACE && place_is_memory(&expr->place);
        bool ok = is_element ? expr_locate(expr, &scope, place, call->error)
                             : expr && expr_evaluate(expr, &scope, &address, call->error);
        expr_free(expr);
        if (!ok)
            return false;
        if (!is_element)
            *place = (Place){{IN_MEMORY, address.bits, 0}, VIEW_NONE, NO_LANE};
    }
    if (!how->view && !place->view && !how->format)
        how->format = 'x';
    place->view = how->view ? how->view : place->view ? place->view : VIEW_U32;
    how->count = MIN(how->count, elements_from(place, names.launch));
    return how->count || fail(call->error, ERROR_INPUT,
                              "there is no %s at 0x%" PRIX64 "; `info memory` lists memory",
                              view_name(place->view), place->at.first);
}

static void add_row_heading(Call *call, const Place *place)
{
    Text name = {0};
    uint64_t start;
    place_extent(place, &call->session->launch, &start);
    Place first = *place;
    if ((place->at.first - start) % view_bytes(place->view))
        first.view = VIEW_U8;
    place_name(&first, &call->session->launch, &name);
    styled_printf(call->out, ROLE_ADDRESS, "%-16s", name.chars);
    text_free(&name);
}

static bool command_x(Call *call)
{
    Examination how;
    Place place;
    if (!take_examination(call, &how))
        return false;
    if (how.format == 'i')
        return print_instructions(call, how.count);
    if (!take_start(call, &how, &place) || !call_end(call))
        return false;
    const Machine *device = session_gpu_here(call->session);
    const uint8_t *bytes = bytes_at(call->session->machine, &place);
    const uint8_t *other = device ? bytes_at(device, &place) : bytes;
    unsigned size = view_bytes(place.view),
             per_row = how.format == 't' ? MAX(4 / size, 1) : MIN(16 / size, 8);
    Text text = {0};
    for (uint64_t i = 0; i < how.count; i++, place.at.first += size) {
        if (i % per_row == 0) {
            styled_finish(call->out);
            add_row_heading(call, &place);
        }
        uint64_t bits = 0;
        memcpy(&bits, bytes + i * size, size);
        text_truncate(&text, 0);
        add_formatted(&text, bits, place.view, 8 * size, how.format);
        bool differs = memcmp(bytes + i * size, other + i * size, size) != 0;
        styled_printf(call->out, differs ? ROLE_DIFFERS : ROLE_NUMBER, " %*s%s",
                      (int)(size == 8 ? 24 : 56 / per_row) - 1 - differs, text.chars,
                      differs ? "!" : "");
    }
    text_free(&text);
    return true;
}

static bool command_dump(Call *call)
{
    Place place;
    uint64_t count;
    char *path = take_memory_region(call, &place, &count) ? call_path(call, "the file") : NULL;
    if (!path)
        return false;
    uint64_t size = count * view_bytes(place.view);
    bool ok = call_end(call) &&
              file_write(path, bytes_at(call->session->machine, &place), size, call->error);
    if (ok)
        styled_printf(call->out, ROLE_PLAIN, "Wrote %" PRIu64 " bytes to %s.\n", size, path);
    free(path);
    return ok;
}

// ---- Searching.

typedef struct {
    Call *call;
    Number value;
    uint64_t found;
} Finder;

static bool find_in(Finder *finder, Place place, uint64_t count)
{
    Call *call = finder->call;
    if (place.view == VIEW_U32 && finder->value.kind == KIND_FLOAT)
        place.view = VIEW_F32;
    uint64_t wanted;
    if (!number_encode(finder->value, place.view, 0, &wanted, call->error))
        return false;
    const uint8_t *bytes = bytes_at(call->session->machine, &place);
    unsigned size = view_bytes(place.view);
    for (uint64_t i = 0; i < count; i++, place.at.first += size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + i * size, size);
        if (i % 65536 == 0 && !progress_tick("searching", i, count, call->error))
            return false;
        if (number_matches(bits, wanted, place.view, (Tolerance){0}) &&
            finder->found++ < MOST_FOUND) {
            add_row_heading(call, &place);
            styled_end_line(call->out);
        }
    }
    return true;
}

static bool find_everywhere(Finder *finder)
{
    const Launch *launch = &finder->call->session->launch;
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->kind == BUFFER_USER &&
            !find_in(finder, (Place){{IN_MEMORY, buffer->address, 0}, VIEW_U32, NO_LANE},
                     buffer->size / 4))
            return false;
    return find_in(finder, (Place){{IN_LDS, 0, 0}, VIEW_U32, NO_LANE}, launch->lds_bytes / 4);
}

static void add_total(Styled *out, uint64_t found)
{
    styled_printf(out, ROLE_DIM, "%" PRIu64 " found", found);
    if (found > MOST_FOUND)
        styled_printf(out, ROLE_DIM, ", of which these are the first %d", MOST_FOUND);
}

static bool command_locate(Call *call)
{
    Finder finder = {.call = call};
    Place place;
    uint64_t count;
    if (!call_number(call, "the value", &finder.value))
        return false;
    bool ok = call_accept(call, "in")
                  ? take_memory_region(call, &place, &count) && find_in(&finder, place, count)
                  : call_end(call) && find_everywhere(&finder);
    if (ok)
        add_total(call->out, finder.found);
    return ok;
}

static bool command_search(Call *call)
{
    Viewer *viewer = console_viewer(call->console); // whose code has the patches
    regex_t pattern;
    if (call_at_end(call))
        return call_usage(call, "the pattern is missing");
    if (!viewer_update(viewer, call->error))
        return false;
    if (regcomp(&pattern, call_take_rest(call), REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return call_usage(call, "that is no extended regular expression; write \\[ for a bracket");
    const Disassembly *code = &viewer->code;
    size_t count = code->outline.entries.count;
    uint64_t found = 0;
    Text text = {0};
    bool ok = true;
    for (size_t i = 0; i < count && (ok = progress_tick("searching", i, count, call->error)); i++) {
        const OutlineEntry *entry = &code->outline.entries.items[i];
        Inst inst;
        disassembly_decode(code, entry, &inst);
        text_truncate(&text, 0);
        isa_print(code->target, &inst, &text);
        if (!regexec(&pattern, text_string(&text), 0, NULL, 0) && found++ < MOST_FOUND) {
            add_instruction(call->session, code->address + entry->offset, call->out);
            styled_end_line(call->out);
        }
    }
    add_total(call->out, found);
    text_free(&text);
    regfree(&pattern);
    return ok;
}

// ---- info

static bool command_info_memory(Call *call)
{
    const Launch *launch = &call->session->launch;
    Viewer *viewer = console_viewer(call->console);
    if (!viewer_update(viewer, call->error))
        return false;
    styled_printf(call->out, ROLE_HEADING, "%-12s %-14s %10s\n", "name", "address", "bytes");
    VEC_EACH (buffer, &launch->buffers) {
        styled_printf(call->out, buffer->kind == BUFFER_USER ? ROLE_PLAIN : ROLE_DIM,
                      "%-12s 0x%-12" PRIX64 " %10" PRIu64, buffer->name, buffer->address,
                      buffer->size);
        render_buffer_use(viewer, buffer->name, call->out);
        styled_end_line(call->out);
    }
    if (viewer_shows_lds(viewer))
        styled_printf(call->out, ROLE_DIM, "%-27s %10u\n", "lds", launch->lds_bytes);
    return true;
}

static bool command_info_program(Call *call)
{
    const Session *session = call->session;
    const Launch *launch = &session->launch;
    const Program *program = session->program;
    styled_printf(call->out, ROLE_PLAIN,
                  "%s: %u bytes of %s code, wave%u, %s stage\n"
                  "groups %u %u %u, threads %u %u %u, LDS %u bytes, scratch %u bytes a lane\n"
                  "lowered with float %s, masks %s\n",
                  program->kernel        ? kernel_name(program->kernel)
                  : session->source.path ? session->source.path
                                         : "program",
                  program->code_size, arch_name(program->target.arch), program->target.wave_size,
                  stage_name(launch->stage), launch->groups[0], launch->groups[1],
                  launch->groups[2], launch->threads[0], launch->threads[1], launch->threads[2],
                  launch->lds_bytes, launch->scratch_bytes,
                  float_lowering_names[session->settings.lowering.floats],
                  mask_lowering_names[session->settings.lowering.masks]);
    if (session->source.path && !program->kernel)
        add_conclusion(session, call->out);
    console_print_position(call->console, call->out);
    return true;
}

static bool command_info_labels(Call *call)
{
    const Program *program = call->session->program;
    if (!program->symbols.count)
        styled_add(call->out, ROLE_DIM, "The program has no labels.\n");
    VEC_EACH (symbol, &program->symbols) {
        add_instruction(call->session, program_address(program, symbol->pc), call->out);
        styled_end_line(call->out);
    }
    return true;
}

static bool command_info_events(Call *call)
{
    static const char *const names[] = {
        [EVENT_MESSAGE] = "message",
        [EVENT_MESSAGE_DATA] = "message data",
        [EVENT_TRAP] = "trap",
        [EVENT_HALT] = "halt",
        [EVENT_TRACE_DATA] = "trace data",
        [EVENT_GWS] = "wave sync",
    };
    const Machine *machine = call->session->machine;
    if (!machine->events.count)
        styled_add(call->out, ROLE_DIM, "No messages, traps or other events so far.\n");
    VEC_EACH (event, &machine->events) {
        styled_link(call->out, LINK_STEP, (int64_t)event->step);
        styled_printf(call->out, ROLE_PLAIN, "step %" PRIu64 ", wave %u, %s 0x%X, ", event->step,
                      event->wave, event->kind < COUNT_OF(names) ? names[event->kind] : "event",
                      event->value);
        add_instruction_at(call->session, event->address, event->step, call->out);
        styled_end_line(call->out);
    }
    return true;
}

enum { INFORMS = COMMAND_STARTS | COMMAND_UNSAVED };

static const Command commands[] = {
    {"x", "[/COUNT[FORMAT]] BUFFER | ELEMENT | ADDRESS", command_x, COMMAND_STARTS, COMPLETE_PLACE,
     "Shows memory, LDS or GDS. The format is a type, as in `x/8f32 out`, or gdb's letters, as in "
     "`x/16xb s[4:5]`; `x/4i pc` lists instructions. After `gpu`, a `!` marks each value that "
     "differs on the device.",
     NULL},
    {"dump", "BUFFER | ELEMENT@COUNT FILE", command_dump, COMMAND_STARTS | COMMAND_TRUSTED,
     COMPLETE_PLACE, "Writes the bytes of memory, LDS or GDS to a file.", NULL},
    {"locate", "VALUE [in BUFFER | ELEMENT@COUNT]", command_locate, COMMAND_STARTS, COMPLETE_PLACE,
     "Lists where a value is in memory. It looks at each dword of the buffers and LDS, or at the "
     "elements given. `locate nan` finds every NaN.",
     NULL},
    {"search", "PATTERN", command_search, COMMAND_STARTS | COMMAND_RAW, COMPLETE_OPCODE,
     "Lists the instructions that match a regular expression.", NULL},
    {"info memory", "", command_info_memory, INFORMS, COMPLETE_NOTHING,
     "Lists guest memory. Of an invented buffer it says what leads to it, and which instructions "
     "use it.",
     NULL},
    {"info program", "", command_info_program, INFORMS, COMPLETE_NOTHING,
     "Sums up the program, the dispatch and where the run is.", NULL},
    {"info labels", "", command_info_labels, INFORMS, COMPLETE_NOTHING,
     "Lists the program's labels and functions.", NULL},
    {"info events", "", command_info_events, INFORMS, COMPLETE_NOTHING,
     "Lists the messages and traps so far.", NULL},
    {0},
};

const CommandTable memory_commands = {"memory", "Memory and the program", commands, NULL};
