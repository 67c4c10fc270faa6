// Image instructions that reach the texels' memory themselves: stores, atomics and packed loads.
#include "image.h"

typedef struct {
    ImageOperands operands;
    ElementFormat format;
    Value bytes;        // of a texel
    GuestAddress at[4]; // of texels side by side
} Texels;

static Texels texels_of(Lift *l)
{
    Texels texels = {.operands = image_operands(l)};
    texels.format = image_format(l, &texels.operands);
    texels.bytes = format_bytes(texels.format);
    return texels;
}

static Value side(Lift *l, const Texels *texels, unsigned axis)
{
    return image_size(l, &texels->operands, PROPERTY_WIDTH + axis, texels->operands.level);
}

// Finds `count` texels from the lane's. Each is in range if the lane's own is.
static void locate(Lift *l, Texels *texels, unsigned count)
{
    ImageOperands operands = texels->operands;
    Value offsets[4];
    operands.reference = texels->bytes; // as IMAGE_TEXEL_BYTES
    use_texture_unit(l, (ImageOp){.action = IMAGE_LOCATE, .texels = count}, &operands, offsets);

    Value planes = mul(image_size(l, &operands, PROPERTY_LEVELS, operands.level),
                       image_size(l, &operands, PROPERTY_SAMPLES, operands.level));
    Value inside = band(ult(operands.level, planes), ne(texels->bytes, 0));
    for (unsigned axis = 0; axis < 3; axis++)
        inside = band(inside, ult(operands.at[axis], side(l, texels, axis)));
    Value base = band(tsharp_field(l, &operands, TSHARP_base_address), -(uint64_t)TILING_ALIGNMENT);
    for (unsigned i = 0; i < count; i++)
        texels->at[i] = (GuestAddress){SPACE_GLOBAL, add(base, zext64(offsets[i])), lane_active(l),
                                       band(inside, ne(offsets[i], UINT32_MAX))};
}

static bool is_packed(const Lift *l)
{
    return image_opcode_has(l->inst->opcode, IMG_PACKED);
}

// The nth register of data, or half of one, as a channel.
static Value data_channel(Lift *l, ElementFormat format, unsigned n)
{
    const Inst *inst = l->inst;
    if (!inst->image.d16)
        return read_dword(l, &inst->src[0], n);
    return format_widen(format, shr(read_dword(l, &inst->src[0], n / 2), 16 * (n % 2)));
}

static void store_texel(Lift *l, const Texels *texels, GuestAddress at, const Value stored[4])
{
    Value addresses[4];
    for (unsigned n = 0; n < 4; n++)
        addresses[n] = add(at.address, 4 * n);
    format_store(l, texels->format, at, addresses, stored);
}

Value define_texel_store(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    Texels texels = texels_of(l);
    locate(l, &texels, 1);
    Value zero = number(l, 0), data[] = {zero, zero, zero, zero}, channels[4], stored[4];
    unsigned dmask = l->inst->image.dmask, n = 0;
    EACH_BIT (channel, dmask)
        data[channel] = data_channel(l, texels.format, n++);
    swizzle_for_store(l, texels.format, texels.operands.tsharp[3], data, dmask >> 3, channels);
    format_encode(l, texels.format, channels, stored);
    store_texel(l, &texels, texels.at[0], is_packed(l) ? data : stored);
    return NO_VALUE;
}

// Dword n of a texel's bytes, extended if they're fewer.
static Value load_bits(Lift *l, const Texels *texels, GuestAddress at, unsigned n)
{
    Value dword;
    at.address = add(at.address, 4 * n);
    at.in_range = band(at.in_range, ugt(texels->bytes, 4 * n));
    load(l, at, 4, &dword);
    Value spare = sub(32, shl(umin(texels->bytes, 4), 3)), top = shl(dword, spare);
    return opcode_has(l->inst->opcode, OPF_SIGNED) ? sar(top, spare) : shr(top, spare);
}

Value define_packed_load(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    Texels texels = texels_of(l);
    locate(l, &texels, 1);
    Value dwords[4];
    EACH_BIT (n, l->inst->image.dmask)
        dwords[n] = load_bits(l, &texels, texels.at[0], n);
    write_enabled(l, dwords);
    return NO_VALUE;
}

Value define_image_atomic(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    unsigned dwords =
        __builtin_popcount(l->inst->image.dmask) / (combine_takes_two(l->param) ? 2 : 1);
    if (dwords != 1 && dwords != 2) {
        unsupported(l, "this dmask gives an image atomic neither 32 nor 64 bits of data");
        return NO_VALUE;
    }
    Texels texels = texels_of(l);
    locate(l, &texels, 1);
    Value old = atomic_of_data(l, texels.at[0], l->param, dwords);
    write_results(l, dwords == 2 ? (Value[]){low32(old), high32(old)} : &old, dwords);
    return NO_VALUE;
}

// ---- Several texels at once, as AnyPS5 measured them.

// Whether they fit in a dword, and in the row from the lane's own x.
static Value several_fit(Lift *l, const Texels *texels)
{
    Value x = texels->operands.at[0], room = less_or_zero(side(l, texels, 0), x);
    return band(ule(mul(texels->bytes, l->param), 4), uge(room, l->param));
}

// Texels of up to 32 bits, one after the other; this gives dword n of that.
static Value joined(const Texels *texels, const Value *bits, unsigned count, unsigned n)
{
    Value dword = band(texels->bytes, 0);
    for (unsigned i = 0; i < count; i++) {
        Value at = mul(texels->bytes, 8 * i);
        dword = bor(dword, pick(eq(shr(at, 5), n), shl(bits[i], at), 0));
    }
    return dword;
}

// Two texels that fit in a dword have one or two channels each, and four have one.
static Value has_two_channels(const Texels *texels)
{
    return ugt(texels->format.layout, UINT8_MAX);
}

static void convert_several(Lift *l, const Texels *texels, const Value *bits, Value results[4])
{
    Value zero = number(l, 0), decoded[4][4] = {{zero}, {zero}, {zero}, {zero}};
    for (unsigned i = 0; i < l->param; i++)
        format_decode(l, texels->format, (Value[]){bits[i], zero, zero, zero}, zero, decoded[i]);
    for (unsigned n = 0; n < 4; n++) {
        results[n] = pick(has_two_channels(texels), decoded[n / 2][n % 2], decoded[n][0]);
        if (l->inst->image.d16)
            results[n] = format_narrow(l, texels->format, results[n]);
    }
}

Value define_several_load(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    Texels texels = texels_of(l);
    Value fit = several_fit(l, &texels), zero = number(l, 0), bits[4];
    Value results[] = {zero, zero, zero, zero};
    texels.operands.at[0] = band(texels.operands.at[0], -l->param);
    locate(l, &texels, l->param);
    for (unsigned i = 0; i < l->param; i++) {
        texels.at[i].in_range = band(texels.at[i].in_range, fit);
        bits[i] = load_bits(l, &texels, texels.at[i], 0);
    }
    if (!is_packed(l))
        convert_several(l, &texels, bits, results);
    else if (l->inst->image.dmask == 1)
        results[0] = joined(&texels, bits, l->param, 0);
    write_enabled(l, results);
    return NO_VALUE;
}

// The bits of texel i of a store's several.
static Value bits_to_store(Lift *l, const Texels *texels, unsigned i)
{
    if (is_packed(l))
        return shr(read_dword(l, &l->inst->src[0], 0), mul(texels->bytes, 8 * i));
    Value zero = number(l, 0), data[8], stored[4];
    unsigned n = 0;
    for (unsigned slot = 0; slot < COUNT_OF(data); slot++)
        data[slot] = l->inst->image.dmask >> slot & 1 ? data_channel(l, texels->format, n++) : zero;
    Value first = pick(has_two_channels(texels), data[2 * i], data[i]);
    format_encode(l, texels->format, (Value[]){first, data[2 * i + 1], zero, zero}, stored);
    return stored[0];
}

// A store starts at the lane's own x, and stops at the end of that dword.
Value define_several_store(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    Texels texels = texels_of(l);
    Value fit = several_fit(l, &texels), first = band(mul(texels.operands.at[0], texels.bytes), 3);
    locate(l, &texels, l->param);
    for (unsigned i = 0; i < l->param; i++) {
        GuestAddress at = texels.at[i];
        at.in_range = band(at.in_range, fit);
        Value bits = bits_to_store(l, &texels, i),
              reached = ult(add(first, mul(texels.bytes, i)), 4);
        for (unsigned bytes = 1; bytes <= 4 / l->param; bytes++) {
            at.active = band(band(lane_active(l), reached), eq(texels.bytes, bytes));
            store(l, at, bytes, &bits);
        }
    }
    return NO_VALUE;
}

// floor(coordinate * size - bias)
static Value texel_number(Lift *l, const Texels *texels, unsigned axis, float bias)
{
    FloatMode mode = {.format = FLOAT_F32}, down = {.format = FLOAT_F32, .round = ROUND_DOWN};
    Value scale = f_from_int(mode, false, image_scale(l, &texels->operands, axis, number(l, 0)));
    Value place = f_add(mode, f_mul(mode, texels->operands.at[axis], scale), f32_bits(-bias));
    return f_to_int(mode, true, float_op(UOP_FROUND, down, place));
}

// It reads the first level, whatever the S# says.
Value define_packed_gather(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    Value zero = number(l, 0), dwords[] = {zero, zero, zero, zero};
    if (l->param) {
        Texels texels = texels_of(l);
        Value last = sub(side(l, &texels, 0), 1), loaded[4], bits[4], *at = texels.operands.at;
        Value anchor = smax(smin(texel_number(l, &texels, 0, 0.5f), add(last, 1)), -2);
        at[1] = smax(texel_number(l, &texels, 1, 0), 0);
        at[0] = smax(sub(anchor, 1), 0);
        at[2] = f_to_int((FloatMode){.format = FLOAT_F32}, false, at[2]);
        locate(l, &texels, 4);
        for (unsigned i = 0; i < 4; i++) {
            texels.at[i].active =
                band(lane_active(l), band(ule(add(at[0], i), last), ule(texels.bytes, 4)));
            loaded[i] = load_bits(l, &texels, texels.at[i], 0);
        }
        for (unsigned i = 0; i < 4; i++) {
            Value index = sub(smax(smin(add(anchor, (int)i - 1), last), 0), at[0]);
            bits[i] = loaded[0];
            for (unsigned j = 1; j <= i; j++)
                bits[i] = pick(eq(index, j), loaded[j], bits[i]);
        }
        for (unsigned n = 0; n < 4; n++)
            dwords[n] = joined(&texels, bits, 4, n);
    }
    write_enabled(l, dwords);
    return NO_VALUE;
}
