// A module of ours does much of a descriptor's work itself, and is bound to one that does the rest.
#include "adapter_images.h"

#include "base/bits.h"
#include "isa/descriptor.h"
#include "spirv/image.h"

static bool has_same_words(const Operand *operand, const uint32_t *first, const uint32_t *now)
{
    return !memcmp(first + operand->reg, now + operand->reg, 4 * operand->dwords);
}

static bool note_descriptors(void *context, const Machine *machine, const Wave *wave,
                             const Lifted *lifted)
{
    AdapterImages *images = context;
    const Inst *inst = &lifted->inst;
    if (!image_op_in(&lifted->uops))
        return true;
    const uint32_t *first = map_get(&images->sites.scalars, lifted->address);
    if (!first)
        map_put(&images->sites.scalars, lifted->address,
                alloc_copy(wave->scalar, sizeof wave->scalar));
    else if (image_reader(&lifted->uops) &&
             !(has_same_words(&inst->memory.base, first, wave->scalar) &&
               has_same_words(&inst->image.sampler, first, wave->scalar)))
        images->unknown_pc = program_pc(machine->launch->program, lifted->address);
    return images->unknown_pc < 0;
}

// What the code alone doesn't tell, a run does; but a draw's would lack the stage's inputs.
void adapter_images_open(AdapterImages *images, const Launch *launch, bool is_exact,
                         TranslatorReply *reply)
{
    enum { TRIAL_STEPS = 1 << 22 };
    *images = (AdapterImages){{.launch = launch}, reply, is_exact, -1};
    int64_t open_pc = -1;
    Machine *machine = machine_create(launch, &(Error){0});
    if (!machine)
        return;
    Origins origins;
    OriginValues values = {0};
    origins_find(&origins, launch->program);
    origins_evaluate(&origins, machine, &values);
    VEC_EACH (access, &origins.accesses) {
        uint32_t scalars[SCALAR_COUNT] = {0};
        const Operand *operands[] = {&access->inst.memory.base, &access->inst.image.sampler};
        const OriginId *sources[] = {access->base, access->sampler};
        bool is_known = access->path == THROUGH_IMAGE;
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            for (unsigned n = 0; is_known && n < operands[i]->dwords; n++) {
                is_known = origin_node(&origins, sources[i][n])->is_static;
                scalars[operands[i]->reg + n] = is_known ? values.items[sources[i][n]] : 0;
            }
        uint64_t address = program_address(launch->program, access->pc);
        if (!is_known && access->path == THROUGH_IMAGE &&
            image_reader(&machine_lifted(machine, address, MODE_DEFAULT)->uops))
            open_pc = access->pc;
        if (is_known && !map_get(&images->sites.scalars, address))
            map_put(&images->sites.scalars, address, alloc_copy(scalars, sizeof scalars));
    }
    Observer observer = {.before = note_descriptors, .context = images};
    if (launch->stage != STAGE_COMPUTE)
        images->unknown_pc = open_pc;
    else if (open_pc >= 0)
        machine_run(machine, &(RunPlan){TRIAL_STEPS, .observers = &observer, .observer_count = 1},
                    &(Error){0});
    VEC_FREE(&values);
    origins_free(&origins);
    machine_free(machine);
}

static void write_sampler(const ImageUse *use, bool is_exact, const uint32_t *given,
                          uint32_t *ssharp)
{
    Arch arch = use->texture.arch;
    const Sampler *sampler = &use->sampler;
    bool blends = use->form.reduction == REDUCE_BLEND;
    const struct {
        DescriptorField id;
        uint64_t value;
    } fields[] = {
        {SSHARP_clamp_x, sampler->wrap[0] < WRAP_HALF_BORDER ? sampler->wrap[0] : WRAP_BORDER},
        {SSHARP_clamp_y, sampler->wrap[1] < WRAP_HALF_BORDER ? sampler->wrap[1] : WRAP_BORDER},
        {SSHARP_clamp_z, sampler->wrap[2] < WRAP_HALF_BORDER ? sampler->wrap[2] : WRAP_BORDER},
        {SSHARP_xy_mag_filter, blends && sampler->magnifies_linearly},
        {SSHARP_xy_min_filter, blends && sampler->minifies_linearly},
        {SSHARP_mip_filter,
         use->form.blends_levels && !samples_by_level(use->op, use->form, is_exact)
             ? MIP_FILTER_LINEAR
             : MIP_FILTER_POINT},
        {SSHARP_disable_cube_wrap, use->form.view == VIEW_FACES},
    };
    static const DescriptorField kept[] = {SSHARP_depth_compare_func, SSHARP_force_degamma,
                                           SSHARP_skip_degamma, SSHARP_border_color_ptr,
                                           SSHARP_border_color_type};
    descriptor_defaults(arch, DESCRIPTOR_SAMPLER, ssharp);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        field_write(arch, fields[i].id, ssharp, fields[i].value, &(Error){0});
    for (size_t i = 0; given && i < COUNT_OF(kept); i++)
        field_write(arch, kept[i], ssharp, field_read(arch, kept[i], given), &(Error){0});
}

ImageForm adapter_image_form(void *context, uint64_t address, uint32_t binding)
{
    AdapterImages *images = context;
    ImageForm form = image_sites_form(&images->sites, address, binding);
    if (binding == IMAGE_UNBOUND || form.view == VIEW_NOTHING)
        return form;
    const ImageUse *use = &images->sites.uses.items[binding];
    const Operand *sampler =
        &machine_lifted(images->sites.machine, address, MODE_DEFAULT)->inst.image.sampler;
    const uint32_t *scalars = map_get(&images->sites.scalars, address);
    ImageBinding image = {IMAGE_SET, binding, .has_image = true};
    memcpy(image.tsharp, use->texture.words, sizeof image.tsharp);
    for (unsigned channel = 0; channel < 4; channel++)
        field_write(use->texture.arch, TSHARP_dst_sel_x + channel, image.tsharp, SELECT_X + channel,
                    &(Error){0});
    field_write(use->texture.arch, TSHARP_min_lod, image.tsharp, 0, &(Error){0});
    write_sampler(use, images->is_exact, scalars && sampler->kind ? scalars + sampler->reg : NULL,
                  image.ssharp);
    VEC_PUSH(&images->reply->images, image);
    form.is_multisampled = form.samples_log2 > 0;
    return form;
}
