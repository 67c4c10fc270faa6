// The entry state of the stages before the rasterizer.
//
// The work is one instance of a draw with no index buffer: thread t of the dispatch is vertex t,
// and primitives and patches are lists, which share no vertices.
#include "launch/prepare.h"
#include "load/survey.h"

enum {
    OFFCHIP_GROUP_BYTES = 32768, // of tessellation data, for each group
    FACTOR_PATCH_BYTES = 24,     // the six tessellation factors of a quad
    PRIMITIVE_VERTICES_MAX = 6,  // a triangle with its neighbours
    PATCH_VERTICES_MAX = 32,
    MERGED_THREADS_MAX = 256,
    MERGED_SCRATCH_SGPR = 5,
};

typedef struct {
    const Launch *launch;
    Wave *wave;
    uint32_t group;      // its index in the dispatch
    uint32_t threads;    // in a group
    uint32_t vertices;   // of a primitive or patch
    uint32_t first;      // the wave's first thread, in its group
    uint32_t wave_index; // in the dispatch
} Work;

bool prepare_graphics(Launch *launch, Error *error)
{
    const Graphics *graphics = &launch->graphics;
    Stage stage = launch->stage;
    if (stage == STAGE_MERGED && !is_merged(launch))
        return fail(error, ERROR_INPUT, "%s has no merged stage; use `stage vertex`",
                    arch_name(launch->program->target.arch));
    if (is_merged(launch) && group_threads(launch) > MERGED_THREADS_MAX)
        return fail(error, ERROR_INPUT, "a group of the %s stage has at most %d threads",
                    stage_name(stage), MERGED_THREADS_MAX);
    bool patches = stage == STAGE_HULL || stage == STAGE_LOCAL || stage == STAGE_DOMAIN;
    unsigned most = patches ? PATCH_VERTICES_MAX : PRIMITIVE_VERTICES_MAX;
    if (!graphics->primitive_vertices || graphics->primitive_vertices > most)
        return fail(error, ERROR_INPUT, "in the %s stage a %s has from 1 to %u vertices",
                    stage_name(stage), patches ? "patch" : "primitive", most);
    if (graphics->has_triangle && stage != STAGE_PIXEL)
        return fail(error, ERROR_INPUT, "a triangle is for a pixel shader; add `stage pixel`");
    if (graphics->has_triangle && triangle_area(graphics->triangle) == 0)
        return fail(error, ERROR_INPUT, "the triangle's corners are in a line; move one");
    if (stage == STAGE_PIXEL)
        prepare_pixel_inputs(launch);
    if (is_merged(launch) && survey_program(launch->program).passes_primitives)
        stage_words_set(&launch->entry.words, STAGE_SHADER_STAGES_EN, STAGES_PRIMGEN_PASSTHRU);
    return true;
}

static uint32_t ring_offset(const Work *work)
{
    const Launch *launch = work->launch;
    return work->wave_index * launch->program->target.wave_size * launch->graphics.ring_item_bytes;
}

static uint32_t whole_primitives(const Work *work)
{
    return work->threads / work->vertices;
}

// ---- One lane's VGPRs. `thread` counts within the group, and `vgpr` is the first to set.

static void put(const Work *work, unsigned vgpr, uint32_t thread, uint32_t value)
{
    work->wave->vector[vgpr][thread - work->first] = value;
}

static void put_vertex(const Work *work, unsigned vgpr, uint32_t thread)
{
    put(work, vgpr, thread, work->group * work->threads + thread);
}

static void put_local_vertex(const Work *work, unsigned vgpr, uint32_t thread)
{
    put_vertex(work, vgpr, thread);
    put(work, vgpr + 1, thread, thread);
}

static void put_control_point(const Work *work, uint32_t thread)
{
    uint32_t patch = thread / work->vertices;
    put(work, 0, thread, work->group * whole_primitives(work) + patch);
    put(work, 1, thread, (patch & 0xFF) | thread % work->vertices << 8);
}

// Each 64 threads are a patch, sampled on a grid that lies inside a triangle as well as a quad.
static void put_domain_point(const Work *work, unsigned vgpr, uint32_t thread)
{
    uint32_t patch = thread / 64, column = thread % 8, row = thread / 8 % 8;
    put(work, vgpr, thread, f32_bits((float)column / 16));
    put(work, vgpr + 1, thread, f32_bits((float)row / 16));
    put(work, vgpr + 2, thread, patch);
    put(work, vgpr + 3, thread, work->group * ((work->threads + 63) / 64) + patch);
}

// In dwords. The export stage's waves follow one another in the ring, their lanes interleaved.
static void put_ring_primitive(const Work *work, uint32_t thread)
{
    static const uint8_t vgprs[PRIMITIVE_VERTICES_MAX] = {0, 1, 3, 4, 5, 6};
    uint32_t primitive = work->group * work->threads + thread;
    uint32_t wave_dwords = 64 * work->launch->graphics.ring_item_bytes / 4;
    for (unsigned i = 0; i < work->vertices; i++) {
        uint32_t vertex = primitive * work->vertices + i;
        put(work, vgprs[i], thread, vertex / 64 * wave_dwords + vertex % 64);
    }
    put(work, 2, thread, primitive);
}

// Two to a VGPR: a vertex's index in the group, or for a geometry shader its dword in LDS. Code
// that exports v0 as it is runs in passthrough mode, where v0 has all three, 10 bits apart.
static void put_merged_primitive(const Work *work, uint32_t thread)
{
    static const uint8_t vgprs[] = {0, 1, 4};
    const Launch *launch = work->launch;
    bool in_lds = launch->stage == STAGE_GEOMETRY || launch->stage == STAGE_EXPORT;
    uint32_t scale = in_lds ? launch->graphics.ring_item_bytes / 4 : 1;
    bool passes = launch->entry.words.value[STAGE_SHADER_STAGES_EN] & STAGES_PRIMGEN_PASSTHRU &&
                  !in_lds && work->vertices <= 3;
    if (thread >= whole_primitives(work))
        return;
    for (unsigned i = 0; i < MIN(work->vertices, PRIMITIVE_VERTICES_MAX); i++) {
        uint32_t offset = (thread * work->vertices + i) * scale & 0xFFFF;
        unsigned vgpr = passes ? 0 : vgprs[i / 2], shift = passes ? i * 10 : i % 2 * 16;
        work->wave->vector[vgpr][thread - work->first] |= offset << shift;
    }
    put(work, 2, thread, work->group * whole_primitives(work) + thread);
}

static void put_separate_lane(const Work *work, uint32_t thread)
{
    switch (work->launch->stage) {
    case STAGE_LOCAL: put_local_vertex(work, 0, thread); break;
    case STAGE_HULL: put_control_point(work, thread); break;
    case STAGE_DOMAIN: put_domain_point(work, 0, thread); break;
    case STAGE_GEOMETRY: put_ring_primitive(work, thread); break;
    default: put_vertex(work, 0, thread); break;
    }
}

static bool is_tessellation_control(Stage stage)
{
    return stage == STAGE_LOCAL || stage == STAGE_HULL;
}

static void put_merged_lane(const Work *work, uint32_t thread)
{
    Stage stage = work->launch->stage;
    if (is_tessellation_control(stage)) {
        put_control_point(work, thread);
        put_local_vertex(work, 2, thread);
        return;
    }
    put_merged_primitive(work, thread);
    if (stage == STAGE_DOMAIN)
        put_domain_point(work, 5, thread);
    else
        put_vertex(work, 5, thread);
}

// ---- System SGPRs.

static uint32_t factor_offset(const Work *work)
{
    return work->group * whole_primitives(work) * FACTOR_PATCH_BYTES;
}

// Stream-out's words stay 0, which says that there's nothing to write.
static unsigned put_separate_sgprs(const Work *work, unsigned sgpr)
{
    Stage stage = work->launch->stage;
    uint32_t *scalar = work->wave->scalar;
    if ((stage == STAGE_VERTEX || stage == STAGE_DOMAIN) && stage_field(work->launch, RSRC2_so_en))
        sgpr += 2 + __builtin_popcount(stage_field(work->launch, RSRC2_so_base_en));
    if (stage != STAGE_LOCAL && stage != STAGE_GEOMETRY &&
        stage_field(work->launch, RSRC2_oc_lds_en))
        scalar[sgpr++] = work->group * OFFCHIP_GROUP_BYTES;
    if (stage == STAGE_HULL)
        scalar[sgpr++] = factor_offset(work);
    if (stage == STAGE_EXPORT || stage == STAGE_GEOMETRY)
        scalar[sgpr++] = ring_offset(work);
    if (stage == STAGE_GEOMETRY)
        scalar[sgpr++] = work->wave_index & 0xFF; // for M0, in an emit or a cut
    return sgpr;
}

// How many of a group's `count` threads are in this wave.
static uint32_t share_of_wave(const Work *work, uint32_t count)
{
    return count > work->first ? MIN(count - work->first, work->launch->program->target.wave_size)
                               : 0;
}

// s3 counts the wave's threads in each of the two stages, then names the wave in its group.
static unsigned put_merged_sgprs(const Work *work)
{
    uint32_t *scalar = work->wave->scalar, primitives = whole_primitives(work);
    uint32_t offchip = work->group * OFFCHIP_GROUP_BYTES;
    bool hull = is_tessellation_control(work->launch->stage);
    uint32_t second_stage = hull ? primitives * work->vertices : primitives;
    scalar[2] = hull ? offchip : work->threads << 12 | primitives << 22;
    scalar[3] = share_of_wave(work, work->threads) | share_of_wave(work, second_stage) << 8 |
                (work->wave_index & 0xFF) << 16 | work->wave->index << 24 |
                launch_waves_per_group(work->launch) << 28;
    scalar[4] = hull ? factor_offset(work) : offchip;
    return MERGED_SCRATCH_SGPR;
}

unsigned start_geometry_work(const Launch *launch, Wave *wave, unsigned sgpr)
{
    const StageWords *words = &launch->entry.words;
    if (launch->stage == STAGE_VERTEX && !words->known[STAGE_RSRC1] && !words->known[STAGE_RSRC2])
        return sgpr;
    const uint32_t *groups = launch->groups;
    uint32_t group = wave->group[0] + groups[0] * (wave->group[1] + groups[1] * wave->group[2]);
    Work work = {
        launch,
        wave,
        group,
        .threads = group_threads(launch),
        .vertices = launch->graphics.primitive_vertices,
        .first = wave->index * launch->program->target.wave_size,
        .wave_index = group * launch_waves_per_group(launch) + wave->index,
    };
    bool merged = is_merged(launch);
    for (unsigned lane = 0; lane < wave_threads(launch, wave->index); lane++)
        (merged ? put_merged_lane : put_separate_lane)(&work, work.first + lane);
    if (merged)
        return put_merged_sgprs(&work);
    // Without RSRC2 there's no telling where the user's SGPRs end.
    return words->known[STAGE_RSRC2] ? put_separate_sgprs(&work, sgpr) : sgpr;
}
