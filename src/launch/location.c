// Reads, writes and names locations.
#include "launch/location.h"

#include <inttypes.h>

uint64_t location_read(Location at, const Wave *wave, unsigned lane)
{
    uint64_t bits = 0;
    for (uint64_t reg = at.first + at.count; reg-- > at.first;)
        bits = bits << 32 | (at.in == IN_VECTOR ? wave->vector[reg][lane] : wave->scalar[reg]);
    return bits;
}

void location_write(Location at, Wave *wave, unsigned lane, uint64_t bits)
{
    for (uint64_t reg = at.first; reg < at.first + at.count; reg++, bits >>= 32)
        *(at.in == IN_VECTOR ? &wave->vector[reg][lane] : &wave->scalar[reg]) = bits;
}

// A pair or triple that has a name of its own is named by its first, less the last part.
void register_name(Location at, Arch arch, Text *name)
{
    size_t start = name->length;
    if (at.in == IN_PC)
        text_add(name, "pc");
    else if (at.in == IN_VECTOR)
        vector_name(at.first, name);
    else
        scalar_name(arch, at.first, name);
    if (at.in == IN_PC || at.count == 1)
        return;
    bool is_pair = at.count == 2 && ends_with(name->chars, "_lo");
    if (is_pair || (at.in == IN_SCALAR && at.count == 3 && at.first >= REG_ATTRIBUTE)) {
        text_truncate(name, strrchr(name->chars, is_pair ? '_' : '.') - name->chars);
        return;
    }
    text_truncate(name, start);
    text_printf(name, "%c[%" PRIu64 ":%" PRIu64 "]", at.in == IN_VECTOR ? 'v' : 's', at.first,
                at.first + at.count - 1);
}

void element_name(Location at, const char *view, const Launch *launch, Text *name)
{
    const Buffer *buffer = at.in == IN_MEMORY ? launch_buffer_at(launch, at.first) : NULL;
    uint64_t offset = (at.first - (buffer ? buffer->address : 0)) & ADDRESS_MASK;
    if (at.in == IN_MEMORY && !buffer)
        text_printf(name, "address 0x%" PRIx64, at.first);
    else
        text_printf(name, "%s.%s[%" PRIu64 "]",
                    buffer ? buffer->name : (at.in == IN_LDS ? "lds" : "gds"), view,
                    offset / at.count);
}

void location_name(Location at, const Launch *launch, Text *name)
{
    if (at.in == IN_STATUS)
        text_add(name, "status");
    else if (location_is_memory(at))
        element_name((Location){at.in, at.first, 4}, "u32", launch, name);
    else
        register_name(at, launch->program ? launch->program->target.arch : ARCH_DEFAULT, name);
}
