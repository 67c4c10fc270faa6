// The handlers that work on scalars, and those that leave a block.
#include "launch/launch.h"
#include "op.h"

#define SOURCE(n) (wave + op->sources[n])
#define RESULT (wave + op->results[0])

// `a` and `b` are the sources, `x` and `y` the same with signs, and `count` is `b` as a shift's.
#define SIZED(name, bits, result_bits, ...)                                                        \
    static inline void apply_##name##bits(const Op *op, uint8_t *wave)                             \
    {                                                                                              \
        __attribute__((unused)) uint##bits##_t a = get##bits(SOURCE(0)), b = get##bits(SOURCE(1)); \
        __attribute__((unused)) int##bits##_t x = a, y = b;                                        \
        __attribute__((unused)) unsigned count = get32(SOURCE(1)) % bits;                          \
        put##result_bits(RESULT, __VA_ARGS__);                                                     \
    }                                                                                              \
    HOT static Exit *name##bits(const Op *op, uint8_t *wave)                                       \
    {                                                                                              \
        apply_##name##bits(op, wave);                                                              \
        NEXT_OP;                                                                                   \
    }
#define NARROW(name, ...) SIZED(name, 32, 32, __VA_ARGS__)
#define ARITHMETIC(name, ...) NARROW(name, __VA_ARGS__) SIZED(name, 64, 64, __VA_ARGS__)
#define COMPARISON(name, ...) NARROW(name, __VA_ARGS__) SIZED(name, 64, 32, __VA_ARGS__)

// clang-format off
ARITHMETIC(move, a)
ARITHMETIC(add, a + b)
ARITHMETIC(sub, a - b)
ARITHMETIC(mul, a * b)
ARITHMETIC(and, a & b)
ARITHMETIC(and_not, a & ~b)
ARITHMETIC(or, a | b)
ARITHMETIC(xor, a ^ b)
ARITHMETIC(not, ~a)
ARITHMETIC(shl, a << count)
ARITHMETIC(shr, a >> count)
ARITHMETIC(sar, x >> count)
ARITHMETIC(umin, MIN(a, b))
ARITHMETIC(umax, MAX(a, b))
ARITHMETIC(smin, MIN(x, y))
ARITHMETIC(smax, MAX(x, y))
ARITHMETIC(select, get32(SOURCE(2)) ? a : b)
ARITHMETIC(immediate, op->imm)
COMPARISON(eq, a == b)
COMPARISON(ne, a != b)
COMPARISON(ult, a < b)
COMPARISON(ule, a <= b)
COMPARISON(slt, x < y)
COMPARISON(sle, x <= y)
NARROW(umulhi, (uint64_t)a * b >> 32)
NARROW(smulhi, (int64_t)x * y >> 32)
NARROW(popcount, __builtin_popcount(a))
NARROW(find_lsb, __builtin_ffs(x) - 1)
NARROW(find_msb, a ? 31 - __builtin_clz(a) : -1)
NARROW(read_lane, get32(SOURCE(0) + 4 * (b & (32 * op->halves - 1))))
SIZED(pair, 32, 64, a | (uint64_t)b << 32)
SIZED(fetch_dword, 64, 32, get32((const uint8_t *)(uintptr_t)a + op->imm))
SIZED(fetch_pair, 64, 64, get64((const uint8_t *)(uintptr_t)a + op->imm))
// clang-format on

static inline Exit *fetch_from(const Op *op, uint8_t *wave, const uint8_t *bytes)
{
    put64(RESULT, (uintptr_t)bytes);
    // The fetches nearly always follow, and a test costs less than going from handler to handler.
    while (op[1].run == fetch_pair64)
        op++, put64(RESULT, get64(bytes + op->imm));
    if (op[1].run == fetch_dword64)
        op++, put32(RESULT, get32(bytes + op->imm));
    NEXT_OP;
}

static inline uint64_t located_address(const Op *op, const uint8_t *wave)
{
    return (get64(SOURCE(SOURCE_BASE)) & get64(SOURCE(SOURCE_KEPT_BITS))) +
           get64(SOURCE(SOURCE_OFFSET));
}

__attribute__((noinline)) static Exit *locate_anywhere(const Op *op, uint8_t *wave)
{
    static const uint8_t zeros[MAX_ACCESS_BYTES];
    if (!get32(SOURCE(SOURCE_ACTING)))
        return fetch_from(op, wave, zeros);
    uint64_t offset = located_address(op, wave);
    const Region *region = site_region(op->site, &offset);
    if (!region || region->size - offset < op->site->access.bytes)
        return &op->site->exit;
    return fetch_from(op, wave, region->bytes + offset);
}

HOT static Exit *locate(const Op *op, uint8_t *wave)
{
    uint64_t offset;
    const Region *region =
        last_region(op->site, located_address(op, wave), op->site->access.bytes, &offset);
    if (!region || !get32(SOURCE(SOURCE_ACTING)))
        return locate_anywhere(op, wave);
    return fetch_from(op, wave, region->bytes + offset);
}

HOT static Exit *exit_always(const Op *op, uint8_t *wave)
{
    (void)wave;
    return &op->site->exit;
}

HOT static Exit *jump(const Op *op, uint8_t *wave)
{
    put64(wave + offsetof(Wave, address), get64(SOURCE(0)));
    return &op->site->exit;
}

#define EXIT_WHEN(name, condition)                                                                 \
    HOT static Exit *name(const Op *op, uint8_t *wave)                                             \
    {                                                                                              \
        if (condition)                                                                             \
            return &op->site->exit;                                                                \
        if (op[1].run == exit_always) /* as at the foot of a loop */                               \
            return &op[1].site->exit;                                                              \
        NEXT_OP;                                                                                   \
    }

EXIT_WHEN(exit_if32, get32(SOURCE(0)))
EXIT_WHEN(exit_if64, get64(SOURCE(0)))
EXIT_WHEN(exit_if_unequal, get32(SOURCE(0)) != get32(SOURCE(1)))
EXIT_WHEN(exit_unless32, !get32(SOURCE(0)))
EXIT_WHEN(exit_unless64, !get64(SOURCE(0)))

#define SKIP_UNLESS(bits)                                                                          \
    HOT static Exit *skip_unless##bits(const Op *op, uint8_t *wave)                                \
    {                                                                                              \
        if (!get##bits(SOURCE(0)))                                                                 \
            return op[op->imm].run(op + op->imm, wave);                                            \
        NEXT_OP;                                                                                   \
    }

SKIP_UNLESS(32)
SKIP_UNLESS(64)

#define BOTH(name) name##32, name##64

HandlerTable scalar_handlers = {
    [K_MOVE] = {BOTH(move)},
    [UOP_CONST] = {BOTH(immediate)},
    [UOP_ADD] = {BOTH(add)},
    [UOP_SUB] = {BOTH(sub)},
    [UOP_MUL] = {BOTH(mul)},
    [UOP_AND] = {BOTH(and)},
    [K_AND_NOT] = {BOTH(and_not)},
    [UOP_OR] = {BOTH(or)},
    [UOP_XOR] = {BOTH(xor)},
    [UOP_NOT] = {BOTH(not )},
    [UOP_SHL] = {BOTH(shl)},
    [UOP_SHR] = {BOTH(shr)},
    [UOP_SAR] = {BOTH(sar)},
    [UOP_UMIN] = {BOTH(umin)},
    [UOP_UMAX] = {BOTH(umax)},
    [UOP_SMIN] = {BOTH(smin)},
    [UOP_SMAX] = {BOTH(smax)},
    [UOP_SELECT] = {BOTH(select)},
    [UOP_EQ] = {BOTH(eq)},
    [UOP_NE] = {BOTH(ne)},
    [UOP_ULT] = {BOTH(ult)},
    [UOP_ULE] = {BOTH(ule)},
    [UOP_SLT] = {BOTH(slt)},
    [UOP_SLE] = {BOTH(sle)},
    [UOP_UMULHI] = {umulhi32},
    [UOP_SMULHI] = {smulhi32},
    [UOP_POPCOUNT] = {popcount32},
    [UOP_FIND_LSB] = {find_lsb32},
    [UOP_FIND_MSB] = {find_msb32},
    [UOP_PAIR] = {pair32},
    [K_READ_LANE] = {read_lane32},
    [K_LOCATE] = {locate},
    [K_FETCH] = {fetch_dword64, fetch_pair64},
    [K_SKIP_UNLESS] = {BOTH(skip_unless)},
    [K_EXIT] = {exit_always},
    [K_EXIT_IF] = {BOTH(exit_if)},
    [K_EXIT_UNLESS] = {BOTH(exit_unless)},
    [K_EXIT_IF_UNEQUAL] = {exit_if_unequal},
    [UOP_JUMP] = {jump},
};

// ---- Pairs. Going from one handler to the next costs more than these do, and they come in runs
// wherever lanes part or a loop turns.

// clang-format off
#define SECONDS(X, first, n) \
    X(first, add##n) X(first, and##n) X(first, and_not##n) X(first, or##n) X(first, eq##n) \
    X(first, ne##n) X(first, move##n) X(first, exit_if##n) X(first, exit_unless##n) \
    X(first, skip_unless##n)
#define PAIRS(X, n) \
    SECONDS(X, add##n, n) SECONDS(X, sub##n, n) SECONDS(X, and##n, n) SECONDS(X, and_not##n, n) \
    SECONDS(X, or##n, n) SECONDS(X, eq##n, n) SECONDS(X, ne##n, n) SECONDS(X, move##n, n) \
    SECONDS(X, select##n, n)

#define DEFINE_PAIR(first, second) \
    __attribute__((flatten)) HOT static Exit *first##_##second(const Op *op, uint8_t *wave) \
    { \
        apply_##first(op, wave); \
        return second(op + 1, wave); \
    }
PAIRS(DEFINE_PAIR, 32)
PAIRS(DEFINE_PAIR, 64)

#define LIST_PAIR(first, second) {first, second, first##_##second},
static const struct {
    Handler *first, *second, *both;
} pairs[] = {PAIRS(LIST_PAIR, 32) PAIRS(LIST_PAIR, 64)};
// clang-format on

void pair_scalar_ops(Op *ops, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++)
        for (size_t n = 0; n < COUNT_OF(pairs); n++)
            if (ops[i].run == pairs[n].first && ops[i + 1].run == pairs[n].second)
                ops[i].run = pairs[n].both;
}
