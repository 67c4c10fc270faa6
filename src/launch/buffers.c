// A launch's buffers: where they lie and what they start with.
#include <inttypes.h>
#include <stdio.h>

#include "launch/prepare.h"

// Chosen addresses keep clear of the round ones that people give, and below 4 GiB while they can.
#define SYSTEM_ADDRESS UINT64_C(0x4D000000)
#define USER_ADDRESS (CODE_ADDRESS + IMAGE_BYTES_MAX + 16 * MIB)

enum { BUFFER_ALIGNMENT = 256, BUFFER_GAP = 4096, CAPTURED_SLACK = 256 };

static uint64_t buffer_start(const Buffer *buffer)
{
    return buffer->address & ADDRESS_MASK;
}

static bool overlaps(const Buffer *buffer, uint64_t start, uint64_t end)
{
    return start < buffer_start(buffer) + buffer->size && buffer_start(buffer) < end;
}

static uint64_t choose_address(const Launch *launch, uint64_t address, uint64_t size)
{
    for (bool moved = true; moved;) {
        moved = false;
        VEC_EACH (buffer, &launch->buffers) {
            if (overlaps(buffer, address - BUFFER_GAP, address + size + BUFFER_GAP)) {
                address =
                    round_up(buffer_start(buffer) + buffer->size + BUFFER_GAP, BUFFER_ALIGNMENT);
                moved = true;
            }
        }
    }
    return address;
}

static bool check_place(const Launch *launch, const Buffer *added, Error *error)
{
    uint64_t start = buffer_start(added), end = start + added->size;
    if (added->address != start && added->address != (uint64_t)sign_extend(start, 48))
        return fail(error, ERROR_INPUT,
                    "0x%" PRIx64 " is no canonical address: its top 16 bits must be 0 or repeat "
                    "bit 47",
                    added->address);
    if (end > ADDRESS_MASK + 1)
        return fail(error, ERROR_INPUT,
                    "buffer '%s' runs past the end of the 48-bit address space; put it lower",
                    added->name);
    VEC_EACH (other, &launch->buffers)
        if (overlaps(other, start, end) && (!other->captured || added->kind != BUFFER_USER))
            return fail(error, ERROR_INPUT,
                        "'%s' (0x%" PRIx64 " to 0x%" PRIx64 ") overlaps '%s' (0x%" PRIx64
                        " to 0x%" PRIx64 "); change the address after `at`, or leave it out",
                        added->name, start, end - 1, other->name, buffer_start(other),
                        buffer_start(other) + other->size - 1);
    return true;
}

// Leaves of the captured buffers what lies outside the range. Their contents stay as they are.
static void trim_captured(Launch *launch, uint64_t start, uint64_t end)
{
    for (size_t i = launch->buffers.count; i--;) {
        Buffer old = launch->buffers.items[i];
        if (!old.captured || !overlaps(&old, start, end))
            continue;
        VEC_REMOVE(&launch->buffers, i);
        if (old.address + old.size > end)
            VEC_PUSH(&launch->buffers, (Buffer){alloc_printf("captured_%" PRIx64, end), end,
                                                old.address + old.size - end, .captured = true});
        if (old.address < start)
            VEC_PUSH(&launch->buffers,
                     (Buffer){old.name, old.address, start - old.address, .captured = true});
        else
            free(old.name);
    }
}

static const Buffer *add(Launch *launch, Buffer buffer, Error *error)
{
    if (!check_place(launch, &buffer, error))
        return NULL;
    trim_captured(launch, buffer_start(&buffer), buffer_start(&buffer) + buffer.size);
    buffer.name = alloc_string(buffer.name);
    VEC_PUSH(&launch->buffers, buffer);
    return &VEC_LAST(&launch->buffers);
}

static bool check_room(const Launch *launch, const char *name, uint64_t size, Error *error)
{
    uint64_t total = 0, count = 0;
    VEC_EACH (buffer, &launch->buffers) {
        if (buffer->kind != BUFFER_USER)
            continue;
        if (strcmp(buffer->name, name) == 0)
            return fail(error, ERROR_INPUT, "there is already a buffer '%s'; pick another name",
                        name);
        total += buffer->size;
        count++;
    }
    if (count >= LIMIT_BUFFERS)
        return fail(error, ERROR_INPUT, "a case may have %d buffers at most", LIMIT_BUFFERS);
    if (size > LIMIT_BUFFER_BYTES - total)
        return fail(error, ERROR_INPUT,
                    "buffer '%s' of %" PRIu64
                    " bytes takes the buffers over their limit of %" PRIu64 " MiB in all",
                    name, size, LIMIT_BUFFER_BYTES / MIB);
    return true;
}

uint64_t launch_free_address(const Launch *launch, uint64_t size, uint64_t alignment)
{
    return round_up(choose_address(launch, USER_ADDRESS, size + alignment - BUFFER_ALIGNMENT),
                    alignment);
}

const Buffer *launch_add_buffer(Launch *launch, const char *name, uint64_t size,
                                const uint64_t *address, uint32_t fill, Error *error)
{
    if (!check_room(launch, name, size, error))
        return NULL;
    uint64_t start = address ? *address : choose_address(launch, USER_ADDRESS, size);
    return add(launch, (Buffer){(char *)name, start, size, fill, .kind = BUFFER_USER}, error);
}

// A capture has only the words that were read. Those that lie near one another share a buffer, with
// room behind them for the rest of their table.
bool launch_add_captured(Launch *launch, const Program *program, Error *error)
{
    const CapturedMemory *memory = program->captured.memory.items;
    size_t count = program->captured.memory.count;
    trim_captured(launch, 0, UINT64_MAX); // those of a program before
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        if (!launch->graphics.input_control[i])
            launch->graphics.input_control[i] = program->captured.input_control[i];
    for (size_t i = 0, number = 0; i < count; number++) {
        uint64_t start = memory[i].address, end = start;
        uint64_t limit = start < program->address ? program->address : ADDRESS_MASK + 1;
        size_t first = i;
        for (; i < count && memory[i].address <= end && memory[i].address < limit; i++)
            end = MIN(memory[i].address + memory[i].bytes.count + CAPTURED_SLACK, limit);
        char name[32];
        snprintf(name, sizeof name, "captured%zu", number);
        if (!check_room(launch, name, end - start, error) ||
            !add(launch, (Buffer){name, start, end - start, .captured = true}, error))
            return false;
        for (; first < i; first++)
            launch_write(launch, memory[first].address, memory[first].bytes.items,
                         memory[first].bytes.count);
    }
    return true;
}

bool launch_add_code(Launch *launch, Error *error)
{
    const Program *program = launch->program;
    if (!add(launch, (Buffer){"code", program->address, program->image.count, .kind = BUFFER_CODE},
             error))
        return false;
    launch_write(launch, program->address, program->image.items, program->image.count);
    return true;
}

bool launch_add_system(Launch *launch, const char *name, uint64_t size, int kind, uint64_t *address,
                       Error *error)
{
    *address = choose_address(launch, SYSTEM_ADDRESS, size);
    if (kind == BUFFER_SCRATCH && *address + size > UINT32_MAX)
        *address = choose_address(launch, BUFFER_GAP, size);
    if (kind == BUFFER_SCRATCH && *address + size > UINT32_MAX)
        return fail(error, ERROR_INPUT,
                    "scratch memory must lie below 4 GiB, and the buffers leave it no room there");
    return add(launch, (Buffer){(char *)name, *address, size, .kind = kind}, error);
}

static void drop_contents(Launch *launch, const Buffer *buffer)
{
    size_t kept = 0;
    VEC_EACH (contents, &launch->contents) {
        if ((contents->address & ADDRESS_MASK) - buffer_start(buffer) < buffer->size)
            contents_free(contents);
        else
            launch->contents.items[kept++] = *contents;
    }
    launch->contents.count = kept;
}

void launch_drop_prepared(Launch *launch)
{
    for (size_t i = launch->buffers.count; i--;) {
        Buffer *buffer = &launch->buffers.items[i];
        if (buffer->kind != BUFFER_USER) {
            drop_contents(launch, buffer);
            free(buffer->name);
            VEC_REMOVE(&launch->buffers, i);
        }
    }
}

// The user's names hide the launch's own.
const Buffer *launch_find_buffer(const Launch *launch, const char *name)
{
    const Buffer *found = NULL;
    VEC_EACH (buffer, &launch->buffers) {
        if (strcmp(buffer->name, name) == 0)
            found = buffer;
        if (found && found->kind == BUFFER_USER)
            break;
    }
    return found;
}

const Buffer *launch_buffer_at(const Launch *launch, uint64_t address)
{
    VEC_EACH (buffer, &launch->buffers)
        if ((address & ADDRESS_MASK) - buffer_start(buffer) < buffer->size)
            return buffer;
    return NULL;
}

void launch_write(Launch *launch, uint64_t address, const void *bytes, size_t size)
{
    Contents contents = {address, .shared = size >= MIB ? shared_create(bytes, size) : NULL};
    if (contents.shared)
        contents.bytes = (Bytes){.items = (uint8_t *)shared_view(contents.shared), .count = size};
    else
        VEC_APPEND(&contents.bytes, bytes, size);
    if (size)
        VEC_PUSH(&launch->contents, contents);
}

void contents_replace(Contents *contents, const void *bytes)
{
    size_t size = contents->bytes.count;
    if (contents->shared)
        contents_free(contents);
    contents->bytes.count = 0;
    VEC_APPEND(&contents->bytes, (const uint8_t *)bytes, size);
}

void contents_free(Contents *contents)
{
    if (!contents->shared)
        VEC_FREE(&contents->bytes);
    shared_release(contents->shared);
    *contents = (Contents){.address = contents->address};
}
