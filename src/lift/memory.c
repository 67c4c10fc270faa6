// Scalar, buffer, flat, global and scratch instructions: one load, store and atomic for them all.
#include "memory.h"

// A flat address means global memory, LDS or scratch, lane by lane, so it has several locations.
typedef struct {
    GuestAddress at[2];
    unsigned count;
} Locations;

static Value base_dword(Lift *l, unsigned n)
{
    return read_dword(l, &l->inst->memory.base, n);
}

// Each term of a scalar address loses its two low bits before they're added. The unit of
// s_scratch_*'s SGPR offset is 64 bytes.
static Value scalar_offset(Lift *l)
{
    Value soffset = shl(read_dword(l, &l->inst->memory.soffset, 0), has(l, PER_WAVE) ? 6 : 0);
    return add(zext64(band(soffset, ~3U)), (int64_t)l->inst->memory.offset & ~UINT64_C(3));
}

static GuestAddress scalar_location(Lift *l)
{
    bool is_buffer = l->inst->memory.base.dwords == 4;
    Value base =
        pair(band(base_dword(l, 0), ~3U), is_buffer ? high32(buffer_base(l)) : base_dword(l, 1));
    return (GuestAddress){SPACE_GLOBAL, add(base, scalar_offset(l)), truth(l, true), truth(l, true),
                          !is_buffer};
}

static Value scalar_in_range(Lift *l, unsigned n)
{
    if (l->inst->memory.base.dwords != 4)
        return truth(l, true);
    Value size = mul(zext64(buffer_field(l, VSHARP_num_records)),
                     zext64(umax(buffer_field(l, VSHARP_stride), 1)));
    return ult(add(scalar_offset(l), 4 * n + (holds(l, RULE_RANGE_BY_END) ? 3 : 0)), size);
}

// Scratch interleaves the lanes a dword at a time.
static Value scratch_address(Lift *l, Value offset)
{
    Value base = flat_scratch_is_address(l->rules)
                     ? get_scalar(l, REG_FLAT_SCRATCH, TYPE_B64)
                     : shl(zext64(get_scalar(l, l->rules->flat_scratch + 1, TYPE_B32)), 8);
    Value row = mul(band(offset, ~3U), l->uops->wave_size);
    return add(base, zext64(add(row, bor(shl(lane_id(l), 2), band(offset, 3)))));
}

static Value global_address(Lift *l)
{
    const Inst *inst = l->inst;
    const Operand *base = &inst->memory.base, *address = &inst->memory.address;
    if (has(l, PER_LANE))
        return add(read_as(l, base, TYPE_B64), zext64(shl(lane_id(l), 2)));
    if (base->kind == OPERAND_SGPR)
        return add(read_as(l, base, TYPE_B64), zext64(read_dword(l, address, 0)));
    return read_as(l, address, TYPE_B64);
}

static Locations flat_locations(Lift *l, Value address)
{
    Value high = high32(address), always = truth(l, true);
    Value shared = band(eq(high, l->rules->shared_aperture), l->context->has_lds);
    Value private = band(eq(high, l->rules->private_aperture), l->context->has_scratch);
    return (Locations){{{SPACE_GLOBAL, pick(private, scratch_address(l, low32(address)), address),
                         band(lane_active(l), bnot(shared)), always, true},
                        {SPACE_LDS, low32(address), band(lane_active(l), shared), always, false}},
                       2};
}

// Where the piece of the access that starts at its byte `offset` lies.
static Locations locate(Lift *l, unsigned offset, unsigned bytes)
{
    const Inst *inst = l->inst;
    int64_t displacement = (int64_t)inst->memory.offset + offset;
    GuestAddress at = {SPACE_GLOBAL, .active = lane_active(l), .in_range = truth(l, true),
                       .faults = true};
    switch (inst->encoding) {
    case ENC_SMEM:
        at = scalar_location(l);
        at.address = add(at.address, offset);
        at.in_range = scalar_in_range(l, offset / 4);
        break;
    case ENC_GLOBAL: at.address = add(global_address(l), displacement); break;
    case ENC_SCRATCH: {
        Value within = add(base_dword(l, 0), read_dword(l, &inst->memory.address, 0));
        at.address = scratch_address(l, add(within, displacement));
        break;
    }
    case ENC_FLAT: {
        Locations both = flat_locations(l, add(global_address(l), displacement));
        both.at[0].faults = offset == 0;
        return both;
    }
    default: at = buffer_location(l, offset, bytes); break;
    }
    at.faults = at.faults && offset == 0;
    return (Locations){{at}, 1};
}

// An access is made a dword at a time where its dwords may lie apart or be range-checked apart.
static unsigned piece_bytes(const Lift *l, unsigned bytes)
{
    Encoding encoding = l->inst->encoding;
    bool whole = encoding == ENC_GLOBAL || (encoding == ENC_FLAT && !l->context->has_scratch) ||
                 (encoding == ENC_SMEM && l->inst->memory.base.dwords != 4);
    return whole ? bytes : MIN(bytes, 4);
}

// In unaligned scratch a piece may go on in the lane's next dword. Gives the bytes
// of other lanes that then lie within it, or 0; NO_VALUE if there can be none.
static Value gap_within(Lift *l, Value address, unsigned piece)
{
    const Inst *inst = l->inst;
    if (l->rules->aligns_buffer_addresses || !l->context->has_scratch || piece == 1)
        return NO_VALUE;
    Value lanes = number(l, l->uops->wave_size);
    if (inst->encoding == ENC_FLAT)
        lanes = pick(eq(high32(global_address(l)), l->rules->private_aperture), lanes, 1);
    else if (inst->encoding == ENC_MUBUF && (inst->memory.offen || inst->memory.offset % piece))
        lanes = buffer_interleaving(l);
    else if (inst->encoding != ENC_SCRATCH)
        return NO_VALUE;
    return pick(ugt(band(low32(address), 3), 4 - piece), shl(sub(lanes, 1), 2), 0);
}

static void load_piece(Lift *l, GuestAddress at, unsigned piece, Value *dwords)
{
    load(l, at, piece, dwords);
    Value gap = at.space == SPACE_GLOBAL ? gap_within(l, at.address, piece) : NO_VALUE, beyond;
    if (!gap.list)
        return;
    Value near = pick(eq(gap, 0), UINT32_MAX, shr(UINT32_MAX, shl(low32(at.address), 3)));
    load(l,
         (GuestAddress){at.space, add(at.address, zext64(gap)), band(at.active, ne(gap, 0)),
                        at.in_range},
         piece, &beyond);
    dwords[0] = bor(band(dwords[0], near), band(beyond, bnot(near)));
}

static void store_piece(Lift *l, GuestAddress at, unsigned piece, const Value *dwords)
{
    Value gap = at.space == SPACE_GLOBAL ? gap_within(l, at.address, piece) : NO_VALUE;
    for (unsigned n = 0; gap.list && n < piece; n++) {
        Value skipped = pick(ugt(band(low32(at.address), 3), 3 - n), add(gap, n), n);
        GuestAddress byte = {at.space, add(at.address, zext64(skipped)),
                             band(at.active, ne(gap, 0)), at.in_range, at.faults};
        store(l, byte, 1, (Value[]){shr(dwords[0], 8 * n)});
    }
    if (gap.list)
        at.active = band(at.active, eq(gap, 0));
    store(l, at, piece, dwords);
}

void deliver(Lift *l, unsigned bytes, const Value *dwords)
{
    const Inst *inst = l->inst;
    if (!inst->memory.lds) {
        write_loaded(l, 0, bytes, dwords);
        // No page is ever absent, so the status dword is 0.
        if (inst->memory.tfe && inst->dst.dwords > dwords_in(bytes))
            write_dword(l, &inst->dst, dwords_in(bytes), number(l, 0));
        return;
    }
    Value first = add(ubits(get_scalar(l, REG_M0, TYPE_B32), 0, 16), inst->memory.offset);
    first = band(first, holds(l, RULE_LDS_LOAD_ALIGNMENT) ? ~3U : ~0U);
    Value dword = has(l, SIGNED) ? sbits(dwords[0], 0, 8 * bytes) : dwords[0];
    GuestAddress at = {SPACE_LDS, add(first, shl(lane_id(l), 2)),
                       l->enable.list ? l->enable : lane_active(l), truth(l, true), false};
    store(l, at, 4, &dword);
}

// param: the size in bytes.
DEFINE(plain_load)
{
    unsigned bytes = l->param, piece = piece_bytes(l, bytes);
    Value dwords[16];
    if (l->inst->encoding == ENC_SMEM) {
        // One wide load is much cheaper on a device than its dwords one by one.
        load(l, locate(l, 0, bytes).at[0], bytes, dwords);
        for (unsigned n = 1; n < bytes / 4; n++)
            dwords[n] = pick(scalar_in_range(l, n), dwords[n], 0);
    }
    for (unsigned offset = 0; offset < bytes && l->inst->encoding != ENC_SMEM; offset += piece) {
        Locations places = locate(l, offset, piece);
        for (unsigned i = 0; i < places.count; i++) {
            Value loaded[4];
            load_piece(l, places.at[i], piece, loaded);
            for (unsigned n = 0; n < dwords_in(piece); n++)
                dwords[offset / 4 + n] = i ? bor(dwords[offset / 4 + n], loaded[n]) : loaded[n];
        }
    }
    deliver(l, bytes, dwords);
    return NO_VALUE;
}

DEFINE(plain_store)
{
    unsigned bytes = l->param, piece = piece_bytes(l, bytes);
    Value dwords[4];
    read_stored(l, &l->inst->src[0], bytes, dwords);
    for (unsigned offset = 0; offset < bytes; offset += piece) {
        Locations places = locate(l, offset, piece);
        for (unsigned i = 0; i < places.count; i++)
            store_piece(l, places.at[i], piece, &dwords[offset / 4]);
    }
    return NO_VALUE;
}

// param: how the old value and the data are combined.
DEFINE(plain_atomic)
{
    unsigned dwords = has(l, DOUBLE) ? 2 : 1;
    Locations places = locate(l, 0, 4 * dwords);
    Value old = atomic_of_data(l, places.at[0], l->param, dwords);
    if (places.count > 1)
        old = bor(old, atomic_of_data(l, places.at[1], l->param, dwords));
    write_operand(l, &l->inst->dst, old);
    return NO_VALUE;
}

// clang-format off
#define VECTOR(name, define, before, after, param, traits)                                         \
    [OP_buffer_##name] = {define, before " a buffer" after, param, traits},                        \
    [OP_flat_##name] =   {define, before " a flat address" after, param, traits},                  \
    [OP_global_##name] = {define, before " global memory" after, param, traits}

#define PLAIN(name, define, words, bytes, traits)                                                  \
    VECTOR(name, define, words, "", bytes, traits),                                                \
    [OP_scratch_##name] = {define, words " the lane's scratch", bytes, traits}

#define LOAD(name, what, bytes, traits)  PLAIN(load_##name, plain_load, "loads " what " from", bytes, traits)
#define STORE(name, what, bytes, traits) PLAIN(store_##name, plain_store, "stores " what " to", bytes, traits)

#define SCALAR_LOAD(name, what, bytes)                                                             \
    [OP_s_load_##name] =        {plain_load, "loads " what " into SGPRs", bytes},                  \
    [OP_s_buffer_load_##name] = {plain_load, "loads " what " from a buffer into SGPRs", bytes}

#define SCALAR(name, what, bytes)                                                                  \
    SCALAR_LOAD(name, what, bytes),                                                                \
    [OP_s_scratch_load_##name] =  {plain_load,  "loads " what " from scratch into SGPRs", bytes, PER_WAVE},\
    [OP_s_store_##name] =         {plain_store, "stores " what " from SGPRs", bytes},              \
    [OP_s_buffer_store_##name] =  {plain_store, "stores " what " from SGPRs to a buffer", bytes},  \
    [OP_s_scratch_store_##name] = {plain_store, "stores " what " from SGPRs to scratch", bytes, PER_WAVE}

#define VECTOR_ATOMIC(name, words, combine)                                                        \
    VECTOR(atomic_##name,      plain_atomic, "atomically " words " in", "", combine, 0),           \
    VECTOR(atomic_##name##_x2, plain_atomic, "atomically " words " in", ", in 64 bits", combine, DOUBLE)

#define ATOMIC(name, words, combine)                                                               \
    VECTOR_ATOMIC(name, words, combine),                                                           \
    [OP_s_atomic_##name] =             {plain_atomic, "atomically " words ", once for the wave", combine},\
    [OP_s_atomic_##name##_x2] =        {plain_atomic, "atomically " words ", once for the wave", combine, DOUBLE},\
    [OP_s_buffer_atomic_##name] =      {plain_atomic, "atomically " words " in a buffer, once for the wave", combine},\
    [OP_s_buffer_atomic_##name##_x2] = {plain_atomic, "atomically " words " in a buffer, once for the wave", combine, DOUBLE}

#define FORMAT(name, what, channels, traits)                                                       \
    [OP_buffer_load_format_##name] =   {define_format_load,  "loads " what " in the buffer's format", channels, traits},\
    [OP_buffer_store_format_##name] =  {define_format_store, "stores " what " in the buffer's format", channels, traits},\
    [OP_tbuffer_load_format_##name] =  {define_format_load,  "loads " what " in the instruction's format", channels, traits},\
    [OP_tbuffer_store_format_##name] = {define_format_store, "stores " what " in the instruction's format", channels, traits}

const Definition memory_definitions[OP_COUNT] = {
    SCALAR(dword,         "a dword", 4),
    SCALAR(dwordx2,       "2 dwords", 8),
    SCALAR(dwordx4,       "4 dwords", 16),
    SCALAR_LOAD(dwordx8,  "8 dwords", 32),
    SCALAR_LOAD(dwordx16, "16 dwords", 64),

    LOAD(ubyte,        "an unsigned byte", 1, 0),
    LOAD(sbyte,        "a signed byte", 1, SIGNED),
    LOAD(ushort,       "an unsigned short", 2, 0),
    LOAD(sshort,       "a signed short", 2, SIGNED),
    LOAD(dword,        "a dword", 4, 0),
    LOAD(dwordx2,      "2 dwords", 8, 0),
    LOAD(dwordx3,      "3 dwords", 12, 0),
    LOAD(dwordx4,      "4 dwords", 16, 0),
    LOAD(ubyte_d16,    "an unsigned byte into the low half", 1, LOW_HALF),
    LOAD(ubyte_d16_hi, "an unsigned byte into the high half", 1, HIGH_HALF),
    LOAD(sbyte_d16,    "a signed byte into the low half", 1, SIGNED | LOW_HALF),
    LOAD(sbyte_d16_hi, "a signed byte into the high half", 1, SIGNED | HIGH_HALF),
    LOAD(short_d16,    "a short into the low half", 2, LOW_HALF),
    LOAD(short_d16_hi, "a short into the high half", 2, HIGH_HALF),
    STORE(byte,         "a byte", 1, 0),
    STORE(short,        "a short", 2, 0),
    STORE(dword,        "a dword", 4, 0),
    STORE(dwordx2,      "2 dwords", 8, 0),
    STORE(dwordx3,      "3 dwords", 12, 0),
    STORE(dwordx4,      "4 dwords", 16, 0),
    STORE(byte_d16_hi,  "the high half's low byte", 1, HIGH_HALF),
    STORE(short_d16_hi, "the high half", 2, HIGH_HALF),
    [OP_global_load_dword_addtid] =  {plain_load,  "loads consecutive dwords into consecutive lanes", 4, PER_LANE},
    [OP_global_store_dword_addtid] = {plain_store, "stores consecutive lanes to consecutive dwords", 4, PER_LANE},

    FORMAT(x,        "one channel", 1, 0),
    FORMAT(xy,       "two channels", 2, 0),
    FORMAT(xyz,      "three channels", 3, 0),
    FORMAT(xyzw,     "four channels", 4, 0),
    FORMAT(d16_x,    "one 16-bit channel", 1, LOW_HALF),
    FORMAT(d16_xy,   "two 16-bit channels", 2, LOW_HALF),
    FORMAT(d16_xyz,  "three 16-bit channels", 3, LOW_HALF),
    FORMAT(d16_xyzw, "four 16-bit channels", 4, LOW_HALF),
    [OP_buffer_load_format_d16_hi_x] =  {define_format_load,  "loads one channel into the high half, in the buffer's format", 1, HIGH_HALF},
    [OP_buffer_store_format_d16_hi_x] = {define_format_store, "stores one channel from the high half, in the buffer's format", 1, HIGH_HALF},

    ATOMIC(swap,    "exchanges a value", ATOMIC_SWAP),
    ATOMIC(cmpswap, "exchanges a value that equals the second data", COMBINE_COMPARE_SWAP),
    ATOMIC(add,     "adds", ATOMIC_ADD),
    ATOMIC(sub,     "subtracts", ATOMIC_SUB),
    ATOMIC(smin,    "keeps the signed minimum", ATOMIC_SMIN),
    ATOMIC(umin,    "keeps the unsigned minimum", ATOMIC_UMIN),
    ATOMIC(smax,    "keeps the signed maximum", ATOMIC_SMAX),
    ATOMIC(umax,    "keeps the unsigned maximum", ATOMIC_UMAX),
    ATOMIC(and,     "ANDs bits", ATOMIC_AND),
    ATOMIC(or,      "ORs bits", ATOMIC_OR),
    ATOMIC(xor,     "XORs bits", ATOMIC_XOR),
    ATOMIC(inc,     "counts up (wrapping to 0 after the data)", COMBINE_INC),
    ATOMIC(dec,     "counts down (wrapping to the data after 0)", COMBINE_DEC),
    VECTOR_ATOMIC(fcmpswap, "exchanges a float that equals the second data", COMBINE_FCOMPARE_SWAP),
    VECTOR_ATOMIC(fmin,     "keeps the float minimum", COMBINE_FMIN),
    VECTOR_ATOMIC(fmax,     "keeps the float maximum", COMBINE_FMAX),
    [OP_buffer_atomic_csub] = {plain_atomic, "atomically subtracts in a buffer, stopping at 0", COMBINE_CLAMPED_SUB},
    [OP_global_atomic_csub] = {plain_atomic, "atomically subtracts in global memory, stopping at 0", COMBINE_CLAMPED_SUB},
};
// clang-format on
