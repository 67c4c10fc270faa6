// The whole-module driver: where LDS goes, and the `main` that surrounds the guest's code.
#include "whole.h"

#include "base/bits.h"
#include "base/progress.h"
#include "image/op.h"
#include "spirv/image.h"
#include "spirv/lower.h"

enum { LEAST_SHARED_BYTES = 16384 }; // that Vulkan promises

typedef struct {
    bool lds, wide_lds_atomics, barriers;
} Needs;

static Needs needs_of(const Cfg *cfg)
{
    Needs needs = {0};
    VEC_EACH (op, &cfg->pool.ops) {
        bool lds = uop_class(op->kind) == CLASS_MEMORY && op->access.space == SPACE_LDS;
        needs.lds |= lds;
        needs.wide_lds_atomics |= lds && op->kind == UOP_ATOMIC && op->type == TYPE_B64;
        needs.barriers |= op->kind == UOP_BARRIER;
    }
    return needs;
}

static bool lds_starts_zeroed(const Launch *launch)
{
    const uint32_t *size = launch->groups;
    uint8_t *lds = alloc_zeroed(launch->lds_bytes + 1, 1);
    bool zeroed = true;
    for (uint64_t n = 0; launch->presets.start_group && zeroed && n < launch_group_count(launch);
         n++) {
        uint32_t group[] = {n % size[0], n / size[0] % size[1], n / size[0] / size[1]};
        launch->presets.start_group(launch->presets.context, group, lds, launch->lds_bytes);
        zeroed = memcmp(lds, lds + 1, launch->lds_bytes) == 0 && !progress_interrupted();
    }
    free(lds);
    return zeroed;
}

// Shared memory also holds what lanes exchange, at most four dwords for each.
static bool lds_can_be_shared(const Launch *launch, Needs needs, DeviceFacts facts)
{
    unsigned lanes = launch_waves_per_group(launch) * launch->program->target.wave_size;
    return launch->lds_bytes + ARENA_PADDING + 16 * lanes <=
               MAX(facts.shared_bytes, LEAST_SHARED_BYTES) &&
           !needs.wide_lds_atomics && lds_starts_zeroed(launch);
}

static void bind_image(Emitter *e, const Uop *op, SpvId dwords[EMIT_MAX_PARTS])
{
    Whole *whole = e->options.hooks.context;
    const TranslateOptions *options = whole->options;
    uint32_t binding = whole->translation->image_count;
    bool reads = image_op(op).action != IMAGE_LOCATE;
    ImageForm form = {0};
    if (options->image_form)
        form =
            options->image_form(options->context, whole->address, reads ? binding : IMAGE_UNBOUND);
    emit_image(e, op, form, binding, dwords);
    whole->translation->image_count += reads;
}

static SpvId group_number(SpvWriter *w, const uint32_t groups[3])
{
    SpvId id = spv_builtin(w, SpvBuiltInWorkgroupId, spv_vector_type(w, w->u32, 3));
    SpvId number = spv_extract(w, w->u32, id, 0);
    for (unsigned axis = 1, stride = groups[0]; axis < 3; stride *= groups[axis++])
        if (groups[axis] > 1)
            number = spv_math(w, SpvOpIAdd, number,
                              spv_math_by(w, SpvOpIMul, spv_extract(w, w->u32, id, axis), stride));
    return number;
}

static void clear_lds(Emitter *e)
{
    SpvWriter *w = e->w;
    SpvId variable = spv_variable(w, SpvStorageClassFunction, w->u32, "word", 0);
    spv_store(w, variable, spv_builtin(w, SpvBuiltInLocalInvocationIndex, w->u32));
    SpvConstruct loop = spv_loop(w);
    SpvId word = spv_load(w, w->u32, variable);
    spv_break_unless(
        w, loop,
        spv_test_by(w, SpvOpULessThan, word, (e->options.arena->lds.size + ARENA_PADDING) / 4));
    spv_store(w, emit_lds_word(e, word), spv_u32(w, 0));
    spv_store(w, variable,
              spv_math_by(w, SpvOpIAdd, word, e->options.waves * e->options.target.wave_size));
    spv_end_loop(w, loop);
    spv_barrier(w, SpvScopeWorkgroup);
}

// Mesa 22's lavapipe allows an invocation's loops 65,535 trips in all, and then silently runs each
// once. So if a last loop of two trips takes one, results can't be trusted.
static void detect_cut_loops(Whole *whole)
{
    SpvWriter *w = whole->e->w;
    SpvId variable = spv_variable(w, SpvStorageClassFunction, w->u32, "trips_left", 0);
    spv_store(w, variable, spv_math_by(w, SpvOpIAdd, emit_hidden_one(whole->e), 1));
    SpvConstruct loop = spv_loop(w);
    SpvId left = spv_math_by(w, SpvOpISub, spv_load(w, w->u32, variable), 1);
    spv_store(w, variable, left);
    spv_break_unless(w, loop, spv_test_by(w, SpvOpINotEqual, left, 0));
    spv_end_loop(w, loop);
    SpvId cut = spv_test_by(w, SpvOpINotEqual, spv_load(w, w->u32, variable), 0);
    SpvId stop = spv_load(w, w->u32, whole->stop);
    spv_store(w, whole->stop, spv_select(w, w->u32, cut, spv_u32(w, MODULE_LOOP_CUT), stop));
}

// Those that the program may write. They count as read, so that they get their entry values.
static void choose_masks(Whole *whole)
{
    Emitter *e = whole->e;
    for (unsigned reg = REG_COVERAGE; reg <= REG_SURVIVORS; reg += 2)
        if (e->scalar_use[reg] || e->state->bits[reg]) {
            use_scalars(e, reg, TYPE_MASK, REGISTER_READ);
            VEC_PUSH(&whole->translation->masks, reg);
        }
}

static SpvId own_bit(Emitter *e, unsigned reg)
{
    SpvWriter *w = e->w;
    SpvId is_set = mask_bit(e, reg), one = spv_u32(w, 1);
    return spv_select(w, w->u32, is_set, one, spv_u32(w, 0));
}

static void write_output(Whole *whole, SpvId wave)
{
    Emitter *e = whole->e;
    SpvWriter *w = e->w;
    Words *outputs = &whole->translation->outputs;
    for (unsigned reg = whole->options->output_vgprs ? 0 : REG_EXPORT; reg < VECTOR_COUNT; reg++)
        if (e->vector_use[reg] & REGISTER_WRITTEN)
            VEC_PUSH(outputs, reg);
    const Words *masks = &whole->translation->masks;
    size_t rows = outputs->count + masks->count;
    SpvId buffer = spv_storage_buffer(w, BINDING_OUTPUT, 1, "results");
    unsigned lanes = e->options.target.wave_size;
    SpvId row = spv_math(w, SpvOpIAdd, spv_math_by(w, SpvOpIMul, wave, rows * lanes), emit_lane(e));
    for (size_t i = 0; i < rows; i++) {
        SpvId index = spv_math_by(w, SpvOpIAdd, row, OUTPUT_HEADER_DWORDS + i * lanes);
        SpvId value = i < outputs->count ? emit_vector(e, outputs->items[i])
                                         : own_bit(e, masks->items[i - outputs->count]);
        spv_store(w, spv_buffer_element(w, buffer, 1, index), value);
    }
    SpvId stop = spv_load(w, w->u32, whole->stop);
    SpvConstruct stopped = spv_if(w, spv_test_by(w, SpvOpINotEqual, stop, MODULE_ENDED));
    spv_store(w, spv_buffer_element(w, buffer, 1, spv_u32(w, OUTPUT_STOP)), stop);
    spv_store(w, spv_buffer_element(w, buffer, 1, spv_u32(w, OUTPUT_STOP_PC)),
              spv_load(w, w->u32, whole->stop_pc));
    spv_end_if(w, stopped);
}

static bool write_main(Whole *whole, SpvId program, Error *error)
{
    Emitter *e = whole->e;
    SpvWriter *w = e->w;
    SpvId main = spv_begin_function(w, "main", w->void_type, NULL, 0);
    emit_start(e);
    if (!whole->options->is_input)
        spv_store(w, e->group_variable, group_number(w, whole->launch->groups));
    SpvId wave =
        spv_math_by(w, SpvOpIMul, spv_load(w, w->u32, e->group_variable), e->options.waves);
    wave = spv_math(w, SpvOpIAdd, wave, emit_wave_index(e));
    spv_name(w, wave, "wave");
    if (whole->options->output_masks)
        choose_masks(whole);
    if (!write_entry_state(whole, wave, error))
        return false;
    if (e->options.lds_is_shared)
        clear_lds(e);
    spv_call(w, w->void_type, program);
    if (whole->options->is_input) {
        write_stage_outputs(whole);
    } else {
        detect_cut_loops(whole);
        write_output(whole, wave);
    }
    spv_end_function(w, 0);
    uint32_t size[] = {e->options.waves * e->options.target.wave_size, 1, 1};
    whole->translation->module = spv_finish(w, main, size);
    return true;
}

static bool write_module(Whole *whole, Needs needs, Error *error)
{
    const TranslateOptions *options = whole->options;
    SpvWriter w;
    spv_init(&w);
    if (options->is_input)
        w.model = whole->launch->stage == STAGE_PIXEL ? SpvExecutionModelFragment
                                                      : SpvExecutionModelVertex;
    Emitter *e = whole->e =
        emitter_create(&w, &(EmitOptions){
                               .target = whole->launch->program->target,
                               .lowering = options->lowering,
                               .facts = options->facts,
                               .arena = &whole->translation->arena,
                               .arena_binding = BINDING_ARENA,
                               .waves = launch_waves_per_group(whole->launch),
                               .concurrent = true,
                               .lds_is_shared = needs.lds && !whole->translation->lds_in_arena,
                               .mark_masks = options->mark_masks,
                               .hooks = {.image = bind_image, .context = whole},
                           });
    SpvId zero = spv_u32(&w, 0);
    e->group_variable = spv_variable(&w, SpvStorageClassPrivate, w.u32, "group", zero);
    whole->stop = spv_variable(&w, SpvStorageClassPrivate, w.u32, "stop", zero);
    whole->stop_pc = spv_variable(&w, SpvStorageClassPrivate, w.u32, "stop_pc", zero);
    bool barriers =
        emit_waves_need_barriers(e) || (needs.barriers && options->lowering.masks == MASKS_WAVE);
    if (barriers && e->options.waves > 1 && whole->cfg.edges.count)
        whole->wave_runs =
            spv_variable(&w, SpvStorageClassPrivate, w.bool_type, "wave_runs", spv_bool(&w, true));

    SpvId program = write_program(whole, error);
    bool written = program && write_main(whole, program, error);
    emitter_free(e);
    spv_free(&w);
    return written;
}

static bool translate_graph(Whole *whole, Error *error)
{
    Translation *translation = whole->translation;
    if (whole->options->only_to_run && whole->options->lowering.masks == MASKS_WAVE)
        cfg_drop_unread_ballots(&whole->cfg);
    Needs needs = needs_of(&whole->cfg);
    translation->uses_dispatcher = whole->cfg.has_dispatcher;
    translation->lds_in_arena =
        needs.lds && (whole->options->is_input ||
                      !lds_can_be_shared(whole->launch, needs, whole->options->facts));
    Launch planned = *whole->launch;
    if (!translation->lds_in_arena)
        planned.lds_bytes = 0;
    if (!arena_plan(&translation->arena, &planned, launch_group_count(&planned), error))
        return false;
    translation->arena.lds.size = whole->launch->lds_bytes;
    return write_module(whole, needs, error);
}

bool translate(const Launch *launch, const TranslateOptions *options, Translation *translation,
               Error *error)
{
    *translation = (Translation){0};
    if (!lowering_suits(options->lowering, launch->program->target, error))
        return false;
    Whole whole = {.launch = launch, .options = options, .translation = translation};
    Machine *machine = machine_create(launch, error);
    if (!machine)
        return false;
    bool made = cfg_build(machine, &whole.cfg, error) && translate_graph(&whole, error);
    cfg_free(&whole.cfg);
    machine_free(machine);
    if (!made)
        translation_free(translation);
    return made;
}

void translation_free(Translation *translation)
{
    VEC_FREE(&translation->module);
    VEC_FREE(&translation->entry);
    VEC_FREE(&translation->outputs);
    VEC_FREE(&translation->masks);
    VEC_FREE(&translation->inputs);
    arena_free(&translation->arena);
}
