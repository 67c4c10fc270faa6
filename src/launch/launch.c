// Prepares a launch: its shape, mode, LDS and scratch.
#include <inttypes.h>

#include "launch/prepare.h"
#include "load/kernel.h"
#include "load/survey.h"

enum {
    DEFAULT_SCRATCH_BYTES = 4096, // of a lane, where a program doesn't say
    DYNAMIC_STACK_BYTES = 16384,  // what LLVM assumes when it can't bound the calls
    SCRATCH_GRANULE = 16,
};

void launch_init(Launch *launch)
{
    *launch = (Launch){
        .groups = {1, 1, 1},
        .lds_bytes = LIMIT_LDS_BYTES,
        .graphics = {.primitive_vertices = 3, .ring_item_bytes = 256},
    };
}

void launch_free(Launch *launch)
{
    if (launch->release_capture)
        launch->release_capture(launch->presets.context);
    VEC_EACH (buffer, &launch->buffers)
        free(buffer->name);
    VEC_EACH (contents, &launch->contents)
        contents_free(contents);
    VEC_EACH (argument, &launch->arguments)
        VEC_FREE(&argument->value);
    VEC_FREE(&launch->buffers);
    VEC_FREE(&launch->contents);
    VEC_FREE(&launch->arguments);
    VEC_FREE(&launch->entry.thread_ids);
    VEC_FREE(&launch->invented.scalars);
    VEC_FREE(&launch->invented.vectors);
}

#define OWN_ITEMS(vec)                                                                             \
    ((vec)->capacity = (vec)->count,                                                               \
     (vec)->items =                                                                                \
         (vec)->count ? alloc_copy((vec)->items, (vec)->count * sizeof *(vec)->items) : NULL)

void launch_copy(Launch *to, const Launch *from)
{
    *to = *from;
    to->release_capture = NULL;
    OWN_ITEMS(&to->buffers);
    OWN_ITEMS(&to->contents);
    OWN_ITEMS(&to->arguments);
    OWN_ITEMS(&to->entry.thread_ids);
    OWN_ITEMS(&to->invented.scalars);
    OWN_ITEMS(&to->invented.vectors);
    VEC_EACH (buffer, &to->buffers)
        buffer->name = alloc_string(buffer->name);
    VEC_EACH (contents, &to->contents)
        if (!shared_keep(contents->shared))
            OWN_ITEMS(&contents->bytes);
    VEC_EACH (argument, &to->arguments)
        OWN_ITEMS(&argument->value);
}

unsigned launch_waves_per_group(const Launch *launch)
{
    unsigned size = launch->program->target.wave_size;
    return (group_threads(launch) + size - 1) / size;
}

uint64_t launch_group_count(const Launch *launch)
{
    return (uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2];
}

void launch_thread_id(const Launch *launch, unsigned wave_index, unsigned lane, uint32_t id[3])
{
    uint32_t thread = wave_index * launch->program->target.wave_size + lane;
    id[0] = thread % launch->threads[0];
    id[1] = thread / launch->threads[0] % launch->threads[1];
    id[2] = thread / launch->threads[0] / launch->threads[1];
}

static bool check_extent(const char *what, const uint32_t extent[3], uint64_t limit, Error *error)
{
    double product = (double)extent[0] * extent[1] * extent[2];
    if (product >= 1 && product <= (double)limit)
        return true;
    return fail(error, ERROR_INPUT, "%u x %u x %u %s is out of range; give from 1 to %" PRIu64,
                extent[0], extent[1], extent[2], what, limit);
}

// A runtime refuses such a launch: the compiler may have dropped barriers and the high bits of ids.
static bool check_largest_group(const Launch *launch, Error *error)
{
    const Kernel *kernel = launch->program->kernel;
    if (!kernel || !kernel->most_threads || group_threads(launch) <= kernel->most_threads)
        return true;
    return fail(error, ERROR_INPUT,
                "kernel '%s' was built for groups of up to %u threads, not %u; give it "
                "__attribute__((amdgpu_flat_work_group_size(1, %u))), or use fewer",
                kernel->name, kernel->most_threads, group_threads(launch), group_threads(launch));
}

static bool prepare_shape(Launch *launch, Error *error)
{
    const Program *program = launch->program;
    const uint32_t *stated = program->threads;
    uint32_t *threads = launch->threads;
    const uint32_t one_wave[3] = {program->target.wave_size, 1, 1};
    if (!threads[0] && !threads[1] && !threads[2])
        memcpy(threads, stated[0] ? stated : one_wave, sizeof one_wave);
    if (program->kernel && stated[0] && memcmp(threads, stated, sizeof one_wave) != 0)
        return fail(error, ERROR_INPUT, "kernel '%s' was built for `threads %u %u %u` alone",
                    program->kernel->name, stated[0], stated[1], stated[2]);
    return check_extent("threads in a group", threads, LIMIT_THREADS, error) &&
           check_largest_group(launch, error) &&
           check_extent("groups", launch->groups, LIMIT_GROUPS, error);
}

static uint32_t mode_from_rsrc1(const Launch *launch, uint32_t rsrc1)
{
    Record record = stage_rsrc1_record(launch->program->target.arch, launch->stage);
    uint32_t mode = 0;
    for (unsigned i = 0; i < 4; i++) // the rounding and denormal fields, in MODE's order
        mode |= record_read(&record, RSRC1_round_mode_32 + i, &rsrc1) << 2 * i;
    return mode | record_read(&record, RSRC1_dx10_clamp, &rsrc1) * MODE_DX10_CLAMP |
           record_read(&record, RSRC1_ieee_mode, &rsrc1) * MODE_IEEE |
           record_read(&record, RSRC1_fp16_ovfl, &rsrc1) * MODE_FP16_OVERFLOW;
}

static void read_stage_words(Launch *launch)
{
    const Program *program = launch->program;
    Entry *entry = &launch->entry;
    entry->words = program->words;
    for (StageWord word = 0; word < STAGE_WORD_COUNT; word++)
        if (launch->words.known[word])
            stage_words_set(&entry->words, word, launch->words.value[word]);

    const uint32_t *value = entry->words.value;
    bool compute = launch->stage == STAGE_COMPUTE;
    entry->mode = entry->words.known[STAGE_RSRC1] ? mode_from_rsrc1(launch, value[STAGE_RSRC1])
                                                  : MODE_DEFAULT;
    entry->user_sgprs = stage_field(launch, RSRC2_user_sgpr);
    if (!compute && stage_field(launch, RSRC2_user_sgpr_msb))
        entry->user_sgprs = 32;
    for (unsigned axis = 0; axis < 3; axis++)
        entry->gives_group_id[axis] = stage_field(launch, RSRC2_tgid_x_en + axis);
    entry->gives_group_info = stage_field(launch, RSRC2_tg_size_en);
    if (compute && entry->words.known[STAGE_RSRC2])
        launch->lds_bytes = stage_field(launch, RSRC2_lds_size);
    bool shares_vgprs =
        compute ? field_read(program->target.arch, RSRC3_shared_vgpr_cnt, &value[STAGE_RSRC3])
                : stage_field(launch, RSRC2_shared_vgpr_cnt);
    if (program->target.wave_size == 64 && shares_vgprs)
        launch->first_shared_vgpr = stage_field(launch, RSRC1_vgpr_blocks) * 4;
}

// OpenCL C forbids recursion, so clang accepts it but states the size of one frame only. Any
// function that calls and is no kernel may therefore need more.
static bool has_unbounded_stack(const Program *program)
{
    if (program->kernel->descriptor.properties & PROPERTY_DYNAMIC_STACK)
        return true;
    const uint8_t *code = program->image.items + program->code_start;
    for (size_t i = 0; program->scratch_bytes && i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        uint32_t end = i + 1 < program->symbols.count ? symbol[1].pc : program->code_size;
        if (symbol->pc >= end || end > program->code_size)
            continue;
        Survey function = survey_code(program->target, code + symbol->pc, end - symbol->pc);
        if (function.call_sgpr >= 0 && !function.ends)
            return true;
    }
    return false;
}

// Of a lane.
static uint64_t scratch_needed(const Launch *launch, const Survey *survey)
{
    const Program *program = launch->program;
    uint64_t bytes = program->scratch_bytes;
    if (program->kernel && has_unbounded_stack(program))
        bytes = MAX(bytes, MIN(bytes + DYNAMIC_STACK_BYTES, LIMIT_SCRATCH_BYTES));
    bool enabled = stage_field(launch, RSRC2_scratch_en);
    if (!program->kernel && !bytes && !launch->scratch_asked &&
        (survey->may_use_scratch || enabled))
        bytes = DEFAULT_SCRATCH_BYTES;
    return round_up(MAX(bytes, launch->scratch_asked), SCRATCH_GRANULE);
}

static bool prepare_scratch(Launch *launch, const Survey *survey, Error *error)
{
    const Program *program = launch->program;
    uint64_t bytes = scratch_needed(launch, survey);
    if (bytes > (uint64_t)LIMIT_SCRATCH_BYTES)
        return fail(error, ERROR_INPUT,
                    "a lane needs %" PRIu64 " bytes of scratch memory, and the limit is %d", bytes,
                    LIMIT_SCRATCH_BYTES);
    launch->scratch_bytes = bytes;
    if (!bytes)
        return true;
    launch->entry.sets_flat_scratch =
        !program->kernel && (flat_scratch_is_address(target_rules(program->target.arch)) ||
                             !survey->names_flat_scratch);
    uint64_t size = bytes * program->target.wave_size * launch_waves_per_group(launch);
    return launch_add_system(launch, "scratch", size, BUFFER_SCRATCH,
                             &launch->entry.scratch_address, error);
}

static void prepare_thread_ids(Launch *launch)
{
    Entry *entry = &launch->entry;
    unsigned axes = launch->threads[2] > 1 ? 3 : launch->threads[1] > 1 ? 2 : 1;
    if (entry->words.known[STAGE_RSRC2])
        axes = MIN(axes, stage_field(launch, RSRC2_tidig_comp_cnt) + 1);
    entry->id_vgprs = axes;

    unsigned waves = launch_waves_per_group(launch);
    size_t count = (size_t)waves * axes * MAX_LANES;
    entry->thread_ids = (Words){alloc_zeroed(count, sizeof(uint32_t)), count, count};
    for (unsigned wave = 0; wave < waves; wave++) {
        for (unsigned lane = 0; lane < wave_threads(launch, wave); lane++) {
            uint32_t id[3];
            launch_thread_id(launch, wave, lane, id);
            for (unsigned axis = 0; axis < axes; axis++)
                entry->thread_ids.items[(wave * axes + axis) * MAX_LANES + lane] = id[axis];
        }
    }
}

static void point_at_code(Launch *launch, int sgpr, uint32_t pc)
{
    uint64_t address = program_address(launch->program, pc);
    if (pc && sgpr >= 0 && sgpr + 2 <= ENTRY_SGPRS)
        memcpy(&launch->entry.sgprs[sgpr], &address, sizeof address);
}

// Code that comes in two parts is handed the other's address, in the SGPRs that it jumps through.
static void prepare_user_sgprs(Launch *launch, const Survey *survey)
{
    const Program *program = launch->program;
    memcpy(launch->entry.sgprs, program->captured.sgprs, sizeof launch->entry.sgprs);
    point_at_code(launch, survey->call_sgpr, program->fetch_pc);
    point_at_code(launch, survey->jump_sgpr, program->main_pc);
}

static bool check_stage(const Launch *launch, Error *error)
{
    const Program *program = launch->program;
    if (!target_check(program->target, error))
        return false;
    if (program->kernel && launch->stage != STAGE_COMPUTE)
        return fail(error, ERROR_INPUT, "kernel '%s' is compute work; leave out `stage %s`",
                    program->kernel->name, stage_name(launch->stage));
    if (!program->kernel && launch->arguments.count)
        return fail(error, ERROR_INPUT,
                    "`arg` is for a code object's kernel, and this program is bare code; give it "
                    "its registers with `set`");
    return true;
}

static bool check_images(const Launch *launch, Error *error)
{
    Arch arch = launch->program->target.arch;
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->image_family && buffer->image_family != 1 + target_rules(arch)->descriptors)
            return fail(error, ERROR_INPUT,
                        "image %s was laid out before the target became %s; put `arch` or `load` "
                        "before `image`",
                        buffer->name, arch_name(arch));
    return true;
}

bool launch_prepare(Launch *launch, const Program *program, Error *error)
{
    launch_drop_prepared(launch);
    VEC_FREE(&launch->entry.thread_ids);
    launch->entry = (Entry){0};
    launch->program = program;
    if (!launch->stage_given && launch->stage == STAGE_COMPUTE)
        launch->stage = program->stage;
    if (!check_stage(launch, error) || !check_images(launch, error) ||
        !prepare_shape(launch, error))
        return false;
    read_stage_words(launch);
    if (launch->stage == STAGE_COMPUTE)
        prepare_thread_ids(launch);

    Survey survey = program->kernel ? (Survey){0} : survey_program(program);
    prepare_user_sgprs(launch, &survey);
    if (!launch_add_code(launch, error) || !prepare_scratch(launch, &survey, error) ||
        !(program->kernel ? prepare_dispatch(launch, error) : prepare_graphics(launch, error)))
        return false;
    if (launch->lds_bytes > LIMIT_LDS_BYTES)
        return fail(error, ERROR_INPUT, "a group needs %u bytes of LDS, and the hardware has %d",
                    launch->lds_bytes, LIMIT_LDS_BYTES);
    return true;
}
