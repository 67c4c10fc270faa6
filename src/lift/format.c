// Element formats as micro-ops. Native f64 serves here because its operands are whole numbers or
// clamped, where no device's denormals or NaNs can show.
#include "format.h"

#include "image/texel.h"

static const FloatMode native32 = {{.format = FLOAT_F32, .native = true}};
static const FloatMode native64 = {{.format = FLOAT_F64, .native = true}};
static const FloatMode ieee16 = {{.format = FLOAT_F16}}, ieee32 = {{.format = FLOAT_F32}};
static const FloatMode truncated16 = {{.format = FLOAT_F16, .round = ROUND_ZERO}};

static const char *const channel_names[] = {"x", "y", "z", "w"};
static const char *const dword_names[] = {"dword0", "dword1", "dword2", "dword3"};

// The measured rules that a function follows, as its variant.
enum { KEEPS_NAN_BITS = 1, TRUNCATES_HALVES = 2, ROUNDS_TWO_BITS_AWAY = 4 };

static uint32_t image_rule(Lift *l, MeasuredRule rule, uint32_t flag)
{
    return l->inst->encoding == ENC_MIMG && holds(l, rule) ? flag : 0;
}

static void name_by_rules(UopList *function, const char *name, uint32_t rules)
{
    function_name(function, "%s%s%s%s", name, rules & TRUNCATES_HALVES ? "_rtz" : "",
                  rules & KEEPS_NAN_BITS ? "_raw_nan" : "",
                  rules & ROUNDS_TWO_BITS_AWAY ? "_away" : "");
}

static Value layout_of(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "format_layout");
    Value data = function_param(function, TYPE_B32, "data_format");
    Value layout = constant(function, TYPE_B32, 0);
    for (DataFormat format = 0; format < DATA_FORMAT_COUNT; format++)
        layout = pick(eq(data, format), format_layout(format), layout);
    return layout;
}

ElementFormat format_from_pair(Value data, Value number)
{
    return (ElementFormat){call(layout_of, 0, data), number};
}

// Gives the number format times 256, plus the data format.
static Value split_unified(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "split_format");
    Value unified = function_param(function, TYPE_B32, "unified");
    Value base = constant(function, TYPE_B32, 0);
    for (const FormatRun *run = format_runs; run < format_runs + FORMAT_RUNS; run++)
        base = pick(uge(unified, run->first), (run->first_number - run->first) * 256 + run->data,
                    base);
    Value both = add(base, shl(unified, 8));
    return pick(eq(shr(both, 8), NUMBER_SNORM_OGL), add(both, 256), both);
}

ElementFormat format_from_unified(Value unified)
{
    Value both = call(split_unified, 0, unified);
    return format_from_pair(band(both, 255), shr(both, 8));
}

static Value split_image_code(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "split_image_format");
    Value unified = function_param(function, TYPE_B32, "unified");
    unified = pick(eq(unified, UNIFIED_32_FLOAT_CLAMP), UNIFIED_32_FLOAT, unified);
    Value past = sub(unified, UNIFIED_5_6_5);
    return pick(ule(past, DATA_4_4_4_4 - DATA_5_6_5), add(past, DATA_5_6_5),
                call(split_unified, 0, unified));
}

ElementFormat format_from_image_code(Value unified)
{
    Value both = call(split_image_code, 0, unified);
    return format_from_pair(band(both, 255), shr(both, 8));
}

// The bits before channel n: multiplying sums the layout's bytes.
static Value channel_offset(ElementFormat format, unsigned n)
{
    return n ? ubits(mul(format.layout, 0x01010101), 8 * (n - 1), 8) : band(format.layout, 0);
}

static Value channel_width(ElementFormat format, unsigned n)
{
    return ubits(format.layout, 8 * n, 8);
}

Value format_bytes(ElementFormat format)
{
    return shr(channel_offset(format, 4), 3);
}

Value format_is_integer(ElementFormat format)
{
    return eq(bor(format.number, 1), NUMBER_SINT);
}

Value format_one(ElementFormat format)
{
    return pick(format_is_integer(format), 1, f32_bits(1));
}

static Value is_signed_number(Value number)
{
    return bit_set(
        shr(1 << NUMBER_SNORM | 1 << NUMBER_SSCALED | 1 << NUMBER_SINT | 1 << NUMBER_SNORM_OGL,
            number),
        0);
}

static Value is_normalized(Value number)
{
    return bor(ule(number, NUMBER_SNORM), eq(number, NUMBER_SNORM_OGL));
}

// 1 / (2^bits - 1), near enough that a product with it rounds to the right f32.
static Value reciprocal_of_most(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "reciprocal_of_most");
    Value bits = function_param(function, TYPE_B32, "bits");
    static const uint8_t widths[] = {2, 4, 5, 6, 7, 8, 9, 10, 11, 15, 16, 31, 32};
    Value result = constant(function, TYPE_B64, f64_bits(1));
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        result = pick(eq(bits, widths[i]), f64_bits(1.0 / (double)low_bits(widths[i])), result);
    return result;
}

// `bits` has the channel in its low bits.
static Value decode_channel(UopList *function, uint32_t rules)
{
    name_by_rules(function, "decode_channel", rules);
    Value bits = function_param(function, TYPE_B32, "bits");
    Value width = function_param(function, TYPE_B32, "width");
    Value number = function_param(function, TYPE_B32, "number_format");
    Value is_signed = is_signed_number(number), top = shl(bits, sub(32, width));
    Value integer = pick(is_signed, sar(top, sub(32, width)), shr(top, sub(32, width)));

    Value odd = eq(number, NUMBER_SNORM_OGL), counted = pick(odd, add(shl(integer, 1), 1), integer);
    Value exact =
        pick(is_signed, f_from_int(native64, true, counted), f_from_int(native64, false, counted));
    Value magnitude_bits =
        pick(is_normalized(number), sub(width, pick(eq(number, NUMBER_SNORM), 1, 0)), 1);
    Value scaled = f_convert(native32, FLOAT_F64,
                             f_mul(native64, exact, call(reciprocal_of_most, 0, magnitude_bits)));
    scaled = pick(is_normalized(number), umin(scaled, f32_bits(-1)), scaled);

    // The 10- and 11-bit floats are an f16 with no sign and a shorter fraction.
    Value half = pick(eq(width, 16), integer, shr(top, 17));
    Value wide = f_convert(ieee32, FLOAT_F16, half);
    if (rules & KEEPS_NAN_BITS) // undo the conversion's quieting
        wide = band(wide, pick(band(float_is_nan(FLOAT_F16, half), bnot(bit_set(half, 9))),
                               ~(1U << 22), ~0U));
    Value real = pick(eq(width, 32), integer, wide);
    return pick(eq(number, NUMBER_FLOAT), real,
                pick(eq(bor(number, 1), NUMBER_SINT), integer, scaled));
}

static void four_params(UopList *function, const char *const names[4], Value params[4])
{
    for (unsigned n = 0; n < 4; n++)
        params[n] = function_param(function, TYPE_B32, names[n]);
}

// variant: the rules times 4, plus the channel.
static Value element_channel(UopList *function, uint32_t variant)
{
    static const char *const names[] = {"element_x", "element_y", "element_z", "element_w"};
    unsigned n = variant % 4;
    name_by_rules(function, names[n], variant / 4);
    ElementFormat format = {function_param(function, TYPE_B32, "layout_bytes")};
    format.number = function_param(function, TYPE_B32, "number_format");
    Value absent = function_param(function, TYPE_B32, "absent"), stored[4];
    four_params(function, dword_names, stored);
    Value offset = channel_offset(format, n), width = channel_width(format, n), dword = stored[0];
    for (unsigned i = 1; i <= n; i++)
        dword = pick(uge(offset, 32 * i), stored[i], dword);
    return pick(eq(width, 0), absent,
                call(decode_channel, variant / 4, shr(dword, offset), width, format.number));
}

void format_decode(Lift *l, ElementFormat format, const Value stored[4], Value absent_w,
                   Value channels[4])
{
    uint32_t rules = image_rule(l, RULE_HALF_NAN_BITS, KEEPS_NAN_BITS);
    for (unsigned n = 0; n < 4; n++)
        channels[n] =
            call(element_channel, 4 * rules + n, format.layout, format.number,
                 n == 3 ? absent_w : VALUE(0), stored[0], stored[1], stored[2], stored[3]);
}

static Value to_norm(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "f32_to_norm");
    Value x = function_param(function, TYPE_B32, "x"),
          most = function_param(function, TYPE_B32, "most");
    Value is_signed = function_param(function, TYPE_BOOL, "is_signed");
    Value size = band(x, INT32_MAX), negative = slt(x, 0);
    Value is_zero = bor(ugt(size, f32_bits(__builtin_inff())), band(negative, bnot(is_signed)));
    Value fraction = f_convert(native64, FLOAT_F32, pick(is_zero, 0, umin(size, f32_bits(1))));
    Value product = f_mul(native64, fraction, f_from_int(native64, false, most));
    Value whole = f_to_int(native64, false, float_op(UOP_FROUND, native64, product));
    return pick(negative, sub(0, whole), whole);
}

Value float_to_norm(Value x, Value most, Value is_signed)
{
    return call(to_norm, 0, x, most, is_signed);
}

static Value to_half(FloatMode mode, Value x, uint32_t rules)
{
    Value half = f_convert(mode, FLOAT_F32, x);
    if (!(rules & KEEPS_NAN_BITS))
        return half;
    Value nan = bor(bor(band(shr(x, 16), 0x8000), 0x7C00), umax(ubits(x, 13, 10), 1));
    return pick(float_is_nan(FLOAT_F32, x), nan, half);
}

static Value encode_small_float(Value x, Value width, uint32_t rules)
{
    Value half = f_convert(truncated16, FLOAT_F32, x);
    Value unsigned_half =
        pick(band(slt(x, 0), bnot(float_is_nan(FLOAT_F32, x))), 0, band(half, 0x7FFF));
    return pick(eq(width, 16), to_half(rules & TRUNCATES_HALVES ? truncated16 : ieee16, x, rules),
                shr(unsigned_half, sub(15, width)));
}

static Value encode_channel(UopList *function, uint32_t rules)
{
    name_by_rules(function, "encode_channel", rules);
    Value x = function_param(function, TYPE_B32, "x"),
          width = function_param(function, TYPE_B32, "width");
    Value number = function_param(function, TYPE_B32, "number_format");
    Value is_signed = is_signed_number(number), mask = shr(UINT32_MAX, sub(32, width));
    Value most = pick(is_signed, shr(mask, 1), mask);

    Value truncated = pick(is_signed, f_to_int(ieee32, true, x), f_to_int(ieee32, false, x));
    Value integer = pick(eq(bor(number, 1), NUMBER_SINT), x, truncated);
    integer = pick(is_signed, smax(smin(integer, most), bnot(most)), umin(integer, most));
    Value fraction = x;
    if (rules & ROUNDS_TWO_BITS_AWAY) // the only tie is at a half, and a little more rounds away
        fraction = bor(
            x, pick(band(eq(most, 1), band(is_signed, eq(shl(x, 1), f32_bits(0.5f) << 1))), 1, 0));
    Value bits = pick(is_normalized(number), float_to_norm(fraction, most, is_signed), integer);
    bits = pick(eq(number, NUMBER_FLOAT),
                pick(eq(width, 32), x, encode_small_float(x, width, rules)), bits);
    return pick(eq(width, 0), 0, band(bits, mask));
}

static Value element_dword(UopList *function, uint32_t n)
{
    function_name(function, "element_%s", dword_names[n]);
    ElementFormat format = {function_param(function, TYPE_B32, "layout_bytes")};
    Value encoded[4];
    four_params(function, channel_names, encoded);
    Value dword = constant(function, TYPE_B32, 0);
    for (unsigned i = n; i < 4; i++) {
        Value offset = channel_offset(format, i);
        dword = bor(dword, pick(eq(shr(offset, 5), n), shl(encoded[i], offset), 0));
    }
    return dword;
}

void format_encode(Lift *l, ElementFormat format, const Value channels[4], Value stored[4])
{
    uint32_t rules = image_rule(l, RULE_HALF_NAN_BITS, KEEPS_NAN_BITS) |
                     image_rule(l, RULE_HALF_STORE_TRUNCATES, TRUNCATES_HALVES) |
                     (holds(l, RULE_TWO_BIT_SNORM) ? ROUNDS_TWO_BITS_AWAY : 0);
    Value encoded[4];
    for (unsigned n = 0; n < 4; n++)
        encoded[n] =
            call(encode_channel, rules, channels[n], channel_width(format, n), format.number);
    for (unsigned n = 0; n < 4; n++)
        stored[n] =
            call(element_dword, n, format.layout, encoded[0], encoded[1], encoded[2], encoded[3]);
}

static Value select_channel(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "select_channel");
    Value select = function_param(function, TYPE_B32, "dst_sel");
    Value one = function_param(function, TYPE_B32, "one"), channels[4];
    four_params(function, channel_names, channels);
    Value result = pick(eq(select, SELECT_ONE), one, 0);
    for (unsigned i = 0; i < 4; i++)
        result = pick(eq(select, SELECT_X + i), channels[i], result);
    return result;
}

Value swizzle_for_load(ElementFormat format, Value selects, const Value channels[4], unsigned n)
{
    Value select = ubits(selects, 3 * n, 3);
    uint64_t known;
    if (value_is_constant(select, &known) && known >= SELECT_X)
        return channels[known - SELECT_X];
    return call(select_channel, 0, select, format_one(format), channels[0], channels[1],
                channels[2], channels[3]);
}

static Value data_for_channel(UopList *function, uint32_t channel)
{
    function_name(function, "data_for_%s", channel_names[channel]);
    Value selects = function_param(function, TYPE_B32, "dst_sels"), data[4];
    four_params(function, dword_names, data);
    Value result = constant(function, TYPE_B32, 0);
    for (unsigned n = 4; n-- > 0;)
        result = pick(eq(ubits(selects, 3 * n, 3), SELECT_X + channel), data[n], result);
    return result;
}

void swizzle_for_store(Lift *l, ElementFormat format, Value selects, const Value data[4],
                       bool has_w, Value channels[4])
{
    for (unsigned n = 0; n < 4; n++)
        channels[n] = call(data_for_channel, n, selects, data[0], data[1], data[2], data[3]);
    if (!has_w || !holds(l, RULE_NARROW_STORE_SELECTS))
        return;
    Value is_single = eq(channel_width(format, 1), 0), is_pair = eq(channel_width(format, 2), 0);
    channels[0] = pick(band(is_single, ne(ubits(selects, 0, 3), SELECT_X)), data[3], channels[0]);
    channels[1] =
        pick(band(is_pair, eq(ubits(selects, 0, 12), SELECTS_IN_ORDER)), data[3], channels[1]);
}

// Integers saturate and floats are truncated, but what the other formats give rounds to nearest.
static Value narrow_channel(UopList *function, uint32_t rules)
{
    name_by_rules(function, "narrow_channel", rules);
    Value x = function_param(function, TYPE_B32, "x");
    Value number = function_param(function, TYPE_B32, "number_format");
    Value real = pick(eq(number, NUMBER_FLOAT), to_half(truncated16, x, rules),
                      f_convert(ieee16, FLOAT_F32, x));
    return pick(eq(number, NUMBER_UINT), saturate(x, 16, false),
                pick(eq(number, NUMBER_SINT), saturate(x, 16, true), real));
}

Value format_narrow(Lift *l, ElementFormat format, Value channel)
{
    return call(narrow_channel, image_rule(l, RULE_HALF_NAN_BITS, KEEPS_NAN_BITS), channel,
                format.number);
}

Value format_widen(ElementFormat format, Value half)
{
    Value integer = pick(eq(format.number, NUMBER_SINT), sbits(half, 0, 16), ubits(half, 0, 16));
    return pick(format_is_integer(format), integer, f_convert(ieee32, FLOAT_F16, half));
}

void format_store(Lift *l, ElementFormat format, GuestAddress at, const Value addresses[4],
                  const Value stored[4])
{
    Value bytes = format_bytes(format);
    for (unsigned size = 1; size <= 16; size += size < 4 ? size : 4) {
        unsigned n = (size - 1) / 4;
        Value wanted = size < 4 ? eq(bytes, size) : uge(bytes, size);
        GuestAddress piece = {SPACE_GLOBAL, addresses[n], band(at.active, wanted), at.in_range};
        store(l, piece, MIN(size, 4), &stored[n]);
    }
}
