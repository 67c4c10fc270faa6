// The exact float functions against the host's arithmetic, in every mode and on every kind of
// device. An argument multiplies the number of samples.
#include <math.h>
#include <stdlib.h>

#include "base/bits.h"
#include "support/float_device.h"
#include "support/unit.h"

typedef struct {
    Uop op;
    unsigned count; // of float sources
    FloatFormat from;
    uint64_t args[3];
    long double x[3]; // the sources' values, flushed if the mode says so
} Trial;

typedef uint64_t Oracle(const Trial *trial);

static uint64_t quiet_bit(FloatFormat format)
{
    return UINT64_C(1) << (float_fraction_bits(format) - 1);
}

static uint64_t guest_nan(const Trial *trial)
{
    FloatFormat format = trial->op.mode.format;
    const long double *x = trial->x;
    for (unsigned i = 0; i < trial->count && !(i == 2 && isnan(x[0] * x[1])); i++)
        if (isnan(x[i]))
            return trial->args[i] | (trial->op.mode.ieee ? quiet_bit(format) : 0);
    return float_bits(format, -INFINITY) | quiet_bit(format);
}

static uint64_t guest_result(const Trial *trial, Rounding round, long double value)
{
    FloatMode mode = trial->op.mode;
    if (isnan(value))
        return guest_nan(trial);
    uint64_t bits = float_rounded(mode.format, round, value);
    // Twice a value near the least normal number rounds to full precision.
    uint64_t doubled = float_rounded(mode.format, round, 2 * value) & ~float_sign_bit(mode.format);
    if (mode.flush_out && mode.flush_tiny && trial->op.kind < UOP_FRCP &&
        doubled >> float_fraction_bits(mode.format) < 2)
        return bits & float_sign_bit(mode.format);
    return mode.flush_out ? float_flushed(mode.format, bits) : bits;
}

static uint64_t arithmetic(const Trial *trial)
{
    const long double *x = trial->x;
    FloatMode mode = trial->op.mode;
    long double no_addend = mode.round == ROUND_DOWN ? 0.0 : -0.0;
    long double value = float_exact_fma(mode.round, x[0], x[1], no_addend);
    if (trial->op.kind == UOP_FADD)
        value = float_exact_fma(mode.round, x[0], 1, x[1]);
    if (trial->op.kind == UOP_FMA)
        value = float_exact_fma(mode.round, x[0], x[1], x[2]);
    if (mode.to_odd && !isnan(value)) {
        uint64_t truncated = float_rounded(FLOAT_F32, ROUND_ZERO, value);
        return truncated | (float_value(FLOAT_F32, truncated) != value);
    }
    if (trial->op.kind == UOP_FMAD && !isnan(value)) {
        uint64_t product = guest_result(trial, mode.round, value);
        product = mode.flush_in ? float_flushed(mode.format, product) : product;
        value = float_exact_fma(mode.round, float_value(mode.format, product), 1, x[2]);
    }
    return guest_result(trial, mode.round, value);
}

static uint64_t min_max(const Trial *trial)
{
    const long double *x = trial->x;
    for (unsigned i = 0; i < 2; i++)
        if (trial->op.mode.ieee && isnan(x[i]) && !(trial->args[i] & quiet_bit(trial->from)))
            return trial->args[i] | quiet_bit(trial->from);
    bool first_is_less = x[0] < x[1] || (x[0] == x[1] && signbit(x[0]));
    bool first = isnan(x[1]) || (!isnan(x[0]) && first_is_less == (trial->op.kind == UOP_FMIN));
    return guest_result(trial, ROUND_EVEN, x[!first]);
}

static uint64_t compare(const Trial *trial)
{
    long double a = trial->x[0], b = trial->x[1];
    Relation is = a < b ? REL_LESS : a > b ? REL_GREATER : a == b ? REL_EQUAL : REL_UNORDERED;
    return (trial->op.imm & is) != 0;
}

static uint64_t round_whole(const Trial *trial)
{
    long double x = trial->x[0];
    long double whole[] = {nearbyintl(x), ceill(x), floorl(x), truncl(x)};
    return guest_result(trial, ROUND_EVEN, whole[trial->op.mode.round]);
}

static uint64_t scale(const Trial *trial)
{
    int n = MAX(MIN((int32_t)trial->args[1], 5000), -5000);
    return guest_result(trial, trial->op.mode.round, ldexpl(trial->x[0], n));
}

static uint64_t convert(const Trial *trial)
{
    FloatFormat to = trial->op.mode.format;
    if (!isnan(trial->x[0]))
        return guest_result(trial, trial->op.mode.round, trial->x[0]);
    uint64_t payload = trial->args[0] << (64 - float_fraction_bits(trial->from));
    double infinity = trial->args[0] & float_sign_bit(trial->from) ? -INFINITY : INFINITY;
    bool signals = trial->op.mode.keeps_signal && to >= trial->from;
    return float_bits(to, infinity) | (signals ? 0 : quiet_bit(to)) |
           payload >> (64 - float_fraction_bits(to));
}

static uint64_t from_int(const Trial *trial)
{
    int64_t n = trial->op.imm ? (int32_t)trial->args[0] : (int64_t)trial->args[0];
    return guest_result(trial, trial->op.mode.round, n);
}

static uint64_t to_int(const Trial *trial)
{
    long double least = trial->op.imm ? INT32_MIN : 0, x = trial->x[0];
    return isnan(x) ? 0 : (uint32_t)(int64_t)fminl(fmaxl(x, least), least + UINT32_MAX);
}

static long double sine_of_turns(long double turns)
{
    return fabsl(turns) == 0.5L ? 0 : sinl(2 * M_PIl * turns);
}

static uint64_t transcendental(const Trial *trial)
{
    long double x = trial->x[0], turns = x == 0 ? x : x - nearbyintl(x), value;
    switch (trial->op.kind) {
    case UOP_FRCP: value = 1 / x; break;
    case UOP_FRSQ: value = 1 / sqrtl(x); break;
    case UOP_FSQRT: value = sqrtl(x); break;
    case UOP_FEXP2: value = exp2l(x); break;
    case UOP_FLOG2: value = log2l(x); break;
    case UOP_FSIN: value = sine_of_turns(turns); break;
    default: value = sine_of_turns(0.25L - fabsl(turns)); break;
    }
    return guest_result(trial, ROUND_EVEN, value);
}

typedef struct {
    UopKind kind;
    unsigned count, imm_count;
    Oracle *oracle;
    FloatFormat widest;
    unsigned misrounded[3]; // how many results in a thousand may be the other neighbour, by format
} Subject;

static const Subject subjects[] = {
    {UOP_FADD, 2, 1, arithmetic, FLOAT_F64, {0}},
    {UOP_FMUL, 2, 1, arithmetic, FLOAT_F64, {0}},
    {UOP_FMA, 3, 1, arithmetic, FLOAT_F64, {0}},
    {UOP_FMAD, 3, 1, arithmetic, FLOAT_F64, {0}},
    {UOP_FMIN, 2, 1, min_max, FLOAT_F64, {0}},
    {UOP_FMAX, 2, 1, min_max, FLOAT_F64, {0}},
    {UOP_FCMP, 2, 16, compare, FLOAT_F64, {0}},
    {UOP_FROUND, 1, 1, round_whole, FLOAT_F64, {0}},
    {UOP_FLDEXP, 1, 1, scale, FLOAT_F64, {0}},
    {UOP_FCONVERT, 1, 3, convert, FLOAT_F64, {0}},
    {UOP_FROM_INT, 0, 2, from_int, FLOAT_F64, {0}},
    {UOP_TO_INT, 1, 2, to_int, FLOAT_F64, {0}},
    // In f64 the oracle itself rounds twice, which shows on all-ones significands.
    {UOP_FRCP, 1, 1, transcendental, FLOAT_F64, {0, 0, 100}},
    {UOP_FRSQ, 1, 1, transcendental, FLOAT_F64, {0, 0, 100}},
    {UOP_FSQRT, 1, 1, transcendental, FLOAT_F64, {0, 0, 100}},
    {UOP_FEXP2, 1, 1, transcendental, FLOAT_F32, {0, 5}},
    {UOP_FLOG2, 1, 1, transcendental, FLOAT_F32, {0, 5}},
    {UOP_FSIN, 1, 1, transcendental, FLOAT_F32, {0, 5}},
    {UOP_FCOS, 1, 1, transcendental, FLOAT_F32, {0, 5}},
};

typedef struct {
    const Subject *subject;
    unsigned samples;
} Sweep;

static uint32_t sample_integer(Random *random)
{
    uint64_t bits = float_sample(FLOAT_F64, random);
    return (int32_t)(bits ^ bits >> 20) >> random_below(random, 32);
}

static Trial sample_trial(const Subject *subject, FloatFormat format, Random *random)
{
    uint64_t choice = random_next(random);
    Trial trial = {.op = {.kind = subject->kind, .imm = (choice >> 8) % subject->imm_count},
                   .count = subject->count};
    FloatMode *mode = &trial.op.mode;
    mode->bits = random_next(random);
    mode->native = mode->unused = 0;
    mode->format = format;
    mode->to_odd &= subject->kind == UOP_FMA && format == FLOAT_F32 && !mode->flush_out;
    trial.from = subject->kind == UOP_FCONVERT ? trial.op.imm : format;
    for (unsigned i = 0; i < 3; i++)
        trial.args[i] = i < trial.count ? float_sample(trial.from, random) : sample_integer(random);

    // Often make the last source all but cancel, or equal, what it meets.
    long double met = float_value(format, trial.args[0]);
    met *= trial.count == 3 ? float_value(format, trial.args[1]) : 1;
    if (trial.count > 1 && (choice >> 16) % 4 == 0 && !isnan(met))
        trial.args[trial.count - 1] =
            float_rounded(format, ROUND_EVEN, choice >> 20 & 1 ? met : -met) ^ (choice >> 21 & 1);

    if (subject->oracle == arithmetic && (choice >> 24) % 4 == 0)
        float_aim_at_least_normal(format, trial.args, random);

    for (unsigned i = 0; i < trial.count; i++)
        trial.x[i] = float_value(trial.from, trial.op.mode.flush_in
                                                 ? float_flushed(trial.from, trial.args[i])
                                                 : trial.args[i]);
    return trial;
}

// Returns whether the result was a neighbour of the right one.
static bool check(const Subject *subject, Trial trial, FloatFacts facts)
{
    uint64_t expected = subject->oracle(&trial);
    for (unsigned i = 0; i < trial.count && trial.from == FLOAT_F16; i++)
        trial.args[i] |= 0xDEAD0000;
    trial.op.arg_count = trial.count;
    uint64_t on_host = uop_evaluate(NULL, &trial.op, trial.args);
    const UopList *function = float_exact_function(&trial.op, facts);
    uint64_t on_device = float_run_on(facts, function, trial.args);
    bool near = subject->misrounded[trial.op.mode.format] && on_host - expected + 1 <= 2;
    if (on_device != on_host || (on_host != expected && !near))
        fail_msg("%s(%#jx, %#jx, %#jx) is %#jx, and %#jx on a device; expected %#jx",
                 function->name, (uintmax_t)trial.args[0], (uintmax_t)trial.args[1],
                 (uintmax_t)trial.args[2], (uintmax_t)on_host, (uintmax_t)on_device,
                 (uintmax_t)expected);
    return on_host != expected;
}

static void matches_the_host(void **state)
{
    const Sweep *sweep = *state;
    const Subject *subject = sweep->subject;
    Random random = {subject->kind};
    for (FloatFormat format = FLOAT_F16; format <= subject->widest; format++) {
        uint64_t misrounded = 0;
        for (unsigned i = 0; i < sweep->samples; i++)
            misrounded += check(subject, sample_trial(subject, format, &random),
                                float_facts_number(i % FLOAT_FACTS_COUNT));
        assert_in_range(misrounded * 1000 / sweep->samples, 0, subject->misrounded[format]);
    }
}

int main(int argc, char **argv)
{
    unsigned samples = 4000 * (argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
    Sweep sweeps[COUNT_OF(subjects)];
    struct CMUnitTest tests[COUNT_OF(subjects)];
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        sweeps[i] = (Sweep){&subjects[i], samples};
        tests[i] = (struct CMUnitTest){uop_name(subjects[i].kind), matches_the_host, NULL, NULL,
                                       &sweeps[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
