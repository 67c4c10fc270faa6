// Lays out a scene's code, memory and descriptors, and launches it.
#include "scene.h"

#include "base/bits.h"
#include "image/supply.h"
#include "launch/pixel.h"

const char *memory_name(SceneMemory memory)
{
    static const char *const names[] = {"in", "out", "data", "picture"};
    return names[memory];
}

// Above 4 GiB, as a console's are.
uint64_t memory_address(SceneMemory memory)
{
    return UINT64_C(0x210000000) + memory * UINT64_C(0x10000000);
}

Cut whole_cut(const Setup *setup)
{
    return (Cut){0, setup->rounds, 0, setup->threads, setup->stage == STAGE_COMPUTE};
}

static Words *add_memory(Scene *scene, SceneMemory memory, size_t words)
{
    scene->memory[memory] = (Words){alloc_zeroed(words, 4), words, words};
    return &scene->memory[memory];
}

static void apply_tweaks(const Scene *scene, DescriptorField first, DescriptorField end,
                         uint32_t *words)
{
    for (size_t i = 0; i < COUNT_OF(scene->setup.tweaks); i++) {
        Tweak tweak = scene->setup.tweaks[i];
        if (tweak.field > first && tweak.field < end)
            field_write(scene->casting.target.arch, tweak.field, words, tweak.value, &(Error){0});
    }
}

static void describe_buffer(Scene *scene, SceneMemory memory, unsigned stride, uint32_t words[4])
{
    Arch arch = scene->casting.target.arch;
    Error never;
    descriptor_defaults(arch, DESCRIPTOR_BUFFER, words);
    field_write(arch, VSHARP_base_address, words, memory_address(memory), &never);
    field_write(arch, VSHARP_stride, words, stride, &never);
    field_write(arch, VSHARP_num_records, words, 4 * scene->memory[memory].count / MAX(stride, 1U),
                &never);
    if (stride)
        field_write(arch, VSHARP_oob_select, words, 0, &never);
}

static void add_records(Scene *scene, const Shape *shape)
{
    const Cut *cut = &scene->cut;
    size_t lanes = (size_t)shape->groups * shape->lanes;
    uint32_t(*records)[INPUT_COUNT] =
        (void *)add_memory(scene, MEMORY_IN, (shape->groups + lanes) * INPUT_COUNT)->items;
    for (unsigned group = 0; group < shape->groups; group++) {
        draw_record(scene, cut->first_round + group, OF_THE_WAVE, records[group]);
        for (unsigned lane = 0; lane < cut->threads; lane++)
            draw_record(scene, cut->first_round + group, cut->first_lane + lane,
                        records[shape->groups + group * shape->lanes + lane]);
    }
    add_memory(scene, MEMORY_OUT, lanes * shape->output_bytes / 4);
    describe_buffer(scene, MEMORY_IN, 0, &scene->sgprs[S_IN]);
    describe_buffer(scene, MEMORY_OUT, 0, &scene->sgprs[S_OUT]);
}

static void describe_tree(Scene *scene, uint32_t words[4])
{
    enum { TYPE_BVH = 8, NODE_WORDS = 16 };
    Arch arch = scene->casting.target.arch;
    Error never;
    field_write(arch, BVH_base_address, words, memory_address(MEMORY_DATA), &never);
    field_write(arch, BVH_size, words, scene->memory[MEMORY_DATA].count / NODE_WORDS - 1, &never);
    field_write(arch, BVH_box_sort_en, words, 1, &never);
    field_write(arch, BVH_type, words, TYPE_BVH, &never);
}

// There's room past the last lane, for offsets.
static void add_data(Scene *scene, unsigned slices)
{
    const Setup *setup = &scene->setup;
    size_t lanes = (size_t)MAX(slices, 1U) << log2_up(setup->rounds * setup->threads);
    uint32_t *words = &scene->sgprs[S_DATA];
    draw_memory(scene, add_memory(scene, MEMORY_DATA, (lanes + 32) * LANE_SPAN / 4));
    if (setup->addressing == ADDRESS_RAYS)
        return describe_tree(scene, words);
    describe_buffer(scene, MEMORY_DATA, setup->addressing == ADDRESS_INDEX ? LANE_SPAN : 0, words);
    if (setup->format)
        descriptor_set_format(scene->casting.target.arch, DESCRIPTOR_BUFFER, words, setup->format,
                              &(Error){0});
    apply_tweaks(scene, 0, VSHARP_END, words);
}

static TextureShape shape_of(const Setup *setup)
{
    TextureType type = setup->texture;
    TextureShape shape = {type, setup->format, {32, 16, 1}, type >= TEXTURE_2D_MSAA ? 1 : 3};
    if (type == TEXTURE_1D || type == TEXTURE_1D_ARRAY)
        shape = (TextureShape){type, setup->format, {128, 1, 1}, 3};
    if (type == TEXTURE_CUBE)
        shape.size[0] = shape.size[1];
    if (type >= TEXTURE_3D && type != TEXTURE_2D_MSAA)
        shape.size[2] = type == TEXTURE_CUBE ? 6 : 4;
    return shape;
}

static void describe_sampler(const Scene *scene, uint32_t words[4])
{
    static const Tweak usual[] = {{SSHARP_xy_mag_filter, 1},
                                  {SSHARP_xy_min_filter, 1},
                                  {SSHARP_z_filter, 2},
                                  {SSHARP_mip_filter, 2},
                                  {SSHARP_depth_compare_func, 3}};
    Arch arch = scene->casting.target.arch;
    descriptor_defaults(arch, DESCRIPTOR_SAMPLER, words);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        field_write(arch, usual[i].field, words, usual[i].value, &(Error){0});
    apply_tweaks(scene, TSHARP_END, SSHARP_END, words);
}

static void add_picture(Scene *scene)
{
    Texture texture;
    Error never;
    texture_create(&texture, scene->casting.target.arch, &scene->shape, &never);
    Words *texels = add_memory(scene, MEMORY_PICTURE, (texture_extent(&texture) + 3) / 4);
    scene->has_pattern = scene->setup.draw != DRAW_FEW;
    if (scene->has_pattern)
        texture_fill_with_pattern(&texture, PATTERN_SEED, (uint8_t *)texels->items, &never);
    else
        draw_memory(scene, texels);
    texture_move(&texture, memory_address(MEMORY_PICTURE));
    memcpy(scene->tsharp, texture.words, sizeof texture.words);
    uint32_t *table = add_memory(scene, MEMORY_DATA, COUNT_OF(texture.words) + 4)->items;
    memcpy(table, texture.words, sizeof texture.words);
    apply_tweaks(scene, VSHARP_END, TSHARP_END, table);
    describe_sampler(scene, table + COUNT_OF(texture.words));
}

void scene_make(Scene *scene, Casting casting, const AuditTrial *const *trials, size_t count,
                Cut cut)
{
    *scene = (Scene){casting, trials[0]->setup, cut};
    const Setup *setup = &scene->setup;
    Coder coder = {casting.target, setup, .seed = casting.seed, .dropped = cut.dropped,
                   .spared = casting.spared};
    for (size_t i = 0; i < count; i++) {
        uint32_t start = 4 * coder.code.count;
        trials[i]->write(&coder, trials[i]);
        VEC_PUSH(&scene->spans, (CodeRange){start, 4 * coder.code.count});
        scene->has_scratch |= trials[i]->subject.encoding == ENC_SCRATCH;
    }
    if (cut.witnesses)
        keep_witnesses(&coder);
    Shape shape = {cut.rounds, 1U << log2_up(cut.threads)};
    size_t start;
    scene->code = coder_finish(&coder, &shape, &start);
    scene->constructs = coder.constructs;
    scene->statements = coder.statements;
    VEC_EACH (span, &scene->spans)
        *span = (CodeRange){span->start + 4 * start, span->end + 4 * start};

    if (setup->texture) {
        scene->shape = shape_of(setup);
        add_picture(scene);
    } else if (setup->addressing && setup->addressing != ADDRESS_LOCAL &&
               setup->addressing != ADDRESS_LANE) {
        add_data(scene, coder.slices);
    }
    if (setup->stage == STAGE_COMPUTE)
        add_records(scene, &shape);
    else if (setup->stage == STAGE_PIXEL)
        draw_attributes(scene);
    uint64_t pointer = scene->memory[MEMORY_DATA].count ? memory_address(MEMORY_DATA) : 0;
    memcpy(&scene->sgprs[S_POINTER], &pointer, sizeof pointer);
}

static void drop_launch(Scene *scene)
{
    if (!scene->program)
        return;
    launch_free(&scene->launch);
    program_free(scene->program);
}

void scene_free(Scene *scene)
{
    drop_launch(scene);
    VEC_FREE(&scene->code);
    VEC_FREE(&scene->spans);
    for (SceneMemory memory = 0; memory < MEMORY_COUNT; memory++)
        VEC_FREE(&scene->memory[memory]);
}

static uint32_t scene_rsrc2(const Scene *scene)
{
    enum { USER_SGPR_SHIFT = 1, TGID_X = 1 << 7, WITH_LDS = LOCAL_BYTES / 512 << 15 };
    Stage stage = scene->setup.stage;
    if (stage != STAGE_COMPUTE && stage != STAGE_PIXEL)
        return 0;
    return S_GROUP << USER_SGPR_SHIFT | (stage == STAGE_COMPUTE ? TGID_X | WITH_LDS : 0);
}

static void add_triangle(const Setup *setup, Launch *launch)
{
    double side = setup->covers_part ? 8 : 24;
    const Corner corners[] = {{-1, -2, 0.25, 1}, {-1, side, 0.5, 2}, {side, -2, 0.75, 1.5}};
    launch->graphics.has_triangle = true;
    memcpy(launch->graphics.triangle, corners, sizeof corners);
    launch->graphics.input_control[CONTROLLED_ATTRIBUTE] = setup->last_attribute;
    stage_words_set(&launch->words, STAGE_PS_INPUT_ENA,
                    setup->pixel_inputs ?: 1U << PERSPECTIVE_CENTRE);
}

static void start_wave(void *context, Wave *wave)
{
    const Scene *scene = context;
    if (scene_rsrc2(scene))
        memcpy(wave->scalar, scene->sgprs, sizeof scene->sgprs);
    memcpy(&wave->scalar[REG_ATTRIBUTE], scene->attributes, sizeof scene->attributes);
    wave->scalar[REG_MODE] = MODE_DEFAULT ^ scene->setup.mode_flips;
}

static bool add_buffers(Scene *scene, Error *error)
{
    for (SceneMemory memory = 0; memory < MEMORY_COUNT; memory++) {
        const Words *words = &scene->memory[memory];
        uint64_t address = memory_address(memory), size = 4 * words->count;
        if (size &&
            !launch_add_buffer(&scene->launch, memory_name(memory), size, &address, 0, error))
            return false;
        if (size && memory != MEMORY_OUT)
            launch_write(&scene->launch, address, words->items, size);
    }
    VEC_EACH (buffer, &scene->launch.buffers)
        if (buffer->address == memory_address(MEMORY_PICTURE))
            memcpy(buffer->tsharp, scene->tsharp, sizeof scene->tsharp);
    return true;
}

Machine *scene_start(Scene *scene, Error *error)
{
    Launch *launch = &scene->launch;
    drop_launch(scene);
    scene->program =
        program_from_code(scene->casting.target, scene->code.items, 4 * scene->code.count);
    launch_init(launch);
    launch->stage = scene->setup.stage;
    launch->stage_given = true;
    launch->groups[0] = scene->cut.rounds;
    launch->threads[0] = scene->cut.threads;
    launch->threads[1] = launch->threads[2] = 1;
    launch->scratch_asked = scene->has_scratch ? SCRATCH_BYTES : 0;
    launch->presets = (Presets){.start_wave = start_wave, .context = scene};
    stage_words_set(&launch->words, STAGE_RSRC2, scene_rsrc2(scene));
    if (launch->stage == STAGE_PIXEL)
        add_triangle(&scene->setup, launch);
    return add_buffers(scene, error) && launch_prepare(launch, scene->program, error)
               ? machine_create(launch, error)
               : NULL;
}
