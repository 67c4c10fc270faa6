// Picks a code object's kernel, and reads its descriptor and metadata.
#include "load/kernel.h"

#include "isa/target_rules.h"
#include "metadata.h"

#define DESCRIPTOR_SUFFIX ".kd"

enum { ARGUMENT_BYTES_MAX = 1 << 20 };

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

// ---- Metadata.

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
    kernel->most_threads = as_number(member(metadata, ".max_flat_workgroup_size"));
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

static bool read_metadata(const ElfObject *object, const char *symbol, msgpack_object metadata)
{
    if (!symbol) {
        read_pal_metadata(object, metadata);
        return true;
    }
    msgpack_object_array kernels = as_array(member(metadata, "amdhsa.kernels"));
    for (size_t i = 0; i < kernels.size && !object->loader->program->kernel->has_metadata; i++)
        if (is_string(member(kernels.ptr[i], ".symbol"), symbol))
            return read_kernel_metadata(object, kernels.ptr[i]);
    return true;
}

static bool read_note(const ElfObject *object, const char *symbol, const char *note, size_t size)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    bool ok = msgpack_unpack_next(&unpacked, note, size, NULL) == MSGPACK_UNPACK_SUCCESS
                  ? read_metadata(object, symbol, unpacked.data)
                  : object_damaged(object, "its metadata can't be read");
    msgpack_unpacked_destroy(&unpacked);
    return ok;
}

// `symbol` is the kernel's descriptor, or NULL in a file that has none.
static bool read_notes(const ElfObject *object, const char *symbol)
{
    enum { NOTE_PAL_REGISTERS = 12, NOTE_AMDGPU_METADATA = 32 };
    VEC_EACH (section, &object->sections) {
        Elf_Data *data =
            section->header.sh_type == SHT_NOTE ? elf_getdata(section->handle, NULL) : NULL;
        GElf_Nhdr note;
        size_t offset = 0, name, contents;
        while (data && (offset = gelf_getnote(data, offset, &note, &name, &contents))) {
            const char *bytes = (char *)data->d_buf + contents;
            if (note.n_type == NOTE_PAL_REGISTERS && !symbol)
                read_pal_registers(object, (const uint8_t *)bytes, note.n_descsz);
            if (note.n_type == NOTE_AMDGPU_METADATA &&
                !read_note(object, symbol, bytes, note.n_descsz))
                return false;
        }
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
        return read_notes(object, NULL);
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
    return take_wave_size(object->loader, descriptor) && read_notes(object, symbol.name);
}
