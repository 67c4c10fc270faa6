// The reference meaning of pure and float micro-ops, one lane at a time.
#include <assert.h>
#include <math.h>

#include "base/bits.h"
#include "uop/float.h"

static double to_double(FloatFormat format, uint64_t bits)
{
    return format == FLOAT_F64 ? f64_from_bits(bits) : f32_from_bits(bits);
}

static uint64_t from_double(FloatFormat format, double value)
{
    return format == FLOAT_F64 ? f64_bits(value) : f32_bits((float)value);
}

static Relation relation(double a, double b)
{
    return a < b ? REL_LESS : a == b ? REL_EQUAL : a > b ? REL_GREATER : REL_UNORDERED;
}

static double round_to_whole(double x, Rounding direction)
{
    static double (*const functions[])(double) = {nearbyint, ceil, floor, trunc};
    return functions[direction](x);
}

static uint32_t saturate_to_int(double x, bool is_signed)
{
    double least = is_signed ? INT32_MIN : 0, most = is_signed ? INT32_MAX : UINT32_MAX;
    return isnan(x) ? 0 : (uint32_t)(int64_t)fmin(fmax(x, least), most);
}

// A double has room enough that an f32 sum or product may be rounded through it; an FMA may not.
static uint64_t evaluate_native(const Uop *op, const uint64_t *args)
{
    FloatFormat format = op->mode.format;
    double x[3] = {0};
    for (unsigned i = 0; i < op->arg_count; i++)
        x[i] = to_double(format, args[i]);
    switch (op->kind) {
    case UOP_FADD: return from_double(format, x[0] + x[1]);
    case UOP_FMUL: return from_double(format, x[0] * x[1]);
    case UOP_FMA:
        return format == FLOAT_F64 ? f64_bits(fma(x[0], x[1], x[2]))
                                   : f32_bits(fmaf((float)x[0], (float)x[1], (float)x[2]));
    case UOP_FMIN: return from_double(format, fmin(x[0], x[1]));
    case UOP_FMAX: return from_double(format, fmax(x[0], x[1]));
    case UOP_FCMP: return (relation(x[0], x[1]) & op->imm) != 0;
    case UOP_FROUND: return from_double(format, round_to_whole(x[0], op->mode.round));
    case UOP_FCONVERT: return from_double(format, to_double(op->imm, args[0]));
    case UOP_FROM_INT:
        return from_double(format, op->imm ? (double)(int32_t)args[0] : (double)args[0]);
    case UOP_TO_INT: return saturate_to_int(x[0], op->imm);
    default: assert(!"no device can be trusted with this operation"); return 0;
    }
}

static uint32_t reverse_bits(uint32_t x)
{
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F));
}

// `width` is that of the first argument. The caller cuts the result to its own.
static uint64_t evaluate_integer(const Uop *op, const uint64_t *args, unsigned width)
{
    uint64_t a = args[0], b = op->arg_count > 1 ? args[1] : 0;
    int64_t signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
    unsigned count = b & (width - 1);
    switch (op->kind) {
    case UOP_ADD: return a + b;
    case UOP_SUB: return a - b;
    case UOP_MUL: return a * b;
    case UOP_UMULHI: return a * b >> 32;
    case UOP_SMULHI: return signed_a * signed_b >> 32;
    case UOP_AND: return a & b;
    case UOP_OR: return a | b;
    case UOP_XOR: return a ^ b;
    case UOP_NOT: return ~a;
    case UOP_SHL: return a << count;
    case UOP_SHR: return a >> count;
    case UOP_SAR: return signed_a >> count;
    case UOP_UMIN: return MIN(a, b);
    case UOP_UMAX: return MAX(a, b);
    case UOP_SMIN: return MIN(signed_a, signed_b);
    case UOP_SMAX: return MAX(signed_a, signed_b);
    case UOP_POPCOUNT: return __builtin_popcountll(a);
    case UOP_BITREV: return reverse_bits(a);
    case UOP_FIND_LSB: return __builtin_ffsll((int64_t)a) - 1;
    case UOP_FIND_MSB: return a ? 63 - __builtin_clzll(a) : -1;
    case UOP_EQ: return a == b;
    case UOP_NE: return a != b;
    case UOP_ULT: return a < b;
    case UOP_ULE: return a <= b;
    case UOP_SLT: return signed_a < signed_b;
    case UOP_SLE: return signed_a <= signed_b;
    case UOP_SELECT: return a ? b : args[2];
    case UOP_PAIR: return a | b << 32;
    case UOP_HIGH: return a >> 32;
    case UOP_LOW:
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return a;
    default: assert(!"this op has no value of its own"); return 0;
    }
}

uint64_t uop_evaluate(const UopList *list, const Uop *op, const uint64_t *args)
{
    if (op->kind == UOP_CONST)
        return op->imm;
    if (op->kind == UOP_CALL)
        return uop_evaluate_function(op->function, args);
    if (uop_class(op->kind) != CLASS_FLOAT) {
        unsigned width = uop_width(list, list->ops.items[uop_arg(list, op, 0)].type);
        return evaluate_integer(op, args, width) & low_bits(uop_width(list, op->type));
    }
    if (op->mode.native)
        return evaluate_native(op, args);
    FloatFacts ieee = {.fma32_fused = true,
                       .fma64_fused = true,
                       .denormals32_kept = true,
                       .denormals64_kept = true};
    return uop_evaluate_function(float_exact_function(op, ieee), args);
}

uint64_t uop_evaluate_function(const UopList *function, const uint64_t *args)
{
    uint64_t values[function->ops.count];
    memcpy(values, args, function->param_count * sizeof *args);
    for (size_t i = function->param_count; i < function->ops.count; i++) {
        const Uop *op = &function->ops.items[i];
        uint64_t operands[UOP_MAX_PARAMS];
        operands[0] = 0;
        for (unsigned n = 0; n < op->arg_count; n++)
            operands[n] = values[uop_arg(function, op, n)];
        values[i] = uop_evaluate(function, op, operands);
    }
    return values[function->result];
}

static bool is_ordinary(float x)
{
    return fabsf(x) >= 0x1p-120F && fabsf(x) <= 0x1p120F;
}

// Far from the ends of the range, no mode but the rounding matters, and the host's floats are
// exact.
uint64_t uop_evaluate_quickly(const UopList *list, const Uop *op, const uint64_t *args)
{
    bool may_be_quick = op->kind >= UOP_FADD && op->kind <= UOP_FCMP &&
                        op->mode.format == FLOAT_F32 && op->mode.round == ROUND_EVEN &&
                        !op->mode.to_odd;
    float x[3] = {0};
    for (unsigned n = 0; may_be_quick && n < op->arg_count; n++) {
        x[n] = f32_from_bits(args[n]);
        may_be_quick = x[n] == 0 || is_ordinary(x[n]);
    }
    float product = x[0] * x[1];
    bool multiplies = op->kind >= UOP_FMUL && op->kind <= UOP_FMAD;
    if (!may_be_quick || (multiplies && x[0] != 0 && x[1] != 0 && !is_ordinary(product)))
        return uop_evaluate(list, op, args);
    float result;
    switch (op->kind) {
    case UOP_FADD: result = x[0] + x[1]; break;
    case UOP_FMUL: result = product; break;
    case UOP_FMA: result = fmaf(x[0], x[1], x[2]); break;
    case UOP_FMAD: result = product + x[2]; break;
    case UOP_FCMP: return !!(relation(x[0], x[1]) & op->imm);
    default: {
        bool is_first_less = x[0] < x[1] || (x[0] == x[1] && signbit(x[0]));
        return (uint32_t)args[is_first_less == (op->kind == UOP_FMAX)];
    }
    }
    bool is_exact_zero = result == 0 && op->kind != UOP_FMA;
    return is_ordinary(result) || is_exact_zero ? f32_bits(result) : uop_evaluate(list, op, args);
}
