// The handlers of chains, for x86. The held row is their last parameters, so it stays in registers.
// The including file names the table LINK_TABLE.
#pragma once

#include "handlers_float.h"
#include "handlers_integer.h"
#include "link.h"

#if VECTOR_BYTES == 32
#define EACH_HELD(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#else
#define EACH_HELD(X) X(0), X(1), X(2), X(3)
#endif
#define HELD_PARAMETER(n) Vec held##n
#define HELD_ARGUMENT(n) held##n
#define HELD_ELEMENT(n) at.held[n]

// A chain that runs on 32 lanes of 64 has `rows` and `lanes` moved to start at the first of those.
#define LINK_PARAMETERS                                                                            \
    const ChainLink *link, uint8_t *wave, uint8_t *rows, uint64_t lanes, EACH_HELD(HELD_PARAMETER)
typedef Exit *LinkHandler(LINK_PARAMETERS);

typedef struct {
    const ChainLink *link;
    uint8_t *wave, *rows;
    uint64_t lanes;
    unsigned halves;
    Vec held[2 * CHUNKS];
} ChainState;

#define THIS_CHAIN(halves)                                                                         \
    ((ChainState){link, wave, rows, lanes, halves, {EACH_HELD(HELD_ARGUMENT)}})
#define GO_TO(handler)                                                                             \
    return (handler)(at.link, at.wave, at.rows, at.lanes, EACH_HELD(HELD_ELEMENT))
#define EACH_VECTOR(i) UNROLLED for (unsigned i = 0; i < at.halves * CHUNKS; i++)
#define LINK_FUNCTION UNCHECKED TARGET __attribute__((noinline, aligned(32))) static Exit *

static inline void set_denormals(Denormals denormals)
{
    static const uint32_t modes[] = {
        [DENORMALS_KEPT] = _MM_MASK_MASK,
        [DENORMAL_SOURCES_FLUSHED] = _MM_MASK_MASK | _MM_DENORMALS_ZERO_ON,
        [TINY_RESULTS_FLUSHED] = _MM_MASK_MASK | _MM_DENORMALS_ZERO_ON | _MM_FLUSH_ZERO_ON,
    };
    _mm_setcsr(modes[denormals]);
}

// Where a mask's bits for the chain's lanes are, in bytes from its start.
INLINE size_t first_lanes(ChainState at)
{
    return at.halves == 2 ? 0 : (size_t)(at.rows - at.wave) / 32;
}

INLINE uint64_t lanes_where(ChainState at, const Vec *conditions)
{
    uint64_t second = at.halves == 2 ? true_lanes_of_half(conditions + CHUNKS) : 0;
    return (second << 32 | true_lanes_of_half(conditions)) & at.lanes;
}

INLINE void put_bools(ChainState at, uint64_t bools)
{
    if (at.halves == 2)
        put64(at.wave + at.link->result, bools);
    else
        put_lanes(at.link->op, at.wave + at.link->result, bools << 8 * first_lanes(at));
}

// ---- Joints.

INLINE Exit *next_link(ChainState at)
{
    at.link++;
    GO_TO((LinkHandler *)at.link->run[at.halves - 1]);
}

UNCHECKED __attribute__((noinline)) static Exit *stop_flushing(const Op *op, uint8_t *wave)
{
    set_denormals(DENORMALS_KEPT);
    return op->run(op, wave);
}

INLINE Exit *go_onward(ChainState at, Onward onward)
{
    const Op *after = at.link->op + 1;
    if (onward == LEAVE_CHAIN)
        return at.link->denormals == DENORMALS_KEPT ? after->run(after, at.wave)
                                                    : stop_flushing(after, at.wave);
    const uint8_t *row = at.rows + at.link->next_held;
    if (onward == HOLD_ROW)
        EACH_VECTOR (i)
            at.held[i] = load(row + i * VECTOR_BYTES);
    else if (onward == HOLD_SCALAR)
        EACH_VECTOR (i)
            at.held[i] = splat(get32(at.wave + at.link->next_held));
    return next_link(at);
}

LINK_FUNCTION give_up(const ChainLink *link, uint8_t *wave, uint8_t *rows, uint64_t lanes,
                      unsigned halves)
{
    set_denormals(DENORMALS_KEPT);
    link = redo_statement(link, wave);
    set_denormals(link->denormals);
    Onward onward = link->onward == KEEP_HELD ? HOLD_ROW : link->onward;
    return halves == 2 ? go_onward((ChainState){link, wave, rows, lanes, .halves = 2}, onward)
                       : go_onward((ChainState){link, wave, rows, lanes, .halves = 1}, onward);
}

INLINE bool holds_nan(ChainState at)
{
    Vec any = {0}, each[2 * CHUNKS];
    EACH_VECTOR (i)
        if (i % 2)
            any |= either_is_nan(at.held[i - 1], at.held[i]);
    if (__builtin_expect(!true_lanes(any), true))
        return false;
    EACH_VECTOR (i)
        each[i] = either_is_nan(at.held[i], at.held[i]);
    return lanes_where(at, each);
}

INLINE void store_held(ChainState at)
{
    uint8_t *row = at.rows + at.link->result;
    if (__builtin_expect(at.lanes == low_bits(32 * at.halves), true))
        EACH_VECTOR (i)
            store(row + i * VECTOR_BYTES, at.held[i]);
    else
        EACH_VECTOR (i)
            store_masked(row + i * VECTOR_BYTES, at.lanes >> i / CHUNKS * 32, i % CHUNKS,
                         at.held[i]);
}

INLINE Exit *joint(ChainState at, Settling settling, bool stores, Onward onward)
{
    // Multiplying makes a result a source. The compiler would take a plain 1 to be needless.
    static const volatile float one = 1;
    if (settling == FLUSH_AND_CHECK) {
        float factor = one;
        EACH_VECTOR (i)
            at.held[i] = (Vec)((FloatVec)at.held[i] * factor);
    }
    if (settling != LEAVE_AS_IS && holds_nan(at))
        return give_up(at.link, at.wave, at.rows, at.lanes, at.halves);
    if (stores)
        store_held(at);
    return go_onward(at, onward);
}

#define FOR_HALVES(name, function, ...)                                                            \
    LINK_FUNCTION name##_1(LINK_PARAMETERS)                                                        \
    {                                                                                              \
        return function(THIS_CHAIN(1), ##__VA_ARGS__);                                             \
    }                                                                                              \
    LINK_FUNCTION name##_2(LINK_PARAMETERS)                                                        \
    {                                                                                              \
        return function(THIS_CHAIN(2), ##__VA_ARGS__);                                             \
    }

// Where the lanes lie within some 32, only those are worked on.
INLINE Exit *enter(const Op *op, uint8_t *wave, Onward onward)
{
    const ChainLink *link = op->links;
    uint64_t lanes = get_lanes(op, wave + op->mask);
    size_t first = __builtin_ctzll(lanes | UINT64_C(1) << 32) / WIDTH * WIDTH;
    if (lanes >> first > UINT32_MAX)
        return go_onward((ChainState){link, wave, wave, lanes, .halves = 2}, onward);
    first = op->halves == 2 ? first : 0;
    return go_onward((ChainState){link, wave, wave + 4 * first, lanes >> first, .halves = 1},
                     onward);
}

LINK_FUNCTION enter_with_row(const Op *op, uint8_t *wave)
{
    return enter(op, wave, HOLD_ROW);
}

LINK_FUNCTION enter_with_scalar(const Op *op, uint8_t *wave)
{
    return enter(op, wave, HOLD_SCALAR);
}

LINK_FUNCTION enter_flushing(const Op *op, uint8_t *wave)
{
    set_denormals(op->links->denormals);
    return op->links->onward == HOLD_ROW ? enter_with_row(op, wave) : enter_with_scalar(op, wave);
}

// ---- The work.

INLINE Vec link_operand(ChainState at, unsigned form, unsigned n, unsigned i)
{
    uint32_t offset = at.link->operands[n];
    return form >> n & 1 ? splat(get32(at.wave + offset))
                         : load(at.rows + offset + i * VECTOR_BYTES);
}

INLINE Sources link_sources(ChainState at, unsigned form, unsigned i)
{
    Vec first = link_operand(at, form, 0, i), second = link_operand(at, form, 1, i);
    unsigned held = form / 4;
    return (Sources){.a.low = held == 0 ? at.held[i] : first,
                     .b.low = held == 0   ? first
                              : held == 1 ? at.held[i]
                                          : second,
                     .c.low = held == 2 ? at.held[i] : second,
                     .bits = at.wave + at.link->operands[1] + first_lanes(at) + i / CHUNKS * 4,
                     .chunk = i % CHUNKS,
                     .imm = at.link->imm};
}

INLINE Exit *work(ChainState at, unsigned form, Body *body, unsigned traits)
{
    Vec conditions[2 * CHUNKS], *results = traits & GIVES_BOOLS ? conditions : at.held;
    EACH_VECTOR (i)
        results[i] = body(link_sources(at, form, i)).low;
    if (traits & GIVES_BOOLS)
        put_bools(at, lanes_where(at, conditions));
    return next_link(at);
}

INLINE uint64_t carries_in(ChainState at)
{
    const uint8_t *bits = link_sources(at, 0, 0).bits;
    return (at.halves == 2 ? get64(bits) : get32(bits)) & at.lanes;
}

INLINE Exit *add_any_carries(ChainState at, unsigned form, bool gives_carries)
{
    uint64_t incoming = carries_in(at);
    Vec carries[2 * CHUNKS];
    EACH_VECTOR (i) {
        Vec a = at.held[i], b = link_operand(at, form, 0, i);
        at.held[i] = choose_by_bits(incoming >> i / CHUNKS * 32, i % CHUNKS, a + b + 1, a + b);
        carries[i] = carries_out(a, b, at.held[i]);
    }
    if (gives_carries)
        put_bools(at, lanes_where(at, carries));
    return next_link(at);
}

// In an address there's seldom a carry, in or out. The two handlers are the above.
INLINE Exit *add_no_carries(ChainState at, unsigned form, bool gives_carries, LinkHandler *for_half,
                            LinkHandler *for_whole)
{
    Vec most = at.held[0], overflows = {0};
    EACH_VECTOR (i) {
        most = max_unsigned(most, at.held[i]);
        Vec room = ~link_operand(at, form, 0, i);
        if (!(form & 1) || i + 1 == at.halves * CHUNKS) // one test does for a scalar
            overflows |= max_unsigned(form & 1 ? most : at.held[i], room) ^ room;
    }
    if (__builtin_expect(carries_in(at) || (gives_carries && !all_zero(overflows)), false))
        GO_TO(at.halves == 2 ? for_whole : for_half);
    EACH_VECTOR (i)
        at.held[i] += link_operand(at, form, 0, i);
    if (gives_carries)
        put_bools(at, 0);
    return next_link(at);
}

// A NaN source gives a NaN, and so has the statement redone.
INLINE Wide least32_body(Sources in)
{
    return (Wide){.low = ordered_extreme(in, true) | either_is_nan(in.a.low, in.b.low)};
}

INLINE Wide most32_body(Sources in)
{
    return (Wide){.low = ordered_extreme(in, false) | either_is_nan(in.a.low, in.b.low)};
}

// clang-format off
#define UNARY_FORMS(X, ...) X(0, __VA_ARGS__)
#define EITHER_WAY_FORMS(X, ...) UNARY_FORMS(X, __VA_ARGS__) X(1, __VA_ARGS__)
#define ORDERED_FORMS(X, ...) EITHER_WAY_FORMS(X, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__)
#define PRODUCT_SUM_FORMS(X, ...) EITHER_WAY_FORMS(X, __VA_ARGS__) X(2, __VA_ARGS__) \
    X(3, __VA_ARGS__) X(8, __VA_ARGS__) X(9, __VA_ARGS__) X(10, __VA_ARGS__) X(11, __VA_ARGS__)

#define DEFINE_FORM(form, body, traits) FOR_HALVES(body##_##form, work, form, body##_body, traits)
#define DEFINE_LINKS(name, body, shape, traits) shape##_FORMS(DEFINE_FORM, body, traits)
LINKS(DEFINE_LINKS)
EITHER_WAY_FORMS(DEFINE_FORM, least32, 0)
EITHER_WAY_FORMS(DEFINE_FORM, most32, 0)
#define DEFINE_CARRY(form, name, gives_carries) \
    FOR_HALVES(any_##name##_##form, add_any_carries, form, gives_carries) \
    FOR_HALVES(name##_##form, add_no_carries, form, gives_carries, \
               any_##name##_##form##_1, any_##name##_##form##_2)
EITHER_WAY_FORMS(DEFINE_CARRY, carry32, true)
EITHER_WAY_FORMS(DEFINE_CARRY, carry_in32, false)

#define JOINTS_THAT(X, ...) X(__VA_ARGS__, KEEP_HELD) X(__VA_ARGS__, HOLD_ROW) \
    X(__VA_ARGS__, HOLD_SCALAR) X(__VA_ARGS__, LEAVE_CHAIN)
#define JOINTS_AFTER(X, settling) JOINTS_THAT(X, settling, 0) JOINTS_THAT(X, settling, 1)
#define JOINTS(X) \
    JOINTS_AFTER(X, LEAVE_AS_IS) JOINTS_AFTER(X, CHECK_FOR_NAN) JOINTS_AFTER(X, FLUSH_AND_CHECK)
#define DEFINE_JOINT(settling, stores, onward) \
    FOR_HALVES(joint_##settling##_##stores##_##onward, joint, settling, stores, onward)
JOINTS(DEFINE_JOINT)

#define BOTH(name) {(AnyFunction *)name##_1, (AnyFunction *)name##_2}
#define LIST_JOINT(settling, stores, onward) \
    [settling][stores][onward] = BOTH(joint_##settling##_##stores##_##onward),
#define LIST_FORM(form, name, body) [name][form] = BOTH(body##_##form),
#define LIST_LINKS(name, body, shape, traits) shape##_FORMS(LIST_FORM, name, body)
// clang-format on

TARGET static uint32_t product_under(Denormals denormals, uint32_t a, uint32_t b)
{
    volatile float factors[] = {f32_from_bits(a), f32_from_bits(b)}, product;
    set_denormals(denormals);
    product = factors[0] * factors[1];
    set_denormals(DENORMALS_KEPT);
    return f32_bits(product);
}

// The first two products are below the least normal number by half a denormal's step and by less.
static bool can_flush(void)
{
    enum { LEAST_NORMAL = 0x00800000, ONE = 0x3F800000 };
    return product_under(DENORMAL_SOURCES_FLUSHED, LEAST_NORMAL, ONE - 1) == LEAST_NORMAL &&
           product_under(TINY_RESULTS_FLUSHED, LEAST_NORMAL + 1, ONE - 2) == LEAST_NORMAL &&
           product_under(TINY_RESULTS_FLUSHED, LEAST_NORMAL, ONE - 1) == 0 &&
           product_under(DENORMAL_SOURCES_FLUSHED, LEAST_NORMAL - 1, 2 * ONE) == 0;
}

const LinkTable LINK_TABLE = {enter_with_row,
                              enter_with_scalar,
                              enter_flushing,
                              can_flush,
                              {LINKS(LIST_LINKS) OTHER_LINKS(LIST_LINKS)},
                              {JOINTS(LIST_JOINT)}};
