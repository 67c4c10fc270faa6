// The commands that take a SPIR-V module from a file, bind it and run it.
#include "debug/module.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/bits.h"
#include "base/limits.h"
#include "commands.h"

static Module *call_module(Call *call)
{
    if (!call->session->module)
        fail(call->error, ERROR_INPUT, "there is no module; give one first, with `module FILE`");
    return call->session->module;
}

static bool command_module(Call *call)
{
    char *path = call_path(call, "the file"), *entry = NULL;
    uint64_t subgroup_size = 0;
    bool ok = path;
    while (ok && !call_at_end(call)) {
        if (call_accept(call, "entry")) {
            free(entry);
            ok = (entry = call_word(call, "the entry point"));
        } else if (call_accept(call, "subgroup")) {
            ok = call_integer(call, "the subgroup size", 1, 128, &subgroup_size) &&
                 (__builtin_popcountll(subgroup_size) == 1 ||
                  call_usage(call, "a subgroup's size is a power of two"));
        } else {
            ok = call_end(call);
        }
    }
    // The script's bindings then serve the module that --against names.
    const char *against = call->origin.file ? call->console->settings.against : NULL;
    const char *chosen = against && strcmp(against, "own") != 0 ? against : path;
    ok = ok && session_take_module(call->session, chosen, entry, call->error);
    free(path);
    free(entry);
    if (!ok)
        return false;
    Module *module = call->session->module;
    if (!against)
        call->session->settings.against = NULL;
    if (module->warning.length)
        styled_printf(call->out, ROLE_WARNING, "The module is not valid, and may misbehave: %s\n",
                      module->warning.chars);
    module->subgroup_size = subgroup_size;

    return true;
}

// ---- `bind`.

static bool take_digits(Call *call, uint32_t *number)
{
    char *end = NULL;
    uint64_t value = isdigit((unsigned char)*call->rest) ? strtoull(call->rest, &end, 10) : 0;
    if (!end || value > UINT32_MAX)
        return call_usage(call, "a binding is written as 1, 0.1, 0.1[2] or by its name");
    call->rest = end;
    *number = value;
    return true;
}

static bool accept_name(Call *call, const char *name)
{
    size_t length = strlen(name);
    if (!length || length != word_length(call->rest) || !starts_with(call->rest, name))
        return false;
    call->rest += length;
    return true;
}

static void fail_unknown(Call *call, const char *noun, const char *typed)
{
    fail(call->error, ERROR_INPUT, "the module has no %s '%.*s'; `info module` lists them", noun,
         (int)MIN(strcspn(typed, " \t["), NAME_BYTES), typed);
}

static const BufferSlot *take_slot(Call *call, const Interface *interface)
{
    if (call_at_end(call) && !call_usage(call, "the binding is missing"))
        return NULL;
    const char *typed = call->rest;
    VEC_EACH (slot, &interface->buffers)
        if (!isdigit((unsigned char)*typed) && accept_name(call, slot->name))
            return slot;
    const BufferSlot *slot = NULL;
    if (isdigit((unsigned char)*typed)) {
        uint32_t first = 0, second = 0;
        bool has_set = false;
        if (!take_digits(call, &first) ||
            ((has_set = call_accept_sign(call, ".")) && !take_digits(call, &second)))
            return NULL;
        slot = interface_slot(interface, has_set ? first : 0, has_set ? second : first);
    }
    if (!slot)
        fail_unknown(call, "binding", typed);
    return slot;
}

static bool take_window(Call *call, BufferBinding *window)
{
    if (call_at_end(call))
        return call_usage(call, "the buffer is missing");
    char *name = alloc_printf("%.*s", (int)strcspn(call->rest, " \t,"), call->rest);
    call->rest += strlen(name);
    const Buffer *found = launch_find_buffer(&call->session->launch, name);
    if (!found)
        fail(call->error, ERROR_INPUT, "there is no buffer '%.64s'; make it first, with `buffer`",
             name);
    free(name);
    if (!found)
        return false;
    Buffer buffer = *found;
    uint64_t offset = 0;
    if (call_accept(call, "offset") && !call_integer(call, "the offset", 0, buffer.size, &offset))
        return false;
    window->address = buffer.address + offset;
    window->size = buffer.size - offset;
    return !call_accept(call, "size") ||
           call_integer(call, "the size", 1, window->size, &window->size);
}

static bool command_bind_buffers(Call *call)
{
    Module *module = call_module(call);
    const BufferSlot *slot = module ? take_slot(call, &module->interface) : NULL;
    uint64_t index = 0;
    if (!slot || (call_accept_sign(call, "[") &&
                  (!call_integer(call, "the element", 0, LIMIT_BUFFERS, &index) ||
                   !(call_accept_sign(call, "]") || call_usage(call, "the '[' is never closed")))))
        return false;
    call_accept_sign(call, "=");
    do {
        BufferBinding window = {.index = index++,
                                .is_uniform = ends_with(call->command->name, "uniform")};
        if (!take_window(call, &window) ||
            !module_inputs_bind(&module->inputs, slot, window, call->error))
            return false;
        call_accept_sign(call, ",");
    } while (!call_at_end(call));
    return true;
}

static bool command_bind_push(Call *call)
{
    Module *module = call_module(call);
    Bytes bytes = {0};
    View view;
    bool ok = module && call_typed_values(call, &view, &bytes);
    uint64_t offset = ok ? round_up(module->inputs.push.count, view_bytes(view)) : 0;
    ok = ok &&
         (!call_accept(call, "at") || call_integer(call, "the offset", 0, UINT32_MAX, &offset)) &&
         call_end(call) &&
         module_inputs_push(&module->inputs, &module->interface, offset, &bytes, call->error);
    VEC_FREE(&bytes);
    return ok;
}

static const ConstantSlot *take_constant_slot(Call *call, const Interface *interface)
{
    if (call_at_end(call) && !call_usage(call, "the constant is missing"))
        return NULL;
    VEC_EACH (slot, &interface->constants) {
        char id[16];
        snprintf(id, sizeof id, "%u", slot->id);
        if (accept_name(call, id) || accept_name(call, slot->name))
            return slot;
    }
    fail_unknown(call, "specialisation constant", call->rest);
    return NULL;
}

static bool take_constant(Call *call, const ConstantSlot *slot, uint64_t *bits)
{
    if (slot->kind == CONSTANT_BOOL) {
        *bits = call_accept(call, "true");
        return *bits || call_accept(call, "false") || call_integer(call, "a bool", 0, 1, bits);
    }
    Number number;
    if (!call_number(call, "the value", &number))
        return false;
    if (slot->kind == CONSTANT_INTEGER && number.kind == KIND_FLOAT)
        return fail(call->error, ERROR_INPUT, "constant %u is an integer", slot->id);
    View real = slot->bytes == 2 ? VIEW_F16 : slot->bytes == 4 ? VIEW_F32 : VIEW_F64;
    return number_encode(number, slot->kind == CONSTANT_FLOAT ? real : VIEW_NONE, 8 * slot->bytes,
                         bits, call->error);
}

static bool command_bind_constant(Call *call)
{
    Module *module = call_module(call);
    const ConstantSlot *slot = module ? take_constant_slot(call, &module->interface) : NULL;
    uint64_t bits;
    call_accept_sign(call, "=");
    if (!slot || !take_constant(call, slot, &bits) || !call_end(call))
        return false;
    module_bind_constant(module, slot, bits);
    return true;
}

static bool command_layout(Call *call)
{
    Module *module = call_module(call);
    if (!module || !call_end(call))
        return false;
    module->emulator = emulator_named(strchr(call->command->name, ' ') + 1);
    uint32_t *threads = call->session->launch.threads;
    if (!threads[0])
        memcpy(threads, module->interface.threads, sizeof module->interface.threads);
    return true;
}

// ---- Running, and looking.

bool command_dispatch(Call *call)
{
    Session *session = call->session;
    if (!call_module(call) || !call_end(call) || !session_start(session, call->error))
        return false;
    if (!session_module_is_alone(session)) {
        bool was_asked = session->settings.gpu;
        session->settings.gpu = true;
        bool ok = session_goto(session, UINT64_MAX, call->error) && compare_with_device(call);
        session->settings.gpu = was_asked;
        return ok;
    }
    if (!session_dispatch_module(session, call->error))
        return false;
    if (!call->origin.file)
        styled_add(call->out, ROLE_PLAIN, "The module has run; the buffers are as it left them.\n");
    return true;
}

static void print_element(const BufferBinding *element, const Launch *launch, Text *text)
{
    const Buffer *buffer = element->is_window ? launch_buffer_at(launch, element->address) : NULL;
    if (buffer)
        text_printf(text, "%s offset %" PRIu64 " size %" PRIu64, buffer->name,
                    (element->address - buffer->address) & ADDRESS_MASK, element->size);
    else
        text_printf(text, "%" PRIu64 " bytes from the layout", element->size);
}

static void print_slot(const BufferSlot *slot, const ModuleInputs *inputs, const Launch *launch,
                       Styled *out)
{
    for (uint32_t index = 0; index < LIMIT_BUFFERS; index++) {
        const BufferBinding *element = module_inputs_find(inputs, slot, index);
        if (!element && index >= MAX(slot->elements, 1))
            return;
        Text line = {0};
        text_add(&line, slot->is_uniform ? "uniform " : "storage ");
        slot_print(slot, index, &line);
        text_add(&line, element ? ": " : slot->is_used ? ": not bound" : ": not used");
        if (element)
            print_element(element, launch, &line);
        styled_printf(out, element || !slot->is_used ? ROLE_PLAIN : ROLE_WARNING, "%s\n",
                      line.chars);
        text_free(&line);
    }
}

static void print_constant(const Module *module, const ConstantSlot *slot, Styled *out)
{
    static const char *const kinds[] = {"bool", "integer", "float"};
    styled_printf(out, ROLE_PLAIN, "constant %u (%s%s%s): ", slot->id, slot->name,
                  *slot->name ? ", " : "", kinds[slot->kind]);
    VEC_EACH (constant, &module->constants)
        if (constant->id == slot->id) {
            styled_printf(out, ROLE_PLAIN, "0x%" PRIx64 "\n", constant->value);
            return;
        }
    styled_add(out, ROLE_DIM, "its default\n");
}

static bool command_info_module(Call *call)
{
    const Module *module = call_module(call);
    const Launch *launch = &call->session->launch;
    ModuleInputs inputs = {0};
    bool ok = module && session_start(call->session, call->error) &&
              session_module_inputs(call->session, &inputs, call->error);
    if (ok) {
        const Interface *interface = &module->interface;
        const uint32_t *threads = interface->threads;
        styled_printf(call->out, ROLE_HEADING, "entry %s, %zu words, layout %s", interface->entry,
                      module->spirv->words.count,
                      module->emulator ? module->emulator->word : "none");
        if (threads[0])
            styled_printf(call->out, ROLE_HEADING, ", threads %u %u %u", threads[0], threads[1],
                          threads[2]);
        styled_end_line(call->out);
        VEC_EACH (slot, &interface->buffers)
            print_slot(slot, &inputs, launch, call->out);
        if (interface->has_push)
            styled_printf(call->out, ROLE_PLAIN, "push: %zu of %" PRIu64 " bytes bound\n",
                          inputs.push.count, interface->push_bytes);
        VEC_EACH (slot, &interface->constants)
            print_constant(module, slot, call->out);
    }
    module_inputs_free(&inputs);
    return ok;
}

#define BUFFERS_USAGE "BINDING BUFFER [offset BYTES] [size BYTES], ..."

static const Command commands[] = {
    {"module", "FILE [entry NAME] [subgroup SIZE]", command_module, COMMAND_SET_UP, COMPLETE_FILE,
     "Makes a module the other side. The file is SPIR-V, or its assembly, whose version is 1.5 "
     "unless a comment says `; Version: 1.N`. The module runs whole, so `diverge` compares its "
     "outputs at the end, as wavestep-modules(7) describes. With no guest program, `dispatch` it "
     "and `expect`. A case whose module needs what the device lacks is skipped. A module that "
     "omits a capability or breaks one of Vulkan's own rules gets a warning, and is run.",
     NULL},
    {"bind storage", BUFFERS_USAGE, command_bind_buffers, COMMAND_SET_UP, COMPLETE_PLACE,
     "Binds a guest buffer as a storage buffer. BINDING is `1`, a set and a binding as in `0.1`, "
     "or the variable's name, and then `[N]` for an element of an array. More buffers go to the "
     "elements that follow.",
     NULL},
    {"bind uniform", BUFFERS_USAGE, command_bind_buffers, COMMAND_SET_UP, COMPLETE_PLACE,
     "Binds a guest buffer as a uniform buffer. It is written as `bind storage` is.", NULL},
    {"bind push", "TYPE {VALUE, ...} [at BYTES]", command_bind_push, COMMAND_SET_UP,
     COMPLETE_NOTHING,
     "Gives push constants. They follow those already given, unless `at` places them.", NULL},
    {"bind constant", "CONSTANT VALUE", command_bind_constant, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Sets a specialisation constant, by its id or its name.", NULL},
    {"layout shadps4", "", command_layout, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Binds the module as shadPS4 does, and takes `threads` from it. A module that has an "
     "emulator's own names is bound so without this. What you `bind` comes first.",
     NULL},
    {"layout kytyps5", "", command_layout, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Likewise, as KytyPS5 does.", NULL},
    {"layout sharpemu", "", command_layout, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Likewise, as SharpEmu does.", NULL},
    {"dispatch", "", command_dispatch, 0, COMPLETE_NOTHING,
     "Runs the module on the device. If it's alone, the buffers then hold its results. With a "
     "guest program, this is `run --gpu`.",
     NULL},
    {"info module", "", command_info_module, 0, COMPLETE_NOTHING,
     "Lists what the module asks for, and what is bound to each.", NULL},
    {0},
};

const CommandTable module_commands = {"modules", "A module from a file", commands, NULL};
