// A trace's header: the program and its launch, with nothing left to a loader.
#include "base/bits.h"
#include "base/limits.h"
#include "image/texture.h"
#include "reader.h"
#include "trace/trace.h"

enum { TSHARP_BYTES = sizeof((Buffer){0}.tsharp) };

static json_t *json_of_name(const char *name)
{
    Text printable = {0};
    text_add_printable(&printable, name);
    json_t *string = json_string(text_string(&printable));
    text_free(&printable);
    return string;
}

static json_t *json_of_buffer(Arch arch, const Buffer *buffer)
{
    static const uint32_t no_image[COUNT_OF(buffer->tsharp)];
    json_t *object = json_pack("{s:o, s:o, s:I}", "name", json_of_name(buffer->name), "address",
                               json_of_number(buffer->address), "size", (json_int_t)buffer->size);
    if (buffer->fill)
        json_object_set_new(object, "fill", json_of_number(buffer->fill));
    if (buffer->kind != BUFFER_USER)
        json_object_set_new(object, "kind",
                            json_string(buffer->kind == BUFFER_SCRATCH ? "scratch" : "system"));
    if (memcmp(buffer->tsharp, no_image, sizeof no_image) != 0)
        json_object_set_new(object, "image",
                            json_of_bytes((const uint8_t *)buffer->tsharp, sizeof buffer->tsharp));
    Texture texture;
    if (!buffer->in_rows && texture_decode(&texture, arch, buffer->tsharp, &(Error){0}) &&
        texture.levels && texture.tiling.tiled)
        json_object_set_new(object, "tiled", json_true());
    return object;
}

json_t *header_json(const Launch *launch, const char *source)
{
    const Program *program = launch->program;
    json_t *buffers = json_array(), *labels = json_object();
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->kind != BUFFER_CODE)
            json_array_append_new(buffers, json_of_buffer(launch->program->target.arch, buffer));
    VEC_EACH (symbol, &program->symbols) {
        json_t *name = json_of_name(symbol->name);
        json_object_set_new(labels, json_string_value(name), json_of_number(symbol->pc));
        json_decref(name);
    }
    return json_pack(
        "{s:i, s:s, s:s, s:i, s:s, s:o, s:o, s:i, s:i, s:o, s:o, s:i, s:i, s:o, s:o, s:o, s:o}",
        "wtrace", TRACE_VERSION, "recorded_by", source, "arch", arch_name(program->target.arch),
        "wave_size", program->target.wave_size, "stage", stage_name(launch->stage), "groups",
        json_of_triple(launch->groups), "threads", json_of_triple(launch->threads), "lds_bytes",
        launch->lds_bytes, "first_shared_vgpr", launch->first_shared_vgpr, "buffers", buffers,
        "code_address", json_of_number(program->address), "text_start", program->code_start,
        "text_size", program->code_size, "entry", json_of_number(program->entry), "labels", labels,
        "code", json_of_bytes(program->image.items, program->image.count), "comment",
        json_string("see wavestep-trace(5)"));
}

static bool read_labels(json_t *labels, Program *program, Error *error)
{
    if (labels && !json_is_object(labels))
        return fail(error, ERROR_INPUT, "\"labels\" must be an object");
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        uint64_t pc;
        if (!parse_number(json_string_value(json_object_iter_value(at)), "a label's pc", &pc,
                          error))
            return false;
        if (pc <= program->code_size)
            VEC_PUSH(&program->symbols, (Symbol){alloc_string(json_object_iter_key(at)), pc});
    }
    program_sort_symbols(program);
    return true;
}

static bool place_code(json_t *header, Program *program, Error *error)
{
    const char *address = NULL, *entry = "0";
    json_int_t start = 0, size = -1, total = (json_int_t)program->image.count;
    json_t *labels = NULL;
    json_error_t problem;
    uint64_t pc;
    if (json_unpack_ex(header, &problem, 0, "{s?s, s?s, s?I, s?I, s?o}", "code_address", &address,
                       "entry", &entry, "text_start", &start, "text_size", &size, "labels",
                       &labels))
        return fail(error, ERROR_INPUT, "in the header: %s", problem.text);
    if ((address && !parse_number(address, "\"code_address\"", &program->address, error)) ||
        !parse_number(entry, "\"entry\"", &pc, error))
        return false;
    if (total > (json_int_t)LIMIT_CODE_BYTES)
        return fail(error, ERROR_INPUT, "the code is longer than the limit of %u MiB",
                    (unsigned)(LIMIT_CODE_BYTES / MIB));
    size = size < 0 && start >= 0 ? total - start : size;
    if (start < 0 || size < 0 || size > total - start || pc >= (uint64_t)size ||
        (program->address | start | pc) % 4)
        return fail(error, ERROR_INPUT,
                    "the entry and the text must lie within \"code\", at multiples of 4");
    program->code_start = start;
    program->code_size = size;
    program->entry = pc;
    return read_labels(labels, program, error);
}

Program *header_program(Reader *reader, Error *error)
{
    // clang-format off
    static const char *const members[] = {
        "wtrace", "recorded_by", "arch", "wave_size", "code", "code_address", "text_start",
        "text_size", "entry", "labels", "stage", "groups", "threads", "lds_bytes",
        "first_shared_vgpr", "buffers", "registers", "memory", "lds", "gds", NULL,
    };
    // clang-format on
    Bytes code = {0};
    bool ok =
        check_members(reader->header, "the header", members, error) &&
        parse_bytes(json_object_get(reader->header, "code"), "the header's \"code\"", &code, error);
    Program *program = program_from_code(reader->registers.target, code.items, code.count);
    VEC_FREE(&code);
    if (ok && place_code(reader->header, program, error))
        return program;
    program_free(program);
    reader_locate(reader, error);
    return NULL;
}

Program *trace_program(const char *path, Error *error)
{
    Reader reader;
    Program *program = reader_open(&reader, path, error) ? header_program(&reader, error) : NULL;
    reader_close(&reader);
    return program;
}

// Until the launch has been prepared, every buffer must pass for the user's.
static bool add_buffer(json_t *object, Launch *launch, Words *kinds, Error *error)
{
    static const char *const members[] = {"name", "address", "size",  "fill",
                                          "kind", "image",   "tiled", NULL};
    const char *name = NULL, *address_text, *fill_text = "0", *kind = "user";
    json_int_t size;
    json_t *image = NULL;
    int tiled = false;
    json_error_t problem;
    uint64_t address, fill;
    if (!check_members(object, "a buffer", members, error))
        return false;
    if (json_unpack_ex(object, &problem, 0, "{s?s, s:s, s:I, s?s, s?s, s?o, s?b}", "name", &name,
                       "address", &address_text, "size", &size, "fill", &fill_text, "kind", &kind,
                       "image", &image, "tiled", &tiled))
        return fail(error, ERROR_INPUT, "in one of \"buffers\": %s", problem.text);
    bool system = !strcmp(kind, "system"), scratch = !strcmp(kind, "scratch");
    if (!system && !scratch && strcmp(kind, "user") != 0)
        return fail(error, ERROR_INPUT,
                    "a buffer's \"kind\" is \"user\", \"system\" or \"scratch\"");
    // The user may have taken a name that the launch has too, such as "queue".
    bool hidden = name && (system || scratch) && launch_find_buffer(launch, name);
    char *own_name = name && !hidden
                         ? alloc_string(name)
                         : alloc_printf("%s%zu", name ?: "buffer", launch->buffers.count);
    Bytes tsharp = {0};
    bool ok = parse_number(address_text, "a buffer's \"address\"", &address, error) &&
              parse_number(fill_text, "a buffer's \"fill\"", &fill, error) &&
              (!image || parse_bytes(image, "a buffer's \"image\"", &tsharp, error)) &&
              ((fill <= UINT32_MAX && (!image || tsharp.count == TSHARP_BYTES)) ||
               fail(error, ERROR_INPUT,
                    "a buffer's \"fill\" is a dword, and its \"image\" %d bytes", TSHARP_BYTES)) &&
              launch_add_buffer(launch, own_name, size, &address, fill, error);
    if (ok && tsharp.count) {
        memcpy(VEC_LAST(&launch->buffers).tsharp, tsharp.items, TSHARP_BYTES);
        VEC_LAST(&launch->buffers).in_rows = !tiled;
    }
    VEC_PUSH(kinds, scratch ? BUFFER_SCRATCH : system ? BUFFER_SYSTEM : BUFFER_USER);
    VEC_FREE(&tsharp);
    free(own_name);
    return ok;
}

// The trace's own scratch takes the place of any that a bare program is given.
static void settle_buffers(Launch *launch, const Words *kinds)
{
    unsigned lanes = launch_waves_per_group(launch) * launch->program->target.wave_size;
    for (size_t i = 0; i < kinds->count; i++) {
        Buffer *buffer = &launch->buffers.items[i];
        buffer->kind = kinds->items[i];
        if (buffer->kind != BUFFER_SCRATCH)
            continue;
        if (VEC_LAST(&launch->buffers).kind == BUFFER_SCRATCH &&
            launch->buffers.count > kinds->count)
            free(launch->buffers.items[--launch->buffers.count].name);
        launch->scratch_bytes = buffer->size / lanes;
        launch->entry.scratch_address = buffer->address;
    }
}

static bool read_launch(json_t *header, const Program *program, Launch *launch, Error *error)
{
    const char *stage = "compute";
    json_t *groups = NULL, *threads = NULL, *buffers = NULL;
    json_int_t lds = LIMIT_LDS_BYTES, shared = 0;
    json_error_t problem;
    if (json_unpack_ex(header, &problem, 0, "{s?s, s?o, s?o, s?I, s?I, s?o}", "stage", &stage,
                       "groups", &groups, "threads", &threads, "lds_bytes", &lds,
                       "first_shared_vgpr", &shared, "buffers", &buffers))
        return fail(error, ERROR_INPUT, "in the header: %s", problem.text);
    if (lds < 0 || lds > LIMIT_LDS_BYTES || shared < 0 || shared > VGPR_COUNT ||
        (buffers && !json_is_array(buffers)))
        return fail(
            error, ERROR_INPUT,
            "the header's \"lds_bytes\", \"first_shared_vgpr\" or \"buffers\" is out of range");
    if (threads)
        launch->threads[1] = launch->threads[2] = 1;
    bool ok = stage_parse(stage, &launch->stage, error) &&
              (!groups || unpack_triple(groups, "groups", launch->groups, error)) &&
              (!threads || unpack_triple(threads, "threads", launch->threads, error));
    // The other stages differ from a vertex wave only in their entry state, which the trace gives.
    if (launch->stage > STAGE_PIXEL)
        launch->stage = STAGE_VERTEX;
    launch->stage_given = true;
    launch->lds_bytes = lds;

    Words kinds = {0};
    for (size_t i = 0; ok && i < json_array_size(buffers); i++)
        ok = add_buffer(json_array_get(buffers, i), launch, &kinds, error);
    ok = ok && launch_prepare(launch, program, error);
    if (ok)
        settle_buffers(launch, &kinds);
    launch->first_shared_vgpr = program->target.wave_size == 64 ? shared : 0;
    VEC_FREE(&kinds);
    return ok;
}

bool header_launch(Reader *reader, const Program *program, Launch *launch, Error *error)
{
    return (state_from_json(reader->header, &reader->registers, &reader->line.state, error) &&
            read_launch(reader->header, program, launch, error)) ||
           reader_locate(reader, error);
}
