// Writes the script that gives a shader plausible state, from how its code uses that state.
#include "invent/invent.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "flow/usage.h"
#include "launch/prepare.h"

enum {
    DATA_BYTES = 4096,        // of a buffer that is indexed: 64 for each lane of a wave
    RECORDS = 64,             // at least, in a buffer of records
    ARRAY_DESCRIPTORS = 16,   // in a table that is indexed
    LOW_ADDRESS = 0x20000000, // where tables go if the code supplies the high half
    LOW_ADDRESS_STEP = 0x20000,
    NAME_BYTES = 24,
};

typedef struct {
    const Launch *launch;
    Usage usage;
    Random random;
    Strings *commands;
    unsigned serial; // the last number given to a name
} Inventor;

__attribute__((format(printf, 2, 3))) static void emit(Inventor *inventor, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    VEC_PUSH(inventor->commands, text_take(&text));
}

// ---- Numbers.

static unsigned between(Inventor *inventor, unsigned least, unsigned most)
{
    return least + random_below(&inventor->random, most - least + 1);
}

// Values that a whole wave shares are positive, as they're often a loop's step or a divisor. Those
// of lanes have both signs, so that branches go both ways.
static double invent_real(Inventor *inventor, bool shared)
{
    return shared ? between(inventor, 10, 150) / 100.0 : between(inventor, 0, 200) / 100.0 - 0.75;
}

static void add_number(Inventor *inventor, Use use, bool shared, Text *text)
{
    if (use == USE_THRESHOLD && shared) {
        text_printf(text, "0.%u", between(inventor, 35, 55));
        return;
    }
    switch (use) {
    case USE_INTEGER: text_printf(text, "%u", between(inventor, shared, shared ? 3 : 63)); break;
    case USE_COUNT: text_printf(text, "%u", between(inventor, 3, 6)); break;
    case USE_BOUND: text_printf(text, "%u", between(inventor, shared ? 24 : 0, 56)); break;
    case USE_HALVES:
        for (unsigned half = 0; half < 2; half++)
            text_printf(text, "%s%04X", half ? "" : "0x", f16_bits(invent_real(inventor, shared)));
        break;
    default: text_printf(text, "%.2f", invent_real(inventor, shared)); break;
    }
}

static const char *view_of(Use use)
{
    return use >= USE_INTEGER && use <= USE_HALVES ? "u32" : "f32";
}

static void emit_list(Inventor *inventor, const char *place, Use use, bool shared, size_t count)
{
    Text list = {0};
    for (size_t i = 0; i < count; i++) {
        text_add(&list, !i ? "" : i % 16 ? ", " : ",\n    ");
        add_number(inventor, use, shared, &list);
    }
    emit(inventor, count > 16 ? "set %s = {\n    %s\n}" : "set %s = {%s}", place, list.chars);
    text_free(&list);
}

// ---- Memory.

static void choose_name(Inventor *inventor, const char *kind, char name[NAME_BYTES])
{
    do
        snprintf(name, NAME_BYTES, "%s%u", kind, ++inventor->serial);
    while (launch_find_buffer(inventor->launch, name));
}

static void emit_slots(Inventor *inventor, const InputRegion *area, const char *name,
                       uint32_t size);

static uint32_t area_size(const InputRegion *area)
{
    uint32_t stride = area->stride ? area->stride : 16;
    uint32_t size = area->indexed ? MAX(area->extent + DATA_BYTES, RECORDS * stride) : area->extent;
    return round_up(MAX(size, 1), stride);
}

static void emit_buffer(Inventor *inventor, const InputRegion *area, const char *name,
                        const char *placing)
{
    uint32_t size = area_size(area);
    emit(inventor, "buffer %s %u%s", name, size, placing);
    // An array of constants is taken to hold more of what its first element does.
    Use use = area->lane_use;
    MAP_EACH (entry, &area->slots) {
        const InputDword *slot = entry->value;
        if (slot->repeats && slot->use < USE_BARYCENTRIC)
            use = MAX(use, slot->use);
    }
    if (use != USE_NONE) {
        char place[2 * NAME_BYTES];
        snprintf(place, sizeof place, "%s.%s[0]", name, view_of(use));
        emit_list(inventor, place, use, area->lane_use == USE_NONE, size / 4);
    }
    emit_slots(inventor, area, name, size);
}

static void invent_pointer(Inventor *inventor, const InputRegion *area, Text *value)
{
    char name[NAME_BYTES], placing[32] = "";
    choose_name(inventor, area->lane_use || area->written ? "data" : "table", name);
    uint64_t address = (uint64_t)(area->high & 0xFFFF) << 32;
    address += LOW_ADDRESS + (uint64_t)inventor->serial * LOW_ADDRESS_STEP;
    if (area->fixed_high)
        snprintf(placing, sizeof placing, " at 0x%" PRIX64, address);
    emit_buffer(inventor, area, name, placing);
    text_printf(value, area->fixed_high ? "&%s & 0xFFFFFFFF" : "&%s", name);
}

static bool holds_integers(const InputRegion *area)
{
    return area->atomic || (area->lane_use >= USE_INTEGER && area->lane_use <= USE_BOUND);
}

static void invent_buffer(Inventor *inventor, const InputRegion *area, Text *value)
{
    char name[NAME_BYTES];
    choose_name(inventor, area->lane_use || area->written ? "data" : "constants", name);
    emit_buffer(inventor, area, name, "");
    text_printf(value, "vsharp(%s", name);
    if (area->stride)
        text_printf(value, ", stride=%u", area->stride);
    if (area->formatted)
        text_printf(value, ", format=%s",
                    holds_integers(area) ? "32_32_32_32_uint" : "32_32_32_32_float");
    text_add(value, ")");
}

static void invent_image(Inventor *inventor, const InputRegion *area, Text *value)
{
    static const char *const shapes[] = {
        [SHAPE_1D] = "1d size 16",       [SHAPE_1D_ARRAY] = "1d_array size 16 4",
        [SHAPE_2D] = "2d size 16 16",    [SHAPE_2D_ARRAY] = "2d_array size 16 16 4",
        [SHAPE_3D] = "3d size 16 16 16", [SHAPE_CUBE] = "cube size 16 16",
    };
    const char *format = area->atomic           ? "32_uint"
                         : area->compared       ? "32_float"
                         : holds_integers(area) ? "8_8_8_8_uint"
                                                : "8_8_8_8_unorm";
    char name[NAME_BYTES];
    choose_name(inventor, "image", name);
    emit(inventor, "image %s %s format %s pattern %u", name, shapes[area->shape], format,
         between(inventor, 1, 9999));
    text_printf(value, "tsharp(%s)", name);
}

// Makes what the slot refers to, if anything. Gives the number of dwords that `value` fills.
static unsigned invent_value(Inventor *inventor, const InputDword *slot, bool in_sgprs, Text *value)
{
    switch (slot->use) {
    case USE_PART: return 0;
    case USE_POINTER:
        invent_pointer(inventor, slot->area, value);
        return slot->area->fixed_high ? 1 : 2;
    case USE_SAMPLER: text_add(value, "ssharp()"); return 4;
    case USE_BUFFER: invent_buffer(inventor, slot->area, value); return 4;
    case USE_IMAGE: invent_image(inventor, slot->area, value); return 8;
    default:
        // An integer in an SGPR may be a group's id or a first vertex, for which 0 is in range.
        if (in_sgprs && slot->use == USE_INTEGER)
            return 0;
        add_number(inventor, slot->use, true, value);
        return 1;
    }
}

static void emit_slot(Inventor *inventor, const InputRegion *area, const char *name, uint32_t size,
                      uint32_t offset)
{
    const InputDword *slot = area_slot(area, offset);
    Text value = {0};
    unsigned dwords = slot ? invent_value(inventor, slot, !name, &value) : 0, first = offset / 4;
    if (dwords == 1 && !name) {
        emit(inventor, "set s%u = %s", first, value.chars);
    } else if (dwords && !name) {
        emit(inventor, "set s[%u:%u] = %s", first, first + dwords - 1, value.chars);
    } else if (dwords == 2) {
        emit(inventor, "set %s.u32[%u] = {%s & 0xFFFFFFFF, %s >> 32}", name, first, value.chars,
             value.chars);
    } else if (dwords) {
        unsigned copies = slot->repeats && dwords > 2 ? ARRAY_DESCRIPTORS : 1;
        const char *view = slot->use < USE_PART ? view_of(slot->use) : "u32";
        do {
            emit(inventor, "set %s.%s[%u] = %s", name, view, first, value.chars);
            first += dwords;
        } while (--copies && 4 * (first + dwords) <= size && !area_slot(area, 4 * first));
    }
    text_free(&value);
}

// `name` is NULL for the SGPRs.
static void emit_slots(Inventor *inventor, const InputRegion *area, const char *name, uint32_t size)
{
    for (uint32_t offset = 0; offset < area->extent; offset += 4)
        emit_slot(inventor, area, name, size, offset);
}

// ---- Lanes.

static Use vgpr_use(const Inventor *inventor, unsigned vgpr)
{
    const InputDword *slot = area_slot(inventor->usage.vgprs, 4 * vgpr);
    return slot ? slot->use : USE_NONE;
}

static void emit_lanes(Inventor *inventor, unsigned vgpr)
{
    char place[NAME_BYTES];
    snprintf(place, sizeof place, "v%u", vgpr);
    emit_list(inventor, place, vgpr_use(inventor, vgpr), false,
              inventor->launch->program->target.wave_size);
}

static void invent_compute_shape(Inventor *inventor)
{
    if (vgpr_use(inventor, 2))
        emit(inventor, "threads 4 4 4");
    else if (vgpr_use(inventor, 1))
        emit(inventor, "threads 8 8");
}

// The triangle covers most of the tile, so that some quads are whole and some have helper lanes.
static void invent_pixel_inputs(Inventor *inventor)
{
    const Launch *launch = inventor->launch;
    const uint32_t *tile = launch->graphics.tile;
    unsigned width = between(inventor, 10, 14), height = between(inventor, 9, 12);
    if (!launch->graphics.has_triangle)
        emit(inventor, "triangle {%u, %u} {%u, %u, 0.25, 1.5} {%u, %u, 0.75, 2}", tile[0], tile[1],
             tile[0] + 1, tile[1] + height, tile[0] + width, tile[1] + 1);

    // Without SPI_PS_INPUT_ENA the triangle fills v0 and v1, and any other pair is made the same.
    unsigned barycentrics = 0;
    for (unsigned vgpr = 2; vgpr < VGPR_COUNT && !launch->entry.words.known[STAGE_PS_INPUT_ENA];
         vgpr++) {
        if (vgpr_use(inventor, vgpr) == USE_BARYCENTRIC)
            emit(inventor, "set v%u = v%u", vgpr, barycentrics++ % 2);
        else if (vgpr_use(inventor, vgpr))
            emit_lanes(inventor, vgpr);
    }
}

static void invent_attributes(Inventor *inventor, const Wave *wave)
{
    const Usage *usage = &inventor->usage;
    EACH_BIT (attribute, usage->attributes | usage->flat_attributes) {
        for (unsigned channel = 0; channel < 4; channel++) {
            const uint32_t *given = &wave->scalar[REG_ATTRIBUTE + (attribute * 4 + channel) * 3];
            if (given[0] || given[1] || given[2])
                continue;
            double corners[3];
            for (unsigned i = 0; i < 3; i++)
                corners[i] = i && !(usage->attributes >> attribute & 1)
                                 ? corners[0]
                                 : invent_real(inventor, false);
            emit(inventor, "set attr%u.%c = {%.2f, %.2f, %.2f}", (unsigned)attribute,
                 "xyzw"[channel], corners[0], corners[1] - corners[0], corners[2] - corners[0]);
        }
    }
}

// A fetch shader that's missing is replaced by one that only returns, and its results are made up.
static void invent_vertex_inputs(Inventor *inventor, const Given *given)
{
    enum { FIRST_FETCHED_VGPR = 4 };
    const uint32_t s_setpc_b64 = 0xBE802000;
    const Launch *launch = inventor->launch;
    if (launch->stage == STAGE_VERTEX && !given->vector[0])
        emit(inventor, "set v0 = thread.x");
    if (!inventor->usage.calls_missing_code || launch->program->fetch_pc)
        return;
    emit(inventor, "fetch words 0x%08X", s_setpc_b64 | inventor->usage.return_sgpr);
    for (unsigned vgpr = FIRST_FETCHED_VGPR; vgpr < VGPR_COUNT; vgpr++)
        if (vgpr_use(inventor, vgpr))
            emit_lanes(inventor, vgpr);
}

// ---- What is there already.

static bool differs(const uint32_t *words, size_t count, uint32_t value)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] != value)
            return true;
    return false;
}

// The user's `set`s show on a wave that is full of a marker, even those that give 0.
static void find_given(const Launch *launch, Wave *wave, Given *given)
{
    const uint32_t marker = 0xA5A5A5A5;
    memset(wave, 0, sizeof *wave);
    memset(wave->vector, (uint8_t)marker, sizeof wave->vector);
    memset(wave->scalar, (uint8_t)marker, sizeof wave->scalar);
    if (launch->presets.start_wave)
        launch->presets.start_wave(launch->presets.context, wave);
    for (unsigned reg = 0; reg < SGPR_COUNT; reg++)
        given->scalar[reg] = wave->scalar[reg] != marker;
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        given->vector[reg] = differs(wave->vector[reg], MAX_LANES, marker);

    memset(wave, 0, sizeof *wave);
    launch_start_wave(launch, wave);
    given->wave = wave;
    unsigned first = is_merged(launch) ? MERGED_FIRST_USER_SGPR : 0;
    unsigned end =
        launch->entry.words.known[STAGE_RSRC2] ? first + launch->entry.user_sgprs : ENTRY_SGPRS;
    for (unsigned reg = 0; reg < SGPR_COUNT; reg++)
        given->scalar[reg] |= reg < first || reg >= end || wave->scalar[reg];
    // A fetch shader's address has a high half of 0.
    for (unsigned reg = 0; reg + 1 < ENTRY_SGPRS; reg++)
        given->scalar[reg + 1] |= launch->entry.sgprs[reg] != 0;
}

bool invent_state(const Launch *launch, uint64_t seed, bool choose_threads, Strings *commands,
                  Error *error)
{
    if (launch->program->kernel)
        return fail(error, ERROR_INPUT,
                    "a code object says what it starts with; give it `buffer` and `arg` lines");
    Inventor inventor = {launch, .random = {seed}, .commands = commands};
    Wave wave;
    Given given;
    find_given(launch, &wave, &given);
    bool ok = usage_find(&inventor.usage, launch, &given, error);
    if (ok) {
        emit_slots(&inventor, inventor.usage.sgprs, NULL, 0);
        if (launch->stage == STAGE_PIXEL)
            invent_pixel_inputs(&inventor);
        else if (launch->stage != STAGE_COMPUTE)
            invent_vertex_inputs(&inventor, &given);
        else if (choose_threads && !launch->program->threads[0])
            invent_compute_shape(&inventor);
        invent_attributes(&inventor, &wave);
    }
    usage_free(&inventor.usage);
    return ok;
}
