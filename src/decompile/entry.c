// What the registers hold at entry, in the terms of a GLSL stage.
//
// Waves are started at a few places in the dispatch, and a register is known by how it follows
// them. So a script's own `set` lines count as much as the hardware's rules.
#include <spirv/unified1/spirv.h>

#include "flow/names.h"
#include "terms.h"

enum { FIRST_PROBE, FAR_PROBE, LAST_WAVE_PROBE, PROBES };
static const uint32_t far_group[3] = {5, 7, 11};

static void start_probe(const Launch *launch, const uint32_t group[3], unsigned index, Wave *wave)
{
    memset(wave, 0, sizeof *wave);
    memcpy(wave->group, group, sizeof wave->group);
    wave->index = index;
    launch_start_wave(launch, wave);
}

static Ref built_in(Decompiler *d, SpvBuiltIn which, unsigned component, bool uniform)
{
    return term_add(d, (LaneTerm){TERM_BUILT_IN, TYPE_B32, .imm = 4 * which + component,
                                  .uniform = uniform, .is_float = which == SpvBuiltInFragCoord});
}

static Logic flag(Decompiler *d, LaneTermKind kind)
{
    return term_logic(d, term_add(d, (LaneTerm){.kind = kind, TYPE_BOOL}));
}

void enter_program(Decompiler *d)
{
    const Launch *launch = d->launch;
    if (!d->probes) {
        d->probes = aligned_alloc(_Alignof(Wave), PROBES * sizeof(Wave));
        const uint32_t origin[3] = {0};
        start_probe(launch, origin, 0, &d->probes[FIRST_PROBE]);
        start_probe(launch, launch->stage == STAGE_COMPUTE ? far_group : origin, 0,
                    &d->probes[FAR_PROBE]);
        start_probe(launch, origin, launch_waves_per_group(launch) - 1,
                    &d->probes[LAST_WAVE_PROBE]);
    }
    Stage stage = launch->stage;
    uint32_t threads = launch->threads[0] * launch->threads[1] * launch->threads[2];
    bool fills_waves = threads % lane_count(d) == 0;
    d->present = (stage == STAGE_COMPUTE && fills_waves) || stage == STAGE_MERGED
                     ? ALWAYS
                     : flag(d, TERM_PRESENT);
    d->live = stage == STAGE_PIXEL ? flag(d, TERM_LIVE) : ALWAYS;
    d->exec = d->survivors = BOTH(d->present, d->live);
    d->path = d->assumed = ALWAYS;

    uint64_t all = low_bits(lane_count(d));
    if (stage != STAGE_COMPUTE && stage != STAGE_PIXEL && stage != STAGE_VERTEX &&
        stage != STAGE_MERGED)
        refuse(d, "its stage works through rings in memory");
    if (launch->scratch_bytes || launch->first_shared_vgpr)
        refuse(d, "it uses scratch memory or shared VGPRs");
    if (stage == STAGE_COMPUTE &&
        (wave_pair(d->probes, REG_EXEC) & all) != (all & low_bits(MIN(threads, 64U))))
        refuse(d, "it starts with some threads off");
}

// Such as the word that gives a wave its number in the group.
static Ref by_wave(Decompiler *d, unsigned reg)
{
    Wave *wave = aligned_alloc(_Alignof(Wave), sizeof *wave);
    Ref value = term_number(d, d->probes->scalar[reg]);
    for (unsigned index = 1; index < launch_waves_per_group(d->launch); index++) {
        start_probe(d->launch, d->probes->group, index, wave);
        Ref is_it = term_op_by(d, UOP_EQ, built_in(d, SpvBuiltInSubgroupId, 0, true), index);
        value =
            term_select(d, term_logic(d, is_it), term_number(d, wave->scalar[reg]), value, false);
    }
    free(wave);
    return value;
}

static bool is_code_address(const Decompiler *d, unsigned reg)
{
    const Program *program = d->launch->program;
    return reg < ENTRY_SGPRS && wave_pair(d->probes, reg) - program->address < program->image.count;
}

// A merged wave is told how many vertices and primitives it has. Here it's full.
static Ref merged_counts(Decompiler *d, unsigned reg)
{
    uint32_t vertices = lane_count(d), primitives = vertices / 3;
    return term_number(d, reg == 2 ? vertices << 12 | primitives << 22
                                   : vertices | primitives << 8 | 1 << 28);
}

static Ref entry_scalar(Decompiler *d, unsigned reg)
{
    uint32_t first = d->probes->scalar[reg], far = d->probes[FAR_PROBE].scalar[reg];
    if (reg >= REG_ATTRIBUTE)
        return term_add(d, (LaneTerm){TERM_PARAMETER, TYPE_B32, .imm = reg - REG_ATTRIBUTE});
    if (reg == REG_SCC)
        return term_constant(d, TYPE_BOOL, first);
    if (d->launch->stage == STAGE_MERGED && (reg == 2 || reg == 3))
        return merged_counts(d, reg);
    for (unsigned axis = 0; axis < 3; axis++)
        if (!first && far == far_group[axis])
            return built_in(d, SpvBuiltInWorkgroupId, axis, true);
    if (first != far || reg == REG_CLOCK)
        return term_add(d, (LaneTerm){.kind = TERM_LOST, TYPE_B32});
    if (first != d->probes[LAST_WAVE_PROBE].scalar[reg])
        return by_wave(d, reg);
    if (reg >= REG_FIRST_NAMED || is_code_address(d, reg) || is_code_address(d, reg - 1))
        return term_number(d, first);
    return term_add(d, (LaneTerm){TERM_SGPR, TYPE_B32, .imm = reg, .uniform = true, .fixed = true});
}

// `axis` is 3 to ask whether it is 0 throughout.
static bool holds_thread_id(const Decompiler *d, unsigned reg, unsigned axis)
{
    const uint32_t *threads = d->launch->threads;
    for (const Wave *wave = d->probes; wave < d->probes + PROBES; wave++) {
        unsigned count = threads[0] * threads[1] * threads[2] - wave->index * lane_count(d);
        for (unsigned lane = 0; lane < MIN(count, lane_count(d)); lane++) {
            uint32_t id[4] = {0};
            launch_thread_id(d->launch, wave->index, lane, id);
            if (wave->vector[reg][lane] != id[axis])
                return false;
        }
    }
    return true;
}

static Ref entry_vector(Decompiler *d, unsigned reg)
{
    if (reg >= VGPR_COUNT)
        return term_number(d, 0);
    if (d->launch->stage == STAGE_COMPUTE) {
        if (reg < 3 && holds_thread_id(d, reg, reg))
            return built_in(d, SpvBuiltInLocalInvocationId, reg, false);
        return holds_thread_id(d, reg, 3) ? term_number(d, 0)
                                          : term_add(d, (LaneTerm){.kind = TERM_LOST, TYPE_B32});
    }
    const char *name = entry_vgpr_name(d->launch, reg) ?: "";
    if (!strcmp(name, "vertex_index") || !strcmp(name, "instance_index"))
        return built_in(d, *name == 'v' ? SpvBuiltInVertexIndex : SpvBuiltInInstanceIndex, 0,
                        false);
    if (!strcmp(name, "position_x") || !strcmp(name, "position_y") || !strcmp(name, "position_z"))
        return built_in(d, SpvBuiltInFragCoord, name[strlen("position_")] - 'x', false);
    return term_add(d, (LaneTerm){TERM_VGPR, TYPE_B32, .imm = reg});
}

Ref entry_value(Decompiler *d, unsigned reg)
{
    return reg < SCALAR_COUNT ? entry_scalar(d, reg) : entry_vector(d, reg - SCALAR_COUNT);
}
