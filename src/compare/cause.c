// Names the cause of a wrong register, lane by lane, and says which differences Vulkan allows.
#include "cause.h"

#include <math.h>

#include "base/bits.h"
#include "operands.h"

// In the order tried: each habit alone, and then those that go together on real devices.
static const struct {
    unsigned habits;
    Cause cause;
} suspicions[] = {
    {HABIT_FLUSHES, CAUSE_DENORMAL_FLUSHED},
    {HABIT_KEEPS, CAUSE_DENORMAL_KEPT},
    {HABIT_UNFUSES, CAUSE_NOT_FUSED},
    {HABIT_FUSES, CAUSE_FUSED},
    {HABIT_ROUNDS_EVEN, CAUSE_ROUNDING_MODE},
    {HABIT_TRUNCATES, CAUSE_ROUNDING_MODE},
    {HABIT_UNFUSES | HABIT_KEEPS, CAUSE_NOT_FUSED},
    {HABIT_UNFUSES | HABIT_FLUSHES, CAUSE_NOT_FUSED},
    {HABIT_UNFUSES | HABIT_ROUNDS_EVEN, CAUSE_NOT_FUSED},
    {HABIT_ROUNDS_EVEN | HABIT_KEEPS, CAUSE_DENORMAL_KEPT},
    {HABIT_ROUNDS_EVEN | HABIT_FLUSHES, CAUSE_DENORMAL_FLUSHED},
};

double show_number(ValueStyle show, uint64_t bits)
{
    return show == VALUE_F64   ? f64_from_bits(bits)
           : show == VALUE_F32 ? f32_from_bits(bits)
                               : f16_from_bits(bits);
}

const Uop *approximating_op(const UopList *uops)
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

static bool is_denormal(ValueStyle show, uint64_t bits)
{
    double size = fabs(show_number(show, bits));
    return size > 0 && size < (show == VALUE_F64   ? 0x1p-1022
                               : show == VALUE_F32 ? 0x1p-126
                                                   : 0x1p-14);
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
    if (actual == 0 && is_denormal(d->show, d->expected[lane]))
        return CAUSE_DENORMAL_FLUSHED;
    if (expected == 0 && is_denormal(d->show, d->actual[lane]) && approximating_op(&record->uops))
        return CAUSE_DENORMAL_KEPT;
    bool is_near = fabs(expected - actual) <= 0x1p-7 * MAX(fabs(expected), 1) && isfinite(expected);
    return is_near && approximating_op(&record->uops) ? CAUSE_PRECISION : CAUSE_UNKNOWN;
}

// The lanes, of those that differ, in which these habits give just what the other side has.
static uint64_t lanes_explained(const StepRecord *record, const Divergence *d, unsigned habits)
{
    uint64_t values[MAX_LANES], explained = 0;
    if (!what_if(record, d->at, habits, values))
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
        uint64_t explained = left & lanes_explained(record, d, suspicions[i].habits);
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

// Where some lanes are simply wrong, the others' looking like a habit is chance. Otherwise the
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
}

// A double need be no more precise than a float.
static double ulp_of(FloatFormat format, double value)
{
    int least = format == FLOAT_F16 ? -24 : format == FLOAT_F32 ? -149 : -1074;
    int fraction_bits = format == FLOAT_F16 ? 10 : 23;
    return ldexp(1,
                 value != 0 && isfinite(value) ? MAX(ilogb(value) - fraction_bits, least) : least);
}

// The error that Vulkan's "Precision of Individual Operations" allows in `result`. It bounds sines
// and cosines only within half a turn of 0, and here they're held to that bound everywhere.
static double allowed_error(const Uop *op, double x, double result)
{
    FloatFormat format = op->mode.format;
    bool is_half = format == FLOAT_F16;
    double ulp = ulp_of(format, result);
    switch (op->kind) {
    case UOP_FRCP: return 2.5 * ulp;
    case UOP_FRSQ: return 2 * ulp;
    case UOP_FSQRT: return 2 * ulp_of(format, 1 / result) * x + 2.5 * ulp; // 1 / inversesqrt(x)
    case UOP_FEXP2: return ((is_half ? 1 : 3) + 2 * fabs(x)) * ulp;
    case UOP_FLOG2: return x >= 0.5 && x <= 2 ? (is_half ? 0x1p-7 : 0x1p-21) : 3 * ulp;
    default: return is_half ? 0x1p-7 : 0x1p-11;
    }
}

// The guest's own result may be one unit in the last place from the true one.
static bool is_precise_enough(const StepRecord *record, const Divergence *d, unsigned lane)
{
    const Uop *op = approximating_op(&record->uops);
    uint64_t argument = step_record_value(record, uop_arg(&record->uops, op, 0), lane);
    double expected = show_number(d->show, d->expected[lane]),
           actual = show_number(d->show, d->actual[lane]);
    double x = show_number(d->show, argument);
    return isfinite(x) && fabs(expected - actual) <=
                              allowed_error(op, x, expected) + ulp_of(op->mode.format, expected);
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
