// Names, reads and writes places.
#include "debug/place.h"

#include <inttypes.h>

#include "base/bits.h"

Scope scope_of(const Machine *machine, unsigned wave, int lane)
{
    return (Scope){.launch = machine->launch,
                   .machine = machine,
                   .wave = &machine->waves[wave],
                   .group = machine->waves[wave].group,
                   .lds = machine->lds,
                   .lane = lane};
}

unsigned place_width(const Place *place)
{
    if (place->at.in == IN_SCALAR && (place->lane != NO_LANE || place->at.first == REG_SCC))
        return 1;
    return place->view ? 8 * view_bytes(place->view) : 32 * place->at.count;
}

uint64_t place_extent(const Place *place, const Launch *launch, uint64_t *start)
{
    uint64_t size = place->at.in == IN_LDS ? launch->lds_bytes : GDS_BYTES;
    *start = 0;
    if (place->at.in == IN_MEMORY) {
        const Buffer *buffer = launch_buffer_at(launch, place->at.first);
        *start = buffer ? buffer->address : place->at.first;
        size = buffer ? buffer->size : 0;
    }
    return size / view_bytes(place->view);
}

// ---- Names.

static const struct {
    const char *name;
    Location at;
} common_registers[] = {
    {"exec", {IN_SCALAR, REG_EXEC, 2}}, {"vcc", {IN_SCALAR, REG_VCC, 2}},
    {"scc", {IN_SCALAR, REG_SCC, 1}},   {"m0", {IN_SCALAR, REG_M0, 1}},
    {"mode", {IN_SCALAR, REG_MODE, 1}}, {"pc", {IN_PC, 0, 2}},
};

static bool is_named(Arch arch, const Place *place, const char *name, Text *scratch)
{
    text_truncate(scratch, 0);
    register_name(place->at, arch, scratch);
    return !strcmp(scratch->chars, name);
}

static bool find_rare_register(Arch arch, const char *name, Place *place, Text *scratch)
{
    *place = (Place){{IN_VECTOR, .count = 1}, .lane = NO_LANE};
    for (place->at.first = REG_EXPORT; place->at.first < VECTOR_COUNT; place->at.first++)
        if (is_named(arch, place, name, scratch))
            return true;

    place->at.in = IN_SCALAR;
    for (place->at.first = REG_FIRST_NAMED; place->at.first < SCALAR_COUNT; place->at.first++) {
        bool attribute = place->at.first >= REG_ATTRIBUTE;
        bool first =
            attribute ? (place->at.first - REG_ATTRIBUTE) % 3 == 0 : place->at.first % 2 == 0;
        place->view = attribute ? VIEW_F32 : VIEW_NONE;
        place->at.count = attribute ? 3 : 2;
        if (first && is_named(arch, place, name, scratch))
            return true;
        place->at.count = 1;
        if (is_named(arch, place, name, scratch))
            return true;
    }
    return false;
}

bool place_find_register(Arch arch, const char *name, Place *place)
{
    size_t digits = strspn(name + 1, "0123456789");
    if ((*name == 's' || *name == 'v') && digits && digits < 4 && !name[1 + digits]) {
        *place = (Place){register_location(*name == 'v', strtoul(name + 1, NULL, 10), 1), VIEW_NONE,
                         NO_LANE};
        return place->at.first < (*name == 's' ? REG_VCC : VGPR_COUNT);
    }
    for (size_t i = 0; i < COUNT_OF(common_registers); i++) {
        *place = (Place){common_registers[i].at, VIEW_NONE, NO_LANE};
        if (!strcmp(common_registers[i].name, name))
            return true;
    }
    Text scratch = {0};
    bool found = find_rare_register(arch, name, place, &scratch);
    text_free(&scratch);
    return found;
}

void place_list_registers(Strings *names)
{
    static const char *const others[] = {"exec_lo",      "exec_hi", "vcc_lo",   "vcc_hi",
                                         "flat_scratch", "mrt0.x",  "mrtz.x",   "pos0.x",
                                         "param0.x",     "attr0.x", "survivors"};
    for (size_t i = 0; i < COUNT_OF(common_registers); i++)
        VEC_PUSH(names, alloc_string(common_registers[i].name));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        VEC_PUSH(names, alloc_string(others[i]));
}

void place_name(const Place *place, const Launch *launch, Text *name)
{
    if (place_is_memory(place)) {
        element_name((Location){place->at.in, place->at.first, view_bytes(place->view)},
                     view_name(place->view), launch, name);
        return;
    }
    location_name(place->at, launch, name);
    bool implied = place->at.in == IN_SCALAR && place->at.first >= REG_ATTRIBUTE;
    if (place->view && !(implied && place->view == VIEW_F32))
        text_printf(name, ".%s", view_name(place->view));
    if (place->lane != NO_LANE)
        text_printf(name, "[%d]", place->lane);
}

// ---- Reading and writing.

// What a buffer will start with.
static bool read_initial(const Launch *launch, uint64_t address, uint8_t *bytes, size_t size)
{
    const Buffer *buffer = launch_buffer_at(launch, address);
    for (size_t i = 0; buffer && i < size; i++) {
        bytes[i] = buffer->fill >> (address + i - buffer->address) % 4 * 8;
        VEC_EACH (contents, &launch->contents) {
            uint64_t offset = (address + i - contents->address) & ADDRESS_MASK;
            if (offset < contents->bytes.count)
                bytes[i] = contents->bytes.items[offset];
        }
    }
    return buffer;
}

static bool read_memory(const Place *place, const Scope *scope, uint64_t *bits, Error *error)
{
    size_t size = view_bytes(place->view);
    *bits = 0;
    if (place->at.in == IN_MEMORY) {
        if (scope->machine ? memory_read(scope->machine->memory, place->at.first, bits, size)
                           : read_initial(scope->launch, place->at.first, (uint8_t *)bits, size))
            return true;
        return fail(error, ERROR_INPUT, "address 0x%" PRIX64 " is in no buffer", place->at.first);
    }
    const uint8_t *gds = scope->machine ? scope->machine->gds : NULL;
    const uint8_t *space = place->at.in == IN_LDS ? scope->lds : gds;
    if (!space)
        return fail(error, ERROR_INPUT, "%s can't be read here, in set-up",
                    place->at.in == IN_LDS ? "LDS" : "GDS");
    memcpy(bits, space + place->at.first, size);
    return true;
}

bool place_read(const Place *place, const Scope *scope, uint64_t *bits, Error *error)
{
    if (place_is_memory(place))
        return read_memory(place, scope, bits, error);
    const Wave *wave = scope->wave;
    if (!wave)
        return fail(error, ERROR_INPUT, "a register has no value here, where there is no wave");
    unsigned width = place_width(place);
    if (width > 64 || (place->view && place->at.count > (width + 31) / 32))
        return fail(error, ERROR_INPUT, "%" PRIu64 " registers are too many for one number",
                    place->at.count);

    int lane = place->lane == NO_LANE ? scope->lane : place->lane;
    if (place->at.in == IN_PC) {
        *bits = program_pc(scope->launch->program, wave->address);
    } else if (place->at.in == IN_SCALAR) {
        *bits = location_read(place->at, wave, 0) >> MAX(place->lane, 0);
    } else if (lane == NO_LANE) {
        return fail(error, ERROR_INPUT, "a vector register needs a lane here, as in v3[5]");
    } else {
        *bits = location_read(place->at, wave, lane);
    }
    *bits &= low_bits(width);
    return true;
}

void place_write_register(const Place *place, const Program *program, Wave *wave, uint64_t bits)
{
    if (place->at.in == IN_PC) {
        wave->address = program_address(program, bits);
        return;
    }
    bool scalar = place->at.in == IN_SCALAR;
    unsigned shift = scalar ? MAX(place->lane, 0) : 0;
    uint64_t mask = low_bits(place_width(place)) << shift;
    Location at = {place->at.in, place->at.first, mask >> 32 ? 2 : 1};
    uint64_t kept = location_read(at, wave, place->lane) & ~mask;
    location_write(at, wave, place->lane, kept | (bits << shift & mask));
}
