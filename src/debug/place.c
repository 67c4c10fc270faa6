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
    if (place->kind == PLACE_SCALAR && (place->lane != NO_LANE || place->where == REG_SCC))
        return 1;
    return place->view ? 8 * view_bytes(place->view) : 32 * place->dwords;
}

uint64_t place_extent(const Place *place, const Launch *launch, uint64_t *start)
{
    uint64_t size = place->kind == PLACE_LDS ? launch->lds_bytes : GDS_BYTES;
    *start = 0;
    if (place->kind == PLACE_MEMORY) {
        const Buffer *buffer = launch_buffer_at(launch, place->where);
        *start = buffer ? buffer->address : place->where;
        size = buffer ? buffer->size : 0;
    }
    return size / view_bytes(place->view);
}

// ---- Names. Single dwords are named by isa/target.h; wider registers are named by their first.

static const struct {
    const char *name;
    PlaceKind kind;
    unsigned reg, dwords;
} common_registers[] = {
    {"exec", PLACE_SCALAR, REG_EXEC, 2}, {"vcc", PLACE_SCALAR, REG_VCC, 2},
    {"scc", PLACE_SCALAR, REG_SCC, 1},   {"m0", PLACE_SCALAR, REG_M0, 1},
    {"mode", PLACE_SCALAR, REG_MODE, 1}, {"pc", PLACE_PC, 0, 2},
};

static void cut_last_part(Text *name, char separator)
{
    text_truncate(name, strrchr(name->chars, separator) - name->chars);
}

static void scalar_range_name(Arch arch, unsigned reg, unsigned dwords, Text *name)
{
    size_t start = name->length;
    scalar_name(arch, reg, name);
    if (dwords == 2 && ends_with(name->chars, "_lo")) {
        cut_last_part(name, '_');
    } else if (dwords == 3 && reg >= REG_ATTRIBUTE) {
        cut_last_part(name, '.');
    } else if (dwords > 1) {
        text_truncate(name, start);
        text_printf(name, "s[%u:%u]", reg, reg + dwords - 1);
    }
}

static void register_name(Arch arch, const Place *place, Text *name)
{
    if (place->kind == PLACE_PC)
        text_add(name, "pc");
    else if (place->kind == PLACE_SCALAR)
        scalar_range_name(arch, place->where, place->dwords, name);
    else if (place->dwords == 1)
        vector_name(place->where, name);
    else
        text_printf(name, "v[%" PRIu64 ":%" PRIu64 "]", place->where,
                    place->where + place->dwords - 1);
}

static bool is_named(Arch arch, const Place *place, const char *name, Text *scratch)
{
    text_truncate(scratch, 0);
    register_name(arch, place, scratch);
    return !strcmp(scratch->chars, name);
}

static bool find_rare_register(Arch arch, const char *name, Place *place, Text *scratch)
{
    *place = (Place){PLACE_VECTOR, .dwords = 1, .lane = NO_LANE};
    for (place->where = REG_EXPORT; place->where < VECTOR_COUNT; place->where++)
        if (is_named(arch, place, name, scratch))
            return true;

    place->kind = PLACE_SCALAR;
    for (place->where = REG_GCN_FLAT_SCRATCH; place->where < SCALAR_COUNT; place->where++) {
        bool attribute = place->where >= REG_ATTRIBUTE;
        bool first = attribute ? (place->where - REG_ATTRIBUTE) % 3 == 0 : place->where % 2 == 0;
        place->view = attribute ? VIEW_F32 : VIEW_NONE;
        place->dwords = attribute ? 3 : 2;
        if (first && is_named(arch, place, name, scratch))
            return true;
        place->dwords = 1;
        if (is_named(arch, place, name, scratch))
            return true;
    }
    return false;
}

bool place_find_register(Arch arch, const char *name, Place *place)
{
    size_t digits = strspn(name + 1, "0123456789");
    if ((*name == 's' || *name == 'v') && digits && digits < 4 && !name[1 + digits]) {
        *place = (Place){*name == 's' ? PLACE_SCALAR : PLACE_VECTOR, VIEW_NONE,
                         strtoul(name + 1, NULL, 10), 1, NO_LANE};
        return place->where < (*name == 's' ? REG_VCC : VGPR_COUNT);
    }
    for (size_t i = 0; i < COUNT_OF(common_registers); i++) {
        *place = (Place){common_registers[i].kind, VIEW_NONE, common_registers[i].reg,
                         common_registers[i].dwords, NO_LANE};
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
    static const char *const others[] = {"exec_lo", "exec_hi", "vcc_lo", "vcc_hi",   "flat_scratch",
                                         "mrt0.x",  "mrtz.x",  "pos0.x", "param0.x", "attr0.x"};
    for (size_t i = 0; i < COUNT_OF(common_registers); i++)
        VEC_PUSH(names, alloc_string(common_registers[i].name));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        VEC_PUSH(names, alloc_string(others[i]));
}

static void memory_name(const Place *place, const Launch *launch, Text *name)
{
    const char *space = place->kind == PLACE_LDS ? "lds" : "gds";
    if (place->kind == PLACE_MEMORY) {
        const Buffer *buffer = launch_buffer_at(launch, place->where);
        space = buffer ? buffer->name : "memory";
    }
    uint64_t start;
    place_extent(place, launch, &start);
    text_printf(name, "%s.%s[%" PRIu64 "]", space, view_name(place->view),
                ((place->where - start) & ADDRESS_MASK) / view_bytes(place->view));
}

void place_name(const Place *place, const Launch *launch, Text *name)
{
    if (place_is_memory(place)) {
        memory_name(place, launch, name);
        return;
    }
    register_name(launch->program ? launch->program->target.arch : ARCH_GFX1030, place, name);
    bool implied = place->kind == PLACE_SCALAR && place->where >= REG_ATTRIBUTE;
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
    if (place->kind == PLACE_MEMORY) {
        if (scope->machine ? memory_read(scope->machine->memory, place->where, bits, size)
                           : read_initial(scope->launch, place->where, (uint8_t *)bits, size))
            return true;
        return fail(error, ERROR_INPUT, "address 0x%" PRIX64 " is in no buffer", place->where);
    }
    const uint8_t *gds = scope->machine ? scope->machine->gds : NULL;
    const uint8_t *space = place->kind == PLACE_LDS ? scope->lds : gds;
    if (!space)
        return fail(error, ERROR_INPUT, "%s can't be read here, in set-up",
                    place->kind == PLACE_LDS ? "LDS" : "GDS");
    memcpy(bits, space + place->where, size);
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
    if (width > 64 || (place->view && place->dwords > (width + 31) / 32))
        return fail(error, ERROR_INPUT, "%u registers are too many for one number", place->dwords);

    int lane = place->lane == NO_LANE ? scope->lane : place->lane;
    if (place->kind == PLACE_PC) {
        *bits = program_pc(scope->launch->program, wave->address);
    } else if (place->kind == PLACE_SCALAR) {
        *bits = place->dwords == 1 ? wave->scalar[place->where] : wave_pair(wave, place->where);
        *bits >>= MAX(place->lane, 0);
    } else if (lane == NO_LANE) {
        return fail(error, ERROR_INPUT, "a vector register needs a lane here, as in v3[5]");
    } else {
        uint64_t high = place->dwords == 1 ? 0 : wave->vector[place->where + 1][lane];
        *bits = wave->vector[place->where][lane] | high << 32;
    }
    *bits &= low_bits(width);
    return true;
}

void place_write_register(const Place *place, const Program *program, Wave *wave, uint64_t bits)
{
    if (place->kind == PLACE_PC) {
        wave->address = program_address(program, bits);
        return;
    }
    bool scalar = place->kind == PLACE_SCALAR;
    unsigned shift = scalar ? MAX(place->lane, 0) : 0;
    uint64_t mask = low_bits(place_width(place)) << shift;
    bits = bits << shift & mask;
    for (uint64_t reg = place->where; mask; reg++, mask >>= 32, bits >>= 32) {
        uint32_t *dword = scalar ? &wave->scalar[reg] : &wave->vector[reg][place->lane];
        *dword = (*dword & ~(uint32_t)mask) | (uint32_t)bits;
    }
}
