// Vulkan's precision, and an instruction worked out again under other floating-point rules.
#include "compare/precision.h"

#include <math.h>

#include "base/bits.h"

static const struct {
    int fraction_bits, least_exponent;
} formats[] = {[FLOAT_F16] = {10, -14}, [FLOAT_F32] = {23, -126}, [FLOAT_F64] = {52, -1022}};

double float_number(FloatFormat format, uint64_t bits)
{
    return format == FLOAT_F16   ? f16_from_bits(bits)
           : format == FLOAT_F32 ? f32_from_bits(bits)
                                 : f64_from_bits(bits);
}

double float_least_normal(FloatFormat format)
{
    return ldexp(1, formats[format].least_exponent);
}

bool float_is_denormal(FloatFormat format, double value)
{
    return value != 0 && fabs(value) < float_least_normal(format);
}

static double ulp(FloatFormat format, double value)
{
    int least = formats[format].least_exponent;
    int exponent = value != 0 && isfinite(value) ? MAX(ilogb(value), least) : least;
    return ldexp(1, exponent - formats[format].fraction_bits);
}

// From "Precision of Individual Operations". An exact op may round either way. Each function gets
// one unit more, since the guest's own result may be that far from the true one.
double vulkan_error_bound(const Uop *op, const double *x, double result)
{
    FloatFormat format = op->mode.format;
    bool is_half = format == FLOAT_F16;
    double exact = ulp(format, result);
    double rough = format == FLOAT_F64 ? 0x1p29 : 1; // a double's functions need only be a float's
    double unit = rough * exact, absolute = is_half ? 0x1p-7 : 0x1p-21;
    switch (op->kind) {
    case UOP_FADD:
    case UOP_FMUL:
    case UOP_FROM_INT: return exact;
    case UOP_FCONVERT: return op->mode.round == ROUND_EVEN ? exact : 0;
    case UOP_FMA:
    case UOP_FMAD: return ulp(format, x[0] * x[1]) + exact;
    case UOP_FRCP: return 3.5 * unit;
    case UOP_FRSQ: return 3 * unit;
    case UOP_FSQRT: return 2 * rough * ulp(format, 1 / result) * x[0] + 3.5 * unit; // 1 / rsq
    case UOP_FEXP2: return ((is_half ? 2 : 4) + 2 * fabs(x[0])) * unit;
    case UOP_FLOG2: return x[0] >= 0.5 && x[0] <= 2 ? absolute + unit : 4 * unit;
    case UOP_FSIN:
    case UOP_FCOS:
        // Vulkan promises nothing past half a turn, which would excuse any value. So the same
        // bound holds there, widened by what rounding the angle to radians and back costs.
        return (is_half ? 0x1p-7 : 0x1p-11) + unit +
               (fabs(x[0]) > 0.5 ? 4 * ulp(format, 2 * M_PI * x[0]) : 0);
    default: return 0;
    }
}

static uint64_t evaluate(const UopList *list, Uop op, const uint64_t *args, unsigned quirks);

static uint64_t evaluate_call(const UopList *function, const uint64_t *params, unsigned quirks)
{
    uint64_t *values = alloc_zeroed(function->ops.count, sizeof *values);
    for (size_t i = 0; i < function->ops.count; i++) {
        const Uop *op = &function->ops.items[i];
        uint64_t args[UOP_MAX_PARAMS] = {0};
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = values[uop_arg(function, op, n)];
        values[i] = op->kind == UOP_PARAM ? params[op->imm] : evaluate(function, *op, args, quirks);
    }
    uint64_t result = values[function->result];
    free(values);
    return result;
}

static uint64_t evaluate(const UopList *list, Uop op, const uint64_t *args, unsigned quirks)
{
    if (op.kind == UOP_CALL)
        return evaluate_call(op.function, args, quirks);
    if (uop_class(op.kind) != CLASS_FLOAT || op.mode.native)
        return uop_evaluate(list, &op, args);
    if (op.kind == UOP_FMA && quirks & QUIRK_UNFUSES)
        op.kind = UOP_FMAD;
    else if (op.kind == UOP_FMAD && quirks & QUIRK_FUSES)
        op.kind = UOP_FMA;
    if (quirks & (QUIRK_FLUSHES | QUIRK_KEEPS))
        op.mode.flush_in = op.mode.flush_out = !!(quirks & QUIRK_FLUSHES);
    if (quirks & (QUIRK_ROUNDS_EVEN | QUIRK_TRUNCATES))
        op.mode.round = quirks & QUIRK_TRUNCATES ? ROUND_ZERO : ROUND_EVEN;
    return uop_evaluate_quickly(list, &op, args);
}

typedef uint64_t Lanes[MAX_LANES];

// What was read from registers, memory or other lanes stays as it is.
static void evaluate_op(const UopList *uops, unsigned index, unsigned quirks, Lanes *values)
{
    const Uop *op = &uops->ops.items[index];
    UopClass class = uop_class(op->kind);
    uint64_t ballot = 0;
    for (unsigned lane = 0; op->kind == UOP_BALLOT && lane < uops->wave_size; lane++)
        ballot |= values[uop_arg(uops, op, 0)][lane] << lane;
    for (unsigned lane = 0; lane < uops->wave_size; lane++) {
        if (op->kind == UOP_BALLOT)
            values[index][lane] = ballot;
        if ((class != CLASS_PURE && class != CLASS_FLOAT) || op->kind == UOP_PART)
            continue;
        uint64_t args[UOP_MAX_PARAMS] = {0};
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = values[uop_arg(uops, op, n)][lane];
        values[index][lane] = evaluate(uops, *op, args, quirks);
    }
}

void quirks_evaluate(const UopList *uops, unsigned quirks, Lanes *values)
{
    for (unsigned op = 0; op < uops->ops.count; op++)
        evaluate_op(uops, op, quirks, values);
}
