// The frame round every vector ALU definition: source selection and modifiers, packed halves,
// output modifiers, and the write under EXEC.
#include "frame.h"

static FloatFormat format_of(OperandType type)
{
    return type_width(type) == 16 ? FLOAT_F16 : type_width(type) == 64 ? FLOAT_F64 : FLOAT_F32;
}

static unsigned select_width(Select select)
{
    return select == SEL_DWORD ? 32 : select >= SEL_WORD0 ? 16 : 8;
}

static unsigned select_offset(Select select)
{
    return select == SEL_DWORD ? 0 : select >= SEL_WORD0 ? 16 * (select - SEL_WORD0) : 8 * select;
}

// Definitions get a 16-bit integer extended to 32 bits, so that one serves both widths.
static Value take_half(Lift *l, Value value, OperandType type, bool high, bool abs, bool neg)
{
    if (type_is_float(type))
        return change_sign(shr(value, high ? 16 : 0), 16, abs, neg);
    if (abs || neg)
        return extract(change_sign(shr(value, high ? 16 : 0), 16, abs, neg), 0, 16, has(l, SIGNED));
    return extract(value, high ? 16 : 0, 16, has(l, SIGNED));
}

Value modify_source(Lift *l, unsigned n, Value value)
{
    const Inst *inst = l->inst;
    const Operand *source = &inst->src[n];
    unsigned width = type_width(source->type);
    if (n == 0 && (inst->extension == EXTENSION_DPP16 || inst->extension == EXTENSION_DPP8))
        value = fetch_through_dpp(l, value);
    if (inst->extension == EXTENSION_SDWA && width != 64)
        value = extract(value, select_offset(source->select), select_width(source->select),
                        source->sext);
    if (source->type >= T_2U16 && source->type <= T_2F16)
        return value;
    if (width == 16)
        return take_half(l, value, source->type, inst->op_sel >> n & 1, source->abs, source->neg);
    return change_sign(value, width, source->abs, source->neg);
}

static Value fetch(Lift *l, unsigned n)
{
    const Operand *source = &l->inst->src[n];
    if (source->kind == OPERAND_NONE || has(l, OWN_SOURCES))
        return NO_VALUE;
    if (source->type == T_MASK)
        return lane_bit(l, read_as(l, source, TYPE_MASK));
    return modify_source(l, n,
                         read_as(l, source, type_width(source->type) == 64 ? TYPE_B64 : TYPE_B32));
}

static Value run(Lift *l, Define *define, const Value sources[3])
{
    bool swap = has(l, REVERSED);
    return define(l, sources[swap], sources[!swap], sources[2]);
}

// The hardware ignores omod in IEEE mode and where denormal results are kept. A -0 becomes +0.
static Value apply_omod(Lift *l, Value value)
{
    static const double factors[] = {1, 2, 4, 0.5};
    FloatMode mode = l->out;
    if (!l->inst->omod || mode.ieee || !(mode.flush_out || l->omod_in_any_denormal_mode))
        return value;
    uint64_t sign = float_sign_bit(mode.format);
    mode.flush_out = true;
    mode.flush_tiny = holds(l, RULE_OMOD_KEEPS_SIGN);
    mode.flush_in |= mode.flush_tiny;
    Value scaled = f_mul(mode, value, float_bits(mode.format, factors[l->inst->omod]));
    return pick(mode.flush_tiny ? f_cmp(mode, REL_EQUAL, value, 0) : eq(scaled, sign), 0, scaled);
}

// Under MODE's FP16_OVFL, an f16 that overflowed is the largest finite one. True infinities stay.
static Value limit_overflow(Lift *l, Value value, const Value sources[3])
{
    Value stays = l->true_infinity.list ? l->true_infinity : truth(l, false);
    for (unsigned n = 0; n < 3 && !l->true_infinity.list; n++)
        if (sources[n].list && type_is_float(l->inst->src[n].type))
            stays = bor(stays, is_infinity(format_of(l->inst->src[n].type), sources[n]));
    return pick(band(is_infinity(FLOAT_F16, value), bnot(stays)), sub(value, 1), value);
}

// An integer definition that can saturate gives a B64 under clamp.
static Value finish(Lift *l, Value value, const Value sources[3])
{
    OperandType type = l->inst->dst.type;
    unsigned width = type_width(type);
    if (type_is_float(type) && (type != T_2F16 || has(l, PACKED))) {
        value = apply_omod(l, value);
        if (width == 16 && l->mode & MODE_FP16_OVERFLOW && l->rules->has_fp16_overflow)
            value = limit_overflow(l, value, sources);
        return l->inst->clamp && !l->ignores_clamp
                   ? float_clamp(l->out.format, l->mode & MODE_DX10_CLAMP, value)
                   : value;
    }
    if (width == 64 || value_type(value) != TYPE_B64)
        return value;
    uint64_t most = low_bits(width - has(l, SIGNED));
    return low32(smin(smax(value, has(l, SIGNED) ? ~most : 0), most));
}

Value place_result(Lift *l, Value value, Value old)
{
    const Inst *inst = l->inst;
    bool is_half = type_width(inst->dst.type) == 16 && inst->dst.type < T_2U16;
    if (inst->extension != EXTENSION_SDWA) {
        bool high = has(l, LOW_HALF | HIGH_HALF) ? has(l, HIGH_HALF) : inst->op_sel & 8;
        return is_half && !l->clears_high_half ? replace_half(old, high, value) : value;
    }
    unsigned width = select_width(inst->dst.select), offset = select_offset(inst->dst.select);
    value = extract(is_half ? band(value, 0xFFFF) : value, 0, width, inst->unused == UNUSED_SEXT);
    Value kept = band(old, inst->unused == UNUSED_PRESERVE ? ~(low_bits(width) << offset) : 0);
    return bor(shl(value, offset), kept);
}

// VOP3P says which half each source gives to each half of the result, and negates them apart.
Value packed_half(Lift *l, unsigned n, Value packed, bool high)
{
    const Inst *inst = l->inst;
    const Operand *source = &inst->src[n];
    bool chosen = inst->encoding == ENC_VOP3P;
    bool from_high = chosen ? (high ? inst->op_sel_hi : inst->op_sel) >> n & 1 : high;
    bool has_sign = type_is_float(source->type) ||
                    (type_width(source->type) == 16 && holds(l, RULE_PACKED_INTEGER_NEG));
    return take_half(l, packed, source->type, from_high, has_sign && !chosen && source->abs,
                     has_sign && (chosen && high ? source->abs : source->neg));
}

static Value run_on_half(Lift *l, Define *define, const Value packed[3], bool high)
{
    Value sources[3] = {0};
    for (unsigned n = 0; n < 3 && packed[n].list; n++)
        sources[n] = packed_half(l, n, packed[n], high);
    return finish(l, run(l, define, sources), sources);
}

void frame_vector(Lift *l, Define *define)
{
    const Inst *inst = l->inst;
    OperandType first = inst->src[has(l, REVERSED)].type;
    l->width = type_width(first);
    l->in = float_mode(l, format_of(first));
    l->out = float_mode(l, format_of(inst->dst.type));
    l->enable = lane_active(l);
    Value sources[3];
    for (unsigned n = 0; n < 3; n++)
        sources[n] = fetch(l, n);

    if (has(l, PACKED)) {
        Value low = run_on_half(l, define, sources, false);
        write_dword(l, &inst->dst, 0, pack_halves(low, run_on_half(l, define, sources, true)));
        return;
    }
    Value result = run(l, define, sources);
    if (!result.list)
        return;
    result = finish(l, result, sources);
    if (inst->extension == EXTENSION_SDWA || type_width(inst->dst.type) == 16)
        result = place_result(l, result, read_dword(l, &inst->dst, 0));
    write_operand(l, &inst->dst, result);
}
