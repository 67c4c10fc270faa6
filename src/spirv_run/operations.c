// Makes a loop over lanes of each row of operations.def, and rounds floats to their formats.
#include <fenv.h>
#include <math.h>

#include "base/hash.h"
#include "program.h"

static int64_t most_signed(unsigned bits)
{
    return (int64_t)low_bits(bits - 1);
}

static bool divides(int64_t a, int64_t b, unsigned bits)
{
    return b != 0 && (b != -1 || a != -most_signed(bits) - 1);
}

// With the divisor's sign, like the next.
static int64_t modulo(int64_t a, int64_t b)
{
    int64_t rest = a % b;
    return rest && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double float_modulo(double x, double y)
{
    double rest = fmod(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static bool wraps(LaneOperation operation, uint64_t a, uint64_t b, unsigned ways, unsigned bits)
{
    __int128 sa = sign_extend(a, bits), sb = sign_extend(b, bits), with_sign = -sa;
    unsigned __int128 wide = a, without = 0;
    switch (operation) {
    case DO_ADD: with_sign = sa + sb, without = wide + b; break;
    case DO_SUB: with_sign = sa - sb, without = wide - b; break;
    case DO_MUL: with_sign = sa * sb, without = wide * b; break;
    case DO_SHL: with_sign = sa * ((__int128)1 << b % bits), without = wide << b % bits; break;
    default: break; // a negation, or an absolute value
    }
    return (ways & WRAPS_SIGNED && with_sign != sign_extend(with_sign, bits)) ||
           (ways & WRAPS_UNSIGNED && without > low_bits(bits));
}

static bool passes(uint64_t offset, uint64_t count, unsigned bits)
{
    return offset > bits || count > bits - offset;
}

// GPUs wrap a count that is over the width, as they do an offset.
static unsigned field_width(uint64_t offset, uint64_t count, unsigned bits)
{
    return MIN(count == bits ? count : count % bits, bits - offset % bits);
}

static uint64_t field_in(uint64_t base, uint64_t offset, uint64_t count, unsigned bits,
                         bool is_signed)
{
    unsigned width = field_width(offset, count, bits);
    uint64_t field = base >> offset % bits & low_bits(width);
    return is_signed && width ? (uint64_t)sign_extend(field, width) : field;
}

static uint64_t with_field(uint64_t base, uint64_t field, uint64_t offset, uint64_t count,
                           unsigned bits)
{
    uint64_t mask = low_bits(field_width(offset, count, bits)) << offset % bits;
    return (base & ~mask) | (field << offset % bits & mask);
}

static uint64_t reversed(uint64_t bits)
{
    static const uint64_t halves[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F};
    for (unsigned i = 0; i < COUNT_OF(halves); i++)
        bits = (bits & halves[i]) << (1 << i) | (bits >> (1 << i) & halves[i]);
    return __builtin_bswap64(bits);
}

static int highest(uint64_t bits)
{
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

double value_of_width(uint64_t bits, unsigned width)
{
    return width == 32   ? f32_from_bits(bits)
           : width == 16 ? f16_from_bits(bits)
                         : f64_from_bits(bits);
}

uint64_t rounded_to_width(double value, unsigned width, Rounding rounding)
{
    if (width != 32 && width != 16)
        return f64_bits(value);
    uint64_t near = width == 32 ? f32_bits((float)value) : f16_bits(value);
    if (rounding == ROUND_EVEN)
        return near;
    double size = fabs(value_of_width(near, width));
    bool is_outward = rounding == (value < 0 ? ROUND_DOWN : ROUND_UP);
    return is_outward ? near + (size < fabs(value)) : near - (size > fabs(value));
}

static double narrowed(double value, unsigned width)
{
    return value_of_width(rounded_to_width(value, width, ROUND_EVEN), width);
}

static double fused(double x, double y, double z, unsigned width)
{
    return width == 32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
}

static double split(double x, double y, double z, unsigned width)
{
    return narrowed(narrowed(x * y, width) + z, width);
}

static bool fusing_matters(double x, double y, double z, unsigned width)
{
    return islessgreater(split(x, y, z, width), narrowed(fused(x, y, z, width), width));
}

static double scaled(double x, int64_t exponent)
{
    return ldexp(x, MAX(MIN(exponent, 4096), -4096));
}

static bool scales_too_far(double x, int64_t exponent, unsigned width)
{
    int most = width == 32 ? 128 : width == 16 ? 16 : 1024;
    return exponent > most || exponent < 2 - most ||
           (isfinite(x) && isinf(narrowed(scaled(x, exponent), width)));
}

static double quantized(double x)
{
    double half = narrowed(x, 16);
    return fabs(half) < 0x1p-14 ? copysign(0, x) : half;
}

// A number beats a NaN, and -0 is less than +0.
static double least(double x, double y)
{
    return isnan(y) || x < y || (x == y && signbit(x)) ? x : y;
}

static double greatest(double x, double y)
{
    return isnan(y) || x > y || (x == y && !signbit(x)) ? x : y;
}

static double smooth(double t)
{
    t = least(greatest(t, 0), 1);
    return t * t * (3 - 2 * t);
}

static int exponent_of(double x)
{
    int exponent = 0;
    return isfinite(frexp(x, &exponent)) ? exponent : 0;
}

// Whether it truncates to something from `sign` times 2^bits up to just under 2^bits.
static bool fits(double x, int sign, unsigned bits)
{
    double limit = (double)low_bits(bits) + 1;
    return x < limit && trunc(x) >= sign * limit;
}

static uint64_t to_unsigned(double x, unsigned bits)
{
    return x < 1 || isnan(x) ? 0 : fits(x, 0, bits) ? (uint64_t)x : UINT64_MAX;
}

static int64_t to_signed(double x, unsigned bits)
{
    return isnan(x)                ? 0
           : fits(x, -1, bits - 1) ? (int64_t)x
           : x < 0                 ? -most_signed(bits) - 1
                                   : most_signed(bits);
}

void cube_face_axes(unsigned face, const double vector[3], double along[3])
{
    double x = vector[0], y = vector[1], z = vector[2];
    const double faces[][3] = {{-z, -y, x}, {z, -y, -x}, {x, z, y},
                               {x, -z, -y}, {x, -y, z},  {-x, -y, -z}};
    memcpy(along, faces[face], sizeof *faces);
}

CubePlace cube_place(const double direction[3])
{
    double x = fabs(direction[0]), y = fabs(direction[1]), z = fabs(direction[2]), along[3];
    unsigned major = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
    unsigned face = 2 * major + (direction[major] < 0);
    cube_face_axes(face, direction, along);
    return (CubePlace){face, {along[0] / along[2] / 2 + 0.5, along[1] / along[2] / 2 + 0.5}};
}

typedef struct {
    unsigned count, bits, to;
    bool splits_fma;
    const uint64_t *const *in;
    uint64_t *out;
    double (*floats)[SPIRV_MOST_LANES]; // three operands, and then the result
} LaneSpan;

typedef uint64_t LaneLoop(const LaneSpan *lanes);

#define MAYBE __attribute__((unused))
#define INTEGER_OPERANDS                                                                           \
    MAYBE uint64_t a = in[0][i], b = in[1][i], c = in[2][i], d = in[3][i];                         \
    MAYBE int64_t sa = sign_extend(a, bits), sb = sign_extend(b, bits), sc = sign_extend(c, bits)
#define FLOAT_OPERANDS                                                                             \
    MAYBE uint64_t b = in[1][i];                                                                   \
    MAYBE double x = floats[0][i], y = floats[1][i], z = floats[2][i]
#define BITS_RESULT(result) out[i] = (uint64_t)(result)&mask
#define FLOAT_RESULT(result) floats[3][i] = (result)

#define LOOP(OPERANDS, RESULT, name, result, remark, applies, ...)                                 \
    static uint64_t loop_##name(const LaneSpan *lanes)                                             \
    {                                                                                              \
        MAYBE const unsigned count = lanes->count, bits = lanes->bits, to = lanes->to;             \
        MAYBE const uint64_t mask = low_bits(to);                                                  \
        const uint64_t *const in[] = {lanes->in[0], lanes->in[1], lanes->in[2], lanes->in[3]};     \
        MAYBE uint64_t *out = lanes->out;                                                          \
        MAYBE double(*floats)[SPIRV_MOST_LANES] = lanes->floats;                                   \
        uint64_t remarked = 0;                                                                     \
        for (unsigned i = 0; i < count; i++) {                                                     \
            OPERANDS;                                                                              \
            RESULT(result);                                                                        \
            remarked |= (uint64_t)(applies) << i;                                                  \
        }                                                                                          \
        return remarked;                                                                           \
    }

#define INTEGER(...) LOOP(INTEGER_OPERANDS, BITS_RESULT, __VA_ARGS__, 0, false, 0)
#define TEST INTEGER
#define FLOAT(...) LOOP(FLOAT_OPERANDS, FLOAT_RESULT, __VA_ARGS__, 0, false, 0)
#define TO_FLOAT(...) LOOP(INTEGER_OPERANDS, FLOAT_RESULT, __VA_ARGS__, 0, false, 0)
#define FROM_FLOAT(...) LOOP(FLOAT_OPERANDS, BITS_RESULT, __VA_ARGS__, 0, false, 0)
#define FLOAT_TEST FROM_FLOAT
#include "operations.def"
#undef INTEGER
#undef TEST
#undef FLOAT
#undef TO_FLOAT
#undef FROM_FLOAT
#undef FLOAT_TEST

enum { TAKES_FLOATS = 1, GIVES_FLOAT = 2, GIVES_BOOL = 4 };

static const struct {
    LaneLoop *loop;
    uint8_t form, remark;
} operations[] = {
#define ROW(form, name, result, remark, ...) {loop_##name, form, REMARK_##remark},
#define INTEGER(...) ROW(0, __VA_ARGS__, UNDEF, 0)
#define TEST(...) ROW(GIVES_BOOL, __VA_ARGS__, UNDEF, 0)
#define FLOAT(...) ROW(TAKES_FLOATS | GIVES_FLOAT, __VA_ARGS__, UNDEF, 0)
#define TO_FLOAT(...) ROW(GIVES_FLOAT, __VA_ARGS__, UNDEF, 0)
#define FROM_FLOAT(...) ROW(TAKES_FLOATS, __VA_ARGS__, UNDEF, 0)
#define FLOAT_TEST(...) ROW(TAKES_FLOATS | GIVES_BOOL, __VA_ARGS__, UNDEF, 0)
#include "operations.def"
};

RemarkKind operation_remark(LaneOperation operation)
{
    return operations[operation].remark;
}

bool operation_is_test(LaneOperation operation)
{
    return operations[operation].form & GIVES_BOOL;
}

bool operation_has_floats(LaneOperation operation)
{
    return operations[operation].form & (TAKES_FLOATS | GIVES_FLOAT);
}

static uint64_t flushed(uint64_t bits, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    unsigned fraction = width == 32 ? 23 : width == 16 ? 10 : 52;
    return (bits & ~sign) >> fraction ? bits : bits & sign;
}

static void widen(double *into, const uint64_t *from, unsigned count, unsigned width, bool flushes)
{
    if (width == 32 && !flushes)
        for (unsigned i = 0; i < count; i++)
            into[i] = f32_from_bits(from[i]);
    else
        for (unsigned i = 0; i < count; i++)
            into[i] = value_of_width(flushes ? flushed(from[i], width) : from[i], width);
}

static void narrow(uint64_t *into, const double *from, unsigned count, const RowOp *op,
                   bool flushes)
{
    unsigned width = op->result_bits;
    if (width == 32 && op->rounding == ROUND_EVEN)
        for (unsigned i = 0; i < count; i++)
            into[i] = f32_bits((float)from[i]);
    else
        for (unsigned i = 0; i < count; i++)
            into[i] = rounded_to_width(from[i], width, op->rounding);
    for (unsigned i = 0; flushes && i < count; i++)
        into[i] = flushed(into[i], width);
}

int nudge_sign(unsigned nudge, uint64_t place)
{
    return !nudge ? 0 : (nudge > 2 ? hash_mix(hash_mix(nudge) + place) : nudge) & 1 ? 1 : -1;
}

// What Vulkan allows an f32 beyond its rounding, simplified.
static double allowed_error(LaneOperation operation, double x, double result)
{
    double ulp = fabs(result) * 0x1p-23;
    switch (operation) {
    case DO_SIN:
    case DO_COS: return 0x1p-11 * fmax(1, fabs(x) / 1024);
    case DO_TAN: return 0x1p-10 * (1 + result * result);
    case DO_LOG:
    case DO_LOG2: return fmax(3 * ulp, 0x1p-21);
    case DO_EXP:
    case DO_EXP2: return (3 + 2 * fabs(x)) * ulp;
    case DO_FREM:
    case DO_FMOD: return 0x1p-22 * fabs(x);
    case DO_FDIV:
    case DO_SQRT:
    case DO_INVERSE_SQRT: return 2.5 * ulp;
    default:
        return operation >= DO_MIX && operation <= DO_POW && operation != DO_EDGE ? 4096 * ulp : 0;
    }
}

static void nudge_results(const RowOp *op, int sign, const LaneSpan *lanes)
{
    double scale = op->result_bits == 16 ? 0x1p13 : op->result_bits == 32 ? 1 : 0x1p-29;
    for (unsigned i = 0; i < lanes->count; i++) {
        double error = allowed_error(op->operation, lanes->floats[0][i], lanes->floats[3][i]);
        if (error > 0 && isfinite(error))
            lanes->floats[3][i] += sign * scale * error;
    }
}

static void lose_specials(const LaneSpan *lanes, unsigned operands)
{
    for (unsigned n = 0; n < operands; n++)
        for (unsigned i = 0; i < lanes->count; i++)
            lanes->floats[n][i] = isfinite(lanes->floats[n][i]) ? lanes->floats[n][i] : 1;
}

// A double has room enough that a sum, product, quotient or root may be rounded through it.
static uint64_t operate_on_floats(const RowOp *op, FloatControls controls, LaneSpan lanes)
{
    static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    unsigned form = operations[op->operation].form;
    int sign = form & GIVES_FLOAT ? nudge_sign(controls.nudge, op->instruction) : 0;
    RowOp nudged;
    if (sign && op->rounding == ROUND_EVEN) {
        nudged = *op;
        nudged.rounding = sign > 0 ? ROUND_UP : ROUND_DOWN;
        op = &nudged;
    }
    double floats[MOST_OPERANDS][SPIRV_MOST_LANES];
    lanes.floats = floats;
    for (unsigned n = 0; form & TAKES_FLOATS && n < MIN(op->arguments, 3); n++)
        widen(floats[n], lanes.in[n], lanes.count, op->bits,
              controls.flushes[float_format_of(op->bits)]);
    if (form & TAKES_FLOATS && controls.loses_specials && !op->keeps_specials)
        lose_specials(&lanes, MIN(op->arguments, 3));
    if (op->rounding != ROUND_EVEN)
        fesetround(directions[op->rounding]);
    uint64_t remarked = operations[op->operation].loop(&lanes);
    if (op->rounding != ROUND_EVEN)
        fesetround(FE_TONEAREST);
    if (sign && form & TAKES_FLOATS)
        nudge_results(op, sign, &lanes);
    if (form & GIVES_FLOAT)
        narrow(lanes.out, floats[3], lanes.count, op,
               controls.flushes[float_format_of(op->result_bits)]);
    return remarked;
}

uint64_t operate(const RowOp *op, FloatControls controls, uint64_t *out,
                 const uint64_t *const in[MOST_OPERANDS], unsigned count)
{
    LaneSpan lanes = {count, op->bits, op->result_bits, controls.splits_fma, in, out, NULL};
    return operation_has_floats(op->operation) ? operate_on_floats(op, controls, lanes)
                                               : operations[op->operation].loop(&lanes);
}

uint64_t operate_once(const RowOp *op, FloatControls controls, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result = 0;
    operate(op, controls, &result, (const uint64_t *const[]){&a, &b, &c, &c}, 1);
    return result;
}
