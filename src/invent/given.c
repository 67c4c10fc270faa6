// What a launch supplies already, and the settings that the code suggests for the rest of it.
#include "invention.h"
#include "launch/prepare.h"
#include "load/survey.h"

enum {
    USER_SGPRS_MAX = 16,
    PIXEL_VGPRS = 24, // the most that its inputs take
    FIRST_FETCHED_VGPR = 4,
    MERGED_VERTEX_VGPR = 5,
    MERGED_INSTANCE_VGPR = 8,
    LDS_GRANULE = 512,
};

// The user's `set`s show on a wave that is full of a marker, even those that give 0.
static void find_presets(const Launch *launch, Given *given)
{
    const uint32_t marker = 0xA5A5A5A5;
    if (!launch->presets.start_wave)
        return;
    Wave *wave = aligned_alloc(_Alignof(Wave), sizeof *wave);
    memset(wave, 0, sizeof *wave);
    memset(wave->vector, (uint8_t)marker, sizeof wave->vector);
    memset(wave->scalar, (uint8_t)marker, sizeof wave->scalar);
    launch->presets.start_wave(launch->presets.context, wave);
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
        given->scalar[reg] |= wave->scalar[reg] != marker;
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            given->vector[reg] |= wave->vector[reg][lane] != marker;
    free(wave);
}

static bool is_user_sgpr(const Launch *launch, unsigned reg)
{
    bool counted = launch->entry.words.known[STAGE_RSRC2];
    unsigned first = is_merged(launch) ? MERGED_FIRST_USER_SGPR : 0;
    if (reg < first)
        return reg < 2 || reg >= 6; // addresses that the driver gives
    return reg < (counted ? first + launch->entry.user_sgprs : ENTRY_SGPRS);
}

static void find_scalars(Invention *invention)
{
    const Launch *launch = &invention->settled;
    Given *given = &invention->given;
    const Wave *wave = given->machine->waves;
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
        given->scalar[reg] =
            wave->scalar[reg] || (reg < REG_ATTRIBUTE && !is_user_sgpr(launch, reg));
    // The address of a program's other part has a high half of 0.
    for (unsigned reg = 0; reg + 1 < ENTRY_SGPRS; reg++)
        given->scalar[reg + 1] |=
            launch->entry.sgprs[reg] - launch->program->address < launch->program->image.count;
    EACH_BIT (reg, launch->program->captured.known_sgprs)
        given->scalar[reg] = true;
    VEC_EACH (fixed, &launch->invented.scalars)
        given->scalar[fixed->reg] = true;
}

static bool is_invented_vgpr(const Launch *launch, unsigned reg, bool lacks_fetch)
{
    switch (launch->stage) {
    case STAGE_PIXEL: return !launch->entry.words.known[STAGE_PS_INPUT_ENA] && reg < PIXEL_VGPRS;
    case STAGE_COMPUTE: return false;
    case STAGE_MERGED: return reg == MERGED_INSTANCE_VGPR;
    case STAGE_VERTEX: return reg && (reg < FIRST_FETCHED_VGPR || lacks_fetch);
    default: return reg >= FIRST_FETCHED_VGPR && lacks_fetch && !is_merged(launch);
    }
}

static void find_vectors(Invention *invention)
{
    const Launch *launch = &invention->settled;
    Given *given = &invention->given;
    bool lacks_fetch = !launch->program->fetch_pc && survey_program(launch->program).call_sgpr >= 0;
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++)
        given->vector[reg] = !is_invented_vgpr(launch, reg, lacks_fetch);
    if (launch->stage == STAGE_COMPUTE)
        for (unsigned axis = 0; axis < 3; axis++)
            given->thread_axes[axis] = 1 << axis;
    else if (launch->stage != STAGE_PIXEL)
        given->thread_axes[is_merged(launch) ? MERGED_VERTEX_VGPR : 0] = AXIS_X;
}

static void find_group_sgprs(Invention *invention)
{
    const Launch *launch = &invention->settled;
    int *sgprs = invention->given.group_sgprs, next = (int)launch->entry.user_sgprs;
    for (unsigned i = 0; i < 4; i++) {
        bool enabled = launch->stage == STAGE_COMPUTE && stage_field(launch, RSRC2_tgid_x_en + i);
        sgprs[i] = enabled ? next++ : -1;
    }
}

// The ids follow the user SGPRs. One that lies between two that are read is there too.
static void enable_group_ids(Launch *launch, const int sgprs[4])
{
    Arch arch = launch->program->target.arch;
    uint32_t rsrc2 = 0;
    Error unused;
    int next = -1;
    for (unsigned i = 0; i < 4; i++) {
        bool skips = false;
        for (unsigned later = i + 1; later < 4 && next >= 0 && !skips; later++)
            skips = sgprs[later] - next >= (int)(later - i);
        if (sgprs[i] < 0 && !skips)
            continue;
        if (next < 0)
            field_write(arch, RSRC2_user_sgpr, &rsrc2, next = sgprs[i], &unused);
        field_write(arch, RSRC2_tgid_x_en + i, &rsrc2, 1, &unused);
        next++;
    }
    field_write(arch, RSRC2_tidig_comp_cnt, &rsrc2, 2, &unused);
    field_write(arch, RSRC2_lds_size, &rsrc2, round_up(launch->lds_bytes, LDS_GRANULE), &unused);
    if (next >= 0)
        stage_words_set(&launch->words, STAGE_RSRC2, rsrc2);
}

static bool knows(const Launch *launch, StageWord word)
{
    return launch->words.known[word] || launch->program->words.known[word];
}

bool given_find(Invention *invention, Error *error)
{
    const InventOptions *options = &invention->options;
    Launch *launch = &invention->settled;
    Given *given = &invention->given;
    VEC_EACH (fixed, &options->fixed_sgprs)
        if (fixed->reg < SGPR_COUNT)
            VEC_PUSH(&launch->invented.scalars, (ScalarInput){fixed->reg, fixed->value});
    if (!launch_prepare(launch, launch->program, error))
        return false;
    if (launch->stage == STAGE_COMPUTE && options->has_group_ids && !knows(launch, STAGE_RSRC2))
        enable_group_ids(launch, options->group_sgprs);
    if (!launch_prepare(launch, launch->program, error) ||
        !(given->machine = machine_create(launch, error)))
        return false;
    find_scalars(invention);
    find_vectors(invention);
    find_presets(launch, given);
    find_group_sgprs(invention);
    given->constrain = constrain_region;
    given->context = invention;
    return true;
}

// ---- What the code suggests.

static InputField *read_sgpr(const Usage *usage, int reg)
{
    InputField *field = reg >= 0 ? region_field(usage->sgprs, 4 * reg) : NULL;
    return field && field->is_read ? field : NULL;
}

// Group ids are the last SGPRs that are read, in the order x, y, z and the group's size.
static bool infer_group_sgprs(Invention *invention, int sgprs[4])
{
    Usage *usage = &invention->usage;
    int first = -1;
    for (int axis = 2; axis >= 0; axis--)
        first = usage->group_sgprs[axis] >= 0 ? usage->group_sgprs[axis] - axis : first;
    if (first < 0 || first > USER_SGPRS_MAX)
        return false;
    for (int reg = first; reg <= USER_SGPRS_MAX + 4; reg++) {
        const InputField *field = read_sgpr(usage, reg), *before = read_sgpr(usage, reg - 1);
        if (invention->given.scalar[reg] ||
            (field && (reg >= first + 4 || field->use == USE_FLOAT || field->use >= USE_CODE)) ||
            (reg == first && before && before->dwords > 1))
            return false;
    }
    for (int i = 0; i < 4; i++) {
        InputField *field = read_sgpr(usage, first + i);
        sgprs[i] = field || !i ? first + i : -1;
        if (field)
            usage_note(usage, field, UINT32_MAX, USE_GROUP);
    }
    return true;
}

// A compiler leaves the barriers out of a group of one wave, and tests no thread's id in vain.
static void choose_threads(const Usage *usage, Launch *launch)
{
    unsigned wave_size = launch->program->target.wave_size;
    unsigned axes = usage->axes_read & AXIS_Z ? 3 : usage->axes_read & AXIS_Y ? 2 : 1;
    uint32_t line = usage->has_barrier ? 2 * wave_size : wave_size, *threads = launch->threads;
    while (usage->has_barrier && (line <= usage->most_thread || line < usage->line))
        line *= 2;
    const uint32_t usual[] = {0, line, 8, 4};
    uint32_t room = LIMIT_THREADS;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_told = usage->widths[axis] && usage->widths[axis] <= room;
        threads[axis] = is_told ? usage->widths[axis] : axis < axes ? MIN(usual[axes], room) : 1;
        launch->invented.guessed_threads |= !is_told && axis < axes;
        room /= threads[axis];
    }
}

static void settle_compute(Invention *invention, bool threads_are_free)
{
    Launch *launch = &invention->settled;
    int *sgprs = invention->given.group_sgprs;
    if (!knows(launch, STAGE_RSRC2) && !invention->options.has_group_ids &&
        infer_group_sgprs(invention, sgprs))
        enable_group_ids(launch, sgprs);
    for (unsigned axis = 0; axis < 3; axis++)
        if (invention->usage.group_sgprs[axis] >= 0 &&
            invention->usage.group_sgprs[axis] != sgprs[axis])
            invention->usage.widths[axis] = 0;
    if (threads_are_free)
        choose_threads(&invention->usage, launch);
    if (launch_group_count(launch) > 1)
        return;
    for (unsigned axis = 0; axis < 3; axis++)
        launch->groups[axis] = read_sgpr(&invention->usage, sgprs[axis]) ? 2 : 1;
    // Groups may take their numbers from a counter, and wait for those before them.
    if (launch_group_count(launch) == 1 && invention->usage.has_counter)
        launch->groups[0] = 2;
}

// Each pair of barycentrics that the code uses is enabled. The VGPRs behind them are invented.
static void settle_pixel(Invention *invention)
{
    static const uint32_t enabled[] = {0x02, 0x06, 0x26, 0x66, 0x67, 0x77};
    unsigned pair = 0;
    VEC_EACH (field, &invention->usage.vgprs->fields)
        if ((*field)->use == USE_BARYCENTRIC)
            pair = MAX(pair, MIN((*field)->offset / 8, COUNT_OF(enabled) - 1));
    if (!knows(&invention->settled, STAGE_PS_INPUT_ENA))
        stage_words_set(&invention->settled.words, STAGE_PS_INPUT_ENA, enabled[pair]);
    for (unsigned reg = 0; reg < 2 * pair + 2; reg++)
        invention->given.vector[reg] = true;
}

// With an RSRC word the hardware numbers the vertices.
static void settle_vertices(Invention *invention)
{
    Launch *launch = &invention->settled;
    VEC_EACH (field, &invention->usage.vgprs->fields)
        if (is_merged(launch) || (*field)->offset / 4 < FIRST_FETCHED_VGPR)
            usage_note(&invention->usage, *field, UINT32_MAX, USE_INSTANCE);
    uint32_t rsrc1 = 0;
    Error unused;
    field_write(invention->target.arch, RSRC1_denorm_mode_16_64, &rsrc1, 3, &unused);
    field_write(invention->target.arch, RSRC1_dx10_clamp, &rsrc1, 1, &unused);
    if (launch->stage == STAGE_VERTEX && !knows(launch, STAGE_RSRC1) && !knows(launch, STAGE_RSRC2))
        stage_words_set(&launch->words, STAGE_RSRC1, rsrc1);
}

bool settle_launch(Invention *invention, Error *error)
{
    Launch *launch = &invention->settled;
    if (launch->stage == STAGE_COMPUTE)
        settle_compute(invention, !invention->base.threads[0] && !launch->program->threads[0]);
    else if (launch->stage == STAGE_PIXEL)
        settle_pixel(invention);
    else
        settle_vertices(invention);
    // The walk goes on with a machine of the launch as it is now.
    machine_free(invention->given.machine);
    invention->given.machine = NULL;
    return launch_prepare(launch, launch->program, error) &&
           (invention->given.machine = machine_create(launch, error));
}

uint32_t launch_extent(const Launch *launch, unsigned axes)
{
    uint64_t extent = 1;
    EACH_BIT (axis, axes)
        extent = MIN(extent * launch->threads[axis] * launch->groups[axis], UINT16_MAX);
    return extent;
}
