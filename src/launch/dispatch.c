// Does for a code object what the HSA runtime does: arguments, dispatch packet, queue, user SGPRs.
#include "launch/prepare.h"
#include "load/kernel.h"

enum {
    ARGUMENT_PADDING = 256, // compiled code loads more than it needs
    LOCAL_ALIGNMENT = 128,
    PACKET_KERNEL_DISPATCH = 2,
};

typedef struct {
    uint16_t header, dimensions;
    uint16_t threads[3], reserved0;
    uint32_t grid[3]; // in threads
    uint32_t scratch_bytes, lds_bytes;
    uint64_t kernel, arguments;
    uint64_t reserved1, completion_signal;
} DispatchPacket;

// Before code object version 5, code with no aperture registers finds the apertures here.
typedef struct {
    uint8_t runtime_fields[0x40];
    uint32_t shared_aperture, private_aperture;
    uint8_t more_runtime_fields[0xB8];
} Queue;

typedef struct {
    uint64_t arguments, packet, queue;
} Addresses;

static unsigned dimensions(const Launch *launch)
{
    unsigned count = 3;
    while (count > 1 && launch->groups[count - 1] == 1 && launch->threads[count - 1] == 1)
        count--;
    return count;
}

// The rest are 0: offsets, remainders, and the buffers of services that there is no runtime for.
static uint64_t hidden_value(const Launch *launch, const Addresses *addresses, const char *kind)
{
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", launch->groups[0]},
        {"hidden_block_count_y", launch->groups[1]},
        {"hidden_block_count_z", launch->groups[2]},
        {"hidden_group_size_x", launch->threads[0]},
        {"hidden_group_size_y", launch->threads[1]},
        {"hidden_group_size_z", launch->threads[2]},
        {"hidden_grid_dims", dimensions(launch)},
        {"hidden_dynamic_lds_size",
         launch->lds_bytes - launch->program->kernel->descriptor.lds_bytes},
        {"hidden_private_base", target_rules(launch->program->target.arch)->private_aperture},
        {"hidden_shared_base", target_rules(launch->program->target.arch)->shared_aperture},
        {"hidden_queue_ptr", addresses->queue},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcmp(values[i].kind, kind) == 0)
            return values[i].value;
    return 0;
}

static bool is_hidden(const Parameter *parameter)
{
    return starts_with(parameter->kind, "hidden_");
}

static void put_bytes(Bytes *segment, size_t offset, const void *bytes, size_t size)
{
    while (segment->count < offset + size)
        VEC_PUSH(segment, 0);
    if (size)
        memcpy(segment->items + offset, bytes, size);
}

// An `arg local` takes the next LDS, and its value is where that starts.
static void put_argument(Launch *launch, Bytes *segment, size_t offset, const Argument *argument)
{
    if (argument->value.count) {
        put_bytes(segment, offset, argument->value.items, argument->value.count);
        return;
    }
    uint64_t start = round_up(launch->lds_bytes, LOCAL_ALIGNMENT);
    launch->lds_bytes = MIN(start + argument->local_bytes, UINT32_MAX);
    put_bytes(segment, offset, &start, sizeof(uint32_t));
}

static bool check_argument_count(const Launch *launch, Error *error)
{
    const Kernel *kernel = launch->program->kernel;
    Text types = {0};
    size_t count = 0;
    VEC_EACH (parameter, &kernel->parameters)
        if (!is_hidden(parameter))
            text_printf(&types, "%s%s", count++ ? ", " : "",
                        *parameter->type ? parameter->type : parameter->kind);
    bool ok = count == launch->arguments.count ||
              fail(error, ERROR_INPUT,
                   "kernel %s(%s) takes %zu argument%s but has %zu; give one `arg` line for each, "
                   "in order",
                   kernel->name, text_string(&types), count, count == 1 ? "" : "s",
                   launch->arguments.count);
    text_free(&types);
    if (count < launch->arguments.count)
        error_locate(error, launch->arguments.items[count].file,
                     launch->arguments.items[count].line);
    return ok;
}

static bool check_argument(const Parameter *parameter, const Argument *argument, Error *error)
{
    size_t size = argument->value.count;
    bool wants_local = strcmp(parameter->kind, "dynamic_shared_pointer") == 0;
    if (size == parameter->size || (!size && wants_local))
        return true;
    if (wants_local)
        return fail(error, ERROR_INPUT, "it points into LDS; give `arg local BYTES`");
    if (!size)
        return fail(error, ERROR_INPUT, "it is no local pointer, so `arg local` doesn't fit it");
    return fail(error, ERROR_INPUT, "it is %u bytes, and its `arg` gives %zu", parameter->size,
                size);
}

static bool place_arguments(Launch *launch, const Addresses *addresses, Bytes *segment,
                            Error *error)
{
    const Kernel *kernel = launch->program->kernel;
    if (!check_argument_count(launch, error))
        return false;
    size_t index = 0;
    VEC_EACH (parameter, &kernel->parameters) {
        if (is_hidden(parameter))
            continue;
        const Argument *argument = &launch->arguments.items[index++];
        if (!check_argument(parameter, argument, error)) {
            error_prefix(error, "argument %zu of kernel %s (%s)", index, kernel->name,
                         *parameter->type ? parameter->type : parameter->kind);
            return error_locate(error, argument->file, argument->line);
        }
        put_argument(launch, segment, parameter->offset, argument);
    }
    VEC_EACH (parameter, &kernel->parameters) {
        if (is_hidden(parameter)) {
            uint64_t value = hidden_value(launch, addresses, parameter->kind);
            put_bytes(segment, parameter->offset, &value, MIN(parameter->size, sizeof value));
        }
    }
    return true;
}

// Assembly may leave out the metadata. Then each argument is aligned to its size, as in OpenCL C.
static void pack_arguments(Launch *launch, Bytes *segment)
{
    VEC_EACH (argument, &launch->arguments) {
        size_t size = argument->value.count ? argument->value.count : sizeof(uint32_t);
        put_argument(launch, segment, round_up(segment->count, size & -size), argument);
    }
}

static bool add_arguments(Launch *launch, Addresses *addresses, Error *error)
{
    const Kernel *kernel = launch->program->kernel;
    Bytes segment = {0};
    launch->lds_bytes = kernel->descriptor.lds_bytes;
    if (!kernel->has_metadata)
        pack_arguments(launch, &segment);
    bool ok = !kernel->has_metadata || place_arguments(launch, addresses, &segment, error);
    uint64_t size = MAX(segment.count, kernel->descriptor.argument_bytes) + ARGUMENT_PADDING;
    ok = ok && launch_add_system(launch, "kernarg", round_up(size, 4), BUFFER_SYSTEM,
                                 &addresses->arguments, error);
    if (ok)
        launch_write(launch, addresses->arguments, segment.items, segment.count);
    VEC_FREE(&segment);
    return ok;
}

static bool add_record(Launch *launch, const char *name, const void *record, size_t size,
                       uint64_t *address, Error *error)
{
    if (!launch_add_system(launch, name, size, BUFFER_SYSTEM, address, error))
        return false;
    launch_write(launch, *address, record, size);
    return true;
}

static bool add_packet(Launch *launch, Addresses *addresses, Error *error)
{
    DispatchPacket packet = {
        .header = PACKET_KERNEL_DISPATCH,
        .dimensions = dimensions(launch),
        .scratch_bytes = launch->scratch_bytes,
        .lds_bytes = launch->lds_bytes,
        .kernel = launch->program->kernel->address,
        .arguments = addresses->arguments,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        packet.threads[axis] = launch->threads[axis];
        if (__builtin_mul_overflow(launch->groups[axis], launch->threads[axis], &packet.grid[axis]))
            return fail(error, ERROR_INPUT,
                        "a dispatch packet holds fewer than 2^32 threads along %c; spread the "
                        "groups over more axes",
                        "xyz"[axis]);
    }
    return add_record(launch, "dispatch", &packet, sizeof packet, &addresses->packet, error);
}

// A V# that adds the lane to the index, and interleaves a wave's lanes dword by dword.
static void scratch_descriptor(const Launch *launch, uint32_t words[4])
{
    Target target = launch->program->target;
    const uint64_t fields[][2] = {
        {VSHARP_base_address, launch->entry.scratch_address},
        {VSHARP_swizzle_enable, true},
        {VSHARP_num_records,
         (uint32_t)(launch->scratch_bytes * target.wave_size * launch_waves_per_group(launch))},
        {VSHARP_index_stride, __builtin_ctz(target.wave_size / 8)},
        {VSHARP_add_tid_enable, true},
        {VSHARP_element_size, 1}, // a dword
        {VSHARP_oob_select, 2},   // unchecked
    };
    Error never;
    descriptor_defaults(target.arch, DESCRIPTOR_BUFFER, words);
    descriptor_set_format(target.arch, DESCRIPTOR_BUFFER, words, "32_uint", &never);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        field_write(target.arch, fields[i][0], words, fields[i][1], &never);
}

static void fill_user_sgprs(Launch *launch, const Addresses *addresses)
{
    uint32_t scratch[4];
    scratch_descriptor(launch, scratch);
    // The prologue adds the wave's offset to this. An SGPR pair wants a lane's size too.
    uint64_t flat_scratch = launch->entry.scratch_address;
    if (!flat_scratch_is_address(target_rules(launch->program->target.arch)))
        flat_scratch |= (uint64_t)launch->scratch_bytes << 32;
    const uint64_t dispatch_id = 0;
    const struct {
        unsigned property, dwords;
        const void *value;
    } fields[] = {
        {PROPERTY_SCRATCH_BUFFER, 4, scratch},
        {PROPERTY_DISPATCH_POINTER, 2, &addresses->packet},
        {PROPERTY_QUEUE_POINTER, 2, &addresses->queue},
        {PROPERTY_ARGUMENT_POINTER, 2, &addresses->arguments},
        {PROPERTY_DISPATCH_ID, 2, &dispatch_id},
        {PROPERTY_FLAT_SCRATCH_INIT, 2, &flat_scratch},
        {PROPERTY_SCRATCH_SIZE, 1, &launch->scratch_bytes},
    };
    uint32_t *sgpr = launch->entry.sgprs;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (launch->program->kernel->descriptor.properties & fields[i].property) {
            memcpy(sgpr, fields[i].value, fields[i].dwords * sizeof *sgpr);
            sgpr += fields[i].dwords;
        }
    }
}

bool prepare_dispatch(Launch *launch, Error *error)
{
    const TargetRules *rules = target_rules(launch->program->target.arch);
    const Queue queue = {.shared_aperture = rules->shared_aperture,
                         .private_aperture = rules->private_aperture};
    Addresses addresses;
    if (!add_record(launch, "queue", &queue, sizeof queue, &addresses.queue, error) ||
        !add_arguments(launch, &addresses, error) || !add_packet(launch, &addresses, error))
        return false;
    fill_user_sgprs(launch, &addresses);
    return true;
}
