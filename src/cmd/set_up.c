// The commands that say what to run: the target, the program, the dispatch and its memory.
#include <ctype.h>
#include <inttypes.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/limits.h"
#include "opening.h"

Target current_target(const Session *session)
{
    return session->program ? session->program->target : session->settings.load.target;
}

static bool command_arch(Call *call)
{
    LoadOptions wanted = call->session->settings.load;
    char *name = call_word(call, "the name");
    bool ok = name && call_end(call) && arch_parse(name, &wanted.target.arch, call->error);
    free(name);
    wanted.arch_given = true;
    return ok && change_target(call, &wanted);
}

bool set_wave_size(Call *call, unsigned size)
{
    LoadOptions wanted = call->session->settings.load;
    wanted.target.wave_size = size;
    wanted.wave_given = true;
    return target_check((Target){current_target(call->session).arch, size}, call->error) &&
           change_target(call, &wanted);
}

static bool refuse_second_program(Call *call)
{
    return fail(call->error, ERROR_INPUT,
                "a case has one program, from `load` or from `asm` and `words`; start another with "
                "`case NAME`");
}

static bool command_load(Call *call)
{
    if (call->session->source.lines.count)
        return refuse_second_program(call);
    char *path = call_path(call, "the file"), *kernel = NULL;
    bool ok = path &&
              (!call_accept(call, "kernel") || (kernel = call_word(call, "the kernel's name"))) &&
              call_end(call) && session_load(call->session, path, kernel, call->error);
    free(path);
    free(kernel);
    return ok;
}

// Takes `text`.
static void add_source_line(Call *call, char *text)
{
    session_drop_program(call->session);
    VEC_PUSH(&call->session->source.lines, (Statement){text, call->origin});
}

// A slip at the prompt is refused at once, unless a later line might make sense of it.
static bool command_asm(Call *call)
{
    Session *session = call->session;
    ProgramSource *source = &session->source;
    if (source->path)
        return refuse_second_program(call);
    const char *text = call_take_rest(call);
    Error earlier;
    bool check = !call->origin.file && session->settings.load.arch_given && *text != '.' &&
                 !strcasestr(text, "branch") && !strcasestr(text, "s_call") && !strchr(text, '@') &&
                 (!source->lines.count || session_make_program(session, &earlier));
    bool had_assembly = source->has_assembly;
    add_source_line(call, alloc_string(text));
    source->has_assembly = true;
    if (!check || session_make_program(session, call->error))
        return true;
    free(source->lines.items[--source->lines.count].text);
    source->has_assembly = had_assembly;
    return false;
}

static bool take_word(Call *call, uint32_t *word)
{
    const char *start = call->rest;
    bool binary = start[0] == '0' && tolower((unsigned char)start[1]) == 'b';
    bool hex = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    char *end;
    uint64_t value = strtoull(start + 2 * binary, &end, binary ? 2 : hex ? 16 : 10);
    int length = (int)strcspn(start, " \t,");
    if (!isdigit((unsigned char)*start) || end != start + length || value > UINT32_MAX)
        return fail(call->error, ERROR_INPUT, "'%.*s' is no 32-bit word; write them as 0xBF810000",
                    MIN(length, 40), start);
    *word = value;
    call->rest = end;
    call_accept_sign(call, ",");
    return true;
}

static bool command_words(Call *call)
{
    ProgramSource *source = &call->session->source;
    if (source->path)
        return refuse_second_program(call);
    size_t before = source->words.count;
    Text line = {0};
    bool ok = !call_at_end(call) || call_usage(call, "a word is missing");
    for (uint32_t word = 0; ok && !call_at_end(call) && (ok = take_word(call, &word));) {
        text_printf(&line, "%s0x%08X", line.length ? ", " : ".long ", word);
        VEC_APPEND(&source->words, &word, sizeof word);
        if (source->words.count > LIMIT_CODE_BYTES)
            ok = fail(call->error, ERROR_INPUT, "the program is longer than %d MiB",
                      (int)(LIMIT_CODE_BYTES / MIB));
    }
    if (ok)
        add_source_line(call, text_take(&line));
    else
        source->words.count = before;
    text_free(&line);
    return ok;
}

static bool command_stage(Call *call)
{
    Stage stage;
    char *name = call_word(call, "the stage");
    bool ok = name && call_end(call) && stage_parse(name, &stage, call->error);
    free(name);
    return ok && change_stage(call, stage);
}

static bool take_extent(Call *call, const char *what, uint64_t most, uint32_t extent[3])
{
    uint64_t sizes[3] = {1, 1, 1};
    for (int axis = 0; axis < 3 && (!axis || !call_at_end(call)); axis++) {
        if (!call_integer(call, what, 1, MIN(most, UINT32_MAX), &sizes[axis]))
            return false;
        call_accept_sign(call, ",");
    }
    if (sizes[0] * sizes[1] > most / sizes[2])
        return fail(call->error, ERROR_INPUT, "%s can be at most %" PRIu64 " in all", what, most);
    if (!call_end(call))
        return false;
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = sizes[axis];
    return true;
}

static bool command_groups(Call *call)
{
    return take_extent(call, "the number of groups", LIMIT_GROUPS, call->session->launch.groups);
}

static bool command_threads(Call *call)
{
    return take_extent(call, "the number of threads", LIMIT_THREADS, call->session->launch.threads);
}

static bool take_size(Call *call, uint64_t most, uint32_t *size)
{
    uint64_t bytes;
    if (!call_integer(call, "the size in bytes", 0, most, &bytes) || !call_end(call))
        return false;
    *size = bytes;
    return true;
}

static bool command_lds(Call *call)
{
    return take_size(call, LIMIT_LDS_BYTES, &call->session->launch.lds_bytes);
}

static bool take_bits(Call *call, const char *what, unsigned width, uint64_t *bits)
{
    Number number;
    return call_number(call, what, &number) &&
           (width < 64 || number.kind != KIND_FLOAT || call_usage(call, "%s is no float", what)) &&
           number_encode(number, VIEW_NONE, width, bits, call->error);
}

typedef struct {
    uint64_t size, address, fill;
    bool has_address;
    Bytes contents;
} BufferRequest;

static bool take_buffer_file(Call *call, BufferRequest *request)
{
    char *path = call_path(call, "the file");
    request->contents.count = 0;
    bool ok = path && file_read(path, request->size, &request->contents, call->error);
    free(path);
    return ok;
}

static bool take_buffer_request(Call *call, BufferRequest *request)
{
    bool ok = call_integer(call, "the size in bytes", 0, LIMIT_BUFFER_BYTES, &request->size);
    while (ok && !call_at_end(call)) {
        if (call_accept(call, "at"))
            ok = request->has_address = take_bits(call, "the address", 64, &request->address);
        else if (call_accept(call, "fill"))
            ok = take_bits(call, "the fill", 32, &request->fill);
        else
            ok = call_accept(call, "from") ? take_buffer_file(call, request) : call_end(call);
    }
    return ok;
}

char *call_buffer_name(Call *call)
{
    char *name = call_word(call, "the name");
    if (!name)
        return NULL;
    size_t length = word_length(name);
    if (!length || length > 255 || name[length] || strchr(name, '-') ||
        isdigit((unsigned char)*name))
        call_usage(call, "a buffer's name is a letter or '_', then letters, digits and '_'");
    else if (!strcasecmp(name, "lds"))
        fail(call->error, ERROR_INPUT, "'lds' means the group's LDS; choose another name");
    else
        return name;
    free(name);
    return NULL;
}

static bool command_buffer(Call *call)
{
    Launch *launch = &call->session->launch;
    BufferRequest request = {0};
    const Buffer *buffer = NULL;
    char *name = call_buffer_name(call);
    if (name && take_buffer_request(call, &request))
        buffer = launch_add_buffer(launch, name, request.size,
                                   request.has_address ? &request.address : NULL, request.fill,
                                   call->error);
    if (buffer && request.contents.count)
        launch_write(launch, buffer->address, request.contents.items, request.contents.count);
    VEC_FREE(&request.contents);
    free(name);
    return buffer;
}

static bool take_argument_value(Call *call, View view, Bytes *value)
{
    Names names = session_names(call->session);
    Scope scope = {.launch = names.launch, .lane = NO_LANE};
    ValueList values;
    if (!values_parse(&call->rest, &names, &values, call->error))
        return false;
    bool ok = true;
    VEC_EACH (item, &values.items) {
        Number number = number_of_integer(0);
        uint64_t bits = 0;
        if (item->kind == EXPR_VSHARP)
            ok = fail(call->error, ERROR_INPUT, "pass a buffer as `arg &NAME`");
        ok = ok && (item->kind == EXPR_SKIP || expr_evaluate(item, &scope, &number, call->error)) &&
             number_encode(number, view, 0, &bits, call->error);
        VEC_APPEND(value, &bits, view_bytes(view));
    }
    values_free(&values);
    return ok;
}

bool call_typed_values(Call *call, View *view, Bytes *bytes)
{
    size_t length = call_at_end(call) ? 0 : word_length(call->rest);
    *view = view_find(call->rest, length);
    if (!*view)
        return call_usage(
            call,
            "a value needs a type before it, one of u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64");
    call->rest += length;
    return take_argument_value(call, *view, bytes);
}

static bool take_argument(Call *call, Argument *argument)
{
    if (call_accept(call, "local"))
        return take_size(call, LIMIT_LDS_BYTES, &argument->local_bytes);
    if (*call->rest == '&')
        return take_argument_value(call, VIEW_U64, &argument->value);
    View view;
    return call_typed_values(call, &view, &argument->value);
}

static bool command_arg(Call *call)
{
    Argument argument = {.file = call->origin.file, .line = call->origin.line};
    if (!take_argument(call, &argument) || !call_end(call)) {
        VEC_FREE(&argument.value);
        return false;
    }
    VEC_PUSH(&call->session->launch.arguments, argument);
    return true;
}

static const Command commands[] = {
    {"arch", "gfx700 | gfx1013 | gfx1030 | ps4 | ps4pro | ps5", command_arch, 0, COMPLETE_USAGE,
     "Chooses the guest processor. `ps4` is gfx700, `ps4pro` adds instructions to that, and `ps5` "
     "is "
     "gfx1013. A program that is loaded already is loaded again. "
     "The default for `asm` and `words` is gfx1030. For the wave's size, see `wave`.",
     NULL},
    {"load", "FILE [kernel NAME]", command_load, COMMAND_SET_UP, COMPLETE_FILE,
     "Loads the program. The file is a dump, a capture, a listing, raw machine code, hex, assembly "
     "(.s), OpenCL C (.cl) or an AMDGPU ELF code object; wavestep-input(7) lists them. A code "
     "object brings its own target, mode, LDS and scratch sizes and entry state. NAME picks a "
     "kernel or a label, or one of the programs in a log or in C++ source.",
     NULL},
    {"asm", "ASSEMBLY", command_asm, COMMAND_SET_UP | COMMAND_RAW, COMPLETE_OPCODE,
     "Appends a line of assembly to the program. The lines of a case are one source file for "
     "llvm-mc, so labels reach across them.",
     NULL},
    {"words", "WORD...", command_words, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Appends machine code to the program. A program of only `words` needs no LLVM.", NULL},
    {"stage", "compute | vertex | pixel | local | export | hull | domain | geometry | merged",
     command_stage, 0, COMPLETE_USAGE,
     "Says what kind of shader it is. The default is what a dump's name or code shows, or else "
     "`compute`. Like `arch` and `wave`, it can be typed at any step, and goes back to step 0; a "
     "dump's state is then invented anew.",
     NULL},
    {"groups", "X [Y [Z]]", command_groups, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Sets the number of workgroups. The default is one.", NULL},
    {"threads", "X [Y [Z]]", command_threads, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Sets the number of threads in each group. The default is one full wave.", NULL},
    {"lds", "BYTES", command_lds, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Sets the size of a group's LDS. It is for a program that doesn't state it; the default is "
     "65536.",
     NULL},
    {"buffer", "NAME BYTES [at ADDRESS] [fill U32] [from FILE]", command_buffer, COMMAND_SET_UP,
     COMPLETE_FILE,
     "Makes guest memory. It is zeroed, or filled with a dword, and then given the file's bytes. "
     "An address that isn't given is a multiple of 256, with a gap after the buffer before. Only "
     "the low 48 bits of an address count.",
     NULL},
    {"arg", "&NAME | TYPE VALUE | TYPE {VALUE, ...} | local BYTES", command_arg, COMMAND_SET_UP,
     COMPLETE_PLACE,
     "Gives a code object's next explicit argument. It must match the parameter's size, not its "
     "type. `local` gives a share of LDS, which starts at a multiple of 128.",
     NULL},
    {0},
};

const CommandTable set_up_commands = {"set-up", "Setting up a case", commands, NULL};
