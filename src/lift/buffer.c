// Buffer instructions: addressing and range checks through a V#, and typed elements.
#include "format.h"
#include "memory.h"
#include "uop/field.h"

static void read_vsharp(Lift *l, Value words[4])
{
    for (unsigned n = 0; n < 4; n++)
        words[n] = read_dword(l, &l->inst->memory.base, n);
}

Value buffer_field(Lift *l, DescriptorField field)
{
    Value words[4];
    read_vsharp(l, words);
    return field_value(l->context->target.arch, field, words);
}

Value buffer_base(Lift *l)
{
    Value words[4];
    read_vsharp(l, words);
    return pair(words[0], ubits(words[1], 0, holds(l, RULE_SHORT_BUFFER_BASE) ? 8 : 16));
}

// A function's variant is these, times ARCH_COUNT, plus the target.
enum {
    INDEXED = 1,
    SWIZZLES_LANES = 2, // it's swizzled only under add_tid_enable
};

static uint32_t variant_of(Lift *l, unsigned flags)
{
    return flags * ARCH_COUNT + l->context->target.arch;
}

// A V# within a function.
typedef struct {
    Arch arch;
    unsigned flags;
    Value words[4];
} BufferView;

static BufferView view_params(UopList *function, uint32_t variant, const char *name)
{
    BufferView view = {variant % ARCH_COUNT, variant / ARCH_COUNT};
    function_name(function, "%s_%s%s", view.flags & INDEXED ? "record" : "buffer", name,
                  view.flags & SWIZZLES_LANES ? "_by_lane" : "");
    view.words[1] = function_param(function, TYPE_B32, "word1");
    view.words[3] = function_param(function, TYPE_B32, "word3");
    return view;
}

static Value is_swizzled(const BufferView *view)
{
    Value enabled = field_is_set(view->arch, VSHARP_swizzle_enable, view->words);
    return view->flags & SWIZZLES_LANES
               ? band(enabled, field_is_set(view->arch, VSHARP_add_tid_enable, view->words))
               : enabled;
}

// Swizzling interleaves the records of several indices, an element at a time.
static Value log2_of_indices(const BufferView *view)
{
    return pick(is_swizzled(view),
                add(field_value(view->arch, VSHARP_index_stride, view->words), 3), 0);
}

static Value buffer_offset(UopList *function, uint32_t variant)
{
    BufferView view = view_params(function, variant, "offset");
    Value index = function_param(function, TYPE_B32, "index"),
          offset = function_param(function, TYPE_B32, "offset");
    Value element_log2 = field_of(view.arch, VSHARP_element_size)
                             ? add(field_value(view.arch, VSHARP_element_size, view.words), 1)
                             : constant(function, TYPE_B32, 2);
    Value indices_log2 = log2_of_indices(&view);
    Value in_element = band(offset, sub(shl(1, element_log2), 1));
    Value in_block = band(index, sub(shl(1, indices_log2), 1));
    Value block = add(mul(sub(index, in_block), field_value(view.arch, VSHARP_stride, view.words)),
                      shl(sub(offset, in_element), indices_log2));
    return add(block, add(shl(in_block, element_log2), in_element));
}

static unsigned swizzle_flags(Lift *l)
{
    return holds(l, RULE_INDEX_DECIDES_SWIZZLE) && !l->inst->memory.idxen ? SWIZZLES_LANES : 0;
}

// Whether the dwords after the first follow it in memory, even in a swizzled buffer.
static bool is_contiguous(Lift *l)
{
    return holds(l, RULE_INDEX_DECIDES_SWIZZLE) && l->inst->memory.idxen;
}

Value buffer_interleaving(Lift *l)
{
    BufferView view = {l->context->target.arch, swizzle_flags(l)};
    read_vsharp(l, view.words);
    return is_contiguous(l) ? number(l, 1) : shl(1, log2_of_indices(&view));
}

// `place` is what buffer_offset gave, and `beyond` how many bytes after the first must fit too.
static Value buffer_in_range(UopList *function, uint32_t variant)
{
    BufferView view = view_params(function, variant, "in_range");
    Value records = function_param(function, TYPE_B32, "records"),
          index = function_param(function, TYPE_B32, "index");
    Value offset = function_param(function, TYPE_B32, "offset"),
          place = function_param(function, TYPE_B32, "place");
    Value soffset = function_param(function, TYPE_B32, "soffset"),
          beyond = function_param(function, TYPE_B32, "beyond");
    Value stride = field_value(view.arch, VSHARP_stride, view.words);
    Value bytes_left = less_or_zero(less_or_zero(records, soffset), beyond);
    Value record_exists = ult(index, records),
          within_record = ult(offset, less_or_zero(stride, beyond));
    if (!field_of(view.arch, VSHARP_oob_select)) {
        if (!(view.flags & INDEXED))
            within_record = bor(within_record,
                                bnot(field_is_set(view.arch, VSHARP_add_tid_enable, view.words)));
        return pick(eq(stride, 0), ult(place, bytes_left), band(record_exists, within_record));
    }
    Value check = field_value(view.arch, VSHARP_oob_select, view.words), odd = bit_set(check, 0);
    Value raw = ult(pick(is_swizzled(&view), place, offset), bytes_left);
    return pick(bit_set(check, 1), pick(odd, raw, ne(records, 0)),
                band(record_exists, bor(odd, within_record)));
}

static Value given_offset(Lift *l)
{
    const Inst *inst = l->inst;
    Value offset = number(l, inst->memory.offset);
    return inst->memory.offen
               ? add(read_dword(l, &inst->memory.address, inst->memory.idxen), offset)
               : offset;
}

static Value given_index(Lift *l)
{
    Value lane = pick(ne(buffer_field(l, VSHARP_add_tid_enable), 0), lane_id(l), 0);
    if (!l->inst->memory.idxen)
        return lane;
    return add(read_dword(l, &l->inst->memory.address, 0), is_contiguous(l) ? VALUE(0) : lane);
}

// A V# of type 1 faults the hardware. Here it's out of range, which `check` reports.
static void apply_buffer_type(Lift *l, GuestAddress *at)
{
    Value type = buffer_field(l, VSHARP_type), responds = ult(type, 2);
    l->enable = at->active = band(at->active, responds);
    Value is_bound = eq(type, 0);
    if (l->inst->encoding == ENC_MUBUF)
        is_bound = band(is_bound, ne(buffer_field(l, VSHARP_format), 0));
    at->in_range = band(at->in_range, is_bound);
}

// `base + offset` less its `low_bits`. It stays a uniform plus a dword, which is quick to
// interpret.
static Value aligned_sum(Value base, Value offset, unsigned low_bits)
{
    return add(band(base, ~(uint64_t)low_bits),
               zext64(band(add(offset, band(low32(base), low_bits)), ~low_bits)));
}

// `beyond` is as for buffer_in_range, and `low_bits` are those of the address that don't count.
static GuestAddress locate(Lift *l, unsigned offset, Value beyond, unsigned low_bits)
{
    const Inst *inst = l->inst;
    Value words[4], soffset = read_dword(l, &inst->memory.soffset, 0);
    read_vsharp(l, words);
    Value base = add(buffer_base(l), zext64(soffset)), first = given_offset(l);
    GuestAddress at = {SPACE_GLOBAL, .active = lane_active(l), .in_range = truth(l, true)};
    if (inst->memory.addr64) {
        at.address = band(add(add(base, zext64(number(l, inst->memory.offset + offset))),
                              read_as(l, &inst->memory.address, TYPE_B64)),
                          ~(uint64_t)low_bits);
    } else {
        Value index = given_index(l), within = add(first, offset);
        Value place = call(buffer_offset, variant_of(l, swizzle_flags(l)), words[1], words[3],
                           index, is_contiguous(l) ? first : within);
        place = add(place, is_contiguous(l) ? offset : 0);
        at.address = aligned_sum(base, place, low_bits);
        uint32_t checked = holds(l, RULE_DWORD_ALIGNMENT) ? ~low_bits : UINT32_MAX;
        at.in_range = call(
            buffer_in_range, variant_of(l, swizzle_flags(l) | (inst->memory.idxen ? INDEXED : 0)),
            words[1], words[3], words[2], index, band(within, checked), band(place, checked),
            soffset, holds(l, RULE_RANGE_BY_END) ? beyond : VALUE(0));
    }

    if (holds(l, RULE_BUFFER_TYPE))
        apply_buffer_type(l, &at);
    return at;
}

GuestAddress buffer_location(Lift *l, unsigned offset, unsigned bytes)
{
    bool drops_bits = bytes >= 4 && holds(l, RULE_DWORD_ALIGNMENT);
    return locate(l, offset, number(l, bytes - 1),
                  drops_bits || l->rules->aligns_buffer_addresses ? MIN(bytes, 4) - 1 : 0);
}

// Dword n of a typed element, which is in range or not as a whole.
static GuestAddress element_location(Lift *l, ElementFormat format, unsigned n)
{
    Value beyond = less_or_zero(format_bytes(format), number(l, 1));
    GuestAddress at = locate(l, 4 * n, beyond, 0);
    at.in_range = locate(l, 0, beyond, 0).in_range;
    return at;
}

static Value is_aligned(Lift *l, ElementFormat format)
{
    if (!holds(l, RULE_TYPED_ALIGNMENT))
        return truth(l, true);
    Value offset = add(given_offset(l), read_dword(l, &l->inst->memory.soffset, 0));
    return eq(band(offset, sub(umin(umax(format_bytes(format), 1), 4), 1)), 0);
}

// An MTBUF instruction brings its own format, and has no selects.
static ElementFormat element_format(Lift *l)
{
    bool unified = has_unified_formats(l->rules);
    if (l->inst->encoding != ENC_MTBUF)
        return unified ? format_from_unified(buffer_field(l, VSHARP_format))
                       : format_from_pair(buffer_field(l, VSHARP_data_format),
                                          buffer_field(l, VSHARP_num_format));
    Value bits = number(l, l->inst->memory.format);
    return unified ? format_from_unified(bits) : format_from_pair(band(bits, 15), shr(bits, 4));
}

static Value selects(Lift *l)
{
    return l->inst->encoding == ENC_MTBUF ? number(l, SELECTS_IN_ORDER)
                                          : read_dword(l, &l->inst->memory.base, 3);
}

Value define_format_load(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    ElementFormat format = element_format(l);
    Value in_range = band(element_location(l, format, 0).in_range, is_aligned(l, format));
    Value stored[4], channels[4], results[4];
    for (unsigned n = 0; n < 4; n++) {
        GuestAddress at = element_location(l, format, n);
        at.active = band(at.active, ugt(format_bytes(format), 4 * n));
        at.in_range = in_range;
        load(l, at, 4, &stored[n]);
    }
    Value absent_w =
        l->inst->encoding == ENC_MTBUF ? number(l, 0) : pick(in_range, format_one(format), 0);
    format_decode(l, format, stored, absent_w, channels);
    for (unsigned n = 0; n < l->param; n++)
        results[n] = swizzle_for_load(format, selects(l), channels, n);

    if (!has(l, LOW_HALF | HIGH_HALF)) {
        deliver(l, 4 * l->param, results);
        return NO_VALUE;
    }
    for (unsigned n = 0; n < l->param; n += 2) {
        Value old = read_dword(l, &l->inst->dst, n / 2);
        Value dword = replace_half(old, has(l, HIGH_HALF), format_narrow(l, format, results[n]));
        if (n + 1 < l->param)
            dword = pack_halves(format_narrow(l, format, results[n]),
                                format_narrow(l, format, results[n + 1]));
        write_dword(l, &l->inst->dst, n / 2, dword);
    }
    return NO_VALUE;
}

Value define_format_store(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    const Operand *source = &l->inst->src[0];
    ElementFormat format = element_format(l);
    Value zero = number(l, 0), data[] = {zero, zero, zero, zero}, channels[4], stored[4],
          addresses[4];
    for (unsigned n = 0; n < l->param; n++)
        data[n] = has(l, LOW_HALF | HIGH_HALF)
                      ? format_widen(format, shr(read_dword(l, source, n / 2),
                                                 n & 1 || has(l, HIGH_HALF) ? 16 : 0))
                      : read_dword(l, source, n);
    if (l->inst->encoding == ENC_MTBUF)
        memcpy(channels, data, sizeof channels);
    else
        swizzle_for_store(l, format, selects(l), data, l->param == 4, channels);
    for (unsigned n = 0; n < 4; n++)
        addresses[n] = element_location(l, format, n).address;
    format_encode(l, format, channels, stored);
    format_store(l, format, element_location(l, format, 0), addresses, stored);
    return NO_VALUE;
}
