// Decides which breakpoints, watchpoints and catchpoints stop a run.
#include "stops.h"

#include <math.h>

#include "base/bits.h"

static uint64_t operand_bits(const Operand *operand, const Wave *wave, unsigned lane)
{
    if (operand->kind == OPERAND_CONSTANT)
        return operand->value;
    if (operand->kind == OPERAND_SGPR)
        return wave_pair(wave, operand->reg);
    if (operand->kind != OPERAND_VGPR)
        return 0;
    return wave->vector[operand->reg][lane] | (uint64_t)wave->vector[operand->reg + 1][lane] << 32;
}

// Adds the lanes where a float operand is a NaN, and those where it's infinite.
static void classify(const Operand *operand, bool high_half, const Wave *wave, uint64_t *nan,
                     uint64_t *infinite)
{
    OperandType type = operand->type;
    View view = type == T_F32 ? VIEW_F32 : type == T_F64 ? VIEW_F64 : VIEW_F16;
    if (view == VIEW_F16 && type != T_F16 && type != T_2F16)
        return;
    unsigned shift = type == T_F16 && (high_half || operand->select == SEL_WORD1) ? 16 : 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint64_t bits = operand_bits(operand, wave, lane) >> shift;
        double value = number_decode(bits, view, 0).real;
        double other = type == T_2F16 ? number_decode(bits >> 16, view, 0).real : 0;
        *nan |= (uint64_t)(isnan(value) || isnan(other)) << lane;
        *infinite |= (uint64_t)(isinf(value) || isinf(other)) << lane;
    }
}

static bool note_operands(void *context, const Machine *machine, const Wave *wave,
                          const Lifted *lifted)
{
    (void)machine;
    Stops *stops = context;
    const Inst *inst = &lifted->inst;
    stops->had_nan = stops->had_infinity = 0;
    for (unsigned i = 0; i < 3; i++)
        classify(&inst->src[i], inst->op_sel >> i & 1, wave, &stops->had_nan, &stops->had_infinity);
    if (inst->extension == EXTENSION_DPP16 || inst->extension == EXTENSION_DPP8) {
        // The operand may have come from any lane.
        stops->had_nan = stops->had_nan ? UINT64_MAX : 0;
        stops->had_infinity = stops->had_infinity ? UINT64_MAX : 0;
    }
    return true;
}

static bool is_caught(const Stops *stops, const Breakpoint *breakpoint)
{
    return breakpoint->enabled && stops->caught >> breakpoint->kind & 1 &&
           (breakpoint->kind != CATCH_LANE_OFF || breakpoint->lanes & stops->lanes_off);
}

static bool note_results(void *context, const Step *step)
{
    Stops *stops = context;
    const Inst *inst = &step->lifted->inst;
    uint64_t all = low_bits(step->machine->context.target.wave_size);
    uint64_t before = step->exec & all, after = wave_pair(step->wave, REG_EXEC) & all;
    uint64_t nan = 0, infinite = 0;
    if (inst->encoding >= ENC_VOP1 && inst->encoding <= ENC_VINTRP)
        classify(&inst->dst, inst->op_sel >> 3 & 1, step->wave, &nan, &infinite);
    stops->lanes_off = before & ~after;
    stops->caught = !!(nan & before & ~stops->had_nan) << CATCH_NAN |
                    !!(infinite & before & ~stops->had_infinity) << CATCH_INFINITY |
                    (before != after) << CATCH_EXEC_CHANGE |
                    (before && !after) << CATCH_EXEC_EMPTY | 1 << CATCH_LANE_OFF;
    VEC_EACH (breakpoint, &stops->session->breakpoints)
        if (is_caught(stops, breakpoint))
            return false;
    stops->caught = 0;
    return true;
}

static void add_interest(Interest *interest, const Breakpoint *breakpoint)
{
    interest->nan |= breakpoint->kind == CATCH_NAN;
    interest->infinity |= breakpoint->kind == CATCH_INFINITY;
    interest->exec_changed |= breakpoint->kind == CATCH_EXEC_CHANGE;
    interest->exec_empty |= breakpoint->kind == CATCH_EXEC_EMPTY;
    interest->lanes_off |= breakpoint->kind == CATCH_LANE_OFF ? breakpoint->lanes : 0;
}

void stops_prepare(Stops *stops, Session *session, bool counting, const Observer *observer)
{
    *stops = (Stops){.session = session, .counting = counting};
    stops->filters = alloc_zeroed(session->breakpoints.count + 1, sizeof *stops->filters);
    bool catching = false;
    Interest interest = {0};
    VEC_EACH (breakpoint, &session->breakpoints) {
        if (!breakpoint->enabled)
            continue;
        UopList *filter = &stops->filters[breakpoint - session->breakpoints.items];
        if (!condition_compile(&breakpoint->condition, &session->launch, filter))
            filter = NULL;
        VEC_EACH (address, &breakpoint->addresses)
            VEC_PUSH(&stops->points, (StopPoint){*address, filter});
        if (breakpoint->kind == BREAK_WATCH) {
            VEC_PUSH(&stops->watches, breakpoint->watch);
            VEC_LAST(&stops->watches).condition = filter;
        }
        add_interest(&interest, breakpoint);
        catching |= breakpoint->kind > BREAK_WATCH;
    }
    size_t observers = 0;
    if (observer)
        stops->observers[observers++] = *observer;
    if (catching)
        stops->observers[observers++] = (Observer){
            .before = note_operands, .after = note_results, .context = stops, .selective = true};
    stops->plan = (RunPlan){.points = stops->points.items,
                            .point_count = stops->points.count,
                            .watches = stops->watches.items,
                            .watch_count = stops->watches.count,
                            .observers = stops->observers,
                            .observer_count = observers,
                            .interest = interest};
}

void stops_free(Stops *stops)
{
    for (size_t i = 0; i < stops->session->breakpoints.count; i++)
        uop_list_free(&stops->filters[i]);
    free(stops->filters);
    VEC_FREE(&stops->points);
    VEC_FREE(&stops->watches);
}

static bool reach(const Stops *stops, Breakpoint *breakpoint, unsigned wave, Hits *hits,
                  Error *error)
{
    bool holds;
    Scope scope = scope_of(stops->session->machine, wave, NO_LANE);
    if (!condition_holds(&breakpoint->condition, scope, &holds, error))
        return error_prefix(error, "the condition of breakpoint %u", breakpoint->number);
    if (!holds)
        return true;
    breakpoint->hits += stops->counting;
    if (stops->counting && breakpoint->ignore)
        breakpoint->ignore--;
    else if (hits->count < MAX_HITS)
        hits->numbers[hits->count++] = breakpoint->number;
    return true;
}

bool stops_check_last(Stops *stops, Stop stop, Hits *hits, Error *error)
{
    bool ok = true;
    hits->step = stops->session->machine->step - 1;
    uint64_t changed = stop.reason == STOP_WATCH ? stop.watches : 0;
    VEC_EACH (breakpoint, &stops->session->breakpoints) {
        bool watching = breakpoint->enabled && breakpoint->kind == BREAK_WATCH;
        if (ok && (watching ? changed & 1 : is_caught(stops, breakpoint)))
            ok = reach(stops, breakpoint, stop.wave, hits, error);
        changed >>= watching;
    }
    stops->caught = 0;
    return ok;
}

bool stops_check_next(Stops *stops, Hits *hits, Error *error)
{
    const Machine *machine = stops->session->machine;
    if (machine->finished)
        return true;
    VEC_EACH (breakpoint, &stops->session->breakpoints)
        VEC_EACH (address, &breakpoint->addresses)
            if (breakpoint->enabled && *address == machine->waves[machine->turn].address &&
                !reach(stops, breakpoint, machine->turn, hits, error))
                return false;
    return true;
}
