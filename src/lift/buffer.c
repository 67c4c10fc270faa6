// Buffer instructions: addressing and range checks through a V#, and typed elements.
#include "format.h"
#include "memory.h"

static Value descriptor(Lift *l, unsigned n)
{
    return read_dword(l, &l->inst->memory.base, n);
}

static Value stride_of(Value word1)
{
    return ubits(word1, 16, 14);
}

enum { SWIZZLE_BIT = 31, ADD_LANE_BIT = 23 };
enum { ON_RDNA = 1, INDEXED = 2 }; // variants

// Swizzling interleaves the records of several indices, an element at a time.
static Value log2_of_indices(Value word1, Value word3)
{
    return pick(bit_set(word1, SWIZZLE_BIT), add(ubits(word3, 21, 2), 3), 0);
}

static Value buffer_offset(UopList *function, uint32_t variant)
{
    function_name(function, variant & ON_RDNA ? "buffer_offset" : "gcn_buffer_offset");
    Value word1 = function_param(function, TYPE_B32, "word1"),
          word3 = function_param(function, TYPE_B32, "word3");
    Value index = function_param(function, TYPE_B32, "index"),
          offset = function_param(function, TYPE_B32, "offset");
    Value element_log2 =
        variant & ON_RDNA ? constant(function, TYPE_B32, 2) : add(ubits(word3, 19, 2), 1);
    Value indices_log2 = log2_of_indices(word1, word3);
    Value in_element = band(offset, sub(shl(1, element_log2), 1));
    Value in_block = band(index, sub(shl(1, indices_log2), 1));
    Value block = add(mul(sub(index, in_block), stride_of(word1)),
                      shl(sub(offset, in_element), indices_log2));
    return add(block, add(shl(in_block, element_log2), in_element));
}

Value buffer_interleaving(Lift *l)
{
    return shl(1, log2_of_indices(descriptor(l, 1), descriptor(l, 3)));
}

// `place` is what buffer_offset gave.
static Value buffer_in_range(UopList *function, uint32_t variant)
{
    function_name(function, variant & ON_RDNA   ? "buffer_in_range"
                            : variant & INDEXED ? "gcn_record_in_range"
                                                : "gcn_buffer_in_range");
    Value word1 = function_param(function, TYPE_B32, "word1"),
          records = function_param(function, TYPE_B32, "records");
    Value word3 = function_param(function, TYPE_B32, "word3"),
          index = function_param(function, TYPE_B32, "index");
    Value offset = function_param(function, TYPE_B32, "offset"),
          place = function_param(function, TYPE_B32, "place");
    Value soffset = function_param(function, TYPE_B32, "soffset");
    Value stride = stride_of(word1), bytes_left = sub(umax(records, soffset), soffset);
    Value record_exists = ult(index, records), within_record = ult(offset, stride);
    if (!(variant & ON_RDNA)) {
        if (!(variant & INDEXED))
            within_record = bor(within_record, bnot(bit_set(word3, ADD_LANE_BIT)));
        return pick(eq(stride, 0), ult(place, bytes_left), band(record_exists, within_record));
    }
    Value raw = ult(pick(bit_set(word1, SWIZZLE_BIT), place, offset), bytes_left),
          second = bit_set(word3, 28);
    return pick(bit_set(word3, 29), pick(second, raw, ne(records, 0)),
                band(record_exists, bor(second, within_record)));
}

// GCN ignores an address's bits below the alignment; RDNA runs with unaligned access allowed.
GuestAddress buffer_location(Lift *l, unsigned offset, unsigned alignment)
{
    const Inst *inst = l->inst;
    const Operand *address = &inst->memory.address;
    Value word1 = descriptor(l, 1), word3 = descriptor(l, 3);
    Value soffset = read_dword(l, &inst->memory.soffset, 0),
          within = number(l, inst->memory.offset + offset);
    Value base = add(pair(descriptor(l, 0), ubits(word1, 0, 16)), zext64(soffset));
    GuestAddress at = {SPACE_GLOBAL, .active = lane_active(l), .in_range = truth(l, true)};
    if (inst->memory.addr64) {
        at.address = add(add(base, zext64(within)), read_as(l, address, TYPE_B64));
    } else {
        Value index = pick(bit_set(word3, ADD_LANE_BIT), lane_id(l), 0);
        if (inst->memory.idxen)
            index = add(read_dword(l, address, 0), index);
        if (inst->memory.offen)
            within = add(read_dword(l, address, inst->memory.idxen), within);
        Value place =
            call(buffer_offset, has_unified_formats(l->rules), word1, word3, index, within);
        at.address = add(base, zext64(place));
        at.in_range = call(buffer_in_range,
                           has_unified_formats(l->rules) ? ON_RDNA
                           : inst->memory.idxen          ? INDEXED
                                                         : 0,
                           word1, descriptor(l, 2), word3, index, within, place, soffset);
    }
    if (l->rules->aligns_buffer_addresses)
        at.address = band(at.address, -(uint64_t)alignment);
    return at;
}

// An MTBUF instruction brings its own format, and has no selects.
static ElementFormat element_format(Lift *l)
{
    bool own = l->inst->encoding == ENC_MTBUF;
    Value bits = own ? number(l, l->inst->memory.format) : ubits(descriptor(l, 3), 12, 7);
    if (has_unified_formats(l->rules))
        return format_from_unified(bits);
    return own ? format_from_pair(band(bits, 15), shr(bits, 4))
               : format_from_pair(shr(bits, 3), band(bits, 7));
}

static Value selects(Lift *l)
{
    return l->inst->encoding == ENC_MTBUF ? number(l, 07654) : descriptor(l, 3);
}

// An element is in range or not as a whole.
Value define_format_load(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    ElementFormat format = element_format(l);
    Value in_range = buffer_location(l, 0, 1).in_range, stored[4], channels[4], results[4];
    for (unsigned n = 0; n < 4; n++) {
        GuestAddress at = buffer_location(l, 4 * n, 1);
        at.active = band(at.active, ugt(format_bytes(format), 4 * n));
        at.in_range = in_range;
        load(l, at, 4, &stored[n]);
    }
    Value absent_w =
        l->inst->encoding == ENC_MTBUF ? number(l, 0) : pick(in_range, format_one(format), 0);
    format_decode(format, stored, absent_w, channels);
    for (unsigned n = 0; n < l->param; n++)
        results[n] = swizzle_for_load(format, selects(l), channels, n);

    if (!has(l, LOW_HALF | HIGH_HALF)) {
        deliver(l, 4 * l->param, results);
        return NO_VALUE;
    }
    for (unsigned n = 0; n < l->param; n += 2) {
        Value old = read_dword(l, &l->inst->dst, n / 2);
        Value dword = replace_half(old, has(l, HIGH_HALF), format_narrow(format, results[n]));
        if (n + 1 < l->param)
            dword = pack_halves(format_narrow(format, results[n]),
                                format_narrow(format, results[n + 1]));
        write_dword(l, &l->inst->dst, n / 2, dword);
    }
    return NO_VALUE;
}

Value define_format_store(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    const Operand *source = &l->inst->src[0];
    ElementFormat format = element_format(l);
    Value data[4] = {0}, channels[4], stored[4], addresses[4];
    for (unsigned n = 0; n < l->param; n++)
        data[n] = has(l, LOW_HALF | HIGH_HALF)
                      ? format_widen(format, shr(read_dword(l, source, n / 2),
                                                 n & 1 || has(l, HIGH_HALF) ? 16 : 0))
                      : read_dword(l, source, n);
    for (unsigned n = 0; n < 4; n++) {
        channels[n] = swizzle_for_store(selects(l), data, n);
        addresses[n] = buffer_location(l, 4 * n, 1).address;
    }
    format_encode(format, channels, stored);
    format_store(l, format, addresses, buffer_location(l, 0, 1).in_range, stored);
    return NO_VALUE;
}
