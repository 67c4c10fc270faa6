// DS instructions: LDS and GDS, and the permutations that borrow their crossbar.
#include "memory.h"

static Value m0(Lift *l)
{
    return get_scalar(l, REG_M0, TYPE_B32);
}

static Value given_address(Lift *l)
{
    return read_dword(l, &l->inst->memory.address, 0);
}

static GuestAddress unbounded(Lift *l, Value address)
{
    Space space = l->inst->memory.gds ? SPACE_GDS : SPACE_LDS;
    return (GuestAddress){space, address, lane_active(l), truth(l, true), false};
}

// For GDS, M0 holds the base in its high half and the size in its low one.
static GuestAddress locate(Lift *l, Value address, unsigned bytes)
{
    if (l->rules->aligns_lds_addresses)
        address = band(address, -(bytes == 12 ? 16 : bytes));
    GuestAddress at = unbounded(l, address);
    if (l->inst->memory.gds) {
        at.in_range = ult(address, ubits(m0(l), 0, 16));
        at.address = add(address, shr(m0(l), 16));
    } else if (l->rules->m0_bounds_lds) {
        at.in_range = ult(address, m0(l));
    }
    return at;
}

static unsigned element_count(const Lift *l)
{
    return has(l, TWICE | STRIDE_64) ? 2 : 1;
}

// The forms with two elements have two offsets, counted in elements.
static GuestAddress element(Lift *l, unsigned n, unsigned bytes)
{
    unsigned offset = l->inst->memory.offset;
    if (has(l, PER_LANE))
        return locate(l, add(add(ubits(m0(l), 0, 16), offset), shl(lane_id(l), 2)), bytes);
    if (element_count(l) == 2)
        offset = (offset >> 8 * n & 255) * bytes * (has(l, STRIDE_64) ? 64 : 1);
    return locate(l, add(given_address(l), offset), bytes);
}

// param: the size in bytes.
DEFINE(read_elements)
{
    for (unsigned n = 0; n < element_count(l); n++) {
        Value dwords[4];
        load(l, element(l, n, l->param), l->param, dwords);
        write_loaded(l, n * dwords_in(l->param), l->param, dwords);
    }
    return NO_VALUE;
}

DEFINE(write_elements)
{
    unsigned offset = l->inst->memory.offset;
    bool is_single = offset >> 8 == (offset & 255) && holds(l, RULE_EQUAL_OFFSETS);
    for (unsigned n = 0; n < (is_single ? 1 : element_count(l)); n++) {
        Value dwords[4];
        read_stored(l, &l->inst->src[n], l->param, dwords);
        store(l, element(l, n, l->param), l->param, dwords);
    }
    return NO_VALUE;
}

// param: how the old value and the data are combined.
DEFINE(combine)
{
    unsigned dwords = has(l, DOUBLE) ? 2 : 1;
    Value data[2];
    for (unsigned n = 0; n < 2; n++)
        data[n] = read_as(l, &l->inst->src[n], has(l, DOUBLE) ? TYPE_B64 : TYPE_B32);
    for (unsigned n = 0; n < element_count(l); n++) {
        unsigned first = has(l, REVERSED) ? 1 : n;
        Value old = atomic(l, element(l, n, 4 * dwords), l->param, data[first], data[!first]);
        write_dword(l, &l->inst->dst, n * dwords, has(l, DOUBLE) ? low32(old) : old);
        if (has(l, DOUBLE))
            write_dword(l, &l->inst->dst, n * dwords + 1, high32(old));
    }
    return NO_VALUE;
}

// The data is a signed number of dwords away: 15 bits of the offset, or with its top bit set, the
// top 15 bits of the address.
DEFINE(combine_from_memory)
{
    unsigned bytes = has(l, DOUBLE) ? 8 : 4, offset = l->inst->memory.offset;
    Value address = given_address(l), distance = number(l, sign_extend(offset, 15));
    if (offset & 0x8000) {
        distance = sar(address, 17);
        address = ubits(address, 0, 17);
    }
    Value data[2];
    load(l, locate(l, band(add(address, shl(distance, 2)), -bytes), bytes), bytes, data);
    atomic(l, locate(l, address, bytes), l->param,
           has(l, DOUBLE) ? pair(data[0], data[1]) : data[0], NO_VALUE);
    return NO_VALUE;
}

DEFINE(conditional_exchange)
{
    Value address = band(add(given_address(l), l->inst->memory.offset), 0xFFF8);
    for (unsigned n = 0; n < 2; n++) {
        Value data = read_dword(l, &l->inst->src[0], n);
        write_dword(
            l, &l->inst->dst, n,
            atomic(l, locate(l, add(address, 4 * n), 4), COMBINE_CONDITIONAL, data, NO_VALUE));
    }
    return NO_VALUE;
}

// One atomic for the whole wave, whose result every active lane gets.
static Value count_once(Lift *l, unsigned offset, unsigned how, Value amount)
{
    GuestAddress at = unbounded(l, add(ubits(m0(l), l->inst->memory.gds ? 16 : 0, 16), offset));
    at.active = ne(get_scalar(l, REG_EXEC, TYPE_MASK), 0);
    write_dword(l, &l->inst->dst, 0, atomic(l, at, how, amount, NO_VALUE));
    return NO_VALUE;
}

DEFINE(count_lanes)
{
    Value lanes = count_ones(uop_unary(UOP_FROM_MASK, get_scalar(l, REG_EXEC, TYPE_MASK)));
    return count_once(l, l->inst->memory.offset, l->param, lanes);
}

// Waves already run in the order of their launch.
DEFINE(ordered_count)
{
    enum { SWAPS = 1 << 12 };
    unsigned offset = l->inst->memory.offset;
    return count_once(l, offset & 0xFC, offset & SWAPS ? ATOMIC_SWAP : ATOMIC_ADD,
                      shuffle(l, given_address(l), first_active_lane(l)));
}

DEFINE(global_sync)
{
    Value resource = band(add(shr(m0(l), 16), l->inst->memory.offset), 63);
    emit(l, UOP_EVENT, TYPE_VOID, EVENT_GWS, VALUES(resource));
    return NO_VALUE;
}

// ---- Permutations. An inactive lane gives 0, and none reaches past its own 32 lanes.

static Value within_half(Lift *l, Value lane)
{
    return bor(band(lane_id(l), 32), band(lane, 31));
}

static Value gather(Lift *l, Value value, Value lane)
{
    write_dword(l, &l->inst->dst, 0,
                shuffle(l, pick(lane_active(l), value, 0), within_half(l, lane)));
    return NO_VALUE;
}

static Value swizzled_lane(Lift *l, unsigned pattern)
{
    Value lane = band(lane_id(l), 31);
    unsigned mask = pattern & 31, second = pattern >> 5 & 31;
    if (pattern >= 0xE000 && l->rules->has_rotating_swizzles) // the butterflies of an FFT
        return bor(shr(shr(bitrev(lane), 27), __builtin_popcount(mask)), band(lane, mask));
    if (pattern >= 0xC000 && l->rules->has_rotating_swizzles) // a rotation
        return bor(band(lane, mask), band(add(lane, pattern & 0x400 ? -second : second), ~mask));
    if (pattern & 0x8000) // within each quad
        return bor(band(lane, ~3U), band(shr(pattern, shl(band(lane, 3), 1)), 3));
    return bxor(bor(band(lane, mask), second), pattern >> 10 & 31);
}

DEFINE(swizzle)
{
    return gather(l, given_address(l), swizzled_lane(l, l->inst->memory.offset));
}

static Value addressed_lane(Lift *l)
{
    return shr(add(given_address(l), l->inst->memory.offset), 2);
}

DEFINE(pull)
{
    return gather(l, read_dword(l, &l->inst->src[0], 0), addressed_lane(l));
}

DEFINE(push)
{
    Value value = read_dword(l, &l->inst->src[0], 0), lane = within_half(l, addressed_lane(l));
    write_dword(l, &l->inst->dst, 0,
                emit(l, UOP_SCATTER, TYPE_B32, 0, VALUES(value, lane, lane_active(l))));
    return NO_VALUE;
}

// clang-format off
#define READ(name, what, bytes, traits)  [OP_ds_read##name] = {read_elements, "reads " what " from LDS", bytes, traits}
#define WRITE(name, what, bytes, traits) [OP_ds_write##name] = {write_elements, "writes " what " to LDS", bytes, traits}
#define MOVE(...) READ(__VA_ARGS__), WRITE(__VA_ARGS__)

#define WIDTHS(prefix, type, define, words, how, traits)                                           \
    [OP_ds_##prefix##_##type##32] = {define, words, how, traits},                                  \
    [OP_ds_##prefix##_##type##64] = {define, words, how, DOUBLE | traits}

#define ATOMIC(name, type, words, how, traits)                                                     \
    WIDTHS(name, type, combine, "atomically " words " in LDS", how, traits),                       \
    WIDTHS(name##_rtn, type, combine, "atomically " words " in LDS, giving the old value", how, traits)

#define SIMPLE(name, type, words, how)                                                             \
    ATOMIC(name, type, words, how, 0),                                                             \
    WIDTHS(name##_src2, type, combine_from_memory, "atomically " words " in LDS, with data from LDS", how, 0)

#define SYNC(name) [OP_ds_gws_##name] = {global_sync, "is recorded and never waits, since groups run one at a time", 0, RECORDED}

const Definition lds_definitions[OP_COUNT] = {
    MOVE(_b32,        "a dword", 4, 0),
    MOVE(_b64,        "2 dwords", 8, 0),
    MOVE(_b96,        "3 dwords", 12, 0),
    MOVE(_b128,       "4 dwords", 16, 0),
    MOVE(2_b32,       "two dwords at two offsets", 4, TWICE),
    MOVE(2_b64,       "two qwords at two offsets", 8, TWICE),
    MOVE(2st64_b32,   "two dwords at two offsets in units of 64", 4, STRIDE_64),
    MOVE(2st64_b64,   "two qwords at two offsets in units of 64", 8, STRIDE_64),
    MOVE(_addtid_b32, "consecutive lanes' dwords, starting at M0,", 4, PER_LANE),
    READ(_u8,         "an unsigned byte", 1, 0),
    READ(_i8,         "a signed byte", 1, SIGNED),
    READ(_u16,        "an unsigned short", 2, 0),
    READ(_i16,        "a signed short", 2, SIGNED),
    READ(_u8_d16,     "an unsigned byte into the low half", 1, LOW_HALF),
    READ(_u8_d16_hi,  "an unsigned byte into the high half", 1, HIGH_HALF),
    READ(_i8_d16,     "a signed byte into the low half", 1, SIGNED | LOW_HALF),
    READ(_i8_d16_hi,  "a signed byte into the high half", 1, SIGNED | HIGH_HALF),
    READ(_u16_d16,    "a short into the low half", 2, LOW_HALF),
    READ(_u16_d16_hi, "a short into the high half", 2, HIGH_HALF),
    WRITE(_b8,         "a byte", 1, 0),
    WRITE(_b16,        "a short", 2, 0),
    WRITE(_b8_d16_hi,  "the high half's low byte", 1, HIGH_HALF),
    WRITE(_b16_d16_hi, "the high half", 2, HIGH_HALF),

    SIMPLE(add,  u, "adds", ATOMIC_ADD),
    SIMPLE(sub,  u, "subtracts", ATOMIC_SUB),
    SIMPLE(rsub, u, "subtracts from the data", COMBINE_RSUB),
    SIMPLE(inc,  u, "counts up (wrapping to 0 after the data)", COMBINE_INC),
    SIMPLE(dec,  u, "counts down (wrapping to the data after 0)", COMBINE_DEC),
    SIMPLE(min,  i, "keeps the signed minimum", ATOMIC_SMIN),
    SIMPLE(max,  i, "keeps the signed maximum", ATOMIC_SMAX),
    SIMPLE(min,  u, "keeps the unsigned minimum", ATOMIC_UMIN),
    SIMPLE(max,  u, "keeps the unsigned maximum", ATOMIC_UMAX),
    SIMPLE(min,  f, "keeps the float minimum", COMBINE_FMIN),
    SIMPLE(max,  f, "keeps the float maximum", COMBINE_FMAX),
    SIMPLE(and,  b, "ANDs bits", ATOMIC_AND),
    SIMPLE(or,   b, "ORs bits", ATOMIC_OR),
    SIMPLE(xor,  b, "XORs bits", ATOMIC_XOR),
    ATOMIC(mskor, b, "clears the first data's bits and sets the second's", COMBINE_MASKED_OR, 0),
    ATOMIC(cmpst, b, "replaces the first data with the second", COMBINE_COMPARE_SWAP, REVERSED),
    ATOMIC(cmpst, f, "replaces the first data, as a float, with the second", COMBINE_FCOMPARE_SWAP, REVERSED),
    WIDTHS(wrxchg_rtn,      b, combine, "exchanges a value in LDS", ATOMIC_SWAP, 0),
    WIDTHS(wrxchg2_rtn,     b, combine, "exchanges two values in LDS", ATOMIC_SWAP, TWICE),
    WIDTHS(wrxchg2st64_rtn, b, combine, "exchanges two values in LDS, at offsets in units of 64", ATOMIC_SWAP, STRIDE_64),
    WIDTHS(write_src2,      b, combine_from_memory, "copies within LDS", ATOMIC_SWAP, 0),
    [OP_ds_add_f32] =      {combine, "atomically adds a float in LDS", COMBINE_FADD},
    [OP_ds_add_rtn_f32] =  {combine, "atomically adds a float in LDS, giving the old value", COMBINE_FADD},
    [OP_ds_add_src2_f32] = {combine_from_memory, "atomically adds a float in LDS, with data from LDS", COMBINE_FADD},
    [OP_ds_wrap_rtn_b32] = {combine, "atomically subtracts the first data, or adds the second if that would borrow", COMBINE_WRAP},
    [OP_ds_condxchg32_rtn_b64] = {conditional_exchange, "exchanges each of two dwords whose data has its top bit set"},

    [OP_ds_append] =        {count_lanes,   "adds the number of active lanes to a counter, giving the old count", ATOMIC_ADD},
    [OP_ds_consume] =       {count_lanes,   "takes the number of active lanes from a counter, giving the old count", ATOMIC_SUB},
    [OP_ds_ordered_count] = {ordered_count, "adds to or swaps a GDS counter, in the order of the waves"},
    SYNC(init), SYNC(barrier), SYNC(sema_v), SYNC(sema_p), SYNC(sema_br), SYNC(sema_release_all),

    [OP_ds_swizzle_b32] =  {swizzle, "reads another lane in a fixed pattern, with no LDS"},
    [OP_ds_bpermute_b32] = {pull,    "reads the lane that an address names, with no LDS"},
    [OP_ds_permute_b32] =  {push,    "sends a value to the lane that an address names, with no LDS"},
};
// clang-format on
