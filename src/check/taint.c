// Where unknown bits start, and how operations spread them.
#include "taint.h"

#include "launch/prepare.h"

enum { MOST_GEOMETRY_SGPRS = 8, MOST_USER_SGPRS = 16 };

unsigned most_entry_vgprs(const Launch *launch)
{
    return launch->stage == STAGE_COMPUTE    ? 3
           : launch->stage == STAGE_PIXEL    ? 24
           : is_merged(launch)               ? 9
           : launch->stage == STAGE_GEOMETRY ? 8
                                             : 4;
}

// Where the launch doesn't say, or only guesses, it's as many as the hardware can load.
static unsigned entry_sgprs(const Launch *launch)
{
    unsigned count = launch->entry.user_sgprs;
    bool has_more =
        target_rules(launch->program->target.arch)->merges_stages && launch->stage != STAGE_COMPUTE;
    if (launch->invented.any ||
        (launch->program->is_dump && !launch->entry.words.known[STAGE_RSRC2]))
        return has_more ? ENTRY_SGPRS : MOST_USER_SGPRS + MOST_GEOMETRY_SGPRS;
    if (is_merged(launch))
        return count + MERGED_FIRST_USER_SGPR;
    if (launch->stage != STAGE_COMPUTE && launch->stage != STAGE_PIXEL)
        return count + (launch->entry.words.value[STAGE_RSRC2] ? MOST_GEOMETRY_SGPRS : 0);
    count += stage_field(launch, RSRC2_scratch_en);
    if (launch->stage == STAGE_PIXEL)
        return count + 1;
    for (DescriptorField id = RSRC2_tgid_x_en; id <= RSRC2_tg_size_en; id++)
        count += stage_field(launch, id);
    return count;
}

// The launch gives only the ids that it has a use for, and a plain vertex shader may get none.
static bool fills_entry_vgprs(const Launch *launch)
{
    return launch->stage == STAGE_COMPUTE || is_merged(launch) ||
           (launch->stage != STAGE_PIXEL && (launch->invented.any || launch->program->is_dump));
}

// A bit is given a value if it's the same after starting from all zeros and from all ones.
void find_entry_taint(const Launch *launch, const Wave *wave, EntryTaint *taint)
{
    Wave *tries = aligned_alloc(_Alignof(Wave), 2 * sizeof(Wave));
    for (unsigned i = 0; i < 2; i++) {
        memset(&tries[i], i ? 0xFF : 0, sizeof(Wave));
        memcpy(tries[i].group, wave->group, sizeof wave->group);
        tries[i].index = wave->index;
        launch_start_wave(launch, &tries[i]);
        // The launch clears more SGPRs than it gives a meaning.
        for (unsigned reg = entry_sgprs(launch); i && reg < ENTRY_SGPRS; reg++)
            tries[i].scalar[reg] = UINT32_MAX;
        VEC_EACH (input, &launch->invented.scalars)
            if (!launch->program->is_dump)
                tries[i].scalar[input->reg] = input->value;
        if (launch->presets.start_wave)
            launch->presets.start_wave(launch->presets.context, &tries[i]);
    }
    *taint = (EntryTaint){0};
    for (unsigned reg = 0; reg <= REG_SCC; reg++) {
        if (tries[0].scalar[reg] != tries[1].scalar[reg]) {
            taint->scalars[reg] = UINT32_MAX;
            set_add(&taint->doubtful, FIRST_SCALAR + reg);
        }
    }
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++) {
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            taint->vectors[reg] |=
                (uint64_t)(tries[0].vector[reg][lane] == tries[1].vector[reg][lane]) << lane;
        if (reg < most_entry_vgprs(launch) && fills_entry_vgprs(launch))
            taint->vectors[reg] = UINT64_MAX;
        if (~taint->vectors[reg] & low_bits(launch->program->target.wave_size))
            set_add(&taint->doubtful, reg);
        if (taint->vectors[reg])
            set_add(&taint->given_vectors, reg);
    }
    free(tries);
}

bool *find_preset_lds(const Launch *launch)
{
    size_t size = launch->lds_bytes;
    if (!launch->presets.start_group || !size)
        return NULL;
    uint8_t *tries = alloc_zeroed(2, size);
    memset(tries + size, 0xFF, size);
    bool *given = alloc_zeroed(size, sizeof *given);
    for (unsigned i = 0; i < 2; i++)
        launch->presets.start_group(launch->presets.context, (uint32_t[3]){0}, tries + i * size,
                                    size);
    for (size_t at = 0; at < size; at++)
        given[at] = tries[at] == tries[size + at];
    free(tries);
    return given;
}

static uint64_t argument_value(const Step *step, const Uop *op, unsigned n, unsigned lane)
{
    return step_value(step, arg_of(step, op, n), lane);
}

// Compilers leave junk in the bits that they don't need, so a known bit must stay known wherever an
// unknown one can't reach it.
static uint64_t spread(const Step *step, const Uop *op, unsigned lane, const uint64_t *t,
                       uint64_t any)
{
    uint64_t a = argument_value(step, op, 0, lane),
             b = op->arg_count > 1 ? argument_value(step, op, 1, lane) : 0;
    switch (op->kind) {
    case UOP_AND: return (t[0] & (b | t[1])) | (t[1] & a);
    case UOP_OR: return (t[0] & (~b | t[1])) | (t[1] & ~a);
    case UOP_XOR: return any;
    case UOP_ADD:
    case UOP_SUB:
    case UOP_MUL: return any | -any; // carries only go up
    case UOP_SELECT:
        return !t[0] ? t[a ? 1 : 2] : t[1] | t[2] | (b ^ argument_value(step, op, 2, lane));
    case UOP_EQ:
    case UOP_NE: return !((a ^ b) & ~any);
    case UOP_SHL:
    case UOP_SHR:
    case UOP_SAR:
        if (t[1] & (uop_width(&step->lifted->uops, op->type) - 1))
            return UINT64_MAX;
        return uop_evaluate(&step->lifted->uops, op, (uint64_t[]){t[0], b});
    case UOP_NOT: return t[0];
    case UOP_BITREV:
    case UOP_PAIR:
    case UOP_LOW:
    case UOP_HIGH:
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return uop_evaluate(&step->lifted->uops, op, t);
    default: return UINT64_MAX;
    }
}

// A function is tried with its unknown bits all clear, all set, and each way alternating.
static uint64_t spread_through_call(const Step *step, const Uop *op, unsigned lane,
                                    const uint64_t *t)
{
    static const uint64_t patterns[] = {0, UINT64_MAX, 0x5555555555555555, 0xAAAAAAAAAAAAAAAA};
    uint64_t actual = step_value(step, id_of(step, op), lane), differs = 0, args[UOP_MAX_PARAMS];
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = (argument_value(step, op, n, lane) & ~t[n]) | (patterns[i] & t[n]);
        differs |= actual ^ uop_evaluate_function(op->function, args);
    }
    return differs;
}

uint64_t propagate_taint(const Step *step, const Uop *op, unsigned lane, const uint64_t *args)
{
    FloatFormat source = op->kind == UOP_FCONVERT ? op->imm : op->mode.format;
    bool reads_halves =
        uop_class(op->kind) == CLASS_FLOAT && source == FLOAT_F16 && op->kind != UOP_FROM_INT;
    bool makes_half = uop_class(op->kind) == CLASS_FLOAT && op->mode.format == FLOAT_F16 &&
                      op->kind != UOP_TO_INT;
    uint64_t any = 0;
    for (unsigned n = 0; n < op->arg_count; n++)
        any |= reads_halves ? args[n] & 0xFFFF : args[n];
    if (!any)
        return 0;
    uint64_t taint = op->kind == UOP_CALL ? spread_through_call(step, op, lane, args)
                                          : spread(step, op, lane, args, any);
    return taint & low_bits(MIN(uop_width(&step->lifted->uops, op->type), makes_half ? 16U : 64U));
}
