// What the definitions of memory instructions share.
#pragma once

#include "frame.h"
#include "isa/descriptor.h"

typedef struct {
    Space space;
    Value address, active, in_range;
    bool faults;
} GuestAddress;

// An access that's known to be inactive emits nothing.
void load(Lift *l, GuestAddress at, unsigned bytes, Value *dwords);
void store(Lift *l, GuestAddress at, unsigned bytes, const Value *dwords);

static inline unsigned dwords_in(unsigned bytes)
{
    return (bytes + 3) / 4;
}

// Between the instruction's data registers and dwords of memory, under SIGNED, LOW_HALF, HIGH_HALF.
void write_loaded(Lift *l, unsigned first, unsigned bytes, const Value *dwords);
void read_stored(Lift *l, const Operand *data, unsigned bytes, Value *dwords);

// What an atomic makes of the old value: an AtomicKind, or one of these. `a` and `b` are its data.
enum {
    COMBINE_RSUB = ATOMIC_SMAX + 1,
    COMBINE_INC,
    COMBINE_DEC,
    COMBINE_CLAMPED_SUB,
    COMBINE_FADD,
    COMBINE_FMIN,
    COMBINE_FMAX,
    COMBINE_CONDITIONAL,
    COMBINE_COMPARE_SWAP, // from here on there's a `b`; here, what's compared with
    COMBINE_FCOMPARE_SWAP,
    COMBINE_MASKED_OR,
    COMBINE_WRAP,
};

static inline bool combine_takes_two(unsigned combine)
{
    return combine >= COMBINE_COMPARE_SWAP;
}

// As wide as `a`. Aligns the address, and gives the old value.
Value atomic(Lift *l, GuestAddress at, unsigned combine, Value a, Value b);

// The same with the data of a buffer, flat or image instruction, where `b` follows `a` in src[0].
Value atomic_of_data(Lift *l, GuestAddress at, unsigned combine, unsigned dwords);

static inline Value less_or_zero(Value a, Value b)
{
    return sub(umax(a, b), b);
}

// Of the instruction's V#.
Value buffer_field(Lift *l, DescriptorField field);
Value buffer_base(Lift *l);

// Where the `bytes` from byte `offset` of a buffer instruction's access lie. If the V# leaves the
// registers alone, this narrows the lanes that are written.
GuestAddress buffer_location(Lift *l, unsigned offset, unsigned bytes);
Value buffer_interleaving(Lift *l); // how many indices take turns, an element each
Value define_format_load(Lift *l, Value a, Value b, Value c); // param: how many channels
Value define_format_store(Lift *l, Value a, Value b, Value c);

// Writes what a vector memory instruction loaded: to its registers, or with `lds` set, to LDS.
void deliver(Lift *l, unsigned bytes, const Value *dwords);
