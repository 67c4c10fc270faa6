// Loads, stores and atomics as micro-ops, whichever instruction they come from.
#include "memory.h"

static bool is_inactive(GuestAddress at)
{
    uint64_t active;
    return value_is_constant(at.active, &active) && !active;
}

static Value emit_access(Lift *l, Uop op, GuestAddress at, unsigned bytes, const Value *data,
                         unsigned count)
{
    Value args[ACCESS_DATA + 16] = {at.address, at.active, at.in_range};
    for (unsigned n = 0; n < count; n++)
        args[ACCESS_DATA + n] = data[n];
    op.access = (Access){at.space, bytes, at.faults};
    return uop_emit(l->uops, op, ACCESS_DATA + count, args);
}

void load(Lift *l, GuestAddress at, unsigned bytes, Value *dwords)
{
    bool skipped = is_inactive(at);
    dwords[0] = skipped
                    ? number(l, 0)
                    : emit_access(l, (Uop){.kind = UOP_LOAD, .type = TYPE_B32}, at, bytes, NULL, 0);
    for (unsigned n = 1; n < dwords_in(bytes); n++)
        dwords[n] = skipped ? dwords[0] : emit(l, UOP_PART, TYPE_B32, n, VALUES(dwords[0]));
}

void store(Lift *l, GuestAddress at, unsigned bytes, const Value *dwords)
{
    if (!is_inactive(at))
        emit_access(l, (Uop){.kind = UOP_STORE}, at, bytes, dwords, dwords_in(bytes));
}

void write_loaded(Lift *l, unsigned first, unsigned bytes, const Value *dwords)
{
    const Operand *dst = &l->inst->dst;
    for (unsigned n = 0; n < dwords_in(bytes); n++) {
        Value value = has(l, SIGNED) ? sbits(dwords[n], 0, 8 * bytes) : dwords[n];
        if (has(l, LOW_HALF | HIGH_HALF))
            value = replace_half(read_dword(l, dst, 0), has(l, HIGH_HALF), value);
        write_dword(l, dst, first + n, value);
    }
}

void read_stored(Lift *l, const Operand *data, unsigned bytes, Value *dwords)
{
    for (unsigned n = 0; n < dwords_in(bytes); n++)
        dwords[n] = shr(read_dword(l, data, n), has(l, HIGH_HALF) ? 16 : 0);
}

// `data_first` is RULE_ATOMIC_NANS.
static Value combined_floats(unsigned combine, FloatMode mode, bool data_first, Value old, Value a)
{
    if (mode.flush_in && combine != COMBINE_FADD) {
        old = float_flush(mode.format, old);
        a = float_flush(mode.format, a);
    }
    if (combine == COMBINE_FADD)
        return data_first ? f_add(mode, a, old) : f_add(mode, old, a);
    FloatMode plain = {{.format = mode.format}};
    Value extreme = float_op(combine == COMBINE_FMIN ? UOP_FMIN : UOP_FMAX, plain, old, a);
    if (!data_first)
        return extreme;
    unsigned quiet_bit = mode.format == FLOAT_F64 ? 51 : 22;
    Value old_is_nan = float_is_nan(mode.format, old);
    Value data_signals = band(float_is_nan(mode.format, a), bnot(bit_set(a, quiet_bit)));
    Value signals = bor(data_signals, band(old_is_nan, bnot(bit_set(old, quiet_bit))));
    return pick(signals, bor(pick(data_signals, a, old), UINT64_C(1) << quiet_bit),
                pick(old_is_nan, a, extreme));
}

static Value combined(unsigned combine, FloatMode mode, bool data_first, Value old, Value a,
                      Value b)
{
    switch (combine) {
    case ATOMIC_ADD: return add(old, a);
    case ATOMIC_SUB: return sub(old, a);
    case ATOMIC_AND: return band(old, a);
    case ATOMIC_OR: return bor(old, a);
    case ATOMIC_XOR: return bxor(old, a);
    case ATOMIC_UMIN: return umin(old, a);
    case ATOMIC_UMAX: return umax(old, a);
    case ATOMIC_SMIN: return smin(old, a);
    case ATOMIC_SMAX: return smax(old, a);
    case COMBINE_RSUB: return sub(a, old);
    case COMBINE_INC: return pick(uge(old, a), 0, add(old, 1));
    case COMBINE_DEC: return pick(bor(eq(old, 0), ugt(old, a)), a, sub(old, 1));
    case COMBINE_CLAMPED_SUB: return less_or_zero(old, a);
    case COMBINE_FADD:
    case COMBINE_FMIN:
    case COMBINE_FMAX: return combined_floats(combine, mode, data_first, old, a);
    case COMBINE_CONDITIONAL: return pick(slt(a, 0), band(a, INT32_MAX), old);
    case COMBINE_COMPARE_SWAP: return pick(eq(old, b), a, old);
    case COMBINE_FCOMPARE_SWAP: return pick(f_cmp(mode, REL_EQUAL, old, b), a, old);
    case COMBINE_MASKED_OR: return bor(band(old, bnot(a)), b);
    case COMBINE_WRAP: return pick(uge(old, a), sub(old, a), add(old, b));
    default: return a;
    }
}

static const char *const combine_names[] = {
    [ATOMIC_SWAP] = "swap",
    "add",
    "sub",
    "and",
    "or",
    "xor",
    "umin",
    "umax",
    "smin",
    "smax",
    [COMBINE_RSUB] = "rsub",
    "inc",
    "dec",
    "csub",
    "fadd",
    "fmin",
    "fmax",
    "condxchg",
    [COMBINE_COMPARE_SWAP] = "cmpswap",
    "fcmpswap",
    "mskor",
    "wrap",
};

enum { DATA_FIRST = 1 << 16 };

// variant: the FloatMode, whose format gives the width, times 256, plus the kind, and DATA_FIRST.
static Value combine_function(UopList *function, uint32_t variant)
{
    unsigned combine = variant & 255;
    FloatMode mode = {.bits = variant >> 8};
    UopType type = float_type(mode.format);
    function_name(function, "atomic_%s%u%s%s%s", combine_names[combine], uop_width(function, type),
                  mode.flush_in ? "_daz" : "", mode.flush_out ? "_ftz" : "",
                  variant & DATA_FIRST ? "_data_nan" : "");
    Value old = function_param(function, type, "old"), a = function_param(function, type, "data");
    return combined(combine, mode, variant & DATA_FIRST, old, a,
                    combine_takes_two(combine) ? function_param(function, type, "other")
                                               : NO_VALUE);
}

Value atomic(Lift *l, GuestAddress at, unsigned combine, Value a, Value b)
{
    UopType type = value_type(a);
    unsigned bytes = type == TYPE_B64 ? 8 : 4;
    FloatMode mode = {{.format = type == TYPE_B64 ? FLOAT_F64 : FLOAT_F32}};
    if (combine == COMBINE_FADD) {
        mode.flush_in = float_mode(l, mode.format).flush_in;
        mode.flush_out = float_mode(l, mode.format).flush_out;
        mode.ieee = true; // memory's adder quiets a NaN in either mode
    }
    bool is_extreme = combine == COMBINE_FMIN || combine == COMBINE_FMAX;
    if ((is_extreme || combine == COMBINE_FCOMPARE_SWAP) && holds(l, RULE_ATOMIC_FLUSH))
        mode.flush_in = float_mode(l, mode.format).flush_in;
    bool data_first = (is_extreme || combine == COMBINE_FADD) && holds(l, RULE_ATOMIC_NANS);
    if (is_inactive(at))
        return constant(l->uops, type, 0);
    at.address = band(at.address, -(uint64_t)bytes);
    Uop op = {.kind = UOP_ATOMIC,
              .type = type,
              .imm = combine <= ATOMIC_SMAX ? combine : ATOMIC_OTHER,
              .function = uop_function(combine_function,
                                       (data_first ? DATA_FIRST : 0) | mode.bits << 8 | combine)};
    return emit_access(l, op, at, bytes, (Value[]){a, b}, 1 + combine_takes_two(combine));
}

Value atomic_of_data(Lift *l, GuestAddress at, unsigned combine, unsigned dwords)
{
    Value data[2] = {0};
    for (unsigned i = 0; i < 1U + combine_takes_two(combine); i++) {
        data[i] = read_dword(l, &l->inst->src[0], i * dwords);
        if (dwords == 2)
            data[i] = pair(data[i], read_dword(l, &l->inst->src[0], 2 * i + 1));
    }
    return atomic(l, at, combine, data[0], data[1]);
}
