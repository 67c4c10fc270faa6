// The state that a wave starts with. This runs for every wave of a dispatch, so it must be quick.
#include "launch/prepare.h"

// The number of waves, the wave's index, and whether it's the first.
static uint32_t group_info(const Launch *launch, const Wave *wave)
{
    uint32_t info =
        launch_waves_per_group(launch) | wave->index << 6 | (uint32_t)!wave->index << 31;
    return target_rules(launch->program->target.arch)->repeats_wave_index ? info | wave->index << 20
                                                                          : info;
}

static unsigned give_group_ids(const Entry *entry, Wave *wave)
{
    unsigned sgpr = entry->user_sgprs;
    for (unsigned axis = 0; axis < 3; axis++)
        if (entry->gives_group_id[axis])
            wave->scalar[sgpr++] = wave->group[axis];
    return sgpr;
}

static unsigned start_compute_wave(const Launch *launch, Wave *wave)
{
    const Entry *entry = &launch->entry;
    size_t first = wave->index * entry->id_vgprs;
    for (unsigned axis = 0; axis < entry->id_vgprs; axis++)
        memcpy(wave->vector[axis], entry->thread_ids.items + (first + axis) * MAX_LANES,
               sizeof wave->vector[axis]);

    unsigned sgpr = give_group_ids(entry, wave);
    if (entry->gives_group_info)
        wave->scalar[sgpr++] = group_info(launch, wave);
    return sgpr;
}

static void start_scratch(const Launch *launch, Wave *wave, unsigned offset_sgpr)
{
    const Entry *entry = &launch->entry;
    Target target = launch->program->target;
    uint32_t offset = wave->index * target.wave_size * launch->scratch_bytes;
    if (stage_field(launch, RSRC2_scratch_en))
        wave->scalar[offset_sgpr] = offset;
    if (!entry->sets_flat_scratch)
        return;
    uint64_t base = entry->scratch_address + offset;
    const TargetRules *rules = target_rules(target.arch);
    set_pair(wave, rules->flat_scratch,
             flat_scratch_is_address(rules) ? base : base >> 8 << 32 | launch->scratch_bytes);
}

void launch_start_wave(const Launch *launch, Wave *wave)
{
    const Entry *entry = &launch->entry;
    wave->address = program_address(launch->program, launch->program->entry);
    wave->status = WAVE_READY;
    memcpy(wave->scalar, entry->sgprs, sizeof entry->sgprs);
    wave->scalar[REG_MODE] = entry->mode;
    wave->scalar[REG_WAVE_INDEX] = wave->index;
    memcpy(&wave->scalar[REG_GROUP], wave->group, sizeof wave->group);
    set_pair(wave, REG_EXEC, low_bits(wave_threads(launch, wave->index)));

    unsigned sgpr = entry->user_sgprs;
    switch (launch->stage) {
    case STAGE_COMPUTE: sgpr = start_compute_wave(launch, wave); break;
    case STAGE_PIXEL: sgpr = start_pixel_wave(launch, wave, sgpr); break;
    default: sgpr = start_geometry_work(launch, wave, sgpr); break;
    }
    if (launch->scratch_bytes)
        start_scratch(launch, wave, sgpr);
    VEC_EACH (input, &launch->invented.scalars)
        wave->scalar[input->reg] = input->value;
    VEC_EACH (input, &launch->invented.vectors)
        memcpy(wave->vector[input->reg], input->lanes, sizeof input->lanes);
    if (launch->presets.start_wave)
        launch->presets.start_wave(launch->presets.context, wave);
    if (launch->stage != STAGE_PIXEL)
        return;
    apply_input_controls(launch, wave);
    set_pair(wave, REG_SURVIVORS,
             wave_pair(wave, REG_EXEC) & low_bits(launch->program->target.wave_size));
}

bool launch_groups_start_alike(const Launch *launch)
{
    return launch->stage == STAGE_COMPUTE && !launch->presets.start_wave &&
           !launch->invented.scalars.count && !launch->invented.vectors.count;
}

void launch_move_wave(const Launch *launch, Wave *wave)
{
    for (unsigned axis = 0; axis < 3; axis++)
        wave->scalar[REG_GROUP + axis] = wave->group[axis];
    give_group_ids(&launch->entry, wave);
}
