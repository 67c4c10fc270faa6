// Names the cause of a wrong register, lane by lane, and says which differences Vulkan allows.
#include "cause.h"

#include <math.h>

#include "base/bits.h"
#include "compare/precision.h"
#include "operands.h"

// In the order tried: each quirk alone, and then those that go together on real devices.
static const struct {
    unsigned quirks;
    Cause cause;
} suspicions[] = {
    {QUIRK_FLUSHES, CAUSE_DENORMAL_FLUSHED},
    {QUIRK_KEEPS, CAUSE_DENORMAL_KEPT},
    {QUIRK_UNFUSES, CAUSE_NOT_FUSED},
    {QUIRK_FUSES, CAUSE_FUSED},
    {QUIRK_ROUNDS_EVEN, CAUSE_ROUNDING_MODE},
    {QUIRK_TRUNCATES, CAUSE_ROUNDING_MODE},
    {QUIRK_UNFUSES | QUIRK_KEEPS, CAUSE_NOT_FUSED},
    {QUIRK_UNFUSES | QUIRK_FLUSHES, CAUSE_NOT_FUSED},
    {QUIRK_UNFUSES | QUIRK_ROUNDS_EVEN, CAUSE_NOT_FUSED},
    {QUIRK_ROUNDS_EVEN | QUIRK_KEEPS, CAUSE_DENORMAL_KEPT},
    {QUIRK_ROUNDS_EVEN | QUIRK_FLUSHES, CAUSE_DENORMAL_FLUSHED},
};

static FloatFormat format_of(ValueStyle show)
{
    return show == VALUE_F64 ? FLOAT_F64 : show == VALUE_F32 ? FLOAT_F32 : FLOAT_F16;
}

double show_number(ValueStyle show, uint64_t bits)
{
    return float_number(format_of(show), bits);
}

// The op that only approximates its function, if the instruction has one.
static const Uop *approximating_op(const UopList *uops)
{
    VEC_EACH (op, &uops->ops)
        if (op->kind >= UOP_FRCP && op->kind <= UOP_FCOS)
            return op;
    return NULL;
}

static bool is_float(ValueStyle show)
{
    return show == VALUE_F16 || show == VALUE_F32 || show == VALUE_F64;
}

static bool reads_nan(const Divergence *d, unsigned lane)
{
    VEC_EACH (source, &d->operands)
        if (is_float(source->show) && isnan(show_number(source->show, source->values[lane])))
            return true;
    return false;
}

// From the two numbers alone.
static Cause cause_in_numbers(const StepRecord *record, const Divergence *d, unsigned lane)
{
    if (!is_float(d->show))
        return reads_nan(d, lane) ? CAUSE_NAN_HANDLING : CAUSE_UNKNOWN;
    double expected = show_number(d->show, d->expected[lane]),
           actual = show_number(d->show, d->actual[lane]);
    if (isnan(expected) && isnan(actual))
        return CAUSE_NAN_BITS;
    if (reads_nan(d, lane))
        return CAUSE_NAN_HANDLING;
    if (expected == 0 && actual == 0 && signbit(expected) != signbit(actual))
        return CAUSE_ZERO_SIGN;
    if (actual == 0 && float_is_denormal(format_of(d->show), expected))
        return CAUSE_DENORMAL_FLUSHED;
    if (expected == 0 && float_is_denormal(format_of(d->show), actual) &&
        approximating_op(&record->uops))
        return CAUSE_DENORMAL_KEPT;
    bool is_near = fabs(expected - actual) <= 0x1p-7 * MAX(fabs(expected), 1) && isfinite(expected);
    return is_near && approximating_op(&record->uops) ? CAUSE_PRECISION : CAUSE_UNKNOWN;
}

// What the step would have written to registers, in each lane, with these quirks. False if the
// step doesn't write them.
static bool what_if(const StepRecord *record, Location at, unsigned quirks,
                    uint64_t results[MAX_LANES])
{
    const UopList *uops = &record->uops;
    const Uop *low = writer_of(record, (Location){at.in, at.first, 1});
    const Uop *high = writer_of(record, (Location){at.in, at.first + at.count - 1, 1});
    if (!low || !high)
        return false;
    uint64_t(*values)[MAX_LANES] =
        alloc_copy(record->values.items, uops->ops.count * sizeof *values);
    quirks_evaluate(uops, quirks, values);
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        results[lane] = values[uop_arg(uops, low, 0)][lane];
        if (high != low)
            results[lane] |= values[uop_arg(uops, high, 0)][lane] << 32;
    }
    free(values);
    return true;
}

// The lanes, of those that differ, in which these quirks give just what the other side has.
static uint64_t lanes_explained(const StepRecord *record, const Divergence *d, unsigned quirks)
{
    uint64_t values[MAX_LANES], explained = 0;
    if (!what_if(record, d->at, quirks, values))
        return 0;
    if (d->show == VALUE_MASK)
        return d->lanes & ~(values[0] ^ d->actual[0]);
    EACH_BIT (lane, d->per_lane ? d->lanes : 1)
        explained |= (uint64_t)(values[lane] == d->actual[lane]) << lane;
    return explained;
}

static bool has_float(const UopList *uops)
{
    VEC_EACH (op, &uops->ops)
        if (uop_class(op->kind) == CLASS_FLOAT || (op->function && has_float(op->function)))
            return true;
    return false;
}

// A subgroup's share of the mask is right, and the rest is empty or a copy of it.
static bool is_partial_mask(uint64_t expected, uint64_t actual, unsigned wave_size)
{
    for (unsigned width = 4; width < wave_size; width *= 2) {
        uint64_t part = expected & low_bits(width), copies = 0;
        for (unsigned at = 0; at < wave_size; at += width)
            copies |= part << at;
        if (part && (actual == part || actual == copies))
            return true;
    }
    return false;
}

static Cause cause_in_lane(const StepRecord *record, const Divergence *d, const Uop *writer,
                           unsigned lane)
{
    if (d->show == VALUE_MASK)
        return is_partial_mask(d->expected[0], d->actual[0], record->uops.wave_size)
                   ? CAUSE_PARTIAL_MASK
               : reads_nan(d, lane) ? CAUSE_NAN_HANDLING
                                    : CAUSE_WRONG_MASK;
    if (d->at.in == IN_SCALAR && d->at.first == REG_SCC)
        return CAUSE_WRONG_FLAG;
    if (d->per_lane && !step_record_value(record, uop_arg(&record->uops, writer, 1), lane))
        return CAUSE_INACTIVE_LANES;
    return cause_in_numbers(record, d, lane);
}

static bool kept_old_value(const StepRecord *record, const Divergence *d)
{
    EACH_BIT (lane, d->per_lane ? low_bits(record->uops.wave_size) : 1)
        if (d->actual[lane] != location_read(d->at, record->before, lane))
            return false;
    return true;
}

// Gives the lanes that have each cause. A value that belongs to no lane counts as lane 0.
static void sort_lanes(const StepRecord *record, const Divergence *d, uint64_t lanes[CAUSE_COUNT])
{
    uint64_t left = d->lanes ? d->lanes : 1;
    const Uop *writer = writer_of(record, (Location){d->at.in, d->at.first, 1});
    if (!writer) {
        lanes[CAUSE_STRAY_WRITE] = left;
        return;
    }
    for (size_t i = 0; left && i < COUNT_OF(suspicions) && has_float(&record->uops); i++) {
        uint64_t explained = left & lanes_explained(record, d, suspicions[i].quirks);
        lanes[suspicions[i].cause] |= explained;
        left &= ~explained;
    }
    bool is_untouched = kept_old_value(record, d);
    EACH_BIT (lane, left) {
        Cause cause = cause_in_lane(record, d, writer, lane);
        bool is_vague = cause == CAUSE_UNKNOWN || cause == CAUSE_WRONG_MASK;
        lanes[is_vague && is_untouched ? CAUSE_NOT_WRITTEN : cause] |= UINT64_C(1) << lane;
    }
}

// Where some lanes are simply wrong, the others' looking like a quirk is chance. Otherwise the
// cause is the first in DIVERGENCE_CAUSES that any lane has.
void cause_find(const StepRecord *record, Divergence *divergence)
{
    uint64_t lanes[CAUSE_COUNT] = {0};
    sort_lanes(record, divergence, lanes);
    Cause cause = lanes[CAUSE_WRONG_MASK] ? CAUSE_WRONG_MASK : CAUSE_UNKNOWN;
    while (!lanes[cause])
        cause++;
    divergence->cause = cause;

    Text detail = {0};
    for (Cause other = 0; other < CAUSE_COUNT; other++) {
        if (other == cause || !lanes[other] || cause == CAUSE_UNKNOWN || cause == CAUSE_WRONG_MASK)
            continue;
        text_add(&detail, detail.length ? "; in " : "in ");
        lanes_print(lanes[other], &detail);
        text_printf(&detail, ", %s", cause_words(other));
    }
    divergence->detail = detail.length ? text_take(&detail) : NULL;
    uint64_t vague = lanes[CAUSE_UNKNOWN];
    for (Cause other = CAUSE_NOT_WRITTEN; other < CAUSE_COUNT; other++)
        vague |= lanes[other];
    waivers_find_rule(record, vague, divergence);
}

static bool is_precise_enough(const StepRecord *record, const Divergence *d, unsigned lane)
{
    const Uop *op = approximating_op(&record->uops);
    uint64_t argument = step_record_value(record, uop_arg(&record->uops, op, 0), lane);
    double expected = show_number(d->show, d->expected[lane]),
           actual = show_number(d->show, d->actual[lane]);
    double x = show_number(d->show, argument);
    return isfinite(x) && fabs(expected - actual) <= vulkan_error_bound(op, &x, expected);
}

bool divergence_is_tolerable(const StepRecord *record, const Divergence *divergence,
                             bool host_floats)
{
    if (!host_floats || divergence->at.in != IN_VECTOR || divergence->also)
        return false;
    uint64_t lanes[CAUSE_COUNT] = {0};
    sort_lanes(record, divergence, lanes);
    uint64_t allowed = lanes[CAUSE_NAN_BITS];
    EACH_BIT (lane, lanes[CAUSE_PRECISION])
        allowed |= (uint64_t)is_precise_enough(record, divergence, lane) << lane;
    return allowed == divergence->lanes;
}
