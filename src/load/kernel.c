// Picks a code object's kernel, and reads its descriptor and metadata.
#include "load/kernel.h"

#include <msgpack.h>

#include "isa/target_rules.h"
#include "object.h"

#define DESCRIPTOR_SUFFIX ".kd"

enum { NOTE_AMDGPU_METADATA = 32, ARGUMENT_BYTES_MAX = 1 << 20 };

const char *kernel_name(const Kernel *kernel)
{
    return kernel->name;
}

uint64_t kernel_descriptor_address(const Kernel *kernel)
{
    return kernel->address;
}

void kernel_free(Kernel *kernel)
{
    if (!kernel)
        return;
    VEC_EACH (parameter, &kernel->parameters) {
        free(parameter->kind);
        free(parameter->type);
    }
    VEC_FREE(&kernel->parameters);
    free(kernel->name);
    free(kernel);
}

// ---- Metadata. What is absent or of another type reads as empty.

static bool is_string(msgpack_object value, const char *string)
{
    return value.type == MSGPACK_OBJECT_STR && value.via.str.size == strlen(string) &&
           memcmp(value.via.str.ptr, string, value.via.str.size) == 0;
}

static msgpack_object member(msgpack_object map, const char *key)
{
    for (size_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (is_string(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static msgpack_object_array as_array(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_ARRAY ? value.via.array : (msgpack_object_array){0};
}

static uint32_t as_number(msgpack_object value)
{
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? MIN(value.via.u64, UINT32_MAX) : 0;
}

static char *copy_string(msgpack_object value)
{
    if (value.type != MSGPACK_OBJECT_STR || !value.via.str.size)
        return alloc_string("");
    return strndup(value.via.str.ptr, value.via.str.size);
}

static bool read_kernel_metadata(const ElfObject *object, msgpack_object metadata)
{
    Program *program = object->loader->program;
    Kernel *kernel = program->kernel;
    kernel->has_metadata = true;
    msgpack_object_array required = as_array(member(metadata, ".reqd_workgroup_size"));
    for (size_t axis = 0; required.size == 3 && axis < 3; axis++)
        program->threads[axis] = as_number(required.ptr[axis]);

    msgpack_object_array parameters = as_array(member(metadata, ".args"));
    for (size_t i = 0; i < parameters.size; i++) {
        msgpack_object each = parameters.ptr[i];
        Parameter parameter = {as_number(member(each, ".offset")), as_number(member(each, ".size")),
                               copy_string(member(each, ".value_kind")),
                               copy_string(member(each, ".type_name"))};
        VEC_PUSH(&kernel->parameters, parameter);
        if ((uint64_t)parameter.offset + parameter.size > ARGUMENT_BYTES_MAX)
            return object_damaged(object, "a kernel argument lies outside its segment");
    }
    return true;
}

static bool read_metadata_note(const ElfObject *object, const char *symbol, const char *note,
                               size_t size)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    bool ok = msgpack_unpack_next(&unpacked, note, size, NULL) == MSGPACK_UNPACK_SUCCESS ||
              object_damaged(object, "its metadata can't be read");
    msgpack_object_array kernels = {0};
    if (ok)
        kernels = as_array(member(unpacked.data, "amdhsa.kernels"));
    for (size_t i = 0; ok && i < kernels.size && !object->loader->program->kernel->has_metadata;
         i++)
        if (is_string(member(kernels.ptr[i], ".symbol"), symbol))
            ok = read_kernel_metadata(object, kernels.ptr[i]);
    msgpack_unpacked_destroy(&unpacked);
    return ok;
}

static bool read_metadata(const ElfObject *object, const char *symbol)
{
    VEC_EACH (section, &object->sections) {
        Elf_Data *data =
            section->header.sh_type == SHT_NOTE ? elf_getdata(section->handle, NULL) : NULL;
        GElf_Nhdr note;
        size_t offset = 0, name, contents;
        while (data && (offset = gelf_getnote(data, offset, &note, &name, &contents)))
            if (note.n_type == NOTE_AMDGPU_METADATA &&
                !read_metadata_note(object, symbol, (char *)data->d_buf + contents, note.n_descsz))
                return false;
    }
    return true;
}

// ---- The descriptor.

static int name_length(const ObjectSymbol *descriptor)
{
    return strlen(descriptor->name) - strlen(DESCRIPTOR_SUFFIX);
}

enum { STT_KERNEL_WITH_HEADER = 10 }; // LLVM's STT_AMDGPU_HSA_KERNEL

// Leaves `chosen` with no name if the file has no kernels.
static bool choose_kernel(const ElfObject *object, ObjectSymbol *chosen)
{
    const char *wanted = object->loader->options.kernel;
    const Section *table = object_symbol_table(object);
    Text names = {0};
    size_t count = 0;
    ObjectSymbol symbol;
    for (size_t i = 1; object_symbol(object, table, i, &symbol); i++) {
        if (symbol.type == STT_KERNEL_WITH_HEADER) {
            text_free(&names);
            return fail(object->loader->error, ERROR_INPUT,
                        "kernel '%.100s' starts with an amd_kernel_code_t, as for Mesa's Clover; "
                        "build it with -target amdgcn-amd-amdhsa",
                        symbol.name);
        }
        if (symbol.type != STT_OBJECT || !ends_with(symbol.name, DESCRIPTOR_SUFFIX))
            continue;
        int length = name_length(&symbol);
        if (count++ < 40)
            text_printf(&names, "%s%.*s", count > 1 ? ", " : "", length, symbol.name);
        if (!wanted || (strncmp(wanted, symbol.name, length) == 0 && !wanted[length]))
            *chosen = symbol;
    }
    bool ok = true;
    if (!wanted && count > 1 && !object->loader->options.all_kernels)
        ok = fail(object->loader->error, ERROR_INPUT,
                  "there are %zu kernels; pick one with `load FILE kernel NAME` from: %s", count,
                  names.chars);
    else if (count && !chosen->name)
        ok = fail(object->loader->error, ERROR_INPUT, "there is no kernel '%s'; pick one from: %s",
                  wanted, names.chars);
    text_free(&names);
    return ok;
}

static bool take_wave_size(Loader *loader, const KernelDescriptor *descriptor)
{
    Target *target = &loader->options.target;
    unsigned size =
        target_rules(target->arch)->has_wave32 && descriptor->properties & PROPERTY_WAVE32 ? 32
                                                                                           : 64;
    if (loader->options.wave_given && target->wave_size != size)
        return fail(loader->error, ERROR_INPUT,
                    "the kernel was built for wave%u, not wave%u; leave out --wave (`wave` in a "
                    "script), as the file states its own",
                    size, target->wave_size);
    target->wave_size = size;
    return true;
}

bool object_read_kernel(const ElfObject *object)
{
    Program *program = object->loader->program;
    ObjectSymbol symbol = {0};
    if (!choose_kernel(object, &symbol))
        return false;
    if (!symbol.name)
        return true;
    if (symbol.offset > program->image.count ||
        program->image.count - symbol.offset < sizeof(KernelDescriptor))
        return object_damaged(object, "the kernel descriptor lies outside it");

    Kernel *kernel = program->kernel = NEW(Kernel);
    const KernelDescriptor *descriptor = &kernel->descriptor;
    kernel->name = alloc_printf("%.*s", name_length(&symbol), symbol.name);
    kernel->address = program->address + symbol.offset;
    memcpy(&kernel->descriptor, program->image.items + symbol.offset, sizeof *descriptor);
    uint64_t entry = symbol.offset + descriptor->entry_offset - program->code_start;
    if (entry >= program->code_size || descriptor->argument_bytes > ARGUMENT_BYTES_MAX)
        return object_damaged(object, "the kernel descriptor is out of range");

    program->entry = entry;
    program->scratch_bytes = descriptor->scratch_bytes;
    stage_words_set(&program->words, STAGE_RSRC1, descriptor->rsrc1);
    stage_words_set(&program->words, STAGE_RSRC2, descriptor->rsrc2);
    stage_words_set(&program->words, STAGE_RSRC3, descriptor->rsrc3);
    return take_wave_size(object->loader, descriptor) && read_metadata(object, symbol.name);
}
