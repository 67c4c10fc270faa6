// Finds, by a trial run, which image each instruction reads.
#include "cpu/image.h"
#include "isa/target_rules.h"

enum { TRIAL_STEPS = 200000 };

static bool note_scalars(void *context, const Machine *machine, const Wave *wave,
                         const Lifted *lifted)
{
    (void)machine;
    ImageSites *sites = context;
    if (lifted->inst.encoding == ENC_MIMG && !map_get(&sites->scalars, lifted->address))
        map_put(&sites->scalars, lifted->address, alloc_copy(wave->scalar, sizeof wave->scalar));
    return true;
}

// A fault only ends the trial.
static void run_trial(ImageSites *sites)
{
    Error ignored;
    sites->has_run = true;
    Machine *trial = machine_create(sites->launch, &ignored);
    if (!trial)
        return;
    Observer observer = {.before = note_scalars, .context = sites};
    machine_run(trial,
                &(RunPlan){.until_step = TRIAL_STEPS, .observers = &observer, .observer_count = 1},
                &ignored);
    machine_free(trial);
    sites->machine = machine_create(sites->launch, &ignored);
}

static void use_stand_in(Arch arch, const Lifted *lifted, ImageUse *use)
{
    const Uop *op = lifted ? image_reader(&lifted->uops) : NULL;
    use->op = op ? image_op(op) : (ImageOp){.action = IMAGE_LOAD};
    TextureType type = lifted && target_rules(arch)->has_image_dim
                           ? TEXTURE_1D + lifted->inst.image.dim
                           : TEXTURE_2D;
    if (type > TEXTURE_CUBE || (type == TEXTURE_3D && use->op.compares))
        type = TEXTURE_2D;
    TextureShape shape = {type, "32_float", {1, 1, type == TEXTURE_CUBE ? 6 : 1}, 1};
    Error never;
    texture_create(&use->texture, arch, &shape, &never);
    image_use_decode(use, (uint32_t[4]){0}, &never);
}

ImageForm image_sites_form(void *context, uint64_t address, uint32_t binding)
{
    ImageSites *sites = context;
    if (!sites->has_run)
        run_trial(sites);
    const Lifted *lifted =
        sites->machine ? machine_lifted(sites->machine, address, MODE_DEFAULT) : NULL;
    const Uop *op = lifted ? image_op_in(&lifted->uops) : NULL;
    const uint32_t *scalars = map_get(&sites->scalars, address);
    ImageUse use;
    bool is_known =
        op && scalars &&
        machine_image_use(sites->machine, &lifted->uops, op, scalars, &use, &(Error){0});
    if (binding == IMAGE_UNBOUND)
        return is_known ? use.form : (ImageForm){.bits = 0};

    if (!is_known || (use.form.view == VIEW_NOTHING && !use.texture.levels))
        use_stand_in(sites->launch->program->target.arch, lifted, &use);
    while (sites->uses.count <= binding)
        VEC_PUSH(&sites->uses, use);
    sites->uses.items[binding] = use;
    return use.form;
}

void image_sites_free(ImageSites *sites)
{
    machine_free(sites->machine);
    map_free(&sites->scalars, free);
    VEC_FREE(&sites->uses);
}
