// The vector ALU's integer and bit operations.
#include "frame.h"

// Under clamp, arithmetic is done in 64 bits, and the frame saturates it. That holds for 16-bit
// opcodes wherever there are any.
static Value wide(Lift *l, Value x)
{
    if (!l->inst->clamp || !(l->rules->clamps_integers || l->width == 16))
        return x;
    return has(l, SIGNED) ? sext64(x) : zext64(x);
}

static Value with_carry_out(Lift *l, Value result, Value carry)
{
    write_operand(l, &l->inst->sdst, ballot(l, band(carry, l->enable)));
    return result;
}

DEFINE(sum)
{
    return add(wide(l, a), wide(l, b));
}

DEFINE(difference)
{
    return sub(wide(l, a), wide(l, b));
}

DEFINE(sum_with_carry)
{
    if (!c.list)
        return with_carry_out(l, sum(l, a, b, c), ult(add(a, b), a));
    Value carry = pick(c, 1, 0), d = add(add(a, b), carry);
    return with_carry_out(l, add(sum(l, a, b, c), wide(l, carry)), pick(c, ule(d, a), ult(d, a)));
}

DEFINE(difference_with_borrow)
{
    Value d = difference(l, a, b, c);
    if (!c.list)
        return with_carry_out(l, d, ult(a, b));
    return with_carry_out(l, sub(d, wide(l, pick(c, 1, 0))), pick(c, ule(a, b), ult(a, b)));
}

DEFINE(binary)
{
    return uop_binary(l->param, a, b);
}

// param: how many bits of each factor count.
DEFINE(product)
{
    Value x = wide(l, extract(a, 0, l->param, has(l, SIGNED)));
    Value d = mul(x, wide(l, extract(b, 0, l->param, has(l, SIGNED))));
    return c.list ? add(d, wide(l, c)) : d;
}

DEFINE(high_product_24)
{
    return has(l, SIGNED) ? smulhi(sbits(a, 0, 24), sbits(b, 0, 24))
                          : umulhi(ubits(a, 0, 24), ubits(b, 0, 24));
}

// The carry is bit 64 of the 65-bit result, which when signed is its true sign.
DEFINE(wide_product)
{
    Value p = pair(mul(a, b), has(l, SIGNED) ? smulhi(a, b) : umulhi(a, b)), d = add(p, c);
    if (!has(l, SIGNED))
        return with_carry_out(
            l, l->inst->clamp && l->rules->clamps_integers ? pick(ult(d, c), -1, d) : d, ult(d, c));
    Value overflows = slt(band(bxor(p, d), bxor(c, d)), 0), negative = bxor(slt(d, 0), overflows);
    if (l->inst->clamp && l->rules->clamps_integers)
        d = pick(overflows, bxor(sar(c, 63), INT64_MAX), d);
    return with_carry_out(l, d, negative);
}

#define CHAIN(first, second) ((first) | (second) << 8)

DEFINE(chain)
{
    return uop_binary(l->param >> 8, uop_binary(l->param & 255, a, b), c);
}

DEFINE(extreme)
{
    return define_logic(l, a, b, c);
}

DEFINE(median)
{
    return has(l, SIGNED) ? smax(smin(a, b), smin(smax(a, b), c))
                          : umax(umin(a, b), umin(umax(a, b), c));
}

DEFINE(selection)
{
    return pick(c, b, a);
}

DEFINE(field)
{
    if (!has(l, SIGNED))
        return band(shr(a, b), sub(shl(1, c), 1));
    Value spare = sub(32, band(c, 31));
    return pick(eq(spare, 32), 0, sar(shl(sar(a, b), spare), spare));
}

DEFINE(field_mask)
{
    return shl(sub(shl(1, a), 1), b);
}

DEFINE(field_insert)
{
    return bor(band(a, b), band(bnot(a), c));
}

// param: log2 of the bits in each unit of c.
DEFINE(alignment)
{
    return low32(shr(pair(b, a), band(shl(c, l->param), 31)));
}

DEFINE(reversal)
{
    return bitrev(a);
}

DEFINE(bit_count)
{
    return add(popcount(a), b);
}

DEFINE(first_bit)
{
    return find_lsb(a);
}

DEFINE(last_bit)
{
    return has(l, SIGNED) ? leading_sign_bits(a) : leading_zeros(a);
}

// Selectors 0 to 7 are bytes, 8 to 11 the signs of the four halves, 12 is 0 and the rest 0xFF.
static Value permute_bytes(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "permute_bytes");
    Value high = function_param(function, TYPE_B32, "high");
    Value low = function_param(function, TYPE_B32, "low");
    Value selectors = function_param(function, TYPE_B32, "selectors");
    Value result = constant(function, TYPE_B32, 0);
    for (unsigned at = 0; at < 32; at += 8) {
        Value s = ubits(selectors, at, 8);
        Value byte = shr(pick(bit_set(s, 2), high, low), shl(s, 3));
        Value sign = sar(shl(pick(bit_set(s, 1), high, low), pick(bit_set(s, 0), 0, 16)), 31);
        byte = pick(ult(s, 8), byte, pick(ult(s, 12), sign, pick(eq(s, 12), 0, 255)));
        result = bor(result, shl(band(byte, 255), at));
    }
    return result;
}

DEFINE(permutation)
{
    return call(permute_bytes, 0, a, b, c);
}

DEFINE(byte_average)
{
    Value odd = bxor(a, b);
    return add(add(band(a, b), band(shr(odd, 1), 0x7F7F7F7F)), band(band(odd, c), 0x01010101));
}

// Sums of absolute differences. The low byte is the width of each element.
enum { SKIP_ZEROS = 1 << 8, TO_HIGH_HALF = 1 << 9 };

static Value sum_of_differences(UopList *function, uint32_t variant)
{
    unsigned width = variant & 255;
    function_name(function, "%ssad_u%u", variant & SKIP_ZEROS ? "masked_" : "", width);
    Value a = function_param(function, TYPE_B32, "a"), b = function_param(function, TYPE_B32, "b");
    Value total = constant(function, TYPE_B32, 0);
    for (unsigned at = 0; at < 32; at += width) {
        Value x = ubits(a, at, width), y = ubits(b, at, width), gap = sub(umax(x, y), umin(x, y));
        total = add(total, variant & SKIP_ZEROS ? pick(eq(y, 0), 0, gap) : gap);
    }
    return total;
}

DEFINE(sad)
{
    Value total = call(sum_of_differences, l->param & ~TO_HIGH_HALF, a, b);
    return sum(l, l->param & TO_HIGH_HALF ? shl(total, 16) : total, c, NO_VALUE);
}

// Four sums, each a byte further along a, added to four accumulators.
DEFINE(quad_sad)
{
    const Inst *inst = l->inst;
    unsigned width = inst->dst.dwords * 8;
    Value sums[4];
    for (unsigned i = 0; i < 4; i++) {
        Value before = ubits(read_dword(l, &inst->src[2], i * width / 32), i * width % 32, width);
        sums[i] =
            sum(l, call(sum_of_differences, l->param, low32(shr(a, 8 * i)), b), before, NO_VALUE);
        if (value_type(sums[i]) == TYPE_B64)
            sums[i] = low32(umin(sums[i], low_bits(width)));
    }
    for (unsigned n = 0; n < inst->dst.dwords; n++)
        write_dword(l, &inst->dst, n,
                    width == 32 ? sums[n] : pack_halves(sums[2 * n], sums[2 * n + 1]));
    return NO_VALUE;
}

// param: the width of each element.
DEFINE(dot_product)
{
    Value total = wide(l, c);
    for (unsigned at = 0; at < 32; at += l->param) {
        Value x = extract(packed_half(l, 0, a, at >= 16), at % 16, l->param, has(l, SIGNED));
        Value y = extract(packed_half(l, 1, b, at >= 16), at % 16, l->param, has(l, SIGNED));
        total = add(total, wide(l, mul(x, y)));
    }
    return total;
}

// clang-format off
#define MIN_MAX(type, least, most, words, traits)                                                  \
    [OP_v_min_##type] =  {extreme, "takes the " words " minimum", least, traits},                  \
    [OP_v_max_##type] =  {extreme, "takes the " words " maximum", most, traits},                   \
    [OP_v_min3_##type] = {extreme, "takes the " words " minimum of three", least, traits},         \
    [OP_v_max3_##type] = {extreme, "takes the " words " maximum of three", most, traits},          \
    [OP_v_med3_##type] = {median,  "takes the " words " median of three", 0, traits}

#define SHIFTS(prefix, suffix, bits, what, by, traits)                                             \
    [OP_##prefix##lshl##suffix##_b##bits] = {define_shift, "shifts " what " left by " by, UOP_SHL, traits},\
    [OP_##prefix##lshr##suffix##_b##bits] = {define_shift, "shifts " what " right by " by ", bringing in zeros", UOP_SHR, traits},\
    [OP_##prefix##ashr##suffix##_i##bits] = {define_shift, "shifts " what " right by " by ", keeping the sign", UOP_SAR, SIGNED | traits}

const Definition integer_definitions[OP_COUNT] = {
    [OP_v_mov_b32] =     {define_move, "copies a value in each active lane"},
    [OP_v_cndmask_b32] = {selection,   "takes b in the lanes of a mask, and a in the others"},

    [OP_v_add_nc_u32] =       {sum,        "adds"},
    [OP_v_add_nc_u16] =       {sum,        "adds"},
    [OP_v_pk_add_u16] =       {sum,        "adds", 0, PACKED},
    [OP_v_add_nc_i32] =       {sum,        "adds", 0, SIGNED},
    [OP_v_add_nc_i16] =       {sum,        "adds", 0, SIGNED},
    [OP_v_pk_add_i16] =       {sum,        "adds", 0, SIGNED | PACKED},
    [OP_v_sub_nc_u32] =       {difference, "takes a - b"},
    [OP_v_sub_nc_u16] =       {difference, "takes a - b"},
    [OP_v_pk_sub_u16] =       {difference, "takes a - b", 0, PACKED},
    [OP_v_sub_nc_i32] =       {difference, "takes a - b", 0, SIGNED},
    [OP_v_sub_nc_i16] =       {difference, "takes a - b", 0, SIGNED},
    [OP_v_pk_sub_i16] =       {difference, "takes a - b", 0, SIGNED | PACKED},
    [OP_v_subrev_nc_u32] =    {difference, "takes b - a", 0, REVERSED},
    [OP_v_add_i32] =          {sum_with_carry, "adds, with the unsigned carries in a mask"},
    [OP_v_add_co_u32] =       {sum_with_carry, "adds, with the carries in a mask"},
    [OP_v_addc_u32] =         {sum_with_carry, "adds, with the carries from and to a mask"},
    [OP_v_add_co_ci_u32] =    {sum_with_carry, "adds, with the carries from and to a mask"},
    [OP_v_sub_i32] =          {difference_with_borrow, "takes a - b, with the unsigned borrows in a mask"},
    [OP_v_sub_co_u32] =       {difference_with_borrow, "takes a - b, with the borrows in a mask"},
    [OP_v_subb_u32] =         {difference_with_borrow, "takes a - b, with the borrows from and to a mask"},
    [OP_v_sub_co_ci_u32] =    {difference_with_borrow, "takes a - b, with the borrows from and to a mask"},
    [OP_v_subrev_i32] =       {difference_with_borrow, "takes b - a, with the unsigned borrows in a mask", 0, REVERSED},
    [OP_v_subrev_co_u32] =    {difference_with_borrow, "takes b - a, with the borrows in a mask", 0, REVERSED},
    [OP_v_subbrev_u32] =      {difference_with_borrow, "takes b - a, with the borrows from and to a mask", 0, REVERSED},
    [OP_v_subrev_co_ci_u32] = {difference_with_borrow, "takes b - a, with the borrows from and to a mask", 0, REVERSED},

    [OP_v_mul_lo_u32] =     {binary,  "takes the low half of the product", UOP_MUL},
    [OP_v_mul_lo_i32] =     {binary,  "takes the low half of the product", UOP_MUL},
    [OP_v_mul_lo_u16] =     {binary,  "takes the low half of the product", UOP_MUL},
    [OP_v_pk_mul_lo_u16] =  {binary,  "takes the low half of the product", UOP_MUL, PACKED},
    [OP_v_mul_hi_u32] =     {binary,  "takes the high half of the unsigned product", UOP_UMULHI},
    [OP_v_mul_hi_i32] =     {binary,  "takes the high half of the signed product", UOP_SMULHI},
    [OP_v_mul_u32_u24] =    {product, "multiplies unsigned 24-bit numbers", 24},
    [OP_v_mul_i32_i24] =    {product, "multiplies signed 24-bit numbers", 24, SIGNED},
    [OP_v_mad_u32_u24] =    {product, "multiplies unsigned 24-bit numbers and adds c", 24},
    [OP_v_mad_i32_i24] =    {product, "multiplies signed 24-bit numbers and adds c", 24, SIGNED},
    [OP_v_mad_u32_u16] =    {product, "multiplies unsigned 16-bit numbers and adds c", 32},
    [OP_v_mad_i32_i16] =    {product, "multiplies signed 16-bit numbers and adds c", 32, SIGNED},
    [OP_v_mad_u16] =        {product, "takes a * b + c", 32},
    [OP_v_pk_mad_u16] =     {product, "takes a * b + c", 32, PACKED},
    [OP_v_mad_i16] =        {product, "takes a * b + c", 32, SIGNED},
    [OP_v_pk_mad_i16] =     {product, "takes a * b + c", 32, SIGNED | PACKED},
    [OP_v_mul_hi_u32_u24] = {high_product_24, "takes bits 32 and up of an unsigned 24-bit product"},
    [OP_v_mul_hi_i32_i24] = {high_product_24, "takes bits 32 and up of a signed 24-bit product", 0, SIGNED},
    [OP_v_mad_u64_u32] =    {wide_product, "adds a full unsigned product to 64 bits"},
    [OP_v_mad_i64_i32] =    {wide_product, "adds a full signed product to 64 bits", 0, SIGNED},

    MIN_MAX(u32, UOP_UMIN, UOP_UMAX, "unsigned", 0),
    MIN_MAX(u16, UOP_UMIN, UOP_UMAX, "unsigned", 0),
    MIN_MAX(i32, UOP_SMIN, UOP_SMAX, "signed", SIGNED),
    MIN_MAX(i16, UOP_SMIN, UOP_SMAX, "signed", SIGNED),
    [OP_v_pk_min_u16] = {extreme, "takes the unsigned minimum", UOP_UMIN, PACKED},
    [OP_v_pk_max_u16] = {extreme, "takes the unsigned maximum", UOP_UMAX, PACKED},
    [OP_v_pk_min_i16] = {extreme, "takes the signed minimum", UOP_SMIN, SIGNED | PACKED},
    [OP_v_pk_max_i16] = {extreme, "takes the signed maximum", UOP_SMAX, SIGNED | PACKED},

    [OP_v_not_b32] =      {define_move,  "inverts every bit", 0, INVERT_RESULT},
    [OP_v_and_b32] =      {define_logic, "takes a & b", UOP_AND},
    [OP_v_or_b32] =       {define_logic, "takes a | b", UOP_OR},
    [OP_v_xor_b32] =      {define_logic, "takes a ^ b", UOP_XOR},
    [OP_v_xnor_b32] =     {define_logic, "takes ~(a ^ b)", UOP_XOR, INVERT_RESULT},
    [OP_v_or3_b32] =      {define_logic, "takes a | b | c", UOP_OR},
    [OP_v_xor3_b32] =     {define_logic, "takes a ^ b ^ c", UOP_XOR},
    [OP_v_add3_u32] =     {chain, "takes a + b + c", CHAIN(UOP_ADD, UOP_ADD)},
    [OP_v_xad_u32] =      {chain, "takes (a ^ b) + c", CHAIN(UOP_XOR, UOP_ADD)},
    [OP_v_and_or_b32] =   {chain, "takes (a & b) | c", CHAIN(UOP_AND, UOP_OR)},
    [OP_v_lshl_add_u32] = {chain, "takes (a << b) + c", CHAIN(UOP_SHL, UOP_ADD)},
    [OP_v_lshl_or_b32] =  {chain, "takes (a << b) | c", CHAIN(UOP_SHL, UOP_OR)},
    [OP_v_add_lshl_u32] = {chain, "takes (a + b) << c", CHAIN(UOP_ADD, UOP_SHL)},

    SHIFTS(v_,       , 32, "a", "b", 0),
    SHIFTS(v_,       , 64, "a", "b", 0),
    SHIFTS(v_,    rev, 16, "b", "a", REVERSED),
    SHIFTS(v_,    rev, 32, "b", "a", REVERSED),
    SHIFTS(v_,    rev, 64, "b", "a", REVERSED),
    SHIFTS(v_pk_, rev, 16, "b", "a", REVERSED | PACKED),

    [OP_v_bfe_u32] =       {field,        "extracts c bits of a, from bit b up"},
    [OP_v_bfe_i32] =       {field,        "extracts and sign-extends c bits of a, from bit b up", 0, SIGNED},
    [OP_v_bfm_b32] =       {field_mask,   "makes a mask of a bits, from bit b up"},
    [OP_v_bfi_b32] =       {field_insert, "takes bits from b where a is set, and from c elsewhere"},
    [OP_v_alignbit_b32] =  {alignment,    "shifts the pair a:b right by c bits", 0},
    [OP_v_alignbyte_b32] = {alignment,    "shifts the pair a:b right by c bytes", 3},
    [OP_v_perm_b32] =      {permutation,  "picks bytes of the pair a:b by the bytes of c"},
    [OP_v_bfrev_b32] =     {reversal,     "reverses the bits"},
    [OP_v_bcnt_u32_b32] =  {bit_count,    "counts the set bits of a, and adds b"},
    [OP_v_ffbl_b32] =      {first_bit,    "finds the lowest set bit, or -1"},
    [OP_v_ffbh_u32] =      {last_bit,     "counts the leading zeros, or gives -1 for 0"},
    [OP_v_ffbh_i32] =      {last_bit,     "counts the leading sign bits, or gives -1 if all are", 0, SIGNED},

    [OP_v_lerp_u8] =         {byte_average, "averages each pair of bytes, rounding up where c's is odd"},
    [OP_v_sad_u8] =          {sad,      "adds the bytes' absolute differences to c", 8},
    [OP_v_sad_hi_u8] =       {sad,      "adds the bytes' absolute differences to c's high half", 8 | TO_HIGH_HALF},
    [OP_v_msad_u8] =         {sad,      "adds the bytes' absolute differences to c, where b's isn't 0", 8 | SKIP_ZEROS},
    [OP_v_sad_u16] =         {sad,      "adds the halves' absolute differences to c", 16},
    [OP_v_sad_u32] =         {sad,      "adds the absolute difference to c", 32},
    [OP_v_qsad_pk_u16_u8] =  {quad_sad, "makes four sliding sums of absolute byte differences", 8},
    [OP_v_mqsad_pk_u16_u8] = {quad_sad, "makes four sliding sums of absolute differences, where b's byte isn't 0", 8 | SKIP_ZEROS},
    [OP_v_mqsad_u32_u8] =    {quad_sad, "makes four sliding sums of absolute differences, where b's byte isn't 0", 8 | SKIP_ZEROS},

    [OP_v_dot2_u32_u16] = {dot_product, "adds the dot product of unsigned halves to c", 16},
    [OP_v_dot2_i32_i16] = {dot_product, "adds the dot product of signed halves to c", 16, SIGNED},
    [OP_v_dot4_u32_u8] =  {dot_product, "adds the dot product of unsigned bytes to c", 8},
    [OP_v_dot4_i32_i8] =  {dot_product, "adds the dot product of signed bytes to c", 8, SIGNED},
    [OP_v_dot4c_i32_i8] = {dot_product, "accumulates the dot product of signed bytes", 8, SIGNED},
    [OP_v_dot8_u32_u4] =  {dot_product, "adds the dot product of unsigned nibbles to c", 4},
    [OP_v_dot8_i32_i4] =  {dot_product, "adds the dot product of signed nibbles to c", 4, SIGNED},
};
// clang-format on
