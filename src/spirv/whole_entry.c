// A module's entry state. The launch starts its waves, and each register gets the simplest
// expression that agrees with them all, so that most modules need no table.
#include "base/bits.h"
#include "base/limits.h"
#include "base/progress.h"
#include "spirv/lower.h"
#include "whole.h"

enum { MAX_WAVES = LIMIT_THREADS / 32, MAX_ENTRY_BYTES = 256 * MIB };

// In order of preference.
typedef enum {
    FROM_WAVE_INDEX, // a constant for each wave of a group, most often the same one
    FROM_GROUP_X,
    FROM_THREAD_X = FROM_GROUP_X + 3,
    FROM_TABLE = FROM_THREAD_X + 3,
} Source;

typedef struct {
    bool is_vector;
    unsigned reg;
    unsigned possible; // a bit for each Source that has been right so far
    uint32_t by_wave[MAX_WAVES];
    uint32_t column; // in a wave's row of the table
} Input;

typedef struct {
    Whole *whole;
    VEC(Input) inputs;
    uint32_t row_dwords;
} Entries;

typedef void WaveVisitor(Entries *entries, const Wave *wave);

static unsigned lanes_of(const Entries *entries, const Input *input)
{
    return input->is_vector ? entries->whole->launch->program->target.wave_size : 1;
}

static const uint32_t *values_of(const Wave *wave, const Input *input)
{
    return input->is_vector ? wave->vector[input->reg] : &wave->scalar[input->reg];
}

static Source source_of(const Input *input)
{
    return __builtin_ctz(input->possible);
}

static void rule_out(Entries *entries, const Wave *wave)
{
    const Launch *launch = entries->whole->launch;
    uint32_t threads[MAX_LANES][3];
    for (unsigned lane = 0; lane < launch->program->target.wave_size; lane++)
        launch_thread_id(launch, wave->index, lane, threads[lane]);
    unsigned count = launch->threads[0] * launch->threads[1] * launch->threads[2];
    VEC_EACH (input, &entries->inputs) {
        const uint32_t *values = values_of(wave, input);
        if (!(wave->group[0] | wave->group[1] | wave->group[2]))
            input->by_wave[wave->index] = values[0];
        for (unsigned lane = 0, lanes = lanes_of(entries, input); lane < lanes; lane++) {
            bool exists = wave->index * lanes + lane < count;
            unsigned right = 1U << FROM_TABLE | (values[lane] == input->by_wave[wave->index])
                                                    << FROM_WAVE_INDEX;
            for (unsigned axis = 0; axis < 3; axis++) {
                right |= (values[lane] == wave->group[axis]) << (FROM_GROUP_X + axis);
                right |= (input->is_vector && values[lane] == (exists ? threads[lane][axis] : 0))
                         << (FROM_THREAD_X + axis);
            }
            input->possible &= right;
        }
    }
}

static void add_row(Entries *entries, const Wave *wave)
{
    VEC_EACH (input, &entries->inputs)
        if (source_of(input) == FROM_TABLE)
            VEC_APPEND(&entries->whole->translation->entry, values_of(wave, input),
                       lanes_of(entries, input));
}

static void visit_group(Entries *entries, const uint32_t group[3], WaveVisitor *visit)
{
    const Launch *launch = entries->whole->launch;
    for (unsigned index = 0; index < launch_waves_per_group(launch); index++) {
        Wave wave = {.group = {group[0], group[1], group[2]}, .index = index};
        launch_start_wave(launch, &wave);
        visit(entries, &wave);
    }
}

static bool visit_all(Entries *entries, WaveVisitor *visit, Error *error)
{
    const uint32_t *size = entries->whole->launch->groups;
    uint64_t count = launch_group_count(entries->whole->launch);
    for (uint64_t n = 0; n < count; n++) {
        if (n % 64 == 63 && !progress_tick("working out the entry state", n, count, error))
            return false;
        visit_group(entries,
                    (uint32_t[]){n % size[0], n / size[0] % size[1], n / size[0] / size[1]}, visit);
    }
    return true;
}

// Left to itself, a compute launch gives groups nothing of their own but their ids.
static bool find_sources(Entries *entries, Error *error)
{
    const Launch *launch = entries->whole->launch;
    if (launch->presets.start_wave || launch->stage != STAGE_COMPUTE)
        return visit_all(entries, rule_out, error);
    visit_group(entries, (uint32_t[3]){0}, rule_out);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t corner[3] = {0};
        corner[axis] = launch->groups[axis] - 1;
        visit_group(entries, corner, rule_out);
    }
    return true;
}

static bool make_table(Entries *entries, Error *error)
{
    const Launch *launch = entries->whole->launch;
    VEC_EACH (input, &entries->inputs) {
        input->column = entries->row_dwords;
        entries->row_dwords += source_of(input) == FROM_TABLE ? lanes_of(entries, input) : 0;
    }
    if (launch_group_count(launch) * launch_waves_per_group(launch) * entries->row_dwords * 4 >
        MAX_ENTRY_BYTES)
        return fail(error, ERROR_INPUT,
                    "the registers that are set for each wave take over %d MiB; use fewer "
                    "groups, or load the values from a buffer",
                    (int)(MAX_ENTRY_BYTES / MIB));
    return !entries->row_dwords || visit_all(entries, add_row, error);
}

static SpvId by_wave_index(Emitter *e, const Input *input)
{
    SpvWriter *w = e->w;
    SpvId value = emit_constant(e, TYPE_B32, input->by_wave[0]);
    for (unsigned index = 1; index < e->options.waves; index++)
        if (input->by_wave[index] != input->by_wave[0]) {
            SpvId chosen = spv_test_by(w, SpvOpIEqual, emit_wave_index(e), index);
            value = spv_select(w, w->u32, chosen, emit_constant(e, TYPE_B32, input->by_wave[index]),
                               value);
        }
    return value;
}

// The lanes that fill up a group's last wave get 0.
static SpvId thread_id(Emitter *e, const uint32_t size[3], unsigned axis)
{
    SpvWriter *w = e->w;
    SpvId index = invocation(e), id = index;
    uint32_t count = size[0] * size[1] * size[2];
    if (axis)
        id = spv_math_by(w, SpvOpUDiv, id, axis == 1 ? size[0] : size[0] * size[1]);
    if (size[axis] != count)
        id = spv_math_by(w, SpvOpUMod, id, size[axis]);
    if (count % e->options.target.wave_size)
        id = spv_select(w, w->u32, spv_test_by(w, SpvOpULessThan, index, count), id, spv_u32(w, 0));
    return id;
}

static SpvId entry_value(const Entries *entries, const Input *input, SpvId table, SpvId wave)
{
    Emitter *e = entries->whole->e;
    SpvWriter *w = e->w;
    const TranslateOptions *options = entries->whole->options;
    Location at = register_location(input->is_vector, input->reg, 1);
    if (options->is_input && options->is_input(options->stage, at))
        return read_stage_input(entries->whole, at);
    Source source = source_of(input);
    if (source == FROM_WAVE_INDEX)
        return by_wave_index(e, input);
    if (source < FROM_THREAD_X) {
        SpvId group = spv_builtin(w, SpvBuiltInWorkgroupId, spv_vector_type(w, w->u32, 3));
        return spv_extract(w, w->u32, group, source - FROM_GROUP_X);
    }
    if (source < FROM_TABLE)
        return thread_id(e, entries->whole->launch->threads, source - FROM_THREAD_X);
    SpvId index = spv_math_by(w, SpvOpIAdd, spv_math_by(w, SpvOpIMul, wave, entries->row_dwords),
                              input->column);
    if (input->is_vector)
        index = spv_math(w, SpvOpIAdd, index, emit_lane(e));
    return spv_load(w, w->u32, spv_buffer_element(w, table, 1, index));
}

static void set_registers(const Entries *entries, SpvId wave)
{
    Emitter *e = entries->whole->e;
    SpvId zero = spv_u32(e->w, 0);
    SpvId table = entries->row_dwords ? spv_storage_buffer(e->w, BINDING_ENTRY, 1, "entry") : 0;
    // Registers start as 0, but setting a mask's low half is what works out this lane's bit of it.
    SpvId above = zero;
    VEC_EACH (input, &entries->inputs) {
        SpvId value = entry_value(entries, input, table, wave);
        if (value != zero || (!input->is_vector && input->reg % 2 == 0 && above != zero))
            (input->is_vector ? emit_set_vector : emit_set_scalar)(e, input->reg, value);
        above = value;
    }
}

bool write_entry_state(Whole *whole, SpvId wave, Error *error)
{
    Entries entries = {.whole = whole};
    for (unsigned reg = SCALAR_COUNT; reg-- > 0;)
        if (whole->e->scalar_use[reg])
            VEC_PUSH(&entries.inputs, (Input){.reg = reg, .possible = UINT32_MAX});
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++)
        if (whole->e->vector_use[reg])
            VEC_PUSH(&entries.inputs,
                     (Input){.is_vector = true, .reg = reg, .possible = UINT32_MAX});
    bool found = find_sources(&entries, error) && make_table(&entries, error);
    if (found)
        set_registers(&entries, wave);
    VEC_FREE(&entries.inputs);
    return found;
}
